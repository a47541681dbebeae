"""Finds out which paths run the functions that a patch has changed, by running them all for a moment.

A call graph cannot tell: from any path it soon leads to most of the server.  So we link a copy of the patched server
in which the changed files count their calls, and give each path a few workers, so that they meet.
"""

import collections
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from spintools import scratch
from spintools.builds import ServerBuild
from spintools.cluster import Cluster, path_settings, sql_text
from spintools.instances import Template
from spintools.machine_code import source_of
from spintools.processes import Word, in_parallel, run
from spintools.rows import PathRow

_TRACER = Path(__file__).with_name("tracer.c")
_TRACED = ["-O0", "-g0", "-w", "-fno-lto", "-U_FORTIFY_SOURCE", "-finstrument-functions"]
_WORKERS = 4
_SECONDS = 0.04


class TracedServer:
    def __init__(self, build: ServerBuild, targets: Collection[str], template: Template) -> None:
        self._build = build
        self._folder = scratch.new_folder("traced")
        self.cluster = Cluster(template.programs, template.cluster)
        self.cluster.server = template.programs / f"postgres-{self._folder.name}"
        targets = [target for target in targets if (build.source / source_of(target)).exists()]
        targets = [target for target in targets if not target.startswith("src/pl/")]  # libraries of several files
        self._link(dict(zip(targets, in_parallel(self._compile, targets))))

    def _compile(self, target: str) -> Path:
        """Of the contrib modules only one runs in a path, and it has one source file."""
        recipe, name = self._build.recipe(target), Path(target)
        is_library = target.startswith("contrib/")
        output = self._folder / (f"{name.stem}.so" if is_library else target.replace("/", "_"))
        command = [*recipe.compiler(), *_TRACED, "-shared" if is_library else "-c", Path(source_of(target)).name]
        run([*command, "-o", output], f"{name.stem}.c cannot be compiled for tracing", cwd=recipe.folder)
        return output

    def _link(self, objects: dict[str, Path]) -> None:
        recipe = self._build.link_recipe()
        compiler = self._build.recipe("src/backend/storage/lmgr/s_lock.o")
        tracer = self._folder / "tracer.o"
        run([*compiler.compiler(), "-w", "-c", _TRACER, "-o", tracer], "tracer.c does not compile", cwd=compiler.folder)

        # Our objects come first, and so take the place of their namesakes in the static libraries too.
        replaced = {(self._build.source / target).resolve() for target in objects}
        ours: list[Word] = [tracer, *(file for file in objects.values() if file.suffix == ".o")]
        kept = [word for word in recipe.words if (recipe.folder / word).resolve() not in replaced]
        first = next(place for place, word in enumerate([*kept, ".o"]) if word.endswith(".o"))
        command = [*kept[:first], *ours, *kept[first:], "-o", self.cluster.server]
        run(command, "the server cannot be linked for tracing", cwd=recipe.folder)
        self._names = {file.name: _function_names(file) for file in self._folder.glob("*.so")}
        self._names[""] = _function_names(self.cluster.server)

    def start(self, settings: Sequence[str]) -> list[str]:
        """Returns the names of the paths that can run here."""
        libraries = f"dynamic_library_path={self._folder}:$libdir"
        self.cluster.start_with([*path_settings(self.cluster.programs), libraries, *settings])
        return self.cluster.query("SELECT name FROM spinlock_paths() WHERE available").split()

    @staticmethod
    def query_for(path: PathRow) -> str:
        workload = "spinlock_workload(think_ns => 0, pin => 'none')"
        return f"SELECT spinlock_run({sql_text(path.in_extension)}, {_WORKERS}, {workload}, '{_SECONDS}s')"

    def calls_per_second(self, path: PathRow) -> dict[str, float]:
        self.cluster.query(self.query_for(path))
        file = self.cluster.data / "calls.txt"
        file.touch()
        rates: dict[str, float] = collections.defaultdict(float)
        for count, address, start, program in re.findall(r"(\d+) (\w+) (\w+) (.*)", file.read_text(errors="replace")):
            # A program that is not position-independent has its symbols at their final addresses.
            names = self._names.get(Path(program).name, self._names[""])
            name = names.get(int(address, 16) - int(start, 16)) or names.get(int(address, 16), "")
            rates[name] += int(count) / _SECONDS
        file.unlink()
        return rates


def _function_names(binary: Path) -> dict[int, str]:
    return {int(address, 16): name for address, name in re.findall(r"(?m)^(\w+) [tT] (\w+)", run(["nm", binary]))}
