"""Recurrent cells: layers that take one time step, for a loop of your own."""

from __future__ import annotations

from typing import Any

from autograd_lib.creation import empty
from autograd_lib.nn import init
from autograd_lib.nn.functional.recurrent import MODES, State, cell_step
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.nn.settings import changed_settings
from autograd_lib.ops.casting import require_same_device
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
