"""Gets what a Debian machine lacks, and leaves its PostgreSQL alone.

Installing one of Debian's PostgreSQL packages may upgrade the server, restart it or create a cluster.  So those
are only ever unpacked into our cache.
"""

import contextlib
import getpass
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from spintools.system import cache, scratch
from spintools.system.console import Failure, as_text, say, some_of
from spintools.system.processes import answer, capture, have, run, telling_lines

_CAUTIOUSLY = ["-qq", "-y", "--no-install-recommends", "--no-upgrade", "--no-remove"]


def _as_root(packages: str) -> list[str]:
    """The words that make a command root's, once the user has agreed."""
    if os.geteuid() == 0:
        return []
    agreed = have("sudo")
    if agreed and os.isatty(0) and os.isatty(2):
        say("install them through sudo? [y/N]")
        agreed = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not agreed:
        raise Failure(f"please run, as root: apt-get install {packages}")
    return ["sudo"]


def _apt_get(root: list[str], *arguments: str) -> "subprocess.CompletedProcess[bytes]":
    """This keeps our terminal, on which sudo may ask for a password.  needrestart would restart others' servers."""
    return capture([*root, "env", "DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1", "apt-get", *arguments])


def install(packages: list[str]) -> None:
    if not packages:
        return
    names = " ".join(packages)
    if not have("apt-get"):
        raise Failure(f"please install what these Debian packages hold: {names}")
    say(f"missing Debian packages: {names}")
    root = _as_root(names)

    _apt_get(root, "update", "-qq")
    plan = run(["apt-get", "install", "--simulate", *_CAUTIOUSLY, *packages], f"apt cannot install {names}")
    changes = [
        name + (" (removal)" if verb == "Remv" else " (upgrade)" if installed else "")
        for verb, name, installed in re.findall(r"^(Inst|Remv) (\S+)( \[)?", plan, re.MULTILINE)
    ]
    if theirs := [change for change in changes if change.startswith("postgresql")]:
        raise Failure(f"installing {names} would change the PostgreSQL packages {', '.join(theirs)}; it is left to you")
    changes.sort(key=lambda change: not change.endswith(")"))
    say(f"installing: {some_of(changes, 8 + sum(change.endswith(')') for change in changes))}")
    if (outcome := _apt_get(root, "install", *_CAUTIOUSLY, *packages)).returncode != 0:
        raise Failure(f"could not install {names}:\n{telling_lines(as_text(outcome.stdout + outcome.stderr))}")


def need_commands(package_by_command: dict[str, str], also: Sequence[str] = ()) -> None:
    install(sorted({package for command, package in package_by_command.items() if not have(command)}.union(also)))
    for command, package in package_by_command.items():
        if not have(command):
            raise Failure(f"{command} is needed, and is not on PATH (on Debian: {package})")


def need_packages(*packages: str) -> None:
    """For packages that hold no command.  Only on Debian."""
    install([p for p in packages if b"ok installed" not in capture(["dpkg-query", "-W", "-f", "${Status}", p]).stdout])


def need_header(header: str, package: str) -> None:
    if capture(["cc", "-E", "-x", "c", "-"], f"#include <{header}>\n".encode()).returncode != 0:
        install([package])


def need_compiler() -> None:
    need_commands({"make": "make", "cc": "gcc"})
    need_header("stdio.h", "libc6-dev")


class PrivateApt:
    """apt with package lists of its own, which needs no root and sees nothing as installed."""

    def __init__(self, *settings: str) -> None:
        state = scratch.new_folder("apt")
        self.downloads = state / "archives"
        for part in ("lists", "archives"):
            (state / part / "partial").mkdir(parents=True)
        (state / "status").touch()
        own = [f"Dir::State={state}", f"Dir::State::status={state}/status", f"Dir::Cache={state}"]
        own += [f"APT::Sandbox::User={getpass.getuser()}", "Debug::NoLocking=1", *settings]
        self._options = [word for setting in own for word in ("-o", setting)]

        # A list that cannot be had may be of no use to us.  If it is, the next call says so.
        with contextlib.suppress(Failure):
            self.call("apt-get", "update")

    def call(self, program: str, *arguments: str) -> str:
        return run([program, "-qq", *self._options, *arguments], f"{program} {arguments[0]} failed", cwd=self.downloads)

    def first_dependency(self, package: str) -> str:
        return str(re.findall(r"Depends: (\S+)", self.call("apt-cache", "depends", package))[0])

    def unpack_downloads(self, root: Path) -> None:
        """Runs none of the packages' scripts."""
        root.mkdir(exist_ok=True)
        for package in self.downloads.glob("*.deb"):
            run(["dpkg", "-x", package, root])
        for link in [path for path in root.rglob("*") if path.is_symlink() and path.readlink().is_absolute()]:
            target = os.path.relpath(f"{root}{link.readlink()}", link.parent)
            link.unlink()
            link.symlink_to(target)


