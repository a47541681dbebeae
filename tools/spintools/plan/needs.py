"""What rows need of the clusters that we start for them, and of the machine: settings, tables, memory and disk."""

import contextlib
import math
import re
from collections.abc import Sequence
from pathlib import Path

from spintools.plan import c_lists
from spintools.plan.options import MOST_INSTANCES, Options
from spintools.plan.rows import Row
from spintools.servers.instances import Side
from spintools.system import packages, scratch
from spintools.system.console import Failure, as_text
from spintools.system.processes import capture, cpu_count, have, telling_lines

# It counts only in the sessions that ask it to.
_STATISTICS = ["shared_preload_libraries=pg_stat_statements", "pg_stat_statements.track=none"]
_NEED_STATISTICS = ("track-planning", "stat_statements", "stat_readers")
_ONLY_READ = ("read-only", "track-planning", "pipelined", "connect")

# WAL stays small on disk, and goes into fresh sparse files: filling a new segment with zeros would stall one slice,
# and recycled ones are faster than the first.
_SMALL_WAL = ["wal_init_zero=off", "wal_recycle=off", "wal_buffers=4MB", "max_wal_size=64MB"]
_QUIET_CHECKPOINTS = ["min_wal_size=32MB", "checkpoint_warning=0", "log_checkpoints=off"]

# Nothing but the traced workers should run, as others would act at random moments.
_NO_BACKGROUND_WORK = [
    *("max_wal_size=1GB", "checkpoint_timeout=1d", "max_logical_replication_workers=0", "io_method=sync"),
    *("bgwriter_lru_maxpages=0", "bgwriter_delay=10s", "wal_writer_delay=10s", "wal_writer_flush_after=1GB"),
]

# PostgreSQL's default, as a user's tables are larger than ours.
_OWN_TABLES_MB = 128

_HELPER_SLOTS = 8
_BUDGET_SECONDS_PER_INSTANCE = 3.3

# Beside its buffers, a cluster has this much, and its slots for processes have their locks and queues.
_CLUSTER_MB, _SLOT_MB, _BUSY_BACKEND_MB, _PAGE_TABLE_SHARE = 25, 0.03, 4, 8 / 4096
_IDLE_BACKEND_MB = c_lists.number("client/support/resources.h", "IDLE_BACKEND_MB")

# QEMU keeps each process's translated code.
_TRACED_BACKEND_MB = 8

# pgbench logs each transaction of a round, and a CPU makes at most this much of that.
_LOG_MB_PER_CPU = 30


def _room_for(levels: Sequence[int], least: int = 0) -> int:
    """Enough worker slots or connections for the levels given, and for the default ones on this machine."""
    return max(max([4 * cpu_count(), *levels]) + 16, least)


def settings_for_locks(options: Options) -> list[str]:
    connections = _room_for(options.clients, 300) + options.idle
    return [f"max_worker_processes={_room_for(options.workers, 80)}", f"max_connections={connections}"]


def scale_for(options: Options, rows: Sequence[Row]) -> int:
    """Of pgbench's tables, or 0.  Each client that can run at one time should have a branch of its own to update."""
    scripts = [row.pgbench for row in rows if row.pgbench]
    given = {options.scale, options.pgbench.scale if options.pgbench else 0} - {0}
    if len(given) > 1:
        raise Failure("--scale differs from the scale that pgbench is given; leave one of them out")

    # Scripts that bring their own tables get pgbench's only if they ask for them.
    is_asked_for = options.scale or options.recipes or any(script.has_builtin_script for script in scripts)
    if not scripts or (options.set_up and not is_asked_for):
        return 0
    return given.pop() if given else min(max(0 if options.counts_only else cpu_count(), 10), 100)


