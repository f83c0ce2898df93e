"""The backward pass. Its cases use only ops whose rules are supplied."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import AMBIGUOUS, RECORDING, rule

OVERWRITTEN = Mistake(
    "overwritten",
    "When a node is sent two gradients, only one of them counts. A tensor that is used twice "
    "gets the sum of both.",
)
NOT_REACHED = Mistake(
    "leaves-not-reached",
    "No gradient reaches the leaves. Give `seed` to the root, and walk the order from its start. "
    "Call `propagate` on the nodes of the leaves too: that call is what fills `.grad`.",
)
SEED_FOR_ALL = Mistake(
    "seed-for-all",
    "Every node is run with `seed`. That is the gradient of the root alone. Each other node gets "
    "the sum of what was sent to it.",
)
RULE_IGNORED = Mistake(
    "rule-ignored",
    "The minus of `a - b` is lost: a parent gets the gradient that its user received. Send each "
    "parent the gradient that `propagate` returns beside it.",
)
TRUTH_OF_GRADIENT = Mistake(
    "tensor-as-condition",
    "A gradient itself is used as a condition. To ask whether a node was sent one, use `in` or "
    "`is None`.",
)
NO_ENTRY = Mistake(
    "no-entry",
    "A node is looked up before anything was sent to it. Start at the root with `seed`, and "
    "remember that a node's first gradient has nothing to be added to.",
)
NOT_SKIPPED = Mistake(
    "not-skipped",
    "A node to which nothing was sent is not skipped, or it ends the whole pass. A rule may give "
    "None for an input, and then that input's node may never get a gradient.",
)
RUNS_TWICE = Mistake(
    "runs-twice",
    "A node runs once for each gradient that it is sent. The sum is right, but the work doubles at "
    "every fork. Collect all of a node's gradients first, then run it once.",
)
LEFT_OVER = Mistake(
    "gradients-kept",
    "The first pass is right, and a second pass over the same nodes is wrong. Gradients are left "
    "over from the first: on the nodes, in a default argument, or in a dictionary outside the "
    "function. Make a new dictionary in each call.",
)
ZERO_SKIPPED = Mistake(
    "zero-skipped",
    "A node whose gradient is zero is skipped. Skip only a node to which nothing was sent: a leaf "
    "must get its zeros.",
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
    one_path: dict[str, float] | None = None,
    shape: tuple[int, ...] = (3,),
    dtype: type = np.float64,
    order: int = 1,
) -> cases.Case:
    """`code` equals the sum of its inputs times their `slopes`.

    `one_path` has the slopes that remain if each node keeps only one of its gradients.
    """

    def scaled(by: dict[str, float]) -> Any:
        return lambda upstream, **inputs: {name: by[name] * upstream for name in by}

    def forward(**inputs: np.ndarray) -> Any:
        return sum(slope * inputs[name] for name, slope in slopes.items())

    mistakes = {
        NO_ENTRY: KeyError,
        TRUTH_OF_GRADIENT: AMBIGUOUS,
        NOT_REACHED: cases.when(lambda got, **inputs: all(each is None for each in got.values())),
        SEED_FOR_ALL: scaled(dict.fromkeys(slopes, 1)),
        NOT_SKIPPED: scaled(slopes),
    }
    if one_path == slopes:
        mistakes[RULE_IGNORED] = scaled(dict.fromkeys(slopes, 1))
    if one_path:
        mistakes[OVERWRITTEN] = scaled(one_path)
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


_TWO_PASSES = cases.value(
    "two passes over one graph",
    """
    a = torch.tensor(1.0, requires_grad=True)
    b = -a
    c = b + b
    (first,) = torch.autograd.grad(c, [a], retain_graph=True)
    (second,) = torch.autograd.grad(c, [a])
    {"first pass": first, "second pass": second}
    """,
    {"first pass": np.float32(-2), "second pass": np.float32(-2)},
    mistakes={LEFT_OVER: cases.when(lambda got: got["first pass"] == -2)},
)
_ZERO = cases.value(
    "an upstream gradient of zero",
    "a = torch.tensor(1.0, requires_grad=True)\n(-a).backward(torch.tensor(0.0))\na.grad",
    np.float32(0),
    mistakes={ZERO_SKIPPED: cases.when(lambda got: got is None)},
)
_DEEP = cases.value(
    "a graph too deep for recursion",
    """
    start = end = torch.tensor(1.0, requires_grad=True)
    for _ in range(1501):
        end = -end
    end.backward()
    start.grad
    """,
    np.float32(-1),
)

BACKWARD = Piece(
    id="autograd-backward",
    title="The backward pass",
    points=7,
    module="autograd_lib.autograd.engine",
    targets=("backward_pass",),
    needs=(*RECORDING, "autograd-accumulate", "autograd-order"),
    hints=(
        "Each node needs a mailbox for the gradients that are sent to it. Nodes can be the keys "
        "of a dictionary. Which node has mail before the walk starts?",
        "When the order reaches a node, its mailbox is complete. If there is one, hand its "
        "content to `propagate`, and deliver each pair that comes back.",
        "There are two cases when you deliver. If the parent has no entry yet, the gradient "
        "becomes its entry. Otherwise its entry becomes a new tensor: the sum of the two.",
    ),
    cases=(
        linear("one op", "a - b", {"a": 1, "b": -1}, one_path={"a": 1, "b": -1}),
        linear("a leaf that is used twice", "a + a", {"a": 2}, one_path={"a": 1}),
        linear("a result that is used twice", "b = a + a\nb + b", {"a": 4}, one_path={"a": 1}),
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
        cases.since(2, _TWO_PASSES),
        cases.since(2, _ZERO),
        cases.since(2, _DEEP),
    ),
)
