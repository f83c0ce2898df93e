"""Shows a check the same machine wherever it runs, and then puts the real one back."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import FrameType
from typing import Any, cast

from autograd_lib import devices
from graders.answer import is_answer_file
from graders.cases.snippet import FILENAME as CASE_FILE
from graders.patching import redirected, replaced
from graders.pretend.arrays import transfers
from graders.pretend.module import new_cupy, special

PACKAGES = ("cupy", "cupyx")
_cupy = new_cupy("pretend GPU")


@contextmanager
def without_gpu() -> Iterator[list[bool]]:
    """Hide any real GPU. The list gets an item each time that something looks for one."""
    looked: list[bool] = []

    def find_cupy() -> tuple[None, str]:
        looked.append(True)
        return None, "a check never uses a real GPU"

    with _machine(find_cupy, {}):
        yield looked


@contextmanager
def with_gpu(for_cases: bool) -> Iterator[None]:
    """Give the library the pretend GPU. `for_cases` puts the tensors that a case makes there."""
    modules = {"cupy": _cupy, special.__name__: special}
    with _machine(lambda: (_cupy, ""), modules), ExitStack() as undo:
        undo.callback(transfers.__delitem__, slice(len(transfers), None))
        if for_cases:
            undo.enter_context(_gpu_as_default_of_cases())
        yield


@contextmanager
def _machine(find_cupy: Callable[[], tuple[Any, str]], modules: dict[str, Any]) -> Iterator[None]:
    real = _take_out_cupy()
    try:
        # An import of a name that stands for None fails.
        sys.modules.update(dict.fromkeys(PACKAGES, cast(Any, None)) | modules)
        with (
            replaced(devices, "find_cupy", find_cupy),
            replaced(devices, "_default", devices.CPU),
            replaced(devices, "unread_check", None),
        ):
            yield
    finally:
        _take_out_cupy()
        sys.modules.update(real)


def _take_out_cupy() -> dict[str, Any]:
    similar = [name for name in list(sys.modules) if name.startswith(PACKAGES)]
    return {name: sys.modules.pop(name) for name in similar if name.partition(".")[0] in PACKAGES}


def _gpu_as_default_of_cases() -> AbstractContextManager[None]:
    """The answer keeps the CPU as its default, as it has in a lesson."""

    def default_device() -> devices.device:
        # By the stack, since an answer may be a generator, or call a function of the case.
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and not is_answer_file(frame.f_code.co_filename):
            if frame.f_code.co_filename == CASE_FILE:
                return devices.GPU
            frame = frame.f_back
        return devices._default

    return redirected(cast(Any, devices.get_default_device), default_device)
