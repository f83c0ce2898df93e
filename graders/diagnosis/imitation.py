"""Recognises a backward rule that only imitates the check, by taking finite differences."""

import ast
from collections.abc import Sequence

from graders.cases.gradients import GradientCase
from graders.piece import Mistake
from graders.results import Outcome

FINITE_DIFFERENCES = Mistake(
    "finite-differences",
    "This answer estimates the gradient with finite differences. That is how gradients are "
    "checked, not how they are computed: the exercise asks for the derivative's formula.",
)
_LARGEST_STEP = 0.02


def uses_finite_differences(source: str, outcomes: Sequence[Outcome]) -> bool:
    attempts = [each.attempt for each in outcomes if isinstance(each.case, GradientCase)]
    if not attempts:
        return False
    noisy = any(attempt.approximates for attempt in attempts if attempt)
    return noisy or _divides_difference_by_step(ast.parse(source))


def _divides_difference_by_step(tree: ast.Module) -> bool:
    """A large step or a linear op leaves no noise, but the quotient is still there to see."""
    assigned: dict[str, list[ast.expr]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                assigned.setdefault(ast.unparse(target), []).append(node.value)
        elif isinstance(node, ast.AugAssign):
            assigned.setdefault(ast.unparse(node.target), []).append(ast.Constant(None))
        elif isinstance(node, ast.arguments):
            for argument, default in zip(node.args[::-1], node.defaults[::-1], strict=False):
                assigned.setdefault(argument.arg, []).append(default)
    known = {name: values[0] for name, values in assigned.items() if len(values) == 1}

    def number(node: ast.expr, depth: int = 0) -> float | None:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return node.value
        if isinstance(node, ast.Name) and node.id in known and depth < 5:
            return number(known[node.id], depth + 1)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            left, right = number(node.left, depth), number(node.right, depth)
            return None if left is None or right is None else left * right
        return None

    subtracts = any(isinstance(node, ast.Sub) for node in ast.walk(tree))
    return subtracts and any(
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Div)
        and 0 < abs(number(node.right) or 0) <= _LARGEST_STEP
        for node in ast.walk(tree)
    )
