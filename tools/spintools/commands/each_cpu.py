"""The stage that looks at the code of a patch or a lock on each kind of CPU, with cross compilers and no server."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Callable, Optional

from spintools.analyse import cpus
from spintools.analyse.ordering_text import Note
from spintools.build.builds import BaseBuild, HeadersBuild, PatchedBuild
from spintools.build.module import ModuleBuild
from spintools.build.toolchain import CPUS, NATIVE, Toolchain, toolchain_for
from spintools.commands.patch_request import Request
from spintools.plan import blame
from spintools.system.console import Failure, say, without_paths
from spintools.system.memory import Memory
from spintools.system.processes import in_parallel

Prepared = tuple[BaseBuild, Sequence[PatchedBuild]]


def _examine(asked_for: Sequence[Toolchain], notes_for: Callable[[Toolchain], list[Note]]) -> list[Note]:
    """For the CPUs that were asked for, or else all."""
    missing: dict[Toolchain, Failure] = {}
    toolchains = asked_for or [toolchain_for(name) for name in CPUS]

    def notes_or_why_none(toolchain: Toolchain) -> list[Note]:
        try:
            if toolchain in missing:
                raise missing[toolchain]
            return notes_for(toolchain)
        except Failure as failure:
            why = without_paths(" ".join(str(failure).splitlines()[:2]))
            return [Note(toolchain.architecture, "unchecked", f"Not checked: {why}")]

    for toolchain in toolchains:
        try:
            toolchain.need_all()
        except Failure as failure:
            if asked_for:
                raise
            missing[toolchain] = failure
    say(f"checking the code for {', '.join(each.architecture for each in toolchains)}")
    return [note for notes in in_parallel(notes_or_why_none, toolchains, len(toolchains)) for note in notes]


def _notes_on(base: BaseBuild, versions: Sequence[PatchedBuild]) -> list[Note]:
    def examine() -> list[Note]:
        for each in versions:
            each.prepare()
        return cpus.examine(base, versions)

    base.prepare()
    return Memory(base.folder).recall([(each.key, each.name) for each in versions], examine)


def examine_patch(request: Request, here: Optional[Prepared] = None) -> None:
    """Adds its notes to the report.  This machine's code, if it is prepared "here", is measured and needs no diff."""

    def notes_for(toolchain: Toolchain) -> list[Note]:
        if toolchain is NATIVE and here:
            return [note for note in _notes_on(*here) if note.kind != "code"]
        base = HeadersBuild(request.changes[0].base, request.build_options.for_toolchain(toolchain, bool(request.cpus)))
        with contextlib.ExitStack() as held:
            return _notes_on(base, request.builds_on(base, held))

    with request.stopwatch.stopped():
        request.heading.cpu_notes += _examine(request.cpus, notes_for)
    blame.raise_if_wrong_on_some_cpu(request.heading.cpu_notes, "the patch")


def examine_own_lock(header: Path, build: ModuleBuild) -> list[Note]:
    return _examine([], lambda toolchain: cpus.examine_own_lock(header, toolchain, build))
