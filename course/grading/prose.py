"""Makes a student's markdown safe for Formgrader, which obeys any HTML, link or script in it."""

import re
from typing import Any

from nbconvert.filters import markdown2html

from course.notebooks.graded import BREAK

_PICTURE_CHARACTERS = 8 * 2**20
_TRIED_CHARACTERS = 20_000
_KINDS = ("image/png", "image/jpeg")
_DATA = r"data:(image/[\w+.-]+);base64,([A-Za-z0-9+/=\s]*)"
_INLINE = re.compile(rf"""!\[[^\]\n]{{0,200}}\]\({_DATA}\)|<img[^<>]{{0,200}}?{_DATA}[^<>]*>""")
_PICTURE = r"!\[[\w .()-]*\]\(attachment:([\w.-]+)\)"
# The first characters of a link, of TeX that makes HTML, of an entity, and of a diagram's name.
_ACTIVE = r"\](?=[(:])|\\(?=href|style|class|cssId|require|unicode)|&(?=#|bsol)|mer(?=maid)"
_TAG_START = re.compile(r"<(?=[^\s\d=])")
_VERBATIM_OR_TAG = re.compile(r"(`{1,9}|\$\$?).{1,2000}?\1|<(?=[^\s\d=])", re.DOTALL)


def without_inline_pictures(text: str, attachments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Colab and some editors put a pasted picture into the text, where Jupyter attaches it."""
    attachments = dict(attachments)

    def attach(found: re.Match[str]) -> str:
        kind, data = found.group(1, 2) if found[1] else found.group(3, 4)
        name = f"inline-{len(attachments)}"
        attachments[name] = {kind: "".join(data.split())}
        return f"![picture](attachment:{name})"

    return _INLINE.sub(attach, text), attachments


def inert(text: str, attachments: dict[str, Any]) -> tuple[str, dict[str, dict[str, str]]]:
    """The text with its markup broken by an unseen character, and the pictures that it may show."""
    pictures = {}

    def broken(found: re.Match[str]) -> str:
        if found[1] and (picture := _picture(attachments.get(found[1]))):
            pictures[found[1]] = picture
            return found[0]
        return found[0].replace("]", f"]{BREAK}") if found[1] else found[0] + BREAK

    text = re.sub(f"{_PICTURE}|{_ACTIVE}", broken, text)
    text = _VERBATIM_OR_TAG.sub(lambda found: "&lt;" if found[0] == "<" else found[0], text)
    return _TAG_START.sub(f"<{BREAK}", text) if _has_tag(text) else text, pictures


def _has_tag(text: str) -> bool:
    """Only the renderer knows for sure whether a `<` is HTML, or lies in maths or code."""
    if not _TAG_START.search(text):
        return False
    if len(text) > _TRIED_CHARACTERS:
        return True
    stand_in = "\ue000"
    as_text = markdown2html(text.replace("<", stand_in)).replace(stand_in, "&lt;")
    return bool(markdown2html(text) != as_text)


def _picture(bundle: object) -> dict[str, str] | None:
    for kind in _KINDS:
        data = bundle.get(kind) if isinstance(bundle, dict) else None
        if isinstance(data, str) and len(data) < _PICTURE_CHARACTERS:
            return {kind: data} if re.fullmatch(r"[A-Za-z0-9+/=\n]+", data) else None
    return None
