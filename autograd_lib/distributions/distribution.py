"""What all distributions share: their shapes, and the checks of their arguments."""

from collections.abc import Callable, Sequence

from autograd_lib.creation import tensor
from autograd_lib.dtypes import finfo, get_default_dtype
from autograd_lib.ops.reshaping import broadcast_shapes, broadcast_tensors
from autograd_lib.shapes import Size
from autograd_lib.tensors import Tensor


class Distribution:
    """A batch of independent distributions of one kind.

    `validate_args=False` skips the checks of parameters and values, each of which waits for a GPU.
    """

    has_rsample = False
    event_shape = Size(())
    _shown: tuple[str, ...] = ()

    def __init__(
        self, batch_shape: Sequence[int] = (), *, validate_args: bool | None = None
    ) -> None:
        self.batch_shape = Size(batch_shape)
        self._validates = validate_args is None or validate_args

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Draw a tensor of shape (*sample_shape, *batch_shape, *event_shape), outside the graph."""
        return self.rsample(sample_shape).detach()

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Like `sample`, but gradients flow from the draw to the parameters."""
        raise NotImplementedError(f"a draw from {type(self).__name__} has no gradient")

    def log_prob(self, value: Tensor) -> Tensor:
        """Return the logarithm of the probability, or of the density, of each value."""
        raise NotImplementedError

    def entropy(self) -> Tensor:
        """Return the average of minus `log_prob` for each distribution of the batch."""
        raise NotImplementedError

    def __repr__(self) -> str:
        values = {name: vars(self)[name] for name in self._shown if name in vars(self)}
        texts = [f"{name}: {x if x.numel() == 1 else x.shape}" for name, x in values.items()]
        return f"{type(self).__name__}({', '.join(texts)})"

    def _require(self, name: str, x: Tensor, rule: str, holds: Callable[[Tensor], Tensor]) -> None:
        if self._validates and not holds(x.detach()).all():
            raise ValueError(f"Expected {name} of {type(self).__name__} to be {rule}, but got {x}")

    def _require_value(self, value: Tensor, rule: str, holds: Callable[[Tensor], Tensor]) -> None:
        if not isinstance(value, Tensor):
            if self._validates:
                raise ValueError("The value argument to log_prob must be a Tensor")
            return
        if (
            self._validates
            and value.shape[value.ndim - len(self.event_shape) :] != self.event_shape
        ):
            raise ValueError(f"the value's shape must end in the event_shape {self.event_shape}")
        try:
            broadcast_shapes(value.shape, (*self.batch_shape, *self.event_shape))
        except RuntimeError as error:
            if self._validates:
                raise ValueError(f"the value does not fit the batch_shape: {error}") from None
            raise
        self._require("the value", value, rule, holds)


def is_number(x: Tensor) -> Tensor:
    """Return where `x` is not NaN."""
    return ~x.isnan()


def as_parameters(*values: Tensor | float) -> list[Tensor]:
    """Return tensors of one shape. Numbers take the dtype and device of the first tensor."""
    first = next((x for x in values if isinstance(x, Tensor)), None)
    dtype, device = (get_default_dtype(), None) if first is None else (first.dtype, first.device)
    if not all(isinstance(x, Tensor) or not hasattr(x, "__len__") for x in values):
        raise ValueError("the parameters of a distribution must be tensors or numbers")
    tensors = [
        x if isinstance(x, Tensor) else tensor(x, dtype=dtype, device=device) for x in values
    ]
    return list(broadcast_tensors(*tensors))


def inside_0_and_1(probs: Tensor) -> Tensor:
    """Keep probabilities off both ends, so that their logarithms are finite."""
    eps = finfo(probs.dtype).eps
    return probs.clamp(eps, 1 - eps)
