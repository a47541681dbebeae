"""Takes a tool's own few options off its command line.  All others are spinbench's to read."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Optional

from spintools.system.console import Failure


@dataclass
class Arguments:
    options: list[tuple[str, str]] = field(default_factory=list)  # names with their dashes, in the order given
    others: list[str] = field(default_factory=list)  # operands, and options that the tool does not know
    from_dashes: list[str] = field(default_factory=list)  # "--", and all that follows it

    def all(self, name: str) -> list[str]:
        return [value for given, value in self.options if given == name]

    def has(self, name: str) -> bool:
        return bool(self.all(name))

    def last(self, name: str, default: str = "") -> str:
        return [default, *self.all(name)][-1]

    def passed_on(self) -> list[str]:
        return self.others + self.from_dashes

    def wants_help(self) -> bool:
        return not {"-h", "-?", "--help"}.isdisjoint(self.others)


def read_arguments(words: list[str], valued: Collection[str] = (), switches: Collection[str] = ()) -> Arguments:
    """Options may stand anywhere.

    argparse will not do: it refuses a value that starts with a dash, as in "--cflags -march=native".
    """
    arguments, left = Arguments(), words[::-1]
    while left:
        word = left.pop()
        name, joined, value = word.partition("=") if word.startswith("--") else (word[:2], word[2:], word[2:])
        if word == "--":
            arguments.from_dashes = [word, *left[::-1]]
            break
        if name not in valued and name not in switches:
            arguments.others.append(word)
            continue
        if joined and name in switches:
            raise Failure(f"{name} takes no value; try --help")
        if not joined and name in valued:
            if not left:
                raise Failure(f"{name} needs a value; try --help")
            value = left.pop()
        arguments.options.append((name, value))
    return arguments


def only_own_options(words: list[str], help_text: Optional[str], valued: Collection[str] = ()) -> Arguments:
    """For a tool that passes no option on."""
    arguments = read_arguments(words, valued)
    if arguments.wants_help():
        print((help_text or "").strip())
        sys.exit(0)
    for word in arguments.others:
        if word.startswith("-"):
            raise Failure(f"unknown option {word}; try --help")
    return arguments
