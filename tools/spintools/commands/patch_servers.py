"""The stages of tools/patch that run servers natively: setting them up, trying paths out, and starting them."""

import contextlib
import itertools
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from spintools.analyse.machine_code import Symbol
from spintools.analyse.traces import Trace
from spintools.commands.patch_building import Built, require_room
from spintools.commands.patch_request import Request
from spintools.plan import blame, choice, handover, needs
from spintools.plan.blame import Fault
from spintools.plan.handover import Keys
from spintools.plan.rows import Row, ServerPath, available_paths
from spintools.servers.cluster import Cluster, UsersMistake
from spintools.servers.instances import Installed, Side, link_orders, start_instances
from spintools.servers.sql_files import SqlFile
from spintools.system.console import Failure, as_text, say, without_paths
from spintools.system.memory import Memory
from spintools.system.processes import in_parallel

# Four workers are enough to meet, and this is long enough to find most ways in which a patch can break a path.
_TRY_OUT = "SELECT FROM spinlock_run(:'path', 4, spinlock_workload(think_ns => 0, pin => 'none'), '20ms')"


@dataclass(frozen=True)
class Sides:
    together: Optional[Side]  # the base's server, whose extension has every side's locks
    apart: list[Side]  # the base's server and each version's, if those were built

    def programs(self) -> Path:
        return (self.together or self.apart[0]).programs

    def server_version(self) -> str:
        text = as_text((self.together or self.apart[0]).template_for().log.read_bytes())
        return "".join(re.findall(r"starting PostgreSQL (.*?) on ", text)[:1])


@dataclass(frozen=True)
class Paths:
    changed: list[Symbol] = field(default_factory=list)  # that the rows of the locks do not stand for
    available: list[ServerPath] = field(default_factory=list)
    candidates: list[ServerPath] = field(default_factory=list)  # these work on every side


@contextlib.contextmanager
def _blamed_on(number: int, side: Side, request: Request, row: str = blame.WHILE_SETTING_UP) -> Iterator[None]:
    """A failure within is the patch's fault, unless it is that of the base, the user or the machine."""
    try:
        yield
    except Failure as failure:
        step, _, output = str(failure).partition(":\n")
        log = side.clusters[-1].whole_log() if side.clusters else ""
        error = re.search(r"ERROR: +(?:(\w{5}): )?(.*)", output)
        if not isinstance(failure, UsersMistake) or blame.has_crashed(log):
            what, sqlstate = (error[2], error[1] or "") if error else (step, "")
            blame.raise_if_patchs_fault(Fault(number, row, what, log or output, sqlstate), request.names)
        raise


def _load(request: Request, side: Side) -> None:
    rows = request.named.all()
    scale = needs.scale_for(request.options, rows)
    side.make_template(0 if request.options.set_up else scale)
    for file, is_for_pgbench in {row.file: bool(row.pgbench) for row in rows if row.file}.items():
        with request.stopwatch.stopped():
            side.load(file, needs.settings_for_instances(request.options, rows), scale * is_for_pgbench)


def set_up(request: Request, built: Built) -> Sides:
    together, apart = None, []
    if built.lock_copies:
        (built.modules[0].folder / "src/locks/kinds.c").touch()
        module = built.modules[0].copy(f"LOCK_COPIES={' '.join(map(str, built.lock_copies))}")
        together = Side("the base", [Installed(module)], request.settings[0]).make_template()

    # A user's own files and pgbench's tables may be different next time, so then no trace is kept.
    is_kept = not (request.named.c_file or any(row.file or row.pgbench for row in request.named.all()))
    names = ["the base", *(request.names if request.names[1:] else ["the patch"])]
    patience = None
    for number, installed in enumerate(in_parallel(Installed, built.modules) if built.servers[1:] else []):
        server, settings = built.servers[number], request.settings[number]
        memory = Memory(server.folder if is_kept else None, (built.modules[number].variables, settings))
        apart.append(Side(names[number], [installed], settings, server.link_recipe(), patience, memory))
        began_at = time.monotonic()
        with _blamed_on(number, apart[-1], request):
            _load(request, apart[-1])

        # The base goes first, and shows how long a sound server takes.
        patience = patience or 30 + 10 * (time.monotonic() - began_at)
    return Sides(together, apart)


def _describe_new_settings(sides: Sequence[Side], clusters: Sequence[Cluster]) -> dict[str, str]:
    """A patch may do nothing until one of these is turned on."""
    known, *by_version = (cluster.settings() for cluster in clusters)
    said = []
    for side, settings in zip(sides[1:], by_version):
        given = {setting.partition("=")[0].lower() for setting in side.settings}
        for name in sorted(settings.keys() - known.keys()):
            place = f" in {side.name}" if sides[2:] else ""
            how = "" if name.lower() in given else f" (its default; -b {name}=VALUE sets it)"
            said.append(f"{name}={settings[name]}{place}{how}")
    return {"New setting": without_paths(", ".join(said))} if said else {}


