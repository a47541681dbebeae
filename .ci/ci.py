"""Usage: .ci/run [STAGE...]

Everything that gates a change, from a bare Debian machine.  The stages are debian,
conda, sanitizers and scripts.  Each script may also be named: lint, or a test in
t/system, such as own_files or real_tree.
"""

import os
import re
import time
from typing import Callable

from conda import conda_environment

from spintools import PROJECT
from spintools.build.toolchain import CPUS, toolchain_for
from spintools.system import cache, packages
from spintools.system.arguments import only_own_options
from spintools.system.console import Failure
from spintools.system.processes import Command, in_parallel
from spintools.system.suites import Tally, run_showing

CLOSING_LINE = re.compile(r"^(\d+) passed, (\d+) failed\r?$", re.MULTILINE)
FAILURE = re.compile(r"^not ok |^FAIL|^ERROR|\.{3} FAILED")

# These time nothing, so the two lanes run side by side, and take about as long as each other.
# Only the first may install packages, as apt takes a lock.
LANES = (
    ("lint", "cross", "ordering", "packaging", "tracer", "simulator", "readme", "fuzz", "simulation", "own_files"),
    ("guest", "other_cpus", "small_tree", "real_tree", "debian_13"),
)
PROBES = "t/build/probe_paths.c"

tally = Tally()
failures: list[str] = []  # repeated at the end, which is all that some readers of a long log get
began_at = time.monotonic()


def tested(name: str, command: Command, **variables: str) -> None:
    """For a command that ends with "N passed, N failed"."""
    print("=== {}, after {} min {} s".format(name, *divmod(int(time.monotonic() - began_at), 60)), flush=True)
    status, log = run_showing(command, lambda line: f"[{name}] {line}", env={**os.environ, **variables})
    passed, failed = [("0", "0"), *CLOSING_LINE.findall(log)][-1]
    tally.add_suite(name, status, int(passed), int(failed))
    if status != 0:
        lines = [line for line in log.splitlines() if not line.startswith("ok ")]
        first = next((at for at, line in enumerate(lines) if FAILURE.search(line)), max(len(lines) - 40, 0))
        failures.extend(f"[{name}, again] {line}\n" for line in lines[first : first + 40])


def script(name: str) -> None:
    # conda-forge has a current QEMU only for Arm.
    qemu = conda_environment("qemu", "qemu-execve-aarch64=10") / "qemu-execve-aarch64" if name == "tracer" else ""
    tested(name, ["tools/launch", ".ci/lint.py" if name == "lint" else f"t/system/{name}.py"], CURRENT_QEMU=str(qemu))


def conda_postgres(major: int) -> str:
    return str(conda_environment(f"pg{major}", f"postgresql={major}") / "pg_config")


def tap_tests(*patterns: str) -> list[str]:
    return [f"t/{test.name}" for pattern in patterns for test in sorted(PROJECT.glob(f"t/{pattern}_*.pl"))]


def debian() -> None:
    tested("postgres-15", ["tools/test"], CUSTOM_LOCK="examples/yielding_lock.h", SPINLOCK_CACHE=str(cache.folder()))
    probes = {"CUSTOM_LOCK": "t/build/start_up_probe.h", "CUSTOM_PATH": PROBES}
    tested("probes", ["tools/test", "t/build/start_up.pl", "t/build/faulty_paths.pl"], **probes)
    tested("wait-list", ["tools/test", "t/build/wait_list.pl"], CUSTOM_LOCK="t/build/wait_list_probe.h")


def conda() -> None:
    """These get the tests of what differs between versions.  15 and 18 get all."""
    for major in (14, 16, 17):
        suites = tap_tests("00[37]", "01[1389]", "020", *(["00[148]", "010"] if major == 14 else []))
        tested(f"postgres-{major}", ["tools/test", "installcheck", *suites], PG_CONFIG=conda_postgres(major))
    tested("probes-17", ["tools/test", "t/build/faulty_paths.pl"], PG_CONFIG=conda_postgres(17), CUSTOM_PATH=PROBES)


def sanitizers() -> None:
    tested(
        "postgres-18-sanitized",
        ["tools/test"],
        PG_CONFIG=conda_postgres(18),
        COPT="-Werror -fsanitize=undefined -fno-sanitize-recover=all",
        CLIENT_CFLAGS="-fsanitize=address",
        ASAN_OPTIONS="detect_leaks=0",  # spinbench frees nothing, by design
    )


def scripts() -> None:
    packages.need_commands({"qemu-system-x86_64": "qemu-system-x86", "lscpu": "util-linux", "clang": "clang"})
    packages.need_commands({"gnuplot": "gnuplot-nox", "pwdx": "procps", "bison": "bison", "flex": "flex"})
    packages.need_commands({"dpkg-source": "dpkg-dev", "debootstrap": "debootstrap", "gdb": "gdb"})
    in_parallel(lambda lane: list(map(script, lane)), LANES)


STAGES: dict[str, Callable[[], None]] = {each.__name__: each for each in (debian, conda, sanitizers, scripts)}


def main(words: list[str]) -> int:
    names = only_own_options(words, __doc__).others or list(STAGES)
    for name in names:
        if name not in STAGES and not any(name in lane for lane in LANES):
            raise Failure(f'unknown stage "{name}"')
    os.chdir(PROJECT)
    packages.need_packages("gcc", "libc6-dev", "make", "perl", "python3", "git", "ccache")
    for cpu in CPUS:
        toolchain_for(cpu).need_all()
    os.environ.update(PG_CONFIG=str(packages.unpacked_pg_config()), COPT="-Werror")

    # The stages compile the same files many times over.
    os.environ.update(CCACHE_DIR=str(cache.folder() / "ccache"), CCACHE_BASEDIR="/tmp", CCACHE_NOHASHDIR="1")
    os.environ["PATH"] = "/usr/lib/ccache:" + os.environ["PATH"]
    for name in names:
        STAGES[name]() if name in STAGES else script(name)
    print("".join(failures), end="")
    return tally.finish()
