"""Tools around training. `utils.data` turns samples into batches, and `checkpoint` saves memory."""

from autograd_lib.utils import checkpoint, data

__all__ = ["checkpoint", "data"]
