"""The parts of trace/ that need no server: the model of caches, and the knowledge of instructions."""

import collections
import ctypes
import random
import struct
import subprocess
import tempfile
import unittest
from typing import NamedTuple

from spintools import PROJECT
from spintools.analyse.traces import Watched, read_traces
from spintools.build import programs
from spintools.build.toolchain import NATIVE

# These follow trace/stream.h, trace/caches.h and src/common/trace_marks.h.
RECORD_MARK, RECORD_ACCESS, RECORD_STEP_END = 0, 2, 3
MARK_SIDE, MARK_STEP = 7, 8
WRITES, IS_ATOMIC = 1, 2
VISIT_GAP = 10


class Access(NamedTuple):
    place: int
    size: int
    flags: int
    time: int


class Step(NamedTuple):
    worker: int
    half: int  # 0 is a warm-up
    accesses: list[Access]


NO_ACCESS = Access(0, 0, 0, 0)


def record(kind: int, worker: int = 0, access: Access = NO_ACCESS) -> bytes:
    site = (access.time + 1, 0, 0, 0)
    return struct.pack("=BBHHHQQQ4Q", kind, access.flags, worker, access.size, 0, access.place, 0, access.time, *site)


def mark(kind: int, purpose: int = 0) -> bytes:
    return record(RECORD_MARK) + struct.pack("=Q40xQ120x", kind, purpose)


def model(steps: list[Step], line_size: int) -> list[list[str]]:
    stream = mark(MARK_SIDE)
    for step in steps:
        stream += mark(MARK_STEP, step.half)
        stream += b"".join(record(RECORD_ACCESS, step.worker, access) for access in step.accesses)
        stream += record(RECORD_STEP_END)
    output = subprocess.check_output([programs.tracer().folder / "model", str(line_size)], input=stream)
    return [line.split("\t") for line in output.decode().splitlines()]


