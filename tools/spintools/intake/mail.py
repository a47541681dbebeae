"""Takes mails and mailboxes apart."""

import email
import email.message
import email.policy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from spintools.system.console import as_text

# The line that starts a mail in a mailbox, which is told from prose by the header after it.
_ENVELOPE = re.compile(rb"^From \S+ .*\d\d:\d\d.*\r?\n(?=[\w-]+:)", re.MULTILINE)
_OF_FORMAT_PATCH = re.compile(rb"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001")
_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\S.*\n)*)+\r?\n")


@dataclass(frozen=True)
class Mail:
    subject: str
    is_commit: bool  # it is as git format-patch writes one
    first_line: int  # of the body, in the mailbox
    body: bytes
    attachments: list[tuple[str, bytes]]


def _parse(text: bytes) -> email.message.EmailMessage:
    return email.message_from_bytes(text, policy=email.policy.default)


def is_mail(text: bytes) -> bool:
    headers = _HEADERS.match(text)
    return bool(_ENVELOPE.match(text) or (headers and re.search(rb"(?im)^(From|Subject|Content-Type):", headers[0])))


def _end_of_mail(mailbox: bytes, start: int) -> int:
    """An attachment from git format-patch starts with an envelope too, and many programs do not escape that."""
    envelope = _ENVELOPE.match(mailbox, start)
    found = _HEADERS.match(mailbox, envelope.end() if envelope else start)
    headers = _parse(found[0] if found else b"")
    position = start + 1
    if boundary := headers.get_boundary():
        closing = mailbox.find(b"\n--" + boundary.encode("utf-8", "surrogateescape") + b"--", start)
        position = closing if closing >= 0 else len(mailbox)
    is_encoded = headers.get_param("format") or "quoted" in headers.get("Content-Transfer-Encoding", "").lower()
    for following in _ENVELOPE.finditer(mailbox, position):
        if not (is_encoded and _OF_FORMAT_PATCH.match(following[0])):
            return following.start()
    return len(mailbox)


def _content(part: email.message.EmailMessage) -> bytes:
    content = cast(bytes, part.get_payload(decode=True))
    charset = part.get_content_charset() or ""
    if charset in ("utf-16le", "utf-16be"):
        content = content.decode(charset, "replace").encode()
    if str(part.get_param("format")).lower() == "flowed":
        # By RFC 3676, a space at a line's start was added, and one at its end continues the line.
        joint = b"" if str(part.get_param("delsp")).lower() == "yes" else b" "
        content = re.sub(rb"(?<=[^\n ])(?<!\n--) \r?\n", joint, re.sub(rb"(?m)^ ", b"", content))
    if part.get_content_maintype() == "text" or content.startswith(b">From "):
        content = re.sub(rb"(?m)^>(>*From )", rb"\1", content)
    return content


def _subject(message: email.message.EmailMessage) -> str:
    return " ".join(as_text(str(message.get("Subject", "")).encode("utf-8", "surrogateescape")).split())


def read_mails(mailbox: bytes) -> Iterator[Mail]:
    start = 0
    while start < len(mailbox):
        end = _end_of_mail(mailbox, start)
        text = mailbox[start:end]
        message = _parse(text)
        parts = [part for part in message.walk() if not part.is_multipart() and part.get_content_type() != "text/html"]
        in_body = [part for part in parts if part.get_content_type() == "text/plain" and not part.get_filename()]
        head = re.split(rb"\n\r?\n", text, maxsplit=1)[0]
        yield Mail(
            _subject(message),
            bool(_OF_FORMAT_PATCH.match(text)),
            mailbox.count(b"\n", 0, start) + head.count(b"\n") + 3,
            b"\n".join(map(_content, in_body)),
            [(part.get_filename() or "an attachment", _content(part)) for part in parts if part not in in_body],
        )
        start = end
