"""What a user's arguments for pgbench ask of the clusters that we prepare."""

import getopt
import os
from collections.abc import Sequence
from typing import NamedTuple

from spintools.plan import c_lists
from spintools.system.console import Failure


class PgbenchWords(NamedTuple):
    words: tuple[str, ...]
    without_folders: tuple[str, ...]  # for the report, as a folder may name a user
    files: tuple[str, ...]
    has_builtin_script: bool
    connects_anew: bool
    scale: int  # that its scripts are told of; 0 if they are not


def _options_in(words: Sequence[str]) -> list[tuple[str, str]]:
    """By their long names."""
    known = c_lists.entries("client/plan/pgbench_option_list.h", "PGBENCH_OPTION")
    letters = "".join(letter + ":" * (valued == "true") for _, letter, valued in known if letter)
    try:
        found, operands = getopt.getopt(list(words), letters, [name + "=" * (v == "true") for name, _, v in known])
        if operands:
            raise getopt.GetoptError(f"{operands[0]} is no option")
    except getopt.GetoptError as error:
        raise Failure(
            f"this cannot be passed to pgbench: {error}. spinbench sets the connection, --clients and --duration, "
            "reads the log, and judges the unthrottled rate"
        ) from None
    names = {f"-{letter}": f"--{name}" for name, letter, _ in known}
    return [(names.get(option, option).removeprefix("--"), value) for option, value in found]


def read_pgbench_words(words: Sequence[str]) -> PgbenchWords:
    options = _options_in(words)
    names = {name for name, _ in options}
    scripts = [value for name, value in options if name == "file"]
    files = tuple(script.rpartition("@")[0] or script for script in scripts)
    for file in files:
        if not os.access(file, os.R_OK):
            raise Failure(f'could not read pgbench\'s script "{file}"')

    # In pgbench, the variable wins over the option.
    scales = [value for name, value in options if name == "scale"]
    scales += [value.removeprefix("scale=") for name, value in options if (name, value[:6]) == ("define", "scale=")]
    if not all(scale.isdecimal() and int(scale) > 0 for scale in scales):
        raise Failure("pgbench's scale must be a whole number, as the tables are loaded at that scale")

    def without_folder(word: str) -> str:
        script = max((each for each in scripts if word.endswith(each)), key=len, default="")
        return word.removesuffix(script) + os.path.basename(script)

    return PgbenchWords(
        tuple(words),
        tuple(map(without_folder, words)),
        files,
        has_builtin_script=not files or not names.isdisjoint(["builtin", "select-only", "skip-some-updates"]),
        connects_anew="connect" in names,
        scale=int(scales[-1]) if scales else 0,
    )
