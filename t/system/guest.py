"""Boots an emulated machine of 48 CPUs in 2 sockets and 2 NUMA nodes, with SMT, and runs in_guest.py in it.

Counts and placement are real there; times are not.
"""

import os
import shlex
import shutil
from pathlib import Path

from spintools.build.installation import find_postgres
from spintools.build.module import fresh_build
from spintools.system import cache, packages, scratch
from spintools.system.processes import answer, run
from spintools.system.suites import run_showing

# In the order in which they need each other.
MODULES = (
    "virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p"
)

# The guest sees the host's files read-only, and writes only to memory.
INIT = f"""#!/busybox sh
for module in {MODULES}; do /busybox insmod /$module.ko; done
/busybox mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
/busybox mount -t proc proc /host/proc
/busybox mount -t sysfs sysfs /host/sys
/busybox mount -t devtmpfs dev /host/dev
/busybox mkdir /host/dev/shm
/busybox ln -s /proc/self/fd /host/dev/fd
/busybox mount -t tmpfs shm /host/dev/shm
/busybox mount -t tmpfs run /host/run
/busybox chmod 1777 /host/run
/busybox chroot /host /usr/bin/env -i PATH=/usr/bin:/bin TMPDIR=/run PAGER=cat %s
/busybox poweroff -f
"""

MACHINE = """qemu-system-x86_64 -accel tcg,thread=single -cpu Nehalem,vendor=GenuineIntel -m 4G
    -smp 48,sockets=2,cores=12,threads=2
    -object memory-backend-ram,id=m0,size=2G -numa node,nodeid=0,cpus=0-23,memdev=m0
    -object memory-backend-ram,id=m1,size=2G -numa node,nodeid=1,cpus=24-47,memdev=m1
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap
    -append 'console=ttyS0 loglevel=0 panic=-1 mitigations=off'
    -nic none -display none -monitor none -serial stdio -no-reboot"""


def unpacked_kernel() -> Path:
    """Debian's kernel is only unpacked, so the host's boot is left alone."""
    folder = cache.folder() / "kernel"
    if not (folder / "complete").exists():
        apt = packages.PrivateApt()
        apt.call("apt-get", "download", apt.first_dependency("linux-image-amd64"), "busybox-static")
        apt.unpack_downloads(folder)
        (folder / "complete").touch()
    return folder


def make_initramfs(kernel: Path, command: list[str]) -> Path:
    root = scratch.new_folder("initramfs")
    (root / "host").mkdir()
    shutil.copy(next(kernel.rglob("bin/busybox")), root)
    for module in MODULES.split():
        shutil.copy(next(kernel.rglob(f"{module}.ko")), root)
    (root / "init").write_text(INIT % shlex.join(command))
    (root / "init").chmod(0o755)
    archive = scratch.folder() / "initramfs.cpio"
    archive.write_bytes(
        answer(["./busybox", "cpio", "-o", "-H", "newc"], "\n".join(os.listdir(root)).encode(), cwd=root)
    )
    return archive


def main(parts: list[str]) -> int:
    packages.need_commands({"qemu-system-x86_64": "qemu-system-x86", "lscpu": "util-linux"})
    kernel = unpacked_kernel()

    # Compiling would take the guest many minutes.
    build, staged = fresh_build(find_postgres()), scratch.new_folder("staged")
    run(build.make("install", f"DESTDIR={staged}"))
    variables = [
        f"PG_CONFIG={build.installation.pg_config}",
        f"STAGED={staged}",
    ]
    initramfs = make_initramfs(kernel, [*variables, f"{build.folder}/tools/launch", "t/system/in_guest.py", *parts])
    boot = ["-kernel", next(kernel.glob("boot/vmlinuz-*")), "-initrd", initramfs]
    return run_showing(["timeout", "1800", *shlex.split(MACHINE), *boot], lambda line: line.replace("\r", ""))[0]
