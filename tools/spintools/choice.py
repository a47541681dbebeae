"""Chooses what to measure for a patch, and how.  It goes by facts that others have found out, and runs nothing."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from spintools import rows
from spintools.plan import Question
from spintools.rows import PathRow

_LOCK_CODE = re.compile(
    r"src/include/(storage/(s_lock|spin)\.h|port/atomics(\.h|/.*))|src/backend/storage/lmgr/(s_lock|lwlock)\.c"
)
_BEHIND_THE_LOCKS = re.compile(r"/(s_lock|lwlock|pgsleep|posix_sema)\.c$")
_NOT_IN_THE_SERVER = re.compile(r"(doc|src/test|src/tools)/.*|.*README.*|.*\.md|\..*")
_OF_MESON = re.compile(r"(.*/)?meson(\.build|_options\.txt|\.options)")
_OF_AUTOCONF = re.compile(r"configure\.(ac|in)|aclocal\.m4|config/.*\.m4")
_OF_MAKE = re.compile(r"configure|.*[Mm]akefile.*|.*\.mk")
_COMPARED = re.compile(r"(src/(backend|common|include|pl/plpgsql|port|timezone)|contrib/pg_stat_statements)/.*\.[chyl]")

QUEUE_OBJECTS = [f"src/backend/storage/ipc/{name}.o" for name in ("shm_mq", "latch", "waiteventset")]

# An LWLock runs s_lock.c only when two processes meet at its wait list, which these rows do most.
_FIGHT_OVER_A_WAIT_LIST = ("lw_read_50", "lw_short", "lw_crowded")

# Two pairs of the base's instances.
_INSTANCES_FOR_A_CONTROL = 4

# Each has two rows.  There may be two more where it takes them to run every changed function.
_MOST_PATHS = 4

# A path that runs the changed code this much less often than the heaviest one would only dilute it.
_LEAST_WEIGHT = 0.05

# The names of functions that size or set up shared memory, or that run only when processes get in each other's way.
_UNTRACEABLE = re.compile(
    "Shmem|Init|Size|Startup|Create|Wait|Sleep|Wake|Queue|Dequeue|Group|DeadLock|Spin|Delay|Backoff|Conflict",
    re.IGNORECASE,
)

# The first pattern that an object file's name matches gives its paths.
_SUBSYSTEMS = {
    "storage/buffer/freelist": "buffer_evict buffer_extend",
    "storage/buffer/": "buffer_resident buffer_exclusive buffer_shared buffer_evict",
    "transam/xlog(insert)?\\.": "wal_insert wal_flush",
    "lmgr/(lwlock|s_lock|spin)|port/.*sema": "buffer_resident wal_insert snapshot lock_weak_many",
    "lmgr/(lock|lmgr|deadlock)": "lock_weak_many lock_queue lock_weak lock_strong",
    "lmgr/proc": "lock_queue snapshot_commits lock_weak lock_strong",
    "procarray|varsup|snapmgr|transam/xact": "snapshot_commits xact_commit snapshot",
    "multixact": "multixact",
    "clog|slru": "xact_status xact_commit multixact",
    "sinval": "invalidation",
    "dynahash": "buffer_evict lock_weak_many",
    "pg_stat_statements": "stat_statements",
}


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


def not_compared(paths: Collection[str]) -> list[str]:
    """The changed files that cannot show in the machine code that we compare, such as SQL or a client's source."""
    return [path for path in in_the_server(paths) if not (_COMPARED.fullmatch(path) or _OF_MAKE.fullmatch(path))]


def lock_code(paths: Collection[str]) -> list[str]:
    return [path for path in paths if _LOCK_CODE.fullmatch(path)]


def beyond_lock_code(paths: Collection[str]) -> list[str]:
    """A change to any of these cannot run inside the base's server."""
    return [path for path in in_the_server(paths) if not _LOCK_CODE.fullmatch(path)]


def may_change_locks(paths: Collection[str]) -> bool:
    """Only a patch to other C files alone cannot."""
    return any(not path.endswith(".c") or _BEHIND_THE_LOCKS.search(path) for path in in_the_server(paths))


def runs_in_a_ring(function: str) -> bool:
    return bool(re.search("shm_mq|Latch|WaitEventSetWait|latch_", function))


def may_change_queues(paths: Collection[str]) -> bool:
    return any(re.search(r"/(shm_mq|latch|waiteventset)\.[ch]$|storage/ipc/Makefile$", path) for path in paths)


