"""Observes an answer while it is checked: that it runs, and what it calls and returns."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import wraps
from importlib import import_module
from types import FrameType, FunctionType
from typing import Any

from graders.answer import Answer, filename
from graders.errors import Forbidden
from graders.patching import redirected, replaced
from graders.piece import Mistake, Piece
from graders.source import returns_value


@dataclass
class Watch:
    """`ran` and `odd_return` are about the current case; `forbidden` stays once set."""

    piece: Piece
    ran: bool = False
    odd_return: Mistake | None = None
    forbidden: str | None = None
    _has_a_class: bool = False

    def next_case(self) -> None:
        self.ran, self.odd_return = self._has_a_class, None

    def observed(self, answer: Answer) -> Answer:
        spies = {
            target: self._spy(target, answer.functions[target]) for target in self.piece.targets
        }
        return replace(answer, functions=answer.functions | spies)

    def _spy(self, target: str, function: Any) -> Any:
        if isinstance(function, type):  # A spy in its place could not be subclassed.
            self._has_a_class = self.ran = True
            return function
        if isinstance(function, staticmethod | classmethod):
            return type(function)(self._spy(target, function.__func__))
        must_return = returns_value(self.piece, target)

        def spy(*args: Any, **kwargs: Any) -> Any:
            self.ran = True
            result = function(*args, **kwargs)
            if result is None and must_return:
                text = (
                    f"`{target}` returned None. Does every path end in a `return`? If so, the "
                    "value that it returns is None: look at where that comes from."
                )
                self.odd_return = Mistake("returns-none", text)
            elif isinstance(result, Exception):
                text = f"`{target}` returns an error, where it should `raise` it."
                self.odd_return = Mistake("returns-error", text)
            return result

        return spy

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Stop the answer from calling what its exercise forbids. Other callers still may."""
        with ExitStack() as undo:
            for name in self.piece.forbids:
                undo.enter_context(self._guard(name))
            yield

    def _guard(self, full_name: str) -> AbstractContextManager[None]:
        module, _, name = full_name.partition(":")
        path, _, attribute = name.rpartition(".")
        owner = pkgutil.resolve_name(f"{module}:{path}") if path else import_module(module)
        original = getattr(owner, attribute)
        ours = module.partition(".")[0] == "autograd_lib"
        shown = name if ours or module == "builtins" else f"{module}.{name}"
        if ours and isinstance(original, type):
            return replaced(
                original,
                "__init__",
                self._guarded(
                    shown,
                    vars(original).get("__init__", inspect.getattr_static(original, "__init__")),
                    indirect=True,
                ),
            )
        if ours and not path and isinstance(original, FunctionType) and not original.__closure__:
            return redirected(original, self._guarded(shown, _clone(original), indirect=True))
        declared = inspect.getattr_static(owner, attribute)
        if isinstance(declared, classmethod):
            guarded = self._guarded(shown, declared.__func__, indirect=ours)
            return replaced(owner, attribute, classmethod(guarded))
        if isinstance(declared, property) and declared.fget:
            getter = self._guarded(shown, declared.fget, indirect=ours)
            return replaced(owner, attribute, declared.getter(getter))
        # The library may use NumPy's version on the student's behalf, so only a direct call counts.
        return replaced(owner, attribute, self._guarded(shown, original, indirect=ours))

    def _guarded(self, name: str, function: Callable[..., Any], indirect: bool) -> Any:
        @wraps(function, updated=())
        def guard(*args: Any, **kwargs: Any) -> Any:
            frame: FrameType | None = sys._getframe(1)
            while frame is not None:
                if frame.f_code.co_filename == filename(self.piece):
                    self.forbidden = f"This answer calls `{name}`, which the exercise rules out."
                    raise Forbidden(self.forbidden)
                frame = frame.f_back if indirect else None
            return function(*args, **kwargs)

        if not isinstance(function, FunctionType):
            # A ufunc has methods such as `reduce` and `at`, which the library still needs.
            for member in dir(function):
                if not member.startswith("_"):
                    setattr(guard, member, getattr(function, member))
        return guard


def _clone(function: FunctionType) -> FunctionType:
    clone = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    clone.__kwdefaults__ = function.__kwdefaults__
    return clone
