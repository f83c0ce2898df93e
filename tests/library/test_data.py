"""Datasets, samplers, collating and the loader in one process, against PyTorch where it fits."""

import inspect
from collections import Counter, namedtuple

import numpy as np
import pytest

import autograd_lib as lib
from autograd_lib.nn.utils.rnn import pad_sequence
from autograd_lib.utils import data

Point = namedtuple("Point", "x y")


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def describe(value):
    """Plain Python that is equal for both libraries exactly when their results agree."""
    if type(value).__name__ == "Tensor":
        return "tensor", str(value.dtype).rpartition(".")[2], tuple(value.shape), value.tolist()
    if isinstance(value, dict):
        return {key: describe(part) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return type(value).__name__, [describe(part) for part in value]
    return value


def outcome(program, library):
    try:
        return describe(program(library))
    except Exception as error:
        return type(error)


def epoch(library, size=7, **options):
    dataset = library.utils.data.TensorDataset(library.arange(size * 2).view(size, 2))
    loader = library.utils.data.DataLoader(dataset, **options)
    return len(loader), len(iter(loader)), loader.batch_size, list(loader), list(loader)


@pytest.mark.parametrize(
    "name",
    [
        "DataLoader",
        "RandomSampler",
        "BatchSampler",
        "SubsetRandomSampler",
        "WeightedRandomSampler",
        "Subset",
    ],
)
def test_signatures(torch, name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(cls.__init__).parameters.values()]
        for cls in (getattr(data, name), getattr(torch.utils.data, name))
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch_size": 3},
        {"batch_size": 7},
        {"batch_size": 9, "drop_last": True},
        {"batch_size": 2, "drop_last": True},
        {"batch_size": None},
        {"batch_size": None, "collate_fn": len},
        {"batch_size": 2, "sampler": [5, 5, 1]},
        {"batch_size": None, "sampler": [[5, 5], [1]]},
        {"batch_sampler": [[3], [0, 6]]},
        {"batch_size": 4, "collate_fn": len},
        {"size": 0},
        {"size": 0, "shuffle": True},
        {"batch_size": 0},
        {"batch_size": 2.0},
        {"batch_size": True},
        {"batch_size": None, "drop_last": True},
        {"drop_last": "yes"},
        {"sampler": [0], "shuffle": True},
        {"sampler": [7]},
        {"batch_sampler": [[0]], "batch_size": 2},
        {"batch_sampler": [[0]], "drop_last": True},
        {"num_workers": -1},
        {"timeout": -1},
        {"prefetch_factor": 2},
        {"persistent_workers": True},
        {"multiprocessing_context": "spawn"},
        {"num_workers": 1, "multiprocessing_context": "knife"},
        {"num_workers": 1, "multiprocessing_context": 3},
    ],
    ids=str,
)
def test_loader_options(torch, options):
    def program(library):
        return epoch(library, **options)

    assert outcome(program, lib) == outcome(program, torch)


@pytest.mark.parametrize("function", ["default_collate", "default_convert"])
@pytest.mark.parametrize(
    "make",
    [
        lambda t: [1, 2],
        lambda t: [0.1, 2.0],
        lambda t: [True, False],
        lambda t: [1, 2.5],
        lambda t: ["a", "bc"],
        lambda t: [np.str_("a"), np.str_("b")],
        lambda t: [b"a", b"bc"],
        lambda t: [np.float32(1), np.float32(2)],
        lambda t: [np.ones((2, 1), np.uint8), np.zeros((2, 1), np.uint8)],
        lambda t: [t.tensor(1.5), t.tensor(2.5)],
        lambda t: [(t.ones(2), 1, "a"), (t.zeros(2), 2, "b")],
        lambda t: [
            {"a": [1, (2.0, np.ones(1))], "b": "x"},
            {"b": "y", "a": [3, (4.0, np.ones(1))]},
        ],
        lambda t: [Point(1, np.ones(2)), Point(2, np.zeros(2))],
        lambda t: [(), ()],
        lambda t: [t.ones(2), t.ones(3)],
        lambda t: [(1, 2), (1,)],
        lambda t: [{"a": 1}, {"b": 1}],
        lambda t: [None, None],
        lambda t: [],
    ],
)
def test_collate(torch, function, make):
    def program(library):
        return getattr(library.utils.data, function)(make(library))

    assert outcome(program, lib) == outcome(program, torch)


