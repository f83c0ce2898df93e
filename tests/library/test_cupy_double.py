"""The double is as strict as CuPy, and is there only for the tests that ask for it."""

import sys

import numpy as np
import pytest

import autograd_lib as torch
from tests import cupy_double
from tests.cupy_double import cupy, transfers


def run(code):
    names = {"np": np, "cupy": cupy, "host": np.ones(3), "x": cupy.arange(3.0)}
    transfers.clear()
    exec(code, names)
    return names["x"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("x + host", TypeError),
        ("host * x", TypeError),
        ("host += x", TypeError),
        ("x + np.array(1.0)", TypeError),
        ("cupy.exp(host)", TypeError),
        ("cupy.exp([1.0])", TypeError),
        ("cupy.concatenate([x, host])", TypeError),
        ("np.asarray(x)", TypeError),
        ("host[x.astype(int)]", TypeError),
        ("range(x.argmax())", TypeError),
        ("x[:] = host", ValueError),
        ("x.sum(where=x > 0)", TypeError),
        ("cupy.max(x, initial=0)", TypeError),
        ("cupy.add(x, x, where=x > 0)", TypeError),
        ("cupy.clip(x, 0)", TypeError),
        ("cupy.add.at(x.astype('int64'), [0], 1)", TypeError),
        ("cupy.errstate", AttributeError),
        ("cupy.vecdot", AttributeError),
        ("cupy.matrix_transpose", AttributeError),
        ("cupy.random.default_rng(0).permutation", AttributeError),
        ("x.flags.writeable", AttributeError),
        ("x.ctypes", AttributeError),
    ],
)
def test_it_refuses_what_cupy_does(code, error):
    with pytest.raises(error):
        run(code)


@pytest.mark.parametrize(
    ("code", "values", "copies"),
    [
        ("x = (np.exp(x * 0) + x).sum()", 6, []),
        ("x = x[cupy.arange(3, 5)]", [0, 1], []),
        ("x[cupy.zeros(2, int)] = x[1:]", [1, 1, 2], []),
        ("x = x[x > 1]", [2], ["download: mask"]),
        ("x += float(x.max())", [2, 3, 4], ["download: float"]),
        ("x = cupy.asarray(x.get())", [0, 1, 2], ["download: get", "upload: ndarray"]),
    ],
)
def test_results_and_transfers(code, values, copies):
    x = run(code)
    assert (type(x), transfers) == (cupy.ndarray, copies)
    assert x.tolist() == values


def test_it_leaves_nothing_behind():
    before = torch.cuda.is_available(), sys.modules.get("cupy")
    with pytest.MonkeyPatch.context() as monkeypatch:
        cupy_double.install(monkeypatch)
        assert torch.ones(1, device="cuda").xp is cupy
    assert (torch.cuda.is_available(), sys.modules.get("cupy")) == before
    assert before[1] is not cupy
