"""Reading what PyTorch's `torch.save` wrote, without PyTorch and without running the file's code.

Such a file is a zip archive. `data.pkl` is a pickle of the structure, in which a tensor is an
offset, sizes and strides into a storage. Each storage is a file of raw numbers in `data/`.
A pickle can call any function that it names, so every name is looked up in a short table here.
"""

import io
import pickle
import struct
import zipfile
from collections import Counter, OrderedDict
from collections.abc import Callable
from functools import partial
from typing import IO, Any, ClassVar

import numpy as np

import autograd_lib as lib
from autograd_lib import devices, dtypes
from autograd_lib.shapes import Size
from autograd_lib.tensors import Tensor, wrap
from autograd_lib.weight_files import widen_bfloat16

# The first pickle in a file from before PyTorch 1.6 holds this number.
LEGACY_MARK = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
_STORAGES = {
    "Bool": "?", "Byte": "u1", "Char": "i1", "Short": "i2", "Int": "i4", "Long": "i8",
    "Half": "f2", "BFloat16": "u2", "Float": "f4", "Double": "f8",
}  # fmt: skip
_CHUNK = 2**22
_DAMAGE = (pickle.UnpicklingError, struct.error, AttributeError, IndexError, OverflowError)

Placer = Callable[[Tensor, str], Tensor]


class Refused(pickle.UnpicklingError, RuntimeError):
    """The file asks for something other than tensors and plain values."""


def find_pickle(archive: zipfile.ZipFile) -> str | None:
    """Return the name of the structure's file, or None if PyTorch did not write this archive."""
    names = (name for name in archive.namelist() if name.partition("/")[2] == "data.pkl")
    return next(names, None)


def read(archive: zipfile.ZipFile, name: str, place: Placer) -> Any:
    """Return what was saved. `place` moves a storage, given the name of its old device."""
    for member in archive.infolist():
        if member.CRC == 0:  # PyTorch can be told to write no checksums.
            del member.CRC
    folder = name.partition("/")[0]
    note = f"{folder}/byteorder"
    order = ">" if note in archive.namelist() and archive.read(note) == b"big" else "<"

    def numbers(key: str, kind: str, count: int) -> np.ndarray:
        member = archive.getinfo(f"{folder}/data/{key}")
        if type(count) is not int or count * np.dtype(_STORAGES[kind]).itemsize != member.file_size:
            raise ValueError(f"storage {key} has {member.file_size} bytes for {count} numbers")
        with archive.open(member) as file:
            return _numbers(file, kind, count, order)

    return _Unpickler(io.BytesIO(archive.read(name)), numbers, place).load()


def read_legacy(file: IO[bytes], place: Placer) -> Any:
    """Read the format of PyTorch before 1.6: five pickles, and then the storages, end to end.

    Only the structure tells each storage's dtype. So it is read twice, first with blank storages.
    """
    size, listed = file.seek(0, io.SEEK_END), {}

    def blank(key: str, kind: str, count: int) -> np.ndarray:
        if type(count) is not int or count > size:
            raise EOFError(f"the file has no room for storage {key}")
        listed[key] = kind, count
        return np.empty(count, np.float32 if kind == "BFloat16" else _STORAGES[kind])

    def next_pickle() -> Any:
        return _Unpickler(file, blank, lambda storage, _: storage).load()

    file.seek(0)
    for _ in ("mark", "version", "system"):
        next_pickle()
    start = file.tell()
    next_pickle()
    storages = {}
    for key in _plain(list, next_pickle()):
        kind, count = listed[key]
        if int.from_bytes(file.read(8), "little") != count:
            raise ValueError(f"storage {key} does not have its {count} numbers")
        storages[key] = _numbers(file, kind, count, "<")
    file.seek(start)
    return _Unpickler(file, lambda key, *_: storages[key], place).load()


def _numbers(file: IO[bytes], kind: str, count: int, order: str) -> np.ndarray:
    stored = np.dtype(order + _STORAGES[kind])
    raw = np.empty(count * stored.itemsize, np.uint8)
    for start in range(0, len(raw), _CHUNK):  # All at once would take a second copy.
        part = raw[start : start + _CHUNK]
        if len(data := file.read(len(part))) != len(part):
            raise EOFError("a storage ends early")
        part[:] = np.frombuffer(data, np.uint8)
    numbers = raw.view(stored).astype(stored.newbyteorder("="), copy=False)
    return widen_bfloat16(numbers) if kind == "BFloat16" else numbers


