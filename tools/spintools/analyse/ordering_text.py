"""The findings of the ordering check, in words for a mail."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from spintools.analyse.ordering import ATOMIC, EARLIER, LATER, OWN, Finding, Ordering
from spintools.system.console import some_of

_GRAVEST_FIRST = ("broken", "undecided", "weaker", "stronger", "short")
_MOST_SPELT_OUT = 3


class Note(NamedTuple):
    """As in a result file."""

    cpu: str
    kind: str
    text: str
    code: str = ""


def _in_words(orderings: Sequence[Ordering]) -> str:
    """Such as "its write before a later load".  One pair is spelt out, as a list of them cannot be read."""
    if ATOMIC in orderings or not orderings:
        return "its read and its write as one step" if orderings else ""
    first, second = next((pair for pair in orderings if OWN[1] in pair), orderings[0])
    articles = {**dict.fromkeys(EARLIER, "an "), **dict.fromkeys(LATER, "a "), **dict.fromkeys(OWN, "")}
    more = f" (and {len(orderings) - 1} more such pair{'s' * (len(orderings) > 2)})" if orderings[1:] else ""
    return f"{articles[first]}{first} before {articles[second]}{second}{more}"


def _what_can_go_wrong(finding: Finding) -> str:
    promise = finding.after.promise if finding.after else ""
    if ATOMIC in finding.orderings:
        return "Two processes can both read the old value, and so both get the lock or lose an update."
    if promise in ("take", "acquire"):
        return "The new holder can read what the lock protects before it has the lock, and so act on old values."
    if promise == "release":
        return "Another CPU can get the lock before it sees the holder's stores, and so read or overwrite stale data."
    if set(finding.orderings) <= set(product((EARLIER[1], OWN[1]), (OWN[0], *LATER))):
        return "Two processes that each set a flag and then test the other's can both miss it, as in a lost wake-up."
    return "Data that is published or read through it can be seen before it is written, or after it is reused."


def _instructions(finding: Finding) -> str:
    sides = {"base:  ": finding.before, "patch: ": finding.after} if finding.before else {"": finding.after}
    return "\n".join(lead + ("; ".join(each.instructions) or "(none)") for lead, each in sides.items() if each)


def _sentence(finding: Finding, names: Sequence[str]) -> str:
    who, what = some_of(list(names), 4), _in_words(finding.orderings)
    if finding.kind == "broken":
        return f"Ordering lost in {who}: it no longer orders {what}. {_what_can_go_wrong(finding)}"
    if finding.kind == "undecided":
        why = f"{what}, for a merged access or an unknown instruction" if what else "the probe did not come to its end"
        return f"Ordering undecided in {who}: {why}."
    if finding.kind == "stronger":
        return f"Stronger than it need be: {who} now also orders {what}. That is safe, and may cost time."
    return f"Weaker than the base: {who} no longer orders {what}. No header promises that, but a caller may rely on it."


def _importance(finding: Finding) -> tuple[int, bool, str]:
    """Locks first, and the plain case of each."""
    return _GRAVEST_FIRST.index(finding.kind), finding.name.startswith("pg_"), finding.name.replace("TAS", "~")


def notes_on(cpu: str, by_variant: Mapping[str, Sequence[Finding]]) -> list[Note]:
    """Findings that say the same share a note.  A variant is named only if some other does not have the finding."""
    groups: dict[object, list[tuple[str, Finding]]] = {}
    everything = [(variant, each) for variant, findings in by_variant.items() for each in findings]
    broken = {(variant, each.name) for variant, each in everything if each.kind == "broken"}
    for variant, each in sorted(everything, key=lambda it: _importance(it[1])):
        if each.kind == "broken" or (variant, each.name) not in broken:
            key = each.kind if each.kind == "short" else (each.kind, _what_can_go_wrong(each))
            groups.setdefault(key, []).append((variant, each))
    notes = []
    for group in groups.values():
        first = group[0][1]
        names = list(dict.fromkeys(each.name for _, each in group))
        variants = {variant: each for variant, each in reversed(group) if each.name == first.name}
        where = cpu if len(variants) == len(by_variant) else f"{cpu} {group[0][0]}"
        if first.kind == "short":
            text = f"{first.name} does not order {_in_words(first.orderings)}"
            others = f"; {len(names) - 1} other operation(s) fall short too" if names[1:] else ""
            notes.append(Note(where, "short", f"The base itself falls short of its headers: {text}{others}."))
            continue
        listings = {variant: _instructions(each) for variant, each in reversed(variants.items()) if each.after}
        if len(set(listings.values())) == 1:
            listings = {"": listings.popitem()[1]}
        code = [f"{first.name}{f', {variant}' * bool(variant)}\n{text}" for variant, text in listings.items()]
        notes.append(Note(where, first.kind, _sentence(first, names), "\n".join(code)))
    return [note for n, note in enumerate(notes) if sum(each.kind == note.kind for each in notes[:n]) < _MOST_SPELT_OUT]
