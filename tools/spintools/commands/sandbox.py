"""Usage: tools/sandbox [-c NAME=VALUE]... [COMMAND [ARGUMENT...]]

Builds the extension, starts a throw-away cluster in which it is already created,
runs COMMAND (psql by default) against that cluster, and removes everything.

  -c NAME=VALUE  a server setting
  PG_CONFIG      the PostgreSQL to use; it is only read
  CUSTOM_LOCK    a header with your own lock
  CUSTOM_PATH    a C file with your own paths
"""

from spintools import EXTENSION
from spintools.servers.cluster import check_setting, start_sandbox
from spintools.system.arguments import only_own_options
from spintools.system.console import say
from spintools.system.processes import run_in_front


def main(words: list[str]) -> int:
    # Our options end at the command, which may have a -c of its own.
    end = 0
    while end < len(words) and words[end].startswith("-") and words[end] != "--":
        end += 2 if words[end] == "-c" else 1
    arguments = only_own_options(words[:end], __doc__, ["-c"])
    command = words[end + 1 :] if words[end : end + 1] == ["--"] else words[end:]
    start_sandbox([check_setting(setting) for setting in arguments.all("-c")])
    say(f"the cluster is up, and its database postgres already has the extension {EXTENSION}")
    return run_in_front(command or ["psql"])
