"""Usage: bench/simulate

Runs the real slices, timetable and scheduler with 2 to 384 made-up workers in
virtual time, where the true change is known.  Prints their bias, coverage and
width from TRIALS (default 50) comparisons each, in about 4 minutes.
"""

import json
import os
from collections.abc import Sequence

from spintools.build.installation import find_postgres
from spintools.build.module import build_for_sandbox
from spintools.system.arguments import only_own_options
from spintools.system.console import Failure
from spintools.system.processes import in_parallel, run

MODELS = ("spinning", "queueing", "sleeping", "path", "blocking_path")
Cell = tuple[str, int]  # a model, and its workers


def simulate(cells: Sequence[Cell], trials: int) -> dict[Cell, dict[str, float]]:
    build = build_for_sandbox(find_postgres())
    run(build.make("t/simulation/simulate"), "the simulation does not build")
    program = build.folder / "t/simulation/simulate"
    return dict(zip(cells, in_parallel(lambda cell: json.loads(run([program, *map(str, [*cell, trials])])), cells)))


def main(words: list[str]) -> int:
    if only_own_options(words, __doc__).others:
        raise Failure("this takes no arguments")
    trials = int(os.environ.get("TRIALS", 50))
    found = simulate([(model, workers) for workers in (384, 192, 64, 8, 2) for model in MODELS], trials)
    print("model          workers  true %  bias, points  covered  half-width %  slice ms  stretch  overlaps")
    for (model, workers), each in sorted(found.items()):
        figures = "{true_pct:6.1f}  {bias:+6.2f} ±{bias_error:4.2f}  {covered:7}  {half_width:12.2f}  {slice_ms:8.2f}"
        print(f"{model:14} {workers:7}  " + (figures + "  {stretch:7.2f}  {overlaps:8}").format(**each))
    large = [each["covered"] for (_, workers), each in found.items() if workers >= 64]
    print(f"From 64 workers on, {sum(large)} of {trials * len(large)} intervals covered the truth.")
    return 0
