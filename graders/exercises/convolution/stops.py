"""Where a window stops on a line, and which pixels each of its cells visits."""

from collections.abc import Callable
from typing import Any

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.convolution.common import starts
from graders.exercises.nn.models import error_says

MOVES_COUNTED = Mistake(
    "moves-counted", "You count the window's moves. It also stops once before it has moved."
)
OVERHANG = Mistake(
    "rounded-up",
    "You count a last stop at which the window hangs over the edge. It must fit completely.",
)
ONE_DIVIDED = Mistake(
    "first-stop-divided",
    "The first stop is divided by the stride too. Only the free room is shared among the moves.",
)
STRIDE_UNUSED = Mistake("stride-ignored", "You count the stops as if the stride were always 1.")
SPAN_UNUSED = Mistake(
    "span-ignored", "You divide the whole line by the stride. The window itself takes up room."
)
NEGATIVE = Mistake(
    "negative-count", "A window that is far too large gets a negative count. It should get 0."
)
EXACT_FIT = Mistake("exact-fit", "A window that is exactly as long as the line fits once.")
TOWARD_ZERO = Mistake(
    "rounded-toward-zero",
    "A window that is a little too large gets a stop. `int` turns -0.5 into 0. Round down.",
)
FRACTION = Mistake("float-count", "`/` always gives a float, but a count must be an `int`.")
_COUNTS: dict[Mistake, Callable[[int, int, int], int]] = {
    MOVES_COUNTED: lambda size, span, stride: max(0, len(starts(size, span, stride)) - 1),
    OVERHANG: lambda size, span, stride: len(starts(size + stride - 1, span, stride)),
    ONE_DIVIDED: lambda size, span, stride: len(starts(size, span, 1)) // stride,
    STRIDE_UNUSED: lambda size, span, stride: len(starts(size, span, 1)),
    SPAN_UNUSED: lambda size, span, stride: size // stride,
    EXACT_FIT: lambda size, span, stride: len(starts(size, span, stride)) * (size != span),
}


def count_case(kind: str, size: int, span: int, stride: int) -> Case:
    mistakes: dict[Mistake, Any] = {FRACTION: cases.when(lambda got: isinstance(got, float))}
    if span <= size:
        mistakes |= {mistake: count(size, span, stride) for mistake, count in _COUNTS.items()}
    else:
        mistakes[NEGATIVE] = cases.when(lambda got: got < 0)
        mistakes[TOWARD_ZERO] = max(0, int((size - span) / stride) + 1)
    code = f"stops_along(size={size}, span={span}, stride={stride})"
    return cases.value(kind, code, len(starts(size, span, stride)), mistakes=mistakes)


OPEN_END = Mistake(
    "slice-without-end",
    "Your slice runs to the end of the line. It must end after `stops` pixels.",
)
ONE_SHORT = Mistake(
    "last-stop-missed", "The last stop is missing. A slice leaves out the position where it ends."
)
ONE_MORE = Mistake(
    "one-stop-too-many", "There is one pixel too many. Between n stops there are n - 1 moves."
)
NO_DILATION = Mistake(
    "dilation-ignored", "Your cells lie side by side. They should be `dilation` pixels apart."
)
SWAPPED = Mistake(
    "stride-for-dilation",
    "The two distances are mixed up. `dilation` is from one cell to the next, and `stride` is from "
    "one stop to the next.",
)
NO_STEP = Mistake(
    "slice-without-step", "Your slice takes neighbouring pixels. The window moves by `stride`."
)
END_IS_COUNT = Mistake(
    "end-in-stops",
    "Your slice ends `stops` pixels after its start. But each move covers `stride` pixels.",
)
END_FROM_ZERO = Mistake(
    "end-from-zero", "Your slice ends at the same place for every cell. A later cell ends later."
)
END_BY_DILATION = Mistake(
    "end-by-dilation",
    "Your slice ends `dilation` pixels after the last stop, so it can take too many.",
)
NOT_A_SLICE = Mistake("not-a-slice", "Return a `slice(...)`, and not a range, a list or a tuple.")
_LINE = range(30)


def slice_case(kind: str, cell: int, stops: int, stride: int, dilation: int) -> Case:
    def visits(first: int, step: int, count: int = stops) -> list[int]:
        return [first + stop * step for stop in range(count)]

    right, everything = visits(cell * dilation, stride), visits(cell * dilation, stride, len(_LINE))
    mistakes = {
        OPEN_END: [at for at in everything if at in _LINE],
        ONE_SHORT: right[:-1],
        ONE_MORE: everything[: stops + 1],
        END_BY_DILATION: [at for at in everything if at < right[-1] + dilation],
        NO_DILATION: visits(cell, stride),
        SWAPPED: visits(cell * stride, dilation),
        NO_STEP: cases.when(lambda got: stride > 1 and got[:2] == [right[0], right[0] + 1]),
        END_IS_COUNT: [at for at in right if at < right[0] + stops],
        END_FROM_ZERO: cases.when(
            lambda got: cell and got in ([at for at in right if at < end] for end in ends)
        ),
        NOT_A_SLICE: error_says("indices must be integers or slices"),
    }
    ends = stops * stride, stops * stride - stride + 1
    code = f"""
        pixels = list(range({len(_LINE)}))
        pixels[slice_along(cell={cell}, stops={stops}, stride={stride}, dilation={dilation})]
        """
    return cases.value(kind, code, right, mistakes=mistakes)


STOPS = Piece(
    id="convolution-stops",
    title="Where the window goes",
    points=15,
    module="autograd_lib.ops.windows",
    targets=("stops_along", "slice_along"),
    hints=(
        "Put the window at the start of the line. How many pixels are free on its right? How many "
        "whole moves fit into that room? `//` divides and rounds down.",
        "For the slice, find the pixel under the cell at the first stop, and then the pixel under "
        "it at the last stop. The slice must end just after that one.",
        "There are $\\lfloor (\\text{size} - \\text{span}) / \\text{stride} \\rfloor + 1$ stops. "
        "At stop $i$, the cell is on pixel "
        "$\\text{cell} \\cdot \\text{dilation} + i \\cdot \\text{stride}$.",
    ),
    cases=(
        count_case("counting with a stride of 1", 5, 3, 1),
        count_case("counting with a stride of 2", 7, 3, 2),
        count_case("counting with pixels left over", 9, 2, 3),
        count_case("a window as long as the line", 4, 4, 2),
        count_case("a window that is too large", 2, 6, 1),
        slice_case("the first cell", 0, 3, 1, 1),
        slice_case("a later cell, with a stride of 2", 2, 3, 2, 1),
        slice_case("a stride and a dilation", 1, 4, 3, 2),
        cases.since(2, count_case("a window that is too large by less than a stride", 4, 5, 2)),
        cases.since(2, slice_case("cells further apart than the stops", 2, 3, 1, 4)),
    ),
)
