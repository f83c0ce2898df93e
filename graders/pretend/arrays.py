"""The pretend GPU's array: a NumPy array inside a wrapper that keeps it apart from host arrays."""

import operator
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from graders.pretend import indexing
from graders.pretend.division import as_in_cupy
from graders.pretend.names import NAMES, refuse

# Each copy between host and device, as "upload: why" or "download: why". A download also makes
# the host wait for the GPU.
transfers: list[str] = []

# The size of the result depends on the numbers, so the host has to read it.
WAITS = {"argwhere", "bincount", "compress", "flatnonzero", "nonzero", "unique"}
AT_DTYPES = {"float16", "float32", "float64", "int32", "uint32", "uint64"}
# These look only at an argument's shape and dtype, or upload it themselves.
TAKE_HOST_ARRAYS = {
    *("empty_like", "full_like", "ones_like", "zeros_like", "ndim", "shape", "size"),
    *("can_cast", "result_type", "take", "take_along_axis", "put_along_axis"),
}


def inside(value: Any, host_too: bool = False) -> Any:
    """Unwrap the device arrays in an argument, and refuse host arrays."""
    if type(value) is ndarray:
        return value._numbers
    if isinstance(value, np.ndarray) and not host_too:
        raise TypeError(f"Unsupported type {type(value)}")
    if type(value) in (tuple, list):
        return type(value)([inside(item, host_too) for item in value])
    return value


def on_device(result: Any) -> Any:
    """Wrap the arrays in a result. A NumPy scalar becomes an array of shape ()."""
    if isinstance(result, (np.ndarray, np.generic)):
        array = object.__new__(ndarray)
        array._numbers = np.asarray(result)
        if array._numbers.dtype.kind not in "biufc":
            raise ValueError(f"Unsupported dtype {result.dtype}")
        return array
    if isinstance(result, list):
        return list(map(on_device, result))
    return tuple(map(on_device, result)) if isinstance(result, tuple) else result


