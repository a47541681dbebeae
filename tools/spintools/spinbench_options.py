"""Checks the options that tools/patch passes on.

spinbench is built only after the servers, which is too late to hear of a typing error.  t/tools/ holds this list
against spinbench's own help and refusals.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Callable

from spintools import packages, scratch
from spintools.arguments import TRUTHS, Arguments, number, seconds, whole_number
from spintools.console import Failure, as_text
from spintools.processes import capture, have, telling_lines

Check = Callable[[str, str], object]


def _anything(_name: str, _text: str) -> None:
    pass


def _between(least: float, most: float, read: Callable[[str, str, float, float], float] = whole_number) -> Check:
    return lambda name, text: read(name, text, least, most)


def _list_of(check: Check) -> Check:
    def check_each(name: str, text: str) -> None:
        if re.search(r",0\d", text):
            raise Failure(f"{name}: a comma separates a list's values, so write numbers without one")
        for item in text.split(","):
            check(name, item)

    return check_each


def _one_of(*choices: str) -> Check:
    def check(name: str, text: str) -> None:
        if text.strip().lower() not in choices:
            raise Failure(f'{name} must be one of {", ".join(choices)}, not "{text}"')

    return check


def _pin(name: str, text: str) -> None:
    orders = "none|spread|compact|by_cache|by_socket|across_sockets"
    if not re.fullmatch(rf"({orders}|\d+(-\d+)?(, *\d+(-\d+)?)*)(@node\d+)?", text.strip().lower()):
        raise Failure(f'{name} must be {orders.replace("|", ", ")} or a list of CPUs such as 0,2-5, not "{text}"')


def _utf8(name: str, text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        raise Failure(f"{name} is not valid UTF-8")


def _output_file(name: str, text: str) -> None:
    path = Path(text).resolve()
    if text[:1] in ("", "-") or (path.exists() and not path.is_file()):
        raise Failure(f'{name} must name a regular file, not "{text}"')
    if (
        not os.access(path.parent, os.W_OK)
        or not path.parent.is_dir()
        or (path.exists() and not os.access(path, os.W_OK))
    ):
        raise Failure(f"cannot write {text}")
    if name == "--plot" and path.suffix.lower() != ".svg":
        raise Failure("--plot writes SVG, so the file's name must end in .svg")


WORKLOAD: dict[str, Check] = {
    "--pattern": _one_of("tight", "pipelined", "ring"),
    "--hold-ns": _list_of(_between(0, 1e7)),
    "--think-ns": _list_of(_between(0, 1e7)),
    "--think-jitter-pct": _list_of(_between(0, 100, number)),
    "--loops-per-us": _list_of(_between(1, 1e5, number)),
    "--cache-lines": _list_of(_between(0, 64)),
    "--colocate": _one_of(*TRUTHS),
    "--locks": _list_of(_between(1, 1024)),
    "--shared-pct": _list_of(_between(0, 100, number)),
    "--queue-size": _list_of(_between(0, 2**30)),
    "--message": _utf8,
    "--batch": _list_of(_between(1, 65536)),
    "--pin": _pin,
    "--spins-per-delay": _list_of(_between(1, 1e6)),
    "--stall": _one_of("none", "yield", "sleep", "fault"),
    "--stall-every": _list_of(_between(1, 1e9)),
    "--stall-us": _list_of(_between(1, 1e4)),
    "--sample-waits": _one_of(*TRUTHS),
}
VALUED: dict[str, Check] = {
    **WORKLOAD,
    "--workers": _list_of(_between(1, 1024)),
    "--clients": _list_of(_between(1, 1e5)),
    "--duration": seconds,
    "--spread": seconds,
    "--precision": _between(0.01, 100, number),
    "--margin": _between(0, 100, number),
    "--confidence": _between(0.5, 0.9999, number),
    "--rounds": _between(2, 1e4),
    "--seed": _between(0, 1e14),
    "--label": _utf8,
    **dict.fromkeys(("--json", "--csv", "--plot"), _output_file),
    **dict.fromkeys(("--host", "--port", "--username"), _anything),
}
BARE = {
    **dict.fromkeys(("--colocate", "--sample-waits"), "on"),
    **dict.fromkeys(("--dry-run", "--fail-if-slower", "--profile", "--full", "--no-password", "--password"), ""),
}


def check_suits_paths(arguments: Arguments) -> None:
    for name in WORKLOAD.keys() - {"--think-ns", "--think-jitter-pct", "--loops-per-us", "--pin", "--sample-waits"}:
        if arguments.has(name):
            raise Failure(f"{name} means nothing for a path; leave it out, or name rows of a lock with --rows")


def _check_pgbench(words: Sequence[str]) -> None:
    for previous, word in zip(["", *words], words):
        if re.match(r"--(cl|ti|tr|init|ho|po|us|db|rat|ag)|-[ClnNrSv]*[cTtihpUR]", word):
            raise Failure(f"{word} cannot be passed to pgbench: spinbench sets the connection, clients, time and rate")
        named = re.fullmatch(r"(?:--file=|-f)(.+)", word)
        script = re.sub(r"@\d+$", "", word if previous in ("-f", "--file") else named[1] if named else "")
        if script and not os.access(script, os.R_OK):
            raise Failure(f"cannot read pgbench's script {script}")


def _check_perf() -> None:
    if not have("perf"):
        raise Failure("--profile needs perf on PATH (on Debian: linux-perf)")
    trial = capture(["perf", "record", "--event=cpu-clock:u", "--output", scratch.folder() / "perf.data", "true"])
    if trial.returncode != 0:
        raise Failure(
            "--profile needs permission for perf: be root, or set kernel.perf_event_paranoid to at most 2. "
            f"perf says:\n{telling_lines(as_text(trial.stderr))}"
        )


def checked_options(arguments: Arguments, with_pgbench: bool) -> list[str]:
    """Returns spinbench's part of the command line."""
    options = [(name, value) for name, value in arguments.options if name in VALUED or name in BARE]
    for name, value in options:
        VALUED.get(name, _anything)(name, value)
    outputs = [Path(arguments.last(name)).resolve() for name in ("--json", "--csv", "--plot") if arguments.has(name)]
    if len(set(outputs)) < len(outputs):
        raise Failure("an output file is named twice, and one use would overwrite the other")
    if arguments.has("--precision") and (arguments.has("--duration") or arguments.has("--rounds")):
        raise Failure("--precision sets each row's time itself; cap it with --time-budget, not --duration or --rounds")
    if arguments.has("--clients") and not with_pgbench:
        raise Failure("--clients goes with --pgbench, or with pgbench's options after --")
    _check_pgbench(arguments.after_dashes or [])
    if arguments.has("--plot"):
        packages.need_commands({"gnuplot": "gnuplot-nox"})
    if arguments.has("--profile"):
        _check_perf()
    return [f"{name}={value}" if name in VALUED else name for name, value in options] + arguments.rest()
