"""Usage: tools/bench [OPTION...]
       tools/bench paths [PATH...] [OPTION...]
       tools/bench sharing [PATH...] [OPTION...]
       tools/bench simulate [PATH...] [OPTION...]
       tools/bench counts [LOCK | PATH]... [OPTION...]
       tools/bench SPINBENCH_COMMAND [ARGUMENT...]

From a bare machine to figures: builds, starts a throw-away cluster, prints
"spinbench survey" and the time of a ring as in test_shm_mq, and cleans up.
Takes --time-budget, or else under 2 minutes and 2 s for each CPU beyond 16.

"paths" shows where each of the server's paths stops scaling on this machine,
and "simulate" what limits it on many simulated CPUs.  "sharing" shows which
cache lines its workers pass among themselves, and "counts" the instructions of
one operation.  A PATH may be a file for psql or a FILE.c of yours; the last two
commands also take a script for pgbench.  A command such as
"compare s_lock ttas" or "report FILE" is spinbench's; give it --help for more.

  -c NAME=VALUE               a server setting
  --tree DIR, --base REV      build PostgreSQL from this source, as tools/patch
                              does; else PG_CONFIG names an installed one

CUSTOM_LOCK and CUSTOM_PATH are as for tools/sandbox.
"""

import contextlib
import dataclasses
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools.build import programs
from spintools.build.builds import BaseBuild, BuildOptions
from spintools.build.installation import find_postgres
from spintools.build.module import build_for_sandbox
from spintools.commands import each_cpu
from spintools.intake.tree import open_tree
from spintools.plan import blame, handover, named_rows, needs, simulation, timing
from spintools.plan.counts import operation_of
from spintools.plan.handover import Heading, Keys
from spintools.plan.option_rules import show_help
from spintools.plan.options import Options, read_options
from spintools.plan.rows import Row, available_paths, path_row
from spintools.servers.cluster import Cluster, check_setting, forget_connection_settings
from spintools.servers.instances import Installed, Side
from spintools.servers.spinbench import spinbench_with
from spintools.servers.tracing import ServerFailure, Simulation, Tracing
from spintools.system import packages
from spintools.system.arguments import Arguments, read_arguments
from spintools.system.console import Failure, say, some_of, without_paths
from spintools.system.processes import run, run_in_front
from spintools.system.stopwatch import Stopwatch

_COMMANDS = ("run", "sweep", "compare", "survey", "servers", "report", "paths", "counts", "sharing", "simulate")

# The ring gets this share of the time that the set-up has left.
_RING_SHARE = 1 / 20


@dataclass(frozen=True)
class _Bench:
    options: Options
    heading: Heading
    programs: Path

    def spinbench(self, plan: Keys, *words: str) -> list[str]:
        plan = {**self.heading.as_plan(self.options), **plan}
        return spinbench_with(plan, self.programs, self.options.command, *self.options.for_spinbench, *words)


def _build_from_tree(arguments: Arguments) -> list[str]:
    """Has PG_CONFIG name the build.  Returns the options that repeat this."""
    packages.need_commands({"git": "git"})
    packages.need_compiler()
    tree = open_tree(arguments.last("--tree"), arguments.last("--base"))
    own = {name: os.environ[name] for name in ("CUSTOM_LOCK", "CUSTOM_PATH") if name in os.environ}
    base = BaseBuild(tree, BuildOptions(os.environ.get("CFLAGS", ""), []))
    with base.entry.filling(base.name):
        base.prepare()
        base.build()
    os.environ.update(own, PG_CONFIG=str(base.installation.pg_config))
    return ["--tree", "DIR", *(["--base", tree.revision] if tree.revision else [])]


def _rows_of(options: Options) -> list[Row]:
    """Those that the operands and the options name."""
    if options.command in ("report", "servers"):
        return []
    rows = [row for operand in options.operands for row in named_rows.rows_for_operand(operand)]
    scripts = [row for row in rows if row.pgbench]
    if options.counts_only:
        return named_rows.pgbench_rows(options, scripts) + [row for row in rows if not row.pgbench]
    if scripts or options.pgbench:
        raise Failure("only two servers can be timed with pgbench: give its script to tools/ab or tools/patch")
    if len(rows) > len(options.operands) and options.command != "paths":
        raise Failure("only paths takes a C file with several paths")
    return rows


