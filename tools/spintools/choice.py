"""Chooses what to measure for a patch, and how.  It goes by facts that others have found out, and runs nothing."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from spintools.plan import Question

_LOCK_CODE = re.compile(
    r"src/include/(storage/(s_lock|spin)\.h|port/atomics(\.h|/.*))|src/backend/storage/lmgr/(s_lock|lwlock)\.c"
)
_NOT_IN_THE_SERVER = re.compile(r"(doc|src/test|src/tools)/.*|.*README.*|.*\.md|\..*")
_OF_MESON = re.compile(r"(.*/)?meson(\.build|_options\.txt|\.options)")
_OF_AUTOCONF = re.compile(r"configure\.(ac|in)|aclocal\.m4|config/.*\.m4")
_OF_MAKE = re.compile(r"configure|.*[Mm]akefile.*|.*\.mk")

QUEUE_OBJECTS = [f"src/backend/storage/ipc/{name}.o" for name in ("shm_mq", "latch", "waiteventset")]

# Two pairs of the base's instances.
_INSTANCES_FOR_A_CONTROL = 4


def without_effect(paths: Collection[str]) -> dict[str, str]:
    """The changed files that are meant to shape the build but cannot, each with the reason."""
    reasons = {}
    for path in paths:
        if _OF_AUTOCONF.fullmatch(path) and "configure" not in paths:
            reasons[path] = "configure is unchanged; run autoconf"
        elif _OF_MESON.fullmatch(path) and not any(map(_OF_MAKE.fullmatch, paths)):
            reasons[path] = "servers are built with make"
    return reasons


def in_the_server(paths: Collection[str]) -> list[str]:
    ignored = (_NOT_IN_THE_SERVER, _OF_MESON, _OF_AUTOCONF)
    return [path for path in paths if not any(pattern.fullmatch(path) for pattern in ignored)]


def beyond_lock_code(paths: Collection[str]) -> list[str]:
    """A change to any of these cannot run inside the base's server."""
    return [path for path in in_the_server(paths) if not _LOCK_CODE.fullmatch(path)]


def may_change_queues(paths: Collection[str]) -> bool:
    return any(re.search(r"/(shm_mq|latch|waiteventset)\.[ch]$|storage/ipc/Makefile$", path) for path in paths)


@dataclass(frozen=True)
class _Workload:
    title: str
    fields: str
    counts: Sequence[str]

    # It repeats another workload at a count of ours, so --workers leaves it out.
    only_a_count: bool = False


@dataclass(frozen=True)
class _Subject:
    title: str
    lock: str
    workloads: Sequence[_Workload]


_NO_WORK = "hold_ns=0 think_ns=0"
_LONG_HOLDS = "hold_ns=3000 think_ns=1000"

_SUBJECTS = {
    "s_lock": _Subject(
        "Spinlock",
        "s_lock",
        [
            _Workload("uncontended", _NO_WORK, ["alone"]),
            _Workload("no work", _NO_WORK, ["all_cpus"]),
            _Workload("short holds", "", ["all_cpus"]),
            _Workload("long holds", _LONG_HOLDS, ["all_cpus"]),
            _Workload("oversubscribed", "", ["crowded"], only_a_count=True),
            _Workload("holders sleep", "stall=sleep", ["all_cpus"]),
            _Workload("holders yield", "stall=yield", ["crowded"]),
        ],
    ),
    "lwlock": _Subject(
        "LWLock",
        "lwlock",
        [
            _Workload("uncontended, exclusive", _NO_WORK, ["alone"]),
            _Workload("uncontended, shared", f"{_NO_WORK} shared_pct=100", ["alone"]),
            _Workload("readers only", "hold_ns=0 think_ns=20 shared_pct=100", ["all_cpus"]),
            _Workload("90% readers", "shared_pct=90", ["all_cpus"]),
            _Workload("half readers", "shared_pct=50", ["all_cpus"]),
            _Workload("writers only, short holds", "", ["all_cpus"]),
            _Workload("writers only, long holds", _LONG_HOLDS, ["all_cpus"]),
            _Workload("oversubscribed", "shared_pct=50", ["crowded"], only_a_count=True),
            _Workload("holders sleep", "shared_pct=50 stall=sleep", ["all_cpus"]),
        ],
    ),
    "ring": _Subject(
        "Ring of queues",
        "s_lock",
        [
            _Workload("kept full", "pattern=pipelined", ["alone", "all_cpus"]),
            _Workload("one message", "pattern=ring", ["alone", "all_cpus"]),
        ],
    ),
}

RECIPES = {
    "read-only": Question("pgbench, read-only", pgbench=["--builtin=select-only"]),
    "track-planning": Question(
        "pgbench, read-only with pg_stat_statements.track_planning",
        pgbench=["--builtin=select-only"],
        server_options="-c pg_stat_statements.track=top -c pg_stat_statements.track_planning=on",
    ),
    "tpcb-like": Question("pgbench, tpcb-like", pgbench=["--builtin=tpcb-like"]),
}


@dataclass(frozen=True)
class Wishes:
    """What the user's options say about the rows."""

    instances: int
    own_workload: bool = False
    own_workers: bool = False


def lock_questions(subjects: Sequence[str], two_servers: bool, wishes: Wishes) -> list[Question]:
    """In one server the module holds each lock three times, as base_X, patched_X and control_X."""
    questions = []
    for subject in (_SUBJECTS[name] for name in subjects):
        base, patched, control = (
            subject.lock if two_servers else f"{r}_{subject.lock}" for r in ("base", "patched", "control")
        )
        workloads = [_Workload("as given", "", ["all_cpus"])] if wishes.own_workload else subject.workloads
        questions += [
            Question(f"{subject.title}, {each.title}", base, patched, each.fields, each.counts, two_servers=two_servers)
            for each in workloads
            if not (each.only_a_count and wishes.own_workers)
        ]

        # Code layout shows most with no work, which the first workload has.
        if not two_servers or wishes.instances >= _INSTANCES_FOR_A_CONTROL:
            title = f"{subject.title}, control: the base against a copy of itself"
            questions.append(
                Question(title, base, control, workloads[0].fields, ["alone", "all_cpus"], True, two_servers)
            )
    return questions
