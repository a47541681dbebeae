"""Counts the instructions and the atomic instructions of one uncontended operation, with valgrind.

A server in single-user mode repeats the operation under callgrind, which counts only within the extension's
counted_operations().  What callgrind calls a bus event is an atomic read-modify-write instruction.
"""

import collections
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools import packages
from spintools.cluster import Cluster, path_settings, sql_text
from spintools.console import Failure
from spintools.plan import Counted, Question
from spintools.processes import Word, give_to_server_user, run, server_user

_BATCHES = 3

# A patched server may hang.  A sound one takes a few seconds to start under valgrind, and about one for each operation.
_PATIENCE, _PATIENCE_FOR_EACH = 30, 4

# A batch is a multiple of every period in a path's steps.  Long operations get fewer, as callgrind is slow.
_BATCH_SIZES = {
    "buffer_evict": 1536,
    "sql:": 32,
    "lock_weak_many": 16,
    "sql_|stat_statements|lock_strong|buffer_pins": 128,
    "": 1024,
}

# These call the operation, or draw its random numbers.
_HARNESS = {"counted_operations", "lock_step", "path_step", "path_random"}

# A strong lock looks at every process slot, so their number must not depend on the machine.
_SETTINGS = ["shared_buffers=4MB", "max_connections=100", "max_worker_processes=8", "exit_on_error=on"]

# Smaller differences in a function are what is left of something rare, such as a new WAL page.
_LEAST_INSTRUCTIONS, _LEAST_ATOMICS = 0.5, 0.02


@dataclass(frozen=True)
class Operation:
    name: str  # as the SQL functions take it
    shared: bool = False  # for a lock


# Instructions and atomics, by function.
Profile = dict[str, tuple[float, float]]


def read_profile(text: str, operations: int) -> Profile:
    """From one of callgrind's files, each function's own cost for one operation."""
    totals: dict[str, list[int]] = collections.defaultdict(lambda: [0, 0])
    function, after_call = "", False
    for line in text.splitlines():
        if line.startswith("fn="):
            # The parts that the compiler splits off, and recursive calls, belong to their function.
            function = re.split(r"[.'@]", line[3:])[0]
        elif line[:1].isdigit() and not after_call and function not in _HARNESS:
            for event, cost in enumerate(line.split()[1:3]):
                totals[function][event] += int(cost)

        # The line after this one has the cost of the function called, which that function has too.
        after_call = line.startswith("calls=")
    return {name: (instructions / operations, atomics / operations) for name, (instructions, atomics) in totals.items()}


def shared_modes(question: Question, given_pct: str = "") -> set[bool]:
    """Whether it takes a lock mostly in shared mode.  The user's list of percentages may give both answers."""
    percentages = given_pct or "".join(re.findall(r"shared_pct=(\d+)", question.fields)) or "0"
    return {float(percentage) > 50 for percentage in percentages.split(",")}


def _batch_size(operation: Operation) -> int:
    return next(size for names, size in _BATCH_SIZES.items() if re.match(names, operation.name))


def need_valgrind() -> None:
    packages.need_commands({"valgrind": "valgrind"})


def profile_operations(
    cluster: Cluster, operations: Sequence[Operation], settings: Sequence[str]
) -> list[list[Profile]]:
    """For each operation, a profile of each batch.  The cluster must be stopped, and is of no use afterwards."""
    cluster.configure(*path_settings(cluster.programs), *_SETTINGS, *settings)
    script = cluster.home / "counts.sql"
    script.write_text(
        "".join(
            f"CALL spinlock_repeat({sql_text(each.name)}, {_batch_size(each)}, {_BATCHES}, "
            f"spinlock_workload(shared_pct => {100 * each.shared}))\n"
            for each in operations
        )
    )
    give_to_server_user(script)
    command: list[Word] = ["valgrind", "--tool=callgrind", "--quiet", "--vgdb=no", "--collect-bus=yes"]
    command += ["--collect-atstart=no", "--toggle-collect=counted_operations", "--dump-after=counted_operations"]
    command += ["--compress-strings=no", "--compress-pos=no", f"--callgrind-out-file={cluster.home}/counts"]
    command += [cluster.server, "--single", "-D", cluster.data, "postgres"]
    with script.open() as statements:
        run(
            command,
            "the server fails under valgrind",
            patience=_PATIENCE + _PATIENCE_FOR_EACH * len(operations),
            stdin=statements,
            cwd=cluster.home,
            env={"TMPDIR": str(cluster.home)},
            **server_user(),
        )

    def batch(number: int, operation: Operation) -> Profile:
        dump = Path(f"{cluster.home}/counts.{number}")
        if not dump.exists():
            raise Failure("valgrind finds no symbols in the extension")
        return read_profile(dump.read_text(errors="replace"), _batch_size(operation))

    return [[batch(n * _BATCHES + b + 1, each) for b in range(_BATCHES)] for n, each in enumerate(operations)]


def _mean_by_function(batches: Sequence[Profile], event: int) -> dict[str, float]:
    names = {name for batch in batches for name in batch}
    return {name: sum(batch.get(name, (0, 0))[event] for batch in batches) / len(batches) for name in names}


def _changes(before: Sequence[Profile], after: Sequence[Profile]) -> list[str]:
    """The functions whose counts differ, those with atomics first and then the largest."""
    old, new = ([_mean_by_function(batches, event) for event in (0, 1)] for batches in (before, after))
    found = []
    for name in {*old[0], *new[0]}:
        instructions, atomics = (new[event].get(name, 0) - old[event].get(name, 0) for event in (0, 1))
        if abs(instructions) >= _LEAST_INSTRUCTIONS or abs(atomics) >= _LEAST_ATOMICS:
            text = f"{name}: {round(instructions):+d} instructions"
            text += f", {round(atomics, 2):+g} atomics" if abs(atomics) >= _LEAST_ATOMICS else ""
            found.append((-round(abs(atomics), 1), -abs(instructions), text))
    return [text for _, _, text in sorted(found)[:20]]


def summarize(batches: Sequence[Profile], of_base: Sequence[Profile]) -> Counted:
    instructions, atomics = ([sum(costs[event] for costs in batch.values()) for batch in batches] for event in (0, 1))
    return Counted(
        round(sum(instructions) / len(batches), 2),
        round(sum(atomics) / len(batches), 2),
        round(max(instructions) - min(instructions), 2),
        round(max(atomics) - min(atomics), 2),
        _changes(of_base, batches),
    )


def distinct(questions: Sequence[Question]) -> list[Question]:
    """The first of the rows that have counted each operation.  A lock's rows differ mostly in what is not counted."""
    firsts: dict[object, Question] = {}
    for question in questions:
        if question.counted:
            firsts.setdefault((*question.sides, *shared_modes(question)), question)
    if not firsts:
        raise Failure("nothing could be counted: a ring takes more than one process")
    return list(firsts.values())
