"""Tries tools/patch with many patches to locks, on a tree that builds in a moment: the installed headers and t/tree.

Its server is always the stock one, so real_tree.py has the tests of paths.  t/tools has those of intake.
"""

import csv
import filecmp
import json
import math
import os
import re
import shutil
import signal
from pathlib import Path

from checks import Checks

from spintools import EXTENSION, PROJECT
from spintools.build.builds import BaseBuild, BuildOptions, PatchedBuild, ServerBuild
from spintools.build.installation import Installation, find_postgres, link_missing
from spintools.intake.apply import apply_series
from spintools.intake.series import read_series
from spintools.intake.tree import open_tree
from spintools.servers.cluster import forget_connection_settings
from spintools.system import cache, packages, scratch
from spintools.system.processes import Word, run

LMGR, HEADERS = "src/backend/storage/lmgr", "src/include/storage"
QUICK = ["--workers", "1", "--rounds", "6", "--duration", "60ms"]
ONE_INSTANCE = ["--instances", "1", "--workers", "1", "--duration", "60ms"]

# A thousand turns of a loop in every release are beyond any noise.
DELAY = "for (volatile int turn = 0; turn < 1000; turn++);"

# A file, a pattern, and what replaces its first match.
Edit = tuple[str, str, str]

SLOW_RELEASE = (
    f"{HEADERS}/spin.h",
    "(?m)^(#define SpinLockRelease.lock.).*",
    rf"\1 do {{ {DELAY} S_UNLOCK(lock); }} while (0)",
)
COUNT_CALLS = [
    (f"{LMGR}/lwlock.c", "#include .storage.*", r"\g<0>\nstatic volatile int calls;"),
    (f"{LMGR}/lwlock.c", "bool at_once = true;", rf"\g<0> calls++; {DELAY}"),
]

# slock_t is a struct, and there is no s_lock(), TAS or spins_per_delay.
ANOTHER_API = [
    (f"{HEADERS}/s_lock.h", "(?s).*", "#pragma once\ntypedef struct { char free; } slock_t;\n"),
    (
        f"{HEADERS}/spin.h",
        "(?s).*",
        f"""#pragma once
#include "storage/s_lock.h"
#define VERB static inline void
VERB SpinLockInit(volatile slock_t *lock) {{ lock->free = 1; }}
VERB SpinLockAcquire(volatile slock_t *lock) {{ while (!__atomic_exchange_n(&lock->free, 0, __ATOMIC_ACQUIRE)); }}
VERB SpinLockRelease(volatile slock_t *lock) {{ {DELAY} __atomic_store_n(&lock->free, 1, __ATOMIC_RELEASE); }}
""",
    ),
    (f"{LMGR}/s_lock.c", "(?s).*", '#include "postgres.h"\n'),
    (f"{HEADERS}/proc.h", "^", "/* No lock code is in here. */\n"),
]
EDITS: dict[str, list[Edit]] = {
    "slow": [SLOW_RELEASE],
    "lwlock": COUNT_CALLS,
    "header-and-more": [SLOW_RELEASE, (f"{LMGR}/lwlock.c", r"\Z", "int\nLWLockUnused(void)\n{ return 1; }\n")],
    "start-up": [*COUNT_CALLS, (f"{LMGR}/lwlock.c", "pg_atomic_init_u32.*", r"\g<0> calls = 1;")],
    "comment": [(f"{LMGR}/s_lock.c", "^", "/* This moves every line down. */\n")],
    "ring": [("src/backend/storage/ipc/shm_mq.c", "return 1;", "return 2;")],
    "struct": [SLOW_RELEASE, ("src/include/port/atomics/arch-x86.h", "} pg_atomic_flag;", r"char padding[64]; \g<0>")],
    "first-spins": [(f"{HEADERS}/s_lock.h", "(#define DEFAULT_SPINS_PER_DELAY).*", r"\1 7")],
    "other-cpu": [(f"{LMGR}/s_lock.c", "int tries = 0;", r"\g<0>\n#ifdef __sparc__\n\ttries = 5;\n#endif")],
    "crash": [(f"{LMGR}/lwlock.c", "bool at_once = true;", r"\g<0> *(volatile int *) NULL = 0;")],
    "hold-off": [
        (
            f"{LMGR}/lwlock.c",
            "bool at_once = true;",
            r"\g<0> extern volatile uint32 InterruptHoldoffCount; InterruptHoldoffCount++;",
        )
    ],
    "lost-unlock": [
        (f"{LMGR}/lwlock.c", r"(?m)^\tpg_atomic_exchange_u32.*", r"static int calls; if (++calls != 9999) \g<0>")
    ],
    "one-atomic": [
        (f"{LMGR}/lwlock.c", r"(?m)^\tpg_atomic_exchange_u32.*", r"pg_atomic_fetch_add_u32(&lock->state, 0); \g<0>")
    ],
    "hangs-when-busy": [(f"{LMGR}/lwlock.c", r"sched_yield\(\);", "for (;;) pg_usleep(100000);")],
    "broken": [(f"{LMGR}/s_lock.c", "int tries = 0;", "int tries = nonsense;")],
    "flags": [(f"{LMGR}/Makefile", r"\Z", "s_lock.o: CFLAGS += -O0\n")],
    "common": [("src/common/shared.c", "return 1;", "return 2;")],
    "generated": [("src/backend/list.txt", "1", "2")],
    "meson": [("meson.build", r"\Z", "add_project_arguments('-O3')\n")],
    "api": ANOTHER_API,
}

