"""Each piece of lessons 1 and 2 is on a public path, and that path needs no later piece."""

import pytest

import autograd_lib as torch
from autograd_lib import dispatch, dtypes, numerical, shapes
from autograd_lib.autograd import engine
from autograd_lib.ops import (
    arithmetic,
    broadcasting,
    comparisons,
    elementwise,
    indexing,
    inplace,
    joining,
    matmul,
    reductions,
    sorting,
)

# In the order of the lessons: the functions, and code that must work once they are written.
STEPS = [
    ([shapes.broadcast_shapes, dtypes.promote_types], "x + x[0] * 2"),
    ([shapes.contiguous_strides], "x.stride(), x.t().is_contiguous()"),
    ([shapes.view_shape], "x.view(-1), x.t().reshape(4)"),
    ([shapes.squeeze_shape, shapes.unsqueeze_shape], "x.unsqueeze(0).squeeze()"),
    ([joining.stack], "torch.stack([x, x])"),
    ([sorting.max_along], "x.max(0), x.min(1)"),
    ([shapes.matmul_shape], "x @ x"),
    ([inplace.write_in_place], "x.clone().mul_(2)"),
    ([numerical.numerical_gradient], "torch.numerical_gradient(torch.sum, x.detach())"),
    ([engine.topological_order, engine.backward_pass], "back(-(x + x.t()) - x + 1)"),
    ([broadcasting.unbroadcast], "back(x + torch.ones(3, 2, 2))"),
    ([arithmetic.Mul.backward, arithmetic.Div.backward], "back(2 * x / x)"),
    ([arithmetic.Pow.backward], "back(x**3)"),
    (
        [elementwise.Exp.backward, elementwise.Log.backward, elementwise.Sin.backward],
        "back(x.exp().log().sin())",
    ),
    ([reductions.Sum.backward], "x.mean(0).sum().backward()"),
    ([matmul.MatMul.backward], "back(x @ x)"),
    ([comparisons.Clamp.backward], "back(x.clamp(min=0))"),
    ([indexing.Index.backward], "back(x[[0, 0]])"),
]


def unanswered(*args, **kwargs):
    raise NotImplementedError


@pytest.fixture
def blank(monkeypatch):
    def blank(steps):
        for functions, _ in steps:
            for function in functions:
                monkeypatch.setattr(function, "__code__", unanswered.__code__)
        dispatch.clear_caches()

    return blank


def run(code):
    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
    eval(code, {"torch": torch, "x": x, "back": lambda y: y.backward(torch.ones_like(y))})


def test_making_and_printing_tensors_needs_no_piece(blank):
    blank(STEPS)
    made = [torch.randn(2), torch.eye(2), torch.LongTensor([1]).float(), torch.arange(3)[1:]]
    assert all(repr(x).startswith("tensor(") for x in made)


@pytest.mark.parametrize("number", range(len(STEPS)), ids=[code for _, code in STEPS])
def test_a_step_needs_its_own_functions_and_no_later_one(number, blank, monkeypatch):
    functions, code = STEPS[number]
    for function in functions:
        blank([([function], code)])
        with pytest.raises(NotImplementedError):
            run(code)
        monkeypatch.undo()
    blank(STEPS[number + 1 :])
    run(code)
