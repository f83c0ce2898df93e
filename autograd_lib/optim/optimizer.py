"""What all optimizers share: groups of parameters, their state, and the loop of a step."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from itertools import chain, count
from typing import Any

from autograd_lib import Tensor, enable_grad, no_grad
from autograd_lib.optim._options import Group, Params, State, list_parameters, refuse_unsupported


class Optimizer:
    """The base of all optimizers. A subclass defines `update`, or replaces `step` as a whole.

    `param_groups` is a list of dicts, each with its tensors under "params" and its own options.
    `state[param]` is a dict of what the optimizer remembers about that parameter.
    """

    def __init__(self, params: Params, defaults: Group) -> None:
        if isinstance(params, Tensor):
            raise TypeError(
                "params argument given to the optimizer should be an iterable of Tensors or "
                "dicts, but got a Tensor"
            )
        self.defaults = defaults
        self.state: defaultdict[Tensor, State] = defaultdict(dict)
        self.param_groups: list[Group] = []
        entries: list[Any] = list(params)
        if not entries:
            raise ValueError("optimizer got an empty parameter list")
        for group in entries if isinstance(entries[0], dict) else [{"params": entries}]:
            self.add_param_group(group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradient of every parameter in every group.

        With `set_to_none`, each `.grad` becomes None. Without it, each gradient is filled with
        zeros in place, and a parameter that has no gradient keeps None.
        """
        with no_grad():
            ### BEGIN SOLUTION
            for group in self.param_groups:
                for param in group["params"]:
                    if set_to_none:
                        param.grad = None
                    elif param.grad is not None:
                        param.grad.zero_()
            ### END SOLUTION
        if not set_to_none:
            self._detach_gradients()

    def step(self, closure: Callable[[], Any] | None = None) -> Any | None:
        """Call `self.update(param, group)` once for each parameter that has a gradient.

        Groups and parameters are taken in order, and no graph is recorded meanwhile.
        A `closure` is called first, to compute the gradients, and its result is returned.
        """
        loss = None if closure is None else _call_with_graph(closure)
        ### BEGIN SOLUTION
        with no_grad():
            for group in self.param_groups:
                for param in group["params"]:
                    if param.grad is not None:
                        self.update(param, group)
        ### END SOLUTION
        return loss

    def update(self, param: Tensor, group: Group) -> None:
        """Change one parameter in place, from `param.grad` and the options of its group."""
        raise NotImplementedError(f"{type(self).__name__} must define update() or step()")

    def add_param_group(self, param_group: Group) -> None:
        """Add `{"params": tensors, option: value, ...}`; other options take their defaults."""
        if not isinstance(param_group, dict):
            raise TypeError(f"param_group must be a dict, but got {type(param_group).__name__}")
        params, names = list_parameters(param_group["params"])
        refuse_unsupported(self.defaults | param_group)
        if self.param_groups and bool(names) != ("param_names" in self.param_groups[0]):
            raise ValueError("all optimizer param groups should be with/without names")
        if not set(params).isdisjoint(_members(self.param_groups)):
            raise ValueError("some parameters appear in more than one parameter group")
        if len(set(params)) != len(params):
            warnings.warn("optimizer contains a group with duplicate parameters", stacklevel=3)
        param_group["params"] = params
        if names:
            param_group["param_names"] = names
        for name, value in self.defaults.items():
            param_group.setdefault(name, value)
        self.param_groups.append(param_group)

    def state_dict(self) -> dict[str, Any]:
        """Return the state and the options, with each parameter replaced by its position.

        As in PyTorch, the state is not copied: save it or deep-copy it before the next step.
        """
        position: dict[Tensor, int] = {}
        for index, param in zip(count(), _members(self.param_groups)):
            position.setdefault(param, index)
        return {
            "state": {position.get(key, key): state for key, state in self.state.items() if state},
            "param_groups": [
                group | {"params": list(map(position.get, group["params"]))}
                for group in self.param_groups
            ],
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Take a copy of a saved state and options, on the device of each parameter."""
        saved = deepcopy(state_dict["param_groups"])
        if len(saved) != len(self.param_groups):
            raise ValueError("loaded state dict has a different number of parameter groups")
        pairs = list(zip(self.param_groups, saved, strict=True))
        if any(len(group["params"]) != len(loaded["params"]) for group, loaded in pairs):
            raise ValueError(
                "loaded state dict contains a parameter group that doesn't match the size of "
                "optimizer's group"
            )
        for loaded in saved:
            refuse_unsupported(loaded)
        owner = dict(zip(_members(saved), _members(self.param_groups), strict=True))
        state: defaultdict[Tensor, State] = defaultdict(dict)
        for key, entry in state_dict["state"].items():
            if key in owner:
                state[owner[key]] = _copy_for(owner[key], entry)
            else:
                state[key] = deepcopy(entry)
        self.state = state
        self.param_groups = [
            group | loaded | {"params": group["params"]} for group, loaded in pairs
        ]

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for index, group in enumerate(self.param_groups):
            lines += [""] * bool(index) + [f"Parameter Group {index}"]
            lines += [f"    {name}: {group[name]}" for name in sorted(group) if name != "params"]
        return "\n".join([*lines, ")"])

    def _detach_gradients(self) -> None:
        # A gradient from backward(create_graph=True) would keep its old graph alive.
        for param in _members(self.param_groups):
            if getattr(param.grad, "requires_grad", False):
                param.grad = param.grad.detach()


def gradient_to_descend(param: Tensor, group: Group) -> Tensor:
    """Return the parameter's gradient, or its negative if the group maximizes."""
    grad = param.grad
    assert grad is not None, "update() was called for a parameter that has no gradient"
    return -grad if group["maximize"] else grad


def _members(groups: list[Group]) -> list[Any]:
    return list(chain.from_iterable(group["params"] for group in groups))


def _call_with_graph(closure: Callable[[], Any]) -> Any:
    with enable_grad():
        return closure()


def _copy_for(param: Tensor, value: Any) -> Any:
    """Copy saved state, giving its tensors the device and the float dtype of `param`."""
    if isinstance(value, Tensor):
        dtype = param.dtype if value.is_floating_point() else value.dtype
        return value.detach().to(device=param.device, dtype=dtype).clone()
    if isinstance(value, dict):
        return {key: _copy_for(param, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_copy_for(param, item) for item in value)
    return deepcopy(value)
