"""For the tests that try the tools as a user would."""

import os
import re
import signal
import subprocess
import time
from typing import Any, Callable, Optional

from spintools.system.console import as_text
from spintools.system.processes import Command, capture
from spintools.system.suites import Tally


def eventually(holds: Callable[[], object], seconds: float = 120) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def workers_run() -> bool:
    """Another stage may have workers too, but in another folder."""
    pids = capture(["pgrep", "-f", "test_spinlock_contention worker"]).stdout.decode().split()
    return bool(pids) and os.environ["TMPDIR"] + "/" in as_text(capture(["pwdx", *pids]).stdout)


def is_clean() -> bool:
    folder = os.environ["TMPDIR"]
    return not os.listdir(folder) and capture(["pgrep", "-f", f"{folder}/"]).returncode != 0


class Checks(Tally):
    """Keeps the last command's output, for the checks that follow it."""

    output = ""

    def exits(
        self, name: str, status: int, command: Command, env: Optional[dict[str, str]] = None, **options: Any
    ) -> None:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        result = subprocess.run(command, env={**os.environ, **(env or {})}, check=False, **streams, **options)
        self.output = as_text(result.stdout)
        self.check(name, result.returncode == status, f"status {result.returncode}\n{self.output}")

    def says(self, name: str, pattern: str) -> None:
        """Wherever the lines are broken."""
        self.check(name, re.search(pattern, " ".join(self.output.split())), self.output)

    def lacks(self, name: str, pattern: str) -> None:
        self.check(name, not re.search(pattern, self.output), self.output)

    def nothing_left(self, name: str, seconds: float = 0) -> None:
        self.check(name, eventually(is_clean, seconds), os.listdir(os.environ["TMPDIR"]))

    def obeys(self, name: str, status: int, number: int, when: Callable[[], object], command: Command) -> None:
        """Signals the command once the condition holds: its whole group with SIGINT, as Ctrl-C does."""
        # A CI job in the background inherits an ignored SIGINT.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(["env", "--default-signal=INT", *command], start_new_session=True, **quiet)
        got_there = eventually(when)
        time.sleep(1)
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        eventually(lambda: process.poll() is not None, 10)
        self.check(name, got_there and process.poll() == status, f"got there: {got_there}; status {process.poll()}")
        process.kill()
