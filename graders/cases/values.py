"""Cases that judge a result, an error or a property."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graders.cases.base import Attempt, Case, Mismatch
from graders.cases.compare import difference, plain
from graders.piece import Mistake


@dataclass(frozen=True, kw_only=True, eq=False)
class _Value(Case):
    expected: Any

    def run(self, attempt: Attempt) -> None:
        self.provide_inputs(attempt)
        attempt.got = attempt.snippet.run(self.code)
        expected = self.expected
        if callable(expected) and not isinstance(expected, type):
            expected = expected(**attempt.copied_inputs())
        attempt.expected, found = expected, difference(attempt.got, expected)
        attempt.numbers_right = found is None
        attempt.require_unchanged(but=self.changes)
        if found:
            raise Mismatch(differences=[found])


@dataclass(frozen=True, kw_only=True, eq=False)
class _Raises(Case):
    error: type[Exception]

    def run(self, attempt: Attempt) -> None:
        self.provide_inputs(attempt)
        name = self.error.__name__
        try:
            attempt.got = attempt.snippet.run(self.code)
        except (NotImplementedError, RecursionError, NameError):
            raise  # the first two are RuntimeErrors, but never the one that was asked for
        except Exception as error:
            attempt.error = error
            if isinstance(error, self.error):
                return
            summary = f"This should raise {name}, but it raised {type(error).__name__}."
            raise Mismatch(summary, symptom="wrong-error") from error
        raise Mismatch(f"This should raise {name}, but it gave a result.", symptom="no-error")


@dataclass(frozen=True, kw_only=True, eq=False)
class _Holds(Case):
    test: Callable[..., Any]
    claim: str

    def run(self, attempt: Attempt) -> None:
        self.provide_inputs(attempt)
        attempt.got = attempt.snippet.run(self.code)
        attempt.require_unchanged(but=self.changes)
        try:
            holds = bool(self.test(plain(attempt.got), **attempt.copied_inputs()))
        except Exception:
            holds = False  # the result is not even of the right form
        if not holds:
            raise Mismatch(f"This should hold, and does not: {self.claim}.", symptom="claim")


def value(
    kind: str,
    code: str,
    expected: Any,
    /,
    *,
    changes: Sequence[str] = (),
    mistakes: Mapping[Mistake, Any] | None = None,
    **inputs: Any,
) -> Case:
    """`code` must give `expected`: a value, or a function of the inputs as NumPy arrays.

    An expected array stands for a tensor of that shape and dtype. Inputs that are not named in
    `changes` must stay as they were.
    """
    return _Value(
        kind=kind,
        code=code,
        expected=expected,
        inputs=inputs,
        changes=changes,
        mistakes=mistakes or {},
    )


def raises(
    kind: str,
    code: str,
    error: type[Exception],
    /,
    *,
    mistakes: Mapping[Mistake, Any] | None = None,
    **inputs: Any,
) -> Case:
    """`code` must raise `error`."""
    return _Raises(kind=kind, code=code, error=error, inputs=inputs, mistakes=mistakes or {})


def holds(
    kind: str,
    code: str,
    test: Callable[..., Any],
    claim: str,
    /,
    *,
    changes: Sequence[str] = (),
    mistakes: Mapping[Mistake, Any] | None = None,
    **inputs: Any,
) -> Case:
    """`test(result, **inputs)` must be true. `claim` says in words what it tests."""
    return _Holds(
        kind=kind,
        code=code,
        test=test,
        claim=claim,
        inputs=inputs,
        changes=changes,
        mistakes=mistakes or {},
    )
