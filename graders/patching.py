"""Reversible replacement of a function or a method."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

_ABSENT = object()


def _forward(*args: Any, **kwargs: Any) -> Any:
    replacement: Any = "replacement"
    return replacement(*args, **kwargs)


def _forward_generator(*args: Any, **kwargs: Any) -> Any:
    replacement: Any = "replacement"
    return (yield from replacement(*args, **kwargs))


@contextmanager
def redirected(function: FunctionType, replacement: Callable[..., Any]) -> Iterator[None]:
    """Make `function` call `replacement`, under every name that it was imported by."""
    original = function.__code__
    template = (_forward_generator if inspect.isgeneratorfunction(function) else _forward).__code__
    constants = tuple(replacement if each == "replacement" else each for each in template.co_consts)
    function.__code__ = template.replace(co_consts=constants, co_name=original.co_name)
    try:
        yield
    finally:
        function.__code__ = original


@contextmanager
def replaced(owner: object, name: str, replacement: object) -> Iterator[None]:
    """Set an attribute of a class or a module."""
    original = vars(owner).get(name, _ABSENT)
    if isinstance(original, staticmethod) and isinstance(replacement, FunctionType):
        replacement = staticmethod(replacement)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        if original is _ABSENT:
            delattr(owner, name)
        else:
            setattr(owner, name, original)
