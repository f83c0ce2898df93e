"""The inputs of a case: how they are drawn, and how they are written into its snippet."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

Draw = Callable[[np.random.Generator], Any]


@dataclass(frozen=True)
class Input:
    """A value, or a way to draw one, and the form that it takes in the snippet."""

    value: Any
    form: Literal["tensor", "constant", "parameter", "array"] = "tensor"
    text: str | None = None

    @property
    def differentiable(self) -> bool:
        return (
            self.form in ("tensor", "parameter")
            and isinstance(self.value, np.ndarray)
            and self.value.dtype.kind == "f"
        )

    def written(self, requires_grad: bool = False) -> str:
        if self.text is not None:
            return self.text
        value = self.value
        if not isinstance(value, np.ndarray):
            return literal(value)
        if self.form == "array":
            dtype = "bool" if value.dtype == bool else f"np.{value.dtype}"
            maker = f"np.array({literal(value)}" if value.size else f"np.zeros({value.shape}"
            return f"{maker}, dtype={dtype})"
        text = f"torch.tensor({literal(value)}" if value.size else f"torch.zeros({value.shape}"
        if value.dtype.name not in ("float32", "int64", "bool") or not value.size:
            text += f", dtype=torch.{value.dtype}"
        if self.form == "parameter":
            return f"nn.Parameter({text}))"
        return f"{text}, requires_grad=True)" if requires_grad else f"{text})"


def draw(spec: Any, rng: np.random.Generator) -> Input:
    given = spec if isinstance(spec, Input) else Input(spec)
    value = given.value(rng) if callable(given.value) and given.text is None else given.value
    if isinstance(value, np.ndarray | np.generic):
        value = np.array(value) if given.text else as_on_64_bits(np.array(value))
    return replace(given, value=value)


def as_on_64_bits(array: np.ndarray) -> np.ndarray:
    """A case that writes `np.array([1, 2])` means int64, where a browser's NumPy makes int32."""
    return array.astype(np.int64) if array.dtype == np.dtype(int) == np.int32 else array


def literal(value: Any) -> str:
    """Python source that gives back exactly this value."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic):
        # By way of str, a float32 keeps its short form: 0.1, not 0.10000000149.
        value = float(str(value)) if isinstance(value, np.floating) else value.item()
    if isinstance(value, list | np.ndarray):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def normal(*shape: int, dtype: DTypeLike = np.float64) -> Draw:
    """Numbers of either sign with two decimals, at least 0.1 from the kink that many ops have."""

    def drawn(rng: np.random.Generator) -> np.ndarray:
        values = rng.standard_normal(shape)
        return np.array(np.round(values + np.copysign(0.1, values), 2), dtype)

    return drawn


def uniform(*shape: int, low: float, high: float, dtype: DTypeLike = np.float64) -> Draw:
    """Numbers between `low` and `high`, with two decimals."""
    return lambda rng: np.array(np.round(rng.uniform(low, high, shape), 2), dtype)


def integers(*shape: int, low: int, high: int, dtype: DTypeLike = np.int64) -> Draw:
    """Whole numbers from `low` up to, but not including, `high`."""
    return lambda rng: np.array(rng.integers(low, high, shape), dtype)


def distinct(*shape: int, dtype: DTypeLike = np.float64) -> Draw:
    """Numbers in random order that are at least 0.2 apart and 0.1 from zero, so none tie."""

    def drawn(rng: np.random.Generator) -> np.ndarray:
        count = math.prod(shape)
        values = (rng.permutation(count) - count // 2) * 0.5 + rng.uniform(0.1, 0.4, count)
        return np.round(values, 2).reshape(shape).astype(dtype)

    return drawn


def parameter(spec: Any) -> Input:
    """An `nn.Parameter` in place of a plain tensor."""
    return Input(spec, "parameter")


def constant(spec: Any) -> Input:
    """A tensor that needs no gradient, in a gradient case."""
    return Input(spec, "constant")


def array(spec: Any) -> Input:
    """A NumPy array in place of a tensor, as an input or as an expected value."""
    return Input(spec, "array")


def code(text: str, value: Any) -> Input:
    """An input that is written as `text`. Oracles receive `value`."""
    return Input(value, "constant", text)
