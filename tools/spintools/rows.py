"""The rows that tools/patch can measure, by the names that its report prints."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools import PROJECT
from spintools.console import Failure
from spintools.plan import Question

_NO_WORK = "hold_ns=0 think_ns=0"
_LONG_HOLDS = "hold_ns=3000 think_ns=1000"
_ALONE, _ALL_CPUS, _CROWDED = ["alone"], ["all_cpus"], ["crowded"]


def _row(name: str, title: str, fields: str, workers: list[str], stands_for: str) -> Question:
    """A "*" in front of "stands_for" marks a row that is only a stress test."""
    return Question(name, title, stands_for.lstrip("*"), stands_for[0] == "*", fields=fields, workers=workers)


# fmt: off
LOCK_ROWS = {
    "s_lock": [
        _row("spin_alone", "Spinlock, uncontended", _NO_WORK, _ALONE, "a spinlock that nobody else wants, as most are"),
        _row("spin_no_work", "Spinlock, no work", _NO_WORK, _ALL_CPUS, "*every CPU does nothing but take one spinlock"),
        _row("spin_short", "Spinlock, short holds", "", _ALL_CPUS, "a hot spinlock, such as WAL insertion's"),
        _row("spin_long", "Spinlock, long holds", _LONG_HOLDS, _ALL_CPUS, "*held for 3 us, longer than any should be"),
        _row("spin_crowded", "Spinlock, oversubscribed", "", _CROWDED, "a hot spinlock, with more sessions than CPUs"),
        _row("spin_sleep", "Spinlock, holders sleep", "stall=sleep", _ALL_CPUS,
             "holders that stall, as in a page fault"),
        _row("spin_yield", "Spinlock, holders yield", "stall=yield", _CROWDED, "holders that the kernel preempts"),
    ],
    "lwlock": [
        _row("lw_alone", "LWLock, uncontended, exclusive", _NO_WORK, _ALONE, "an LWLock that nobody else wants"),
        _row("lw_alone_read", "LWLock, uncontended, shared", f"{_NO_WORK} shared_pct=100", _ALONE,
             "the same in shared mode"),
        _row("lw_readers", "LWLock, readers only", "hold_ns=0 think_ns=20 shared_pct=100", _ALL_CPUS,
             "*every CPU does little but read under one LWLock"),
        _row("lw_read_90", "LWLock, 90% readers", "shared_pct=90", _ALL_CPUS, "ProcArrayLock under a read-mostly load"),
        _row("lw_read_50", "LWLock, half readers", "shared_pct=50", _ALL_CPUS, "an SLRU's lock under a mixed load"),
        _row("lw_short", "LWLock, writers only, short holds", "", _ALL_CPUS, "XidGenLock, or a hot lock partition"),
        _row("lw_long", "LWLock, writers only, long holds", _LONG_HOLDS, _ALL_CPUS, "WALWriteLock, with a fast disk"),
        _row("lw_crowded", "LWLock, oversubscribed", "shared_pct=50", _CROWDED,
             "a hot LWLock, with more sessions than CPUs"),
        _row("lw_sleep", "LWLock, holders sleep", "shared_pct=50 stall=sleep", _ALL_CPUS, "holders that wait for I/O"),
    ],
    "ring": [
        _row("ring_full", "Ring of queues, kept full", "pattern=pipelined", _ALONE + _ALL_CPUS,
             "tuples that stream from parallel workers"),
        _row("ring_one", "Ring of queues, one message", "pattern=ring", _ALONE + _ALL_CPUS,
             "one process that wakes the next"),
    ],
}
# fmt: on

PREFIXES = {"s_lock": "spin", "lwlock": "lw", "ring": "ring"}

_SELECT_ONLY = ["--builtin=select-only"]
RECIPES = {
    "read-only": Question("read-only", "pgbench, read-only", "lookups by key, one at a time", pgbench=_SELECT_ONLY),
    "pipelined": Question(
        "pipelined",
        "pgbench, read-only and pipelined",
        "lookups by key, ten to a round trip",
        pgbench=["--protocol=prepared", f"--file={PROJECT}/pgbench/read_only_pipelined.sql"],
    ),
    "track-planning": Question(
        "track-planning",
        "pgbench, read-only with pg_stat_statements.track_planning",
        "lookups by key, counted under one spinlock",
        pgbench=_SELECT_ONLY,
        server_options="-c pg_stat_statements.track=top -c pg_stat_statements.track_planning=on",
    ),
    "tpcb-like": Question("tpcb-like", "pgbench, tpcb-like", "small writing transactions", pgbench=["-b", "tpcb-like"]),
}


@dataclass(frozen=True)
class PathRow:
    name: str
    in_extension: str  # the name that the SQL functions take
    stands_for: str


def _paths_in(source: str) -> list[PathRow]:
    found = re.findall(
        r'DEFINE_PATH\(\s*(\w+)(?:(?:(?!DEFINE_PATH).)*?\.stands_for\s*=\s*"([^"]*)")?', source, re.DOTALL
    )
    return [PathRow(name, name, stands_for or "a path of your own") for name, stands_for in found]


def built_in_paths() -> list[PathRow]:
    """In the order of list.h.  The path "sql" is left out, as it is nothing without a statement."""
    folder = PROJECT / "src/operations/paths"
    defined = {path.name: path for file in folder.glob("*.c") for path in _paths_in(file.read_text())}
    return [defined[name] for name in re.findall(r"(?m)^PATH\((\w+)", (folder / "list.h").read_text()) if name != "sql"]


def _read_text(file: Path) -> str:
    data = file.read_bytes()
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise Failure(f"{file} is not UTF-8 text") from None
    if "\0" in text or not text.strip():
        raise Failure(f"{file} is empty, or is not UTF-8 text")
    return text.replace("\r\n", "\n")


def users_paths(file: Path) -> list[PathRow]:
    """Of a file of SQL, or of C."""
    if file.suffix.lower() == ".sql":
        text = _read_text(file)
        if command := re.search(r"(?m)^\\(set|shell|sleep|gset|if|startpipeline)\b", text):
            raise Failure(f"{file} is a pgbench script, as it has {command[0]}; give it as: -- -f {file}")
        return [PathRow(re.sub(r"[^\w.-]", "_", file.stem)[:20], f"sql:{text}", "a statement of your own")]
    if file.suffix != ".c":
        raise Failure(f"--with takes a file whose name ends in .sql or .c, not: {file}")
    if not (paths := _paths_in(file.read_text(errors="replace"))):
        raise Failure(f"{file} has no DEFINE_PATH; see examples/xid_horizon.c")
    return paths


def subject_of(row: Question) -> str:
    return next(subject for subject, prefix in PREFIXES.items() if row.name.startswith(f"{prefix}_"))


def with_sides(row: Question, versions: int, two_servers: bool) -> Question:
    """In one server the module holds each lock several times: for the base, for each version, and for a control."""
    lock = "lwlock" if subject_of(row) == "lwlock" else "s_lock"
    roles = ["base", "control"] if row.control else ["base", *(f"patched{n}" for n in range(1, versions + 1))]
    sides = [lock if two_servers else f"{role}_{lock}" for role in roles]
    return dataclasses.replace(row, sides=sides, two_servers=two_servers)


def as_given(subject: str) -> Question:
    """For a workload that the user's options describe."""
    title = LOCK_ROWS[subject][0].title.partition(",")[0]
    fields = "pattern=pipelined" if subject == "ring" else ""
    return _row(f"{PREFIXES[subject]}_given", f"{title}, as given", fields, _ALL_CPUS, "the workload of your options")


