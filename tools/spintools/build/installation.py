"""An installed PostgreSQL, which we only read, and a shadow of it that we may install into."""

import functools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from spintools.system import packages
from spintools.system.console import Failure
from spintools.system.processes import capture, have, server_user


@functools.cache
def _ask(pg_config: Path, option: str) -> str:
    return os.fsdecode(capture([pg_config, f"--{option}"]).stdout).strip()


@dataclass(frozen=True)
class Installation:
    pg_config: Path

    def ask(self, option: str) -> str:
        return _ask(self.pg_config, option)

    def folder(self, option: str) -> Path:
        return Path(self.ask(option))

    def has_server(self, with_headers: bool = True) -> bool:
        """Debian's pg_config answers even where there is no server behind it."""
        has_headers = (self.folder("includedir-server") / "postgres.h").exists()
        return (self.folder("bindir") / "postgres").is_file() and (has_headers or not with_headers)


def locate(pg_config: str, with_headers: bool = True) -> Installation:
    path = shutil.which(pg_config)
    if path is None:
        raise Failure(f"no such pg_config: {pg_config}")
    found = Installation(Path(path).absolute())
    if not found.has_server(with_headers):
        raise Failure(
            f"{path} has no server with headers behind it (on Debian: postgresql-N and postgresql-server-dev-N)"
        )
    if capture(["sh", "-c", 'test -x "$0"', found.folder("bindir") / "postgres"], **server_user()).returncode != 0:
        raise Failure(f"PostgreSQL cannot run as root, and user nobody cannot reach {found.folder('bindir')}")
    return found


def find_postgres() -> Installation:
    """The one that PG_CONFIG or PATH leads to, or else Debian's.  Sets PG_CONFIG for the programs that we run."""
    packages.need_compiler()
    name = os.environ.get("PG_CONFIG") or "pg_config"
    if not os.environ.get("PG_CONFIG") and not (have(name) and Installation(Path(name)).has_server()):
        if not have("apt-get"):
            raise Failure("found no PostgreSQL server with its headers; install one and set PG_CONFIG")
        name = str(packages.unpacked_pg_config())
    found = locate(name)
    os.environ["PG_CONFIG"] = str(found.pg_config)
    return found


def link_missing(source: Path, target: Path) -> None:
    """The target folder gets a link to all that the source has and it lacks."""
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.glob("*"):
        mine = target / entry.name
        if not os.path.lexists(mine):
            mine.symlink_to(entry)
        elif entry.is_dir() and mine.is_dir() and not mine.is_symlink():
            link_missing(entry, mine)


def _rewrite_paths(binary: Path, root: Path, paths: list[str]) -> None:
    """conda's servers cannot relocate.  conda rewrites paths in them, and leaves room for us to do the same."""
    code, prefix = binary.read_bytes(), os.fsencode(root)
    for path in map(os.fsencode, paths):
        code = re.sub(re.escape(path) + b"\0{%d}(?=\0)" % len(prefix), prefix + path.replace(b"\\", b"\\\\"), code)
    binary.write_bytes(code)


def make_shadow(original: Installation, root: Path) -> Path:
    """Returns the folder of programs that see what was installed with DESTDIR=root.

    A server finds its files relative to its own binary, so we put a copy of it there, among links to the rest.
    """
    folders = [original.folder(name) for name in ("bindir", "sharedir", "pkglibdir", "libdir", "includedir-server")]
    for folder in folders:
        Path(f"{root}{folder}").mkdir(parents=True, exist_ok=True)
    programs = Path(f"{root}{folders[0]}")
    for name in ("postgres", "pg_ctl", "initdb", "pg_config"):
        shutil.copy(folders[0] / name, programs)
    for folder in folders:
        link_missing(folder, Path(f"{root}{folder}"))
    if Installation(programs / "pg_config").ask("sharedir") == original.ask("sharedir"):
        _rewrite_paths(programs / "postgres", root, [original.ask("sharedir"), original.ask("pkglibdir")])
    (programs / "pg_config").unlink()
    (programs / "pg_config").symlink_to(original.pg_config)
    return programs
