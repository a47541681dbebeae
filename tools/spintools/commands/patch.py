"""Usage: tools/patch --tree DIR [OPTION...] [PATCH...] [SPINBENCH_OPTION...] [-- PGBENCH_OPTION...]

Says where a patch to PostgreSQL's locks wins and where it loses, in a report
to mail.  A PATCH is a diff, a mail, a mailbox, or a folder or archive of
those.  With none, it takes the tree's uncommitted changes.  The tree is only
read, and built servers are kept in a cache.

  --tree DIR            a PostgreSQL source tree or git repository
  --base REV            the commit to apply the patches to (default HEAD)
  --show-diff           print what would be measured, and stop
  --configure OPTION    for configure, on both sides; may be repeated
  --cflags FLAGS        added to -O2, on both sides (default $CFLAGS)
  --two-servers         build the patched server even if one server would do
  --pgbench[=RECIPE,...]
                        check with pgbench too: read-only, track-planning or
                        tpcb-like (default: the first two)
  --instances N         clusters for each side, on two servers (default 10)
  --scale N             of pgbench's tables (default 10)
  -c NAME=VALUE         a server setting
  --time-budget TIME    fit all but the building of servers into this
  --clear-cache         remove the built servers, and stop

Other options go to spinbench, such as --json, --plot, --fail-if-slower,
--workers, --clients and --profile.  Workload options, such as --hold-ns
0,50,1000, take the place of the workloads that are chosen for the patch.
"""

import sys

from spintools import cache, choice, packages
from spintools.cluster import forget_connection_settings
from spintools.console import Failure, say, some_of
from spintools.intake.apply import apply_series
from spintools.intake.change import Change
from spintools.intake.series import read_series
from spintools.intake.tree import open_tree
from spintools.intake.uncommitted import working_tree_change
from spintools.patch_request import Request, read_request
from spintools.patch_run import PatchRun


def _read_change(request: Request) -> Change:
    if not request.arguments.has("--tree"):
        raise Failure("--tree is needed; try --help")
    packages.need_commands({"git": "git"})
    base = open_tree(request.arguments.last("--tree"), request.arguments.last("--base"))
    change = apply_series(base, read_series(request.patches)) if request.patches else working_tree_change(base)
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
    change = _read_change(request)
    if request.arguments.has("--show-diff"):
        sys.stdout.buffer.write(change.as_diff())
        if not change.files:
            say("the diff is empty: the patched tree is the same as the base")
        return 0
    forget_connection_settings()
    return PatchRun(request, change).carry_out()
