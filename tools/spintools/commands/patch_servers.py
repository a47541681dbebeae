"""The stages of tools/patch that run servers: setting them up, trying paths out, tracing, and starting them."""

import contextlib
import re
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from spintools.analyse.traces import Watched
from spintools.build import programs
from spintools.commands.patch_building import Built, require_room
from spintools.commands.patch_request import Request
from spintools.servers.cluster import Cluster
from spintools.servers.instances import SideSetup, Template, connection_options, start_instances
from spintools.servers.planning import THE_ONE_SERVER, Operation, Stage
from spintools.servers.tracing import Tracing
from spintools.system import scratch
from spintools.system.console import Failure, printable, say, without_paths
from spintools.system.processes import in_parallel, run_in_front


@dataclass(frozen=True)
class Templates:
    with_copies: Optional[Template]  # the base's server, whose module has every side's locks
    by_side: list[Template]  # the base's server and each version's, if those were built

    def programs(self) -> Path:
        return (self.with_copies or self.by_side[0]).programs

    def cluster_of(self, server: int) -> Cluster:
        template = self.with_copies if server == THE_ONE_SERVER else self.by_side[server]
        assert template is not None and template.cluster is not None
        return template.cluster


@contextlib.contextmanager
def _on_patched_side(request: Request, side: int, log: Callable[[], str]) -> Iterator[None]:
    """Leaves a failure within for the planner to judge, which ends the command."""
    try:
        yield
    except Failure as failure:
        what, _, output = str(failure).partition(":\n")
        log_file = scratch.folder() / "failure.log"
        log_file.write_text(log() or output)
        first_error = re.sub(r"^ERROR: +", "", output.partition("\n")[0]) if log() else ""
        request.planner.tell("failed_side", side)
        request.planner.tell("failure", printable(first_error or what))
        request.planner.tell("failure_log", log_file)
        request.planner.ask(Stage.CODE)
        raise


def set_up(request: Request, built: Built) -> Templates:
    """The base goes first, and shows how long a sound server takes."""
    with_copies, by_side = None, []
    if built.lock_copies:
        (built.modules[0].folder / "src/locks/kinds.c").touch()
        with_copies = Template(built.modules[0].copy(f"LOCK_COPIES={' '.join(map(str, built.lock_copies))}"), 0).fill()
    if built.servers[1:]:
        by_side = in_parallel(lambda module: Template(module, request.options.number("scale")), built.modules)
        began_at = time.monotonic()
        by_side[0].fill()
        patience = 30 + 10 * (time.monotonic() - began_at)
        for side, template in enumerate(by_side[1:], 1):
            with _on_patched_side(request, side, template.log):
                template.fill(patience)
    return Templates(with_copies, by_side)


def try_paths_out(request: Request, templates: Templates) -> list[str]:
    """Returns the paths that are to be scanned, which then are known to work on every side."""
    if not templates.by_side:
        return []
    planner, options = request.planner, request.options

    # pgbench's tables may need more buffers than some paths can work with.
    ours = options.each("path_settings") + (options.each("instance_settings") if options.number("scale") else [])

    # A mistake in the user's settings shows on the base, and is not blamed on the patch.
    clusters = [templates.by_side[0].start_copy(ours, request.settings)]
    for side, template in enumerate(templates.by_side[1:], 1):
        with _on_patched_side(request, side, lambda: ""):
            clusters.append(template.start_copy(ours, request.settings))
    planner.tell_offers(clusters[0])
    paths = planner.ask(Stage.PATHS).each("to_scan")
    command = planner.spinbench(templates.programs(), *connection_options([clusters]), is_try_out=True)
    if paths and (status := run_in_front(command)) != 0:
        sys.exit(status)
    for cluster in clusters:
        cluster.crash()
        cluster.remove()
    return paths


def _scan(request: Request, built: Built, templates: Templates, tracing: Tracing, paths: Sequence[str]) -> None:
    watched = [Watched(), *(Watched({each.name for each in code.symbols}, code.holders) for code in built.code)]
    sides = range(len(templates.by_side))
    scans = in_parallel(lambda side: tracing.scan(templates.cluster_of(side), paths, watched[side]), sides)
    for side, traces in enumerate(scans):
        for path, each in zip(paths, traces):
            request.planner.tell_trace(Operation(side, path), each, is_scan=True)


def _count(request: Request, templates: Templates, tracing: Tracing) -> None:
    needs = request.planner.ask(Stage.SCANNED)
    for operation, each in tracing.count(
        needs.to_trace(), templates.cluster_of, needs.number("traced_workers")
    ).items():
        request.planner.tell_trace(operation, each)


def trace(request: Request, built: Built, templates: Templates, paths: Sequence[str]) -> None:
    """Scans the paths for the planner to choose among, and counts the rows that it has chosen."""
    try:
        tracer = programs.tracer(request.build_options.toolchain)
        tracing = Tracing(tracer, request.options.each("tracing_settings"), request.settings)
        request.planner.tell("line_size", tracer.toolchain.line_size())
        if paths:
            _scan(request, built, templates, tracing, paths)
        _count(request, templates, tracing)
    except Failure as failure:
        if request.options.number("counts_only"):
            raise Failure(f"nothing could be counted: {failure}") from None
        say(f"timing goes on without counts: {failure}")
        request.planner.tell("why_no_traces", printable(without_paths(str(failure).partition(":\n")[0])))


def start(request: Request, built: Built, templates: Templates) -> list[str]:
    """Returns spinbench's options for the servers that it is to time."""
    needs = request.planner.ask(Stage.SCANNED)
    connections: list[str] = []
    require_room(needs)
    if needs.number("instances_bytes"):
        count = needs.number("instances")
        with request.planner.not_counting_time():
            binaries = [build.link_orders(count) for build in built.servers]
        say(f"starting {len(binaries) * count} clusters")
        sides = [SideSetup([template], request.settings, own) for template, own in zip(templates.by_side, binaries)]
        connections += connection_options(list(start_instances(sides, count, needs.each("instance_settings"))))
    if templates.with_copies and not needs.number("counts_only"):
        cluster = Cluster(templates.with_copies.programs, templates.with_copies.cluster)
        cluster.start_with(needs.each("one_server_settings"), request.settings)
        connections.append(f"--dbname={cluster.conninfo}")
    return connections