def _buffers_mb(options: Options, rows: Sequence[Row]) -> int:
    """Paths get few, as every round of buffer_evict writes more than that, and each of its workers maps them all."""
    if any(row.pgbench for row in rows) or not any(row.is_path for row in rows):
        return _OWN_TABLES_MB + 16 * scale_for(options, rows)
    is_users = any(row.file or row.runs.lower().startswith("sql:") for row in rows)
    return max(min(max(cpu_count() // 4, 32), 256), _OWN_TABLES_MB * is_users)


def settings_for_paths(options: Options, rows: Sequence[Row] = ()) -> list[str]:
    """For a cluster in which any path may run."""
    buffers = _buffers_mb(options, [Row("", "", None), *rows])
    return [*settings_for_locks(options), f"shared_buffers={buffers}MB", *_SMALL_WAL, *_QUIET_CHECKPOINTS, *_STATISTICS]


def settings_for_instances(options: Options, rows: Sequence[Row]) -> list[str]:
    """pgbench needs its tables in memory, and must not have a checkpoint every second if it writes."""
    has_path = any(row.is_path for row in rows)
    pgbench_writes = any(row.pgbench and row.name not in _ONLY_READ for row in rows)
    return [
        *settings_for_locks(options),
        f"shared_buffers={_buffers_mb(options, rows)}MB",
        *_QUIET_CHECKPOINTS * has_path,
        *_SMALL_WAL * (has_path and not pgbench_writes),
        *_STATISTICS * any(row.name.strip().lower() in _NEED_STATISTICS for row in rows),
    ]


def settings_for_tracing(
    options: Options, row: Row, side: Side, workers: int, is_scan: bool = False
) -> tuple[str, ...]:
    """Counts must not depend on the machine: a strong lock, for one, looks at every process slot.

    With no slot to spare, the workers get the same places in the process array every time.  A parallel query then has
    no helpers either, which would take a different share of its work in every run.  They get slots only where the
    session forces a query into a helper, and in a scan, which counts nothing and only notes which functions run.
    """
    is_users = bool(row.file or row.pgbench) or row.runs.lower().startswith("sql:")
    is_forced = side.files[row.file].forces_helpers if row.file else re.search("_parallel_(query|mode)", row.runs)
    slots = (0 if row.pgbench else workers) + _HELPER_SLOTS * bool(is_forced or (is_scan and is_users))
    connections = max(100, workers + 8 if row.pgbench else 0) + (0 if is_scan else options.idle)
    buffers = _buffers_mb(options, [row]) if row.pgbench else _OWN_TABLES_MB if is_users else 32
    own = [f"shared_buffers={buffers}MB", f"max_connections={connections}", f"max_worker_processes={slots}"]
    return (
        *own,
        "huge_pages=off",
        "jit=off",
        "timing_clock_source=system",
        *_SMALL_WAL,
        *_STATISTICS,
        *_NO_BACKGROUND_WORK,
    )


def available_memory_mb() -> float:
    """Infinite if it is unknown.  A container sees the host's memory in /proc."""

    def number_in(file: str, label: str) -> float:
        with contextlib.suppress(OSError, IndexError):
            return float(re.findall(rf"(?m)^{label} *(\d+)", Path(file).read_text())[0])
        return math.nan

    in_container = number_in("/sys/fs/cgroup/memory.max", "") - number_in("/sys/fs/cgroup/memory.stat", "anon ")
    return min(math.inf, 1024 * number_in("/proc/meminfo", "MemAvailable:"), in_container) / 1e6


def _traced_server_mb(options: Options, workers: int) -> float:
    return 200 + _TRACED_BACKEND_MB * (workers + options.idle)


def traces_at_once(options: Options, workers: int = 0) -> int:
    return int(min(available_memory_mb() / _traced_server_mb(options, workers or options.traced_workers), cpu_count()))


def instances_for(options: Options, sides: int, installations: int = 1) -> int:
    """Of each side.  One that gets no round only costs time, but a control needs four."""
    if options.instances or installations > 1:
        return options.instances or min(installations, MOST_INSTANCES)
    usual = 6 if options.command == "ab" else 12 if options.pgbench or options.recipes else 16
    with_time = min(usual, options.rounds or usual, (options.time_budget or math.inf) / _BUDGET_SECONDS_PER_INSTANCE)

    # All instances have their idle connections at once, in at most half of the memory.
    most_idle = min(available_memory_mb() / 2 / _IDLE_BACKEND_MB, c_lists.number("client/plan/options.h", "MAX_IDLE"))
    return int(max(min(max(with_time, 4), most_idle / sides / max(options.idle, 1)), 1))


def disk_bytes(options: Options, rows: Sequence[Row], sides: int) -> int:
    """Of all sides' instances and templates.  pgbench's tables come with their WAL."""
    if options.counts_only or all(row.is_in_one_server for row in rows):
        return 0
    scale = scale_for(options, rows)
    each_mb = 45 + (16 * scale + 40 if scale else 0) + 80 * any(row.is_path for row in rows)
    logs_mb = _LOG_MB_PER_CPU * cpu_count() * any(row.pgbench for row in rows)
    return int(sides * ((options.instances + 1) * each_mb + logs_mb) * 1e6)


def require_memory(options: Options, rows: Sequence[Row], sides: int) -> None:
    """With one side, all rows run in one server."""
    apart = [row for row in rows if not row.is_in_one_server and sides > 1]
    servers = sides * options.instances * bool(apart) + (len(apart) < len(rows) or not rows)
    has_pgbench = any(row.pgbench for row in rows)

    # A lock leaves the buffers untouched.
    buffers = _buffers_mb(options, rows) if any(not row.subject for row in rows) else 0
    slots = _room_for(options.workers, 80) + _room_for(options.clients, 300) + options.idle
    busy = max(_room_for(options.workers), _room_for(options.clients) * has_pgbench)
    needed = servers * (_CLUSTER_MB + _SLOT_MB * slots + _IDLE_BACKEND_MB * options.idle + buffers)
    needed += min(servers, sides) * busy * (_BUSY_BACKEND_MB + buffers * _PAGE_TABLE_SHARE)
    advice = "lower --idle or --instances" if options.idle else "lower --instances, --scale, --workers or --clients"
    if options.counts_only:
        needed, advice = _traced_server_mb(options, options.traced_workers), "lower --idle or --traced-workers"
    if needed > (available := available_memory_mb()):
        raise Failure(
            f"this needs about {needed / 1000:.1f} GB of memory, and {available / 1000:.1f} GB are available; {advice}"
        )


def require_programs(options: Options) -> None:
    if options.plots:
        packages.need_commands({"gnuplot": "gnuplot-nox"})
    if options.profiles and not have("perf"):
        raise Failure("--profile needs perf on PATH (on Debian: linux-perf)")
    if options.profiles:
        trial = capture(["perf", "record", "--event=cpu-clock:u", "--output", scratch.folder() / "perf.data", "true"])
        if trial.returncode != 0:
            raise Failure(
                "--profile needs permission for perf: be root, or set kernel.perf_event_paranoid to at most 2. "
                f"perf says:\n{telling_lines(as_text(trial.stderr))}"
            )
