"""The change that a working tree holds.

We read the files ourselves.  git diff would refresh the user's index, and what it shows depends on settings.
"""

import os
import re
from pathlib import PurePosixPath
from typing import Optional

from spintools.intake.change import Change
from spintools.intake.tree import EXECUTABLE, LINK, REGULAR, Commit, File, Tree, blob_name, read_file
from spintools.system.console import Failure, some_of


def _listed(base: Commit, *options: str) -> list[str]:
    listing = base.ask_users_git("-c", "core.fsmonitor=", "ls-files", "-z", *options)
    return [os.fsdecode(name) for name in listing.split(b"\0")[:-1]]


def _take_if_changed(change: Change, base: Commit, path: str) -> None:
    file = read_file(base.folder / path)
    mode, name = base.entries.get(path, (file.mode if file else 0, ""))
    if file and blob_name(file.content, base.algorithm) == name:
        return

    # core.autocrlf checks text out with CRLF, and some file systems keep no modes.
    old = base.read(path)
    if file and b"\0" not in file.content and not (old and b"\r\n" in old.content):
        file = File(file.content.replace(b"\r\n", b"\n"), file.mode if LINK in (mode, file.mode) else mode)
    change.put(path, file)


def _mentions(file: Optional[File], path: str) -> bool:
    """As an #include or a Makefile would: by its name, by its object's, or by its folder's."""
    name = PurePosixPath(path)
    words = [name.parent.name] if name.name == "Makefile" else [name.name, f"{name.stem}.o", f"{name.stem}.c"]
    pattern = rb"(?<![\w.-])(%s)(?![\w.-])" % b"|".join(re.escape(os.fsencode(word)) for word in words)
    return bool(file and name.suffix != ".patch" and re.search(pattern, file.content))


def _take_used_files(change: Change, base: Commit, untracked: list[str]) -> None:
    def is_used(path: str) -> bool:
        return any(_mentions(file, path) for file in change.files.values())

    untracked = [path for path in untracked if not re.search(r"\.(orig|rej|patch|diff|bak|swp)$|~$", path)]
    while used := list(filter(is_used, untracked)):
        for path in used:
            untracked.remove(path)
            _take_if_changed(change, base, path)
    if unused := [path for path in untracked if path.endswith((".c", ".h", "Makefile.custom"))]:
        change.left_out.append(f"{some_of(unused)}, which git does not track and the change does not mention")


def working_tree_change(base: Tree) -> Change:
    if not isinstance(base, Commit):
        raise Failure(f"{base.folder} is no git repository, so it has no uncommitted changes; name a patch")
    if base.ask_users_git("rev-parse", "--is-inside-work-tree").strip() != b"true":
        raise Failure(f"{base.folder} is a bare repository; name a patch")
    change = Change(base, sources=["the tree's changes against the base, committed or not"])
    states = {entry[2:]: entry[0] for entry in _listed(base, "-t")}
    if conflicts := [path for path, state in states.items() if state == "M"]:
        raise Failure(f"{some_of(conflicts)} has a conflict that is not resolved")

    in_base = [path for path, (mode, _) in base.entries.items() if mode in (REGULAR, EXECUTABLE, LINK)]
    for path in {*in_base, *states}:
        # A sparse checkout lacks files that are not deleted.
        if states.get(path) != "S" or (base.folder / path).exists():
            _take_if_changed(change, base, path)
    untracked = _listed(base, "--others", "--exclude-per-directory=.gitignore", "src", "contrib", "config")
    _take_used_files(change, base, [path for path in untracked if path not in base.entries])
    return change
