"""Saving a model's numbers in a dictionary, and loading them again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.nn.parameter import Parameter
from autograd_lib.nn.tree import find_modules, join, present
from autograd_lib.tensors import Tensor

if TYPE_CHECKING:
    from autograd_lib.nn.module import Module


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict` could not match."""

    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return (
            f"_IncompatibleKeys(missing_keys={self.missing_keys}, "
            f"unexpected_keys={self.unexpected_keys})"
        )


def state_entries(root: Module) -> Iterator[tuple[str, Module, str, Tensor]]:
    """Yield (key, owner, name in the owner, tensor) for all that a checkpoint must hold."""
    for path, module in find_modules(root):
        for name, tensor in [*present(module._parameters), *present(module._buffers)]:
            if name not in module._non_persistent_buffers_set:
                yield join(path, name), module, name, tensor


def load_state(
    root: Module, state: Mapping[str, Tensor], strict: bool, assign: bool
) -> IncompatibleKeys:
    """Load every entry that fits, then report all that did not in one error."""
    if not isinstance(state, Mapping):
        raise TypeError(f"Expected state_dict to be dict-like, got {type(state)}.")
    known, missing, errors = set(), [], []
    for key, owner, name, tensor in state_entries(root):
        known.add(key)
        if hasattr(owner, "_size_from_saved") and isinstance(state.get(key), Tensor):
            owner._size_from_saved(state[key])
        if key not in state:
            missing.append(key)
        elif problem := _mismatch(key, state[key], tensor.detach()):
            errors.append(problem)
        elif not assign:
            with no_grad():
                tensor.detach().copy_(state[key])
        elif isinstance(tensor, Parameter):
            setattr(owner, name, Parameter(state[key], tensor.requires_grad))
        else:
            setattr(owner, name, state[key])
    unexpected = [key for key in state if key not in known]

    for label, keys in (("Unexpected", unexpected), ("Missing", missing)):
        if strict and keys:
            quoted = ", ".join(f'"{key}"' for key in keys)
            errors.insert(0, f"{label} key(s) in state_dict: {quoted}. ")
    if errors:
        heading = f"Error(s) in loading state_dict for {type(root).__name__}:"
        raise RuntimeError("\n\t".join([heading, *errors]))
    return IncompatibleKeys(missing, unexpected)


def _mismatch(key: str, saved: object, current: Tensor) -> str | None:
    if not isinstance(saved, Tensor):
        return (
            f'While copying the parameter named "{key}", expected torch.Tensor or '
            f"Tensor-like object from checkpoint but received {type(saved)}"
        )
    if saved.shape != current.shape:
        return (
            f"size mismatch for {key}: copying a param with shape {saved.shape} from "
            f"checkpoint, the shape in current model is {current.shape}."
        )
    return None
