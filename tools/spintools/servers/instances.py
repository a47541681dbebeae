"""Many clusters for the sides of a comparison, each with its code laid out differently."""

import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from spintools import EXTENSION
from spintools.build.module import ModuleBuild
from spintools.servers.cluster import Cluster
from spintools.system import scratch
from spintools.system.console import Failure, say
from spintools.system.processes import run


class Template:
    """A stopped cluster of one installation, with the extension and pgbench's tables, to be copied."""

    def __init__(self, build: ModuleBuild, scale: int) -> None:
        self._link = None
        try:
            self.programs = build.install_in_shadow()
            self._link = build.link_recipe()
        except Failure:
            # pgbench needs no more than the server.
            if not scale:
                raise
            say(f"the extension does not build for {build.installation.ask('version')}, so that side goes without")
            self.programs = build.install_in_shadow("--ignore-errors", "install-client")
        self._scale = scale
        self.cluster: Optional[Cluster] = None
        self._prewarms = (
            bool(scale) and (build.installation.folder("sharedir") / "extension/pg_prewarm.control").exists()
        )

    def fill(self, patience: Optional[float] = None) -> "Template":
        """Makes the cluster, which is the first time that the server runs."""
        cluster = self.cluster = Cluster(self.programs, patience=patience)
        scale = self._scale
        cluster.start()
        if self._link:
            cluster.query(f"CREATE EXTENSION {EXTENSION}")
        if scale:
            # Recycled WAL would take as much room in every copy as the tables.
            cluster.query("ALTER SYSTEM SET max_wal_size = '32MB'", "SELECT pg_reload_conf()")
            run(
                [self.programs / "pgbench", "-i", "-q", "-s", str(scale), cluster.conninfo],
                "pgbench -i failed",
                patience=patience,
            )
            cluster.query("CHECKPOINT", "ALTER SYSTEM RESET max_wal_size")
        if self._prewarms:
            cluster.query("CREATE EXTENSION pg_prewarm")
        elif scale:
            say("pg_prewarm is not installed; the warm-up runs have to do")
        cluster.stop()
        return self

    def log(self) -> str:
        return self.cluster.whole_log() if self.cluster else ""

    def start_copy(
        self,
        ours: Sequence[str],
        settings: Sequence[str],
        copies: int = 1,
        order: int = 0,
        server: Optional[Path] = None,
    ) -> Cluster:
        """The copy gets the module in that link order, and the given server binary if there is one."""
        cluster = Cluster(self.programs, self.cluster)
        libraries = scratch.new_folder("lib")
        if self._link:
            self._link[1].link_shuffled(libraries / self._link[0], order)
        if server:
            cluster.server = Path(shutil.copy(server, self.programs / f"postgres-{cluster.home.name}"))
        cluster.configure(f"dynamic_library_path={libraries}:$libdir")
        cluster.start_with(ours, settings, copies)
        if self._prewarms:
            cluster.query("SELECT pg_prewarm(oid) FROM pg_class WHERE relname LIKE 'pgbench%'")
        return cluster


@dataclass(frozen=True)
class SideSetup:
    """Instances take the templates in turn, and likewise the binaries, if any, in place of a template's own."""

    templates: Sequence[Template]
    settings: Sequence[str]
    servers: Sequence[Path] = ()


# One instance of each side, with the baseline's first.
Instances = list[Cluster]


def start_instances(sides: Sequence[SideSetup], count: int, ours: Sequence[str]) -> Iterator[Instances]:
    """Yields an instance of each side at a time, as they are started.  "ours" are settings for all."""
    with_huge_pages = [number for number, side in enumerate(sides) if "huge_pages=on" in side.settings]
    for number in range(count):
        started: dict[int, Cluster] = {}

        # No side may always start first, or it would get all the early memory.
        for role in random.sample(range(len(sides)), len(sides)):
            side = sides[role]
            to_come = len(with_huge_pages) * (count - number) - len(started.keys() & with_huge_pages)
            started[role] = side.templates[number % len(side.templates)].start_copy(
                ours, side.settings, to_come, number, side.servers[number] if side.servers else None
            )
        yield [started[role] for role in range(len(sides))]


def connection_options(instances: Sequence[Instances]) -> list[str]:
    """For spinbench, which takes all of one candidate's instances, and then the next one's."""
    by_side = enumerate(zip(*instances))
    return [f"--{'candidate' if role else 'baseline'}={each.conninfo}" for role, side in by_side for each in side]
