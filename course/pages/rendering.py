"""Fills the templates, and writes files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from course.errors import CourseError
from course.pages import markup
from course.terminal import counted

_OURS = b'<meta name="generator" content="autograd-course">'


def points(value: float) -> str:
    return f"{round(value, 2) + 0:g}"


_TEMPLATES = Environment(
    loader=PackageLoader("course.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "check_report": markup.check_report,
    "comment": markup.comment,
    "counted": counted,
    "markdown": markup.markdown,
    "minus": lambda value: str(value).replace("-", "\N{MINUS SIGN}"),
    "phrase": markup.phrase,
    "points": points,
    "python": markup.python,
}


def render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode("utf-8", "replace")


def refuse_if_foreign(path: Path, what: str) -> None:
    """Stop before a file that no template made is written over."""
    if path.exists() and _OURS not in path.read_bytes():
        raise CourseError(f"{path} exists, and is not {what}. Move it, and try again.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file, which takes the place of `path` once it is complete."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def save(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        with replacing(path) as scratch:
            scratch.write_bytes(content)