def changes_a_header(paths: Collection[str]) -> bool:
    return any(path.endswith(".h") for path in in_the_server(paths))


@dataclass(frozen=True)
class Wishes:
    """What the user's options say about the rows."""

    instances: int
    own_workload: bool = False
    own_workers: bool = False


def default_lock_rows(subjects: Sequence[str], paths: Collection[str], wishes: Wishes) -> list[Question]:
    if wishes.own_workload:
        return [rows.as_given(subject) for subject in subjects]

    every_row = [row for subject in subjects for row in rows.LOCK_ROWS[subject]]
    if all(path.endswith("/s_lock.c") for path in in_the_server(paths)):
        every_row = [
            row for row in every_row if row.name in _FIGHT_OVER_A_WAIT_LIST or rows.subject_of(row) != "lwlock"
        ]

    # A crowded row only repeats another at more workers, which --workers decides.
    return [row for row in every_row if not (row.name.endswith("_crowded") and wishes.own_workers)]


def lock_questions(chosen: Sequence[Question], versions: int, two_servers: bool, wishes: Wishes) -> list[Question]:
    """Each lock's rows are followed by a control.  Code layout shows most with no work, so that repeats its first."""
    questions = []
    for subject in dict.fromkeys(map(rows.subject_of, chosen)):
        own = [row for row in chosen if rows.subject_of(row) == subject]
        on_two = two_servers or subject == "ring"
        if not on_two or wishes.instances >= _INSTANCES_FOR_A_CONTROL:
            own.append(rows.lock_control(own[0]))
        questions += [rows.with_sides(row, versions, on_two) for row in own]
    return questions


def path_questions(chosen: Sequence[PathRow], versions: int, wishes: Wishes) -> list[Question]:
    questions = [rows.path_question(path, versions) for path in chosen]
    if questions and wishes.instances >= _INSTANCES_FOR_A_CONTROL:
        questions.append(rows.path_control(questions[0]))
    return questions


@dataclass(frozen=True)
class Symbol:
    """A function or a variable whose machine code has changed."""

    name: str
    object_file: str
    is_function: bool = True


def _subsystem_paths(symbol: Symbol) -> list[str]:
    """For a change that no trace can show: to a size, to start-up, or to code that runs only in a rare wait."""
    if symbol.is_function and not _UNTRACEABLE.search(symbol.name):
        return []
    return next((names.split() for place, names in _SUBSYSTEMS.items() if re.search(place, symbol.object_file)), [])


@dataclass(frozen=True)
class PathChoice:
    chosen: list[str]
    left_out: list[str]  # these run changed code too


def choose_paths(changed: Collection[Symbol], calls: Mapping[str, Mapping[str, float]]) -> PathChoice:
    """Picks the paths in which the change weighs most.  "calls" has each path's calls of each function in a second.

    First come the paths that it takes to run every changed function, each in a path that runs it about as often as
    any does.  Then come those that run the changed code most, and then those of a subsystem whose change has no trace.
    """
    names = {symbol.name for symbol in changed}
    seen = {path: {name: rate for name, rate in rates.items() if name in names} for path, rates in calls.items()}
    weight = {path: sum(rates.values()) for path, rates in seen.items() if rates}
    most = {name: max(rates.get(name, 0) for rates in seen.values()) for name in names} if seen else {}
    runs_well = {path: {name for name, rate in seen[path].items() if rate >= most[name] / 3} for path in weight}

    needed: list[str] = []
    while uncovered := set().union(*runs_well.values()) - set().union(*(runs_well[path] for path in needed)):
        needed.append(max(weight, key=lambda path: (len(runs_well[path] & uncovered), weight[path])))
    by_weight = sorted(weight, key=lambda path: -weight[path])
    weighty = [path for path in by_weight if weight[path] >= weight[by_weight[0]] * _LEAST_WEIGHT]
    untraced = [path for each in changed if not most.get(each.name) for path in _subsystem_paths(each) if path in calls]

    room = max(_MOST_PATHS, min(len(needed), _MOST_PATHS + 2))
    chosen = list(dict.fromkeys([*needed, *untraced[:2], *weighty, *untraced]))[:room]
    left_out = [path for path in dict.fromkeys([*by_weight, *untraced]) if path not in chosen]
    return PathChoice([path for path in calls if path in chosen], left_out)
