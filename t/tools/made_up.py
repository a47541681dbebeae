"""A small repository that passes for PostgreSQL's, and ways to make patches to it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Optional

from spintools.intake.apply import apply_series
from spintools.intake.change import Change
from spintools.intake.series import read_series
from spintools.intake.tree import open_tree
from spintools.system import scratch
from spintools.system.console import Failure

LOCK, QUEUE, HEADER = "src/backend/lock.c", "src/backend/queue.c", "src/include/storage/s_lock.h"
Files = dict[str, Optional[bytes]]


def numbered(word: str) -> bytes:
    return "".join(f"int {word}_{n} = {n};\n" for n in range(1, 61)).encode()


def for_cpu(cpu: str, swap: str = "swap") -> bytes:
    body = f"static int\ntas(slock_t *lock)\n{{\n\tprefetch(lock);\n\treturn {swap}(lock);\n}}\n"
    return f"#ifdef {cpu}\n\n{body}\n#define UNLOCK clear\n{chr(10) * 12}#endif\n".encode()


BASE: Files = {
    LOCK: numbered("lock"),
    QUEUE: numbered("queue"),
    HEADER: for_cpu("ARM") + for_cpu("X86"),
    "src/include/storage/spin.h": b"\n",
    "src/backend/Makefile": b"OBJS = lock.o queue.o\n",
    "Makefile": b"all:\n",
    "configure": b"exit 1\n",
    ".gitignore": b"*.o\n",
}


def with_values(path: str, **values: int) -> Files:
    """Such as lock_5=500."""
    text = BASE[path]
    for name, value in values.items():
        text = text.replace(f"{name} = {name.partition('_')[2]};".encode(), f"{name} = {value};".encode())
    return {path: text}


ONE, OTHER = with_values(LOCK, lock_5=500), with_values(QUEUE, queue_9=900)


class TreeTest(unittest.TestCase):
    """Each test has a repository in "tree", with BASE committed, and a folder "inbox"."""

    @classmethod
    def tearDownClass(cls) -> None:
        scratch.remove_own()
        scratch.folder.cache_clear()

    def setUp(self) -> None:
        folder = Path(tempfile.mkdtemp(dir=scratch.folder()))
        self.tree, self.inbox = folder / "a tree", folder / "inbox"
        self.inbox.mkdir()
        self.tree.mkdir()
        self.git("init", "-q")
        self.commit(BASE)
        self.git("tag", "base")

    def git(self, *arguments: object) -> bytes:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.inbox), "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *map(str, arguments)]
        return subprocess.run(command, cwd=self.tree, env=environment, capture_output=True, check=True).stdout

    def write(self, files: Files) -> None:
        for name, content in files.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / name).unlink() if content is None else (self.tree / name).write_bytes(content)

    def commit(self, files: Files, message: str = "Tune") -> None:
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def commits(self, *steps: Files, options: tuple[str, ...] = (), message: str = "Tune") -> list[bytes]:
        """As git format-patch writes them.  The tree is then the base again."""
        for step in steps:
            self.commit(step, message)
        folder = Path(tempfile.mkdtemp(dir=scratch.folder()))
        self.git("format-patch", "-o", folder, *options, "base")
        self.git("reset", "-q", "--hard", "base")
        return [file.read_bytes() for file in sorted(folder.iterdir())]

    def diff(self, files: Files, *options: str) -> bytes:
        self.commit(files)
        text = self.git("diff", *options, "base")
        self.git("reset", "-q", "--hard", "base")
        return text

    def change(self, given: dict[str, bytes], *arguments: str) -> Change:
        """With no arguments, the whole folder is given."""
        folder = Path(tempfile.mkdtemp(dir=self.inbox))
        for name, content in given.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        series = read_series([str(folder / name) for name in arguments or [""]])
        return apply_series(open_tree(str(self.tree), ""), series)

    def assert_files(self, change: Change, meant: Files) -> None:
        self.assertEqual({path: file and file.content for path, file in change.files.items()}, meant)

    def gives(self, meant: Files, given: object, *arguments: str) -> None:
        """Takes one file's content, or files by name."""
        self.assert_files(
            self.change(given, *arguments) if isinstance(given, dict) else self.change({"p": given}, "p"), meant
        )

    def refuses(self, cause: str, given: object, *arguments: str) -> None:
        with self.assertRaisesRegex(Failure, cause):
            self.gives({}, given, *arguments)
