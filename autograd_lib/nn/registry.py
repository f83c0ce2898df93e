"""How a module notices the parameters, buffers and other modules that are assigned to it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from autograd_lib.nn.parameter import Parameter
from autograd_lib.tensors import Tensor

if TYPE_CHECKING:
    from autograd_lib.nn.module import Module

REGISTRIES = ("_parameters", "_buffers", "_modules")


class Registry:
    """The bookkeeping half of `Module`: three dictionaries, kept in step with the attributes.

    A registered value is also stored as an ordinary attribute, so reading `self.weight`
    costs no more than reading any other.
    """

    _parameters: dict[str, Parameter | None]
    _buffers: dict[str, Tensor | None]
    _modules: dict[str, Module | None]
    _non_persistent_buffers_set: set[str]

    def __init__(self) -> None:
        vars(self).update(
            _parameters={}, _buffers={}, _modules={}, _non_persistent_buffers_set=set()
        )

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Add a parameter, or reserve its name with None."""
        if param is not None and not isinstance(param, Parameter):
            raise TypeError(
                f"cannot assign '{type(param).__name__}' as parameter '{name}' "
                "(torch.nn.Parameter or None expected)"
            )
        self._register("_parameters", name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Add a tensor that moves with the module and is saved with it, but is not trained."""
        if tensor is not None and not isinstance(tensor, Tensor):
            raise TypeError(
                f"cannot assign '{type(tensor).__name__}' as buffer '{name}' "
                "(torch.Tensor or None expected)"
            )
        self._register("_buffers", name, tensor)
        if persistent:
            self._non_persistent_buffers_set.discard(name)
        else:
            self._non_persistent_buffers_set.add(name)

    def add_module(self, name: str, module: Module | None) -> None:
        """Add a child module under `name`."""
        if module is not None and not isinstance(module, Registry):
            raise TypeError(
                f"cannot assign '{type(module).__name__}' as child module '{name}': it is not "
                "a Module (torch.nn.Module or None expected)"
            )
        self._register("_modules", name, module)

    def register_module(self, name: str, module: Module | None) -> None:
        """The same as `add_module`."""
        self.add_module(name, module)

    def _register(self, registry: str, name: str, value: object) -> None:
        self._check_name(registry, name)
        vars(self)[registry][name] = vars(self)[name] = value

    def _check_name(self, registry: str, name: str) -> None:
        if registry not in vars(self):
            raise AttributeError(f"cannot assign {registry[1:]} before Module.__init__() call")
        if not isinstance(name, str):
            raise TypeError(f"a name should be a string. Got {type(name).__name__}")
        if not name or "." in name:
            raise KeyError(f'a name can\'t be empty or contain ".", got: {name!r}')
        if name not in vars(self)[registry] and hasattr(self, name):
            raise KeyError(f"attribute '{name}' already exists")

    def _forget(self, name: str) -> None:
        vars(self).pop(name, None)
        vars(self).get("_non_persistent_buffers_set", set()).discard(name)
        for registry in REGISTRIES:
            vars(self).get(registry, {}).pop(name, None)

    def __setattr__(self, name: str, value: Any) -> None:
        attributes = vars(self)
        is_taken = any(name in attributes.get(each, ()) for each in ("_parameters", "_modules"))
        if isinstance(value, Parameter | Registry) and not is_taken:
            self._forget(name)  # A buffer or an ordinary attribute gives way.
            self._check_name("_parameters" if isinstance(value, Parameter) else "_modules", name)
        if name in attributes.get("_buffers", ()):
            self.register_buffer(name, value, name not in self._non_persistent_buffers_set)
        elif "_parameters" in attributes:
            assign(self, name, value)
        else:  # `__init__` has not run yet.
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        self._forget(name)


def assign(module: Registry, name: str, value: Any) -> None:
    """Carry out `module.name = value`, and keep `_parameters` and `_modules` up to date."""
    ### BEGIN SOLUTION
    parameters = module._parameters
    children: dict[str, Any] = module._modules
    kind = type(value).__name__
    if isinstance(value, Parameter):
        children.pop(name, None)
        parameters[name] = value
    elif name in parameters:
        if value is not None:
            raise TypeError(
                f"cannot assign '{kind}' as parameter '{name}' "
                "(torch.nn.Parameter or None expected)"
            )
        parameters[name] = None
    elif isinstance(value, Registry):
        children[name] = value
    elif name in children:
        if value is not None:
            raise TypeError(
                f"cannot assign '{kind}' as child module '{name}' "
                "(torch.nn.Module or None expected)"
            )
        children[name] = None
    object.__setattr__(module, name, value)
    ### END SOLUTION
