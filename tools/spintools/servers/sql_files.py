"""Finds out whether psql or pgbench is to read a user's file, and which of its statements is repeated."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Optional

from spintools.servers.psql_scanner import Command, Piece, Statement, Variable, scan
from spintools.system.console import Failure, printable, say

# Only pgbench takes the names of its commands in any case.  The empty name is a backslash that continues a line.
_OF_BOTH = {"set", "if", "elif", "else", "endif", "gset", ";", ":"}
_OF_PGBENCH = {"sleep", "shell", "setshell", "aset", "startpipeline", "syncpipeline", "endpipeline", ""}
_SET_BY_PGBENCH = {"scale", "client_id", "random_seed", "default_seed"}
_CALL_OF_PGBENCHS = re.compile(r"(?i)\b(random\w*|hash|hash_murmur2|hash_fnv1a|permute)\s*\(\s*[^\s)]")
_MAKES_AN_OBJECT = re.compile(r"(?i)create\s+(?!temp)")

# These send nothing to the server, so they may follow the statement that is repeated.
_SEND_NOTHING = {"echo", "qecho", "warn", "timing", "set", "unset", "pset", "x", "o", "q", "quit", "else", "endif"}


@dataclass(frozen=True)
class SqlFile:
    path: Path
    step: Optional[Statement] = field(default=None, compare=False)  # None if all of it is set-up
    step_line: int = 0
    is_for_pgbench: bool = False

    @property
    def name(self) -> str:
        """For the report, in which a folder could name a user."""
        return printable(self.path.name)

    @property
    def origin(self) -> str:
        return printable(f"{self.path}:{self.step_line}" if self.step else str(self.path))

    def row_name(self) -> str:
        return re.sub(r"[^\w.-]", "_", printable(self.path.stem))[:20]


def open_text(path: Path) -> IO[str]:
    """Bytes that are not UTF-8 pass through unchanged, as the file may set its client_encoding."""
    with path.open("rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    if is_utf16:
        return path.open(encoding="utf-16", errors="replace", newline="\n")
    return path.open(encoding="utf-8-sig", errors="surrogateescape", newline="\n")


@dataclass
class _Signs:
    """The first thing of each kind that the file has, in words."""

    only_psql: str = ""  # pgbench would refuse it
    only_pgbench: str = ""  # psql would refuse it
    meant_for_pgbench: str = ""  # psql would take it too, but could hardly be meant
    set_up: str = ""  # pgbench would take it too, but would repeat it
    variables_set: set[str] = field(default_factory=set)

    def _note(self, kind: str, what: str, line: int) -> None:
        setattr(self, kind, getattr(self, kind) or f"{what} in line {line}")

    def _take_variable(self, text: str, line: int) -> None:
        if text[1] in "'\"":
            self._note("only_psql", text, line)
        elif text[1:] in _SET_BY_PGBENCH - self.variables_set:
            self._note("meant_for_pgbench", text, line)

    def _take_command(self, command: Command) -> None:
        line, name, arguments = command
        if name.lower() in _OF_PGBENCH or (name not in _OF_BOTH and name.lower() in _OF_BOTH):
            self._note("only_pgbench", f"\\{name}", line)
        elif name not in _OF_BOTH or re.search("['\"`]", arguments):
            self._note("only_psql", f"\\{name}", line)
        else:
            for variable in re.findall(r"(?<![\w:]):\w+", arguments):
                self._take_variable(variable, line)
            if call := _CALL_OF_PGBENCHS.search(arguments):
                self._note("meant_for_pgbench", f"\\{name} with {call[1]}()", line)
        if name.lower() == "set":
            self.variables_set.update(arguments.split()[:1])

    def take(self, piece: Piece) -> None:
        if isinstance(piece, Command):
            self._take_command(piece)
        elif isinstance(piece, Variable):
            self._take_variable(piece.text, piece.line)
        elif piece.reads_rows():
            self._note("only_psql", "COPY FROM stdin", piece.line)
        elif _MAKES_AN_OBJECT.match(piece.text):
            self._note("set_up", "CREATE", piece.line)

    def why_for_pgbench(self, path: Path) -> str:
        """Empty if the file is for psql."""
        if self.only_pgbench and self.only_psql:
            raise Failure(f"{path} has {self.only_pgbench}, which is pgbench's, and {self.only_psql}, which is psql's")
        if self.meant_for_pgbench and self.set_up and not (self.only_pgbench or self.only_psql):
            raise Failure(
                f"{path} can be read in two ways: {self.meant_for_pgbench} suggests pgbench, and {self.set_up} psql. "
                f"For pgbench, give it as -- -f {path}, and its tables with --set-up. "
                "For psql, begin it with a command that only psql has, such as \\echo"
            )
        return self.only_pgbench or ("" if self.only_psql else self.meant_for_pgbench)


def _existing(name: str) -> Path:
    if not Path(name).is_file():
        raise Failure(f'could not open "{name}": there is no such file')
    return Path(name)


def read_set_up(name: str) -> SqlFile:
    return SqlFile(_existing(name))


def read_sql_file(name: str) -> SqlFile:
    """Says what will be done with it."""
    path, signs = _existing(name), _Signs()
    step: Optional[Statement] = None
    sender: Optional[Command] = None  # after that statement
    with open_text(path) as lines:
        for piece in scan(lines):
            signs.take(piece)
            if isinstance(piece, Statement):
                step, sender = piece, None
            elif isinstance(piece, Command) and piece.name not in _SEND_NOTHING:
                sender = sender or piece
    if why := signs.why_for_pgbench(path):
        say(f"{path}: pgbench repeats the whole script, as it has {why}")
        return SqlFile(path, is_for_pgbench=True)
    if sender:
        raise Failure(
            f"{path}:{sender.line}: the file ends with \\{sender.name}, and not with a statement to repeat. "
            "Put that statement last" + ", or give a dump as --set-up" * (sender.name == "unrestrict")
        )
    if not step:
        raise Failure(f'"{path}" is empty: it has no statement to repeat')
    if step.command:
        raise Failure(
            f"{path}:{step.line}: the last statement is repeated by the server, "
            f"which cannot do its \\{step.command.name}"
        )
    say(f"{path}: psql runs the set-up, and workers repeat the statement in line {step.line}")
    return SqlFile(path, step, step.line)
