"""The two loops that every optimizer shares: zero_grad and step."""

from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.optim.trials import Slip, error_saying, floats, predictions, weights

FIRST_GROUP = Mistake(
    "first-group",
    "Only the first group is treated. Loop over all of them, with no `return` inside the loop.",
)
LAST_GROUP = Mistake(
    "last-group", "Only the last group is treated. Is one loop really inside the other?"
)
FIRST_PARAMETER = Mistake(
    "first-parameter", "Only the first parameter of a group is treated. Does the loop end early?"
)
LAST_PARAMETER = Mistake(
    "last-parameter",
    "Only the last parameter of a group is treated. Is that line indented into the inner loop?",
)
STOPS = Mistake(
    "stops-early",
    "The parameters after one with no gradient are missed. Skip that one, but go on with the loop.",
)
RETURNS = Mistake(
    "stops-early",
    "All the work ends at the first parameter with no gradient. Skip that one, and go on.",
)
ALWAYS_NONE = Mistake("always-none", "The gradients become None even with `set_to_none=False`.")
ALWAYS_ZERO = Mistake("always-zero", "The gradients become zeros even with `set_to_none=True`.")
INVERTED = Mistake("flag-inverted", "The two meanings of `set_to_none` are swapped.")
KEPT = Mistake(
    "gradient-kept",
    "With `set_to_none`, the gradients stay. Assign to the parameter's `.grad` itself: "
    "`grad = None` only changes a local name.",
)
NOT_FILLED = Mistake(
    "not-filled",
    "With `set_to_none=False`, the gradients keep their numbers. Is `zero_()` called, with its "
    "brackets, and on the parameter's `.grad`?",
)
NUMBER_ASSIGNED = Mistake(
    "number-assigned", "A plain number is assigned to `.grad`. Fill the tensor that is there."
)
NOT_A_PARAMETER = Mistake(
    "not-a-parameter",
    "The first argument of `update` is not the parameter. Check the arguments and their order.",
)
NOT_A_GROUP = Mistake(
    "not-a-group", "The second argument of `update` is not the parameter's group, one dictionary."
)
LOSS_LOST = Mistake(
    "loss-lost", "The closure's loss is not returned. Keep the given lines above and below yours."
)
NONE_CRASHES = Mistake(
    "none-crashes", "A parameter that was not used has a `.grad` of None, which has no methods."
)
INVENTS = Mistake(
    "invents-gradient",
    "A parameter that had no gradient now has one of zeros, so `step` would update it.",
)
REPLACED = Mistake(
    "new-tensor", "The gradient was replaced by a new tensor. Fill the one that is there."
)
TIMES_ZERO = Mistake(
    "times-zero", "Arithmetic cannot clear every gradient: `inf * 0` and `inf - inf` are nan."
)
UNUSED_UPDATED = Mistake(
    "unused-updated",
    "A parameter whose `.grad` is None was updated. It must be left completely alone.",
)
ZERO_SKIPPED = Mistake(
    "zero-skipped",
    "The test looks at the gradient's values, so a gradient of zero is skipped. "
    "Ask only whether `.grad` is None.",
)
RECORDS = Mistake("graph-recorded", "`update` runs while the graph is being recorded.")
WRONG_GROUP = Mistake(
    "wrong-group", "`update` gets the options of another group. Pass the parameter's own group."
)
CLEARS = Mistake("clears-gradients", "`step` removed the gradients. Leave that to `zero_grad`.")
OVER_THE_GROUP = Mistake(
    "loops-over-group",
    "A loop runs over the group itself. A group is a dictionary, so that gives its keys, or its "
    'options too. The parameters are in the list `group["params"]`.',
)
GROUP_AS_PARAMETER = Mistake(
    "group-as-parameter",
    "A group is treated as a parameter. Each item of `self.param_groups` is a dictionary: a second "
    'loop must go through its list `group["params"]`.',
)

GROUP_ERRORS = {
    Mistake(
        "list-as-group",
        "A list is read like a dictionary. `self.param_groups` is a list of groups: loop over it, "
        'and take `group["params"]` from each.',
    ): error_saying("list indices must be integers or slices, not str"),
    Mistake(
        "params-as-attribute",
        'The parameters are not an attribute. They are in `group["params"]`, for each `group` in '
        "`self.param_groups`.",
    ): error_saying("no attribute '(params|parameters)'"),
    OVER_THE_GROUP: error_saying(r"'(str|list|tuple)' object has no attribute '(requires_)?grad'"),
    GROUP_AS_PARAMETER: error_saying(r"'dict' object has no attribute '(requires_)?grad'"),
}
_LOOP_SLIPS = (FIRST_GROUP, LAST_GROUP, FIRST_PARAMETER, LAST_PARAMETER, STOPS, RETURNS)
_ZERO_SLIPS = (
    *_LOOP_SLIPS,
    KEPT,
    NOT_FILLED,
    ALWAYS_NONE,
    ALWAYS_ZERO,
    INVERTED,
    INVENTS,
    REPLACED,
    TIMES_ZERO,
)
_STEP_SLIPS = (*_LOOP_SLIPS, UNUSED_UPDATED, RECORDS, WRONG_GROUP, CLEARS)


