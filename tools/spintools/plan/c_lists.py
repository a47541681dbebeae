"""Reads the lists and numbers whose home is a header of the C code, so that each is written down only once."""

import functools
import re

from spintools import PROJECT

_STRING = r'"((?:[^"\\]|\\.)*)"'


@functools.cache
def _header(name: str) -> str:
    return re.sub(r"(?s)/\*.*?\*/", "", (PROJECT / name).read_text())


def _text_of(expression: str, header: str) -> str:
    """Strings lose their quotes and are joined, and a macro of the same header is expanded."""
    parts = []
    for string, word in re.findall(rf"{_STRING}|([^\s\"]+)", expression):
        macro = re.search(rf"(?m)^#define {re.escape(word)} (.*)", header) if word else None
        parts.append(_text_of(macro[1], header) if macro else string or word)
    return "".join(parts)


def entries(header: str, macro: str) -> list[list[str]]:
    """The arguments of each use of the macro."""
    text = _header(header)
    uses = re.findall(rf"(?ms)^{macro}\((.*?)\)$", text)
    return [[_text_of(found[0], text) for found in re.finditer(rf"(?:{_STRING}|[^,\"])+", use)] for use in uses]


def number(header: str, macro: str) -> float:
    return float(_text_of(macro, _header(header)))


def names_in(source: str, array: str) -> list[str]:
    """The strings of an array's initializer."""
    return re.findall(_STRING, re.findall(rf"(?s)\b{array}\[\] = \{{(.*?)\}}", _header(source))[0])


def built_in_paths() -> list[str]:
    return [name for (name,) in entries("src/operations/paths/list.h", "PATH")]
