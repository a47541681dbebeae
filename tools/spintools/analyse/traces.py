"""Reads what trace/model.c prints, which that file describes, and gives its places of code their names."""

import collections
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Union

from spintools.analyse.field_names import field_names
from spintools.analyse.symbols import Symbols
from spintools.build.toolchain import Toolchain

# Its keys are those of a spot in a result file.
Finding = dict[str, Union[str, float]]

_AMOUNTS = {
    "move": ("times", "false_times"),
    "visit": ("times",),
    "hold": ("times", "instructions", "lwlocks_taken"),
    "delay": ("time_pct", "asleep_pct"),
    "hang": ("times",),
}


class Run(NamedTuple):
    """On one simulated machine."""

    machine: str
    nanoseconds: float
    operations: int
    events: dict[str, int]

    def rate(self) -> float:
        return 1e9 * self.operations / self.nanoseconds


@dataclass
class Trace:
    """What one operation of a lock or a path does, or what many do on simulated CPUs."""

    steps: int = 0  # that were counted
    settings: str = ""  # of the server, where they are not the defaults
    figures: dict[str, float] = field(default_factory=dict)
    functions: dict[str, dict[str, float]] = field(default_factory=dict)  # the work of each
    changed_code: dict[str, float] = field(default_factory=dict)  # instructions of each function that was asked about
    spots: list[Finding] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True)
class Watched:
    """Functions that may have been inlined, and the compiled functions that hold their code."""

    functions: Collection[str] = ()
    holders: Collection[str] = ()


def _site(text: str) -> list[int]:
    return [int(place, 16) for place in text.split(",")]


def _sites_in(kind: str, fields: list[str]) -> list[list[int]]:
    return [_site(text) for text in fields[3 : 5 if kind == "move" else 4]] if kind in _AMOUNTS else []


def _watched_bytes(kind: str, fields: list[str], symbols: Symbols, watched: Watched) -> range:
    start = int(fields[0], 16) if kind == "block" and watched.holders else 0
    return range(start, start + int(fields[1])) if start and symbols.function_at(start) in watched.holders else range(0)


def _spot(kind: str, fields: list[str], symbols: Symbols) -> Finding:
    spot: Finding = {"kind": kind, "region": fields[0], "offset": float(fields[1]), "lock": fields[2]}
    sites = _sites_in(kind, fields)
    for prefix, frame in zip(("", "other_"), map(symbols.telling_frame, sites)):
        spot.update({f"{prefix}function": frame.function, f"{prefix}source": frame.source()})
        spot[f"{prefix}code"] = frame.code()
    spot.update(zip(_AMOUNTS[kind], map(float, fields[3 + len(sites) :])))
    return {**spot, "lines": fields[-2], "bytes": fields[-1]} if kind == "move" else spot


def _merged(spots: list[Finding]) -> list[Finding]:
    """Many instructions have one line of source.  The largest of them stands for all, and those come first."""

    def size(spot: Finding) -> float:
        return -float(spot[_AMOUNTS[str(spot["kind"])][0]])

    groups: dict[object, list[Finding]] = {}
    for spot in sorted(spots, key=size):
        # Time goes to a lock, whichever of its users waits longest.
        keys = ("kind", "region", "lock") + ("function", "source") * (spot["kind"] != "delay" or not spot["lock"])
        groups.setdefault(tuple(spot[key] for key in keys), []).append(spot)
    merged = []
    for group in groups.values():
        sums: Finding = {name: sum(float(each[name]) for each in group) for name in _AMOUNTS[str(group[0]["kind"])]}
        if group[0]["kind"] == "move":
            sums["lines"] = len({line for each in group for line in str(each["lines"]).split(",")})
        merged.append({**group[0], **sums})
    return sorted(merged, key=size)


def _give_names(spots: list[Finding], pages: list[list[str]], symbols: Symbols) -> None:
    """Pages go by their relation, and the fields of the server's structs by their C names."""
    places = [(str(spot["region"]), int(spot["offset"])) for spot in spots]
    names = field_names(server, set(places)) if (server := symbols.server()) else {}
    for region, offset in set(places):
        for start, length, relation, block in pages if region == "Buffer Blocks" else ():
            if 0 <= offset - int(start) < int(length):
                names[region, offset] = f"block {block} of {relation}"
    for spot, place in zip(spots, places):
        spot["name"] = names.get(place, "")


def _add_block(trace: Trace, fields: list[str], work: dict[str, float], symbols: Symbols, watched: Watched) -> None:
    sums = trace.functions.setdefault(symbols.function_at(int(fields[0], 16)), collections.defaultdict(float))
    for name, amount in work.items():
        sums[name] += amount
    if symbols.is_in_c_library(int(fields[0], 16)):
        trace.figures["library_instructions"] += work["instructions"]
    places = _watched_bytes("block", fields, symbols, watched)
    for place in places:
        for name in {frame.function for frame in symbols.frames_at(place)}.intersection(watched.functions):
            trace.changed_code[name] = trace.changed_code.get(name, 0) + work["instructions"] / len(places)


def read_traces(text: str, toolchain: Toolchain, watched: Watched, wants_names: bool) -> list[Trace]:
    """One for each side, in their order."""
    lines = [(kind, fields) for kind, *fields in (line.split("\t") for line in text.splitlines())]
    symbols = Symbols({int(fields[0], 16): Path(fields[1]) for kind, fields in lines if kind == "file"}, toolchain)
    places = [place for line in lines for site in _sites_in(*line) for place in site]
    symbols.look_up([*places, *(place for line in lines for place in _watched_bytes(*line, symbols, watched))])

    traces: list[Trace] = []
    work_names: list[str] = []
    for kind, fields in lines:
        if kind == "work":
            work_names = fields
        elif kind == "side":
            traces.append(Trace(figures={"library_instructions": 0}))
        elif kind == "steps":
            traces[-1].steps = int(fields[0])
        elif kind == "count":
            traces[-1].figures.update({fields[0]: float(fields[1]), f"{fields[0]}_spread": float(fields[2])})
        elif kind == "block":
            _add_block(traces[-1], fields, dict(zip(work_names, map(float, fields[2:]))), symbols, watched)
        elif kind == "run":
            events = {name: int(amount) for name, amount in (each.split("=") for each in fields[3:])}
            traces[-1].runs.append(Run(fields[0], float(fields[1]), int(fields[2]), events))
        elif kind in _AMOUNTS:
            traces[-1].spots.append(_spot(kind, fields, symbols))
    for trace in traces:
        trace.spots = _merged(trace.spots)
    pages = [fields for kind, fields in lines if kind == "page"]
    _give_names([spot for trace in traces for spot in trace.spots] if wants_names else [], pages, symbols)
    return traces
