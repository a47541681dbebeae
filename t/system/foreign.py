"""Debian's PostgreSQL for another CPU, whose programs run under qemu-user."""

import os
from unittest import mock

from spintools.build.installation import Installation
from spintools.build.toolchain import CPUS, Toolchain
from spintools.system import cache, packages


class ForeignPostgres:
    def __init__(self, cpu: str) -> None:
        triple, debian_name = CPUS[cpu][:2] if cpu in CPUS else (f"{cpu}-linux-gnu", cpu)
        self.toolchain = Toolchain(triple)
        packages.need_packages("qemu-user", f"gcc-{triple}", f"libc6-dev-{debian_name}-cross")
        entry = cache.Entry("foreign", cache.short_hash(cpu))
        self.root = entry.path / "root"
        self.programs = self.root / "usr/lib/postgresql/15/bin"
        self.variables = {"QEMU_LD_PREFIX": str(self.root), "PG_LDFLAGS": "-Wl,--allow-shlib-undefined"}
        with entry.filling(f"PostgreSQL for {cpu}"):
            if not entry.is_complete():
                apt = packages.PrivateApt(f"APT::Architecture={debian_name}", f"APT::Architectures={debian_name}")
                wanted = ["--download-only", "--no-install-recommends", "postgresql-15", "libpq-dev"]
                apt.call("apt-get", "install", "-y", *wanted)
                apt.call("apt-get", "download", "postgresql-server-dev-15")
                apt.unpack_downloads(self.root)
                with mock.patch.dict(os.environ, self.variables):
                    self.toolchain.make_runnable(self.programs)
                entry.complete()
        self.installation = Installation(self.programs / "pg_config")
