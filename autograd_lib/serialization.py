"""Saving and loading tensors, and the dicts and lists that hold them.

A file is a zip archive: `contents.json` describes the structure, and each tensor is an `.npy`
file beside it. Nothing is pickled, so loading a file runs none of its author's code.
`pytorch_files.py` reads PyTorch's own format.
"""

import json
import os
import zipfile
import zlib
from collections import OrderedDict
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from autograd_lib import devices, dtypes, pytorch_files
from autograd_lib.creation import new_leaf
from autograd_lib.pytorch_files import Placer
from autograd_lib.shapes import Size
from autograd_lib.tensors import Tensor
from autograd_lib.weight_files import replacing

FORMAT, VERSION = "autograd_lib", 1
CONTENTS = "contents.json"
_SEQUENCES: dict[str, type] = {"size": Size, "tuple": tuple, "list": list, "set": set}
_MAPPINGS: dict[str, type] = {"ordered_dict": OrderedDict, "dict": dict}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(KeyError, TypeError, ValueError),
)

File = str | os.PathLike[str] | IO[bytes]
Location = devices.DeviceLike | dict[str, str] | Callable[[Tensor, str], Tensor | None]


def save(obj: Any, f: File) -> None:
    """Write tensors and plain values, nested in dicts, lists and tuples, to a path or a file.

    A file already at the path is replaced only once the new one is complete.
    """
    tensors: dict[Tensor, int] = {}
    contents = {"format": FORMAT, "version": VERSION, "value": _describe(obj, tensors)}
    if not isinstance(f, (str, os.PathLike)):
        _write(f, contents, tensors)
        return
    with replacing(f) as draft, draft.open("xb") as file:
        _write(file, contents, tensors)


def load(f: File, map_location: Location = None, *, weights_only: bool | None = None) -> Any:
    """Read what `save` wrote, or tensors and plain values that PyTorch's `torch.save` wrote.

    Tensors go to `map_location`, or else to the device they were on. It may also be a dict such as
    `{"cuda:0": "cpu"}`, or a function that takes each tensor, on the CPU, and the name of its old
    device, and returns it where it should be.
    `weights_only=False` permits PyTorch to run code from the file. Here none is ever run.
    """
    if not (map_location is None or callable(map_location) or isinstance(map_location, dict)):
        map_location = devices.device(map_location)
    place = partial(_place, map_location)
    with Path(f).open("rb") if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        file.seek(0)
        start = file.read(32)
        if start[8:10] == b'{"':
            raise RuntimeError(
                f"{f} is a safetensors file. Read it with autograd_lib.safetensors.load_file."
            )
        try:
            if pytorch_files.LEGACY_MARK in start:
                return pytorch_files.read_legacy(file, place)
            with zipfile.ZipFile(file) as archive:
                return _read(archive, place)
        except pytorch_files.Refused as error:
            raise pytorch_files.Refused(f"{f} was not loaded: {error}") from None
        except _DAMAGE as error:
            raise RuntimeError(
                f"{f} is damaged or cut short, or was not written by autograd_lib.save or PyTorch "
                f"({error})"
            ) from error


def _read(archive: zipfile.ZipFile, place: Placer) -> Any:
    for member in archive.infolist():
        if member.header_offset < 0 or member.flag_bits & 1:
            raise zipfile.BadZipFile(f"{member.filename} cannot be opened")
    if pickled := pytorch_files.find_pickle(archive):
        return pytorch_files.read(archive, pickled, place)
    # A checksum is compared at a member's end, and NumPy may stop short of that.
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(f"{damaged} does not match its checksum")
    contents = json.loads(archive.read(CONTENTS))
    if (contents["format"], contents["version"]) != (FORMAT, VERSION):
        raise RuntimeError(
            f"{archive.filename or 'this file'} has format {contents['format']} "
            f"{contents['version']}, but this library reads {FORMAT} {VERSION}"
        )
    return _rebuild(contents["value"], archive, place, {})


def _place(location: Location, x: Tensor, saved_on: str) -> Tensor:
    """Move `x`, which is on the CPU, to where `location` wants it."""
    if callable(location):
        if (placed := location(x, saved_on)) is not None:
            return placed
    elif (target := location.get(saved_on) if isinstance(location, dict) else location) is not None:
        return x.to(target)
    if saved_on == "cpu":
        return x
    reason = devices.find_cupy()[1] if saved_on == "cuda:0" else f"this library has no {saved_on}"
    if reason:
        raise RuntimeError(f"this file is from a GPU, but {reason}. Use map_location='cpu'.")
    return x.to(saved_on)


def _write(file: IO[bytes], contents: dict[str, Any], tensors: dict[Tensor, int]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(CONTENTS, json.dumps(contents))
        for tensor, number in tensors.items():
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, devices.move(tensor.array, np), allow_pickle=False)


def _describe(value: Any, tensors: dict[Tensor, int]) -> Any:
    """Return `value` as JSON data, and give each tensor in it a number in `tensors`."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, Tensor):
        number = tensors.setdefault(value, len(tensors))
        return ["tensor", [number, value.device.type, value.requires_grad]]
    if isinstance(value, dtypes.dtype):
        return ["dtype", value.name]
    if isinstance(value, devices.device):
        return ["device", str(value)]
    for kind, container in (_SEQUENCES | _MAPPINGS).items():
        if isinstance(value, container):
            items: Any = value.items() if isinstance(value, dict) else value
            return [kind, [_describe(item, tensors) for item in items]]
    raise TypeError(
        f"cannot save a {type(value).__name__}: only tensors, numbers, strings, None, and dicts, "
        "lists and tuples of these. For a model or an optimizer, save its state_dict()."
    )


def _rebuild(data: Any, archive: zipfile.ZipFile, place: Placer, tensors: dict[int, Tensor]) -> Any:
    if not isinstance(data, list):
        return data
    kind, body = data
    if kind == "dtype":
        return dtypes.from_numpy_dtype(np.dtype(body))
    if kind == "device":
        return devices.device(body)
    if kind != "tensor":
        items = [_rebuild(item, archive, place, tensors) for item in body]
        return (_SEQUENCES | _MAPPINGS)[kind](items)
    number, saved_on, requires_grad = body
    if number not in tensors:
        with archive.open(f"{number}.npy") as member:
            array = np.load(member, allow_pickle=False)
        x = new_leaf(array, dtypes.from_numpy_dtype(array.dtype), device="cpu")
        placed = place(x, "cuda:0" if saved_on == "cuda" else saved_on)
        tensors[number] = placed.requires_grad_(requires_grad)
    return tensors[number]
