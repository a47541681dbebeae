"""The compiler, the binutils and the emulator for one kind of CPU."""

import functools
import os
import shlex
from dataclasses import dataclass

from spintools.system import packages
from spintools.system.processes import answer

# Where the GNU name of a CPU is not QEMU's, and where cache lines are not 64 bytes long.
_QEMU_NAMES = {"powerpc64le": "ppc64le", "powerpc64": "ppc64", "arm64": "aarch64", "amd64": "x86_64"}
_LINE_SIZES = {"ppc64le": 128, "ppc64": 128}


@dataclass(frozen=True)
class Toolchain:
    triple: str = ""  # such as "aarch64-linux-gnu"; empty for this machine's own
    emulator_options: tuple[str, ...] = ()  # such as where its libraries are
    emulator_program: str = ""  # in place of the one on PATH

    def compiler(self) -> list[str]:
        return [f"{self.triple}-gcc"] if self.triple else shlex.split(os.environ.get("CC", "cc"))

    def tool(self, name: str) -> str:
        """One of the binutils."""
        return f"{self.triple}-{name}" if self.triple else name

    def need_binutils(self) -> None:
        names = map(self.tool, ("objcopy", "objdump", "ld", "nm", "addr2line", "readelf"))
        packages.need_commands(dict.fromkeys(names, f"binutils-{self.triple}" if self.triple else "binutils"))

    @functools.cached_property
    def architecture(self) -> str:
        """As QEMU calls it."""
        cpu = (self.triple or answer([*self.compiler(), "-dumpmachine"]).decode()).partition("-")[0]
        return _QEMU_NAMES.get(cpu, cpu)

    def line_size(self) -> int:
        return _LINE_SIZES.get(self.architecture, 64)

    def emulator(self) -> list[str]:
        return [self.emulator_program or f"qemu-{self.architecture}", *self.emulator_options]


NATIVE = Toolchain()
