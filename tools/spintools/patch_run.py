"""From the versions of a patch to spinbench's report: builds, changed code, rows, counts, and timing."""

import dataclasses
import platform
import random
from collections.abc import Sequence
from pathlib import Path

from spintools import cache, choice, counts, machine_code, packages, rows, scratch, spinbench_options
from spintools.builds import ENTRY_BYTES, BaseBuild, BuildOptions, PatchedBuild, ServerBuild
from spintools.cluster import LOG_NAME
from spintools.console import Failure, say, some_of, without_paths
from spintools.intake.change import Change
from spintools.lock_copies import LAYOUTS, LOCK_OBJECTS
from spintools.module import ModuleBuild
from spintools.outcomes import Broken, NothingToMeasure, report_broken, report_nothing
from spintools.patch_request import Request
from spintools.patch_servers import PatchServers
from spintools.plan import Budget, Plan, Question
from spintools.processes import in_parallel, run_in_front
from spintools.rows import PathRow
from spintools.versions import LockFindings, Version, examine_locks

_HOW_TO_SUPPLY = (
    "Supply a workload that runs it: --with my.sql repeats the file's last statement, --with my.c repeats a C function "
    "(see examples/xid_horizon.c), --rows names rows of ours, and --pgbench times the whole server."
)

# For each row, by default.
_SECONDS_IN_ONE_SERVER, _SECONDS_ON_TWO_SERVERS = 5, 7


