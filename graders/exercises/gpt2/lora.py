"""The LoRA layer."""

from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants
from graders.exercises.optim.trials import verdicts

NO_SCALE = Mistake("not-scaled", "The update is not multiplied by `alpha / rank`.")
ALPHA_ONLY = Mistake(
    "alpha-only", "The update is multiplied by `alpha`, but not divided by `rank`."
)
INVERTED = Mistake("scale-inverted", "The scale is `rank / alpha`. It must be `alpha / rank`.")
ALL_SCALED = Mistake("base-scaled", "The result of `base` is scaled too. Scale only the update.")
NO_BASE = Mistake("base-missing", "This is the update alone. Add it to what `base` gives.")
NO_BIAS = Mistake("bias-lost", "The bias of `base` is lost. Call `base` itself.")
NO_UPDATE = Mistake("update-missing", "`up` and `down` have no effect on the result.")
WRONG_PARAMETERS = Mistake(
    "wrong-parameters",
    "The layer must have two parameters of its own, as `nn.Parameter`s: `down` of shape "
    "`(rank, in)`, and `up` of shape `(out, rank)`. It keeps `base` under that name.",
)
NOT_FROZEN = Mistake("not-frozen", "The weight or the bias of `base` still requires a gradient.")
UP_NOT_ZERO = Mistake(
    "up-not-zero", "`up` does not start as zeros, so the model changes before it has learned."
)
DOWN_ZERO = Mistake(
    "down-not-random",
    "`down` does not start as random numbers. If both matrices are zero, so are both gradients. "
    "And equal rows would stay equal.",
)
DOWN_SIZE = Mistake(
    "down-size", "`down` must start around 0, with a standard deviation of `1 / sqrt(in)`."
)
WRONG_DTYPE = Mistake("wrong-dtype", "`up` and `down` need the dtype of `base.weight`.")
NO_SUPER = Mistake(
    "no-super", "Call `super().__init__()` before you assign a layer or a parameter."
)
_PREDICTED = (NO_SCALE, ALPHA_ONLY, INVERTED, ALL_SCALED, NO_BASE, NO_BIAS, NO_UPDATE)


def _adapted(base: Any, update: Any, rank: int, alpha: float, mistake: Mistake | None) -> Any:
    scales = {NO_SCALE: 1, ALPHA_ONLY: alpha, INVERTED: rank / alpha, NO_UPDATE: 0}
    scale = scales.get(mistake, alpha / rank) if mistake else alpha / rank
    return base * (scale if mistake is ALL_SCALED else mistake is not NO_BASE) + scale * update


def output(
    x: Any, w: Any, b: Any, down: Any, up: Any, alpha: float, mistake: Mistake | None = None
) -> Any:
    """The layer's result in NumPy."""
    base = x @ w.T + (0 if b is None or mistake is NO_BIAS else b)
    return _adapted(base, x @ down.T @ up.T, len(down), alpha, mistake)


def merged(w: Any, b: Any, down: Any, up: Any, alpha: float, mistake: Mistake | None = None) -> Any:
    """The merged weight in NumPy."""
    return _adapted(w, up @ down, len(down), alpha, mistake)


def _trained(
    inputs: int, out: int, rank: int, dtype: Any, bias: bool
) -> tuple[str, dict[str, Any]]:
    """The code that makes a layer whose matrices are given, and its inputs."""
    code = (
        f"base = nn.Linear({inputs}, {out}, bias={bias})\n"
        f"base.weight, base.bias = nn.Parameter(w), {'nn.Parameter(b)' if bias else 'b'}\n"
        f"layer = LoRALinear(base, rank={rank}, alpha=alpha)\n"
        "layer.down, layer.up = down, up\n"
    )
    draw = partial(cases.normal, dtype=dtype)
    return code, {
        "w": cases.constant(draw(out, inputs)),
        "b": cases.constant(draw(out)) if bias else None,
        "down": cases.parameter(draw(rank, inputs)),
        "up": cases.parameter(draw(out, rank)),
        "alpha": rank / 2 + 2,
    }


def _known(model: Any) -> dict[Mistake, Any]:
    """`forward` and `merged_weight` can go wrong apart, so a right one clears no mistake."""

    def shows(wrong: Any, got: Any, **inputs: Any) -> bool:
        return np.allclose(got, wrong(**inputs), atol=1e-5) and not np.allclose(
            got, model(**inputs)
        )

    wrongs = variants(model, *_PREDICTED)
    return {mistake: cases.when(partial(shows, wrong)) for mistake, wrong in wrongs.items()}


