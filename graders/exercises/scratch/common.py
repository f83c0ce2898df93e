"""What the stages have in common: their declaration, and gradient cases for any `Tensor`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, finite_differences
from graders.cases.base import NOTHING, Attempt, Mismatch
from graders.cases.compare import Difference, array_difference, is_numeric, same_numbers
from graders.cases.finite_differences import Arrays
from graders.cases.gradients import GradientCase
from graders.cases.inputs import Input, draw, literal

Forward = Callable[..., Any]

_TOLERANCE = 1e-6

OVERWRITTEN = Mistake(
    "gradient-overwritten",
    "A tensor that is used twice gets the gradient of only one use. Each use must add to what is "
    "there already, and not replace it.",
)
NOT_RECORDED = Mistake(
    "not-recorded",
    "The value is right, but no gradient arrives. Does each new tensor record its inputs, and does "
    "`backward` reach them? Whatever you compute from `.data` alone is outside the graph.",
)
NOT_AN_ARRAY = Mistake(
    "not-an-array",
    "A tensor stands where a NumPy array belongs. `.data` and `.grad` hold plain arrays, so an op "
    "and its rule compute with the `.data` of their inputs.",
)
NOT_A_TENSOR = Mistake(
    "not-a-tensor",
    "A NumPy array stands where a tensor belongs. Hand over the tensor, not its `.data`, and put "
    "a constant array in `Tensor(...)` first, also on the left of `+`, `-` or `*`.",
)
NO_SUCH_METHOD = Mistake(
    "no-such-method",
    "Your `Tensor` has only the operators and methods that you gave it. For an op, call your "
    "function, such as `matmul(a, b)` for `a @ b`, or `divide` for `/`. For a shape or for plain "
    "numbers, use `.data`.",
)
NOT_NUMBERS = Mistake(
    "objects-in-an-array",
    "You add something to an array that is not an array of numbers. It may be a tensor whose "
    "`.data` you meant, or None from a function that lacks its `return`.",
)
NUMBER_NOT_WRAPPED = Mistake(
    "number-as-tensor",
    "An operand is a plain number, and your code treats it as a tensor. Make a tensor of it first.",
)
NO_COMMA = Mistake(
    "tensor-for-tuple",
    "Your code loops over one tensor, where it expects several. A tuple of one input needs its "
    "comma: `(x,)`.",
)
LOOSE_SIZES = Mistake(
    "shape-not-a-tuple", "NumPy takes a shape as one tuple: `f((2, 3))`, and not `f(2, 3)`."
)
NEW_AXES = Mistake(
    "new-axes-not-summed",
    "Broadcasting gave an operand new axes at the front, and its gradient does not fit it. Sum the "
    "gradient over each new axis.",
)
STRETCHED_AXES = Mistake(
    "stretched-axes-not-summed",
    "Broadcasting stretched an operand's axis of size 1, and its gradient does not fit it. Sum "
    "the gradient over each such axis, and keep the axis: `keepdims=True`.",
)

# Any case can meet these, and the error gives them away.
_MIX_UPS = {
    NOT_AN_ARRAY: "not 'Tensor'|of type Tensor",
    NOT_NUMBERS: r"dtype\('O'\)",
    NOT_A_TENSOR: (
        "memoryview|unhashable type: 'numpy.ndarray'"
        "|'numpy.ndarray' object has no attribute '(grad|backward)'"
    ),
    NUMBER_NOT_WRAPPED: "'(int|float)' object has no attribute '(data|grad)'",
    NO_COMMA: "'Tensor' object is not iterable|non-iterable Tensor",
    LOOSE_SIZES: r"Cannot interpret '\d+' as a data type",
    NO_SUCH_METHOD: (
        r"'Tensor' object (is not subscriptable|has no attribute "
        r"'(shape|ndim|size|T|item|sum|mean|max|reshape|exp|log|tanh|relu)')"
        r"|'Tensor' has no len|for (/|@|\*\*).*'Tensor'|not supported between.*'Tensor'"
    ),
}


def stage(
    name: str,
    title: str,
    points: int,
    *,
    after: Sequence[Piece],
    targets: Sequence[str],
    hints: Sequence[str],
    cases: Sequence[Case],
) -> Piece:
    """Each run of the first stage makes another class `Tensor`, and a notebook has one name for it.

    So a stage that uses tensors runs `after` all earlier ones that do, and renews their names too.
    """
    earlier = [piece.id for piece in after]
    mix_ups = {mistake: error_says(pattern) for mistake, pattern in _MIX_UPS.items()}
    return Piece(
        id=f"scratch-{name}",
        title=title,
        points=points,
        module="graders.programs.scratch",
        targets=targets,
        cases=[replace(case, mistakes={**mix_ups, **case.mistakes}) for case in cases],
        hints=hints,
        needs=earlier,
        builds_on=earlier,
        on_gpu=None,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _OwnGradient(GradientCase):
    """What it got is a dict: the value under "result", then each input's gradient by name."""

    def run(self, attempt: Attempt) -> None:
        point = self._provide_tensors(attempt)
        fixed, snippet = attempt.copied_inputs(), attempt.snippet
        attempt.output = output = np.asarray(self.forward(**fixed), float)
        attempt.provide("upstream", draw(cases.array(cases.normal(*output.shape)), attempt.rng))

        def right_gradients(upstream: np.ndarray) -> Arrays:
            return _gradients(lambda **at: self.forward(**fixed | at), point, upstream)

        result = snippet.run_into("result", self.code)
        if isinstance(result, np.ndarray | np.generic) or not hasattr(result, "backward"):
            found = Difference("the result", "type", result, snippet.variables["Tensor"])
            raise Mismatch(differences=[found])
        attempt.got = {"result": _as_array(result.data)}
        if wrong := _difference(attempt.got["result"], output, "`result.data`"):
            snippet.run("result.data")
            raise Mismatch(differences=[wrong])

        attempt.right_gradients = right_gradients
        snippet.run("result.backward(upstream)")
        snippet.run(", ".join(f"{name}.grad" for name in point))
        attempt.got |= {name: _as_array(snippet.variables[name].grad) for name in point}
        differences = [
            replace(wrong, oracle="finite differences")
            for name, wanted in right_gradients(attempt.inputs["upstream"]).items()
            if (wrong := _difference(attempt.got[name], wanted, f"the gradient of `{name}`"))
        ]
        attempt.numbers_right = not differences
        attempt.require_unchanged(but=())
        for name, before in point.items():
            if wrong := _difference(_as_array(snippet.variables[name].data), before, f"`{name}`"):
                raise Mismatch(f"The input `{name}` was changed.", [wrong], "input-changed")
        if differences:
            raise Mismatch("", differences, "gradient")

    def matches(self, attempt: Attempt, predicted: Any) -> bool:
        return attempt.got is not NOTHING and all(
            close(attempt.got.get(name), wrong) for name, wrong in predicted.items()
        )

    def _provide_tensors(self, attempt: Attempt) -> Arrays:
        point = {}
        for name, spec in self.inputs.items():
            given = draw(spec, attempt.rng)
            if given.differentiable:
                point[name] = given.value
                given = Input(given.value, text=f"Tensor({literal(given.value)})")
            attempt.provide(name, given)
        return point