@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("side", ["left", "right", "top"])
@pytest.mark.parametrize(("rest", "dtype"), [((), "int64"), ((2, 3), "float32")])
def test_pad_sequence(torch, batch_first, side, rest, dtype):
    rng = np.random.default_rng(0)
    arrays = [rng.uniform(1, 9, (length, *rest)).astype(dtype) for length in (2, 0, 4, 1)]

    def program(library):
        sequences = [library.from_numpy(array) for array in arrays]
        return library.nn.utils.rnn.pad_sequence(sequences, batch_first, -1.0, side)

    assert outcome(program, lib) == outcome(program, torch)


def test_any_sequence_is_collated_by_position():
    assert [part.tolist() for part in data.default_collate([range(2), range(5, 7)])] == [
        [0, 5],
        [1, 6],
    ]


def test_padding_passes_gradients_back():
    short, long = lib.ones(1, requires_grad=True), lib.ones(2, requires_grad=True)
    pad_sequence([short, long]).backward(lib.tensor([[1.0, 2.0], [3.0, 4.0]]))
    assert (short.grad.tolist(), long.grad.tolist()) == ([1], [2, 4])


def test_pad_collate(device):
    short, long = lib.tensor([5], device=device), lib.tensor([6, 7], device=device)
    batch = data.pad_collate([(short, 1), (long, 0)])
    assert batch[0].device == short.device
    assert [part.tolist() for part in batch] == [[[5, 0], [6, 7]], [1, 2], [1, 0]]


@pytest.mark.filterwarnings("ignore:Length of split")
@pytest.mark.parametrize(
    "lengths", [[7, 4], [0, 11], [0.8, 0.2], [0.3, 0.3, 0.4], [0.99, 0.01], [1], [5, 5], [0.5, 0.4]]
)
def test_split_sizes(torch, lengths):
    def program(library):
        parts = library.utils.data.random_split(range(11), lengths)
        return [len(part) for part in parts], sorted(sample for part in parts for sample in part)

    assert outcome(program, lib) == outcome(program, torch)


def test_negative_split_is_refused():
    with pytest.raises(ValueError, match="negative"):
        data.random_split(range(4), [5, -1])


@pytest.mark.parametrize(
    "draw",
    [
        lambda g: data.random_split(range(30), [20, 10], g)[0].indices,
        lambda g: list(data.RandomSampler(range(30), generator=g)),
        lambda g: list(data.RandomSampler(range(30), replacement=True, generator=g)),
        lambda g: list(data.SubsetRandomSampler(range(10, 40), g)),
        lambda g: list(data.WeightedRandomSampler([1, 2, 3], 30, generator=g)),
        lambda g: [int(x) for x in data.DataLoader(range(30), shuffle=True, generator=g)],
    ],
)
def test_seeds_decide_every_draw(draw):
    lib.manual_seed(0)
    first, second = draw(None), draw(None)
    lib.manual_seed(0)
    assert draw(lib.Generator().manual_seed(5)) == draw(lib.Generator().manual_seed(5))
    assert draw(None) == first != second


def test_random_samplers_draw_what_they_should():
    lib.manual_seed(0)
    assert Counter(data.RandomSampler(range(3), num_samples=6)) == {0: 2, 1: 2, 2: 2}
    assert sorted(data.SubsetRandomSampler([9, 4, 6])) == [4, 6, 9]
    assert sorted(data.WeightedRandomSampler([1, 0, 9], 2, replacement=False)) == [0, 2]
    counts = Counter(data.WeightedRandomSampler(lib.tensor([1.0, 0.0, 3.0]), 4000))
    assert counts[1] == 0 and 2850 < counts[2] < 3150
    with pytest.raises(RuntimeError, match="negative"):
        list(data.WeightedRandomSampler([1, -1], 1))


def test_options_without_effect_are_not_silent():
    with pytest.warns(UserWarning, match="pin_memory"):
        loader = data.DataLoader(range(3), pin_memory=True)
    with pytest.raises(ValueError, match="batch_size"):
        loader.batch_size = 2
    with pytest.raises(ValueError, match="timeout"):
        data.DataLoader(range(3), timeout=1)
    with pytest.raises(TypeError, match="__getitem__"):
        data.DataLoader(iter(range(3)))


def test_an_epoch_goes_on_after_a_failed_batch():
    batches = iter(data.DataLoader([1, None, 3]))
    assert next(batches).item() == 1
    with pytest.raises(TypeError):
        next(batches)
    assert [batch.item() for batch in batches] == [3]
