"""Finds the structs whose size or offsets a patch changes, from the compiler's debug information."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spintools.analyse.machine_code import source_of
from spintools.build.builds import ServerBuild
from spintools.build.toolchain import Toolchain
from spintools.system import scratch
from spintools.system.processes import in_parallel, run

# Each takes a second, and a header's structs show in the first of its users.
_MOST_OBJECTS = 3


@dataclass
class Struct:
    size: int = 0
    offsets: dict[str, int] = field(default_factory=dict)


def structs_in(object_file: Path, toolchain: Toolchain) -> dict[str, Struct]:
    """A struct with no name of its own goes by its typedef's."""
    dump = run([toolchain.tool("readelf"), "--wide", "--debug-dump=info", object_file])
    by_place: dict[str, Struct] = {}
    names: dict[str, str] = {}
    outer = Struct()
    for level, place, tag, body in re.findall(
        r"<(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)\n((?:    <.*\n)*)", dump
    ):
        values = {name: text.split()[-1].strip("<>") for name, text in re.findall(r"DW_AT_(\w+) *: (.*\S)", body)}
        if level == "1":
            outer = Struct()
        if level == "1" and tag in ("structure_type", "union_type") and "byte_size" in values:
            outer = by_place[f"0x{place}"] = Struct(int(values["byte_size"], 0))
            if "name" in values:
                names[f"0x{place}"] = values["name"]
        elif tag == "typedef" and "type" in values:
            names.setdefault(values["type"], values["name"])
        elif level == "2" and tag == "member" and "name" in values:
            outer.offsets[values["name"]] = int(values.get("data_member_location", "0"), 0)
    return {names[place]: struct for place, struct in by_place.items() if place in names}


def differences(before: dict[str, Struct], after: dict[str, Struct]) -> list[str]:
    found = []
    for name, new in after.items():
        old = before.get(name, new)
        moved = [member for member, offset in new.offsets.items() if old.offsets.get(member, offset) != offset]
        parts = [f"{old.size}>{new.size} bytes"] * (old.size != new.size)
        parts += [f"{member} moves {old.offsets[member]}>{new.offsets[member]}" for member in moved[:1]]
        if parts:
            found.append(f"{name} ({', '.join(parts)})")
    return found


def _structs_of(build: ServerBuild, target: str) -> dict[str, Struct]:
    source = build.source / source_of(target)
    if not source.exists():
        return {}
    recipe, output = build.recipe(target), scratch.new_folder("structs") / "output.o"
    run([*recipe.compiler(), "-O0", "-g2", "-fno-lto", "-w", "-c", source.name, "-o", output], cwd=recipe.folder)
    return structs_in(output, build.options.toolchain)


def changed_structs(base: ServerBuild, patched: ServerBuild, targets: Sequence[str]) -> list[str]:
    jobs = [(side, target) for target in targets[:_MOST_OBJECTS] for side in (base, patched)]
    both = in_parallel(lambda job: _structs_of(*job), jobs)
    return list(dict.fromkeys(each for pair in zip(both[::2], both[1::2]) for each in differences(*pair)))
