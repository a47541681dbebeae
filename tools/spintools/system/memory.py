"""Findings that are kept beside a build, and go when that does."""

import contextlib
import functools
import os
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, TypeVar, cast

from spintools import PROJECT
from spintools.system import cache

Finding = TypeVar("Finding")


@functools.cache
def _version_of_the_tools() -> str:
    patterns = ("tools/**/*.py", "trace/**/*.[ch]", "src/**/*.[ch]", "client/**/*.[ch]", "*.c", "*.sql")
    return cache.short_hash([file.read_bytes() for pattern in patterns for file in sorted(PROJECT.glob(pattern))])


@dataclass(frozen=True)
class Memory:
    entry: Optional[Path] = None  # of the cache; with none, nothing is kept
    circumstances: object = None  # all that the findings depend on, beside the build and the question

    def recall(self, question: object, find: Callable[[], Finding]) -> Finding:
        if self.entry is None:
            return find()
        file = self.entry / f"finding-{cache.short_hash(_version_of_the_tools(), self.circumstances, question)}"
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            return cast(Finding, pickle.loads(file.read_bytes()))
        finding, new = find(), file.with_suffix(f".{os.getpid()}.{threading.get_ident()}")
        new.write_bytes(pickle.dumps(finding))
        new.rename(file)
        return finding
