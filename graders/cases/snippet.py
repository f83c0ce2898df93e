"""Runs a case as plain source, so that the report can show exactly what ran."""

import ast
import builtins
import shutil
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

from autograd_lib.utils import data
from graders.names import STANDARD_IMPORTS
from graders.piece import Piece

FILENAME = "<case>"
_DATA = "autograd_lib.utils.data"


class Snippet:
    """Source that grows as it runs, with the imports that it turns out to need."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self.variables: dict[str, Any] = {"__name__": "__case__"}
        self._imports: list[str] = []
        self._lines: list[str] = []
        self._folder: Any = None

    def __str__(self) -> str:
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([*imports, "", *self._lines]).strip()

    def as_cell(self) -> str:
        """The source inside a function, so that it leaves a notebook's own names alone."""
        lines, last = str(self).split("\n"), ast.parse(str(self)).body[-1]
        if isinstance(last, ast.Expr):
            row, column = last.lineno - 1, last.col_offset
            lines[row] = f"{lines[row][:column]}return {lines[row][column:]}"
        body = textwrap.indent("\n".join(lines), "    ")
        return f"def the_case():\n{body}\n\nthe_case()"

    def run(self, source: str) -> Any:
        """Run more lines. Returns the value of the last, if that is an expression."""
        source = textwrap.dedent(source).strip()
        free_names, statements, expression = _compiled(source)
        for name in free_names:
            if name not in self.variables:
                self._provide(name)
        self._lines.append(source)
        exec(statements, self.variables)
        return eval(expression, self.variables) if expression else None

    def run_into(self, name: str, source: str) -> Any:
        """Run more lines, and assign the closing expression to `name`."""
        *before, last = textwrap.dedent(source).strip().split("\n")
        while before and not _is_expression(last):
            last = f"{before.pop()}\n{last}"
        self.run("\n".join([*before, f"{name} = {last}"]))
        return self.variables[name]

    def close(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _provide(self, name: str) -> None:
        if name == "folder":
            self._import("import tempfile")
            self._folder = self.run_into("folder", "Path(tempfile.mkdtemp())")
        elif name in STANDARD_IMPORTS:
            self._import(STANDARD_IMPORTS[name])
        elif name in self.piece.targets or not hasattr(builtins, name):
            for module in [_DATA] if name in data.__all__ else (self.piece.module, _DATA):
                if hasattr(import_module(module), name):
                    self._import(f"from {module} import {name}")
                    break

    def _import(self, statement: str) -> None:
        exec(statement, self.variables)
        self._imports.append(statement)


def _is_expression(source: str) -> bool:
    try:
        return not source[:1].isspace() and bool(ast.parse(source, mode="eval"))
    except SyntaxError:
        return False


@lru_cache(maxsize=1024)
def _compiled(source: str) -> tuple[list[str], CodeType, CodeType | None]:
    """The names that the source needs, its statements, and its closing expression."""
    tree, expression = ast.parse(source), None
    free_names = _free_names(tree)
    if isinstance(last := tree.body[-1], ast.Expr):
        expression = compile(ast.Expression(last.value), FILENAME, "eval")
        tree.body.pop()
    return free_names, compile(tree, FILENAME, "exec"), expression


def _free_names(tree: ast.Module) -> list[str]:
    read, bound = [], set()
    for node in _nodes_but_numbers(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read.append(node.id)
        elif isinstance(node, ast.Name):
            bound.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            bound.add(node.name)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
    return [name for name in dict.fromkeys(read) if name not in bound]


def _nodes_but_numbers(node: ast.AST) -> Iterator[ast.AST]:
    """Most of a snippet is lists of numbers, and walking those would be most of a check's time."""
    yield node
    for child in ast.iter_child_nodes(node):
        is_signed = isinstance(child, ast.UnaryOp) and isinstance(child.operand, ast.Constant)
        if not is_signed and not isinstance(child, ast.Constant):
            yield from _nodes_but_numbers(child)
