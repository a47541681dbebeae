"""Runs inside gdb, for field_names.py.  Reads pairs of a pointer and an offset as JSON, and prints a line for each."""

import json
import sys
from typing import Any, Optional

import gdb  # type: ignore[import-untyped]

# A hacker names such a member, and not the word inside it.
_OPAQUE = ("pg_atomic_", "LWLock", "Latch", "dlist_", "dclist_", "proclist_", "ConditionVariable")


def _path_within(declared: Any, offset: int) -> Optional[str]:
    """Such as ".Insert.insertpos_lck", or None for padding and for what lies behind the end."""
    plain = declared.strip_typedefs()
    if plain.code == gdb.TYPE_CODE_ARRAY:
        index, rest = divmod(offset, plain.target().sizeof)
        inner = _path_within(plain.target(), rest)
        return None if inner is None or 0 < plain.sizeof <= offset else f"[{index}]{inner}"
    if plain.code == gdb.TYPE_CODE_UNION:
        # The server's unions pad their first member to a cache line.
        return _path_within(plain.fields()[0].type, offset)
    if plain.code != gdb.TYPE_CODE_STRUCT or (plain.tag or "").startswith(_OPAQUE):
        return "" if offset < plain.sizeof else None
    field = [each for each in plain.fields() if each.bitpos // 8 <= offset][-1]
    inner = _path_within(field.type, offset - field.bitpos // 8)
    return None if inner is None else f".{field.name}{inner}"


def _name_of(pointer: str, offset: int) -> str:
    variable = pointer.removesuffix("[]")
    try:
        target = gdb.parse_and_eval(f"(__typeof__({variable})) 0").type.strip_typedefs().target()
    except gdb.error:
        return ""
    if variable != pointer:
        index, offset = divmod(offset, target.sizeof)
        inner = _path_within(target, offset)
        return "" if inner is None else f"{variable}[{index}]{inner}"
    inner = _path_within(target, offset)
    return variable + inner.replace(".", "->", 1) if inner and inner.startswith(".") else ""


for question in json.load(sys.stdin):
    print(_name_of(*question))
