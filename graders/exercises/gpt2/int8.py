"""Quantizing a weight to int8, and using it."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants

ONE_SCALE = Mistake("one-scale", "All rows have the same scale. Each needs its own.")
BY_COLUMN = Mistake("by-column", "There is a scale for each column. It must be one for each row.")
NO_ABS = Mistake("no-abs", "The scale comes from the largest entry. Use absolute values.")
BY_128 = Mistake("128", "The largest entry becomes 128, which int8 cannot hold. Use 127.")
CUT_OFF = Mistake("not-rounded", "The conversion to int8 cuts off the fraction. Round before it.")
INVERTED = Mistake("scale-inverted", "The scales are upside down: a row is `codes * scale`.")
KEPT_DIM = Mistake("scales-shape", "`scales` has the shape `(out, 1)`. It must be `(out,)`.")
NOT_INT8 = Mistake("not-int8", "The codes are not stored as int8, so they save too little memory.")
ZERO_ROW = Mistake("zero-row", "A row of zeros gets the scale 0, and 0 / 0 is NaN. Give it 1.")
NO_SCALES = Mistake("scales-ignored", "`int8_linear` does not use the scales.")
DIVIDED = Mistake("divided", "`int8_linear` divides by the scales. It must multiply by them.")
BIAS_SCALED = Mistake("bias-scaled", "The bias is scaled too. It was never quantized: add it last.")
NO_BIAS = Mistake("bias-ignored", "`int8_linear` does not add the bias.")
BIAS_NONE = Mistake("bias-none", "`bias` can be None. Then there is nothing to add.")
INPUT_ROUNDED = Mistake("input-rounded", "`x` is made an integer. Convert the codes to `x.dtype`.")


@np.errstate(all="ignore")
def quantized(weight: Any, mistake: Mistake | None = None) -> tuple[Any, Any]:
    """The codes and the scales in NumPy."""
    sizes = weight if mistake is NO_ABS else np.abs(weight)
    longest = sizes.max(0 if mistake is BY_COLUMN else 1, keepdims=True)
    longest = np.full_like(longest, sizes.max()) if mistake is ONE_SCALE else longest
    scales = np.where(longest == 0, 1, longest / (128 if mistake is BY_128 else 127))
    codes = (np.trunc if mistake is CUT_OFF else np.round)(weight / scales)
    scales = 1 / scales if mistake is INVERTED else scales
    return codes.astype(np.int64).astype(np.int8), scales if mistake is KEPT_DIM else scales.ravel()


def linear(x: Any, codes: Any, scales: Any, bias: Any, mistake: Mistake | None = None) -> Any:
    """The layer in NumPy."""
    output = (np.trunc(x) if mistake is INPUT_ROUNDED else x) @ codes.T.astype(x.dtype)
    bias = 0 if bias is None or mistake is NO_BIAS else bias
    if mistake is BIAS_SCALED:
        return (output + bias) * scales
    return (
        output * scales ** (0 if mistake is NO_SCALES else -1 if mistake is DIVIDED else 1) + bias
    )


def rows_case(kind: str, rows: list[list[float]], dtype: Any = np.float64) -> Case:
    """No entry may be near the middle between two codes, where rounding errors would decide."""
    mistakes = variants(
        quantized, ONE_SCALE, BY_COLUMN, NO_ABS, BY_128, CUT_OFF, INVERTED, KEPT_DIM
    )
    mistakes[NOT_INT8] = cases.when(lambda got, weight: got[0].dtype != np.int8)
    mistakes[ZERO_ROW] = cases.when(lambda got, weight: not np.all(got[1]))
    weight = np.array(rows, dtype)
    return cases.value(kind, "quantize_rows(weight)", quantized, mistakes=mistakes, weight=weight)


def _layer(shape: tuple[int, ...], out: int, has_bias: bool, dtype: Any) -> dict[str, Any]:
    return {
        "x": cases.normal(*shape, dtype=dtype),
        "codes": cases.integers(out, shape[-1], low=-127, high=128, dtype=np.int8),
        "scales": cases.constant(np.arange(1, out + 1, dtype=dtype) / 128),
        "bias": cases.normal(out, dtype=dtype) if has_bias else None,
    }


_CALL = "int8_linear(x, codes, scales, bias)"


def linear_case(
    kind: str, shape: tuple[int, ...], out: int, has_bias: bool = True, dtype: Any = np.float64
) -> Case:
    """Compare the outputs, for an input of this shape."""
    mistakes = variants(linear, NO_SCALES, DIVIDED, BIAS_SCALED, NO_BIAS, INPUT_ROUNDED)
    mistakes |= {} if has_bias else {BIAS_NONE: error_says("NoneType")}
    return cases.value(
        kind, _CALL, linear, mistakes=mistakes, **_layer(shape, out, has_bias, dtype)
    )


INT8 = Piece(
    id="gpt2-int8",
    title="Weights in int8",
    points=10,
    module="autograd_lib.models.quantization",
    targets=("quantize_rows", "int8_linear"),
    hints=(
        "`amax(1)` gives one number for each row. To divide each row by its own number, those "
        "numbers must stand in a column, of shape `(out, 1)`.",
        "Replace the scales that are 0 before you divide. Round before you convert to int8.",
        "Row $j$ of the weight makes output $j$. So you can multiply by the codes first, and then "
        "scale the outputs, which are far fewer numbers than the weights.",
    ),
    cases=(
        rows_case("one row", [[0.2, 1.27, 0.336, -0.508]]),
        rows_case("rows of unlike sizes", [[0.03, -0.1, 0.07], [9.0, 2.0, -4.0]], np.float32),
        rows_case("a square weight", [[-2.0, 0.3], [0.7, 0.4]]),
        rows_case("a row of zeros", [[0.0, 0.0, 0.0], [0.3, -0.1, 0.8]]),
        linear_case("a square layer", (2, 3), 3),
        linear_case("a layer with no bias, in float32", (2, 1, 3), 2, False, np.float32),
        cases.gradient("the gradients", _CALL, linear, **_layer((2, 3), 2, True, np.float64)),
    ),
)
