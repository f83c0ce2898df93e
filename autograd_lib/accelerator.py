"""PyTorch's way to ask for whichever GPU there is."""

from autograd_lib import devices
from autograd_lib.cuda import is_available

__all__ = ["current_accelerator", "is_available"]


def current_accelerator() -> devices.device | None:
    """Return the GPU's device, or None if there is none."""
    return devices.device("cuda") if is_available() else None
