"""What real CuPy has. `tests/cupy_double/list_names.py` writes `names.txt` from it."""

from pathlib import Path
from typing import NoReturn

_LINES = Path(__file__).with_name("names.txt").read_text("utf-8").splitlines()

# For each name: its parameters, "ufunc", "numpy" (NumPy's own object) or "other".
NAMES = {name: kind for name, kind in map(str.split, _LINES)}  # noqa: C416


class NotImitated(AttributeError):
    """Real CuPy has this, or may have it, so using it is no sign of a mistake."""


def refuse(name: str, listed: bool = True) -> NoReturn:
    """Raise for a name that the imitation lacks. `listed` says whether `NAMES` would have it."""
    if name in NAMES or not listed:
        raise NotImitated(f"the pretend GPU does not imitate cupy.{name}")
    raise AttributeError(f"CuPy has no `{name}`")
