import pytest

import autograd_lib
from tests import cupy_double

GPU = "cuda" if autograd_lib.cuda.is_available() else "double"


def _named(name, monkeypatch):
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