def _visited(groups: list[str], inputs: dict[str, Any], slip: Slip) -> list[str]:
    """The parameters that a loop reaches. Each letter is one, and `ga` is the gradient of `a`."""
    reached: list[str] = []
    for group in groups[:1] if slip is FIRST_GROUP else groups[-(slip is LAST_GROUP) :]:
        ends: dict[Slip, str] = {FIRST_PARAMETER: group[0], LAST_PARAMETER: group[-1]}
        for name in ends.get(slip, group):
            if slip is RETURNS and f"g{name}" not in inputs:
                return reached
            if slip is STOPS and f"g{name}" not in inputs:
                break
            reached.append(name)
    return reached


def _assignments(groups: list[str], inputs: dict[str, Any]) -> list[str]:
    return [f"{name}.grad = g{name}" for name in "".join(groups) if f"g{name}" in inputs]


def zeroing(kind: str, groups: list[str], set_to_none: bool, **inputs: Any) -> Case:
    """A call of zero_grad on groups of one-letter parameters."""
    names = "".join(groups)
    listed = ", ".join(f'{{"params": [{", ".join(group)}]}}' for group in groups)
    result = ", ".join(f'"{name}.grad": {name}.grad' for name in names)
    first = next(name for name in names if f"g{name}" in inputs)
    lines = [
        *_assignments(groups, inputs),
        f"optim.SGD([{listed}]).zero_grad({'' if set_to_none else 'set_to_none=False'})",
        f'{{{result}, "same tensor": {first}.grad is g{first}}}',
    ]

    idle = KEPT if set_to_none else NOT_FILLED

    def model(slip: Slip, **arrays: np.ndarray) -> dict[str, Any]:
        drop = (set_to_none != (slip is INVERTED) or slip is ALWAYS_NONE) and slip != ALWAYS_ZERO
        grads = {name: arrays.get(f"g{name}") for name in names}
        visited = [] if slip is idle else _visited(groups, inputs, slip)
        for name in visited:
            old = grads[name]
            if drop or (old is None and slip is not INVENTS):
                grads[name] = None
            elif old is not None and slip is TIMES_ZERO:
                grads[name] = np.where(np.isfinite(old), 0, np.nan).astype(old.dtype)
            else:
                grads[name] = np.zeros_like(arrays[name])
        same = first not in visited or not (drop or slip is REPLACED)
        return {f"{name}.grad": grad for name, grad in grads.items()} | {"same tensor": same}

    mistakes = predictions(model, _ZERO_SLIPS) | GROUP_ERRORS
    mistakes[NUMBER_ASSIGNED] = error_saying(r"grad.* '?(int|float)\b")
    if not set_to_none and any(f"g{name}" not in inputs for name in names):
        mistakes[NONE_CRASHES] = error_saying("NoneType")
    changes = () if set_to_none else tuple(name for name in inputs if len(name) == 2)
    return cases.value(
        kind, "\n".join(lines), partial(model, None), changes=changes, mistakes=mistakes, **inputs
    )


_SPY = """\
class Spy(optim.Optimizer):
    def update(self, param, group):
        graph = "graph on" if torch.is_grad_enabled() else "graph off"
        name = names.get(id(param), "not a parameter")
        rate = "not from a group" if isinstance(group, (list, torch.Tensor)) else group["lr"]
        calls.append(f"{name}, lr {rate}, {graph}")
"""