def _survey(bench: _Bench, cluster: Cluster, stopwatch: Stopwatch) -> int:
    budget = bench.options.time_budget or timing.usual_budget()

    def spinbench(*more: str) -> list[str]:
        return bench.spinbench({"time_budget": budget, "spent_seconds": stopwatch.seconds()}, *more)

    run(spinbench("--dry-run", *bench.options.operands), "the survey cannot run")
    if bench.options.dry_run:
        return 0
    variables = ["-v", "VERBOSITY=terse", "-v", f"seconds={(budget - stopwatch.seconds()) * _RING_SHARE + 1:.0f}"]
    ring = run(cluster.psql(*variables, "-f", Path(__file__).with_name("ring.sql")), "the ring failed")
    status = run_in_front(spinbench())

    # This comes last, so that the report opens with its answers.
    print("\n" + ring, end="")
    return status


def _emulate(bench: _Bench, side: Side, cluster: Cluster, rows: Sequence[Row], tracing: Tracing) -> int:
    """With no rows, "counts" takes every lock and path, "sharing" every path, and "simulate" a few."""
    options = bench.options
    locks = cluster.query(
        "SELECT lock_kind, description FROM spinlock_kinds() WHERE available AND lock_kind <> 'broken'"
    )
    meanings = dict(line.split("|", 1) for line in locks.splitlines() if rows or options.command == "counts")
    meanings.update((path.name, path.stands_for) for path in available_paths(cluster))
    usual = simulation.USUAL_PATHS if options.command == "simulate" else meanings
    rows = [
        dataclasses.replace(row, title=row.name, stands_for=row.stands_for or meanings.get(row.name.lower()))
        for row in dict.fromkeys(rows or map(path_row, usual))
    ]
    version = cluster.query("SHOW server_version")
    cluster.crash()
    plan, settings = (_simulate if options.command == "simulate" else _count)(options, side, rows, tracing)
    environment = {"server_version": version, "server_settings": settings}
    line_size = tracing.tracer.toolchain.line_size()
    return run_in_front(bench.spinbench({**plan, "line_size": line_size, "environment": environment}))


def _count(options: Options, side: Side, rows: Sequence[Row], tracing: Tracing) -> tuple[Keys, str]:
    """Returns keys of the result, and the server's settings."""
    jobs = {row: [(side, operation)] for row in rows if (operation := operation_of(row, side, options))}
    if not jobs:
        raise Failure("nothing could be counted: the tracer cannot follow new connections")
    say(f"tracing {len(jobs)} operation(s) with {options.traced_workers} workers")
    traces = tracing.count(list(jobs.values()), options.traced_workers, options.idle)
    with_spots = options.command == "sharing"
    sections = [each for row, own in zip(jobs, traces) for each in handover.counted_sections(row, [], own, with_spots)]
    return {"sections": sections, "traced_workers": options.traced_workers}, traces[0][0].settings


def _simulate(options: Options, side: Side, rows: Sequence[Row], tracing: Tracing) -> tuple[Keys, str]:
    """Returns the same."""
    sizes, jobs = options.simulate or simulation.CPUS_FOR_A_CURVE, []
    for row, cpus in itertools.product(rows, sizes):
        if not (operation := simulation.operation_of(row, side, options, cpus)):
            raise Failure(f"{row.name} cannot be simulated: only a lock, a path or a file for psql can, with no ring")
        jobs.append(Simulation(side, operation, cpus))
    say(f"simulating {len(rows)} operation(s) on {some_of(list(map(str, sizes)), 9)} CPUs")
    traces = []
    for outcome in tracing.simulate(jobs, options.simulation_seed, options.idle):
        if isinstance(outcome, ServerFailure):
            raise Failure(outcome.what_happened()) if outcome.hangs else outcome
        traces.append(outcome)
    each = iter(traces)
    by_row = {row: {cpus: [next(each)] for cpus in sizes} for row in rows}
    sections = [it for row, by_cpus in by_row.items() for it in simulation.sections_of(row, options, [], by_cpus)]
    return {"sections": sections}, traces[-1].settings


