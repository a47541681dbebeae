"""Every form of diff gives the source that was meant, with each hunk in its place."""

import random
import re
import shutil
import subprocess

from made_up import BASE, HEADER, LOCK, ONE, OTHER, QUEUE, Files, TreeTest, for_cpu, with_values

from spintools.intake.diff import read_diffs
from spintools.intake.placement import apply_hunks

TWO_HUNKS = with_values(LOCK, lock_5=500, lock_40=4000)


def without_blobs(diff: bytes) -> bytes:
    return re.sub(rb"(?m)^index .*\n", b"", diff)


class Forms(TreeTest):
    def plain_diff(self, files: Files, *options: str) -> bytes:
        shutil.copytree(self.tree, self.inbox / "pg.orig", dirs_exist_ok=True)
        self.write(files)
        command = ["diff", "-rN", "-x", ".git", *options, "inbox/pg.orig", "a tree"]
        text = subprocess.run(command, cwd=self.tree.parent, capture_output=True, check=False).stdout
        self.git("checkout", "-q", ".")
        self.git("clean", "-fdq")
        return text

    def test_any_prefix_and_kind_of_diff(self) -> None:
        meant = {**TWO_HUNKS, QUEUE: None, "src/backend/new.c": b"no newline", "Makefile": b"all: more\n"}
        for options in ([], ["--no-prefix"], ["--src-prefix=i/", "--dst-prefix=w/"], ["-U0"], ["--color"], ["-D"]):
            with self.subTest(options):
                self.gives(meant, self.diff(meant, *options))
        del meant["Makefile"]
        for option in ("-u", "-c", "-cp"):
            with self.subTest(option):
                self.gives(meant, self.plain_diff(meant, option))

    def test_files_that_have_no_hunks_or_odd_names(self) -> None:
        meant = {LOCK: None, "src/moved.c": BASE[LOCK], "src/empty.h": b"", "src/x.bin": bytes(range(256))}
        meant.update({'src/caf\udce9 "$(id)".h': b"1\n", "src/with space.h": b"2\n", "top.txt": b"3\n"})
        self.gives(meant, self.diff(meant, "--binary", "-M"))
        self.refuses("lacks this binary file's content", self.diff(meant))

    def test_the_shown_diff_reads_back(self) -> None:
        meant = {**ONE, QUEUE: None, "src/empty.h": b"", "src/x.bin": b"\0\1", "src/caf\udce9.h": b"\xe9\n"}
        shown = self.change({"p": self.diff(meant, "--binary")}, "p").as_diff()
        self.assertEqual(shown, self.diff(meant, "--binary", "--no-renames"))

    def test_as_editors_save_it(self) -> None:
        diff = self.diff(TWO_HUNKS)
        windows = diff.decode().replace("\n", "\r\n")
        for text in (
            windows.encode("utf-8-sig"),
            windows.encode("utf-16"),
            diff[:-1],
            diff.replace(b"\n@@", b"\n\n@@"),
        ):
            self.gives(TWO_HUNKS, text)
        meant = {HEADER: for_cpu("ARM", "exchange") + for_cpu("X86")}
        self.gives(meant, self.diff(meant, "-U9").replace(b"\n \n", b"\n\n"))

    def test_damage_is_named(self) -> None:
        diff = self.diff(TWO_HUNKS)
        self.refuses(
            "line 14: a hunk has more lines",
            diff.replace(b"+int lock_5", b"+added\n+int lock_5").replace(b"-2,7 +2,7", b"-2,6 +2,7"),
        )
        self.refuses("fewer lines", diff.replace(b" int lock_3 = 3;\n", b""))
        self.refuses("wrapped", diff.replace(b"lock_5 = 500", b"lock_5 =\n500"))
        self.refuses("follows no file's names", diff.replace(b"\n@@ -37", b"\nAnd then:\n@@ -37"))
        self.refuses("white space", without_blobs(diff).replace(b" = 4;", b"  = 4;"))
        self.refuses("quoted or indented", re.sub(rb"(?m)^", b"> ", diff))
        self.refuses("no such file", diff.replace(b"src/backend/lock.c", b"backend/lock.c"))
        self.refuses("leads out", b"diff --git a/x b/y\nrename from Makefile\nrename to ../y\n")

    def test_a_cut_inside_a_hunk_is_never_taken_for_the_end(self) -> None:
        diff = self.diff(TWO_HUNKS)
        for cut in range(diff.index(b"@@ -37") + 18, diff.rindex(b"\n", 0, -1)):
            self.refuses("damaged", diff[:cut])

    def test_random_edits_come_back(self) -> None:
        generator = random.Random(1)
        for _ in range(150):
            old = [
                generator.choice(["a\n", "\n", "-- \n", "--- x\n", "++ y\n", "}\n"])
                for _ in range(generator.randrange(30))
            ]
            new = [each for line in old for each in generator.choices([[line], [], [line, "new\n"]], [8, 1, 1])[0]]
            texts = ["".join(lines).encode()[: generator.choice([None, -1])] for lines in (old, new)]
            for name, text in zip("ab", texts):
                (self.inbox / name).write_bytes(text)
            command = ["diff", generator.choice(["-u", "-c", "-U1", "-U0"]), "a", "b"]
            diffs = read_diffs(subprocess.run(command, cwd=self.inbox, capture_output=True, check=False).stdout)
            self.assertEqual(apply_hunks(texts[0], [h for d in diffs for h in d.hunks], is_authors=True), texts[1])


class Places(TreeTest):
    def on_newer_base(self, meant: Files, newer: Files) -> list[bytes]:
        """The diff with the names of its blobs, and without."""
        diff = self.diff(meant)
        self.commit(newer)
        return [diff, without_blobs(diff)]

    def test_a_hunk_follows_its_lines(self) -> None:
        for diff in self.on_newer_base(TWO_HUNKS, {LOCK: b"\n" * 50 + BASE[LOCK]}):
            self.gives({LOCK: b"\n" * 50 + TWO_HUNKS[LOCK]}, diff)

    def test_an_applied_hunk_does_not_go_to_another_cpu(self) -> None:
        on_arm = {HEADER: for_cpu("ARM", "exchange") + for_cpu("X86")}
        for diff in self.on_newer_base(on_arm, {HEADER: b"\n\n" + on_arm[HEADER]}):
            self.refuses("is already applied", diff)

    def test_nor_does_one_whose_place_has_changed(self) -> None:
        on_arm = {HEADER: for_cpu("ARM", "exchange") + for_cpu("X86")}
        for diff in self.on_newer_base(on_arm, {HEADER: for_cpu("ARM", "third") + for_cpu("X86")}):
            self.refuses("have changed since|ambiguous", diff)

    def test_the_nearest_match_is_not_trusted(self) -> None:
        moved = b"\n" * 20
        on_x86 = for_cpu("ARM") + for_cpu("X86", "exchange")
        with_blobs, bare = self.on_newer_base({HEADER: on_x86}, {HEADER: moved + BASE[HEADER]})
        self.gives({HEADER: moved + on_x86}, with_blobs)
        self.refuses("ambiguous", bare)

    def test_a_patch_that_is_half_applied(self) -> None:
        for diff in self.on_newer_base({**ONE, **OTHER}, OTHER):
            self.refuses("does not apply.*queue.c, it is already applied", diff)

    def test_an_addition_is_not_made_twice(self) -> None:
        longer = {LOCK: BASE[LOCK] + b"int more;\n", "src/new.h": b"1\n"}
        for diff in self.on_newer_base(longer, longer):
            self.refuses("is already applied", diff)
