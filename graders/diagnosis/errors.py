"""Causes that an exception gives away."""

import re
import unicodedata

import numpy as np

from autograd_lib.autograd.errors import InvalidGradient
from autograd_lib.kernels.faults import KernelError
from autograd_lib.unsupported import LeftOut
from graders import packages
from graders.diagnosis import kernels, slips
from graders.diagnosis.numbers import GRAPH_CUT, TRANSPOSED, wrong_dtype
from graders.errors import Endless, Forbidden, Unanswered
from graders.piece import Blocked, Mistake, Piece

ENDLESS = Mistake(
    "endless",
    "The answer was stopped because it did not finish. Look for a loop whose condition never "
    "changes, or for work that is done again and again.",
)
_RECURSION = Mistake(
    "recursion",
    "The calls went too deep. If the function calls itself, does each call get a smaller input? "
    "(The library's function of the same name is now yours.) If the input is deep, use a loop.",
)


def cell_not_run(piece: Piece) -> Mistake:
    return Mistake(
        "unanswered",
        f"There is no answer yet. Run the cell that starts with `%%piece {piece.id}`, "
        "then this check.",
    )


def blocked_by(piece_id: str) -> Mistake:
    text = f"This check also runs exercise `{piece_id}`. Pass that one, then check again."
    return Blocked("blocked", text, piece_id)


def unreadable(error: SyntaxError) -> Mistake:
    line = error.text or ""
    if line.strip().startswith(("```", "~~~")):
        text = "That line is Markdown, not Python. Delete the lines of backticks round your code."
    elif line.strip().startswith(">>>"):
        text = "`>>>` is Python's prompt, and not part of the code. Delete it."
    elif odd := re.search(r"[^\x00-\x7f]", line[(error.offset or 1) - 1 :][:1]):
        name = unicodedata.name(odd[0], "?").lower()
        text = (
            f"That line has a character that Python does not know ({name}). "
            "Text pasted from a web page or a PDF often has spaces, quotes or dashes that only "
            "look ordinary. Type the line again, with the spaces before it."
        )
    elif isinstance(error, IndentationError):
        text = "The line's indent does not fit. Each level is four spaces, with no tabs."
    else:
        text = "Python cannot read the cell. Mend the line, and run it again."
    return Mistake("syntax", text)


def explain(error: BaseException, piece: Piece) -> Mistake | None:
    if isinstance(error, Unanswered) and error.piece_id == piece.id:
        return Mistake("unanswered", f"This exercise {error.reason}.")
    if isinstance(error, Unanswered | LeftOut):
        return blocked_by(error.piece_id)
    if isinstance(error, Forbidden):
        return Mistake("forbidden", str(error))
    if isinstance(error, Endless):
        return ENDLESS
    if isinstance(error, SyntaxError):
        return unreadable(error)
    if isinstance(error, ModuleNotFoundError) and (missing := packages.missing(error.name or "?")):
        return missing
    if isinstance(error, RecursionError):
        return _RECURSION
    if isinstance(error, UnboundLocalError):
        return Mistake("undefined-name", "A variable is read before any line has set it.")
    if isinstance(error, NameError):
        return slips.undefined_name(error)
    if isinstance(error, InvalidGradient):
        return _invalid_gradient(error)
    if isinstance(error, KernelError):
        return kernels.explain(error)
    return slips.explain(error)


def _invalid_gradient(error: InvalidGradient) -> Mistake:
    got, expected = error.got, error.expected
    if error.problem == "count":
        text = "A backward rule returns one gradient for each input of `forward`, in their order."
        return Mistake("gradient-count", text)
    if error.problem == "dtype":
        return wrong_dtype(*(str(dtype).rpartition(".")[2] for dtype in (got, expected)))
    if error.problem == "type":
        if isinstance(got, type) and issubclass(got, np.ndarray | np.generic):
            return GRAPH_CUT
        return Mistake("type", "Each gradient that a backward rule returns must be a tensor.")
    got, expected = tuple(got), tuple(expected)
    if len(got) > 1 and (*got[:-2], got[-1], got[-2]) == expected:
        return TRANSPOSED
    if len(got) >= len(expected) and all(
        size in (1, larger) for size, larger in zip(expected[::-1], got[::-1], strict=False)
    ):
        return Mistake(
            "not-summed",
            "A gradient is not summed over a broadcast axis. Each copy of an entry has its own "
            "gradient, and those must be added up to the operand's own shape.",
        )
    return Mistake("gradient-shape", "A gradient must have the shape of the input that it is for.")
