"""Finds a mistake that nobody foresaw, by trying small changes to the answer until one passes."""

import ast
import time
from collections.abc import Callable, Iterator
from functools import partial

from graders.diagnosis import edits


def find(source: str, given: str, passes: Callable[[str], bool], seconds: float) -> str | None:
    """Say where one small change makes the answer pass. What the change is stays the student's.

    `given` has the lines that the cell came with. They are not at fault.
    """
    lines, supplied = source.split("\n"), set(map(str.strip, given.split("\n")))
    tree, deadline = ast.parse(source), time.process_time() + seconds
    tried = {ast.unparse(tree)}
    for kind, place, statement, (subject, replacement) in _candidates(tree):
        if time.process_time() > deadline:
            break
        line = lines[statement.lineno - 1].strip()
        if line in supplied and kind is not edits.moves:
            continue
        if (text := edits.text_with(tree, place, replacement)) in tried:
            continue
        tried.add(text)
        if passes(text):
            where = f" to line {statement.lineno} (`{line}`)" * (kind is not edits.moves)
            ending = "" if subject.endswith("?") else "."
            return f"One small change{where} would pass these cases. Look at {subject}{ending}"
    return None


def _candidates(tree: ast.Module) -> Iterator[tuple[object, edits.Place, ast.stmt, edits.Edit]]:
    """The likeliest kinds first, each over the whole answer."""
    bound = (
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    )
    names = [name for name in dict.fromkeys(bound) if name not in ("self", "ctx", "_")]
    found = list(edits.places(tree))
    omissions, mix_ups = (partial(each, names=names) for each in (edits.omissions, edits.mix_ups))
    for kind in (omissions, edits.slips, edits.moves, mix_ups):
        for place, statement, node in found:
            yield from ((kind, place, statement, edit) for edit in kind(node))
