"""Runs git such that none of the user's settings can change what it does."""

import os
import subprocess
from typing import Any

from spintools.system import scratch
from spintools.system.processes import Word, capture


def _unconfigured() -> dict[str, str]:
    nowhere = str(scratch.folder())
    own = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": nowhere}
    return {"PATH": os.environ.get("PATH", os.defpath), "HOME": nowhere, "LC_ALL": "C", **own}


def plain_git(*arguments: Word, given: bytes = b"", **options: Any) -> "subprocess.CompletedProcess[bytes]":
    return capture(["git", *arguments], given, env=_unconfigured(), **{"cwd": scratch.folder(), **options})
