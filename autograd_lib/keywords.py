"""The other ways in which PyTorch lets a call be written, kept out of the ops themselves.

`input=` names the first tensor, `axis=` and `keepdims=` are NumPy's words for `dim` and `keepdim`,
`size=(2, 3)` may stand for `2, 3`, and `out=` names a tensor to hold a function's result.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_SYNONYMS = {"input": "x", "axis": "dim", "keepdims": "keepdim"}


def pytorch_keywords(function: F, name: str = "") -> F:
    """Return `function`, able to take those keywords. `name` is its path in the package."""
    code = inspect.unwrap(function).__code__
    named = code.co_argcount + code.co_kwonlyargcount
    parameters = code.co_varnames[:named]
    synonyms = {theirs: ours for theirs, ours in _SYNONYMS.items() if ours in parameters}
    starred = code.co_varnames[named] if code.co_flags & inspect.CO_VARARGS else ""
    special = {*synonyms, starred, "out"}
    is_method = "." in name

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        if not keywords:
            return function(*args)
        if special.isdisjoint(keywords):
            return function(*args, **keywords)
        for theirs, ours in synonyms.items():
            if theirs in keywords and ours not in keywords:
                keywords[ours] = keywords.pop(theirs)
        if starred in keywords and len(args) <= code.co_argcount:
            first = [keywords.pop("x")] if "x" in keywords else []
            args = (*first, *args, keywords.pop(starred))
        out = None if is_method else keywords.pop("out", None)
        result = function(*args, **keywords)
        return result if out is None else _store(result, out)

    if name:  # Pickle finds a function again by these.
        call.__module__, call.__qualname__ = __package__, name
        call.__name__ = name.rpartition(".")[2]
    return cast(F, call)


def _store(result: Any, out: Any) -> Any:
    if not (hasattr(result, "copy_") and hasattr(out, "copy_")):
        raise TypeError("out= takes one tensor, and needs a function that returns one")
    if result.requires_grad:
        raise RuntimeError("functions with out=... arguments don't support differentiation")
    if result.dtype.category > out.dtype.category:
        raise RuntimeError(f"result type {result.dtype} can't be cast to {out.dtype}")
    if out.shape != result.shape:
        out.data = out.new_empty(result.shape)
    return out.copy_(result)
