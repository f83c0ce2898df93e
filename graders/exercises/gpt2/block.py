"""The forward pass of one GPT-2 block."""

import math
from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.attention.weights import weights
from graders.exercises.nn.models import variants

POST_NORM = Mistake(
    "norm-after", "You normalise after each sum. GPT-2 normalises what goes into each step."
)
NORM_ON_ROAD = Mistake(
    "norm-in-residual",
    "A step's result is added to the normalised `x`. Add it to `x` as it was before the norm.",
)
FIRST_NORM_ON_ROAD = Mistake(
    "norm1-in-residual", "Attention's result is added to `norm1(x)`. Add it to `x` itself."
)
SECOND_NORM_ON_ROAD = Mistake(
    "norm2-in-residual", "The network's result is added to `norm2(x)`. Add it to `x` itself."
)
ONE_NORM = Mistake("one-norm", "`norm1` is used twice. The second step has its own, `norm2`.")
NO_FIRST_SUM = Mistake("attention-replaces", "The result of attention replaces `x`. Add it to `x`.")
NO_SECOND_SUM = Mistake("network-replaces", "The network's result replaces `x`. Add it to `x`.")
SIDE_BY_SIDE = Mistake(
    "network-reads-input",
    "The network reads the block's input. It must read `x` after attention has added to it.",
)
OLD_ROAD = Mistake(
    "attention-dropped",
    "The network's result is added to the block's input. Add it to the sum of the first step.",
)
NO_MIX = Mistake("no-mix", "The joined heads do not go through `self.mix`.")
ONE_HEAD = Mistake(
    "one-head", "Attention runs over the whole width at once. Split it into `self.heads` heads."
)
HEADS_FIRST = Mistake(
    "heads-before-thirds",
    "You split into heads first, and then into query, key and value. The published weights need "
    "the other order: cut the result of `qkv` into thirds first.",
)
HEADS_RESHAPED = Mistake(
    "heads-joined-by-reshape",
    "A reshape alone mixes the heads with the positions. Join them with `join_heads`.",
)
SWAPPED = Mistake("query-key-swapped", "The first third is the query, and the second is the key.")
SEES_FUTURE = Mistake("not-causal", "A position reads later ones. Use `causal_attention`.")
EXACT_GELU = Mistake(
    "exact-gelu", 'This is the exact GELU. GPT-2 was trained with `approximate="tanh"`.'
)
RELU = Mistake("relu", "The network uses ReLU. GPT-2 was trained with GELU.")
NO_ACTIVATION = Mistake("no-activation", "There is no GELU between `widen` and `narrow`.")
CACHE_IGNORED = Mistake("cache-ignored", "`cache` is not used. Pass it on to `causal_attention`.")
_PREDICTED = (
    *(POST_NORM, NORM_ON_ROAD, ONE_NORM, NO_FIRST_SUM, NO_SECOND_SUM, SIDE_BY_SIDE, NO_MIX),
    *(ONE_HEAD, HEADS_FIRST, SWAPPED, SEES_FUTURE, EXACT_GELU, RELU, NO_ACTIVATION, CACHE_IGNORED),
    *(FIRST_NORM_ON_ROAD, SECOND_NORM_ON_ROAD, OLD_ROAD, HEADS_RESHAPED),
)

# Hundreds of written-out weights would fill a report, so a formula scatters them.
_SETUP = """
block = GPT2Block({width}, heads={heads}).double()
for n, p in enumerate(block.parameters()):
    p.data = (torch.arange(p.numel()).double() ** 2 + n).sin().view(p.shape) / 2
block.to(x.device, x.dtype)
"""
_STAND_IN = """
class StandInCache:
    def attend(self, query, key, value):
        return query + 2 * key - value
"""


def _layers(width: int) -> dict[str, tuple[Any, Any]]:
    shapes = {"norm1": (width,), "qkv": (3 * width, width), "mix": (width, width)}
    shapes |= {"norm2": (width,), "widen": (4 * width, width), "narrow": (width, 4 * width)}

    def scattered(n: int, shape: tuple[int, ...]) -> Any:
        return np.sin(np.arange(math.prod(shape)) ** 2.0 + n).reshape(shape) / 2

    return {
        name: (scattered(2 * at, shape), scattered(2 * at + 1, shape[:1]))
        for at, (name, shape) in enumerate(shapes.items())
    }


def _activation(x: Any, mistake: Mistake | None) -> Any:
    if mistake is EXACT_GELU:
        return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2
    if mistake in (RELU, NO_ACTIVATION):
        return np.maximum(x, 0) if mistake is RELU else x
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


