"""Builds of the base and of the patched source, as entries of the cache.

An entry has the tree in "source" and the installation in "pgsql".  It is prepared first and built later, so that
we can compile single files in between.  A patched tree starts as a copy of the base's with its objects, and make
then compiles only what depends on the change.  Both steps must be within the entry's filling().
"""

import contextlib
import copy
import os
import re
import shlex
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Optional

from spintools.build.installation import Installation
from spintools.build.module import ModuleBuild, cached_build
from spintools.build.recipes import Recipe, recipe_for
from spintools.build.toolchain import NATIVE, Toolchain
from spintools.intake.change import Change
from spintools.intake.tree import Tree
from spintools.system import cache, packages
from spintools.system.console import Failure, say
from spintools.system.memory import Memory
from spintools.system.processes import capture, make_command, run

# A little more than an entry of PostgreSQL 20 takes.
ENTRY_BYTES = 600 * 10**6

_CONTRIB = ("pg_prewarm", "pg_stat_statements")

# These have the pointers that analyse/field_names.py goes by.  Types for all files would make every build slower.
_WITH_TYPES = (
    "aio_init async backend_status buf_init checkpointer freelist lock lwlock multixact pgstat pmsignal proc "
    "procarray procsignal sinvaladt varsup xlog xlogwait"
)

# make does not know that every object depends on these.
_NEEDS_CONFIGURE = re.compile(r"configure|config/.*|src/(template|makefiles)/.*|.*\.in|src/Makefile\..*")


class BuildOptions:
    def __init__(self, cflags: str, configure: Sequence[str], toolchain: Toolchain = NATIVE) -> None:
        self.toolchain = toolchain
        self.cflags = f"-O2 {cflags}".strip()
        self.configure = list(configure)

        # The user's CFLAGS would take the place of PGXS's own.  The others would reach a build without being
        # part of its name in the cache.
        for name in ("CFLAGS", "COPT", "PROFILE", "MAKEFLAGS", "MAKELEVEL", "DESTDIR", "CONFIG_SITE"):
            os.environ.pop(name, None)
        for name in ("CUSTOM_LOCK", "CUSTOM_PATH"):
            os.environ.pop(name, None)

    def for_toolchain(self, toolchain: Toolchain, was_asked_for: bool) -> "BuildOptions":
        """Flags such as -march are meant for this machine, unless the user has named another."""
        other = copy.copy(self)
        other.toolchain = toolchain
        if toolchain.triple and not was_asked_for:
            other.cflags = " ".join(flag for flag in self.cflags.split() if not flag.startswith("-m"))
        return other

    def describe(self) -> str:
        return " ".join([f"CFLAGS={self.cflags}", *self.configure])

    def identity(self) -> str:
        compiler = self.toolchain.compiler()
        described = [
            capture([*compiler, *each.split()]).stdout for each in ("--version", "-march=native -dM -E -x c -")
        ]
        variables = [os.environ.get(name) for name in ("CC", "CPPFLAGS", "LDFLAGS", "LIBS")]
        return cache.short_hash(self.cflags, self.configure, variables, described, _WITH_TYPES)


