"""From the names and the layout of GPT-2's published weights to those of the library's model."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says
from graders.exercises.optim.trials import verdicts

PREFIX = Mistake(
    "prefix", "Names must be understood both with `transformer.` in front, and without it."
)
NOT_TRANSPOSED = Mistake(
    "not-transposed",
    "The weight of a linear layer is not transposed. A square one needs that too, although its "
    "shape already fits.",
)
RESHAPED = Mistake(
    "reshaped", "A weight has the right shape, but its numbers are misplaced. Transpose it."
)
TABLE_TRANSPOSED = Mistake(
    "table-transposed", "An embedding's table is transposed. Only linear layers need that."
)
EXTRA_KEPT = Mistake(
    "extra-kept", "A mask or `lm_head.weight` is still there. The model has no place for it."
)
BIAS_DROPPED = Mistake(
    "bias-dropped",
    "The bias of `c_attn` is left out with the masks. Its name also ends in `attn.bias`, but "
    "there is no dot before that.",
)
PROJECTIONS = Mistake(
    "two-projections",
    "Two layers are called `c_proj`. The one in `attn` is `mix`, and the one in `mlp` is `narrow`.",
)
ONE_DIGIT = Mistake("one-digit", "The number of a block can have more than one digit.")
UNKNOWN_LOST = Mistake(
    "unknown-lost",
    "An entry that is not in the table must stay as it is, so that `load_state_dict` reports it.",
)
WRONG_NAME = Mistake("wrong-name", "A name is not as in the table. Compare the two sets of keys.")
COPIED = Mistake(
    "copied",
    "A tensor is copied, so the weights are in memory twice. `.t()` alone gives a view: leave "
    "out `clone` and `contiguous`.",
)
EMPTIED = Mistake("argument-changed", "`published` is changed. Fill a new dictionary.")

_LINEARS = {"attn.c_attn": "qkv", "attn.c_proj": "mix", "mlp.c_fc": "widen", "mlp.c_proj": "narrow"}
OUTER = {
    "wte.weight": "tokens.weight",
    "wpe.weight": "positions.weight",
    "ln_f.weight": "norm.weight",
    "ln_f.bias": "norm.bias",
}
Names = dict[str, str | None]  # What each published name becomes. None is for one to leave out.


def of_block(number: int, *layers: str) -> Names:
    """The weight and the bias of these layers."""
    ours = _LINEARS | {"ln_1": "norm1", "ln_2": "norm2"}
    return {
        f"h.{number}.{layer}.{kind}": f"blocks.{number}.{ours[layer]}.{kind}"
        for layer in layers
        for kind in ("weight", "bias")
    }


def prefixed(names: Names) -> Names:
    """The names as a model with a head publishes them."""
    return {f"transformer.{name}": ours for name, ours in names.items()}


def _is_linear(name: str) -> bool:
    return name.endswith(tuple(f"{layer}.weight" for layer in _LINEARS))


def _name_fault(got: Any, expected: dict[str, Any], names: Names) -> Mistake:
    missing, extra = expected.keys() - got.keys(), got.keys() - expected.keys()
    if not missing:
        return EXTRA_KEPT
    if all(names.get(name) == name for name in missing):
        return UNKNOWN_LOST
    if not extra and all(name.endswith("qkv.bias") for name in missing):
        return BIAS_DROPPED
    if all(".mix." in name or ".narrow." in name for name in missing) and len(missing) > len(extra):
        return PROJECTIONS
    if missing == expected.keys() and any(name.startswith("transformer.") for name in names):
        return PREFIX
    if missing == expected.keys() and all(name.split(".")[1][1:].isdigit() for name in missing):
        return ONE_DIGIT
    return WRONG_NAME


def _value_fault(got: Any, right: Any, name: str) -> Mistake | None:
    if np.array_equal(got, right):
        return None
    if np.array_equal(got, right.T):
        return NOT_TRANSPOSED if name.startswith("blocks.") else TABLE_TRANSPOSED
    return RESHAPED if np.array_equal(got.ravel(), right.T.ravel()) else WRONG_NAME


def names_case(kind: str, names: Names, shape: tuple[int, int] = (2, 3)) -> Case:
    """Each entry is another multiple of one matrix, or of one vector."""
    w = np.arange(1, 1 + shape[0] * shape[1], dtype=np.float32).reshape(shape)
    lines, expected = [], {}
    for factor, (name, ours) in enumerate(names.items(), start=1):
        is_vector = name.endswith("bias") or "ln_" in name
        lines.append(f'    "{name}": {factor} * w{"[0]" * is_vector},\n')
        if ours:
            expected[ours] = factor * (w[0] if is_vector else w.T if _is_linear(name) else w)

    def fault(got: Any) -> Mistake | None:
        if got.keys() != expected.keys():
            return _name_fault(got, expected, names)
        found = (_value_fault(got[name], right, name) for name, right in expected.items())
        return next(filter(None, found), None)

    known = (PREFIX, NOT_TRANSPOSED, RESHAPED, TABLE_TRANSPOSED, EXTRA_KEPT, BIAS_DROPPED)
    mistakes = verdicts(fault, (*known, PROJECTIONS, ONE_DIGIT, UNKNOWN_LOST, WRONG_NAME))
    if any(name == ours for name, ours in names.items()):
        mistakes[UNKNOWN_LOST] = cases.when(
            lambda got, **_: isinstance(got, KeyError | ValueError) or fault(got) is UNKNOWN_LOST
        )
    mistakes[EMPTIED] = error_says("changed size", "keys changed")
    code = f"convert_weights({{\n{''.join(lines)}}})"
    return cases.value(kind, code, expected, mistakes=mistakes, w=w)


_SHARING = cases.value(
    "nothing is copied, and the argument stays as it was",
    """
    published = {"wte.weight": w, "h.0.mlp.c_fc.weight": w}
    state = convert_weights(published)
    w.zero_()
    {"shared": [not each.any() for each in state.values()], "published": list(published)}
    """,
    {"shared": [True, True], "published": ["wte.weight", "h.0.mlp.c_fc.weight"]},
    changes=("w",),
    mistakes={
        COPIED: cases.when(lambda got, w: not all(got["shared"])),
        EMPTIED: cases.when(lambda got, w: "wte.weight" not in got["published"]),
    },
    w=cases.normal(2, 3),
)
_MASKS: Names = {"h.0.attn.bias": None, "h.0.attn.masked_bias": None, "lm_head.weight": None}
_UNKNOWN: Names = {name: name for name in ("transformer.score.weight", "h.0.gate.weight")}

WEIGHTS = Piece(
    id="gpt2-weights",
    title="The published weights",
    points=14,
    module="autograd_lib.models.gpt2",
    targets=("convert_weights",),
    hints=(
        "Go through `published.items()`, and fill a new dictionary. For each entry there are three "
        "questions: is it left out, what is its new name, and is it transposed?",
        '`name.removeprefix("transformer.").split(".")` gives the parts of a name. The last is '
        '`"weight"` or `"bias"`. If the first is `"h"`, the second is the number of the block, and '
        "those between name the layer.",
        "Keep the table in dictionaries, with keys such as `attn.c_proj`. Decide on the transpose "
        "from the name, and never from the shape.",
    ),
    cases=(
        names_case("the layers outside the blocks", {**OUTER}),
        names_case("a block's attention", of_block(0, "ln_1", "attn.c_attn")),
        names_case("a block's network", of_block(1, "ln_2", "mlp.c_fc")),
        names_case("square weights", of_block(0, "attn.c_proj", "mlp.c_proj"), (2, 2)),
        names_case("names with a prefix", prefixed({**OUTER, **of_block(2, "mlp.c_fc")})),
        names_case("the twelfth block", of_block(11, "ln_1", "mlp.c_fc")),
        names_case(
            "entries to leave out", _MASKS | prefixed(of_block(0, "ln_1") | {"h.3.attn.bias": None})
        ),
        names_case("names that are not in the table", of_block(0, "ln_2") | _UNKNOWN),
        _SHARING,
    ),
)
