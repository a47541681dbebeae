"""Usage: TREE=DIR bench/ring [PART...]

Sets our ring against that of test_shm_mq, from the git tree of PostgreSQL in
TREE, with a spinlock added to each of its hops.

  counts     instructions, atomics and system calls for each hop, on x86-64
  times      the calls race, on two clusters that are stopped and continued in
             turn; PAIRS (default 16) for each row, in 3 minutes
  deep       our ring with deep queues against 16 kB: in slices, and as calls
             that race in that way; 8 minutes with PAIRS=8
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from parts import run_parts

from spintools import EXTENSION, PROJECT
from spintools.build.builds import BaseBuild, BuildOptions
from spintools.build.emulator import emulator_for
from spintools.build.toolchain import NATIVE
from spintools.intake.tree import open_tree
from spintools.servers.cluster import Cluster, forget_connection_settings, start_cluster
from spintools.system import scratch
from spintools.system.processes import give_to_server_user, make_command, run

MODULES = ("test_shm_mq", EXTENSION)

# A racing call's turn.  Short ones favour a deep queue, which a stop and a start upset less.
SECONDS_BETWEEN_LIKE_RINGS = 0.01
SECONDS_BETWEEN_DEPTHS = 0.1

# The end of each function's name, and the hops that take it about a second.
PATTERNS = {"": 20_000, "_pipelined": 8_000_000}

# A queue's bytes, the workers, and more hops than it takes to fill every queue.
DEEP_RINGS = ((1_000_000, 3, 8_000_000), (64_000_000, 1, 16_000_000))

ADDED_LOCK = {
    r"(?m)^static void attach_to_queues": r"static volatile test_shm_mq_header *locked;\n\g<0>",
    r"\bcopy_messages\(inqh": r"locked = hdr; \g<0>",
    r"res = shm_mq_send": r"SpinLockAcquire(&locked->mutex); locked->workers_total++;"
    r"SpinLockRelease(&locked->mutex); \g<0>",
}


def set_up() -> Path:
    """Returns the programs of a server that has both modules."""
    forget_connection_settings()
    base = BaseBuild(open_tree(os.environ["TREE"], ""), BuildOptions("", []))
    with base.entry.filling(base.name):
        base.prepare()
        base.build()
    programs = base.module([]).install_in_shadow()
    theirs = Path(shutil.copytree(base.source / "src/test/modules/test_shm_mq", scratch.folder() / "theirs"))
    source = (theirs / "worker.c").read_text()
    for pattern, replacement in ADDED_LOCK.items():
        source, count = re.subn(pattern, replacement, source)
        assert count == 1, pattern
    (theirs / "worker.c").write_text(source)
    root = str(programs).removesuffix(str(base.installation.folder("bindir")))
    run(
        make_command(
            "-C", theirs, "USE_PGXS=1", f"PG_CONFIG={base.installation.pg_config}", f"DESTDIR={root}", "install"
        )
    )
    return programs


def new_cluster(programs: Path) -> Cluster:
    cluster = start_cluster(programs)
    cluster.query("CREATE EXTENSION test_shm_mq")
    return cluster


def call(module: str, pattern: str, hops: int, workers: int, queue_size: int = 16384) -> str:
    return f"SELECT {module}{pattern}({queue_size}, 'xyzzy', {hops // workers}, {workers})"


def counts(programs: Path) -> None:
    """The difference between a long and a short call leaves the start-up out."""
    cluster = new_cluster(programs)
    emulator = emulator_for(NATIVE)
    plugin, log = cluster.home / "count_all.so", cluster.home / "counts"
    run(
        [
            "cc",
            "-O2",
            "-shared",
            "-fPIC",
            "-I.",
            f"-DPLUGIN_VERSION={emulator.plugin_version()}",
            "bench/count_all.c",
            "trace/targets.c",
            "-o",
            plugin,
        ],
        cwd=PROJECT,
    )
    log.touch()
    give_to_server_user(log)
    cluster.stop()
    cluster.runner = [emulator.program, "-plugin", f"{plugin},to={log}"]
    cluster.start()

    def totals(*arguments: object) -> list[int]:
        log.write_text("")
        cluster.query(call(*arguments))
        time.sleep(0.3)
        return [sum(map(int, each)) for each in zip(*(line.split() for line in log.read_text().splitlines()))]

    totals(MODULES[0], "", 1, 1)
    for pattern, usual in PATTERNS.items():
        counted = min(usual, 500_000)
        for workers in (1, 2, 4):
            for module in MODULES:
                short, long = (totals(module, pattern, hops, workers) for hops in (1000, 1000 + counted))
                each = [(more - fewer) / counted for fewer, more in zip(short, long)]
                print(
                    "{:36} {} worker(s): {:5.0f} instructions, {:5.2f} atomics, {:4.2f} system calls".format(
                        module + pattern, workers, *each
                    )
                )


def signal_children(cluster: Cluster, number: int) -> None:
    postmaster = (cluster.data / "postmaster.pid").read_text().split()[0]
    for child in Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split():
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(child), number)


def race(statements: list[str], clusters: list[Cluster], turn_seconds: float) -> list[float]:
    """Returns the seconds that each call has had."""
    calls = list(zip(clusters, statements))
    seconds = [0.0] * len(calls)
    running: dict[int, subprocess.Popen[bytes]] = {}
    while len(running) < len(calls) or any(each.returncode is None for each in running.values()):
        for number, (cluster, statement) in enumerate(calls):
            if number not in running:
                running[number] = subprocess.Popen(cluster.psql("-c", statement), stdout=subprocess.DEVNULL)
            if running[number].returncode is None:
                signal_children(cluster, signal.SIGCONT)
                began_at = time.monotonic()
                time.sleep(turn_seconds)
                seconds[number] += time.monotonic() - began_at
                signal_children(cluster, signal.SIGSTOP)
                assert not running[number].poll(), statement
    for cluster, _statement in calls:
        signal_children(cluster, signal.SIGCONT)
    return seconds


def show(label: str, cluster: Cluster, verdict: str) -> None:
    found = cluster.query("SET client_min_messages = warning", f"SELECT change_pct, low_pct, high_pct FROM {verdict}")
    figures = map(float, found.split("|"))
    print("{}: {:+.1f}% ({:+.1f} to {:+.1f})".format(label, *figures), flush=True)


def show_races(label: str, clusters: list[Cluster], short: list[str], long: list[str], turn_seconds: float) -> None:
    """The change is the second call's against the first's.

    Long and short calls alike start workers, and fill and empty the queues.  Their difference does neither.
    """
    rates = []
    for n in range(int(os.environ.get("PAIRS", 16))):
        fewer, more = (race(calls, clusters[:: (-1) ** n], turn_seconds) for calls in (short, long))
        rates.append([1 / (more[side] - fewer[side]) for side in range(2)])
    first, second = map(list, zip(*rates))
    show(label, clusters[0], f"spinlock_verdict(ARRAY{first}, ARRAY{second})")


def times(programs: Path) -> None:
    clusters = [new_cluster(programs) for _ in MODULES]
    for pattern, hops in PATTERNS.items():
        for workers in (1, 2, 4):
            short, long = ([call(module, pattern, n, workers) for module in MODULES] for n in (hops // 100, hops))
            show_races(f"{EXTENSION}{pattern}, {workers} worker(s)", clusters, short, long, SECONDS_BETWEEN_LIKE_RINGS)


def deep(programs: Path) -> None:
    """A stopped call keeps its queues as they are, and shares the machine's drift with the other."""
    clusters = [new_cluster(programs) for _ in range(2)]
    fields = "pattern => 'pipelined', message => 'xyzzy', hold_ns => 0, think_ns => 0, pin => 'none'"
    for depth, workers, hops in DEEP_RINGS:
        sizes = (16384, depth)
        workloads = ", ".join(f"spinlock_workload({fields}, queue_size => {size})" for size in sizes)
        comparison = f"spinlock_compare('s_lock', 's_lock', '{{{workers}}}', {workloads}, '80s', rounds => 16)"
        show(f"{depth} bytes, {workers} worker(s), in slices", clusters[0], comparison)
        short, long = ([call(EXTENSION, "_pipelined", n, workers, size) for size in sizes] for n in (hops, 3 * hops))
        show_races("in races", clusters, short, long, SECONDS_BETWEEN_DEPTHS)


def main(words: list[str]) -> int:
    return run_parts(words, __doc__, {part.__name__: part for part in (counts, times, deep)}, set_up)
