"""The error for a name that PyTorch may have, and this library does not."""

from functools import partial
from types import ModuleType
from typing import NoReturn


def explain_missing_names(module: ModuleType) -> None:
    """Give that error to `module`, and to the public modules in it."""
    vars(module).setdefault("__getattr__", partial(refuse, f"module {module.__name__!r}"))
    for name in vars(module).get("__all__", ()):
        if isinstance(inner := getattr(module, name), ModuleType):
            explain_missing_names(inner)


def refuse(owner: str, name: str) -> NoReturn:
    """Raise that error. It begins as Python's own does."""
    raise AttributeError(
        f"{owner} has no attribute {name!r}. If PyTorch has it, this library does not support "
        "it: docs/api.md lists what is supported"
    )
