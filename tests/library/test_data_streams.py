"""Joined datasets and streams against PyTorch's, and the loader's shortcut against its long way."""

import multiprocessing
from itertools import count, islice

import numpy as np
import pytest

import autograd_lib as ours
from autograd_lib.shortcuts import batches as rows
from autograd_lib.utils import data
from autograd_lib.utils.data import DataLoader, Subset, TensorDataset, default_collate

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
needs_fork = pytest.mark.skipif(
    "fork" not in multiprocessing.get_all_start_methods(), reason="PyTorch's workers need a fork"
)


def stream(module, samples):
    """Worker 0 gets the multiples of 4 and worker 1 the rest, so they end at different times."""
    base, get_worker_info = module.IterableDataset, module.get_worker_info

    class Stream(base):
        def __iter__(self):
            info = get_worker_info()
            return (n for n in samples() if info is None or bool(n % 4) == info.id)

        def __len__(self):
            return len(samples())

    return Stream()


def listed(loader):
    return [batch if isinstance(batch, int) else batch.tolist() for batch in loader]


@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=needs_fork)])
@pytest.mark.parametrize(
    "options", [{"batch_size": 2}, {"batch_size": 2, "drop_last": True}, {"batch_size": None}]
)
def test_streams_match(options, workers):
    def run(module):
        chain = stream(module, lambda: range(7)) + stream(module, lambda: range(20, 24))
        forked = {"num_workers": workers, "multiprocessing_context": "fork"} if workers else {}
        loader = module.DataLoader(chain, **options, **forked)
        return listed(loader), len(loader)

    assert run(data) == run(torch.utils.data)


def test_spawned_persistent_workers_begin_each_epoch_anew():
    options = {"num_workers": 2, "multiprocessing_context": "spawn", "persistent_workers": True}
    loader = DataLoader(stream(data, lambda: range(6)), 2, **options)
    assert listed(loader) == listed(loader) == [[0, 4], [1, 2], [3, 5]]


@pytest.mark.parametrize(("workers", "expected"), [(0, [0, 1, 2]), (2, [0, 1, 4])])
def test_an_endless_stream_can_be_left(workers, expected):
    before = multiprocessing.active_children()
    assert listed(islice(DataLoader(stream(data, count), None, num_workers=workers), 3)) == expected
    assert set(multiprocessing.active_children()) <= set(before)


def test_an_error_in_a_stream_arrives_and_no_sample_is_repeated():
    failing = stream(data, lambda: (4 // n for n in (1, 0)))
    batches = iter(DataLoader(failing, None, num_workers=1))
    assert next(batches) == 4
    with pytest.raises(ZeroDivisionError):
        next(batches)
    assert list(batches) == []


@pytest.mark.parametrize("module", [data, torch.utils.data], ids=["ours", "torch"])
def test_joining_and_its_errors(module):
    joined = module.Subset("abc", [2, 0]) + module.ConcatDataset(["", "de", "", "f"])
    assert [joined[i] for i in range(-5, 5)] == list("cadef" * 2)
    assert (len(joined), joined.cumulative_sizes) == (5, [2, 5])
    with pytest.raises(IndexError):
        joined[5]
    with pytest.raises(ValueError):
        joined[-6]
    with pytest.raises(AssertionError):
        module.ConcatDataset([stream(module, list)])
    with pytest.raises(AssertionError):
        list(module.ChainDataset([joined]))
    for options in [{"shuffle": True}, {"sampler": [0]}, {"batch_sampler": [[0]]}]:
        with pytest.raises(ValueError):
            module.DataLoader(stream(module, list), **options)


def table(device):
    x = ours.arange(60.0, device=device).view(10, 2, 3)
    return TensorDataset(x, x.mT, x[:, 0, 0].long(), x[:, 1] > 20, x[:, :0])


def described(loader):
    return [
        [type(batch), *[(x.tolist(), x.shape, x.stride(), x.dtype, x.device) for x in batch]]
        for batch in loader
    ]


@pytest.mark.parametrize(
    "part",
    [
        lambda whole: whole,
        lambda whole: Subset(whole, [9, -2, 3, 3]),
        lambda whole: Subset(Subset(whole, range(2, 9)), np.array([6, 0, 1, 2])),
        lambda whole: Subset(whole, ours.tensor([4, 1, 7, 0])),
    ],
)
def test_the_shortcut_gives_the_same_batches(part, device, monkeypatch):
    def epoch(**options):
        generator = ours.Generator().manual_seed(0)
        return described(DataLoader(part(table(device)), 3, True, generator=generator, **options))

    expected = epoch(collate_fn=lambda samples: default_collate(samples))
    monkeypatch.setattr(rows, "load_batches", None)
    assert epoch() == expected


def test_the_shortcut_copies_and_checks_its_indices(device):
    dataset = table(device)
    next(iter(DataLoader(dataset, 10)))[0].zero_()
    assert dataset.tensors[0].any()
    for index in (10, -11, 1.5):
        with pytest.raises(IndexError):
            list(DataLoader(dataset, sampler=[index]))


def test_the_shortcut_leaves_subclasses_and_graphs_alone():
    class Doubled(TensorDataset):
        def __getitem__(self, index):
            return (2 * self.tensors[0][index],)

    x = ours.ones(2, requires_grad=True)
    assert next(iter(DataLoader(Subset(Doubled(x.detach()), [1]))))[0].tolist() == [2]
    next(iter(DataLoader(TensorDataset(x))))[0].sum().backward()
    assert x.grad.tolist() == [1, 0]


def test_the_shortcut_stops_when_a_piece_is_swapped(use_formulas, monkeypatch):
    batches = iter(DataLoader(table("cpu"), 2))
    next(batches)
    use_formulas()
    monkeypatch.setattr(rows, "_take_rows", None)
    assert len(list(batches)) == 4
