import copy
import multiprocessing
import subprocess
import sys
from types import SimpleNamespace

import pytest

import autograd_lib as torch
from autograd_lib import devices, nn
from autograd_lib.utils.data import DataLoader, IterableDataset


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


@pytest.mark.parametrize(
    "code",
    [
        "a + b",
        "a.add_(b)",
        "b.mul_(a)",
        "a < b",
        "a @ b",
        "a[b.long()]",
        "a.where(b > 0, a)",
        "b.masked_fill(a > 0, 0)",
        "b.gather(0, a.long())",
        "b.clamp(min=a)",
        "b.lerp(a, 0.5)",
        "b.addcmul_(a, a)",
        "torch.cat([a, b])",
        "torch.stack([b, a])",
        "torch.einsum('i,i', a, b)",
        "b.requires_grad_().clone().backward(a)",
        "nn.Linear(2, 2)(b)",
        "nn.Linear(2, 2).to(b.device)(a[None])",
        "nn.Conv1d(1, 1, 1)(b[None, None])",
        "nn.BatchNorm1d(1)(b[:, None])",
        "nn.LayerNorm(2)(b)",
        "nn.GroupNorm(1, 1)(b[None, None])",
        "nn.Embedding(2, 2).to(b.device)(a.long())",
        "nn.LSTM(2, 2)(b[None])",
        "nn.GRU(2, 2).to(b.device)(b[None], a[None])",
        "nn.MSELoss()(a, b)",
        "nn.BCEWithLogitsLoss()(b, a)",
        "nn.CrossEntropyLoss()(b.expand(2, 2), a.long())",
        "nn.CrossEntropyLoss(a)(b.expand(2, 2), b.long())",
    ],
)
def test_devices_do_not_mix(code, gpu):
    names = {"torch": torch, "nn": nn, "a": torch.ones(2), "b": torch.ones(2, device="cuda")}
    with pytest.raises(RuntimeError, match="cpu"):
        eval(code, names)


def test_a_gpu_tensor_says_where_it_is(gpu):
    x = torch.cuda.FloatTensor([1])
    assert repr(x) == "tensor([1.], device='cuda:0')"
    with pytest.raises(TypeError, match="cpu"):
        x.numpy()


@pytest.mark.parametrize("outside", [3, -4])
@pytest.mark.parametrize(
    "code",
    [
        "x[i]",
        "x[:, i]",
        "x[i.cpu()]",
        "x[i.tolist()]",
        "x[i] = 0",
        "x.index_put((i,), x[0], accumulate=True)",
        "x.index_select(0, i)",
        "x.index_add(0, i, x[:2])",
        "x.index_fill(0, i, 0)",
        "x.gather(1, i[None])",
        "x.scatter(1, i[None], 0)",
        "x.take_along_dim(i[None], 1)",
        "x[0].take(i)",
        "nn.functional.embedding(i, x)",
        "nn.functional.one_hot(i, 3)",
        "nn.functional.cross_entropy(x[:2], i)",
    ],
)
def test_an_index_out_of_range_never_wraps(code, outside, gpu):
    x, i = torch.ones(3, 3, device=gpu), torch.tensor([0, outside], device=gpu)
    with pytest.raises((IndexError, RuntimeError), match=r"out of bounds|Class values"):
        exec(code, {"nn": nn, "x": x, "i": i})


@pytest.mark.parametrize("to_gpu", [True, False])
def test_training_resumes_on_the_other_device(to_gpu, gpu, tmp_path):
    def step(model, optimizer, place):
        optimizer.zero_grad()
        model(x.to(place))[0].square().sum().backward()
        optimizer.step()

    torch.manual_seed(0)
    here, there = ("cpu", gpu) if to_gpu else (gpu, "cpu")
    x = torch.randn(4, 2)
    model = nn.Sequential(nn.BatchNorm1d(2), nn.Linear(2, 2)).to(here)
    moved = copy.deepcopy(model).to(there)
    optimizer, resumed = (torch.optim.Adam(m.parameters(), 0.1) for m in (model, moved))
    step(model, optimizer, here)
    torch.save([model.state_dict(), optimizer.state_dict()], tmp_path / "saved.pt")
    for owner, state in zip((moved, resumed), torch.load(tmp_path / "saved.pt"), strict=True):
        owner.load_state_dict(state)
    step(model, optimizer, here)
    step(moved, resumed, there)
    for name, value in moved.state_dict().items():
        assert value.device.type == there
        assert torch.allclose(value.cpu(), model.state_dict()[name].cpu(), atol=1e-5)


def test_workers_are_not_forked_once_the_gpu_is_in_use(gpu):
    class HowStarted(IterableDataset):
        def __iter__(self):
            yield type(multiprocessing.current_process()).__name__

    torch.ones(1, device=gpu)
    assert list(DataLoader(HowStarted(), None, num_workers=1)) == ["SpawnProcess"]
