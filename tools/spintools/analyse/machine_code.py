"""Finds the functions and variables whose machine code a patch changes.

Objects cannot be compared as they are: a new comment moves every line number in the error reports below it.  So
each file in question is compiled again on both sides, to assembly and without line numbers.
"""

import filecmp
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools.build.builds import ServerBuild
from spintools.system import scratch
from spintools.system.console import as_text
from spintools.system.processes import answer, in_parallel, run

WITHOUT_LINE_NUMBERS = ["-U__LINE__", "-D__LINE__=0", "-Wno-builtin-macro-redefined", "-g0", "-fno-lto", "-w"]
SECTION_FOR_EACH = ["-ffunction-sections", "-fdata-sections"]

# With these, a change shows in the function that has it, and not in that one's callers.  They are quick to compile.
NO_INLINING = ["-O0", "-U_FORTIFY_SOURCE"]

# This does not go by the CPUs, so that a patch gets the same rows on every machine.
_OBJECTS_AT_A_TIME = 16

_SERVER_OBJECTS = (
    "src/backend/**/*.o",
    "src/common/*_srv.o",
    "src/port/*_srv.o",
    "src/timezone/*.o",
    "src/pl/**/*.o",
    "contrib/**/*.o",
)

# Labels that the compiler numbers through a whole file, and the numbers that it adds to local names.
_LOCAL_LABEL = re.compile(r"\.L[\w.]*\d+")
_NUMBERED_NAME = re.compile(r"(?<=[A-Za-z_])\.\d+\b")
_ONLY_BOOKKEEPING = re.compile(r"\s*(#|//|\.(cfi_|loc|file|ident|size|type|section|text|previous|addrsig))")


@dataclass(frozen=True, order=True)
class Symbol:
    """A function or a variable whose machine code has changed."""

    name: str
    object_file: str
    is_function: bool = True


@dataclass(frozen=True)
class CodeChanges:
    symbols: list[Symbol]  # that hold a change in the source
    holders: set[str]  # the compiled functions that differ, into which those may have been inlined
    objects_not_examined: int = 0

    def objects(self) -> list[str]:
        return list(dict.fromkeys(symbol.object_file for symbol in self.symbols))


def _without_numbering(lines: list[str], constants: dict[str, str]) -> str:
    labels: dict[str, str] = {}

    def renamed(label: "re.Match[str]") -> str:
        return constants.get(label[0]) or labels.setdefault(label[0], f".L{len(labels)}")

    return _NUMBERED_NAME.sub("", _LOCAL_LABEL.sub(renamed, "\n".join(lines)))


def symbols_in(assembly: str) -> dict[str, str]:
    """Each function's or variable's code, in a form that does not depend on the rest of the file.

    The parts that the compiler splits off, such as "f.cold" and "f.part.0", count as their function's.
    """
    blocks: dict[str, list[str]] = {}
    constants: dict[str, list[str]] = {}
    function: list[str] = []
    pending: list[str] = []
    current = function
    for line in assembly.splitlines():
        label = re.match(r"([\w.$]+):", line)
        if common := re.match(r"\s*\.l?comm\s+([\w$]+)", line):
            blocks.setdefault(common[1], []).append(line)
        elif re.match(r"\s*\.(globl|local|weak|hidden|(b|p2)?align|set)\b", line):
            # These come before the label of what they speak of.
            pending += [line] if "align" in line else []
        elif label and re.match(r"\.L(C(?!OLD)|\.str|\.__)", label[1]):
            current, pending = constants.setdefault(label[1], []), []
        elif label and not label[1].startswith((".L", "$")) and not label[1].isdigit():
            current = function = blocks.setdefault(label[1].partition(".")[0], [])
            current += pending
            pending = []
        elif re.match(r"\s*\.(section\s+\.)?text", line):
            current = function
        elif line.strip() and not _ONLY_BOOKKEEPING.match(line) and not re.match(r"\.L(COLD|HOT|FB|FE|func)", line):
            current += [*pending, line]
            pending = []
    texts = {name: repr(lines) for name, lines in constants.items()}
    return {name: _without_numbering(lines, texts) for name, lines in blocks.items() if name != "__func__"}


def source_of(target: str) -> str:
    return re.sub(r"(_srv)?\.o$", ".c", target)


