"""Lines from ordinary programs give the same on PyTorch. Each ends in the value to compare."""

from importlib import import_module

import pytest

import autograd_lib as ours

torch = pytest.importorskip("torch")

IDIOMS = [
    "lib.zeros(4, device=d).scatter_(dim=0, index=lib.tensor(3, device=d), value=1)",
    "lib.autograd.Variable(x * 2), lib.autograd.Variable(x * 2, requires_grad=True)",
    "lib.autograd.grad(x.sum(), [x, y], only_inputs=True, materialize_grads=True)",
    "lib.autograd.grad(x.sum(), [x, y], None, None, False, True, True)",
    "lib.nn.utils.parameters_to_vector([x, y])",
    "lib.nn.utils.vector_to_parameters(lib.arange(4.0, device=d), iter([x, y])); x, y",
    "lib.save([x, lib.device('cpu'), {1, 2}], path); lib.load(path, weights_only=False)",
    "lib.save(x, path); lib.load(path, map_location=lambda storage, location: storage).is_cuda",
    "lib.save(x, path); lib.load(path, map_location=lambda storage, location: None)",
    "lib.save(x, path); lib.load(path, map_location={'cuda:0': 'cpu'}).is_cuda",
    "import_module(lib.__name__ + '.utils.data.dataset').random_split.__name__",
]


def plain(value):
    if isinstance(value, (list, tuple)):
        return [plain(part) for part in value]
    return (value.tolist(), value.requires_grad) if hasattr(value, "tolist") else repr(value)


@pytest.mark.parametrize("code", IDIOMS)
def test_an_idiom_matches(code, device, tmp_path):
    def run(lib, d):
        x, y = (lib.ones(shape, device=d, requires_grad=True) for shape in [(1, 3), ()])
        names = {"lib": lib, "d": d, "x": x, "y": y, "path": tmp_path / "saved.pt"}
        statements, _, value = code.rpartition("; ")
        exec(statements, names)
        return plain(eval(value, names | {"import_module": import_module}))

    assert run(ours, device) == run(torch, "cpu")
