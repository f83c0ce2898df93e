_LOOP = "for size_a, size_b in zip(padded_a, padded_b{}):"
_STRICT = _LOOP.format(", strict=True")
_SAME_LENGTH = "Both shapes were just padded to one length, so `strict` never raises."
_INNER = "inner = b[-2] if len(b) > 1 else b[0]"
_STD = "self.std = (({}) ** 2).mean(dim=0).sqrt()"
_SCALE = "self._scale = torch.where(self.std {} 1e-06, 1, self.std)"
_SQUARED = "The difference is squared, so its sign does not matter."

EQUIVALENT = {
    "tensors-broadcast-shape": {
        f"{_STRICT}  ->  {_LOOP.format('')}": _SAME_LENGTH,
        f"{_STRICT}  ->  {_LOOP.format(', strict=False')}": _SAME_LENGTH,
    },
    "tensors-distances": {
        "differences = a.unsqueeze(1) - b  ->  differences = b - a.unsqueeze(1)": _SQUARED,
    },
    "tensors-standardizer": {
        f"{_STD.format('samples - self.mean')}  ->  {_STD.format('self.mean - samples')}": _SQUARED,
        f"{_SCALE.format('<')}  ->  {_SCALE.format('<=')}": (
            "Only a `std` of exactly 1e-6 differs, and rounding decides on which side that falls."
        ),
    },
    "tensors-mean-error": {
        "errors = predictions.squeeze(1) - targets  ->  "
        "errors = targets - predictions.squeeze(1)": "`abs` removes the sign.",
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
