"""Usage: bench/servers

Holds the slices of "spinbench servers" against long separate runs of pgbench,
for 500 clients and for tpcb-like, with one installation on both sides.
"""

import json
import random
import re
import resource
import statistics

from parts import run_parts

from spintools import PROJECT
from spintools.build.installation import find_postgres
from spintools.build.module import fresh_build
from spintools.plan import needs
from spintools.plan.named_rows import pgbench_rows
from spintools.plan.options import read_options
from spintools.servers.cluster import Cluster, forget_connection_settings
from spintools.servers.instances import Installed, Side, link_orders, start_instances
from spintools.system import scratch
from spintools.system.processes import cpu_count, run

PLANTED_SCRIPT = ["-n", "-s", "1", "-f", f"{PROJECT}/bench/planted.sql"]


# One instance of the baseline, and one of the candidate.
Instances = tuple[Cluster, ...]


def connection_options(pairs: list[Instances]) -> list[str]:
    return [f"--{role}={each.conninfo}" for pair in pairs for role, each in zip(("baseline", "candidate"), pair)]


def set_up() -> list[Instances]:
    forget_connection_settings()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    options = read_options("ab", ["--clients=500", "--scale=1", "--", "-S"])
    side = Side("the server", [Installed(fresh_build(find_postgres()))], []).make_template(options.scale)
    side.link(link_orders(options.layout_seed, 1))
    pairs = list(zip(*start_instances((side, side), needs.settings_for_instances(options, pgbench_rows(options)))))
    pairs[0][0].use()
    return pairs


def plant(pairs: list[Instances], rows: int) -> None:
    """Each of the candidate's transactions counts so many more."""
    for baseline, candidate in pairs:
        baseline.query("ALTER ROLE postgres SET planted.rows = 0")
        candidate.query(f"ALTER ROLE postgres SET planted.rows = {rows}")


def show_verdict(label: str, command: str, *arguments: str) -> None:
    saved = scratch.folder() / "result.json"
    run(["spinbench", command, "--json", saved, *arguments])
    for row in json.loads(saved.read_text())["sections"][0]["rows"]:
        print("{}: {change_pct:+.2f}% ({low_pct:+.2f} to {high_pct:+.2f}) {verdict}".format(label, **row), flush=True)


def whole_run(cluster: Cluster, clients: int, script: list[str]) -> float:
    """The rate once the clients have settled, which takes the longer the more they are."""
    settling = 2 + clients // 60
    log = run(["pgbench", f"-c{clients}", f"-j{cpu_count()}", f"-T{3 * settling}", "-P1", *script, cluster.conninfo])
    rates = re.findall(r"progress: (\S+) s, (\S+)", log)
    return statistics.mean(float(rate) for at, rate in rates if float(at) > settling + 0.5)


def both_ways(pair: Instances, clients: int, script: list[str]) -> None:
    show_verdict("in slices", "servers", *connection_options([pair]), f"--clients={clients}", "--", *script)
    rates: tuple[list[float], list[float]] = ([], [])
    for _ in range(5):
        for side in random.sample(range(2), 2):
            rates[side].append(whole_run(pair[side], clients, script))
    verdict = f"SELECT change_pct, low_pct, high_pct FROM spinlock_verdict(ARRAY{rates[0]}, ARRAY{rates[1]})"
    print("separate runs: {:+.2f}% ({:+.2f} to {:+.2f})".format(*map(float, pair[0].query(verdict).split("|"))))


def agreement(pairs: list[Instances]) -> None:
    plant(pairs, 400)
    print("planted work, 500 clients")
    both_ways(pairs[0], 500, PLANTED_SCRIPT)

    # This side's background work must not be charged to the other.
    print("tpcb-like, and the candidate checkpoints all the time")
    settings = ["ALTER SYSTEM SET max_wal_size = '32MB'", "ALTER SYSTEM SET wal_compression = on"]
    pairs[0][1].query(*settings, "SELECT pg_reload_conf()")
    both_ways(pairs[0], 8, ["-b", "tpcb-like"])


def main(words: list[str]) -> int:
    return run_parts(words, __doc__, {"agreement": agreement}, set_up)
