"""Which rows run on simulated CPUs, and how their runs get into a result."""

from collections.abc import Collection, Mapping, Sequence
from typing import Optional

from spintools.analyse.traces import Finding, Trace
from spintools.plan import counts, needs
from spintools.plan.handover import Keys
from spintools.plan.options import Options
from spintools.plan.rows import RING, Row
from spintools.servers.instances import Side
from spintools.servers.tracing import Operation

CPUS_FOR_A_PATCH = (8, 96)
CPUS_FOR_A_CURVE = (2, 8, 32, 96)
USUAL_PATHS = ("sql_select", "sql_update", "wal_flush")

_MOST_ROWS = 2

# Each CPU has to make some tens of operations, and longer ones would take minutes.
_MOST_INSTRUCTIONS = 1_000_000

# The other rows of a lock differ from these in ways that mean nothing on a CPU for each worker, or matter less.
_LOCK_ROWS = ("spin_short", "lw_readers", "lw_read_50", "lw_short", "spin_given", "lw_given")

# The others concern the real machine, or a ring.
_FIELDS = "hold_ns think_ns shared_pct cache_lines colocate locks spins_per_delay stall stall_every stall_us"

# No WAL writer runs, so workers would have to write WAL from the moment that the buffers are full, in mid-run.
_ROOM_FOR_WAL = "wal_buffers=64MB"

_MOST_DELAYS = 12
_LEAST_DELAY_PCT = 0.1


def _fields(row: Row, options: Options) -> Optional[str]:
    """None if the row cannot be simulated."""
    fields = counts.fields_of(row, options)
    is_ring = row.subject is RING or fields.get("pattern", ["tight"])[0].strip().lower() != "tight"
    if row.is_control or row.pgbench or is_ring or any(values[1:] for values in fields.values()):
        return None
    return " ".join(f"{name}={values[0].strip()}" for name, values in fields.items() if name in _FIELDS.split())


def operation_of(row: Row, side: Side, options: Options, cpus: int) -> Optional[Operation]:
    fields = _fields(row, options)
    settings = (*needs.settings_for_tracing(options, row, side, cpus), _ROOM_FOR_WAL)
    return None if fields is None else Operation(settings, row.runs, fields or None, row.file)


def rows_for_patch(options: Options, ranked: Sequence[Row], counted: Mapping[Row, Sequence[Trace]]) -> list[Row]:
    """ "ranked" has the rows that run the changed code most first.  With --rows and --simulate, all are taken."""
    rows = [row for row in ranked if _fields(row, options) is not None]
    if options.rows and options.simulate:
        return rows
    rows = [row for row in rows if options.rows or not row.subject or row.name in _LOCK_ROWS]
    quick = [row for row in rows if row in counted and counted[row][0].figures["instructions"] <= _MOST_INSTRUCTIONS]
    return (rows if options.simulate else quick)[:_MOST_ROWS]


def _figures(trace: Trace) -> dict[str, object]:
    """Each run weighs the same in the mean of an event."""
    rates = [run.rate() for run in trace.runs]
    events = {
        f"simulated_{name}": sum(run.events[name] / run.operations for run in trace.runs) / len(trace.runs)
        for name in trace.runs[0].events
    }
    return {"simulated_low_ops": min(rates), "simulated_high_ops": max(rates), "samples": rates, **events}


def _row(cpus: int, pair: Sequence[Trace], seed: int) -> Keys:
    row: Keys = {"workers": cpus, "simulated_cpus": cpus, "seed": seed}
    for role, trace in zip(("baseline", "candidate"), pair):
        row.update({f"{role}_{name}": value for name, value in _figures(trace).items()})
    if pair[1:]:
        changes = [100 * (after.rate() / before.rate() - 1) for before, after in zip(pair[0].runs, pair[1].runs)]
        row.update(simulated_low_pct=min(changes), simulated_high_pct=max(changes))
    return row


def _delays_in(trace: Trace) -> list[Finding]:
    return [spot for spot in trace.spots[:_MOST_DELAYS] if float(spot["time_pct"]) >= _LEAST_DELAY_PCT]


def _work_in(functions: Collection[str], trace: Trace) -> list[Finding]:
    """A cost that grows with the number of waiters shows here, even where the rate is too unsteady."""
    operations = sum(run.operations for run in trace.runs)
    return [
        {"kind": "work", "function": name, "instructions": trace.functions[name]["instructions"] / operations}
        for name in sorted(trace.functions.keys() & set(functions))[:_MOST_DELAYS]
    ]


def sections_of(
    row: Row,
    options: Options,
    versions: Sequence[str],
    by_cpus: Mapping[int, Sequence[Trace]],
    changed: Collection[str] = (),
) -> list[Keys]:
    """One for each version against the base, or one for a single side."""
    sections = []
    for number, version in enumerate(versions or [""], 1):
        pairs = {cpus: [traces[0], *traces[number : number + 1]] for cpus, traces in by_cpus.items()}
        spots = [
            spot
            for cpus, pair in pairs.items()
            for side, trace in enumerate(pair)
            for spot in counts.as_spots(_delays_in(trace) + _work_in(changed, trace), side=side, simulated_cpus=cpus)
        ]
        heading = {"type": "simulated", "title": row.title, "name": row.name, "stands_for": row.stands_for}
        heading.update(version=version if versions[1:] else None, simulated_workload=_fields(row, options))
        rows = [_row(cpus, pair, options.simulation_seed) for cpus, pair in pairs.items()]
        machines = [run.machine for run in next(iter(by_cpus.values()))[0].runs]
        sections.append({**heading, "stress": row.is_stress, "machines": machines, "spots": spots, "rows": rows})
    return sections
