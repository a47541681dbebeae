"""Has psql run the set-up of a user's file, in a new cluster that has nothing of ours in it.

psql can leave any database or schema, so only a cluster confines a file.  The cluster is then stopped, and is the
template of all in which the file's steps run.
"""

import json
import math
import os
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spintools.build.installation import link_missing
from spintools.servers.cluster import Cluster, UsersMistake
from spintools.servers.psql_scanner import Statement, scan
from spintools.servers.sql_files import SqlFile, open_text
from spintools.system import scratch
from spintools.system.console import Failure, as_text, say
from spintools.system.processes import Job, Word, give_to_server_user

_AFTER_SET_UP = Path(__file__).with_name("after_set_up.sql")

# This takes the place of the last statement's semicolon, so psql itself says what that statement is, with its
# variables filled in.  Without the comment, \w would write the previous statement in place of an empty one.
_MARK = r"/**/ \w :spinbench_step_file \r \set spinbench_step `cat :'spinbench_step_file'` \i :spinbench_after \\ "

# The disk may be that of a real server too, so it must never fill up.
_SPARE_BYTES = 200 * 10**6

# psql's errors for a dump that was made for its own cluster, and what to make it with instead.
_DUMP_OPTIONS = {
    r'role ".*" does not exist': "with --no-owner --no-privileges",
    r'tablespace ".*" does not exist': "with --no-tablespaces",
    r"(?s)does not exist.*STATEMENT: +(DROP|ALTER TABLE.* DROP)": "with --clean --if-exists, or without --clean",
    r"(?s)STATEMENT: +(CREATE|DROP) DATABASE": "without --create",
    r"(?s)unrecognized configuration parameter.*STATEMENT: +SET": "with the pg_dump of this server's version",
}


@dataclass(frozen=True)
class LoadedFile:
    template: Cluster
    runs: str  # the step with its session, as the extension takes it; empty if the file is all set-up
    step_warns: bool
    forces_helpers: bool  # the step's session has every query run in a parallel worker


def _copy_with_mark(file: SqlFile, mirror: Path) -> Path:
    """The copy lies among links to all that is round the file, so that psql's \\ir finds the same files."""
    original = Path(os.path.abspath(file.path))
    for folder in reversed(original.parents):
        copy = mirror / folder.relative_to("/")
        if copy.is_symlink():
            copy.unlink()
        link_missing(folder, copy)
    copy = mirror / original.relative_to("/")
    copy.unlink(missing_ok=True)
    marked_line, columns = file.step.end if file.step and file.step.end else (0, slice(0))
    with open_text(file.path) as lines, copy.open("x", errors="surrogateescape", newline="") as output:
        for number, line in enumerate(lines, 1):
            output.write(line[: columns.start] + _MARK + line[columns.stop :] if number == marked_line else line)
        output.write(f"\n{_MARK}\n" if file.step and not marked_line else "")
    return copy


def _explained(output: str, file: SqlFile, mirror: Path) -> str:
    output = re.sub(r"(?ms)^psql:[^\n]*after_set_up\.sql:\d+: STATEMENT:.*", "", output)
    output = re.sub(r"(?m)^psql:.*after_set_up\.sql:\d+:", lambda _: f"{file.origin}:", output)
    output = output.replace(f"psql:{mirror}{os.path.abspath(file.path)}:", f"{file.path}:").replace(
        f"psql:{mirror}", ""
    )
    first = re.search(r"(?m)^.*(ERROR|FATAL|PANIC|error):", output)
    error = "\n".join(line[:300] for line in output[first.start() if first else -600 :].splitlines()[:8])
    options = next((options for sign, options in _DUMP_OPTIONS.items() if re.search(sign, error)), "")
    return error + (f"\nIf this comes from pg_dump, make the dump {options}." if options else "")


def _run_psql(cluster: Cluster, file: SqlFile, folder: Path) -> list[str]:
    """Returns the answer of after_set_up.sql."""
    answer, mirror = folder / "answer", folder / "mirror"
    variables = {
        "psql": cluster.programs / "psql",
        "owner": cluster.owners_connection,
        "install": _AFTER_SET_UP.with_name("install_after_set_up.sql"),
        "after": _AFTER_SET_UP,
        "step_file": folder / "step",
        "answer_file": answer,
    }
    command: list[Word] = [cluster.programs / "psql", "-X", "-q", "-w", "--echo-errors", "--output=/dev/null"]
    command += ["--set=ON_ERROR_STOP=on", *(f"--set=spinbench_{name}={value}" for name, value in variables.items())]
    command += ["-d", cluster.conninfo, "-f", _copy_with_mark(file, mirror)]
    command += [] if file.step else ["-f", _AFTER_SET_UP]
    give_up_at = time.monotonic() + (cluster.patience or math.inf)
    with tempfile.TemporaryFile(dir=folder) as log:
        psql = Job(command, log)
        while (status := psql.wait(0.02)) is None and shutil.disk_usage(folder).free > _SPARE_BYTES:
            if time.monotonic() > give_up_at:
                raise Failure(f"the set-up of {file.name} hung")
        log.seek(max(log.tell() - 10**6, 0))
        output = as_text(log.read())
    if status is None or "No space left on device" in output:
        cluster.crash()
        raise UsersMistake(f"{file.path} fills the disk of {scratch.folder().parent}; set TMPDIR to a larger one")
    if status != 0:
        raise UsersMistake(_explained(output, file, mirror))
    if not answer.exists():
        raise UsersMistake(f"{file.origin}: psql does not get to this last statement, which is the one to repeat")
    return list(json.loads(bytes.fromhex(answer.read_text())))


