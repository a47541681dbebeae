"""Usage: tools/ab [OPTION...] PG_CONFIG_A PG_CONFIG_B [LOCK | -- PGBENCH_OPTION...]

Compares two PostgreSQL installations, or one under two sets of settings,
with "spinbench servers".  Each side gets several fresh clusters, and each of
those the extension in a link order of its own.  A side may be several
installations, with ":" between them, that differ only in link order.

  -a NAME=VALUE               a server setting for side A, the baseline
  -b NAME=VALUE               for side B, the candidate
  -c NAME=VALUE               for both
"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from spintools.analyse.harness import levelled_builds
from spintools.build.installation import Installation, locate
from spintools.build.module import ModuleBuild, build_for_sandbox, fresh_build
from spintools.plan import named_rows, needs, timing
from spintools.plan.handover import Heading, planned_side
from spintools.plan.option_rules import show_help
from spintools.plan.options import Options, read_options
from spintools.plan.rows import Row
from spintools.servers.cluster import Cluster, check_setting, forget_connection_settings
from spintools.servers.instances import Installed, Side, link_orders, start_instances
from spintools.servers.spinbench import spinbench_with
from spintools.system import cache, packages, scratch
from spintools.system.arguments import read_arguments
from spintools.system.console import Failure, say, without_paths
from spintools.system.processes import in_parallel, run, run_in_front
from spintools.system.stopwatch import Stopwatch


def _the_row(options: Options) -> Row:
    operands = options.operands[2:]
    if not 2 <= len(options.operands) <= 3:
        raise Failure("ab takes two installations, and at most one lock; try --help")
    if options.pgbench and operands:
        raise Failure("a lock has no effect on pgbench; its script decides")
    if named_rows.c_file_among(operands):
        raise Failure("a C file must be built in; set CUSTOM_PATH to it, and name its path")
    rows = named_rows.rows_for_operand([*operands, "s_lock"][0])
    return [*named_rows.pgbench_rows(options, [row for row in rows if row.pgbench]), *rows][0]


def _build_for(installation: Installation) -> ModuleBuild:
    """Installed decides whether a side can go without the extension."""
    try:
        return build_for_sandbox(installation)
    except Failure:
        return fresh_build(installation)


def _install(names: Sequence[Sequence[str]], for_pgbench: bool) -> list[list[Installed]]:
    """pgbench needs no headers, but spinbench is built with those of the first installation."""
    locate(names[0][0])
    installations = {name: locate(name, with_headers=not for_pgbench) for side in names for name in side}
    builds = levelled_builds([_build_for(each) for each in installations.values()])
    installed = {name: Installed(build, for_pgbench) for name, build in zip(installations, builds)}
    return [[installed[name] for name in side] for side in names]


def main(words: list[str]) -> int:
    stopwatch, arguments = Stopwatch(), read_arguments(words, ["-a", "-b", "-c"])
    if arguments.wants_help():
        show_help(__doc__, "ab")
    settings = [[check_setting(v) for name, v in arguments.options if name in (own, "-c")] for own in ("-a", "-b")]
    options = read_options("ab", arguments.passed_on())
    row, names = _the_row(options), [side.split(":") for side in options.operands[:2]]
    options = dataclasses.replace(options, instances=needs.instances_for(options, 2, max(map(len, names))))
    timing.check_time_budget(options, [row], 2)
    needs.require_memory(options, [row], 2)
    needs.require_programs(options)
    cache.require_room(
        {scratch.folder(): needs.disk_bytes(options, [row], 2)}, "set TMPDIR, or lower --instances or --scale"
    )

    forget_connection_settings()
    packages.need_compiler()
    with stopwatch.stopped():
        installed = _install(names, bool(row.pgbench))
    sides = [Side(f"side {letter}", installed[n], settings[n]) for n, letter in enumerate("AB")]
    ours, scale = needs.settings_for_instances(options, [row]), needs.scale_for(options, [row])
    say(f"setting up {2 * options.instances} clusters")
    in_parallel(lambda side: side.make_template(0 if options.set_up else scale), sides)

    own_words = [word for name, value in arguments.options for word in (name, without_paths(value))]
    lock = [Path(word).name if named_rows.names_a_file(word) else word for word in options.operands[2:]]
    heading = Heading(["tools/ab", *own_words, "PG_CONFIG_A", "PG_CONFIG_B", *lock])

    def spinbench(row: Row, clusters: Sequence[Sequence[Cluster]], *more: str) -> list[str]:
        planned = [planned_side(row, side, own) for side, own in zip(sides, clusters)]
        plan = {**heading.as_plan(options), "sides": planned, "spent_seconds": stopwatch.seconds() * (not more)}
        for_pgbench = ["--", *row.pgbench.words] if row.pgbench else []
        return spinbench_with(plan, sides[0].programs, "servers", *options.for_spinbench, *more, *for_pgbench)

    # A mistake that only a server can find, such as a lock's name, should not cost the whole set-up.
    copies = options.instances * sum("huge_pages=on" in side.settings for side in sides)
    pair = [[side.start(ours, copies_to_come=copies)] for side in sides]
    harmless = named_rows.without_users_code(row) if row.file else row
    if options.dry_run:
        return run_in_front(spinbench(harmless, [one * options.instances for one in pair]))
    run(spinbench(harmless, pair, "--dry-run"), "the comparison cannot run")
    for (cluster,) in pair:
        cluster.crash()
        cluster.remove()

    for side in sides:
        side.link(link_orders(options.layout_seed, options.instances))
    if not row.file:
        return run_in_front(spinbench(row, start_instances(sides, ours)))
    with stopwatch.stopped():
        for side in sides:
            side.load(row.file, ours, scale)
    clusters = [side.start_restored(row.file, ours, bool(row.pgbench) and side is sides[0]) for side in sides]
    return run_in_front(spinbench(row, clusters))
