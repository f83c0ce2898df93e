"""The pieces of lesson 2: the engine, then the backward rules."""

from graders.exercises.autograd.arithmetic import MUL, POW
from graders.exercises.autograd.backward import BACKWARD
from graders.exercises.autograd.elementwise import ELEMENTWISE
from graders.exercises.autograd.matmul import MATMUL
from graders.exercises.autograd.order import ORDER
from graders.exercises.autograd.picking import CLAMP, INDEX
from graders.exercises.autograd.sums import SUM, UNBROADCAST

PIECES = (ORDER, BACKWARD, UNBROADCAST, MUL, POW, ELEMENTWISE, SUM, MATMUL, CLAMP, INDEX)
