"""Tools around training. `utils.data` turns samples into batches, and the others save memory."""

from autograd_lib.utils import blockwise, checkpoint, data

__all__ = ["blockwise", "checkpoint", "data"]
