"""Reads what a tool needs to know of its command line.  spinbench checks the other values, once it is built."""

import math
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from spintools.plan import c_lists
from spintools.plan.option_rules import FOR_THE_TOOLS, WORKLOAD, Rule, all_rules
from spintools.plan.pgbench_words import PgbenchWords, read_pgbench_words
from spintools.system.console import Failure, printable

_SECONDS_IN = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}

MOST_INSTANCES = int(c_lists.number("client/plan/options.h", "MAX_INSTANCES"))
_MOST_EMULATED = c_lists.number("src/common/trace_marks.h", "MOST_TRACED_WORKERS")


@dataclass(frozen=True)
class Options:
    """A number that was not given is 0."""

    command: str
    operands: list[str]
    for_spinbench: list[str]  # the options that are its own
    repeated: list[str]  # in the report's command line, after the operands
    workload: dict[str, list[str]]  # the values of each field that is given

    rows: list[str]
    with_files: list[str]
    set_up: str
    recipes: list[str]
    pgbench: Optional[PgbenchWords]  # what follows "--"
    counts_only: bool
    two_servers: bool
    instances: int
    scale: int
    traced_workers: int
    simulate: Optional[list[int]]  # the numbers of CPUs, if they are given
    simulation_seed: int

    workers: list[int]
    clients: list[int]
    idle: int
    rounds: int
    time_budget: float
    sets_own_time: bool  # for each row
    layout_seed: int
    dry_run: bool
    profiles: bool
    plots: bool

    def workload_count(self) -> int:
        return math.prod(map(len, self.workload.values()))

    def inputs(self) -> list[str]:
        """The words that may name a file of the user's."""
        return [*self.operands, *self.with_files, self.set_up, *(self.pgbench.files if self.pgbench else ())]


def _rule_for(word: str, command: str) -> Rule:
    """As with getopt, a name may be cut short where only one option begins like that."""
    name = word.partition("=")[0]
    exact = [rule for rule in all_rules() if name == f"--{rule.name}" or (rule.letter and word[1] == rule.letter)]
    found = exact or [rule for rule in all_rules() if f"--{rule.name}".startswith(name)]
    if len(found) != 1:
        raise Failure(f"{'ambiguous' if found else 'unrecognized'} option {name}; try --help")
    if not found[0].is_for(command):
        raise Failure(f"{command} does not take --{found[0].name}; try --help")
    return found[0]


def _split(words: Sequence[str], command: str, kept: Collection[str]) -> Iterator[tuple[Optional[Rule], str]]:
    """Each option with its value, and each operand with None."""
    left = list(reversed(words))
    while left:
        word = left.pop()
        name, joined, value = word.partition("=") if word.startswith("--") else (word[:2], word[2:], word[2:])
        if name in kept or word == "-" or not word.startswith("-"):
            yield from ((None, each) for each in ([name, value] if name in kept and joined else [word]))
            continue
        rule = _rule_for(word, command)
        if joined and not rule.value_name:
            raise Failure(f"--{rule.name} takes no value; try --help")
        if not joined and rule.if_bare:
            switches = c_lists.names_in("src/common/workload.c", "truths") if rule.group == WORKLOAD else []
            value = left.pop() if left and left[-1].lower() in switches else rule.if_bare
        elif not joined and rule.value_name:
            if not left:
                raise Failure(f"--{rule.name} needs a value; try --help")
            value = left.pop()
        yield rule, value


def _as_word(rule: Rule, value: str) -> str:
    return f"--{rule.name}={value}" if rule.value_name else f"--{rule.name}"


def _seconds(text: str) -> float:
    found = re.fullmatch(r" *(\d+\.?\d*|\.\d+) *([a-z]*)", text.lower())
    if not found or found[2] not in _SECONDS_IN:
        raise Failure(f'--time-budget must be a time such as 500ms, 3s, 10min or 1h, not "{text}"')
    return float(found[1]) * _SECONDS_IN[found[2]]


def _whole_number(name: str, text: str, least: float, most: float) -> int:
    if not re.fullmatch(r" *\+?[0-9]+ *", text) or not least <= int(text) <= most:
        limits = f"from {least:.0f} to {most:.0f}" if math.isfinite(most) else f"of at least {least:.0f}"
        raise Failure(f'--{name} must be a whole number {limits}, not "{text}"')
    return int(text)


def _simulated_cpus(text: str) -> list[int]:
    sizes = [] if text.strip().lower() == "none" else text.split(",")
    return sorted({_whole_number("simulate", size, 2, _MOST_EMULATED) for size in sizes})


def read_options(command: str, words: Sequence[str], kept: Collection[str] = ()) -> Options:
    """The options named in "kept" stay among the operands, for the tool to read in their order."""
    end = words.index("--") if "--" in words else len(words)
    pgbench = read_pgbench_words(words[end + 1 :]) if words[end:] and command != "report" else None
    found = list(_split(words[:end], command, kept))
    given = [(rule, value) for rule, value in found if rule]
    last = {rule.name: value for rule, value in given}

    def each(name: str) -> list[str]:
        return [value for rule, value in given if rule.name == name]

    def number(name: str, least: int, most: float = math.inf, usual: int = 0) -> int:
        return _whole_number(name, last[name], least, most) if name in last else usual

    def numbers(name: str) -> list[int]:
        return [_whole_number(name, text, 1, math.inf) for text in last[name].split(",")] if name in last else []

    repeated = [
        _as_word(rule, Path(value).name if rule.value_name.startswith("FILE") else value)
        for rule, value in given
        if rule.is_repeated
    ]
    return Options(
        command,
        operands=[value for rule, value in found if not rule] + list(words[end + 1 :] if not pgbench else []),
        for_spinbench=[_as_word(rule, value) for rule, value in given if rule.group != FOR_THE_TOOLS],
        repeated=list(map(printable, repeated + (["--", *pgbench.without_folders] if pgbench else []))),
        workload={
            rule.name.replace("-", "_"): value.split(",") if rule.value_name == "N" else [value]
            for rule, value in given
            if rule.group == WORKLOAD
        },
        rows=[name for names in each("rows") for name in names.split(",")],
        with_files=each("with"),
        set_up=last.get("set-up", ""),
        recipes=last["pgbench"].split(",") if "pgbench" in last else [],
        pgbench=pgbench,
        counts_only="counts-only" in last or command in ("counts", "sharing", "simulate"),
        two_servers="two-servers" in last,
        instances=number("instances", 1, MOST_INSTANCES),
        scale=number("scale", 1, 99999),
        traced_workers=number("traced-workers", 1, _MOST_EMULATED, 16),
        simulate=_simulated_cpus(last["simulate"]) if "simulate" in last else None,
        simulation_seed=number("seed", 0, usual=1),
        workers=numbers("workers"),
        clients=numbers("clients"),
        idle=number("idle", 0, c_lists.number("client/plan/options.h", "MAX_IDLE")),
        rounds=number("rounds", 2),
        time_budget=_seconds(last.get("time-budget", "0")),
        sets_own_time=not last.keys().isdisjoint(["duration", "rounds", "precision", "spread"]),
        layout_seed=number("seed", 0, usual=random.randrange(10**9)),
        dry_run="dry-run" in last,
        profiles="profile" in last,
        plots="plot" in last,
    )
