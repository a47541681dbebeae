"""The base, and the changes of a working tree."""

import os
import shutil
import subprocess

from made_up import BASE, LOCK, ONE, OTHER, QUEUE, TreeTest

from spintools import PROJECT
from spintools.intake.tree import open_tree
from spintools.intake.uncommitted import working_tree_change
from spintools.system.console import Failure


class Trees(TreeTest):
    def test_committed_staged_and_unstaged_changes(self) -> None:
        self.commit(ONE)
        self.write({QUEUE: None, "src/staged.c": b"1\n"})
        self.git("add", "src/staged.c")
        self.assert_files(
            working_tree_change(open_tree(str(self.tree), "base")), {**ONE, QUEUE: None, "src/staged.c": b"1\n"}
        )

    def test_untracked_files_count_if_the_change_uses_them(self) -> None:
        used = {
            "src/backend/Makefile": b"OBJS = new.o\nSUBDIRS = sub\n",
            "src/backend/new.c": b'#include "table.inc"\n',
            "src/backend/table.inc": b"1\n",
            "src/backend/sub/Makefile": b"OBJS = deep.o\n",
            "src/backend/sub/deep.c": b"2\n",
        }
        self.write({**used, "src/backend/scribble.c": b"3\n", "src/backend/new.o": b"4\n"})
        change = working_tree_change(open_tree(str(self.tree), ""))
        self.assert_files(change, used)
        self.assertIn("scribble.c", change.left_out[0])

    def test_settings_and_variables_change_nothing(self) -> None:
        expected = self.diff({**ONE, **OTHER})
        for setting in ("diff.noprefix=true", "color.ui=always", "diff.external=false", "core.autocrlf=true"):
            self.git("config", *setting.split("="))
        self.git("update-index", "--assume-unchanged", LOCK)
        self.write({**ONE, QUEUE: OTHER[QUEUE].replace(b"\n", b"\r\n")})
        before = sorted((file, file.stat().st_mtime_ns) for file in self.tree.rglob("*"))
        hostile = {"GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "/nowhere", "CDPATH": "/usr", "PYTHONHOME": "/nowhere"}
        command = [PROJECT / "tools/patch", "--tree", self.tree, "--show-diff"]
        self.assertEqual(subprocess.check_output(command, env={**os.environ, **hostile}), expected)
        self.assertEqual(sorted((file, file.stat().st_mtime_ns) for file in self.tree.rglob("*")), before)

    def test_a_branch_of_a_fresh_shallow_clone(self) -> None:
        self.git("branch", "REL_18_STABLE")
        self.commit(ONE)
        self.git("clone", "-q", "--depth=1", "--no-single-branch", f"file://{self.tree}", self.inbox / "clone")
        self.assertEqual(open_tree(str(self.inbox / "clone"), "REL_18_STABLE").read(LOCK).content, BASE[LOCK])
        self.assertRegex(open_tree(str(self.inbox / "clone"), "").describe(), r"^commit \w{12}, [\d-]+, Tune$")
        with self.assertRaisesRegex(Failure, 'has no commit "nonesuch"'):
            open_tree(str(self.inbox / "clone"), "nonesuch")

    def test_a_tree_outside_git(self) -> None:
        diff = self.diff(ONE)
        shutil.rmtree(self.tree / ".git")
        self.gives(ONE, diff)
        clean = open_tree(str(self.tree), "").identity()
        self.write({"GNUmakefile": b"distclean:\n\trm GNUmakefile src/lock.o\n", "src/lock.o": b"built"})
        self.assertEqual(open_tree(str(self.tree), "").identity(), clean)
