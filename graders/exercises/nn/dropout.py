"""Dropout. The cases look at the statistics of the result, never at how it was drawn."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case

IN_EVAL = Mistake("drops-in-eval", "The input is changed although `training` is false.")
KEEPS_P = Mistake(
    "keeps-with-p", "Entries survive with probability p. But p is the chance to be dropped."
)
NOT_SCALED = Mistake(
    "not-scaled", "The survivors keep their size, so the mean shrinks. Scale them up."
)
WRONG_SCALE = Mistake(
    "wrong-scale",
    "The right fraction is dropped, but the survivors have the wrong size. The mean must stay "
    "the same.",
)
WRONG_SHARE = Mistake(
    "wrong-share",
    "The fraction of zeros is not p. Your comparison needs uniform random numbers, and p.",
)
NOT_A_MASK = Mistake(
    "not-a-mask",
    "The random numbers themselves reach the result. Compare them with something first: a mask "
    "holds only yes and no.",
)
SHIFTED = Mistake(
    "dropped-not-zero",
    "The dropped entries are not 0: something is added or subtracted after the mask. Look at your "
    "brackets.",
)
NONE_DROPPED = Mistake(
    "nothing-dropped",
    "No entry is dropped in training. Compare `rand_like(input)` with p, so that each entry has "
    "its own random number, and multiply the input by that mask.",
)
SHARED_MASK = Mistake(
    "shared-mask",
    "Whole rows or columns are dropped together. Every entry needs its own random number.",
)
SAME_MASK = Mistake(
    "same-mask", "Two calls drop the same entries. Draw a new mask each time, and set no seed."
)
AT_ONE = Mistake("divides-by-zero", "At p = 1 you divide by zero. That case needs its own path.")
MASK_LOST = Mistake(
    "mask-not-in-gradient",
    "Dropped entries still get a gradient. The mask must be part of the graph.",
)
MASK_ONLY = Mistake(
    "mask-returned", "The result is the scaled mask alone. Multiply the input by it."
)
NEW_ZEROS = Mistake(
    "zeros-not-connected",
    "At p = 1 you return new zeros, which are not connected to `input` in the graph. Compute the "
    "zeros from `input`.",
)
KEEPS_AT_ONE = Mistake(
    "kept-at-one", "At p = 1 the input comes back as it is. Every entry must be dropped."
)


def _on_array(test: Callable[[Any], Any]) -> Callable[..., bool]:
    return lambda got, **_: isinstance(got, np.ndarray) and bool(test(got))


def _drops(got: Any, p: float) -> bool:
    return abs((got == 0).mean() - p) <= 6 * math.sqrt(p * (1 - p) / got.size)


def _survivors_are(got: Any, value: float) -> bool:
    return np.allclose(got[got != 0], value)


def _in_stripes(got: Any) -> bool:
    return got.ndim == 2 and bool((got == got[:1]).all() or (got == got[:, :1]).all())


def share_case(kind: str, p: float, value: float, dtype: str = "float32") -> Case:
    """Test how many entries are dropped, where, and what becomes of the others."""
    shape, scaled = (80, 100), value / (1 - p)

    def right(got: Any) -> bool:
        like_input = got.shape == shape and got.dtype == dtype
        return (
            like_input and _drops(got, p) and _survivors_are(got, scaled) and not _in_stripes(got)
        )

    signs: dict[Mistake, Callable[[Any], Any]] = {
        KEEPS_P: lambda got: _drops(got, 1 - p) and not _in_stripes(got),
        NOT_SCALED: lambda got: _drops(got, p) and _survivors_are(got, value),
        WRONG_SCALE: lambda got: (
            _drops(got, p) and not any(_survivors_are(got, v) for v in (value, scaled, 1 / (1 - p)))
        ),
        MASK_ONLY: lambda got: _drops(got, p) and _survivors_are(got, 1 / (1 - p)),
        SHARED_MASK: lambda got: _in_stripes(got) and np.ptp(got) > 0,
        WRONG_SHARE: lambda got: (
            (got == 0).any() and not (_drops(got, p) or _drops(got, 1 - p) or _in_stripes(got))
        ),
        NOT_A_MASK: lambda got: np.unique(got).size > got.size / 2 and not _drops(got, p),
        SHIFTED: lambda got: got.all() and np.unique(got).size == 2,
        NONE_DROPPED: lambda got: got.all() and np.ptp(got) == 0,
    }
    return cases.holds(
        kind,
        f"drop_entries(x, {p}, True)",
        _on_array(right),
        f"a {dtype} result with about {p:.0%} zeros, scattered freely, and {scaled:g} elsewhere",
        mistakes={mistake: cases.when(_on_array(sign)) for mistake, sign in signs.items()},
        x=cases.code(
            f"{value} * torch.ones({shape}, dtype=torch.{dtype})", np.full(shape, value, dtype)
        ),
    )


def gradient_case(kind: str, p: float) -> Case:
    """The mask is random, so the gradient is held against the mask that the output shows."""
    code = f"""
        x = torch.arange(1.0, 201.0).requires_grad_()
        y = drop_entries(x, {p}, True)
        (y * x.detach()).sum().backward()
        y, x.grad
    """
    return cases.holds(
        kind,
        code,
        lambda got: got[1] is not None and np.allclose(*got) and 0 < (got[0] == 0).sum() < 200,
        "some entries are dropped, and here the gradient equals the output",
        mistakes={
            MASK_LOST: cases.when(
                lambda got: isinstance(got, tuple | list) and not np.all(got[0]) and np.all(got[1])
            )
        },
    )


def evaluation_case(kind: str, p: float, x: Any) -> Case:
    """Outside training, the input comes back."""
    changed = cases.when(lambda got, x: isinstance(got, np.ndarray) and not np.array_equal(got, x))
    return cases.value(
        kind, f"drop_entries(x, {p}, False)", lambda x: x, mistakes={IN_EVAL: changed}, x=x
    )


DROPOUT = Piece(
    id="nn-dropout",
    title="Dropout",
    points=6,
    module="autograd_lib.nn.functional.dropouts",
    targets=("drop_entries",),
    forbids=("autograd_lib.nn.functional.dropouts:dropout",),
    hints=(
        "A uniform random number from 0 to 1 is below $p$ with probability $p$.",
        "Multiply the input by a mask that is True for the survivors. Then scale.",
        "At $p = 1$ the masked input is already all zeros, so leave out the division.",
    ),
    cases=(
        evaluation_case("evaluation changes nothing", 0.5, cases.normal(2, 4)),
        cases.gradient(
            "p = 0 drops nothing", "drop_entries(x, 0.0, True)", lambda x: x, x=cases.normal(4)
        ),
        share_case("a quarter is dropped", 0.25, 3.0),
        cases.since(2, share_case("negative float64 entries", 0.8, -1.0, "float64")),
        cases.holds(
            "a new mask on each call",
            "x = torch.ones(100)\ndrop_entries(x, 0.5, True), drop_entries(x, 0.5, True)",
            lambda got: not np.array_equal(*got),
            "the two results differ",
            mistakes={
                SAME_MASK: cases.when(
                    lambda got: (
                        isinstance(got, tuple | list)
                        and isinstance(got[0], np.ndarray)
                        and np.array_equal(*got)
                        and np.ptp(got[0]) > 0
                    )
                )
            },
        ),
        gradient_case("the gradient uses the same mask", 0.5),
        cases.since(
            2,
            cases.value(
                "p = 1 stays in the graph",
                "drop_entries(x.requires_grad_(), 1.0, True).requires_grad",
                True,
                mistakes={
                    NEW_ZEROS: cases.when(lambda got, x: got is False or "'int' object" in str(got))
                },
                x=cases.normal(2),
            ),
        ),
        cases.gradient(
            "p = 1 drops everything",
            "drop_entries(x, 1.0, True)",
            lambda x: np.zeros_like(x),
            x=cases.normal(3),
        ),
        cases.value(
            "p = 1 gives no nan",
            "drop_entries(x, 1, True)",
            lambda x: np.zeros_like(x),
            mistakes={
                KEEPS_AT_ONE: lambda x: x,
                AT_ONE: cases.when(
                    lambda got, x: (
                        isinstance(got, ZeroDivisionError)
                        or (isinstance(got, np.ndarray) and np.isnan(got).all())
                    )
                ),
            },
            x=cases.normal(2, 2, dtype=np.float32),
        ),
        cases.since(2, evaluation_case("evaluation drops nothing at p = 1", 1.0, cases.normal(4))),
        cases.since(
            2,
            cases.gradient(
                "evaluation lets the gradient through",
                "drop_entries(x, 0.5, False)",
                lambda x: x,
                x=cases.normal(4),
            ),
        ),
    ),
)
