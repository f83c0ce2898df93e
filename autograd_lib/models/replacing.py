"""Exchanging some layers of a model for others."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TypeVar

from autograd_lib.nn import Module

Layer = TypeVar("Layer", bound=Module)


def replace_layers(
    model: Module,
    kind: type[Layer],
    replacement: Callable[[Layer], Module],
    names: Collection[str] | None = None,
) -> None:
    """Replace, in place, each layer of this kind. With `names`, only those that are called so."""
    places = [
        (parent, name)
        for parent in model.modules()
        for name, child in parent.named_children()
        if isinstance(child, kind) and (names is None or name in names)
    ]
    if missing := sorted(set(names or ()) - {name for _, name in places}):
        raise ValueError(f"the model has no {kind.__name__} called {missing[0]!r}")
    if not places:
        raise ValueError(f"there is no {kind.__name__} to replace inside the model")
    for parent, name in places:
        setattr(parent, name, replacement(getattr(parent, name)))
