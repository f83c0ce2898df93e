import base64
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

import autograd_lib as torch
from autograd_lib import nn, viz


def leaves(device):
    return [torch.tensor(value, requires_grad=True, device=device) for value in (1.0, 3.0, -3.0)]


def drawings(shown):
    found = re.findall(r'base64,([^"]+)"', shown._repr_html_())
    return [base64.b64decode(each).decode() for each in found]


def test_graph_shows_names_values_leaves_and_gradients(device):
    x, y, z = leaves(device)
    g = (x + y) * z
    assert "t1 = 4, AddBackward0, from x, y" in repr(viz.graph(g))
    g.backward()
    picture = viz.graph(g)
    assert "z = -3, leaf, grad 4" in repr(picture)
    assert drawings(picture) == [picture.svg]
    assert picture.svg.count("marker-end") == 4


def test_automatic_names_are_never_the_callers():
    x, t1, _ = leaves("cpu")
    out = x * t1
    for names in (None, {"t1": x}):
        shown = [
            line.split()[0] for line in repr(viz.graph((out + x).exp() * 2, names)).split("\n")
        ]
        assert len(set(shown)) == len(shown) == 6
        assert shown[0] != "out" and shown[1] != "t1"


@pytest.mark.parametrize(
    ("expression", "constant"),
    [
        ("x + 5", "constant 5"),
        ("5 - x", "constant 5"),
        ("x * 5", "constant 5"),
        ("5 / x", "constant 5"),
        ("5**x", "constant 5"),
        ("x**5", "exponent 5"),
        ("x.clamp(max=5)", "high 5"),
        ("(x * x).add_(5)", "constant 5"),
        ("x + x.new_ones(4, 2)", "constant shape (4, 2)"),
        ("x + x.new_ones(4, 2)[0]", "constant [1, 1]"),
        ("x.maximum(x.new_ones(2))", "constant [1, 1]"),
    ],
)
def test_constants_are_shown_once(expression, constant, device):
    picture = viz.graph(eval(expression, {"x": leaves(device)[0]}))
    assert repr(picture).count(constant) == 1
    assert f">{constant.split()[0]}<" in picture.svg


def test_a_constant_that_was_overwritten_shows_only_its_shape(device):
    five = torch.tensor(5.0, device=device)
    total = leaves(device)[0] + five
    five += 1
    assert "constant shape ()" in repr(viz.graph(total))


@pytest.mark.parametrize("max_nodes", [1, 4, 7, 100])
def test_cards_lie_apart_and_inside_the_picture(max_nodes):
    x, y, z = leaves("cpu")
    for _ in range(4):  # Folding the long branch could close a loop.
        x = x + ((x * y + z).exp() - 1).sin().cos()
    svg = ElementTree.fromstring(viz.graph(x, max_nodes=max_nodes).svg)
    left, top, width, height = map(float, svg.get("viewBox").split())
    cards = []
    for group in svg.findall("{*}g"):
        x, y = map(float, re.findall(r"[-\d.]+", group.get("transform")))
        start, wide, high = (float(group[0].get(name)) for name in ("x", "width", "height"))
        cards.append((x + start, y, x + start + wide, y + high))
    assert all(
        left < a and top < b and c < left + width and d < top + height for a, b, c, d in cards
    )
    for one, other in combinations(cards, 2):
        assert any(one[k + 2] < other[k] or other[k + 2] < one[k] for k in (0, 1))


def test_an_input_that_is_used_twice_gets_two_arrows():
    x, _, _ = leaves("cpu")
    arrows = ElementTree.fromstring(viz.graph(x + x).svg).findall("{*}path")
    assert len({arrow.get("d") for arrow in arrows}) == 2


def test_every_arrow_has_a_colour_for_light_and_dark_pages():
    x, y, _ = leaves("cpu")
    for svg in drawings(viz.backward_steps(x * y + 1)):
        arrows = ElementTree.fromstring(svg).findall("{*}path")
        assert {arrow.get("stroke") for arrow in arrows} == {"#888"}


def test_a_value_that_was_overwritten_is_not_shown_as_the_old_one(device):
    x, _, _ = leaves(device)
    total = x + 1
    total += 10
    assert repr(viz.graph(total * x, {})).count("= 12") == 2


def test_large_tensors_show_shapes_and_parameters_their_names(device):
    model = nn.Linear(20, 30).to(device)
    loss = model(torch.ones(4, 20, device=device)).sum()
    loss.backward()
    assert "model.weight, leaf, shape (30, 20), grad norm 98" in repr(viz.graph(loss))


def test_a_large_graph_is_folded_and_keeps_its_leaves(device):
    x = deep = leaves(device)[0]
    for _ in range(5000):
        deep = deep + 1
    chart = viz.graph(deep, {"x": x}, max_nodes=10).svg
    assert "4,990 more nodes" in chart and "x = 1" in chart
    assert len(chart) < 12_000


def test_names_stay_text(device):
    x, y, _ = leaves(device)
    name = 'a"&<script>'
    steps = viz.backward_steps(x * y, {name: x})
    assert "<script>" not in steps._repr_html_() + steps[0]._repr_html_()
    assert f"{name} = 1" in ElementTree.fromstring(drawings(steps)[0]).itertext()


def test_steps_show_the_chain_rule_and_change_nothing(device):
    x, y, z = leaves(device)
    g = (x + y) * z + x
    steps = viz.backward_steps(g)
    assert len(steps) == 6
    assert "= 1 \u00d7 4 = 4" in repr(steps)
    assert "x is a leaf, and keeps its gradient: -2" in repr(steps)
    assert "= (-3) \u00d7 1 = -3" in "".join(step.svg for step in steps)
    assert x.grad is None
    g.backward()
    assert x.grad.item() == -2


def test_bad_input_gets_a_clear_error():
    with pytest.raises(ValueError, match="requires_grad"):
        viz.graph(torch.ones(2))
    with pytest.raises(TypeError, match="Tensor"):
        viz.graph(3.0)
    with pytest.raises(RuntimeError, match="scalar"):
        viz.backward_steps(torch.ones(2, requires_grad=True) * 2)


def test_training_counts_steps_and_keeps_losses(capsys, device):
    training = viz.Training(1000, "<b>")
    for step in training:
        training.record(torch.tensor(1 / (step + 1), device=device, requires_grad=True))
        if step == 499:
            break
    assert capsys.readouterr().out == "<b>: 500 of 1000, loss 0.002\n"
    assert len(training.losses) == 500
    page = training._repr_html_()
    assert '<progress value="500" max="1000"' in page and "log scale" in page
    assert "<b>" not in page


@pytest.mark.parametrize(("odd", "label"), [(1e6, ">1e+06<"), (-7, ">-7<")])
@pytest.mark.parametrize("at", [0, 1, 501, 502, 999])
def test_training_shows_a_single_spike(at, odd, label):
    training = viz.Training(1000)
    for step in range(1000):
        training.record(odd if step == at else 1 + step % 3)
    assert label in drawings(training)[0]


@pytest.mark.parametrize("losses", [[], [1, 1], [0, -1, 2], [1, float("nan"), float("inf"), 3]])
def test_training_draws_any_losses(losses):
    training = viz.Training(4)
    for loss in losses:
        training.record(loss)
    assert ("<img" in training._repr_html_()) == bool(losses)
