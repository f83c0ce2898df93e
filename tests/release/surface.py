"""What a program can call, as one line a name, and the rule for when it can still call it."""

import builtins
import inspect

import typer
from IPython.core.interactiveshell import InteractiveShell

import graders
from course.cli import app

Kind = inspect.Parameter
_PLAIN = (type(None), bool, int, float, str, tuple)


def find(path):
    """The object that "module:name.attribute" stands for."""
    module, _, names = path.partition(":")
    first, *others = names.split(".")
    found = __import__(module, fromlist=[first or "__name__"])  # as `from module import first`
    for name in filter(None, [first, *others]):
        found = getattr(found, name)
    return found


def parameters(value):
    """Each argument as `name`, `name=default`, `*` or `**`. None if it is no call of ours."""
    function = value.__init__ if inspect.isclass(value) else value
    home = getattr(function, "__module__", None) or ""
    if not inspect.isroutine(function) or not home.startswith(
        ("autograd_lib", "graders", "course")
    ):
        return None
    found = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is Kind.KEYWORD_ONLY and "*" not in found and "*args" not in found:
            found.append("*")
        if each.kind is Kind.VAR_POSITIONAL:
            found.append("*args")
        elif each.kind is Kind.VAR_KEYWORD:
            found.append("**options")
        elif each.default is each.empty:
            found.append(each.name)
        else:
            found.append(f"{each.name}={each.default!r}" if _is_plain(each) else f"{each.name}=...")
    # Nobody passes a method's own object by its name.
    return found[1:] if found[:1] in (["self"], ["cls"]) else found


def _is_plain(parameter):
    return type(parameter.default) in _PLAIN


def breaks(old, value, is_method=False):
    """The ways in which a call that fitted `old` no longer fits, or means something else."""
    new = parameters(value)
    if old is None:
        return []
    if new is None:
        return [] if callable(value) else ["cannot be called"]
    # A function may be bound as a method, and then names its object as it likes.
    if is_method and _misfits(old, new) and not _misfits(old, new[1:]):
        return []
    return _misfits(old, new)


def _misfits(old, new):
    def split(words):
        end = next((at for at, word in enumerate(words) if word[0] == "*"), len(words))
        named = dict(word.partition("=")[::2] for word in words if word[0] != "*")
        return list(named)[:end], named

    (old_order, old_named), (new_order, new_named) = split(old), split(new)
    found = [
        f"takes no {each}" for each in ("*args", "**options") if each in old and each not in new
    ]
    if new_order[: len(old_order)] != old_order:
        found.append(f"takes {new_order} by position, not {old_order}")
    for name, default in old_named.items():
        if name not in new_named and "**options" not in new:
            found.append(f"takes no {name}")
        elif default and new_named.get(name, default) != default:
            found.append(f"has another default for {name}")
    return found + [
        f"needs {n}" for n, default in new_named.items() if not (default or n in old_named)
    ]


def commands():
    """Each command's arguments in order, and its flags. A `!` marks one that must be given."""
    found = {}
    for name, command in typer.main.get_group(app).commands.items():
        found[name] = {"arguments": [], "flags": []}
        for each in command.params:
            if each.param_type_name == "argument":
                found[name]["arguments"].append("!" * each.required + "*" * (each.nargs < 0))
            else:
                values = [f"={choice}" for choice in getattr(each.type, "choices", ())] or [""]
                found[name]["flags"] += [
                    "!" * each.required + flag + value for flag in each.opts for value in values
                ]
    return found


def names_in_an_answer(piece_id):
    """The globals that the cell `%%piece ID` runs in."""
    shell = InteractiveShell.instance()
    try:
        graders.start()
        shell.run_cell_magic("piece", piece_id, "__import__('builtins').SEEN = dict(globals())")
        return vars(builtins).pop("SEEN")
    finally:
        InteractiveShell.clear_instance()
