"""What to measure for a patch, and on which servers.  Nothing here runs anything."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from spintools.analyse.locks import LockFindings
from spintools.analyse.machine_code import Symbol
from spintools.analyse.traces import Trace
from spintools.plan import timing
from spintools.plan.named_rows import NamedRows, check_workload_suits_paths
from spintools.plan.options import Options
from spintools.plan.path_choice import choose_paths, file_of, runs_only_in_a_wait
from spintools.plan.rows import LOCK_ROWS, LWLOCK, RING, SUBJECTS, Row, ServerPath, path_row
from spintools.system.console import Failure, some_of

# Of the lock code in one server.
LOCK_LAYOUTS = 32

# A control pairs the base's instances off, and needs two pairs for an interval.
INSTANCES_FOR_A_CONTROL = 4

# By default, in the table of timings.
_MOST_LINES = 10
_FEWEST_LOCK_ROWS, _MOST_LOCK_ROWS = 3, 6

# The locks' rows, the most telling first.  Those in which workers sleep or share a CPU are seldom decided.
_FOR_ANY_CODE = (
    "spin_short lw_readers lw_read_50 spin_alone lw_alone ring_full ring_one lw_alone_read spin_no_work lw_short"
)
_FOR_WAITING_CODE = (
    "spin_short lw_read_50 lw_short lw_readers spin_no_work spin_alone lw_alone spin_long lw_long spin_crowded"
)

_HOW_TO_SUPPLY = (
    "Supply a workload that runs it: --with my.sql repeats the file's last statement, --with my.c repeats a C function "
    "(see examples/xid_horizon.c), --rows names rows of ours, and --pgbench times the whole server."
)


class NothingToMeasure(Exception):
    """Its text says why."""


@dataclass(frozen=True)
class LockChoice:
    rows: list[Row]  # of the locks and the ring, with their controls
    why_two_servers: str  # empty if the locks' copies take turns in the base's server
    why_patched_servers: str  # empty if none need be built
    changed_functions: Collection[str] = ()


@dataclass(frozen=True)
class Choice:
    rows: list[Row]
    ranked: list[Row]  # those that run the changed code most, the heaviest first
    not_run: list[str]  # changed functions
    left_out: list[str]  # rows that run changed code too
    rows_option: Optional[str] = None  # that gives the same rows on any machine, if we have chosen some

    def describe(self, run_in_simulation: Collection[str]) -> dict[str, str]:
        """Lines for the report's head."""
        about = {}
        if not_run := [function for function in self.not_run if function not in run_in_simulation]:
            them = "them" if not_run[1:] else "it"
            about["Not run"] = f"{some_of(not_run, 6)} (changed, but no row was seen to run {them})"
        if self.left_out:
            runs = "run" if self.left_out[1:] else "runs"
            about["Other rows"] = f"{some_of(self.left_out, 8)} also {runs} changed code; see --rows"
        return about


def _can_show_the_change(row: Row, options: Options, server_files: Sequence[str]) -> bool:
    """An LWLock runs s_lock.c only when two processes meet at its wait list, which three of its rows do most."""
    if row.subject is LWLOCK and all(file.endswith("/s_lock.c") for file in server_files):
        return row.name in ("lw_read_50", "lw_short") or (row.name == "lw_crowded" and not options.workers)

    # A crowded row only repeats another at more workers, which --workers decides.
    return not (options.workers and row.name.endswith("_crowded"))


def _usual_lock_rows(options: Options, changed: Sequence[str], server_files: Sequence[str]) -> list[Row]:
    subjects = [subject for subject in SUBJECTS if subject.name in changed]
    if not options.workload:
        return [
            row for row in LOCK_ROWS if row.subject in subjects and _can_show_the_change(row, options, server_files)
        ]
    given = Row("", "", "the workload of your options")
    return [
        replace(
            given,
            name=f"{it.prefix}_given",
            title=f"{it.title}, as given",
            fields=it.usual_fields,
            runs=it.lock,
            subject=it,
        )
        for it in subjects
    ]


