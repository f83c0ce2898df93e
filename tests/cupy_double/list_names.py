"""Write `graders/pretend/names.txt` from a real CuPy, with no GPU: `python list_names.py`.

Each line is a name, and then its parameters, `ufunc`, `numpy` (NumPy's own object) or `other`.
"""

import inspect
import re
from pathlib import Path

import cupy
import numpy as np


def parameters(function):
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # Cython gives the signature on the docstring's first line.
        match = re.match(r"[\w.]+\((.*)\)", function.__doc__ or "")
        if not match:
            return None
        parts = filter(None, match[1].split(","))
        return [part.split("=")[0].split(":")[0].split()[-1] for part in parts]
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [stars.get(each.kind, "") + each.name for each in found]


def describe(name, value):
    if isinstance(value, cupy.ufunc) or value is cupy.matmul:
        return "ufunc"
    if value is getattr(np, name, ...):
        return "numpy"
    names = parameters(value) if inspect.isroutine(value) else None
    return "other" if names is None else f"({','.join(n for n in names if n != 'self')})"


if __name__ == "__main__":
    owners = {
        "": cupy,
        "linalg.": cupy.linalg,
        "random.": cupy.random,
        "ndarray.": cupy.ndarray,
        "Generator.": cupy.random.Generator,
    }
    lines = [f"version {cupy.__version__}"] + [
        f"{prefix}{name} {describe(name, getattr(owner, name))}"
        for prefix, owner in owners.items()
        for name in dir(owner)
        if not name.startswith("_")
    ]
    listing = Path(__file__).resolve().parents[2] / "graders" / "pretend" / "names.txt"
    listing.write_text("\n".join(lines) + "\n", "utf-8")
