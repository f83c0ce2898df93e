"""Frees a deep graph in a browser, where Python's own way overflows the stack and ends Python.

Freeing a node frees its parents from within, and they free theirs. Here they wait in a list.
"""

from contextlib import suppress
from functools import cache
from types import MemberDescriptorType
from typing import Any, TypeVar

from autograd_lib.host import IN_BROWSER

Class = TypeVar("Class", bound=type)

_waiting: list[object] = []


def freed_in_turn(cls: Class) -> Class:
    """Let objects of this class form a chain of any length."""
    if IN_BROWSER and not hasattr(cls, "__del__"):
        setattr(cls, "__del__", _free)  # noqa: B010
    return cls


def _free(self: Any) -> None:
    is_first = not _waiting
    _waiting.append(self)  # This keeps it alive. Python does not call `__del__` a second time.
    if not is_first:
        return
    try:
        cls: Any = type(self)
        if cls.__dictoffset__:
            vars(self).clear()
        for slot in _slots(cls):
            with suppress(AttributeError):
                slot.__delete__(self)
    finally:
        try:
            while len(_waiting) > 1:
                _waiting.pop()
        finally:
            _waiting.clear()


@cache
def _slots(cls: type) -> list[MemberDescriptorType]:
    members = (
        each for base in cls.__mro__ if "__slots__" in vars(base) for each in vars(base).values()
    )
    return [each for each in members if isinstance(each, MemberDescriptorType)]
