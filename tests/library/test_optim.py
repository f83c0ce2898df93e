"""The optimizers against PyTorch's: numbers, state, checkpoints, errors and printing."""

import copy
import inspect

import numpy as np
import pytest

import autograd_lib as ours

torch = pytest.importorskip("torch")

NAMES = ["SGD", "Adadelta", "Adagrad", "RMSprop", "Adam", "AdamW"]
SETTINGS = [
    *[(name, {}) for name in NAMES],
    *[(name, {"weight_decay": 0.3, "maximize": True}) for name in NAMES],
    ("SGD", {"momentum": 0.9, "dampening": 0.3}),
    ("SGD", {"momentum": 0.8, "nesterov": True, "weight_decay": 0.1}),
    ("Adadelta", {"rho": 0.5, "eps": 0.1}),
    ("Adagrad", {"lr_decay": 0.2, "initial_accumulator_value": 0.5, "eps": 0.1}),
    ("RMSprop", {"alpha": 0.7, "momentum": 0.6, "eps": 0.1}),
    ("RMSprop", {"alpha": 0.7, "centered": True, "momentum": 0.5}),
    ("Adam", {"betas": (0.5, 0.6), "amsgrad": True, "eps": 0.1}),
    ("Adam", {"weight_decay": 0.3, "decoupled_weight_decay": True}),
    ("AdamW", {"betas": (0.0, 0.6), "amsgrad": True}),
]
each_setting = pytest.mark.parametrize(("name", "options"), SETTINGS, ids=str)


def host(tensor):
    return tensor.detach().cpu().numpy()


def make(lib, name, options, device="cpu", dtype="float64"):
    rng = np.random.default_rng(0)
    params = [
        lib.tensor(rng.normal(size=shape).astype(dtype), device=device, requires_grad=True)
        for shape in [(2, 3), (), (4,), (2,)]
    ]
    groups = [{"params": params[:2]}, {"params": params[2:], "lr": 0.05}]
    return params, getattr(lib.optim, name)(groups, **options)


def train(params, optimizer, steps, set_to_none=True):
    """The third parameter misses some steps, and the last never has a gradient."""
    for step in steps:
        optimizer.zero_grad(set_to_none)
        used = params[:3] if step % 3 else params[:2]
        sum(((p - step % 4) ** 2).sum() for p in used).backward()
        optimizer.step()


@each_setting
@pytest.mark.parametrize(("dtype", "set_to_none"), [("float64", True), ("float32", False)])
def test_steps_and_state_match(name, options, dtype, set_to_none, device):
    params, optimizer = make(ours, name, options, device, dtype)
    peers, peer = make(torch, name, options, dtype=dtype)
    train(params, optimizer, range(8), set_to_none)
    train(peers, peer, range(8), set_to_none)
    tolerance = 1e-10 if dtype == "float64" else 2e-5
    for param, expected in zip(params, peers, strict=True):
        assert host(param).dtype == dtype
        np.testing.assert_allclose(host(param), host(expected), rtol=tolerance)
    for param, expected in zip(params[:3], peers, strict=False):
        assert (param.grad is None) == (expected.grad is None)
        np.testing.assert_allclose(host(param.grad), host(expected.grad), rtol=tolerance)
        assert optimizer.state[param].keys() == peer.state[expected].keys()
        for key, value in optimizer.state[param].items():
            got = value if key == "step" else host(value)
            np.testing.assert_allclose(got, host(peer.state[expected][key]), rtol=10 * tolerance)
    assert repr(optimizer) == repr(peer)
    assert optimizer.state_dict()["param_groups"] == peer.state_dict()["param_groups"]


@each_setting
def test_a_saved_run_goes_on_exactly(name, options, device, tmp_path):
    params, optimizer = make(ours, name, options, device)
    train(params, optimizer, range(4))
    ours.save(optimizer.state_dict(), tmp_path / "optimizer.pt")
    twins = [p.detach().clone().requires_grad_() for p in params]
    resumed = getattr(ours.optim, name)([{"params": twins[:2]}, {"params": twins[2:]}], lr=9.0)
    resumed.load_state_dict(ours.load(tmp_path / "optimizer.pt", map_location="cpu"))
    train(params, optimizer, range(4, 8))
    train(twins, resumed, range(4, 8))
    for param, twin in zip(params, twins, strict=True):
        np.testing.assert_array_equal(host(param), host(twin))


