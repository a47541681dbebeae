"""The tracer and its model, which need nothing but a C compiler."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from spintools import PROJECT
from spintools.build.toolchain import NATIVE, Toolchain
from spintools.system import cache, packages
from spintools.system.console import Failure, as_text
from spintools.system.processes import Word, capture, run

_FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", f"-I{PROJECT}/src"]


def _files(*patterns: str) -> list[Path]:
    return [file for pattern in patterns for file in sorted(PROJECT.glob(pattern))]


def _cached(kind: str, sources: Sequence[Path], identity: object, fill: Callable[[Path], None]) -> Path:
    entry = cache.Entry(kind, cache.short_hash([file.read_bytes() for file in sources], identity))
    with entry.filling(kind):
        if not entry.is_complete():
            packages.need_compiler()
            fill(entry.path)
            entry.complete()
    return entry.path


@dataclass(frozen=True)
class Tracer:
    toolchain: Toolchain
    folder: Path
    cpu_model: str = ""  # of another CPU; empty for its first

    def model(self) -> list[Word]:
        return [self.folder / "model", str(self.toolchain.line_size())]

    def runner(self, stream: Path) -> list[Word]:
        """The words to put in front of a server's command.  Another CPU's server is a script that calls QEMU."""
        aligned = self.folder / "aligned_signals.so"
        options = [f"QEMU_PLUGIN={self.folder}/tracer.so,stream={stream}"]
        options += [f"QEMU_SET_ENV=LD_PRELOAD={aligned}"] * aligned.exists()
        emulator = shutil.which(self.toolchain.emulator()) or "false"
        if self.toolchain.triple:
            return ["env", *options, f"TRACED_BY={emulator}", f"TRACED_CPU={self.cpu_model}"]
        return ["env", *options, emulator]


def _emulators_major_version(toolchain: Toolchain) -> int:
    name = toolchain.emulator()
    try:
        packages.need_commands({name: "qemu-user"})
    except Failure:
        raise Failure(f"install {name} (on Debian 12: qemu-user); docs/sharing.md has other systems") from None
    if b"-plugin" not in capture([name, "-h"]).stdout:
        raise Failure(f"this {name} takes no plugins; docs/sharing.md says how to get one that does")
    return int(re.findall(r"version (\d+)", as_text(capture([name, "--version"]).stdout))[0])


def tracer(toolchain: Toolchain = NATIVE) -> Tracer:
    """Fails with what to install, if there is no QEMU that will do."""
    major = _emulators_major_version(toolchain)
    toolchain.need_binutils()

    def fill(folder: Path) -> None:
        def build(compiler: Sequence[str], output: str, names: str, *more: str) -> None:
            sources = [PROJECT / f"trace/{name}.c" for name in names.split()]
            run([*compiler, *_FLAGS, "-O2", *sources, *more, "-o", folder / output], "the tracer does not compile")

        library = ["-shared", "-fPIC", "-fvisibility=hidden"]
        build(["cc"], "tracer.so", "tracer output targets", *library, f"-DPLUGIN_VERSION={1 if major < 9 else 2}")
        build(["cc"], "model", "model caches holds index names", "-lm")
        if toolchain.architecture == "x86_64":
            build(toolchain.compiler(), "aligned_signals.so", "aligned_signals", *library, "-ldl")

    sources = _files("trace/*.[ch]", "src/common/trace_marks.h")
    return Tracer(toolchain, _cached("tracer", sources, (major, toolchain.architecture), fill))
