"""Einstein's notation. It needs no backward rule: it is made of views, sums and `@`."""

import math
import re
from collections import Counter
from typing import Any, TypeAlias

from autograd_lib.ops.casting import require_tensor
from autograd_lib.ops.linalg import diagonal
from autograd_lib.tensors import Tensor

# A name for each dimension. Those under an ellipsis are "0", "1"..., counted from the right.
Labels: TypeAlias = list[str]


def einsum(equation: str, *operands: Any) -> Tensor:
    """Multiply tensors whose dimensions have letters, and sum over those that the result lacks.

    `einsum("ij,jk->ik", a, b)` is `a @ b`. Operands are combined from left to right.
    """
    if len(operands) == 1 and isinstance(operands[0], (tuple, list)):
        operands = tuple(operands[0])
    inputs, output = _parse(equation, [require_tensor(x).ndim for x in operands])
    terms = [_without_repeats(x, labels) for x, labels in zip(operands, inputs, strict=True)]
    result, labels = terms[0]
    for position in range(1, len(terms)):
        needed = set(output).union(*inputs[position + 1 :])
        result, labels = _contract(result, labels, *terms[position], needed)
    result, labels = _summed(result, labels, set(output))
    return result.permute([labels.index(label) for label in output])


def _parse(equation: str, ndims: list[int]) -> tuple[list[Labels], Labels]:
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if not all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", term) for term in [*terms, right]):
        raise RuntimeError(f"einsum(): subscripts are letters and one '...', but got {equation!r}")
    if len(terms) != len(ndims):
        raise RuntimeError(f"einsum(): {equation!r} is for {len(terms)} operands, not {len(ndims)}")
    spare = [ndim - len(term.replace("...", "")) for term, ndim in zip(terms, ndims, strict=True)]
    inputs = [_labels(term, count) for term, count in zip(terms, spare, strict=True)]
    if list(map(len, inputs)) != ndims:
        raise RuntimeError(f"einsum(): {equation!r} does not fit operands with {ndims} dimensions")
    counts = Counter(label for labels in inputs for label in labels)
    if not arrow:
        right = "..." + "".join(sorted(k for k, n in counts.items() if n == 1 and k.isalpha()))
    output = _labels(right, max(spare))
    if len(set(output)) != len(output) or not counts.keys() >= set(output):
        raise RuntimeError(f"einsum(): a letter of {right!r} is repeated, or is in no operand")
    return inputs, output


def _labels(term: str, spare: int) -> Labels:
    before, ellipsis, after = term.partition("...")
    return [*before, *map(str, reversed(range(spare if ellipsis else 0))), *after]


def _without_repeats(x: Tensor, labels: Labels) -> tuple[Tensor, Labels]:
    """A letter that stands twice in one operand means its diagonal."""
    for label, count in Counter(labels).items():
        for _ in range(count - 1):
            first = labels.index(label)
            second = labels.index(label, first + 1)
            if x.shape[first] != x.shape[second]:
                raise RuntimeError(f"einsum(): {label} is repeated, but its sizes differ")
            x = diagonal(x, 0, first, second)
            labels = [*labels[:first], *labels[first + 1 : second], *labels[second + 1 :], label]
    return x, labels


def _summed(x: Tensor, labels: Labels, needed: set[str]) -> tuple[Tensor, Labels]:
    dims = [dim for dim, label in enumerate(labels) if label not in needed]
    return x.sum(dims) if dims else x, [label for label in labels if label in needed]


def _contract(
    a: Tensor, left: Labels, b: Tensor, right: Labels, needed: set[str]
) -> tuple[Tensor, Labels]:
    """Lay out two operands as batches of matrices, and multiply those."""
    a, left = _summed(a, left, needed.union(right))
    b, right = _summed(b, right, needed.union(left))
    sizes = dict(zip(left, a.shape, strict=True))
    for label, size in zip(right, b.shape, strict=True):
        if sizes.get(label, 1) == 1:
            sizes[label] = size
        elif size not in (1, sizes[label]):
            raise RuntimeError(f"einsum(): {label} has the sizes {sizes[label]} and {size}")
    batch = [label for label in left if label in right and label in needed]
    inner = [label for label in left if label not in needed]
    rows = [label for label in left if label not in right]
    columns = [label for label in right if label not in left]

    def matrices(x: Tensor, labels: Labels, first: Labels, second: Labels) -> Tensor:
        full = [sizes[label] for label in labels]
        x = x if list(x.shape) == full else x.expand(full)
        merged = [math.prod(sizes[label] for label in group) for group in (first, second)]
        x = x.permute([labels.index(label) for label in batch + first + second])
        return x.reshape([*x.shape[: len(batch)], *merged])

    a, b = matrices(a, left, rows, inner), matrices(b, right, inner, columns)
    labels = batch + rows + columns
    return (a @ b if inner else a * b).reshape([sizes[label] for label in labels]), labels
