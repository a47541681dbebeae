"""Which program reads a user's file and which statement is repeated, and the restoring of a cluster's files."""

import os
import random
import shutil
import subprocess
import tempfile
import tracemalloc
import unittest
from pathlib import Path

from spintools.servers.psql_scanner import Statement, scan
from spintools.servers.restoring import put_back
from spintools.servers.sql_files import SqlFile, read_sql_file
from spintools.system.console import Failure

PARTS = [" 'a;''b'", " E'\\';\\\\'", ' "x;"', " $$;'\n$$", " $a$ $$; $a$", " $1", " a$b$", " 'c:\\'", " type'\\'"]
PARTS += [" /* /* ; */\n ' */", " -- ';\n", " -- '\r", "\n(1)", " :name", " 1::int", " e'a''\\''"]
FILLERS = ["", "\n", " ;", " -- it's; so\n", "/* ;\n*/", "\n\\echo it;s\n", "\\timing on \\\\"]
ROWS = ["COPY t FROM stdin;\nit's; $$\n\\.\n", "\n\\copy t from STDIN\n/*\n\\.\r\n", "COPY stdin TO 'a';", ""]


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


class Scanner(unittest.TestCase):
    def test_the_last_statement_is_found(self) -> None:
        for seed in range(3000):
            draw = random.Random(seed)
            statements = ["SELECT" + "".join(draw.choices(PARTS, k=draw.randint(0, 4))) for _ in range(4)]
            fillers = ["".join(draw.choices(FILLERS, k=2)) for _ in statements]
            before = "".join(f"{statements[n]};{fillers[n]}{draw.choice(ROWS)}" for n in range(draw.randint(0, 3)))
            through = (before + statements[3] + ";").split("\n")
            lines = [line + "\n" for line in (before + statements[3] + ";" + fillers[3]).split("\n")]
            last = [piece for piece in scan(lines) if isinstance(piece, Statement)][-1]
            with self.subTest(seed):
                self.assertEqual((last.line, last.command), (before.count("\n") + 1, None))
                self.assertEqual(last.end, (len(through), slice(len(through[-1]) - 1, len(through[-1]))))

    def test_the_end_of_a_statement_is_always_a_semicolon_or_a_command(self) -> None:
        for seed in range(3000):
            lines = "".join(random.Random(seed).choices("';\"$\\/*-\nEg :", k=24)).splitlines(keepends=True)
            for number, columns in (it.end for it in scan(lines) if isinstance(it, Statement) and it.end):
                self.assertRegex(lines[number - 1][columns], r"^(;$|\\g)")


class Reading(InFolder):
    def read(self, text: str, encoding: str = "utf-8", name: str = "my query.SQL") -> SqlFile:
        (self.folder / name).write_bytes(text.encode(encoding))
        return read_sql_file(str(self.folder / name))

    def test_the_program_is_known_however_the_file_is_saved(self) -> None:
        for text, is_for_pgbench in {
            "SELECT 'é'": False,
            "\\set n 1\nSELECT :n": False,
            "\\set scale 2\n\\set rows (:scale * 100)\nSELECT :rows": False,
            "\\set r random()\nSELECT :r": False,
            "\\set n 'random(1, 2)'\nSELECT :n": False,
            "\\timing\n\\set n random(1, 2)\nSELECT :n": False,
            "-- \\sleep 1\nSELECT ':client_id \\sleep', a[1:scale], 1::scale": False,
            "\\set n random(1, 2)\nSELECT :n": True,
            "\\set n (random_zipfian(1, 9, 1.5))\nSELECT :n": True,
            "\\SET n 1\nSELECT :n": True,
            "\\set n 1 + \\\n 2\nSELECT :n": True,
            "\\set n 10 * :scale\nSELECT :n": True,
            "SELECT :client_id": True,
            "SELECT 1;\n\\sleep 1 ms": True,
        }.items():
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                with self.subTest(text):
                    self.assertEqual(self.read(text.replace("\n", "\r\n"), encoding).is_for_pgbench, is_for_pgbench)
        self.assertTrue(self.read("SELECT :client_id", name="script.bench").is_for_pgbench)

    def test_what_cannot_be_repeated_as_meant_is_refused(self) -> None:
        for text, cause in {
            " -- ;\n": "empty",
            "\nSELECT \\gset": r"SQL:2: .*\\gset",
            "SELECT 1\\; SELECT 2;": r"cannot do its \\;",
            "SELECT 1;\n\\ir more.sql": r"SQL:2: the file ends with \\ir",
            "SELECT 1;\n\\g": r"ends with \\g",
            "SELECT 1;\n\\connect other": r"ends with \\connect",
            "\\sleep 1\n\\ir a.sql\nSELECT": r"\\sleep in line 1, which is pgbench's, and \\ir in line 2",
            "CREATE TABLE t ();\n\\set n random(1, 2)\nSELECT :n": "can be read in two ways.* -- -f .*For psql",
        }.items():
            with self.subTest(text), self.assertRaisesRegex(Failure, cause):
                self.read(text)

    def test_memory_does_not_grow_with_the_file(self) -> None:
        file = self.folder / "large.sql"
        file.write_text(
            f"INSERT INTO t VALUES ('{'x' * 1000}');\n" * 5000
            + "COPY t FROM stdin;\n"
            + "row\n" * 10**5
            + "\\.\nTABLE t"
        )
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertEqual(read_sql_file(str(file)).step_line, 105003)
        self.assertLess(tracemalloc.get_traced_memory()[1], 10**6)


class Restoring(InFolder):
    def test_any_change_is_undone(self) -> None:
        def change(root: Path, draw: random.Random) -> None:
            path = root.joinpath(*draw.choices("ab", k=draw.randint(1, 3)))
            if all(each.is_dir() and not each.is_symlink() for each in path.parents):
                subprocess.run(["rm", "-rf", path], check=True)
                draw.choice(
                    [
                        Path.mkdir,
                        Path.mkdir,
                        lambda it: it.write_text(str(draw.random())),
                        lambda it: it.symlink_to("../b"),
                        id,
                    ]
                )(path)

        for seed in range(20):
            draw, original, copy = random.Random(seed), self.folder / f"original{seed}", self.folder / f"copy{seed}"
            original.mkdir()
            for _ in range(12):
                change(original, draw)
            (original / "read").write_text("only read")
            shutil.copytree(original, copy, symlinks=True)
            kept = os.stat(copy / "read").st_ctime_ns
            for _ in range(6):
                change(copy, draw)
            put_back(original, copy)
            self.assertEqual(subprocess.run(["diff", "-r", "--no-dereference", original, copy]).returncode, 0, seed)
            self.assertEqual(os.stat(copy / "read").st_ctime_ns, kept)
