"""What a student gets from `x.sum?`: a docstring, types, and examples that are true."""

import doctest
import inspect
import pickle
import sys

import pytest

import autograd_lib as torch

MODULES = [
    module
    for name, module in sorted(sys.modules.items())
    if name.startswith("autograd_lib.")
    and name == module.__name__
    and hasattr(module, "__file__")
    and ">>>" in inspect.getsource(module)
]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_the_examples_are_true(module):
    outcome = doctest.testmod(module, extraglobs={"torch": torch, "F": torch.nn.functional})
    assert outcome.attempted and not outcome.failed


def test_every_public_attribute_of_a_tensor_has_a_docstring():
    public = [name for name in dir(torch.Tensor) if name[0] != "_"]
    assert [name for name in public if not inspect.getdoc(getattr(torch.Tensor, name))] == []


def test_a_method_shows_its_function():
    x = torch.ones(2)
    assert x.sum.__doc__ == torch.sum.__doc__
    assert "keepdim: bool = False" in str(inspect.signature(x.sum))
    assert "in place" in x.add_.__doc__ and "alpha" in inspect.signature(x.add_).parameters


def test_a_method_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(torch.Tensor.sum)) is torch.Tensor.sum
    assert pickle.loads(pickle.dumps(torch.ones(2).abs))().tolist() == [1, 1]


def test_the_package_shows_none_of_its_imports():
    assert not {"sys", "inspect", "isfunction"} & set(dir(torch))
