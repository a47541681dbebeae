"""What is measured for a patch, and what is refused before anything is built, with made-up findings."""

import contextlib
import dataclasses
import io
import os
import random
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

from spintools.analyse.harness import forgone_facts
from spintools.analyse.locks import LockFindings
from spintools.analyse.machine_code import Symbol
from spintools.analyse.traces import Trace
from spintools.commands import patch_request
from spintools.plan import blame, choice, counts, handover, named_rows, needs, timing
from spintools.plan.option_rules import all_rules, show_help
from spintools.plan.options import Options, read_options
from spintools.plan.path_choice import choose_paths
from spintools.plan.rows import LOCK_ROWS, ServerPath
from spintools.servers.instances import link_orders
from spintools.system.console import Failure

S_LOCK = "src/backend/storage/lmgr/s_lock.c"
BOTH_LOCKS = LockFindings([], [], ["s_lock", "lwlock"], "", set(), set())


def options_of(words: str, command: str = "patch") -> Options:
    options = read_options(command, words.split(), kept=("--vs", "-b"))
    return dataclasses.replace(options, instances=needs.instances_for(options, 2))


def on_machine(cpus: int = 2, memory_mb: int = 20000) -> contextlib.ExitStack:
    stack = contextlib.ExitStack()
    stack.enter_context(mock.patch.object(needs, "cpu_count", lambda: cpus))
    stack.enter_context(mock.patch.object(needs, "available_memory_mb", lambda: memory_mb))
    return stack


class Locks(unittest.TestCase):
    def choose(self, locks: LockFindings, words: str = "") -> choice.LockChoice:
        options = options_of(words)
        return choice.choose_lock_rows(options, named_rows.rows_named_for_patch(options), locks, [S_LOCK], False)

    def test_each_lock_has_a_control_in_the_one_server(self) -> None:
        chosen = self.choose(BOTH_LOCKS)
        roles = {f"{role}_{lock}" for role in ("base", "patched1", "control") for lock in ("s_lock", "lwlock")}
        self.assertEqual({copy for row in chosen.rows for copy in handover.lock_copies(row, 2)}, roles)
        self.assertEqual(chosen.why_patched_servers, "")

    def test_a_change_that_no_row_of_a_lock_runs_needs_servers(self) -> None:
        locks = dataclasses.replace(BOTH_LOCKS, changed_functions={"LWLockWaitForVar"})
        self.assertIn("do not run all", self.choose(locks).why_patched_servers)

    def test_a_lock_is_counted_in_the_mix_that_is_timed(self) -> None:
        row = next(row for row in LOCK_ROWS if row.name == "lw_read_90")
        for words, share in {"": "shared_pct=90", "--shared-pct=25": "shared_pct=25"}.items():
            self.assertIn(share, counts.operation_of(row, mock.Mock(), options_of(words)).fields.split())
        self.assertIsNone(counts.operation_of(row, mock.Mock(), options_of("--shared-pct=0,100")))

    def test_a_patch_gets_ten_rows_at_most_and_a_whole_statement(self) -> None:
        names = ["sql_select", "sql_update", *(f"wal_{number}" for number in range(9))]
        paths = [ServerPath(name, "", False, False, []) for name in names]
        changed = [Symbol("f", "xlog.o")]
        traces = {name: [trace(), trace(f=100 * name.startswith("wal"))] for name in names}
        for locks in (BOTH_LOCKS, dataclasses.replace(BOTH_LOCKS, changed=[])):
            options = options_of("")
            named = named_rows.rows_named_for_patch(options)
            lock_choice = choice.choose_lock_rows(options, named, locks, ["lwlock.c"], False)
            with mock.patch.object(timing, "cpu_count", lambda: 2):
                chosen = choice.choose_rows(options, named, lock_choice, choice.Scan(changed, paths, paths, traces))
                self.assertIn(sum(map(timing.level_count, chosen.rows)), (9, 10))
            timed = [row.name for row in chosen.rows]
            self.assertLessEqual({"wal_0", "sql_update"}, set(timed))
            self.assertLessEqual({row.name for row in lock_choice.rows} | set(names[2:]), {*timed, *chosen.left_out})

    def test_the_harness_does_without_what_differs(self) -> None:
        both = {"HAVE_S_LOCK_CALL", "HAVE_SPINS_PER_DELAY"}
        self.assertEqual(forgone_facts([both, both], lambda: "aa"), [])
        self.assertEqual(forgone_facts([both, both], lambda: "ab"), ["HAVE_SPINS_PER_DELAY"])
        self.assertEqual(set(forgone_facts([both, set()], lambda: "aa")), both)


