"""The errors for what this library does not have: a name of PyTorch's, or an exercise's answer."""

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


class LeftOut(NotImplementedError):
    """A handout has no code for an exercise that is still to be done."""

    def __init__(self, piece_id: str) -> None:
        super().__init__(piece_id)
        self.piece_id = piece_id

    def __str__(self) -> str:
        return f"exercise {self.piece_id} is left out of this copy of the library"
