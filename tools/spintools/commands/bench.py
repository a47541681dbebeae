"""Usage: tools/bench [-c NAME=VALUE]... [--time-budget=TIME] [SURVEY_OPTION...]
       tools/bench [-c NAME=VALUE]... paths [PATH...] [OPTION...]
       tools/bench [-c NAME=VALUE]... counts [LOCK | PATH]... [OPTION...]
       tools/bench [-c NAME=VALUE]... SPINBENCH_COMMAND [ARGUMENT...]

From a bare machine to figures: builds, starts a throw-away cluster, prints
"spinbench survey" and the time of a ring as in test_shm_mq, and cleans up.
Takes the time given, or else under 2 minutes and 2 s for each CPU beyond 16.
"paths" shows where each of the server's paths stops scaling, and "counts" the
instructions of one operation.  A PATH may be a FILE.sql or a FILE.c of yours.
With a command such as "compare s_lock ttas" or "report FILE" it runs only that;
see "tools/bench run --help".  -c, PG_CONFIG, CUSTOM_LOCK and CUSTOM_PATH are as
for tools/sandbox.
"""

import os
from pathlib import Path

from spintools import counts, rows, spinbench_options
from spintools.arguments import exit_with_help, largest_count, read_arguments, seconds
from spintools.cluster import check_setting, room_for, start_sandbox
from spintools.console import Failure, say, without_paths
from spintools.plan import Budget, Plan, Question
from spintools.processes import run, run_in_front


def _survey(options: list[str], plan: Plan, settings: list[str]) -> int:
    given = read_arguments(options, None, ["--time-budget"]).all("--time-budget")
    budget = Budget(seconds("--time-budget", given[-1]) if given else 0)
    say(f"this will take about {budget.seconds or budget.usual():.0f} s")
    _, cluster = start_sandbox(settings)
    budget.seconds = budget.seconds or budget.usual()

    # Refuse a bad option, or a budget that is too short, before measuring.
    plan.seconds_left = budget.left() * 2 / 3
    run(["spinbench", "survey", plan.option(), "--dry-run", *options], "the survey cannot run")
    if "--dry-run" in options:
        return 0

    variables = ["-v", "VERBOSITY=terse", "-v", f"seconds={budget.left() // 20 + 1:.0f}"]
    ring = run(cluster.psql(*variables, "-f", Path(__file__).with_name("ring.sql")), "the ring failed")
    plan.seconds_left = budget.left()
    status = run_in_front(["spinbench", "survey", plan.option(), *options])

    # This comes last, so that the report opens with its answers.
    print("\n" + ring, end="")
    return status


def _count(words: list[str], plan: Plan, settings: list[str]) -> int:
    arguments = read_arguments(words, None, ["--json", "--csv", "--label"], {"--full": ""})
    options = spinbench_options.checked_options(arguments, False)
    counts.need_valgrind()
    _, cluster = start_sandbox(settings, for_paths=True)
    available = cluster.query(
        "SELECT lock_kind, description FROM spinlock_kinds() WHERE available AND lock_kind <> 'broken'",
        "SELECT name, stands_for FROM spinlock_paths() WHERE available",
    )
    meanings = dict(line.split("|", 1) for line in available.splitlines())
    chosen = [
        rows.users_paths(Path(name))[0] if name.endswith(".sql") else rows.PathRow(name, name, meanings.get(name, ""))
        for name in arguments.others or meanings
    ]
    cluster.stop()
    profiles = counts.profile_operations(cluster, [counts.Operation(each.in_extension) for each in chosen], settings)
    plan.command += [Path(name).name if name.endswith(".sql") else name for name in arguments.others]
    plan.counts_only = True
    plan.questions = [
        Question(each.name, each.name, each.stands_for, sides=[each.in_extension], counted=[counts.summarize(own, own)])
        for each, own in zip(chosen, profiles)
    ]
    return run_in_front(["spinbench", "patch", plan.option(), *options])


def _with_paths_of_c_files(words: list[str]) -> list[str]:
    """A FILE.c is built in, and stands for the paths that it defines."""
    files = [word for word in words if word.endswith(".c") and not word.startswith("-")]
    if len(files) > 1:
        raise Failure("only one C file can be built in, which may hold several paths")
    if not files:
        return words
    os.environ["CUSTOM_PATH"] = files[0]
    names = [path.name for path in rows.users_paths(Path(files[0]))]
    return [each for word in words for each in (names if word in files else [word])]


def main(words: list[str]) -> int:
    if words[:1] in (["-h"], ["--help"]):
        exit_with_help(__doc__)
    arguments = read_arguments(words, None, ["-c"])
    passed_on = _with_paths_of_c_files(arguments.others) + arguments.rest()
    given = [check_setting(setting) for setting in arguments.all("-c")]
    settings = [f"max_worker_processes={room_for(largest_count('--workers', passed_on), 80)}", *given]
    plan = Plan(["tools/bench", *(word for setting in given for word in ("-c", without_paths(setting)))])
    if custom := os.environ.get("CUSTOM_PATH"):
        plan.command.insert(0, f"CUSTOM_PATH={Path(custom).name}")
    if not passed_on or passed_on[0].startswith("-"):
        return _survey(passed_on, plan, settings)
    plan.command.append(passed_on[0])
    if passed_on[0] == "counts":
        return _count(passed_on[1:], plan, given)
    start_sandbox(settings, for_paths=passed_on[0] == "paths")
    return run_in_front(["spinbench", plan.option(), *passed_on])
