"""Usage: tools/launch t/system/fuzz.py [SEED...]

Fuzzes the parsers with libFuzzer under ASan and UBSan.  A seed always gives the same inputs, so a
failure can be repeated.  To search further, give more seeds than the default, which is 1.
"""

import os

from spintools import PROJECT
from spintools.build.installation import find_postgres
from spintools.build.module import fresh_build
from spintools.system import packages, scratch
from spintools.system.processes import Command, run
from spintools.system.suites import Tally

OTHER_INPUTS = [
    "0,2-5",
    "operations=1 elapsed_ns=2 17=3 ",
    "1.5min",
    "/0::/a/b\n3:cpu,cpuacct:/\ncpu0 1 2 3 4 5 6 7 8\nmodel name\t: x\nnr_throttled 1\n",
    "/0-ffffffffffffffff r\nKernelPageSize: 4 kB\nRss: 1\nShmemPmdMapped: 1\n",
    "/150000 100000 [a] preempt=b\n",
]

# Nothing is freed, so these runs take about 1 GB.  Compared values would bring in addresses, which vary.
OPTIONS = ["-runs=30000", "-use_cmp=0", "-detect_leaks=0", "-rss_limit_mb=0"]


def main(words: list[str]) -> int:
    tally = Tally()
    packages.need_commands({"clang": "clang"})
    packages.need_packages("libclang-rt-dev")
    build = fresh_build(find_postgres())
    run(build.make("t/unit/fuzz"), "the fuzzer does not build")
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"

    results = [file.read_text() for file in sorted(PROJECT.glob("t/fixtures/*/*.json"))]
    for name, texts in {"results": results, "others": OTHER_INPUTS}.items():
        folder = scratch.new_folder(name)
        files = [folder / str(number) for number in range(len(texts))]
        for file, text in zip(files, texts):
            file.write_text(text)
        inputs = f"-seed_inputs={','.join(file.name for file in files)}"
        for seed in words or ["1"]:
            command: Command = [build.folder / "t/unit/fuzz", *OPTIONS, f"-seed={seed}", inputs]
            tally.check_runs(f"fuzz {name}, seed {seed}", command, cwd=folder)
    return tally.finish()
