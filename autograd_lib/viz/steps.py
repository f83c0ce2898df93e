"""`backward_steps`: a backward pass, one node at a time."""

import html
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from autograd_lib.autograd.engine import topological_order
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.autograd.node import Node, Request, current
from autograd_lib.autograd.running import _start
from autograd_lib.tensors import Tensor
from autograd_lib.viz.flowchart import flowchart, image
from autograd_lib.viz.picture import MAX_NODES, Picture
from autograd_lib.viz.survey import Box, gradient_text, survey

_LISTED_STEPS = 12


@dataclass(frozen=True)
class _Step:
    node: Node
    grad: Any
    sent: dict[Node, Any]


class Steps:
    """Shows as a list of steps to click open. `steps[2]` is the picture of one, counted from 0."""

    def __init__(self, boxes: dict[Node, Box], steps: list[_Step]) -> None:
        self._boxes, self._steps = boxes, steps
        self._result = next(iter(boxes.values())).name

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Picture]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> Picture:
        number = range(len(self))[number]
        step = self._steps[number]
        arrived = {self._steps[0].node: self._steps[0].grad}
        for earlier in self._steps[: number + 1]:
            _add_up(arrived, earlier.sent)
        # In a graph that must be folded, this step's own nodes come first and so stay in sight.
        first = [step.node, *step.sent] if len(self._boxes) > MAX_NODES else []
        boxes = {
            node: replace(self._boxes[node], grad=_array(arrived.get(node)))
            for node in [*first, *self._boxes]
        }
        labels = {parent: self._chain_rule(step, parent) for parent in step.sent}
        title = f"Step {number + 1}: {self._title(step)}"
        text = "\n".join([title, *("  " + " ".join(label) for label in labels.values())])
        return Picture(flowchart(boxes, MAX_NODES, step.node, labels), text, title)

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self._listed()), self._ending()]).strip()

    def _repr_html_(self) -> str:
        parts = "".join(
            f"<details{' open' * (number == 0)}><summary>{html.escape(picture.caption)}</summary>"
            f"{image(picture.svg, picture.text)}</details>"
            for number, picture in enumerate(self._listed())
        )
        advice = "Click a step to open it. The gradient flows back from the orange box."
        return f"<p><i>{advice}</i></p>{parts}<p>{self._ending()}</p>"

    def _listed(self) -> list[Picture]:
        return [self[number] for number in range(min(len(self), _LISTED_STEPS))]

    def _ending(self) -> str:
        more = len(self) - _LISTED_STEPS
        return f"{more:,} more steps follow: index the result to see one." if more > 0 else ""

    def _title(self, step: _Step) -> str:
        box = self._boxes[step.node]
        targets = " and ".join(self._boxes[parent].name for parent in step.sent) or "nothing"
        if box.op is None:
            return f"{box.name} is a leaf, and keeps its gradient: {_text(step.grad)}"
        return f"{box.op} takes the gradient of {box.name} and sends gradients to {targets}"

    def _chain_rule(self, step: _Step, parent: Node) -> list[str]:
        own, to, part = self._boxes[step.node].name, self._boxes[parent].name, step.sent[parent]
        rule = f"\u2202{self._result}/\u2202{own} \u00b7 \u2202{own}/\u2202{to}"
        if all(isinstance(x, Tensor) and x.numel() == 1 for x in (step.grad, part)):
            upstream, product = step.grad.item(), part.item()
            if upstream:
                factors = f"{_factor(upstream)} \u00d7 {_factor(product / upstream)}"
                return [rule, f"= {factors} = {product + 0:.4g}"]
        return [rule, f"= {_text(part)}"]


def backward_steps(
    tensor: Tensor, names: Mapping[str, Tensor] | None = None, *, gradient: Tensor | None = None
) -> Steps:
    """Run the backward pass of `tensor` for show, with the chain rule written on each edge.

    No `.grad` changes and nothing is freed, so call it before `backward`. `gradient` is the
    upstream gradient, which a tensor of one element does not need. `names` are as for `graph`.
    """
    boxes = survey(tensor, names, sys._getframe(1))
    root, upstream = _start(tensor, gradient)
    steps, grads = [], {root: upstream}
    before, current.request = current.request, Request(wanted={}, useful=set(boxes))
    try:
        with no_grad():
            for node in topological_order(root):
                if node in grads:
                    sent: dict[Node, Any] = {}
                    for parent, part in node.propagate(grads[node]):
                        _add_up(sent, {parent: part})
                    steps.append(_Step(node, grads[node], sent))
                    _add_up(grads, sent)
    finally:
        current.request = before
    return Steps(boxes, steps)


def _add_up(totals: dict[Node, Any], sent: dict[Node, Any]) -> None:
    for node, part in sent.items():
        totals[node] = totals[node] + part if node in totals else part


def _factor(number: float) -> str:
    return f"({number:.4g})" if number < 0 else f"{number + 0:.4g}"


def _array(grad: Any) -> Any:
    return grad.array if isinstance(grad, Tensor) else None


def _text(grad: Any) -> str:
    return gradient_text(grad.array) if isinstance(grad, Tensor) else "one for each output"
