"""Runs a case as plain source, so that the report can show exactly what ran."""

import ast
import builtins
import shutil
import textwrap
from importlib import import_module
from typing import Any

from graders.names import STANDARD_IMPORTS
from graders.piece import Piece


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

    def run(self, source: str) -> Any:
        """Run more lines. Returns the value of the last, if that is an expression."""
        source = textwrap.dedent(source).strip()
        tree = ast.parse(source)
        for name in _free_names(tree):
            if name not in self.variables:
                self._provide(name)
        self._lines.append(source)
        last = tree.body[-1]
        if not isinstance(last, ast.Expr):
            exec(compile(tree, "<case>", "exec"), self.variables)
            return None
        exec(compile(ast.Module(tree.body[:-1], []), "<case>", "exec"), self.variables)
        return eval(compile(ast.Expression(last.value), "<case>", "eval"), self.variables)

    def run_into(self, name: str, source: str) -> Any:
        """Run more lines, and assign the closing expression to `name`."""
        source = textwrap.dedent(source).strip()
        last = ast.parse(source).body[-1]
        lines = source.encode().split(b"\n")  # ast counts columns in bytes
        line, column = lines[last.lineno - 1], last.col_offset
        lines[last.lineno - 1] = line[:column] + f"{name} = ".encode() + line[column:]
        self.run(b"\n".join(lines).decode())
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
            for module in (self.piece.module, "autograd_lib.utils.data"):
                if hasattr(import_module(module), name):
                    self._import(f"from {module} import {name}")
                    break

    def _import(self, statement: str) -> None:
        exec(statement, self.variables)
        self._imports.append(statement)


def _free_names(tree: ast.Module) -> list[str]:
    read, bound = [], set()
    for node in ast.walk(tree):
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
