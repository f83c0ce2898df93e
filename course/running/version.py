"""A digest of the code that decides a score. Comments, docstrings and layout are not part of it."""

import ast
import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from graders import catalog

_OURS = ("grading", "notebooks", "running")
_C_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S)""", re.S
)


def code_digest(lesson: str) -> str:
    """Stands for the library, the checks of this lesson, and the code that runs them."""
    others = {catalog.topic(each) for each in catalog.LESSONS if not lesson.startswith(each)}
    total = hashlib.sha256()
    for package in ("autograd_lib", "graders", "course"):
        top = Path(str(getattr(find_spec(package), "origin", ""))).parent
        depth = len(top.parts)  # `relative_to` would take longer than reading the files.
        sources = (path for path in top.rglob("*") if path.suffix in (".py", ".cu", ".h"))
        for parts, path in sorted((path.parts[depth:], path) for path in sources):
            if package == "course" and parts[0] not in _OURS:
                continue
            if (
                parts[0] not in ("exercises", "hidden", "programs")
                or Path(parts[1]).stem not in others
            ):
                meaning = _meaning(path.read_text(encoding="utf-8"), path.suffix)
                total.update(f"\0{'/'.join(parts)}\0{meaning}".encode())
    return total.hexdigest()


@cache
def _meaning(text: str, suffix: str) -> str:
    if suffix != ".py":
        return " ".join(filter(None, _C_TOKEN.findall(text)))
    tree = ast.parse(text)
    scopes: list[ast.Module | ast.ClassDef | ast.FunctionDef] = [tree]
    for scope in scopes:
        scope.body = [each for each in scope.body if not _is_bare_constant(each)]
        scopes += (each for each in scope.body if isinstance(each, ast.ClassDef | ast.FunctionDef))
    return ast.unparse(tree)


def _is_bare_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
