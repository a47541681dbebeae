"""A tree's own lock code, compiled together with the timed loop.

Such a copy serves twice.  Stripped of line numbers and of all that the loop cannot reach, it shows whether a patch
changes the timed code.  With its symbols made local, it is a lock kind that can run beside others in one module.

Where a function starts within a cache line changes its speed, and a patch moves the functions that follow its own.
So a copy is linked in many layouts, and the intervals cover them.
"""

import random
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from spintools import PROJECT
from spintools.analyse.harness import facts_in
from spintools.analyse.machine_code import NO_INLINING, SECTION_FOR_EACH, WITHOUT_LINE_NUMBERS, source_of
from spintools.build.builds import ServerBuild
from spintools.system import scratch
from spintools.system.console import as_text
from spintools.system.processes import Word, answer, in_parallel, run

_S_LOCK = "src/backend/storage/lmgr/s_lock.o"
_LWLOCK = "src/backend/storage/lmgr/lwlock.o"
_BEHIND = {
    "s_lock": [_S_LOCK, "src/port/pgsleep_srv.o"],
    "lwlock": [_S_LOCK, "src/port/pgsleep_srv.o", _LWLOCK, "src/backend/port/posix_sema.o"],
}
LOCKS = tuple(_BEHIND)
LOCK_OBJECTS = (_S_LOCK, _LWLOCK)

_TIMED_LOOP = PROJECT / "src/operations/timed_loop.c"
_AS_IN_THE_MODULE = ["-fno-lto", "-fPIC", "-fvisibility=hidden", "-Werror=implicit-function-declaration"]

# What a copy must have in common with the server that it runs in.
_SHAPES = """#include "postgres.h"
#include "storage/proc.h"
#include "storage/spin.h"
#define SHAPE(type) sizeof(type), __alignof__(type)
extern const size_t shapes[];
const size_t shapes[] = {SHAPE(slock_t), SHAPE(LWLock), SHAPE(PGPROC), SHAPE(PROC_HDR),
	SHAPE(pg_atomic_flag), SHAPE(pg_atomic_uint32), SHAPE(pg_atomic_uint64)};
"""


