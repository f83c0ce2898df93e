"""A dataset whose samples are rows of tensors."""

import numpy as np

from graders import Mistake, Piece, cases

COUNTS_TENSORS = Mistake(
    "counts-tensors", "The length is the number of tensors. It should be the number of rows."
)
COUNTS_ENTRIES = Mistake(
    "counts-entries", "The length counts every entry of a tensor. A sample is a whole row."
)
LAST_DIMENSION = Mistake(
    "last-dimension", "The length comes from the wrong dimension. Samples lie along dimension 0."
)
PICKS_TENSOR = Mistake(
    "picks-tensor", "The index picks one of the tensors. It should pick a row of every tensor."
)
NOT_A_TUPLE = Mistake(
    "not-a-tuple", "A sample must be a tuple: not a list, a generator or a tensor on its own."
)
ONLY_PAIRS = Mistake(
    "only-pairs", "This works for two tensors only. There can be one, or three, or more."
)
SIZES_UNCHECKED = Mistake(
    "sizes-unchecked",
    "Tensors with different numbers of rows were accepted. Every tensor must be compared.",
)
NEVER_REFUSES = Mistake(
    "never-refuses",
    "Even two tensors of different lengths are accepted. Is the test there, with its `raise`? If "
    "you wrote `assert (test, message)`, remove the brackets: a tuple is always true.",
)
WHOLE_SHAPES = Mistake(
    "whole-shapes", "Tensors with equally many rows were refused. Compare only dimension 0."
)
SHARED_STATE = Mistake(
    "shared-state", "A second dataset changes the first one. Keep what a dataset knows on `self`."
)
KEPT_AS_LIST = Mistake("kept-as-list", "`self.tensors` must stay a tuple.")
COPIES = Mistake("copies", "`self.tensors` must hold the very tensors that were given, not copies.")

ACCEPTED = cases.when(lambda got, **_: not isinstance(got, Exception))

TENSOR_DATASET = Piece(
    id="data-tensor-dataset",
    title="A dataset of tensors",
    points=6,
    module="autograd_lib.utils.data.dataset",
    targets=("TensorDataset.__init__", "TensorDataset.__len__", "TensorDataset.__getitem__"),
    needs=("autograd-index",),
    hints=(
        "`self.tensors[0]` is the first *tensor*, not the first sample. Which of its sizes counts "
        "the samples?",
        "Collect the length of every tensor. How can you tell that the values of a list are all "
        "equal? A `set` may help.",
        "For a sample, loop over the tensors, index each with `index`, and pass the results to "
        "`tuple(...)`.",
    ),
    cases=(
        cases.value(
            "the number of samples",
            "len(TensorDataset(x, y))",
            4,
            x=cases.normal(4, 3),
            y=cases.integers(4, low=0, high=9),
            mistakes={
                COUNTS_TENSORS: 2,
                COUNTS_ENTRIES: 12,
                LAST_DIMENSION: 3,
                WHOLE_SHAPES: AssertionError,
            },
        ),
        cases.value(
            "an input with its label",
            "TensorDataset(x, y)[1]",
            lambda x, y: (x[1], y[1]),
            x=cases.normal(3, 2),
            y=cases.integers(3, low=0, high=9),
            mistakes={
                PICKS_TENSOR: lambda x, y: y,
                NOT_A_TUPLE: cases.when(lambda got, **_: hasattr(got, "send")),
            },
        ),
        cases.value(
            "a single tensor",
            "data = TensorDataset(x)\ntype(data[0]).__name__, len(data), data[0]",
            lambda x: ("tuple", 3, (x[0],)),
            x=cases.normal(3, 2),
            mistakes={
                NOT_A_TUPLE: cases.when(lambda got, **_: got[0] != "tuple"),
                ONLY_PAIRS: cases.when(lambda got, **_: isinstance(got, IndexError | ValueError)),
            },
        ),
        cases.value(
            "three tensors and a negative index",
            "TensorDataset(x, y, z)[-1]",
            lambda x, y, z: (x[-1], y[-1], z[-1]),
            x=cases.normal(2, 2),
            y=cases.normal(2),
            z=cases.normal(2, 1),
            mistakes={ONLY_PAIRS: cases.when(lambda got, x, y, z: np.ndim(got[-1]) == 0)},
        ),
        cases.value(
            "the tensors are kept, not copied",
            "data = TensorDataset(x, y)\n"
            "type(data.tensors).__name__, data.tensors[0] is x, data.tensors[1] is y",
            ("tuple", True, True),
            x=cases.normal(2),
            y=cases.normal(2),
            mistakes={
                COPIES: cases.when(lambda got, **_: not any(got[1:])),
                KEPT_AS_LIST: ("list", True, True),
            },
        ),
        cases.value(
            "two datasets at once",
            "first, second = TensorDataset(x, x), TensorDataset(y, y)\nlen(first), first[0]",
            lambda x, y: (3, (x[0], x[0])),
            x=cases.normal(3),
            y=cases.normal(5),
            mistakes={
                SHARED_STATE: cases.when(lambda got, x, y: got[0] == 5 or got[1][0] == y[0] != x[0])
            },
        ),
        cases.since(
            2,
            cases.raises(
                "two tensors of different lengths",
                "TensorDataset(torch.ones(3), torch.ones(2))",
                AssertionError,
                mistakes={NEVER_REFUSES: ACCEPTED},
            ),
        ),
        cases.raises(
            "a last tensor that is too short",
            "TensorDataset(torch.ones(3), torch.ones(3), torch.ones(2))",
            AssertionError,
            mistakes={SIZES_UNCHECKED: ACCEPTED},
        ),
        cases.gradient(
            "gradients reach the chosen row",
            "TensorDataset(x, torch.ones(3))[2][0]",
            lambda x: x[2],
            x=cases.normal(3, 2),
        ),
        cases.since(
            2,
            cases.raises(
                "a middle tensor that is too long",
                "TensorDataset(torch.ones(3), torch.ones(5), torch.ones(3))",
                AssertionError,
                mistakes={SIZES_UNCHECKED: ACCEPTED},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "several rows at once",
                "TensorDataset(x)[:2]",
                lambda x: (x[:2],),
                x=cases.normal(3, 2),
            ),
        ),
        cases.since(
            2,
            cases.raises("one past the last row", "TensorDataset(torch.ones(2, 2))[2]", IndexError),
        ),
    ),
)