def _as_array(value: Any) -> Any:
    """NumPy's arithmetic turns an array of shape `()` into a number, and that is as good."""
    return np.array(value, float) if is_numeric(value) else value


def _difference(got: Any, expected: np.ndarray, what: str) -> Difference | None:
    if got is None:
        return Difference(what, "type", None, np.ndarray)
    if not isinstance(got, np.ndarray) or not is_numeric(got):
        summary = f"{what[0].upper()}{what[1:]} should be a NumPy array of numbers."
        raise Mismatch(summary, symptom="claim")
    return array_difference(got, expected, what, _TOLERANCE)


def gradient(
    kind: str,
    code: str,
    forward: Forward,
    mistakes: Mapping[Mistake, Any] | None = None,
    /,
    **inputs: Any,
) -> Case:
    """As `cases.gradient`, but each float input is a `Tensor` of the student's own."""
    known = {
        NOT_RECORDED: cases.when(nothing_arrived),
        NOT_AN_ARRAY: cases.when(_holds_a_tensor),
        **(mistakes or {}),
    }
    return _OwnGradient(
        kind=kind, code=code, forward=forward, order=1, inputs=inputs, mistakes=known
    )


def used_twice(op: str, call: str, forward: Forward, **inputs: Any) -> Case:
    """`call` has `{name}` for each input. They are results here, so the pass must go on."""
    halves = {name: f"half_{name}" for name in inputs}
    lines = [f"{half} = {name} * 0.5" for name, half in halves.items()]
    code = "\n".join([*lines, " + ".join([call.format(**halves)] * 2)])

    def once(**at: np.ndarray) -> np.ndarray:
        return forward(**{name: value / 2 for name, value in at.items()})

    mistakes = {OVERWRITTEN: gradients_of(once)}
    kind = f"{op}, used twice inside a graph"
    return gradient(kind, code, lambda **at: 2 * once(**at), mistakes, **inputs)


def gradients_of(forward: Forward) -> cases.when:
    """An input has the gradient of another function. Only some ops may have such a mistake."""

    def test(got: Arrays, upstream: np.ndarray, **point: np.ndarray) -> bool:
        wrong = _gradients(forward, point, upstream)
        return any(close(got[name], wrong[name]) for name in point)

    return cases.when(test)


def _gradients(forward: Forward, point: Arrays, upstream: np.ndarray) -> Arrays:
    return finite_differences.gradients(lambda at: float(np.sum(forward(**at) * upstream)), point)


def close(got: Any, predicted: Any) -> bool:
    return (
        is_numeric(got)
        and np.shape(got) == np.shape(predicted)
        and np.allclose(got, predicted, _TOLERANCE, _TOLERANCE)
    )


def is_nothing(grad: np.ndarray | None) -> bool:
    return grad is None or not grad.any()


def nothing_arrived(got: Arrays, **inputs: Any) -> bool:
    return len(got) > 1 and all(is_nothing(got[name]) for name in got if name != "result")


def _holds_a_tensor(got: Any, **inputs: Any) -> bool:
    if isinstance(got, Exception):
        return _says(got, f"{_MIX_UPS[NOT_AN_ARRAY]}|element with a sequence")
    return any(hasattr(item, "backward") for each in got.values() for item in np.ravel(each))


def error_says(pattern: str) -> cases.when:
    return cases.when(lambda got, **inputs: _says(got, pattern))


def _says(got: Any, pattern: str) -> bool:
    return isinstance(got, Exception) and bool(re.search(pattern, str(got)))


def gives(*predictions: Any) -> cases.when:
    """For a mistake that can end in any of these results."""
    return cases.when(lambda got, **inputs: any(same_numbers(got, each) for each in predictions))


def _misfits(got: Any, **inputs: Any) -> bool:
    if isinstance(got, Exception):
        return _says(got, "broadcast|cannot reshape|out of bounds for array of dimension")
    slopes = {name: grad for name, grad in got.items() if name != "result" and grad is not None}
    return any(grad.shape != inputs[name].shape for name, grad in slopes.items())


# A gradient of the wrong shape is stored as it is in one design, and is an error in another.
MISFIT = cases.when(_misfits)
