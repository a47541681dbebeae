"""Tries tools/patch on Debian's source of PostgreSQL, with patches whose effect is known by construction."""

import json
import os
from typing import Any

from small_tree import DELAY, Edit, checks, patch, save_patches, tool

from spintools import PROJECT
from spintools.servers.cluster import forget_connection_settings
from spintools.system import cache, packages, scratch

INVALIDATIONS = "src/backend/storage/ipc/sinvaladt.c"
IN_EACH_MESSAGE = r"(?s)\nSIInsertDataEntries\(.*?shmInvalBuffer;"

# Only the messages of our path have such a relation, so the server survives its set-up.
KEEPS_A_LOCK = "if (data->id == SHAREDINVALRELCACHE_ID && data->rc.relId >= 4000000000U) HOLD_INTERRUPTS();"

EDITS: dict[str, list[Edit]] = {
    "slow": [(INVALIDATIONS, IN_EACH_MESSAGE, rf"\g<0> {DELAY}")],
    "harmless": [("src/backend/storage/ipc/procarray.c", "sorry, too many clients already", "sorry, no room for you")],
    "broken": [(INVALIDATIONS, IN_EACH_MESSAGE, rf"\g<0> {KEEPS_A_LOCK}")],
}
QUICK = ["--instances=4", "--workers=1", "--rounds=8", "--duration=200ms"]


def sections_of(name: str, status: int, *options: str) -> dict[str, Any]:
    saved = scratch.folder() / "result.json"
    checks.exits(f"{name}.patch", status, tool(patch(name), *options, "--json", saved))
    return {each["name"]: each for each in json.loads(saved.read_text())["sections"]}


def added_instructions(section: dict[str, Any]) -> float:
    row = section["rows"][0]
    return sum(
        sign * (row[f"{side}_instructions"] - row[f"{side}_library_instructions"])
        for sign, side in ((1, "candidate"), (-1, "baseline"))
    )


def try_known_work() -> None:
    found = sections_of("slow", 1, *QUICK, "--fail-if-slower")
    checks.check("gets the path that runs it, and a control", {"invalidation", "control"} <= found.keys(), found.keys())
    checks.check("and none that does not", not {"snapshot", "buffer_shared"} & found.keys(), found.keys())
    checks.says("is slower there", "The patch is slower than the base in invalidation")
    checks.lacks("on servers that differ", "same_binary|one_layout")
    added = added_instructions(found["invalidation"])
    checks.check("a thousand turns of a loop are counted", 4000 <= added <= 7000, added)
    checks.says("a whole statement is timed too", "A whole statement, in sql_")
    names = {spot["name"] for spot in found["invalidation"]["spots"]}
    checks.check("shared memory has the names of the source", "shmInvalBuffer->msgnumLock" in names, names)
    checks.check("in their function", found["invalidation"]["count_functions"][0] == "SIInsertDataEntries", found)


def try_harmless() -> None:
    own = scratch.folder() / "my query.sql"
    own.write_text("CREATE TABLE t AS SELECT 1 AS n; SELECT n FROM t WHERE n = $1;\n")
    checks.exits("a reworded message", 0, tool(patch("harmless")))
    checks.says("is in no row", "Nothing was measured.*ProcArrayAdd, which none of our rows runs. Supply a workload")
    rows = ["--with", str(own), "--with", str(PROJECT / "examples/xid_horizon.c")]
    found = sections_of("harmless", 0, *QUICK, *rows, "--margin=50")
    checks.says(
        "but files can be supplied, and are timed", r"Not run: ProcArrayAdd .* my_query 1 .* xid_horizon 1 .* control"
    )
    checks.lacks("with no gain or loss", "(faster|slower) than")
    checks.check("and equal counts", abs(added_instructions(found["xid_horizon"])) < 0.5, found["xid_horizon"])
    own.write_text("SELECT nonesuch")
    checks.exits("a mistake in such SQL", 255, tool(patch("harmless"), "--with", own, *QUICK))
    checks.says("is not blamed on the patch", "^(?!.*BROKEN).*my query.sql:1: .*nonesuch")


def try_broken() -> None:
    checks.check("has no rows", not sections_of("broken", 255, "-ctest_spinlock_contention.starvation_limit=100ms"))
    checks.says("and is called broken", "BROKEN: the patch breaks the server.* Row: .*as it was tried out")


def main(_words: list[str]) -> int:
    forget_connection_settings()
    entry = cache.Entry("source", "postgresql-15")
    with entry.filling("Debian's source of PostgreSQL"):
        if not entry.is_complete():
            packages.unpack_source("postgresql-15", entry.path / "tree")
            entry.complete()
    os.chdir(scratch.new_folder("tree"))
    save_patches(entry.path / "tree", EDITS)
    os.environ["TMPDIR"] = str(scratch.new_folder("t"))
    try_known_work()
    try_harmless()
    try_broken()
    checks.nothing_left("nothing is left")
    return checks.finish()