checks = Checks()


def edit(edits: list[Edit]) -> None:
    for name, pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, Path(name).read_text(), count=1)
        assert count == 1, pattern
        Path(name).write_text(text)


def save_patches(source: Path, edits_by_name: dict[str, list[Edit]]) -> None:
    """Commits a copy of the source in the working folder, and saves each of the edits as a patch."""
    shutil.copytree(source, ".", dirs_exist_ok=True)
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    commit = "git -c user.name=test -c user.email=test@example.org -c gc.auto=0 commit -qm Base"
    run(["sh", "-c", f"git init -q && git add -f . && {commit}"], env=dates)
    for name, edits in edits_by_name.items():
        edit(edits)
        patch(name).write_text(run(["git", "diff"]))
        run(["git", "checkout", "-q", "."])


def make_tree(server: Installation, edits_by_name: dict[str, list[Edit]]) -> None:
    """Makes it the working folder."""
    tree = scratch.new_folder("tree") / "a tree"
    shutil.copytree(server.folder("includedir-server"), tree / "src/include")
    shutil.copytree(server.folder("includedir"), tree / "src/interfaces/libpq", ignore=shutil.ignore_patterns("15"))
    os.chdir(tree)
    save_patches(PROJECT / "t/tree", edits_by_name)


def patch(name: str) -> Path:
    return scratch.folder() / f"{name}.patch"


def tool(*arguments: Word) -> list[Word]:
    return [PROJECT / "tools/patch", "--tree", Path.cwd(), "--traced-workers=4", "--simulate=none", *arguments]


def tree_state() -> list[tuple[Path, int]]:
    return sorted((file, file.stat().st_mtime_ns) for file in Path().rglob("*") if file.is_file())


