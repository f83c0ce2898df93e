"""Sequences of different lengths: padding them, and packing them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import autograd_lib as torch
from autograd_lib import dtypes
from autograd_lib.creation import tensor
from autograd_lib.tensors import Tensor


class PackedSequence(NamedTuple):
    """`data` has every sequence's first step, then every second step, and so on, longest first.

    `batch_sizes`, always on the CPU, counts the sequences at each step. The indices lead from the
    batch's own order to the sorted one, and back; they are None if it was sorted already.
    """

    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None = None
    unsorted_indices: Tensor | None = None

    def to(self, *args: Any, **kwargs: Any) -> PackedSequence:
        """Move or cast `data`, as `Tensor.to` does."""
        data = self.data.to(*args, **kwargs)
        orders = self.sorted_indices, self.unsorted_indices
        moved = [None if order is None else order.to(data.device) for order in orders]
        return PackedSequence(data, self.batch_sizes, *moved)

    def cpu(self) -> PackedSequence:
        return self.to("cpu")

    def cuda(self) -> PackedSequence:
        return self.to("cuda")

    def float(self) -> PackedSequence:
        return self.to(dtypes.float32)

    def double(self) -> PackedSequence:
        return self.to(dtypes.float64)

    @property
    def is_cuda(self) -> bool:
        return self.data.is_cuda


def pack_padded_sequence(
    input: Tensor,
    lengths: Tensor | Sequence[int],
    batch_first: bool = False,
    enforce_sorted: bool = True,
) -> PackedSequence:
    """Pack a padded (time, batch, ...) tensor. With `enforce_sorted`, lengths must not rise."""
    if isinstance(lengths, Tensor) and lengths.is_cuda:
        raise RuntimeError("'lengths' argument should be a 1D CPU int64 tensor")
    sizes = np.array([int(length) for length in lengths])
    input = input.transpose(0, 1) if batch_first else input
    if input.numel() == 0:
        raise RuntimeError("Cannot pack empty tensors.")
    if len(sizes) != input.size(1):
        raise RuntimeError(f"Expected {input.size(1)} lengths, one a sequence, got {len(sizes)}")
    if sizes.min() <= 0 or sizes.max() > len(input):
        raise RuntimeError(f"Each length has to be greater than 0, and at most {len(input)}")
    if enforce_sorted and (np.diff(sizes) > 0).any():
        raise RuntimeError(
            "`lengths` array must be sorted in decreasing order when `enforce_sorted` is True. "
            "You can pass `enforce_sorted=False`."
        )
    order = np.argsort(-sizes, kind="stable")
    data, counts = pack_rows(input, sizes.tolist(), order.tolist())
    batch_sizes = tensor(counts, device="cpu")
    if enforce_sorted:
        return PackedSequence(data, batch_sizes)
    there, back = (
        tensor(indices, device=input.device).long() for indices in (order, order.argsort())
    )
    return PackedSequence(data, batch_sizes, there, back)


def pack_rows(padded: Tensor, lengths: list[int], order: list[int]) -> tuple[Tensor, list[int]]:
    """Return the real entries of a (time, batch, ...) tensor, step by step, and the batch sizes."""
    ### BEGIN SOLUTION
    columns = np.array(order)
    is_real = np.arange(max(lengths))[:, None] < np.array(lengths)[columns]
    steps, ranks = np.nonzero(is_real)
    return padded[steps, columns[ranks]], is_real.sum(1).tolist()
    ### END SOLUTION


def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Undo `pack_padded_sequence`: return the padded batch, and its lengths on the CPU."""
    data, batch_sizes, order, back = sequence
    longest = len(batch_sizes)
    if total_length is not None and total_length < longest:
        raise ValueError(f"Expected total_length to be at least {longest}, but got {total_length}")
    steps, ranks = _places(batch_sizes.tolist())
    lengths = tensor(np.bincount(ranks).tolist(), device="cpu")
    times, columns = (tensor(indices, device=data.device) for indices in (steps, ranks))
    if order is not None and back is not None:
        columns, lengths = order[columns], lengths[back.cpu()]
    padded = data.new_full((total_length or longest, len(lengths), *data.shape[1:]), padding_value)
    padded = padded.index_put((times, columns), data)
    return padded.transpose(0, 1).contiguous() if batch_first else padded, lengths


def reverse_in_time(rows: Tensor, batch_sizes: Sequence[int]) -> Tensor:
    """Return packed rows in which each sequence runs from its own last step to its first."""
    if batch_sizes[0] == batch_sizes[-1]:
        return rows.reshape(len(batch_sizes), batch_sizes[0], rows.size(1)).flip(0).flatten(0, 1)
    steps, ranks = _places(batch_sizes)
    starts, lengths = np.cumsum([0, *batch_sizes]), np.bincount(ranks)
    return rows[starts[lengths[ranks] - 1 - steps] + ranks]


def _places(batch_sizes: Sequence[int]) -> tuple[np.ndarray, ...]:
    """For each packed row: its time step, and its sequence's place in the sorted batch."""
    return np.nonzero(np.arange(batch_sizes[0]) < np.array(batch_sizes)[:, None])


__all__ = [
    "PackedSequence",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
]


def pad_sequence(
    sequences: Sequence[Tensor],
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    """Fill tensors of shape (length, ...) up to the longest length, and join them in one tensor.

    The result has the shape (count, longest, ...) if `batch_first`, else (longest, count, ...).
    `padding_value` goes after each sequence if `padding_side` is "right", and before it if "left".
    The result keeps the dtype and device of the sequences, and gradients flow back to them.
    """
    if padding_side not in ("left", "right"):
        raise RuntimeError(f"Expected padding_side to be left or right, but got {padding_side!r}")
    if len(sequences) == 0:
        raise RuntimeError("received an empty list of sequences")
    ### BEGIN SOLUTION
    longest = max(len(sequence) for sequence in sequences)
    padded = []
    for sequence in sequences:
        filler = sequence.new_full((longest - len(sequence), *sequence.shape[1:]), padding_value)
        parts = [sequence, filler] if padding_side == "right" else [filler, sequence]
        padded.append(torch.cat(parts))
    return torch.stack(padded, dim=0 if batch_first else 1)
    ### END SOLUTION


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Pack tensors of shape (length, ...). With `enforce_sorted`, their lengths must not rise."""
    lengths = [len(sequence) for sequence in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)
