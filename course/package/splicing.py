"""Puts a student's lines in the place of the reference's, in the text of a module."""

import ast
import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

from course.package.fitting import bound_by
from graders.piece import Piece
from graders.source import definition, span

LAZY_ANNOTATIONS = "from __future__ import annotations"


def spliced(text: str, piece: Piece, source: str, module: Mapping[str, Any]) -> str:
    """`source` must be `fitted` to the module, whose globals are `module`."""
    replacements: dict[str, list[str]] = {target: [] for target in piece.targets}
    helpers = []
    for statement, code in _statements(ast.parse(source), source, indent=""):
        methods = [target for target in piece.targets if target.startswith(f"{_name(statement)}.")]
        if isinstance(statement, ast.ClassDef) and methods:
            real = module[statement.name]
            for member, lines in _statements(statement, source, indent="    "):
                target = f"{statement.name}.{_name(member)}"
                if target in replacements:
                    replacements[target].append(_as_declared(member, lines, real))
                elif _name(member) and not hasattr(real, _name(member)):
                    replacements[methods[0]].append(lines)
        elif _name(statement) in replacements:
            replacements[_name(statement)].append(code)
        else:
            helpers.append(code)

    lines_of_module, tree = text.split("\n"), ast.parse(text)
    edits = []
    for target, blocks in replacements.items():
        method = "." in target
        credit = f"{'    ' * method}# My own code, from exercise {piece.id}.\n"
        edits.append(
            (span(definition(tree, target), lines_of_module), credit + _joined(blocks, method))
        )
    if helpers:
        owners = [definition(tree, target.partition(".")[0]) for target in piece.targets]
        first = min(span(owner, lines_of_module).start for owner in owners)
        while lines_of_module[first - 1].startswith("#"):
            first -= 1
        edits.append((slice(first, first), _joined(helpers, methods=False) + "\n\n"))
    for where, code in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop), reverse=True):
        lines_of_module[where] = [code]
    if LAZY_ANNOTATIONS not in text:  # as in an answer cell, where an annotation is never run
        after_docstring = tree.body[0].end_lineno if ast.get_docstring(tree) else 0
        lines_of_module.insert(after_docstring or 0, f"\n{LAZY_ANNOTATIONS}")
    return "\n".join(lines_of_module)


def without_markers(text: str) -> str:
    return re.sub(r"^ *### (BEGIN|END) SOLUTION\n", "", text, flags=re.MULTILINE)


def _name(statement: ast.stmt) -> str:
    return next(bound_by(statement), "")


def _joined(blocks: list[str], methods: bool) -> str:
    return ("\n\n" if methods else "\n\n\n").join(blocks)


def _statements(
    parent: ast.Module | ast.ClassDef, source: str, indent: str
) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement with its text and the comments just above it, moved to this indent."""
    lines = source.split("\n")
    for statement in parent.body:
        if sum(other.lineno == statement.lineno for other in parent.body) > 1:
            yield statement, indent + ast.unparse(statement)  # several on a line
            continue
        first = (
            min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1
        )
        own_indent = re.split(r"\S", lines[first])[0]
        while first and lines[first - 1].startswith(f"{own_indent}#"):
            first -= 1
        moved = [
            indent + line.removeprefix(own_indent) if line.strip() else ""
            for line in lines[first : statement.end_lineno]
        ]
        yield statement, "\n".join(moved)


def _as_declared(member: ast.stmt, code: str, real: type) -> str:
    """A notebook forgives a missing `@staticmethod`, so the package must too."""
    is_static = isinstance(inspect.getattr_static(real, _name(member)), staticmethod)
    if is_static and isinstance(member, ast.FunctionDef) and not member.decorator_list:
        return f"    @staticmethod\n{code}"
    return code
