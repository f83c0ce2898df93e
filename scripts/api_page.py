"""Regenerates the lists in docs/api.md from the library: `python scripts/api_page.py`.

The text above the marker line is kept by hand.
"""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import autograd_lib
from autograd_lib import Tensor
from autograd_lib.creation import Options

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MARKER = "<!-- The rest is written by `python scripts/api_page.py`. -->"
WITH_METHODS = ["Module", "Optimizer", "LRScheduler", "Generator", "Function"]


class Source(str):
    """Text that shows in a signature as it is."""

    __repr__ = str.__str__


def signature(name: str, function: Callable[..., Any]) -> str:
    """The call's parameters and defaults, without annotations."""
    function = function.__init__ if inspect.isclass(function) else function
    if not inspect.isfunction(function):
        return name
    parameters = []
    for each in inspect.signature(function).parameters.values():
        if each.name == "self":
            continue
        if each.kind is each.VAR_KEYWORD and "Options" in str(each.annotation):
            parameters += [
                inspect.Parameter(
                    option, each.KEYWORD_ONLY, default=False if option == "requires_grad" else None
                )
                for option in Options.__annotations__
            ]
            continue
        default = each.default
        if inspect.isroutine(default):
            default = Source(default.__name__)
        parameters.append(each.replace(annotation=each.empty, default=default))
    return f"{name}{inspect.Signature(parameters)}"


def members(owner: type, skipped: set[str]) -> list[str]:
    return [
        signature(name, value) if inspect.isfunction(value) else name
        for name, value in inspect.getmembers(owner)
        if not name.startswith("_") and name not in skipped
    ]


def listing(title: str, entries: list[str]) -> str:
    return f"## {title}\n\n```python\n" + "\n".join(entries) + "\n```\n"


def sections(module: ModuleType, path: str) -> Iterator[str]:
    defined = [
        name
        for name, value in vars(module).items()
        if inspect.getmodule(value) is module and name[0] != "_"
    ]
    names = sorted(getattr(module, "__all__", defined), key=str.lower)
    public = {name: getattr(module, name) for name in names}
    inner = {name: value for name, value in public.items() if inspect.ismodule(value)}
    calls, values, as_methods = [], [], set()
    for name, value in public.items():
        if inspect.isfunction(value) or inspect.isclass(value):
            forms = [each for each in (name, f"{name}_") if hasattr(Tensor, each)]
            forms = forms if module is autograd_lib else []
            as_methods.update(forms)
            note = "  # " + " ".join(f".{each}" for each in forms) if forms else ""
            calls.append(signature(name, value) + note)
        elif name not in inner:
            values.append(name)
    rows = [", ".join(values[at : at + 8]) for at in range(0, len(values), 8)]
    if calls or rows:
        yield listing(path, calls + rows)
    if module is autograd_lib:
        yield listing("torch.Tensor: other methods and attributes", members(Tensor, as_methods))
    for name in WITH_METHODS:
        if name in public:
            yield listing(f"{path}.{name}", members(public[name], set()))
    for name, value in inner.items():
        yield from sections(value, f"{path}.{name}")


def page() -> str:
    """The page as it should be now."""
    by_hand = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return "\n".join([f"{by_hand}{MARKER}\n", *sections(autograd_lib, "torch")])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
