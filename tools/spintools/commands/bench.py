"""Usage: tools/bench [-c NAME=VALUE]... [--time-budget=TIME] [SURVEY_OPTION...]
       tools/bench [-c NAME=VALUE]... SPINBENCH_COMMAND [ARGUMENT...]

From a bare machine to figures: builds, starts a throw-away cluster, prints
"spinbench survey" and the time of a ring as in test_shm_mq, and cleans up.
Takes the time given, or else under 2 minutes and 2 s for each CPU beyond 16.
With a command such as "compare s_lock ttas" it runs only that; see
"tools/bench run --help".  -c, PG_CONFIG and CUSTOM_LOCK are as for tools/sandbox.
"""

from pathlib import Path

from spintools.arguments import exit_with_help, largest_count, read_arguments, seconds
from spintools.cluster import check_setting, room_for, start_sandbox
from spintools.console import say, without_paths
from spintools.plan import Budget, Plan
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


def main(words: list[str]) -> int:
    if words[:1] in (["-h"], ["--help"]):
        exit_with_help(__doc__)
    arguments = read_arguments(words, None, ["-c"])
    passed_on = arguments.others + arguments.rest()
    given = [check_setting(setting) for setting in arguments.all("-c")]
    settings = [f"max_worker_processes={room_for(largest_count('--workers', passed_on), 80)}", *given]
    plan = Plan(["tools/bench", *(word for setting in given for word in ("-c", without_paths(setting)))])
    if not passed_on or passed_on[0].startswith("-"):
        return _survey(passed_on, plan, settings)
    plan.command.append(passed_on[0])
    start_sandbox(settings)
    return run_in_front(["spinbench", plan.option(), *passed_on])
