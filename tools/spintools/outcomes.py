"""The two ends of tools/patch that have no rows.  client/report/text_report.c prints their files in the same way."""

import contextlib
import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable, Optional

from spintools.console import EXIT_ERROR, Failure, printable, without_paths

_OF_THE_MACHINE = re.compile("No space|disk is full|MB free|huge pages|Cannot allocate|by signal 9|administrator")


class NothingToMeasure(Exception):
    """Its text says why."""


class Broken(Exception):
    """A patched server has failed at something that the base's does."""

    def __init__(self, side: str, row: str, what: str, log: str) -> None:
        super().__init__(what)
        self.facts = {"side": side, "row": row, "what": what}
        self.log = [without_paths(re.sub(r"^.*?\[\d+\] ", "", line)) for line in log.splitlines()]


def _telling_part(log: str) -> str:
    """From the first crash on, or else the end."""
    crash = re.search(r"(?m)^.*(terminated by signal|PANIC:|TRAP:)", log)
    return "\n".join(log[crash.start() :].splitlines()[:8] if crash else log.splitlines()[-8:])


@contextlib.contextmanager
def blaming(side: str, row: str, log: Callable[[], str]) -> Iterator[None]:
    """Takes a failure within for the patch's fault, unless the machine lacks something or the server was ended."""
    try:
        yield
    except Failure as failure:
        what, _, output = str(failure).partition(":\n")
        server_log = log()
        if _OF_THE_MACHINE.search(str(failure) + _telling_part(server_log)):
            raise
        if "terminated by signal" in server_log + output:
            what = "the server crashed"
        elif server_log and output:
            what = re.sub(r"^ERROR: +", "", output.splitlines()[0])
        raise Broken(side, row, what, _telling_part(server_log or output)) from None


def _report(lines: list[str], content: dict[str, Any], json_file: Optional[str]) -> None:
    if json_file:
        result = {"format": "spinbench", "format_version": 1, "sections": [], **content}
        Path(json_file).write_text(json.dumps(result, indent=1) + "\n")
    for line in lines:
        lead = re.match(r" +|[A-Z][\w ]{1,13}: |", line)
        indent = " " * len(lead[0] if lead else "")
        print(textwrap.fill(printable(line), 78, subsequent_indent=indent, break_on_hyphens=False))


def report_nothing(reason: str, about: dict[str, str], json_file: Optional[str]) -> int:
    about = {name: printable(text) for name, text in about.items()}
    lines = ["Nothing was measured.", *(f"{name}: {text}" for name, text in about.items()), reason]
    _report(lines, {"complete": True, "patch": about, "not_measured": printable(reason)}, json_file)
    return 0


def report_broken(broken: Broken, about: dict[str, str], json_file: Optional[str]) -> int:
    about = {name: printable(text) for name, text in about.items()}
    facts, log = {name: printable(text) for name, text in broken.facts.items()}, list(map(printable, broken.log))
    lines = [f"BROKEN: {facts['side']} breaks the server, so there are no rates.", f"Row: {facts['row']}"]
    lines += [f"What happened: {facts['what']}", *(f"{name}: {text}" for name, text in about.items())]
    lines += ["", "The server's log", *(f"  {line}" for line in log)] if log else []
    _report(lines, {"complete": False, "patch": about, "broken": facts, "server_log": log}, json_file)
    return EXIT_ERROR
