"""The rules that every piece keeps."""

import pytest

from graders import catalog
from graders.answer import stub
from graders.engine import grade
from graders.report import as_text
from graders.source import SOLUTION_REGION, reference_answer
from tests import bank

PIECES = catalog.all_pieces()
NO_TENSORS = {
    *("tensors-broadcast-shape", "tensors-promote-types", "tensors-strides", "tensors-view-shape"),
    *("tensors-squeeze", "tensors-matmul-shape", "autograd-order", "nn-sequential", "optim-cosine"),
    *("data-folder-dataset", "data-random-split", "data-random-sampler", "data-batch-sampler"),
}

pytestmark = pytest.mark.parametrize("piece", PIECES, ids=lambda piece: piece.id)


def with_body(piece, body):
    return SOLUTION_REGION.sub(rf"\g<indent>{body}", reference_answer(piece))


def test_reference_gets_full_marks_and_every_case_runs_it(piece):
    result = grade(piece, reference_answer(piece))
    assert result.score == piece.points, as_text(result)
    assert [outcome.case.kind for outcome in result.outcomes if not outcome.ran_piece] == []
    if catalog.lesson_of(piece.id) in catalog.CORE:
        tried_on_gpu = result.outcomes[-1].rerun is not None
        assert tried_on_gpu == (piece.on_gpu is not None and piece.id not in NO_TENSORS)


@pytest.mark.slow
@pytest.mark.parametrize("body", ["raise NotImplementedError()", "pass", "return ("])
def test_no_answer_earns_nothing(piece, body):
    result = grade(piece, with_body(piece, body), locate=False)
    assert [outcome.case.kind for outcome in result.outcomes if outcome.passed] == []
    assert result.score == 0


@pytest.mark.slow
def test_visible_cases_need_only_the_declared_pieces(piece):
    """With later pieces blanked, a student who works in order must never be blocked."""
    position = PIECES.index(piece)
    assert set(piece.needs) <= {earlier.id for earlier in PIECES[:position]}
    lesson = catalog.lesson_pieces(catalog.lesson_of(piece.id))
    missing = [
        stub(other)
        for other in PIECES[PIECES.index(lesson[0]) :]
        if other is not piece and other.id not in piece.needs and not other.practice
    ]
    result = grade(piece, reference_answer(piece), hidden=False, stand_ins=missing)
    assert result.passed, [str(outcome.failure) for outcome in result.outcomes if outcome.failure]


def test_declaration_is_complete(piece):
    assert 2 <= len(piece.hints) <= 3
    assert len(catalog.hidden_cases(piece)) >= 2
    assert len(SOLUTION_REGION.findall(reference_answer(piece))) >= len(piece.targets)
    causes = [answer.cause for answer in bank.answers() if answer.piece_id == piece.id]
    assert causes.count(None) >= 2
    assert len(causes) - causes.count(None) >= 3
