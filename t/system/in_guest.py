"""Runs inside the emulated machine of guest.py.

$STAGED holds the extension as the host has built and installed it.
"""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from checks import Checks, eventually

from spintools import PROJECT
from spintools.build.installation import Installation, make_shadow
from spintools.build.module import fresh_build
from spintools.plan import needs
from spintools.plan.options import read_options
from spintools.servers.cluster import Cluster, start_cluster
from spintools.system import scratch
from spintools.system.console import as_text
from spintools.system.processes import capture, run

checks = Checks()
server = Installation(Path(os.environ["PG_CONFIG"]))


def reads(cluster: Cluster, name: str, sql: str, expected: str) -> None:
    result = capture(cluster.psql("-A", "-t", "-c", sql))
    checks.check(name, as_text(result.stdout).strip() == expected, as_text(result.stdout + result.stderr))


def restart_with(cluster: Cluster, setting: str) -> None:
    cluster.stop()
    cluster.start_with([], [setting])


def cpus_of(pid: str) -> str:
    return re.findall(r"Cpus_allowed_list:\s*(\S+)", Path(f"/proc/{pid}/status").read_text())[0]


def placement(cluster: Cluster, pin: str, workers: int) -> str:
    """What the kernel says of a run: the workers' CPUs in order, the leader's, and the nodes of the segment."""
    found: list[tuple[str, str, str]] = []

    def all_pinned() -> bool:
        listing = as_text(capture(["pgrep", "-a", "-f", "contention worker"]).stdout)
        found[:] = sorted(re.findall(r"(\d+) .*worker (\d+) for PID (\d+)", listing), key=lambda each: int(each[1]))
        return len(found) == workers and all(cpus_of(pid).isdigit() for pid, _, _ in found)

    # All the guest's CPUs share one thread, so busy workers would slow us down.
    workload = f"spinlock_workload(pin => '{pin}', stall => 'sleep', stall_every => 1, stall_us => 10000)"
    sql = f"SELECT spinlock_run('s_lock', {workers}, {workload}, '1h')"
    with subprocess.Popen(cluster.psql("-c", sql), stderr=subprocess.DEVNULL) as psql:
        eventually(all_pinned)
        leader = found[0][2]
        pages = re.findall(r"prefer.*PostgreSQL.*", Path(f"/proc/{leader}/numa_maps").read_text())[0]
        seen = [" ".join(cpus_of(pid) for pid, _, _ in found), cpus_of(leader), "".join(re.findall(r"(N\d)=", pages))]
        psql.send_signal(signal.SIGINT)
    return "; ".join(seen)


def on_a_default_server(cluster: Cluster) -> None:
    restart_with(cluster, "max_worker_processes=8")
    lscpu = re.findall(r"(?m)^(\d+,\d+,\d+,\d+,).*[,:](\d+)$", run(["lscpu", "-p=CPU,CORE,SOCKET,NODE,CACHE"]))
    topology = "SELECT concat_ws(',', cpu, core, socket, node, cache) FROM spinlock_topology()"
    reads(cluster, "the topology is that of lscpu", topology, "\n".join(map("".join, lscpu)))
    facts = """SELECT string_agg(value, ' ') FROM spinlock_environment()
        WHERE name IN ('usable_cpus', 'cores', 'threads_per_core', 'caches', 'sockets', 'numa_nodes')"""
    reads(cluster, "and so is the environment", facts, "48 24 2 2 2 2")
    sql = "SELECT workers, 'few_slots' = ANY (warnings), 'misplaced_lock' = ANY (warnings) FROM spinlock_run()"
    reads(cluster, "spinlock_run() takes the slots that there are", sql, "7|t|f")
    sql = "SELECT array_agg(workers) FROM spinlock_sweep('{s_lock}', duration => '20ms')"
    reads(cluster, "so does spinlock_sweep", sql, "{1,2,4,7}")
    sql = """SELECT array_agg(workers), bool_and('few_slots' = ANY (warnings))
        FROM spinlock_compare('s_lock', 'ttas', duration => '20ms', rounds => 2)"""
    reads(cluster, "and spinlock_compare", sql, "{1,2,4,7}|t")
    sql = "SELECT string_agg(distance, ' ') FROM spinlock_line_latency(1) WHERE latency_ns > 0"
    reads(cluster, "a cache line is passed at each distance", sql, "core cache remote")
    build = fresh_build(server)
    checks.regression_suite(build.make("installcheck"), build.folder)


