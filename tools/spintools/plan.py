"""The plan file: all that a tool tells spinbench beyond the user's own options.  client/cli/plan.c reads it."""

import contextlib
import dataclasses
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Optional

from spintools import scratch
from spintools.console import printable
from spintools.processes import cpu_count


@dataclass(frozen=True)
class Counted:
    """What one uncontended operation of one side runs.  A spread is from the least to the most of a few batches."""

    instructions: float
    atomics: float
    instructions_spread: float = 0
    atomics_spread: float = 0
    changes: Sequence[str] = ()  # the functions in which it differs from the base


@dataclass(frozen=True)
class Question:
    """The rows of the report that share a name: a lock or a path under a workload, or else pgbench."""

    name: str  # as the report prints it, and as --rows takes it
    title: str
    stands_for: str = ""  # in a real server
    stress: bool = False  # it stands for nothing that a real server does
    sides: Sequence[str] = ()  # what the extension calls the lock or path, for the base and for each version
    fields: str = ""  # of the workload, as in "hold_ns=0 think_ns=0", unless the user's options say otherwise
    workers: Sequence[str] = ()  # some of "alone", "all_cpus" and "crowded"
    control: bool = False
    is_path: bool = False
    two_servers: bool = False
    counted: Sequence[Counted] = ()  # by side
    pgbench: Optional[Sequence[str]] = None  # its arguments
    server_options: str = ""  # for pgbench's sessions


@dataclass
class Plan:
    command: list[str]  # the report's "To repeat" begins with these words
    about: dict[str, str] = field(default_factory=dict)  # the report's first lines
    questions: list[Question] = field(default_factory=list)
    seconds_left: float = 0  # of the time budget, if there is one
    versions: list[str] = field(default_factory=list)  # the names of a patch's versions
    changed_functions: list[str] = field(default_factory=list)
    counts_only: bool = False
    layouts: int = 0  # of each lock in one server
    layout_seed: int = 0
    log_name: Optional[str] = None  # of each server's log, beside its socket; needed to call a patch broken

    def option(self) -> str:
        """Saves the plan, and returns the option that hands it to spinbench."""
        content = dataclasses.asdict(self)
        content["command"] = [printable(word) for word in self.command]
        content["about"] = {name: printable(text) for name, text in self.about.items()}
        path = scratch.folder() / "plan.json"
        path.write_text(json.dumps(content, ensure_ascii=False), errors="replace")
        return f"--plan={path}"


class Budget:
    """The time that a whole command may take."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds  # 0 if there is no limit
        self._began_at = time.monotonic()

    def spent(self) -> float:
        return time.monotonic() - self._began_at

    def left(self) -> float:
        """For spinbench, less a moment in which to clean up; 0 if there is no limit."""
        return max(self.seconds - self.spent() - 2, 0.001) if self.seconds else 0

    @contextlib.contextmanager
    def not_counting(self) -> Iterator[None]:
        spent = self.spent()
        yield
        self._began_at = time.monotonic() - spent

    def usual(self, least_measuring: float = 70) -> float:
        """Under two minutes, unless the set-up was slow.  Many CPUs take longer to start each round."""
        return max(115, self.spent() + least_measuring) + 2 * max(cpu_count() - 16, 0)
