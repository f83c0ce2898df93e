"""Recurrent networks: cells that take one step, and layers that take them all."""

from __future__ import annotations

import warnings
from itertools import product
from typing import Any

from autograd_lib.creation import empty
from autograd_lib.nn import init
from autograd_lib.nn.functional.dropouts import check_probability, dropout
from autograd_lib.nn.functional.recurrent import MODES, State, cell_step
from autograd_lib.nn.functional.rnn import sweep
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.nn.settings import changed_settings
from autograd_lib.nn.utils.rnn import PackedSequence, reverse_in_time
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.joining import cat, stack
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor


class Recurrent(Module):
    """What cells and whole recurrent layers share."""

    def __init__(self, mode: str, input_size: int, hidden_size: int, bias: bool) -> None:
        super().__init__()
        if mode not in MODES:
            raise ValueError(f"Unknown nonlinearity or mode {mode!r}. Select 'tanh' or 'relu'.")
        self.mode, self.input_size, self.hidden_size, self.bias = (
            mode,
            input_size,
            hidden_size,
            bias,
        )

    def reset_parameters(self) -> None:
        """Draw new starting values."""
        bound = self.hidden_size**-0.5 if self.hidden_size else 0
        for parameter in self.parameters():
            init.uniform_(parameter, -bound, bound)

    def _first_state(self, input: Tensor, hx: Any, shapes: list[Shape]) -> State:
        """Check `input`, and return `hx` as a tuple of tensors of `shapes`: zeros if it is None."""
        if input.size(-1) != self.input_size:
            raise RuntimeError(
                "input.size(-1) must be equal to input_size. "
                f"Expected {self.input_size}, got {input.size(-1)}"
            )
        if hx is None:
            return tuple(input.new_zeros(shape) for shape in shapes)
        state = tuple(hx) if self.mode == "LSTM" else (hx,)
        require_same_device((input, *state))
        if (got := [tuple(part.shape) for part in state]) != shapes:
            raise RuntimeError(f"Expected hidden size {shapes}, got {got}")
        if any(part.dtype is not input.dtype for part in state):
            raise RuntimeError(f"the hidden state must have the input's dtype, {input.dtype}")
        return state


class RNNCellBase(Recurrent):
    """Maps an input of (batch, input_size) or (input_size,), and a state, to the next state."""

    bias_ih: Parameter | None
    bias_hh: Parameter | None

    def __init__(
        self, mode: str, input_size: int, hidden_size: int, bias: bool, **options: Any
    ) -> None:
        super().__init__(mode, input_size, hidden_size, bias)
        rows = MODES[mode][1] * hidden_size
        self.weight_ih = Parameter(empty(rows, input_size, **options))
        self.weight_hh = Parameter(empty(rows, hidden_size, **options))
        for name in ("bias_ih", "bias_hh"):
            self.register_parameter(name, Parameter(empty(rows, **options)) if bias else None)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        if input.ndim not in (1, 2):
            name = type(self).__name__
            raise ValueError(f"{name}: Expected input to be 1D or 2D, got {input.ndim}D instead")
        shape = (*input.shape[:-1], self.hidden_size)
        state = self._first_state(input, hx, [shape] * (2 if self.mode == "LSTM" else 1))
        weights = self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh
        state = cell_step(MODES[self.mode][0], input, state, *weights)
        return state if self.mode == "LSTM" else state[0]

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}{changed_settings(self, {'bias': True})}"


class RNNCell(RNNCellBase):
    """One step of a plain RNN: `h = cell(x, h)`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        mode = f"RNN_{nonlinearity.upper()}"
        super().__init__(mode, input_size, hidden_size, bias, device=device, dtype=dtype)
        self.nonlinearity = nonlinearity

    def extra_repr(self) -> str:
        return super().extra_repr() + changed_settings(self, {"nonlinearity": "tanh"})


class GRUCell(RNNCellBase):
    """One step of a gated recurrent unit: `h = cell(x, h)`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__("GRU", input_size, hidden_size, bias, device=device, dtype=dtype)


