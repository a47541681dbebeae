"""Usage: tools/ab [OPTION...] PG_CONFIG_A PG_CONFIG_B [SPINBENCH_ARGUMENT...]

Compares two PostgreSQL installations, or one under two sets of settings,
with "spinbench servers".  Each side gets several fresh clusters, and each of
those the extension in a link order of its own.  A side may be several
installations, with ":" between them, that differ only in link order.

  -a NAME=VALUE       a server setting for side A, the baseline
  -b NAME=VALUE       for side B, the candidate
  -c NAME=VALUE       for both
  --instances=N       clusters on each side (default 6, or one for each
                      installation)
  --scale=N           of pgbench's tables (default 10)
  --time-budget=TIME  fit everything into this, such as 10min

Other arguments go to "spinbench servers"; those after -- on to pgbench.
"""

from spintools import cache, packages, scratch
from spintools.arguments import largest_count, read_arguments, seconds, whole_number
from spintools.cluster import check_setting, forget_connection_settings
from spintools.console import Failure, say, without_paths
from spintools.installation import locate
from spintools.instances import SideSetup, Sizes, Template, connection_options, start_instances
from spintools.module import fresh_build
from spintools.plan import Budget, Plan
from spintools.processes import Word, run, run_in_front


def main(words: list[str]) -> int:
    arguments = read_arguments(words, __doc__, ["-a", "-b", "-c", "--instances", "--scale", "--time-budget"])
    for word in arguments.others[:2]:
        if word.startswith("-"):
            raise Failure(f"{word} must come after PG_CONFIG_A and PG_CONFIG_B; try --help")
    if len(arguments.others) < 2:
        raise Failure("two installations are needed; try --help")
    names = [side.split(":") for side in arguments.others[:2]]
    passed_on = arguments.others[2:] + arguments.rest()
    for_pgbench = arguments.after_dashes is not None
    budget = Budget(seconds("--time-budget", arguments.last("--time-budget")) if arguments.has("--time-budget") else 0)
    most = max(map(len, names))
    scale = whole_number("--scale", arguments.last("--scale", "10"), 1, 99999)
    sizes = Sizes(
        whole_number("--instances", arguments.last("--instances", str(most if most > 1 else 6)), 1, 32),
        largest_count("--workers", passed_on),
        largest_count("--clients", passed_on),
        scale if for_pgbench else 0,
    )
    settings = [[check_setting(v) for name, v in arguments.options if name in (own, "-c")] for own in ("-a", "-b")]
    repeated = [word for name, value in arguments.options for word in (name, without_paths(value))]
    plan = Plan(["tools/ab", *repeated, "PG_CONFIG_A", "PG_CONFIG_B"])

    forget_connection_settings()
    packages.need_compiler()

    # The first needs headers in any case, as spinbench is built with them.
    locate(names[0][0])
    installations = {name: locate(name, with_headers=not for_pgbench) for name in names[0] + names[1]}
    cache.require_room({scratch.folder(): sizes.disk_bytes()}, "set TMPDIR, or lower --instances or --scale")
    say(f"setting up {2 * sizes.instances} clusters, about {15 * len(installations) + sizes.set_up_seconds():.0f} s")
    templates = {name: Template(fresh_build(each), sizes.scale).fill() for name, each in installations.items()}
    baseline, candidate = (SideSetup([templates[name] for name in names[side]], settings[side]) for side in (0, 1))

    # One spinbench, and the pgbench beside it, serve both sides.
    spinbench: list[Word] = [baseline.templates[0].programs / "spinbench", "servers"]
    starting = start_instances((baseline, candidate), sizes)
    pairs = [next(starting)]

    # A mistake in the arguments should not cost the whole set-up.
    plan.seconds_left = budget.left()
    run([*spinbench, plan.option(), *connection_options(pairs), "--dry-run", *passed_on], "the comparison cannot run")
    pairs += starting
    plan.seconds_left = budget.left()
    return run_in_front([*spinbench, plan.option(), *connection_options(pairs), *passed_on])
