"""The folder that outlives a run, and the builds that are kept in it.

An entry is a folder in "builds".  Entries are made and removed only under one lock on "builds".  An entry that
lacks the file "complete" is the lock holder's work in progress, or else was abandoned.  A run holds a shared lock
on each entry that it uses, which keeps others from removing it.
"""

import contextlib
import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from spintools.console import Failure, say
from spintools.processes import run

LIMIT_BYTES = 5 * 10**9


def short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def folder() -> Path:
    """It is not under $HOME, which the user that runs the servers may be unable to enter."""
    name = os.environ.get("SPINLOCK_CACHE") or f"/var/tmp/test_spinlock_contention-{os.geteuid()}"
    if not re.fullmatch(r"/[\w./-]*", name, re.ASCII):
        raise Failure(f"SPINLOCK_CACHE must be an absolute path of letters, digits and _./-, not: {name}")
    path = Path(name)
    path.mkdir(parents=True, exist_ok=True)
    if path.is_symlink() or path.stat().st_uid != os.geteuid():
        raise Failure(f"the cache {path} is not a folder of yours; set SPINLOCK_CACHE")
    return path


def builds_folder() -> Path:
    path = folder() / "builds"
    path.mkdir(exist_ok=True)
    return path


def is_complete(entry: Path) -> bool:
    return (entry / "complete").exists()


def keep(entry: Path) -> None:
    """Marks an entry as complete, as the latest to be used, and as in use until we exit."""
    (entry / "complete").touch()
    fcntl.flock(os.open(entry, os.O_RDONLY), fcntl.LOCK_SH)


def _remove_unless_in_use(entry: Path) -> bool:
    lock = os.open(entry, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        (entry / "complete").unlink(missing_ok=True)
        shutil.rmtree(entry)
        return True
    except BlockingIOError:
        return False
    finally:
        os.close(lock)


def _remove_unfinished() -> None:
    for entry in builds_folder().iterdir():
        if not is_complete(entry):
            shutil.rmtree(entry, ignore_errors=True)


def trim(limit_bytes: int) -> int:
    """Removes the entries that have gone unused for longest, and returns the bytes that frees."""
    entries = sorted(filter(is_complete, builds_folder().iterdir()), key=lambda e: (e / "complete").stat().st_mtime)
    sizes = {entry: 1024 * int(run(["du", "-sk", entry]).split()[0]) for entry in entries}
    freed = 0
    for entry in entries:
        if sum(sizes.values()) - freed > limit_bytes and _remove_unless_in_use(entry):
            freed += sizes[entry]
    return freed


@contextlib.contextmanager
def locked() -> Iterator[None]:
    lock = os.open(builds_folder(), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        say("waiting for another run to finish building")
        fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        _remove_unfinished()
        before = set(builds_folder().iterdir())
        yield
        if set(filter(is_complete, builds_folder().iterdir())) - before:
            trim(LIMIT_BYTES)
    finally:
        _remove_unfinished()
        os.close(lock)


def require_room(needs: dict[Path, int], advice: str) -> None:
    """Takes the bytes that are about to be written under each folder.  Folders may share a disk."""
    for path in needs:
        needed = sum(size for other, size in needs.items() if other.stat().st_dev == path.stat().st_dev)
        free = shutil.disk_usage(path).free
        if free < needed:
            raise Failure(f"this needs about {needed / 1e9:.1f} GB in {path}, which has {free / 1e9:.1f} GB; {advice}")