def naive_counts(steps: list[Step], line_size: int) -> dict[str, float]:
    """Straight from the definitions: each access is held against all that came before it."""
    history: list[tuple[int, int, bool]] = []  # worker, byte, writes
    moved = false = 0
    visits_by_line: dict[int, int] = collections.Counter()
    for worker, half, accesses in steps:
        moves, truly_shared, times = set(), set(), collections.defaultdict(list)
        for access in accesses:
            writes = bool(access.flags & WRITES)
            for byte in range(access.place, access.place + access.size):
                line = byte // line_size
                uses = [(who, wrote) for who, where, wrote in history if where // line_size == line]
                last_write = max((index for index, use in enumerate(uses) if use[1]), default=None)
                holders = {who for who, _ in uses[last_write:]}
                if holders - {worker} if writes else last_write is not None and worker not in holders:
                    moves.add(line)
                if any(who != worker and where == byte and (wrote or writes) for who, where, wrote in history):
                    truly_shared.add(line)
                times[line].append(access.time)
                history.append((worker, byte, writes))
        for line in moves if half else ():
            moved += 1
            false += line not in truly_shared
            visits_by_line[line] += 1 + sum(b - a > VISIT_GAP for a, b in zip(times[line], times[line][1:]))
    sums = {"lines_moved": moved, "lines_false": false, "busiest_line_visits": max(visits_by_line.values(), default=0)}
    return {name: amount / sum(step.half > 0 for step in steps) for name, amount in sums.items()}


def random_steps(draw: random.Random) -> list[Step]:
    workers = draw.sample(range(256), draw.randint(1, 5))
    places = [draw.randrange(4096, 4096 + 300) for _ in range(draw.randint(1, 12))]
    steps = []
    for half in [0] * draw.randint(0, 4) + [1] * 6 + [2] * 6:
        times = sorted(draw.sample(range(60), draw.randint(0, 5)))
        accesses = [Access(draw.choice(places), draw.choice([1, 4, 8]), draw.choice([0, 0, WRITES]), t) for t in times]
        steps.append(Step(draw.choice(workers), half, accesses))
    return steps


class Model(unittest.TestCase):
    def test_it_counts_as_a_naive_one_does(self) -> None:
        seen = collections.Counter()
        for seed in range(120):
            steps, line_size = random_steps(random.Random(seed)), (64, 128)[seed % 2]
            lines = model(steps, line_size)
            counts = {line[1]: float(line[2]) for line in lines if line[0] == "count"}
            for name, amount in naive_counts(steps, line_size).items():
                self.assertAlmostEqual(counts[name], amount, 6, f"{name}, seed {seed}")
                seen[name] += amount > 0
            named = sum(float(line[6]) for line in lines if line[0] == "move")
            self.assertAlmostEqual(named, counts["lines_moved"], 6, f"every move has its line, seed {seed}")
        self.assertGreater(min(seen.values()), 40)

    def test_a_spinlock_is_held_from_its_atomic_to_its_store(self) -> None:
        lock = [Access(4096, 1, WRITES | IS_ATOMIC, 5), Access(4096, 1, WRITES, 36)]
        counter = [Access(8192, 4, WRITES | IS_ATOMIC, time) for time in (40, 90)]
        lines = model([Step(half, half, lock + counter) for half in (1, 2)], 64)
        self.assertEqual([(line[2], *line[-3:]) for line in lines if line[0] == "hold"], [("4096", "1", "30", "0")])

    def test_a_line_that_two_instructions_of_one_source_line_move_is_one_line(self) -> None:
        steps = [Step(n % 2, 1 + n // 4, [Access(4096, 4, WRITES, 3 * (n % 4 // 2))]) for n in range(8)]
        lines = model(steps, 64)
        spots = read_traces("\n".join(map("\t".join, lines)), NATIVE, Watched(), wants_names=False)[0].spots
        self.assertGreater(sum(line[0] == "move" for line in lines), 1)
        self.assertEqual([spot["lines"] for spot in spots if spot["kind"] == "move"], [1])


class Target(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("classify", ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t)),
    )


ATOMIC, FENCE, CALL, RETURN, REPEATED, ATTEMPT, PAUSE, LOCAL = (1 << bit for bit in range(8))

# What clang's assembler makes of each must be taken for what it is.
INSTRUCTIONS = {
    "x86_64": {
        ATOMIC | ATTEMPT: "lock cmpxchg %ecx,(%rdx)|lock cmpxchg %r8,(%r9)|lock cmpxchg16b (%rdi)",
        PAUSE: "pause",
        LOCAL: "push %r12|pop %rbx|mov %rax,8(%rsp)|mov (%rsp),%r9d|movl $1,16(%rsp)",
        ATOMIC: "lock xaddq %r8,8(%r9)|xchg %al,(%rdi)|xchg %r10,(%r11)|lock orl $1,(%rax)",
        ATOMIC | FENCE: "lock addl $0,(%rsp)|lock orq $0,(%rsp)",
        FENCE: "mfence|sfence|lfence",
        CALL: "call .|call *%rax|call *8(%r12)",
        RETURN: "ret|rep ret",
        REPEATED: "rep stosq|rep movsb",
        0: "xchg %rbx,%rcx|cmpxchg %ecx,(%rdx)|mov %rax,8(%r12)|mov (%rbp),%eax|nop|jmp *%rax"
        "|movsd (%rax),%xmm0|movsb|clflush (%rax)",
    },
    "aarch64": {
        ATOMIC | ATTEMPT: "casal w0,w1,[x2]|caspal x0,x1,x2,x3,[x4]",
        ATTEMPT: "ldaxr w0,[x1]|ldxrb w0,[x1]",
        PAUSE: "isb|wfe",
        LOCAL: "stp x29,x30,[sp,#-16]!|ldr x0,[sp,#8]",
        ATOMIC: "stlxr w0,w1,[x2]|swpa w0,w1,[x2]|ldaddal x0,x1,[x2]",
        FENCE: "dmb ish|dmb ishld|dsb sy",
        CALL: "bl .|blr x1",
        RETURN: "ret",
        0: "stlr w0,[x1]|ldar w0,[x1]|ldapr w0,[x1]|yield|br x1|ldr x0,[x1,x2]",
    },
    "ppc64le": {
        ATOMIC: "stwcx. 1,0,2|stdcx. 1,0,2",
        FENCE: "sync|lwsync|isync",
        CALL: "bl .|bctrl",
        RETURN: "blr|beqlr",
        ATTEMPT: "lwarx 1,0,2|ldarx 1,0,2,1|lbarx 1,0,2",
        LOCAL: "std 0,16(1)|ld 31,8(1)",
        0: "ld 3,8(9)|stw 1,0(2)|bctr|b .",
    },
}


class Instructions(unittest.TestCase):
    def assembled(self, cpu: str, instructions: list[str]) -> list[bytes]:
        """Each comes after its own length."""
        source = "".join(f".long 2f-1f\n1: {each}\n2:\n" for each in instructions)
        flags = [f"--target={cpu}-linux-gnu", *(["-march=armv8.3-a"] if cpu == "aarch64" else [])]
        command = ["clang", *flags, "-c", "-x", "assembler", "-", "-o", "-"]
        code = subprocess.check_output(command, input=f'.ascii "BEGINNER"\n{source}'.encode()).split(b"BEGINNER")[1]
        found = []
        for _ in instructions:
            found.append(code[4 : 4 + code[0]])
            code = code[4 + code[0] :]
        return found

    def test_each_is_known_by_its_encoding(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["cc", "-shared", "-fPIC", PROJECT / "trace/targets.c", "-o", f"{folder}/t.so"], check=True)
            library = ctypes.CDLL(f"{folder}/t.so")
        library.find_target.restype = ctypes.POINTER(Target)
        for cpu, by_traits in INSTRUCTIONS.items():
            classify = library.find_target(cpu.encode()).contents.classify
            expected = {each: traits for traits, text in by_traits.items() for each in text.split("|")}
            codes = self.assembled(cpu, list(expected))
            self.assertEqual({each: classify(code, len(code)) for each, code in zip(expected, codes)}, expected)
