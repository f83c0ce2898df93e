"""Learning-rate schedules and gradient clipping against PyTorch's."""

import math

import numpy as np
import pytest

import autograd_lib as ours

torch = pytest.importorskip("torch")

SCHEDULES = [
    ("StepLR", {"step_size": 3}),
    ("StepLR", {"step_size": 2, "gamma": 0.5}),
    ("ExponentialLR", {"gamma": 0.9}),
    ("CosineAnnealingLR", {"T_max": 5}),
    ("CosineAnnealingLR", {"T_max": 4, "eta_min": 0.01}),
    ("LambdaLR", {"lr_lambda": lambda epoch: 1 / (1 + epoch)}),
    ("LambdaLR", {"lr_lambda": [lambda epoch: 0.5**epoch, lambda epoch: epoch / 10]}),
]
each_schedule = pytest.mark.parametrize(("name", "options"), SCHEDULES)


def make(lib, name, options):
    groups = [{"params": lib.ones(1, requires_grad=True), "lr": lr} for lr in (0.5, 0.1)]
    optimizer = lib.optim.SGD(groups)
    return optimizer, getattr(lib.optim.lr_scheduler, name)(optimizer, **options)


def rates(optimizer, schedules, epochs):
    seen = []
    for _ in range(epochs):
        seen.append([group["lr"] for group in optimizer.param_groups])
        optimizer.step()
        for schedule in schedules:
            schedule.step()
    return [*seen, schedules[-1].get_last_lr()]


@each_schedule
@pytest.mark.parametrize("use", ["alone", "chained", "from last_epoch"])
def test_rates_match(name, options, use):
    def run(lib):
        optimizer, schedule = make(lib, name, options)
        schedules = [schedule]
        if use == "chained":
            schedules.append(lib.optim.lr_scheduler.ExponentialLR(optimizer, 0.8))
        if use == "from last_epoch":
            rates(optimizer, schedules, 3)
            schedules = [type(schedule)(optimizer, **options, last_epoch=2)]
        return rates(optimizer, schedules, 14)

    np.testing.assert_allclose(run(ours), run(torch), rtol=1e-10, atol=1e-15)


@each_schedule
def test_a_saved_schedule_goes_on_exactly(name, options, tmp_path):
    optimizer, schedule = make(ours, name, options)
    rates(optimizer, [schedule], 3)
    ours.save([optimizer.state_dict(), schedule.state_dict()], tmp_path / "run.pt")
    twins = make(ours, name, options)
    for twin, state in zip(twins, ours.load(tmp_path / "run.pt"), strict=True):
        twin.load_state_dict(state)
    assert rates(twins[0], twins[1:], 6) == rates(optimizer, [schedule], 6)


def test_bad_schedules_are_refused():
    schedules = ours.optim.lr_scheduler
    optimizer = ours.optim.SGD([ours.ones(1, requires_grad=True)])
    with pytest.raises(TypeError, match="not an Optimizer"):
        schedules.StepLR([], 1)
    with pytest.raises(KeyError, match="initial_lr"):
        schedules.StepLR(optimizer, 1, last_epoch=3)
    with pytest.raises(ValueError, match="lr_lambdas"):
        schedules.LambdaLR(optimizer, [abs, abs])
    with pytest.raises(ValueError, match="T_max"):
        schedules.CosineAnnealingLR(optimizer, 0)


def with_gradients(lib, device="cpu"):
    rng = np.random.default_rng(0)
    params = [lib.ones(shape, device=device, requires_grad=True) for shape in [(2, 3), (), (4,)]]
    for param in params:
        param.grad = lib.tensor(rng.normal(size=param.shape).astype("float32"), device=device)
    return [*params, lib.ones(2, device=device, requires_grad=True)]


def assert_same_gradients(params, peers):
    assert params[-1].grad is None
    for param, peer in zip(params[:-1], peers, strict=False):
        np.testing.assert_allclose(param.grad.cpu().numpy(), peer.grad.numpy(), rtol=1e-5)


@pytest.mark.parametrize("max_norm", [0.5, 100, math.inf])
@pytest.mark.parametrize("norm_type", [2, 1, 3.5, "inf"])
def test_clipping_by_norm_matches(max_norm, norm_type, device):
    params, peers = with_gradients(ours, device), with_gradients(torch)
    norm = ours.nn.utils.clip_grad_norm_(iter(params), max_norm, norm_type)
    expected = torch.nn.utils.clip_grad_norm_(peers, max_norm, norm_type)
    assert (norm.shape, norm.dtype) == ((), ours.float32)
    assert norm.item() == pytest.approx(expected.item())
    assert_same_gradients(params, peers)


def test_clipping_by_value_matches(device):
    params, peers = with_gradients(ours, device), with_gradients(torch)
    ours.nn.utils.clip_grad_value_(params, 0.3)
    torch.nn.utils.clip_grad_value_(peers, 0.3)
    assert_same_gradients(params, peers)


def test_clipping_missing_and_infinite_gradients(device):
    param = ours.ones(2, device=device, requires_grad=True)
    assert ours.nn.utils.clip_grad_norm_(param, 1).item() == 0
    param.grad = ours.tensor([1, math.inf], device=device)
    before = param.grad.tolist()
    with pytest.raises(RuntimeError, match="non-finite"):
        ours.nn.utils.clip_grad_norm_(param, 1, error_if_nonfinite=True)
    assert param.grad.tolist() == before


def test_clipping_large_float16_gradients(device):
    param = ours.ones(2, dtype=ours.float16, device=device, requires_grad=True)
    param.grad = ours.tensor([300, 400], dtype=ours.float16, device=device)
    assert ours.nn.utils.clip_grad_norm_(param, 5).item() == 500
    assert param.grad.tolist() == pytest.approx([3, 4], rel=1e-2)
