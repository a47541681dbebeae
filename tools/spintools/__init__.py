"""The programs in tools/.  They find facts and prepare servers; spinbench decides, measures and reports.

Each folder uses only those after it: commands, servers, analyse, build, intake, system.
"""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
EXTENSION = "test_spinlock_contention"