class ServerBuild(ABC):
    def __init__(self, name: str, key: str, options: BuildOptions, prefix: Optional[Path] = None) -> None:
        self.name = name
        self.key = key
        self.options = options
        self.entry = cache.Entry("server", key)
        self.folder = self.entry.path
        self.source = self.folder / "source"
        self.installation = Installation(self.folder / "pgsql/bin/pg_config")

        # The prefix is compiled in, so a patched server keeps the base's.  It finds its files wherever it is put.
        self.prefix = prefix or self.folder / "pgsql"

    @abstractmethod
    def prepare(self) -> None:
        """Makes the source tree, configured and with its generated headers."""

    def is_built(self) -> bool:
        return self.entry.is_complete()

    def _make(self, *arguments: str, failure: str = "") -> None:
        began_at = time.monotonic()

        def show_progress(log: str) -> None:
            of_all = f" of about {self._source_count()}" if not (self.folder / "copied").exists() else ""
            say(f"{self.name}: {log.count(' -c ')}{of_all} files compiled in {time.monotonic() - began_at:.0f} s")

        failure = failure or f"{self.name} does not compile"
        run(make_command(*arguments), failure, progress=show_progress, cwd=self.source)

    def _source_count(self) -> int:
        return round(sum(1 for file in (self.source / "src").rglob("*.c") if "test" not in file.parts), -2)

    def _generate_headers(self) -> None:
        self._make("-C", "src/backend", "generated-headers", failure=f"the headers of {self.name} cannot be generated")

    def _configure(self, tree: Tree, change: Optional[Change] = None) -> None:
        say(f"configuring {self.name}")
        tree.export(self.source)
        if change:
            change.write_into(self.source)
        if tree.has("src/backend/parser/gram.y") and not tree.has("src/backend/parser/gram.c"):
            packages.need_commands({"bison": "bison", "flex": "flex", "perl": "perl"})

        # Debug information changes no code.  It lets a report name the lines of source, and the fields of structs.
        with (self.source / "src/Makefile.custom").open("a") as custom:
            custom.write(f"\n{' '.join(f'{name}.o' for name in _WITH_TYPES.split())}: override CFLAGS += -g\n")
        ours = [f"--prefix={self.prefix}", f"CFLAGS=-g1 {self.options.cflags}", "--enable-depend"]
        ours += ["--without-icu", "--without-readline", "--without-zlib"]
        if triple := self.options.toolchain.triple:
            ours += [f"--host={triple}", f"CC={shlex.join(self.options.toolchain.compiler())}"]

            # configure would have to run a program to find out how modules get at the server's symbols.
            ours += ["--with-system-tzdata=/usr/share/zoneinfo", "LDFLAGS_EX_BE=-Wl,--export-dynamic"]
        run(["sh", "./configure", *ours, *self.options.configure], f"configure fails for {self.name}", cwd=self.source)
        self._generate_headers()

    def build(self) -> None:
        if not self.is_built():
            for folder in [".", *(f"contrib/{name}" for name in _CONTRIB)]:
                if (self.source / folder).exists():
                    self._make("-C", folder, "all")
                    self._make("-C", folder, "install", f"prefix={self.folder}/pgsql")
            self.options.toolchain.make_runnable(self.folder / "pgsql/bin")
            self.entry.complete()

    def has_rule(self, target: str) -> bool:
        """Some C files are only included by others, or are for another system."""
        with contextlib.suppress(Failure, OSError):
            return (self.source / target).with_suffix(".c").exists() and bool(self.recipe(target))
        return False

    def recipe(self, target: str) -> Recipe:
        """How one object is compiled, with any flags of its own."""
        path = PurePosixPath(target)
        source = re.sub(r"(_srv)?\.o$", ".c", path.name)
        return recipe_for(make_command(), self.source / path.parent, path.name, source)

    def link_recipe(self) -> Recipe:
        """Of a finished build."""
        asking = make_command(), self.source / "src/backend", "postgres", "main/objfiles.txt"
        return Memory(self.folder).recall("link", lambda: recipe_for(*asking))

    def module(self, variables: Sequence[str]) -> ModuleBuild:
        toolchain = self.options.toolchain
        compiler = [f"CC={shlex.join(toolchain.compiler())}"] if toolchain.triple else []
        return replace(
            cached_build(self.installation, [*variables, *compiler], self.name, self.prefix), toolchain=toolchain
        )


class BaseBuild(ServerBuild):
    purpose: tuple[str, ...] = ()

    def __init__(self, tree: Tree, options: BuildOptions) -> None:
        name = "the base" + f" for {options.toolchain.architecture}" * bool(options.toolchain.triple)
        super().__init__(name, cache.short_hash(tree.identity(), options.identity(), *self.purpose), options)
        self._tree = tree

    def prepare(self) -> None:
        if not self.source.exists():
            self._configure(self._tree)


class HeadersBuild(BaseBuild):
    """A base that is only ever prepared, and is kept as that."""

    purpose = ("headers",)

    def prepare(self) -> None:
        super().prepare()
        self.entry.complete()


def _point_links_at_copy(original: Path, duplicate: Path) -> None:
    """The Makefiles link generated headers into place by absolute paths."""
    for name in run(["find", duplicate, "-type", "l"]).splitlines():
        link = Path(name)
        if link.readlink().is_relative_to(original):
            target = duplicate / link.readlink().relative_to(original)
            link.unlink()
            link.symlink_to(target)


class PatchedBuild(ServerBuild):
    def __init__(self, base: BaseBuild, change: Change, name: str = "the patched server") -> None:
        super().__init__(name, cache.short_hash(base.key, change.identity()), base.options, base.prefix)
        self._base = base
        self.change = change

    def starts_afresh(self) -> bool:
        return any(_NEEDS_CONFIGURE.fullmatch(path) for path in self.change.files)

    def _copy_base(self) -> None:
        self.entry.empty()
        run(["cp", "-pPR", self._base.source, self.source], "could not copy the base's build")
        _point_links_at_copy(self._base.source.resolve(), self.source)
        if self._base.is_built():
            (self.folder / "copied").touch()
        self.change.write_into(self.source)
        for path in map(PurePosixPath, self.change.files):
            # Neither flags nor a new header that hides another are among an object's recorded dependencies.
            if path.name in ("Makefile", "GNUmakefile") or path.suffix == ".mk":
                for stale in (self.source / path.parent).rglob("*.o"):
                    # PostgreSQL's make would not miss an object that is gone, but it renews an old one.
                    os.utime(stale, (1, 1))
            elif path.suffix == ".h" and not self.change.base.has(str(path)):
                for namesake in self.source.rglob(path.name):
                    namesake.touch()
        self._generate_headers()

    def prepare(self) -> None:
        if self.source.exists():
            return
        if self.starts_afresh():
            self._configure(self.change.base, self.change)
        else:
            self._copy_base()

    def build(self) -> None:
        if not (self.is_built() or self.starts_afresh() or (self.folder / "copied").exists()):
            self._copy_base()
        self.prepare()
        super().build()
