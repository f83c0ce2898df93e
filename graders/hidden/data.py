"""Hidden cases of lesson 5."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases.base import Case
from graders.exercises.data.batches import batches_case, length_case
from graders.exercises.data.collate import KIND_MISSING, TYPE_ERROR
from graders.exercises.data.compose import letters_case
from graders.exercises.data.evaluation import score_case
from graders.exercises.data.fitting import curves_case, stopping_case
from graders.exercises.data.folder import classes_case, samples_case, with_files
from graders.exercises.data.leakage import every_rule_case
from graders.exercises.data.loader import mean_loss_case, words_case
from graders.exercises.data.pad_collate import pairs_case
from graders.exercises.data.padding import FILLER_NAN, padded, padding_case
from graders.exercises.data.randomness import anew_case, generator_case
from graders.exercises.data.samplers import replacement_case, rounds_case
from graders.exercises.data.split import partition_case
from graders.exercises.data.statistics import statistics_case
from graders.exercises.data.tensor_dataset import ACCEPTED, SIZES_UNCHECKED
from graders.exercises.data.training import Epoch, loss_case, weights_case

CASES: dict[str, Sequence[Case]] = {
    "data-tensor-dataset": (
        cases.value(
            "the length, with no rows and with many dimensions",
            "len(TensorDataset(torch.ones(0, 2))), len(TensorDataset(torch.ones(6, 2, 3)))",
            (0, 6),
        ),
        cases.value(
            "a slice",
            "TensorDataset(x, y)[1:4]",
            lambda x, y: (x[1:4], y[1:4]),
            x=cases.normal(5, 2, 2, dtype=np.float32),
            y=cases.integers(5, low=0, high=9),
        ),
        cases.raises("an index past the end", "TensorDataset(torch.ones(3))[3]", IndexError),
        cases.raises(
            "a second tensor that is too long",
            "TensorDataset(torch.ones(2, 3), torch.ones(3, 2))",
            AssertionError,
            mistakes={SIZES_UNCHECKED: ACCEPTED},
        ),
        cases.raises(
            "a middle tensor of another length",
            "TensorDataset(torch.ones(2), torch.ones(4), torch.ones(2))",
            AssertionError,
            mistakes={SIZES_UNCHECKED: ACCEPTED},
        ),
    ),
    "data-folder-dataset": (
        classes_case(
            "class names with digits, dots, spaces and capitals",
            [
                f"{name}/a.txt"
                for name in ("v1.2", "10", "9", "sea lion", "v1.1", "2", "Yak", "__MACOSX")
            ]
            + [".DS_Store", "licence"],
        ),
        samples_case(
            "a label map in its own order, without one of the folders",
            ["b/2.txt", "a/x/1.txt", "b/10.txt", "c/1.txt", "a/y/z/0.Txt", "a/w.txt", "b/1.txt"],
            {"b": 1, "a": 0},
        ),
        samples_case(
            "names that only look like samples",
            ["a/1.txt.bak", "a/txt", "a/2.old.txt", "a/3.t", "a/__MACOSX/4.txt", "a/.5.txt"],
            {"a": 3},
        ),
        cases.value(
            "each transform without the other",
            with_files(
                ["a/1.txt", "b/1.txt", "c/1.txt"],
                "first = FolderDataset(folder, Path.read_text, transform=lambda text: text * 2)",
                "second = FolderDataset(folder, Path.read_text, target_transform=str)",
                "first[-1], first[-1], second[0], second[0]",
            ),
            (("22", 2), ("22", 2), ("0", "0"), ("0", "0")),
        ),
        cases.value(
            "a root that is itself inside a hidden folder",
            with_files(
                [".cache/set/a/1.txt", ".cache/set/b/1.txt"],
                "FolderDataset(folder / '.cache' / 'set').targets",
            ),
            [0, 1],
        ),
    ),
    "data-random-split": (
        partition_case("many parts, with an empty one", [3, 0, 1, 9, 4], [3, 0, 1, 9, 4]),
        partition_case("a single part", [6], [6]),
        partition_case("fractions that do not come out even", [0.34, 0.33, 0.33], [4, 4, 3]),
        cases.holds(
            "any samples can end up together",
            "parts = [random_split(range(5), [3, 2])[1] for _ in range(250)]\n"
            "len({frozenset(map(int, part.indices)) for part in parts})",
            lambda got: got == 10,
            "every choice of samples is possible",
        ),
    ),
    "data-compose": (
        letters_case("a longer chain", "pqrstu"),
        letters_case("one transform", "z"),
        cases.value(
            "results that are zero, None or a tuple",
            "Compose([len, str])([]), Compose([{}.get, repr])(1), Compose([tuple, len])([5, 6])",
            ("0", "None", 2),
        ),
    ),
    "data-random-sampler": (
        rounds_case("a dataset of one sample", 1, 1),
        rounds_case("a whole number of rounds", 15, 45),
        rounds_case("one index more than a round", 9, 10),
        replacement_case("many draws with replacement", 6, 200),
        anew_case(
            "a new order in each epoch, from a generator",
            "sampler = RandomSampler(range(25), generator=torch.Generator().manual_seed(3))",
            "sampler",
        ),
        anew_case(
            "new draws in each epoch, with replacement",
            "sampler = RandomSampler(range(25), replacement=True)",
            "sampler",
        ),
        generator_case(
            "the generator decides every round",
            "RandomSampler(range(12), num_samples=35, generator=generator)",
        ),
        cases.holds(
            "every order is possible, and a short draw can reach every index",
            "orders = {tuple(map(int, RandomSampler(range(3)))) for _ in range(150)}\n"
            "firsts = {int(*RandomSampler(range(5), num_samples=1)) for _ in range(150)}\n"
            "len(orders), len(firsts)",
            lambda got: got == (6, 5),
            "every order and every index appears",
        ),
    ),
    "data-batch-sampler": (
        batches_case("several indices are left over", [4, 4, 0, 8, 1, 6, 2, 2, 9, 5, 3], 4),
        batches_case("only index 0 is left over", [2, 1, 3, 0], 3),
        batches_case("batches of one", [3, 0, 8], 1),
        batches_case("no indices", [], 2),
        length_case("the number of batches, for other sizes", [6, 7, 8, 13, 14, 15, 700], 7),
        length_case("the number of batches of one", [0, 1, 9], 1),
    ),
    "data-collate": (
        cases.value(
            "a batch of one sample",
            "join_samples([(x, 0.3, 2**60 + 1, [np.float32(2)])])",
            lambda x: [
                x[None],
                np.array([0.3]),
                np.array([2**60 + 1], np.int64),
                [np.array([2], np.float32)],
            ],
            x=cases.integers(1, 2, low=0, high=9, dtype=np.uint8),
        ),
        cases.value(
            "a tuple of tensors with no dimensions",
            "join_samples((a, b, c))",
            lambda a, b, c: np.stack([a, b, c]),
            a=cases.normal(),
            b=cases.normal(),
            c=cases.normal(),
        ),
        cases.value(
            "a mapping that is not a dict",
            "from types import MappingProxyType\n"
            "join_samples([MappingProxyType({7: (n, n > 4)}) for n in (4, 5)])",
            {7: [np.array([4, 5], np.int64), np.array([False, True])]},
            mistakes={KIND_MISSING: TYPE_ERROR},
        ),
        cases.raises(
            "tensors of different shapes",
            "join_samples([torch.ones(2), torch.ones(1)])",
            RuntimeError,
        ),
        cases.raises(
            "an object that only looks like a list", "join_samples([Subset([1], [0])])", TypeError
        ),
        cases.gradient(
            "gradients of matrices inside dicts",
            "join_samples([{'x': a}, {'x': b}])['x']",
            lambda a, b: np.stack([a, b]),
            a=cases.normal(3, 2),
            b=cases.normal(3, 2),
        ),
    ),
    "data-loader": (
        words_case("batches of many sizes", "pqrstuv", [[6, 5], [0], [1, 1, 4, 2], [3, 6]]),
        cases.value("no batches", "list(load_batches([1, 2], [], sum))", []),
        cases.value(
            "a repeated index is read again",
            """
            class Changing:
                reads = 0
                def __getitem__(self, index):
                    self.reads += 1
                    return self.reads
            list(load_batches(Changing(), [[0, 0], [0]], lambda samples: samples))
            """,
            [[1, 2], [3]],
        ),
        mean_loss_case("gradients over an epoch with a short last batch", 11, 4),
    ),
    "data-statistics": (
        statistics_case("the mean of many batches", "mean", 13, 4),
        statistics_case("the variance of many batches", "variance", 14, 5),
    ),
    "data-train-epoch": (
        weights_case("many steps", Epoch(11, 3)),
        loss_case("the mean loss of many batches", Epoch(14, 4, factor=2)),
        weights_case("every option", Epoch(7, 2, max_norm=0.2, halving=True, two_inputs=True)),
    ),
    "data-evaluate": (
        score_case("the loss of many batches", "loss", "-++-+++-+++-+-", 4, factor=2),
        score_case("the accuracy of many batches", "accuracy", "+--+++-++++--", 5),
    ),
    "data-make-sets": (
        every_rule_case("many samples and copies", 20, 7, 3),
        every_rule_case("most samples are held out", 9, 7, 1),
    ),
    "data-fit": (
        stopping_case("a long run", [9.0, 8.0, 8.5, 8.2, 7.0, 7.5, 7.0, 7.1, 6.0, 5.0], 3),
        stopping_case("no patience to spare", [0.5, 0.7, 0.1, 0.05], 1),
        curves_case("the lists of a long run", [6.0, 7.0, 5.0, 4.0, 4.5, 4.2, 4.1, 1.0], 3),
    ),
    "data-pad-sequence": (
        padding_case(
            "time first, on the left, in more dimensions",
            False,
            -2.5,
            True,
            a=cases.normal(2, 2, 3),
            b=cases.normal(1, 2, 3),
            c=cases.normal(5, 2, 3),
        ),
        padding_case("a single sequence", True, a=cases.integers(3, low=1, high=9, dtype=np.uint8)),
        padding_case(
            "an empty sequence",
            True,
            9,
            True,
            a=np.zeros((0, 2)),
            b=cases.normal(3, 2),
        ),
        cases.value(
            "an infinite filler, and a tuple of sequences",
            "pad_sequence((a, b), True, -math.inf)",
            lambda a, b: padded([a, b], value=-np.inf),
            mistakes={FILLER_NAN: cases.when(lambda got, **_: np.isnan(got).any())},
            a=cases.normal(3),
            b=cases.normal(1),
        ),
        cases.gradient(
            "gradients with the filler on the left",
            "pad_sequence([a, b, a], padding_value=1.0, padding_side='left')",
            lambda a, b: padded([a, b, a], False, 1.0, True),
            a=cases.normal(2),
            b=cases.normal(4),
        ),
    ),
    "data-pad-collate": (
        pairs_case("a batch of one sample", a=cases.normal(3, 2, 2)),
        pairs_case("equal lengths", a=cases.normal(3, 4), b=cases.normal(3, 4)),
        cases.value(
            "labels with several parts",
            "pad_collate([(torch.ones(2), {'age': 0.5}), (torch.ones(1), {'age': 1.5})])[1:]",
            (np.array([2, 1], np.int64), {"age": np.array([0.5, 1.5])}),
        ),
    ),
}
