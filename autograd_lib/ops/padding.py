"""Borders around a tensor."""

from collections.abc import Sequence

from autograd_lib.devices import Array
from autograd_lib.ops.joining import cat
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import as_ints
from autograd_lib.tensors import Number, Tensor

# (before, after) for each of a tensor's last dimensions, in their order.
Borders = Sequence[tuple[int, int]]


class ConstantPad(Op):
    label = "ConstantPadNdBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, borders: Borders, value: Number) -> Array:
        shape, inside = list(x.array.shape), []
        for dim, (before, after) in enumerate(borders, -len(borders)):
            inside.append(slice(before, before + shape[dim]))
            shape[dim] += before + after
        ctx.inside = (..., *inside)
        padded = x.xp.full(shape, value, x.array.dtype)
        padded[ctx.inside] = x.array
        return padded

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad[ctx.inside]


def add_borders(x: Tensor, borders: Borders, mode: str = "constant", value: Number = 0) -> Tensor:
    """Return `x` with borders, none of them negative. If all are 0, that is `x` itself."""
    if not any(map(any, borders)):
        return x
    if mode == "constant":
        return ConstantPad.apply(x, borders=borders, value=value)
    for dim, (before, after) in enumerate(borders, -len(borders)):
        if before or after:
            left, right = _copied_borders(x, dim, before, after, mode)
            x = cat([left, x, right], dim)
    return x


def crop_borders(x: Tensor, borders: Borders) -> Tensor:
    """Return a view of `x` without borders."""
    for dim, (before, after) in enumerate(borders, -len(borders)):
        if before or after:
            x = x.narrow(dim, before, x.shape[dim] - before - after)
    return x


def pad(
    input: Tensor, pad: Sequence[int], mode: str = "constant", value: Number | None = None
) -> Tensor:
    """Add borders: `pad` is (left, right, top, bottom, ...), from the last dimension backward.

    They hold `value`, or with "reflect", "replicate" or "circular", parts of `input`.
    A negative width crops.
    """
    widths = as_ints([pad])
    if len(widths) % 2 or len(widths) > 2 * input.ndim:
        raise RuntimeError(f"pad needs two widths each for at most {input.ndim} dimensions: {pad}")
    borders = list(zip(widths[-2::-2], widths[::-2], strict=True))
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise NotImplementedError(f"Unrecognised padding mode {mode}")
    if mode != "constant" and value:
        raise RuntimeError(f'Padding mode "{mode}" doesn\'t take in value argument')
    if mode != "constant" and input.ndim - len(borders) not in (1, 2):
        raise NotImplementedError(f'"{mode}" pads all dimensions but the first one or two')
    added = [(max(before, 0), max(after, 0)) for before, after in borders]
    cropped = [(max(-before, 0), max(-after, 0)) for before, after in borders]
    if mode in ("reflect", "replicate"):  # These may copy from the part that is cropped.
        return crop_borders(add_borders(input, added, mode), cropped).clone()
    kept = crop_borders(input, cropped)
    padded = add_borders(kept, added, mode, value or 0)
    return kept.clone() if padded is kept else padded


def _copied_borders(
    x: Tensor, dim: int, before: int, after: int, mode: str
) -> tuple[Tensor, Tensor]:
    size = x.shape[dim]
    if mode == "replicate":
        others = [-1] * x.ndim
        first = x.narrow(dim, 0, 1).expand(*others[:dim], before, *others[: -dim - 1])
        return first, x.narrow(dim, -1, 1).expand(*others[:dim], after, *others[: -dim - 1])
    if max(before, after) > (size if mode == "circular" else size - 1):
        raise RuntimeError(f"{mode} padding of {before, after} is too wide for a size of {size}")
    if mode == "circular":
        return x.narrow(dim, size - before, before), x.narrow(dim, 0, after)
    return x.narrow(dim, 1, before).flip(dim), x.narrow(dim, size - 1 - after, after).flip(dim)