def try_refusals() -> None:
    checks.exits("a patch that does not compile", 255, tool(patch("broken")))
    checks.says("has the compiler's error", "BROKEN.* does not compile here. s_lock.c:.*nonsense")
    checks.lacks("before anything is built", "building")
    checks.exits("a budget that is too short", 255, tool(patch("slow"), "--pgbench", "--time-budget", "40s"))
    checks.says("is refused at once", r"^patch: error: --time-budget is too short: this needs at least \d+ s")
    checks.exits("a machine that is too small", 255, tool(patch("slow"), "--pgbench", "--scale", "99999"))
    checks.says("likewise", r"^patch: error: this needs about [\d.]+ GB of memory")
    checks.exits("a full disk", 255, ["sh", "-c", 'trap "" XFSZ; ulimit -f 20; exec "$@"', "sh", *tool(patch("slow"))])
    checks.check("is told in a few lines", len(checks.output.splitlines()) < 15, checks.output)
    hanging = Path(os.environ["HANGING"])
    checks.obeys("Ctrl-C in a build", 130, signal.SIGINT, hanging.exists, tool("--configure", "--hang", patch("slow")))
    servers = list(cache.builds_folder().glob("server-*"))
    checks.check("none leaves half a build", all((each / "complete").exists() for each in servers), servers)
    checks.nothing_left("or anything else")

    checks.exits("a wrong value", 255, tool(patch("slow"), "--confidence=2"))
    checks.says("is named once the base is built", "building the base, .* as the cache has none.*--confidence must be")
    kept = scratch.folder() / "kept.patch"
    kept.write_text("a day's work")
    for output in (["--json", kept], [patch("slow"), "--csv", patch("slow")], [patch("slow"), "--plot=a.pdf"]):
        checks.exits("a wrong output", 255, tool(*output))
        checks.says("is named", "would be overwritten|named twice|must end in .svg")
    checks.check("and overwrites nothing", kept.read_text() == "a day's work")

    few_tools = scratch.new_folder("few-tools")
    link_missing(Path("/usr/bin"), few_tools)
    for name in ("objcopy", "apt-get"):
        (few_tools / name).unlink()
    checks.exits("a missing tool", 255, tool(patch("slow")), {"PATH": str(few_tools)})
    checks.says("is named by its package", "binutils")


def try_one_server() -> None:
    saved, picture = scratch.folder() / "r.json", scratch.folder() / "r.svg"
    files = ["--json", str(saved), "--plot", str(picture)]
    command = tool("--no-password", patch("slow"), "--base", "HEAD~0", *QUICK, "--fail-if-slower", *files)
    checks.exits("a slower spinlock", 1, command)
    checks.says("names the base, the patch and the way", r"Base: commit \w{12}.*Patch: slow.patch .*in one unpatched")
    checks.says("names the loss", "Answers.* - The patch is slower than the base")
    control = json.loads(saved.read_text())["sections"][-1]["rows"][0]
    bound = re.search(r"both sides, shows no change beyond ([\d.]+)%", " ".join(checks.output.split()))
    widest = max(abs(float(control[end])) for end in ("low_pct", "high_pct"))
    checks.check(
        "says how exact its control is",
        math.isclose(float(bound[1]), widest, rel_tol=0.1, abs_tol=0.1)
        if bound
        else control["verdict"] in ("faster", "slower") or widest > 20,
        checks.output,
    )
    checks.says("has the rows, their counts and a control", r"spin_alone 1 \S+ -.*spin_short .*spin_control.* instr")
    checks.lacks("of the spinlock alone, and none crowded at given counts", "lw_|spin_crowded")
    report = re.sub(r"(?m)^(patch|spinbench): .*\n", "", checks.output).partition("\nOn each kind of CPU")[0]
    checks.says(
        "checks other CPUs unasked", "aarch64: Compiles, and changes SpinLockRelease.* ordering holds.* ppc64le:"
    )
    checks.check("is short", len(report.splitlines()) <= 90, report)
    checks.check("names no path", str(scratch.folder()) not in report + saved.read_text(), report)
    checks.check("and draws", picture.stat().st_size > 0)

    command = tool(patch("lwlock"), *QUICK, "--fail-if-slower", "--plot", picture, "--full")
    checks.exits("a slower LWLock", 1, command, {"COPT": "-fno-such-flag", "CDPATH": "/usr", "GIT_DIR": "/nowhere"})
    checks.lacks("uses the cached base", "building|configuring|compiling")
    checks.lacks("of the LWLock alone", "spin_alone")
    checks.says("its new variable needs no second server", "ran alternately in one unpatched")
    checks.says("--full has the details", "LWLock, half readers")
    checks.check("its rows are drawn", "lw_read_50" in picture.read_text())
    command = tool(patch("lwlock"), *QUICK, "--shared-pct", "0,100", "--time-budget", "5min")
    checks.exits("workloads of the user's", 0, command)
    checks.says("are timed", r"shared_pct=0 1 \S+ -\d\d.* shared_pct=100 1 \S+ -\d\d")
    checks.says("and the budget is repeated as it was given", "To repeat: .*--time-budget.5min")
    checks.exits("a header, and a function that no lock row runs", 0, tool(patch("header-and-more"), *ONE_INSTANCE))
    checks.says("has that function named", "Not run: LWLockUnused")
    checks.exits("a patch to the first spins_per_delay", 0, tool(patch("first-spins"), "--dry-run"))
    checks.says("reaches the timed code", "this will take")


