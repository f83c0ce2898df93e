"""The hidden cases of lesson 2."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases import Case, distinct, normal
from graders.exercises.autograd.arithmetic import power, product, quotient, zeroth_power
from graders.exercises.autograd.backward import linear, stopped
from graders.exercises.autograd.common import away_from_zero, positive
from graders.exercises.autograd.elementwise import function
from graders.exercises.autograd.length import curved, near_zero, sloped
from graders.exercises.autograd.matmul import matmul, one_tracked
from graders.exercises.autograd.network import forward, stepped
from graders.exercises.autograd.neuron import trains
from graders.exercises.autograd.order import chain, graph
from graders.exercises.autograd.picking import clamp, on_the_bounds, picked
from graders.exercises.autograd.recording import (
    DTYPE_IGNORED,
    TOO_LITTLE,
    collected,
    decides,
    linked,
)
from graders.exercises.autograd.repair import mended
from graders.exercises.autograd.scalar import scalar
from graders.exercises.autograd.sums import summed, undo


def _tangle(size: int) -> list[str]:
    """The steps of a graph in which each node uses the one before it, and one from further back."""
    rng = np.random.default_rng(size)
    pairs = [rng.permutation([new - 1, int(rng.integers(new))]) for new in range(1, size)]
    return [f"n{new} = n{left} + n{right}" for new, (left, right) in enumerate(pairs, 1)]


CASES: dict[str, Sequence[Case]] = {
    "autograd-value": (
        scalar(
            "a neuron's squared error",
            "out = (1 - (w * 0.8 + b).tanh()) ** 2",
            lambda w, b: (1 - np.tanh(w * 0.8 + b)) ** 2,
            w=-0.6,
            b=0.3,
        ),
        scalar(
            "results that are used again and again",
            "c = a * b - 0.5\nd = c.tanh() + c\nout = d * c + 3 * d ** 2",
            lambda a, b: (d := np.tanh(c := a * b - 0.5) + c) * c + 3 * d**2,
            a=0.9,
            b=1.4,
        ),
    ),
    "autograd-neuron": (
        trains("three weights", [0.2, -0.7, 0.4, 0.1], [([1.0, 0.5, -2.0], 0.5)], 0.3, 3),
        trains("many steps", [-0.4, 0.6], [([1.5], 1.0), ([-0.5], -1.0), ([0.2], 0.0)], 0.08, 12),
    ),
    "autograd-should-record": (
        decides("a tracked input in the middle", "data, made, data", "float64", *TOO_LITTLE),
        decides("a result of bytes", "made, leaf", "uint8", DTYPE_IGNORED),
    ),
    "autograd-link": (
        linked("two results of ops", "a.exp() - (a * b)", "ExpBackward0", "MulBackward0"),
        linked("a divisor that is tracked", "data / b.sin()", None, "SinBackward0"),
    ),
    "autograd-accumulate": (
        collected("a first gradient with no dims", True, False, normal()),
        collected("a later gradient in float32", False, False, normal(2, 3, dtype=np.float32)),
    ),
    "autograd-order": (
        graph("an input that needs no gradient", "b = a + 1", "c = 2 - b", "d = c + a"),
        graph("two branches that share leaves", "c = a + b", "d = b - a", "e = -c", "f = e + d"),
        graph(
            "a parent that is listed twice, and used elsewhere", "b = a - a", "c = -a", "d = b + c"
        ),
        graph("a larger graph with many shared nodes", *_tangle(25)),
        chain("a deep graph with very many paths", "x - x", 1500),
        cases.value(
            "a root with no parents",
            """
            (root,) = (-torch.tensor(1.0, requires_grad=True)).grad_fn.parents
            topological_order(root) == [root]
            """,
            True,
        ),
    ),
    "autograd-backward": (
        linear("a node with three users", "c = a - b\n(c + c) + (c - b)", {"a": 3, "b": -4}),
        linear("a result that is one number", "b = -a\n(b - a) + b", {"a": -3}, shape=()),
        linear("second derivatives through a fork", "(a + b) + a", {"a": 2, "b": 1}, order=2),
        stopped("a whole branch that is sent nothing", "Stop.apply(-(a + b)) - b"),
        cases.value(
            "a gradient of zero is still sent on",
            "a = torch.tensor(1.0, requires_grad=True)\nb = -a\n(b - b).backward()\na.grad",
            np.float32(0),
        ),
        cases.value(
            "a deep graph, twice",
            """
            a = x = torch.tensor(1.0, requires_grad=True)
            for _ in range(1200):
                x = x + a
            x.backward(retain_graph=True)
            x.backward()
            a.grad
            """,
            np.float32(2402),
        ),
    ),
    "autograd-unbroadcast": (
        undo("several new and stretched dims", (2, 3, 2, 4, 2), (1, 4, 1)),
        undo("all sizes equal", (3, 3, 3), (3, 1)),
        undo("a new dim of size 1", (1, 4), (4,)),
        undo("a dim of size 1 that stays 1", (3, 1, 2), (1, 1, 2), np.float32),
        undo("no dims at all", (), ()),
        cases.gradient(
            "second derivatives",
            "a * b",
            lambda a, b: a * b,
            order=2,
            a=normal(3, 1),
            b=normal(2),
        ),
    ),
    "autograd-mul": (
        product("a product with a single number", normal(), normal(2, 3)),
        quotient("a divisor that is broadcast", normal(3, 3), away_from_zero(3)),
        product("a product with two new dims", normal(2, 2, 2), normal(2)),
        quotient("a quotient of a column and a row", normal(2, 1), away_from_zero(1, 3)),
        quotient("a small divisor", normal(3), np.array([0.05, -0.04, 0.06])),
        product("second derivatives of a broadcast product", normal(2, 3), normal(2, 1), order=2),
        quotient("second derivatives of a broadcast quotient", normal(2), positive(3, 1), order=2),
        cases.gradient(
            "the same tensor on both sides",
            "x * x + x / x",
            lambda x: x * x + x / x,
            x=away_from_zero(2, 2),
        ),
    ),
    "autograd-pow": (
        power("an even exponent of negative numbers", 4, away_from_zero(2, 3)),
        power("a reciprocal", -1, away_from_zero(4)),
        power("a fractional exponent of a single number", 2.5, positive()),
        zeroth_power("the exponent 0 in float32", np.array([[2, 0], [0, -1]], np.float32)),
        power("second derivative at zero", 2, np.array([1.5, 0.0]), order=2),
        power("second derivative of a root", -0.5, positive(3), order=2),
    ),
    "autograd-elementwise": (
        function("exp", "a wide range", np.array([[-6.0, 0.0], [4.0, 9.0]])),
        function("log", "small and large numbers", np.array([[0.03, 1.0], [0.2, 300.0]])),
        function("sin", "zero and large angles", np.array([[0.0, 10.0], [-16.0, 3.0]])),
        cases.gradient(
            "all three in a row, to second order",
            "(x.sin().exp() + 1).log()",
            lambda x: np.log(np.exp(np.sin(x)) + 1),
            order=2,
            x=normal(2, 3),
        ),
    ),
    "autograd-sum": (
        summed("the middle dim of a cube", (2, 2, 2), 1),
        summed("two neighbouring dims", (2, 2, 2, 2), (2, 1)),
        summed("several dims with keepdim", (2, 3, 2), (0, -1), keepdim=True),
        summed("an input with dims of size 1", (1, 3, 1, 2), 1, dtype=np.float32),
        summed("a tensor with no dims", ()),
        summed("second derivative with keepdim", (3, 2), 0, keepdim=True, order=2),
        summed("second derivative of a total", (2, 2), order=2),
    ),
    "autograd-matmul": (
        one_tracked("only the left operand needs a gradient", "a"),
        matmul("a column times a row", (3, 1), (1, 2)),
        matmul("batches of square matrices", (2, 2, 2), (2, 2, 2)),
        matmul("batch dims that are both stretched", (2, 1, 2, 3), (2, 3, 1), np.float32),
        matmul("two batch dims on the left only", (2, 2, 1, 2), (2, 2)),
        matmul("two batch dims on the right only", (2, 2), (2, 2, 2, 1)),
        matmul("a matrix of unequal sizes times a vector", (3, 2), (2,), np.float32),
        matmul("a vector of one entry", (1,), (1, 3)),
        matmul("second derivatives with a vector on the left", (2,), (2, 2, 2), order=2),
        matmul("second derivatives with a vector on the right", (3, 2), (2,), order=2),
    ),
    "autograd-length": (
        sloped("a batch of longer vectors", 3, 5),
        near_zero("several vectors of zeros", [0.0, 0.0], [-1.0, 0.0], [0.0, 0.0]),
        curved("second derivatives of one vector", normal(4)),
    ),
    "autograd-repair": (
        mended("more weights than examples, with no penalty", 2, 5, 0.0),
        mended("a square batch, with a penalty", 3, 3, 1.5),
    ),
    "autograd-network": (
        forward("four layers", 3, 4, 2, 4, 3, rows=5),
        stepped("two steps on a wider network", 3, 4, 3, rows=5, rate=0.03, steps=2),
    ),
    "autograd-clamp": (
        clamp("an upper bound of zero", distinct(2, 3), max=0),
        clamp("two negative bounds", distinct(8), min=-1.5, max=-0.5),
        clamp("entries close to a bound", np.array([0.99, 1.01, 2.99, 3.01]), min=1, max=3),
        on_the_bounds("a corner at each bound", -2.5, 0.5),
        clamp("second derivative with one bound", distinct(2, 2), order=2, min=0),
    ),
    "autograd-index": (
        picked("a slice with a step", "..., ::2", np.s_[..., ::2], normal(2, 5)),
        picked("a new dim and a negative index", "None, -1", np.s_[None, -1], normal(3, 2)),
        picked("one place under two numbers", "[-1, 3, 0, 3]", [-1, 3, 0, 3], normal(4)),
        picked("repeated columns", ":, [2, 2, 0]", np.s_[:, [2, 2, 0]], normal(3, 3)),
        picked(
            "a matrix of indices",
            "torch.tensor([[0, 1], [1, 1]])",
            np.array([[0, 1], [1, 1]]),
            normal(3, 2, dtype=np.float32),
        ),
        picked("second derivative of a slice", "1:", np.s_[1:], normal(3, 2), order=2),
    ),
}
