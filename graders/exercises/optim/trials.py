"""Cases that run an optimizer for a few steps, beside a NumPy model of its rule.

A model takes a `slip`: None for the right rule, or the Mistake that it should make.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case

Options = dict[str, Any]
Slip = Mistake | None
# (weights, gradient, state, options, slip) -> new weights
Rule = Callable[[np.ndarray, np.ndarray, Options, Options, Slip], np.ndarray]

NOT_MOVED = Mistake(
    "not-moved",
    "The parameter did not move. `param = ...` only gives the name to a new tensor; "
    "the model still holds the old one. Change it in place.",
)
UPHILL = Mistake("uphill", "The parameter moves with the gradient, so the loss goes up.")
NO_RATE = Mistake("no-rate", "The step is not scaled by the learning rate.")
DEFAULTS = Mistake(
    "default-options",
    "A group's own options are ignored. Read them from `group`: `self.defaults` only has "
    "the values for groups that set none.",
)
RAW_GRADIENT = Mistake(
    "raw-gradient",
    "The weight decay is lost. `param.grad` does not have it: use the `grad` that you are given.",
)
FORGETS = Mistake(
    "state-reset",
    "Every step acts like the first. Is the memory started again on each call, "
    "or is the new value never stored in `state`?",
)
SHARED = Mistake(
    "state-shared",
    "Two parameters share one memory. Keep it in `state`, which belongs to a single parameter, "
    "and not in `self` or `group`.",
)
NO_KEY = Mistake(
    "missing-key",
    "A key is read that nothing has stored. `state` starts as an empty dictionary: test it with "
    "`key in state`, and store your memory in it, under the exercise's key if it names one.",
)
NO_OPTION = Mistake(
    "missing-option",
    "An option is read from a dictionary that does not have it. The options are in `group`, under "
    "exactly the names that the exercise gives. `state` holds only the memory.",
)
OPTION_AS_ATTRIBUTE = Mistake(
    "option-as-attribute",
    "An option is read with a dot. It is an entry of the dictionary `group`, as in "
    '`group["lr"]`, and not an attribute of the group or the optimizer.',
)
_OPTION = r"'(lr|learning_rate|beta.*|eps.*|alpha|momentum|damp.*|nesterov|.*decay|decoupled)'"


def also(case: Case, mistakes: dict[Mistake, Any]) -> Case:
    """The case, knowing these mistakes too."""
    return replace(case, mistakes={**mistakes, **case.mistakes})


def error_saying(pattern: str) -> cases.when:
    """Marks a mistake by the message of the error that it ends in."""
    return cases.when(lambda got, **_: isinstance(got, Exception) and re.search(pattern, str(got)))


def _lacks_memory(got: Any, **_: Any) -> bool:
    return isinstance(got, KeyError) and not re.fullmatch(_OPTION, str(got))


_LOOKUP_ERRORS = {
    NO_KEY: cases.when(_lacks_memory),
    NO_OPTION: error_saying(f"^{_OPTION}$"),
    OPTION_AS_ATTRIBUTE: error_saying(f"no attribute {_OPTION}"),
}


def verdicts(
    judge: Callable[[Any], Slip], mistakes: Sequence[Mistake]
) -> dict[Mistake, cases.when]:
    """Marks each of the mistakes for the results to which `judge` gives it."""

    def shows(mistake: Mistake, got: Any, **_: Any) -> bool:
        return judge(got) == mistake

    return {mistake: cases.when(partial(shows, mistake)) for mistake in mistakes}


def predictions(model: Callable[..., Any], mistakes: Sequence[Mistake]) -> dict[Mistake, Any]:
    """Return what `model(slip, **inputs)` gives under each mistake, as a case wants it."""
    return {mistake: partial(model, mistake) for mistake in mistakes}


def weights(*values: float) -> Any:
    """A float64 parameter with these values."""
    return cases.parameter(np.array(values, dtype=np.float64))


def floats(*values: float) -> np.ndarray:
    """A float64 tensor with these values."""
    return np.array(values, dtype=np.float64)


def drawn(*shape: int, steps: int, dtype: Any = np.float64, both: bool = False) -> Options:
    """Random inputs for a trial: `w` and its gradients and, with `both`, `v` and its own."""
    inputs: Options = {}
    for name, letter in [("w", "g"), ("v", "h")][: 1 + both]:
        inputs[name] = cases.parameter(cases.normal(*shape, dtype=dtype))
        inputs |= {f"{letter}{t + 1}": cases.normal(*shape, dtype=dtype) for t in range(steps)}
    return inputs


@dataclass(frozen=True)
class Trials:
    """Makes the cases of one optimizer."""

    constructor: str
    defaults: Options
    rule: Rule
    mistakes: Sequence[Mistake]

    def case(
        self,
        kind: str,
        options: Options,
        *,
        second_group: Options | None = None,
        state: Sequence[str] = (),
        **inputs: Any,
    ) -> Case:
        """Step `w` with the gradients g1, g2, ... and `v`, if given, with those of h1, h2, ...

        `second_group` puts `v` in a group with these options. The result is the parameters,
        then the entries of `w`'s state that `state` names.
        """
        names = [name for name in "wv" if name in inputs]
        count = sum(name.startswith("g") for name in inputs)
        steps = [{"w": f"g{t}", "v": f"h{t}"} for t in range(1, count + 1)]
        params = f"[{', '.join(names)}]"
        if second_group:
            own = ", ".join(f'"{key}": {value}' for key, value in second_group.items())
            params = f'[{{"params": [w]}}, {{"params": [v], {own}}}]'
        arguments = ", ".join(f"{key}={value}" for key, value in options.items())
        lines = [f"optimizer = {self.constructor}({params}, {arguments})"]
        for step in steps:
            given = [step[name] if step[name] in inputs else "None" for name in names]
            lines.append(f"{', '.join(f'{name}.grad' for name in names)} = {', '.join(given)}")
            lines.append("optimizer.step()")
        lines.append(", ".join([*names, *(f'optimizer.state[w]["{key}"]' for key in state)]))

        def model(slip: Slip, **arrays: np.ndarray) -> Any:
            states: defaultdict[str, Options] = defaultdict(dict)
            common: Options = {}
            values = {name: arrays[name] for name in names}
            for step in steps:
                for name in (name for name in names if step[name] in arrays):
                    settings = self.defaults | options | {"common": common}
                    if name == "v" and slip is not DEFAULTS:
                        settings |= second_group or {}
                    memory = states["w" if slip is SHARED else name]
                    values[name] = self._step(
                        values[name], arrays[step[name]], memory, settings, slip
                    )
            result = [*values.values(), *(states["w"][key] for key in state)]
            return result[0] if len(result) == 1 else tuple(result)

        return cases.value(
            kind,
            "\n".join(lines),
            partial(model, None),
            changes=tuple(names),
            mistakes=predictions(model, self.mistakes) | _LOOKUP_ERRORS,
            **inputs,
        )

    def _step(
        self, w: np.ndarray, g: np.ndarray, state: Options, options: Options, slip: Slip
    ) -> np.ndarray:
        if slip is FORGETS:
            state.clear()
        if slip is RAW_GRADIENT:
            options = options | {"weight_decay": 0}
        if slip is NO_RATE:
            options = options | {"lr": 1}
        if slip is UPHILL:
            options = options | {"lr": -options["lr"]}
        with np.errstate(all="ignore"):
            moved = self.rule(w, g, state, options, slip)
        return w if slip is NOT_MOVED else moved
