"""Several ranks in a ring, which train one model together. The interface is not PyTorch's.

A rank's program is a generator. `received = yield sent` passes a tensor to the next rank, and takes
one from the rank before. So the same program runs in processes, or in turns in this one.
"""

from autograd_lib.distributed.processes import run_in_processes
from autograd_lib.distributed.ranks import run_in_turns
from autograd_lib.distributed.ring import average_gradients, ring_all_reduce

__all__ = ["average_gradients", "ring_all_reduce", "run_in_processes", "run_in_turns"]
