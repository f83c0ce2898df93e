"""Expands `{{source module:name}}` in a lesson's prose, so that quoted code is never stale."""

import inspect
import pkgutil
import re
import textwrap

from course.errors import CourseError

_DIRECTIVE = re.compile(r"^[ \t]*\{\{\s*source\s+(\S+?)\s*\}\}[ \t]*$", re.MULTILINE)


def expand(markdown: str) -> str:
    if re.search(r"\{\{\s*source\b", _DIRECTIVE.sub("", markdown)):
        raise CourseError("write {{source module:name}} on a line of its own")
    return _DIRECTIVE.sub(lambda match: f"```python\n{_supplied_code(match[1])}\n```", markdown)


def _supplied_code(name: str) -> str:
    try:
        target = pkgutil.resolve_name(name)
        source = inspect.getsource(getattr(target, "fget", target))
    except (ImportError, AttributeError, ValueError, TypeError, OSError) as error:
        raise CourseError(f"cannot find the source of {name}: {error}") from error
    if "BEGIN SOLUTION" in source:
        raise CourseError(f"the source of {name} holds a solution region, so it cannot be shown")
    return textwrap.dedent(source).strip()
