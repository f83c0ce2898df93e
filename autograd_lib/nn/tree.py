"""A model is a tree of modules. These functions search it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from autograd_lib.nn.module import Module
    from autograd_lib.nn.parameter import Parameter

Item = TypeVar("Item")


def find_parameters(module: Module) -> list[tuple[str, Parameter]]:
    """List every parameter of `module` and of the modules inside it, as (name, parameter).

    The module's own parameters come first, then those of each child in turn. A name is
    the path from `module`, joined with dots: "hidden.weight". Entries that are None are
    skipped. A parameter that can be reached by two paths is listed twice.
    """
    ### BEGIN SOLUTION
    found = [(name, own) for name, own in module._parameters.items() if own is not None]
    for child_name, child in module._modules.items():
        if child is not None:
            for name, parameter in find_parameters(child):
                found.append((f"{child_name}.{name}", parameter))
    return found
    ### END SOLUTION


def drop_repeats(pairs: list[tuple[str, Item]]) -> list[tuple[str, Item]]:
    """Return a new list with only the first (name, item) pair of each item, in order.

    A repeat is the very same object again, and not another object with equal values.
    """
    ### BEGIN SOLUTION
    seen = set()
    firsts = []
    for name, item in pairs:
        if id(item) not in seen:
            seen.add(id(item))
            firsts.append((name, item))
    return firsts
    ### END SOLUTION


def present(entries: dict[str, Item | None]) -> list[tuple[str, Item]]:
    """The entries of one of a module's registries that are filled in."""
    return [(name, item) for name, item in entries.items() if item is not None]


def find_modules(root: Module, name: str = "") -> Iterable[tuple[str, Module]]:
    """Yield `root` and every module inside it, parents first, once for each path."""
    pending = [(name, root)]
    while pending:
        path, module = pending.pop()
        yield path, module
        pending += [(join(path, key), child) for key, child in reversed(present(module._modules))]


def join(path: str, name: str) -> str:
    """Extend a dotted path, which is empty at the root."""
    return f"{path}.{name}" if path else name
