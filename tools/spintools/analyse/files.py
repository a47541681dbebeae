"""What the names of a patch's files say about the code that it can change."""

import re
from collections.abc import Collection

_LOCK_CODE = re.compile(
    r"src/include/(storage/(s_lock|spin)\.h|port/atomics(\.h|/.*))|src/backend/storage/lmgr/(s_lock|lwlock)\.c"
)
_BEHIND_THE_LOCKS = re.compile(r"/(s_lock|lwlock|pgsleep|posix_sema)\.c$")
_NOT_IN_THE_SERVER = re.compile(r"(doc|src/test|src/tools)/.*|.*README.*|.*\.md|\..*")
_OF_MESON = re.compile(r"(.*/)?meson(\.build|_options\.txt|\.options)")
_OF_AUTOCONF = re.compile(r"configure\.(ac|in)|aclocal\.m4|config/.*\.m4")
_OF_MAKE = re.compile(r"configure|.*[Mm]akefile.*|.*\.mk")
_COMPARED = re.compile(
    r"(src/(backend|common|include|pl/plpgsql|port|timezone)|contrib/pg_stat_statements)/.*\.([chyl]|h\.in)"
)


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
    """A header or a Makefile may reach any code, but of the C files only a few are run by a lock."""
    return any(not path.endswith(".c") or _BEHIND_THE_LOCKS.search(path) for path in in_the_server(paths))


def may_change_queues(paths: Collection[str]) -> bool:
    return any(re.search(r"/(shm_mq|latch|waiteventset)\.[ch]$|storage/ipc/Makefile$", path) for path in paths)


def changes_a_header(paths: Collection[str]) -> bool:
    return any(path.endswith(".h") for path in in_the_server(paths))
