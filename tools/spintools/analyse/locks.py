"""What the versions of a patch do to the machine code of the locks and of the ring."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from spintools.analyse import files, machine_code
from spintools.analyse.harness import forgone_facts
from spintools.analyse.lock_copies import LOCK_OBJECTS, LOCKS, LockCode
from spintools.build.builds import BaseBuild, PatchedBuild
from spintools.system.processes import in_parallel

_QUEUE_OBJECTS = [f"src/backend/storage/ipc/{name}.o" for name in ("shm_mq", "latch", "waiteventset")]
_RUNS_IN_A_RING = re.compile("shm_mq|Latch|WaitEventSetWait|latch_")


@dataclass(frozen=True)
class LockFindings:
    codes: list[LockCode]  # the base's, and then each version's
    forgone: list[str]  # see LockCode
    changed: list[str]  # the locks, and the ring, whose timed code some version changes
    why_two_servers: str  # empty if the versions' locks can take turns inside the base's server
    timed_functions: set[str]  # that the rows of those run
    changed_functions: set[str]  # in the lock code's own files


def _why_two_servers(base: LockCode, version: PatchedBuild, code: LockCode) -> str:
    if beyond := files.beyond_lock_code(version.change.paths()):
        return f"the patch changes {beyond[0]}, beyond the lock code"
    if base.shapes() != code.shapes():
        return "the patch changes the size of a shared struct"
    if base.start_up_variables() != code.start_up_variables():
        return "the patch changes the variables that lwlock.c sets up at start-up"
    return ""


def _changed_locks(codes: Sequence[LockCode]) -> list[str]:
    timed = in_parallel(lambda job: job[0].timed_code(job[1]), [(code, lock) for lock in LOCKS for code in codes])
    return [lock for n, lock in enumerate(LOCKS) if len(set(timed[n * len(codes) : (n + 1) * len(codes)])) > 1]


def _changed_in_lock_files(base: BaseBuild, version: PatchedBuild) -> set[str]:
    """A lock's header reaches all its users, and the lock's own rows stand for them."""
    paths = version.change.paths()
    in_lwlock = [each for each in LOCK_OBJECTS if "lwlock" in each and machine_code.source_of(each) in paths]
    objects = in_lwlock if files.changes_a_header(paths) else LOCK_OBJECTS
    changed = machine_code.changed_symbols(base, version, objects, *machine_code.NO_INLINING)
    return {each.name for each in changed if each.is_function}


def examine_locks(base: BaseBuild, versions: Sequence[PatchedBuild]) -> LockFindings:
    """The builds need only be prepared."""
    codes = in_parallel(LockCode, [base, *versions])
    forgone = forgone_facts([code.facts for code in codes], lambda: in_parallel(LockCode.spins_getter, codes))
    codes = [LockCode(code.build, forgone) for code in codes] if forgone else codes
    locks = _changed_locks(codes) if any(files.may_change_locks(each.change.paths()) for each in versions) else []
    reasons = (_why_two_servers(codes[0], version, code) for version, code in zip(versions, codes[1:]))
    timed = in_parallel(lambda job: job[0].timed_functions(job[1]), [(c, lock) for lock in locks for c in codes[1:]])
    in_queues = [
        symbol.name
        for version in versions
        if files.may_change_queues(version.change.paths())
        for symbol in machine_code.changed_symbols(base, version, _QUEUE_OBJECTS)
    ]
    return LockFindings(
        codes,
        forgone,
        [*locks, "ring"] if in_queues else locks,
        next(filter(None, reasons), ""),
        set(filter(_RUNS_IN_A_RING.search, in_queues)).union(*timed),
        {name for version in versions if locks for name in _changed_in_lock_files(base, version)},
    )
