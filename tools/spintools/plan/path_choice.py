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

_STATEMENTS = ("sql_select", "sql_update", "sql_insert")

# The paths that a statement comes to only if it writes.
_FOR_WRITERS = re.compile("wal_|xact_|_commits|_exclusive|_extend|lock_queue")

_WEIGHT_OF_CODE = 0.1

# A path that is so much lighter than the heaviest would only dilute the change.
_LEAST_WEIGHT = 0.05

_NEAR = 1 / 3

# A path serves for a function if that has this much of the share that it has in any path.
_SERVES_WELL = 1 / 3

# Functions that size or set up shared memory, or run only when processes meet.
_UNTRACEABLE = re.compile(
    "shmem|init|size|startup|create|wait|sleep|wake|queue|group|deadlock|spin|delay|backoff|conflict", re.IGNORECASE
)


class _Weighed(NamedTuple):
    name: str
    weight: float
    shares: dict[str, float]  # of its instructions, for each changed function that it runs


class PathChoice(NamedTuple):
    ranked: list[str]  # all that run changed code
    worth_timing: int  # so many of the first; the others would only dilute the change
    statement: list[str]  # the path through a whole SQL statement that is nearest to the first, if there is a first
    changed: Sequence[Symbol]
    weighed: Mapping[str, _Weighed]

    def heaviest(self, rows: Sequence[str]) -> list[str]:
        """Those of the rows that weigh about as much as the first."""
        ordered = sorted(rows, key=lambda name: -self.weighed[name].weight)
        return [name for name in ordered if self.weighed[name].weight >= _NEAR * self.weighed[ordered[0]].weight]

    def not_run(self, rows: Sequence[str]) -> list[str]:
        """The changed functions that none of these rows was seen to run."""
        measured = [self.weighed[name] for name in rows]
        functions = dict.fromkeys(symbol.name for symbol in self.changed if symbol.is_function)
        return [function for function in functions if not _largest_share(measured, function)]


def runs_only_in_a_wait(function: str) -> bool:
    return function == "s_lock" or bool(_UNTRACEABLE.search(function))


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
    telling = list(dict.fromkeys([*needed, *by_file[:2], *heavy, *by_file]))
    ranked = list(dict.fromkeys([*telling, *(path.name for path in paths if path.weight > 0)]))
    nearest = [_STATEMENTS[bool(_FOR_WRITERS.search(name))] for name in ranked[:1]]
    statements = [name for name in [*ranked, *nearest] if name in _STATEMENTS and name in source_files]
    return PathChoice(ranked, len(telling), statements[:1], changed, weighed)
