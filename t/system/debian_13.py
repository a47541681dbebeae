"""Counts on a bare Debian 13, whose qemu-user takes no plugins, in a root that debootstrap makes."""

import os
import re
import shutil
from pathlib import Path

from checks import Checks

from spintools import PROJECT
from spintools.system import scratch
from spintools.system.processes import Word, run

# Its mounts go with it.
_ENTER = 'for each in proc dev sys; do mount --rbind "/$each" "$0/$each" || exit; done; exec chroot "$0" "$@"'


def own_mirror() -> str:
    """Where this machine gets Debian's packages."""
    targets = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"])
    return str(re.findall(r"\S+", targets)[0])


def main(_words: list[str]) -> int:
    checks, root = Checks(), scratch.new_folder("debian")
    run(
        ["unshare", "--mount", "debootstrap", "--variant=minbase", "--include=python3", "trixie", root, own_mirror()],
        "debootstrap failed",
    )
    run(["git", "clone", "-q", f"file://{PROJECT}", root / "clone"])
    (root / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
    shutil.copy(Path("/etc/hosts"), root / "etc")
    proxies = [f"{name}={value}" for name, value in os.environ.items() if name.lower().endswith("_proxy")]

    def bench(*words: str) -> list[Word]:
        bare = ["env", "-i", "PATH=/usr/sbin:/usr/bin", *proxies]
        return ["unshare", "--mount", "sh", "-c", _ENTER, root, *bare, "/clone/tools/bench", *words]

    checks.exits("timing", 0, bench("run", "--duration=10ms"))
    checks.lacks("does not wait for QEMU", "qemu")
    checks.exits("counting", 0, bench("counts", "s_lock", "--traced-workers=4"))
    checks.says("builds one, and says how long that takes", "building a qemu-x86_64 that takes plugins.* 2 minutes")
    checks.says("and has counts", r"counted instructions atomics.* s_lock \d+ 1 ")
    checks.exits("simulating", 0, bench("simulate", "lwlock", "--simulate=4"))
    checks.lacks("builds nothing again", "building")
    return checks.finish()
