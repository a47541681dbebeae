"""Decides whether a failure on a patched side is the patch's fault, and gathers the evidence.

A patch that breaks the server must never be reported as faster.  But a failure of the base, a full disk or a person's
signal says nothing about the patch.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spintools.analyse.ordering_text import Note
from spintools.system.console import printable, without_paths

WHILE_SETTING_UP = "none yet: the servers were being set up"

_MOST_LOG_LINES = 8
_CRASH = re.compile("terminated by signal|PANIC:|TRAP:")

# SIGKILL comes from the kernel's lack of memory, or from a person.
_THE_MACHINES_FAULT = re.compile("by signal 9|No space left|disk is full|huge pages|Cannot allocate")

# A lack of resources or rights, a bad argument, or a signal from someone.
_INNOCENT_SQLSTATES = ("53", "22", "0A", "42501", "57014", "57P01", "57000")


@dataclass
class Broken(Exception):
    """The fields are those of a result."""

    broken: dict[str, str]
    server_log: list[str] = field(default_factory=list)


class Fault(NamedTuple):
    side: int  # 0 is the base
    row: str
    what: str
    log: str  # of that side's server
    sqlstate: str = ""


def has_crashed(log: str) -> bool:
    return bool(_CRASH.search(log))


def _telling_lines(log: str) -> list[str]:
    """From the first crash on, or else the last ones since the server's start."""
    lines = [printable(without_paths(re.sub(r"^.*?\] ", "", line))) for line in log.splitlines()]
    for number, line in enumerate(lines):
        if _CRASH.search(line):
            return lines[number:][:_MOST_LOG_LINES]
    starts = [number + 1 for number, line in enumerate(lines) if "ready to accept connections" in line]
    return lines[max(starts, default=0) :][-_MOST_LOG_LINES:]


def raise_if_patchs_fault(fault: Fault, versions: Sequence[str]) -> None:
    lines = _telling_lines(fault.log)
    if fault.side == 0 or fault.sqlstate.startswith(_INNOCENT_SQLSTATES):
        return
    if not any(map(_THE_MACHINES_FAULT.search, [fault.what, *lines])):
        side = versions[fault.side - 1] if versions[1:] else "the patch"
        what = "the server crashed" if has_crashed(fault.log) else printable(without_paths(fault.what))
        raise Broken({"side": side, "row": fault.row, "what": what}, lines)


def side_whose_lock_ran(context: str, log: str) -> int:
    """In the one server, an error's context or the postmaster's log names the copy of the lock."""
    found = re.search(r"running:? (?:base|control|patched(\d+))_", "\n".join([context, *_telling_lines(log)]))
    return int(found[1] or 0) if found else 0


def raise_if_wrong_on_some_cpu(notes: Sequence[Note], side: str) -> None:
    if cpus := dict.fromkeys(note.cpu for note in notes if note.kind == "broken"):
        raise Broken({"side": side, "cpu": ", ".join(cpus)})