def _with_control(rows: Sequence[Row], options: Options) -> list[Row]:
    """Code layout shows most where there is least work, so the control repeats the first row."""
    if not rows or not (rows[0].is_in_one_server or options.instances >= INSTANCES_FOR_A_CONTROL):
        return list(rows)
    like, title = rows[0], "ontrol: the base against a copy of itself"
    control = replace(like, stands_for=f"{like.name}, with the base on both sides", is_control=True, is_stress=False)
    if like.subject:
        return [*rows, replace(control, name=f"{like.subject.prefix}_control", title=f"{like.subject.title}, c{title}")]
    return [*rows, replace(control, name="control", title=f"C{title}", levels="all_cpus")]


def choose_lock_rows(
    options: Options, named: NamedRows, locks: LockFindings, server_files: Sequence[str], settings_differ: bool
) -> LockChoice:
    why_two = locks.why_two_servers or "the sides have different settings" * settings_differ
    why_two = why_two or "it was asked for" * options.two_servers
    wanted = named.locks if options.rows else _usual_lock_rows(options, locks.changed, server_files)
    placed = [replace(row, is_in_one_server=not why_two and row.subject is not RING) for row in wanted]
    rows = [row for it in SUBJECTS for row in _with_control([row for row in placed if row.subject is it], options)]

    locks_run_all = locks.changed and not why_two and locks.changed_functions <= locks.timed_functions
    if not all(row.is_in_one_server for row in rows):
        why_patched = why_two or "a ring is to run"
    elif named.pgbench or named.paths:
        why_patched = "pgbench is to run" if named.pgbench else "paths are to run"
    elif options.rows or locks_run_all or (locks.changed and options.workload):
        why_patched = ""
    else:
        why_patched = why_two or "the rows of the locks do not run all that the patch changes"
    if options.profiles and not why_patched:
        raise Failure("--profile needs two servers; add --pgbench or --two-servers")
    return LockChoice(rows, why_two, why_patched, locks.changed_functions)


def changes_for_paths(symbols: Sequence[Symbol], locks: LockFindings, lock_choice: LockChoice) -> list[Symbol]:
    """What the rows of a lock run is no reason for a path, and nor are its copies inlined in the lock's own files."""

    def is_the_locks(symbol: Symbol) -> bool:
        in_lock_file = bool(locks.changed_functions) and file_of(symbol) in ("s_lock", "lwlock")
        return symbol.name in locks.timed_functions or (in_lock_file and symbol.name not in locks.changed_functions)

    return [symbol for symbol in symbols if not (lock_choice.rows and is_the_locks(symbol))]


def candidate_paths(
    options: Options, locks: LockFindings, changed: Sequence[Symbol], paths: Sequence[ServerPath]
) -> list[ServerPath]:
    """Those among which a scan is to choose."""
    may_choose = changed and not options.rows and not (locks.changed and options.workload)
    return [path for path in paths if may_choose and not path.is_custom and not path.takes_argument]


def _why_no_rows(changed: Sequence[Symbol], why_no_traces: str) -> str:
    names = list(dict.fromkeys(symbol.name for symbol in changed))
    what = f"the machine code of {some_of(names)}" if names else "how the server is linked, or files beside it"
    runs = f"is known to run; none could be traced ({why_no_traces})" if why_no_traces else "runs"
    return f"It changes {what}, which none of our rows {runs}. {_HOW_TO_SUPPLY}"


@dataclass(frozen=True)
class Scan:
    """A quick trace of the paths, which shows the changed code that each runs."""

    changed: list[Symbol]
    available: list[ServerPath]
    candidates: list[ServerPath]
    traces: Mapping[str, Sequence[Trace]]  # of each side, for the candidates and the named rows
    why_no_traces: str = ""


def _lines_of(rows: Sequence[Row]) -> int:
    """In the table of timings, with the controls that the rows bring."""
    kinds = dict.fromkeys(row.subject for row in rows)
    return sum(timing.level_count(row) for row in rows) + len(kinds)


