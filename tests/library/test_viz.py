import pytest

import autograd_lib as torch
from autograd_lib import nn, viz


def leaves(device):
    return [torch.tensor(value, requires_grad=True, device=device) for value in (1.0, 3.0, -3.0)]


def test_graph_shows_names_values_leaves_and_gradients(device):
    x, y, z = leaves(device)
    g = (x + y) * z
    assert "t1 = 4, AddBackward0, from x, y" in repr(viz.graph(g))
    g.backward()
    picture = viz.graph(g)
    assert "z = -3, leaf, grad 4" in repr(picture)
    assert picture._repr_markdown_().startswith("```mermaid")
    assert picture.mermaid.count("-->") == 4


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
    chart = viz.graph(deep, {"x": x}, max_nodes=10).mermaid
    assert "4,990 more nodes" in chart and "x = 1" in chart
    assert len(chart) < 3000


def test_names_stay_text(device):
    x, y, _ = leaves(device)
    markdown = viz.backward_steps(x * y, {'a"]\n```<script>': x})._repr_markdown_()
    assert "<script>" not in markdown
    assert sum(line.startswith("```") for line in markdown.split("\n")) == 6


def test_steps_show_the_chain_rule_and_change_nothing(device):
    x, y, z = leaves(device)
    g = (x + y) * z + x
    steps = viz.backward_steps(g)
    assert len(steps) == 6
    assert "= 1 \u00d7 4 = 4" in repr(steps)
    assert "x is a leaf, and keeps its gradient: -2" in repr(steps)
    assert "= (-3) \u00d7 1 = -3" in "".join(step.mermaid for step in steps)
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


@pytest.mark.parametrize("losses", [[], [1, 1], [0, -1, 2], [1, float("nan"), float("inf"), 3]])
def test_training_draws_any_losses(losses):
    training = viz.Training(4)
    for loss in losses:
        training.record(loss)
    assert ("<img" in training._repr_html_()) == bool(losses)
