"""Clusters that are put back as a user's set-up has left them, whenever spinbench is about to run a round there.

restore_cluster() in client/sides/session_open.c is the other end of this.
"""

import contextlib
import os
import shutil
import socket
import threading
from pathlib import Path
from typing import Callable

from spintools.servers.cluster import Cluster
from spintools.system.console import Failure


def _is_unchanged(original: os.stat_result, copy: os.stat_result) -> bool:
    return (original.st_mode, original.st_size, original.st_mtime_ns) == (copy.st_mode, copy.st_size, copy.st_mtime_ns)


def put_back(original: Path, copy: Path) -> None:
    """Copies only what has changed, so that tables that a round has only read cost no time."""
    wanted = {entry.name: entry for entry in os.scandir(original)}
    for entry in list(os.scandir(copy)):
        was, is_folder = wanted.get(entry.name), entry.is_dir(follow_symlinks=False)
        if was and is_folder and was.is_dir(follow_symlinks=False):
            put_back(Path(wanted.pop(entry.name)), Path(entry))
        elif was and _is_unchanged(was.stat(follow_symlinks=False), entry.stat(follow_symlinks=False)):
            del wanted[entry.name]
        else:
            (shutil.rmtree if is_folder else os.unlink)(entry)
    for name, was in wanted.items():
        status = was.stat(follow_symlinks=False)
        if was.is_dir(follow_symlinks=False):
            (copy / name).mkdir(0o700)
            put_back(Path(was), copy / name)
        else:
            shutil.copy2(was, copy / name, follow_symlinks=False)
        os.lchown(copy / name, status.st_uid, status.st_gid)


def restore_on_request(cluster: Cluster, template: Cluster, start: Callable[[int], None]) -> None:
    """ "start" is given the number of an instance, and starts the cluster as that."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(cluster.home / "restore"))
    listener.listen()

    def restore(instance: int) -> str:
        try:
            cluster.crash()
            cluster.log.unlink(missing_ok=True)
            put_back(template.data, cluster.data)
            start(instance)
        except (Failure, OSError) as failure:
            return " ".join(str(failure).split())
        return ""

    def serve() -> None:
        while True:
            with contextlib.suppress(OSError, ValueError), listener.accept()[0] as asker, asker.makefile() as request:
                asker.sendall(f"{restore(int(request.readline()))}\n".encode(errors="replace"))

    threading.Thread(target=serve, daemon=True).start()
