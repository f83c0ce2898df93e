"""Rewrites an answer so that it can share a module with other code.

In a notebook an answer has a copy of the module's globals to itself. In the module, its helpers
must not take a name that is in use, and it cannot import the library while that is still loading.
"""

import ast
import builtins
import copy
import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from typing import Any

from graders.names import imports_for
from graders.piece import Piece


def fitted(piece: Piece, source: str, module: Mapping[str, Any], taken: set[str]) -> str:
    """`module` has the module's globals. `taken` has earlier answers' names, and gets these."""
    source = _with_imports_placed(_with_bodies_below(source), module)
    owners = {target.partition(".")[0] for target in piece.targets}
    names = {name for statement in ast.parse(source).body for name in bound_by(statement)} - owners
    suffix = piece.id.replace("-", "_")
    clashes = {name for name in names if name in taken or name in module or hasattr(builtins, name)}
    taken |= names
    return _renamed(source, {name: f"{name}_{suffix}" for name in clashes})


def bound_by(statement: ast.AST) -> Iterator[str]:
    """The names that a statement defines or assigns, in its own scope. Imports do not count."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Name) and isinstance(statement.ctx, ast.Store):
        yield statement.id
    elif not isinstance(statement, ast.comprehension | ast.Lambda):
        for child in ast.iter_child_nodes(statement):
            yield from bound_by(child)


def _renamed(source: str, new_names: Mapping[str, str]) -> str:
    lines = source.split("\n")
    tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    for before, token in reversed(list(zip([None, *tokens], tokens, strict=False))):
        is_attribute = before is not None and before.string == "."
        if token.type == tokenize.NAME and token.string in new_names and not is_attribute:
            row, (start, end) = token.start[0] - 1, (token.start[1], token.end[1])
            lines[row] = lines[row][:start] + new_names[token.string] + lines[row][end:]
    return "\n".join(lines)


def _with_bodies_below(source: str) -> str:
    """Break `def f(): return 1` into two lines, to make room for an import."""
    lines = source.encode().split(b"\n")  # ast counts columns in bytes
    for function in _functions(ast.parse(source)):
        row, column = function.body[0].lineno - 1, function.body[0].col_offset
        if head := lines[row][:column].rstrip():
            indent = lines[function.lineno - 1][: function.col_offset] + b"    "
            lines[row] = head + b"\n" + indent + lines[row][column:]
    return b"\n".join(lines).decode()


def _with_imports_placed(source: str, module: Mapping[str, Any]) -> str:
    """Drop the imports that the module has. Move into the functions those that it cannot have."""
    tree = ast.parse(source)
    defined = {name for statement in tree.body for name in bound_by(statement)}
    imports = {
        name: statement
        for name, statement in imports_for(module["__name__"]).items()
        if name in _names_in(tree) - defined and name not in module
    }
    lines: list[str | None] = list(source.split("\n"))
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom) and _stands_alone(statement, tree):
            imports |= dict(_one_by_one(statement))
            first, last = statement.lineno - 1, statement.end_lineno or statement.lineno
            lines[first:last] = [None] * (last - first)

    at_top, in_functions = [], {}
    for name, line in imports.items():
        scope: dict[str, Any] = {"__package__": module["__package__"]}
        exec(line, scope)
        if name in module and module[name] is scope.get(name):
            continue
        if name in module or re.match(r"from (autograd_lib|\.)|import autograd_lib\.", line):
            in_functions[name] = line
        elif not line.startswith("from __future__"):
            at_top.append(line)
    for function in _functions(tree):
        body = function.body[1:] if ast.get_docstring(function) else function.body
        needed = [line for name, line in in_functions.items() if name in _names_in(function)]
        if body and needed:
            row = (
                min(node.lineno for node in [body[0], *getattr(body[0], "decorator_list", [])]) - 1
            )
            indent = re.split(r"\S", str(lines[row]))[0]
            lines[row] = "\n".join([*(indent + line for line in needed), str(lines[row])])
    # What runs while the cell does, such as a decorator, needs its import there too.
    for statement in tree.body:
        outside = _names_in(statement, skip_bodies=True)
        at_top += [line for name, line in in_functions.items() if name in outside - module.keys()]
    return "\n".join([*dict.fromkeys(at_top), *(line for line in lines if line is not None)])


def _stands_alone(statement: ast.Import | ast.ImportFrom, tree: ast.Module) -> bool:
    shares_line = sum(other.lineno == statement.lineno for other in tree.body) > 1
    return not shares_line and statement.names[0].name != "*"


def _one_by_one(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    for alias in statement.names:
        single = copy.copy(statement)
        single.names = [alias]
        yield alias.asname or alias.name.partition(".")[0], ast.unparse(single)


def _functions(node: ast.Module | ast.ClassDef) -> Iterator[ast.FunctionDef]:
    for statement in node.body:
        if isinstance(statement, ast.FunctionDef):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from _functions(statement)


def _names_in(node: ast.AST, skip_bodies: bool = False) -> set[str]:
    names = {node.id} if isinstance(node, ast.Name) else set()
    for field, value in ast.iter_fields(node):
        is_body = field == "body" and isinstance(node, ast.FunctionDef)
        if field in ("annotation", "returns") or (skip_bodies and is_body):
            continue
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                names |= _names_in(child, skip_bodies)
    return names