class LockCode:
    """Of one prepared build.  "forgone" names the facts of build_facts.h that the harness is to do without."""

    def __init__(self, build: ServerBuild, forgone: Sequence[str] = ()) -> None:
        self.build = build
        self._tool = build.options.toolchain.tool
        self._folder = scratch.new_folder("locks")
        self._recipe = build.recipe(_S_LOCK)
        self.compiler = [*self._recipe.compiler(), f"-I{self._folder}", f"-I{PROJECT}/src", *_AS_IN_THE_MODULE]
        variables = {"COMPILE": shlex.join(map(str, self.compiler)), "FORGONE_FACTS": " ".join(forgone)}
        facts = self._folder / "build_facts.h"
        run(
            ["sh", PROJECT / "tools/build-facts", build.source / "src/include", facts],
            env=variables,
            cwd=self._recipe.folder,
        )
        self.facts = facts_in(facts)

    def compile(self, *arguments: Word, failure: str = "") -> Path:
        """With the flags of s_lock.c.  Returns the output file."""
        output = scratch.new_folder("code") / "output.o"
        failure = failure or f"the lock code of {self.build.name} does not compile"
        run([*self.compiler, *arguments, "-o", output], failure, cwd=self._recipe.folder)
        return output

    def _server_objects(self, targets: Sequence[str], *flags: str) -> list[Path]:
        """Each file gets the flags that its Makefile gives it."""
        objects = []
        for target in targets:
            source = self.build.source / source_of(target)
            if source.exists():
                recipe = self.build.recipe(target)
                objects.append(scratch.new_folder("code") / "output.o")
                command = [*recipe.compiler(), *_AS_IN_THE_MODULE, *flags, "-c", source.name, "-o", objects[-1]]
                run(command, f"the lock code of {self.build.name} does not compile", cwd=recipe.folder)
        return objects

    def _reached_from(self, symbol: str, targets: Sequence[str], more_flags: Sequence[str], *arguments: Word) -> Path:
        flags = [*WITHOUT_LINE_NUMBERS, *SECTION_FOR_EACH, *more_flags]
        linking = ["-shared", f"-Wl,--gc-sections,--build-id=none,-u,{symbol}"]
        return self.compile(*flags, *linking, *arguments, *self._server_objects(targets, *flags))

    def _reached_by_loop(self, lock: str, *flags: str) -> Path:
        loop = [f"-DLOCK_NAME={lock}", f'-DLOCK_HEADER="locks/{lock}.h"', str(_TIMED_LOOP)]
        return self._reached_from(f"lock_kind_{lock}", _BEHIND[lock], flags, *loop)

    def timed_code(self, lock: str) -> bytes:
        """The machine code that the timed loop can reach."""
        return self._reached_by_loop(lock, "-s").read_bytes()

    def timed_functions(self, lock: str) -> set[str]:
        """The names of the functions that it can reach, those that are usually inlined too."""
        return set(re.findall(r" [tT] (\w+)", run([self._tool("nm"), self._reached_by_loop(lock, *NO_INLINING)])))

    def spins_getter(self) -> bytes:
        """The machine code of the function through which the harness reads spins_per_delay."""
        return self._reached_from("update_spins_per_delay", [_S_LOCK], ["-s"]).read_bytes()

    def shapes(self) -> bytes:
        (self._folder / "shapes.c").write_text(_SHAPES)
        return self.compile("-g0", "-c", self._folder / "shapes.c").read_bytes()

    def start_up_variables(self) -> list[str]:
        """Those of lwlock.c that anything uses but its verbs.  A copy's start-up code never runs."""
        whole = self._server_objects([_LWLOCK], *SECTION_FOR_EACH)
        exported = re.findall(r" \w (\S+)", as_text(answer([self._tool("nm"), "-g", "--defined-only", *whole])))
        roots = [f"-Wl,-u,{name}" for name in exported if not re.search("Acquire|Release|Var$|HeldByMe|Disown", name)]
        start_up = self.compile("-r", "-nostdlib", "-Wl,--gc-sections", *roots, *whole)
        return sorted(re.findall(r" [bBdD] (\w+)", as_text(answer([self._tool("nm"), start_up]))))

    def make_kinds(self, kind: str, lock: str, layouts: int, seed: int) -> list[Path]:
        """An object for each layout, with no symbol but the kind's."""
        behind = self._server_objects([_S_LOCK, _LWLOCK] if lock == "lwlock" else [_S_LOCK], *SECTION_FOR_EACH)
        names = [f"-DLOCK_NAME={kind}", f'-DLOCK_HEADER="locks/{lock}.h"', "-DLOCK_IS_A_COPY"]
        only_reached = ["-r", "-nostdlib", f"-Wl,--gc-sections,-u,lock_kind_{kind}"]
        whole = self.compile(*SECTION_FOR_EACH, *names, *only_reached, _TIMED_LOOP, *behind)
        sections = re.findall(r"\d+ (\.text\.\S+)", run([self._tool("objdump"), "--wide", "--section-headers", whole]))

        objects = [whole.with_name(f"{kind}_{number}.o") for number in range(layouts)]
        for number, file in enumerate(objects):
            file.with_suffix(".ld").write_text(layout_script(sections, f"{seed} {number}", kind))
            answer([self._tool("ld"), "-r", "-T", file.with_suffix(".ld"), whole, "-o", file])
            symbol = f"lock_kind_{file.stem}"
            answer(
                [
                    self._tool("objcopy"),
                    f"--redefine-sym=lock_kind_{kind}={symbol}",
                    f"--keep-global-symbol={symbol}",
                    file,
                ]
            )
        return objects

    def check_path_file(self, file: Path) -> None:
        self.compile("-fsyntax-only", file.absolute(), failure=f"{file} does not compile")

    def check_module(self) -> None:
        """Finds out in seconds, and before the server is built, whether our sources suit this tree."""
        failure = f"the extension does not compile for {self.build.name}; its headers are unlike any that we know"
        libpq = f"-I{self.build.source}/src/interfaces/libpq"
        client = ["-DFRONTEND", '-DSPINBENCH_VERSION=""', f"-I{PROJECT}/client", libpq]
        jobs = [[str(file)] for file in [*PROJECT.glob("*.c"), *PROJECT.glob("src/**/*.c")] if file != _TIMED_LOOP]
        jobs += [[*client, str(file)] for file in PROJECT.glob("client/**/*.c")]
        in_parallel(lambda job: self.compile("-fsyntax-only", *job, failure=failure), jobs)


def layout_script(sections: Sequence[str], seed: str, kind: str) -> str:
    """A linker script that puts each function at a random place in a random order, from the start of a page.

    A function's draw goes by its name, so in one layout it has the same alignment on every side.  Whatever that does
    to its speed then drops out of the comparison, unless the patch has changed the function.
    """
    draws = {section: random.Random(f"{seed} {section.replace(kind, '')}") for section in sections}
    places = sorted((draw.random(), draw.randrange(0, 128, 16), section) for section, draw in draws.items())
    lines = "".join(f"  . = ALIGN(64); . += {gap}; *({section})\n" for _, gap, section in places)
    return f"SECTIONS {{ .text : ALIGN(4096) {{\n{lines}}} }}\n"
