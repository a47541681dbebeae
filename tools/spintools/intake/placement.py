"""Finds the place of each hunk in a file that may differ from its author's.

git apply and patch take the nearest place where a hunk's lines match.  s_lock.h repeats nearly the same lines for
each CPU, so if the meant place has changed, that is another CPU's code.  We move a hunk only if no other place
could have been meant.
"""

import re

from spintools.intake.diff import Hunk, split_lines


class Misfit(Exception):
    pass


class AlreadyApplied(Misfit):
    pass


def _places(lines: list[bytes], wanted: list[bytes]) -> list[int]:
    first = wanted[:1]
    return [
        i for i in range(len(lines) + 1) if lines[i : i + len(first)] == first and lines[i : i + len(wanted)] == wanted
    ]


def _context(hunk: Hunk) -> tuple[list[bytes], list[bytes]]:
    """The unchanged lines before the first change, and after the last."""
    changed = [i for i, line in enumerate(hunk.lines) if line[:1] != b" "] or [0]
    return [line[1:] for line in hunk.lines[: changed[0]]], [line[1:] for line in hunk.lines[changed[-1] + 1 :]]


def _matches(lines: list[bytes], hunk: Hunk, wanted: list[bytes]) -> list[int]:
    """A hunk with context on one side only is at an end of the file."""
    leading, trailing = _context(hunk)
    return [
        place
        for place in _places(lines, wanted)
        if (leading or not trailing or place == 0) and (trailing or not leading or place + len(wanted) == len(lines))
    ]


def _has_heading(lines: list[bytes], place: int, hunk: Hunk) -> bool:
    above = next((line for line in reversed(lines[:place]) if re.match(rb"[A-Za-z_$]", line)), b"")
    return above.startswith(hunk.heading.rstrip())


def _look_alikes(lines: list[bytes], hunk: Hunk) -> list[int]:
    """Places that the hunk may have been meant for before they changed: most of its words are there, in order."""
    wanted = [(offset, line) for offset, line in enumerate(hunk.before()) if re.search(rb"\w", line)]
    reach = len(hunk.lines) + 5
    starts = {i - offset for offset, line in wanted for i in _places(lines, [line])}
    found = []
    for start in starts:
        window = iter(lines[max(start, 0) : start + reach])
        present = [line for _, line in wanted if line in lines[max(start, 0) : start + reach]]
        if 2 * len(present) >= len(wanted) and all(line in window for line in present):
            found.append(start)
    return found


def _place(lines: list[bytes], hunk: Hunk, expected: int) -> int:
    before, after = hunk.before(), hunk.after()
    places, done = _matches(lines, hunk, before), _matches(lines, hunk, after) if after else []
    if expected in places and before and not (expected in done and len(after) > len(before)):
        return expected
    if not before:
        if lines:
            raise Misfit("has no context, so its place cannot be checked")
        return 0
    nearest = min((abs(place - expected) for place in places), default=len(lines) + expected)
    if any(abs(place - expected) <= nearest for place in done):
        raise AlreadyApplied("is already applied")
    if not places:
        squeezed = [b"".join(line.split()) for line in lines]
        is_spacing = _places(squeezed, [b"".join(line.split()) for line in before])
        raise Misfit("differs in white space; a mail program may have changed it" if is_spacing else "does not match")

    # The function's name may tell equal places apart.
    places = [place for place in places if _has_heading(lines, place, hunk)] or places
    rivals = places[1:] or [
        place
        for place in done + _look_alikes(lines, hunk)
        if abs(place - places[0]) > len(hunk.lines) + 5
        and (place in done or abs(place - expected) < abs(places[0] - expected))
        and _has_heading(lines, place, hunk) >= _has_heading(lines, places[0], hunk)
    ]
    if rivals:
        raise Misfit(f"has an ambiguous place: it fits at line {places[0] + 1}, but line {rivals[0] + 1} may be meant")
    return places[0]


def apply_hunks(content: bytes, hunks: list[Hunk], is_authors: bool = False) -> bytes:
    """Raises Misfit; AlreadyApplied only if that holds for every hunk."""
    lines = split_lines(content)
    result: list[bytes] = []
    misfits: list[tuple[Hunk, Misfit]] = []
    used = shift = 0
    for hunk in sorted(hunks, key=lambda hunk: hunk.start):
        try:
            is_sure = is_authors and lines[hunk.start : hunk.start + len(hunk.before())] == hunk.before()
            place = hunk.start if is_sure else _place(lines, hunk, hunk.start + shift)
            if place < used:
                raise Misfit("overlaps the hunk before it")
        except Misfit as misfit:
            misfits.append((hunk, misfit))
            continue
        result += lines[used:place] + hunk.after()
        used, shift = place + len(hunk.before()), place - hunk.start
    if misfits and all(isinstance(misfit, AlreadyApplied) for _, misfit in misfits) and len(misfits) == len(hunks):
        raise AlreadyApplied("it is already applied")
    if misfits:
        raise Misfit(f"the hunk for line {misfits[0][0].start + 1} {misfits[0][1]}")
    return b"".join(result + lines[used:])
