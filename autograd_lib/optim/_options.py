"""Checks on what an optimizer is given: its parameters and its options."""

from collections.abc import Iterable
from typing import Any

from autograd_lib import Tensor

Group = dict[str, Any]
State = dict[str, Any]
Params = Iterable[Tensor] | Iterable[tuple[str, Tensor]] | Iterable[Group]

_NOT_NEGATIVE = {
    "lr": "learning rate",
    "eps": "epsilon value",
    "momentum": "momentum value",
    "alpha": "alpha value",
    "weight_decay": "weight_decay value",
    "lr_decay": "lr_decay value",
    "initial_accumulator_value": "initial_accumulator_value value",
}
# PyTorch's other implementations of the same updates.
_UNSUPPORTED = ("foreach", "fused", "capturable", "differentiable")


def checked(**options: Any) -> Group:
    """Return a built-in optimizer's options, having refused any that are out of range."""
    for name, label in _NOT_NEGATIVE.items():
        value = options.get(name, 0)
        if isinstance(value, Tensor):
            raise TypeError(f"{name} must be a number, not a Tensor: pass {name}.item()")
        if not value >= 0:
            raise ValueError(f"Invalid {label}: {value}")
    for index, beta in enumerate(options.get("betas", ())):
        if not 0 <= beta < 1:
            raise ValueError(f"Invalid beta parameter at index {index}: {beta}")
    return options


def refuse_unsupported(group: Group) -> None:
    """Raise if the group asks for an implementation that this library does not have."""
    is_plain_adam = "betas" in group and not group.get("amsgrad")
    for name in _UNSUPPORTED:
        if group.get(name) and not (name == "fused" and is_plain_adam):
            raise NotImplementedError(f"{name}=True is not supported: leave this option out")


def list_parameters(params: Any) -> tuple[list[Tensor], list[str]]:
    """Return one group's parameters, and their names if they came as (name, tensor) pairs."""
    if isinstance(params, set):
        raise TypeError(
            "optimizer parameters need to be organized in ordered collections, but the order "
            "of a set changes between runs. Please use a list instead."
        )
    entries = [params] if isinstance(params, Tensor) else list(params)
    names = [entry[0] for entry in entries if isinstance(entry, tuple)]
    tensors = [entry[1] if isinstance(entry, tuple) else entry for entry in entries]
    if names and len(names) != len(tensors):
        raise ValueError("all optimizer params should be with/without names")
    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            raise TypeError(
                "optimizer can only optimize Tensors, but one of the params is "
                f"{type(tensor).__name__}"
            )
        if not tensor.is_leaf:
            raise ValueError("can't optimize a non-leaf Tensor")
    return tensors, names
