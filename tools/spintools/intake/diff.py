"""Reads the diffs in a text.

git and patch pass over whatever they do not expect, and so lose a hunk after a stray blank line, or the end of
one whose counts are wrong.  Here every hunk is accounted for, or is an error.
"""

import codecs
import os
import re
from dataclasses import dataclass, field
from typing import Optional

_HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@ ?(.*)")
_CONTEXT_HUNK = b"*" * 15
_GIT_HEADER = re.compile(
    rb"(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|\w*similarity index|index) (.*)"
)

# git format-patch ends a commit's message so.  A diff before that is part of the message.
_DIFFSTAT = re.compile(rb"^---\n(?:(?!diff |@@ |---$).*\n)*? \d+ files? changed.*\n", re.MULTILINE)


class Damage(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line  # counted from 0


@dataclass
class Hunk:
    start: int  # the number of lines before it, in the author's file
    heading: bytes  # the function that it is in, as far as diff could tell
    lines: list[bytes]  # each with its " ", "-" or "+"

    def before(self) -> list[bytes]:
        return [line[1:] for line in self.lines if line[:1] != b"+"]

    def after(self) -> list[bytes]:
        return [line[1:] for line in self.lines if line[:1] != b"-"]


@dataclass
class FileDiff:
    old_name: Optional[str] = None  # with any prefix such as "a/"; None if the file is new
    new_name: Optional[str] = None  # None if it is deleted
    headers: dict[str, str] = field(default_factory=dict)  # git's, such as "index"
    hunks: list[Hunk] = field(default_factory=list)
    binary: Optional[bytes] = None  # git's encoding of it; empty if the diff only says that the files differ


def split_lines(text: bytes) -> list[bytes]:
    """Only at newlines, which are kept."""
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def holds_diff(text: bytes) -> bool:
    return bool(re.search(rb"(?m)^(@@+ -\d+[, ]|\*{15}.*\n\*\*\* \d|diff --git |Binary files .* differ$)", text))


def _unquoted(name: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)


def _name_in(header: bytes) -> Optional[str]:
    """A time may follow the name.  diff -N gives a missing file the time 0."""
    name, *time = re.split(rb"\t| +(?=\d{4}-\d\d-\d\d \d|\w{3} \w{3} +\d+ \d\d:)", header[4:].rstrip(b"\n"), maxsplit=1)
    is_missing = name == b"/dev/null" or re.match(rb"19(70-01-01|69-12-31) |\w{3} Jan +1 .* 1970", b"".join(time))
    return None if is_missing else _unquoted(name)


def _names_in_git_line(line: bytes) -> tuple[str, str]:
    """Names may hold spaces, but the two are equally long unless other headers give them."""
    names = line[len(b"diff --git ") :].rstrip(b"\n")
    return _unquoted(names[: len(names) // 2]), _unquoted(names[len(names) // 2 + 1 :])


class _Reader:
    def __init__(self, lines: list[bytes], position: int) -> None:
        self.lines = lines
        self.position = position

    def peek(self, ahead: int = 0) -> bytes:
        return b"".join(self.lines[self.position + ahead : self.position + ahead + 1])

    def take(self) -> bytes:
        self.position += 1
        return self.peek(-1)

    def damage(self, problem: str) -> Damage:
        return Damage(self.position, problem if self.peek() else "it is cut off in the middle of a hunk")

    def at_names(self) -> bool:
        return (self.peek()[:4], self.peek(1)[:4]) == (b"--- ", b"+++ ") or (
            (self.peek()[:4], self.peek(1)[:4]) == (b"*** ", b"--- ") and self.peek(2).startswith(_CONTEXT_HUNK)
        )

    def at_hunk(self) -> bool:
        is_context = self.peek().startswith(_CONTEXT_HUNK) and re.match(rb"\*\*\* \d", self.peek(1))
        return bool(is_context or re.match(rb"@@+ -\d", self.peek()))

    def hunk_line(self, marks: bytes, width: int) -> bytes:
        """Editors and mail programs strip the spaces from an empty line of context."""
        if not self.peek() or self.peek()[:1] not in marks + b"\n":
            raise self.damage("a hunk has fewer lines than its header counts, or a line was wrapped")
        line = self.take()
        line = (line[:1] if line != b"\n" else b" ") + (line[width:] or b"\n")
        if self.peek().startswith(b"\\"):
            self.take()
            return line[:-1]
        return line

    def unified_hunk(self) -> Hunk:
        header = _HUNK.match(self.peek())
        if not header:
            raise self.damage("this is no hunk of a plain diff; a merge's combined diff cannot be applied")
        self.take()
        old, new = int(header[2] or 1), int(header[3] or 1)
        hunk = Hunk(int(header[1]) - (old > 0), header[4], [])
        while old > 0 or new > 0:
            line = self.hunk_line(b" " * (old > 0 and new > 0) + b"-" * (old > 0) + b"+" * (new > 0), 1)
            old, new = old - (line[:1] != b"+"), new - (line[:1] != b"-")
            hunk.lines.append(line)
        return hunk

    def context_half(self, marks: bytes) -> tuple[int, list[bytes]]:
        """A half that has no changes of its own is left out."""
        span = re.match(rb"(?:\*\*\*|---) (\d+)(?:,(\d+))? ", self.peek())
        if not span:
            raise self.damage("a context diff's hunk has more lines than its header counts")
        self.take()
        if not re.match(rb"[ !+-][ \t]|[!+-]?\n", self.peek()) or (self.peek() == b"\n" and b"+" in marks):
            return int(span[1]), []
        return int(span[1]), [self.hunk_line(marks, 2) for _ in range(int(span[2] or span[1]) - int(span[1]) + 1)]

    def context_hunk(self) -> Hunk:
        heading = self.take()[len(_CONTEXT_HUNK) :].strip()
        (first, old), (_, new) = self.context_half(b" !-"), self.context_half(b" !+")
        old, new = (half or [line for line in other if line[:1] == b" "] for half, other in ((old, new), (new, old)))
        hunk = Hunk(first - bool(old), heading, [])
        while old or new:
            if old and old[0][:1] != b" ":
                hunk.lines.append(b"-" + old.pop(0)[1:])
            elif new and new[0][:1] != b" ":
                hunk.lines.append(b"+" + new.pop(0)[1:])
            elif old[:1] != new[:1]:
                raise Damage(self.position - 1, "the two halves of a context diff's hunk do not agree")
            else:
                hunk.lines.append(old.pop(0))
                new.pop(0)
        return hunk

    def hunks(self) -> list[Hunk]:
        found = []
        while self.at_hunk():
            found.append(self.unified_hunk() if self.peek().startswith(b"@") else self.context_hunk())
            while self.peek() and not self.peek().strip():
                self.take()

            # A signature's dashes are not a line that was removed.
            if re.match(rb"[+-](?!-+ ?$)|-[ \t]*$", self.peek()) and not self.at_names():
                is_prose = not self.peek(-1).strip() and re.match(rb"(- |-[A-Z]\w+$|\+1\b)", self.peek())
                if not is_prose:
                    raise self.damage("a hunk has more lines than its header counts")
            elif self.peek().startswith(b" ") and self.peek(-1).strip():
                raise self.damage("a hunk has more lines than its header counts")
        return found

    def binary(self) -> bytes:
        start = self.position
        while re.fullmatch(rb"(GIT binary patch|(literal|delta) \d+|[A-Za-z][!-~]{5,}|)\n", self.peek()):
            self.take()
        return b"".join(self.lines[start : self.position]) + b"\n"

    def file_diff(self) -> FileDiff:
        diff = FileDiff()
        if self.peek().startswith(b"diff --git "):
            diff.old_name, diff.new_name = _names_in_git_line(self.take())
            while header := _GIT_HEADER.match(self.peek()):
                diff.headers[header[1].decode()] = _unquoted(header[2])
                self.take()
        if self.at_names():
            diff.old_name, diff.new_name = _name_in(self.take()), _name_in(self.take())
            while self.peek() == b"\n":
                self.take()
            diff.hunks = self.hunks()
            if not diff.hunks:
                raise self.damage("a file's names are followed by no hunk")
        elif self.peek() == b"GIT binary patch\n":
            diff.binary = self.binary()
        elif names := re.match(rb"Binary files (.*) and (.*) differ", self.peek()):
            self.take()
            diff.old_name, diff.new_name = _name_in(b"--- " + names[1]), _name_in(b"+++ " + names[2])
            diff.binary = b""
        elif not diff.headers.keys() - {"index"}:
            raise self.damage("a file's header is followed by no change")
        diff.old_name = None if "new file mode" in diff.headers else diff.old_name
        diff.new_name = None if "deleted file mode" in diff.headers else diff.new_name
        return diff


def read_diffs(text: bytes, is_commit: bool = False) -> list[FileDiff]:
    """Raises Damage."""
    message_end = max((found.end() for found in _DIFFSTAT.finditer(text)), default=0) if is_commit else 0
    reader = _Reader(split_lines(text if text.endswith(b"\n") else text + b"\n"), text.count(b"\n", 0, message_end))
    diffs = []
    while line := reader.peek():
        if line.startswith(b"diff --git ") or reader.at_names() or re.match(rb"Binary files .* differ$", line):
            diffs.append(reader.file_diff())
        elif reader.at_hunk():
            raise reader.damage("a hunk follows no file's names")
        elif re.match(rb"Only in \S.*: .*\.[chyl]$", line):
            raise reader.damage("a source file is on one side only, and the diff lacks it; diff -N includes it")
        else:
            reader.take()
    return diffs
