"""The base class of every layer and model."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, TypeVar

from autograd_lib import dtypes
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.creation import empty
from autograd_lib.nn.hooks import Hook, Hooks, RemovableHandle
from autograd_lib.nn.parameter import Parameter
from autograd_lib.nn.registry import Registry
from autograd_lib.nn.state import IncompatibleKeys, load_state, state_entries
from autograd_lib.nn.tree import drop_repeats, find_modules, find_parameters, join, present
from autograd_lib.tensors import Tensor

Item = TypeVar("Item")


class Module(Registry):
    """A function with state. Assign its layers in `__init__`, and use them in `forward`.

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.hidden = nn.Linear(64, 10)

        def forward(self, x):
            return self.hidden(x).relu()
    """

    _hooks: Hooks | None = None

    def __init__(self) -> None:
        super().__init__()
        self.training = True

    def _missing_forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            f'Module [{type(self).__name__}] is missing the required "forward" function'
        )

    # Declared as any callable, so that each subclass may choose its own arguments.
    forward: Callable[..., Any] = _missing_forward

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._hooks is None:
            return self.forward(*args, **kwargs)
        return self._hooks.call(self, args, kwargs)

    def register_forward_pre_hook(
        self, hook: Callable[..., Any], *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        """Call `hook(module, args)` before each `forward`. It may return other arguments."""
        return RemovableHandle(self._own_hooks().before, Hook(hook, with_kwargs), prepend)

    def register_forward_hook(
        self,
        hook: Callable[..., Any],
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> RemovableHandle:
        """Call `hook(module, args, output)` after each `forward`. It may return another output."""
        entry = Hook(hook, with_kwargs, always_call)
        return RemovableHandle(self._own_hooks().after, entry, prepend)

    def register_full_backward_hook(
        self, hook: Callable[..., Any], prepend: bool = False
    ) -> RemovableHandle:
        """Call `hook(module, grad_input, grad_output)` in `backward`; it may replace the first."""
        return RemovableHandle(self._own_hooks().backward, Hook(hook), prepend)

    def _own_hooks(self) -> Hooks:
        if self._hooks is None:
            self._hooks = Hooks()
        return self._hooks

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """Iterate over (dotted name, parameter). A shared parameter comes once."""
        found = find_parameters(self) if recurse else present(self._parameters)
        return _listed(found, prefix, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Iterate over the tensors that training should change."""
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """Iterate over (dotted name, buffer)."""
        found = [
            (join(path, name), buffer)
            for path, module in (find_modules(self) if recurse else [("", self)])
            for name, buffer in present(module._buffers)
        ]
        return _listed(found, prefix, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """Iterate over the tensors that are state but are not trained."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def named_children(self) -> Iterator[tuple[str, Module]]:
        """Iterate over (name, module) for the modules directly inside this one."""
        return iter(drop_repeats(present(self._modules)))

    def children(self) -> Iterator[Module]:
        """Iterate over the modules directly inside this one."""
        return (child for _, child in self.named_children())

    def named_modules(
        self, memo: set[Module] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Module]]:
        """Iterate over (dotted name, module) for this module and all inside it, except `memo`."""
        memo = set() if memo is None else memo
        if self not in memo:
            if remove_duplicate:
                memo.add(self)
            yield prefix, self
            for name, child in present(self._modules):
                yield from child.named_modules(memo, join(prefix, name), remove_duplicate)

    def modules(self) -> Iterator[Module]:
        """Iterate over this module and all the modules inside it."""
        return (module for _, module in self.named_modules())

    def apply(self, fn: Callable[[Module], object]) -> Self:
        """Call `fn` on every module, children before their parent."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Self:
        """Put every module in training mode, which Dropout and BatchNorm1d look at."""
        if not isinstance(mode, bool):
            raise ValueError("training mode is expected to be boolean")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        """Put every module in evaluation mode."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freeze or unfreeze every parameter."""
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradient of every parameter, or fill it with zeros."""
        for parameter in self.parameters():
            if set_to_none:
                parameter.grad = None
            elif parameter.grad is not None:
                parameter.grad = parameter.grad.detach().zero_()

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Move parameters and buffers in place. A dtype applies only to the floating ones."""
        if not empty(0).to(*args, **kwargs).is_floating_point():
            raise TypeError("nn.Module.to only accepts floating point dtypes")

        def convert(tensor: Tensor) -> Tensor:
            if tensor.is_floating_point():
                return tensor.to(*args, **kwargs)
            return tensor.to(empty(0, device=tensor.device).to(*args, **kwargs).device)

        return self._convert(convert)

    def cpu(self) -> Self:
        """Move parameters and buffers to the CPU."""
        return self._convert(Tensor.cpu)

    def cuda(self, device: Any = None) -> Self:
        """Move parameters and buffers to a GPU."""
        return self._convert(lambda tensor: tensor.cuda(device))

    def half(self) -> Self:
        """Cast floating parameters and buffers to float16."""
        return self.to(dtypes.float16)

    def float(self) -> Self:
        """Cast floating parameters and buffers to float32."""
        return self.to(dtypes.float32)

    def double(self) -> Self:
        """Cast floating parameters and buffers to float64."""
        return self.to(dtypes.float64)

    def _convert(self, convert: Callable[[Tensor], Tensor]) -> Self:
        with no_grad():
            for module in self.modules():
                # A parameter stays the same object, since an optimizer may already hold it.
                for _, parameter in present(module._parameters):
                    grad, parameter.grad = parameter.grad, None
                    parameter.data = convert(parameter)
                    parameter.grad = None if grad is None else convert(grad)
                for name, buffer in present(module._buffers):
                    setattr(module, name, convert(buffer))
        return self

    def state_dict(
        self,
        *,
        destination: dict[str, Tensor] | None = None,
        prefix: str = "",
        keep_vars: bool = False,
    ) -> dict[str, Tensor]:
        """Parameters and buffers by dotted name. The tensors share memory with the model's."""
        state: dict[str, Tensor] = OrderedDict() if destination is None else destination
        for key, _, _, tensor in state_entries(self):
            state[prefix + key] = tensor if keep_vars else tensor.detach()
        return state

    def load_state_dict(
        self, state_dict: Mapping[str, Tensor], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """Copy saved numbers into this module. With `strict`, the keys must match exactly."""
        return load_state(self, state_dict, strict, assign)

    def extra_repr(self) -> str:
        """The settings to show between the brackets when this module is printed."""
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings, children = self.extra_repr().splitlines(), self._child_lines()
        inside = "\n".join(settings + children)
        if children or len(settings) > 1:
            inside = "\n  " + inside.replace("\n", "\n  ") + "\n"
        return f"{type(self).__name__}({inside})"


def _listed(
    found: list[tuple[str, Item]], prefix: str, remove_duplicate: bool
) -> Iterator[tuple[str, Item]]:
    if remove_duplicate:
        found = drop_repeats(found)
    return ((join(prefix, name), item) for name, item in found)
