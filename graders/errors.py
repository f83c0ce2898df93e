"""The errors that the course raises in a student's notebook."""


class Brief(Exception):
    """An error that IPython shows as its message alone: the frames would be ours."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class CourseError(Brief):
    """The notebook asked for something that the course cannot do."""


class Unanswered(Brief, NotImplementedError):
    """The library reached a piece that has no working answer yet."""

    def __init__(self, piece_id: str, reason: str = "has no answer yet") -> None:
        super().__init__(piece_id, reason)
        self.piece_id = piece_id
        self.reason = reason

    def __str__(self) -> str:
        return f"exercise {self.piece_id} {self.reason}"


class CheckFailed(Brief, AssertionError):
    """A check gave less than full marks. Its text is the whole report, for nbval and scripts."""

    def __init__(self, headline: str, report: str) -> None:
        super().__init__(report)
        self.headline = headline

    def _render_traceback_(self) -> list[str]:
        # The report already stands above, as HTML.
        return [f"CheckFailed: {self.headline}"]


class Endless(BaseException):
    """An answer ran out of time. Not an Exception, so that `except Exception` lets it through."""


class Forbidden(BaseException):
    """An answer used something that its exercise rules out."""
