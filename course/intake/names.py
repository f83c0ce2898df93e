"""Comparing names and ids that people and programs have spelled in different ways."""

import re
import unicodedata
from html.entities import codepoint2name

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_UMLAUTS = dict(zip("ÄÖÜäöüß", ("Ae", "Oe", "Ue", "ae", "oe", "ue", "ss"), strict=True))


def squeeze(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return "".join(char for char in plain if unicodedata.category(char)[0] in "LMN")


def in_ascii(text: str) -> str:
    """As ILIAS names a folder: ü is ue, é is e, and a letter that HTML has no name for is lost."""

    def plain(char: str) -> str:
        if char.isascii():
            return "_" if char in r'\/:*?"<>|' else char
        lost = "_" * len(char.encode(errors="replace"))
        return _UMLAUTS.get(char) or codepoint2name.get(ord(char), "")[:1] or lost

    return "".join(map(plain, text))


def spellings(first_name: str | None, last_name: str | None) -> set[str]:
    """The squeezed name, with the family name first or last, wherever that name begins."""
    words = [squeeze(word) for word in f"{first_name or ''} {last_name or ''}".split()]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))} - {""}


def names_in(row: dict[str, str]) -> set[str]:
    return spellings(row.get("first_name"), row.get("last_name"))


def split_name(name: str) -> tuple[str, str]:
    """The first and last name, from "Last, First" or "First Last"."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def id_fault(student_id: str) -> str | None:
    """Why this cannot be a student's id, which names a folder and goes into nbgrader's globs."""
    if odd := re.search(r'[/\\:*?"<>|\[\]{},;\x00-\x1f\x7f]', student_id):
        return f"has {odd[0]!r} in it"
    if student_id.startswith(".") or student_id.endswith("."):
        return "begins or ends with a full stop"
    if _RESERVED.fullmatch(student_id):
        return "is a name that Windows does not allow for a folder"
    if len(student_id.encode(errors="replace")) > 128:
        return "is too long"
    return None if squeeze(student_id) else "has no letter or digit"
