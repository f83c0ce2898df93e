"""Mistakes that show as an error, in more than one exercise."""

from graders import Mistake, cases

NOT_AN_ITERATOR = Mistake(
    "not-an-iterator",
    "`__iter__` cannot return a list or a tensor itself. Wrap a list in `iter(...)`, or `yield` "
    "its values.",
)


def error_says(*phrases: str) -> cases.when:
    """The answer raised an error with one of these phrases in its message."""
    return cases.when(
        lambda got, **_: isinstance(got, Exception) and any(each in str(got) for each in phrases)
    )
