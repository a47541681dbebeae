"""Throw-away clusters, each on a Unix socket in a private folder."""

import contextlib
import functools
import math
import os
import re
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Callable, Optional

from spintools import EXTENSION
from spintools.build.installation import Installation, find_postgres
from spintools.build.module import ModuleBuild, build_for_sandbox
from spintools.system import scratch
from spintools.system.console import Failure, as_text, say
from spintools.system.processes import Job, Word, capture, cpu_count, give_to_server_user, run, server_user

# What a user's file has set for a database or a role must not get in the way of our own queries.
_OWNERS_SETTINGS = (
    "-c role=none -c search_path=public -c default_transaction_read_only=off -c statement_timeout=0 "
    "-c session_replication_role=replica"
)

# The function is temporary, so that a user's database keeps no trace of it.
_PREWARM = """BEGIN;
CREATE FUNCTION pg_temp.prewarm(regclass, text, text, int8, int8) RETURNS int8 AS 'pg_prewarm', 'pg_prewarm' LANGUAGE C;
SELECT sum(pg_temp.prewarm(oid, 'buffer', 'main', NULL, NULL)) FROM pg_class
    WHERE oid >= 16384 AND relkind IN ('r', 'i', 't', 'm') AND relpersistence <> 't';
ROLLBACK"""


class UsersMistake(Failure):
    """Such as a wrong setting.  It is no fault of the server."""


def _quoted(value: str) -> str:
    """For a connection string."""
    return "'" + re.sub(r"['\\]", r"\\\g<0>", value) + "'"


def forget_connection_settings() -> None:
    """These would point our commands at another cluster, or change ours."""
    for name in [name for name in os.environ if name.startswith("PG") and not name.startswith("PG_")]:
        del os.environ[name]


def check_setting(setting: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.]*=[^\n]*", setting):
        raise Failure(f"a setting must read NAME=VALUE, not: {setting}")
    return setting


@functools.cache
def _settings_of(server: Path) -> set[str]:
    """With the names of the libraries that it could load, which stand for their own settings too."""
    described = as_text(capture([server, "--describe-config"]).stdout)
    libraries = Installation(server.with_name("pg_config")).folder("pkglibdir").iterdir()
    return {line.partition("\t")[0].lower() for line in described.splitlines()} | {file.stem for file in libraries}


