"""Normalising each sample by its own statistics, whatever else is in the batch."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from autograd_lib import _swaps, dtypes
from autograd_lib.kernels.launching import has_kernels
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.fused_gpu_norm import GpuNorm
from autograd_lib.ops.standardizing import Standardize
from autograd_lib.shortcuts.layer_norm import LayerNorm
from autograd_lib.tensors import Tensor

_PIECES = frozenset({"attention-layer-norm", "attention-layer-norm-backward"})


def normalize_layer(input: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    """Give the last dimension a mean of 0 and a variance of 1, then scale and shift it."""
    return Standardize.apply(input, eps=eps) * weight + bias


def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise over the last dimensions, of `normalized_shape`; then scale and shift."""
    shape = _checked_shape(input, normalized_shape, weight, bias)
    weight = input.new_ones(shape) if weight is None else weight
    bias = input.new_zeros(shape) if bias is None else bias
    if input.dtype is dtypes.float16:  # Too coarse for sums of squares.
        return layer_norm(input.float(), shape, weight.float(), bias.float(), eps).half()
    if len(shape) > 1:
        rows, weight, bias = input.flatten(-len(shape)), weight.flatten(), bias.flatten()
        return layer_norm(rows, weight.shape, weight, bias, eps).view(input.shape)
    if input.numel() == 0:
        return input * weight + bias
    formula = partial(normalize_layer, eps=float(eps))
    if not _swaps.references_run(_PIECES):
        return formula(input, weight, bias)
    op = LayerNorm.apply
    if has_kernels(input):
        op = partial(GpuNorm.apply, kind="Layer", sets=input.numel() // shape[0])
    return op(input, weight, bias, eps=float(eps), formula=formula)


def rms_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """Divide by the root mean square over the last dimensions, then scale by `weight`."""
    dims = tuple(range(-len(_checked_shape(input, normalized_shape, weight)), 0))
    x = input.float() if input.dtype is dtypes.float16 else input
    eps = float(np.finfo(x.array.dtype).eps) if eps is None else eps
    output = x * ((x * x).mean(dims, keepdim=True) + eps).rsqrt()
    return (output if weight is None else output * weight).to(input.dtype)


def _checked_shape(input: Tensor, sizes: Sequence[int], *affine: Tensor | None) -> tuple[int, ...]:
    shape, given = tuple(sizes), [x for x in affine if x is not None]
    require_same_device([input, *given])
    if not shape or input.array.shape[-len(shape) :] != shape:
        raise RuntimeError(
            f"Given normalized_shape={list(shape)}, expected an input that ends in those sizes, "
            f"but got input of size {list(input.shape)}"
        )
    if not input.is_floating_point():
        raise RuntimeError(f"only floats can be normalised, but got {input.dtype}")
    for x in given:
        if x.array.shape != shape or x.dtype is not input.dtype:
            raise RuntimeError(
                f"Expected weight and bias of shape {list(shape)} and {input.dtype}, "
                f"but got {list(x.shape)} and {x.dtype}"
            )
    return shape
