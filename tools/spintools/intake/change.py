"""How the source that is to be measured differs from the base."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from spintools.intake.git import plain_git
from spintools.intake.tree import File, Tree
from spintools.system import cache, scratch
from spintools.system.console import Failure, as_text


@dataclass
class Change:
    base: Tree
    files: dict[str, Optional[File]] = field(default_factory=dict)  # only those that differ; None if deleted
    sources: list[str] = field(default_factory=list)  # a line for each patch, for the report
    left_out: list[str] = field(default_factory=list)  # what came with the patches, and why it is not used

    def read(self, path: str) -> Optional[File]:
        return self.files[path] if path in self.files else self.base.read(path)

    def has(self, path: str) -> bool:
        return self.base.has(path) or any(f"{other}/".startswith(f"{path}/") for other in self.files)

    def put(self, path: str, file: Optional[File]) -> None:
        self.files[path] = file
        if file == self.base.read(path):
            del self.files[path]

    def paths(self) -> list[str]:
        return sorted(self.files)

    def identity(self) -> str:
        return cache.short_hash([(path, self.files[path]) for path in self.paths()])

    def write_into(self, folder: Path) -> None:
        """Turns a copy of the base into the patched source."""
        for path in sorted(self.files, key=lambda path: self.files[path] is not None):
            if not (folder / path).parent.resolve().is_relative_to(folder.resolve()):
                raise Failure(f"{path} leads out of the tree through a link")
            if file := self.files[path]:
                file.write(folder / path)
            else:
                (folder / path).unlink(missing_ok=True)

    def as_diff(self) -> bytes:
        folder = scratch.new_folder("diff")
        for side, files in (("a", {path: self.base.read(path) for path in self.files}), ("b", self.files)):
            (folder / side).mkdir()
            Change(self.base, files).write_into(folder / side)
        result = plain_git("diff", "--no-index", "--no-prefix", "--no-renames", "--binary", "a", "b", cwd=folder)
        if result.returncode > 1 or result.stderr:
            raise Failure(f"git diff failed: {as_text(result.stderr)}")

        # For a file that only one side has, git names that side twice.
        return re.sub(rb'(?m)^diff --git ("?)([ab])/(.*) \1\2/\3$', rb"diff --git \1a/\3 \1b/\3", result.stdout)
