"""Tensors as text, laid out as PyTorch lays them out."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from autograd_lib import dtypes
from autograd_lib.devices import move, quietly
from autograd_lib.tensors import Tensor

OPENING = "tensor("
PROFILES: dict[str, dict[str, Any]] = {
    "default": {"precision": 4, "threshold": 1000, "edgeitems": 3, "linewidth": 80},
    "short": {"precision": 2, "threshold": 1000, "edgeitems": 2, "linewidth": 80},
    "full": {"precision": 4, "threshold": math.inf, "edgeitems": 3, "linewidth": 80},
}
options = SimpleNamespace(**PROFILES["default"], sci_mode=None)


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Change how tensors print. Of one with more than `threshold` elements, only edges show."""
    if profile is not None:
        if profile not in PROFILES:
            raise ValueError(f"profile must be one of {list(PROFILES)}, not {profile!r}")
        vars(options).update(PROFILES[profile])
    given = zip(PROFILES["default"], (precision, threshold, edgeitems, linewidth), strict=True)
    vars(options).update({name: value for name, value in given if value is not None})
    options.sci_mode = sci_mode


def tensor_text(x: Tensor) -> str:
    """Return what `repr(x)` and `print(x)` show."""
    values = move(x.array, np)
    notes = [f"device='{x.device}'"] if x.is_cuda else []
    if values.size == 0:
        text, obvious = "[]", [dtypes.get_default_dtype()]
        if values.ndim != 1:
            notes.append(f"size={values.shape}")
    else:
        shorten = values.size > options.threshold
        write, width = quietly(_number_style, _edges(values) if shorten else values)
        text = _nested(values, len(OPENING), write, width, shorten)
        obvious = [dtypes.get_default_dtype(), dtypes.int64, dtypes.bool_]
    if x.dtype not in obvious:
        notes.append(f"dtype={x.dtype}")
    if x.grad_fn is not None:
        notes.append(f"grad_fn=<{x.grad_fn.name()}>")
    elif x.requires_grad:
        notes.append("requires_grad=True")
    return _with_notes(OPENING + text, notes) + ")"


def _with_notes(text: str, notes: list[str]) -> str:
    used = len(text.rpartition("\n")[2]) + 2
    for note in notes:
        length = len(note.replace("autograd_lib", "torch"))  # Break lines where PyTorch does.
        used += length + 2
        if used > options.linewidth:
            text, used = f"{text},\n{' ' * len(OPENING)}{note}", len(OPENING) + length
        else:
            text = f"{text}, {note}"
    return text


def _edges(values: np.ndarray) -> np.ndarray:
    edge = options.edgeitems
    for dim, size in enumerate(values.shape):
        if size > 2 * edge:
            values = values.take([*range(edge), *range(size - edge, size)], axis=dim)
    return values


def _number_style(values: np.ndarray) -> tuple[Callable[[Any], str], int]:
    """Choose one way to write all the numbers, and the width of their column."""
    if values.dtype.kind != "f":
        return str, max(len(str(value)) for value in values.ravel().tolist())
    telling = values[np.isfinite(values) & (values != 0)].astype(np.float64)
    sizes = np.abs(telling) if telling.size else np.ones(1)
    spread = sizes.max() / sizes.min() > 1000 or sizes.max() > 1e8 or sizes.min() < 1e-4
    if spread if options.sci_mode is None else options.sci_mode:
        style = f".{options.precision}e"
    else:
        style = "#.0f" if (sizes == np.ceil(sizes)).all() else f".{options.precision}f"

    def write(value: float) -> str:
        return format(value, style) if math.isfinite(value) else str(value)

    return write, max((len(write(value)) for value in telling.tolist()), default=1)


def _nested(values: Any, indent: int, write: Callable[[Any], str], width: int, short: bool) -> str:
    if values.ndim == 0:
        return write(values.item()).rjust(width)
    edge = options.edgeitems
    cut = short and len(values) > 2 * edge
    shown = [*values[:edge], *values[len(values) - edge :]] if cut else values
    parts = [_nested(part, indent + 1, write, width, short) for part in shown]
    if cut:
        parts.insert(edge, " ..." if values.ndim == 1 else "...")
    if values.ndim == 1:
        per_line = max(1, (options.linewidth - indent) // (width + 2))
        parts = [", ".join(parts[at : at + per_line]) for at in range(0, len(parts), per_line)]
    separator = "," + "\n" * max(1, values.ndim - 1) + " " * (indent + 1)
    return f"[{separator.join(parts)}]"
