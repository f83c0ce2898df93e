"""Building a model whose weights are about to be loaded."""

from collections.abc import Callable
from typing import Any, TypeVar

from autograd_lib.random import skipping_fills

Built = TypeVar("Built")


def skip_init(module_cls: Callable[..., Built], *args: Any, **kwargs: Any) -> Built:
    """Return `module_cls(*args, **kwargs)` without drawing its random starting values.

    Those weights are left `empty`, and on the CPU take up no memory until they are written to.
    Follow this with `load_state_dict(state, assign=True)`, which copies nothing.
    """
    token = skipping_fills.set(True)
    try:
        return module_cls(*args, **kwargs)
    finally:
        skipping_fills.reset(token)
