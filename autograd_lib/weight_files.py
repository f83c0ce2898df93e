"""What the formats for weights have in common: safe writing, bfloat16, and optional packages."""

import importlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `target` only once it is complete."""
    path = Path(target).resolve()
    if not path.parent.is_dir():
        raise RuntimeError(f"Parent directory {path.parent} does not exist.")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def widen_bfloat16(bits: np.ndarray) -> np.ndarray:
    """Return the same numbers in float32. NumPy has no bfloat16, which is a float32's top half."""
    wide = bits.astype(np.uint32)
    wide <<= 16
    return wide.view(np.float32)


def optional(module: str) -> Any:
    """Import a module that the extra `pretrained` brings, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"The package {module.partition('.')[0]} cannot be imported ({error}). Install the "
            "extra `pretrained`, or run `pip install safetensors huggingface_hub tokenizers` in "
            "this environment. In a notebook, write `%pip` for `pip`."
        ) from error
