"""Chooses between a function's formula and its fast paths, which `shortcuts/` registers.

When a student answers an exercise, their code replaces one of the library's functions. A fast path
must not skip it, so the path is off exactly while a function that it bypasses is replaced.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(eq=False)
class FastPath:
    """`run` takes the arguments of `function`. It returns NotImplemented if they do not suit it."""

    function: Callable[..., Any]
    run: Callable[..., Any]
    bypasses: frozenset[object]

    @property
    def is_on(self) -> bool:
        return self.bypasses.isdisjoint(_replaced)


FAST_PATHS: list[FastPath] = []
# Picklable steps that a spawned DataLoader worker runs first, to replace the same functions.
worker_setup: dict[str, Callable[[], None]] = {}

_replaced: set[Callable[..., Any]] = set()
_usable: dict[object, list[Callable[..., Any]]] = {}
_cache_clearers: list[Callable[[], None]] = []


def accelerated(formula: F) -> F:
    """Let fast paths run in place of this function, for the arguments that suit them.

    They give what the function gives, so a reader can ignore them. Each is in `shortcuts/`, in a
    file named for its subject. `type(y.grad_fn)` shows which code made a tensor `y`.
    """
    runs: list[Callable[..., Any]] = []

    # Defaults, not a closure: an answer replaces a function's code, which a closure rules out.
    @wraps(formula)
    def dispatch(*args: Any, _runs: Any = runs, _formula: F = formula, **kwargs: Any) -> Any:
        for run in _runs:
            if (result := run(*args, **kwargs)) is not NotImplemented:
                return result
        return _formula(*args, **kwargs)

    _usable[dispatch] = runs
    return cast(F, dispatch)


def fast_path(
    function: Callable[..., Any], bypasses: Iterable[Any] = ()
) -> Callable[[Callable[..., Any]], FastPath]:
    """Register a fast path of an accelerated function. A class stands for all of its methods."""
    skipped = [function]
    for each in bypasses:
        methods = inspect.getmembers(each, inspect.isfunction) if isinstance(each, type) else ()
        skipped += [method for _, method in methods] or [each]

    def register(run: Callable[..., Any]) -> FastPath:
        FAST_PATHS.append(path := FastPath(function, run, frozenset(map(formula_of, skipped))))
        _usable[function] += [run] * path.is_on
        return path

    return register


def formula_of(function: F) -> F:
    """Return the function as it was written, with no fast path."""
    return cast(F, inspect.unwrap(function))


def set_replaced(functions: Iterable[Callable[..., Any]]) -> None:
    """Say which of the library's functions are not running their own code now."""
    _replaced.clear()
    _replaced.update(map(formula_of, functions))
    for runs in _usable.values():
        runs.clear()
    for path in FAST_PATHS:
        _usable[path.function] += [path.run] * path.is_on
    clear_caches()


@contextmanager
def without_fast_paths() -> Iterator[None]:
    """Run every function as it was written, inside a `with` block."""
    before = list(_replaced)
    set_replaced(path.function for path in FAST_PATHS)
    try:
        yield
    finally:
        set_replaced(before)


def memoize(function: F, typed: bool = False) -> F:
    """Cache a pure function, such as a rule for shapes, until any function is replaced."""
    cached = lru_cache(maxsize=4096, typed=typed)(function)
    _cache_clearers.append(cached.cache_clear)
    return cast(F, cached)


def clear_caches() -> None:
    for clear in _cache_clearers:
        clear()