def _take_tablespaces_in(cluster: Cluster) -> None:
    """Each copy of the cluster then has its own, and the folders that the file has named are empty again."""
    for link, files in scratch.outside_tablespaces(cluster.data):
        inside = cluster.data / "tablespaces" / link.name
        inside.mkdir(parents=True)
        shutil.move(str(files), inside)
        link.unlink()
        link.symlink_to(Path("../tablespaces", link.name))
        give_to_server_user(inside.parent)


def _refuse_overridden(trial: Cluster, file: SqlFile, session: str, settings: Sequence[str]) -> None:
    """A file's own setting would beat the user's options, and sides that should differ would be the same."""
    own = trial.query_as_user(
        f"{session} SELECT name FROM pg_catalog.pg_settings "
        "WHERE source IN ('global', 'database', 'user', 'database user', 'session')"
    )
    own += "\n" + trial.query("SELECT name FROM pg_file_settings WHERE sourcefile LIKE '%/postgresql.auto.conf'")
    for setting in settings:
        if setting.partition("=")[0].lower() in own.lower().split():
            raise UsersMistake(
                f"{file.path} has a setting of its own that would override {setting}; remove one of them"
            )


def _step_warns(trial: Cluster, file: SqlFile, runs: str) -> bool:
    """Runs the step for a moment, so that a mistake in it shows now."""
    logged_before = trial.log.stat().st_size
    try:
        steps = trial.query_as_user("SELECT acquisitions FROM spinlock_run(:'runs', 1, duration => '1ms')", runs=runs)
    except Failure as failure:
        raise UsersMistake(f"{file.origin}: " + str(failure).partition(":\n")[2]) from None
    warnings = re.findall(r"WARNING: +(.*)", as_text(trial.log.read_bytes()[logged_before:]))
    if warns := len(warnings) >= max(int(steps), 1):
        say(f"warning: {file.origin}: each step draws this warning from the server: {warnings[-1]}")
    return warns


def load(cluster: Cluster, file: SqlFile, scale: int, ours: Sequence[str], settings: Sequence[str]) -> LoadedFile:
    """The cluster is new, and is running with those settings."""
    folder = scratch.new_folder("load")
    version = "SELECT format('PG_%s_%s', current_setting('server_version_num')::int / 10000, catalog_version_no)"
    scratch.note_tablespace_folder(cluster.data, cluster.query(f"{version} FROM pg_control_system()"))
    if scale:
        cluster.load_pgbench_tables(scale)
    host, cluster.database, cluster.user, session, step = _run_psql(cluster, file, folder)
    shutil.rmtree(folder)
    if host != str(cluster.home):
        raise UsersMistake(f"{file.path} ends with psql connected to another server, where nothing may be measured")
    if file.step and not any(isinstance(piece, Statement) for piece in scan([step])):
        raise UsersMistake(f"{file.origin}: this last statement is empty once its variables are filled in")
    if scale and cluster.database != "postgres" and not cluster.query("SELECT to_regclass('public.pgbench_branches')"):
        cluster.load_pgbench_tables(scale)

    # Where the server listens is not the file's to say.
    cluster.query(*(f"ALTER SYSTEM RESET {name}" for name in ("listen_addresses", "port", "unix_socket_directories")))
    cluster.stop()
    _take_tablespaces_in(cluster)

    trial, runs = Cluster(cluster.programs, cluster), f"sql:{session}{step.removesuffix('/**/ ')}" if file.step else ""
    trial.log = cluster.log
    trial.start_with(ours, settings)
    _refuse_overridden(trial, file, session, settings)
    forced = "SELECT setting FROM pg_catalog.pg_settings WHERE name IN ('debug_parallel_query', 'force_parallel_mode')"
    loaded = LoadedFile(
        cluster, runs, bool(runs) and _step_warns(trial, file, runs), trial.query_as_user(session + forced) != "off"
    )
    trial.crash()
    trial.remove()
    return loaded
