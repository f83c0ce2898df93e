_MIN_RAISES = "The `min` of an empty list raises ValueError too, with a less helpful message."

EQUIVALENT = {
    "optim-search": {
        "if not finished:  ->  pass": _MIN_RAISES,
        "raise ValueError(f'every rate from {low} to {high} diverged')  ->  pass": _MIN_RAISES,
    },
}