def output_case(
    kind: str,
    shape: tuple[int, ...],
    out: int,
    rank: int,
    dtype: Any = np.float64,
    bias: bool = True,
) -> Case:
    """Compare the outputs, for an input of this shape."""
    code, inputs = _trained(shape[-1], out, rank, dtype, bias)
    x = cases.normal(*shape, dtype=dtype)
    return cases.value(kind, f"{code}layer(x)", output, mistakes=_known(output), x=x, **inputs)


def gradient_case(kind: str, shape: tuple[int, ...], out: int, rank: int) -> Case:
    """Hold the gradients of the input and of both matrices against finite differences."""
    code, inputs = _trained(shape[-1], out, rank, np.float64, True)
    return cases.gradient(kind, f"{code}layer(x)", output, x=cases.normal(*shape), **inputs)


def merged_case(kind: str, size: int, out: int, rank: int) -> Case:
    """Compare the merged weights."""
    code, inputs = _trained(size, out, rank, np.float64, True)
    code += "layer.merged_weight()"
    return cases.value(kind, code, merged, mistakes=_known(merged), **inputs)


def start_case(kind: str, size: int, out: int, rank: int, dtype: Any = np.float64) -> Case:
    """Look at a new layer. `down` needs some hundred entries, for its statistics."""
    code = f"""
        base = nn.Linear({size}, {out}).to(like.device, like.dtype)
        layer = LoRALinear(base, rank={rank}, alpha=4.0)
        own = {{name: p for name, p in layer.named_parameters() if "." not in name}}
        trained = [name for name, p in layer.named_parameters() if p.requires_grad]
        shapes = {{name: tuple(p.shape) for name, p in own.items()}}
        {{"shapes": shapes, "trained": sorted(trained), "kept": layer.base is base, "own": own}}
        """

    def fault(got: Any) -> Mistake | None:
        if got["shapes"] != {"down": (rank, size), "up": (out, rank)} or not got["kept"]:
            return WRONG_PARAMETERS
        if got["trained"] != ["down", "up"]:
            return NOT_FROZEN if {"down", "up"} < {*got["trained"]} else WRONG_PARAMETERS
        down, up = got["own"]["down"], got["own"]["up"]
        if not down.dtype == up.dtype == dtype:
            return WRONG_DTYPE
        if up.any():
            return UP_NOT_ZERO
        if not down.std(0).all():
            return DOWN_ZERO
        standard = down * size**0.5
        return None if abs(standard.mean()) < 0.25 and 0.8 < standard.std() < 1.2 else DOWN_SIZE

    faults = (WRONG_PARAMETERS, NOT_FROZEN, WRONG_DTYPE, UP_NOT_ZERO, DOWN_ZERO, DOWN_SIZE)
    return cases.holds(
        kind,
        code,
        lambda got, like: fault(got) is None,
        "only `down` and `up` are trained, and they start as the exercise says",
        mistakes=verdicts(fault, faults) | {NO_SUPER: error_says("Module.__init__")},
        like=np.zeros(1, dtype),
    )


LORA = Piece(
    id="gpt2-lora",
    title="A LoRA layer",
    points=12,
    module="autograd_lib.models.lora",
    targets=("LoRALinear.__init__", "LoRALinear.forward", "LoRALinear.merged_weight"),
    hints=(
        "It is a module like those of lesson 3. Call `super().__init__()`, keep `base` and the "
        "scale, and make two `nn.Parameter`s. `base.in_features` and `base.out_features` are the "
        "sizes.",
        "`base.requires_grad_(False)` freezes the weight and the bias. Give `torch.randn` and "
        "`torch.zeros` the `dtype` and the `device` of `base.weight`.",
        "`down` and `up` are laid out like the weights of two linear layers, so `F.linear` can "
        "apply one after the other. Do not use `no_grad` around `base`: the layers before this "
        "one need the gradient that passes through it.",
    ),
    cases=(
        start_case("a new layer", 100, 3, 4),
        output_case("the output", (2, 3), 4, 2),
        output_case("sequences in float32, and no bias", (2, 2, 3), 3, 1, np.float32, bias=False),
        gradient_case("the gradients", (2, 3), 2, 2),
        merged_case("the merged weight", 3, 4, 2),
    ),
)
