"""The folder for a run's files, which goes away with the run's processes however the run ends.

Three parties clear such a folder, all in the same way.  The tool does as it exits.  If it is killed, its keeper
does: a small process that waits on a pipe from it.  If the keeper is killed too, the next run does.  A lock on
the folder shows that its tool is alive.
"""

import contextlib
import fcntl
import functools
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from spintools import PROJECT
from spintools.system.console import Failure

# No folder is cleared that lacks this file.
_MARK = "spinlock-scratch"


def allows_programs(path: Path) -> bool:
    return not os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0)


def _is_usable(path: Path) -> bool:
    """make cannot take spaces, a socket's path must be short, and a server that we start as nobody must get in."""
    if not re.fullmatch(r"/[\w./-]{0,49}", str(path), re.ASCII) or not path.is_dir() or not allows_programs(path):
        return False
    return os.geteuid() != 0 or all(each.stat().st_mode & 0o001 for each in [path, *path.parents])


def _parent() -> Path:
    for path in map(Path, (os.environ.get("TMPDIR", ""), "/tmp")):
        if _is_usable(path):
            return path
    raise Failure("/tmp is mounted noexec; set TMPDIR to a folder with a short path in which programs may run")


@functools.cache
def folder() -> Path:
    for abandoned in _parent().glob("spin.*"):
        with contextlib.suppress(OSError):
            if abandoned.lstat().st_uid == os.geteuid() and (abandoned / _MARK).exists():
                _clear_when_free(abandoned, fcntl.LOCK_NB)

    path = Path(tempfile.mkdtemp(prefix="spin.", dir=_parent()))
    fcntl.flock(os.open(path, os.O_RDONLY), fcntl.LOCK_EX)
    path.chmod(0o711)
    from_us, _never_written = os.pipe()
    keeper = ["sh", "-c", 'read -r _; [ ! -d "$3" ] || exec "$@"', "keeper", str(PROJECT / "tools/launch"), __file__]
    quiet = subprocess.DEVNULL
    subprocess.Popen([*keeper, str(path)], stdin=from_us, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)
    (path / _MARK).touch()
    return path


def new_folder(prefix: str) -> Path:
    path = Path(tempfile.mkdtemp(prefix=prefix + ".", dir=folder()))
    path.chmod(0o755)
    return path


def job_record(group: int, ending_signal: int) -> Path:
    """While this file exists, clearing the folder sends the signal to that process group."""
    return folder() / f"job.{group}.{int(ending_signal)}"


def note_tablespace_folder(data: Path, name: str) -> None:
    """A cluster keeps its files in a folder of this name within each tablespace, which others may use too."""
    (data.parent / "tablespace-folder").write_text(name)


def outside_tablespaces(data: Path) -> Iterator[tuple[Path, Path]]:
    """The link to each that a user's file has made outside the cluster, and the cluster's own folder in it."""
    for note in data.parent.glob("tablespace-folder"):
        for link in list(data.glob("pg_tblspc/*")):
            if link.is_symlink() and link.readlink().is_absolute():
                yield link, link.readlink() / note.read_text()


def _answering_postmasters(path: Path) -> Iterator[int]:
    """A process ID on file may be another's by now, unless the server's socket still answers."""
    for file in [*path.glob("*/data/postmaster.pid"), *path.glob("*/tmp_check/*/pgdata/postmaster.pid")]:
        with contextlib.suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as probe:
            pid, _data, _started, port, sockets = file.read_text().splitlines()[:5]
            probe.settimeout(1)
            probe.connect(f"{sockets}/.s.PGSQL.{port}")
            yield int(pid)


def _signal_group(group: int, number: int) -> bool:
    with contextlib.suppress(ChildProcessError):
        os.waitpid(group, os.WNOHANG)
    with contextlib.suppress(OSError):
        os.killpg(group, number)
        return True
    return False


def _clear(path: Path, jobs_are_current: bool) -> None:
    groups = {pid: int(signal.SIGQUIT) for pid in _answering_postmasters(path)}
    if jobs_are_current:
        groups.update({int(job.suffixes[0][1:]): int(job.suffixes[1][1:]) for job in path.glob("job.*.*")})
    for group, number in groups.items():
        _signal_group(group, signal.SIGCONT)
        _signal_group(group, number)

    # A postmaster gives its children 5 s, and then kills them.
    deadline = time.monotonic() + 7
    while (left := [group for group in groups if _signal_group(group, 0)]) and time.monotonic() < deadline:
        time.sleep(0.01)
    for group in left:
        _signal_group(group, signal.SIGKILL)
    for folder in [*(own for data in path.glob("*/data") for _, own in outside_tablespaces(data)), path]:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_when_free(path: Path, lock_flags: int) -> None:
    lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | lock_flags)
        _clear(path, jobs_are_current=not lock_flags)
    finally:
        os.close(lock)


def remove_own() -> None:
    if folder.cache_info().currsize > 0:
        _clear(folder(), jobs_are_current=True)


def main(arguments: list[str]) -> int:
    """The keeper's part."""
    _clear_when_free(Path(arguments[0]), 0)
    return 0
