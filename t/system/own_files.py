"""Users' files do what they would in psql and pgbench, in clusters of their own, or are refused with their cause.

Most of the files divide by zero if they are misread.
"""

import os
import shutil
from pathlib import Path
from unittest import mock

from checks import Checks

from spintools import PROJECT
from spintools.build.installation import find_postgres
from spintools.build.module import build_for_sandbox
from spintools.servers.cluster import UsersMistake, forget_connection_settings, start_sandbox
from spintools.servers.instances import Installed, Side
from spintools.servers.sql_files import read_set_up
from spintools.system import scratch
from spintools.system.processes import give_to_server_user, run

QUICK = ["--workers=2", "--duration=40ms"]
PGBENCH = ["--clients=2", "--rounds=2", "--duration=0.2s"]

checks = Checks()


def holds(condition: str, rest: str = "") -> str:
    return f"SELECT 1 / ({condition})::int {rest};\n"


def has_setting(name: str, value: str) -> str:
    return holds(f"current_setting('{name}') = '{value}'")


def file(name: str, text: str, encoding: str = "utf-8") -> str:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


def bench(name: str, status: int, *words: str) -> None:
    checks.exits(name, status, [PROJECT / "tools/bench", *words])


def ab(name: str, status: int, *words: str) -> None:
    checks.exits(name, status, [PROJECT / "tools/ab", os.environ["PG_CONFIG"], os.environ["PG_CONFIG"], *words])


def try_what_a_set_up_leaves() -> None:
    space = scratch.new_folder("space")
    give_to_server_user(space)
    (space / "PG_9_another_cluster").mkdir()
    file("it's/rows.sql", "CREATE TABLE t AS SELECT 7 AS n;")
    files = {
        "session": "SET work_mem = '9MB'; RESET work_mem; SET my.own = 'it''s'; SET search_path = \"A, b\";\n"
        "LOAD 'plpgsql'; SET ROLE pg_monitor; \\timing on\n\\set n 7\n"
        "SELECT 1 / (:n = 7 AND current_user = 'pg_monitor' AND current_setting('work_mem') = '4MB' AND "
        "current_setting('my.own') = 'it''s' AND current_setting('search_path') = '\"A, b\"')::int; -- done; really\n"
        "\\timing off\n",
        "database": 'CREATE ROLE "it\'s" LOGIN; CREATE DATABASE "a\'b" OWNER "it\'s";\n'
        "ALTER ROLE \"it's\" SET work_mem = '9MB'; ALTER DATABASE \"a'b\" SET default_transaction_read_only = on;\n"
        '\\connect "a\'b" "it\'s"\n'
        + holds("current_database() = 'a''b' AND session_user = 'it''s' AND current_setting('work_mem') = '9MB'"),
        "later_settings": "ALTER DATABASE postgres SET search_path = mine; ALTER SYSTEM SET port = 1;\n"
        "ALTER SYSTEM SET max_files_per_process = 99;\n"
        + holds("current_setting('search_path') = 'mine' AND current_setting('max_files_per_process') = '99'"),
        "nothing_of_ours": holds("count(*) = 1", "FROM pg_extension")
        + "DROP SCHEMA public; CREATE SCHEMA s; CREATE EXTENSION pg_prewarm SCHEMA s;\n"
        "\\connect template1\nDROP DATABASE postgres;\nSELECT 1 \\g",
        "tablespace": f"CREATE TABLESPACE s LOCATION '{space}'; CREATE TABLE t (n int) TABLESPACE s;\n"
        "INSERT INTO t VALUES (1)",
        "it's/beside": "\\ir 'rows.sql'\n\\if true\n" + holds("n = 7", "FROM t") + "\\endif\n",
        "it's/above": "\\ir '../it''s/rows.sql'\nTABLE t",
    }
    names = [file(f"{name}.sql", text) for name, text in files.items()]
    latin1 = "SET client_encoding = 'LATIN1'; CREATE TABLE t (s text);\nCOPY t FROM stdin;\nKöln\n\\.\n"
    names.append(file("latin1.sql", latin1 + holds("s = 'Köln' AND length(s) = 4", "FROM t"), "latin1"))
    names.append(
        file(
            "notepad.txt",
            "-- It's mine.\r\nCREATE TABLE t AS SELECT 'é' AS s;\r\n" + holds("length(s) = 1", "FROM t"),
            "utf-16",
        )
    )
    bench("files that leave all kinds of things", 0, "paths", *names, *QUICK)
    checks.says(
        "each is said to be psql's, with its statement", "session.sql: psql runs the set-up, and workers .* line 4"
    )
    checks.says("and is a row", r"session 2 \d.* tablespace 2 \d.* notepad 2 \d")
    checks.check("a tablespace's folder is as it was", os.listdir(space) == ["PG_9_another_cluster"], os.listdir(space))
    bench(
        "a set-up that fails after making a tablespace",
        255,
        "run",
        file("q.sql", files["tablespace"] + "; SELEC; TABLE t"),
    )
    checks.check("leaves that folder so too", os.listdir(space) == ["PG_9_another_cluster"], os.listdir(space))
    bench("they can be counted too", 0, "counts", "database.sql", "nothing_of_ours.sql", "--traced-workers=2")