class _Unpickler(pickle._Unpickler):
    """Python's own unpickler, and not its twin in C, whose instructions cannot be replaced."""

    stack: list[Any]

    def __init__(
        self, file: IO[bytes], numbers: Callable[[str, str, int], np.ndarray], place: Placer
    ) -> None:
        super().__init__(file, encoding="utf-8")
        self.numbers, self.place = numbers, place
        self.storages: dict[str, Tensor] = {}

    def load(self) -> Any:
        try:
            return super().load()
        except Refused:
            raise
        except _DAMAGE as error:
            raise ValueError(error) from error

    def find_class(self, module: str, name: str) -> Any:
        if (found := _ALLOWED.get(f"{module}.{name}")) is not None:
            return found
        if module.partition(".")[0] == "torch" and not module.startswith("torch.nn"):
            reason = "a kind of tensor, dtype or object that this library lacks"
        else:
            reason = "and loading that would run code"
        raise Refused(
            f"it holds {module}.{name}, {reason}. Only dense tensors and plain values are read. "
            "If it is a whole model, save `model.state_dict()` in its place."
        )

    def persistent_load(self, pid: Any) -> Tensor:
        """Return a storage, as a tensor with one dimension."""
        _, kind, key, saved_on, count, *view = pid
        if any(view):
            raise Refused("it holds a part of a storage, as only PyTorch before 0.4 wrote it.")
        if key not in self.storages:
            self.storages[key] = self.place(wrap(self.numbers(key, kind, count)), saved_on)
        return self.storages[key]

    def _drop_attributes(self) -> None:
        """BUILD sets attributes of any object. A state dict's are version numbers, not needed."""
        self.stack.pop()
        if type(self.stack[-1]) is not OrderedDict:
            raise Refused(f"it tries to change the insides of a {type(self.stack[-1]).__name__}.")

    dispatch: ClassVar[Any] = pickle._Unpickler.dispatch | {pickle.BUILD[0]: _drop_attributes}


def _tensor(
    storage: Tensor,
    offset: int,
    size: tuple[int, ...],
    stride: tuple[int, ...],
    requires_grad: bool = False,
    hooks: Any = None,
    flags: Any = None,
) -> Tensor:
    """Return a view of `storage`. NumPy would follow bad strides into other memory, so check."""
    if flags:
        raise Refused("it holds a lazily negated tensor. Call `resolve_neg()` before saving it.")
    numbers, xp = storage.array, storage.xp
    layout = (offset, *_plain(tuple, size), *_plain(tuple, stride))
    if not all(type(each) is int and each >= 0 for each in layout) or len(size) != len(stride):
        raise ValueError(f"a tensor has offset {offset}, size {size} and stride {stride}")
    if numbers.ndim != 1 or not numbers.flags.c_contiguous:
        raise ValueError("a tensor has no storage")
    if 0 in size:
        return wrap(xp.empty(size, numbers.dtype)).requires_grad_(requires_grad)
    if offset + sum((n - 1) * step for n, step in zip(size, stride, strict=True)) >= len(numbers):
        raise ValueError(
            f"a tensor with offset {offset}, size {size} and stride {stride} passes the end of "
            f"its storage of {len(numbers)} numbers"
        )
    steps = [step * numbers.itemsize for step in stride]
    view = wrap(xp.lib.stride_tricks.as_strided(numbers[offset:], size, steps))
    view._writes = storage._writes  # So autograd notices a change through another view.
    return view.requires_grad_(requires_grad)


def _parameter(data: Tensor, requires_grad: bool, hooks: Any, attributes: Any = None) -> Tensor:
    return lib.nn.Parameter(data, requires_grad)


def _with_attributes(rebuild: Any, kind: Any, arguments: Any, attributes: Any) -> Tensor:
    """A tensor that had attributes of its user's. Tensors here have no room for them."""
    return rebuild(*_plain(tuple, arguments))


def _plain(container: Any, items: Any = ()) -> Any:
    """Fill a container, but not from a tensor, which may claim to have any length."""
    if not isinstance(items, (list, tuple, dict)):
        raise TypeError(f"a {container.__name__} cannot be made from a {type(items).__name__}")
    return container(items)


_ALLOWED: dict[str, Any] = {
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": _parameter,
    "torch._utils._rebuild_parameter_with_state": _parameter,
    "torch._tensor._rebuild_from_type_v2": _with_attributes,
    "torch.Tensor": "Tensor",
    "torch.Size": partial(_plain, Size),
    "torch.device": lambda *name: devices.device(*name) if name[0] in ("cpu", "cuda") else name[0],
    "torch.bfloat16": dtypes.float32,
    **{f"torch.{each.name}": each for each in dtypes.BY_NUMPY.values()},
    **{f"torch.{kind}Storage": kind for kind in _STORAGES},
    "collections.OrderedDict": partial(_plain, OrderedDict),
    "collections.Counter": partial(_plain, Counter),
    "__builtin__.set": partial(_plain, set),
    "builtins.set": partial(_plain, set),
    "_codecs.encode": lambda text, encoding: str.encode(text, "latin-1"),  # How bytes are saved.
}
