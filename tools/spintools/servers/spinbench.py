"""Hands spinbench a plan, whose keys client/plan/plan.h explains."""

import json
from collections.abc import Mapping
from pathlib import Path

from spintools.system import console, scratch


def spinbench_with(plan: Mapping[str, object], programs: Path, *words: str) -> list[str]:
    """Returns the command."""
    file = scratch.new_folder("plan") / "plan.json"
    text = json.dumps({"tool": f"tools/{console.tool_name}", **plan}, ensure_ascii=False)
    file.write_text(text, errors="replace")
    return [f"{programs}/spinbench", f"--plan={file}", *words]
