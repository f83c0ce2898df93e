"""Writes a surveyed graph as a Mermaid flowchart. Mermaid does the layout."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from autograd_lib.autograd.node import Node
from autograd_lib.viz.survey import Box, gradient_text, numbers

_FOLDED_LEAVES = 6
_WIDEST_ROW = 5  # A longer chain is drawn downwards, or it would be shrunk to fit the page.
_SETTINGS = {
    "flowchart": {"nodeSpacing": 20, "rankSpacing": 28, "padding": 7, "wrappingWidth": 320},
    "themeVariables": {"fontSize": "13px"},
    "themeCSS": ".edgeLabel p { background: #fff3dc !important; color: #111; padding: 0 3px }",
}
_STYLES = {
    "leaf": "fill:#d3f0d9,stroke:#2ea043,color:#111",
    "op": "fill:#dcebfc,stroke:#3884e6,color:#111",
    "now": "fill:#ffe3b3,stroke:#d27a00,stroke-width:3px,color:#111",
    "rest": "fill:#eeeeee,stroke:#888,stroke-dasharray:4 3,color:#111",
}


def flowchart(
    boxes: Mapping[Node, Box],
    max_nodes: int,
    current: Node | None = None,
    sent: Mapping[Node, list[str]] | None = None,
) -> str:
    """The `max_nodes` first boxes, and one box for the rest.

    `sent` has the label of the edge from `current` to each of its parents.
    """
    ids = {node: f"n{number}" for number, node in enumerate(islice(boxes, max_nodes))}
    folded = [node for node in boxes if node not in ids]
    leaves = [node for node in folded if boxes[node].op is None][:_FOLDED_LEAVES]
    ids |= {node: f"leaf{number}" for number, node in enumerate(leaves)}
    folded = [node for node in folded if node not in ids]

    depth = dict.fromkeys(ids, 1)
    for node in ids:
        for parent in node.parents:
            depth[parent] = max(depth.get(parent, 1), depth[node] + 1)
    direction, back = ("LR", "\u2190") if max(depth.values()) <= _WIDEST_ROW else ("TD", "\u2191")

    lines, edges = [], []
    for node, name in ids.items():
        box = boxes[node]
        style = "now" if node is current else "op" if box.op else "leaf"
        outline = '["{}"]' if box.op else '("{}")'
        lines.append(f"{name}{outline.format(_label(box))}:::{style}")
        for number, array in enumerate(box.constants):
            text = escape(numbers(array) or f"shape {array.shape}")
            lines.append(f'{name}c{number}["constant<br>{text}"]:::rest')
            edges.append(f"{name}c{number} --> {name}")
        for parent in node.parents:
            if not (node is current and sent and parent in sent):
                edges.append(f"{ids.get(parent, 'fold')} --> {name}")
        for parent, label in (sent or {}).items() if node is current else ():
            text = "<br>".join(map(escape, [f"{back} gradient", *label]))
            edges.append(f'{ids.get(parent, "fold")} ===|"{text}"| {name}')
    if folded:
        lines.append(f'fold["{_fold_label([boxes[node] for node in folded])}"]:::rest')
        reached = {parent for node in folded for parent in node.parents}
        edges += [f"{name} --> fold" for node, name in ids.items() if node in reached]
    styles = [f"classDef {name} {style}" for name, style in _STYLES.items()]
    header = [f"%%{{init: {json.dumps(_SETTINGS)}}}%%", f"flowchart {direction}"]
    return "\n".join([*header, *lines, *edges, *styles])


def fenced(chart: str) -> str:
    return f"```mermaid\n{chart}\n```"


def escape(text: str) -> str:
    """Mermaid's own entities for whatever it, HTML or Markdown would read as syntax."""
    return re.sub(r"""[#"'<>&`*_|\\$%;\n\r]""", lambda match: f"#{ord(match[0])};", text)


def describe(box: Box) -> list[str]:
    """The lines of a box, as plain text."""
    value = numbers(box.value)
    lines = [f"{box.name} = {value}" if value else box.name, box.op or "leaf"]
    if box.shape or (box.shape is not None and value is None):
        lines[-1] += f", shape {box.shape}"
    if box.grad is not None:
        lines.append(f"grad {gradient_text(box.grad)}")
    return lines


def _label(box: Box) -> str:
    title, *rest = map(escape, describe(box))
    return "<br>".join([f"<b>{title}</b>", *rest])


def _fold_label(boxes: list[Box]) -> str:
    counts = Counter(box.op or "leaf" for box in boxes).most_common(3)
    lines = [f"{count:,} of {escape(op)}" for op, count in counts]
    return "<br>".join([f"<b>{len(boxes):,} more nodes</b>", *lines])
