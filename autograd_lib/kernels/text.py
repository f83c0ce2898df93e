"""CUDA C that stands in a Python string, with an exercise's markers inside it."""

import functools
import re
import sys

from autograd_lib.unsupported import LeftOut

# The markers are Python comments. C's directives, such as `#define`, have no space.
_PYTHON_COMMENT = re.compile(r"^[ \t]*#+ .*", re.MULTILINE)
GAP = re.compile(r'^[ \t]*raise (?:NotImplementedError|LeftOut\("(.*)"\))', re.MULTILINE)


def cuda_c(text: str) -> str:
    """Return the text as a compiler takes it, with the line numbers that it has in its cell."""
    return _source(text, sys._getframe(1).f_lineno)


@functools.lru_cache(maxsize=64)
def _source(text: str, line: int) -> str:
    if gap := GAP.search(text):
        raise LeftOut(gap[1]) if gap[1] else NotImplementedError("this kernel is not written yet")
    return "\n" * (line - 1) + _PYTHON_COMMENT.sub("", text)
