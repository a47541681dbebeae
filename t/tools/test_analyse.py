"""What a patch changes: by the names of its files, in machine code, and in the layout of structs."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from spintools.analyse import files, harness, lock_copies, machine_code, objects, structs, symbols
from spintools.build.installation import Installation
from spintools.build.module import ModuleBuild
from spintools.build.toolchain import CPUS, NATIVE
from spintools.system import scratch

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
        own = [S_LOCK, "src/pl/plpgsql/src/pl_exec.c", "src/include/pg_config.h.in"]
        self.assertEqual(files.not_compared([*own, "doc/a.sgml", *others]), others)


class MachineCode(unittest.TestCase):
    """For each CPU with clang, and with gcc where that is installed, as it is in CI."""

    SOURCE = """void say(const char *, int); int table[4]; int limit = 1;
        void first(int n) { while (n--) say("one", __LINE__); }
        void second(int n) { static int calls; if (n > calls++) say("two", __LINE__); say("late", limit + 100); }
        int third(int n) { switch (n) { case 0: return 9; case 1: return 14; case 2: return 3; case 3: return 70;
            case 4: return 5; } return 0; }
        double fourth(double x) { return x * 1.2345; }"""
    CHANGES = (
        ("void say", "\n\nvoid say", set()),
        ("void first", 'void unused(void) { say("new", 0); } void first', {"unused"}),
        ('"two"', '"three"', {"second"}),
        ('"one"', '"uno"', {"first"}),
        ("+ 100", "+ 101", {"second"}),
        ("while", 'if (n & 1) say("odd", 0); while', {"first"}),
        ("return 14", "return 15", {"third"}),
        ("1.2345", "1.2346", {"fourth"}),
        ("void first", "__attribute__((aligned(256))) void first", {"first"}),
        ("[4]; int limit = 1", "[8]; int limit = 2", {"table", "limit"}),
    )

    def compiled(self, compiler: list[str], source: str) -> dict[str, objects.Compiled]:
        flags = ["-O2", *machine_code.WITHOUT_LINE_NUMBERS, *machine_code.SECTION_FOR_EACH, "-c", "-xc", "-"]
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([*compiler, *flags, "-o", f"{folder}/a.o"], input=source.encode(), check=True)
            return objects.compiled_in(Path(folder, "a.o"), NATIVE)

    def test_only_what_changed_is_named(self) -> None:
        compilers = [["clang", f"--target={cpu.triple}"] for cpu in CPUS.values()]
        compilers += [[f"{cpu.triple}-gcc"] for cpu in CPUS.values() if shutil.which(f"{cpu.triple}-gcc")]
        for compiler in compilers:
            old = self.compiled(compiler, self.SOURCE)
            for before, after, expected in self.CHANGES:
                with self.subTest(compiler=compiler, change=after):
                    new = self.compiled(compiler, self.SOURCE.replace(before, after))
                    self.assertEqual({name for name in {*old, *new} if old.get(name) != new.get(name)}, expected)


class Symbols(unittest.TestCase):
    def test_a_stub_of_the_linker_is_no_function(self) -> None:
        file = scratch.new_folder("symbols") / "a.o"
        for name, expected in {"e843419": "(a stub of the linker)", "e84": "e84"}.items():
            file = file.with_stem(name)
            subprocess.run(["cc", "-c", "-xc", "-", "-o", file], input=f"void {name}(void) {{}}".encode(), check=True)
            self.assertEqual(symbols.Symbols({0: file}, NATIVE).function_at(0), expected)


class Layouts(unittest.TestCase):
    def test_a_function_lies_alike_on_every_side_and_moves_between_layouts(self) -> None:
        def places(kind: str, seed: int, *more: str) -> set[str]:
            script = lock_copies.layout_script([".text.s_lock", f".text.loop_{kind}", *more], str(seed), kind)
            return {line.replace(kind, "") for line in script.splitlines() if "*(" in line}

        for seed in range(50):
            self.assertLess(places("base", seed), places("patched1", seed, ".text.new"))
        self.assertGreater(len({frozenset(places("base", seed)) for seed in range(50)}), 20)


class Harness(unittest.TestCase):
    def test_it_sees_waits_on_both_installations_or_on_neither(self) -> None:
        def variables(*calls_s_lock: int) -> list[list[str]]:
            builds = [ModuleBuild(Installation(Path("pg_config")), scratch.new_folder("build")) for _ in calls_s_lock]
            for build, calls in zip(builds, calls_s_lock):
                (build.folder / "build_facts.h").write_text(f"#define HAVE_S_LOCK_CALL {calls}\n")
            return [list(build.variables) for build in harness.levelled_builds(builds)]

        self.assertEqual(variables(1, 1), [[], []])
        self.assertEqual(variables(1, 0), [["FORGONE_FACTS=HAVE_S_LOCK_CALL"]] * 2)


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
