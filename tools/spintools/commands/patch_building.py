"""The stage of tools/patch that builds what the rows need, and finds out which machine code has changed."""

import contextlib
import dataclasses
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools.analyse import cpus, files, machine_code, structs
from spintools.analyse.locks import LockFindings, examine_locks
from spintools.analyse.machine_code import CodeChanges, Symbol
from spintools.analyse.traces import Watched
from spintools.build.builds import ENTRY_BYTES, BaseBuild, PatchedBuild, ServerBuild
from spintools.build.installation import find_postgres
from spintools.build.module import ModuleBuild, build_for_sandbox
from spintools.commands import each_cpu
from spintools.commands.patch_request import Request
from spintools.plan import choice, handover, needs, timing
from spintools.plan.choice import LockChoice, NothingToMeasure
from spintools.plan.rows import Row
from spintools.servers.spinbench import spinbench_with
from spintools.system import cache, packages, scratch
from spintools.system.console import EXIT_ERROR, Failure, as_text, say, some_of
from spintools.system.memory import Memory
from spintools.system.processes import capture, in_parallel

_MOST_CHANGED_FUNCTIONS = 1000

# For a few clusters at a time, and the extension's builds.
_LEAST_SCRATCH_BYTES = 400 * 10**6


@dataclass(frozen=True)
class Built:
    locks: LockFindings
    lock_choice: LockChoice
    servers: list[ServerBuild]  # the base's, and each version's if the rows need them
    code: list[CodeChanges]  # of those versions
    modules: list[ModuleBuild]  # for each of the servers
    lock_copies: list[Path]  # objects with every side's locks, for one server

    def symbols(self) -> list[Symbol]:
        return sorted({symbol for each in self.code for symbol in each.symbols})

    def changed_functions(self) -> list[str]:
        return list(dict.fromkeys([*sorted(self.locks.changed_functions), *(each.name for each in self.symbols())]))

    def watched(self) -> list[Watched]:
        """The changed functions, for a trace of each server."""
        return [Watched(), *(Watched({each.name for each in code.symbols}, code.holders) for code in self.code)]

    def hides_sleeps(self) -> bool:
        return "HAVE_S_LOCK_CALL" in self.locks.forgone and "s_lock" in self.locks.changed


def require_room(request: Request, rows: Sequence[Row], builds: Sequence[ServerBuild] = ()) -> None:
    """In the time budget, in memory and on disk."""
    timing.check_time_budget(request.options, rows, request.side_count)
    needs.require_memory(request.options, rows, request.side_count)
    room = {
        cache.folder(): ENTRY_BYTES * sum(not build.source.exists() for build in builds),
        scratch.folder(): max(needs.disk_bytes(request.options, rows, request.side_count), _LEAST_SCRATCH_BYTES),
    }
    cache.require_room(room, "SPINLOCK_CACHE and TMPDIR choose other disks, and --instances and --scale need less")


def _module(build: ServerBuild, locks: LockFindings, request: Request) -> ModuleBuild:
    module = build.module([f"FORGONE_FACTS={' '.join(locks.forgone)}"])
    own = [f"CUSTOM_PATH={request.named.c_file.absolute()}"] if request.named.c_file else []
    return dataclasses.replace(module, variables=[*module.variables, *own])


def _build_base(base: BaseBuild, locks: LockFindings, request: Request) -> ModuleBuild:
    """With that there is a spinbench, which checks the values of its options before more time is spent."""
    if request.named.c_file:
        locks.codes[0].check_path_file(request.named.c_file)
    if not base.is_built():
        locks.codes[0].check_module()
        say(f"building the base, which takes some minutes, as the cache has none with these options: {base.folder}")
    base.build()
    module = _module(base, locks, request)
    if not module.toolchain.triple:
        plan, words = {"inputs": request.options.inputs()}, ["patch", "--dry-run", *request.options.for_spinbench]
        if (check := capture(spinbench_with(plan, module.folder / "client", *words))).returncode != 0:
            sys.stderr.write(as_text(check.stderr))
            sys.exit(EXIT_ERROR)
    return module


def _build_patched(patched: Sequence[PatchedBuild], locks: LockFindings, why: str) -> None:
    for build, code in zip(patched, locks.codes[1:]):
        if not build.is_built():
            if build.starts_afresh():
                code.check_module()
            extent = "in full, as its configuration differs" if build.starts_afresh() else "from a copy of the base's"
            say(f"building {build.name} {extent}, because {why}")
        build.build()


def _changed_code(base: BaseBuild, build: PatchedBuild, locks: LockFindings) -> CodeChanges:
    # A lock's header changes all the lock's users, and the lock's own rows stand for them.
    sources = build.change.paths()
    only_own = bool(locks.changed) and files.changes_a_header(files.lock_code(sources))

    def compare() -> CodeChanges:
        code = machine_code.changes_in_server(base, build, sources, only_own)
        return dataclasses.replace(code, structs=structs.changed_structs(base, build, code.objects()))

    return Memory(build.folder).recall(("code", only_own), compare)


