"""Names places in shared memory as the source does, such as XLogCtl->Insert.insertpos_lck.  gdb knows the types."""

import contextlib
import functools
import json
from collections.abc import Collection
from pathlib import Path

from spintools.system import packages
from spintools.system.console import Failure, as_text
from spintools.system.processes import capture

# For each allocation: the server's pointer to its start, with "[]" if that is an array.
_POINTERS = {
    "AioBackend": "pgaio_ctl->backend_state[]",
    "Async Queue Control": "asyncQueueControl",
    "Backend Status Array": "BackendStatusArray[]",
    "Buffer Descriptors": "BufferDescriptors[]",
    "Buffer IO Condition Variables": "BufferIOCVArray[]",
    "Buffer Strategy Status": "StrategyControl",
    "Checkpointer Data": "CheckpointerShmem",
    "Fast Path Strong Relation Lock Data": "FastPathStrongRelationLocks",
    "Main LWLock array": "MainLWLockArray[]",
    "PGPROC array": "ProcGlobal->allProcs[]",
    "PMSignalState": "PMSignalState",
    "Proc Array": "procArray",
    "Proc Header": "ProcGlobal",
    "ProcSignal": "ProcSignal",
    "Shared MultiXact State": "MultiXactState",
    "Shared Memory Stats": "pgStatLocal.shmem",
    "TransamVariables": "TransamVariables",
    "WaitLSNState": "waitLSNState",
    "XLOG Ctl": "XLogCtl",
    "shmInvalBuffer": "shmInvalBuffer",
}

Place = tuple[str, int]  # an allocation, and an offset in it


@functools.cache
def _has_gdb() -> bool:
    with contextlib.suppress(Failure):
        packages.need_commands({"gdb": "gdb"})
        return True
    return False


def field_names(server: Path, places: Collection[Place]) -> dict[Place, str]:
    """Leaves out a place that has no name, as all do in a server without debug information."""
    known = sorted(place for place in places if place[0] in _POINTERS)
    if not known or not _has_gdb():
        return {}
    questions = json.dumps([(_POINTERS[region], offset) for region, offset in known])
    script = Path(__file__).with_name("fields_in_gdb.py")
    command = ["gdb", "-batch", "-nx", "-iex", "set auto-load off", "-iex", "set debuginfod enabled off"]
    answers = as_text(capture([*command, "-x", script, server], questions.encode()).stdout).splitlines()
    return {place: name for place, name in zip(known, answers) if name} if len(answers) == len(known) else {}
