"""The clusters of one side: a template, and instances that each have their code laid out differently."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from spintools import EXTENSION
from spintools.build.module import ModuleBuild
from spintools.build.recipes import Recipe
from spintools.servers import loading
from spintools.servers.cluster import Cluster
from spintools.servers.loading import LoadedFile
from spintools.servers.restoring import restore_on_request
from spintools.servers.sql_files import SqlFile
from spintools.system import cache, scratch
from spintools.system.console import Failure, say
from spintools.system.memory import Memory
from spintools.system.processes import in_parallel


class Installed:
    """A server with our extension and spinbench."""

    def __init__(self, build: ModuleBuild, only_for_pgbench: bool = False) -> None:
        self.toolchain = build.toolchain
        self.module: Optional[ModuleBuild] = None
        try:
            self.programs = build.install_in_shadow()
            self.module = build
        except Failure:
            # pgbench needs no more than the server.
            if not only_for_pgbench:
                raise
            say(f"the extension does not build for {build.installation.ask('version')}, so that side goes without")
            self.programs = build.install_in_shadow("--ignore-errors", "install-client")


@dataclass(frozen=True)
class Layout:
    """What one instance runs."""

    programs: Path
    server: Path
    settings: Sequence[str] = ()  # with which it finds its own copy of the extension


@dataclass
class Side:
    name: str
    installed: Sequence[Installed]  # instances take these in turn; they differ only in link order
    settings: Sequence[str]  # the user's
    server_recipe: Optional[Recipe] = None  # links its server again
    patience: Optional[float] = None  # see Cluster
    memory: Memory = field(default_factory=Memory)  # for its traces
    has_pgbench_tables: bool = False
    files: dict[SqlFile, LoadedFile] = field(default_factory=dict)
    layouts: list[Layout] = field(default_factory=list)
    clusters: list[Cluster] = field(default_factory=list)  # all that it has started.  The first is its template.

    @property
    def programs(self) -> Path:
        return self.installed[0].programs

    def template_for(self, file: Optional[SqlFile] = None) -> Cluster:
        return self.files[file].template if file else self.clusters[0]

    def _new_cluster(self, template: Optional[Cluster] = None) -> Cluster:
        cluster = Cluster(self.programs, template, self.patience)
        self.clusters.append(cluster)
        return cluster

    def make_template(self, scale: int = 0) -> "Side":
        """This is the first time that the server runs.  With a scale, the template gets pgbench's tables."""
        cluster = self._new_cluster()
        cluster.start()
        if self.installed[0].module:
            cluster.query(f"CREATE EXTENSION {EXTENSION}")
        cluster.stop()
        if scale:
            with cluster.running_with([], self._settings_to_load_under(), self.name):
                cluster.load_pgbench_tables(scale)
        self.has_pgbench_tables = bool(scale)

        # Two thirds of the files are those of template0 and template1, which are only read, so all copies share them.
        for database in sorted((cluster.data / "base").glob("[0-9]*"), key=lambda each: int(each.name))[:2]:
            database.symlink_to(database.rename(cluster.home / database.name))
        return self

    def _settings_to_load_under(self) -> list[str]:
        return [each for each in self.settings if each != "huge_pages=on"]

    def load(self, file: SqlFile, ours: Sequence[str], scale: int = 0) -> None:
        say(f"loading {file.path} for {self.name}")
        cluster, settings = self._new_cluster(), self._settings_to_load_under()
        with cluster.running_with(ours, settings, self.name):
            self.files[file] = loading.load(cluster, file, scale, ours, settings)

    def link(self, orders: Sequence[int]) -> None:
        """The extension gets each link order, and so does the server if the side can link it."""
        recipes = {each: each.module.link_recipe() for each in self.installed if each.module}

        def layout(job: tuple[int, int]) -> Layout:
            installed, order = self.installed[job[0] % len(self.installed)], job[1]
            libraries = scratch.new_folder("lib")
            server = installed.programs / (f"postgres-{libraries.name}" if self.server_recipe else "postgres")
            if installed in recipes:
                name, recipe = recipes[installed]
                recipe.link_shuffled(libraries / name, order, installed.toolchain)
            if self.server_recipe:
                self.server_recipe.link_shuffled(server, order, installed.toolchain)
            return Layout(installed.programs, server, [f"dynamic_library_path={libraries}:$libdir"])

        self.layouts = in_parallel(layout, enumerate(orders))

    def _lay_out(self, cluster: Cluster, instance: int) -> Sequence[str]:
        """Returns settings for it."""
        layout = self.layouts[instance] if self.layouts else Layout(self.programs, self.programs / "postgres")
        cluster.programs, cluster.server = layout.programs, layout.server
        return layout.settings

    def start(self, ours: Sequence[str], instance: int = 0, copies_to_come: int = 1) -> Cluster:
        cluster = self._new_cluster(self.template_for())
        cluster.start_with([*ours, *self._lay_out(cluster, instance)], self.settings, copies_to_come, self.name)
        if self.has_pgbench_tables:
            cluster.prewarm()
        return cluster

    def start_restored(self, file: SqlFile, ours: Sequence[str], has_control: bool = False) -> list[Cluster]:
        """Returns the cluster of each instance.  One serves for all, but a control runs two at a time."""
        template = self.template_for(file)
        cache.require_room({scratch.folder(): (1 + has_control) * template.size()}, "set TMPDIR to a larger disk")

        def start_one() -> Cluster:
            cluster = self._new_cluster(template)

            def start(instance: int) -> None:
                cluster.configure_own_home()
                cluster.configure_where_known([*ours, *self._lay_out(cluster, instance)])
                cluster.configure(*self.settings)
                cluster.start()
                cluster.prewarm()

            start(0)
            restore_on_request(cluster, template, start)
            return cluster

        clusters = [start_one() for _ in range(1 + has_control)]
        return [clusters[number % len(clusters)] for number in range(max(len(self.layouts), 1))]


def link_orders(seed: int, instances: int) -> list[int]:
    """Another seed gives others, so that a false verdict from layout does not repeat."""
    return random.Random(seed).sample(range(10**9), instances)


def start_instances(sides: Sequence[Side], ours: Sequence[str]) -> list[list[Cluster]]:
    """Returns each side's clusters, one for each of its layouts."""
    count = len(sides[0].layouts)
    room = count * sum(side.template_for().size() for side in sides)
    cache.require_room({scratch.folder(): room}, "set TMPDIR, or lower --instances")

    # No side may always start first, or it would get all the early memory.
    jobs = [(number, role) for number in range(count) for role in random.sample(range(len(sides)), len(sides))]

    # The first that needs huge pages sees whether there are enough for all.
    with_huge_pages = [job for job in jobs if "huge_pages=on" in sides[job[1]].settings]
    started = {job: sides[job[1]].start(ours, job[0], len(with_huge_pages)) for job in with_huge_pages[:1]}
    rest = [job for job in jobs if job not in started]
    started.update(zip(rest, in_parallel(lambda job: sides[job[1]].start(ours, job[0], 0), rest)))
    return [[started[number, role] for number in range(count)] for role in range(len(sides))]
