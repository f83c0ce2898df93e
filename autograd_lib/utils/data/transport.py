"""Turning datasets, batches and exceptions into bytes that another process can use."""

import copy
import io
import marshal
import pickle
import pkgutil
import traceback
from collections import ChainMap
from importlib.util import find_spec
from types import CodeType
from typing import Any

_INSTALL_CLOUDPICKLE = (
    "Lambdas, and classes or functions defined in a notebook, need `pip install cloudpickle`. "
)
_WITHOUT_WORKERS = "Open files and locks cannot be sent; num_workers=0 sends nothing."


def by_value(value: Any) -> bytes:
    """Pickle with cloudpickle, if it is installed, which can send a notebook's own functions."""
    try:
        from cloudpickle import Pickler
    except ImportError:
        return pickle.dumps(value)

    class KeepsFileNames(Pickler):
        # cloudpickle drops the name of a function's file, and a traceback then shows no line of it.
        dispatch_table = ChainMap(
            {CodeType: lambda code: (marshal.loads, (marshal.dumps(code),))}, Pickler.dispatch_table
        )

    KeepsFileNames(file := io.BytesIO()).dump(value)
    return file.getvalue()


def pack_recipe(recipe: Any) -> bytes:
    """Pickle a dataset and its functions for a worker that has not seen their definitions."""
    advice = (
        _WITHOUT_WORKERS if find_spec("cloudpickle") else _INSTALL_CLOUDPICKLE + _WITHOUT_WORKERS
    )
    try:
        return pickle.dumps((by_value(recipe), advice))
    except Exception as error:
        raise RuntimeError(cannot_send(error, advice)) from error


def unpack_recipe(parcel: bytes) -> Any:
    recipe, advice = pickle.loads(parcel)
    try:
        return pickle.loads(recipe)
    except Exception as error:
        raise RuntimeError(cannot_send(error, advice)) from error


def cannot_send(error: Exception, advice: str = _WITHOUT_WORKERS) -> str:
    return f"cannot send the dataset and its functions to a worker process ({error}). {advice}"


class _AnswerPickler(pickle.Pickler):
    """Sends a notebook's classes by name: the main process has them, a spawned `__main__` not."""

    def reducer_override(self, value: Any) -> Any:
        if (
            isinstance(value, type)
            and value.__module__ == "__main__"
            and "<locals>" not in value.__qualname__
        ):
            return pkgutil.resolve_name, (f"__main__:{value.__qualname__}",)
        return NotImplemented


def _pack_answer(batch: Any, error: Exception | None) -> bytes:
    buffer = io.BytesIO()
    _AnswerPickler(buffer, pickle.HIGHEST_PROTOCOL).dump((batch, error))
    return buffer.getvalue()


def pack_batch(batch: Any) -> bytes:
    return _pack_answer(batch, None)


def pack_error(error: Exception, worker: int) -> bytes:
    """Pickle `error` with its traceback as a note, or a RuntimeError if it cannot travel."""
    note = (
        f"Caught {type(error).__name__} in DataLoader worker process {worker}.\n"
        f"Original {''.join(traceback.format_exception(error))}"
    )
    try:
        # Unpickling calls the class with `args`, which fails for some constructors.
        copied = copy.copy(error)
        copied.__notes__ = [note]
        return _pack_answer(None, copied)
    except Exception:
        return _pack_answer(None, RuntimeError(note))
