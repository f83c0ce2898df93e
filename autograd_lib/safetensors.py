"""Reading and writing `.safetensors` files, the format in which most models are published.

The functions are those of `safetensors.torch`, and need the `safetensors` package.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from autograd_lib import devices
from autograd_lib.tensors import Tensor, wrap
from autograd_lib.weight_files import PathLike, optional, replacing, widen_bfloat16

__all__ = ["load_file", "save_file"]

_KINDS = {"BOOL", "U8", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64"}


def load_file(filename: PathLike, device: devices.DeviceLike = "cpu") -> dict[str, Tensor]:
    """Return the tensors in a file, by name. Those in bfloat16 become float32, exactly."""
    package, xp, path = optional("safetensors"), devices.array_module(device), Path(filename)
    path.open("rb").close()  # Python's errors for a wrong path are clearer than the package's.
    try:
        return {name: wrap(devices.move(array, xp)) for name, array in _arrays(package, path)}
    except package.SafetensorError as error:
        raise RuntimeError(
            f"{path} is damaged, cut short, or not a safetensors file ({error})"
        ) from error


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


def _arrays(package: Any, path: Path) -> Iterator[tuple[str, np.ndarray]]:
    # Read, and not mapped: the file's pages would count as a second copy.
    with package.safe_open(path, framework="numpy", backend="pread") as file:
        kinds = {name: file.get_slice(name).get_dtype() for name in file.offset_keys()}
        for name, kind in kinds.items():
            if kind not in _KINDS:
                raise RuntimeError(f"{name} in {path} has dtype {kind}, which this library lacks")
        # The package gives bfloat16 only as bytes, and only for a whole file.
        raw = dict(package.deserialize(path.read_bytes())) if "BF16" in kinds.values() else {}
        for name, kind in kinds.items():
            entry = raw.pop(name, {})
            if kind == "BF16":
                bits = np.frombuffer(entry["data"], "<u2").reshape(entry["shape"])
                yield name, widen_bfloat16(bits)
            else:
                yield name, file.get_tensor(name)
