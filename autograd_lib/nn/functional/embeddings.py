"""Embeddings: a table with a learned vector for each word, character or other id."""

from __future__ import annotations

from autograd_lib import dtypes
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.kernels.ranges import require_in_range
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.comparisons import where
from autograd_lib.tensors import Tensor


def look_up(ids: Tensor, table: Tensor, padding_idx: int | None) -> Tensor:
    """Return the row of `table` for each id. The row `padding_idx` gets no gradient."""
    ### BEGIN SOLUTION
    vectors = table[ids]
    if padding_idx is None:
        return vectors
    is_padding = (ids == padding_idx).unsqueeze(-1)
    return where(is_padding, vectors.detach(), vectors)
    ### END SOLUTION


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """Replace each id in `input` by that row of `weight`.

    With `max_norm`, the chosen rows that are longer are first shortened, in place.
    """
    require_same_device((input, weight))
    if sparse:
        raise NotImplementedError("sparse gradients are not supported: use sparse=False")
    if input.dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(f"Expected ids of dtype int64 or int32, but got {input.dtype}")
    if weight.ndim != 2:
        raise RuntimeError("'weight' must be 2-D")
    require_in_range(input.array, 0, len(weight), IndexError)
    ids = input if input.ndim else input[None]  # A lone id would give a view of the table.
    if max_norm is not None:
        with no_grad():
            rows = weight[ids]
            norms = rows.norm(norm_type, -1, keepdim=True)
            weight[ids] = where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
    vectors = look_up(ids, weight, checked_padding(padding_idx, len(weight)))
    if scale_grad_by_freq:
        counts = weight.new_zeros(len(weight)).index_put((ids,), weight.new_ones(()), True)
        vectors = vectors.detach() + (vectors - vectors.detach()) / counts[ids].unsqueeze(-1)
    return vectors if input.ndim else vectors[0]


def checked_padding(padding_idx: int | None, count: int) -> int | None:
    """Return `padding_idx` counted from the front of a table of `count` rows."""
    if padding_idx is not None and not -count <= padding_idx < count:
        raise AssertionError("Padding_idx must be within num_embeddings")
    return None if padding_idx is None else padding_idx % count
