"""Programs that Debian lacks, from conda-forge."""

from pathlib import Path

from spintools.system import cache
from spintools.system.console import Failure
from spintools.system.processes import have, run


def conda_environment(name: str, *packages: str) -> Path:
    """Returns its folder of programs."""
    entry = cache.Entry(name, cache.short_hash(packages))
    with entry.filling(name):
        if not entry.is_complete():
            if not have("micromamba"):
                raise Failure("micromamba is needed, for conda-forge's builds of PostgreSQL, QEMU and the linters")
            run(["micromamba", "create", "-q", "-y", "-p", entry.path / "env", "-c", "conda-forge", *packages])
            entry.complete()
    return entry.path / "env/bin"
