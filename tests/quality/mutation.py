"""Makes every one-step change to the lines of a reference that students write."""

import ast
from dataclasses import dataclass

from graders.diagnosis.edits import places, slips, text_with
from graders.source import SOLUTION_REGION
from tests.quality import kernel_mutation


@dataclass(frozen=True)
class Mutant:
    change: str
    source: str


def mutants(source):
    if "__global__" in source:
        for before, after, text in kernel_mutation.changed_lines(source):
            yield Mutant(f"{before}  ->  {after}", text)
        return
    regions = [
        range(source.count("\n", 0, match.start()) + 1, source.count("\n", 0, match.end()) + 2)
        for match in SOLUTION_REGION.finditer(source)
    ]
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for place, statement, node in places(tree):
        if not any(getattr(node, "lineno", 0) in region for region in regions):
            continue
        for _, replacement in slips(node):
            if (text := text_with(tree, place, replacement)) not in seen:
                seen.add(text)
                changed = replacement if node is statement else None
                after = (
                    _first_line(changed) if changed else text_with(statement, place, replacement)
                )
                yield Mutant(f"{_first_line(statement)}  ->  {after.splitlines()[0]}", text)


def _first_line(statement):
    return ast.unparse(statement).split("\n")[0]
