"""The compiler, the binutils and the emulator for one kind of CPU."""

import functools
import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spintools.system import packages
from spintools.system.console import Failure
from spintools.system.processes import Word, answer, capture, have

# Where the GNU name of a CPU is not QEMU's, and where cache lines are not 64 bytes long.
_QEMU_NAMES = {"powerpc64le": "ppc64le", "powerpc64": "ppc64", "arm64": "aarch64", "amd64": "x86_64"}
_LINE_SIZES = {"ppc64le": 128, "ppc64": 128}


class Cpu(NamedTuple):
    triple: str
    debian_name: str
    models: dict[str, str]  # QEMU's, by what sets each apart


# Those that we can cross-compile for, and whose rules of ordering we know.
CPUS = {
    "aarch64": Cpu("aarch64-linux-gnu", "arm64", {"with LSE": "neoverse-n1", "without LSE": "cortex-a72"}),
    "ppc64le": Cpu("powerpc64le-linux-gnu", "ppc64el", {"": "power9"}),
    "x86_64": Cpu("x86_64-linux-gnu", "amd64", {"": "max"}),
}


@dataclass(frozen=True)
class Toolchain:
    triple: str = ""  # such as "aarch64-linux-gnu"; empty for this machine's own

    def compiler(self) -> list[str]:
        """If CC names clang, that serves for every CPU."""
        own = shlex.split(os.environ.get("CC", "cc"))
        if not self.triple:
            return own
        return [*own, f"--target={self.triple}"] if "clang" in " ".join(own) else [f"{self.triple}-gcc"]

    def tool(self, name: str) -> str:
        """One of the binutils."""
        return f"{self.triple}-{name}" if self.triple else name

    def _package(self, name: str) -> str:
        return f"{name}-{self.triple.replace('_', '-')}" if self.triple else name

    def need_binutils(self) -> None:
        names = map(self.tool, ("objcopy", "objdump", "ld", "nm", "addr2line", "readelf"))
        packages.need_commands(dict.fromkeys(names, self._package("binutils")))

    def need_all(self) -> None:
        """clang needs gcc's libraries too."""
        commands = {
            self.emulator(): "qemu-user",
            **({self.tool("gcc"): self._package("gcc")} if self.triple else {}),
        }
        library = f"libc6-dev-{CPUS[self.architecture].debian_name}-cross"
        lacks_library = self.triple and not Path("/usr", self.triple, "include/stdio.h").exists()
        packages.need_commands(commands, [library] if lacks_library and have("apt-get") else [])
        self.need_binutils()

    @functools.cached_property
    def architecture(self) -> str:
        """As QEMU calls it."""
        cpu = (self.triple or answer([*self.compiler(), "-dumpmachine"]).decode()).partition("-")[0]
        return _QEMU_NAMES.get(cpu, cpu)

    def models(self) -> dict[str, str]:
        return CPUS[self.architecture].models if self.architecture in CPUS else {"": "max"}

    def has_model(self, model: str, emulator: Word = "") -> bool:
        """An older QEMU lacks the newer CPUs."""
        return model.encode() in capture([emulator or self.emulator(), "-cpu", "help"]).stdout.split()

    def line_size(self) -> int:
        return _LINE_SIZES.get(self.architecture, 64)

    def emulator(self) -> str:
        return f"qemu-{self.architecture}"

    def make_runnable(self, folder: Path) -> None:
        """Puts a script that calls the emulator in place of each of another CPU's programs."""
        if not self.triple:
            return
        model = next(iter(self.models().values()))
        libraries = shlex.quote(os.environ.get("QEMU_LD_PREFIX", f"/usr/{self.triple}"))
        emulator = f'"${{TRACED_BY:-{shutil.which(self.emulator())}}}" -cpu "${{TRACED_CPU:-{model}}}" -L {libraries}'
        for file in sorted(folder.iterdir()):
            if file.is_file() and not file.is_symlink() and file.read_bytes().startswith(b"\x7fELF"):
                (folder / "foreign").mkdir(exist_ok=True)
                program = shlex.quote(str(file.rename(folder / "foreign" / file.name)))
                file.write_text(f'#!/bin/sh\nexec {emulator} -0 "$0" {program} "$@"\n')
                file.chmod(0o755)


NATIVE = Toolchain()


def toolchain_for(name: str) -> Toolchain:
    known = {"ppc64el": "ppc64le", "x86-64": "x86_64", **_QEMU_NAMES}.get(name.strip().lower(), name.strip().lower())
    if known not in CPUS:
        raise Failure(f"--arch takes {', '.join(CPUS)}, not: {name}")
    return NATIVE if known == NATIVE.architecture else Toolchain(CPUS[known].triple)
