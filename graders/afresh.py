"""The stand-in for a new Python process, where none can be started."""

import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import invalidate_caches

from graders import workspace

_OURS = ("autograd_lib", "graders", "course")


@contextmanager
def new_modules() -> Iterator[None]:
    """Inside, the course and the workspace's modules load anew, with no answer in them."""
    folder = f"{workspace.root().absolute()}/"

    def take_out() -> dict[str, object]:
        return {
            name: sys.modules.pop(name)
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] in _OURS
            or (name != "__main__" and str(getattr(module, "__file__", "")).startswith(folder))
        }

    path, lines, kept = sys.path[:], dict(linecache.cache), take_out()
    invalidate_caches()
    try:
        yield
    finally:
        take_out()
        vars(sys)["modules"].update(kept)
        sys.path[:] = path
        linecache.cache.update(lines)
