"""The programs in tools/.  They decide what to measure and prepare the servers; spinbench measures and reports.

Each folder uses only those after it: commands, plan, servers, analyse, build, intake, system.
"""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
EXTENSION = "test_spinlock_contention"
