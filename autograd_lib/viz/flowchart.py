"""Draws a surveyed graph as an SVG. Its own colours read on a light page and on a dark one."""

import base64
import html
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import islice, pairwise
from statistics import fmean
from typing import Any

from autograd_lib.autograd.node import Node
from autograd_lib.viz.survey import Box, gradient_text, numbers

_FOLDED_LEAVES = 6
_LETTER, _LINE, _ROW, _GAP = 7.5, 15, 80, 22  # In pixels.
_STYLES = {
    "leaf": 'fill="#d3f0d9" stroke="#2ea043" rx="9"',
    "op": 'fill="#dcebfc" stroke="#3884e6"',
    "now": 'fill="#ffe3b3" stroke="#d27a00" stroke-width="3"',
    "sent": 'fill="#fff3dc"',
    "rest": 'fill="#eee" stroke="#888" stroke-dasharray="4 3"',
}


def flowchart(
    boxes: Mapping[Node, Box],
    max_nodes: int,
    current: Node | None = None,
    sent: Mapping[Node, list[str]] | None = None,
) -> str:
    """An SVG of the `max_nodes` first boxes, and one box for the rest.

    `sent` has the label of the edge from `current` to each of its parents.
    """
    leaves = (node for node in islice(boxes, max_nodes, None) if boxes[node].op is None)
    shown = dict.fromkeys([*islice(boxes, max_nodes), *islice(leaves, _FOLDED_LEAVES)])
    cards: dict[Hashable, list[str]] = {}
    arrows: list[tuple[Hashable, Hashable]] = []
    for node in shown:
        box, labels = boxes[node], (sent or {}) if node is current else {}
        cards[node] = ["now" if node is current else "op" if box.op else "leaf", *describe(box)]
        for parent in node.parents:
            source = parent if parent in shown else "fold"
            if parent in labels:
                cards[node, parent] = ["sent", "gradient", *labels[parent]]
                arrows += [(source, (node, parent)), ((node, parent), node)]
            else:
                arrows.append((source, node))
        for number, text in enumerate(box.constants):
            cards[node, number] = ["rest", *text]
            arrows.append(((node, number), node))
    if folded := [node for node in boxes if node not in shown]:
        counts = Counter(boxes[node].op or "leaf" for node in folded).most_common(3)
        lines = [f"{count:,} of {op}" for op, count in counts]
        cards["fold"] = ["rest", f"{len(folded):,} more nodes", *lines]
        reached = {parent for node in folded for parent in node.parents}
        below: set[Hashable] = {"fold"}  # An arrow from one of these would close a loop.
        for _ in cards:
            below |= {b for a, b in arrows if a in below}
        arrows += [(node, "fold") for node in shown if node in reached and node not in below]
    return _diagram(cards, arrows)


def describe(box: Box) -> list[str]:
    """The lines of a box, as plain text."""
    value = numbers(box.value)
    lines = [f"{box.name} = {value}" if value else box.name, box.op or "leaf"]
    if box.shape or (box.shape is not None and value is None):
        lines[-1] += f", shape {box.shape}"
    if box.grad is not None:
        lines.append(f"grad {gradient_text(box.grad)}")
    return lines


def image(svg: str, description: str) -> str:
    """An `<img>`, since JupyterLab strips an `<svg>` from a notebook that it does not trust."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return f'<img alt="{html.escape(description)}" style="max-width:100%" src="{source}">'


def _diagram(cards: Mapping[Any, Sequence[str]], arrows: Sequence[tuple[Any, Any]]) -> str:
    """A card is a style and lines of text. The arrows of a "sent" card point up."""
    targets = {key: [b for a, b in arrows if a == key] for key in cards}
    row: dict[Any, int] = dict.fromkeys(cards, 0)  # Counted from the bottom.
    for key in TopologicalSorter(targets).static_order():
        row[key] = 1 + max((row[each] for each in targets[key]), default=-1)
    # An arrow gets a slot in each row that it crosses, so that it passes beside the cards.
    routes = [[a, *((a, b, n) for n in range(row[a] - 1, row[b], -1)), b] for a, b in arrows]
    row |= {slot: slot[2] for route in routes for slot in route[1:-1]}
    wide = {key: _LETTER * max(map(len, cards[key][1:])) + 16 if key in cards else 0 for key in row}
    high = {key: _LINE * len(cards[key]) - 6 if key in cards else 54 for key in row}
    x, y = _columns(row, wide, routes), {key: -_ROW * row[key] for key in row}
    parts = []
    for number, route in enumerate(routes):
        points = [(x[key], y[key] + side * high[key] / 2) for key in route for side in (-1, 1)]
        # The arrows into a card end side by side, so that `x + x` shows two.
        rivals = sorted((x[each[-2]], n) for n, each in enumerate(routes) if each[-1] == route[-1])
        place = (rivals.index((x[route[-2]], number)) + 0.5) / len(rivals) - 0.5
        points[-2] = x[route[-1]] + place * wide[route[-1]] / 2, points[-2][1]
        path = f"M{points[1][0]:.0f} {points[1][1]}" + "".join(
            f"C{a:.0f} {(b + d) / 2} {c:.0f} {(b + d) / 2} {c:.0f} {d}"
            for (a, b), (c, d) in pairwise(points[1:-1])
        )
        end = "start" if "sent" in (cards[route[0]][0], cards[route[-1]][0]) else "end"
        parts.append(f'<path d="{path}" fill="none" stroke="#888" marker-{end}="url(#head)"/>')
    for key, (style, title, *lines) in cards.items():
        text = "".join(f'<tspan x="0" dy="{_LINE}">{html.escape(line)}</tspan>' for line in lines)
        parts.append(
            f'<g transform="translate({x[key]:.0f} {y[key] - high[key] / 2})">'
            f'<rect x="{-wide[key] // 2}" width="{wide[key]}" height="{high[key]}" {_STYLES[style]}'
            f'/><text y="16"><tspan font-weight="700">{html.escape(title)}</tspan>{text}</text></g>'
        )
    width, height = max(2 * x[key] + wide[key] for key in x) + 8, _ROW - min(y.values())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="{-width // 2} {_ROW / 2 - height} {width:.0f} {height}" font-family="monospace" '
        'font-size="12" text-anchor="middle" stroke-width="1.5"><marker id="head" '
        'overflow="visible" orient="auto-start-reverse"><path d="M0 0l-5 3v-6z" fill="#888"/>'
        f"</marker>{''.join(parts)}</svg>"
    )


def _columns(row: dict[Any, int], wide: dict[Any, float], routes: list[Any]) -> dict[Any, float]:
    """Centre each row, with its cards in the order of those that they point at."""
    x: dict[Any, float] = {}
    links = [link for route in routes for link in pairwise(route)]
    for number in range(max(row.values()) + 1):
        below = {key: [x[b] for a, b in links if a == key] for key in row if row[key] == number}
        edge = -sum(wide[key] + _GAP for key in below) / 2
        for key in sorted(below, key=lambda key: fmean(below[key] or [0])):
            x[key], edge = edge + (wide[key] + _GAP) / 2, edge + wide[key] + _GAP
    return x
