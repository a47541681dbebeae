"""The tracer on a real server, with paths whose counts are known by construction."""

import dataclasses
import json
import os
import re
from pathlib import Path
from typing import Any, Callable
from unittest import mock

from checks import Checks
from foreign import ForeignPostgres

from spintools import PROJECT
from spintools.build import programs
from spintools.build.installation import find_postgres
from spintools.build.module import ModuleBuild, fresh_build
from spintools.plan import simulation
from spintools.plan.counts import operation_of
from spintools.plan.named_rows import rows_for_operand
from spintools.plan.options import read_options
from spintools.plan.rows import path_row
from spintools.servers.cluster import forget_connection_settings
from spintools.servers.instances import Installed, Side
from spintools.servers.tracing import Simulation, Tracing
from spintools.system import scratch
from spintools.system.console import Failure
from spintools.system.processes import answer, run

PROBES = PROJECT / "t/build/probe_paths.c"
BULK_BYTES = 66 * 128
SHARING = ("lines_moved", "lines_false", "busiest_line_visits")

checks = Checks()


def traced(*arguments: str, **variables: str) -> dict[str, Any]:
    saved = scratch.folder() / "counts.json"
    command = [PROJECT / "tools/bench", *arguments, "--json", saved]
    checks.exits(" ".join(arguments), 0, command, {"CUSTOM_PATH": str(PROBES), **variables})
    return sections_in(saved)


def sections_in(saved: Path) -> dict[str, Any]:
    """By their titles, with the counts of its row in each."""
    return {
        section["title"]: {**section, **{key.removeprefix("baseline_"): it for key, it in section["rows"][0].items()}}
        for section in json.loads(saved.read_text())["sections"]
    }


def is_equal(name: str, found: object, expected: object) -> None:
    checks.check(name, found == expected, f"found {found}, expected {expected}")


def length_of(function: str, build: ModuleBuild) -> int:
    """Up to its return, or to the jump that ends it."""
    listing = run([build.toolchain.tool("objdump"), "-d", "--no-show-raw-insn", build.folder / "src/custom_path.o"])
    return len(re.findall(rf"(?s)<{function}[.\w]*>:\n(.*?\t(?:ret|blr|jmp|b)\s)", listing)[0].rstrip().splitlines())


def check_jump(row: dict[str, Any], build: ModuleBuild) -> None:
    expected = [length_of("jump_to_a_fence", build) + length_of("end_with_a_fence", build), 1]
    is_equal("the count goes on after a jump, to the fence", [row["instructions"], row["fences"]], expected)


def try_instructions() -> None:
    build = fresh_build(find_postgres())
    run(build.make(f"CUSTOM_PATH={PROBES}", "src/custom_path.o"))
    names = ["probe_counts", "probe_pages", "s_lock", "lwlock", "probe_jump", "probe_bulk", "probe_lots"]
    found = traced("counts", *names)
    for path, step in {"probe_counts": "add_atomically_twice", "probe_pages": "run_across_pages"}.items():
        is_equal(
            f"{path} runs the instructions of its disassembly", found[path]["instructions"], length_of(step, build)
        )
    is_equal("the atomics of each", [each["atomics"] for each in found.values()], [2, 0, 1, 2, 1, 0, 0])
    check_jump(found["probe_jump"], build)
    is_equal("a path that draws random numbers is known", [found[name]["draws_lots"] for name in names[-2:]], [0, 1])
    is_equal("each line that memset and memcpy write is seen", found["probe_bulk"]["lines_moved"], BULK_BYTES / 64)


