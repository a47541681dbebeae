"""All sides must go through the same harness, so what it cannot use on one side, it does without on all.

The facts are those that tools/build-facts finds of a server's spinlock API.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Callable

from spintools.build.module import ModuleBuild
from spintools.system.console import as_text
from spintools.system.processes import capture, have


def facts_in(header: Path) -> set[str]:
    return set(re.findall(r"#define (\w+) 1\n", header.read_text()))


def forgone_facts(facts: Sequence[set[str]], getters: Callable[[], Sequence[object]]) -> list[str]:
    """ "getters" gives each side's code of update_spins_per_delay(), through which the harness reads that value."""
    forgone = [name for name in ("HAVE_S_LOCK_CALL", "HAVE_SPINS_PER_DELAY") if len({name in own for own in facts}) > 1]
    if all("HAVE_SPINS_PER_DELAY" in own for own in facts) and len(set(getters())) > 1:
        forgone.append("HAVE_SPINS_PER_DELAY")
    return forgone


def _installed_getter(build: ModuleBuild) -> object:
    """Its instructions with their constants, and without addresses.  If those are unknown, it equals no other's."""
    server = build.installation.folder("bindir") / "postgres"
    command = ["objdump", "--no-show-raw-insn", "--disassemble=update_spins_per_delay", str(server)]
    lines = re.findall(r"(?m):\t(.*)", as_text(capture(command).stdout)) if have("objdump") else []
    return tuple(" ".join(re.findall(r"^\S+|[$#]-?\w+(?!\w*\])", line)) for line in lines) or server.resolve()


def levelled_builds(builds: Sequence[ModuleBuild]) -> list[ModuleBuild]:
    """For installed servers.  One for which the extension does not build has no facts, and no harness."""
    with_facts = [build for build in builds if (build.folder / "build_facts.h").exists()]
    facts = [facts_in(build.folder / "build_facts.h") for build in with_facts]
    forgone = forgone_facts(facts, lambda: [_installed_getter(build) for build in with_facts])
    return [build.copy(f"FORGONE_FACTS={' '.join(forgone)}") if forgone else build for build in builds]
