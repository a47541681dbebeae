"""What a patch changes: by the names of its files, in machine code, and in the layout of structs."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from spintools.analyse import files, lock_copies, machine_code, structs
from spintools.build.toolchain import NATIVE

S_LOCK = "src/backend/storage/lmgr/s_lock.c"


class Files(unittest.TestCase):
    def test_only_lock_code_can_share_a_server(self) -> None:
        harmless = [S_LOCK, "src/include/port/atomics/generic.h", "doc/a.sgml", "src/backend/README", "meson.build"]
        beyond = ["src/backend/storage/lmgr/Makefile", "src/common/hashfn.c", "src/include/storage/proc.h"]
        self.assertEqual(files.beyond_lock_code(harmless + beyond), beyond)

    def test_changes_that_cannot_take_effect(self) -> None:
        self.assertEqual(
            list(files.without_effect(["configure.ac", "src/meson.build", S_LOCK])),
            ["configure.ac", "src/meson.build"],
        )
        self.assertEqual(files.without_effect(["configure.ac", "configure", "meson.build"]), {})

    def test_only_the_servers_own_source_can_be_called_the_same(self) -> None:
        others = ["contrib/postgres_fdw/deparse.c", "src/backend/catalog/system_views.sql", "src/bin/psql/help.c"]
        self.assertEqual(files.not_compared([S_LOCK, "src/pl/plpgsql/src/pl_exec.c", "doc/a.sgml", *others]), others)


class MachineCode(unittest.TestCase):
    def changed(self, old: str, new: str) -> set[str]:
        flags = [
            "-O2",
            "-S",
            "-o",
            "-",
            "-x",
            "c",
            "-",
            *machine_code.WITHOUT_LINE_NUMBERS,
            *machine_code.SECTION_FOR_EACH,
        ]
        one, other = (
            machine_code.symbols_in(subprocess.check_output(["cc", *flags], input=text, text=True))
            for text in (old, new)
        )
        return {name for name in {*one, *other} if one.get(name) != other.get(name)}

    def test_only_what_changed_is_named(self) -> None:
        source = """void say(const char *, int); int table[4]; int limit = 1;
            void first(int n) { while (n--) say("one", __LINE__); }
            void second(int n) { static int calls; if (n > calls++) say("two", __LINE__); }"""
        self.assertEqual(self.changed(source, "\n\n" + source), set())
        self.assertEqual(self.changed(source, source.replace('"two"', '"three"')), {"second"})
        self.assertEqual(self.changed(source, source.replace("while", 'if (n & 1) say("odd", 0); while')), {"first"})
        aligned = source.replace("void first", "__attribute__((aligned(256))) void first")
        self.assertEqual(self.changed(source, aligned), {"first"})
        self.assertEqual(self.changed(source, source.replace("[4]", "[8]").replace("= 1", "= 2")), {"table", "limit"})


class Layouts(unittest.TestCase):
    def test_a_function_lies_alike_on_every_side_and_moves_between_layouts(self) -> None:
        def places(kind: str, seed: int, *more: str) -> set[str]:
            script = lock_copies.layout_script([".text.s_lock", f".text.loop_{kind}", *more], str(seed), kind)
            return {line.replace(kind, "") for line in script.splitlines() if "*(" in line}

        for seed in range(50):
            self.assertLess(places("base", seed), places("patched1", seed, ".text.new"))
        self.assertGreater(len({frozenset(places("base", seed)) for seed in range(50)}), 20)


class Structs(unittest.TestCase):
    def differences(self, *bodies: str) -> list[str]:
        found = []
        with tempfile.TemporaryDirectory() as folder:
            for body in bodies:
                source = f"typedef struct Shared {{ {body} }} Shared; Shared shared;"
                subprocess.run(["cc", "-g", "-c", "-xc", "-", "-o", f"{folder}/a.o"], input=source.encode(), check=True)
                found.append(structs.structs_in(Path(folder, "a.o"), NATIVE))
        return structs.differences(*found)

    def test_a_new_size_or_offset_is_named(self) -> None:
        before = "int lock; char pad[60]; int hot;"
        self.assertEqual(self.differences(before, before), [])
        self.assertRegex(*self.differences(before, "int lock; int hot;"), "Shared.*68>8 bytes, hot moves 64>4")
        self.assertRegex(*self.differences(before, "int lock; int hot; char pad[60];"), "Shared.*hot")