def try_sides_and_rounds() -> None:
    table = "CREATE TABLE public.t (worker int, step int8);\n"
    indexed = table + "CREATE UNIQUE INDEX ON t (worker, step);\n"

    # A row that an earlier round had left would be a duplicate key.
    step = "INSERT INTO t SELECT $1, $2 / (relhasindex = {})::int FROM pg_class WHERE oid = 't'::regclass"
    files = [os.path.abspath(file(f"{n}.sql", text + step.format(bool(n)))) for n, text in enumerate([table, indexed])]
    bench(
        "two files are two sides, and every round starts afresh",
        0,
        "compare",
        *files,
        *QUICK,
        "--rounds=3",
        "--json=r.json",
    )
    checks.check("their folder is not saved", os.getcwd() not in Path("r.json").read_text())
    bench(
        "a file against a path, with idle connections",
        0,
        "compare",
        "snapshot",
        "1.sql",
        *QUICK,
        "--rounds=2",
        "--idle=3",
    )
    bench("a sweep", 0, "sweep", "s_lock", "1.sql", "tas", *QUICK)
    checks.says("has the locks and the file", r"1.sql 2 \d.* s_lock 2 \d.* tas 2 \d")

    seen = "CREATE TABLE t AS SELECT current_setting('work_mem') AS seen;\n"
    file("q.sql", seen + holds("seen = current_setting('work_mem')", "FROM t"))
    ab(
        "each side loads under its own settings",
        0,
        "-awork_mem=1MB",
        "-bwork_mem=2MB",
        "q.sql",
        "--instances=2",
        *QUICK,
    )
    for way in ("SET", "ALTER SYSTEM SET", "ALTER DATABASE postgres SET", "ALTER ROLE ALL SET"):
        bench(f"{way} against -c", 255, "-cWork_Mem=1MB", "run", file("q.sql", f"{way} work_mem = '2MB'; SELECT 1"))
        checks.says("is refused", "would override Work_Mem=1MB")


def try_pgbench() -> None:
    file(
        "set_up.sql",
        "CREATE DATABASE d;\n\\connect d\nALTER DATABASE d SET work_mem = '9MB'; CREATE TABLE t (n int8 UNIQUE);",
    )
    once = "\\if :first\nINSERT INTO t VALUES (:client_id);\n\\set first 0\n\\endif\n"
    file("script.bench", once + has_setting("work_mem", "9MB") + holds("count(*) = :scale", "FROM pgbench_branches"))
    words = ["--set-up=set_up.sql", "--scale=2", "--", "-s2", "-Dfirst=1", "-j1", "-f", "script.bench"]
    ab("a script for pgbench finds its set-up in every round", 0, "--instances=4", *PGBENCH, *words)
    checks.says("and has a control", "pgbench_control")
    bench("and is counted with fewer threads than clients", 0, "counts", "--traced-workers=3", *words)
    file("scale.bench", holds("count(*) = :scale AND :scale = 2", "FROM pgbench_branches"))
    ab("-D scale sets that of the tables", 0, "--instances=1", *PGBENCH, "--", "-D", "scale=2", "-f", "scale.bench")
    ab("a script is known under any name", 0, "--instances=1", "--scale=2", *PGBENCH, "scale.bench")
    checks.says("and the tool says why", "scale.bench: pgbench repeats the whole script, as it has :scale in line 1")


