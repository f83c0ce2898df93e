"""Each piece of lessons 1 and 2 is on a public path, and that path needs no later piece."""

import pytest

import autograd_lib as torch
from autograd_lib import dispatch, dtypes, numerical, shapes
from autograd_lib.autograd import engine, node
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
# `x` is plain data, and `w` is tracked.
STEPS = [
    ([shapes.broadcast_shapes, dtypes.promote_types], "x + x[0] * 2"),
    ([shapes.contiguous_strides], "x.stride(), x.t().is_contiguous()"),
    ([shapes.view_shape], "x.view(-1), x.t().reshape(4)"),
    ([shapes.squeeze_shape, shapes.unsqueeze_shape], "x.unsqueeze(0).squeeze()"),
    ([joining.stack], "torch.stack([x, x])"),
    ([sorting.max_along], "x.max(0), x.min(1)"),
    ([shapes.matmul_shape], "x @ x"),
    ([inplace.write_in_place], "x.clone().pow_(2)"),
    ([numerical.numerical_gradient], "torch.numerical_gradient(torch.sum, x)"),
    ([node.should_record], "torch.no_grad(torch.neg)(w), w > 0"),
    ([node.leaf_node, node.link], "-w, torch.nn.functional.linear(x, w)"),
    ([node.accumulated], "node.leaf_node(w).propagate(x)"),
    ([engine.topological_order, engine.backward_pass], "back(-(w + w.t()) - w + 1)"),
    ([broadcasting.unbroadcast], "back(w + torch.ones(3, 2, 2))"),
    ([arithmetic.Mul.backward, arithmetic.Div.backward], "back(2 * w / w)"),
    ([arithmetic.Pow.backward], "back(w**3)"),
    (
        [elementwise.Exp.backward, elementwise.Log.backward, elementwise.Sin.backward],
        "back(w.exp().log().sin())",
    ),
    ([reductions.Sum.backward], "w.mean(0).sum().backward()"),
    ([matmul.MatMul.backward], "back(w @ w)"),
    ([comparisons.Clamp.backward], "back(w.clamp(min=0))"),
    ([indexing.Index.backward], "back(w[[0, 0]])"),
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
    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    w = torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
    names = {"torch": torch, "node": node, "x": x, "w": w}
    eval(code, names | {"back": lambda y: y.backward(torch.ones_like(y))})


def test_making_and_printing_tensors_needs_no_piece(blank):
    blank(STEPS)
    made = [torch.randn(2), torch.eye(2), torch.LongTensor([1]).float(), torch.arange(3)[1:]]
    assert all(repr(x).startswith("tensor(") for x in made)


def test_plain_data_never_reaches_the_recording(blank):
    blank([([node.should_record, node.leaf_node, node.link, node.accumulated], "")])
    run("x[0].mul_(2), x.t()[1:].sum(), list(x), x.split(1), torch.nn.functional.linear(x, x)")


@pytest.mark.parametrize("function", [node.should_record, node.leaf_node, node.link])
def test_a_fused_op_is_recorded_like_any_other(function, blank):
    blank([([function], "")])
    with pytest.raises(NotImplementedError):
        run("torch.nn.functional.linear(x, w)")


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
