"""What a tensor is: an array, and a note of where it came from."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

import autograd_lib as lib
from autograd_lib import devices, dtypes, unsupported
from autograd_lib.devices import Array
from autograd_lib.shapes import Size, wrap_dim
from autograd_lib.tensors.conversions import Conversions

if TYPE_CHECKING:
    from autograd_lib.autograd.node import AccumulateGrad, Hook, HookHandle, Node
    from autograd_lib.autograd.views import ViewOrigin
    from autograd_lib.methods import Methods
else:
    Methods = object  # An editor finds the ops in this base. At run time they are copied in.


class Tensor(Conversions, Methods):
    """A grid of numbers that can remember how it was computed.

    `x.array` is the raw NumPy or CuPy array that holds the numbers, and `x.xp` is the module
    (`numpy` or `cupy`) that it belongs to. Autograd does not see what you do with them.

    >>> x = torch.tensor([1.0, 2.0], requires_grad=True)
    >>> (x * x).sum().backward()
    >>> x.grad
    tensor([2., 4.])
    """

    __slots__ = {  # `help` shows these as the docstrings.
        "array": "The raw NumPy or CuPy array that holds the numbers.",
        "xp": "The module that `array` belongs to: `numpy` or `cupy`.",
        **dict.fromkeys(["_requires_grad", "_grad", "_grad_fn", "_accumulator", "_hooks"]),
        **dict.fromkeys(["_origin", "_writes", "__weakref__"]),
    }
    array: Array
    xp: Any
    _requires_grad: bool
    _grad: Tensor | None
    _grad_fn: Node | None
    _accumulator: weakref.ref[AccumulateGrad] | None  # A leaf's node. Weak: it points back here.
    _hooks: dict[object, Hook] | None
    _origin: ViewOrigin | None  # Set if this is a view of another tensor.
    _writes: list[int]  # One count of in-place changes, shared by all views of the same memory.

    # This makes `ndarray + tensor` call the tensor's `__radd__`, and not build an object array.
    __array_priority__ = 1000

    def __init__(self, *args: Any) -> None:
        """`Tensor(data)` is `FloatTensor(data)`; `Tensor(tensor)` shares that tensor's memory."""
        shares = len(args) == 1 and isinstance(args[0], Tensor)
        source = args[0] if shares else lib.FloatTensor(*args)
        wrap(source.array, self)._writes = source._writes

    @property
    def shape(self) -> Size:
        """The size of each dimension."""
        return Size(self.array.shape)

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return self.array.ndim

    @property
    def dtype(self) -> dtypes.dtype:
        """The type of the elements, such as `torch.float32`."""
        return dtypes.BY_NUMPY[self.array.dtype]

    @property
    def device(self) -> devices.device:
        """Where the numbers are stored: the CPU or the GPU."""
        return devices.CPU if self.xp is np else devices.GPU

    @property
    def is_cuda(self) -> bool:
        """Whether the numbers are on the GPU."""
        return self.xp is not np

    def dim(self) -> int:
        """Return the number of dimensions."""
        return self.array.ndim

    def numel(self) -> int:
        """Return the number of elements."""
        return self.array.size

    ndimension, nelement = dim, numel

    def size(self, dim: int | None = None) -> Any:
        """Return the shape, or the size of one dimension."""
        return self.shape if dim is None else self.array.shape[wrap_dim(dim, self.array.ndim)]

    def __len__(self) -> int:
        if self.array.ndim == 0:
            raise TypeError("len() of a 0-d tensor")
        return self.array.shape[0]

    def data_ptr(self) -> int:
        """Return the address of the first element. A view that starts there has the same."""
        return self.array.data.ptr if self.is_cuda else self.array.ctypes.data

    @property
    def T(self) -> Tensor:
        """A view with the dimensions in reverse order."""
        return self.t() if self.ndim <= 2 else self.permute(*reversed(range(self.ndim)))

    @property
    def mT(self) -> Tensor:
        """A view with the last two dimensions swapped: each matrix of a batch, transposed."""
        if self.array.ndim < 2:
            raise RuntimeError("mT is only supported on matrices or batches of matrices")
        return self.transpose(-2, -1)

    @property
    def grad_fn(self) -> Node | None:
        """The node of the op that made this tensor, or None for a leaf."""
        if self._origin is not None:
            self._origin.refresh(self)
        return self._grad_fn

    @property
    def is_leaf(self) -> bool:
        """Whether no recorded op made this tensor. Only a leaf keeps its gradient."""
        return self.grad_fn is None

    @property
    def requires_grad(self) -> bool:
        """Whether ops on this tensor are recorded, so that a gradient can reach it."""
        if self._origin is not None:
            self._origin.refresh(self)
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        self.requires_grad_(value)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Start or stop tracking this leaf, and return it."""
        if not isinstance(requires_grad, bool):
            raise TypeError(f"requires_grad must be True or False, not {requires_grad!r}")
        if requires_grad == self.requires_grad:
            return self
        if self._grad_fn is not None:
            raise RuntimeError(
                "you can only change requires_grad flags of leaf variables. "
                "To use a computed tensor without its history, call detach()."
            )
        if not self.dtype.is_floating_point:
            raise RuntimeError("Only Tensors of floating point dtype can require gradients")
        self._requires_grad, self._origin = requires_grad, None
        return self

    @property
    def grad(self) -> Any:
        """The sum of the gradients that `backward` has brought here: a tensor, or None."""
        return self._grad

    @grad.setter
    def grad(self, value: Tensor | None) -> None:
        if value is not None:
            if not isinstance(value, Tensor):
                raise TypeError(f"grad must be a Tensor or None, not {type(value).__name__}")
            for fact in ("shape", "dtype", "device"):
                got, expected = getattr(value, fact), getattr(self, fact)
                if got != expected:
                    raise RuntimeError(f"assigned grad has {fact} {got}, but needs {expected}")
        self._grad = value

    @property
    def data(self) -> Tensor:
        """The same memory, hidden from autograd: even changes in place go unnoticed."""
        return wrap(self.array)

    @data.setter
    def data(self, value: Tensor) -> None:
        if not isinstance(value, Tensor):
            raise TypeError(f"data must be a Tensor, not {type(value).__name__}")
        if self.requires_grad and not value.dtype.is_floating_point:
            raise RuntimeError("the data of a tensor that requires grad must be floating point")
        if (value.shape, value.dtype, value.xp) != (self.shape, self.dtype, self.xp):
            self._accumulator = None
        if value.array is not self.array:
            self.array, self.xp, self._origin = value.array, value.xp, None

    @property
    def _version(self) -> int:
        return self._writes[0]

    def detach(self) -> Tensor:
        """Return a tensor that shares this one's memory but has no history.

        >>> torch.ones(2, requires_grad=True).detach().requires_grad
        False
        """
        result = wrap(self.array)
        result._writes = self._writes
        return result

    def detach_(self) -> Self:
        """Forget this tensor's history, and return it."""
        if self._origin is not None:
            raise RuntimeError("Can't detach views in-place. Use detach() instead.")
        self._grad_fn, self._requires_grad = None, False
        return self

    def backward(
        self,
        gradient: Tensor | None = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
        inputs: Any = None,
    ) -> None:
        """Add this tensor's gradient to the `grad` of every leaf that it was computed from.

        >>> w = torch.tensor(3.0, requires_grad=True)
        >>> (w * w).backward()
        >>> w.grad
        tensor(6.)
        """
        lib.autograd.backward((self,), (gradient,), retain_graph, create_graph, inputs=inputs)

    def retain_grad(self) -> None:
        """Have `backward` fill in `grad` although this tensor is not a leaf."""
        if not self.requires_grad:
            raise RuntimeError("can't retain_grad on Tensor that has requires_grad=False")
        if self._grad_fn is not None:
            self._grad_fn._retained = weakref.ref(self)

    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
        """Have `backward` call `hook` with this tensor's gradient. It may return another."""
        return lib.autograd.node.add_hook(self, hook)

    __hash__ = object.__hash__  # By identity, although `==` compares elements.

    if not TYPE_CHECKING:  # A type checker would take it to mean that every name exists.

        def __getattr__(self, name: str) -> Any:
            unsupported.refuse(f"{type(self).__name__!r} object", name)

    def __repr__(self) -> str:
        return lib.printing.tensor_text(self)

    def __getstate__(self) -> tuple[Any, ...]:
        """Give `pickle` and `copy.deepcopy` the numbers, but never the graph."""
        if not self.is_leaf:
            raise RuntimeError("Only leaf tensors can be deep-copied or pickled: detach() it first")
        if self.is_cuda:
            devices.settle()
        return self.array, self._requires_grad, self._grad, getattr(self, "__dict__", {})

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        wrap(state[0], self)
        self._requires_grad, self._grad = state[1:3]
        for name, value in state[3].items():
            setattr(self, name, value)


Number: TypeAlias = bool | int | float
Operand: TypeAlias = Tensor | Number | np.ndarray


_new, _ndarray = object.__new__, np.ndarray  # Looked up once, since every op calls `wrap`.


def wrap(array: Array, blank: Tensor | None = None) -> Tensor:
    """Return a tensor around a raw array, with no copy and no history."""
    x = _new(Tensor) if blank is None else blank
    if type(array) is _ndarray:
        x.array, x.xp = array, np
    elif isinstance(array, (np.generic, np.ndarray)):  # NumPy turns 0-d results into scalars.
        x.array, x.xp = np.asarray(array), np
    elif isinstance(array, Tensor):
        raise TypeError("expected a raw array, such as x.array, but got a Tensor")
    else:
        x.array, x.xp = array, devices.require_cupy()
    x._requires_grad = False
    x._grad = x._grad_fn = x._accumulator = x._hooks = x._origin = None
    x._writes = [0]
    return x
