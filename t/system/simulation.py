"""A quick, seeded part of bench/simulate."""

import runpy

from spintools import PROJECT
from spintools.system.suites import Tally

TRIALS = 12


def main(_words: list[str]) -> int:
    tally, simulate = Tally(), runpy.run_path(str(PROJECT / "bench/simulate.py"))["simulate"]
    cells = [("path", 384), ("blocking_path", 64), ("sleeping", 192), ("spinning", 64), ("queueing", 64)]
    found = simulate(cells, TRIALS)
    for (model, workers), each in found.items():
        name = f"{model} at {workers}"
        tally.check(f"{name}: the bias is under a point", abs(each["bias"]) < 1, each)
        tally.check(f"{name}: the intervals are narrow", each["half_width"] < 1.5, each)
        tally.check(f"{name}: slices are about as long as planned", 0.7 < each["stretch"] < 1.4, each)
        tally.check(f"{name}: the sides do not overlap", each["overlaps"] == 0, each)
    covered = sum(each["covered"] for each in found.values())
    tally.check("most intervals cover the truth", covered >= 0.85 * TRIALS * len(cells), covered)
    return tally.finish()
