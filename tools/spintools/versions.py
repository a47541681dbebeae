"""The versions of a patch, and what each does to the machine code of the locks and of the whole server."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

from spintools import choice, machine_code
from spintools.builds import BaseBuild, PatchedBuild
from spintools.choice import Symbol
from spintools.intake.change import Change
from spintools.lock_copies import LOCK_OBJECTS, LOCKS, LockCode, level_harness
from spintools.processes import in_parallel


@dataclass
class Version:
    name: str
    change: Change
    build: PatchedBuild

    # Once the server is built.
    changed: list[Symbol] = field(default_factory=list)
    objects_not_examined: int = 0


@dataclass(frozen=True)
class LockFindings:
    codes: list[LockCode]  # the base's, and then each version's
    forgone: list[str]  # see LockCode
    subjects: list[str]  # the locks, and the ring, whose timed code some version changes
    why_two_servers: str  # empty if the versions' locks can take turns inside the base's server
    timed_functions: set[str]  # that the subjects' rows run
    changed_functions: set[str]  # in the lock code's own files

    def run_the_whole_change(self) -> bool:
        """If so, there is no need to build a patched server."""
        return bool(self.subjects) and not self.why_two_servers and self.changed_functions <= self.timed_functions


def _why_two_servers(base: LockCode, version: Version, code: LockCode) -> str:
    if beyond := choice.beyond_lock_code(version.change.paths()):
        return f"the patch changes {beyond[0]}, beyond the lock code"
    if base.shapes() != code.shapes():
        return "the patch changes the size of a shared struct"
    if base.start_up_variables() != code.start_up_variables():
        return "the patch changes the variables that lwlock.c sets up at start-up"
    return ""


def _changed_locks(codes: Sequence[LockCode]) -> list[str]:
    timed = in_parallel(lambda job: job[0].timed_code(job[1]), [(code, lock) for lock in LOCKS for code in codes])
    return [lock for n, lock in enumerate(LOCKS) if len(set(timed[n * len(codes) : (n + 1) * len(codes)])) > 1]


def examine_locks(base: BaseBuild, versions: Sequence[Version]) -> LockFindings:
    """The builds need only be prepared."""
    codes, forgone = level_harness([base, *(version.build for version in versions)])
    touches_locks = any(choice.may_change_locks(version.change.paths()) for version in versions)
    locks = _changed_locks(codes) if touches_locks else []
    reasons = (_why_two_servers(codes[0], version, code) for version, code in zip(versions, codes[1:]))
    timed = in_parallel(lambda job: job[0].timed_functions(job[1]), [(c, lock) for lock in locks for c in codes[1:]])
    findings = LockFindings(codes, forgone, locks, next(filter(None, reasons), ""), set().union(*timed), set())

    for version in versions:
        paths = version.change.paths()
        if choice.may_change_queues(paths) and (
            in_queues := machine_code.changed_symbols(base, version.build, choice.QUEUE_OBJECTS)
        ):
            findings.timed_functions.update(each.name for each in in_queues if choice.runs_in_a_ring(each.name))
            findings = dataclasses.replace(findings, subjects=[*locks, "ring"])

        # A lock's header reaches all its users, and the lock's own rows stand for them.
        in_lwlock = [each for each in LOCK_OBJECTS if "lwlock" in each and machine_code.source_of(each) in paths]
        if locks:
            objects = in_lwlock if choice.changes_a_header(paths) else LOCK_OBJECTS
            changed = machine_code.changed_symbols(base, version.build, objects, *machine_code.NO_INLINING)
            findings.changed_functions.update(each.name for each in changed if each.is_function)
    return findings
