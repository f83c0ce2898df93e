"""The backward pass. Its cases use only ops whose rules are supplied."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import rule

SHARE_LOST = Mistake(
    "overwritten",
    "When a node is sent two gradients, only one of them counts. A tensor that is used twice "
    "gets the sum of both shares.",
)
NOT_REACHED = Mistake(
    "leaves-not-reached",
    "No gradient reaches the leaves. Walk the order from its start, and call `propagate` on the "
    "nodes of the leaves too: that call is what fills `.grad`.",
)
NO_ENTRY = Mistake(
    "no-entry",
    "A node is looked up before anything was sent to it. Start at the root with the seed, and "
    "remember that a node's first share has nothing to be added to.",
)
NOT_SKIPPED = Mistake(
    "not-skipped",
    "A node to which nothing was sent is not skipped, or it ends the whole pass. A rule may give "
    "None for an input, and then that input's node may never get a gradient.",
)
RUNS_TWICE = Mistake(
    "runs-twice",
    "A node runs once for each share that it is sent. The sum is right, but the work doubles at "
    "every fork. Collect all of a node's shares first, then run it once.",
)

STOP = """
class Stop(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return -x

    @staticmethod
    def backward(ctx, grad):
        return None

"""


def linear(
    kind: str,
    code: str,
    slopes: dict[str, float],
    *,
    one_share: dict[str, float] | None = None,
    shape: tuple[int, ...] = (3,),
    dtype: type = np.float64,
    order: int = 1,
) -> cases.Case:
    """`code` equals the sum of its inputs times their `slopes`.

    `one_share` has the slopes that remain if each node keeps only one of its shares.
    """

    def scaled(by: dict[str, float]) -> Any:
        return lambda upstream, **inputs: {name: by[name] * upstream for name in by}

    def forward(**inputs: np.ndarray) -> Any:
        return sum(slope * inputs[name] for name, slope in slopes.items())

    mistakes = {
        NO_ENTRY: KeyError,
        NOT_REACHED: dict.fromkeys(slopes),
        NOT_SKIPPED: scaled(slopes),
    }
    if one_share:
        mistakes[SHARE_LOST] = scaled(one_share)
    inputs = dict.fromkeys(slopes, cases.normal(*shape, dtype=dtype))
    return rule(kind, code, forward, mistakes, order, **inputs)


def stopped(kind: str, code: str) -> cases.Case:
    """`code` must give `b` a slope of -1, and send nothing at all to `a`."""
    return cases.value(
        kind,
        f"{STOP}({code}).backward()\na.grad, b.grad",
        (None, np.float32(-1)),
        mistakes={NOT_SKIPPED: cases.when(lambda got, **inputs: True)},
        a=cases.code("torch.tensor(1.0, requires_grad=True)", 1.0),
        b=cases.code("torch.tensor(2.0, requires_grad=True)", 2.0),
    )


BACKWARD = Piece(
    id="autograd-backward",
    title="The backward pass",
    points=12,
    module="autograd_lib.autograd.engine",
    targets=("backward_pass",),
    needs=("autograd-order",),
    hints=(
        "Each node needs a mailbox for the gradients that are sent to it. Nodes can be the keys "
        "of a dictionary. Which node has mail before the walk starts?",
        "When the order reaches a node, its mailbox is complete. If there is one, hand its "
        "content to `propagate`, and deliver each pair that comes back.",
        "There are two cases when you deliver. If the parent has no entry yet, the gradient "
        "becomes its entry. Otherwise its entry becomes a new tensor: the old one plus the share.",
    ),
    cases=(
        linear("one op", "a - b", {"a": 1, "b": -1}, one_share={"a": 1, "b": -1}),
        linear("a leaf that is used twice", "a + a", {"a": 2}, one_share={"a": 1}),
        linear("a result that is used twice", "b = a + a\nb + b", {"a": 4}, one_share={"a": 1}),
        linear("paths of different lengths", "c = a + b\nd = c + a\nc + d", {"a": 3, "b": 2}),
        linear("one gradient sent to two nodes", "-((a + b) + a)", {"a": -2, "b": -1}),
        linear("float32", "(a - b) + a", {"a": 2, "b": -1}, shape=(2, 3), dtype=np.float32),
        linear("the gradient of a gradient", "b = a + a\nb + a", {"a": 3}, order=2),
        cases.value(
            "each node runs once",
            """
            a = torch.tensor(1.0, requires_grad=True)
            b = -a
            received = []
            b.register_hook(received.append)  # notes each gradient that b's node runs with
            (b + b).backward()
            [grad.item() for grad in received]
            """,
            [2.0],
            mistakes={RUNS_TWICE: [1.0, 1.0]},
        ),
        stopped("a node that is sent nothing", "Stop.apply(-a) + (-b)"),
        stopped("a node that is sent nothing, on the other side", "-b + Stop.apply(-a)"),
    ),
)
