"""Splits a file into statements and backslash commands as psql does, a line at a time.

psql still reads and runs the file.  We only have to know where its last statement ends, and what only one of psql
and pgbench could mean.  If we misjudge the end, psql does not get to our mark there, and the file is refused.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Optional, Union

_TOKEN = re.compile(
    r"""(?P<comment>--[^\r\n]*)
    | (?P<opening>/\* | ['"] | (?<![\w$])\$(?:[^\W\d]\w*)?\$)
    | (?P<variable>(?<![\w:]):(?:\w+|'\w+'|"\w+"))
    | \\(?P<command>[;:\\]|[^\s\\]*)
    | [^-/'"$:\\;]+ | :: | .""",
    re.VERBOSE | re.DOTALL,
)
_ARGUMENTS = re.compile(r"""(?:'(?:\\.|[^'\\\n])*'|"[^"\n]*"|`[^`\n]*`|[^\\\n])*""")
_REST_OF_LINE = re.compile(r".*")
_BEFORE_ESCAPE_STRING = re.compile(r"(?<![\w$])[eE]$")
_FROM_STDIN = re.compile(r"(?i)\bfrom\s+stdin\b")

# What a quote or a comment may hold that could be taken for its end, and then its end.
_WITHIN = {"/*": r"/\*|(?P<end>\*/)", "E'": r"\\.|''|(?P<end>')"}

_TAKE_WHOLE_LINE = ("copy", "!", "ef", "ev", "sf", "sv", "h", "help")
_END_A_STATEMENT = ("g", "gx", "gset", "aset", "gexec", "gdesc", "watch", "crosstabview", "r", "reset")


class Command(NamedTuple):
    line: int
    name: str
    arguments: str


class Variable(NamedTuple):
    line: int
    text: str  # such as :name or :'name'


@dataclass
class Statement:
    line: int
    text: str = ""  # only its beginning unless it is a COPY, and without what is in quotes
    command: Optional[Command] = None  # within it or at its end, apart from a plain \g
    end: Optional[tuple[int, slice]] = None  # the line and the columns of its semicolon or \g

    def is_copy(self) -> bool:
        return self.text[:4].lower() == "copy"

    def reads_rows(self) -> bool:
        return self.is_copy() and bool(_FROM_STDIN.search(self.text))


Piece = Union[Statement, Command, Variable]


class _Scanner:
    def __init__(self) -> None:
        self.statement: Optional[Statement] = None
        self.rows_follow = False
        self._open: list[str] = []  # a quote, or nested comments

    def _skip_quoted(self, line: str, at: int) -> int:
        within = re.compile(_WITHIN.get(self._open[0], f"(?P<end>{re.escape(self._open[0])})"), re.DOTALL)
        for found in within.finditer(line, at):
            if found["end"] and self._open.pop() and not self._open:
                return found.end()
            if found[0] == "/*":
                self._open.append("/*")
        return len(line)

    def _add(self, number: int, text: str) -> None:
        if not self.statement and text.strip():
            self.statement, text = Statement(number), text.lstrip()
        if self.statement and (len(self.statement.text) < 80 or self.statement.is_copy()):
            self.statement.text += text

    def _end(self, number: int, columns: slice) -> Iterator[Statement]:
        if self.statement:
            self.statement.end = number, columns
            self.rows_follow |= self.statement.reads_rows()
            yield self.statement
        self.statement = None

    def _take_command(self, command: Command, columns: slice) -> Iterator[Piece]:
        self.rows_follow |= command.name.lower() == "copy" and bool(_FROM_STDIN.search(command.arguments))
        if self.statement and command.name not in ("g", "gx"):
            self.statement.command = command
        yield command
        if command.name in _END_A_STATEMENT:
            yield from self._end(command.line, columns)

    def scan_line(self, number: int, line: str) -> Iterator[Piece]:
        at = self._skip_quoted(line, 0) if self._open else 0
        while token := _TOKEN.match(line, at):
            start, at = token.span()
            if token["opening"]:
                is_escaped = token[0] == "'" and _BEFORE_ESCAPE_STRING.search(line, max(start - 1, 0), start)
                self._open = ["E'" if is_escaped else token[0]]
                self._add(number, " " if token[0] == "/*" else "''")
                at = self._skip_quoted(line, at)
            elif token[0] == ";":
                yield from self._end(number, slice(start, at))
            elif (name := token["command"]) is not None and name != "\\":
                rest = (_REST_OF_LINE if name.lower() in _TAKE_WHOLE_LINE else _ARGUMENTS).match(line, at)
                arguments = rest[0] if rest and name not in (";", ":") else ""
                at += len(arguments)
                yield from self._take_command(Command(number, name, arguments.strip()), slice(start, at))
            elif not token["comment"] and name is None:
                self._add(number, token[0])
                yield from [Variable(number, token[0])] if token["variable"] else []


def scan(lines: Iterable[str]) -> Iterator[Piece]:
    """A statement comes when it has ended, and so after the variables and commands within it."""
    scanner = _Scanner()
    for number, line in enumerate(lines, 1):
        if scanner.rows_follow:
            scanner.rows_follow = line.rstrip("\r\n") != "\\."
        else:
            yield from scanner.scan_line(number, line)
    yield from [scanner.statement] if scanner.statement else []
