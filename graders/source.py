"""Reads pieces in the library's source: to copy a reference out, or to blank it."""

import ast
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from inspect import getsourcefile
from pathlib import Path

from graders.piece import Piece

SOLUTION_REGION = re.compile(
    r"^(?P<indent>[ ]*)### BEGIN SOLUTION\n.*?### END SOLUTION$", re.MULTILINE | re.DOTALL
)
_LEFT_OUT = "exercise {} is left out of this copy of the library"
_LEFT_OUT_ID = re.compile(_LEFT_OUT.format(r"(\S+)"))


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
    if end < len(lines) and lines[end].strip() == "### END SOLUTION":
        end += 1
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
        text = "\n".join(lines[span(definition(tree, target), lines)])
        blocks.setdefault(target.partition(".")[0], []).append(text)
    parts = []
    for name, texts in blocks.items():
        node = definition(tree, name)
        header = ""
        if isinstance(node, ast.ClassDef):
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


def blank_library(library: Path, pieces: Iterable[Piece]) -> None:
    """Replace these pieces' solution regions by an error, in a copy of the library's folder."""
    pieces = list(pieces)
    note_rewritten(library, pieces)
    if pieces:
        _blank_shortcuts(library)
    for piece in pieces:
        stem = library.joinpath(*piece.module.split(".")[1:])
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        stub = rf'\g<indent>raise NotImplementedError("{_LEFT_OUT.format(piece.id)}")'
        text = path.read_text(encoding="utf-8")
        for target in piece.targets:
            lines = text.split("\n")
            where = span(definition(ast.parse(text), target), lines)
            lines[where] = [SOLUTION_REGION.sub(stub, "\n".join(lines[where]))]
            text = "\n".join(lines)
        path.write_text(text, encoding="utf-8")


def _blank_shortcuts(library: Path) -> None:
    """They would give answers away, and a library with a gap never takes one."""
    for path in (library / "shortcuts").glob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                node.body = list(ast.parse("raise NotImplementedError").body)
        path.write_text(ast.unparse(tree) + "\n", encoding="utf-8")


def note_rewritten(library: Path, pieces: Iterable[Piece]) -> None:
    """Tell a copy of the library that it must take no shortcut past these pieces."""
    path = library / "_swaps.py"
    declaration = "REWRITTEN: frozenset[str] = "
    ids = f"frozenset({sorted(piece.id for piece in pieces)}) | "
    path.write_text(path.read_text("utf-8").replace(declaration, declaration + ids), "utf-8")


def is_blank(piece: Piece) -> bool:
    return any(_LEFT_OUT.format(piece.id) in line for line in _parsed(piece)[0])


def blank_piece_behind(error: BaseException) -> str | None:
    """The id of the blanked piece that raised this error, if one did."""
    match = isinstance(error, NotImplementedError) and _LEFT_OUT_ID.fullmatch(str(error))
    return match[1] if match else None
