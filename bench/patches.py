"""Usage: TREE=DIR bench/patches [PART...]

Shows how far tools/patch can be trusted on this machine, with patches that it
makes for the git tree of PostgreSQL in TREE.

  harmless   widths and false verdicts for patches that only reword a message
             or move code; PATCHES of them (default 20), at 2 minutes each
  quiet      every path on two servers that differ in a message; 4 minutes
"""

import difflib
import json
import os
import re
import statistics
from pathlib import Path
from typing import Any

from parts import built_in_paths, run_parts

from spintools import PROJECT
from spintools.system import scratch
from spintools.system.console import Failure
from spintools.system.processes import run

LOCK_FILES = ["src/backend/storage/lmgr/s_lock.c", "src/backend/storage/lmgr/lwlock.c"]


def source(tree: str, path: str) -> str:
    return run(["git", "-C", tree, "show", f"HEAD:{path}"])


def measure(tree: str, edited: dict[str, str], *options: str) -> list[dict[str, Any]]:
    """Returns the rows, each with its section's name."""
    patch, saved = scratch.folder() / "made.patch", scratch.folder() / "result.json"
    with patch.open("w") as file:
        for path, text in edited.items():
            sides = (source(tree, path).splitlines(True), text.splitlines(True))
            file.writelines(difflib.unified_diff(*sides, f"a/{path}", f"b/{path}"))
    run([PROJECT / "tools/patch", "--tree", tree, patch, "--json", saved, *options])
    sections = json.loads(Path(saved).read_text())["sections"]
    return [{**row, "name": section["name"]} for section in sections for row in section["rows"]]


def summarize(label: str, measured: list[dict[str, Any]], told: tuple[str, ...]) -> None:
    """Names the rows whose verdict is among those to be "told"."""
    widths = [(float(row["high_pct"]) - float(row["low_pct"])) / 2 for row in measured]
    alone = [row["verdict"] for row in measured if row["workers"] == 1]
    print(
        f"{label}: {len(measured)} rows, half-width {statistics.median(widths):.2f}% and at most {max(widths):.2f}%; "
        f"{alone.count('same')} of {len(alone)} uncontended rows same; "
        f"steal in {sum('steal' in row['warnings'] for row in measured)}",
        flush=True,
    )
    for row in measured:
        if row["verdict"] in told:
            print(
                "  {name} at {workers}: {change_pct:+.2f}% ({low_pct:+.2f} to {high_pct:+.2f}) {verdict}".format(**row)
            )


def harmless_edit(text: str, number: int) -> str:
    """Rewords an error that no run raises.  Half of the edits also add code there, which moves what follows."""
    report = re.compile(
        r'elog\((PANIC|ERROR), "((?:stuck spinlock|lock %s is not held|too many LWLocks).*?;)', re.DOTALL
    )
    more = "".join(f'elog(LOG, "step {step}"); ' for step in range(number // 2 % 2 * (1 + number // 4)))
    return report.sub(lambda found: f'{{ {more}elog({found[1]}, "{"very " * (1 + number)}{found[2]} }}', text)


def harmless(tree: str) -> None:
    everything = []
    for number in range(int(os.environ.get("PATCHES", 20))):
        path = LOCK_FILES[number % 2]
        everything += (measured := measure(tree, {path: harmless_edit(source(tree, path), number)}))
        summarize(f"patch {number}, {Path(path).name}", measured, ("faster", "slower"))
    summarize("all", everything, ())


def on_every_path(tree: str, edited: dict[str, str], *options: str) -> list[dict[str, Any]]:
    return measure(tree, edited, "--rows", ",".join(built_in_paths()), *options)


def quiet(tree: str) -> None:
    path = "src/backend/storage/buffer/bufmgr.c"
    edited = source(tree, path).replace("bad buffer ID", "very bad buffer ID")
    summarize(
        "a reworded message",
        on_every_path(tree, {path: edited}, "--workers=2"),
        ("faster", "slower", "same", "undecided"),
    )


def tree_given() -> str:
    if "TREE" not in os.environ:
        raise Failure("TREE must name a git tree of PostgreSQL")
    return os.environ["TREE"]


def main(words: list[str]) -> int:
    return run_parts(words, __doc__, {part.__name__: part for part in (harmless, quiet)}, tree_given)
