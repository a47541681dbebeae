"""Cross-builds for arm64 and ppc64el, and runs the regression tests on Debian's servers for those under qemu-user.

Some of the machine code is read too.
"""

import os

from foreign import ForeignPostgres

from spintools import EXTENSION, PROJECT
from spintools.build.installation import Installation, find_postgres
from spintools.build.module import ModuleBuild, fresh_build
from spintools.servers.cluster import Cluster, forget_connection_settings
from spintools.system.processes import run
from spintools.system.suites import Tally

EVERY_LOCK_AND_DELAY = """SELECT bool_and(acquisitions > 0) AND count(*) > 20 FROM (
    SELECT lock_kind FROM spinlock_kinds() WHERE available AND lock_kind <> 'broken' UNION ALL
    SELECT 'ttas/' || delay FROM spinlock_delays() WHERE available) names(name),
    spinlock_run(name, 2, spinlock_workload(hold_ns => 1000, think_ns => 0), '20ms')"""

tally = Tally()


def built_for(server: ForeignPostgres) -> ModuleBuild:
    """spinbench is left out: it has no code that depends on the architecture."""
    return fresh_build(server.installation, f"CC={server.toolchain.tool('gcc')}", "client_needs=emulation")


def read_machine_code(build: ModuleBuild, tool_prefix: str) -> None:
    tools = {"CC": f"{tool_prefix}gcc", "OBJDUMP": f"{tool_prefix}objdump"}
    environment = {**os.environ, **tools, "BUILD": str(build.folder)}
    tally.tap_suite(["prove", "--verbose", PROJECT / "t/build/machine_code.pl"], env=environment)


def try_models(native: Installation, cpu: str, models: dict[str, tuple[str, str]]) -> None:
    """Each CPU model has its delays and its atomics.  The first gets all the regression tests."""
    server = ForeignPostgres(cpu)
    build = built_for(server)
    tally.check_runs(f"{cpu}: build", build.make("all"))
    read_machine_code(build, server.toolchain.tool(""))
    programs = build.install_in_shadow()
    for number, (model, (delays, atomics)) in enumerate(models.items()):
        cluster = Cluster(native.folder("bindir"))
        cluster.runner, cluster.server = ["env", f"TRACED_CPU={model}"], programs / "postgres"
        cluster.start_with([], ["jit=off"])
        cluster.query(f"CREATE EXTENSION {EXTENSION}")
        found = cluster.query("SELECT string_agg(delay, ' ') FROM spinlock_delays() WHERE available")
        tally.check(f"{model}: delays", found == f"default none {delays}", found)
        found = cluster.query("SELECT value FROM spinlock_environment() WHERE name = 'atomics'")
        tally.check(f"{model}: atomics", found == atomics, found)
        if number == 0:
            cluster.use()
            tally.regression_suite(ModuleBuild(native, build.folder).make("installcheck", "TAP_TESTS="), build.folder)
        else:
            tally.check(
                f"{model}: every lock excludes, and every delay runs", cluster.query(EVERY_LOCK_AND_DELAY) == "t"
            )
        cluster.remove()


def main(_words: list[str]) -> int:
    forget_connection_settings()
    native = find_postgres()
    build = fresh_build(native)
    run(build.make("all-lib"))
    read_machine_code(build, "")

    arm_models = {
        "neoverse-n1": ("isb yield", "outlined, using LSE"),
        "max": ("isb yield sb", "outlined, using LSE"),
        "cortex-a53": ("isb yield", "outlined, using LL/SC"),
    }
    try_models(native, "aarch64", arm_models)
    try_models(native, "ppc64le", {"power9": ("hmt_low", "LL/SC")})

    # An architecture that we know nothing about.
    tally.check_runs("s390x: build", built_for(ForeignPostgres("s390x")).make("all-lib"))
    return tally.finish()
