"""The pieces of lesson 2: a scalar engine, the recording, the engine, the rules, and their use."""

from graders.exercises.autograd.arithmetic import MUL, POW
from graders.exercises.autograd.backward import BACKWARD
from graders.exercises.autograd.elementwise import ELEMENTWISE
from graders.exercises.autograd.length import LENGTH
from graders.exercises.autograd.matmul import MATMUL
from graders.exercises.autograd.network import NETWORK
from graders.exercises.autograd.neuron import NEURON
from graders.exercises.autograd.order import ORDER
from graders.exercises.autograd.picking import CLAMP, INDEX
from graders.exercises.autograd.recording import ACCUMULATE, LINK, SHOULD_RECORD
from graders.exercises.autograd.repair import REPAIR
from graders.exercises.autograd.scalar import VALUE
from graders.exercises.autograd.sums import SUM, UNBROADCAST

PIECES = (
    *(VALUE, NEURON),
    *(SHOULD_RECORD, LINK, ACCUMULATE, ORDER, BACKWARD),
    *(UNBROADCAST, MUL, POW, ELEMENTWISE, SUM, MATMUL),
    *(LENGTH, REPAIR, NETWORK),
    *(CLAMP, INDEX),
)
