"""The command line of tools/patch, as checked values."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from spintools import choice, rows, spinbench_options
from spintools.arguments import Arguments, largest_count, read_arguments, seconds, whole_number
from spintools.cluster import check_setting
from spintools.console import Failure, printable, without_paths
from spintools.instances import Sizes
from spintools.plan import Question
from spintools.processes import cpu_count
from spintools.rows import PathRow

_NOT_REPEATED = ("--tree", "--base", "--cflags")
_REPEATED = ("--configure", "--instances", "--scale", "-c", "--time-budget", "--pgbench", "--rows", "--with")
_SWITCHES = ("--two-servers", "--counts-only", "--show-diff", "--clear-cache")
_BARE = {"--pgbench": "read-only,track-planning", **dict.fromkeys(_SWITCHES, "")}

# spinbench has room for this many beside the base.
_MOST_VERSIONS = 8


@dataclass(frozen=True)
class Request:
    arguments: Arguments
    versions: list[list[str]]  # the files of each; none stands for the uncommitted changes
    cflags: str
    settings: list[str]
    sizes: Sizes
    wishes: choice.Wishes
    named_rows: Optional[tuple[list[Question], list[PathRow]]]  # by --rows: of locks, and of paths
    own_paths: list[PathRow]
    own_c_file: Optional[Path]
    pgbench: list[Question]
    time_budget: float  # 0 if none is given
    for_spinbench: list[str]

    def version_names(self) -> list[str]:
        """Short and different: the names of the files, or else their leading "v3" and the like."""
        files = [Path(files[0]).name if files else "uncommitted" for files in self.versions]
        stems = [
            printable(re.sub(r"(\.(patch|diff|mbox|eml|txt|tar|zip|[gx]z|bz2|zst))+$", "", file)) for file in files
        ]
        shared_words = re.sub(r"[^-_.]*$", "", os.path.commonprefix(stems))
        tails = [stem.removeprefix(shared_words) for stem in stems]
        for names in (stems, [re.split(r"[-_]", stem)[0] for stem in stems], [tail[:16] for tail in tails]):
            if len(set(names)) == len(names) and all(0 < len(name.encode()) <= 16 for name in names):
                return names
        return [f"{number}:{stem[:8]}" for number, stem in enumerate(stems, 1)]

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
            rounds = 1 + int(given.last("--rounds", "2"))
            if each.pgbench is not None:
                clients = given.last("--clients", f"{cpu_count()},{4 * cpu_count()}").split(",")
                total += sum(2.5 + rounds * (0.9 + 0.008 * int(count)) for count in clients)
            else:
                workers = given.last("--workers", ",".join([str(2 * cpu_count())] * len(each.workers))).split(",")
                total += grid * sum(0.1 + rounds * (0.03 + 0.001 * int(count)) for count in workers)
            total += 20 * (given.has("--profile") and on_two and not each.control)
        return total

    def command(self, revision: str) -> list[str]:
        """The words that repeat the run, less what spinbench adds.  They name no folder of the user's."""
        words = ["tools/patch", "--tree", "DIR", *(["--base", revision] if revision else [])]
        for name, value in self.arguments.options:
            if name == "--pgbench":
                words.append(f"{name}={value}")
            elif name in _REPEATED:
                words += [name, Path(value).name if name == "--with" else without_paths(value)]
            elif name in _SWITCHES:
                words.append(name)
        words += ["--cflags", without_paths(self.cflags)] if self.cflags else []
        for number, files in enumerate(self.versions):
            words += [*["--vs"][:number], *(Path(file).name for file in files)]
        return words


def _split_into_versions(operands: list[str]) -> list[list[str]]:
    versions: list[list[str]] = [[]]
    for word in operands:
        name, _, value = word.partition("=")
        if name == "--vs":
            versions.append([value] if value else [])
        elif word.startswith("-") and word != "-":
            raise Failure(f"unknown option {name}; try --help")
        else:
            versions[-1].append(word)
    if not all(versions[1:]):
        raise Failure("--vs must be followed by a patch")
    if len(versions) > _MOST_VERSIONS:
        raise Failure(f"at most {_MOST_VERSIONS} versions can be measured together")
    return versions


def _pgbench_questions(arguments: Arguments) -> list[Question]:
    recipes = [name for name in arguments.last("--pgbench").split(",") if name]
    for name in recipes:
        if name not in rows.RECIPES:
            raise Failure(f"--pgbench takes {', '.join(rows.RECIPES)}, not: {name}")
    own = Question("pgbench", "pgbench, as given", "a workload of your own", pgbench=arguments.after_dashes)
    return [rows.RECIPES[name] for name in recipes] + [own] * (arguments.after_dashes is not None)


def _own_paths(files: list[Path]) -> list[PathRow]:
    if sum(file.suffix == ".c" for file in files) > 1:
        raise Failure("--with takes one C file, which may hold several paths")
    paths = [path for file in files for path in rows.users_paths(file)]
    taken = [row.name for each in rows.LOCK_ROWS.values() for row in each] + [p.name for p in rows.built_in_paths()]
    for path in paths:
        if path.name.lower() in taken:
            raise Failure(f"there is already a row named {path.name}; give yours another name")
        taken.append(path.name.lower())
    return paths


def _check_combination(request: Request) -> None:
    given = request.arguments
    if given.has("--show-diff") and len(request.versions) > 1:
        raise Failure("--show-diff takes one version of a patch")
    for name in ("--pgbench", "--profile", "--plot", "--fail-if-slower"):
        if given.has("--counts-only") and given.has(name):
            raise Failure(f"--counts-only times nothing, so it does not go with {name}")
    if given.has("--spread") and 0 < request.time_budget < seconds("--spread", given.last("--spread")):
        raise Failure("--spread must not be longer than --time-budget")
    if request.own_paths or (request.named_rows and request.named_rows[1]):
        spinbench_options.check_suits_paths(given)


def read_request(words: list[str], help_text: Optional[str]) -> Request:
    valued, bare = [*_NOT_REPEATED, *_REPEATED, *spinbench_options.VALUED], {**_BARE, **spinbench_options.BARE}
    arguments = read_arguments(words, help_text, valued, bare)
    versions = _split_into_versions(arguments.others)
    pgbench = _pgbench_questions(arguments)
    for_spinbench = spinbench_options.checked_options(arguments, bool(pgbench))

    files = [Path(name) for name in [*arguments.all("--with"), os.environ.get("CUSTOM_PATH", "")] if name]
    own_paths = _own_paths(files)
    names = [name for each in arguments.all("--rows") for name in each.split(",")]
    instances = whole_number("--instances", arguments.last("--instances", "12"), 1, 32)
    scale = whole_number("--scale", arguments.last("--scale", "10"), 1, 99999)
    workers, clients = (largest_count(name, words) for name in ("--workers", "--clients"))
    request = Request(
        arguments,
        versions,
        arguments.last("--cflags", os.environ.get("CFLAGS", "")),
        [check_setting(setting) for setting in arguments.all("-c")],
        Sizes(instances, workers, clients, scale if pgbench else 0, sides=1 + len(versions)),
        choice.Wishes(instances, any(map(arguments.has, spinbench_options.WORKLOAD)), arguments.has("--workers")),
        rows.named_rows(names, [*rows.built_in_paths(), *own_paths]) if names else None,
        own_paths,
        next((file for file in files if file.suffix == ".c"), None),
        pgbench,
        seconds("--time-budget", arguments.last("--time-budget")) if arguments.has("--time-budget") else 0,
        for_spinbench,
    )
    _check_combination(request)
    return request
