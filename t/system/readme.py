"""Runs the README's commands as they are written, in a clone of the last commit."""

import os
import re
from pathlib import Path

import small_tree

from spintools import PROJECT
from spintools.system import packages, scratch
from spintools.system.processes import run

# What each block must print, by its first line.
EXPECTED = {
    "tools/bench": "Answers .*best of 3",
    "tools/sandbox": r"ms -+ \d[\d.]* \(1 row\) .*verdict",
    "tools/sandbox pgbench": "actually processed: 5/5",
    "make install": r"All \d+ tests passed",
    "tools/patch": "Answers .*The patch is slower.* simulated CPUs ops/s",
}


def main(_words: list[str]) -> int:
    checks = small_tree.checks
    small_tree.set_up()
    home = scratch.new_folder("home")
    (home / "postgres").symlink_to(Path.cwd())
    run(["git", "clone", "-q", f"file://{PROJECT}", home / "clone"])
    os.chdir(home / "clone")
    Path("my.patch").write_bytes(small_tree.patch("slow").read_bytes())

    readme = Path("README.md").read_text()
    blocks, typed = (re.findall(rf"(?ms)^```{language}\n(.*?)^```", readme) for language in ("sh", "sql"))
    Path("typed.sql").write_text("".join(typed))
    checks.check("each block of commands is known", len(blocks) == len(EXPECTED), blocks)
    for block, (start, expected) in zip(blocks, EXPECTED.items()):
        # The other stages run tools/test.
        script = "exec < typed.sql\n" + re.sub(r"(?m)^tools/test\b", "#", block)

        # The user's own PostgreSQL is one that is unpacked into our throw-away cache, and a sandbox is its server.
        installs = start == "make install"
        server = ["tools/sandbox", "env", f"PG_CONFIG={packages.unpacked_pg_config()}"] if installs else []
        checks.exits(start, 0, [*server, "sh", "-ec", script], {"HOME": str(home)})
        checks.says("and prints what the README shows", expected if block.startswith(start) else "^$")
    return checks.finish()
