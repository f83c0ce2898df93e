"""Cases that hold gradients against finite differences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graders.cases import finite_differences
from graders.cases.base import NOTHING, Attempt, Case, Mismatch
from graders.cases.compare import Difference, array_difference, difference, plain, wrong_entries
from graders.cases.finite_differences import Arrays
from graders.cases.inputs import Input, draw
from graders.cases.snippet import Snippet
from graders.piece import Mistake

# By order. Differences of differences lose about half of float64's digits.
_TOLERANCES = {1: 1e-6, 2: 1e-4}
_FLOAT32_TOLERANCE = 5e-4


@dataclass(frozen=True, kw_only=True, eq=False)
class GradientCase(Case):
    forward: Callable[..., Any]
    order: int

    def run(self, attempt: Attempt) -> None:
        drawn = {name: draw(spec, attempt.rng) for name, spec in self.inputs.items()}
        point = {name: given.value for name, given in drawn.items() if given.differentiable}
        for name, given in drawn.items():
            attempt.provide(name, given, requires_grad=name in point)
        fixed = attempt.copied_inputs()
        attempt.output = output = self._output(fixed, point)
        upstream = _random_weights(attempt.rng, output)
        attempt.provide("upstream", Input(upstream), requires_grad=self.order == 2)

        def loss(at: Arrays) -> float:
            moved = {name: at[name] for name in point}
            return float(np.sum(self.forward(**plain(fixed | moved)) * at["upstream"]))

        def right_gradients(seed: np.ndarray) -> Arrays:
            return finite_differences.gradients(lambda at: loss(at | {"upstream": seed}), point)

        result = attempt.snippet.run_into("result", self.code)
        attempt.require_unchanged(but=self.changes)
        if found := difference(result, output):
            attempt.snippet.run("result")
            raise Mismatch(differences=[found])
        if not result.requires_grad:
            attempt.snippet.run("result.requires_grad")
            raise Mismatch("The result is not connected to its inputs.", symptom="graph-cut")

        attempt.right_gradients = right_gradients
        if self.order == 1:
            attempt.snippet.run("result.backward(upstream)")
            attempt.got = _read(attempt.snippet, {name: f"{name}.grad" for name in point})
            wanted = attempt.once("first", lambda: right_gradients(upstream))
            attempt.numbers_right = self.matches(attempt, wanted)
            attempt.require_unchanged(but=self.changes)
            self._compare(attempt, wanted, order=1)
            attempt.approximates = attempt.once("noisy", lambda: self._is_noisy(attempt, drawn))
            return

        names = ", ".join(point)
        attempt.snippet.run(
            f"first = torch.autograd.grad(result, [{names}], upstream, create_graph=True)"
        )
        first = attempt.snippet.variables["first"]
        attempt.got = dict(zip(point, plain(first), strict=True))
        self._compare(attempt, attempt.once("first", lambda: right_gradients(upstream)), order=1)
        attempt.numbers_right = True
        for name, slope in zip(point, first, strict=True):
            if not slope.requires_grad:
                attempt.snippet.run("[gradient.requires_grad for gradient in first]")
                summary = f"The gradient of `{name}` is right, but it has no graph of its own."
                raise Mismatch(summary, symptom="graph-cut")
        directions = {name: _random_weights(attempt.rng, array) for name, array in point.items()}
        weights = ", ".join(Input(way).written() for way in directions.values())
        attempt.snippet.run(f"weights = [{weights}]")
        second = attempt.snippet.run(
            f"torch.autograd.grad(first, [{names}, upstream], weights, allow_unused=True)"
        )
        slope_along, at = finite_differences.along(loss, directions), point | {"upstream": upstream}
        wanted = attempt.once("second", lambda: finite_differences.gradients(slope_along, at))
        found_second = dict(zip(wanted, plain(second), strict=True))
        self._compare(attempt, wanted, order=2, got=found_second)

    def matches(self, attempt: Attempt, predicted: Any) -> bool:
        if attempt.got is NOTHING:
            return False
        for name, wrong in predicted.items():
            got = attempt.got[name]
            if got is None or wrong is None:
                if got is not wrong:
                    return False
            elif np.shape(wrong) != got.shape or np.any(
                wrong_entries(got, np.asarray(wrong, float), _FLOAT32_TOLERANCE)
            ):
                return False
        return True

    def _output(self, fixed: dict[str, Any], point: Arrays) -> np.ndarray:
        """The forward value, in the widest dtype of the tracked inputs."""
        return np.asarray(self.forward(**plain(fixed))).astype(np.result_type(*point.values()))

    def _compare(
        self, attempt: Attempt, wanted: Arrays, order: int, got: dict[str, Any] | None = None
    ) -> None:
        differences = []
        for name, expected in wanted.items():
            what = f"the {'second-order ' * (order == 2)}gradient of `{name}`"
            dtype, found = attempt.inputs[name].dtype, (got or attempt.got)[name]
            exact = all(attempt.inputs[each].dtype == np.float64 for each in wanted)
            tolerance = _TOLERANCES[order] if exact else _FLOAT32_TOLERANCE
            if found is None:
                if order == 1 and expected.any():
                    differences.append(Difference(what, "type", None, np.ndarray))
                    continue
                found = np.zeros(expected.shape, dtype)
            if mismatch := array_difference(found, expected.astype(dtype), what, tolerance):
                differences.append(replace(mismatch, oracle="finite differences"))
        if differences:
            raise Mismatch("", differences, "gradient" if order == 1 else "second-order")

    def _is_noisy(self, attempt: Attempt, drawn: dict[str, Input]) -> bool:
        """Whether the gradients jitter as finite differences do, when the inputs barely move.

        A formula changes smoothly, to the last digit or two. A difference quotient's rounding
        error is divided by its step, so it jumps about by far more.
        """
        middle = attempt.got
        if any(slope is None or slope.dtype != np.float64 for slope in middle.values()):
            return False
        if any(np.abs(attempt.inputs[name]).max(initial=0) > 10 for name in middle):
            return False  # large inputs bring rounding errors of their own
        sides = []
        for factor in (1 - 1e-9, 1 + 1e-9):
            snippet = Snippet(attempt.snippet.piece)
            for name, given in drawn.items():
                if name in middle:
                    given = replace(given, value=np.asarray(given.value * factor))
                snippet.run_into(name, given.written(requires_grad=name in middle))
            snippet.run_into("upstream", Input(attempt.inputs["upstream"]).written())
            snippet.run_into("result", self.code)
            snippet.run("result.backward(upstream)")
            sides.append(_read(snippet, {name: f"{name}.grad" for name in middle}))
            snippet.close()
        jitter = np.concatenate(
            [np.abs(sides[0][name] + sides[1][name] - 2 * middle[name]).ravel() for name in middle]
        )
        scale = max(1.0, *(np.abs(slope).max(initial=0) for slope in middle.values()))
        noisy = (jitter > 1e-12 * scale) & (jitter < 1e-7 * scale)
        return bool(noisy.sum() >= max(3, jitter.size / 2))


def _random_weights(rng: np.random.Generator, like: np.ndarray) -> np.ndarray:
    """Weights of either sign that are never near 0 or 1, which would hide a missing factor."""
    sizes = rng.uniform(0.3, 0.8, like.shape) + rng.integers(0, 2, like.shape)
    return np.array(np.round(sizes * rng.choice([-1, 1], like.shape), 2), like.dtype)


def _read(snippet: Snippet, expressions: dict[str, str]) -> dict[str, Any]:
    values = snippet.run(", ".join(expressions.values()))
    return dict(zip(expressions, plain(values if len(expressions) > 1 else [values]), strict=True))


def gradient(
    kind: str,
    code: str,
    forward: Callable[..., Any],
    /,
    *,
    order: int = 1,
    changes: Sequence[str] = (),
    mistakes: Mapping[Mistake, Any] | None = None,
    **inputs: Any,
) -> Case:
    """`code` must give the value of `forward`, a NumPy function, and its gradient in each input.

    With `order=2`, that gradient must have the right gradient too.
    """
    if order not in _TOLERANCES:
        raise ValueError(f"order must be 1 or 2, not {order}")
    return GradientCase(
        kind=kind,
        code=code,
        forward=forward,
        order=order,
        inputs=inputs,
        changes=changes,
        mistakes=mistakes or {},
    )