def try_counts_and_versions() -> None:
    saved, table, picture = (scratch.folder() / f"r.{suffix}" for suffix in ("json", "csv", "svg"))
    checks.exits("--counts-only", 0, tool(patch("one-atomic"), "--counts-only", "--json", saved, "--csv", table))
    checks.says(
        "finds the added atomic and its function", r"3 atomic instructions in place of 2.* differs in LWLockRelease\."
    )
    checks.lacks("and says nothing of speed", "faster|slower")
    row = json.loads(saved.read_text())["sections"][0]["rows"][0]
    checks.check("the JSON has both counts", (row["baseline_atomics"], row["candidate_atomics"]) == (2, 3), row)
    checks.check("and so has the CSV", next(csv.DictReader(table.open()))["candidate_atomics"] == "3")

    without = scratch.new_folder("no-qemu")
    link_missing(Path("/usr/bin"), without)
    for name in ("qemu-x86_64", "apt-get"):
        (without / name).unlink()
    command = tool(patch("one-atomic"), "--vs", patch("lwlock"), "--rows", "lw_alone", *QUICK, "--plot", picture)
    checks.exits("two versions, with no QEMU", 0, command, {"PATH": str(without)})
    checks.says(
        "have a column each, and only the row asked for",
        r"row n base/s one-atomic lwlock lw_alone\S* 1 [^_]* lw_control",
    )
    checks.says("the answers name the best", "one-atomic is the best in lw_alone")
    checks.says(
        "the report says why it has no counts",
        "No counts: there is no qemu-x86_64 that takes plugins.* run: ./configure",
    )
    checks.says("and which CPU went unchecked", "x86_64: Not checked: .*qemu-user")
    checks.check("and the plot has both", "one-atomic" in picture.read_text() and "lwlock" in picture.read_text())


def try_simulation() -> None:
    saved = scratch.folder() / "simulated.json"
    checks.exits("a slower spinlock", 0, tool(patch("slow"), "--counts-only", "--simulate=2,4", "--json", saved))
    checks.says("is simulated", r"Simulated, the rate of spin_short falls by \d+% to \d+% on 4 CPUs")
    checks.lacks("with no verdict", "faster|slower")
    rows = [row for section in json.loads(saved.read_text())["sections"] for row in section["rows"]]
    ranges = {row["simulated_cpus"]: row["simulated_high_pct"] < -30 for row in rows if "simulated_cpus" in row}
    checks.check("and has a row for each size", ranges == {2: True, 4: True}, rows)

    checks.exits("a hang that takes contention", 255, tool(patch("hangs-when-busy"), "--counts-only", "--simulate=4"))
    checks.says(
        "is broken, with a seed", r"BROKEN.* on 4 simulated CPUs; .*--seed=1 repeats it What happened: it hangs"
    )


