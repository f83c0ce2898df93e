_VECTOR = "A vector has one dimension, so 0 and -1 are the same."
_TIME = "The tensors have four dimensions, so 2 and -2 are the same."
_SUMS = "too_few = ordered.softmax(0).cumsum(0)[:-1] < top_p"
_JOIN = "key, value = (cat([self.past[0], key], -2), cat([self.past[1], value], -2))"
_MASK = "all_hidden = query.new_full((query.size(-2), key.size(-2)), -math.inf)"


def _changed(line, old, new):
    return f"{line}  ->  {line.replace(old, new)}"


EQUIVALENT = {
    "gpt2-sampling": {
        _changed("if top_k is not None and top_k < len(logits):", "<", "<="): (
            "To keep as many tokens as there are drops none."
        ),
        _changed(_SUMS, "<", "<="): "Where a sum is exactly `top_p`, rounding decides anyway.",
        _changed(_SUMS, "softmax(0)", "softmax(-1)"): _VECTOR,
        _changed(_SUMS, "cumsum(0)", "cumsum(-1)"): _VECTOR,
        _changed("return logits.softmax(0)", "0", "-1"): _VECTOR,
    },
    "gpt2-cache": {
        _changed(_JOIN, "key], -2", "key], 2"): _TIME,
        _changed(_JOIN, "value], -2", "value], 2"): _TIME,
        _changed(_MASK, "query.size(-2)", "query.size(2)"): _TIME,
        _changed(_MASK, "key.size(-2)", "key.size(2)"): _TIME,
        _changed("self.past, self.length = ((key, value), key.size(-2))", "-2", "2"): _TIME,
    },
    "gpt2-repair": {
        _changed("logits = model(inputs[None, start:start + window])[0]", "[0]", "[-1]"): (
            "The batch has one text."
        ),
    },
}
