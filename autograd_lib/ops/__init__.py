"""The operations on tensors, by topic. Each is an `Op` (see op.py) and a function that calls it.

A function whose PyTorch name is a Python builtin has a longer name here: `sum` is `reduce_sum`.
"""

from autograd_lib.ops import broadcasting, casting, indexing, inplace, reshaping

__all__ = ["broadcasting", "casting", "indexing", "inplace", "reshaping"]
