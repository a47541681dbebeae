"""The tracer, the simulator and the model, which need nothing but a C compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools import PROJECT
from spintools.build.emulator import Emulator, emulator_for
from spintools.build.toolchain import NATIVE, Toolchain
from spintools.system import cache, packages
from spintools.system.console import Failure
from spintools.system.processes import Word, run

_FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", f"-I{PROJECT}/src", "-O2"]
_LIBRARY = ["-shared", "-fPIC", "-fvisibility=hidden"]
_IN_EACH_PLUGIN = "plugin.c calls.c output.c targets.c"

# symbols.py takes a file of such a name for a part of the C library.
_PRELOADED = "libc-mended.so"


def _files(patterns: str) -> list[Path]:
    return [file for pattern in patterns.split() for file in sorted((PROJECT / "trace").glob(pattern))]


@dataclass(frozen=True)
class Tracer:
    toolchain: Toolchain
    folder: Path
    emulator: Emulator
    cpu_model: str

    def model(self) -> list[Word]:
        return [self.folder / "model", str(self.toolchain.line_size())]

    def runner(self, plugin: str, **arguments: object) -> list[Word]:
        """The words to put in front of a server's command.  Another CPU's server is a script that calls QEMU."""
        words = [f"{self.folder}/{plugin}.so", *(f"{name}={value}" for name, value in arguments.items())]
        options = [f"QEMU_PLUGIN={','.join(words)}", f"QEMU_SET_ENV=LD_PRELOAD={self.folder}/{_PRELOADED}"]
        if self.toolchain.triple:
            return ["env", *options, f"TRACED_BY={self.emulator.program}", f"TRACED_CPU={self.cpu_model}"]
        return ["env", *options, self.emulator.program, "-cpu", self.cpu_model]


def _compile_all(toolchain: Toolchain, emulator: Emulator, folder: Path) -> None:
    def build(compiler: Sequence[str], output: str, sources: str, *more: str) -> None:
        run([*compiler, *_FLAGS, *_files(sources), *more, "-o", folder / output], "the tracer does not compile")

    for_plugins = [*_LIBRARY, "-flto", f"-DPLUGIN_VERSION={emulator.plugin_version()}", "-lm"]
    build(["cc"], "tracer.so", f"tracer.c {_IN_EACH_PLUGIN}", *for_plugins)
    build(["cc"], "simulator.so", f"simulator/*.c {_IN_EACH_PLUGIN}", *for_plugins)
    build(["cc"], "model", "model.c caches.c holds.c index.c names.c", "-lm")
    mending = "aligned_signals.c" if toolchain.architecture == "x86_64" else "plain_memset.c"
    build(toolchain.compiler(), _PRELOADED, mending, *_LIBRARY, "-ldl")
    emulator.require_accepts(folder / "tracer.so")


def tracer(toolchain: Toolchain = NATIVE, cpu_model: str = "") -> Tracer:
    """Fails with what to do, if there is no QEMU that will serve.  The model is by default the toolchain's first."""
    emulator = emulator_for(toolchain)
    toolchain.need_binutils()
    cpu_model = cpu_model or next(iter(toolchain.models().values()))
    if not toolchain.has_model(cpu_model, emulator.program):
        raise Failure("QEMU {}.{} does not know the CPU {}".format(*emulator.version, cpu_model))

    sources = [file.read_bytes() for file in _files("*.[ch] simulator/* ../src/common/trace_marks.h")]
    entry = cache.Entry("tracer", cache.short_hash(sources, emulator, toolchain.architecture))
    with entry.filling("the tracer"):
        if not entry.is_complete():
            packages.need_compiler()
            _compile_all(toolchain, emulator, entry.path)
            entry.complete()
    return Tracer(toolchain, entry.path, emulator, cpu_model)
