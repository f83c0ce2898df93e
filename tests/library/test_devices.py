import copy
import io
import multiprocessing
import pickle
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
        x.sum().item()  # On a GPU the error may wait until a number is read.
    assert x.shape == x.cpu().shape  # It comes once.
    with (
        torch.autograd.detect_anomaly(),
        pytest.raises((IndexError, RuntimeError), match=r"out of bounds|Class values"),
    ):
        exec(code, {"nn": nn, "x": x, "i": i})


@pytest.mark.parametrize(
    "code",
    [
        "y.cpu()",
        "y.tolist()",
        "repr(y)",
        "bool(y)",
        "torch.equal(y, y)",
        "torch.allclose(y, y)",
        "torch.tensor(y, device='cpu')",
        "torch.zeros(1).copy_(y)",
        "pickle.dumps(y)",
        "torch.save(y, io.BytesIO())",
        "torch.cuda.synchronize()",
    ],
)
def test_no_way_of_reading_gives_a_wrapped_result(code, gpu):
    y = torch.ones(3, device=gpu)[torch.tensor([7], device=gpu)]
    with pytest.raises(IndexError, match="index 7 is out of bounds for a dimension of size 3"):
        eval(code, {"torch": torch, "y": y, "pickle": pickle, "io": io})


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_noise_has_its_distribution_and_follows_the_seed(dtype, device):
    x = torch.zeros(100, 200, dtype=dtype, device=device)
    torch.manual_seed(0)
    even, other, normal = torch.rand_like(x), torch.rand_like(x), torch.randn_like(x)
    assert (even.shape, even.dtype, even.device) == (x.shape, x.dtype, x.device)
    assert 0 <= even.min() < even.max() < 1
    below = [(even < 0.1), (even < 0.7), (even < other), (even[1:] < even[:-1]), (normal < 1)]
    shares = [each.float().mean().item() for each in below]
    assert shares == pytest.approx([0.1, 0.7, 0.5, 0.5, 0.841], abs=0.015)
    assert [normal.mean().item(), normal.std().item()] == pytest.approx([0, 1], abs=0.03)
    torch.manual_seed(0)
    assert torch.equal(torch.rand_like(x), even)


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
