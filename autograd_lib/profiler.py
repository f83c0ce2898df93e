"""Counts what each op costs: its arithmetic, the bytes that it moves, and its time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any, NamedTuple

from autograd_lib import cuda, dispatch
from autograd_lib.ops.matmul import MatMul
from autograd_lib.ops.op import Op
from autograd_lib.tensors import Tensor

__all__ = ["profile"]


def op_cost(kind: str, inputs: Sequence[Tensor], result: Tensor) -> tuple[int, int]:
    """Return the FLOPs of one op, and the bytes that it reads and writes.

    `kind` is "view", "product" (of matrices or vectors) or "other".
    """
    ### BEGIN SOLUTION
    if kind == "view":
        return 0, 0
    tensors = [*inputs, result]
    moved = sum(x.numel() * x.element_size() for x in tensors)
    if kind == "product":
        return 2 * inputs[0].size(-1) * result.numel(), moved
    return max(x.numel() for x in tensors), moved
    ### END SOLUTION


class Cost(NamedTuple):
    """The sums over all the calls of one op."""

    calls: int = 0
    flops: int = 0
    bytes: int = 0
    seconds: float = 0.0


class Profile:
    """`ops` has the `Cost` of each op that ran, by name."""

    def __init__(self) -> None:
        self.ops: dict[str, Cost] = {}

    def total(self) -> Cost:
        """Return the sums over all ops."""
        return _added(*self.ops.values())

    def table(self, row_limit: int = 10) -> str:
        """Return the slowest ops and the total, as text."""
        slowest = sorted(self.ops.items(), key=lambda item: -item[1].seconds)[:row_limit]
        lines = [f"{'op':<14}{'calls':>7}{'MFLOPs':>11}{'MB':>10}{'ms':>10}"]
        for name, (calls, flops, moved, seconds) in [*slowest, ("all ops", self.total())]:
            numbers = f"{flops / 1e6:>11.2f}{moved / 1e6:>10.2f}{seconds * 1e3:>10.2f}"
            lines.append(f"{name:<14}{calls:>7}{numbers}")
        return "\n".join(lines)


@contextmanager
def profile() -> Iterator[Profile]:
    """Count the ops of a `with` block, those of a backward pass included.

    Fast paths are off meanwhile, since they work on raw arrays, where nothing can be counted.

    >>> with torch.profiler.profile() as counted:
    ...     y = torch.ones(2, 3) @ torch.ones(3, 4)
    >>> counted.ops["MatMul"].flops
    48
    """
    counted, plain = Profile(), vars(Op)["apply"]

    def apply(op: type[Op], *inputs: Tensor, **options: Any) -> Tensor:
        started = _clock(inputs[0])
        result = plain.__func__(op, *inputs, **options)
        seconds = _clock(result) - started
        kind = "view" if op.is_view else "product" if issubclass(op, MatMul) else "other"
        cost = Cost(1, *op_cost(kind, inputs, result), seconds)
        counted.ops[op.__name__] = _added(counted.ops.get(op.__name__, Cost()), cost)
        return result

    # `apply` is swapped, and has no switch of its own, so an op pays nothing at other times.
    setattr(Op, "apply", classmethod(apply))  # noqa: B010
    try:
        with dispatch.without_fast_paths():
            yield counted
    finally:
        setattr(Op, "apply", plain)  # noqa: B010


def _added(*costs: Cost) -> Cost:
    return Cost._make(map(sum, zip(Cost(), *costs, strict=True)))


def _clock(x: object) -> float:
    if isinstance(x, Tensor) and x.is_cuda:  # A GPU may still be at work when its op has returned.
        cuda.synchronize()
    return perf_counter()
