"""Modules that hold other modules or parameters: in a row, in a list, or by name."""

from __future__ import annotations

import operator
from collections import OrderedDict
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, ValuesView
from itertools import groupby
from typing import Any, Self, cast

from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.tensors import Tensor


class ModuleRow(Module):
    """What Sequential and ModuleList share: they behave like a list of their children."""

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Module]:
        return cast("Iterator[Module]", iter(self._modules.values()))

    def append(self, module: Module) -> Self:
        """Register `module` as the last child, named by its position: "0", "1", and so on.

        Return the container itself.
        """
        ### BEGIN SOLUTION
        position = len(self)
        self.add_module(str(position), module)
        return self
        ### END SOLUTION

    def extend(self, modules: Iterable[Module]) -> Self:
        """Append each of `modules`."""
        for module in list(modules):
            self.append(module)
        return self

    def __iadd__(self, modules: Iterable[Module]) -> Self:
        return self.extend(modules)

    def insert(self, index: int, module: Module) -> Self:
        """Put `module` before position `index`."""
        if not isinstance(module, Module):
            raise TypeError(f"{type(module).__name__} is not a Module subclass")
        modules = list(self)
        modules.insert(index, module)
        self._renumber(modules)
        return self

    def pop(self, key: int) -> Module:
        """Remove the module at position `key` and return it."""
        module = list(self)[key]
        del self[key]
        return module

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(self._name_at(index), module)

    def __delitem__(self, index: int | slice) -> None:
        modules = list(self)
        del modules[index]
        self._renumber(modules)

    def _name_at(self, index: int) -> str:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"index {index} is out of range")
        return list(self._modules)[index]

    def _renumber(self, modules: list[Module]) -> None:
        for name in list(self._modules):
            self._forget(name)
        self.extend(modules)


class Sequential(ModuleRow):
    """A chain of modules, given one by one or as an OrderedDict that names them.

    nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
    """

    def __init__(self, *args: Any) -> None:
        super().__init__()
        if len(args) == 1 and isinstance(args[0], OrderedDict):
            for name, module in args[0].items():
                self.add_module(name, module)
        else:
            self.extend(args)

    def forward(self, input: Any) -> Any:
        """Give `input` to the first child, its output to the next, and so on to the last."""
        ### BEGIN SOLUTION
        for module in self:
            input = module(input)
        return input
        ### END SOLUTION

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Sequential(OrderedDict(list(self._modules.items())[index]))
        return self._modules[self._name_at(index)]


class ModuleList(ModuleRow):
    """A list whose modules are registered. Those in a plain Python list are not."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return ModuleList(list(self)[index])
        return self._modules[self._name_at(index)]

    def _child_lines(self) -> list[str]:
        lines, start = [], 0
        for text, run in groupby(map(repr, self)):
            count = len(list(run))
            label = f"({start}):" if count == 1 else f"({start}-{start + count - 1}): {count} x"
            lines.append(f"{label} {text}")
            start += count
        return lines


class _ByName(Module):
    """What ModuleDict and ParameterDict share: they behave like a dictionary."""

    def _entries(self) -> dict[str, Any]:
        raise NotImplementedError

    def __setitem__(self, key: str, value: Any) -> None:
        raise NotImplementedError

    def __getitem__(self, key: str) -> Any:
        return self._entries()[key]

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def __len__(self) -> int:
        return len(self._entries())

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries())

    def __contains__(self, key: str) -> bool:
        return key in self._entries()

    def keys(self) -> KeysView[str]:
        """The names, in the order in which they were added."""
        return self._entries().keys()

    def values(self) -> ValuesView[Any]:
        """The items."""
        return self._entries().values()

    def items(self) -> ItemsView[str, Any]:
        """The (name, item) pairs."""
        return self._entries().items()

    def pop(self, key: str) -> Any:
        """Remove an item and return it."""
        value = self[key]
        self._forget(key)
        return value

    def clear(self) -> None:
        """Remove every item."""
        for key in list(self):
            self.pop(key)

    def update(self, items: Any) -> None:
        """Add the items of a mapping, or (name, item) pairs."""
        for key, value in dict(items).items():
            self[key] = value


class ModuleDict(_ByName):
    """A dictionary whose modules are registered. Those in a plain Python dict are not."""

    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        self.update(modules or {})

    def _entries(self) -> dict[str, Any]:
        return self._modules

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)


class ParameterDict(_ByName):
    """A dictionary of parameters. A plain tensor that is put in becomes a Parameter."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self.update(parameters or {})

    def _entries(self) -> dict[str, Any]:
        return self._parameters

    def __setitem__(self, key: str, value: Tensor | None) -> None:
        self.register_parameter(key, _as_parameter(value))

    def get(self, key: str, default: Any = None) -> Any:
        """The parameter named `key`, or `default` if there is none."""
        return self._parameters.get(key, default)

    def update(self, items: Any) -> None:
        """Add parameters. As in PyTorch, those of a plain dict go in sorted by name."""
        super().update(sorted(items.items()) if type(items) is dict else items)

    def extra_repr(self) -> str:
        return _listing(self._parameters, lambda x: "torch." + str(x.type()).rpartition(".")[2])


class ParameterList(Module):
    """A list of parameters. A plain tensor that is put in becomes a Parameter."""

    def __init__(self, values: Iterable[Tensor] | None = None) -> None:
        super().__init__()
        self.extend(() if values is None else values)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parameters.values())

    def __getitem__(self, index: int | slice) -> Any:
        return ParameterList(list(self)[index]) if isinstance(index, slice) else list(self)[index]

    def __setitem__(self, index: int, value: Tensor) -> None:
        self.register_parameter(list(self._parameters)[operator.index(index)], _as_parameter(value))

    def append(self, value: Tensor) -> Self:
        """Add a parameter at the end."""
        self.register_parameter(str(len(self)), _as_parameter(value))
        return self

    def extend(self, values: Iterable[Tensor]) -> Self:
        """Append each of `values`."""
        if isinstance(values, Tensor):
            raise TypeError("ParameterList takes an iterable of tensors, not one tensor")
        for value in list(values):
            self.append(value)
        return self

    def __iadd__(self, values: Iterable[Tensor]) -> Self:
        return self.extend(values)

    def extra_repr(self) -> str:
        return _listing(self._parameters, lambda x: str(x.dtype))


def _as_parameter(value: Any) -> Any:
    plain = isinstance(value, Tensor) and not isinstance(value, Parameter)
    return Parameter(value) if plain else value


def _listing(parameters: dict[str, Any], kind: Callable[[Tensor], str]) -> str:
    return "\n".join(
        f"  ({name}): Object of type: NoneType"
        if x is None
        else f"  ({name}): Parameter containing: [{kind(x)} of size {'x'.join(map(str, x.shape))}]"
        for name, x in parameters.items()
    )
