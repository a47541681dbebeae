"""The rows that the tools can measure under a name.  The paths are the extension's to list."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Optional

from spintools import PROJECT
from spintools.plan.pgbench_words import PgbenchWords, read_pgbench_words
from spintools.servers.cluster import Cluster
from spintools.servers.sql_files import SqlFile

# With --dry-run, this takes the place of whatever of the user's a row would run.
STAND_IN = "sql:SELECT"


class Subject(NamedTuple):
    """A lock or the ring, to which a patch can be."""

    name: str  # as --rows takes it
    prefix: str  # of its rows' names
    title: str
    lock: str
    usual_fields: Optional[str] = None


@dataclass(frozen=True)
class Row:
    """client/plan/plan.h explains the levels and the fields."""

    name: str
    title: str
    stands_for: Optional[str]  # in a real server
    levels: str = "all_cpus"
    fields: Optional[str] = None
    is_stress: bool = False  # it stands for nothing that a real server does
    runs: str = ""  # a lock or a path; empty for a user's file, and for pgbench
    subject: Optional[Subject] = None
    file: Optional[SqlFile] = None  # for pgbench, its set-up
    pgbench: Optional[PgbenchWords] = None
    server_options: Optional[str] = None  # for pgbench's sessions, as in PGOPTIONS
    is_control: bool = False
    is_in_one_server: bool = False  # all sides' copies of the lock take turns in the base's server

    @property
    def is_path(self) -> bool:
        return not self.subject and not self.pgbench


SPINLOCK = Subject("s_lock", "spin", "Spinlock", "s_lock")
LWLOCK = Subject("lwlock", "lw", "LWLock", "lwlock")
RING = Subject("ring", "ring", "Ring of queues", "s_lock", "pattern=pipelined")

_NO_WORK = "hold_ns=0 think_ns=0"
_LONG_HOLDS = "hold_ns=3000 think_ns=1000"

# fmt: off
_ROWS_BY_SUBJECT = {
    SPINLOCK: [
        Row("spin_alone", "uncontended", "a spinlock that nobody else wants, as most are", "alone", _NO_WORK),
        Row("spin_no_work", "no work", "every CPU does nothing but take one spinlock", fields=_NO_WORK, is_stress=True),
        Row("spin_short", "short holds", "a hot spinlock, such as WAL insertion's"),
        Row("spin_long", "long holds", "held for 3 us, longer than any should be", fields=_LONG_HOLDS, is_stress=True),
        Row("spin_crowded", "oversubscribed", "a hot spinlock, with more sessions than CPUs", "crowded"),
        Row("spin_sleep", "holders sleep", "holders that stall, as in a page fault", fields="stall=sleep"),
        Row("spin_yield", "holders yield", "holders that the kernel preempts", "crowded", "stall=yield"),
    ],
    LWLOCK: [
        Row("lw_alone", "uncontended, exclusive", "an LWLock that nobody else wants", "alone", _NO_WORK),
        Row("lw_alone_read", "uncontended, shared", "the same in shared mode", "alone", f"{_NO_WORK} shared_pct=100"),
        Row("lw_readers", "readers only", "every CPU does little but read under one LWLock",
            fields="hold_ns=0 think_ns=20 shared_pct=100", is_stress=True),
        Row("lw_read_90", "90% readers", "ProcArrayLock under a read-mostly load", fields="shared_pct=90"),
        Row("lw_read_50", "half readers", "an SLRU's lock under a mixed load", fields="shared_pct=50"),
        Row("lw_short", "writers only, short holds", "XidGenLock, or a hot lock partition"),
        Row("lw_long", "writers only, long holds", "WALWriteLock, with a fast disk", fields=_LONG_HOLDS),
        Row("lw_crowded", "oversubscribed", "a hot LWLock, with more sessions than CPUs", "crowded", "shared_pct=50"),
        Row("lw_sleep", "holders sleep", "holders that wait for I/O", fields="shared_pct=50 stall=sleep"),
    ],
    RING: [
        Row("ring_full", "kept full", "tuples that stream from parallel workers",
            "alone all_cpus", "pattern=pipelined"),
        Row("ring_one", "one message", "one process that wakes the next", "alone all_cpus", "pattern=ring"),
    ],
}
# fmt: on

SUBJECTS = list(_ROWS_BY_SUBJECT)
LOCK_ROWS = [
    replace(row, title=f"{subject.title}, {row.title}", runs=subject.lock, subject=subject)
    for subject, rows in _ROWS_BY_SUBJECT.items()
    for row in rows
]


def pgbench_row(name: str, title: str, stands_for: str, *words: str, options: Optional[str] = None) -> Row:
    return Row(name, f"pgbench, {title}", stands_for, pgbench=read_pgbench_words(words), server_options=options)


PGBENCH_RECIPES = [
    pgbench_row("read-only", "read-only", "lookups by key, one at a time", "--builtin=select-only"),
    pgbench_row(
        "track-planning",
        "read-only with pg_stat_statements.track_planning",
        "lookups by key, counted under one spinlock",
        "--builtin=select-only",
        options="-c pg_stat_statements.track=top -c pg_stat_statements.track_planning=on",
    ),
    pgbench_row(
        "pipelined",
        "read-only and pipelined",
        "lookups by key, ten to a round trip",
        "--protocol=prepared",
        f"--file={PROJECT}/pgbench/read_only_pipelined.sql@1",
    ),
    pgbench_row("tpcb-like", "tpcb-like", "small writing transactions", "--builtin=tpcb-like"),
    pgbench_row(
        "connect",
        "with a new connection for each transaction",
        "an application with no pool",
        "--connect",
        "--builtin=select-only",
    ),
]


def path_row(name: str, stands_for: Optional[str] = None) -> Row:
    return Row(name, f"The path {name}", stands_for, "alone between all_cpus", "think_ns=0", runs=name)


def file_row(file: SqlFile) -> Row:
    if file.is_for_pgbench:
        return pgbench_row(file.row_name(), file.name, "a script of your own", f"--file={file.path}@1")
    return replace(path_row(file.row_name(), f"the last statement of {file.name}"), runs="", file=file)


class ServerPath(NamedTuple):
    """A path, as the extension describes it."""

    name: str
    stands_for: str
    is_custom: bool
    takes_argument: bool
    source_files: list[str]  # such as "bufmgr"


def available_paths(cluster: Cluster) -> list[ServerPath]:
    rows = cluster.query(
        "SELECT concat_ws(E'\\t', name, is_custom, takes_argument, coalesce(source_files, ''), stands_for) "
        "FROM spinlock_paths() WITH ORDINALITY JOIN spinlock_path_details() USING (name) "
        "WHERE available ORDER BY ordinality"
    )
    return [
        ServerPath(name, stands_for, is_custom == "t", takes_argument == "t", files.split())
        for name, is_custom, takes_argument, files, stands_for in (row.split("\t", 4) for row in rows.splitlines())
    ]