def stepping(kind: str, groups: list[str], **inputs: Any) -> Case:
    """A step of an optimizer that notes its updates. Group number n has the learning rate n."""
    names = "".join(groups)
    rates = {name: rate for rate, group in enumerate(groups, start=1) for name in group}
    listed = ", ".join(
        f'{{"params": [{", ".join(group)}], "lr": {rates[group[0]]}}}' for group in groups
    )
    first = next(name for name in names if f"g{name}" in inputs)
    labels = ", ".join(f'id({name}): "{name}"' for name in names)
    lines = [
        _SPY,
        f"calls, names = [], {{{labels}}}",
        *_assignments(groups, inputs),
        f'Spy([{listed}], {{"lr": 1}}).step()',
        f'{{"updates": calls, "gradient kept": {first}.grad is g{first}, '
        '"graph on afterwards": torch.is_grad_enabled()}',
    ]

    def model(slip: Slip, **arrays: np.ndarray) -> dict[str, Any]:
        calls = [
            f"{name}, lr {1 if slip is WRONG_GROUP else rates[name]}, "
            f"graph {'on' if slip is RECORDS else 'off'}"
            for name in _visited(groups, inputs, slip)
            if (f"g{name}" in arrays or slip is UNUSED_UPDATED)
            and (slip is not ZERO_SKIPPED or arrays[f"g{name}"].any())
        ]
        return {"updates": calls, "gradient kept": slip is not CLEARS, "graph on afterwards": True}

    def asks_values(got: Any, **arrays: np.ndarray) -> bool:
        # `if param.grad:` skips a zero, and raises for a gradient with several entries.
        if isinstance(got, Exception):
            return "ambiguous" in str(got)
        return bool(got == model(ZERO_SKIPPED, **arrays))

    def after_the_loop(got: Any, **arrays: np.ndarray) -> bool:
        # The test for None may have stayed inside the inner loop, or have left it too.
        unguarded = [f"{group[-1]}, lr {rates[group[-1]]}, graph off" for group in groups]
        return got["updates"] in (unguarded, model(LAST_PARAMETER, **arrays)["updates"])

    mistakes = predictions(model, _STEP_SLIPS) | {
        **GROUP_ERRORS,
        LAST_PARAMETER: cases.when(after_the_loop),
        ZERO_SKIPPED: cases.when(asks_values),
        NOT_A_PARAMETER: cases.when(lambda got, **_: "not a parameter" in got["updates"][0]),
        NOT_A_GROUP: cases.when(lambda got, **_: "not from a group" in got["updates"][0]),
    }
    return cases.value(kind, "\n".join(lines), partial(model, None), mistakes=mistakes, **inputs)


_A = {"a": weights(1), "ga": floats(2)}
_B = {"b": weights(3), "gb": floats(4)}
_C = {"c": weights(5), "gc": floats(6)}

ZERO_GRAD = Piece(
    id="optim-zero-grad",
    title="Forget the gradients",
    points=4,
    module="autograd_lib.optim.optimizer",
    targets=("Optimizer.zero_grad",),
    hints=(
        'You need two loops: one over `self.param_groups`, and one over each `group["params"]`.',
        "There are three situations for a parameter: `set_to_none` is true; it is false and there "
        "is a gradient; it is false and there is none. The third needs no work.",
    ),
    cases=(
        zeroing("set to None", ["a"], True, **_A),
        zeroing("filled with zeros", ["ab"], False, **_A, **_B),
        zeroing("two groups", ["a", "bc"], True, **_A, **_B, **_C),
        zeroing("a parameter with no gradient", ["abc"], False, **_A, b=weights(3), **_C),
        zeroing("an infinite gradient", ["a"], False, a=weights(1, 2), ga=floats(np.inf, 3)),
        cases.since(
            2, zeroing("None, after an unused parameter", ["ab"], True, a=weights(1), **_B)
        ),
    ),
)

STEP = Piece(
    id="optim-step",
    title="The loop of a step",
    points=5,
    module="autograd_lib.optim.optimizer",
    targets=("Optimizer.step",),
    hints=(
        "The loops are those of `zero_grad`. What changes is the work for each parameter.",
        "Put the loops inside `with no_grad():`, and test a gradient with `is None` or "
        "`is not None`. A bare `if param.grad:` asks about its values.",
    ),
    cases=(
        stepping("one parameter", ["a"], **_A),
        stepping("two groups", ["ab", "c"], **_A, **_B, **_C),
        stepping("a parameter with no gradient", ["abc"], **_A, b=weights(3), **_C),
        stepping("a gradient of zero", ["ab"], **_A, b=weights(3), gb=floats(0)),
        cases.value(
            "a closure's loss is returned",
            """
            class Reset(optim.Optimizer):
                def update(self, param, group):
                    param.copy_(param.grad)

            def closure():
                loss = (w * w).sum()
                loss.backward()
                return loss.item()

            Reset([w], {}).step(closure), w
            """,
            (10.0, floats(6, -2)),
            changes=("w",),
            mistakes={LOSS_LOST: cases.when(lambda got, **_: got[0] is None)},
            w=weights(3, -1),
        ),
    ),
)
