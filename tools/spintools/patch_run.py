"""From a change to spinbench's report: builds, changed code, plan, clusters."""

import json
import platform
import textwrap
from pathlib import Path

from spintools import cache, choice, machine_code, packages, scratch
from spintools.builds import ENTRY_BYTES, BaseBuild, BuildOptions, PatchedBuild, ServerBuild
from spintools.cluster import room_for, start_cluster
from spintools.console import Failure, printable, say, some_of, without_paths
from spintools.instances import SideSetup, Template, connection_options, start_pairs
from spintools.intake.change import Change
from spintools.lock_copies import LOCKS, LockCode, level_harness
from spintools.module import ModuleBuild
from spintools.patch_request import Request
from spintools.plan import Budget, Plan, Question
from spintools.processes import Word, in_parallel, run_in_front

_NO_EFFECT_HERE = "So the change is compiled out for this CPU or these options, or alters only comments."


class _NothingToMeasure(Exception):
    pass


class PatchRun:
    def __init__(self, request: Request, change: Change) -> None:
        self.request = request
        self.change = change
        self.budget = Budget(request.time_budget)
        self.options = BuildOptions(request.cflags, request.arguments.all("--configure"))
        self.subjects: list[str] = []
        self.forgone: list[str] = []

        # Why the locks cannot take turns inside the base's server; empty if they can.
        self.why_two_servers = "it was asked for" if request.arguments.has("--two-servers") else ""
        if beyond := choice.beyond_lock_code(change.paths()):
            self.why_two_servers = self.why_two_servers or f"the patch changes {beyond[0]}, beyond the lock code"

    def _needs_patched_server(self) -> bool:
        return bool(self.why_two_servers or self.request.pgbench)

    def _questions(self) -> list[Question]:
        return (
            choice.lock_questions(self.subjects, bool(self.why_two_servers), self.request.wishes) + self.request.pgbench
        )

    def _check_means(self, builds: list[ServerBuild]) -> None:
        """This is called again whenever we know more of what will be measured."""
        least = self.request.least_seconds(self._questions())
        if 0 < self.request.time_budget < least:
            raise Failure(f"--time-budget is too short: this needs at least {least + 1:.0f} s")
        needs = {
            cache.folder(): ENTRY_BYTES * sum(not build.source.exists() for build in builds),
            scratch.folder(): self.request.sizes.disk_bytes() if self._needs_patched_server() else 100 * 10**6,
        }
        cache.require_room(needs, "SPINLOCK_CACHE and TMPDIR choose other disks, and --instances and --scale need less")

    def _find_subjects(self, base: ServerBuild, patched: ServerBuild) -> tuple[LockCode, LockCode]:
        """Notes the locks whose timed code the patch changes, and whether they can share a server."""
        old, new, self.forgone = level_harness(base, patched)
        code = in_parallel(
            lambda job: job[0].timed_code(job[1]), [(side, lock) for lock in LOCKS for side in (old, new)]
        )
        self.subjects = [lock for lock, one, other in zip(LOCKS, code[::2], code[1::2]) if one != other]
        if choice.may_change_queues(self.change.paths()) and machine_code.changed_symbols(
            base, patched, choice.QUEUE_OBJECTS
        ):
            self.subjects.append("ring")
        if not self.why_two_servers and old.shapes() != new.shapes():
            self.why_two_servers = "the patch changes the size of a shared struct"
        if not self.why_two_servers and old.start_up_variables() != new.start_up_variables():
            self.why_two_servers = "the patch changes the variables that lwlock.c sets up at start-up"
        return old, new

    def _unchanged(self, what: str, conclusion: str = _NO_EFFECT_HERE) -> _NothingToMeasure:
        return _NothingToMeasure(
            f"The patch changes {some_of(self.change.paths())}, but {what} compiles to the same machine code on this "
            f"{platform.machine()}. {conclusion}"
        )

    def _require_something_to_time(self) -> None:
        if not self.subjects and not self.request.pgbench:
            elsewhere = "No row times the rest of the server; --pgbench does."
            locks = "the code of the spinlock and the LWLock"
            raise self._unchanged(locks, elsewhere if self.why_two_servers else _NO_EFFECT_HERE)
        if self.request.arguments.has("--profile") and not self._needs_patched_server():
            raise Failure("--profile needs two servers; add --pgbench or --two-servers")

    def _build_servers(self, base: BaseBuild, patched: PatchedBuild, code: tuple[LockCode, LockCode]) -> None:
        if not base.is_built():
            code[0].check_module()
            say(f"building the base, which takes some minutes, as the cache has none with these options: {base.entry}")
        base.build()
        if not self._needs_patched_server():
            return
        if not patched.is_built():
            if patched.starts_afresh():
                code[1].check_module()
            extent = "in full, as its configuration differs" if patched.starts_afresh() else "from a copy of the base's"
            say(f"building the patched server {extent}, because {self.why_two_servers or 'pgbench is to run'}")
        patched.build()
        if not self.subjects and base.link_recipe().words == patched.link_recipe().words:
            objects = machine_code.differing_objects(base, patched)
            if not any(machine_code.changed_symbols(base, patched, [each]) for each in objects):
                raise self._unchanged("the server")

    def _module(self, build: ServerBuild) -> ModuleBuild:
        return build.module([f"FORGONE_FACTS={' '.join(self.forgone)}"])

    def _start_one_server(self, module: ModuleBuild, kinds: list[Path]) -> tuple[Path, list[str]]:
        (module.folder / "src/locks/kinds.c").touch()
        programs = module.copy(f"LOCK_COPIES={' '.join(map(str, kinds))}").install_in_shadow()
        slots = f"max_worker_processes={room_for(self.request.sizes.workers, 80)}"
        return programs, [f"--dbname={start_cluster(programs, [slots, *self.request.settings]).conninfo}"]

    def _start_two_servers(self, modules: list[ModuleBuild], servers: list[list[Path]]) -> tuple[Path, list[str]]:
        sizes = self.request.sizes
        say(f"starting {2 * sizes.instances} clusters")
        templates = in_parallel(lambda module: Template(module, sizes.scale), modules)
        old, new = (SideSetup([templates[side]], self.request.settings, servers[side]) for side in (0, 1))
        return templates[0].programs, connection_options(list(start_pairs((old, new), sizes)))

    def _about(self) -> dict[str, str]:
        """The report's first lines."""
        sources = self.change.sources or ["none"]
        about = {"Base": self.change.base.describe()}
        about.update({f"Patch {n}" if len(sources) > 1 else "Patch": text for n, text in enumerate(sources, 1)})
        if self.change.files:
            about["Changes"] = f"{some_of(self.change.paths())} (hash of the patched files: {self.change.identity()})"
        if self.change.left_out:
            about["Left out"] = "; ".join(self.change.left_out)
        return about

    def _method(self) -> dict[str, str]:
        orders = self.request.sizes.instances
        way = "both versions of the lock code took turns inside one unpatched server"
        if self.why_two_servers:
            way = f"both servers were built, because {self.why_two_servers}; "
            way += f"each was linked in {orders} orders, to average out code layout"
        elif self.request.pgbench:
            way += f"; pgbench ran on both servers, each in {orders} link orders"
        if "HAVE_S_LOCK_CALL" in self.forgone and "s_lock" in self.subjects:
            way += "; one side does not wait in the usual s_lock(), so sleeps are counted on neither"
        if not self.subjects:
            way += "; the code of the locks themselves is unchanged"
        built_with = " ".join([f"CFLAGS={self.options.cflags}", *self.options.configure])
        return {"Method": way, "Built with": without_paths(built_with)}

    def _measure(self) -> int:
        if not choice.in_the_server(self.change.paths()):
            if not self.change.files:
                raise _NothingToMeasure("The patched tree is the same as the base.")
            raise _NothingToMeasure("The patch changes no file that goes into the server, as built with make.")
        packages.need_compiler()
        packages.need_commands({"objcopy": "binutils", "nm": "binutils"})
        base = BaseBuild(self.change.base, self.options)
        patched = PatchedBuild(base, self.change)
        self._check_means([base, patched])

        with self.budget.not_counting(), cache.locked():
            base.prepare()
            patched.prepare()
            old, new = self._find_subjects(base, patched)
            self._require_something_to_time()
            self._check_means([base, patched])
            self._build_servers(base, patched, (old, new))
            builds: list[ServerBuild] = [base, patched] if self._needs_patched_server() else [base]
            modules = [self._module(build) for build in builds]
            servers = [build.link_orders(self.request.sizes.instances) for build in builds if len(builds) > 1]

            # A second copy of the base's lock is the control.
            roles = {"base": old, "patched": new, "control": old}
            copies = [(role, lock) for lock in self.subjects for role in roles if not self.why_two_servers]
            kinds = in_parallel(lambda copy: roles[copy[0]].make_kind("_".join(copy), copy[1]), copies)

        started = [self._start_two_servers(modules, servers)] if servers else []
        started += [self._start_one_server(modules[0], kinds)] if kinds else []
        if not (self.budget.seconds or self._needs_patched_server() or self.request.sets_own_time()):
            self.budget.seconds = self.budget.usual()
        about = {**self._about(), **self._method()}
        plan = Plan(self.request.command(self.change.base.revision), about, self._questions(), self.budget.left())
        command: list[Word] = [started[0][0] / "spinbench", "patch", plan.option()]
        return run_in_front([*command, *(word for _, words in started for word in words), *self.request.for_spinbench])

    def _report_nothing(self, reason: str) -> None:
        about = {name: printable(text) for name, text in self._about().items()}
        if self.request.arguments.has("--json"):
            result = {"format": "spinbench", "format_version": 1, "complete": True, "sections": []}
            content = json.dumps({**result, "patch": about, "not_measured": printable(reason)}, indent=1)
            Path(self.request.arguments.last("--json")).write_text(content + "\n")
        for line in ["Nothing was measured.", *(f"{name}: {text}" for name, text in about.items()), printable(reason)]:
            print(textwrap.fill(line, 78, break_on_hyphens=False))

    def carry_out(self) -> int:
        try:
            return self._measure()
        except _NothingToMeasure as nothing:
            self._report_nothing(str(nothing))
            return 0
