"""Fast paths. Each gives what a formula elsewhere gives, and the library works without them all.

A file registers its paths with `dispatch.fast_path`, which names the functions that they bypass.
A handout or a student's package leaves out each file that would bypass one of its own functions.
"""

from importlib import import_module
from pkgutil import iter_modules

for _file in iter_modules(__path__):
    import_module(f"{__name__}.{_file.name}")
