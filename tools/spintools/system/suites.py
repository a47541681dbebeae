"""Runs test suites and counts.  One that is skipped or runs nothing has failed."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

from spintools.system.console import Failure, as_text, say
from spintools.system.processes import Command, Job


def run_showing(command: Command, shown: Callable[[str], str] = str, **options: Any) -> tuple[int, str]:
    """Prints each line of the program's output as "shown" rewrites it.  Returns the status and all the output."""
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        job = Job(command, pipe, **options)
    lines = []
    with open(reading, "rb") as pipe:
        for line in map(as_text, pipe):
            lines.append(line)
            print(shown(line), end="", flush=True)
    return job.wait() or 0, "".join(lines)


def _lines_like(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.MULTILINE | re.IGNORECASE))


class Tally:
    def __init__(self) -> None:
        self.passed = 0
        self.failed = 0

    def add_suite(self, name: str, status: int, passed: int, failed: int) -> None:
        if failed == 0 and (status != 0 or passed == 0):
            say(f"{name} failed, or ran nothing")
            failed = 1
        self.passed += passed
        self.failed += failed

    def check(self, name: str, holds: object, evidence: object = "") -> None:
        print(f"ok - {name}" if holds else f"not ok - {name}\n{evidence}", flush=True)
        self.add_suite(name, 0, int(bool(holds)), int(not holds))

    def check_runs(self, name: str, command: Command, **options: Any) -> None:
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False, **options)
        self.check(name, result.returncode == 0, as_text(result.stdout))

    def regression_suite(self, command: Command, build: Path) -> None:
        """The command runs pg_regress."""
        status, log = run_showing(command)
        if status != 0 and (build / "regression.diffs").exists():
            print(as_text((build / "regression.diffs").read_bytes()))
        passed, failed = _lines_like(r"^ok |\.{3} ok", log), _lines_like(r"^not ok |\.{3} FAILED", log)
        self.add_suite("pg_regress", status, passed, failed)

    def tap_suite(self, command: Command, **options: Any) -> str:
        """The command runs "prove --verbose".  Returns its output."""
        status, log = run_showing(command, lambda line: re.sub(r"^(ok \d.*|1\.\.\d+)\n", "", line), **options)
        failed = _lines_like(r"^not ok \d|^ok .*# skip|^1\.\.0|skipped:", log)
        self.add_suite("prove", status, _lines_like(r"^ok \d", log), failed)
        return log

    def python_suite(self, folder: Path, python: str = sys.executable) -> None:
        """The unittest modules in a folder of t/."""
        environment = {**os.environ, "PYTHONPATH": str(folder.parents[1] / "tools")}
        command = [python, "-B", "-X", "utf8", "-m", "unittest", "discover", "--buffer", "-s", str(folder)]
        status, log = run_showing(command, env=environment)
        ran = re.search(r"^Ran (\d+) tests?.*\n\n(.*)", log, re.MULTILINE)
        if not ran:
            raise Failure(f"the tests in {folder.name} did not run")
        failed = sum(map(int, re.findall(r"=(\d+)", ran[2])))
        self.add_suite("unittest", status, max(int(ran[1]) - failed, 0), failed)

    def finish(self) -> int:
        print(f"{self.passed} passed, {self.failed} failed")
        return 0 if self.failed == 0 and self.passed > 0 else 1