def try_paths_out(request: Request, built: Built, sides: Sides) -> Paths:
    """The tracer would wait for ever for a path that a patch has sent into a loop, which the watchdog ends here."""
    if not sides.apart:
        return Paths()
    ours = needs.settings_for_paths(request.options, request.named.all())
    clusters = []
    for number, side in enumerate(sides.apart):
        with _blamed_on(number, side, request):
            clusters.append(side.start(ours))
    request.heading.about.update(_describe_new_settings(sides.apart, clusters))
    changed = choice.changes_for_paths(built.symbols(), built.locks, built.lock_choice)
    available = available_paths(clusters[0])
    candidates = choice.candidate_paths(request.options, built.locks, changed, available)
    names = [path.name for path in candidates] + [row.runs for row in request.named.paths if row.runs]

    def try_on(number: int, name: str) -> None:
        clusters[number].query("\\set VERBOSITY verbose\n" + _TRY_OUT, path=name)

    def try_out() -> None:
        for name, number in itertools.product(names, range(1, len(clusters))):
            try:
                try_on(number, name)
            except Failure:
                # If the base fails too, that error is the one to be told.
                try_on(0, name)
                with _blamed_on(number, sides.apart[number], request, f"{name}, as it was tried out"):
                    raise

    sides.apart[-1].memory.recall((names, [each.key for each in built.servers], request.settings), try_out)
    for cluster in clusters:
        cluster.crash()
        cluster.remove()
    return Paths(changed, available, candidates)


@dataclass(frozen=True)
class Servers:
    """The running clusters that spinbench is to time."""

    sides: Sides
    one_server: Optional[Cluster]
    by_file: Mapping[Optional[SqlFile], list[list[Cluster]]]  # each side's instances, for each file and for None
    layout_seed: int

    def _planned_sides(self, row: Row, side_count: int) -> list[Keys]:
        if row.is_in_one_server:
            return [{"runs": copy} for copy in handover.lock_copies(row, side_count)]
        numbers = [0, 0] if row.is_control else range(side_count)
        return [handover.planned_side(row, self.sides.apart[n], self.by_file[row.file][n]) for n in numbers]

    def as_plan(self, rows: Sequence[Row], versions: Sequence[str], traces: Mapping[Row, Sequence[Trace]]) -> Keys:
        layouts = {"layouts": choice.LOCK_LAYOUTS, "layout_seed": self.layout_seed} if self.one_server else {}
        planned = [
            handover.planned_row(row, self._planned_sides(row, 1 + len(versions)), versions, traces.get(row, []))
            for row in rows
        ]
        return {"rows": planned, "environment": {}, **layouts}

    def connection_options(self) -> list[str]:
        return [f"--dbname={self.one_server.conninfo}"] if self.one_server else []

    def judge_fault(self, fault: Mapping[str, Optional[str]], versions: Sequence[str]) -> None:
        """Takes what spinbench has noted of it."""
        owners = {each: number for number, side in enumerate(self.sides.apart) for each in side.clusters}
        cluster = next(each for each in [*owners, self.one_server] if each and str(each.home) == fault["host"])
        log = cluster.whole_log()
        side = owners[cluster] if cluster in owners else blame.side_whose_lock_ran(fault["context"] or "", log)
        row = fault["row"] or blame.WHILE_SETTING_UP
        blame.raise_if_patchs_fault(Fault(side, row, fault["what"] or "", log, fault["sqlstate"] or ""), versions)


def start(request: Request, sides: Sides, rows: Sequence[Row]) -> Servers:
    options = request.options
    require_room(request, rows)
    ours = needs.settings_for_instances(options, rows)
    by_file: dict[Optional[SqlFile], list[list[Cluster]]] = {}
    for side in sides.apart if not all(row.is_in_one_server for row in rows) else []:
        side.link(link_orders(options.layout_seed, options.instances))
    for file in dict.fromkeys(row.file for row in rows if not row.is_in_one_server):
        if file:
            has_control = any(row.file == file and (row.is_control or row.pgbench) for row in rows)
            by_file[file] = [
                side.start_restored(file, ours, has_control and side is sides.apart[0]) for side in sides.apart
            ]
        else:
            say(f"starting {len(sides.apart) * options.instances} clusters")
            by_file[file] = start_instances(sides.apart, ours)
    one_server = sides.together.start(needs.settings_for_locks(options)) if sides.together else None
    return Servers(sides, one_server, by_file, options.layout_seed)
