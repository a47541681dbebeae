"""Usage: bench/calibrate [PART...]

Shows how far spinlock_compare can be trusted on this machine.  All parts
take about 50 minutes; leave the machine alone meanwhile.

  surveys    SURVEYS (default 10) of tools/bench: widths, and how well they agree
  precision  width of the interval, and time per row
  twins      how often identical locks are called faster or slower
  power      whether a loss of 2% in a contended row is found
  agreement  sliced comparisons against PAIRS (default 48) of separate runs
  pipelined  false verdicts and precision in the ring
"""

import os
import random
import subprocess
import time
from typing import Callable

from parts import run_parts, show

from spintools import PROJECT
from spintools.servers.cluster import Cluster, start_sandbox
from spintools.system import scratch
from spintools.system.processes import run


def sql(name: str, **variables: object) -> list[str]:
    settings = [word for key, value in variables.items() for word in ("-v", f"{key}={value}")]
    return ["psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", *settings, "-f", f"{PROJECT}/bench/calibration/{name}.sql"]


def surveys(cluster: Cluster) -> None:
    saved = scratch.folder() / "survey.json"
    cluster.query("CREATE TABLE surveys (number serial, result jsonb)")
    for _ in range(int(os.environ.get("SURVEYS", 10))):
        began_at = time.monotonic()
        run([PROJECT / "tools/bench", "--json", saved])
        print(f"a survey took {time.monotonic() - began_at:.0f} s")
        insert = f"\\set result `cat {saved}`\nINSERT INTO surveys (result) VALUES (:'result');"
        subprocess.run(cluster.psql(), input=insert.encode(), check=True)
    show(sql("surveys"))


def twins(_cluster: Cluster) -> None:
    show(sql("twins"))
    for workers in [1, 2, 8] * 16:
        hog = subprocess.Popen(["bash", "-c", f"sleep 0.{random.randint(2, 7)}; while ((SECONDS < 30)); do :; done"])
        try:
            show(sql("twins_with_hog", workers=workers))
        finally:
            hog.kill()
    show(sql("twins_report"))


def script(name: str, **variables: object) -> Callable[[Cluster], None]:
    return lambda _cluster: show(sql(name, **variables))


def main(words: list[str]) -> int:
    parts = {
        "surveys": surveys,
        "precision": script("precision"),
        "twins": twins,
        "power": script("power"),
        "agreement": script("agreement", pairs=os.environ.get("PAIRS", 48)),
        "pipelined": script("pipelined"),
    }
    return run_parts(words, __doc__, parts, lambda: start_sandbox(["client_min_messages=warning"])[1])
