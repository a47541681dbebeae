"""The linters, on all code, and the type checks of a second compiler and of mypy."""

import os
import re
from pathlib import Path

from conda import conda_environment

from spintools.build.installation import Installation, find_postgres
from spintools.build.module import fresh_build
from spintools.system import packages
from spintools.system.console import as_text
from spintools.system.processes import capture, in_parallel
from spintools.system.suites import Tally

WARNINGS = "-Wall -Wextra -Werror -Wno-ignored-attributes -Wno-unused-parameter -Wno-missing-field-initializers"

# Each part's folders, from the top down.  Those in one layer do not use each other.
LAYERS = {
    "src": (
        "sql",
        "leader worker take",
        "operations",
        "ring",
        "launch",
        "segment scratch",
        "locks",
        "platform",
        "common",
    ),
    "client": ("cli", "experiment", "plan report sides", "result", "support"),
    "tools/spintools": ("commands", "plan", "servers", "analyse", "build", "intake", "system"),
}

tally = Tally()


def files(*patterns: str) -> list[Path]:
    return sorted(file for pattern in patterns for file in Path().glob(pattern) if file.is_file())


def tidy(name: str, server: Installation, sources: list[Path], *flags: str) -> None:
    theirs = [server.folder("includedir-server"), server.folder("includedir"), server.folder("includedir") / "internal"]
    paths = ["-I.", "-Isrc", "-Iclient", *(f"-isystem{folder}" for folder in theirs)]
    results = in_parallel(
        lambda file: capture(["clang-tidy", "--quiet", file, "--", "-D_GNU_SOURCE", *paths, *flags]), sources
    )
    complaints = [as_text(result.stdout + result.stderr) for result in results if result.returncode != 0]
    tally.check(f"clang-tidy, {name}", sources and not complaints, "".join(complaints))


def lock_loops() -> list[Path]:
    kinds = re.findall(r"^LOCK_KIND\((.*)\)", Path("src/locks/list.h").read_text(), re.MULTILINE)
    for header in [Path(f"locks/{kind}.h") for kind in kinds] + files("examples/*.h", "t/build/*.h"):
        source = f'#define LOCK_HEADER "{header}"\n#include "operations/timed_loop.c" /* NOLINT */\n'
        Path(f"loop_{header.stem}.c").write_text(source)
    return files("loop_*.c")


def lint_c(server: Installation) -> None:
    tally.check_runs("clang-format", ["clang-format", "--dry-run", "-Werror", *files("*.c", "*/**/*.[ch]")])
    module = files("src/**/*.c", "t/tree/**/*.c", "t/simulation/*.c", "test_*.c", "examples/*.c", "t/build/*_paths.c")
    tidy("module", server, [file for file in module if file.name != "timed_loop.c"])
    tidy("locks", server, lock_loops(), "-DLOCK_NAME=custom")
    tidy(
        "programs",
        server,
        files("client/**/*.c", "t/unit/*.c", "bench/*.c"),
        "-DFRONTEND",
        '-DSPINBENCH_VERSION="0"',
        "-DPLUGIN_VERSION=1",
    )
    tidy("tracer", server, files("trace/*.c", "trace/simulator/*.c"), "-DPLUGIN_VERSION=7")
    tidy("probes", server, files("trace/ordering/*.c"), '-DLOCK_HEADER="locks/ttas.h"')


def check_layers(part: str) -> None:
    rank = {folder: number for number, layer in enumerate(LAYERS[part]) for folder in layer.split()}
    uses = [
        (file, file.relative_to(part).parts[0], used)
        for file in files(f"{part}/*/**/*.[ch]", f"{part}/*/*.py")
        for used in re.findall(r'(?:#include "|from spintools\.|import spintools\.)(\w+)', file.read_text())
        if used in rank
    ]
    wrong = [f"{file} uses {used}/" for file, own, used in uses if used != own and rank[used] <= rank[own]]
    tally.check(f"each folder of {part}/ uses only those below it", uses and not wrong, "\n".join(wrong))


def lint_scripts() -> None:
    shell = [
        file
        for file in files(".ci/*", "tools/*", "bench/*", "t/tree/**/*")
        if re.match(rb"#!.*sh\n", file.read_bytes())
    ]
    tally.check_runs("shellcheck", ["shellcheck", *shell])
    tally.check_runs("perlcritic", ["perlcritic", "--quiet", "--profile", ".perlcriticrc", *files("t/**/*.p[lm]")])

    # The oldest Python that the tools support also runs their tests.
    python = conda_environment("python", "python=3.9", "ruff=0.16", "mypy=1.17")
    tally.check_runs("ruff check", [python / "ruff", "check", "."])
    tally.check_runs("ruff format", [python / "ruff", "format", "--diff", "."])
    tally.check_runs("mypy", [python / "mypy", "tools/main.py", "tools/spintools"])
    tally.python_suite(Path("t/tools").absolute(), str(python / "python3"))


def main(_words: list[str]) -> int:
    linters = {name: name for name in ("clang", "clang-format", "clang-tidy", "shellcheck")}
    packages.need_commands({**linters, "perlcritic": "libperl-critic-perl"})
    build = fresh_build(find_postgres())
    os.chdir(build.folder)
    flags = f"CFLAGS=-O2 -fPIC {WARNINGS} -Wno-sign-compare"
    tally.check_runs("clang -Werror", build.make("CC=clang", flags, "all", "t/unit/properties"))
    lint_c(build.installation)
    for part in LAYERS:
        check_layers(part)
    lint_scripts()
    return tally.finish()
