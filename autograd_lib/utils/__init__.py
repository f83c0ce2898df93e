"""Tools around training. `utils.data` turns samples into batches."""

from autograd_lib.utils import data

__all__ = ["data"]
