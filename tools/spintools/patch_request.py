"""The command line of tools/patch, as checked values."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from spintools import choice, spinbench_options
from spintools.arguments import Arguments, largest_count, read_arguments, seconds, whole_number
from spintools.cluster import check_setting
from spintools.console import Failure, without_paths
from spintools.instances import Sizes
from spintools.plan import Question
from spintools.processes import cpu_count

_REPEATED = ("--configure", "--instances", "--scale", "-c", "--time-budget", "--two-servers", "--pgbench")
_VALUED = ("--tree", "--base", "--cflags", "--configure", "--instances", "--scale", "-c", "--time-budget", "--pgbench")
_BARE = {"--pgbench": "read-only,track-planning", "--two-servers": "", "--show-diff": "", "--clear-cache": ""}


@dataclass(frozen=True)
class Request:
    arguments: Arguments
    patches: list[str]
    cflags: str
    settings: list[str]
    sizes: Sizes
    wishes: choice.Wishes
    pgbench: list[Question]
    time_budget: float  # 0 if none is given
    for_spinbench: list[str]

    def sets_own_time(self) -> bool:
        has_grid = any("," in self.arguments.last(name) for name in spinbench_options.WORKLOAD if name != "--pin")
        return has_grid or any(map(self.arguments.has, ("--duration", "--rounds", "--precision", "--spread")))

    def least_seconds(self, questions: list[Question]) -> float:
        """A little more than spinbench needs for a trial and the fewest rounds of every row, with the set-up."""
        given = self.arguments
        grid = math.prod(given.last(name).count(",") + 1 for name in spinbench_options.WORKLOAD if name != "--pin")
        on_two = any(each.two_servers or each.pgbench is not None for each in questions)
        total = 8 + (self.sizes.set_up_seconds() if on_two else 0)
        for each in questions:
            rounds = 1 + max(int(given.last("--rounds", "2")), self.sizes.instances if on_two else 2)
            if each.pgbench is not None:
                clients = given.last("--clients", f"{cpu_count()},{4 * cpu_count()}").split(",")
                total += sum(2.5 + rounds * (0.9 + 0.008 * int(count)) for count in clients)
            else:
                workers = given.last("--workers", ",".join([str(2 * cpu_count())] * len(each.counts))).split(",")
                total += grid * sum(0.1 + rounds * (0.02 + 0.001 * int(count)) for count in workers)
            total += 10 * (given.has("--profile") and on_two and not each.control)
        return total

    def command(self, revision: str) -> list[str]:
        """The words that repeat the run, less what spinbench adds.  They name no folder of the user's."""
        words = ["tools/patch", "--tree", "DIR", *(["--base", revision] if revision else [])]
        for name, value in self.arguments.options:
            if name in _REPEATED:
                words += (
                    [f"{name}={value}"] if name == "--pgbench" else [name, without_paths(value)] if value else [name]
                )
        words += ["--cflags", without_paths(self.cflags)] if self.cflags else []
        return words + [Path(patch).name for patch in self.patches]


def read_request(words: list[str], help_text: Optional[str]) -> Request:
    arguments = read_arguments(
        words, help_text, [*_VALUED, *spinbench_options.VALUED], {**_BARE, **spinbench_options.BARE}
    )
    for word in arguments.others:
        if word.startswith("-") and word != "-":
            raise Failure(f"unknown option {word.partition('=')[0]}; try --help")
    recipes = [name for name in arguments.last("--pgbench").split(",") if name]
    for name in recipes:
        if name not in choice.RECIPES:
            raise Failure(f"--pgbench takes {', '.join(choice.RECIPES)}, not: {name}")
    pgbench = [choice.RECIPES[name] for name in recipes]
    if arguments.after_dashes is not None:
        pgbench.append(Question("pgbench, as given", pgbench=arguments.after_dashes))
    for_spinbench = spinbench_options.checked_options(arguments, bool(pgbench))

    settings = [check_setting(setting) for setting in arguments.all("-c")]
    if "track-planning" in recipes:
        settings += ["shared_preload_libraries=pg_stat_statements", "pg_stat_statements.track=none"]
    instances = whole_number("--instances", arguments.last("--instances", "10"), 1, 32)
    scale = whole_number("--scale", arguments.last("--scale", "10"), 1, 99999)
    time_budget = seconds("--time-budget", arguments.last("--time-budget")) if arguments.has("--time-budget") else 0
    if time_budget and arguments.has("--spread") and seconds("--spread", arguments.last("--spread")) > time_budget:
        raise Failure("--spread must not be longer than --time-budget")
    return Request(
        arguments,
        arguments.others,
        arguments.last("--cflags", os.environ.get("CFLAGS", "")),
        settings,
        Sizes(instances, largest_count("--workers", words), largest_count("--clients", words), scale if pgbench else 0),
        choice.Wishes(instances, any(map(arguments.has, spinbench_options.WORKLOAD)), arguments.has("--workers")),
        pgbench,
        time_budget,
        for_spinbench,
    )
