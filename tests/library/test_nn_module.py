"""Module's bookkeeping: each scenario runs on the library and on PyTorch, and must agree."""

import copy
import pickle
from collections import OrderedDict

import numpy as np
import pytest

import autograd_lib

pytorch = pytest.importorskip("torch")


def build(torch):
    nn = torch.nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = nn.Sequential(nn.Linear(3, 4, bias=False), nn.BatchNorm1d(4), nn.ReLU(True))
            self.scale = nn.Parameter(torch.ones(4))
            self.blocks = nn.ModuleList([nn.Linear(4, 4), nn.Linear(4, 4), nn.Dropout(0.0)])
            self.blocks[1].weight = self.blocks[0].weight
            self.again = self.body
            self.plain = torch.zeros(2)
            self.register_buffer("cache", torch.zeros(2), persistent=False)
            self.register_buffer("steps", torch.tensor(3))
            self.add_module("absent", None)

        def forward(self, x):
            return self.blocks[1](self.blocks[0](self.body(x) * self.scale))

    return Net()


def names(pairs):
    return [name for name, _ in pairs]


def kinds(model):
    return [(key, str(value.dtype).split(".")[-1]) for key, value in model.state_dict().items()]


def visiting_order(torch, net):
    visited = []
    net.apply(lambda module: visited.append(type(module).__name__))
    return visited


def reassigned(torch, net):
    net.plain = torch.nn.Parameter(torch.ones(1))
    net.scale = None
    net.steps = torch.tensor(4)
    net.cache = torch.ones(1)
    del net.again
    return list(net.state_dict()), net.scale, net.steps.item(), hasattr(net, "again")


def edited_containers(torch, net):
    nn = torch.nn
    net.blocks.insert(1, nn.Tanh())
    net.blocks += [nn.Sigmoid(), nn.Flatten()]
    net.blocks.pop(0)
    net.body[-1] = nn.Softmax(1)
    net.body.append(nn.LogSoftmax(dim=-1)).extend([nn.Identity(3)])
    del net.body[0]
    named = nn.Sequential(OrderedDict(first=nn.ReLU(), second=nn.MSELoss()))
    return repr(net), repr(net.body[1:3]), repr(net.blocks[::2]), repr(named), len(net.body)


def partly_loaded(torch, net):
    del net.body, net.again
    result = net.load_state_dict({"scale": torch.zeros(4), "x": torch.ones(1)}, strict=False)
    return repr(result), net.scale.tolist(), net.scale.requires_grad


def assigned(torch, net):
    state = build(torch).double().state_dict()
    return repr(net.load_state_dict(state, assign=True)), kinds(net), net.scale.requires_grad


SCENARIOS = {
    "repr": lambda t, net: repr(net),
    "parameter repr": lambda t, net: repr(net.scale),
    "parameters": lambda t, net: names(net.named_parameters(prefix="net")),
    "repeated parameters": lambda t, net: names(net.named_parameters(remove_duplicate=False)),
    "own parameters": lambda t, net: names(net.named_parameters(recurse=False)),
    "buffers": lambda t, net: (names(net.named_buffers()), len(list(net.buffers(False)))),
    "children": lambda t, net: names(net.named_children()),
    "modules": lambda t, net: names(net.named_modules()),
    "repeated modules": lambda t, net: names(net.named_modules(remove_duplicate=False)),
    "eval": lambda t, net: [module.training for module in net.eval().modules()],
    "frozen": lambda t, net: [p.requires_grad for p in net.requires_grad_(False).parameters()],
    "state": lambda t, net: [(k, v.requires_grad) for k, v in net.state_dict(prefix="a.").items()],
    "double": lambda t, net: kinds(net.double()),
    "to": lambda t, net: kinds(net.to("cpu", t.float64).to(dtype=t.float32)),
    "arithmetic leaves Parameter": lambda t, net: isinstance(net.scale * 2, t.nn.Parameter),
    **{
        f.__name__: f
        for f in (visiting_order, reassigned, edited_containers, partly_loaded, assigned)
    },
}

