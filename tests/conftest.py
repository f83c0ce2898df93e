import pytest

import autograd_lib


@pytest.fixture(params=["cpu", "cuda"] if autograd_lib.cuda.is_available() else ["cpu"])
def device(request):
    """Each device that this machine has."""
    return request.param
