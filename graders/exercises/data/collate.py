"""Joining samples into a batch."""

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.data.errors import error_says

CONCATENATED = Mistake(
    "concatenated", "The samples are joined end to end. A batch needs a new dimension for them."
)
WRONG_DIMENSION = Mistake("wrong-dimension", "The samples must lie along dimension 0.")
FLOAT32 = Mistake(
    "float32",
    "Python floats became float32, which loses digits. Ask for float64 when you make the tensor: "
    "a cast afterwards is too late.",
)
BOOLS_AS_INTS = Mistake(
    "bools-as-ints", "Bools became numbers. In Python, `isinstance(True, int)` is true as well."
)
BY_SAMPLE = Mistake(
    "by-sample",
    "The parts of each sample were kept together. Gather position 0 of every sample, then "
    "position 1, and so on.",
)
NOT_RECURSIVE = Mistake(
    "not-recursive", "The values were gathered but not collated. They need `default_collate` too."
)
ONLY_PAIRS = Mistake(
    "only-pairs", "This works for pairs only. A sample can have any number of parts."
)
BY_POSITION = Mistake(
    "dict-by-position",
    "Dicts were matched by the order of their values. Look each value up by key.",
)
KIND_MISSING = Mistake(
    "kind-missing",
    "A kind of sample from the table is refused. Its rows include `bytes` as well as `str`, lists "
    "as well as tuples, and every `Mapping`.",
)
WRONG_CONTAINER = Mistake(
    "wrong-container", "The collated parts must be in a list, even if each sample is a tuple."
)
RETURNS_ERROR = Mistake("returns-error", "The error is returned as a value. It must be raised.")
SKIPS_CONVERSION = Mistake(
    "skips-conversion",
    "A NumPy array inside a sample was refused. Collate the parts with `default_collate`, which "
    "converts arrays first.",
)
TESTS_BATCH = Mistake(
    "tests-batch",
    "A number is taken apart as if it were a list. Test the type of one sample, `batch[0]`: the "
    "batch itself is always a list or a tuple.",
)
SAME_SAMPLES = Mistake(
    "same-samples",
    "Whole samples are collated again, without end. Each call needs one part of every sample. If "
    "you use `zip`, it needs a star: `zip(*batch)`.",
)
COUNTS_SAMPLES = Mistake(
    "counts-samples",
    "Samples and positions are mixed up. There are `len(batch)` samples, and each of them has "
    "`len(batch[0])` positions.",
)
STACKS_NUMBERS = Mistake(
    "stacks-numbers", "`torch.stack` joins tensors only. `torch.tensor` takes Python numbers."
)

ENDLESS = cases.when(lambda got, **_: isinstance(got, RecursionError))
TYPE_ERROR = cases.when(lambda got: isinstance(got, TypeError))

