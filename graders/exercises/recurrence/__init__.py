"""The exercises of the project on recurrent networks."""

from graders import Piece
from graders.exercises.recurrence.bptt import BPTT
from graders.exercises.recurrence.loops import RAGGED, UNROLL
from graders.exercises.recurrence.lstm import LSTM
from graders.exercises.recurrence.packing import PACK
from graders.exercises.recurrence.rnn import RNN

PIECES: tuple[Piece, ...] = (RNN, UNROLL, BPTT, LSTM, PACK, RAGGED)
