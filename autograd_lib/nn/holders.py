"""A dictionary of modules, and a list and a dictionary of parameters. All register their items."""

from __future__ import annotations

import operator
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, ValuesView
from typing import Any, Self

from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.tensors import Tensor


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