def functions_in(assembly: str) -> set[str]:
    return set(re.findall(r"\.type\s+([\w$]+)[\w.$]*,\s*[@%]function", assembly))


def _assembly_of(build: ServerBuild, target: str, flags: Sequence[str]) -> str:
    source = build.source / source_of(target)
    if not source.exists():
        return ""
    recipe = build.recipe(target)
    command = [*recipe.compiler(), *WITHOUT_LINE_NUMBERS, *SECTION_FOR_EACH, *flags, "-S", "-o", "-", source.name]
    return run(command, f"{build.name} does not compile", cwd=recipe.folder)


def changed_symbols(base: ServerBuild, patched: ServerBuild, targets: Iterable[str], *flags: str) -> list[Symbol]:
    """The builds need only be prepared.  A function that is gone is left out, as its callers have changed."""
    targets = list(targets)
    both = in_parallel(lambda job: _assembly_of(*job), [(side, t, flags) for t in targets for side in (base, patched)])
    changed = []
    for target, before, after in zip(targets, both[::2], both[1::2]):
        old, new, functions = symbols_in(before), symbols_in(after), functions_in(after)
        differing = {name for name in {*old, *new} if old.get(name) != new.get(name)}

        # Unless it is inlined, a header's function appears in each file that starts to use it.
        source = patched.source / source_of(target)
        own = set(re.findall(r"(?m)^(\w+)\(", as_text(source.read_bytes()))) if after else set()
        kept = (differing & new.keys()) - (functions - old.keys() - own) or differing
        changed += [Symbol(name, target, name in functions) for name in sorted(kept)]
    return changed


def changed_at_source(base: ServerBuild, patched: ServerBuild, targets: Iterable[str]) -> CodeChanges:
    """Names the functions that hold a change, and not those into which it is inlined.

    Otherwise a change to a rare branch would seem to be run by every path that runs the function round it.
    """
    optimized = changed_symbols(base, patched, targets)
    plain = changed_symbols(base, patched, dict.fromkeys(each.object_file for each in optimized), *NO_INLINING)
    explained = {each.object_file for each in plain}
    symbols = plain + [each for each in optimized if each.object_file not in explained]
    return CodeChanges(symbols, {each.name for each in optimized + symbols})


def _objects(tree: Path) -> set[str]:
    return {str(file.relative_to(tree)) for pattern in _SERVER_OBJECTS for file in tree.glob(pattern)}


def _without_line_tables(build: ServerBuild, target: str) -> bytes:
    copy = scratch.new_folder("code") / "output.o"
    answer([build.options.toolchain.tool("objcopy"), "--strip-debug", build.source / target, copy])
    code = copy.read_bytes()
    copy.unlink()
    return code


def differing_objects(base: ServerBuild, patched: ServerBuild) -> list[str]:
    """Of two finished builds, byte for byte."""
    names = sorted(_objects(base.source) | _objects(patched.source))
    _same, different, on_one_side = filecmp.cmpfiles(base.source, patched.source, names)
    in_code = in_parallel(
        lambda name: _without_line_tables(base, name) != _without_line_tables(patched, name), different
    )
    return [name for name, differs in zip(different, in_code) if differs] + on_one_side


def changes_in_server(base: ServerBuild, patched: ServerBuild, sources: Collection[str], only_own: bool) -> CodeChanges:
    """Of two finished builds.  With "only_own", only in the objects whose own source has changed.

    A header can change hundreds, and each takes seconds.  So we stop once we know enough to choose rows, having
    begun with those whose own source has changed, and gone on with the parts of the server that paths are about.
    """
    waiting = sorted(
        differing_objects(base, patched),
        key=lambda target: (source_of(target) not in sources, not re.search("/(storage|transam)/", target)),
    )
    own = sum(source_of(target) in sources for target in waiting)
    if only_own:
        return changed_at_source(base, patched, waiting[:own])
    batch = max(own, _OBJECTS_AT_A_TIME)
    found = CodeChanges([], set())
    while waiting and len(found.objects()) < batch // 2:
        more, waiting = changed_at_source(base, patched, waiting[:batch]), waiting[batch:]
        found = CodeChanges(found.symbols + more.symbols, found.holders | more.holders, len(waiting))
    return found
