"""What the checks of whole models share. They never depend on a parameter's name or place."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says

NO_SUPER = Mistake(
    "no-super-init",
    "`super().__init__()` must be the first line of `__init__`. It makes the dictionaries in which "
    "the layers are registered.",
)
NO_FORWARD = Mistake(
    "no-forward", "The class has no method called `forward`. Check its spelling and its indent."
)
GRAPH_CUT = Mistake(
    "parameters-cut-off",
    "A parameter changes the result, but its gradient is missing or wrong. `forward` must not use "
    "`.data`, `.detach()` or `no_grad()`.",
)
NOT_A_MODULE = Mistake("no-base-class", "The class must inherit from `nn.Module`.")
INIT_ARGUMENTS = Mistake(
    "module-init-arguments",
    "Your arguments reach `nn.Module.__init__`, which takes none. Check the spelling and the "
    "indent of your own `__init__`, and give `super().__init__()` no arguments.",
)
LIST_AS_LAYER = Mistake(
    "list-as-layer",
    "A whole list is given as one layer. `nn.Sequential` takes its layers one by one: write "
    "`nn.Sequential(*layers)`.",
)
NOT_A_LAYER = Mistake(
    "class-as-layer",
    "A container gets a class or a function, and it needs a module. Make one, as in `nn.ReLU()`, "
    "with the brackets.",
)
LIST_CALLED = Mistake(
    "module-list-called",
    "`nn.ModuleList` only holds modules, and cannot be called. Loop over it, or use "
    "`nn.Sequential`.",
)
SLIPS = {
    NO_SUPER: error_says("before Module.__init__", "has no attribute '_modules'"),
    NO_FORWARD: error_says(
        "[MLP] is missing the required", "[DigitReader] is missing the required"
    ),
    NOT_A_MODULE: error_says("has no attribute 'parameters'", "has no attribute 'to'"),
    INIT_ARGUMENTS: error_says("Module.__init__() takes"),
    LIST_AS_LAYER: error_says("cannot assign 'list' as child"),
    NOT_A_LAYER: error_says("cannot assign 'type' as child", "cannot assign 'function' as child"),
    LIST_CALLED: error_says("[ModuleList] is missing the required"),
}

_SLOPES = """
upstream = torch.randn_like(model(x))
(model(x) * upstream).sum().backward()
by_autograd, by_differences = [], []
with torch.no_grad():
    for parameter in model.parameters():
        direction, start, ends = torch.randn_like(parameter), parameter.clone(), []
        for step in (1e-7, -1e-7, 0):
            parameter.copy_(start + step * direction)
            ends.append((model(x) * upstream).sum().item())
        by_differences.append((ends[0] - ends[1]) / 2e-7)
        grad = 0 if parameter.grad is None else parameter.grad
        by_autograd.append((grad * direction).sum().item())
{"autograd": by_autograd, "finite differences": by_differences}
"""


def slopes_case(kind: str, setup: str, mistakes: dict[Mistake, Any]) -> Case:
    """Hold each parameter's gradient against central differences, along a random direction.

    `setup` makes a `model` that is not random, and its input `x`, both in float64.
    """

    def agree(got: Any) -> bool:
        return np.allclose(got["autograd"], got["finite differences"], rtol=1e-4, atol=1e-5)

    cut = cases.when(lambda got: "does not require grad" in str(got) or not agree(got))
    return cases.holds(
        kind,
        setup + _SLOPES,
        lambda got: agree(got) and np.count_nonzero(got["autograd"]) > len(got["autograd"]) / 2,
        "along a random direction, autograd gives each parameter the slope that finite differences "
        "give, and most of these slopes are not 0",
        mistakes={GRAPH_CUT: cut, **mistakes, **SLIPS},
    )


def is_centred(weight: np.ndarray) -> bool:
    """Whether a weight has about as much below 0 as above."""
    return bool(abs(weight.mean()) < 0.25 * weight.std())


def has_sound_size(weight: np.ndarray, fan_in: int) -> bool:
    """Whether a weight's entries differ by something like 1 / sqrt(fan-in)."""
    return bool(0.25 < weight.std() * np.sqrt(fan_in) < 2.5)
