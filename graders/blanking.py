"""Takes references out of the code that students get, with whatever else would reveal them."""

import ast
import re
from collections.abc import Iterable
from inspect import getfile
from itertools import accumulate, takewhile
from pathlib import Path

from autograd_lib import dispatch
from graders import live
from graders.piece import Piece
from graders.source import SOLUTION_REGION, blank, definition, span

_IMPORT_OF_BLANKS = "from autograd_lib.unsupported import LeftOut"
_IMPORTS = (ast.Import, ast.ImportFrom)
_HIDDEN_REGION = re.compile(r"(?ms)^ *### BEGIN HIDDEN TESTS$.*?### END HIDDEN TESTS$\n?")
# The body of a class runs as its module loads, so the error must wait for an instance.
_IN_A_CLASS = r"def __new__(cls, *args, **kwargs):\n\g<indent>    "


def blank_pieces(root: Path, pieces: Iterable[Piece]) -> None:
    """Replace these pieces' solution regions by an error. `root` holds a copy of the packages."""
    pieces = list(pieces)
    remove_fast_paths(root / "autograd_lib", pieces)
    for piece in pieces:
        path = root.joinpath(*piece.module.split(".")).with_suffix(".py")
        if piece.is_program and not path.exists():  # A later lesson's are withheld whole.
            continue
        path.write_text(_blanked(path.read_text(encoding="utf-8"), piece), encoding="utf-8")


def own_module(text: str, pieces: Iterable[Piece]) -> str:
    """An instructor's module as students get it, with no reference and no hidden case."""
    for piece in pieces:
        text = _blanked(text, piece)
    text = SOLUTION_REGION.sub(r"\g<indent>raise NotImplementedError()", text)
    return _without_hidden_cases(_HIDDEN_REGION.sub("", text))


def _blanked(text: str, piece: Piece) -> str:
    original = text
    for target in piece.targets:
        lines, node = text.split("\n"), definition(ast.parse(text), target)
        gap = _IN_A_CLASS * isinstance(node, ast.ClassDef) + blank(piece)
        where = span(node, lines)
        lines[where] = [SOLUTION_REGION.sub(rf"\g<indent>{gap}", "\n".join(lines[where]))]
        text = "\n".join(lines)
    return text if text == original else _with_import(text, _IMPORT_OF_BLANKS)


def _with_import(text: str, statement: str) -> str:
    lines = text.split("\n")
    if statement not in lines:
        body = ast.parse(text).body
        first = next(at for at, each in enumerate(body) if isinstance(each, _IMPORTS))
        *_, last = takewhile(lambda each: isinstance(each, _IMPORTS), body[first:])
        lines.insert(last.end_lineno or 0, statement)
    return "\n".join(lines)


def _without_hidden_cases(text: str) -> str:
    """Empty each `register`'s second argument, and take out a variable that only holds those."""
    tree, data = ast.parse(text), text.encode()  # Columns count bytes.
    starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    hidden = [
        argument
        for call in calls
        if ast.unparse(call.func).rpartition(".")[2] == "register"
        for argument in (*call.args[1:], *(it.value for it in call.keywords if it.arg == "hidden"))
    ]
    secret = {node for argument in hidden for node in ast.walk(argument)}
    gaps: dict[ast.expr | ast.stmt, bytes] = dict.fromkeys(hidden, b"()")
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    for variable in dict.fromkeys(filter(None, map(_filled_by, reversed(tree.body)))):
        filling = [each for each in tree.body if _filled_by(each) == variable]
        inside = {node for each in filling for node in ast.walk(each)}
        uses = {name for name in names if name.id == variable} - inside
        if uses and uses <= secret and inside.isdisjoint(hidden):
            gaps |= dict.fromkeys(filling, b"")
            secret |= inside
    for node in sorted(gaps, key=lambda each: (each.lineno, each.col_offset), reverse=True):
        end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        data = data[: starts[node.lineno - 1] + node.col_offset] + gaps[node] + data[end:]
    return data.decode()


def _filled_by(statement: ast.stmt) -> str | None:
    """The variable that a statement assigns, or that it adds to, perhaps in a loop."""
    match statement:
        case (
            ast.Assign(targets=[ast.Name(name)])
            | ast.AnnAssign(target=ast.Name(name))
            | ast.AugAssign(target=ast.Name(name))
            | ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend")))
        ):
            return name
        case ast.For(body=[*_, last]):
            return _filled_by(last)
    return None


def shortcuts_past(pieces: Iterable[Piece]) -> set[str]:
    """The library's files with a fast path that would reveal or skip one of these pieces."""
    written = {dispatch.formula_of(each) for piece in pieces for each in live.references(piece)}
    modules = [Path(getfile(path.run)) for path in dispatch.FAST_PATHS if path.bypasses & written]
    return {f"shortcuts/{each.name}" for m in modules for each in m.parent.glob(f"{m.stem}.*")}


def remove_fast_paths(library: Path, pieces: Iterable[Piece]) -> None:
    for name in shortcuts_past(pieces):
        (library / name).unlink()
