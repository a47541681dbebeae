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
class Question:
    """One section of the report: two locks under a workload, or else pgbench."""

    title: str
    baseline: str = ""
    candidate: str = ""
    fields: str = ""  # of the workload, as in "hold_ns=0 think_ns=0"
    counts: Sequence[str] = ()  # of workers: "alone", "all_cpus" and "crowded"
    control: bool = False
    two_servers: bool = False
    pgbench: Optional[Sequence[str]] = None  # its arguments
    server_options: str = ""  # for pgbench's sessions


@dataclass
class Plan:
    command: list[str]  # the report's "To repeat" begins with these words
    about: dict[str, str] = field(default_factory=dict)  # the report's first lines
    questions: list[Question] = field(default_factory=list)
    seconds_left: float = 0  # of the time budget, if there is one

    def option(self) -> str:
        """Saves the plan, and returns the option that hands it to spinbench."""
        content = dataclasses.asdict(self)
        content["command"] = [printable(word) for word in self.command]
        content["about"] = {name: printable(text) for name, text in self.about.items()}
        path = scratch.folder() / "plan.json"
        path.write_text(json.dumps(content, ensure_ascii=False))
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

    def usual(self) -> float:
        """Under two minutes, unless the set-up was slow.  Many CPUs take longer to start each round."""
        return max(115, self.spent() + 70) + 2 * max(cpu_count() - 16, 0)
