"""Chooses the patches among the texts that the user gave, and puts them in order.

Where a reader could take it two ways, we stop and name the choices.  What we pass over is listed in the report.
"""

import re
from dataclasses import dataclass, field

from spintools.intake.containers import documents_in
from spintools.intake.document import TEXT_OF_A_MAIL, Document
from spintools.system.console import Failure, some_of

_ADVICE = "save the patches that you mean as files, and name those"


@dataclass
class Series:
    patches: list[Document] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def _names(documents: list[Document]) -> str:
    return some_of([document.label() for document in documents], 4)


def _claims_to_be_patch(document: Document) -> bool:
    return bool(re.search(r"\.(patch|diff)$", document.name, re.IGNORECASE)) or document.is_commit


def _is_commentary(document: Document) -> bool:
    """The list keeps an attachment from its patch tester, cfbot, by such a name."""
    return document.name == TEXT_OF_A_MAIL or bool(re.search(r"(?i)no-?cfbot|interdiff|range-?diff", document.name))


def _holds_no_diff(document: Document) -> Failure:
    if not document.text.strip():
        return Failure(f"{document.label()} is empty")
    if re.search(rb"(?m)^[ \t>]+@@ -\d", document.text):
        return Failure(f"{document.label()} holds no diff, but for one that is quoted or indented")
    return Failure(f"{document.label()} holds no diff; it must be a diff, or a mail with one as plain text or attached")


def _require_one_mail(patches: list[Document]) -> None:
    """git send-email numbers its mails.  In any other thread, a later diff may be a rival or a new version."""
    mails = list(dict.fromkeys(patch.mail or "a commit" for patch in patches))
    if len(mails) > 1 and not all(patch.part() and patch.name == patches[0].name for patch in patches):
        raise Failure(
            f"several mails of a thread have a diff, and a reply's may be a rival: {some_of(mails)}; {_ADVICE}"
        )


def _in_order(patches: list[Document], series: Series) -> list[Document]:
    versions = sorted({patch.version() for patch in patches})
    if len(versions) > 1:
        raise Failure(f"there are versions {' and '.join(map(str, versions))} here: {_names(patches)}; {_ADVICE}")
    numbers = [number for patch in patches if (number := patch.number()) is not None]
    if len(numbers) < len(patches) or len(patches) == 1:
        if numbers and len(patches) > 1:
            unnumbered = [patch for patch in patches if patch.number() is None]
            raise Failure(f"{_names(unnumbered)} has no number in the series beside it; {_ADVICE}")
        return patches

    patches = sorted(patches, key=lambda patch: patch.number() or 0)
    for one, following in zip(patches, patches[1:]):
        step = (following.number() or 0) - (one.number() or 0)
        if step != 1:
            fault = "have the same number" if step == 0 else "have a patch missing between them"
            raise Failure(f"{one.label()} and {following.label()} {fault}; {_ADVICE}")
    total = max((part[1] for patch in patches if (part := patch.part())), default=0)
    if total > len(patches):
        series.left_out.append(f"{total - len(patches)} of the series' {total} patches, which were not given")
    return patches


def _choose(argument: str, documents: list[Document], series: Series) -> list[Document]:
    """Among the texts of one file or folder."""
    letters = [each for each in documents if each.number() == 0 and (each.part() or "cover" in each.name)]
    documents = [each for each in documents if each not in letters]
    if letters and not documents:
        return []
    patches = [each for each in documents if each.has_diff()]
    for each in documents:
        if each not in patches and _claims_to_be_patch(each) and not _is_commentary(each):
            raise _holds_no_diff(each)
    if not patches:
        raise _holds_no_diff(documents[0]) if documents else Failure(f"{argument} is empty")

    patches = [each for each in patches if not _is_commentary(each)] or patches
    series.left_out += [f"{each.name}, as commentary" for each in documents if each.has_diff() and each not in patches]
    _require_one_mail(patches)
    doubtful = [each for each in patches if not _claims_to_be_patch(each) and each.number() is None]
    if 0 < len(doubtful) < len(patches):
        raise Failure(f"{_names(doubtful)} holds a diff, but is not named as the patches beside it are; {_ADVICE}")
    return _in_order(patches, series)


def _refuse_rivals(patches: list[Document]) -> None:
    """A wildcard can name two versions of one patch."""
    for later, one in enumerate(patches, 1):
        for other in patches[later:]:
            stems = {re.sub(r"[vV]\d+[-_.]?", "", patch.name) for patch in (one, other)}
            same_place = one.number() is not None and one.number() == other.number()
            if one.version() != other.version() and (len(stems) == 1 or same_place):
                raise Failure(f"{one.label()} and {other.label()} are two versions of a patch; name one")


def read_series(arguments: list[str]) -> Series:
    """Files that are named one by one keep that order, unless they are numbered parts of one series."""
    series = Series()
    for argument in arguments:
        documents = documents_in(argument)
        if len(arguments) == 1 and len(documents) == 1 and not documents[0].text.strip() and not documents[0].subject:
            series.left_out.append(f"{documents[0].name}, which is empty")
        else:
            series.patches += _choose(argument, documents, series)
    _refuse_rivals(series.patches)
    parts = [part for patch in series.patches if (part := patch.part())]
    if len(set(parts)) == len(series.patches) and len({total for _, total in parts}) == 1:
        series.patches.sort(key=lambda patch: patch.part() or (0, 0))
    if not series.patches and not series.left_out:
        raise Failure(f"{arguments[0]} is a cover letter, and holds no patch")
    return series