class LSTMCell(RNNCellBase):
    """One step of a long short-term memory: `h, c = cell(x, (h, c))`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__("LSTM", input_size, hidden_size, bias, device=device, dtype=dtype)


_DEFAULTS = {
    "proj_size": 0,
    "num_layers": 1,
    "bias": True,
    "batch_first": False,
    "dropout": 0,
    "bidirectional": False,
}
_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr")


class RNNBase(Recurrent):
    """`output, state = layer(input, state)`. The first state is zeros unless you give one.

    `input` is (time, batch, features), or (batch, time, features) with `batch_first`, or
    (time, features), or a PackedSequence. `output` has the last layer's `h` at every step, in the
    same form. A state is (layers * directions, batch, hidden_size).
    """

    weight_ih_l0: Parameter

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(mode, input_size, hidden_size, bias)
        check_probability(dropout)
        if min(input_size, hidden_size, num_layers) <= 0:
            raise ValueError("input_size, hidden_size and num_layers must be greater than zero")
        if proj_size and not (mode == "LSTM" and 0 < proj_size < hidden_size):
            raise ValueError("proj_size is only for an LSTM, and must be smaller than hidden_size")
        if dropout and num_layers == 1:
            warnings.warn("dropout acts between layers, so it needs num_layers > 1", stacklevel=3)
        self.num_layers, self.batch_first, self.dropout = num_layers, batch_first, float(dropout)
        self.bidirectional, self.proj_size = bidirectional, proj_size
        self._directions = ("", "_reverse") if bidirectional else ("",)

        rows, width = MODES[mode][1] * hidden_size, proj_size or hidden_size
        for layer, direction in product(range(num_layers), self._directions):
            features = width * len(self._directions) if layer else input_size
            shapes: dict[str, Shape] = {"weight_ih": (rows, features), "weight_hh": (rows, width)}
            if bias:
                shapes |= {"bias_ih": (rows,), "bias_hh": (rows,)}
            if proj_size:
                shapes["weight_hr"] = (proj_size, hidden_size)
            for name, shape in shapes.items():
                parameter = Parameter(empty(shape, device=device, dtype=dtype))
                self.register_parameter(f"{name}_l{layer}{direction}", parameter)
        self.reset_parameters()

    @property
    def all_weights(self) -> list[list[Parameter]]:
        """The parameters of each layer and direction."""
        places = product(range(self.num_layers), self._directions)
        return [[x for x in self._weights(*place) if x is not None] for place in places]

    def _weights(self, layer: int, direction: str) -> list[Parameter | None]:
        return [getattr(self, f"{name}_l{layer}{direction}", None) for name in _WEIGHTS]

    def flatten_parameters(self) -> None:
        """PyTorch rearranges its weights for cuDNN here. Ours are used as they are."""

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        run = self._read_packed if isinstance(input, PackedSequence) else self._read_padded
        output, state = run(input, hx)
        return output, state if self.mode == "LSTM" else state[0]

    def _read_padded(self, input: Any, hx: Any) -> tuple[Tensor, State]:
        if input.ndim not in (2, 3):
            name = type(self).__name__
            raise ValueError(f"{name}: Expected input to be 2D or 3D, got {input.ndim}D instead")
        swap = self.batch_first and input.ndim == 3
        input = input.transpose(0, 1) if swap else input
        if len(input) == 0:
            raise RuntimeError("Expected sequence length to be larger than 0 in RNN")
        state = self._first_state(input, hx, self._state_shapes(*input.shape[1:-1]))
        if input.ndim == 2:
            output, state = self._read(input, [1] * len(input), tuple(x[:, None] for x in state))
            return output, tuple(part.squeeze(1) for part in state)
        steps, batch, _ = input.shape
        rows, state = self._read(input.flatten(0, 1), [batch] * steps, state)
        output = rows.view(steps, batch, rows.size(1))
        return output.transpose(0, 1) if swap else output, state

    def _read_packed(self, input: Any, hx: Any) -> tuple[PackedSequence, State]:
        if input.data.ndim != 2:
            raise RuntimeError(f"packed input must have 2 dimensions, got {input.data.ndim}")
        batch_sizes = input.batch_sizes.tolist()
        state = self._first_state(input.data, hx, self._state_shapes(batch_sizes[0]))
        rows, state = self._read(input.data, batch_sizes, _reorder(state, input.sorted_indices))
        return input._replace(data=rows), _reorder(state, input.unsorted_indices)

    def _state_shapes(self, *batch: int) -> list[Shape]:
        widths = [self.proj_size or self.hidden_size] + [self.hidden_size] * (self.mode == "LSTM")
        return [(self.num_layers * len(self._directions), *batch, width) for width in widths]

    def _read(self, rows: Tensor, batch_sizes: list[int], state: State) -> tuple[Tensor, State]:
        """Run every layer in every direction, on rows in the order of a PackedSequence."""
        if rows.dtype is not (dtype := self.weight_ih_l0.dtype):
            raise ValueError(
                f"RNN input dtype ({rows.dtype}) does not match weight dtype ({dtype})"
            )
        starts, finals = zip(*state, strict=True), []
        for layer in range(self.num_layers):
            if layer:
                rows = dropout(rows, self.dropout, self.training)
            outputs = []
            for reverse in self._directions:
                source = reverse_in_time(rows, batch_sizes) if reverse else rows
                weights = self._weights(layer, reverse)
                output, final = sweep(self.mode, source, batch_sizes, next(starts), weights)
                outputs.append(reverse_in_time(output, batch_sizes) if reverse else output)
                finals.append(final)
            rows = cat(outputs, 1) if self.bidirectional else outputs[0]
        return rows, tuple(map(stack, zip(*finals, strict=True)))

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}{changed_settings(self, _DEFAULTS)}"


def _reorder(state: State, order: Tensor | None) -> State:
    return state if order is None else tuple(part[:, order] for part in state)


class RNN(RNNBase):
    """A plain recurrent network. After `nonlinearity` come RNNBase's options, from `bias` on."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        mode = f"RNN_{nonlinearity.upper()}"
        super().__init__(mode, input_size, hidden_size, num_layers, *args, **kwargs)
        self.nonlinearity = nonlinearity


class GRU(RNNBase):
    """Gated recurrent units. It takes RNNBase's options, from `num_layers` on."""

    def __init__(self, input_size: int, hidden_size: int, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", input_size, hidden_size, *args, **kwargs)


class LSTM(RNNBase):
    """Long short-term memory, with the state `(h, c)`. It takes RNNBase's options too."""

    def __init__(self, input_size: int, hidden_size: int, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", input_size, hidden_size, *args, **kwargs)
