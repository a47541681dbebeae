"""Tries tools/patch --arch, with gcc and clang, on the tree of small_tree.py, made for each other CPU."""

import json
import os

from foreign import ForeignPostgres
from small_tree import EDITS, HEADERS, checks, make_tree, patch, tool

from spintools.servers.cluster import forget_connection_settings
from spintools.system import packages, scratch

# Each with what the report must then say.
LOST_ORDERING = {
    "aarch64": (
        r"(?s)(#if defined.__aarch64__. .*?|#if defined.__arm__. .*?)__sync_lock_release.lock.",
        r"\1(*(lock) = 0)",
        r"lost in SpinLockRelease.* base: stlr patch: str ",
    ),
    "ppc64le": (
        r'"\tlwsync\s*\\n"',
        "",
        r"lost in SpinLockAcquire.* base: lwarx; stwcx.; lwsync patch: lwarx; stwcx. ",
    ),
}


def try_cpu(cpu: str, compiler: str, variables: dict[str, str]) -> None:
    saved = scratch.folder() / "other.json"

    def exits(name: str, status: int) -> None:
        command = tool("--arch", cpu, patch(name), "--json", saved)
        checks.exits(f"{cpu}, {compiler}: {name}.patch", status, command, {**variables, "CC": compiler})

    exits("other-cpu", 0)
    checks.says("changes nothing", f"Nothing was measured.* {cpu}: Compiles. No change")
    exits("unordered", 255)
    checks.says("has lost an ordering", f"BROKEN: the patch is wrong on {cpu}.*{LOST_ORDERING[cpu][2]}")

    exits("one-atomic", 0)
    checks.says("changes one function", f"{cpu}: Compiles, and changes LWLockRelease. The ordering holds")
    checks.lacks("and is not timed", "faster|slower|undecided")
    sections = json.loads(saved.read_text()).get("sections", [])
    checks.check("it gets the LWLock's rows", {each["name"][:3] for each in sections} == {"lw_"}, sections)
    alone = {each["cpu"]: each["rows"][0] for each in sections if each["name"] == "lw_alone"}
    atomics = {name: (row["baseline_atomics"], row["candidate_atomics"]) for name, row in alone.items()}
    variants = [f"{cpu} with LSE", f"{cpu} without LSE"] if cpu == "aarch64" else [cpu]
    checks.check("with the added atomic", atomics == dict.fromkeys(variants, (2, 3)), atomics)
    if cpu == "ppc64le":
        checks.check("and its fences", alone[cpu]["candidate_fences"] == alone[cpu]["baseline_fences"] + 2, alone)


def main(_words: list[str]) -> int:
    forget_connection_settings()
    packages.need_commands({"git": "git", "clang": "clang"})
    servers = {cpu: ForeignPostgres(cpu) for cpu in LOST_ORDERING}
    os.environ.update(SPINLOCK_CACHE=str(scratch.new_folder("cache")), TMPDIR=str(scratch.new_folder("t")))
    for cpu, server in servers.items():
        edits = {name: EDITS[name] for name in ("other-cpu", "one-atomic")}
        make_tree(server.installation, {**edits, "unordered": [(f"{HEADERS}/s_lock.h", *LOST_ORDERING[cpu][:2])]})
        for compiler in ("cc", "clang"):
            try_cpu(cpu, compiler, {**server.variables, "REAL_PG_CONFIG": str(server.installation.pg_config)})
    checks.nothing_left("nothing is left")
    return checks.finish()