def try_mistakes() -> None:
    for text, cause in {
        "SELECT 1;\n\nSELEC 2;\nSELECT 3": "q.sql:3: ERROR: syntax error",
        "SELECT 1;\n-- a comment\n\nSELEC 3;": 'q.sql:4: ERROR: syntax error at or near "SELEC"',
        "CREATE TEMP TABLE t ();\nTABLE t": "q.sql:2: .*leaves the temporary table t",
        "BEGIN;\nSELECT 1;\nEND;": "q.sql:3: .*part of a transaction block",
        "\\if false\nSELECT 1;\n\\endif": "q.sql:2: psql does not get to",
        "\\set nothing\nSELECT 1;\n:nothing;": "q.sql:3: this last statement is empty",
    }.items():
        bench(f"refused: {text!r}", 255, "run", file("q.sql", text))
        checks.says("with its line", cause)
    bench("a step that warns", 0, "run", file("q.sql", "SELECT pg_advisory_unlock(1)"), *QUICK)
    checks.says("is pointed out twice", "each step draws this warning.* own a lock.* step_warns")
    file("q.sql", "\\! touch ran\nSELECT 1")
    bench("a dry run", 0, "run", "q.sql", "--dry-run")
    ab("also of two servers", 0, "--dry-run", "--set-up=q.sql", "--scale=1", "--", "-S")
    checks.check("runs nothing of the user's", not Path("ran").exists())


def try_dumps() -> None:
    with mock.patch.dict(os.environ):
        _, theirs = start_sandbox()
        theirs.query("CREATE ROLE owner", "CREATE DATABASE live OWNER owner")
        run(
            [
                "psql",
                "live",
                "-c",
                "SET ROLE owner",
                "-c",
                "CREATE TABLE notes AS SELECT 'it''s; /* $$' || n AS note FROM generate_series(1, 99) n",
            ]
        )
        for options, advice in {
            "--create --clean --if-exists --no-owner": "",
            "--create": "with --no-owner",
            "--create --clean --no-owner": "with --clean --if-exists",
        }.items():
            file("q.sql", run(["pg_dump", "live", *options.split()]) + holds("count(*) = 99", "FROM public.notes"))
            bench(f"a dump made with {options}", 255 if advice else 0, "run", "q.sql", *QUICK)
            checks.says(
                "loads, or the message names the option", f"make the dump {advice}" if advice else r"q.sql 2 \d"
            )
        theirs.crash()


def try_full_disk() -> None:
    """The disk seems to have 30 MB beyond what must stay free."""
    side, real = Side("the server", [Installed(build_for_sandbox(find_postgres()))], []), shutil.disk_usage

    def usage(path: Path) -> object:
        used = sum(each.stat().st_size for each in side.clusters[0].data.glob("base/5/?????"))
        return real(path)._replace(free=230 * 10**6 - used)

    message = ""
    with mock.patch.object(shutil, "disk_usage", usage):
        try:
            side.load(read_set_up(file("q.sql", "CREATE TABLE t AS SELECT generate_series(1, 2e9::int)")), [])
        except UsersMistake as mistake:
            message = str(mistake)
    checks.check("a set-up is stopped before it fills the disk", "q.sql fills the disk" in message, message)


def main(_words: list[str]) -> int:
    forget_connection_settings()
    find_postgres()
    os.chdir(scratch.new_folder("files"))
    os.environ["TMPDIR"] = str(scratch.new_folder("t"))
    for test in (try_what_a_set_up_leaves, try_sides_and_rounds, try_pgbench, try_mistakes, try_dumps, try_full_disk):
        test()
    checks.nothing_left("nothing is left")
    return checks.finish()
