"""A faster `step` for the library's own optimizers, while no piece is a student's."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias, TypeVar

from autograd_lib import Tensor, _swaps, no_grad
from autograd_lib.optim._options import Group
from autograd_lib.optim.optimizer import Optimizer, _call_with_graph

# It takes the optimizer's whole state, so that a parameter with none gets no entry.
Update: TypeAlias = Callable[[Tensor, Any, Group], bool]
Kind = TypeVar("Kind", bound=type[Optimizer])


def with_shortcut(update: Update) -> Callable[[Kind], Kind]:
    """Have a class try `update` before its own. Subclasses, which may differ, do not."""

    def decorate(kind: Any) -> Any:
        @wraps(Optimizer.step)
        def step(self: Optimizer, closure: Callable[[], Any] | None = None) -> Any:
            if _swaps.swapped or type(self) is not kind:
                return super(kind, self).step(closure)
            loss = None if closure is None else _call_with_graph(closure)
            for group in self.param_groups:
                fused = group.get("fused")  # That asks for a kernel, which `self.update` runs.
                for param in group["params"]:
                    if param._grad is not None and (fused or not update(param, self.state, group)):
                        with no_grad():
                            self.update(param, group)
            return loss

        kind.step = step
        return kind

    return decorate
