"""Asks make how it would build a file, so that we can build it again a little differently."""

import random
import shlex
from dataclasses import dataclass
from pathlib import Path

from spintools.console import Failure
from spintools.processes import Command, Word, run


@dataclass(frozen=True)
class Recipe:
    """A compiler's command, less its output file."""

    folder: Path
    words: tuple[str, ...]

    def link_shuffled(self, output: Path) -> None:
        """Links with the objects in a random order, which gives the same code another layout."""
        objects = [word for word in self.words if word.endswith(".o")]
        random.shuffle(objects)
        words = [objects.pop() if word.endswith(".o") else word for word in self.words]
        run([*words, "-o", output], f"{output.name} cannot be linked again", cwd=self.folder)

    def compiler(self) -> list[Word]:
        """The program and its flags, less the source and the tracking of dependencies."""
        end = self.words.index("-MMD") if "-MMD" in self.words else len(self.words)
        return [word for word in self.words[:end] if word != "-c" and not word.endswith(".c")]


def recipe_for(make: Command, folder: Path, target: str, changed: str) -> Recipe:
    """What make would run for the target if one of its inputs had changed."""
    printed = run([*make, "--dry-run", "--what-if", changed, target], f"make has no rule for {target}", cwd=folder)
    for line in printed.replace("\\\n", " ").splitlines():
        if f" -o {target} " in line + " ":
            words = shlex.split(line)
            place = words.index("-o")
            return Recipe(folder, (*words[:place], *words[place + 2 :]))
    raise Failure(f"make does not say how it builds {target} in {folder}")