class Cluster:
    def __init__(self, programs: Path, template: Optional["Cluster"] = None, patience: Optional[float] = None) -> None:
        """Makes the cluster's files, anew or as a copy of a stopped cluster's.

        A patched server may hang.  With "patience", a step that takes more seconds than that has failed.
        """
        self.patience: Optional[float] = patience or (template.patience if template else None)
        self.programs = programs
        self.server = programs / "postgres"
        self.runner: list[Word] = []  # an emulator's command, to put in front of the server's
        self.home = scratch.new_folder("cluster")
        self.data = self.home / "data"
        self.log = self.home / "server.log"
        self.owners_connection = f"host={self.home} port=5432 user=postgres options='{_OWNERS_SETTINGS}'"

        # A user's file may end in another database, and as another role.
        self.database: str = template.database if template else "postgres"
        self.user: str = template.user if template else "postgres"
        self._job: Optional[Job] = None
        self.home.chmod(0o700)
        give_to_server_user(self.home)
        if template:
            run(["cp", "-pR", template.data, self.data], "could not copy a cluster")
        else:
            options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
            run([programs / "initdb", "-D", self.data, *options], patience=patience, cwd=self.home, **server_user())
            self.configure("listen_addresses=", "port=5432", "fsync=off", "autovacuum=off", "max_connections=300")
            self.configure(f"{EXTENSION}.disposable_cluster=on")
        self.configure_own_home()

    @property
    def conninfo(self) -> str:
        return f"host={self.home} port=5432 user={_quoted(self.user)} dbname={_quoted(self.database)}"

    def size(self) -> int:
        return sum(file.lstat().st_size for file in self.data.rglob("*"))

    def configure_own_home(self) -> None:
        self.configure(f"unix_socket_directories={self.home}", f"max_worker_processes={max(80, 4 * cpu_count() + 16)}")

    def configure(self, *settings: str) -> None:
        with (self.data / "postgresql.conf").open("a", errors="surrogateescape") as file:
            for name, _, value in (check_setting(setting).partition("=") for setting in settings):
                quoted = value.replace("\\", "\\\\").replace("'", "''")
                file.write(f"{name} = '{quoted}'\n")

    def configure_where_known(self, settings: Sequence[str]) -> None:
        """For settings of ours, of which a version or a build may lack some."""
        known = _settings_of(self.programs / "postgres")
        for setting in settings:
            name, _, value = setting.partition("=")
            if (value if name == "shared_preload_libraries" else name.partition(".")[0]) in known:
                self.configure(setting)

    def _is_ready(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return (self.data / "postmaster.pid").read_bytes().rstrip().endswith(b"\nready")
        return False

    def start(self) -> None:
        command = [*self.runner, self.server, "-D", self.data]

        # The user's variables could change what an emulator does, and even their size moves the server's stack.
        kept = {name: value for name, value in os.environ.items() if not self.runner or name == "LD_LIBRARY_PATH"}
        command[0] = shutil.which(command[0]) or command[0]
        with self.log.open("ab") as log:
            self._job = Job(command, log, signal.SIGQUIT, cwd=self.home, env=kept, **server_user())
        give_up_at = time.monotonic() + (self.patience or math.inf)
        while not self._is_ready():
            if self._job.wait(0.01) is not None or time.monotonic() > give_up_at:
                raise Failure(f"the server did not start:\n{self.last_log_lines(10)}")

    def stop(self) -> None:
        """Shuts down cleanly."""
        if self._job:
            self._job.process.send_signal(signal.SIGINT)
            if self._job.wait(self.patience) is None:
                raise Failure("the server did not shut down")
        self._job = None

    def crash(self) -> None:
        """Stops at once, for a cluster whose data is of no more use."""
        if self._job:
            self._job.process.send_signal(signal.SIGQUIT)
            self._job.wait()
        self._job = None

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.home)

    def whole_log(self) -> str:
        """For after a failure.  The postmaster logs a crash a moment after the connection is lost."""
        time.sleep(0.3)
        return as_text(self.log.read_bytes()) if self.log.exists() else ""

    def last_log_lines(self, count: int) -> str:
        return "\n".join(self.whole_log().splitlines()[-count:])

    def psql(self, *arguments: Word) -> list[Word]:
        return [self.programs / "psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-d", self.conninfo, *arguments]

    def _ask(self, conninfo: str, statements: Sequence[str], variables: dict[str, str]) -> str:
        """The variables are psql's, and keep text from becoming SQL."""
        words = [f"--set={name}={value}" for name, value in variables.items()]
        with tempfile.TemporaryFile() as script:
            script.write(";\n".join(statements).encode(errors="surrogateescape"))
            script.seek(0)
            command = self.psql("-A", "-t", "-d", conninfo, *words)
            quietly = {"PGOPTIONS": "-c client_min_messages=error", "PGCLIENTENCODING": "UTF8"}
            return run(command, "a query failed", quietly, patience=self.patience, stdin=script).strip()

    def query(self, *statements: str, **variables: str) -> str:
        return self._ask(f"{self.owners_connection} dbname={_quoted(self.database)}", statements, variables)

    def query_as_user(self, *statements: str, **variables: str) -> str:
        return self._ask(self.conninfo, statements, variables)

    def load_pgbench_tables(self, scale: int) -> None:
        # Recycled WAL would take as much room in every copy as the tables.
        self.query("ALTER SYSTEM SET max_wal_size = '32MB'", "SELECT pg_reload_conf()")
        command: list[Word] = [self.programs / "pgbench", "-i", "-q", "-s", str(scale), self.conninfo]
        run(command, "pgbench -i failed", patience=self.patience)
        self.query("CHECKPOINT", "ALTER SYSTEM RESET max_wal_size")

    def prewarm(self) -> None:
        """Reads all users' tables into the buffers.  Without pg_prewarm, the warm-up of each round has to do."""
        if "pg_prewarm" in _settings_of(self.programs / "postgres"):
            self.query(_PREWARM)

    def settings(self) -> dict[str, str]:
        rows = self.query("SELECT name, current_setting(name) FROM pg_settings").splitlines()
        return {name: value for name, _, value in (row.partition("|") for row in rows)}

    def require_accepted(self, settings: Sequence[str], side: str) -> None:
        """Before the start.  Has the server itself check names and values."""
        for setting in settings:
            asked = capture([self.server, "-C", "port", "-D", self.data, "-c", setting], cwd=self.home, **server_user())
            if asked.returncode != 0:
                cause = re.sub(r"^.*FATAL: +", "", as_text(asked.stderr).partition("\n")[0])
                raise UsersMistake(f"{side} refuses {setting}: {cause}")

    def require_known(self, settings: Sequence[str], side: str) -> None:
        """The server takes any name with a dot, whether or not a module reads it."""
        load = f"DO $$ BEGIN LOAD '{EXTENSION}'; EXCEPTION WHEN undefined_file THEN END $$"
        names = [name for name in (setting.partition("=")[0] for setting in settings) if "." in name]
        known = self.query(load, "SELECT lower(name) FROM pg_settings").split() if names else []
        for name in names:
            if name.lower() not in known:
                raise UsersMistake(
                    f"no loaded module of {side} has the setting {name}; check it, and shared_preload_libraries"
                )

    def require_huge_pages(self, copies: int) -> None:
        """Before the start, for so many clusters like this one."""
        if not Path("/proc/meminfo").exists():
            return
        memory = dict(re.findall(r"(\w+): +(\d+)", Path("/proc/meminfo").read_text()))
        page_kb = int(memory.get("Hugepagesize", 2048))
        free = int(memory.get("HugePages_Free", 0)) - int(memory.get("HugePages_Rsvd", 0))
        settings = ["-c", "huge_pages=off", "-c", "log_min_messages=debug3"]
        log = capture([self.server, "--single", "-D", self.data, *settings, "postgres"], cwd=self.home, **server_user())
        size = max(map(int, re.findall(rb"IpcMemoryCreate\(size=(\d+)", log.stderr)), default=0)
        needed = copies * (size // 1024 // page_kb + 1)
        if needed > free:
            raise Failure(
                f"huge_pages=on needs {needed} free huge pages of {page_kb} kB for {copies} cluster(s), "
                f"and there are {free}; as root, raise vm.nr_hugepages by {needed - free}"
            )

    def start_with(
        self, ours: Sequence[str], settings: Sequence[str] = (), copies: int = 1, side: str = "the server"
    ) -> None:
        """ "settings" are the user's, and are checked.  "copies" of this cluster are yet to start."""
        self.require_accepted(settings, side)
        self.configure_where_known(ours)
        self.configure(*settings)
        if "huge_pages=on" in settings:
            self.require_huge_pages(copies)
        self.start()
        self.require_known(settings, side)

    @contextlib.contextmanager
    def running_with(self, ours: Sequence[str], settings: Sequence[str], side: str) -> Iterator[None]:
        """Afterwards the cluster is stopped, and keeps none of those settings."""
        plain = (self.data / "postgresql.conf").read_bytes()
        self.start_with(ours, settings, side=side)
        yield
        self.stop()
        (self.data / "postgresql.conf").write_bytes(plain)

    def use(self) -> None:
        """Points the psql, pgbench and spinbench that we run at this cluster."""
        os.environ["PATH"] = f"{self.programs}:{os.environ['PATH']}"
        os.environ.update(PGHOST=str(self.home), PGPORT="5432", PGUSER="postgres", PGDATABASE="postgres")


def start_cluster(programs: Path, settings: Sequence[str] = (), ours: Sequence[str] = ()) -> Cluster:
    cluster = Cluster(programs)
    cluster.start_with(ours, settings)
    cluster.query(f"CREATE EXTENSION {EXTENSION}")
    return cluster


def start_sandbox(
    settings: Sequence[str] = (),
    ours: Sequence[str] = (),
    builder: Callable[[Installation], ModuleBuild] = build_for_sandbox,
) -> tuple[ModuleBuild, Cluster]:
    """All from a bare machine to a cluster in use."""
    forget_connection_settings()
    installation = find_postgres()
    say(f"using {installation.ask('version')}")
    build = builder(installation)
    programs = build.install_in_shadow()
    cluster = start_cluster(programs, settings, ours)
    cluster.use()
    return build, cluster
