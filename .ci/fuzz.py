"""Fuzzes the parsers with libFuzzer under ASan and UBSan, for 15 seconds each or as many as are given."""

import os

from spintools import PROJECT
from spintools.build.installation import find_postgres
from spintools.build.module import fresh_build
from spintools.system import packages, scratch
from spintools.system.processes import run
from spintools.system.suites import Tally

OTHER_SEEDS = [
    "0,2-5",
    "operations=1 elapsed_ns=2 17=3 ",
    "1.5min",
    "/0::/a/b\n3:cpu,cpuacct:/\ncpu0 1 2 3 4 5 6 7 8\nmodel name\t: x\nnr_throttled 1\n",
    "/0-ffffffffffffffff r\nKernelPageSize: 4 kB\nRss: 1\nShmemPmdMapped: 1\n",
    "/150000 100000 [a] preempt=b\n",
]


def main(words: list[str]) -> int:
    tally = Tally()
    packages.need_commands({"clang": "clang"})
    packages.need_packages("libclang-rt-dev")
    build = fresh_build(find_postgres())
    run(build.make("t/unit/fuzz"), "the fuzzer does not build")
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"

    # Nothing is freed, so short-lived processes take turns.
    options = ["-seed=1", "-fork=1", "-ignore_ooms=0", "-ignore_timeouts=0", "-detect_leaks=0", "-rss_limit_mb=0"]
    options.append(f"-max_total_time={words[0] if words else 15}")
    results = [file.read_text() for file in PROJECT.glob("t/fixtures/*/*.json")]
    for name, seeds in {"results": results, "others": OTHER_SEEDS}.items():
        corpus = scratch.new_folder(name)
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_text(seed)
        tally.check_runs(f"fuzz {name}", [build.folder / "t/unit/fuzz", *options, corpus], cwd=scratch.folder())
    return tally.finish()