COLLATE = Piece(
    id="data-collate",
    title="Collate",
    points=10,
    module="autograd_lib.utils.data.collate",
    targets=("join_samples",),
    needs=("tensors-stack",),
    on_gpu="floats",  # Labels are made on the CPU.
    hints=(
        "Write one `if isinstance(batch[0], ...)` for each row of the table, and test them one at "
        "a time. `torch.tensor` takes a `dtype`.",
        "For dicts, take one key. Make the list of that key's value in every sample. That list is "
        "itself a batch, so it can be collated.",
        "For tuples and lists, `zip(*batch)` turns `[(a, 1), (b, 2)]` into `(a, b)` and `(1, 2)`.",
    ),
    cases=(
        cases.value(
            "tensors",
            "join_samples([a, b])",
            lambda a, b: np.stack([a, b]),
            a=cases.normal(3, dtype=np.float32),
            b=cases.normal(3, dtype=np.float32),
            mistakes={
                CONCATENATED: lambda a, b: np.concatenate([a, b]),
                WRONG_DIMENSION: lambda a, b: np.stack([a, b], 1),
            },
        ),
        cases.value(
            "floats",
            "join_samples([0.1, 2.5])",
            np.array([0.1, 2.5]),
            mistakes={
                FLOAT32: cases.when(lambda got: got[0].item() == np.float32(0.1).item()),
                STACKS_NUMBERS: error_says("'float' object has no attribute 'shape'"),
                TESTS_BATCH: error_says(
                    "'float' object is not subscriptable", "'float' object is not iterable"
                ),
            },
        ),
        cases.value(
            "ints, and bools",
            "join_samples([3, 1, 2]), join_samples([True, False])",
            (np.array([3, 1, 2], np.int64), np.array([True, False])),
            mistakes={
                BOOLS_AS_INTS: cases.when(lambda got: got[0].dtype == got[1].dtype == np.int64)
            },
        ),
        cases.value(
            "text",
            "join_samples(['ab', 'cd']), join_samples([b'ab', b'cd'])",
            (["ab", "cd"], [b"ab", b"cd"]),
            mistakes={KIND_MISSING: TYPE_ERROR},
        ),
        cases.value(
            "pairs",
            "join_samples([(1, 10), (2, 20), (3, 30)])",
            [np.array([1, 2, 3], np.int64), np.array([10, 20, 30], np.int64)],
            mistakes={
                SAME_SAMPLES: ENDLESS,
                COUNTS_SAMPLES: error_says("index out of range"),
                BY_SAMPLE: cases.when(lambda got: np.array_equal(got, [[1, 10], [2, 20], [3, 30]])),
                NOT_RECURSIVE: cases.when(
                    lambda got: list(got[0]) == [1, 2, 3] and isinstance(got[0], list | tuple)
                ),
            },
        ),
        cases.value(
            "dicts",
            "join_samples([{'x': 1, 'y': 10}, {'y': 20, 'x': 2}])",
            {"x": np.array([1, 2], np.int64), "y": np.array([10, 20], np.int64)},
            mistakes={
                SAME_SAMPLES: ENDLESS,
                BY_POSITION: {"x": np.array([1, 20]), "y": np.array([10, 2])},
                NOT_RECURSIVE: cases.when(lambda got: isinstance(got["x"], list | tuple)),
            },
        ),
        cases.value(
            "three parts, one inside another, with an array",
            "join_samples([(1, 'a', {'x': np.zeros(1)}), (2, 'b', {'x': np.ones(1)})])",
            [np.array([1, 2], np.int64), ["a", "b"], {"x": np.array([[0.0], [1.0]])}],
            mistakes={
                ONLY_PAIRS: cases.when(
                    lambda got: (
                        "too many values" in str(got) or (len(got) == 2 and got[1][0] == "a")
                    )
                ),
                SKIPS_CONVERSION: TYPE_ERROR,
            },
        ),
        cases.value(
            "tuples give a list",
            "type(join_samples([({'x': 1}, 'a')])).__name__",
            "list",
            # An answer that only refuses lists, bytes or arrays gets this one right.
            mistakes={WRONG_CONTAINER: "tuple", KIND_MISSING: "list", SKIPS_CONVERSION: "list"},
        ),
        cases.value(
            "lists",
            "join_samples([[1, 'a'], [2, 'b']])",
            [np.array([1, 2], np.int64), ["a", "b"]],
            mistakes={KIND_MISSING: TYPE_ERROR},
        ),
        cases.raises(
            "samples that cannot be joined",
            "join_samples([None, None])",
            TypeError,
            mistakes={
                RETURNS_ERROR: cases.when(
                    lambda got: got is TypeError or isinstance(got, TypeError)
                )
            },
        ),
        cases.gradient(
            "gradients reach every sample",
            "join_samples([(a, 0), (b, 1), (a, 2)])[0]",
            lambda a, b: np.stack([a, b, a]),
            a=cases.normal(2),
            b=cases.normal(2),
        ),
        cases.since(
            2,
            cases.value(
                "another kind of mapping",
                "from collections import UserDict\njoin_samples([UserDict(x=1), UserDict(x=2)])",
                {"x": np.array([1, 2], np.int64)},
                mistakes={KIND_MISSING: TYPE_ERROR},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "a tuple with one sample",
                "join_samples((a,)), join_samples((2**55 + 1,))",
                lambda a: (a[None], np.array([2**55 + 1], np.int64)),
                a=cases.integers(low=0, high=9, dtype=np.uint8),
            ),
        ),
        cases.since(
            2,
            cases.raises(
                "tensors that differ in shape",
                "join_samples([torch.ones(3), torch.ones(1)])",
                RuntimeError,
            ),
        ),
        cases.since(
            2,
            cases.raises(
                "a dataset is not a list", "join_samples([Subset([5, 6], [1])])", TypeError
            ),
        ),
    ),
)
