"""The check of the ordering, on each of our locks and on locks with a barrier taken out."""

import functools
from pathlib import Path

from checks import Checks

from spintools import PROJECT
from spintools.analyse import probes
from spintools.analyse.cpus import examine_own_lock
from spintools.analyse.ordering import compare, outcomes_of
from spintools.build.installation import find_postgres
from spintools.build.module import build_for_sandbox
from spintools.build.toolchain import CPUS, Toolchain, toolchain_for
from spintools.system import scratch
from spintools.system.processes import in_parallel, run

BARRIER = "__sync_synchronize()"


def weakened(order: str) -> Path:
    header = scratch.folder() / f"c11_without_{order}.h"
    header.write_text((PROJECT / "src/locks/c11.h").read_text().replace(f"_order_{order}", "_order_relaxed"))
    return header


def findings_for(toolchain: Toolchain, operation: str) -> set[str]:
    """The kinds of what is found of an operation that promises a full barrier."""
    source = scratch.new_folder("full") / "full.c"
    source.write_text(
        f'#include "probe.h"\n#define word (*(volatile int *) probe_shared)\nPROBE(full, it, {operation})\n'
        "int main(void) { run_probe(full__it); return 0; }\n"
    )
    run([*toolchain.compiler(), "-O2", f"-I{probes.SOURCES}", "-c", source, "-o", source.with_suffix(".o")])
    outcomes = outcomes_of(probes.link(toolchain, [source.with_suffix(".o")]), next(iter(toolchain.models().values())))
    return {finding.kind for finding in compare({}, outcomes)}


def main(_words: list[str]) -> int:
    checks, build = Checks(), build_for_sandbox(find_postgres())
    kinds = (
        line[10:-1] for line in (PROJECT / "src/locks/list.h").read_text().splitlines() if line[:10] == "LOCK_KIND("
    )
    ours = [*(PROJECT / f"src/locks/{kind}.h" for kind in kinds), *PROJECT.glob("examples/*.h")]
    checks.check("there are locks to check", len(ours) > 20)
    on_weak_cpus = {weakened("acquire"): "its read before a later", weakened("release"): "before its write"}

    def check(toolchain: Toolchain, header: Path) -> None:
        notes, name = examine_own_lock(header, toolchain, build), f"{toolchain.architecture}: {header.name}"
        if lost := {PROJECT / "src/locks/broken.h": "its read before a later", **on_weak_cpus}.get(header):
            checks.check(f"{name} is broken", any(it.kind == "broken" and lost in it.text for it in notes), notes)
        else:
            summary = "takes no lock" if header.stem in ("lwlock", "atomic", "none") else "ordering holds"
            checks.check(f"{name}: {summary}", len(notes) == 1 and summary in notes[0].text, notes)

    for name in CPUS:
        toolchain = toolchain_for(name)
        toolchain.need_all()
        for access, barrier_before, barrier_after in (
            ("word = 1", 1, 0),
            ("probe_result = word", 0, 1),
            ("word = 1", 1, 1),
        ):
            operation = "; ".join([*[BARRIER] * barrier_before, access, *[BARRIER] * barrier_after])
            kinds = findings_for(toolchain, operation)
            checks.check(
                f"{name}: {operation}", kinds == (set() if barrier_before == barrier_after else {"broken"}), kinds
            )
        in_parallel(functools.partial(check, toolchain), ours + list(on_weak_cpus) * (name != "x86_64"))

    command = [PROJECT / "tools/bench", "compare", "s_lock", "custom"]
    checks.exits(
        "tools/bench, with a lock that has no release", 255, command, {"CUSTOM_LOCK": str(weakened("release"))}
    )
    checks.says("times nothing", "BROKEN: the lock is wrong on aarch64.* ppc64le.* lost in lock_release")
    return checks.finish()
