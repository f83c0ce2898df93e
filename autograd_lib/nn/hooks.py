"""Functions that run whenever a module is called, or its gradients are computed."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from autograd_lib.autograd.function import Context, Function
from autograd_lib.autograd.grad_mode import is_grad_enabled
from autograd_lib.tensors import Tensor

Values = tuple[Any, ...]


class Hook(NamedTuple):
    function: Callable[..., Any]
    with_kwargs: bool = False
    always_call: bool = False


class RemovableHandle:
    """Takes a hook away again: call `remove`, or use it in a `with` statement."""

    def __init__(self, hooks: OrderedDict[object, Hook], hook: Hook, prepend: bool) -> None:
        self._hooks, self._key = hooks, object()
        hooks[self._key] = hook
        hooks.move_to_end(self._key, last=not prepend)

    def remove(self) -> None:
        self._hooks.pop(self._key, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.remove()


@dataclass
class Hooks:
    """The hooks of one module."""

    before: OrderedDict[object, Hook] = field(default_factory=OrderedDict)
    after: OrderedDict[object, Hook] = field(default_factory=OrderedDict)
    backward: OrderedDict[object, Hook] = field(default_factory=OrderedDict)

    def call(self, module: Any, args: Values, kwargs: dict[str, Any]) -> Any:
        """Run `module.forward` between the hooks."""
        output, waiting = None, list(self.after.values())
        try:
            for hook in list(self.before.values()):
                if hook.with_kwargs:
                    args, kwargs = hook.function(module, args, kwargs) or (args, kwargs)
                elif (changed := hook.function(module, args)) is not None:
                    args = changed if isinstance(changed, tuple) else (changed,)
            watch = None
            if self.backward and is_grad_enabled():
                watch = _GradientWatch(module, list(self.backward.values()))
                args = watch.inputs(args)
            output = module.forward(*args, **kwargs)
            while waiting:
                output = _after(waiting.pop(0), module, args, kwargs, output)
            return output if watch is None else watch.outputs(args, output)
        finally:
            for hook in waiting:
                if hook.always_call:
                    _after(hook, module, args, kwargs, output)


def _after(hook: Hook, module: Any, args: Values, kwargs: dict[str, Any], output: Any) -> Any:
    seen = (args, kwargs) if hook.with_kwargs else (args,)
    changed = hook.function(module, *seen, output)
    return output if changed is None else changed


class _GradientWatch:
    """For one call: notes the gradients of the outputs, and waits for those of the inputs."""

    def __init__(self, module: Any, hooks: list[Hook]) -> None:
        self.module, self.hooks = module, hooks
        self.grad_output: Values | None = None

    def inputs(self, args: Values) -> Values:
        self.versions = [x._version if _tracked(x) else None for x in args]
        return _tapped(args, self._at_inputs)

    def outputs(self, args: Values, output: Any) -> Any:
        for x, version in zip(args, self.versions, strict=True):
            if version is not None and x._version != version:
                raise RuntimeError("a module with a backward hook may not change its input inplace")
        if not isinstance(output, tuple):
            return _tapped((output,), self._at_outputs)[0]
        tapped = _tapped(output, self._at_outputs)
        return tapped if type(output) is tuple else type(output)(*tapped)

    def _at_outputs(self, grads: Values) -> Values:
        self.grad_output = grads
        if all(version is None for version in self.versions):  # No gradient will reach an input.
            self._at_inputs((None,) * len(self.versions))
        return grads

    def _at_inputs(self, grads: Values) -> Values:
        grad_output, self.grad_output = self.grad_output, None
        for hook in self.hooks if grad_output is not None else ():
            if (changed := hook.function(self.module, grads, grad_output)) is not None:
                if len(changed) != len(grads):
                    raise RuntimeError(
                        "Backward hook returned an invalid number of grad_input, "
                        f"got {len(changed)}, but expected {len(grads)}"
                    )
                grads = tuple(changed)
        return grads


class BackwardHookFunction(Function):
    """Passes tensors on unchanged, and their gradients through `listener`."""

    @staticmethod
    def forward(ctx: Context, listener: Callable[[Values], Values], *tensors: Tensor) -> Values:
        ctx.listener = listener
        return tensors

    @staticmethod
    def backward(ctx: Context, *grads: Tensor) -> Values:
        return None, *ctx.listener(grads)


def _tracked(value: object) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _tapped(values: Values, listener: Callable[[Values], Values]) -> Values:
    """Return `values` such that `listener` sees a gradient, or None, for each."""
    places = [place for place, value in enumerate(values) if _tracked(value)]
    if not places:
        return values

    def spread(some: Values, others: Values) -> Values:
        chosen = dict(zip(places, some, strict=True))
        return tuple(chosen.get(place, other) for place, other in enumerate(others))

    blanks = (None,) * len(values)

    def listen(grads: Values) -> Values:
        heard = listener(spread(grads, blanks))
        return tuple(heard[place] for place in places)

    return spread(BackwardHookFunction.apply(listen, *[values[place] for place in places]), values)