def trace(lines_moved: float = 2, **changed_code: float) -> Trace:
    figures = {"instructions": 1000, "lines_moved": lines_moved, "library_instructions": 0, "draws_lots": 0}
    return Trace(figures={**figures, "instructions_spread": 0, "lines_moved_spread": 0}, changed_code=changed_code)


class Paths(unittest.TestCase):
    def chosen(self, changed: Sequence[Symbol], patched: dict[str, Trace]) -> set[str]:
        """A path's source file has the path's own name."""
        candidates = [ServerPath(name, "", False, False, [name]) for name in patched]
        picked = choose_paths(changed, candidates, {name: [trace(), it] for name, it in patched.items()}, [])
        return set(picked.ranked[: picked.worth_timing])

    def test_paths_run_every_changed_function_and_nothing_else(self) -> None:
        for seed in range(150):
            draw = random.Random(seed)
            names = {f"f{n}" for n in range(draw.randint(1, 6))}
            runs = {f"path{n}": {f"f{k}" for k in range(9) if draw.random() < 0.15} & names for n in range(20)}
            scans = {path: trace(**{f: 10 ** draw.uniform(-1, 2) for f in sorted(own)}) for path, own in runs.items()}
            chosen = self.chosen([Symbol(name, "other.o") for name in sorted(names)], scans)
            with self.subTest(seed):
                self.assertTrue(all(runs[path] for path in chosen))
                self.assertEqual(set().union(*(runs[path] for path in chosen)), set().union(*runs.values()))

    def test_a_change_of_layout_gets_the_paths_whose_traces_differ(self) -> None:
        self.assertEqual(self.chosen([Symbol("ShmemSize", "other.o")], {"same": trace(), "more": trace(3)}), {"more"})

    def test_a_change_that_leaves_no_trace_gets_the_paths_of_its_file(self) -> None:
        for symbol, paths in {
            Symbol("XLOGShmemSize", "xlog.o"): {"xlog"},
            Symbol("limit", "sinvaladt.o", False): {"sinvaladt"},
            Symbol("do_pg_backup_stop", "xlog.o"): set(),
        }.items():
            self.assertEqual(self.chosen([symbol], {"xlog": trace(), "sinvaladt": trace()}), paths)


class Blame(unittest.TestCase):
    def test_only_a_patched_servers_own_failure_is_the_patchs_fault(self) -> None:
        def fault(side: int, signal: int, sqlstate: str = "") -> blame.Fault:
            log = f"[7] LOG:  process in /home/me/data was terminated by signal {signal}\n"
            return blame.Fault(side, "a row", "a query failed", log, sqlstate)

        for innocent in (fault(1, 9), fault(0, 11), fault(1, 11, "53100")):
            blame.raise_if_patchs_fault(innocent, ["v1"])
        with self.assertRaises(blame.Broken) as raised:
            blame.raise_if_patchs_fault(fault(2, 11), ["v1", "v2"])
        self.assertEqual(raised.exception.broken, {"side": "v2", "row": "a row", "what": "the server crashed"})
        self.assertEqual(raised.exception.server_log, ["LOG:  process in ... was terminated by signal 11"])


