from contextlib import ExitStack

import pytest

import autograd_lib
from autograd_lib import dispatch
from autograd_lib.kernels import ranges
from tests import cupy_double

GPU = "cuda" if autograd_lib.cuda.is_available() else "double"


def pytest_addoption(parser):
    parser.addoption("--share", default="0/1", help="I/N: run every Nth test, from number I on")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    first, step = map(int, config.getoption("share").split("/"))
    items[:] = items[first::step]


def _named(name, monkeypatch):
    ranges._note.cache_clear()  # An error that an earlier test left unread is not this one's.
    if name != "double":
        return name
    cupy_double.install(monkeypatch)
    return "cuda"


@pytest.fixture(params=["cpu", GPU])
def device(request, monkeypatch):
    """The CPU, and then the GPU or, where there is none, the test double of CuPy."""
    return _named(request.param, monkeypatch)


@pytest.fixture(params=[GPU])
def gpu(request, monkeypatch):
    """The second `device` alone."""
    return _named(request.param, monkeypatch)


@pytest.fixture(params=["cpu"] if GPU == "double" else ["cpu", GPU])
def real_device(request):
    """Each device that this machine has, for tests too slow to repeat on the double."""
    return request.param


@pytest.fixture
def use_formulas():
    """Call it to turn every fast path off, until the test ends."""
    with ExitStack() as until_the_end:
        yield lambda: until_the_end.enter_context(dispatch.without_fast_paths())