def with_room_for_all_cpus(cluster: Cluster) -> None:
    restart_with(cluster, "max_worker_processes=120")
    sql = "SELECT array_agg(workers) FROM spinlock_worker_counts()"
    reads(
        cluster, "the default counts have the ends of a socket and of the cores", sql, "{1,2,4,8,12,16,24,32,47,48,96}"
    )
    across = "spinlock_workload(hold_ns => 20000, think_ns => 0, pin => '0,1,24,33,33,47')"
    sql = f"""SELECT bool_and(acquisitions > 0), count(*) > 18 FROM spinlock_kinds() k,
        spinlock_run(k.lock_kind, 6, {across}, '200ms') WHERE available AND k.lock_kind <> 'broken'"""
    reads(cluster, "every lock excludes across the sockets", sql, "t|t")
    checks.exits(
        "but a broken one does not", 1, cluster.psql("-c", f"SELECT spinlock_run('broken', 6, {across}, '2s')")
    )
    checks.says("and is caught", "lost updates")
    sql = "SELECT workers, 'oversubscribed' = ANY (warnings) FROM spinlock_run(duration => '100ms')"
    reads(cluster, "all 48 CPUs can work", sql, "48|f")

    for name, pin, workers, expected in [
        ("spread takes a thread of each core", "spread", 3, "0 2 4; 6-47; N0"),
        ("compact fills cores, and a node can be named", "compact@node1", 3, "0 1 2; 4-47; N1"),
        ("by_socket goes on to the second threads", "by_socket", 13, "0 2 4 6 8 10 12 14 16 18 20 22 1; 24-47; N0"),
        ("across_sockets alternates", "across_sockets", 4, "0 24 2 26; 4-23,28-47; N0"),
        ("the lock goes to the first worker", "47,46", 2, "47 46; 0-45; N1"),
    ]:
        seen = placement(cluster, pin, workers)
        checks.check(name, seen == expected, seen)

    sql = """SELECT baseline_lock_node || ' ' || candidate_lock_node FROM unnest('{24,0@node1}'::text[]) pin,
        spinlock_compare_until('s_lock', 's_lock', '{1}', spinlock_workload(pin => '0'),
            spinlock_workload(pin => pin), '1s')"""
    reads(cluster, "the sides share a node unless it is what is compared", sql, "0 0\n0 1")
    restart_with(cluster, "min_dynamic_shared_memory=16MB")
    sql = """SELECT count(*) FROM unnest('{0@node0,0@node1}'::text[]) pin,
        spinlock_run('s_lock', 1, spinlock_workload(pin => pin), '1ms') WHERE 'misplaced_lock' = ANY (warnings)"""
    reads(cluster, "a lock that cannot be moved says so", sql, "1")


def on_every_path(cluster: Cluster) -> None:
    cluster.stop()
    ours = needs.settings_for_paths(read_options("paths", []))
    cluster.start_with(ours, ["shared_buffers=8MB", "max_worker_processes=120"])
    across = "spinlock_workload(think_ns => 0, pin => '0,1,24,47')"
    sql = f"""SELECT count(*), bool_and(acquisitions > 0)
        FROM spinlock_paths(), spinlock_run(name, 4, {across}, '200ms')"""
    reads(cluster, "every path gives right results across the sockets", sql, "29|t")
    sql = (
        "SELECT workers FROM unnest('{buffer_exclusive,lock_queue}'::text[]) p, spinlock_run(p, 48, duration => '0.1s')"
    )
    reads(cluster, "and on all 48 CPUs", sql, "48\n48")


def a_short_survey(_cluster: Cluster) -> None:
    # This "make" only hands over what the host has built.
    make = scratch.new_folder("bin") / "gmake"
    make.write_text('#!/bin/sh\nfor word; do case $word in DESTDIR=*) cp -R "$STAGED/." "${word#*=}" ;; esac; done\n')
    make.chmod(0o755)
    options = ["-c", "max_worker_processes=8", "--workers", "2", "--rounds", "2", "--duration", "8ms", "--full"]
    checks.exits(
        "tools/bench",
        0,
        [PROJECT / "tools/bench", *options],
        {"PATH": f"{make.parent}:/usr/bin"},
    )
    checks.says("describes the machine", r"usable_cpus=48.*sockets=2, numa_nodes=2.*same core: \d.*remote: \d")
    checks.says(
        "asks about the sockets",
        "between sockets.*by_socket; candidate: pin=across_sockets; the lock is on NUMA node 0",
    )
    checks.says("and names its setting", "tools/bench -c max_worker_processes=8")


def main(names: list[str]) -> int:
    os.environ["SPINLOCK_CACHE"] = "/run/cache"
    root = scratch.new_folder("root")
    run(["cp", "-R", os.environ["STAGED"] + "/.", root])
    cluster = start_cluster(make_shadow(server, root))
    cluster.use()
    began_at = time.monotonic()
    for part in (on_a_default_server, with_room_for_all_cpus, on_every_path, a_short_survey):
        if not names or part.__name__ in names:
            part(cluster)
            print(f"# {part.__name__} ended after {time.monotonic() - began_at:.0f} s")
    return checks.finish()