MISUSES = {
    "tensor over a parameter": lambda t, net: setattr(net, "scale", t.ones(4)),
    "number over a module": lambda t, net: setattr(net, "body", 3),
    "number over a buffer": lambda t, net: setattr(net, "steps", 3),
    "dotted name": lambda t, net: net.register_buffer("a.b", None),
    "name in use": lambda t, net: net.register_buffer("train", None),
    "missing attribute": lambda t, net: net.nothing,
    "no __init__": lambda t, net: setattr(object.__new__(t.nn.Module), "child", net),
    "no forward": lambda t, net: net.blocks(t.ones(1)),
    "not a module": lambda t, net: t.nn.Sequential([t.nn.ReLU()]),
    "index": lambda t, net: net.body[3],
    "mode": lambda t, net: net.train("eval"),
    "integer dtype": lambda t, net: net.to(t.int64),
    "integer parameter": lambda t, net: t.nn.Parameter(t.tensor([1])),
    "state that is a list": lambda t, net: net.load_state_dict([]),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_agrees_with_pytorch(name):
    ours, theirs = (SCENARIOS[name](torch, build(torch)) for torch in (autograd_lib, pytorch))
    assert ours == theirs


@pytest.mark.parametrize("name", MISUSES)
def test_raises_what_pytorch_raises(name):
    with pytest.raises(Exception) as expected:
        MISUSES[name](pytorch, build(pytorch))
    with pytest.raises(expected.type):
        MISUSES[name](autograd_lib, build(autograd_lib))


def test_a_bad_checkpoint_gets_pytorchs_message():
    messages = []
    for torch in (autograd_lib, pytorch):
        with pytest.raises(RuntimeError) as caught:
            torch.nn.Linear(2, 3).load_state_dict({"weight": torch.ones(2, 3), "x": torch.ones(1)})
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_moving_keeps_parameters_and_their_gradients(device):
    net = build(autograd_lib)
    before = list(net.parameters())
    net(autograd_lib.randn(5, 3)).sum().backward()
    net.to(device).double()
    assert all(old is new for old, new in zip(before, net.parameters(), strict=True))
    moved = [*before, *(p.grad for p in before), *net.buffers()]
    assert {tensor.device.type for tensor in moved} == {autograd_lib.device(device).type}
    net(autograd_lib.randn(5, 3, device=device).double()).sum().backward()
    net.zero_grad(set_to_none=False)
    assert net.scale.grad.dtype == autograd_lib.float64
    assert net.scale.grad.tolist() == [0] * 4
    net.zero_grad()
    assert net.scale.grad is None


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_independent_and_keeps_its_sharing(duplicate):
    built = build(autograd_lib)
    net = autograd_lib.nn.Module()
    net.scale, net.blocks = built.scale, built.blocks
    twin = duplicate(net)
    autograd_lib.nn.init.zeros_(net.scale)
    assert twin.scale.tolist() == [1] * 4
    assert isinstance(twin.scale, autograd_lib.nn.Parameter) and twin.scale.requires_grad
    assert twin.scale is next(twin.parameters())
    assert twin.blocks[0].weight is twin.blocks[1].weight


def test_training_from_the_same_weights_gives_pytorchs_state(device):
    start = {key: value.numpy().copy() for key, value in build(pytorch).state_dict().items()}
    batch = np.random.default_rng(0).normal(size=(6, 3)).astype(np.float32)
    states = []
    for torch, place in ((autograd_lib, device), (pytorch, "cpu")):
        net = build(torch).to(place)
        net.load_state_dict({key: torch.tensor(value) for key, value in start.items()})
        for _ in range(3):
            net.zero_grad()
            (net(torch.tensor(batch, device=place)) ** 2).mean().backward()
            with torch.no_grad():
                for parameter in net.parameters():
                    parameter -= 0.1 * parameter.grad
        states.append(net.cpu().state_dict())
    for key in start:
        np.testing.assert_allclose(states[0][key].numpy(), states[1][key].numpy(), atol=1e-5)
