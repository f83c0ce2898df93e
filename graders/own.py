"""An instructor's own exercises, whose modules lie beside the notebook that asks for them."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module, invalidate_caches
from pathlib import Path

from graders import catalog
from graders.errors import CourseError
from graders.piece import Piece

HANDED_OUT = Path(__file__).with_name("own_files")
"""In a handout: a folder of modules and data for each notebook that has any."""
_DECLARES = re.compile(rb"(?s)\bgraders\b.*\bregister\(")


def fetch_files(notebook: str) -> None:
    """Put a handout's files for this notebook beside it, and leave alone any that are there."""
    for path in (HANDED_OUT / notebook).rglob("*"):
        copy = Path.cwd() / path.relative_to(HANDED_OUT / notebook)
        if path.is_file() and "__pycache__" not in path.parts and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def modules(folder: Path) -> list[str]:
    """Those that declare an exercise. No other file here is run."""
    return sorted(path.stem for path in folder.glob("*.py") if _DECLARES.search(path.read_bytes()))


def load(folder: Path) -> list[Piece]:
    """Import them from inside their folder, as the notebook would, and return their pieces."""
    names = modules(folder)
    if names and str(folder) not in sys.path:
        sys.path.append(str(folder))
        invalidate_caches()
    for name in names:
        try:
            with chdir(folder):
                import_module(name)
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise CourseError(f"{name}.py cannot be imported ({problem}).") from error
    return [piece for piece in catalog.registered() if piece.module in names]


@contextmanager
def visiting(folder: Path) -> Iterator[list[Piece]]:
    """Load them for a while. Nothing stays, since this process may meet them after an edit."""
    path, known, bytecode = sys.path[:], set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        with chdir(folder):
            yield load(folder)
    finally:
        sys.path[:], sys.dont_write_bytecode = path, bytecode
        for name in set(sys.modules) - known:
            if Path(getattr(sys.modules[name], "__file__", None) or "").is_relative_to(folder):
                del sys.modules[name]
        catalog.forget_registered()