def _attention(qkv: Any, heads: int, cached: bool, mistake: Mistake | None) -> Any:
    batch, time, _ = qkv.shape
    if mistake is HEADS_FIRST:
        q, k, v = qkv.reshape(batch, time, heads, 3, -1).transpose(3, 0, 2, 1, 4)
    else:
        heads = 1 if mistake is ONE_HEAD else heads
        q, k, v = qkv.reshape(batch, time, 3, heads, -1).transpose(2, 0, 3, 1, 4)
    q, k = (k, q) if mistake is SWAPPED else (q, k)
    if cached and mistake not in (CACHE_IGNORED, SEES_FUTURE):
        read = q + 2 * k - v
    else:
        mask = None if mistake is SEES_FUTURE else np.triu(np.full((time, time), -np.inf), 1)
        read = weights(q, k, mask) @ v
    return (read if mistake is HEADS_RESHAPED else read.swapaxes(1, 2)).reshape(batch, time, -1)


def block(
    x: Any, heads: int, bias: Any = None, cached: bool = False, mistake: Mistake | None = None
) -> Any:
    """The block in NumPy. `bias` stands in for that of `norm1`."""
    layers = _layers(x.shape[-1])
    if bias is not None:
        layers["norm1"] = (layers["norm1"][0], bias)

    def linear(name: str, h: Any) -> Any:
        return h @ layers[name][0].T + layers[name][1]

    def norm(name: str, h: Any) -> Any:
        standard = (h - h.mean(-1, keepdims=True)) / np.sqrt(h.var(-1, keepdims=True) + 1e-5)
        return standard * layers[name][0] + layers[name][1]

    def attend(h: Any) -> Any:
        read = _attention(linear("qkv", h), heads, cached, mistake)
        return read if mistake is NO_MIX else linear("mix", read)

    def network(h: Any) -> Any:
        return linear("narrow", _activation(linear("widen", h), mistake))

    if mistake is POST_NORM:
        middle = norm("norm1", x + attend(x))
        return norm("norm2", middle + network(middle)).astype(x.dtype)
    h = norm("norm1", x)
    road = h if mistake in (NORM_ON_ROAD, FIRST_NORM_ON_ROAD) else x
    middle = road * (mistake is not NO_FIRST_SUM) + attend(h)
    h = norm("norm1" if mistake is ONE_NORM else "norm2", x if mistake is SIDE_BY_SIDE else middle)
    road = x if mistake is OLD_ROAD else middle
    road = h if mistake in (NORM_ON_ROAD, SECOND_NORM_ON_ROAD) else road
    return (road * (mistake is not NO_SECOND_SUM) + network(h)).astype(x.dtype)


def value_case(
    kind: str, shape: tuple[int, ...], heads: int, cached: bool = False, dtype: Any = np.float64
) -> Case:
    """Compare the outputs. With `cached`, a made-up cache shows whether it was asked."""
    code = _SETUP.format(width=shape[-1], heads=heads)
    code += f"{_STAND_IN}block(x, StandInCache())" if cached else "block(x)"
    model = partial(block, heads=heads, cached=cached)
    x = cases.normal(*shape, dtype=dtype)
    return cases.value(kind, code, model, mistakes=variants(model, *_PREDICTED), x=x)


def gradient_case(kind: str, shape: tuple[int, ...], heads: int) -> Case:
    """Hold the gradients of the input and of the first layer against finite differences."""
    code = _SETUP.format(width=shape[-1], heads=heads) + "block.norm1.bias = bias\nblock(x)"
    bias = cases.parameter(cases.normal(shape[-1]))
    return cases.gradient(
        kind, code, partial(block, heads=heads), x=cases.normal(*shape), bias=bias
    )


BLOCK = Piece(
    id="gpt2-block",
    title="The block",
    points=16,
    module="autograd_lib.models.gpt2",
    targets=("GPT2Block.forward",),
    needs=(
        *("attention-weights", "attention-masks", "attention-heads", "attention-layer-norm"),
        "attention-layer-norm-backward",
    ),
    hints=(
        "Write the two steps one after the other. Each has the form `x = x + step(norm(x))`. Do "
        "not give the name `x` to what a norm returns: you still need the old `x`.",
        "Follow the shapes. `qkv` gives `(batch, time, 3 * width)`, and each third is `(batch, "
        "time, width)`. `split_heads` makes that `(batch, heads, time, width / heads)`, which is "
        "what `causal_attention` takes and returns.",
        "Attention is: `norm1`, `qkv`, `chunk`, `split_heads` three times, `causal_attention`, "
        "`join_heads`, `mix`. The network is: `norm2`, `widen`, GELU, `narrow`.",
    ),
    cases=(
        value_case("one position, one head", (1, 1, 4), 1),
        value_case("three positions, one head", (1, 3, 4), 1),
        value_case("two heads", (1, 3, 4), 2),
        value_case("a batch in float32", (2, 2, 6), 3, dtype=np.float32),
        value_case("a cache is passed on", (1, 2, 4), 2, cached=True),
        gradient_case("the gradients", (1, 2, 4), 2),
    ),
)
