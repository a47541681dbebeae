"""The folder that outlives a run, and the builds that are kept in it.

An entry is a folder in "builds" that has our mark in it.  Nothing without that mark is ever removed, as the user may
point SPINLOCK_CACHE at a folder with other things.  Each entry has two locks of its own, so that no run waits for a
build that it does not need.  All who use the entry share a lock on its folder, which keeps it from being removed.
Whoever fills it holds a lock on the mark, and adds the file "complete" when done.  That lists the entry's files,
since cleaners of /var/tmp remove old ones, and an entry that has lost any is filled again.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from spintools.system.console import Failure, say
from spintools.system.processes import capture
from spintools.system.scratch import allows_programs

LIMIT_BYTES = 5 * 10**9

# Findings are kept by memory.py, which sees to its own.
_COMES_AND_GOES = re.compile("complete$|listing$|finding-")

_MARK = "made-by-test_spinlock_contention"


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
    if not allows_programs(path):
        raise Failure(f"the cache {path} is on a file system that is mounted noexec; set SPINLOCK_CACHE")
    return path


def builds_folder() -> Path:
    path = folder() / "builds"
    path.mkdir(exist_ok=True)
    return path


def _empty(path: Path) -> None:
    """Of all but its mark.  Compilers that we have just ended may still be writing."""
    (path / "complete").unlink(missing_ok=True)
    for each in path.iterdir():
        if each.is_dir() and not each.is_symlink():
            shutil.rmtree(each, ignore_errors=True)
        elif each.name != _MARK:
            each.unlink(missing_ok=True)


def _remove_unless_in_use(path: Path) -> bool:
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        lock = os.open(path, os.O_RDONLY)
        stack.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(lock), path.stat()):
            _empty(path)
            shutil.rmtree(path.rename(tempfile.mkdtemp(prefix="gone.", dir=path.parent)))
            return True
    return False


class Entry:
    """It stays in use until we exit."""

    def __init__(self, kind: str, key: str) -> None:
        self.path = builds_folder() / f"{kind}-{key}"
        while not self._take_into_use():
            os.close(self._use)

    def _take_into_use(self) -> bool:
        """Fails if another run has removed it in the meantime.  It never exists without its mark."""
        while True:
            with contextlib.suppress(FileNotFoundError):
                self._use = os.open(self.path, os.O_RDONLY)
                break
            with tempfile.TemporaryDirectory(prefix="new.", dir=self.path.parent) as parent:
                Path(parent, "entry").mkdir()
                Path(parent, "entry", _MARK).touch()
                with contextlib.suppress(OSError):
                    Path(parent, "entry").rename(self.path)
        fcntl.flock(self._use, fcntl.LOCK_SH)
        if not self.path.exists() or not os.path.samestat(os.fstat(self._use), self.path.stat()):
            return False
        if not (self.path / _MARK).exists():
            raise Failure(f"{self.path} is in the way, and we did not make it; move it, or set SPINLOCK_CACHE")
        if self.is_complete() and self._is_damaged():
            say(f"the cache's {self.path.name} is damaged, and is made anew")
            (self.path / "complete").unlink(missing_ok=True)
        if self.is_complete():
            (self.path / "complete").touch()
        return True

    def _is_damaged(self) -> bool:
        try:
            sizes = json.loads((self.path / "complete").read_bytes())
            return any(os.lstat(f"{self.path}/{name}").st_size != size for name, size in sizes.items())
        except (OSError, ValueError):
            return True

    def is_complete(self) -> bool:
        return (self.path / "complete").exists()

    def empty(self) -> None:
        _empty(self.path)

    def complete(self) -> None:
        paths = (
            f"{parent}/{name}"
            for parent, _, names in os.walk(self.path)
            for name in names
            if not _COMES_AND_GOES.match(name)
        )
        sizes = {path.removeprefix(f"{self.path}/"): os.lstat(path).st_size for path in paths}
        (self.path / "listing").write_text(json.dumps(sizes))
        (self.path / "listing").rename(self.path / "complete")
        trim(LIMIT_BYTES)

    @contextlib.contextmanager
    def filling(self, what: str) -> Iterator[None]:
        """Within, the entry is complete or else ours alone.  If it is not complete afterwards, it is removed."""
        with (self.path / _MARK).open() as mark:
            if not self.is_complete():
                try:
                    fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    say(f"waiting for another run, which is building {what}")
                    fcntl.flock(mark, fcntl.LOCK_EX)
            if self.is_complete():
                fcntl.flock(mark, fcntl.LOCK_UN)
            else:
                self.empty()
            try:
                yield
            finally:
                if not self.is_complete():
                    self.empty()
                    fcntl.flock(self._use, fcntl.LOCK_UN)
                    _remove_unless_in_use(self.path)


def _size_and_last_use(path: Path) -> tuple[int, float]:
    """An entry that is not complete counts as the oldest."""
    kilobytes = capture(["du", "-sk", path]).stdout.partition(b"\t")[0]
    with contextlib.suppress(OSError, ValueError):
        return int(kilobytes) * 1024, (path / "complete").stat().st_mtime
    return int(kilobytes or 0) * 1024, 0


def trim(limit_bytes: int) -> int:
    """Removes what was abandoned, and then what has gone unused for longest.  Returns the bytes freed."""
    entries = {mark.parent: _size_and_last_use(mark.parent) for mark in builds_folder().glob(f"*/{_MARK}")}
    total, freed = sum(size for size, _ in entries.values()), 0
    for path, (size, last_use) in sorted(entries.items(), key=lambda item: item[1][1]):
        if (total - freed > limit_bytes or last_use == 0) and not path.is_symlink() and _remove_unless_in_use(path):
            freed += size
    return freed


def require_room(needs: dict[Path, int], advice: str) -> None:
    """Takes the bytes that are about to be written under each folder.  Folders may share a disk."""
    for path in needs:
        needed = sum(size for other, size in needs.items() if other.stat().st_dev == path.stat().st_dev)
        free = shutil.disk_usage(path).free
        if free < needed:
            raise Failure(f"this needs about {needed / 1e9:.1f} GB in {path}, which has {free / 1e9:.1f} GB; {advice}")
