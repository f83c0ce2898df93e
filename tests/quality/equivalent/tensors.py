_LOOP = "for size_a, size_b in zip(padded_a, padded_b{}):"
_STRICT = _LOOP.format(", strict=True")
_SAME_LENGTH = "Both shapes were just padded to one length, so `strict` never raises."
_INNER = "inner = b[-2] if len(b) > 1 else b[0]"

EQUIVALENT = {
    "tensors-broadcast-shape": {
        f"{_STRICT}  ->  {_LOOP.format('')}": _SAME_LENGTH,
        f"{_STRICT}  ->  {_LOOP.format(', strict=False')}": _SAME_LENGTH,
    },
    "tensors-matmul-shape": {
        f"{_INNER}  ->  inner = b[-2] if len(b) > 2 else b[0]": (
            "With two sizes, `b[-2]` is `b[0]`."
        ),
        f"{_INNER}  ->  inner = b[-2] if len(b) > 1 else b[-1]": (
            "With one size, `b[0]` is `b[-1]`."
        ),
    },
}
