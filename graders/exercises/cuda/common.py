"""What the checks of the kernels share."""

from collections.abc import Callable
from functools import partial
from textwrap import dedent, indent
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case
from graders.cases.inputs import Input
from graders.simulation import KernelPiece

UNWRITTEN = Mistake(
    "unwritten",
    "Some elements are never written: the simulator's NaN is still in them. Does every `i` from 0 "
    "to `n - 1` get a thread, and does that thread store its result?",
)
SINGLE = Mistake(
    "single-precision",
    "A float64 result is right to only about 7 digits. Use `real` and not `float`, and functions "
    "such as `exp` and `sqrt` with no `f` at the end.",
)
ONE_THREAD = Mistake(
    "one-thread",
    "One thread works through many elements while others do nothing. The numbers are right, but a "
    "GPU would be very slow. Give each thread its own element.",
)
_MOST_USES = 40  # Of memory, by a thread that has one element.

kernel_piece = partial(KernelPiece, module="autograd_lib.kernels.sources")


def simulated(lines: str, result: str, setup: str = "", listed: bool = False) -> str:
    """A snippet that runs `lines` in the simulator."""
    opening = f"with torch.cuda.simulate_kernels(){' as launches' * listed}:"
    return "\n".join([setup, opening, indent(dedent(lines).strip(), "    "), result]).strip()


def wave(*shape: int, dtype: type = np.float64, speed: int = 1) -> Input:
    """Many numbers between -3 and 3, which a report can write in one short line."""
    count = int(np.prod(shape))
    text = f"torch.tensor(3 * np.sin({speed} * np.arange({count}) + 1))"
    text += f".view{shape}" * (len(shape) > 1) + ".float()" * (dtype is np.float32)
    return cases.code(text, (3 * np.sin(speed * np.arange(count) + 1)).reshape(shape).astype(dtype))


def precision(expected: Callable[..., Any], pick: Callable[[Any], Any] = np.asarray) -> dict:
    """The mistake of computing in float. `pick` takes the numbers out of a case's result."""

    def is_coarse(got: Any, **inputs: Any) -> bool:
        got, right = pick(got), pick(expected(**inputs))
        return got.dtype == np.float64 and np.allclose(got, right, rtol=1e-5, atol=1e-5)

    return {SINGLE: cases.when(is_coarse)}


def shares_the_work(lines: str, setup: str = "", **inputs: Any) -> Case:
    """In the last launch no thread does much, and all of them together do something."""
    result = '{"all reads": launches[-1].reads, "most uses by a thread": launches[-1].busiest}'
    return cases.holds(
        "the threads share the work",
        simulated(lines, result, setup, listed=True),
        lambda got, x, **_: (
            got["all reads"] >= x.size and got["most uses by a thread"] <= _MOST_USES
        ),
        f"each element is read, and no thread uses the arrays more than {_MOST_USES} times",
        changes=list(inputs),
        mistakes={
            ONE_THREAD: cases.when(lambda got, **_: got["most uses by a thread"] > _MOST_USES)
        },
        **inputs,
    )
