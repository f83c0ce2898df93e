"""`Training`: a progress bar and a loss curve that follow a training loop."""

import html
import math
import sys
import time
from collections.abc import Iterator
from typing import Any, SupportsFloat

from autograd_lib.viz.flowchart import image

_SECONDS_BETWEEN_DRAWINGS = 0.25
_WIDTH, _HEIGHT, _MARGIN = 420, 110, 62
_STRETCHES = 300


class Training:
    """Counts the steps of a loop, and shows them with the losses that it is given.

        training = Training(500)
        for step in training:
            training.record(loss)

    In a notebook it redraws as the loop runs. Anywhere else it prints one line at the end.
    """

    def __init__(self, steps: int, label: str = "training") -> None:
        if steps < 1:
            raise ValueError(f"steps must be at least 1, not {steps}")
        self.losses: list[float] = []
        self._steps, self._label, self._done = steps, label, 0

    def record(self, loss: SupportsFloat) -> None:
        """Add a point to the curve: a number, or a tensor of one element."""
        self.losses.append(float(loss))

    def __iter__(self) -> Iterator[int]:
        self._done = 0
        output, drawn = _new_output(self), time.monotonic()
        try:
            for step in range(self._steps):
                self._done = step + 1
                yield step
                if output and time.monotonic() - drawn > _SECONDS_BETWEEN_DRAWINGS:
                    output.update(self)
                    drawn = time.monotonic()
        finally:
            if output:
                output.update(self)
            else:
                print(self)

    def __repr__(self) -> str:
        loss = f", loss {self.losses[-1]:.4g}" if self.losses else ""
        return f"{self._label}: {self._done} of {self._steps}{loss}"

    def _repr_html_(self) -> str:
        bar = f'<progress value="{self._done}" max="{self._steps}" style="width:200px"></progress>'
        return f"<div>{bar} {html.escape(repr(self))}</div>{_curve(self.losses)}"


def _new_output(training: Training) -> Any:
    ipython = sys.modules.get("IPython")
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        return None
    return ipython.display.display(training, display_id=True)


def _curve(losses: list[float]) -> str:
    """An SVG line, on a log scale if the losses span more than a factor of 20."""
    finite = [point for point in enumerate(losses) if math.isfinite(point[1])]
    if len(finite) < 2:
        return ""
    # Each stretch keeps its lowest and highest point, so that no spike is lost.
    stride = math.ceil(len(finite) / _STRETCHES)
    stretches = [finite[start : start + stride] for start in range(0, len(finite), stride)]
    extremes = {pick(each, key=lambda point: point[1]) for each in stretches for pick in (min, max)}
    points = sorted({finite[0], *extremes, finite[-1]})
    low, high = min(loss for _, loss in points), max(loss for _, loss in points)
    logarithmic = low > 0 and high > 20 * low
    scale = math.log if logarithmic else float
    spread = (scale(high) - scale(low)) or 1
    line = " ".join(
        f"{_MARGIN + _WIDTH * number / (len(losses) - 1):.1f},"
        f"{8 + _HEIGHT * (scale(high) - scale(loss)) / spread:.1f}"
        for number, loss in points
    )
    bottom = _HEIGHT + 8
    caption = (
        f"loss{' (log scale)' * logarithmic}, at {len(losses)} points from the start until now"
    )
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_MARGIN + _WIDTH + 4}" '
        f'height="{bottom + 20}" font-family="sans-serif" font-size="12" fill="#808080">'
        f'<path d="M{_MARGIN} 8V{bottom}H{_MARGIN + _WIDTH}" fill="none" stroke="#888"/>'
        f'<polyline points="{line}" fill="none" stroke="#3884e6" stroke-width="1.5"/>'
        f'<text x="{_MARGIN - 5}" y="12" text-anchor="end">{high:.3g}</text>'
        f'<text x="{_MARGIN - 5}" y="{bottom}" text-anchor="end">{low:.3g}</text>'
        f'<text x="{_MARGIN}" y="{bottom + 15}">{caption}</text></svg>'
    )
    return image(drawing, caption)
