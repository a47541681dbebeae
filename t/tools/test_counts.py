"""Reading callgrind's files, laying code out, blaming a patch, and a user's file of SQL."""

import random
import tempfile
import unittest
from pathlib import Path

from spintools import counts, lock_copies, outcomes, rows
from spintools.console import Failure


class Callgrind(unittest.TestCase):
    def test_own_costs_add_up_and_no_call_counts_twice(self) -> None:
        for seed in range(100):
            draw = random.Random(seed)
            lines, expected = ["events: Ir Ge", "fn=path_step", "0 500 7"], {}
            for _ in range(draw.randint(1, 30)):
                name = draw.choice(["PinBuffer", "LWLockAcquire", "hash_bytes"])
                instructions, atomics = draw.randrange(1, 999), draw.choice([0, 0, 3])
                lines += ["fn=" + name + draw.choice(["", ".part.0", "'2"])]
                lines += [f"12 {instructions}" + f" {atomics}" * bool(atomics), "cfn=other", "calls=4 0", "12 9999 99"]
                before = expected.get(name, (0, 0))
                expected[name] = (before[0] + instructions / 4, before[1] + atomics / 4)
            self.assertEqual(counts.read_profile("\n".join(lines), 4), expected)

    def test_a_summary_has_the_spread_and_names_what_differs(self) -> None:
        base = [{"kept": (50, 1), "grown": (10, 0), "gone": (99, 0)}] * 2
        patched = [{"kept": (50, 1), "grown": (cost, 1)} for cost in (12, 14)]
        summary = counts.summarize(patched, base)
        self.assertEqual((summary.instructions, summary.atomics, summary.instructions_spread), (63, 2, 2))
        self.assertEqual(summary.changes, ["grown: +3 instructions, +1 atomics", "gone: -99 instructions"])

    def test_a_lock_is_counted_in_the_mode_that_is_timed(self) -> None:
        readers = next(row for row in rows.LOCK_ROWS["lwlock"] if row.name == "lw_read_90")
        for given, modes in {"": {True}, "0,50": {False}, "0,100": {False, True}}.items():
            self.assertEqual(counts.shared_modes(readers, given), modes)


class Blame(unittest.TestCase):
    def test_a_lack_of_memory_is_not_the_patchs_fault(self) -> None:
        for number, raised in ((9, Failure), (11, outcomes.Broken)):
            with self.assertRaises(raised), outcomes.blaming("v1", "row", f"was terminated by signal {number}".strip):
                raise Failure("a query failed")


class Layouts(unittest.TestCase):
    def test_a_function_lies_alike_on_every_side_and_moves_between_layouts(self) -> None:
        def places(kind: str, seed: int, *more: str) -> set[str]:
            script = lock_copies.layout_script([".text.s_lock", f".text.loop_{kind}", *more], str(seed), kind)
            return {line.replace(kind, "") for line in script.splitlines() if "*(" in line}

        for seed in range(50):
            self.assertLess(places("base", seed), places("patched1", seed, ".text.new"))
        self.assertGreater(len({frozenset(places("base", seed)) for seed in range(50)}), 20)


class UsersSql(unittest.TestCase):
    def read(self, content: bytes) -> str:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "my query.SQL").write_bytes(content)
            return rows.users_paths(Path(folder, "my query.SQL"))[0].in_extension

    def test_every_way_of_saving_it_reads_the_same(self) -> None:
        text = "SET x = 1;\nSELECT 'é';\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.assertEqual(self.read(text.replace("\n", "\r\n").encode(encoding)), f"sql:{text}")

    def test_mistakes_are_named(self) -> None:
        for content, cause in {b" \n": "empty", b"SELECT '\xe9'": "not UTF-8", b"\\set a 1\nSELECT": "pgbench"}.items():
            with self.assertRaisesRegex(Failure, cause):
                self.read(content)
