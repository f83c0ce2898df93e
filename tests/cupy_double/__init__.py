"""A strict stand-in for CuPy that computes with NumPy. What runs on it has not run on a GPU.

It is made like the checks' pretend GPU, in `graders/pretend`: it has only CuPy's names and
keywords, refuses host arrays where CuPy does, wraps index arrays that are out of range, and lists
each copy to or from the device in `transfers`.
"""

import sys
from types import SimpleNamespace

import numpy as np

from autograd_lib import devices
from autograd_lib.kernels.simulator import simulate
from graders.pretend.arrays import inside, on_device, transfers
from graders.pretend.module import new_cupy, special

__all__ = ["cupy", "install", "transfers"]


def _raw_kernel(source, name):
    """The kernel's own source runs, in the simulator."""

    def launch(grid, block, args):
        assert all(each.flags.c_contiguous for each in args), "a kernel does not see strides"
        simulate(source, name)(grid, block, inside(args))

    return launch


def _as_strided(x, shape=None, strides=None):
    return on_device(np.lib.stride_tricks.as_strided(inside(x), shape, strides))


cupy = new_cupy("test double")
cupy.RawKernel = _raw_kernel
cupy.lib = SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=_as_strided))


def install(monkeypatch):
    """Make the double this process's CuPy, until `monkeypatch` is undone."""
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, special.__name__, special)
    monkeypatch.setattr(devices, "find_cupy", lambda: (cupy, ""))
    monkeypatch.setattr(devices, "unread_check", None)
    transfers.clear()