def unpack_source(package: str, folder: Path) -> None:
    """The distribution's source of a package, from wherever this machine's apt gets its packages."""
    need_commands({"dpkg-source": "dpkg-dev"})
    lists = scratch.new_folder("sources")
    for file in [*Path("/etc/apt").glob("sources.list"), *Path("/etc/apt").glob("sources.list.d/*")]:
        text = re.sub(r"(?m)^(\s*|Types:\s*)deb(\s+deb-src)?(?=\s)", r"\1deb-src", as_text(file.read_bytes()))
        (lists / file.name).write_text(text)
    apt = PrivateApt("Dir::Etc::SourceList=/dev/null", f"Dir::Etc::SourceParts={lists}")
    apt.call("apt-get", "source", "--download-only", package)
    run(["dpkg-source", "--no-copy", "-x", next(apt.downloads.glob("*.dsc")), folder], f"could not unpack {package}")
    shutil.rmtree(apt.downloads.parent)


def unpack_rpm_source(pattern: str, folder: Path) -> None:
    """The same on Fedora and its kin: the upstream archive in the largest source package that matches."""
    downloads = scratch.new_folder("rpm")
    run(["dnf", "download", "--source", pattern], f"dnf has no source of {pattern}", cwd=downloads)
    package = max(downloads.glob("*.src.rpm"), key=lambda file: file.stat().st_size)
    answer(["tar", "-xz", "-C", downloads], answer(["rpm2archive", "-"], package.read_bytes()))
    folder.mkdir()
    archive = max(downloads.glob("*.tar.xz"), key=lambda file: file.stat().st_size)
    run(["tar", "-xf", archive, "--strip-components=1", "-C", folder], f"could not unpack {archive.name}")
    shutil.rmtree(downloads)


def _download_postgres(root: Path) -> None:
    say(f"unpacking Debian's PostgreSQL into {cache.folder()}; no server of this machine is touched")
    apt = PrivateApt()
    major = apt.first_dependency("postgresql").rpartition("-")[2]
    server, client = f"postgresql-{major}", f"postgresql-client-{major}"
    apt.call("apt-get", "download", server, client, f"postgresql-server-dev-{major}", "libpq-dev", "libpq5")
    apt.unpack_downloads(root)

    # The JIT is left out, as it alone needs LLVM.
    for file in root.glob("usr/lib/postgresql/*/lib/llvmjit*"):
        file.unlink()
    packages = [next(apt.downloads.glob(f"{name}_*.deb")) for name in (server, client)]
    depends = ",".join(as_text(answer(["dpkg-deb", "-f", package, "Depends"])) for package in packages)
    needs = set(re.findall(r"(?:^|,)\s*((?:lib(?!llvm)|zlib|tzdata)[^\s,]*)", depends))
    (root / "needs").write_text("\n".join(sorted(needs)))


def unpacked_pg_config() -> Path:
    """That of a private copy of Debian's PostgreSQL."""
    root = cache.folder() / "debian"
    if not root.exists():
        entry = cache.Entry("debian", "unpacking")
        with entry.filling("a copy of Debian's PostgreSQL"):
            if not root.exists():
                _download_postgres(entry.path / "root")
                (entry.path / "root").rename(root)
    need_packages(*(root / "needs").read_text().split())
    return next(root.glob("usr/lib/postgresql/*/bin/pg_config"))