def try_broken_patches() -> None:
    saved = scratch.folder() / "broken.json"
    options = ["--rows", "lw_short", "--workers", "2", "-c", f"{EXTENSION}.starvation_limit=100ms", "--json", saved]
    for name, what in {
        "crash": "crashed.*signal 11",
        "hold-off": "interrupts held off",
        "lost-unlock": "stuck",
    }.items():
        checks.exits(f"{name}.patch", 255, tool(patch(name), *options))
        checks.says(
            "is called broken", f"BROKEN: the patch breaks .* Row: lw_short at 2 workers What happened: .*{what}"
        )
        checks.lacks("and gets no verdict", "faster|slower")
        checks.check("in the saved file too", json.loads(saved.read_text())["broken"]["side"] == "the patch")


def try_two_servers() -> None:
    checks.exits("a variable that is set up at start-up", 0, tool(patch("start-up"), *ONE_INSTANCE, "--hold-ns", "0"))
    checks.says("needs two servers", "base and patch ran.*variables that lwlock.c sets up")
    checks.exits("a larger shared struct", 0, tool(patch("struct"), *ONE_INSTANCE, "--hold-ns", "0"))
    checks.says("does too", "base and patch ran.*size of a shared struct")
    checks.exits("a patch to the queues", 0, tool(patch("ring"), *ONE_INSTANCE))
    checks.says("is timed in a ring", "ring_one 1 ")
    checks.lacks("alone", "spin_|lw_")
    checks.exits("a flag in a Makefile", 0, tool(patch("flags"), *ONE_INSTANCE, "--hold-ns", "0"))
    checks.says("reaches the lock", "spin_given")

    picture, found = scratch.folder() / "curve.svg", []
    for options in (["--counts-only"], ["--instances=1", "--workers=1,2,3", "--duration=60ms", "--plot", picture]):
        checks.exits("a path", 0, tool(patch("common"), "--rows=snapshot", *options))
        found.append({file: file.stat().st_mtime_ns for file in cache.builds_folder().glob("*/finding-*")})
    checks.check("at three counts has a curve", "candidate snapshot" in picture.read_text())
    checks.says("and its counts", "changes none of the counts")
    checks.check("for which nothing is traced again", found[0] and found[0] == found[1], found)
    checks.exits("a mistyped setting", 255, tool(patch("common"), "-c", "shared_bufers=1GB"))
    checks.says("is not blamed on the patch", "^(?!.*BROKEN).*shared_bufers")
    checks.exits("a setting that a side lacks", 255, tool(patch("common"), "-b", "mine=on"))
    checks.says("is refused with that side's name", "the patch refuses mine=on: unrecognized")
    own = scratch.folder() / "my query.sql"
    own.write_text("\\set n random(1, 9)\nSELECT :n")
    versions = [patch("common"), "-b", "work_mem=1MB", "--vs", "-b", "work_mem=2MB"]
    checks.exits(
        "a script for pgbench, under two settings", 0, tool(*versions, "--with", own, "--scale=1", "--counts-only")
    )
    checks.says(
        "is counted under each",
        r"Set on 1MB: work_mem=1MB .* Not run: shared_work .* my_query with 1MB .* my_query with 2MB",
    )

    options = ["--instances=4", "--scale=1", "--hold-ns=0", "--workers=1", "--clients=1", "--pgbench=track-planning"]
    options += ["-c", "cluster_name=/home/someone", "--rounds=4", "--duration=400ms", "--confidence=0.9"]
    checks.exits("another API", 1, tool(patch("api"), *options, "--fail-if-slower"))
    checks.says("takes two servers", f"on 4 servers each, .* because the patch changes {HEADERS}/proc.h")
    checks.says("which go through the same harness", "sleeps are counted on neither")
    checks.lacks("a folder could name a user", "someone")
    checks.says(
        "and adds pgbench", "track-planning 1 .*pgbench_control 1 .*command: pgbench .*script: .*SELECT abalance"
    )
    header = next(
        h for h in cache.builds_folder().glob(f"*/source/{HEADERS}/proc.h") if "No lock code" in h.read_text()
    )
    kinds = "SELECT lock_kind, available, description FROM spinlock_kinds()"
    psql = ["psql", "-At", "-c", kinds, "-c", "SELECT 'ran' FROM spinlock_run()"]
    patched = {"PG_CONFIG": str(header.parents[4] / "pgsql/bin/pg_config")}
    checks.exits("its kinds", 0, [PROJECT / "tools/sandbox", *psql], patched)
    checks.says("say what they lack", r"s_lock\|t.* ttas\|f\|[^|]*unavailable: .*slock_t.* ran$")


