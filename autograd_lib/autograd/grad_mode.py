"""The switch that decides whether ops are recorded. Each thread has its own."""

import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


class _Mode(threading.local):
    recording = True


mode = _Mode()


def is_grad_enabled() -> bool:
    """Return whether ops are being recorded."""
    return mode.recording


class _Switch:
    """Sets the mode inside a `with` block, or during each call of a decorated function."""

    def __init__(self, recording: bool) -> None:
        self._recording = recording
        self._before: list[bool] = []

    def __enter__(self) -> None:
        self._before.append(mode.recording)
        mode.recording = self._recording

    def __exit__(self, *exception: object) -> None:
        mode.recording = self._before.pop()

    def __call__(self, function: Decorated) -> Decorated:
        def call(*args: Any, **kwargs: Any) -> Any:
            with _Switch(self._recording):
                return function(*args, **kwargs)

        def iterate(*args: Any, **kwargs: Any) -> Iterator[Any]:
            # A generator's body runs at each `next`, long after the call has returned.
            steps, done = function(*args, **kwargs), object()
            return iter(lambda: _Switch(self._recording)(next)(steps, done), done)

        wrapper = iterate if inspect.isgeneratorfunction(function) else call
        return cast(Decorated, functools.wraps(function)(wrapper))


class _BareSwitch(_Switch):
    """A switch that can decorate with no brackets too: `@no_grad`."""

    def __new__(cls, mode: Any = None) -> Any:
        return cls()(mode) if callable(mode) else object.__new__(cls)


class no_grad(_BareSwitch):
    """Do not record ops: `with no_grad():`, or `@no_grad()` above a function."""

    def __init__(self) -> None:
        super().__init__(False)


class enable_grad(_BareSwitch):
    """Record ops, even inside `no_grad`."""

    def __init__(self) -> None:
        super().__init__(True)


class inference_mode(_BareSwitch):
    """The same as `no_grad`. PyTorch's also bars its results from later graphs; ours does not."""

    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode)


class set_grad_enabled(_Switch):
    """Turn recording on or off: from now on, or only for a `with` block."""

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled() needs True or False, not {mode!r}")
        super().__init__(mode)
        super().__enter__()

    def __enter__(self) -> None:
        """The mode was set already, when this object was made."""

    def __call__(self, function: Decorated) -> Decorated:
        self.__exit__()
        return super().__call__(function)
