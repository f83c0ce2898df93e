"""A gradient to work by hand: three steps in small whole numbers, in which paths meet."""

from dataclasses import dataclass
from math import prod
from random import Random

_INPUTS = (-3, -2, -1, 2, 3, 4, 5)
_FACTORS = (-4, -3, -2, 2, 3, 4, 5)
_LARGEST = 60
# A step adds up two products. In each, `c` stands for a constant.
_STEPS = {
    "u": ("cx y", "x cy", "xy c", "xy cx", "xx cy"),
    "v": ("ux c", "uy c", "ux y", "uy x", "uu cy"),
    "L": ("cv u", "v cu", "cv x", "v cxy"),
}

Term = tuple[int, str]
"""A constant, and the one-letter names that it is multiplied by."""


@dataclass(frozen=True)
class Problem:
    x: int
    y: int
    steps: tuple[tuple[str, tuple[Term, ...]], ...]

    @property
    def formulas(self) -> list[str]:
        return [f"{name} = {_formula(terms)}" for name, terms in self.steps]

    @property
    def values(self) -> dict[str, int]:
        found = {"x": self.x, "y": self.y}
        for name, terms in self.steps:
            found[name] = sum(c * prod(map(found.__getitem__, names)) for c, names in terms)
        return found

    @property
    def paths(self) -> dict[str, list[tuple[str, int, int]]]:
        """For each name, last first: each step that uses it, its gradient and its derivative."""
        values, gradients, found = self.values, {"L": 1}, {}
        for name in "vuxy":
            found[name] = [
                (step, gradients[step], _derivative(terms, name, values))
                for step, terms in reversed(self.steps)
                if any(name in names for _, names in terms)
            ]
            gradients[name] = sum(upstream * local for _, upstream, local in found[name])
        return found

    @property
    def gradients(self) -> dict[str, int]:
        return {name: sum(a * b for _, a, b in paths) for name, paths in self.paths.items()}

    @property
    def working(self) -> list[str]:
        """The backward pass, a line for each name."""
        lines = []
        for name, paths in self.paths.items():
            rule = " + ".join(
                "direct" if step == "L" else f"∂L/∂{step} · ∂{step}/∂{name}" for step, _, _ in paths
            )
            numbers = " + ".join(
                f"{_factor(upstream)} · " * (step != "L") + _factor(local)
                for step, upstream, local in paths
            )
            middle = "" if [step for step, _, _ in paths] == ["L"] else f"{rule} = {numbers} = "
            lines.append(f"∂L/∂{name} = {middle}{self.gradients[name]}")
        return lines


def draw(random: Random) -> Problem:
    while True:
        steps = tuple(
            (name, tuple(_term(each, random) for each in random.choice(forms).split()))
            for name, forms in _STEPS.items()
        )
        x, y = random.sample(_INPUTS, 2)
        problem = Problem(x, y, steps)
        products = [a * b for paths in problem.paths.values() for _, a, b in paths]
        numbers = [*problem.values.values(), *problem.gradients.values(), *products]
        # A zero would hide a path that was forgotten.
        if all(0 < abs(number) <= _LARGEST for number in numbers):
            return problem


def _term(form: str, random: Random) -> Term:
    return random.choice(_FACTORS) if "c" in form else 1, form.removeprefix("c")


def _derivative(terms: tuple[Term, ...], name: str, values: dict[str, int]) -> int:
    return sum(
        c * names.count(name) * prod(map(values.__getitem__, names.replace(name, "", 1)))
        for c, names in terms
    )


def _formula(terms: tuple[Term, ...]) -> str:
    text = ""
    for c, names in terms:
        factors = [f"{names[0]}²"] if len(names) == 2 and names[0] == names[1] else [*names]
        product = "·".join([str(abs(c))] * (abs(c) != 1) + factors)
        text += f" {'-' if c < 0 else '+'} {product}" if text else "-" * (c < 0) + product
    return text


def _factor(number: int) -> str:
    return f"({number})" if number < 0 else str(number)
