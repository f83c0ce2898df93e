"""Averaging the gradients of a model over the ranks."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.nn.models import error_says, variants
from graders.exercises.systems.ring import ERRORS

SUM = Mistake("sum-for-mean", "The gradients are added up, but not divided by `world_size`.")
NOT_STORED = Mistake(
    "not-stored", "Each rank still has its own gradients. Put the means into each `.grad`."
)
PER_PARAMETER = Mistake(
    "one-reduce-each",
    "The numbers are right, but there are too many messages. Join all the gradients into one "
    "vector, and reduce that once.",
)
FROZEN = Mistake(
    "frozen-gets-gradient",
    "The `.grad` of a parameter that requires no gradient was set. Leave such a parameter out.",
)
MISSING = Mistake(
    "missing-gradient",
    "A parameter has no gradient on one rank, but has one on another. Put zeros in its place, so "
    "that the vectors of all the ranks have the same layout.",
)
STILL_MISSING = Mistake(
    "still-no-gradient",
    "A parameter that had no gradient on this rank still has none. It needs the mean too, or this "
    "copy of the model would take another step than the others.",
)
NO_YIELD_FROM = Mistake(
    "no-yield-from",
    "Calling `ring_all_reduce` only makes a generator. `total = yield from ...` runs it.",
)
SHAPE = Mistake("not-reshaped", "Each part of the vector needs the shape of its parameter again.")


def average_case(kind: str, world_size: int, frozen: bool = False, unused: bool = False) -> Case:
    """Each rank has a weight and a bias. With `unused`, the weight of rank 0 has no gradient."""
    weight_grad = "None if rank == 0 else " * unused + "weight_grads[rank].clone()"
    extra = "nn.Parameter(weight.detach(), requires_grad=False), " * frozen
    code = f"""
        def program(rank, world_size):
            weight = nn.Parameter(torch.ones_like(weight_grads[0]))
            bias = nn.Parameter(torch.ones_like(bias_grads[0]))
            weight.grad = {weight_grad}
            bias.grad = bias_grads[rank].clone()
            params = [{extra}weight, bias]
            yield from average_gradients(iter(params), rank, world_size)
            return [param.grad for param in params if param.grad is not None]

        run = torch.distributed.run_in_turns(program, {world_size})
        {{"gradients": run.results, "messages": len(run.sent[0])}}
        """
    count = 2 * (world_size - 1)

    def model(weight_grads: Any, bias_grads: Any, mistake: Mistake | None = None) -> Any:
        if unused:
            weight_grads[0] = 0
        divisor = 1 if mistake is SUM else world_size
        means = [weight_grads.sum(0) / divisor, bias_grads.sum(0) / divisor]
        messages = count * (2 if mistake is PER_PARAMETER else 1)
        return {"gradients": [means] * world_size, "messages": messages}

    def is_own(got: Any, bias_grads: Any, **_: Any) -> bool:
        return world_size > 1 and np.allclose(got["gradients"][0][-1], bias_grads[0])

    mistakes = variants(model, SUM, PER_PARAMETER) | {
        NOT_STORED: cases.when(is_own),
        NO_YIELD_FROM: error_says("generator"),
        SHAPE: error_says("assigned grad has shape"),
    }
    if frozen:
        mistakes[FROZEN] = cases.when(lambda got, **_: len(got["gradients"][0]) == 3)
    if unused:
        mistakes[MISSING] = error_says("NoneType", "must match", "broadcast")
        mistakes[STILL_MISSING] = cases.when(lambda got, **_: len(got["gradients"][0]) == 1)
    return cases.value(
        kind,
        code,
        model,
        mistakes=mistakes | ERRORS,
        weight_grads=normal(world_size, 2, 2),
        bias_grads=normal(world_size, 3),
    )


_FROZEN_LATER = """
    def program(rank, world_size):
        params = [nn.Parameter(torch.ones_like(grads[0])) for _ in range(2)]
        for param in params:
            param.grad = grads[rank].clone()
        params[0].requires_grad_(False)
        yield from average_gradients(iter(params), rank, world_size)
        return params[0].grad

    torch.distributed.run_in_turns(program, 2).results
    """

AVERAGE = Piece(
    id="systems-average",
    title="Averaging the gradients",
    points=8,
    module="autograd_lib.distributed.ring",
    targets=("average_gradients",),
    needs=("systems-ring",),
    hints=(
        "First make a list of the parameters that require a gradient. You need it twice: to fill "
        "the bucket, and to empty it.",
        "`cat` joins the flattened gradients. After the all-reduce, `split` with a list of each "
        "parameter's `numel()` cuts the vector at the same places.",
    ),
    cases=(
        average_case("two ranks", 2),
        average_case("three ranks", 3),
        average_case("a frozen parameter", 2, frozen=True),
        average_case("a parameter that one rank did not use", 2, unused=True),
        cases.value(
            "a frozen parameter with an old gradient",
            _FROZEN_LATER,
            lambda grads: list(grads),
            mistakes={FROZEN: lambda grads: [grads.mean(0)] * 2},
            grads=normal(2, 3),
        ),
    ),
)
