"""The servers of one run of tools/patch: made from the builds, traced, counted, and started for spinbench."""

import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Optional

from spintools import counts
from spintools.cluster import Cluster, path_settings, room_for, statistics_settings
from spintools.console import Failure, say
from spintools.instances import SideSetup, Template, connection_options, start_instances
from spintools.module import ModuleBuild
from spintools.outcomes import Broken, blaming
from spintools.patch_request import Request
from spintools.plan import Question
from spintools.processes import in_parallel
from spintools.rows import PathRow
from spintools.tracing import TracedServer
from spintools.versions import Version

_SETTING_UP = "none yet: the servers were being set up"


class PatchServers:
    def __init__(self, request: Request, versions: Sequence[Version]) -> None:
        self._request = request
        self._versions = versions
        self._with_copies: Optional[Template] = None  # the base's server, whose module has every side's locks
        self._by_side: list[Template] = []  # the base's server, and each version's

    def _side_name(self, version: Version) -> str:
        return version.name if len(self._versions) > 1 else "the patch"

    def spinbench(self) -> Path:
        return (self._with_copies or self._by_side[0]).programs / "spinbench"

    def add_lock_copies(self, module: ModuleBuild, kinds: Sequence[Path]) -> None:
        (module.folder / "src/locks/kinds.c").touch()
        self._with_copies = Template(module.copy(f"LOCK_COPIES={' '.join(map(str, kinds))}"), 0).fill()

    def add_patched_servers(self, modules: Sequence[ModuleBuild]) -> None:
        """The base goes first, and shows how long a sound server takes."""
        self._by_side = in_parallel(lambda module: Template(module, self._request.sizes.scale), modules)
        began_at = time.monotonic()
        self._by_side[0].fill()
        patience = 30 + 10 * (time.monotonic() - began_at)
        if self._request.settings:
            # A mistake in them must not be blamed on the patch.
            self._by_side[0].start_copy(self._request.settings).remove()

        def fill(side: int) -> None:
            template = self._by_side[side]
            with blaming(self._side_name(self._versions[side - 1]), _SETTING_UP, template.log):
                template.fill(patience)

        in_parallel(fill, range(1, len(modules)))

    def _check_on_base(self, path: PathRow) -> None:
        """So that a mistake in the user's own path is not blamed on the patch."""
        cluster = self._by_side[0].start_copy([*path_settings(self._by_side[0].programs), *self._request.settings])
        try:
            cluster.query(TracedServer.query_for(path))
        except Failure as failure:
            raise Failure(f"{path.name} fails on the base too:{str(failure).partition(':')[2]}") from None
        cluster.remove()

    def trace(self, paths: Sequence[PathRow]) -> dict[str, dict[str, float]]:
        """For each path that can run, its calls in a second of each function of the changed files."""
        calls: dict[str, dict[str, float]] = {}

        # pgbench's tables may need more buffers than some paths can work with.
        buffers = [each for each in self._request.sizes.settings() if self._request.pgbench and "buffers" in each]
        for version, template in zip(self._versions, self._by_side[1:]):
            server = TracedServer(version.build, {symbol.object_file for symbol in version.changed}, template)
            side = self._side_name(version)
            with blaming(side, _SETTING_UP, server.cluster.whole_log):
                available = server.start([*buffers, *self._request.settings])
            for path in (path for path in paths if path.in_extension.partition(":")[0] in available):
                try:
                    with blaming(side, f"{path.name}, as it was tried out", server.cluster.whole_log):
                        rates = server.calls_per_second(path)
                except Broken:
                    self._check_on_base(path)
                    raise
                calls[path.name] = {**calls.get(path.name, {}), **rates}
            server.cluster.remove()
        return calls

    def count(self, questions: Sequence[Question]) -> list[Question]:
        """Returns the questions with their counts.  A ring takes a partner, and a row of pgbench has a client."""

        def job_of(question: Question, side: int) -> tuple[Template, counts.Operation]:
            template = self._by_side[side] if question.two_servers else self._with_copies
            assert template is not None
            return template, counts.Operation(question.sides[side], True in modes_of(question))

        def modes_of(question: Question) -> set[bool]:
            return counts.shared_modes(question, self._request.arguments.last("--shared-pct"))

        countable = [q for q in questions if q.sides and not q.control and "pattern=" not in q.fields]
        countable = [q for q in countable if len(modes_of(q)) == 1]
        jobs = list(dict.fromkeys(job_of(each, side) for each in countable for side in range(len(each.sides))))
        templates = list(dict.fromkeys(template for template, _ in jobs))

        def profile_all(template: Template) -> dict[counts.Operation, list[counts.Profile]]:
            operations = [operation for owner, operation in jobs if owner is template]
            cluster = Cluster(template.programs, template.cluster)
            return dict(zip(operations, counts.profile_operations(cluster, operations, self._request.settings)))

        profiles = dict(zip(templates, in_parallel(profile_all, templates)))

        def with_counts(question: Question) -> Question:
            batches = [
                profiles[owner][what] for owner, what in (job_of(question, s) for s in range(len(question.sides)))
            ]
            return dataclasses.replace(question, counted=[counts.summarize(each, batches[0]) for each in batches])

        return [with_counts(question) if question in countable else question for question in questions]

    def _settings_for(self, questions: Sequence[Question]) -> list[str]:
        programs = self._by_side[0].programs
        names = {question.name for question in questions}
        ours: list[str] = []
        if any(question.is_path for question in questions):
            ours = [each for each in path_settings(programs) if each not in statistics_settings(programs)]

        # pgbench needs its tables in memory, and must not have a checkpoint every second if it writes.
        unwanted = ["shared_buffers"] if self._request.pgbench else []
        unwanted += ["max_wal_size", "wal_"] if names & {"tpcb-like", "pgbench"} else []
        ours = [each for each in ours if not each.startswith(tuple(unwanted))]
        ours += statistics_settings(programs) if names & {"track-planning", "stat_statements"} else []
        return [*ours, *self._request.settings]

    def start(self, questions: Sequence[Question], binaries: Sequence[Sequence[Path]]) -> list[str]:
        """Returns spinbench's options for them.  "binaries" are each side's link orders, if two servers are needed."""
        options, sizes = [], self._request.sizes
        if binaries:
            say(f"starting {len(binaries) * sizes.instances} clusters")
            settings = self._settings_for(questions)
            sides = [SideSetup([template], settings, own) for template, own in zip(self._by_side, binaries)]
            options += connection_options(list(start_instances(sides, sizes)))
        if self._with_copies:
            cluster = Cluster(self._with_copies.programs, self._with_copies.cluster)
            cluster.start_with([f"max_worker_processes={room_for(sizes.workers, 80)}", *self._request.settings])
            options.append(f"--dbname={cluster.conninfo}")
        return options
