"""The code of an answer as tokens, whether it is Python or a kernel's C."""

import ast
import re
from contextlib import suppress

from course.notebooks.submission import parse

TOKEN = re.compile(r"\d[\d.]*(?:e-?\d+)?|\w+|\*\*=?|//=?|&&|\|\||\+\+|--|[-+*/%@<>=!&|]=|\S")
"""Near enough to a token of either language."""
VARIABLE = "_v"
"""How each of the names that `essence` gives to variables begins."""

_C_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_C_VARIABLE = re.compile(r"\b(?:real|float|double|int|long|auto|size_t)[\s*]+(\w+)\s*[=;,)\[]")


def is_kernel(node: ast.AST) -> bool:
    """Whether it is a string of CUDA C."""
    return isinstance(node, ast.Constant) and "__global__" in str(node.value)


def essence(source: str) -> tuple[str, ...]:
    """The tokens, without layout, comments, docstrings, annotations or the names of variables."""
    if tree := parse(source):
        with suppress(RecursionError):
            lines = ast.unparse(_Stripped().visit(tree)).split("\n")
            # How far a line is indented is part of what it does.
            return tuple(
                token
                for line in filter(None, lines)
                for token in (" " * (len(line) - len(line.lstrip())), *TOKEN.findall(line))
            )
    return bare_tokens(source)


def bare_tokens(source: str) -> tuple[str, ...]:
    """What can be told of code that may not parse: its tokens, without comments or docstrings."""
    return tuple(TOKEN.findall(re.sub(r'(?s:""".*?""")|#.*|%%.*', "", source)))


class _Stripped(ast.NodeTransformer):
    """Numbers each function's variables, in the order in which they first appear."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self._names = self._names, dict(self._names)
        for each in ast.walk(node):
            if isinstance(each, ast.arg):
                self._number(each.arg)
            elif isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
                self._number(each.id)
            elif isinstance(each, ast.FunctionDef) and each is not node:
                self._number(each.name)
        node.name, node.returns = outer.get(node.name, node.name), None
        self.generic_visit(node)
        self._names = outer
        return node

    def _number(self, name: str) -> None:
        self._names.setdefault(name, f"{VARIABLE}{len(self._names)}")

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(self._names.get(node.arg, node.arg))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._names.get(node.id, node.id), node.ctx)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and self.visit(ast.Assign([node.target], node.value, lineno=node.lineno))

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not is_kernel(node):
            return node
        code = _C_COMMENT.sub(" ", str(node.value))
        declared = dict.fromkeys(_C_VARIABLE.findall(code))
        names = {name: f"{VARIABLE}{number}" for number, name in enumerate(declared)}
        return ast.Constant(" ".join(names.get(token, token) for token in TOKEN.findall(code)))
