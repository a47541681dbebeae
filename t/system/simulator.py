"""The simulator on a real server, with operations whose rates follow from its costs by arithmetic."""

import json
import os
from typing import Any

from checks import Checks

from spintools import PROJECT
from spintools.plan import c_lists
from spintools.servers.cluster import forget_connection_settings
from spintools.system import scratch

ATOMIC_NS, SLACK_NS = (c_lists.number("trace/simulator/simulator.h", name) for name in ("ATOMIC_NS", "TIMER_SLACK_NS"))
TRANSFER_NS, REMOTE_TRANSFER_NS = 48, 125

checks = Checks()


def simulated(*arguments: str) -> dict[tuple[str, int], dict[str, Any]]:
    """Each row by its name and its CPUs, with the places at which its time goes."""
    saved = scratch.folder() / "simulated.json"
    command = [PROJECT / "tools/bench", "simulate", *arguments, "--json", saved]
    checks.exits(" ".join(arguments), 0, command, {"CUSTOM_PATH": str(PROJECT / "t/build/probe_paths.c")})
    return {
        (section["name"], row["simulated_cpus"]): {
            **{key.removeprefix("baseline_").removeprefix("simulated_"): it for key, it in row.items()},
            "spots": [spot for spot in section["spots"] if spot["simulated_cpus"] == row["simulated_cpus"]],
        }
        for section in json.loads(saved.read_text())["sections"]
        for row in section["rows"]
    }


def is_near(name: str, found: float, expected: float, tolerance: float = 0.02) -> None:
    checks.check(name, abs(found / expected - 1) <= tolerance, f"found {found}, expected {expected}")


def try_arithmetic() -> None:
    picture = scratch.folder() / "curve.svg"
    found = simulated("probe_padded", "probe_one_line", "--simulate=2,16", "--think-ns=100", "--plot", str(picture))
    for end in ("low_ops", "high_ops"):
        is_near("a loop that shares nothing scales", found["probe_padded", 16][end], 8 * found["probe_padded", 2][end])
    checks.check("and waits for no line", not found["probe_padded", 16]["spots"], found["probe_padded", 16])
    one_line = found["probe_one_line", 16]
    is_near("one line serves one transfer at a time", one_line["high_ops"], 1e9 / (TRANSFER_NS + ATOMIC_NS))
    checks.check(
        "and fewer between sockets",
        1e9 / REMOTE_TRANSFER_NS < one_line["low_ops"] < 0.9 * one_line["high_ops"],
        one_line,
    )
    checks.says("that line is named", r"probe_one_line on 16 CPUs, [89]\d.*add_to_one_word, probe_paths.c")
    checks.lacks("with no verdict", "faster|slower")
    checks.check("and drawn", "of the time goes to" in picture.read_text())

    sleeper = simulated("probe_sleep", "--simulate=4", "--think-ns=0")["probe_sleep", 4]
    is_near("a sleep takes its time", sleeper["high_ops"], 4e9 / (1e6 + SLACK_NS), 0.05)
    is_near("and is counted", sleeper["sleeps"], 1, 0.05)


def try_servers_own_waits() -> None:
    found = simulated("lwlock", "s_lock", "lock_queue", "--simulate=6")
    lwlock, spinlock, heavy = (found[name, 6] for name in ("lwlock", "s_lock", "lock_queue"))
    checks.check("an LWLock retries and sleeps on a semaphore", lwlock["failed_swaps"] > 0 < lwlock["sleeps"], lwlock)
    checks.check("a spinlock spins", spinlock["spins"] > 1 and spinlock["failed_swaps"] == 0, spinlock)
    checks.check("a heavyweight lock sleeps on a latch", heavy["sleeps"] > 0.5, heavy)
    checks.check("which is laid to the lock manager", heavy["spots"][0]["lock"] == "LockManager", heavy)
    checks.exits("a lock that lets two in", 255, [PROJECT / "tools/bench", "simulate", "broken", "--simulate=4"])
    checks.says("is found out", "lost updates")


def try_seeds() -> None:
    own = scratch.folder() / "mine.sql"
    own.write_text("CREATE TABLE t AS SELECT 0 AS n; UPDATE t SET n = n + 1;")
    first, again, other = (
        [row["samples"] for row in simulated(str(own), "stat_statements", "--simulate=3", f"--seed={seed}").values()]
        for seed in (5, 5, 6)
    )
    checks.check("the same seed gives the same rates", first == again, (first, again))
    checks.check("and another gives others", all(one != two for one, two in zip(first, other)), (first, other))


def main(_words: list[str]) -> int:
    forget_connection_settings()
    os.environ["TMPDIR"] = str(scratch.new_folder("t"))
    try_arithmetic()
    try_servers_own_waits()
    try_seeds()
    checks.nothing_left("nothing is left")
    return checks.finish()
