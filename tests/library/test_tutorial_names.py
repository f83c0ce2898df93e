"""Settings, import paths and random draws that tutorials use, against PyTorch."""

import sys
from importlib import import_module

import numpy as np
import pytest
import threadpoolctl

import autograd_lib as ours

pytorch = pytest.importorskip("torch")


def test_the_number_of_threads_reaches_numpy():
    if not threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers:
        pytest.skip("this BLAS cannot be controlled")
    with threadpoolctl.threadpool_limits(1):
        for count in (2, 1):
            ours.set_num_threads(count)
            pools = [each for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"]
            assert {each["num_threads"] for each in pools} == {ours.get_num_threads()} == {count}
    for torch in (ours, pytorch):
        with pytest.raises(RuntimeError, match="positive"):
            torch.set_num_threads(0)


def test_threads_that_cannot_be_set_give_a_warning(monkeypatch):
    monkeypatch.setitem(sys.modules, "threadpoolctl", None)
    with pytest.warns(UserWarning, match="no effect: threadpoolctl is not installed") as caught:
        ours.set_num_threads(1)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="number of CPUs"):
        assert ours.get_num_threads() >= 1


def test_the_default_device(device):
    def places(torch):
        torch.set_default_device(device)
        try:
            layer = torch.nn.Linear(2, 2)
            torch.nn.init.orthogonal_(layer.weight)
            made = [torch.ones(1), torch.randn(1), torch.arange(2), torch.tensor([1]), layer.weight]
            made += [torch.as_tensor(np.ones(1)), torch.from_numpy(np.ones(1))]
            made += [torch.ones(1, device="cpu"), torch.ones_like(made[-1])]
            packed = torch.nn.utils.rnn.pack_sequence([torch.ones(2)])
            made += [packed.batch_sizes, torch.nn.utils.rnn.pad_packed_sequence(packed)[1]]
            return [torch.get_default_device().type, *(x.device.type for x in made)]
        finally:
            torch.set_default_device(None)

    assert places(ours) == [device] * 7 + ["cpu"] * 5
    if device == "cpu" or pytorch.cuda.is_available():
        assert places(ours) == places(pytorch)


@pytest.mark.skipif(ours.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_missing_gpu_cannot_be_the_default():
    with pytest.raises(RuntimeError, match="CUDA is not available"):
        ours.set_default_device("cuda")
    assert ours.get_default_device() == ours.device("cpu")


@pytest.mark.parametrize(
    "code", ["Normal(x, x / 2)", "Bernoulli(x)", "Categorical(x)", "Categorical(logits=x[0] * 3)"]
)
def test_draws_have_pytorchs_shape_dtype_and_spread(code, device):
    def draws(torch, place):
        torch.manual_seed(0)
        x = torch.tensor([[0.1, 0.2, 0.7], [0.9, 0.5, 0.1]], device=place, requires_grad=True)
        distribution = eval(code, {**vars(torch.distributions), "x": x})
        return [distribution.sample(shape).cpu().numpy() for shape in [(), (2, 1), (20_000,)]]

    got, expected = draws(ours, device), draws(pytorch, "cpu")
    assert [(x.shape, x.dtype) for x in got] == [(x.shape, x.dtype) for x in expected]
    for statistic in (np.mean, np.std):
        np.testing.assert_allclose(statistic(got[-1], 0), statistic(expected[-1], 0), atol=0.03)


def test_rsample_carries_gradients(device):
    loc, scale = (ours.full((3,), 2.0, device=device, requires_grad=True) for _ in range(2))
    draw = ours.distributions.Normal(loc, scale).rsample()
    draw.sum().backward()
    assert loc.grad.tolist() == [1, 1, 1]
    ours.testing.assert_close(scale.grad, (draw - 2) / 2)


@pytest.mark.parametrize("name", ["Bernoulli", "Categorical"])
def test_a_draw_under_no_grad_leaves_the_entropy_differentiable(name, device):
    def gradient(torch, place):
        x = torch.tensor([0.5, -1.0], device=place, requires_grad=True)
        distribution = getattr(torch.distributions, name)(logits=x)
        with torch.no_grad():
            distribution.sample()
        return torch.autograd.grad(distribution.entropy().sum(), x)[0].tolist()

    assert gradient(ours, device) == pytest.approx(gradient(pytorch, "cpu"), abs=1e-6)


def test_every_layer_is_where_pytorch_keeps_it():
    for name in set(ours.nn.__all__) - {
        "Parameter",
        "UninitializedParameter",
        "functional",
        "init",
        "utils",
    }:
        path = getattr(pytorch.nn, name).__module__.replace("torch", "autograd_lib")
        layer = getattr(ours.nn, name)
        assert getattr(import_module(path), name) is getattr(ours.nn.modules, name) is layer


@pytest.mark.parametrize("library", ["autograd_lib", "torch"])
def test_the_private_names_that_programs_import(library):
    names = {}
    exec(f"from {library}.nn.modules.utils import _pair, _single", names)
    exec(f"from {library}.nn.modules.loss import _Loss, MSELoss", names)
    exec(f"import {library}.nn.modules.batchnorm as norms", names)
    assert eval("_pair(3), _pair([1, 2]), _single(1)", names) == ((3, 3), (1, 2), (1,))
    assert eval(
        "issubclass(MSELoss, _Loss), norms._BatchNorm in norms.BatchNorm2d.mro()", names
    ) == (True, True)


@pytest.mark.parametrize("torch", [ours, pytorch], ids=["ours", "pytorch"])
def test_once_differentiable(torch, device):
    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, factor):
            ctx.factor = factor
            return x * factor

        @staticmethod
        @torch.autograd.function.once_differentiable
        def backward(ctx, grad):
            assert not torch.is_grad_enabled()
            return grad * ctx.factor, None

    x = torch.ones(2, device=device if torch is ours else "cpu", requires_grad=True)
    for create_graph in (False, True):
        (grad,) = torch.autograd.grad((Scale.apply(x, 3) ** 2).sum(), x, create_graph=create_graph)
        assert (grad.tolist(), grad.requires_grad) == ([18, 18], create_graph)
    with pytest.raises(RuntimeError, match="differentiate twice"):
        grad.sum().backward()


@pytest.mark.parametrize(
    "path",
    [
        "compile",
        "ones(1).to_sparse",
        "nn.Conv3d",
        "nn.functional.grid_sample",
        "nn.init.dirac_",
        "optim.LBFGS",
        "linalg.svd",
        "cuda.amp",
        "optim.lr_scheduler.CyclicLR",
        "distributions.Beta",
        "utils.data.DistributedSampler",
        "nn.modules.conv.Conv3d",
    ],
)
def test_a_name_that_is_missing_points_to_the_api_page(path):
    assert eval(f"torch.{path}", {"torch": pytorch})
    with pytest.raises(AttributeError, match=r"does not support it: docs/api\.md"):
        eval(f"torch.{path}", {"torch": ours})
