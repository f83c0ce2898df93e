"""Each example gives the same losses on PyTorch, once its imports are changed."""

import re
from pathlib import Path

import numpy as np
import pytest

import autograd_lib as ours
from graders import datasets

pytestmark = pytest.mark.slow

torch = pytest.importorskip("torch")

EXAMPLES = Path(__file__).parent.parent / "examples"
LENGTHS = {"tutorial": 1, "lenet": 1, "resnet": 1, "lstm_tagger": 1, "gpt": 10}
# How many losses are compared, and how closely. In float32, rounding sooner or later sends a ReLU
# or a maximum the other way, and from then on two correct runs drift apart.
COMPARED = {"float64": (None, 1e-8), "float32": (5, 1e-3)}


def run(name, lib, weights, monkeypatch):
    """Run an example. The two libraries draw different random numbers, so both are given the same
    order of samples, and each model takes the weights of its twin in `weights`, or adds its own."""
    path = EXAMPLES / f"{name}.py"
    source = path.read_text(encoding="utf-8")
    source = re.sub(r"(?m)^(import|from) autograd_lib\b", rf"\1 {lib.__name__}", source)
    assert lib is ours or "autograd_lib" not in source

    rng = np.random.default_rng(0)
    monkeypatch.setattr(lib, "randperm", lambda n, **_: lib.tensor(rng.permutation(n)))
    draws = np.random.default_rng(1)
    monkeypatch.setattr(lib, "randint", lambda n, size, **_: lib.tensor(draws.integers(0, n, size)))
    monkeypatch.setattr(torch.utils.data.dataset, "randperm", torch.randperm)
    move = lib.nn.Module.to

    def share_weights(model, device):
        if lib is torch:
            weights.append({key: x.numpy().copy() for key, x in model.state_dict().items()})
        else:
            model.load_state_dict({key: ours.tensor(x) for key, x in weights.pop(0).items()})
        return move(model, device)

    monkeypatch.setattr(lib.nn.Module, "to", share_weights)
    program = {"__name__": name}
    exec(compile(source, path, "exec"), program)
    return program["main"](LENGTHS[name])


def test_every_example_is_listed():
    assert {path.stem for path in EXAMPLES.glob("*.py")} == set(LENGTHS)


@pytest.fixture(params=COMPARED)
def precision(request, monkeypatch):
    images, labels = datasets.digits()
    monkeypatch.setattr(datasets, "digits", lambda: (images.astype(request.param), labels))
    for lib in (ours, torch):
        lib.set_default_dtype(getattr(lib, request.param))
    yield request.param
    for lib in (ours, torch):
        lib.set_default_dtype(lib.float32)


@pytest.mark.parametrize("name", LENGTHS)
def test_losses_match(name, precision, monkeypatch):
    # The library uses a GPU if there is one. PyTorch, the oracle, stays on the CPU.
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    weights = []
    expected = run(name, torch, weights, monkeypatch)
    assert weights
    losses = run(name, ours, weights, monkeypatch)
    assert not weights
    assert len(losses) >= 10
    count, tolerance = COMPARED[precision]
    np.testing.assert_allclose(losses[:count], expected[:count], rtol=tolerance)
