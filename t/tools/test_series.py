"""The patches that were meant are taken, all of them and in their order, from whatever holds them."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from email.message import EmailMessage

from made_up import LOCK, ONE, OTHER, TreeTest, with_values

ENVELOPE = b"From test@example.org Mon Jan  5 10:00:00 2026\n"
LATER = with_values(LOCK, lock_5=777)
BOTH = {**ONE, **OTHER}


def mail(
    body: bytes = b"Hello.\n", attached: tuple[tuple[str, bytes, str], ...] = (), subject: str = "Re: locks"
) -> bytes:
    """Each attachment has a name, its content and a transfer encoding."""
    message = EmailMessage()
    message["From"], message["Subject"] = "test@example.org", subject
    message.set_content(body, "text", "plain", cte="8bit")
    for name, content, encoding in attached:
        message.add_attachment(content, "application", "octet-stream", filename=name, cte=encoding)
    return ENVELOPE + message.as_bytes() + b"\n"


def tar(files: dict[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


class Series(TreeTest):
    def test_its_own_order_in_every_container(self) -> None:
        first, second = self.commits(ONE, LATER)
        files = {"a.patch": second, "b.patch": first}
        attached = tuple((name, content, "8bit") for name, content in files.items())
        packed = [zipped(files), *(pack(tar(files)) for pack in (bytes, gzip.compress, bz2.compress, lzma.compress))]
        for given in [
            files,
            second + first,
            mail(attached=attached),
            mail(attached=(("s.tgz", packed[2], "base64"),)),
            *packed,
        ]:
            self.gives(LATER, given)
        self.gives(LATER, files, "a.patch", "b.patch")

    def test_an_archive_with_a_dangling_link(self) -> None:
        (patch,) = self.commits(ONE)
        with tarfile.open(fileobj=(packed := io.BytesIO(tar({"a.patch": patch}))), mode="a") as archive:
            link = tarfile.TarInfo("b.patch")
            link.type, link.linkname = tarfile.SYMTYPE, "gone.patch"
            archive.addfile(link)
        self.refuses("b.patch", packed.getvalue())

    def test_plain_diffs_go_by_name_or_by_quilt(self) -> None:
        first, second = (patch[patch.index(b"diff --git") :] for patch in self.commits(ONE, LATER))
        self.gives(LATER, {"9.diff": first, "10.diff": second, "9.diff~": first, "._9.diff": b"\0", "run.sh": b"ls\n"})
        self.gives(LATER, {"b.diff": first, "a.diff": second, "series": b"b.diff\na.diff\n"})

    def test_a_part_that_is_empty_missing_or_double(self) -> None:
        first, second, third = self.commits(ONE, OTHER, LATER)
        self.refuses("0002.patch is empty", {"0001.patch": first, "0002.patch": b""})
        self.refuses("0002.patch is empty", {"0001.patch": first, "0002.patch": b""}, "0001.patch", "0002.patch")
        self.refuses("missing between", first + third)
        self.refuses("same number", {"a.patch": first, "b.patch": first, "c.patch": second})
        self.assertIn("1 of the series' 3", self.change({"p": first + second}, "p").left_out[0])
        for whole in (gzip.compress(first), tar({"a.patch": first, "b.patch": second}), zipped({"a.patch": first})):
            self.refuses("damaged", whole[: len(whole) // 5])

    def test_two_versions_are_never_mixed(self) -> None:
        old, new = self.commits(ONE, options=("-v2",))[0], self.commits(OTHER, options=("-v3",))[0]
        self.refuses("versions 2 and 3", {"v2-0001-a.patch": old, "v3-0001-b.patch": new})
        self.refuses("versions 2 and 3", old + new)
        self.refuses("two versions", {"v2-a.patch": old, "v3-a.patch": new}, "v2-a.patch", "v3-a.patch")
        self.gives(BOTH, {"v2-theirs.patch": old, "v3-mine.patch": new}, "v2-theirs.patch", "v3-mine.patch")

    def test_commentary_is_not_applied(self) -> None:
        rival = self.diff(OTHER)
        self.gives(ONE, self.commits(ONE, message=f"Tune\n\nI also tried:\n\n{rival.decode()}")[0])
        self.git("branch", "v1", "base")
        letter, patch = self.commits(ONE, options=("--cover-letter", "--interdiff=v1"))
        self.gives(ONE, letter + patch)
        self.gives(
            ONE, {"0000-cover-letter.patch": letter, "0001.patch": patch}, "0000-cover-letter.patch", "0001.patch"
        )
        for name in ("nocfbot-debug.patch", "v1-v2.interdiff", "debug.no-cfbot"):
            change = self.change({"m": mail(rival, (("a.patch", patch, "base64"), (name, rival, "base64")))}, "m")
            self.assert_files(change, ONE)
            self.assertEqual(len(change.left_out), 2)
        self.refuses(
            "more.txt holds a diff", mail(attached=(("a.patch", self.diff(ONE), "8bit"), ("more.txt", rival, "8bit")))
        )

    def test_a_thread(self) -> None:
        proposal = mail(attached=(("a.patch", self.commits(ONE)[0], "8bit"),), subject="locks")
        self.gives(ONE, proposal + mail(b"> +int lock_5\n\nFrom here it looks good.\n"))
        for rival in (
            mail(self.diff(OTHER)),
            mail(self.commits(OTHER)[0]),
            mail(attached=(("b.patch", self.diff(OTHER), "base64"),)),
        ):
            self.refuses("several mails", proposal + rival)

    def test_every_encoding_of_a_mail(self) -> None:
        first, second = self.commits(ONE, OTHER)
        for encoding in ("7bit", "base64", "quoted-printable"):
            whole = mail(
                attached=(("1.patch", first, encoding), ("2.patch", second.decode().encode("utf-16"), "base64"))
            )
            self.gives(BOTH, whole)
            self.gives(BOTH, whole.replace(b"\n", b"\r\n"))
        self.gives(ONE, mail(self.diff(ONE) + b"\n-- \nTest\n"))
        flowed = self.diff(ONE).replace(b"\n ", b"\n  ").replace(b"= 500", b"= \n500")
        self.gives(ONE, b"From: test@example.org\nContent-Type: text/plain; format=flowed\n\n" + flowed)

    def test_a_subject_is_only_text(self) -> None:
        patch = self.commits(ONE, message="Tune $(id)")[0].replace(b"Tune", b"Tun\xe9")
        self.assertEqual(self.change({"p": patch}, "p").sources, ["p (Tun\ufffd $(id))"])
