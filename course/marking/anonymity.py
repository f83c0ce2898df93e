"""Takes out of a student's work what would tell a marker whose it is."""

import base64
import io
import re
from collections.abc import Iterable
from dataclasses import replace

from PIL import Image, ImageOps

from course.marking.answers import Answer
from course.marks.records import Record

_STAND_IN = "[name]"
_SHORTEST_HANDLE = 5  # A shorter id may well be a word or a number of the answer.


def hidden(answer: Answer, record: Record, handles: Iterable[str]) -> Answer:
    """A name alone may be a word, as Max is. In an answer it goes only where it is a signature."""
    first, last = record.first_name, record.last_name
    whole = [each for each in handles if len(each) >= _SHORTEST_HANDLE]
    if first and last:
        whole += [f"{first} {last}", f"{last} {first}", f"{last}, {first}"]
    anywhere, alone = _any_of(whole), _any_of([first, last, *first.split(), record.student_id])
    signature = rf"(?m)^([^\w\n]*(?:name:[^\w\n]*)?)(?=[^\W\d]){alone}(?=[^\w\n]*$)"
    text = re.sub(anywhere, _STAND_IN, answer.text, flags=re.IGNORECASE)
    return replace(
        answer,
        text=re.sub(signature, rf"\1{_STAND_IN}", text, flags=re.IGNORECASE),
        comment=re.sub(f"{anywhere}|{alone}", _STAND_IN, answer.comment, flags=re.IGNORECASE),
        pictures=list(map(_pixels_only, answer.pictures)),
    )


def _any_of(names: list[str]) -> str:
    longest_first = sorted(filter(str.split, names), key=len, reverse=True)
    patterns = [r"\s+".join(map(re.escape, name.split())) for name in longest_first]
    return rf"(?<![^\W_])(?:{'|'.join(patterns) or '(?!)'})(?![^\W_])"


def _pixels_only(address: str) -> str:
    """A photograph's file can name its owner. One that cannot be read is left empty."""
    kind, _, data = address.partition(",")
    saved = io.BytesIO()
    try:
        with Image.open(io.BytesIO(base64.b64decode(data)), formats=("PNG", "JPEG")) as original:
            upright = ImageOps.exif_transpose(original) or original
            upright.info = {k: v for k, v in upright.info.items() if k == "transparency"}
            upright.save(saved, "PNG" if original.format == "PNG" else "JPEG")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return f"{kind},"
    return f"{kind},{base64.b64encode(saved.getvalue()).decode()}"
