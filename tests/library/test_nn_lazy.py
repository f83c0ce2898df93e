"""Layers that learn the size of their input from the first one."""

import copy

import pytest

import autograd_lib as lib
from autograd_lib import nn

SHAPE = (5, 4, 6, 6)


def lazy_net(nn=nn):
    return nn.Sequential(
        *(nn.LazyConv2d(6, 3, groups=2), nn.LazyBatchNorm2d(), nn.Flatten(2)),
        *(nn.LazyConv1d(2, kernel_size=3, bias=False), nn.LazyBatchNorm1d(affine=False)),
        *(nn.Flatten(), nn.LazyLinear(3)),
    )


def plain_net():
    return nn.Sequential(
        *(nn.Conv2d(4, 6, 3, groups=2), nn.BatchNorm2d(6), nn.Flatten(2)),
        *(nn.Conv1d(6, 2, 3, bias=False), nn.BatchNorm1d(2, affine=False)),
        *(nn.Flatten(), nn.Linear(28, 3)),
    )


@pytest.mark.parametrize("optimizer", [lib.optim.SGD, lib.optim.Adam, lib.optim.Adagrad])
def test_a_lazy_net_trains_as_the_plain_one_does(device, optimizer):
    x, results = lib.randn(SHAPE, dtype=lib.float64, device=device), []
    for make in (lazy_net, plain_net):
        net = make().to(device, lib.float64)
        steps = optimizer(net.parameters(), lr=0.1)
        net(x)
        lib.manual_seed(0)
        net.apply(lambda layer: getattr(layer, "reset_parameters", int)())
        for _ in range(2):
            steps.zero_grad()
            net(x).square().sum().backward()
            steps.step()
        results.append((repr(net), [type(p) for p in net.parameters()], net(x).tolist()))
    assert results[0] == results[1]


def test_the_first_values_are_those_of_the_plain_layer():
    x = lib.randn(SHAPE)
    lib.manual_seed(0)
    with lib.no_grad():
        got = (net := lazy_net())(x)
    lib.manual_seed(0)
    assert got.equal(plain_net()(x))
    assert all(p.requires_grad and p.is_leaf for p in net.parameters())


@pytest.mark.parametrize("assign", [False, True])
def test_a_checkpoint_gives_the_sizes(device, assign):
    x, saved, net = lib.randn(SHAPE, device=device), plain_net().to(device), lazy_net().to(device)
    saved(x)
    net.load_state_dict(saved.state_dict(), assign=assign)
    assert net.eval()(x).equal(saved.eval()(x))
    assert repr(net) == repr(saved)


def test_a_checkpoint_must_fit_the_known_sizes():
    with pytest.raises(RuntimeError, match="size mismatch for weight"):
        nn.LazyLinear(3).load_state_dict(nn.Linear(2, 4).state_dict())


def test_an_unused_net_can_be_copied_and_frozen():
    net = copy.deepcopy(lazy_net()).requires_grad_(False)
    net.load_state_dict(lazy_net().state_dict())
    assert type(net[0]) is nn.LazyConv2d
    assert not net(lib.randn(SHAPE)).requires_grad


def test_names_and_printing_are_pytorchs():
    torch = pytest.importorskip("torch")
    ours, theirs = lazy_net(), lazy_net(torch.nn)
    assert list(ours.state_dict()) == list(theirs.state_dict())
    for index in (0, 3, 6):
        assert repr(ours[index]) == repr(theirs[index])
        assert repr(ours[index].weight) == repr(theirs[index].weight)


@pytest.mark.parametrize("fill", [nn.init.normal_, nn.init.xavier_uniform_])
def test_values_that_would_be_lost_are_refused(fill):
    with pytest.raises(RuntimeError, match="no shape yet"):
        fill(nn.LazyLinear(3).weight)


def test_a_wrong_input_leaves_a_convolution_lazy():
    layer = nn.LazyConv2d(4, 1, groups=2)
    with pytest.raises(RuntimeError):
        layer(lib.ones(2, 2))
    with pytest.raises(ValueError, match="groups"):
        layer(lib.ones(3, 2, 2))
    assert layer(lib.ones(6, 2, 2)).shape == (4, 2, 2)
