"""The time that a tool has spent of its budget."""

import contextlib
import time
from collections.abc import Iterator


class Stopwatch:
    def __init__(self) -> None:
        self._began_at = time.monotonic()

    def seconds(self) -> float:
        return time.monotonic() - self._began_at

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        """For what the budget does not cover, such as building."""
        spent = self.seconds()
        yield
        self._began_at = time.monotonic() - spent
