"""Takes references out of a copy of the packages, with the fast paths that would reveal them."""

import ast
from collections.abc import Iterable
from inspect import getfile
from pathlib import Path

from autograd_lib import dispatch
from graders import live
from graders.piece import Piece
from graders.source import SOLUTION_REGION, blank, definition, span

_IMPORT_OF_BLANKS = "from autograd_lib.unsupported import LeftOut"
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
        text = path.read_text(encoding="utf-8")
        for target in piece.targets:
            lines, node = text.split("\n"), definition(ast.parse(text), target)
            gap = _IN_A_CLASS * isinstance(node, ast.ClassDef) + blank(piece)
            where = span(node, lines)
            lines[where] = [SOLUTION_REGION.sub(rf"\g<indent>{gap}", "\n".join(lines[where]))]
            text = "\n".join(lines)
        path.write_text(_with_import(text, _IMPORT_OF_BLANKS), encoding="utf-8")


def _with_import(text: str, statement: str) -> str:
    lines = text.split("\n")
    if statement not in lines:
        imports = (
            each for each in ast.parse(text).body if isinstance(each, ast.Import | ast.ImportFrom)
        )
        lines.insert(max(each.end_lineno or 0 for each in imports), statement)
    return "\n".join(lines)


def shortcuts_past(pieces: Iterable[Piece]) -> set[str]:
    """The library's files with a fast path that would reveal or skip one of these pieces."""
    written = {dispatch.formula_of(each) for piece in pieces for each in live.references(piece)}
    modules = [Path(getfile(path.run)) for path in dispatch.FAST_PATHS if path.bypasses & written]
    return {f"shortcuts/{each.name}" for m in modules for each in m.parent.glob(f"{m.stem}.*")}


def remove_fast_paths(library: Path, pieces: Iterable[Piece]) -> None:
    for name in shortcuts_past(pieces):
        (library / name).unlink()
