"""Tells a student what a check found: as HTML, as plain text, and as data."""

from typing import Any

from graders.report.content import headline
from graders.report.html import as_html
from graders.report.text import as_text
from graders.results import Result

__all__ = ["RESULT_MIME", "as_bundle", "as_html", "as_text", "headline"]

RESULT_MIME = "application/vnd.autograd-course.result.v1+json"


def as_bundle(result: Result) -> dict[str, Any]:
    """A notebook output. nbgrader reads the points from its `text/plain`."""
    return {
        "text/plain": repr(result.score),
        "text/html": as_html(result),
        RESULT_MIME: {
            "id": result.piece.id,
            "score": result.score,
            "max_score": result.max_score,
            "message": as_text(result),
            "cause": result.cause,
            "diagnosis": result.diagnosis and result.diagnosis.text,
        },
    }
