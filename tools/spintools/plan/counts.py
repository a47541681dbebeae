"""Which operation stands for a row under the tracer, and how the traces get into a result."""

import collections
import re
from collections.abc import Sequence
from typing import Optional

from spintools.analyse.traces import Finding, Trace
from spintools.plan import c_lists, needs
from spintools.plan.options import Options
from spintools.plan.rows import Row
from spintools.servers.instances import Side
from spintools.servers.tracing import SCAN_WORKERS, Operation

_MOST_FUNCTIONS = 20
_MOST_SPOTS = int(c_lists.number("client/result/result.h", "MAX_SPOTS_PER_SECTION")) // 2

# Rarer spots are what is left of something like a new WAL page.
_LEAST_TIMES = 0.02

# For each count, the least change that is news.  count_differs() in src/common/figures.c explains the other three.
_LEAST_CHANGE = {name: float(least) for name, _, least, _ in c_lists.entries("src/common/figure_list.h", "COUNT")}
_MOST_BY_ADDRESSES = c_lists.number("src/common/figures.h", "MOST_BY_ADDRESSES")
_MOST_DOUBTED_SHARE = c_lists.number("src/common/figures.c", "MOST_DOUBTED_SHARE")
_MOST_DOUBTED_AMOUNT = c_lists.number("src/common/figures.c", "MOST_DOUBTED_AMOUNT")


def fields_of(row: Row, options: Options) -> dict[str, list[str]]:
    """Of its workload, as far as they are not the defaults.  The user's options may give lists."""
    fields = {name: [value] for name, value in re.findall(r"(\w+)=(\S+)", row.fields or "")}
    return {**fields, **({} if row.pgbench else options.workload)}


def operation_of(row: Row, side: Side, options: Options, is_scan: bool = False) -> Optional[Operation]:
    """None if the tracer cannot follow it.  Of a lock's workload, only the share of readers bears on its counts."""
    fields = fields_of(row, options)
    shares = set(map(float, fields.get("shared_pct", ["0"])))
    if row.is_control or (row.pgbench and row.pgbench.connects_anew):
        return None
    if fields.get("pattern", ["tight"])[0].strip().lower() != "tight" or len(shares) > 1:
        return None
    return Operation(
        needs.settings_for_tracing(options, row, side, SCAN_WORKERS if is_scan else options.traced_workers, is_scan),
        row.runs,
        f"think_ns=0 shared_pct={shares.pop():g}",
        row.file,
        row.pgbench.words if row.pgbench else (),
        row.server_options,
    )


def relative_changes(base: Trace, patched: Trace) -> float:
    """The sum over those counts that a report would call changed."""
    before, after, total = base.figures, patched.figures, 0.0
    in_library = after["library_instructions"] - before["library_instructions"]
    for name in _LEAST_CHANGE.keys() & before.keys():
        change = news = abs(after[name] - before[name])
        if "line" in name and before["draws_lots"] != after["draws_lots"]:
            continue
        if name == "instructions" and abs(in_library) <= _MOST_BY_ADDRESSES * before["library_instructions"]:
            news = min(change, abs(after[name] - before[name] - in_library))
        doubt = max(_MOST_DOUBTED_SHARE * before[name], _MOST_DOUBTED_AMOUNT)
        if news >= _LEAST_CHANGE[name] and news > min(before[f"{name}_spread"], after[f"{name}_spread"], doubt):
            total += change / max(after[name], before[name])
    return total


def figures_of(pair: Sequence[Trace]) -> dict[str, float]:
    """As keys of a result's row."""
    return {
        f"{role}_{name}": round(100 * value) / 100
        for role, trace in zip(("baseline", "candidate"), pair)
        for name, value in trace.figures.items()
    }


def _function_changes(base: Trace, patched: Trace) -> dict[str, str]:
    """Those with atomics come first, and then the largest."""
    changes: dict[str, dict[str, float]] = collections.defaultdict(lambda: dict.fromkeys(_LEAST_CHANGE, 0))
    for sign, trace in ((-1, base), (1, patched)):
        for function, work in trace.functions.items():
            for name, amount in work.items():
                changes[function][name] += sign * amount

    def rank(function: str) -> tuple[float, float, str]:
        return -round(10 * abs(changes[function]["atomics"])), -abs(changes[function]["instructions"]), function

    texts = {}
    by_addresses = _MOST_BY_ADDRESSES * base.figures["library_instructions"]
    for function in sorted(changes, key=rank):
        parts = [
            f"{round(100 * change) / 100:+.10g} {name}"
            for name, change in changes[function].items()
            if abs(change) >= _LEAST_CHANGE[name]
        ]
        if parts and not (function.startswith("(libc") and abs(changes[function]["instructions"]) <= by_addresses):
            texts[function] = f"{function}: {', '.join(parts)}"
    return dict(list(texts.items())[:_MOST_FUNCTIONS])


def as_spots(findings: Sequence[Finding], **keys: float) -> list[Finding]:
    return [{**{key: it for key, it in each.items() if it != ""}, **keys} for each in findings]


def details_of(pair: Sequence[Trace], with_spots: bool = True) -> dict[str, object]:
    """As keys of a result's section.  The pair may lack its candidate."""
    spots = []
    for side, trace in enumerate(pair):
        frequent = [spot for spot in trace.spots if float(spot["times"]) >= _LEAST_TIMES and with_spots]
        spots += as_spots(frequent[:_MOST_SPOTS], side=side)
    changes = _function_changes(*pair) if pair[1:] else {}
    return {"spots": spots, "count_functions": list(changes), "count_changes": list(changes.values())}
