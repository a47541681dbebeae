"""Usage: bench/counts [OPTION...]

Sets the counts of every path beside its measured scaling from 1 worker to all
CPUs, as a table for docs/experiments/counts.md.  Options such as --tree DIR go
to tools/bench.  It takes about 5 minutes on 2 CPUs.
"""

import json
from collections.abc import Sequence
from typing import Any

from spintools import PROJECT
from spintools.system import scratch
from spintools.system.arguments import read_arguments
from spintools.system.processes import cpu_count, run


def rows_of(*words: str) -> list[dict[str, Any]]:
    saved = scratch.folder() / "result.json"
    run([PROJECT / "tools/bench", *words, "--json", saved])
    return [row for section in json.loads(saved.read_text())["sections"] for row in section["rows"]]


def ranks(values: Sequence[float]) -> list[float]:
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def rank_correlation(one: Sequence[float], other: Sequence[float]) -> float:
    xs, ys = ([rank - len(one) / 2 for rank in ranks(each)] for each in (one, other))
    return sum(x * y for x, y in zip(xs, ys)) / (sum(x * x for x in xs) * sum(y * y for y in ys)) ** 0.5


def main(words: list[str]) -> int:
    if read_arguments(words, ["-c", "--tree", "--base"]).wants_help():
        print(__doc__.strip())
        return 0
    cpus = cpu_count()
    counts = {row["baseline"]: row for row in rows_of("sharing", f"--traced-workers={min(max(cpus, 2), 256)}", *words)}
    timed = rows_of("paths", f"--workers=1,{cpus}", "--duration=3s", *words)
    rates = {(row["lock_kind"], row["workers"]): row["ops_per_sec"] for row in timed}
    table = sorted(
        (
            1000 * row["baseline_lines_moved"] / row["baseline_instructions"],
            1000 * row["baseline_busiest_line_visits"] / row["baseline_instructions"],
            rates[path, cpus] / rates[path, 1],
            path,
        )
        for path, row in counts.items()
    )
    print(f"| Path | Moved | Visits | Rate at {cpus} over rate at 1 |\n|---|---|---|---|")
    for moved, visits, scaling, path in table:
        print(f"| `{path}` | {moved:.2f} | {visits:.2f} | {scaling:.2f} |")
    moved, visits, scaling, _ = zip(*table)
    print(f"\nBy rank, with the scaling: moved {rank_correlation(moved, scaling):+.2f}", end=", ")
    print(f"visits {rank_correlation(visits, scaling):+.2f}")
    return 0
