"""Whether the primitives order what they promise, and how a patch changes that."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Optional

from spintools.analyse.instructions import SYNTAXES
from spintools.analyse.ordering_rules import Access, ordered_accesses
from spintools.analyse.probes import Program, Run, is_probe

# An ordering is a pair of these, the first of which is seen before the second.
EARLIER = ("earlier load", "earlier store")
OWN = ("its read", "its write")
LATER = ("later load", "later store")
Ordering = tuple[str, str]
ATOMIC = OWN

_ACQUIRE = frozenset(product(OWN[:1], LATER))
_RELEASE = frozenset(product(EARLIER, OWN[1:]))

# The operation is as if it had a full barrier on each side.  procsignal.c, for one, writes and then reads a flag.
_FULL = frozenset([*product(EARLIER, (*OWN, *LATER)), *product(OWN, LATER)])

# What s_lock.h, atomics.h, README.barrier and our locks/contract.h promise.
PROMISES: dict[str, frozenset[Ordering]] = {
    "take": _ACQUIRE | {ATOMIC},
    "acquire": _ACQUIRE,
    "release": _RELEASE,
    "update": _FULL | {ATOMIC},
    "full": _FULL,
    "reads": frozenset({(EARLIER[0], LATER[0])}),
    "writes": frozenset({(EARLIER[1], LATER[1])}),
    "nothing": frozenset(),
}

_VARIABLES = dict(zip((*EARLIER, *LATER), ("loaded_before", "stored_before", "loaded_after", "stored_after")))
_SHARED_BYTES = 4096


@dataclass(frozen=True)
class Outcome:
    """Of one probe.  An ordering is None where the rules cannot tell, and missing where it does not apply."""

    promise: str
    orderings: dict[Ordering, Optional[bool]]
    instructions: tuple[str, ...]  # those that touch its variable or order something
    only_loads: bool = False  # and makes no atomic attempt

    def promised(self, holds: Optional[bool]) -> list[Ordering]:
        return [each for each, it in self.orderings.items() if it is holds and each in PROMISES[self.promise]]


# By a name such as "SpinLockAcquire after a wait".  None if the probe did not come to its end.
Outcomes = dict[str, Optional[Outcome]]


def name_of(symbol: str) -> str:
    _promise, name, *case = symbol.split("__")
    return " ".join([name, *(each.replace("_", " ") for each in case)])


class _Judged:
    def __init__(self, program: Program, run: Run) -> None:
        self.run, self.promise = run, run.symbol.partition("__")[0]
        self._place = {
            name: program.symbols[f"probe_{name}"] for name in (*_VARIABLES.values(), "stored_twice", "loaded_twice")
        }
        shared = self._shared = range(program.symbols["probe_shared"], program.symbols["probe_shared"] + _SHARED_BYTES)
        syntax = SYNTAXES[program.toolchain.architecture]
        self.accesses = ordered_accesses(
            run.instructions, lambda it: it in shared or it in self._place.values(), syntax
        )

    def own(self, kind: str) -> list[Access]:
        return [each for each in self.accesses if each.kind == kind and each.address in self._shared]

    def reads_of(self, release: "_Judged") -> list[Access]:
        """Those that may take the lock over: of what the release wrote, from the last atomic one on."""
        written = {each.address for each in release.own("W")}
        reads = [each for each in self.own("R") if each.address in written and each.step >= self.run.interrupted_at]
        atomic = [number for number, each in enumerate(reads) if any(write.read is each for write in self.own("W"))]
        return reads[atomic[-1] :] if atomic else reads[-1:]

    def _at(self, variable: str) -> list[Access]:
        return [each for each in self.accesses if each.address == self._place[variable]]

    def _telling_instructions(self) -> tuple[str, ...]:
        own = {
            each.step for each in self.accesses if each.address in self._shared and each.step >= self.run.interrupted_at
        }
        found = [
            re.sub(r"^(lock \S+|\S+ (?=[io]sh|sy)\S+|\S+).*", r"\1", each.text)
            for step, each in enumerate(self.run.instructions)
            if step in own or (step >= self.run.interrupted_at and (each.fence or each.waits_for_branches))
        ]
        return tuple(found[-8:])

    def outcome(self, reads: Sequence[Access], writes: Sequence[Access]) -> Outcome:
        """Any of the reads will do, and the first of the writes must."""
        events = {name: self._at(variable) for name, variable in _VARIABLES.items()}
        events.update({OWN[0]: list(reads), OWN[1]: list(writes[:1])})
        is_of_lock = self.promise in ("take", "acquire", "release")
        orderings: dict[Ordering, Optional[bool]] = {}
        for pair in [*product(EARLIER, (*OWN, *LATER)), *product(OWN, LATER)]:
            if all(events[each] for each in pair) or (is_of_lock and pair in PROMISES[self.promise]):
                holds = any(a in b.earlier for a in events[pair[0]] for b in events[pair[1]])
                orderings[pair] = holds
        if ATOMIC in PROMISES[self.promise]:
            orderings[ATOMIC] = any(each.read for each in self.own("W"))

        # The compiler may have had a right to merge those accesses, and an unknown instruction may be a barrier.
        merged = {EARLIER[1]} if len(self._at("stored_twice")) < 2 else set()
        merged |= {LATER[0]} if len(self._at("loaded_twice")) < 2 else set()
        has_unknown = any(each.is_unknown for each in self.run.instructions)
        for pair, is_kept in orderings.items():
            if (is_kept and merged.intersection(pair)) or (not is_kept and has_unknown):
                orderings[pair] = None
        attempts = [each for each in self.own("R") if each.instruction.is_exclusive or "cas" in each.instruction.text]
        return Outcome(self.promise, orderings, self._telling_instructions(), not attempts and not self.own("W"))


def _weaker(one: Optional[Outcome], other: Outcome) -> Outcome:
    if one is None:
        return other
    return max(one, other, key=lambda each: (len(each.promised(False)), len(each.promised(None))))


def outcomes_of(program: Program, model: str) -> Outcomes:
    """A probe that ends in a lock function of a server that we lack has none."""
    found: Outcomes = {name_of(symbol): None for symbol in sorted(program.symbols) if is_probe(symbol)}
    release: Optional[_Judged] = None

    def add(judged: _Judged, reads: Sequence[Access], writes: Sequence[Access]) -> None:
        name = name_of(judged.run.symbol)
        if any(re.match("LWLock|s_lock$", each) for each in judged.run.stand_ins):
            found.pop(name, None)
        else:
            found[name] = _weaker(found.get(name), judged.outcome(reads, writes))

    for judged in (_Judged(program, run) for run in program.runs(model)):
        if judged.promise == "release":
            release = judged
        elif judged.promise in ("take", "acquire") and release is not None:
            reads = judged.reads_of(release)
            add(judged, reads, [each for each in judged.own("W") if each.read in reads])
            taken = {each.address for each in reads} or {each.address for each in release.own("W")}
            add(release, [], [each for each in release.own("W") if each.address in taken])
        else:
            add(judged, judged.own("R")[-1:], judged.own("W"))
    return found


@dataclass(frozen=True)
class Finding:
    kind: str  # "broken", "undecided", "weaker", "stronger", or "short" for a promise that the base does not keep
    name: str
    orderings: tuple[Ordering, ...] = ()
    before: Optional[Outcome] = None
    after: Optional[Outcome] = None


def _differences(name: str, before: Outcome, after: Outcome) -> Iterable[Finding]:
    def going(old: Optional[bool], new: Optional[bool]) -> set[Ordering]:
        return {each for each, it in before.orderings.items() if it is old and after.orderings.get(each, "") is new}

    promised = PROMISES[before.promise]
    for kind, orderings in {
        "broken": going(True, False) & promised,
        "undecided": (going(True, None) | going(None, None) | going(None, False)) & promised,
        "weaker": going(True, False) - promised,
        "stronger": going(False, True),
        "short": going(False, False) & promised,
    }.items():
        if orderings:
            yield Finding(kind, name, tuple(sorted(orderings)), before, after)


def compare(base: Outcomes, patched: Outcomes) -> list[Finding]:
    """What has no base, such as a lock of the user's, is held against its promises."""
    findings: list[Finding] = []
    for name, after in patched.items():
        if after is None:
            findings.append(Finding("undecided", name))
        else:
            promised = {each: each in PROMISES[after.promise] or it for each, it in after.orderings.items()}
            found = _differences(name, base.get(name) or Outcome(after.promise, promised, ()), after)
            findings += [replace(each, before=base.get(name)) for each in found]
    return findings
