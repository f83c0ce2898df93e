"""An answer really runs in the library, and the reference never runs in its name."""

import traceback

import pytest

import autograd_lib as torch
from autograd_lib import nn
from graders import Piece, cases, catalog, live
from graders.errors import Unanswered
from graders.source import SOLUTION_REGION, reference_answer
from tests.graders.samples import DOUBLED, MUL, RIGHT, slope_of_three_times, starting_with

LINEAR = Piece(
    id="test-linear",
    title="",
    points=1,
    module="autograd_lib.nn.linear",
    targets=["Linear.__init__"],
    cases=[cases.value("", "nn.Linear(2, 3).mine", 5)],
)


def test_running_an_answer_again_replaces_it():
    live.install_source(MUL, DOUBLED)
    assert slope_of_three_times() == 6
    live.install_source(MUL, RIGHT)
    assert slope_of_three_times() == 3


def test_a_swap_reaches_imported_names_and_cached_results():
    piece = catalog.piece("tensors-strides")
    x = torch.zeros(2, 3)
    assert x.stride() == (3, 1)
    live.install_source(piece, "def contiguous_strides(shape):\n    return (7, 7)")
    assert x.stride() == (7, 7)
    live.uninstall(piece.id)
    assert x.stride() == (3, 1)


def test_methods_join_the_real_class_and_leave_with_the_answer():
    source = """
class Linear(Module):
    def __init__(self, a, b):
        super().__init__()
        super(Linear, self).__init__()
        self.mine = self.helper(a, b)

    def helper(self, a, b):
        return a + b

    def forward(self, x):
        return "not part of the exercise"
"""
    real, forward = nn.Linear, nn.Linear.forward
    answer = live.install_source(LINEAR, source)
    assert nn.Linear is real and nn.Linear(2, 3).mine == 5
    assert nn.Linear.forward is forward
    assert "Linear.forward is not part of this exercise" in answer.notes[0]
    live.uninstall(LINEAR.id)
    assert not hasattr(nn.Linear, "helper")
    assert nn.Linear(2, 3).weight.shape == (3, 2)


@pytest.mark.parametrize(
    "source",
    [
        SOLUTION_REGION.sub(r"\g<indent>raise NotImplementedError()", reference_answer(MUL)),
        "",
        RIGHT.replace("def backward", "def backwards"),
        "kept = Mul.backward\n" + starting_with("return kept(ctx, grad)"),
    ],
    ids=["stub", "empty", "misnamed", "keeps hold of the old rule"],
)
def test_an_unanswered_piece_names_its_exercise(source):
    live.install_source(MUL, source)
    with pytest.raises(Unanswered, match="autograd-mul"):
        slope_of_three_times()


def test_a_syntax_error_does_not_leave_the_previous_answer_running():
    live.install_source(MUL, RIGHT)
    with pytest.raises(SyntaxError):
        live.install_source(MUL, "def (")
    with pytest.raises(Unanswered, match="autograd-mul"):
        slope_of_three_times()


def test_a_traceback_shows_the_students_line():
    live.install_source(MUL, starting_with("1 / 0"))
    with pytest.raises(ZeroDivisionError) as caught:
        slope_of_three_times()
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.lineno, last.line) == ("<exercise autograd-mul>", 5, "1 / 0")
