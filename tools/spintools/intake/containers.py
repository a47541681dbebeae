"""Finds every text in a file or folder, through any nesting of compression, archives and mails."""

import bz2
import dataclasses
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Callable

from spintools.intake.document import TEXT_OF_A_MAIL, Document
from spintools.intake.mail import is_mail, read_mails
from spintools.system import packages
from spintools.system.console import Failure
from spintools.system.processes import answer


def _unzstd(data: bytes) -> bytes:
    packages.need_commands({"zstd": "zstd"})
    return answer(["zstd", "-dc"], data)


_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"\x28\xb5\x2f\xfd": _unzstd,
}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)

# What editors, patch and macOS leave beside a file.
_LITTER = re.compile(r"(^|/)(\.(?!/)|#|__MACOSX/)|(~|\.orig|\.rej|\.bak)$")


def _natural(name: str) -> list[str]:
    """Sorts 9 before 10."""
    return [word.zfill(20) if word.isdigit() else word for word in re.split(r"(\d+)", name)]


def _plain(data: bytes) -> bytes:
    """Undoes what Windows and a terminal's colours do to a text."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = data.decode("utf-16").encode()
    data = data.removeprefix(b"\xef\xbb\xbf")
    if re.search(rb"(?m)^\x1b\[[\d;]*m(@@|diff) ", data):
        data = re.sub(rb"\x1b\[[\d;]*m", b"", data)

    # A diff of a file with CRLF has it only in the file's own lines.
    return data.replace(b"\r\n", b"\n") if re.search(rb"(?m)^(diff|\+\+\+|\*\*\*) .*\r$", data) else data


def _in_members(members: Iterable[tuple[str, bytes]]) -> Iterator[Document]:
    kept = [(name.removeprefix("./"), data) for name, data in members if not _LITTER.search(name)]

    # quilt keeps its order in a file of this name.
    listed = re.findall(r"(?m)^[^#\s]\S*", dict(kept).get("series", b"").decode(errors="replace"))
    if missing := [name for name in listed if name not in dict(kept)]:
        raise Failure(f'the file "series" lists {missing[0]}, which is missing')
    ordered = [(name, dict(kept)[name]) for name in listed] or sorted(kept, key=lambda member: _natural(member[0]))
    for name, data in ordered:
        yield from _in_file(name, data)


def _in_mailbox(name: str, mailbox: bytes) -> Iterator[Document]:
    origin = ""
    for number, mail in enumerate(read_mails(mailbox), 1):
        # A commit that follows a mail was pasted into it.
        origin = origin if mail.is_commit else f'mail {number} ("{mail.subject}")'
        attached = [document for each in mail.attachments for document in _in_file(*each)]
        if is_mail(mail.body):
            found = list(_in_mailbox(name, _plain(mail.body)))
        else:
            found = [Document(name, _plain(mail.body), mail.subject, mail.is_commit, first_line=mail.first_line)]
        if any(document.has_diff() for document in attached):
            found = [dataclasses.replace(document, name=TEXT_OF_A_MAIL, subject="") for document in found]
        if mail.is_commit:
            # git format-patch --attach puts the diff into a file of its own.
            attached = [dataclasses.replace(document, subject=mail.subject) for document in attached]
        for document in found + attached:
            yield dataclasses.replace(document, mail=origin)


def _read_member(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    try:
        file = tar.extractfile(member)
    except KeyError:
        raise Failure(f"{member.name} is a link to {member.linkname}, which is not in the archive") from None
    return file.read() if file else b""


def _members(data: bytes) -> list[tuple[str, bytes]]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [(each.filename, archive.read(each)) for each in archive.infolist() if not each.is_dir()]

    # tarfile takes an archive that is cut off between two files for a whole one.
    if not data.endswith(bytes(1024)):
        raise EOFError("it is cut off")
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        return [
            (each.name, _read_member(tar, each)) for each in tar if not each.isdir() and not _LITTER.search(each.name)
        ]


def _in_file(name: str, data: bytes) -> Iterable[Document]:
    try:
        for magic, decompress in _DECOMPRESSORS.items():
            if data.startswith(magic):
                return _in_file(re.sub(r"\.(gz|bz2|xz|zst)$", "", name), decompress(data))
        if data.startswith(b"PK\x03\x04") or data[257:262] == b"ustar":
            return _in_members(_members(data))
        if data.startswith((b"7z\xbc\xaf", b"Rar!", b"\x04\x22\x4d\x18")):
            raise Failure(f"{name} is packed in a way that this tool cannot read; unpack it first")

        # A mail's attachments may be binary, and each has line ends of its own.
        text = data if is_mail(data) else _plain(data)
    except _DAMAGE as error:
        raise Failure(f"{name} is damaged: {error}") from error
    return _in_mailbox(name, text) if is_mail(text) else [Document(name, text)]


def documents_in(argument: str) -> list[Document]:
    """A folder's subfolders count too, or a patch in one would be dropped without a word."""
    path = Path(argument)
    try:
        if argument == "-":
            return list(_in_file("standard input", sys.stdin.buffer.read()))
        if not path.is_dir():
            return list(_in_file(path.name, path.read_bytes()))
        if (path / "src/include").exists():
            raise Failure(f"{argument} is a source tree, not a folder of patches; --tree takes that")
        files = [
            file for file in path.rglob("*") if not file.is_dir() and not _LITTER.search(str(file.relative_to(path)))
        ]
        return list(_in_members((str(file.relative_to(path)), file.read_bytes()) for file in files))
    except OSError as error:
        raise Failure(f"cannot read the patch {error.filename or argument}: {error.strerror}") from error