def try_nothing_to_measure() -> None:
    saved = scratch.folder() / "nothing.json"
    for name, options in {"comment": ["--pgbench", "--cflags", "-g"], "other-cpu": []}.items():
        checks.exits(f"{name}.patch", 0, tool(patch(name), *options, "--fail-if-slower", "--json", saved))
        checks.says("is not measured", "Nothing was measured.*compiles to the same machine code")
    checks.check("and the saved file says so", "same machine code" in json.loads(saved.read_text())["not_measured"])
    checks.exits("a change for meson alone", 0, tool(patch("meson")))
    checks.says("is named", "Nothing was measured.*Left out: meson.build, as servers are built with make")
    patch("empty").touch()
    checks.exits("an empty patch", 0, tool(patch("empty")))
    checks.says("is not measured", "Nothing was measured.*same as the base")


def objects_of(build: ServerBuild) -> list[str]:
    return sorted(str(file.relative_to(build.source)) for file in build.source.rglob("*.o"))


def try_incremental_builds() -> None:
    tree = open_tree(".", "")
    base = BaseBuild(tree, BuildOptions("", ["--for-a-comparison"]))
    with base.entry.filling(base.name):
        base.prepare()
        base.build()
        for name in ("struct", "flags", "common", "generated"):
            change = apply_series(tree, read_series([str(patch(name))]))
            copied, clean = PatchedBuild(base, change), PatchedBuild(base, change)
            ServerBuild.__init__(clean, name, f"clean-{name}", base.options, base.prefix)
            clean.starts_afresh = lambda: True
            copied.build()
            clean.build()
            names = objects_of(clean)
            same = filecmp.cmpfiles(copied.source, clean.source, names, shallow=False)[0]
            changed = filecmp.cmpfiles(copied.source, base.source, names, shallow=False)[1]
            kept = [
                each for each in names if (copied.source / each).stat().st_mtime == (base.source / each).stat().st_mtime
            ]
            checks.check(
                f"{name}: a copy of the base builds as a clean tree does", changed and same == objects_of(copied), same
            )
            checks.check("and keeps the objects that do not depend on the change", kept)


def set_up() -> None:
    forget_connection_settings()
    server = find_postgres()
    packages.need_commands({"git": "git", "gnuplot": "gnuplot-nox", "qemu-x86_64": "qemu-user"})
    make_tree(server, EDITS)
    os.environ.update(REAL_PG_CONFIG=str(server.pg_config), HANGING=str(scratch.folder() / "hanging"))
    os.environ.update(SPINLOCK_CACHE=str(scratch.new_folder("cache")), TMPDIR=str(scratch.new_folder("t")))


def main(_words: list[str]) -> int:
    set_up()
    before = tree_state()
    try_refusals()
    try_one_server()
    try_counts_and_versions()
    try_simulation()
    try_broken_patches()
    try_two_servers()
    try_nothing_to_measure()
    checks.check("the tree and its repository are untouched", tree_state() == before)
    edit([SLOW_RELEASE])
    checks.exits("uncommitted changes", 1, tool(*QUICK, "--hold-ns", "0", "--fail-if-slower"))
    checks.exits("the cache can be cleared", 0, [PROJECT / "tools/patch", "--clear-cache"])
    checks.check("of every build", not any(cache.builds_folder().glob("server-*")))
    checks.nothing_left("and nothing is left")
    try_incremental_builds()
    return checks.finish()
