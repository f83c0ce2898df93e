"""The packages that an answer can count on wherever it is graded."""

import ast
import sys
from collections.abc import Iterator

from graders.piece import Mistake

CAUSE = "missing-package"
# CuPy is the pretend GPU's. The last three are turned down for other reasons, with their own words.
_EVERYWHERE = {
    *sys.stdlib_module_names,
    *("autograd_lib", "numpy", "matplotlib", "mpl_toolkits", "PIL", "IPython", "cupy", "cupyx"),
    *("torch", "graders", "course"),
}


def missing(module: str) -> Mistake | None:
    """The cause to give if this module may not be there when the answer is graded."""
    package = module.partition(".")[0]
    if package in _EVERYWHERE:
        return None
    return Mistake(
        CAUSE,
        f"The answer imports `{package}`. The course does not promise that package, so grading may "
        "not find it, and would then give 0. Keep to Python's own modules, NumPy and `torch`.",
    )


def missing_for(source: str) -> Mistake | None:
    """The same for a whole answer, on a machine that may well have the package."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return None
    return next(filter(None, map(missing, _needed(tree))), None)


def _needed(node: ast.AST) -> Iterator[str]:
    """An import whose failure is caught is not needed."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module or ""
    is_caught = isinstance(node, ast.Try) and any(map(_catches_import_error, node.handlers))
    for child in ast.iter_child_nodes(node):
        if not (is_caught and child in getattr(node, "body", ())):
            yield from _needed(child)


def _catches_import_error(handler: ast.ExceptHandler) -> bool:
    names = {getattr(each, "id", None) for each in ast.walk(handler.type or ast.Name("Exception"))}
    return bool(names & {"ImportError", "ModuleNotFoundError", "Exception"})
