"""Picks the paths in which a patch weighs most, from a quick trace of all on every side.

A path's weight is the sum of the relative changes in its counts, and a little for the share of its instructions that
lie in changed functions.  So a patch to a constant or a struct, which changes many functions a little, gets the
paths whose traces differ.

First come the paths that it takes to run every changed function, and then the heaviest.  Traced workers take turns
and so never wait: a change to code that runs only in a wait leaves no trace.  It gets the paths that name its source
file, as does any change if there is no tracer.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spintools.analyse.machine_code import Symbol, source_of
from spintools.analyse.traces import Trace
from spintools.plan.counts import relative_changes
from spintools.plan.rows import ServerPath

# Each is timed at two worker counts.  There may be two more where it takes them to run every changed function.
_MOST_PATHS = 4
_MOST_NEEDED_PATHS = 6

_WEIGHT_OF_CODE = 0.1

# A path that is so much lighter than the heaviest would only dilute the change.
_LEAST_WEIGHT = 0.05

# A path serves for a function if that has this much of the share that it has in any path.
_SERVES_WELL = 1 / 3

# Functions that size or set up shared memory, or run only when processes meet.
_UNTRACEABLE = re.compile(
    "shmem|init|size|startup|create|wait|sleep|wake|queue|group|deadlock|spin|delay|backoff|conflict", re.IGNORECASE
)


class PathChoice(NamedTuple):
    chosen: list[str]
    left_out: list[str]  # these run changed code too
    not_run: list[str]  # the changed functions that no row was seen to run


class _Weighed(NamedTuple):
    name: str
    weight: float
    shares: dict[str, float]  # of its instructions, for each changed function that it runs


def file_of(symbol: Symbol) -> str:
    return Path(source_of(symbol.object_file)).stem


def _weigh(name: str, traces: Sequence[Trace], changed: Sequence[Symbol]) -> _Weighed:
    weight = 0.0
    shares: dict[str, float] = {}
    for trace in reversed(traces[1:]):
        own = [(each.name, trace.changed_code.get(each.name, 0) / trace.figures["instructions"]) for each in changed]
        shares.update((function, share) for function, share in own if share > 0)
        in_changed_code = min(sum(share for _, share in own), 1)
        weight = max(weight, _WEIGHT_OF_CODE * in_changed_code + relative_changes(traces[0], trace))
    return _Weighed(name, weight, shares)


def _largest_share(paths: Sequence[_Weighed], function: str) -> float:
    return max((path.shares.get(function, 0) for path in paths), default=0)


def _needed_to_run_all(paths: Sequence[_Weighed]) -> list[str]:
    """Takes whichever serves for most of the functions that are left, again and again."""
    serves = {
        path.name: {name for name, share in path.shares.items() if share >= _SERVES_WELL * _largest_share(paths, name)}
        for path in paths
    }
    needed: list[str] = []
    while any(serves.values()):
        needed.append(max(serves, key=lambda name: len(serves[name])))
        serves = {name: functions - serves[needed[-1]] for name, functions in serves.items()}
    return needed


def choose_paths(
    changed: Sequence[Symbol],
    candidates: Sequence[ServerPath],
    scans: Mapping[str, Sequence[Trace]],
    named: Sequence[str],
) -> PathChoice:
    """ "scans" has each side's trace of the candidates, and of the rows that the user has "named", unless none ran."""
    weighed = {
        name: _weigh(name, scans.get(name, []), changed) for name in [*(each.name for each in candidates), *named]
    }
    paths = sorted((weighed[each.name] for each in candidates), key=lambda path: (-path.weight, path.name))
    source_files = {each.name: each.source_files for each in candidates}
    by_file = [
        path.name
        for symbol in changed
        if not _largest_share(paths, symbol.name)
        if not scans or not symbol.is_function or _UNTRACEABLE.search(symbol.name)
        for path in paths
        if file_of(symbol) in source_files[path.name]
    ]
    by_file = list(dict.fromkeys(by_file))
    needed = _needed_to_run_all(paths)
    heavy = [path.name for path in paths if path.weight > 0 and path.weight >= _LEAST_WEIGHT * paths[0].weight]
    ranked = list(dict.fromkeys([*needed, *by_file[:2], *heavy, *by_file]))
    room = max(_MOST_PATHS, min(len(needed), _MOST_NEEDED_PATHS))
    measured = [weighed[name] for name in [*ranked[:room], *named]]
    return PathChoice(
        chosen=ranked[:room],
        left_out=ranked[room:] + [path.name for path in paths if path.weight > 0 and path.name not in ranked],
        not_run=list(dict.fromkeys(s.name for s in changed if s.is_function and not _largest_share(measured, s.name))),
    )
