"""`graph`: what a tensor was computed from."""

import html
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from autograd_lib.tensors import Tensor
from autograd_lib.viz.flowchart import describe, flowchart, image
from autograd_lib.viz.survey import survey

MAX_NODES = 24


@dataclass(frozen=True, repr=False)
class Picture:
    """A diagram in a notebook, and lines of text anywhere else."""

    svg: str
    text: str
    caption: str = ""

    def _repr_html_(self) -> str:
        return f"<div>{html.escape(self.caption)}</div>{image(self.svg, self.text)}"

    def __repr__(self) -> str:
        return self.text


def graph(
    tensor: Tensor, names: Mapping[str, Tensor] | None = None, *, max_nodes: int = MAX_NODES
) -> Picture:
    """Draw the graph behind `tensor`, with values, shapes, leaves and the gradients so far.

    Tensors are labelled with `names`, or else with the caller's variable names. Past `max_nodes`,
    the nodes furthest from `tensor` are folded into one box.
    """
    if max_nodes < 1:
        raise ValueError(f"max_nodes must be at least 1, not {max_nodes}")
    boxes = survey(tensor, names, sys._getframe(1))
    lines = []
    for node, box in islice(boxes.items(), max_nodes):
        parents = [boxes[parent].name for parent in node.parents]
        inputs = ", ".join([*parents, *map(" ".join, box.constants)])
        lines.append(", ".join(describe(box)) + (f", from {inputs}" if inputs else ""))
    if len(boxes) > max_nodes:
        lines.append(f"and {len(boxes) - max_nodes:,} more nodes")
    return Picture(flowchart(boxes, max_nodes), "\n".join(lines))
