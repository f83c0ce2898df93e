"""A strict stand-in for CuPy that computes with NumPy. What runs on it has not run on a GPU.

It is made like the checks' pretend GPU, in `graders/pretend`: it has only CuPy's names and
keywords, refuses host arrays where CuPy does, wraps index arrays that are out of range, and lists
each copy to or from the device in `transfers`.
"""

import sys

from autograd_lib import devices
from graders.pretend.arrays import transfers
from graders.pretend.module import new_cupy, special

__all__ = ["cupy", "install", "transfers"]

cupy = new_cupy("test double")


def install(monkeypatch):
    """Make the double this process's CuPy, until `monkeypatch` is undone."""
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, special.__name__, special)
    monkeypatch.setattr(devices, "find_cupy", lambda: (cupy, ""))
    transfers.clear()
