"""The rows that the user has asked for: with operands, --rows, --with and --pgbench."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from spintools.plan import c_lists
from spintools.plan.options import Options
from spintools.plan.rows import LOCK_ROWS, PGBENCH_RECIPES, STAND_IN, SUBJECTS, Row, file_row, path_row
from spintools.servers.sql_files import read_set_up, read_sql_file
from spintools.system.console import Failure, as_text


@dataclass(frozen=True)
class NamedRows:
    locks: list[Row]
    paths: list[Row]  # ours, those of the C file, and files for psql
    pgbench: list[Row]
    c_file: Optional[Path]  # that is to be built into the extension

    def all(self) -> list[Row]:
        return [*self.locks, *self.paths, *self.pgbench]


def names_a_file(operand: str) -> bool:
    """No lock or path has a dot in its name, before any colon."""
    return "." in operand.partition(":")[0] or (not operand.lower().startswith("sql:") and Path(operand).is_file())


def _is_c_file(name: str) -> bool:
    return names_a_file(name) and name.lower().endswith(".c")


def c_file_among(names: Sequence[str]) -> Optional[Path]:
    files = [Path(name) for name in names if _is_c_file(name)]
    if files[1:]:
        raise Failure("only one C file can be built in, which may hold several paths")
    return files[0] if files else None


def rows_in_file(name: str) -> list[Row]:
    if not _is_c_file(name):
        return [file_row(read_sql_file(name))]
    paths = re.findall(r"DEFINE_PATH\s*\(\s*(\w+)", as_text(Path(name).read_bytes()))
    if not paths:
        raise Failure(f"{name} has no DEFINE_PATH; see examples/xid_horizon.c")
    return [path_row(path) for path in paths]


def rows_for_operand(operand: str) -> list[Row]:
    """A lock's row has the subject of the server's spinlock, which here only says that it is no path."""
    if names_a_file(operand):
        return rows_in_file(operand)
    is_path = operand.partition(":")[0].strip().lower() in c_lists.built_in_paths()
    return [path_row(operand) if is_path else Row(operand, operand, None, runs=operand, subject=SUBJECTS[0])]


def without_users_code(row: Row) -> Row:
    """For a dry run, which only parses a script for pgbench."""
    return replace(row, file=None, runs="" if row.pgbench else STAND_IN)


def _recipe(name: str) -> Row:
    recipes = {row.name: row for row in PGBENCH_RECIPES}
    if name not in recipes:
        raise Failure(f"--pgbench takes {', '.join(recipes)}, not: {name}")
    return recipes[name]


def pgbench_rows(options: Options, scripts: Sequence[Row] = ()) -> list[Row]:
    """Those of --pgbench and of "--", and then the scripts.  All get the tables of --set-up."""
    rows = [_recipe(name) for name in options.recipes]
    if options.pgbench:
        rows.append(Row("pgbench", "pgbench, as given", "a workload of your own", pgbench=options.pgbench))
    rows += scripts
    if options.set_up and not rows:
        raise Failure(
            "--set-up goes with a script for pgbench; a file for psql has its set-up before its last statement"
        )
    if options.clients and not rows:
        raise Failure("--clients goes with --pgbench, or with pgbench's options after --")
    set_up = read_set_up(options.set_up) if options.set_up else None
    return [replace(row, file=None if options.dry_run else set_up) for row in rows]


def check_workload_suits_paths(options: Options) -> None:
    for field in options.workload.keys() - set(c_lists.names_in("src/common/workload.c", "meaningful")):
        option = "--" + field.replace("_", "-")
        raise Failure(f"{option} means nothing for a path; leave it out, or name rows of a lock with --rows")


def _rows_named(name: str, known: Sequence[Row]) -> list[Row]:
    """A lock's name stands for all its rows, and a control comes by itself.  A report puts a * on a stress test."""
    name = name.partition("*")[0].strip().lower()
    found = [row for row in known if name in (row.name.lower(), row.subject and row.subject.name)]
    if not found and name not in ["control", *(f"{subject.prefix}_control" for subject in SUBJECTS)]:
        names = [row.name for row in known] + [subject.name for subject in SUBJECTS]
        raise Failure(f'--rows has the unknown row "{name}"; the rows are: {", ".join(names)}')
    return found


def rows_named_for_patch(options: Options) -> NamedRows:
    c_file = c_file_among(options.with_files)
    own = [row for name in options.with_files for row in rows_in_file(name)]
    pgbench = pgbench_rows(options, [row for row in own if row.pgbench])
    own = [without_users_code(row) if options.dry_run else row for row in own if not row.pgbench]
    known = [*LOCK_ROWS, *map(path_row, c_lists.built_in_paths()), *own, *pgbench]
    names = [row.name.lower() for row in known]
    for name in (name for name in names if names.count(name) > 1):
        raise Failure(f"there is already a row named {name}; give yours another name")
    named = [row for name in options.rows for row in _rows_named(name, known)]
    if options.rows and not named + pgbench:
        raise Failure("--rows must name a row besides the controls, which come by themselves")
    rows = list(dict.fromkeys(named + own))
    if paths := [row for row in rows if row.is_path]:
        check_workload_suits_paths(options)
    return NamedRows([row for row in rows if row.subject], paths, pgbench, c_file)