class PatchRun:
    def __init__(self, request: Request, changes: Sequence[Change]) -> None:
        self.request = request
        self.changes = changes
        self.budget = Budget(request.time_budget)
        self.options = BuildOptions(request.cflags, request.arguments.all("--configure"))
        self.counts_only = request.arguments.has("--counts-only")
        self.layout_seed = int(request.arguments.last("--seed", str(random.randrange(10**9))))
        self.about = self._describe_changes()  # the report's first lines
        self.paths = sorted({path for change in changes for path in change.paths()})

    def _describe_changes(self) -> dict[str, str]:
        about = {"Base": self.changes[0].base.describe()}
        if len(self.changes) > 1 and not any("(" in text for change in self.changes for text in change.sources):
            # With no subjects to quote, they fit on one line.
            about["Patches"] = "; ".join(", ".join(change.sources) or "none" for change in self.changes)
        elif len(self.changes) > 1:
            for number, (name, change) in enumerate(zip(self.request.version_names(), self.changes), 1):
                sources = change.sources or ["none"]
                more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
                about[f"Patch {number}"] = f"{'' if sources[0].startswith(name) else f'{name}, '}{sources[0]}{more}"
        else:
            sources = self.changes[0].sources or ["none"]
            about.update({f"Patch {n}" if len(sources) > 1 else "Patch": text for n, text in enumerate(sources, 1)})
        if paths := sorted({path for change in self.changes for path in change.paths()}):
            hashes = ", ".join(change.identity() for change in self.changes)
            about["Changes"] = f"{some_of(paths)} (hash of the patched files: {hashes})"
        if left_out := [each for change in self.changes for each in change.left_out]:
            about["Left out"] = "; ".join(dict.fromkeys(left_out))
        return about

    def _check_means(self, builds: Sequence[ServerBuild], questions: Sequence[Question]) -> None:
        """This is called again whenever we know more of what will be measured."""
        least = self.request.least_seconds([*questions, *self.request.pgbench])
        if 0 < self.request.time_budget < least and not self.counts_only:
            raise Failure(f"--time-budget is too short: this needs at least {least + 1:.0f} s")
        sizes = dataclasses.replace(self.request.sizes, writes_wal=any(each.is_path for each in questions))
        on_two = self.request.pgbench or any(question.two_servers for question in questions)
        needs = {
            cache.folder(): ENTRY_BYTES * sum(not build.source.exists() for build in builds),
            scratch.folder(): sizes.disk_bytes() if on_two and not self.counts_only else 400 * 10**6,
        }
        cache.require_room(needs, "SPINLOCK_CACHE and TMPDIR choose other disks, and --instances and --scale need less")

    def _lock_questions(self, locks: LockFindings) -> list[Question]:
        wishes, named = self.request.wishes, self.request.named_rows
        chosen = named[0] if named else choice.default_lock_rows(locks.subjects, self.paths, wishes)
        return choice.lock_questions(chosen, len(self.changes), bool(locks.why_two_servers), wishes)

    def _needs_patched_servers(self, locks: LockFindings, lock_questions: Sequence[Question]) -> str:
        """Returns the reason, or nothing."""
        request = self.request
        if any(question.two_servers for question in lock_questions):
            return locks.why_two_servers or "a ring is to run"
        if request.pgbench or request.own_paths or (request.named_rows and request.named_rows[1]):
            return "pgbench is to run" if request.pgbench else "paths are to run"
        if request.named_rows or locks.run_the_whole_change() or (locks.subjects and request.wishes.own_workload):
            return ""
        return locks.why_two_servers or "the rows of the locks do not run all that the patch changes"

    def _build(self, base: BaseBuild, versions: Sequence[Version], locks: LockFindings, why_patched: str) -> None:
        if self.request.own_c_file:
            locks.codes[0].check_path_file(self.request.own_c_file)
        if not base.is_built():
            locks.codes[0].check_module()
            say(f"building the base, which takes some minutes, as the cache has none with these options: {base.entry}")
        base.build()
        for version, code in zip(versions if why_patched else [], locks.codes[1:]):
            if not version.build.is_built():
                afresh = version.build.starts_afresh()
                if afresh:
                    code.check_module()
                extent = "in full, as its configuration differs" if afresh else "from a copy of the base's"
                say(f"building {version.build.name} {extent}, because {why_patched}")
            version.build.build()

    def _find_changed_code(self, base: BaseBuild, versions: Sequence[Version], locks: LockFindings) -> None:
        for version in versions:
            sources = version.change.paths()

            # A lock's header changes all the lock's users, and its own rows stand for them.
            if locks.subjects and choice.changes_a_header(choice.lock_code(sources)):
                objects = machine_code.differing_objects(base, version.build)
                own = [each for each in objects if machine_code.source_of(each) in sources]
                version.changed = machine_code.changed_at_source(base, version.build, own)
            else:
                version.changed, version.objects_not_examined = machine_code.changes_in_server(
                    base, version.build, sources
                )
        linked_alike = all(base.link_recipe().words == each.build.link_recipe().words for each in versions)
        if locks.subjects or any(version.changed for version in versions) or not linked_alike:
            return
        if not (others := choice.not_compared(self.paths)):
            raise NothingToMeasure(
                f"The patch changes {some_of(self.paths)}, but the server compiles to the same machine code on this "
                f"{platform.machine()}. So the change is compiled out for this CPU or these options, "
                "or alters only comments."
            )
        self.about["Not examined"] = f"{some_of(others)}; the server's own machine code is the same"

    def _module(self, build: ServerBuild, locks: LockFindings) -> ModuleBuild:
        module = build.module([f"FORGONE_FACTS={' '.join(locks.forgone)}"])
        own = self.request.own_c_file
        return (
            dataclasses.replace(module, variables=[*module.variables, f"CUSTOM_PATH={own.absolute()}"])
            if own
            else module
        )

    def _lock_copies(self, locks: LockFindings, questions: Sequence[Question]) -> list[Path]:
        """A second copy of the base's lock is the control."""
        codes = {"base": locks.codes[0], "control": locks.codes[0]}
        codes.update({f"patched{number}": code for number, code in enumerate(locks.codes[1:], 1)})
        kinds = dict.fromkeys(side for question in questions if not question.two_servers for side in question.sides)

        def make(kind: str) -> list[Path]:
            role, _, lock = kind.partition("_")
            return codes[role].make_kinds(kind, lock, self.layout_seed)

        return [file for files in in_parallel(make, kinds) for file in files]

    def _choose_paths(
        self, servers: PatchServers, versions: Sequence[Version], locks: LockFindings, lock_rows: Sequence[Question]
    ) -> list[PathRow]:
        """Also notes in the report which changed functions no row runs, and which paths were left out."""
        request = self.request
        named = request.named_rows[1] if request.named_rows else None
        in_lock_rows = locks.timed_functions if lock_rows else set()
        changed = {each for version in versions for each in version.changed if each.name not in in_lock_rows}
        if locks.changed_functions and lock_rows:
            # What the lock's rows run has been inlined into other functions, which are then no reason for a path.
            changed = {s for s in changed if s.name in locks.changed_functions or s.object_file not in LOCK_OBJECTS}
        candidates = list(dict.fromkeys([*(rows.built_in_paths() if named is None else named), *request.own_paths]))
        if locks.subjects and request.wishes.own_workload and named is None:
            candidates = request.own_paths
        calls = servers.trace(candidates) if changed or request.own_paths else {}

        picked = choice.choose_paths(
            sorted(changed, key=lambda each: each.name),
            {n: c for n, c in calls.items() if n not in {p.name for p in request.own_paths}},
        )
        chosen = [p for p in candidates if named is not None or p.name in picked.chosen or p in request.own_paths]
        ran = {name for path in chosen for name in calls.get(path.name, {})}
        if not_run := sorted({each.name for each in changed if each.is_function and each.name not in ran}):
            self.about["Not run"] = (
                f"{some_of(not_run, 6)} (changed, but no row was seen to run {'them' if not_run[1:] else 'it'})"
            )
        if not_examined := sum(version.objects_not_examined for version in versions):
            self.about["Not examined"] = f"{not_examined} further object files differ"
        if picked.left_out and named is None:
            self.about["Other rows"] = f"{some_of(picked.left_out, 5)} also run changed code; see --rows"
        if not chosen and not lock_rows and not request.pgbench:
            names = some_of(sorted({each.name for each in changed}))
            what = f"the machine code of {names}" if changed else "how the server is linked, or files beside it"
            self.about.pop("Not run", None)
            raise NothingToMeasure(f"It changes {what}, which none of our rows runs. {_HOW_TO_SUPPLY}")
        if chosen:
            spinbench_options.check_suits_paths(request.arguments)
        return chosen

    def _count(self, servers: PatchServers, questions: list[Question]) -> list[Question]:
        if self.request.arguments.has("--dry-run"):
            return questions
        try:
            counts.need_valgrind()
            return servers.count(questions)
        except Failure as failure:
            if self.counts_only:
                raise Failure(f"nothing could be counted: {failure}") from None
            say(f"timing goes on without counts: {failure}")
            self.about["No counts"] = without_paths(str(failure).partition(":\n")[0])
            return questions

    def _describe_method(self, locks: LockFindings, questions: Sequence[Question]) -> None:
        ways = []
        if any(question.sides and not question.two_servers for question in questions):
            ways.append(f"the lock code took turns inside one unpatched server, in {LAYOUTS} layouts")
        if self.request.pgbench or any(question.two_servers for question in questions):
            ways.append(f"base and patch were built and took turns, in {self.request.sizes.instances} link orders each")
        if locks.why_two_servers and any(each.two_servers and not each.is_path for each in questions):
            ways[-1] += f", because {locks.why_two_servers}"
        if "HAVE_S_LOCK_CALL" in locks.forgone and "s_lock" in locks.subjects:
            ways.append("one side does not wait in the usual s_lock(), so sleeps are counted on neither")
        self.about["Method"] = "counted under valgrind, and not timed" if self.counts_only else "; ".join(ways)
        self.about["Built with"] = without_paths(" ".join([f"CFLAGS={self.options.cflags}", *self.options.configure]))

    def _set_default_budget(self, questions: Sequence[Question]) -> None:
        """pgbench's rows need so long that they bring their own time."""
        if self.budget.seconds or self.request.pgbench or self.request.sets_own_time():
            return
        each_row = [
            _SECONDS_ON_TWO_SERVERS if question.two_servers else _SECONDS_IN_ONE_SERVER
            for question in questions
            for _ in question.workers
        ]
        per_version = max(70, sum(each_row))
        self.budget.seconds = self.budget.usual(per_version) + per_version / 2 * (len(self.changes) - 1)

    def _measure(self) -> int:
        if not choice.in_the_server(self.paths):
            if not self.paths:
                raise NothingToMeasure("The patched tree is the same as the base.")
            raise NothingToMeasure("The patch changes no file that goes into the server, as built with make.")
        packages.need_compiler()
        packages.need_commands(dict.fromkeys(("objcopy", "objdump", "ld", "nm"), "binutils"))
        if self.counts_only:
            counts.need_valgrind()
        base = BaseBuild(self.changes[0].base, self.options)
        versions = [
            Version(name, change, PatchedBuild(base, change, name if self.changes[1:] else "the patched server"))
            for name, change in zip(self.request.version_names(), self.changes)
        ]
        builds = [base, *(version.build for version in versions)]
        self._check_means(builds, [])

        with self.budget.not_counting(), cache.locked():
            base.prepare()
            for version in versions:
                version.build.prepare()
            locks = examine_locks(base, versions)
            if self.request.arguments.has("--two-servers") and not locks.why_two_servers:
                locks = dataclasses.replace(locks, why_two_servers="it was asked for")
            questions = self._lock_questions(locks)
            why_patched = self._needs_patched_servers(locks, questions)
            if self.request.arguments.has("--profile") and not why_patched:
                raise Failure("--profile needs two servers; add --pgbench or --two-servers")
            self._check_means(builds, questions)
            self._build(base, versions, locks, why_patched)
            if why_patched:
                self._find_changed_code(base, versions, locks)
            modules = [self._module(build, locks) for build in (builds if why_patched else [base])]
            copies = self._lock_copies(locks, questions)

        servers = PatchServers(self.request, versions)
        if copies:
            servers.add_lock_copies(modules[0], copies)
        if why_patched:
            servers.add_patched_servers(modules)
            chosen = self._choose_paths(servers, versions, locks, questions)
            questions += choice.path_questions(chosen, len(versions), self.request.wishes)
            self._check_means(builds, questions)
        questions = self._count(servers, questions)
        self._describe_method(locks, questions)

        changed = locks.changed_functions | {each.name for version in versions for each in version.changed}
        plan = Plan(self.request.command(self.changes[0].base.revision), self.about, log_name=LOG_NAME)
        plan.versions, plan.changed_functions = [version.name for version in versions], sorted(changed)[:1000]
        return self._hand_over(plan, servers, builds, questions)

    def _hand_over(
        self, plan: Plan, servers: PatchServers, builds: Sequence[ServerBuild], questions: list[Question]
    ) -> int:
        connections = []
        if self.counts_only:
            plan.counts_only, plan.questions = True, counts.distinct(questions)
        else:
            plan.questions = questions + self.request.pgbench
            plan.layouts = LAYOUTS if any(each.sides and not each.two_servers for each in questions) else 0
            plan.layout_seed = self.layout_seed
            on_two = self.request.pgbench or any(question.two_servers for question in questions)
            with self.budget.not_counting(), cache.locked():
                binaries = [build.link_orders(self.request.sizes.instances) for build in builds if on_two]
            connections = servers.start(plan.questions, binaries)
            self._set_default_budget(questions)
            plan.seconds_left = self.budget.left()
        return run_in_front([servers.spinbench(), "patch", plan.option(), *connections, *self.request.for_spinbench])

    def carry_out(self) -> int:
        json_file = self.request.arguments.last("--json")
        try:
            return self._measure()
        except NothingToMeasure as nothing:
            return report_nothing(str(nothing), self.about, json_file)
        except Broken as broken:
            return report_broken(broken, self.about, json_file)
