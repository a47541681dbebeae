"""The stages of tools/patch that trace: a scan of the paths for the choice among them, and the counts of the rows."""

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from spintools.analyse.traces import Trace
from spintools.build import programs
from spintools.commands.patch_building import Built
from spintools.commands.patch_request import Request
from spintools.commands.patch_servers import Paths, Sides
from spintools.plan import handover, needs
from spintools.plan.choice import Scan
from spintools.plan.counts import operation_of
from spintools.plan.handover import Keys
from spintools.plan.rows import Row, path_row
from spintools.servers.instances import Side
from spintools.servers.tracing import Operation, Tracing
from spintools.system.console import Failure, say, without_paths


@dataclass(frozen=True)
class Counts:
    traces: dict[Row, list[Trace]]  # of each side, for the rows that could be counted
    workers: int
    line_size: int
    server_version: str

    def as_keys(self) -> Keys:
        """Of the result."""
        if not self.traces:
            return {}
        settings = next(iter(self.traces.values()))[0].settings
        environment = {"server_version": self.server_version} if self.server_version else {}
        keys = {"traced_workers": self.workers, "line_size": self.line_size}
        return {**keys, "environment": {**environment, "server_settings": settings}}

    def as_sections(self, versions: Sequence[str], named: Sequence[Row]) -> list[Keys]:
        """Several rows of a lock may count the same operation.  Unless they were named, the first stands for all."""
        first = {id(traces[0]): row for row, traces in reversed(self.traces.items())}.values()
        rows = [row for row in self.traces if row in first or row in named]
        if not rows:
            raise Failure("nothing could be counted: the tracer cannot follow a ring's messages, or new connections")
        return [section for row in rows for section in handover.counted_sections(row, versions, self.traces[row])]


def _tracing(request: Request, cpu_model: str) -> Tracing:
    tracer = programs.tracer(request.build_options.toolchain, cpu_model)
    return Tracing(tracer, needs.traces_at_once(request.options))


def _go_on_without(failure: Failure, request: Request) -> str:
    """Returns why there are no counts."""
    if request.options.counts_only:
        raise Failure(f"nothing could be counted: {failure}") from None
    say(f"timing goes on without counts: {failure}")
    request.heading.about["No counts"] = without_paths(str(failure).partition(":\n")[0])
    return request.heading.about["No counts"]


def scan(request: Request, built: Built, sides: Sides, paths: Paths, cpu_model: str = "") -> Scan:
    options = request.options
    rows = [path_row(path.name) for path in paths.candidates]
    rows += [] if options.dry_run else request.named.paths + request.named.pgbench
    wanted = {row.name: it for row in rows if (it := operation_of(row, sides.apart[0], options, is_scan=True))}
    try:
        traces = (
            _tracing(request, cpu_model).scan(list(zip(sides.apart, built.watched())), list(wanted.values()))
            if wanted
            else []
        )
        return Scan(paths.changed, paths.available, paths.candidates, dict(zip(wanted, traces)))
    except Failure as failure:
        return Scan(paths.changed, paths.available, paths.candidates, {}, _go_on_without(failure, request))


def runs_of(row: Row, request: Request, sides: Sides) -> list[tuple[Side, Row]]:
    """Where the base and each version run the row, and under which name."""
    if not (row.is_in_one_server and sides.together):
        return [(side, row) for side in sides.apart]
    copies = handover.lock_copies(row, request.side_count)
    return [(sides.together, dataclasses.replace(row, runs=copy)) for copy in copies]


def _jobs_for(row: Row, request: Request, sides: Sides) -> list[tuple[Side, Operation]]:
    """Empty if the row cannot be counted."""
    runs = runs_of(row, request, sides)
    return [(side, operation) for side, own in runs if (operation := operation_of(own, side, request.options))]


def count(request: Request, sides: Sides, rows: Sequence[Row], scan: Scan, cpu_model: str = "") -> Counts:
    options, traces = request.options, {}
    jobs = {} if options.dry_run or scan.why_no_traces else {row: _jobs_for(row, request, sides) for row in rows}
    different = {own[0][1]: own for own in jobs.values() if own}
    try:
        # Under emulation, each idle connection takes a moment to open.
        with request.stopwatch.stopped() if options.idle else contextlib.nullcontext():
            if different:
                found = _tracing(request, cpu_model).count(
                    list(different.values()), options.traced_workers, options.idle
                )
                traces = {row: found[list(different).index(own[0][1])] for row, own in jobs.items() if own}
    except Failure as failure:
        _go_on_without(failure, request)
    return Counts(traces, options.traced_workers, request.build_options.toolchain.line_size(), sides.server_version())
