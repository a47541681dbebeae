"""What is measured for a patch, and what is refused before anything is built."""

import random
import re
import subprocess
import unittest

from spintools import choice, machine_code, rows, spinbench_options
from spintools.console import Failure
from spintools.patch_request import read_request

S_LOCK = "src/backend/storage/lmgr/s_lock.c"


class Choice(unittest.TestCase):
    def test_only_lock_code_can_share_a_server(self) -> None:
        harmless = [S_LOCK, "src/include/port/atomics/generic.h", "doc/a.sgml", "src/backend/README", "meson.build"]
        beyond = ["src/backend/storage/lmgr/Makefile", "src/common/hashfn.c", "src/include/storage/proc.h"]
        self.assertEqual(choice.beyond_lock_code(harmless + beyond), beyond)

    def test_changes_that_cannot_take_effect(self) -> None:
        self.assertEqual(
            list(choice.without_effect(["configure.ac", "src/meson.build", S_LOCK])),
            ["configure.ac", "src/meson.build"],
        )
        self.assertEqual(choice.without_effect(["configure.ac", "configure", "meson.build"]), {})

    def test_only_the_servers_own_source_can_be_called_the_same(self) -> None:
        others = ["contrib/postgres_fdw/deparse.c", "src/backend/catalog/system_views.sql", "src/bin/psql/help.c"]
        self.assertEqual(choice.not_compared([S_LOCK, "src/pl/plpgsql/src/pl_exec.c", "doc/a.sgml", *others]), others)

    def test_each_subject_has_a_control_where_there_is_room(self) -> None:
        def controls(two_servers: bool, instances: int) -> list[list[str]]:
            wishes = choice.Wishes(instances)
            chosen = choice.default_lock_rows(["s_lock", "lwlock"], [S_LOCK], wishes)
            return [list(each.sides) for each in choice.lock_questions(chosen, 3, two_servers, wishes) if each.control]

        self.assertEqual(controls(False, 1), [["base_s_lock", "control_s_lock"], ["base_lwlock", "control_lwlock"]])
        self.assertEqual(controls(True, 4), [["s_lock", "s_lock"], ["lwlock", "lwlock"]])
        self.assertEqual(controls(True, 3), [])

    def test_the_wait_loop_alone_cannot_affect_an_lwlock_without_waiters(self) -> None:
        for paths, has_row in (([S_LOCK, "doc/a.sgml"], False), ([S_LOCK, "src/include/storage/s_lock.h"], True)):
            names = [row.name for row in choice.default_lock_rows(["s_lock", "lwlock"], paths, choice.Wishes(1))]
            self.assertEqual(("lw_alone" in names, "lw_short" in names), (has_row, True))

    def test_paths_run_every_changed_function_and_nothing_else(self) -> None:
        for seed in range(300):
            draw = random.Random(seed)
            changed = [choice.Symbol(f"f{n}", "other.o") for n in range(draw.randint(1, 6))]
            calls = {
                f"path{n}": {f"f{k}": 10 ** draw.uniform(0, 7) for k in range(9) if draw.random() < 0.15}
                for n in range(20)
            }
            names = {symbol.name for symbol in changed}
            reaching = {path for path in calls if calls[path].keys() & names}
            picked = choice.choose_paths(changed, calls)
            with self.subTest(seed):
                self.assertCountEqual(picked.chosen + picked.left_out, reaching)
                self.assertLessEqual(len(picked.chosen), 6)
                self.assertEqual(
                    names & {name for path in picked.chosen for name in calls[path]},
                    names & {name for rates in calls.values() for name in rates},
                )

    def test_a_change_without_a_trace_gets_its_subsystem(self) -> None:
        calls = {path.name: {"other": 1.0} for path in rows.built_in_paths()}
        for symbol, paths in {
            choice.Symbol("XLOGShmemSize", "src/backend/access/transam/xlog.o"): ["wal_insert", "wal_flush"],
            choice.Symbol("limit", "src/backend/storage/ipc/sinvaladt.o", is_function=False): ["invalidation"],
            choice.Symbol("do_pg_backup_stop", "src/backend/access/transam/xlog.o"): [],
        }.items():
            self.assertEqual(choice.choose_paths([symbol], calls).chosen, paths)


class Options(unittest.TestCase):
    def test_no_option_swallows_the_patch(self) -> None:
        for option in [*spinbench_options.BARE.keys() - {"--profile"}, "--pgbench", "--two-servers"]:
            self.assertEqual(read_request([option, "my.patch"], None).versions, [["my.patch"]])
        self.assertEqual(read_request(["--colocate", "off", "--cflags", "-g"], None).for_spinbench, ["--colocate=off"])

    def test_versions_get_short_and_different_names(self) -> None:
        for files, names in {
            "short.patch --vs grow.diff.gz more.patch": ["short", "grow"],
            "v1-0001-Use-a-growing-pause.patch --vs=v2-0001-Use-a-growing-pause.patch": ["v1", "v2"],
            "0001-wait-loop-with-short.patch --vs 0001-wait-loop-with-both.patch": ["short", "both"],
            "a/same.patch --vs b/same.patch": ["1:same", "2:same"],
        }.items():
            self.assertEqual(read_request(files.split(), None).version_names(), names)

    def test_mistakes_are_named(self) -> None:
        for words, cause in {
            "--workers two": "--workers must be a whole number",
            "--plot a.png": "must end in .svg",
            "--json /nowhere/a.json": "cannot write",
            "--json /tmp/a --csv /tmp/a": "named twice",
            "--fail-if-slow": "unknown option --fail-if-slow;",
            "--dry-run=yes": "takes no value",
            "--time-budget": "needs a value",
            "--clients 4": "goes with --pgbench",
            "--pgbench=nonesuch": "--pgbench takes",
            "--rows spin_shrt": 'unknown row "spin_shrt"; the rows are: spin_alone',
            "--rows control": "besides the controls",
            "--rows snapshot --hold-ns 5": "--hold-ns",
            "--with mine.txt": "ends in .sql or .c",
            "a.patch --vs": "--vs must be followed by a patch",
            "--counts-only --plot a.svg": "times nothing",
            "-c nonsense": "NAME=VALUE",
            "-- -c 4": "cannot be passed to pgbench",
            "-- -f /nowhere.sql@2": "script /nowhere.sql",
        }.items():
            with self.subTest(words), self.assertRaisesRegex(Failure, re.escape(cause)):
                read_request(words.split(), None)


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
