"""Reading and writing `.safetensors` files, the format in which most models are published.

The functions are those of `safetensors.torch`, and need the `safetensors` package.
"""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from autograd_lib import devices
from autograd_lib.tensors import Tensor, wrap
from autograd_lib.weight_files import PathLike, optional, replacing, widen_bfloat16

__all__ = ["load_file", "save_file"]

_KINDS = {
    "BOOL": "?", "U8": "u1", "I8": "i1", "I16": "<i2", "I32": "<i4", "I64": "<i8",
    "F16": "<f2", "BF16": "<u2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip


def load_file(filename: PathLike, device: devices.DeviceLike = "cpu") -> dict[str, Tensor]:
    """Return the tensors in a file, by name. Those in bfloat16 become float32, exactly."""
    path, xp, tensors = Path(filename), devices.array_module(device), {}
    with path.open("rb") as file:
        listing = _listing(path)
        # NumPy reads the numbers. The package cannot give it bfloat16, and takes twice the memory
        # or several times as long.
        file.seek(8 + int.from_bytes(file.read(8), "little"))
        for name, kind, shape in listing:
            array = np.fromfile(file, _KINDS[kind], math.prod(shape))
            array = widen_bfloat16(array) if kind == "BF16" else array
            tensors[name] = wrap(devices.move(array.reshape(shape), xp))
    return tensors


def save_file(
    tensors: Mapping[str, Tensor], filename: PathLike, metadata: dict[str, str] | None = None
) -> None:
    """Write named tensors, such as a `state_dict()`, and perhaps some text about them.

    The format has no views: each name gets its own numbers, so a tied weight is written twice.
    A file already at the path is replaced only once the new one is complete.
    """
    package = optional("safetensors.numpy")
    if not isinstance(tensors, Mapping):
        raise ValueError(
            f"Expected a dict of tensors, not a {type(tensors).__name__}. For a model, save its "
            "state_dict()."
        )
    for name, value in tensors.items():
        if not isinstance(name, str) or not isinstance(value, Tensor):
            raise ValueError(
                f"A safetensors file holds only tensors, named by strings, but {name!r} is a "
                f"{type(value).__name__}. autograd_lib.save takes other values too."
            )
    # The package writes an array's memory as it lies, whatever its strides.
    arrays = {name: np.asarray(devices.move(x.array, np), order="C") for name, x in tensors.items()}
    with replacing(filename) as draft:
        draft.touch()
        usual = draft.stat().st_mode  # The package makes a file that only its owner can read.
        package.save_file(arrays, draft, metadata)
        draft.chmod(usual)


def _listing(path: Path) -> list[tuple[str, str, list[int]]]:
    """Each tensor's name, dtype and shape. The package checks that they fill the file, in order."""
    package = optional("safetensors")
    try:
        with package.safe_open(path, framework="numpy") as file:
            parts = {name: file.get_slice(name) for name in file.offset_keys()}
            listing = [(name, part.get_dtype(), part.get_shape()) for name, part in parts.items()]
    except package.SafetensorError as error:
        raise RuntimeError(
            f"{path} is damaged, cut short, or not a safetensors file ({error})"
        ) from error
    for name, kind, _ in listing:
        if kind not in _KINDS:
            raise RuntimeError(f"{name} in {path} has dtype {kind}, which this library lacks")
    return listing
