"""Started by tools/launch.  Any Python 3 can read this file, so that an old one gets a clear message."""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.stderr.write("error: the tools need Python 3.9 or later, and python3 is " + sys.version.split()[0] + "\n")
    sys.exit(255)

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from spintools.system.lifetime import run_script

run_script(sys.argv[1], sys.argv[2:])
