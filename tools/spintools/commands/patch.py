"""Usage: tools/patch --tree DIR [OPTION...] [PATCH...] [--vs PATCH...]... [-- PGBENCH_OPTION...]

Says where a patch to PostgreSQL's locks, or to the code around them, wins
and where it loses, in a report to mail.  A PATCH is a diff, a mail, a mailbox, or
a folder or archive of those.  With none, it takes the tree's uncommitted
changes.  The tree is only read, and built servers are kept in a cache.

  --tree DIR            a PostgreSQL source tree or git repository
  --base REV            the commit to apply the patches to (default HEAD)
  --vs PATCH...         another version of the patch; may be repeated
  --show-diff           print what would be measured, and stop
  --counts-only         count instructions and atomics, and time nothing
  --rows NAME,...       these rows, in place of those chosen for the patch
  --with FILE           add a row of your own: FILE.sql, whose last statement
                        is repeated, or FILE.c; may be repeated
  --pgbench[=RECIPE,...]
                        add pgbench: read-only, track-planning, pipelined or
                        tpcb-like (default: the first two)
  --time-budget TIME    fit all but the building of servers into this
  --configure OPTION    for configure, on all sides; may be repeated
  --cflags FLAGS        added to -O2, on all sides (default $CFLAGS)
  --two-servers         build the patched server even if one server would do
  --instances N         clusters for each side, on two servers (default 12)
  --scale N             of pgbench's tables (default 10)
  -c NAME=VALUE         a server setting
  --clear-cache         remove the built servers, and stop

Other options go to spinbench, such as --full, --json, --plot, --workers,
--clients, --profile and --fail-if-slower.  Workload options, such as --hold-ns
0,50,1000, take the place of a lock's usual rows.
"""

import sys

from spintools import cache, choice, packages
from spintools.cluster import forget_connection_settings
from spintools.console import Failure, say, some_of
from spintools.intake.apply import apply_series
from spintools.intake.change import Change
from spintools.intake.series import read_series
from spintools.intake.tree import Tree, open_tree
from spintools.intake.uncommitted import working_tree_change
from spintools.patch_request import read_request
from spintools.patch_run import PatchRun


def _read_change(base: Tree, patches: list[str]) -> Change:
    change = apply_series(base, read_series(patches)) if patches else working_tree_change(base)
    change.left_out += [f"{path}, as {why}" for path, why in choice.without_effect(change.paths()).items()]
    if change.left_out:
        say(f"left out: {some_of(change.left_out)}")
    return change


def main(words: list[str]) -> int:
    request = read_request(words, __doc__)
    if request.arguments.has("--clear-cache"):
        with cache.locked():
            say(f"removed {cache.trim(0) / 1e9:.1f} GB of builds from {cache.builds_folder()}")
        return 0
    if not request.arguments.has("--tree"):
        raise Failure("--tree is needed; try --help")
    packages.need_commands({"git": "git"})
    base = open_tree(request.arguments.last("--tree"), request.arguments.last("--base"))
    changes = [_read_change(base, patches) for patches in request.versions]
    if request.arguments.has("--show-diff"):
        sys.stdout.buffer.write(changes[0].as_diff())
        if not changes[0].files:
            say("the diff is empty: the patched tree is the same as the base")
        return 0
    forget_connection_settings()
    return PatchRun(request, changes).carry_out()
