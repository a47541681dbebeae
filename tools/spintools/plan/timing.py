"""How long a tool's command may take."""

from collections.abc import Sequence

from spintools.plan import needs
from spintools.plan.options import Options
from spintools.plan.rows import Row
from spintools.system.console import Failure
from spintools.system.processes import cpu_count

# A command takes under two minutes by default, but always measures for this long.
_USUAL_SECONDS = 115
_LEAST_MEASURING_SECONDS = 70

_LEAST_SURVEY_SECONDS = 15

# A patch's rows get at least so much for each worker count.
_SECONDS_IN_ONE_SERVER = 5
_SECONDS_ON_TWO_SERVERS = 7

# The least that a row of pgbench takes, for its two client counts, and that --profile adds to a row.
_LEAST_PGBENCH_SECONDS = 8
_PROFILE_SECONDS = 20


def level_count(row: Row) -> int:
    """As levels_for() in client/experiment/rows.c will find them."""
    return sum((cpu_count() >= 16) + (cpu_count() >= 64) if level == "between" else 1 for level in row.levels.split())


def usual_budget(spent: float = 0, rows: Sequence[Row] = (), versions: int = 1) -> float:
    """Many CPUs take longer to start each round."""
    each = [
        level_count(row) * (_SECONDS_IN_ONE_SERVER if row.is_in_one_server else _SECONDS_ON_TWO_SERVERS) for row in rows
    ]
    measuring = max(sum(each), _LEAST_MEASURING_SECONDS)
    return max(_USUAL_SECONDS, spent + measuring) + 2 * max(cpu_count() - 16, 0) + measuring / 2 * (versions - 1)


def budget_for_patch(options: Options, spent: float, rows: Sequence[Row], versions: int) -> float:
    """0 if the rows bring their own time, as those of pgbench do."""
    if options.sets_own_time or options.workload_count() > 1 or any(row.pgbench for row in rows):
        return 0
    return usual_budget(spent, rows, versions)


def check_survey_budget(options: Options) -> None:
    """Before anything is built.  The budget does not cover the build."""
    if 0 < options.time_budget < _LEAST_SURVEY_SECONDS:
        raise Failure(f"--time-budget is too short: the survey needs at least {_LEAST_SURVEY_SECONDS} s")


def check_time_budget(options: Options, rows: Sequence[Row], sides: int) -> None:
    """Goes by a generous guess at the set-up of the servers."""
    scale, apart = needs.scale_for(options, rows), [row for row in rows if not row.is_in_one_server]
    least = 8 + (5 + 0.6 * scale + options.instances * (0.6 + 0.1 * scale)) * sides / 2 * bool(apart)
    least += sum(_LEAST_PGBENCH_SECONDS * bool(row.pgbench) for row in rows)
    least += sum(_PROFILE_SECONDS * (options.profiles and not row.is_control) for row in apart)
    if 0 < options.time_budget < least and not options.counts_only:
        raise Failure(f"--time-budget is too short: this needs at least {least + 0.5:.0f} s")
