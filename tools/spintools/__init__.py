"""The programs in tools/.  They prepare sources, builds and clusters; spinbench measures and reports."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
EXTENSION = "test_spinlock_contention"
