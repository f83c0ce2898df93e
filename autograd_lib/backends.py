"""What scripts ask about PyTorch's backends. This library has neither MPS nor cuDNN."""

from types import SimpleNamespace

__all__ = ["cudnn", "mps"]

mps = SimpleNamespace(is_available=lambda: False, is_built=lambda: False)
cudnn = SimpleNamespace(is_available=lambda: False, benchmark=False, deterministic=False)
