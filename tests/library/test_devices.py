import subprocess
import sys
from types import SimpleNamespace

import pytest

import autograd_lib as torch
from autograd_lib import devices

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def no_driver():
    raise RuntimeError("cudaErrorInsufficientDriver")


DRIVERLESS = SimpleNamespace(
    cuda=SimpleNamespace(runtime=SimpleNamespace(getDeviceCount=no_driver))
)


@pytest.mark.parametrize(("cupy", "reason"), [(None, "not installed"), (DRIVERLESS, "driver")])
@pytest.mark.parametrize(
    "code",
    [
        "torch.ones(2, device='cuda')",
        "torch.ones(2).to('cuda:0')",
        "torch.randn(2).cuda()",
        "torch.cuda.FloatTensor([1])",
        "torch.cuda.synchronize()",
    ],
)
def test_without_a_gpu_the_error_says_what_is_missing(code, cupy, reason, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(devices, "find_cupy", devices.find_cupy.__wrapped__)
    assert (torch.cuda.is_available(), torch.cuda.device_count()) == (False, 0)
    with pytest.raises(RuntimeError, match=reason):
        eval(code)


def test_work_on_the_cpu_never_looks_for_cupy():
    program = (
        "import autograd_lib as t; t.manual_seed(0); t.set_rng_state(t.get_rng_state());"
        "t.randn(2, requires_grad=True).sum().backward();"
        "assert t.devices.find_cupy.cache_info().misses == 0"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "mps"])
def test_unknown_devices(name):
    with pytest.raises(RuntimeError, match="cuda:N"):
        torch.device(name)


def test_gradients_cross_devices(device):
    x = torch.ones(2, requires_grad=True)
    (x.to(device, torch.float64) * x[0]).sum().backward()
    assert (x.grad.tolist(), x.grad.device, x.grad.dtype) == ([3, 1], x.device, x.dtype)


@needs_gpu
@pytest.mark.parametrize(
    "code", ["a + b", "a.add_(b)", "a @ b", "torch.cat([a, b])", "a[b.long()]", "a.where(b > 0, a)"]
)
def test_devices_do_not_mix(code):
    names = {"torch": torch, "a": torch.ones(2), "b": torch.ones(2, device="cuda")}
    with pytest.raises(RuntimeError, match="cpu"):
        eval(code, names)


@needs_gpu
def test_a_gpu_tensor_says_where_it_is():
    x = torch.cuda.FloatTensor([1])
    assert repr(x) == "tensor([1.], device='cuda:0')"
    with pytest.raises(TypeError, match="cpu"):
        x.numpy()