def _most_telling_lock_rows(rows: Sequence[Row], changed_functions: Collection[str]) -> list[Row]:
    only_waits = bool(changed_functions) and all(map(runs_only_in_a_wait, changed_functions))
    order = (_FOR_WAITING_CODE if only_waits else _FOR_ANY_CODE).split()
    return sorted(rows, key=lambda row: order.index(row.name) if row.name in order else len(order))


def _within_limit(locks: Sequence[Row], paths: Sequence[Row], statement: Sequence[Row]) -> list[Row]:
    """Takes locks' rows and paths in turn, as far as there is room.  Rows that share less time are less precise."""
    rows = [*locks[:_FEWEST_LOCK_ROWS], *paths[:1], *statement]
    more = itertools.zip_longest(paths[1:], locks[_FEWEST_LOCK_ROWS:_MOST_LOCK_ROWS])
    for row in filter(None, itertools.chain.from_iterable(more)):
        if row not in rows and _lines_of([*rows, row]) <= _MOST_LINES:
            rows.append(row)
    return rows


def choose_rows(options: Options, named: NamedRows, lock_choice: LockChoice, scan: Scan) -> Choice:
    picked = choose_paths(scan.changed, scan.candidates, scan.traces, [row.name for row in named.paths + named.pgbench])
    meanings = {path.name: path.stands_for for path in scan.available}
    own = [replace(row, stands_for=row.stands_for or meanings.get(row.name)) for row in named.paths]
    ours = [path_row(name, meanings[name]) for name in picked.ranked]
    locks = [row for row in lock_choice.rows if not row.is_control]
    wanted = [*locks, *ours]
    if not options.rows:
        statement = [path_row(name, meanings[name]) for name in picked.statement]
        locks = _most_telling_lock_rows(locks, lock_choice.changed_functions)
        wanted = _within_limit(locks, ours[: picked.worth_timing], statement)
    lock_rows = [
        row
        for it in SUBJECTS
        for row in _with_control([r for r in lock_choice.rows if r in wanted and r.subject is it], options)
    ]
    paths = [row for row in dict.fromkeys([*ours, *wanted]) if row in wanted and not row.subject]
    if paths + own:
        check_workload_suits_paths(options)
    rows = [*lock_rows, *_with_control(paths + own, options), *named.pgbench]
    if not rows:
        raise NothingToMeasure(_why_no_rows(scan.changed, scan.why_no_traces))

    knows_what_runs = not (scan.why_no_traces and paths + own) and not options.dry_run
    heaviest = [path_row(name, meanings[name]) for name in picked.heaviest([row.name for row in paths])]
    names = [row.name for row in lock_rows + paths if not row.is_control]
    return Choice(
        rows,
        ranked=[*own, *(row for row in locks if row in wanted), *heaviest],
        not_run=picked.not_run([row.name for row in paths + own + named.pgbench]) if knows_what_runs else [],
        left_out=[row.name for row in [*locks, *ours] if row not in wanted],
        rows_option=f"--rows={','.join(names)}" if paths else None,
    )


def describe_method(options: Options, rows: Sequence[Row], lock_choice: LockChoice, hides_sleeps: bool) -> str:
    if options.counts_only:
        return "nothing was timed; all figures are counted or simulated, under emulation"
    ways = []
    if any(row.is_in_one_server for row in rows):
        ways.append(
            f"each side's lock code ran alternately in one unpatched server, at {LOCK_LAYOUTS} different addresses"
        )
    if not all(row.is_in_one_server for row in rows):
        servers = f"{options.instances} server{'s' * (options.instances > 1)}"
        because = f", because {lock_choice.why_two_servers}" if lock_choice.rows and lock_choice.why_two_servers else ""
        ways.append(
            f"base and patch ran alternately, on {servers} each, with the code at different addresses in each{because}"
        )
    if hides_sleeps:
        ways.append("one side does not wait in the usual s_lock(), so sleeps are counted on neither")
    return "; ".join(ways)