def _require_changed_code(request: Request, prepared: each_cpu.Prepared, is_linked_differently: bool = False) -> None:
    """For a patch that changes no function on this kind of CPU.  It may do so on another."""
    paths = request.changed_paths()
    if not files.lock_code(paths) and not request.cpus:
        each_cpu.examine_patch(request, prepared)
    if is_linked_differently:
        return
    if uncompared := files.not_compared(paths):
        request.heading.about["Not examined"] = f"{some_of(uncompared)}; the server's own machine code is the same"
        return
    here = request.build_options.toolchain.architecture
    if others := [cpu for cpu in cpus.with_changed_code(request.heading.cpu_notes) if cpu != here]:
        command = shlex.join([*request.heading.command, "--arch", ",".join(others)])
        raise NothingToMeasure(
            f"The patch changes the code for {some_of(others)} only, as shown below; for {here} the server compiles "
            f"to the same machine code. To count and simulate it on {some_of(others)}, run: {command}"
        )
    raise NothingToMeasure(
        f"The patch changes {some_of(paths)}, but the server compiles to the same machine code for "
        f"{here}. So the change is compiled out for that CPU or these options, "
        "or alters only comments. If it has to be switched on, use --configure or --cflags."
    )


def _describe(built: Built, request: Request) -> None:
    heading = request.heading
    if with_code := {machine_code.source_of(symbol.object_file) for symbol in built.symbols()}:
        heading.about["Changes"] = request.describe_changes(with_code)
    heading.more["changed_functions"] = built.changed_functions()[:_MOST_CHANGED_FUNCTIONS]
    if not_examined := sum(each.objects_not_examined for each in built.code):
        heading.about["Not examined"] = f"{not_examined} further object files differ"
    if changes := list(dict.fromkeys(change for each in built.code for change in each.structs)):
        heading.about["Structs"] = some_of(changes, 3)


def _lock_copies(locks: LockFindings, rows: Sequence[Row], request: Request) -> list[Path]:
    codes = {"base": locks.codes[0], "control": locks.codes[0]}
    codes.update({f"patched{number}": code for number, code in enumerate(locks.codes[1:], 1)})
    layouts = 1 if request.options.counts_only else choice.LOCK_LAYOUTS

    def make(kind: str) -> list[Path]:
        role, _, lock = kind.partition("_")
        return codes[role].make_kinds(kind, lock, layouts, request.options.layout_seed)

    kinds = [kind for row in rows if row.is_in_one_server for kind in handover.lock_copies(row, request.side_count)]
    return [file for objects in in_parallel(make, dict.fromkeys(kinds)) for file in objects]


def build(request: Request) -> Built:
    with request.stopwatch.stopped(), contextlib.ExitStack() as held:
        packages.need_compiler()
        request.build_options.toolchain.need_binutils()
        base = BaseBuild(request.changes[0].base, request.build_options)
        versions = request.builds_on(base, held)
        require_room(request, request.named.paths + request.named.pgbench, [base, *versions])
        for each in (base, *versions):
            each.prepare()
        paths = request.changed_paths()
        if files.lock_code(paths) and not request.cpus:
            each_cpu.examine_patch(request, (base, versions))

        locks = examine_locks(base, versions)
        lock_choice = choice.choose_lock_rows(
            request.options, request.named, locks, files.in_the_server(paths), request.settings_differ
        )
        require_room(request, lock_choice.rows + request.named.paths + request.named.pgbench)
        patched = versions if lock_choice.why_patched_servers else []
        is_compiled_out = bool(patched) and all(machine_code.has_same_source(base, each) for each in patched)
        if is_compiled_out and not locks.changed:
            _require_changed_code(request, (base, versions))

        modules = [_build_base(base, locks, request)]
        _build_patched(patched, locks, lock_choice.why_patched_servers)
        code = [_changed_code(base, each, locks) for each in patched]
        if patched and not (is_compiled_out or locks.changed or any(each.symbols for each in code)):
            is_linked_differently = any(base.link_recipe().words != each.link_recipe().words for each in patched)
            _require_changed_code(request, (base, versions), is_linked_differently)
        modules += [_module(each, locks, request) for each in patched]
        built = Built(
            locks, lock_choice, [base, *patched], code, modules, _lock_copies(locks, lock_choice.rows, request)
        )
        _describe(built, request)
        return built


def spinbench_for_report(request: Request) -> Path:
    """Its folder, for a run that has ended early.  Any PostgreSQL will do, so the base is built as a last resort."""
    packages.need_compiler()
    base = BaseBuild(request.changes[0].base, request.build_options)
    with base.entry.filling(base.name):
        if not base.is_built():
            with contextlib.suppress(Failure):
                return build_for_sandbox(find_postgres()).folder / "client"
        base.prepare()
        base.build()
    return base.module(["FORGONE_FACTS="]).folder / "client"