def try_sharing() -> None:
    picture = scratch.folder() / "sharing.svg"
    found = traced("sharing", "probe_padded", "probe_unpadded", "probe_visits", "lock_queue", "--plot", str(picture))
    for path, counts in {"probe_padded": [0, 0, 0], "probe_unpadded": [1, 1, 1], "probe_visits": [1, 0, 2]}.items():
        is_equal(f"{path}: moved, false and visits", [found[path][name] for name in SHARING], counts)
    checks.says(
        "names the false line's code", r"Falsely shared.* probe_unpadded.* probe_paths.c:\d+: int_at\(me, me->n"
    )
    checks.says("and the server", r"PostgreSQL \d\d")
    checks.check("and draws it", "probe_unpadded" in picture.read_text())
    holds = {spot["lock"] for spot in found["lock_queue"]["spots"] if spot["kind"] == "hold"}
    checks.check("an LWLock that is held has its name", "LockManager" in holds, holds)

    many = traced("sharing", "probe_unpadded", "--traced-workers=70")["probe_unpadded"]
    is_equal("more workers than fit a word", [many[name] for name in SHARING[:2]], [1, 1])


def try_steadiness() -> None:
    def counts(*arguments: str, **variables: str) -> list[float]:
        found = traced("counts", *arguments, **variables)
        rows = [found[name] for name in ("snapshot", "sql:SELECT 1")]
        checks.says("what runs in the C library is marked", r"SELECT 1 ~\d")
        own = [round(row["instructions"] - row["library_instructions"], 1) for row in rows]
        return own + [row[count] for row in rows for count in ("atomics", *SHARING)]

    settings = {
        "QEMU_CPU": "qemu64",
        "QEMU_SINGLESTEP": "1",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2",
        "X": "x" * 999,
    }
    is_equal(
        "neither the environment nor the row before changes a count",
        counts("buffer_shared", "sql:SELECT 1", "snapshot", TMPDIR=str(scratch.new_folder("longer-name")), **settings),
        counts("snapshot", "sql:SELECT 1"),
    )


def try_own_workloads() -> None:
    folder = scratch.new_folder("own")
    for name, text in {
        "tables.sql": "CREATE TABLE t AS SELECT 1 AS n",
        "once.sql": "\\set n random(1, 1)\nTABLE t;\n\\sleep 1 s",
        "twice.sql": "\\set n random(1, 1)\nTABLE t;\nTABLE t;",
        "flushing.sql": "\\set n random(1, 1)\nSELECT pg_stat_force_next_flush() FROM t",
        "parallel.sql": "SET force_parallel_mode = on;\nSELECT 1",
    }.items():
        (folder / name).write_text(text)
    files = [str(folder / f"{name}.sql") for name in ("once", "twice", "flushing", "parallel")]
    found = traced("sharing", *files, f"--set-up={folder}/tables.sql", "--traced-workers=4")
    ratio = found["twice"]["instructions"] / found["once"]["instructions"]
    checks.check("a script with twice the statements has twice the instructions", 1.98 < ratio < 2.02, ratio)
    is_equal("and twice the atomics", round(found["twice"]["atomics"] / found["once"]["atomics"]), 2)
    functions = {name: {spot["function"] for spot in found[name]["spots"]} for name in found}
    checks.check("a client's lines are named", "pgstat_report_activity" in functions["once"], functions)
    checks.check("but not its flush of statistics", not any("flush" in f for f in functions["flushing"]), functions)
    checks.check("a parallel plan is traced", any("Background" in each for each in functions["parallel"]), functions)

    atomics = [traced("counts", "lock_strong", f"--idle={idle}")["lock_strong"]["atomics"] for idle in (0, 10)]
    is_equal("a strong lock takes an LWLock for each idle connection", atomics[1] - atomics[0], 20)
    plain, idle = (traced("counts", "snapshot_commits", f"--idle={idle}")["snapshot_commits"] for idle in (0, 20))
    checks.check("and a snapshot looks at each", idle["instructions"] > plain["instructions"] + 20, (plain, idle))


