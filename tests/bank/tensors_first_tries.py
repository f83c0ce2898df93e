"""The broadcast shape by `zip` and `max`, in each way that a student first writes it."""

from itertools import product

from tests.bank import wrong

PADDING = "a, b = (1,) * (len(b) - len(a)) + a, (1,) * (len(a) - len(b)) + b"
# The first cause, a first line, the pairs, and what is done to the sizes at the end.
WALKS = {
    "from the left": ("left-aligned", "", "zip(a, b)", ""),
    "from the left, then turned": ("reversed", "", "zip(a, b)", "[::-1]"),
    "from the left, filled": ("left-aligned", "", "zip_longest(a, b, fillvalue=1)", ""),
    "from the right": ("reversed", "", "zip(reversed(a), reversed(b))", ""),
    "from the right, then turned": ("extra-dropped", "", "zip(a[::-1], b[::-1])", "[::-1]"),
    "from the right, filled": ("reversed", "", "zip_longest(a[::-1], b[::-1], fillvalue=1)", ""),
    "strictly": ("not-padded", "", "zip(a, b, strict=True)", ""),
    "padded": ("larger-wins", PADDING, "zip(a, b)", ""),
}
TESTS = {
    "no error": "False",
    "the error": "x != y and x != 1 and y != 1",
    "an error unless the smaller is 1": "x != y and min(x, y) != 1",
}
FIRST_TRY = """
from itertools import zip_longest

def broadcast_shapes(a, b):
    {first}
    sizes = []
    for x, y in {pairs}:
        if {test}:
            raise RuntimeError("no fit")
        sizes.append(max(x, y))
    return tuple(sizes{turn})
"""

ANSWERS = [
    wrong(
        "tensors-broadcast-shape",
        "zero-refused" if cause == "larger-wins" and "min" in TESTS[test] else cause,
        FIRST_TRY.format(first=first, pairs=pairs, test=TESTS[test], turn=turn),
        f"zip and max {walk}, with {test}",
    )
    for (walk, (cause, first, pairs, turn)), test in product(WALKS.items(), TESTS)
]
