"""Writes rows, their servers and their counts as the plan that spinbench takes; see client/plan/plan.h."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Optional

from spintools.analyse.ordering_text import Note
from spintools.analyse.traces import Trace
from spintools.plan import counts
from spintools.plan.options import Options
from spintools.plan.rows import Row
from spintools.servers.cluster import Cluster
from spintools.servers.instances import Side
from spintools.system.console import printable

Keys = dict[str, Any]


@dataclass
class Heading:
    """What a report says before its figures.  It is filled in on the way, so that it is there however a run ends."""

    command: list[str]  # that repeats the run, up to spinbench's options
    about: dict[str, str] = field(default_factory=dict)
    cpu_notes: list[Note] = field(default_factory=list)
    more: Keys = field(default_factory=dict)  # further keys of the result
    rows_option: Optional[str] = None

    def as_plan(self, options: Options) -> Keys:
        end = options.repeated.index("--") if options.pgbench else len(options.repeated)
        words = [*options.repeated[:end], *filter(None, [self.rows_option]), *options.repeated[end:]]
        return {
            "command": [printable(word) for word in self.command + words],
            "patch": {name: printable(text) for name, text in self.about.items()},
            "cpu_notes": [{key: printable(it) for key, it in note._asdict().items() if it} for note in self.cpu_notes],
            "inputs": options.inputs(),
            "complete": True,
            **self.more,
        }


def lock_copies(row: Row, sides: int) -> list[str]:
    """In one server, the extension holds each lock several times: for the base, each version, and a control."""
    roles = ["control"] if row.is_control else [f"patched{number}" for number in range(1, sides)]
    return [f"{role}_{row.runs}" for role in ["base", *roles]]


def planned_side(row: Row, side: Optional[Side] = None, clusters: Sequence[Cluster] = ()) -> Keys:
    """With no side, it runs in the server that spinbench connects to by itself."""
    keys: Keys = {"runs": row.runs or None, "servers": [cluster.conninfo for cluster in clusters]}
    if side and row.file:
        keys.update(
            is_restored=True, has_many_layouts=len({layout.server for layout in side.layouts}) >= max(len(clusters), 2)
        )
    if side and row.file and row.file.step:
        loaded = side.files[row.file]
        keys.update(runs=loaded.runs, step_warns=loaded.step_warns)
        keys.update(file=row.file.name, row_name=row.name, origin=row.file.origin)
    return keys


def _sections(
    row: Row, kind: str, versions: Sequence[str], traces: Sequence[Trace], with_spots: bool = True
) -> list[Keys]:
    """One for each pair of sides, in the order of nth_pair() in client/experiment/rows.c."""
    heading = {"type": kind, "title": row.title, "control": row.is_control, "name": row.name}
    heading.update(stands_for=row.stands_for, stress=row.is_stress)
    names = [None, *versions] if versions[1:] and not row.is_control else [None, None]
    sections = []
    for first, second in itertools.combinations(range(len(names)), 2):
        pair = [traces[side] for side in (first, second) if side < len(traces)]
        counted = [{"workers": 1, **counts.figures_of(pair)}] if pair else []
        details = counts.details_of(pair, with_spots) if pair and first == 0 else {}
        sections.append({**heading, "version": names[second], "against": names[first], "rows": counted, **details})
    return sections


def planned_row(row: Row, sides: Sequence[Keys], versions: Sequence[str], traces: Sequence[Trace]) -> Keys:
    kind = "pgbench" if row.pgbench else "compare" if row.is_in_one_server else "servers"
    return {
        "sections": _sections(row, kind, versions, traces),
        "sides": sides,
        "levels": row.levels,
        "default_fields": row.fields,
        "pgbench": row.pgbench.words if row.pgbench else [],
        "server_options": row.server_options,
    }


def counted_sections(row: Row, versions: Sequence[str], traces: Sequence[Trace], with_spots: bool = True) -> list[Keys]:
    """For a row that is not timed: a finished section for each version against the base, or one for a single side."""
    name = f"pgbench:{row.name}" if row.pgbench else row.file.name if row.file else row.runs
    names = lock_copies(row, len(traces)) if row.is_in_one_server else [name] * len(traces)
    sections = _sections(row, "counts", versions, traces, with_spots)[: max(len(traces) - 1, 1)]
    for section, candidate in itertools.zip_longest(sections, names[1:]):
        section["rows"][0].update(baseline=names[0], candidate=candidate)
    return sections
