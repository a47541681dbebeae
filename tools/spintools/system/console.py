"""Messages for the user, who reads them on standard error."""

import contextlib
import re
import sys

# These are spinbench's too.  To git bisect, 1 and 125 are verdicts, so no error may end with those.
EXIT_INTERRUPTED = 130
EXIT_TERMINATED = 143
EXIT_ERROR = 255

tool_name = "tools"


class Failure(Exception):
    """An error whose message names the cause in the user's terms."""


def as_text(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def printable(text: str) -> str:
    """Replaces control characters, and bytes of a file's name that are not UTF-8."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def say(message: str) -> None:
    # A closed pipe or a full disk must not keep us from cleaning up.
    with contextlib.suppress(OSError):
        print(f"{tool_name}: {printable(message)}", file=sys.stderr, flush=True)


def without_paths(text: str) -> str:
    """For what goes into a report, which is public: a path may name a user."""
    return re.sub(r"/[^ :,]*/[^ :,]*", "...", text)


def some_of(names: list[str], most: int = 8) -> str:
    shown = names[:most] + [f"{len(names) - most} other{'s' * (len(names) > most + 1)}"] * (len(names) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
