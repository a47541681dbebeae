"""Usage: tools/patch --tree DIR [OPTION...] [PATCH...] [--vs PATCH...]... [-- PGBENCH_OPTION...]

Says where a patch to PostgreSQL's locks, or to the code around them, wins
and where it loses, in a report to mail.  A PATCH is a diff, a mail, a mailbox, or
a folder or archive of those.  With none, it takes the tree's uncommitted
changes.  The tree is only read, and built servers are kept in a cache.

  --tree DIR                  a PostgreSQL source tree or git repository
  --base REV                  the commit to apply the patches to (default HEAD)
  --vs PATCH...               another version of the patch; may be repeated
  --show-diff                 print what would be measured, and stop
  --arch CPU,...              aarch64, ppc64le, x86_64: count and simulate it
  --configure OPTION          for configure, on all sides; may be repeated
  --cflags FLAGS              added to -O2, on all sides (default $CFLAGS)
  -a NAME=VALUE               a server setting for the base
  -b NAME=VALUE               for the patch that it follows, or else for all
  -c NAME=VALUE               for every side
  --clear-cache               remove the built servers, and stop
"""

import dataclasses
import json
import sys
from pathlib import Path

from spintools.analyse.ordering_text import Note
from spintools.build.toolchain import NATIVE, Toolchain
from spintools.commands import each_cpu, patch_building, patch_counting, patch_request, patch_servers, patch_simulating
from spintools.commands.patch_request import Request
from spintools.plan import choice, timing
from spintools.plan.blame import Broken
from spintools.plan.choice import NothingToMeasure
from spintools.plan.handover import Heading, Keys
from spintools.servers.cluster import forget_connection_settings
from spintools.servers.spinbench import spinbench_with
from spintools.system import cache, scratch
from spintools.system.console import EXIT_ERROR, say
from spintools.system.processes import run_in_front


def _count_on(toolchain: Toolchain, request: Request) -> list[Keys]:
    """Goes through the stages up to the simulation for another CPU.  Returns finished sections of the result."""
    cpu, sections = toolchain.architecture, []
    there = dataclasses.replace(
        request,
        options=dataclasses.replace(request.options, counts_only=True, profiles=False),
        build_options=request.build_options.for_toolchain(toolchain, was_asked_for=True),
        heading=Heading([]),
    )
    try:
        built = patch_building.build(there)
        sides = patch_servers.set_up(there, built)
        paths = patch_servers.try_paths_out(there, built, sides)
        for variant, cpu_model in toolchain.models().items():
            say(f"counting for {cpu} {variant}")
            scan = patch_counting.scan(there, built, sides, paths, cpu_model)
            chosen = choice.choose_rows(there.options, there.named, built.lock_choice, scan)
            counts = patch_counting.count(there, sides, chosen.rows, scan, cpu_model)
            simulated = patch_simulating.simulate(there, built, sides, chosen.ranked, counts, cpu_model)
            own = counts.as_sections(there.names, there.named.all()) + simulated.sections
            sections += [{**each, "cpu": f"{cpu} {variant}".strip()} for each in own]
            request.heading.more.update(counts.as_keys(), line_size=None)
    except NothingToMeasure as nothing:
        request.heading.cpu_notes.append(Note(cpu, "summary", f"Nothing was counted. {nothing}"))
    return sections


def _measure_here(request: Request, elsewhere: list[Keys]) -> int:
    options, heading = request.options, request.heading
    if request.cpus and NATIVE not in request.cpus:
        raise NothingToMeasure("Only other CPUs were asked for, and nothing emulated is timed.")
    built = patch_building.build(request)
    sides = patch_servers.set_up(request, built)
    paths = patch_servers.try_paths_out(request, built, sides)
    scan = patch_counting.scan(request, built, sides, paths)
    chosen = choice.choose_rows(options, request.named, built.lock_choice, scan)
    counts = patch_counting.count(request, sides, chosen.rows, scan)
    simulated = patch_simulating.simulate(request, built, sides, chosen.ranked, counts)
    finished = simulated.sections + elsewhere

    heading.about.update(chosen.describe(simulated.functions_run))
    heading.about["Method"] = choice.describe_method(options, chosen.rows, built.lock_choice, built.hides_sleeps())
    heading.rows_option = chosen.rows_option
    heading.more.update(counts.as_keys())
    if options.counts_only:
        counted = counts.as_sections(request.names, request.named.all())
        return _hand_over(request, sides.programs(), {"sections": counted + finished})

    servers = patch_servers.start(request, sides, chosen.rows)
    fault_file, spent = scratch.folder() / "fault.json", request.stopwatch.seconds()
    plan = {
        **servers.as_plan(chosen.rows, request.names, counts.traces),
        "sections": finished,
        "time_budget": timing.budget_for_patch(options, spent, chosen.rows, len(request.names)),
        "spent_seconds": spent,
        "fault_file": str(fault_file),
    }
    status = _hand_over(request, sides.programs(), plan, *servers.connection_options())
    if not fault_file.exists():
        return status

    # spinbench has met a fault and has reported nothing.  Unless that is the patch's, its rows so far still hold.
    so_far = json.loads(fault_file.read_text())
    servers.judge_fault(so_far.pop("broken"), request.names)
    return _hand_over(request, sides.programs(), so_far) if so_far["sections"] else EXIT_ERROR


def _hand_over(request: Request, programs: Path, plan: Keys, *words: str) -> int:
    plan = {**request.heading.as_plan(request.options), **plan}
    return run_in_front(spinbench_with(plan, programs, "patch", *request.options.for_spinbench, *words))


def main(words: list[str]) -> int:
    arguments = patch_request.read_own_options(words, __doc__)
    if arguments.has("--clear-cache"):
        say(f"removed {cache.trim(0) / 1e9:.1f} GB of builds from {cache.builds_folder()}")
        return 0
    request = patch_request.read_request(arguments)
    if arguments.has("--show-diff"):
        sys.stdout.buffer.write(patch_request.as_diff(request))
        return 0

    forget_connection_settings()
    elsewhere: list[Keys] = []
    ending: Keys
    try:
        patch_request.require_change_to_server(request)
        if request.cpus:
            each_cpu.examine_patch(request)
        with request.stopwatch.stopped():
            elsewhere = [each for cpu in request.cpus if cpu is not NATIVE for each in _count_on(cpu, request)]
        return _measure_here(request, elsewhere)
    except NothingToMeasure as nothing:
        request.heading.about.update({"Not timed": str(nothing)} if elsewhere else {})
        ending = {"sections": elsewhere} if elsewhere else {"not_measured": str(nothing)}
    except Broken as broken:
        ending = {**dataclasses.asdict(broken), "complete": False}
    return _hand_over(request, patch_building.spinbench_for_report(request), ending)
