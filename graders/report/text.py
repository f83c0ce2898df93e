"""A report as plain text."""

import textwrap

from graders.report.content import (
    Block,
    Bullets,
    Paragraph,
    Verbatim,
    blocks,
    headline,
    short,
    tally,
)
from graders.results import Result


def as_text(result: Result) -> str:
    first = f"{headline(result)}. {tally(result)}".rstrip()
    return "\n".join([first, *map(_draw, blocks(result))])


def _draw(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"{block.label}: {block.text}" if block.label else block.text
    if isinstance(block, Verbatim):
        return f"{block.label}:\n{textwrap.indent(block.text, '    ')}"
    if isinstance(block, Bullets):
        return "\n".join([f"{block.label}:", *(f"  - {item}" for item in block.items)])
    width = len(block.oracle) + 2
    rows = []
    for label, value in (("yours", block.got), (block.oracle, block.expected)):
        body = textwrap.indent(short(value), " " * (width + 4)).lstrip()
        rows.append(f"    {label + ':':<{width}}{body}")
    return "\n".join(rows)