def try_locks_and_faults() -> None:
    side = Side("the server", [Installed(fresh_build(find_postgres()))], []).make_template()
    tracer, options = programs.tracer(), read_options("sharing", [])
    rows = [dataclasses.replace(rows_for_operand("lwlock")[0], fields=f"shared_pct={share}") for share in (0, 100, 25)]
    jobs = [[(side, operation_of(row, side, options))] for row in rows]
    writers, readers, mix = (own[0].figures["instructions"] for own in Tracing(tracer, 2).count(jobs, 4, 0))
    checks.check("a mix of modes is counted as that", readers != writers and 4 * mix == 3 * writers + readers, mix)

    def failure_of(attempt: Callable[[], object]) -> str:
        try:
            attempt()
        except Failure as failure:
            return str(failure)
        return ""

    with mock.patch.object(programs.Tracer, "model", lambda _self: ["sh", "-c", "head -c 9999 >/dev/null; exit 9"]):
        failure = failure_of(lambda: Tracing(tracer, 1).count(jobs[:1], 4, 0))
    checks.check("a model that dies ends the trace", "model of caches failed with status 9" in failure, failure)
    too_new, source = (
        scratch.folder() / "new.so",
        b"int qemu_plugin_version = 999; int qemu_plugin_install() {return 0;}",
    )
    answer(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", too_new], source)
    failure = failure_of(lambda: tracer.emulator.require_accepts(too_new))
    checks.check("a QEMU that refuses a plugin is reported as that", "refuses our plugin" in failure, failure)
    failure = failure_of(lambda: programs.tracer(cpu_model="nonesuch"))
    checks.check("and so is a CPU that it lacks", "does not know the CPU nonesuch" in failure, failure)


def try_other_cpu(cpu: str, path: str) -> None:
    """With the first QEMU on that PATH."""
    server = ForeignPostgres(cpu)
    variables = [f"CC={server.toolchain.tool('gcc')}", f"CUSTOM_PATH={PROBES}"]
    with mock.patch.dict(os.environ, server.variables, PATH=path):
        build = dataclasses.replace(fresh_build(server.installation, *variables), toolchain=server.toolchain)
        side, options = Side("the server", [Installed(build)], []).make_template(), read_options("sharing", [])
        rows = [path_row(name) for name in ("probe_jump", "probe_counts", "probe_unpadded", "probe_bulk")]
        jobs = [[(side, operation_of(row, side, options))] for row in rows]
        tracing = Tracing(programs.tracer(server.toolchain), 2)
        traces = tracing.count(jobs, 4, 0)
        lock = simulation.operation_of(rows_for_operand("lwlock")[0], side, options, 4)
        (simulated,) = tracing.simulate([Simulation(side, lock, 4)], 1, 0)
    found = {row.name: {name: round(it, 2) for name, it in own[0].figures.items()} for row, own in zip(rows, traces)}
    for name, expected in {"probe_unpadded": [0, 1, 1, 1], "probe_counts": [2, 1, 0, 1]}.items():
        is_equal(f"{cpu}: {name}", [found[name][each] for each in ("atomics", *SHARING)], expected)
    is_equal(f"{cpu}: memset and memcpy", found["probe_bulk"]["lines_moved"], BULK_BYTES / server.toolchain.line_size())
    sleeps = [run.events["sleeps"] for run in simulated.runs]
    checks.check(f"{cpu}: a simulated LWLock has its runs, and sleeps", len(sleeps) == 8 and any(sleeps), sleeps)
    check_jump(found["probe_jump"], build)


def main(_words: list[str]) -> int:
    forget_connection_settings()
    os.environ["TMPDIR"] = str(scratch.new_folder("t"))
    try_instructions()
    try_sharing()
    try_steadiness()
    try_own_workloads()
    checks.nothing_left("nothing is left")
    try_locks_and_faults()

    current = scratch.new_folder("qemu") / "qemu-aarch64"
    current.symlink_to(os.environ["CURRENT_QEMU"])
    try_other_cpu("aarch64", f"{current.parent}:{os.environ['PATH']}")
    try_other_cpu("ppc64le", os.environ["PATH"])
    return checks.finish()
