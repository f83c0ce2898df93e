"""Turns the text of an answer cell into functions that can stand in the library."""

import __future__

import ast
import inspect
import linecache
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from autograd_lib.autograd.freeing import freed_in_turn
from autograd_lib.host import IN_BROWSER
from autograd_lib.kernels.text import GAP
from graders import browser_stack
from graders.errors import Forbidden, Unanswered
from graders.names import imports_for
from graders.piece import Piece

_FILENAME_START = "<exercise "
# PyTorch would do the exercise, and the others lead to the reference or to the checks.
_BARRED_IMPORTS = {"torch", "graders", "course", "importlib", "inspect", "runpy", "gc"}


@dataclass(frozen=True)
class Answer:
    """Replacements by target name. `source` is None when they only raise an error."""

    piece: Piece
    functions: dict[str, Any]
    source: str | None = None
    notes: list[str] = field(default_factory=list)

    def show_in_tracebacks(self) -> None:
        if self.source is not None:
            _remember_lines(self.piece, self.source)


def filename(piece: Piece) -> str:
    return f"{_FILENAME_START}{piece.id}>"


def is_answer_file(name: str) -> bool:
    return name.startswith(_FILENAME_START)


def stub(piece: Piece, reason: str = "has no answer yet") -> Answer:
    return Answer(piece, dict.fromkeys(piece.targets, _raiser(piece, reason)))


def compile_answer(piece: Piece, source: str, stages: Sequence[Answer] = ()) -> Answer:
    """Run the source in a copy of its module's globals, and collect what it defines.

    Call it while the stub is installed, so that the source cannot keep hold of the reference.
    A stage has no such globals: it runs after the earlier `stages`, as if they were one file.
    """
    library = vars(import_module(piece.module))
    if piece.builds_on is None:
        scope = {**_imported_for(piece.module), **library}
    else:
        scope = {"__name__": piece.module, "math": math, "np": np}
    scope["_unanswered"] = Unanswered
    for stage in stages:
        try:
            _run(stage.piece, stage.source or "raise NotImplementedError()", scope)
        except Exception as error:
            raise Unanswered(stage.piece.id, "must work before the stages after it can") from error
    _run(piece, source, scope)

    answer = Answer(piece, {}, source)
    for owner in dict.fromkeys(target.partition(".")[0] for target in piece.targets):
        if scope.get(owner, library[owner]) is library[owner]:
            continue
        if owner in piece.targets:
            answer.functions[owner] = scope.get(owner)
        else:
            _take_methods(answer, ast.parse(source), scope[owner], library[owner])
            scope[owner] = library[owner]
    for target in piece.targets:
        if target not in answer.functions:
            answer.notes.append(f"This cell does not define {target}. Check its name and indent.")
            answer.functions[target] = _raiser(piece, f"does not define {target}")
    for stage in stages:
        answer.functions.update(
            {name: scope[name] for name in stage.piece.targets if name in scope}
        )
    return answer


def _run(piece: Piece, source: str, scope: dict[str, Any]) -> None:
    _remember_lines(piece, source)
    tree = ast.parse(source, filename(piece))
    _refuse_barred_imports(tree, piece)
    tree = ast.fix_missing_locations(_NameTheGaps(piece.id).visit(tree))
    code = compile(tree, filename(piece), "exec", flags=__future__.annotations.compiler_flag)
    if IN_BROWSER:
        browser_stack.watch(code)
    exec(code, scope)
    for written in (scope.get(each.name) for each in tree.body if isinstance(each, ast.ClassDef)):
        if isinstance(written, type):
            freed_in_turn(written)  # It may be the node of a graph.


class _NameTheGaps(ast.NodeTransformer):
    """Makes nbgrader's `raise NotImplementedError()` say what is unanswered."""

    def __init__(self, piece_id: str) -> None:
        self._piece_id = piece_id
        self._inside: list[str] = []

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        self._inside.append(node.name)
        self.generic_visit(node)
        self._inside.pop()
        return node

    visit_ClassDef = visit_FunctionDef

    def visit_Raise(self, node: ast.Raise) -> ast.Raise:
        if node.exc and ast.unparse(node.exc) in ("NotImplementedError", "NotImplementedError()"):
            where = f"`{'.'.join(self._inside)}`" if self._inside else "its cell"
            reason = f"has no answer yet: {where} still says `raise NotImplementedError()`"
            facts: list[ast.expr] = [ast.Constant(self._piece_id), ast.Constant(reason)]
            node.exc = ast.Call(ast.Name("_unanswered", ast.Load()), facts, [])
        return node

    def visit_Return(self, node: ast.Return) -> ast.stmt:
        """In a kernel, that line stands inside the string that is returned."""
        texts = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
        if not any(GAP.search(text) for text in texts if isinstance(text, str)):
            return node
        unanswered = ast.Raise(ast.Name("NotImplementedError", ast.Load()))
        return self.visit_Raise(ast.copy_location(unanswered, node))


def _raiser(piece: Piece, reason: str) -> Callable[..., NoReturn]:
    def unanswered(*args: object, **kwargs: object) -> NoReturn:
        raise Unanswered(piece.id, reason)

    return unanswered


def _remember_lines(piece: Piece, source: str) -> None:
    name = filename(piece)
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)


@cache
def _imported_for(module: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    for line in imports_for(module).values():
        with suppress(ImportError):  # A handout lacks the shortcuts that would reveal an answer.
            exec(line, scope)
    return scope


def _refuse_barred_imports(tree: ast.Module, piece: Piece) -> None:
    is_stage = piece.builds_on is not None
    barred = _BARRED_IMPORTS | ({"autograd_lib"} if is_stage else set())
    for node in ast.walk(tree):
        modules = []
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules = [node.module or ""]
        for package in barred & {module.partition(".")[0] for module in modules}:
            advice = " The name `torch` already means your library." * (package == "torch")
            advice = " This library is made of NumPy alone." if is_stage else advice
            raise Forbidden(f"An answer may not import `{package}`.{advice}")


def _take_methods(answer: Answer, tree: ast.Module, written: type, real: type) -> None:
    """Move the members of the student's class over to the library's, which is never replaced."""
    for name in _members_written(tree, real.__name__):
        if name.startswith("__") and not name.endswith("__"):
            name = f"_{real.__name__}{name}"
        target = f"{real.__name__}.{name}"
        if name not in vars(written) or name == "__slots__":
            continue
        if target not in answer.piece.targets and hasattr(real, name):
            answer.notes.append(f"{target} is not part of this exercise: your copy is not used.")
            continue
        member = answer.functions[target] = vars(written)[name]
        function = member.fget if isinstance(member, property) else inspect.unwrap(member)
        if isinstance(function, FunctionType) and "__class__" in function.__code__.co_freevars:
            cells = dict(
                zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            )
            cells["__class__"].cell_contents = real  # what `super()` looks at


def _members_written(tree: ast.Module, class_name: str) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name == class_name:
            for statement in node.body:
                if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                    yield statement.name
                elif isinstance(statement, ast.Assign):
                    yield from map(ast.unparse, statement.targets)
                elif isinstance(statement, ast.AnnAssign):
                    yield ast.unparse(statement.target)
