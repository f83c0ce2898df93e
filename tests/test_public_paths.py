"""No piece is decoration: break it, and an ordinary call of the library goes wrong."""

from itertools import chain

import pytest

from graders import catalog, limits, live
from graders.answer import Answer, stub
from graders.cases.compare import plain, same_numbers
from graders.errors import Unanswered
from graders.source import reference_answer
from tests import bank, public_calls
from tests.quality.mutation import mutants


@pytest.fixture
def call(tmp_path):
    def call(piece):
        with limits.quiet(), limits.seeded(0):
            return plain(public_calls.run(piece.id, tmp_path))

    return call


IN_LIBRARY = [piece for piece in catalog.all_pieces() if not piece.is_program]
each_piece = pytest.mark.parametrize("piece", IN_LIBRARY, ids=lambda piece: piece.id)


@each_piece
def test_the_call_runs_every_function_of_the_piece(piece, call):
    for target, raiser in stub(piece).functions.items():
        with live.only([Answer(piece, {target: raiser})]), pytest.raises(Unanswered):
            call(piece)


@each_piece
def test_a_wrong_answer_changes_the_calls_result(piece, call):
    right = call(piece)

    def changes_the_result(answer):
        with live.only([]):
            try:
                live.install_source(piece, answer.source)
                return not same_numbers(call(piece), right)
            except Exception:
                return False  # an error would show only that the piece runs

    wrong = [each for each in bank.answers() if each.piece_id == piece.id and each.cause]
    wrong = [each for each in wrong if each.cause != "endless"]
    assert any(map(changes_the_result, chain(wrong, mutants(reference_answer(piece)))))
