"""A qemu-user that takes plugins.  Most distributions link theirs statically, so we build one from their source."""

import contextlib
import functools
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from spintools.build.toolchain import Toolchain
from spintools.system import cache, packages, scratch
from spintools.system.console import Failure, as_text, say
from spintools.system.processes import capture, have, make_command, run

_CONFIGURE = "--enable-plugins --without-default-features --disable-docs --disable-download --disable-install-blobs"
_DEBIAN_NEEDS = "ninja-build meson pkgconf libglib2.0-dev python3-venv python3-pip python3-wheel python3-setuptools"
_FEDORA_NEEDS = "ninja-build meson glib2-devel python3-pip python3-wheel python3-setuptools dnf-plugins-core"


class Emulator(NamedTuple):
    program: Path
    version: tuple[int, int]

    def plugin_version(self) -> int:
        """One that it accepts; see trace/qemu.h."""
        return 1 if self.version < (9, 0) else 2 if self.version < (11, 1) else 7

    def require_accepts(self, plugin: Path) -> None:
        """It loads a plugin before it looks at the program, which may therefore be none."""
        complaints = as_text(capture([self.program, "-plugin", plugin, "/dev/null"]).stderr).splitlines()
        if refusal := [line.replace(str(plugin), plugin.name) for line in complaints if "plugin" in line.lower()]:
            raise Failure("QEMU {}.{} refuses our plugin: {}".format(*self.version, refusal[0].partition(": ")[2]))


def _takes_plugins(program: str) -> bool:
    return have(program) and b"-plugin" in capture([program, "-h"]).stdout


def _get_source(folder: Path) -> None:
    if have("apt-get"):
        packages.need_packages(*_DEBIAN_NEEDS.split())
        packages.unpack_source("qemu", folder)
    elif have("dnf"):
        if capture(["rpm", "-q", "--whatprovides", *_FEDORA_NEEDS.split()]).returncode != 0:
            raise Failure(f"please run, as root: dnf install {_FEDORA_NEEDS}")
        packages.unpack_rpm_source("qemu*", folder)
    else:
        raise Failure("this system has neither apt nor dnf")


def _build(toolchain: Toolchain, into: Path) -> None:
    name, source = toolchain.emulator(), scratch.new_folder("qemu") / "source"
    options = [f"--target-list={toolchain.architecture}-linux-user", *_CONFIGURE.split(), "--disable-werror"]
    try:
        _get_source(source)
        say(f"building a {name} that takes plugins, from this system's source package; once, in about 2 minutes")
        run(["./configure", *options, "--disable-debug-info"], "QEMU's configure fails", cwd=source)
        run(make_command("-C", "build", name), "QEMU does not compile", cwd=source)
    except Failure as failure:
        cause, _, details = str(failure).partition(":\n")
        raise Failure(
            f"there is no {name} that takes plugins, and we could not build one ({cause}).  In QEMU's source, with "
            f"ninja and glib's headers installed, run: ./configure {' '.join(options)} && make {name}, and put its "
            f"folder 'build' on PATH" + f":\n{details}" * bool(details)
        ) from None
    shutil.copy(source / "build" / name, into)
    shutil.rmtree(source)


@functools.cache
def _described(program: Path) -> Emulator:
    major, minor = re.findall(r"version (\d+)\.(\d+)", as_text(capture([program, "--version"]).stdout))[0]
    return Emulator(program, (int(major), int(minor)))


def emulator_for(toolchain: Toolchain) -> Emulator:
    """The one on PATH if that will do, or else our own in the cache."""
    name = toolchain.emulator()
    entry = None if _takes_plugins(name) else cache.Entry("qemu", name)
    if entry and not entry.is_complete():
        with contextlib.suppress(Failure):
            packages.need_commands({name: "qemu-user"})
    if entry is None or _takes_plugins(name):
        return _described(Path(shutil.which(name) or name))
    with entry.filling(name):
        if not entry.is_complete():
            packages.need_compiler()
            _build(toolchain, entry.path)
            entry.complete()
    return _described(entry.path / name)