def lifted(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Return NumPy's `function` for device arrays, with only the parameters of CuPy's `name`."""
    listed = NAMES[name].strip("()").split(",")
    is_method, short = name.startswith("ndarray."), name.rpartition(".")[2]
    named = ["self"] * is_method + [each for each in listed if each and each[0] != "*"]
    any_count = any(each[:1] == "*" and each[1:2] not in ("", "*") for each in listed)
    any_keyword = any(each[:2] == "**" for each in listed)
    host_too = short in TAKE_HOST_ARRAYS or name.startswith(("random.", "Generator."))
    needs_array = named[:1] == ["a"] and (not host_too or short == "take")

    def call(*args: Any, **keywords: Any) -> Any:
        if unknown := [] if any_keyword else [key for key in keywords if key not in named]:
            raise TypeError(f"{short}() got an unexpected keyword argument {unknown[0]!r}")
        if len(args) > len(named) and not any_count:
            raise TypeError(f"{short}() takes at most {len(named)} arguments")
        if needs_array and args and type(args[0]) is not ndarray:
            raise TypeError(f"{short}() needs a CuPy array, not {type(args[0])}")
        if short == "clip" and not is_method and len(args) + len(keywords) < 3:
            raise TypeError("clip() needs both a_min and a_max")
        if short == "astype" and keywords.keys() & {"casting", "subok"}:
            raise TypeError("casting and subok are not supported yet")
        if keywords.get("kind") not in (None, "stable"):
            raise ValueError("kind can only be None or 'stable'")
        if short in WAITS or (short == "where" and len(args) == 1):
            transfers.append(f"download: {short}")
        raw = inside(args, host_too)
        options = {key: inside(value, host_too) for key, value in keywords.items()}
        with np.errstate(all="ignore"):
            result = function(*raw, **options)
        if raw and result is raw[0] and type(args[0]) is ndarray:
            return args[0]
        if short == "diagonal" and raw[0].flags.writeable:
            result.flags.writeable = True
        if short in ("argsort", "argpartition"):
            axis = (dict(zip(named, args, strict=False)) | keywords).get("axis")
            result = _rolled(result, -1 if axis is None else axis)
        return keywords["out"] if keywords.get("out") is not None else on_device(result)

    return call


def _rolled(result: np.ndarray, axis: int) -> np.ndarray:
    """CuPy sorts a copy that has `axis` last, and returns a view with the axis rolled back."""
    return np.moveaxis(np.moveaxis(result, axis, -1).copy(), -1, axis)


class ufunc:
    """An elementwise function. It takes device arrays and plain numbers, and nothing else."""

    def __init__(self, function: Any) -> None:
        self._function, self.__name__ = function, function.__name__

    def __call__(self, *args: Any, out: Any = None, **keywords: Any) -> Any:
        if keywords.keys() - {"dtype", "casting"}:
            raise TypeError(f"Wrong arguments {keywords}")
        count = getattr(self._function, "nin", 1)
        if len(args) > count:
            args, (out,) = args[:count], args[count:]
        for value in args:
            if not isinstance(value, (ndarray, int, float, complex, np.generic)):
                raise TypeError(f"Unsupported type {type(value)}")
        function = as_in_cupy(self._function)
        with np.errstate(all="ignore"):
            if out is None:
                result = function(*inside(args), **keywords)
                return on_device(result if type(result) is tuple else np.asarray(result, order="C"))
            function(*inside(args), out=inside(out), **keywords)
        return out

    def at(self, a: Any, indices: Any, b: Any = None) -> None:
        if self.__name__ not in ("add", "subtract", "maximum", "minimum"):
            raise NotImplementedError(f"`cupy_{self.__name__}.at` is not supported yet")
        if a.dtype.name not in AT_DTYPES:
            raise TypeError(f"cupy.{self.__name__}.at does not support {a.dtype}")
        with np.errstate(all="ignore"):
            self._function.at(inside(a), a._index(indices)[0], inside(b, host_too=True))

    def outer(self, a: Any, b: Any, **keywords: Any) -> Any:
        a, b = array(a, copy=False), array(b, copy=False)
        return self(a.reshape(a.shape + (1,) * b.ndim), b, **keywords)

    def reduce(self, array: Any, axis: Any = 0, *args: Any, **keywords: Any) -> Any:
        method = self._as_method("reduce", array, add="sum", multiply="prod")
        return method(axis, *args, **keywords)

    def accumulate(self, array: Any, axis: Any = 0, *args: Any, **keywords: Any) -> Any:
        method = self._as_method("accumulate", array, add="cumsum", multiply="cumprod")
        return method(axis, *args, **keywords)

    def reduceat(self, *args: Any, **keywords: Any) -> Any:
        refuse(f"{self.__name__}.reduceat", listed=False)

    def _as_method(self, name: str, array: Any, **methods: str) -> Any:
        if self.__name__ not in methods:
            raise NotImplementedError(f"`cupy_{self.__name__}.{name}` is not supported yet")
        return getattr(array, methods[self.__name__])


def array(
    obj: Any, dtype: Any = None, copy: Any = True, order: Any = "K", *, ndmin: int = 0
) -> Any:
    """Copy to the device, or within it."""
    first = obj
    while isinstance(first, (list, tuple)) and first:
        first = first[0]
    if type(first) is not ndarray:
        transfers.append(f"upload: {type(obj).__name__}")
        return on_device(np.array(obj, dtype, order=order, ndmin=ndmin))
    result = np.array(inside(obj), dtype, copy=copy or None, order=order, ndmin=ndmin)
    return obj if type(obj) is ndarray and result is obj._numbers else on_device(result)


class ndarray:
    """Not a subclass of NumPy's, so nothing takes it for a host array."""

    __slots__ = ("_numbers",)
    __array_priority__ = 100
    __hash__: Any = None
    _numbers: Any

    def __init__(self, shape: Any, dtype: Any = float) -> None:
        self._numbers = np.empty(shape, dtype)

    def __getattr__(self, name: str) -> Any:
        refuse(f"ndarray.{name}")

    def __array__(self, *args: Any, **keywords: Any) -> Any:
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Please use `.get()`")

    def __array_ufunc__(self, function: Any, method: str, *args: Any, **keywords: Any) -> Any:
        if NAMES.get(function.__name__) != "ufunc":
            return NotImplemented
        if "out" in keywords:
            (keywords["out"],) = keywords["out"]
        return getattr(ufunc(function), method)(*args, **keywords)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        if not NAMES.get(name, "").startswith("("):
            return NotImplemented
        return lifted(name, function)(*args, **keywords)

    def _download(self, why: str) -> Any:
        transfers.append(f"download: {why}")
        return self._numbers

    def get(self, stream: Any = None, order: str = "C") -> np.ndarray:
        return self._download("get").copy(order)

    def __reduce__(self) -> tuple[Any, ...]:
        return array, (self.get(),)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    @property
    def base(self) -> Any:
        return on_device(self._numbers.base)

    @property
    def data(self) -> Any:
        return SimpleNamespace(ptr=self._numbers.ctypes.data)

    @property
    def flags(self) -> Any:
        flags = self._numbers.flags
        return SimpleNamespace(
            c_contiguous=flags.c_contiguous, f_contiguous=flags.f_contiguous, owndata=flags.owndata
        )

    def _index(self, index: Any) -> tuple[tuple[Any, ...], bool]:
        """Return NumPy's index, with index arrays wrapped into range, and whether it has any."""
        items = [
            array(item) if isinstance(item, (np.ndarray, list, tuple)) else item
            for item in (index if isinstance(index, tuple) else (index,))
        ]
        if not any(type(item) is ndarray for item in items):
            return (*items, ...) if ... not in items else tuple(items), False
        items = inside(items)
        transfers.extend("download: mask" for item in items if indexing.is_mask(item))
        return indexing.wrapped(items, self.shape), True

    def __getitem__(self, index: Any) -> Any:
        index, copies = self._index(index)
        result = self._numbers[index]
        return on_device(np.array(result, order="C") if copies else result)

    def __setitem__(self, index: Any, value: Any) -> None:
        index, scatters = self._index(index)
        with np.errstate(all="ignore"):
            if not scatters:
                if type(value) is not ndarray and np.ndim(value):
                    raise ValueError("non-scalar numpy.ndarray cannot be used for fill")
                self._numbers[index] = inside(value)
                return
            # Which value a repeated place gets is undefined. NumPy keeps the last: keep the first.
            places = np.arange(self.size).reshape(self.shape)[index]
            values = np.empty(places.shape, self.dtype)
            values[...] = array(value, copy=False)._numbers
            self._numbers.flat[places.ravel()[::-1]] = values.ravel()[::-1]


def _reader(name: str) -> Callable[..., Any]:
    return lambda self, *args: getattr(self._download(name.strip("_")), name)(*args)


def _view(name: str) -> property:
    return property(lambda self: on_device(getattr(self._numbers, name)))


def _add_operator(name: str, function: np.ufunc) -> None:
    apply = ufunc(function)

    def forward(self: ndarray, other: Any) -> Any:
        defers = getattr(other, "__array_ufunc__", ...) is None
        return NotImplemented if defers else apply(self, other)

    setattr(ndarray, f"__{name}__", forward)
    if name not in ("eq", "ne", "lt", "le", "gt", "ge"):
        setattr(ndarray, f"__r{name}__", lambda self, other: apply(other, self))
        setattr(ndarray, f"__i{name}__", lambda self, other: apply(self, other, out=self))


def _add_members() -> None:
    for name in ("shape", "dtype", "ndim", "size", "strides", "itemsize", "nbytes"):
        setattr(ndarray, name, property(operator.attrgetter(f"_numbers.{name}")))
    for name in ("T", "mT"):
        setattr(ndarray, name, _view(name))
    for name in ("item", "tolist", "tobytes"):
        setattr(ndarray, name, _reader(name))
    for name in ("bool", "int", "float", "format", "repr", "str"):
        setattr(ndarray, f"__{name}__", _reader(f"__{name}__"))
    unary = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}
    for name, function in unary.items():
        setattr(ndarray, f"__{name}__", lambda self, apply=ufunc(function): apply(self))  # noqa: B008
    operators: dict[str, Any] = {
        "add": np.add,
        "sub": np.subtract,
        "mul": np.multiply,
        "truediv": np.true_divide,
        "floordiv": np.floor_divide,
        "mod": np.remainder,
        "divmod": np.divmod,
        "pow": np.power,
        "matmul": np.matmul,
        "and": np.bitwise_and,
        "or": np.bitwise_or,
        "xor": np.bitwise_xor,
        "lshift": np.left_shift,
        "rshift": np.right_shift,
        "eq": np.equal,
        "ne": np.not_equal,
        "lt": np.less,
        "le": np.less_equal,
        "gt": np.greater,
        "ge": np.greater_equal,
    }
    for name, function in operators.items():
        _add_operator(name, function)
    for full, kind in NAMES.items():
        owner, _, name = full.rpartition(".")
        is_new = owner == "ndarray" and not hasattr(ndarray, name)
        if is_new and kind.startswith("(") and hasattr(np.ndarray, name):
            setattr(ndarray, name, lifted(full, getattr(np.ndarray, name)))


_add_members()