def lock_control(like: Question) -> Question:
    title = like.title.partition(",")[0]
    return Question(
        f"{PREFIXES[subject_of(like)]}_control",
        f"{title}, control: the base against a copy of itself",
        f"{like.name}, with the base on both sides",
        fields=like.fields,
        workers=like.workers,
        control=True,
    )


def path_question(path: PathRow, versions: int) -> Question:
    sides = [path.in_extension] * (1 + versions)
    row = _row(path.name, f"The path {path.name}", "think_ns=0", _ALONE + _ALL_CPUS, path.stands_for)
    return dataclasses.replace(row, sides=sides, is_path=True, two_servers=True)


def path_control(like: Question) -> Question:
    return dataclasses.replace(
        like,
        name="control",
        title="Control: the base against a copy of itself",
        stands_for=f"{like.name}, with the base on both sides",
        sides=like.sides[:2],
        workers=_ALL_CPUS,
        control=True,
    )


def named_rows(names: Sequence[str], paths: Sequence[PathRow]) -> tuple[list[Question], list[PathRow]]:
    """For --rows.  The name of a lock stands for all its rows, and a control comes by itself."""
    locks = {row.name: [row] for rows in LOCK_ROWS.values() for row in rows}
    locks.update(LOCK_ROWS)
    locks.update({name: [] for name in ["control", *(f"{prefix}_control" for prefix in PREFIXES.values())]})
    by_name = {path.name.lower(): path for path in paths}
    wanted = list(dict.fromkeys(name.strip().rstrip("*").lower() for name in names))
    for name in wanted:
        if name not in locks and name not in by_name:
            known = [*(name for name, rows in locks.items() if rows), *by_name]
            raise Failure(f'--rows has the unknown row "{name}"; the rows are: {", ".join(known)}')
    lock_rows = {row.name: row for name in wanted for row in locks.get(name, [])}
    path_rows = [by_name[name] for name in wanted if name in by_name]
    if not lock_rows and not path_rows:
        raise Failure("--rows must name a row besides the controls, which come by themselves")
    return list(lock_rows.values()), path_rows
