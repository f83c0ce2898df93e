"""Reads pieces in the library's source: their references, and whether they are blanked."""

import ast
import re
from functools import cache
from importlib import import_module
from inspect import getsourcefile
from pathlib import Path

from graders.piece import Piece

SOLUTION_REGION = re.compile(
    r"^(?P<indent>[ ]*)### BEGIN SOLUTION\n.*?### END SOLUTION$", re.MULTILINE | re.DOTALL
)
SOLUTION_MARKER = re.compile(r"\n *### (BEGIN|END) SOLUTION")
_DISPATCHED = re.compile(r"^ *@accelerated\n", re.MULTILINE)


def module_path(piece: Piece) -> Path:
    return Path(str(getsourcefile(import_module(piece.module))))


def definition(tree: ast.Module, target: str) -> ast.FunctionDef | ast.ClassDef:
    """The last definition of "name" or "Class.name": overloads come before the real one."""
    node: ast.Module | ast.FunctionDef | ast.ClassDef = tree
    for name in target.split("."):
        found = [
            child
            for child in node.body
            if isinstance(child, ast.FunctionDef | ast.ClassDef) and child.name == name
        ]
        if not found:
            raise LookupError(f"{target} is not defined")
        node = found[-1]
    assert not isinstance(node, ast.Module)
    return node


def span(node: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> slice:
    """The lines of a definition, with its decorators and a closing solution marker."""
    end = node.end_lineno or node.lineno
    following = next((at for at in range(end, len(lines)) if lines[at].strip()), None)
    if following is not None and lines[following].strip() == "### END SOLUTION":
        end = following + 1
    return slice(min([node.lineno, *(each.lineno for each in node.decorator_list)]) - 1, end)


@cache
def _parsed(piece: Piece) -> tuple[list[str], ast.Module]:
    text = module_path(piece).read_text(encoding="utf-8")
    return text.split("\n"), ast.parse(text)


def reference_answer(piece: Piece) -> str:
    """The text of the piece's answer cell, solution markers included."""
    lines, tree = _parsed(piece)
    blocks: dict[str, list[str]] = {}
    for target in piece.targets:
        text = _DISPATCHED.sub("", "\n".join(lines[span(definition(tree, target), lines)]))
        blocks.setdefault(target.partition(".")[0], []).append(text)
    parts = []
    for name, texts in blocks.items():
        node = definition(tree, name)
        header = ""
        if isinstance(node, ast.ClassDef) and name not in piece.targets:
            bases = ", ".join(map(ast.unparse, node.bases))
            header = f"class {name}({bases}):\n" if bases else f"class {name}:\n"
        parts.append(header + "\n\n".join(texts))
    return "\n\n\n".join(parts)


def returns_value(piece: Piece, target: str) -> bool:
    """Whether the library's annotation promises something other than None."""
    node = definition(_parsed(piece)[1], target)
    if not isinstance(node, ast.FunctionDef) or node.returns is None:
        return False
    return not re.search(r"^None$|\| None$", ast.unparse(node.returns))


def blank(piece: Piece) -> str:
    """The line that stands in a handout's library for the piece's answer."""
    return f'raise LeftOut("{piece.id}")'


def is_blank(piece: Piece) -> bool:
    return blank(piece) in map(str.strip, _parsed(piece)[0])
