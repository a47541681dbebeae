"""A script's start and end: signals, errors and the exit status."""

import contextlib
import os
import runpy
import signal
import sys
import traceback
from typing import Callable

from spintools import PROJECT
from spintools.system import console, scratch

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _leave(number: int, _frame: object) -> None:
    for each in ENDING_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    sys.exit(console.EXIT_INTERRUPTED if number == signal.SIGINT else console.EXIT_TERMINATED)


def _status_of(main: Callable[[], int]) -> int:
    try:
        status = main()
        sys.stdout.flush()
        return status
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else console.EXIT_ERROR
    except (console.Failure, OSError) as error:
        console.say(f"error: {error}")
    except Exception:
        # Python's own status for this would be 1, which means "slower".
        console.say(f"error: this is a fault in the tool:\n{traceback.format_exc()}")
    return console.EXIT_ERROR


def run_script(script: str, arguments: list[str]) -> None:
    """Calls the script's main(arguments), removes all that it made, and exits."""
    path = PROJECT / script
    console.tool_name = path.stem
    sys.path.append(str(path.parent))
    os.umask(0o022)

    # These would change where "cd" leads in a Makefile, and which repository git reads.
    for name in [name for name in os.environ if name == "CDPATH" or name.startswith("GIT_")]:
        del os.environ[name]

    # Under nohup, SIGHUP stays ignored.
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _leave)

    status = _status_of(lambda: int(runpy.run_path(str(path))["main"](arguments)))
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    scratch.remove_own()
    with contextlib.suppress(OSError):
        sys.stdout.flush()

    # Threads may still wait for programs that we have just ended.
    os._exit(status)
