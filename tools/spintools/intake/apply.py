"""Applies a series to the base."""

import re
from pathlib import PurePosixPath
from typing import Optional

from spintools.intake.change import Change
from spintools.intake.diff import Damage, FileDiff, read_diffs
from spintools.intake.document import Document
from spintools.intake.git import plain_git
from spintools.intake.placement import AlreadyApplied, Misfit, apply_hunks
from spintools.intake.series import Series
from spintools.intake.tree import REGULAR, File, Tree, blob_name
from spintools.system import scratch
from spintools.system.console import Failure


def _path_in_tree(change: Change, diff: FileDiff) -> str:
    """Takes off whatever stands before the tree's own folders: "a/", "postgresql.orig/" or nothing."""
    names = [PurePosixPath(name).parts for name in (diff.new_name, diff.old_name) if name]
    tails = ["/".join(parts[start:]) for start in range(max(map(len, names))) for parts in names if parts[start:]]
    tails = [tail for tail in tails if not tail.startswith("/") and ".." not in tail.split("/")]

    # A bare name is not looked for at the top unless it was there, or src/x/Makefile would become Makefile.
    nested = [tail for tail in tails if "/" in tail and change.has(tail.partition("/")[0])]
    for tail in nested or (tails if len(names[0]) <= 2 or names[0][0] == "/" else []):
        if diff.old_name and change.read(tail):
            return tail
    if not nested and (diff.old_name or (len(names[0]) > 2 and names[0][0] not in ("a", "b"))):
        raise Misfit("there is no such file; the diff must be made from the top of the tree")
    return nested[0] if nested else "/".join(names[0][len(names[0]) > 1 :])


def _paths(change: Change, diff: FileDiff) -> tuple[Optional[str], Optional[str]]:
    for verb in ("rename", "copy"):
        if f"{verb} from" in diff.headers:
            return diff.headers[f"{verb} from"], diff.headers.get(f"{verb} to")
    path = _path_in_tree(change, diff)
    return diff.old_name and path, diff.new_name and path


def _merged(ours: bytes, original: bytes, theirs: bytes) -> bytes:
    folder = scratch.new_folder("merge")
    for name, content in (("ours", ours), ("original", original), ("theirs", theirs)):
        (folder / name).write_bytes(content)
    result = plain_git("merge-file", "-p", "ours", "original", "theirs", cwd=folder)
    if result.returncode != 0:
        raise Misfit("the lines that it changes have changed since it was made")
    if result.stdout == ours:
        raise AlreadyApplied("it is already applied")
    return result.stdout


def _with_binary(content: bytes, diff: FileDiff, payload: bytes) -> bytes:
    folder = scratch.new_folder("binary")
    if diff.old_name:
        (folder / "file").write_bytes(content)
    created = "" if diff.old_name else "new file mode 100644\n"
    header = f"diff --git a/file b/file\n{created}index {diff.headers.get('index', '').partition(' ')[0]}\n"
    if plain_git("apply", given=header.encode() + payload, cwd=folder).returncode != 0:
        raise Misfit("the binary file is not the one that the diff was made from, or the diff is damaged")
    return (folder / "file").read_bytes()


class _Applier:
    def __init__(self, change: Change) -> None:
        self.change = change

        # Files as the author had them after each patch, which the next patch was made from.
        self._authors_files: dict[str, bytes] = {}

    def _authors_file(self, diff: FileDiff, current: bytes) -> Optional[bytes]:
        name = diff.headers.get("index", "").partition("..")[0]
        if not re.fullmatch(r"[0-9a-f]{7,64}", name):
            return None
        known = {blob_name(current): current, **self._authors_files}
        return next((known[each] for each in known if each.startswith(name)), None) or self.change.base.blob(name)

    def _with_hunks(self, current: bytes, diff: FileDiff) -> bytes:
        """With the author's own file to go by, there is no guessing where a hunk belongs."""
        original = self._authors_file(diff, current)
        if original is None:
            return apply_hunks(current, diff.hunks)
        try:
            theirs = apply_hunks(original, diff.hunks, is_authors=True)
        except Misfit:
            return apply_hunks(current, diff.hunks)
        self._authors_files[blob_name(theirs)] = theirs
        return theirs if current == original else _merged(current, original, theirs)

    def _result(self, diff: FileDiff, old_path: Optional[str], new_path: Optional[str]) -> Optional[File]:
        old = self.change.read(old_path) if old_path else File(b"")
        existing = self.change.read(new_path) if new_path and new_path != old_path else None
        if old is None:
            is_done = new_path is None or existing is not None
            raise AlreadyApplied("it is already gone") if is_done else Misfit("there is no such file")
        if new_path is None and not diff.hunks:
            return None
        content = _with_binary(old.content, diff, diff.binary) if diff.binary else old.content
        content = self._with_hunks(content, diff) if diff.hunks else content
        if existing is not None:
            raise (AlreadyApplied if existing.content == content else Misfit)("the file is already there")
        if new_path is None and content:
            raise Misfit("the file that it deletes has more in it")
        mode = diff.headers.get("new mode") or diff.headers.get("new file mode") or ""
        return (
            File(content, int(mode, 8) if re.fullmatch("1[02]0[0-7]{3}", mode) else old.mode or REGULAR)
            if new_path
            else None
        )

    def _outcome(self, diff: FileDiff) -> dict[str, Optional[File]]:
        old_path, new_path = _paths(self.change, diff)
        for path in filter(None, (old_path, new_path)):
            if path.startswith("/") or {"..", ".git"} & set(path.split("/")):
                raise Misfit("the name leads out of the source tree")
        if diff.binary == b"" and new_path:
            if not new_path.startswith("doc/"):
                raise Misfit("the diff lacks this binary file's content; git diff --binary includes it")
            self.change.left_out.append(f"{new_path}, whose content is not in the diff")
            return {}
        outcome = {new_path or old_path or "": self._result(diff, old_path, new_path)}
        return {**outcome, old_path: None} if old_path and "rename from" in diff.headers else outcome

    def apply(self, patch: Document) -> None:
        try:
            diffs = read_diffs(patch.text, patch.is_commit or patch.title() != patch.subject)
        except Damage as damage:
            raise Failure(f"{patch.name} is damaged at line {patch.first_line + damage.line}: {damage}") from damage
        if not diffs:
            raise Failure(f"{patch.label()} holds no diff outside its message")

        # A copy is of the file as it was before this patch.
        misfits = []
        for diff in sorted(diffs, key=lambda diff: "copy from" not in diff.headers):
            try:
                for path, file in self._outcome(diff).items():
                    self.change.put(path, file)
            except Misfit as misfit:
                misfits.append((diff.new_name or diff.old_name, misfit))
        if len(misfits) == len(diffs) and all(isinstance(misfit, AlreadyApplied) for _, misfit in misfits):
            raise Failure(f"{patch.label()} is already applied in {self._where()}; --base chooses an earlier commit")
        if misfits:
            raise Failure(
                f"{patch.label()} does not apply to {self._where()}: in {misfits[0][0]}, {misfits[0][1]}; "
                "--base chooses another commit"
            )
        self.change.sources.append(patch.label())

    def _where(self) -> str:
        return self.change.base.describe() + (" with the patches before it" if self.change.sources else "")


def apply_series(base: Tree, series: Series) -> Change:
    applier = _Applier(Change(base, left_out=list(series.left_out)))
    for patch in series.patches:
        applier.apply(patch)
    return applier.change