class CommandLine(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def test_no_option_swallows_the_patch(self) -> None:
        switches = [rule.name for rule in all_rules() if rule.is_for("patch") and (rule.if_bare or not rule.value_name)]
        self.assertLessEqual({"pgbench", "two-servers", "dry-run", "colocate"}, set(switches))
        for name in switches:
            self.assertEqual(options_of(f"--{name} my.patch").operands, ["my.patch"], name)
        self.assertEqual(options_of("--colocate off --dur 1s").for_spinbench, ["--colocate=off", "--duration=1s"])

    def test_the_help_has_only_the_commands_own_options(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed, self.assertRaises(SystemExit):
            show_help("", "sharing")
        self.assertEqual([f"--{name}" in printed.getvalue() for name in ("idle", "set-up", "rounds")], [1, 1, 0])

    def test_versions_get_short_and_different_names(self) -> None:
        for files, names in {
            "short.patch --vs grow.diff.gz more.patch": ["short", "grow"],
            "v1-0001-Use-a-growing-pause.patch --vs=v2-0001-Use-a-growing-pause.patch": ["v1", "v2"],
            "0001-wait-loop-with-short.patch --vs 0001-wait-loop-with-both.patch": ["short", "both"],
            "a/same.patch --vs b/same.patch": ["1:same", "2:same"],
            "my.patch --vs -b mine=on": ["default", "on"],
        }.items():
            versions = patch_request.split_into_versions(options_of(files).operands)
            self.assertEqual(patch_request.names_of(versions), names)
        with self.assertRaisesRegex(Failure, "--vs must be followed by a patch"):
            patch_request.split_into_versions(["a.patch", "--vs"])

    def test_a_setting_is_for_the_version_that_it_follows(self) -> None:
        operands = options_of("-b all=1 one -bown=2 --full --vs two --vs -b last=3").operands
        versions = [(each.patches, each.settings) for each in patch_request.split_into_versions(operands)]
        self.assertEqual(
            versions, [(["one"], ["all=1", "own=2"]), (["two"], ["all=1"]), (["two"], ["all=1", "last=3"])]
        )

    def test_the_set_up_fits_the_time_and_the_machine(self) -> None:
        for words, instances in {"": 16, "--time-budget=30s": 9, "--rounds=6": 6, "--rounds=2": 4}.items():
            self.assertEqual(options_of(words).instances, instances)
        with on_machine(400, 8000), self.assertRaisesRegex(Failure, "of memory"):
            needs.require_memory(options := options_of("--pgbench"), named_rows.pgbench_rows(options), 2)
        with self.assertRaisesRegex(Failure, "too short"):
            timing.check_time_budget(options_of("--time-budget=5s", "ab"), LOCK_ROWS[:1], 2)

    def test_the_tables_have_the_scale_that_the_scripts_are_told_of(self) -> None:
        Path("a.sql").touch()
        for words, scale in {
            "--pgbench": 64,
            "--pgbench --counts-only": 10,
            "--pgbench --scale=3": 3,
            "-- -s 2 -f a.sql": 2,
            "-- -nSs2": 2,
            "-- --define scale=4 --scale=2": 4,
            "--set-up a.sql -- -s 2 -f a.sql": 0,
        }.items():
            with on_machine(64), self.subTest(words):
                self.assertEqual(needs.scale_for(it := options_of(words), named_rows.pgbench_rows(it)), scale)

    def test_a_path_on_two_installations_gets_the_settings_that_it_needs(self) -> None:
        for path, setting in {
            "stat_statements": "pg_stat_statements.track=none",
            "wal_insert": "max_wal_size=64MB",
        }.items():
            self.assertIn(
                setting, needs.settings_for_instances(options_of("", "ab"), named_rows.rows_for_operand(path))
            )

    def test_link_orders_go_by_the_seed(self) -> None:
        one, same, other = (link_orders(options_of(f"--seed={seed}").layout_seed, 16) for seed in (1, 1, 2))
        self.assertEqual(one, same)
        self.assertEqual(len({*one, *other}), 32)

    def test_idle_connections_must_fit_the_memory(self) -> None:
        with on_machine():
            self.assertEqual(
                [options_of(f"--pgbench --idle={n}").instances for n in (0, 100, 1000, 4000)], [12, 12, 2, 1]
            )
            with self.assertRaisesRegex(Failure, r"needs about 3\d.\d GB of memory, and 20.0 GB .*lower --idle"):
                needs.require_memory(it := options_of("--pgbench --idle=10000"), named_rows.pgbench_rows(it), 2)

    def test_mistakes_are_named(self) -> None:
        Path("mine.sql").write_text("SELECT 1")
        for words, cause in {
            "--workers two": "--workers",
            "--nonesuch": "--nonesuch",
            "--baseline x": "does not take --baseline",
            "--time-budget": "--time-budget",
            "--time-budget soon": "--time-budget",
            "--dry-run=no": "takes no value",
            "--clients 4": "goes with --pgbench",
            "--pgbench=nonesuch": "--pgbench takes",
            "--rows control": "besides the controls",
            "--rows nonesuch": "unknown row",
            "--rows snapshot --hold-ns 5": "--hold-ns",
            "--with absent.txt": "no such file",
            "--with mine.sql --with mine.sql": "already a row named mine",
            "--set-up mine.sql": "goes with a script for pgbench",
            "--idle 10001": "--idle",
            **dict.fromkeys(["--simulate 1", "--simulate 8,257", "--simulate many"], "--simulate must be"),
            "--scale 3 -- -s 2": "differs",
            "-- -D scale=big": "whole number",
            "-- -f /nowhere.sql@2": "/nowhere.sql",
            **dict.fromkeys(
                ["-- -c 4", "-- -Sv", "-- -r", "-- --log", "-- -i", "-- mydb"], "cannot be passed to pgbench"
            ),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(Failure, cause):
                needs.scale_for(it := options_of(words), named_rows.rows_named_for_patch(it).all())
