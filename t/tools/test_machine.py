"""What the tools do to the machine: packages, the cache, and what a killed run leaves."""

import os
import pty
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

from spintools import PROJECT

# It records what it is asked, and installs nothing.
APT = """#!/bin/sh
case $* in
*--simulate*) echo "$PLAN" ;;
install*) echo "apt-get really runs: $*" ;;
esac
"""


class Machine(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(dir="/tmp")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.folder.chmod(0o755)
        for name, text in {"apt-get": APT, "sudo": '#!/bin/sh\nexec "$@"\n'}.items():
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)

    def start(self, statements: str, variables: dict[str, str], **options: Any) -> "subprocess.Popen[str]":
        """Runs them as a tool's main()."""
        script = self.folder / "script.py"
        imports = "import os, time\nfrom spintools import cache, packages, processes, scratch\n"
        script.write_text(f"{imports}def main(words):\n    {statements}\n    return 0\n")
        own = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "TMPDIR": str(self.folder),
            "SPINLOCK_CACHE": f"{self.folder}/cache",
        }
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        command = [sys.executable, "-B", PROJECT / "tools/main.py", script]
        return subprocess.Popen(command, env={**os.environ, **own, **variables}, text=True, **options)

    def outcome(self, statements: str, **variables: str) -> str:
        with self.start(statements, variables) as process:
            output = process.communicate()[0]
        return f"{process.returncode} {output}"

    def test_all_that_will_be_installed_is_named_first(self) -> None:
        said = self.outcome(
            "packages.install(['gcc'])", PLAN="Inst cpp (12)\nInst libc6 [2.36-1] (2.36-2)\nInst gcc (12)"
        )
        self.assertRegex(
            said, r"installing: cpp, libc6 \(upgrade\), gcc\n.*really runs: .*--no-upgrade --no-remove gcc"
        )

    def test_postgresql_packages_are_left_alone(self) -> None:
        for change in (
            "Inst postgresql-15 [15.18] (15.20)",
            "Inst postgresql-common (248)",
            "Remv postgresql-14 [14.1]",
        ):
            said = self.outcome("packages.install(['gcc'])", PLAN=f"Inst gcc (12)\n{change}")
            self.assertRegex(said, "(?s)^255 .*would change the PostgreSQL packages")
            self.assertNotIn("really runs", said)

    def test_sudo_needs_a_yes_on_a_terminal(self) -> None:
        for reply, status in ((b"y\n", 0), (b"\n", 255)):
            ours, theirs = pty.openpty()
            os.write(ours, reply)
            as_a_user = "scratch.folder(); os.geteuid = lambda: 1; packages.install(['gcc'])"
            with self.start(as_a_user, {"PLAN": ""}, stdin=theirs, stderr=theirs) as process:
                self.assertEqual(process.wait(), status)
            self.assertEqual(b"really runs" in os.read(ours, 4096), status == 0)

    def test_a_cache_that_another_could_have_planted(self) -> None:
        (self.folder / "cache").symlink_to(self.folder)
        self.assertIn("not a folder of yours", self.outcome("cache.folder()"))

    def test_the_cache_drops_the_oldest_entries_that_are_not_in_use(self) -> None:
        for age, name in enumerate(["new", "middle", "old", "used"]):
            entry = self.folder / "cache/builds" / name
            entry.mkdir(parents=True)
            (entry / "complete").write_bytes(os.urandom(100_000))
            os.utime(entry / "complete", (0, 1000 - age))
        self.outcome(
            "used = cache.builds_folder() / 'used'; cache.keep(used); "
            "os.utime(used / 'complete', (0, 0)); cache.trim(250_000)"
        )
        self.assertEqual(sorted(os.listdir(self.folder / "cache/builds")), ["new", "used"])

    def test_no_fault_has_a_verdicts_status(self) -> None:
        self.assertRegex(self.outcome("open('/dev/full', 'wb', 0).write(b'x')"), "^255 .*No space left.*\n$")
        self.assertRegex(self.outcome("1 / 0"), "^255 .*fault in the tool")

    def test_the_next_run_clears_what_a_killed_one_left(self) -> None:
        # With no keeper to start, this is as if that was killed too.
        statements = "scratch.PROJECT = scratch.Path('/nowhere'); print(scratch.folder(), flush=True); time.sleep(60)"
        with self.start(statements, {}) as process:
            left = Path(process.stdout.readline().strip())
            self.outcome("scratch.folder()")
            self.assertTrue(left.exists(), "a live run's folder is left alone")
            process.send_signal(signal.SIGKILL)
        time.sleep(0.1)
        self.assertTrue(left.exists())
        self.outcome("scratch.folder()")
        self.assertEqual(list(self.folder.glob("spin.*")), [])
