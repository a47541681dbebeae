"""Which options a tool takes beside its own few: those of spinbench, and those that say what is to be measured."""

import functools
import sys
import textwrap
from dataclasses import dataclass
from typing import NoReturn, Optional

from spintools.plan import c_lists

WORKLOAD = "HELP_WORKLOAD"
FOR_THE_TOOLS = "tools"

_HEADINGS = {
    FOR_THE_TOOLS: "What to measure",
    "HELP_MEASURING": "Measuring",
    WORKLOAD: "Workload (compare and patch take lists of numbers, such as 0,50,1000)",
    "HELP_SERVERS": "Two servers",
    "HELP_OUTPUT": "Output",
}


@dataclass(frozen=True)
class Rule:
    """client/cli/option_list.h explains the fields."""

    name: str
    value_name: str
    commands: str
    meaning: str
    group: str = FOR_THE_TOOLS
    is_repeated: bool = True
    letter: str = ""
    if_bare: Optional[str] = None  # its value may be left out, and is then this

    def is_for(self, command: str) -> bool:
        """tools/ab takes all that "spinbench servers" does."""
        return not {command, "servers" if command == "ab" else command}.isdisjoint(self.commands.split())


_TRACING = "patch counts sharing"
_OF_THE_TOOLS = [
    Rule("rows", "NAME,...", "patch", "these rows, and not those chosen for the patch"),
    Rule("with", "FILE", "patch", "add a row: a file for psql, a script for pgbench, or FILE.c"),
    Rule("set-up", "FILE.sql", f"ab {_TRACING}", "load the tables of your own script for pgbench"),
    Rule(
        "pgbench",
        "RECIPE,...",
        _TRACING,
        "rows of pgbench: read-only and track-planning, or name those, pipelined, tpcb-like or connect",
        if_bare="read-only,track-planning",
    ),
    Rule("counts-only", "", "patch", "count and simulate, but time nothing"),
    Rule("traced-workers", "N", _TRACING, "workers whose cache lines are counted (default 16)"),
    Rule("simulate", "N,...", "patch simulate", "simulated CPUs, from 2 to 256, or none (default 8,96)"),
    Rule("two-servers", "", "patch", "build the patched server even if one would do"),
    Rule("instances", "N", "ab patch", "clusters for each side (16; pgbench: 12; tools/ab: 6)"),
    Rule("scale", "N", f"ab {_TRACING}", "of pgbench's tables (default: the CPUs, from 10 to 100)"),
]


@functools.cache
def all_rules() -> list[Rule]:
    listed = [
        Rule(name, value_name, commands, meaning, group, is_repeated == "true", letter)
        for name, letter, value_name, commands, is_repeated, group, meaning, *_ in c_lists.entries(
            "client/cli/option_list.h", "OPTION"
        )
        if group != "HELP_NONE"
    ]
    timing = next(rule.commands for rule in listed if rule.name == "duration") + " simulate"
    fields = [
        Rule(name.replace("_", "-"), "on|off", timing, meaning, WORKLOAD, if_bare="on")
        if kind == "BOOL"
        else Rule(name.replace("_", "-"), "N" if kind[-1].isdigit() else "TEXT", timing, meaning, WORKLOAD)
        for name, kind, *_, meaning in c_lists.entries("src/common/workload_fields.h", "WORKLOAD_FIELD")
    ]
    return [*_OF_THE_TOOLS, *listed, *fields]


def show_help(own_help: Optional[str], command: str) -> NoReturn:
    print((own_help or "").strip())
    for group, heading in _HEADINGS.items():
        rules = [rule for rule in all_rules() if rule.group == group and rule.is_for(command)]
        print(f"\n{heading}:\n" if rules else "", end="")
        for rule in rules:
            value = f"[={rule.value_name}]" if rule.if_bare else f"={rule.value_name}" if rule.value_name else ""
            lead = f"  {'--' + rule.name + value:27} "
            print(textwrap.fill(rule.meaning, 78, initial_indent=lead, subsequent_indent=" " * 30))
    print("\nErrors exit with status 255.")
    sys.exit(0)
