"""Takes out of an answer the lines that only try it, which could not run as the library loads."""

import ast
import symtable
from collections.abc import Iterator

from course.package.fitting import bound_by

_DEFINITIONS = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
_ONLY_LOOK = ("print", "display")


def without_trials(source: str, owners: set[str]) -> str:
    """Keep each definition, and each statement that sets or changes something that one uses.

    `owners` are the functions and classes that the exercise asks for.
    """
    body = ast.parse(source).body
    kept: list[ast.stmt] = [each for each in body if isinstance(each, _DEFINITIONS)]
    variables = {name for each in body if each not in kept for name in bound_by(each)}
    # A call of a helper may fill any variable that the helper uses.
    helpers = {
        each.name: _globals_read(each)
        for each in body
        if isinstance(each, ast.FunctionDef) and each.name not in owners
    }

    def changes(statement: ast.stmt) -> set[str]:
        handed = set(_handed_to_calls(statement))
        handed = handed.union(*(helpers.get(name, ()) for name in handed))
        return {*_set_by(statement), *(handed & variables)}

    while True:
        needed = owners.union(*map(_globals_read, kept))
        rows = {row for each in kept for row in _rows(each)}
        rest = [each for each in body if each not in kept]
        more = [each for each in rest if changes(each) & needed or rows & set(_rows(each))]
        if not more:
            break
        kept += more
    dropped = {row for each in rest for row in _rows(each)}
    return "\n".join(line for row, line in enumerate(source.split("\n"), 1) if row not in dropped)


def _rows(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)


def _globals_read(statement: ast.stmt) -> set[str]:
    tables, names = [symtable.symtable(ast.unparse(statement), "answer", "exec")], set()
    for table in tables:
        tables += table.get_children()
        used = (each for each in table.get_symbols() if each.is_referenced())
        names |= {each.get_name() for each in used if each.is_global()}
    return names


def _names(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _set_by(statement: ast.stmt) -> Iterator[str]:
    """Also `table` for `table[key] = 1`, `table.size = 1` and `setattr(table, "size", 1)`."""
    yield from bound_by(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield from _names(node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "setattr":
            yield from _names(node.args[0])


def _handed_to_calls(statement: ast.stmt) -> Iterator[str]:
    """The names in calls that are made for their effect, such as `table.append(1)`."""
    for node in ast.walk(statement):
        call = node.value if isinstance(node, ast.Expr) else None
        if isinstance(call, ast.Call) and ast.unparse(call.func) not in _ONLY_LOOK:
            yield from _names(call)
