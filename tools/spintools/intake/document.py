"""A text that may hold a patch, and what is known of its place in a series."""

import re
from dataclasses import dataclass
from typing import Optional

from spintools.intake.diff import holds_diff

# The name of a mail's body, where the mail has patches attached.
TEXT_OF_A_MAIL = "the mail's own text"


@dataclass(frozen=True)
class Document:
    name: str  # of its file or attachment
    text: bytes
    subject: str = ""  # if it is a commit or a mail
    is_commit: bool = False  # as git format-patch writes one
    mail: str = ""  # names the mail that it came in, unless it is a commit by itself
    first_line: int = 1  # of the text, in the file

    def has_diff(self) -> bool:
        return holds_diff(self.text)

    def _tags(self) -> str:
        """As in "[PATCH v3 2/5]".  A reply keeps the tags of another mail."""
        tags = re.match(r"(\s*\[[^\]]*\])*", self.subject)
        return tags[0] if tags else ""

    def title(self) -> str:
        return self.subject[len(self._tags()) :].strip()

    def version(self) -> int:
        found = re.search(r"(?:^|[-_./ ])[vV](\d+)(?=[-_./ ]|$)", self.name) or re.search(r"v(\d+)\b", self._tags())
        return int(found[1]) if found else 1

    def part(self) -> Optional[tuple[int, int]]:
        """Its number in its series, and how many there are."""
        found = re.search(r"\b(\d+)/(\d+)\b", self._tags())
        return (int(found[1]), int(found[2])) if found else None

    def number(self) -> Optional[int]:
        in_name = re.search(r"(?:^|[-_/])(0\d{3})[-_.][^/]*$", self.name)
        part = self.part()
        return part[0] if part and part != (1, 1) else int(in_name[1]) if in_name else None

    def label(self) -> str:
        return self.name + (f" ({self.title()})" if self.title() else "")
