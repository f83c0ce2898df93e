"""Real worker processes. Datasets are local classes, which a spawned worker cannot import."""

import multiprocessing
import os
import random
import subprocess
import sys
import threading
import time
import types
from functools import partial
from textwrap import dedent

import numpy as np
import pytest

import autograd_lib as lib
from autograd_lib import dispatch
from autograd_lib.utils.data import DataLoader, TensorDataset, get_worker_info
from graders import catalog, live
from graders.answer import stub

METHODS = [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]
every_method = pytest.mark.parametrize("method", METHODS)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


@pytest.fixture(autouse=True)
def no_process_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


def load(sample, size=6, method=None, **options):
    class Computed:
        def __len__(self):
            return size

        def __getitem__(self, index):
            return sample(index)

    return DataLoader(Computed(), num_workers=2, multiprocessing_context=method, **options)


def values(batches):
    return [batch.item() for batch in batches]


def run_python(code):
    command = [sys.executable, "-c", dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


@every_method
def test_workers_give_the_batches_of_the_main_process(method):
    # Both the lists of indices and the batches are larger than a pipe's buffer.
    def epoch(dataset, batch_size, **options):
        lib.manual_seed(0)
        return [batch.numpy() for batch in DataLoader(dataset, batch_size, True, **options)]

    options = {"num_workers": 2, "multiprocessing_context": method}
    found = epoch(range(200_000), 30_000, **options)
    assert np.array_equal(np.concatenate(found), np.concatenate(epoch(range(200_000), 30_000)))

    pairs = TensorDataset(lib.arange(5.0), lib.arange(5))
    x, y = list(DataLoader(pairs, 3, **options))[1]
    assert (x.tolist(), x.dtype, y.mul_(2).tolist()) == ([3, 4], lib.float32, [6, 8])


def test_order_is_kept_unless_it_is_given_up(tmp_path):
    assert values(load(lambda i: time.sleep(0.1 * (i == 0)) or i)) == list(range(6))

    def first_waits(index):
        while index == 0 and not (tmp_path / "go").exists():
            time.sleep(0.01)
        return index

    batches = iter(load(first_waits, in_order=False, timeout=30))
    assert next(batches).item() == 1
    (tmp_path / "go").touch()
    assert sorted(values(batches)) == [0, 2, 3, 4, 5]


@every_method
def test_seeds_differ_by_worker_and_epoch_and_follow_manual_seed(method):
    def draws(index):
        return lib.rand(1).item(), np.random.rand(), random.random()

    loader = load(draws, 2, method, batch_size=None)
    lib.manual_seed(0)
    first, second = list(loader), list(loader)
    assert len(np.unique([first, second])) == 12
    lib.manual_seed(0)
    assert list(loader) == first


def test_worker_info_and_init_function():
    def describe(index):
        info = get_worker_info()
        return info.id, info.num_workers, info.dataset.mark

    def mark(worker):
        get_worker_info().dataset.mark = worker + 10

    found = list(load(describe, 3, batch_size=None, worker_init_fn=mark))
    assert found == [[0, 2, 10], [1, 2, 11], [0, 2, 10]]
    assert get_worker_info() is None


@every_method
def test_an_exception_arrives_in_its_turn_and_the_epoch_can_go_on(method):
    batches = iter(load(lambda i: 6 // (i - 1), 4, method))
    assert next(batches).item() == -6
    with pytest.raises(ZeroDivisionError, match=r"(?s)worker process 1.*6 // \(i - 1\)"):
        next(batches)
    assert not multiprocessing.active_children()
    assert values(batches) == [6, 3]


def test_awkward_failures_are_reported():
    class Awkward(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} and {second}")

    def fail(index):
        raise Awkward("this", "that")

    with pytest.raises(RuntimeError, match="this and that"):
        list(load(fail))
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(load(lambda i: next(iter(()))))
    with pytest.raises(TypeError, match="pickle"):
        list(load(lambda i: threading.Lock(), batch_size=None))
    with pytest.raises(KeyError, match="worker process 0"):
        list(load(int, worker_init_fn={}.__getitem__))


@every_method
def test_a_dead_worker_is_noticed(method):
    with pytest.raises(RuntimeError, match=r"worker 1 .* exited unexpectedly with code 7"):
        list(load(lambda i: os._exit(7) if i == 1 else i, method=method))


def test_a_stuck_worker_times_out_and_is_ended():
    with pytest.raises(RuntimeError, match="timed out"):
        list(load(lambda i: time.sleep(600), timeout=0.1))


def test_leaving_a_loop_ends_its_workers():
    for _ in load(int, 1000):
        assert len(multiprocessing.active_children()) == 2
        break
    assert not multiprocessing.active_children()


def test_prefetching_is_bounded():
    jobs = iter([index] for index in range(100))
    next(iter(load(int, 100, batch_sampler=jobs, prefetch_factor=3)))
    assert next(jobs) == [7]


def test_persistent_workers_last_as_long_as_their_loader():
    loader = load(lambda i: (os.getpid(), i), batch_size=None, persistent_workers=True)
    assert list(loader) == list(loader)
    next(iter(loader))
    assert [(a[1], b[1]) for a, b in zip(loader, loader, strict=True)] == [(i, i) for i in range(6)]
    assert len(multiprocessing.active_children()) == 2
    del loader


def test_spawn_is_used_after_cupy_and_runs_the_setup_before_unpickling(monkeypatch):
    class SeesSetup:
        def __reduce__(self):
            return eval, ("[__import__('os').environ['SWAPPED']]",)

        def __len__(self):
            return 1

        def __getitem__(self, index):
            return "forked"

    monkeypatch.setitem(sys.modules, "cupy", types.ModuleType("cupy"))
    step = partial(exec, "import os; os.environ['SWAPPED'] = 'yes'")
    monkeypatch.setitem(dispatch.worker_setup, "test", step)
    assert list(DataLoader(SeesSetup(), num_workers=1)) == [["yes"]]


@every_method
def test_workers_run_the_students_pieces(method):
    answer = "def load_batches(dataset, batch_sampler, collate_fn):\n    yield 'mine'"
    piece = catalog.piece("data-loader")
    with live.only([]):
        live.install_source(piece, answer)
        assert list(load(int, 2, method)) == ["mine", "mine"]
        live.install(stub(piece))
        with pytest.raises(Exception, match="data-loader"):
            list(load(int, 2, method))


def test_a_dataset_that_cannot_be_sent_is_explained():
    lock = threading.Lock()
    with pytest.raises(RuntimeError, match="cannot send the dataset"):
        list(load(lambda i: lock.locked(), method="spawn"))


# As in a notebook, `python -c` has a __main__ that no other process can import.
NOTEBOOK = """
    from collections import namedtuple
    from autograd_lib.utils.data import DataLoader
    Pair = namedtuple("Pair", "x y")
    class Pairs:
        def __len__(self): return 2
        def __getitem__(self, i): return Pair(i, -i)
    [batch] = DataLoader(Pairs(), 2, num_workers=1, multiprocessing_context="spawn")
    print(type(batch) is Pair, batch.y.tolist())
"""


def test_a_notebook_class_reaches_a_spawned_worker_and_comes_back():
    finished = run_python(NOTEBOOK)
    assert (finished.stdout.strip(), finished.stderr) == ("True [0, -1]", "")


def test_without_cloudpickle_the_error_says_to_install_it():
    finished = run_python("\n    import sys; sys.modules['cloudpickle'] = None" + NOTEBOOK)
    assert "pip install cloudpickle" in finished.stderr


@every_method
@pytest.mark.parametrize("ending", ["os._exit(0)", "pass"])
def test_workers_end_with_the_main_process(method, ending):
    # Workers inherit the captured output, so this returns only when all of them have ended.
    finished = run_python(f"""
        import os, time
        from autograd_lib.utils.data import DataLoader
        batches = iter(DataLoader(
            [0, 100, 100], None, num_workers=2, collate_fn=time.sleep,
            multiprocessing_context={method!r},
        ))
        print(next(batches), flush=True)
        {ending}
    """)
    assert (finished.stdout.strip(), finished.stderr) == ("None", "")
