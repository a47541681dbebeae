"""What a patch does on one kind of CPU, as far as that takes no server: its code, and what that orders."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Optional

from spintools import PROJECT
from spintools.analyse import files, machine_code, objects, ordering, probes
from spintools.analyse.lock_copies import LOCK_OBJECTS
from spintools.analyse.ordering_text import Note, notes_on
from spintools.build.builds import PatchedBuild, ServerBuild
from spintools.build.module import ModuleBuild
from spintools.build.toolchain import Toolchain
from spintools.system import scratch
from spintools.system.console import Failure, as_text, some_of, without_paths
from spintools.system.memory import Memory
from spintools.system.processes import Word, capture, run

_MOST_DIFFS = 2
_LONGEST_DIFF = 14

# Each takes seconds, on each side.
_MOST_USERS_OF_A_HEADER = 4

_CHANGES_CODE = "Compiles, and changes"
_BUSY_TAS_SPIN = "TAS_SPIN on a busy lock"
_FOR_PROBES = [*machine_code.SECTION_FOR_EACH, "-fno-lto", "-w"]


def _compile(compiler: Sequence[Word], source: Path, *flags: str, folder: Optional[Path] = None) -> Path:
    output = scratch.new_folder("code") / "output.o"
    run([*compiler, *_FOR_PROBES, *flags, "-c", source, "-o", output], "a lock does not compile", cwd=folder)
    return output


def _outcomes_by_variant(program: probes.Program) -> dict[str, ordering.Outcomes]:
    """Of the CPU, as far as QEMU has them and the program runs on them."""
    models = {variant: it for variant, it in program.toolchain.models().items() if program.toolchain.has_model(it)}
    if not models:
        raise Failure(f"this QEMU does not know the CPU {some_of(list(program.toolchain.models().values()))}")
    found = {variant: ordering.outcomes_of(program, model) for variant, model in models.items()}
    return {variant: each for variant, each in found.items() if any(each.values())} or found


def _unchecked_variants(cpu: str, toolchain: Toolchain, checked: Collection[str]) -> list[Note]:
    why = {True: "the code does not run on a {}", False: "this QEMU does not know the CPU {}"}
    return [
        Note(f"{cpu} {variant}", "unchecked", f"Not checked: {why[toolchain.has_model(model)].format(model)}.")
        for variant, model in toolchain.models().items()
        if variant not in checked
    ]


class Primitives:
    """The spinlock, the atomics and the LWLock of one prepared build."""

    def __init__(self, build: ServerBuild) -> None:
        self.build, self.toolchain = build, build.options.toolchain
        sources = (
            build.source / name for name in ("src/include/port/atomics.h", machine_code.source_of(LOCK_OBJECTS[1]))
        )
        defined = {name for file in sources for name in re.findall(r"(?m)^(\w+)\(", as_text(file.read_bytes()))}
        self._flags = [*machine_code.WITHOUT_LINE_NUMBERS, *(f"-DHAS_{name}" for name in sorted(defined))]
        self.bare = self._own_object("bare_primitives.c")

    def _own_object(self, name: str) -> Path:
        recipe = self.build.recipe(LOCK_OBJECTS[0])
        return _compile(recipe.compiler(), probes.SOURCES / name, *self._flags, folder=recipe.folder)

    def outcomes(self) -> dict[str, ordering.Outcomes]:
        linked = [machine_code.object_of(self.build, target) for target in LOCK_OBJECTS]
        return _outcomes_by_variant(probes.link(self.toolchain, [self._own_object("server.c"), *filter(None, linked)]))


def _targets(build: PatchedBuild) -> list[str]:
    """The objects of the changed files, and some of those that include a changed header."""
    paths = files.in_the_server(build.change.paths())
    sources = [path for path in paths if re.fullmatch(r"src/backend/.*\.c", path)]
    for header in (path for path in paths if path.startswith("src/include/") and not files.lock_code([path])):
        search = ["grep", "-rlF", "--include=*.c", f'"{header.removeprefix("src/include/")}"', "src/backend"]
        sources += sorted(as_text(capture(search, cwd=build.source).stdout).split())[:_MOST_USERS_OF_A_HEADER]
    targets = [re.sub(r"\.c$", ".o", each) for each in sources]
    return [
        each for each in dict.fromkeys([*LOCK_OBJECTS * bool(files.lock_code(paths)), *targets]) if build.has_rule(each)
    ]


def _code_notes(
    cpu: str, base: Primitives, patched: Primitives, targets: Sequence[str]
) -> tuple[list[str], list[Note]]:
    """The names of all that has changed, primitives first, and the shortest diffs."""
    toolchain = base.toolchain
    pairs: list[tuple[Optional[Path], Optional[Path]]] = [(base.bare, patched.bare)]
    pairs += [(machine_code.object_of(base.build, t), machine_code.object_of(patched.build, t)) for t in targets]
    names: list[str] = []
    diffs: dict[tuple[str, ...], list[str]] = {}
    for pair in pairs:
        old, new = (objects.compiled_in(file, toolchain) if file else {} for file in pair)
        changed = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
        before, after = (objects.listings_in(file, toolchain) if file and changed else {} for file in pair)
        for name in sorted(changed, key=lambda name: ("pg_" in name, len(after.get(name, [])))):
            names.append(name.removeprefix("bare__"))
            diff = objects.short_diff(before[name], after[name]) if name in before and name in after else []
            if 0 < len(diff) <= _LONGEST_DIFF:
                diffs.setdefault(tuple(diff), []).append(names[-1])
    shown = list(diffs.items())[:_MOST_DIFFS]
    return names, [Note(cpu, "code", some_of(users, 2), "\n".join(diff)) for diff, users in shown]


def _unlocked_test(cpu: str, sides: Sequence[dict[str, ordering.Outcomes]]) -> list[Note]:
    """Says if the patch changes whether a waiter only reads a busy lock (TAS_SPIN), as most lock threads ask that."""
    outcomes = [next(iter(side.values())).get(_BUSY_TAS_SPIN) for side in sides]
    only_loads = [each is not None and each.only_loads for each in outcomes]
    if None in outcomes or only_loads[0] == only_loads[1]:
        return []
    locks = "ttas tas" if only_loads[0] else "tas ttas"
    text = f"TAS_SPIN {'loses its' if only_loads[0] else 'gains an'} unlocked load."
    return [Note(cpu, "summary", f'{text} "tools/bench compare {locks}" asks the same on this machine.')]


def _first_error(failure: Failure) -> str:
    return without_paths((str(failure).split("\n")[1:] or [str(failure)])[0])


def examine(base: ServerBuild, versions: Sequence[PatchedBuild]) -> list[Note]:
    """The builds need only be prepared.  Fails if the base is at fault."""
    unpatched = Primitives(base)
    notes = []
    for version in versions:
        cpu = base.options.toolchain.architecture + f", {version.name}" * (len(versions) > 1)
        targets = _targets(version)
        for target in targets:
            machine_code.object_of(base, target)
        try:
            patched = Primitives(version)
            changed, code = _code_notes(cpu, unpatched, patched, targets)
        except Failure as failure:
            notes.append(Note(cpu, "broken", "The patch does not compile here.", _first_error(failure)))
            continue
        looked_at = some_of([Path(machine_code.source_of(each)).name for each in targets], 3)
        if not changed:
            notes.append(
                Note(cpu, "summary", f"Compiles. No change in the primitives{f' or in {looked_at}' * bool(targets)}.")
            )
            continue
        base_outcomes = Memory(base.folder).recall("ordering", unpatched.outcomes)
        outcomes = patched.outcomes()
        findings = {
            variant: [it for it in ordering.compare(base_outcomes.get(variant, {}), each) if it.name != _BUSY_TAS_SPIN]
            for variant, each in outcomes.items()
        }
        kinds = {finding.kind for each in findings.values() for finding in each}
        unchecked = _unchecked_variants(cpu, base.options.toolchain, outcomes)
        extent = f"all primitives {some_of(list(outcomes))}" if unchecked else "all primitives"
        verdict = "" if kinds & {"broken", "undecided"} else f" The ordering holds in {extent}."
        notes.append(Note(cpu, "summary", f"{_CHANGES_CODE} {some_of(changed, 4)}.{verdict}"))
        notes += _unlocked_test(cpu, [base_outcomes, outcomes]) + notes_on(cpu, findings) + unchecked + code
    return notes


def with_changed_code(notes: Sequence[Note]) -> list[str]:
    return list(dict.fromkeys(note.cpu.partition(",")[0] for note in notes if note.text.startswith(_CHANGES_CODE)))


def examine_own_lock(header: Path, toolchain: Toolchain, build: ModuleBuild) -> list[Note]:
    """This machine's headers serve for every CPU.  Fails if the lock does not compile."""
    flags = [f"-I{build.folder}", f"-I{build.installation.folder('includedir-server')}"]
    compiler = [*toolchain.compiler(), "-O2", "-D_GNU_SOURCE", f"-I{PROJECT}/src", f'-DLOCK_HEADER="{header}"', *flags]
    roles = (["-DLOCK_NAME=waiter"], ["-DLOCK_NAME=holder", "-DIS_HOLDER"])
    program = probes.link(toolchain, [_compile(compiler, probes.SOURCES / "own_lock.c", *role) for role in roles])
    outcomes = _outcomes_by_variant(program)
    checked = some_of(list(next(iter(outcomes.values()))))
    summary = f"The ordering holds in {checked}." if checked else "It takes no lock by any code of its own."
    notes = notes_on(
        toolchain.architecture, {variant: ordering.compare({}, each) for variant, each in outcomes.items()}
    )
    unchecked = _unchecked_variants(toolchain.architecture, toolchain, outcomes)
    return (notes or [Note(toolchain.architecture, "summary", summary)]) + unchecked