def _time(bench: _Bench, side: Side, rows: Sequence[Row], ours: Sequence[str]) -> int:
    """A file has a cluster of its own.  Whatever is compared with a file then needs one too."""
    options = bench.options
    words = [*options.operands, *(["--", *options.pgbench.words] if options.pgbench else [])]
    is_users = {row: bool(row.file) or row.runs not in options.operands for row in rows}
    harmless = [handover.planned_side(named_rows.without_users_code(row) if is_users[row] else row) for row in rows]
    if options.dry_run:
        return run_in_front(bench.spinbench({"sides": harmless}, *words))
    has_files = any(row.file for row in rows)
    if has_files:
        run(bench.spinbench({"sides": harmless}, "--dry-run", *words), "the command cannot run")

    def planned(row: Row) -> Keys:
        if not row.file:
            return handover.planned_side(
                row, side, [side.start(ours)] if has_files and options.command == "compare" else []
            )
        if row.file not in side.files:
            side.load(row.file, ours)
        return handover.planned_side(row, side, side.start_restored(row.file, ours))

    return run_in_front(bench.spinbench({"sides": [planned(row) for row in rows]}, *words))


def main(words: list[str]) -> int:
    stopwatch, arguments = Stopwatch(), read_arguments(words, ["-c", "--tree", "--base"])
    passed_on = arguments.passed_on()
    command = "survey" if not passed_on or passed_on[0].startswith("-") else passed_on.pop(0)
    if command not in _COMMANDS:
        raise Failure(f'unknown command "{command}"; try --help')
    if arguments.wants_help():
        show_help(__doc__, command)
    settings, options = [check_setting(setting) for setting in arguments.all("-c")], read_options(command, passed_on)
    rows = _rows_of(options)
    needs.require_memory(options, rows, 1)
    needs.require_programs(options)
    if command == "simulate" and options.simulate == []:
        raise Failure("--simulate=none leaves tools/bench simulate nothing to do")
    if command == "survey":
        timing.check_survey_budget(options)
    most_cpus = max(options.simulate or simulation.CPUS_FOR_A_CURVE) if command == "simulate" else 0
    tracing = Tracing(programs.tracer(), needs.traces_at_once(options, most_cpus)) if options.counts_only else None

    custom = [f"CUSTOM_PATH={Path(os.environ['CUSTOM_PATH']).name}"] if os.environ.get("CUSTOM_PATH") else []
    heading = Heading([*custom, "tools/bench", *(word for each in settings for word in ("-c", without_paths(each)))])
    heading.command += [command] * (command != "survey")
    if c_file := named_rows.c_file_among(options.operands):
        os.environ["CUSTOM_PATH"] = str(c_file)
    if command == "survey":
        once_built = ", once all is built" * bool(options.time_budget)
        say(f"this will take about {options.time_budget or timing.usual_budget():.0f} s{once_built}")
    with stopwatch.stopped():
        heading.command += _build_from_tree(arguments) if arguments.has("--tree") else []
    heading.command += [Path(word).name if named_rows.names_a_file(word) else word for word in options.operands]

    forget_connection_settings()
    with stopwatch.stopped() if options.time_budget else contextlib.nullcontext():
        build = build_for_sandbox(find_postgres())
    if command == "report":
        return run_in_front(
            [build.folder / "client/spinbench", command, *options.for_spinbench, "--", *options.operands]
        )
    say(f"using {build.installation.ask('version')}")
    side = Side("the server", [Installed(build)], settings)
    bench = _Bench(options, heading, side.programs)
    try:
        with stopwatch.stopped():
            header = os.environ.get("CUSTOM_LOCK")
            heading.cpu_notes += each_cpu.examine_own_lock(Path(header).absolute(), build) if header else []
        blame.raise_if_wrong_on_some_cpu(heading.cpu_notes, "the lock")
    except blame.Broken as broken:
        plan = {**heading.as_plan(options), **dataclasses.asdict(broken), "complete": False}
        saved = [word for word in options.for_spinbench if word.startswith("--json=")]
        return run_in_front(spinbench_with(plan, side.programs, "counts", *saved))

    ours = (
        needs.settings_for_instances(options, rows)
        if any(row.is_path for row in rows)
        else needs.settings_for_locks(options)
    )
    ours = needs.settings_for_paths(options, rows) if command == "paths" or tracing else ours
    scale = needs.scale_for(options, rows)
    cluster = side.make_template(0 if options.set_up else scale).start(ours)
    cluster.use()
    if command == "survey":
        return _survey(bench, cluster, stopwatch)
    if not tracing:
        return _time(bench, side, rows, ours)
    for file, is_for_pgbench in {row.file: bool(row.pgbench) for row in rows if row.file}.items():
        side.load(file, ours, scale * is_for_pgbench)
    return _emulate(bench, side, cluster, rows, tracing)
