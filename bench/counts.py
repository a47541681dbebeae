"""Usage: bench/counts [OPTION...]

Sets each path's measured scaling from 1 worker to 2 beside its simulated
scaling and its counts, as a table for docs/experiments/simulation.md.  Options
such as --tree DIR go to tools/bench.  It takes about 6 minutes.
"""

import json
from collections.abc import Sequence
from typing import Any
from unittest import mock

from spintools import PROJECT
from spintools.commands import bench
from spintools.plan import simulation
from spintools.system import scratch
from spintools.system.arguments import read_arguments
from spintools.system.processes import run


def rows_of(*words: str) -> list[dict[str, Any]]:
    saved = scratch.folder() / "result.json"
    run([PROJECT / "tools/bench", *words, "--json", saved])
    return [row for section in json.loads(saved.read_text())["sections"] for row in section["rows"]]


def ranks(values: Sequence[float]) -> list[float]:
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def rank_correlation(one: Sequence[float], other: Sequence[float]) -> float:
    xs, ys = ([rank - len(one) / 2 for rank in ranks(each)] for each in (one, other))
    return sum(x * y for x, y in zip(xs, ys)) / (sum(x * x for x in xs) * sum(y * y for y in ys)) ** 0.5


def simulated_scaling(paths: Sequence[str], words: Sequence[str]) -> dict[str, list[float]]:
    """In each run on one socket.  A user has no need of a machine with one CPU, so no option gives that."""
    saved = scratch.folder() / "simulated.json"
    with mock.patch.object(simulation, "CPUS_FOR_A_CURVE", (1, 2)):
        bench.main(["simulate", *paths, *words, "--json", str(saved)])
    return {
        section["name"]: [
            two / one
            for machine, one, two in zip(section["machines"], *(row["baseline_samples"] for row in section["rows"]))
            if machine.startswith("1 socket")
        ]
        for section in json.loads(saved.read_text())["sections"]
    }


def main(words: list[str]) -> int:
    if read_arguments(words, ["-c", "--tree", "--base"]).wants_help():
        print(__doc__.strip())
        return 0
    timed = rows_of("paths", "--workers=1,2", "--duration=1s", *words)
    rates = {(row["lock_kind"], row["workers"]): row["ops_per_sec"] for row in timed}
    counts = {row["baseline"]: row for row in rows_of("sharing", "--traced-workers=2", *words)}
    simulated = simulated_scaling(list(counts), words)
    measured = {path: rates[path, 2] / rates[path, 1] for path in counts}
    moves = {path: 1000 * row["baseline_lines_moved"] / row["baseline_instructions"] for path, row in counts.items()}
    print("| Path | Measured | Simulated | Lines moved in 1,000 instructions |\n|---|---|---|---|")
    for path in sorted(counts, key=measured.get):
        band = f"{min(simulated[path]):.2f} to {max(simulated[path]):.2f}"
        print(f"| `{path}` | {measured[path]:.2f} | {band} | {moves[path]:.2f} |")
    for name, values in {"simulated": [sum(simulated[path]) for path in counts], "moves": list(moves.values())}.items():
        print(f"By rank, measured against {name}: {rank_correlation(list(measured.values()), values):+.2f}")
    return 0
