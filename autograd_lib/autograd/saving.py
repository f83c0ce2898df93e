"""What the forward pass keeps for the backward pass."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

from autograd_lib.autograd.node import Node
from autograd_lib.tensors import Tensor

# The `ctx` of forward and backward. It is the op's node, and takes any attribute you give it.
Context: TypeAlias = Any


class SavingNode(Node):
    """A node with saved tensors. It notices if one is changed in place before it is needed."""

    # {i: j} says that saved tensor i is used only for the gradient of input j, or of none.
    # So in `a * b`, `b` may be changed in place if `a` needs no gradient.
    used_only_for: ClassVar[dict[int, int | None]] = {}
    _saved: Sequence[Any] | None = ()  # None once it has been freed.
    _saved_writes: Sequence[int] = ()  # How often each had been written to when it was saved.

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for `backward`, which fails if one has been changed in place by then."""
        self._saved = tensors

    @property
    def needs_input_grad(self) -> tuple[bool, ...]:
        """For each input, whether anything will use its gradient."""
        return tuple(map(bool, self._edges))

    def _unchanged_saved(self) -> Sequence[Any]:
        if self._saved is None:
            raise RuntimeError(
                "Trying to backward through the graph a second time, but its saved tensors have "
                "been freed. Specify retain_graph=True in the first call."
            )
        for position, writes in enumerate(self._saved_writes):
            x = self._saved[position]
            if x is not None and x._writes[0] != writes and self._is_needed(position):
                raise RuntimeError(
                    "one of the variables needed for gradient computation has been modified "
                    f"by an inplace operation: {self.name()} saved a tensor of shape "
                    f"{x.array.shape} at version {writes}, and it is now at {x._version}"
                )
        return self._saved

    def _is_needed(self, position: int) -> bool:
        if position not in self.used_only_for:
            return True
        user = self.used_only_for[position]
        return user is not None and self._edges[user] is not None

    def _free(self) -> None:
        if self._saved:
            self._saved = None
