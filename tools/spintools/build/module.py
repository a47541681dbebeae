"""Builds the extension and spinbench for an installation."""

import functools
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools import EXTENSION, PROJECT
from spintools.build.installation import Installation, make_shadow
from spintools.build.recipes import Recipe, recipe_for
from spintools.build.toolchain import NATIVE, Toolchain
from spintools.system import cache, scratch
from spintools.system.console import Failure, say
from spintools.system.processes import Word, capture, have, make_command, run

_BUILT_OR_PRIVATE = shutil.ignore_patterns(
    ".git",
    ".*_cache",
    "__pycache__",
    "*.o",
    "*.so",
    "*.zip",
    "spinbench",
    "properties",
    "build_facts.h",
    "custom_paths.h",
)


def copy_sources(folder: Path) -> Path:
    """A build there needs no stale object, no write access to the checkout, and no path with spaces."""
    shutil.copytree(PROJECT, folder, ignore=_BUILT_OR_PRIVATE, dirs_exist_ok=True)
    run(["chmod", "-R", "u+w,a+rX", folder])
    return folder


@functools.cache
def sources_hash() -> str:
    """Of all that goes into a build."""
    patterns = ["Makefile", f"{EXTENSION}*", "tools/build-facts", "client/*.mk", "client/**/*.[ch]", "src/**/*.[ch]"]
    files = sorted(file for pattern in patterns for file in PROJECT.glob(pattern) if file.suffix not in (".o", ".so"))
    return cache.short_hash([(file.name, file.read_bytes()) for file in files])


def _cc_accepts(source: str, *flags: str) -> bool:
    return capture(["cc", "-Werror", *flags, "-fsyntax-only", "-x", "c", "-"], source.encode()).returncode == 0


@functools.cache
def _compiler_substitutes(installation: Installation, folder: Path) -> list[str]:
    """Arguments for make, for a server built by a compiler that is not here, as conda's are."""
    if have(installation.ask("cc").partition(" ")[0]):
        return []
    flags = [f for f in installation.ask("cflags").split() if f[:2] != "-W" or _cc_accepts("int main(void);", f)]
    if not _cc_accepts("#include <xlocale.h>\n"):
        (folder / "xlocale.h").write_text("#include <locale.h>\n")
    return ["CC=cc", f"CFLAGS={' '.join(flags)} {os.environ.get('COPT', '')}"]


@dataclass(frozen=True)
class ModuleBuild:
    """A copy of our sources, in which make builds for one installation."""

    installation: Installation
    folder: Path
    variables: Sequence[str] = ()
    toolchain: Toolchain = NATIVE

    def make(self, *arguments: Word) -> list[Word]:
        """The command, for the caller to run."""
        variables = [*_compiler_substitutes(self.installation, self.folder), *self.variables]
        for name in ("CUSTOM_LOCK", "CUSTOM_PATH"):
            if file := os.environ.get(name):
                if not Path(file).is_file():
                    raise Failure(f"{name} names no file: {file}")
                variables.append(f"{name}={Path(file).absolute()}")
        return make_command("-s", "-C", self.folder, f"PG_CONFIG={self.installation.pg_config}", *variables, *arguments)

    def copy(self, *more_variables: str) -> "ModuleBuild":
        """A private copy, with all that has been built."""
        folder = scratch.new_folder("build")
        run(["cp", "-pR", f"{self.folder}/.", folder], "could not copy the extension's build")
        return ModuleBuild(self.installation, folder, [*self.variables, *more_variables], self.toolchain)

    def install_in_shadow(self, *targets: str) -> Path:
        """Returns the folder of programs that have the extension."""
        root = scratch.new_folder("root")
        run(self.make(*(targets or ["install"]), f"DESTDIR={root}"), "the extension does not build")
        programs = Path(f"{root}{self.installation.folder('bindir')}")
        if programs.exists():
            self.toolchain.make_runnable(programs)
        return make_shadow(self.installation, root)

    def link_recipe(self) -> tuple[str, Recipe]:
        """The library's file name, and how it is linked."""
        name = next(file.name for file in self.folder.glob(f"{EXTENSION}.*") if file.suffix in (".so", ".dylib"))
        return name, recipe_for(
            self.make("--old-file=build_facts.h", "--old-file=custom_paths.h"), self.folder, name, f"{EXTENSION}.o"
        )


def cached_build(installation: Installation, variables: Sequence[str], name: str, *identity: object) -> ModuleBuild:
    """A private copy of a finished build.  Servers with the same headers, flags and "identity" share one.

    It has no custom lock or path; make adds those to the copy.
    """
    headers = [file.read_bytes() for file in sorted(installation.folder("includedir-server").rglob("*.h"))]
    key = cache.short_hash(sources_hash(), headers, installation.ask("cflags"), variables, identity)
    entry = cache.Entry("module", key)
    with entry.filling(f"the extension for {name}"):
        if not entry.is_complete():
            say(f"compiling the extension for {name}")
            build = ModuleBuild(installation, copy_sources(entry.path / "source"), variables)
            run(build.make("all", "CUSTOM_LOCK=", "CUSTOM_PATH="), "the extension does not build")
            entry.complete()
    return ModuleBuild(installation, entry.path / "source", variables).copy()


def build_for_sandbox(installation: Installation) -> ModuleBuild:
    compiler = capture(["sh", "-c", f"{installation.ask('cc')} --version; cc --version"]).stdout
    flags = [os.environ.get(name) for name in ("COPT", "PROFILE", "CFLAGS", "CLIENT_CFLAGS", "PG_LDFLAGS", "MAKEFLAGS")]
    return cached_build(installation, [], installation.ask("version"), installation.pg_config, compiler, flags)


def fresh_build(installation: Installation, *variables: str) -> ModuleBuild:
    return ModuleBuild(installation, copy_sources(scratch.new_folder("build")), variables)