def test_loading_copies_and_casts(device):
    params, optimizer = make(ours, "Adam", {}, device)
    train(params, optimizer, range(2))
    before = copy.deepcopy(optimizer.state_dict())
    for dtype in ("float32", "float64"):
        others, other = make(ours, "Adam", {}, device, dtype)
        other.load_state_dict(optimizer.state_dict())
        train(others, other, range(2))
        assert other.state[others[0]]["exp_avg"].dtype == others[0].dtype
    state = optimizer.state[params[0]]
    assert state["step"] == 2
    np.testing.assert_array_equal(host(state["exp_avg"]), host(before["state"][0]["exp_avg"]))


@pytest.mark.parametrize("name", NAMES)
def test_signatures_match(name):
    def described(lib):
        found = inspect.signature(getattr(lib.optim, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in found]

    assert described(ours) == described(torch)


@pytest.mark.parametrize(
    "code",
    [
        "SGD(p)",
        "SGD([])",
        "SGD([1.0])",
        "SGD([p * 2])",
        "SGD([{'params': {p}}])",
        "SGD([{'params': p}, {'params': [p]}])",
        "SGD([('p', p), q])",
        "SGD([('p', p)]).add_param_group({'params': q})",
        "SGD([p]).add_param_group([q])",
        "SGD([p], lr=-1)",
        "SGD([p], momentum=-1)",
        "SGD([p], nesterov=True)",
        "SGD([p], momentum=0.9, dampening=0.1, nesterov=True)",
        "Adadelta([p], rho=1.5)",
        "Adagrad([p], lr_decay=-1)",
        "Adagrad([p], initial_accumulator_value=-1)",
        "RMSprop([p], alpha=-1)",
        "Adam([p], lr=float('nan'))",
        "Adam([p], eps=-1)",
        "Adam([p], betas=(0.9, 1.0))",
        "AdamW([p], weight_decay=-1)",
        "SGD([p]).load_state_dict(SGD([p, q]).state_dict())",
        "SGD([p]).load_state_dict(SGD([{'params': p}, {'params': q}]).state_dict())",
    ],
)
def test_bad_arguments_raise_the_same_error(code):
    def error(lib):
        names = {name: lib.ones(2, requires_grad=True) for name in "pq"}
        with pytest.raises((TypeError, ValueError)) as caught:
            eval(code, vars(lib.optim) | names)
        return caught.type, str(caught.value)[:25]

    assert error(ours) == error(torch)


@pytest.mark.parametrize("option", ["foreach", "fused", "capturable", "differentiable"])
def test_other_implementations_are_refused(option):
    param = ours.ones(2, requires_grad=True)
    with pytest.raises(NotImplementedError, match=option):
        ours.optim.Adam([param], amsgrad=True, **{option: True})
    with pytest.raises(NotImplementedError, match=option):
        ours.optim.Adam([{"params": [param], option: True}], amsgrad=True)


def test_named_and_repeated_parameters():
    param = ours.ones(2, requires_grad=True)
    assert ours.optim.SGD([("w", param)]).state_dict()["param_groups"][0]["param_names"] == ["w"]
    with pytest.warns(UserWarning, match="duplicate"):
        ours.optim.SGD([param, param])


def test_a_closure_runs_first_with_a_graph(device):
    param = ours.tensor([3.0], device=device, requires_grad=True)

    def closure():
        loss = (param * param).sum()
        loss.backward()
        return loss

    with ours.no_grad():
        loss = ours.optim.SGD([param], lr=0.25).step(closure)
    assert (loss.item(), param.item()) == (9, 1.5)


def test_a_step_spoils_a_graph_that_saved_the_parameter(device):
    param = ours.tensor([3.0], device=device, requires_grad=True)
    loss = (param * param).sum()
    loss.backward(retain_graph=True)
    ours.optim.Adam([param]).step()
    with pytest.raises(RuntimeError):
        loss.backward()


def test_zeroing_drops_the_graph_of_a_gradient(device):
    param = ours.tensor([3.0], device=device, requires_grad=True)
    (param**3).sum().backward(create_graph=True)
    ours.optim.SGD([param]).zero_grad(set_to_none=False)
    assert (param.grad.item(), param.grad.requires_grad) == (0, False)
