"""The release archive, and the tools, as a user would meet them.  Both are made from the last commit."""

import json
import os
import signal
import zipfile
from pathlib import Path

from checks import Checks, workers_run

from spintools import EXTENSION, PROJECT
from spintools.build.installation import Installation, find_postgres, link_missing
from spintools.build.module import ModuleBuild
from spintools.servers.cluster import forget_connection_settings, start_cluster
from spintools.system import scratch
from spintools.system.processes import capture, give_to_server_user, run, server_user

checks = Checks()


def unpack_archive(server: Installation) -> ModuleBuild:
    folder = scratch.new_folder("archive")
    run(["make", "-s", "-f", PROJECT / "Makefile", f"PG_CONFIG={server.pg_config}", "dist"], cwd=folder)
    with zipfile.ZipFile(next(folder.glob("*.zip"))) as archive:
        for member in archive.infolist():
            Path(archive.extract(member, folder)).chmod(member.external_attr >> 16 & 0o777 or 0o755)
    return ModuleBuild(server, next(folder.glob(f"{EXTENSION}-*[0-9]")))


def try_archive(build: ModuleBuild) -> None:
    server, staged = build.installation, scratch.new_folder("staged")
    os.chdir(build.folder)
    meta = json.loads(Path("META.json").read_text())
    provided = meta["provides"][EXTENSION]
    versions = {meta["version"], provided["version"], build.folder.name.rpartition("-")[2]}
    has_files = all(Path(provided[key]).is_file() for key in ("file", "docfile"))
    checks.check("META.json describes the archive", len(versions) == 1 and has_files, meta)

    checks.exits("make install", 0, build.make("install", f"DESTDIR={staged}"))
    checks.check("it installs spinbench", os.access(f"{staged}{server.folder('bindir')}/spinbench", os.X_OK))
    checks.exits("make uninstall", 0, build.make("uninstall", f"DESTDIR={staged}"))
    checks.check("it leaves nothing", not any(path.is_file() for path in staged.rglob("*")))
    checks.exits(
        "without libpq, make install", 0, build.make("client_headers=/nowhere", "install", f"DESTDIR={staged}")
    )
    checks.says("says that it skips the client", "spinbench is not built")
    checks.check("and installs the extension", Path(f"{staged}{server.folder('pkglibdir')}/{EXTENSION}.so").exists())

    # Installations that lack one of the static libraries.  PostgreSQL's RPMs lack the last.
    for library in ("libpgcommon.a", "libpgport.a", "libpgfeutils.a"):
        without = scratch.new_folder("without")
        link_missing(server.folder("pkglibdir"), without)
        (without / library).unlink()
        Path("client/spinbench").unlink(missing_ok=True)
        checks.exits(
            f"without {library}, make",
            0,
            build.make("--no-silent", f"client_libdirs={without} {server.folder('libdir')}"),
        )
        if library == "libpgfeutils.a":
            checks.check("builds spinbench", Path("client/spinbench").exists() and "pgfeutils" not in checks.output)
        else:
            checks.says("says what is left out, and which package has it", f"for want of {library};.*server-dev-15")

    # The linker would let this pass.
    unloadable = scratch.folder() / "unloadable.h"
    example = Path("examples/yielding_lock.h").read_text()
    unloadable.write_text(
        "extern void no_such_function(void *);\n" + example.replace("\t\tspin_once", "\t\tno_such_function")
    )
    checks.exits("make fails for a library that could not load", 2, build.make(f"CUSTOM_LOCK={unloadable}", "all-lib"))
    checks.says("and names the symbol", "this server has no no_such_function")

    checks.exits("make install prefix=DIR", 0, build.make("install", "prefix=/own", f"DESTDIR={staged}"))
    checks.check("puts the client there", os.access(staged / "own/bin/spinbench", os.X_OK))

    cluster = start_cluster(build.install_in_shadow())
    connection = {"PGHOST": str(cluster.home), "PGPORT": "5432", "PGUSER": "postgres"}
    without_perl = {"PERL5OPT": "-MNoSuchModule"}
    checks.exits("make installcheck that cannot run TAP tests", 0, build.make("-n", "installcheck"), without_perl)
    checks.says("says so", "TAP tests are left out")
    give_to_server_user(build.folder)
    command = build.make(
        "installcheck", "PROVE_TESTS=t/016_helpers.pl t/007_environment.pl", f"bindir={cluster.programs}"
    )
    checks.exits("make installcheck", 0, command, {**connection, "CCACHE_DISABLE": "1"}, **server_user())
    checks.says("passes, with TAP tests too", r"All \d+ tests passed.*007_environment.pl \.+ ok")
    cluster.remove()

    Path("t/build/dies.pl").write_text('use SpinTest; die "its last " . "words";')
    checks.exits("tools/test fails with a test that dies", 1, ["tools/test", "t/build/dies.pl"])
    checks.says("and says why", "its last words")


