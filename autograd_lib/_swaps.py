"""What must follow when the course replaces one of the library's functions with a student's."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, cast

Pure = TypeVar("Pure", bound=Callable[..., object])

# Picklable steps that a spawned DataLoader worker runs first, to get its parent's swaps.
worker_setup: dict[str, Callable[[], None]] = {}

# The ids of the pieces that are not the reference: in this copy's source, and in this process.
REWRITTEN: frozenset[str] = frozenset()
swapped: set[str] = set(REWRITTEN)

_cache_clearers: list[Callable[[], None]] = []


def memoize(function: Pure) -> Pure:
    """Return a cached caller of a pure shape or dtype rule, for use on the hot path."""
    cached = lru_cache(maxsize=4096)(function)
    _cache_clearers.append(cached.cache_clear)
    return cast(Pure, cached)


def references_run(piece_ids: frozenset[str]) -> bool:
    """Whether a shortcut past these pieces may be taken. It may never skip a student's code."""
    return swapped.isdisjoint(piece_ids)


def clear_caches() -> None:
    """Forget every memoized result, since it may have come from code that is now swapped out."""
    for clear in _cache_clearers:
        clear()
