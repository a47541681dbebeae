"""Reading a tool's command line."""

import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Optional

from spintools.console import Failure

TRUTHS = ("false", "true", "off", "on", "no", "yes", "0", "1")


@dataclass
class Arguments:
    options: list[tuple[str, str]] = field(default_factory=list)  # names with their dashes, in the order given
    others: list[str] = field(default_factory=list)  # operands, and options that the tool does not know
    after_dashes: Optional[list[str]] = None

    def all(self, name: str) -> list[str]:
        return [value for given, value in self.options if given == name]

    def has(self, name: str) -> bool:
        return bool(self.all(name))

    def last(self, name: str, default: str = "") -> str:
        return [default, *self.all(name)][-1]

    def rest(self) -> list[str]:
        return [] if self.after_dashes is None else ["--", *self.after_dashes]


def exit_with_help(text: Optional[str]) -> None:
    print((text or "").strip())
    sys.exit(0)


def read_arguments(
    words: list[str], help_text: Optional[str], valued: Collection[str], bare: Optional[Mapping[str, str]] = None
) -> Arguments:
    """Options may stand anywhere.  "bare" has those that need no value, each with the value that it then has.

    argparse will not do: it refuses a value that starts with a dash, as in "--cflags -march=native".  Without
    help_text, --help is left for another program.
    """
    arguments, bare, left = Arguments(), bare or {}, words[::-1]
    while left:
        word = left.pop()
        name, joined, value = word.partition("=") if word.startswith("--") else (word[:2], word[2:], word[2:])
        if word == "--":
            arguments.after_dashes = left[::-1]
            break
        if word in ("-h", "--help") and help_text:
            exit_with_help(help_text)
        if name not in valued and name not in bare:
            arguments.others.append(word)
            continue
        if joined and name not in valued:
            raise Failure(f"{name} takes no value; try --help")
        if not joined and name in bare:
            value = left.pop() if bare[name] == "on" and left and left[-1].lower() in TRUTHS else bare[name]
        elif not joined:
            if not left:
                raise Failure(f"{name} needs a value; try --help")
            value = left.pop()
        arguments.options.append((name, value))
    return arguments


def whole_number(name: str, text: str, least: float, most: float) -> int:
    if not re.fullmatch(r" *[+-]?[0-9]{1,18}", text) or not least <= int(text) <= most:
        raise Failure(f'{name} must be a whole number from {least:.15g} to {most:.15g}, not "{text}"')
    return int(text)


def number(name: str, text: str, least: float, most: float) -> float:
    if (
        not re.fullmatch(r" *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text)
        or not least <= float(text) <= most
    ):
        raise Failure(f'{name} must be a number from {least:.15g} to {most:.15g}, not "{text}"')
    return float(text)


def seconds(name: str, text: str) -> float:
    units = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
    parts = re.fullmatch(r" *([0-9]+\.?[0-9]*|\.[0-9]+) *([a-z]*)", text.lower())
    if not parts or parts[2] not in units or not 0 < float(parts[1]) < 1e9:
        raise Failure(f'{name} must be a time such as 500ms, 90s, 10min or 1h, not "{text}"')
    return float(parts[1]) * units[parts[2]]


def largest_count(name: str, words: list[str]) -> int:
    """The largest number in an option's list.  Whether the list is valid is for spinbench to say."""
    lists = read_arguments(words, None, [name]).all(name)
    return max((int(n) for text in lists for n in re.findall(r"\b[0-9]{1,6}\b", text) if int(n) <= 10**5), default=0)
