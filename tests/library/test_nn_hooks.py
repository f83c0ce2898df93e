"""Module hooks and containers: each script must report the same on both libraries."""

import copy

import pytest

import autograd_lib

pytorch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:Full backward hook is firing")


def plain(values):
    return [None if x is None else x.tolist() for x in values]


def scaler(torch):
    class Scale(torch.nn.Module):
        def forward(self, x, by=2):
            return x * by

    return Scale()


def forward_hooks(torch, x):
    layer, log = scaler(torch), []
    layer.register_forward_pre_hook(lambda m, args: args[0] + 1)
    layer.register_forward_pre_hook(lambda m, args, kw: (args, {"by": 5}), with_kwargs=True)
    layer.register_forward_hook(lambda m, args, out: log.append(plain([*args, out])))
    with layer.register_forward_hook(lambda m, args, out: -out, prepend=True):
        log.append(layer(x).tolist())
    once = layer.register_forward_hook(lambda m, a, kw, out: once.remove(), with_kwargs=True)
    return log, plain([layer(x), layer(x), copy.deepcopy(layer)(x), layer.forward(x)])


def hooks_after_an_error(torch, x):
    layer, log = scaler(torch), []
    layer.register_forward_hook(lambda m, args, out: log.append("only on success"))
    layer.register_forward_hook(lambda m, args, out: log.append(out), always_call=True)
    with pytest.raises(TypeError):
        layer(x, None)
    return log


def backward_hooks(torch, x):
    layer, log = scaler(torch), []
    layer.register_full_backward_hook(lambda m, gin, gout: log.append((plain(gin), plain(gout))))
    layer(layer(x, 3), x).sum().backward()
    layer(x.detach(), by=x).sum().backward()
    with torch.no_grad():
        layer(x)
    layer.register_full_backward_hook(lambda m, gin, gout: (gin[0] * 10,))
    (first,) = torch.autograd.grad((layer(x) ** 2).sum(), x, create_graph=True)
    return log, plain([x.grad, first])


def backward_hook_on_an_inplace_layer(torch, x):
    layer = torch.nn.ReLU(inplace=True)
    layer.register_full_backward_hook(lambda m, gin, gout: None)
    try:
        layer(x * 1)
    except RuntimeError:
        return "refused"


def module_dict(torch, x):
    nn = torch.nn
    layers = nn.ModuleDict({"b": nn.Linear(1, 2), "a": nn.ReLU()})
    layers["c"] = nn.Tanh()
    layers.update([("d", nn.Linear(2, 1))])
    removed = layers.pop("a")
    del layers["c"]
    facts = list(layers), len(layers), "a" in layers, layers.b is layers["b"]
    return facts, repr(removed), repr(layers), list(layers.state_dict())


def parameter_holders(torch, x):
    nn, x = torch.nn, x.detach().cpu()
    row = nn.ParameterList([nn.Parameter(x), x[None]]).append(x * 2)
    row[0] = x * 3
    named = nn.ParameterDict({"w": nn.Parameter(x), "b": x * 4})
    named["gone"] = x
    del named["gone"]
    both = nn.ModuleList([row, named])
    found = [(name, p.tolist(), p.requires_grad) for name, p in both.named_parameters()]
    return found, plain([row[-1], *row[1:], named["w"], named.get("z")]), repr(both)


@pytest.mark.parametrize(
    "script",
    [
        forward_hooks,
        hooks_after_an_error,
        backward_hooks,
        backward_hook_on_an_inplace_layer,
        module_dict,
        parameter_holders,
    ],
)
def test_script_matches_pytorch(script, device):
    ours, theirs = (
        script(torch, torch.tensor([1.0, -2.0], device=place, requires_grad=True))
        for torch, place in ((autograd_lib, device), (pytorch, "cpu"))
    )
    assert ours == theirs
