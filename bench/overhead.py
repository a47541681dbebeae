"""Usage: bench/overhead

Measures the harness against its baselines, in about 2 minutes: the timed loop
against a bare one, hold and think time as delivered, start-up, batching, and
how time and memory grow with the job.
"""

from parts import show

from spintools import PROJECT
from spintools.servers.cluster import start_sandbox
from spintools.system import packages, scratch
from spintools.system.arguments import only_own_options
from spintools.system.console import Failure
from spintools.system.processes import run


def main(words: list[str]) -> int:
    if only_own_options(words, __doc__).others:
        raise Failure("this takes no arguments")
    _, cluster = start_sandbox(["client_min_messages=warning", "max_worker_processes=1010"])
    packages.need_header("ck_spinlock.h", "libck-dev")
    bare_loop = scratch.folder() / "bare_loop"
    run(["cc", "-O2", "-o", bare_loop, PROJECT / "bench/bare_loop.c"])
    cluster.query("CREATE TABLE loops (bare float8, ours float8)")
    ours = "spinlock_run('s_lock', 1, spinlock_workload(hold_ns => 0, think_ns => 0, pin => 'none'), '150ms')"
    for _ in range(30):
        cluster.query(f"INSERT INTO loops SELECT {run([bare_loop])}, ops_per_sec FROM {ours}")
    show(cluster.psql("-f", PROJECT / "bench/overhead.sql"))
    return 0
