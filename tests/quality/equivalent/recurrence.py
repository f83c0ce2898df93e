_TEST = "if len(now) < len(state[0]):  ->  "
_JOIN = "return (cat(outputs), tuple(map(cat, zip(state, *reversed(ended){}))))"
_STRICT = _JOIN.format(", strict=True") + "  ->  "
_SAME_PARTS = "Every state has the same number of parts."

EQUIVALENT = {
    "recurrence-ragged": {
        _TEST + "if len(now) <= len(state[0]):": "The extra cuts put aside no rows.",
        _TEST + "if len(now) < len(state[-1]):": "All parts have the same number of rows.",
        _STRICT + _JOIN.format(""): _SAME_PARTS,
        _STRICT + _JOIN.format(", strict=False"): _SAME_PARTS,
    },
}
