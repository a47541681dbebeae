"""What the benchmarks share: each has named parts, and runs those that are asked for."""

from collections.abc import Mapping
from typing import Callable, Optional, TypeVar

from spintools import PROJECT
from spintools.system.arguments import only_own_options
from spintools.system.console import Failure
from spintools.system.processes import run

Setting = TypeVar("Setting")

_PATHS = "SELECT 'paths: ' || string_agg(name, ' ') FROM spinlock_path_details() WHERE NOT takes_argument"


def built_in_paths() -> list[str]:
    return run([PROJECT / "tools/sandbox", "psql", "-XAtc", _PATHS]).partition("paths:")[2].split()


def run_parts(
    words: list[str],
    help_text: Optional[str],
    parts: Mapping[str, Callable[[Setting], None]],
    set_up: Callable[[], Setting],
) -> int:
    names = only_own_options(words, help_text).others or list(parts)
    for name in names:
        if name not in parts:
            raise Failure(f'unknown part "{name}"; try --help')
    setting = set_up()
    for name in names:
        print(f"== {name}", flush=True)
        parts[name](setting)
    return 0