def try_bench() -> None:
    unprivileged = {"PATH": "/usr/bin:/bin", "HOME": "/"}
    checks.exits("tools/bench", 0, ["tools/bench", "--rounds", "2", "--duration", "8ms"], unprivileged, **server_user())
    checks.says("prints the survey and the ring", "ttas -> cas .*best of 3")
    checks.nothing_left("and cleans up")
    checks.exits("tools/bench --dry-run", 0, ["tools/bench", "--dry-run"])
    checks.lacks("measures nothing", "best of 3")
    endless = ["tools/bench", "run", "--duration", "1h"]
    checks.obeys("Ctrl-C", 130, signal.SIGINT, workers_run, endless)
    checks.nothing_left("cleans up too")
    checks.obeys("SIGTERM during the ring", 143, signal.SIGTERM, workers_run, ["tools/bench", "--time-budget=3h"])
    checks.nothing_left("cleans up too")
    checks.obeys("SIGKILL", -signal.SIGKILL, signal.SIGKILL, workers_run, endless)
    checks.nothing_left("the cluster ends by itself, and its files go", 20)
    many = ["-c", "huge_pages=off", "run", "--full", "none", "--workers", "1,150", "--duration", "1ms"]
    checks.exits("tools/bench makes room for the workers asked for", 0, ["tools/bench", *many])
    checks.says("and takes a setting", " none 150 .*tools/bench -c huge_pages=off run .*huge_pages=off")
    checks.exits("a build without optimization", 0, ["tools/bench", "run", "--duration", "1ms"], {"COPT": "-O0"})
    checks.says("is pointed out", "unoptimized_build in")


def try_paths() -> None:
    command = ["tools/bench", "paths", "examples/xid_horizon.c", "wal_insert", "--workers", "1,2", "--duration", "20ms"]
    checks.exits("tools/bench paths", 0, command)
    checks.says("sweeps the example and a path that writes", r"xid_horizon 2 \d.* wal_insert 2 \d")
    checks.says("and says how to repeat that", "To repeat: tools/bench paths xid_horizon.c wal_insert")
    checks.lacks("with the build of the last run", "compiling")


def try_sandbox_and_ab(pg_config: str) -> None:
    command = ["tools/sandbox", "-c", "cluster_name=it's", "sh", "-c", 'psql -c "SHOW cluster_name"; exit 7']
    checks.exits("tools/sandbox passes a status on", 7, command)
    checks.says("and a setting, and says that the extension is there", "already has the extension.* it's")
    checks.exits("it takes a loaded module's", 0, ["tools/sandbox", "-c", f"{EXTENSION}.starvation_limit=1s", "true"])
    checks.exits(
        "and refuses one that nothing reads", 255, ["tools/sandbox", "-c", "pg_stat_statements.save=on", "true"]
    )
    checks.says("by name", "no loaded module of .* has the setting pg_stat_statements.save")

    both, pgbench = [pg_config, pg_config], ["--clients", "2", "--duration", "4s", "--", "-S"]
    checks.exits("tools/ab", 0, ["tools/ab", "--instances=2", "--scale=1", "-b", "huge_pages=off", *both, *pgbench])
    checks.says("gives each side its settings", "candidate: off")
    checks.says("and a verdict", r"% (same|faster|slower|undecided)")
    checks.exits("it counts huge pages", 255, ["tools/ab", "-b", "huge_pages=on", "-b", "shared_buffers=8GB", *both])
    checks.says("for all its clusters", r"needs \d{2,} free huge pages .* for 6 cluster")
    checks.exits("it refuses a missing installation", 255, ["tools/ab", pg_config, "/nowhere/pg_config"])
    logs = scratch.new_folder("logs")
    give_to_server_user(logs)
    logging = ["-clogging_collector=on", f"-clog_directory={logs}", "-clog_filename=all"]
    checks.exits("and an unknown lock", 255, ["tools/ab", *logging, *both, "nonesuch"])
    checks.check("after starting only one pair of clusters", (logs / "all").read_text().count("ready to accept") == 2)
    checks.nothing_left("and cleans up")


def try_set_up() -> None:
    """As on a machine with no headers."""

    def machine_state() -> bytes:
        return capture(["sh", "-c", "dpkg-query -W; ls -R /etc/postgresql /var/lib/postgresql"]).stdout

    before = machine_state()
    bare = {"PG_CONFIG": "", "SPINLOCK_CACHE": str(scratch.new_folder("cache"))}
    checks.exits("with no PG_CONFIG and an empty cache", 0, ["tools/sandbox", "psql", "-c", "SELECT 1"], bare)
    checks.check("no package or cluster changes", machine_state() == before)


def main(_words: list[str]) -> int:
    forget_connection_settings()
    server = find_postgres()
    try_archive(unpack_archive(server))

    # The tools run from a clone in a path with spaces.
    clone, temporary = scratch.folder() / "a clone", scratch.new_folder("t")
    run(["git", "clone", "-q", f"file://{PROJECT}", clone])
    os.chdir(clone)
    give_to_server_user(temporary)
    os.environ.update(TMPDIR=str(temporary), PGHOST="/nowhere")
    try_bench()
    try_paths()
    try_sandbox_and_ab(str(server.pg_config))
    try_set_up()
    checks.check("the clone is untouched", not run(["git", "status", "--porcelain", "--ignored"]))
    return checks.finish()
