"""Tools for sequences of unequal length."""

from collections.abc import Sequence

import autograd_lib as torch
from autograd_lib.nn.utils.packing import PackedSequence, pack_padded_sequence, pad_packed_sequence
from autograd_lib.tensors import Tensor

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
