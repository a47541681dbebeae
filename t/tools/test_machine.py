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
install*) echo "apt-get really runs: $*" | tee "$TMPDIR/installed" ;;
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
        imports = "import os, time\nfrom spintools.system import cache, packages, processes, scratch\n"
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
        self.assertRegex(said, r"(?s)^0 .*installing: libc6 \(upgrade\), cpp and gcc\n$", "and apt itself is not heard")
        self.assertIn("--no-upgrade --no-remove gcc", (self.folder / "installed").read_text())

    def test_postgresql_packages_are_left_alone(self) -> None:
        for change in (
            "Inst postgresql-15 [15.18] (15.20)",
            "Inst postgresql-common (248)",
            "Remv postgresql-14 [14.1]",
        ):
            said = self.outcome("packages.install(['gcc'])", PLAN=f"Inst gcc (12)\n{change}")
            self.assertRegex(said, "(?s)^255 .*would change the PostgreSQL packages")
            self.assertFalse((self.folder / "installed").exists())

    def test_sudo_needs_a_yes_on_a_terminal(self) -> None:
        for reply, status in ((b"\n", 255), (b"y\n", 0)):
            ours, theirs = pty.openpty()
            os.write(ours, reply)
            as_a_user = "scratch.folder(); os.geteuid = lambda: 1; packages.install(['gcc'])"
            with self.start(as_a_user, {"PLAN": ""}, stdin=theirs, stderr=theirs) as process:
                self.assertEqual(process.wait(), status)
            self.assertEqual((self.folder / "installed").exists(), status == 0)

    def test_a_cache_that_another_could_have_planted(self) -> None:
        (self.folder / "cache").symlink_to(self.folder)
        self.assertIn("not a folder of yours", self.outcome("cache.folder()"))

    def test_a_disk_that_is_too_small(self) -> None:
        self.assertRegex(
            self.outcome("cache.require_room({cache.folder(): 10**18}, 'ask less')"), "^255 .*GB; ask less"
        )

    def test_the_cache_drops_the_oldest_entries_that_are_ours_and_not_in_use(self) -> None:
        builds = self.folder / "cache/builds"
        self.outcome("[cache.Entry('e', name).complete() for name in ('new', 'middle', 'old', 'used')]")
        (builds / "e-users").mkdir()
        for age, name in enumerate(["new", "middle", "old", "used", "users"]):
            (builds / f"e-{name}/complete").touch()
            (builds / f"e-{name}/build").write_bytes(os.urandom(100_000))
            os.utime(builds / f"e-{name}/complete", (0, 1000 - age))
        self.outcome("used = cache.Entry('e', 'used'); os.utime(used.path / 'complete', (0, 1)); cache.trim(280_000)")
        self.assertEqual(sorted(os.listdir(builds)), ["e-new", "e-used", "e-users"])
        self.assertIn("we did not make it", self.outcome("cache.Entry('e', 'users').empty()"))
        self.assertEqual(sorted(os.listdir(builds / "e-users")), ["build", "complete"])

    def test_an_entry_that_has_lost_a_file_is_filled_again(self) -> None:
        fill = "entry = cache.Entry('e', 'it'); (entry.path / 'program').write_text('whole'); entry.complete()"
        for damage, is_complete in {"touch()": True, "unlink()": False, "write_text('who')": False}.items():
            outcome = self.outcome(
                f"{fill}; (entry.path / 'program').{damage}; print(cache.Entry('e', 'it').is_complete())"
            )
            self.assertRegex(outcome, f"(?s)^0 .*{is_complete}")

    def test_a_run_waits_only_for_the_entry_that_it_needs(self) -> None:
        def filling(name: str, then: str) -> str:
            return f"entry = cache.Entry('e', '{name}')\n    with entry.filling('it'): {then}; entry.complete()"

        with self.start(filling("slow", "print(flush=True); input()"), {}, stdin=subprocess.PIPE) as slow:
            slow.stdout.readline()
            self.assertEqual(self.outcome(filling("other", "print('filled')")), "0 filled\n")
            with self.start(filling("slow", "print(entry.is_complete())"), {}) as second:
                self.assertIn("waiting for another run", second.stdout.readline())
                slow.communicate("\n")
                self.assertEqual(second.communicate()[0], "True\n")

    def test_a_folder_that_allows_no_programs_is_named(self) -> None:
        noexec = "os.statvfs = lambda path: type('', (), {'f_flag': os.ST_NOEXEC})"
        self.assertRegex(self.outcome(f"{noexec}; scratch.folder()"), "^255 .*noexec.*TMPDIR")
        self.assertRegex(self.outcome(f"{noexec}; cache.folder()"), "^255 .*noexec.*SPINLOCK_CACHE")

    def test_help_and_wrong_options_need_no_server(self) -> None:
        environment = {**os.environ, "PG_CONFIG": "/nowhere/pg_config"}
        for tool in ("bench", "bench paths", "bench sharing", "bench compare", "patch", "ab", "sandbox", "test"):
            for option, expected in {"--help": "Usage: tools/", "--nonesuch": "--nonesuch"}.items():
                command = [*f"tools/{tool}".split(), option]
                done = subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)
                with self.subTest(command):
                    self.assertIn(expected, done.stdout + done.stderr)
                    self.assertEqual(done.returncode == 0, option == "--help")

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
