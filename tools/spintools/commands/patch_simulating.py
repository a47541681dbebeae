"""The stage of tools/patch that runs a row or two on simulated CPUs."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from spintools.analyse.traces import Trace
from spintools.build import programs
from spintools.commands.patch_building import Built
from spintools.commands.patch_counting import Counts, runs_of
from spintools.commands.patch_request import Request
from spintools.commands.patch_servers import Sides
from spintools.plan import blame, needs, simulation
from spintools.plan.handover import Keys
from spintools.plan.rows import Row
from spintools.servers.tracing import ServerFailure, Simulation, Tracing
from spintools.system.console import Failure, say, some_of, without_paths

# Within a shorter --time-budget, the simulation would leave too little for the timing.
_LEAST_BUDGET_SECONDS = 300


@dataclass(frozen=True)
class Simulated:
    sections: list[Keys] = field(default_factory=list)
    functions_run: set[str] = field(default_factory=set)  # of those that the patch changes


def _judge(request: Request, row: Row, cpus: int, outcomes: Sequence[object]) -> None:
    """A failure is the patch's fault if the base has survived the same run."""
    for number, failure in enumerate(outcomes):
        if isinstance(failure, ServerFailure):
            repeat = f"--rows={row.name} --simulate={cpus} --seed={request.options.simulation_seed}"
            where, what = f"{row.name} on {cpus} simulated CPUs; {repeat} repeats it", failure.what_happened()
            fault = blame.Fault(number, where, what, "" if failure.hangs else failure.log)
            blame.raise_if_patchs_fault(fault, request.names)
            raise Failure(f"{row.name} on {cpus} CPUs: {what}")


def _simulate(request: Request, built: Built, sides: Sides, rows: Sequence[Row], cpu_model: str) -> Simulated:
    options = request.options
    sizes = options.simulate or simulation.CPUS_FOR_A_PATCH
    jobs = [
        Simulation(side, operation, cpus, *([] if row.is_in_one_server else [built.watched()[number]]))
        for row, cpus in itertools.product(rows, sizes)
        for number, (side, own) in enumerate(runs_of(row, request, sides))
        if (operation := simulation.operation_of(own, side, options, cpus))
    ]
    say(f"simulating {some_of([row.name for row in rows])} on {some_of(list(map(str, sizes)))} CPUs")
    tracer = programs.tracer(request.build_options.toolchain, cpu_model)
    outcomes = iter(
        Tracing(tracer, needs.traces_at_once(options, max(sizes))).simulate(jobs, options.simulation_seed, options.idle)
    )
    found = {row: {cpus: [next(outcomes) for _ in range(request.side_count)] for cpus in sizes} for row in rows}

    simulated = Simulated()
    for row, by_cpus in found.items():
        try:
            for cpus, own_outcomes in by_cpus.items():
                _judge(request, row, cpus, own_outcomes)
        except Failure as failure:
            request.heading.about["Not simulated"] = without_paths(str(failure))
            continue
        traces = {cpus: [each for each in own if isinstance(each, Trace)] for cpus, own in by_cpus.items()}
        simulated.sections.extend(
            simulation.sections_of(row, options, request.names, traces, built.changed_functions())
        )
        simulated.functions_run.update(name for own in traces.values() for each in own for name in each.changed_code)
    return simulated


def simulate(
    request: Request, built: Built, sides: Sides, ranked: Sequence[Row], counts: Counts, cpu_model: str = ""
) -> Simulated:
    options, about = request.options, request.heading.about
    if options.simulate == [] or not counts.traces:
        return Simulated()
    if not options.simulate and 0 < options.time_budget < _LEAST_BUDGET_SECONDS:
        about["Not simulated"] = "the time budget has no room for it; --simulate asks for it anyway"
        return Simulated()
    rows = simulation.rows_for_patch(options, ranked, counts.traces)
    try:
        with contextlib.nullcontext() if options.time_budget else request.stopwatch.stopped():
            return _simulate(request, built, sides, rows, cpu_model) if rows else Simulated()
    except Failure as failure:
        say(f"going on without a simulation: {failure}")
        about["Not simulated"] = without_paths(str(failure).partition(":\n")[0])
        return Simulated()
