"""Slips of Python and of tensors that any exercise can meet, known by the error that they raise."""

import inspect
import re
import traceback
from difflib import get_close_matches
from types import FrameType

from graders.answer import is_answer_file
from graders.piece import Mistake

_MODULES = ("torch", "F", "math")
_BY_MESSAGE = {
    r"CUDA is not available|import of cupy|No module named 'cupy": Mistake(
        "needs-gpu",
        "This would work only with a GPU, and an answer must run on the CPU too. Follow your input "
        '`x`: write `device=x.device` in place of `"cuda"`, and `x.xp` in place of `cupy`.',
    ),
    r"call numpy\(\) on Tensor that requires grad|can't convert cuda": Mistake(
        "graph-cut",
        "A tensor is handed to NumPy, as in `np.cos(x)`, where autograd cannot follow it. "
        "Detaching it would only hide that. Use the tensor's own method: `x.cos()`.",
    ),
    r"only one element tensors can be converted|elements is not a single number": Mistake(
        "tensor-as-number",
        "A whole tensor is used as one number. `math.sqrt(x)`, `float(x)` and `x.item()` take just "
        "one. To work on every entry, use the tensor's own method, such as `x.sqrt()`.",
    ),
    r"operand type\(s\) for \^|and \^ need bools": Mistake(
        "caret", "`^` is not a power in Python: it works on the bits of integers. A power is `**`."
    ),
    r"'(tuple|list|Size)' object cannot be interpreted as an integer": Mistake(
        "several-for-one",
        "Several numbers are given where one is needed. `unsqueeze` and `range` take one at a "
        "time: use a loop, or `len(...)` if you meant how many there are.",
    ),
    r"truth value of an array|Boolean value of Tensor": Mistake(
        "tensor-as-condition",
        "A whole tensor is used as one condition, in `if`, `and`, `or`, `min` or `max`. To "
        "ask whether it exists, write `is None`. To work entry by entry, use `&`, `|` or `where`.",
    ),
    r"'(tuple|Size)' object (does|has no attribute '(append|insert|pop|remove))": (
        Mistake("changes-tuple", "A tuple cannot be changed. Make a list of it, or a new tuple.")
    ),
    r"can only concatenate (tuple|list)|\+: 'int' and 'tuple'": Mistake(
        "joins-unlike",
        "`+` joins only a tuple to a tuple, or a list to a list. A tuple of one needs its comma: "
        "`(1,)`, since `(1)` is just a number.",
    ),
    r"'tuple' object has no|(operand type|between|non-int).*'tuple'|(got|not) tuple": Mistake(
        "not-unpacked",
        "A tuple is used where one of its items is meant. Unpack it first. That needs a comma even "
        "for one item: `(x,) = ...`.",
    ),
    r"(too many|not enough) values to unpack": Mistake(
        "unpack-count", "There are not as many names left of `=` as there are values on its right."
    ),
    r"'NoneType' object is not callable": Mistake(
        "uses-none", "None is called. Was `f()` stored where `f` was meant, or nothing at all?"
    ),
    r"Cannot interpret '\d+' as a data type": Mistake(
        "wrong-arguments", "NumPy takes a shape as one tuple: `np.zeros((2, 3))`."
    ),
    r"'NoneType'|got NoneType": Mistake(
        "uses-none",
        "Something that is None is used as a value. An optional argument, a missing gradient, or "
        "the result of a method that works in place may need a case of its own.",
    ),
    r"'(builtin_function_or_)?method'|got method": Mistake(
        "not-called", "A method is used without calling it. Its `()` is missing."
    ),
    r"object is not callable": Mistake(
        "not-callable",
        "Something that is not a function is called. It may be an attribute such as `.shape`, or "
        "a variable that has taken a function's name.",
    ),
    r"'float' object cannot be interpreted as an integer|indices must be integers.*not float": (
        Mistake(
            "float-for-int", "A whole number is needed. `/` always gives a float; `//` does not."
        )
    ),
    r"modified by an inplace operation|leaf Variable that requires grad": Mistake(
        "input-changed",
        "A tensor that autograd still needs is changed in place. Look for `+=`, `*=`, `x[...] = ` "
        "or a method that ends in `_`.",
    ),
    r"'(type|function)' object does not support the context manager": Mistake(
        "not-called", "The name after `with` is not called. Its `()` is missing: `no_grad()`."
    ),
    r"save_for_backward takes tensors": Mistake(
        "wrong-arguments",
        "`save_for_backward` takes each tensor as an argument of its own, so a tuple of them needs "
        "a `*`. Keep anything that is not a tensor as `ctx.name`.",
    ),
    r"Expected input batch_size": Mistake(
        "targets-count", "A loss needs one target for each row of logits. Print both shapes."
    ),
    r"append\(\) takes exactly one argument \([2-9]": Mistake(
        "wrong-arguments", "`append` takes one item. A pair needs brackets of its own: `((a, b))`."
    ),
    r"grad must be a Tensor or None": Mistake(
        "type", "`.grad` holds a tensor or None, and never a plain number. Clear it with None."
    ),
    r"implicitly created only for scalar": Mistake(
        "loss-not-reduced", "`backward()` needs one number. Take the sum or the mean of the loss."
    ),
    r"exceptions must derive from": Mistake(
        "raises-non-error", '`raise` needs an error, such as `ValueError("...")`, and nothing else.'
    ),
    r"iter\(\) returned non-iterator": Mistake(
        "not-an-iterator", "`__iter__` must give an iterator: use `yield`, or return `iter(...)`."
    ),
    r"unexpected keyword argument|required positional argument|positional arguments? but": Mistake(
        "wrong-arguments", "A call's arguments do not fit the function. Read its `def` line again."
    ),
    r"(list|tuple) index out of range|pop from (an )?empty": Mistake(
        "past-the-end",
        "An index goes past the end. Check the last round of each loop, and the input with the "
        "fewest items or dimensions.",
    ),
}


def undefined_name(error: NameError) -> Mistake:
    frame = _last_frame(error)
    owner = frame.f_locals.get("self") if frame else None
    if owner is not None and hasattr(owner, error.name or ""):
        text = f"`{error.name}` belongs to the object, so write `self.{error.name}`."
    elif homes := [f"`{name}.{error.name}`" for name in _MODULES if _offers(frame, name, error)]:
        text = f"`{error.name}` is not defined by itself. Did you mean {' or '.join(homes)}?"
    else:
        text = (
            f"`{error.name}` is not defined here. Check its spelling. "
            + "A variable of another method is gone, unless it was stored with `self.`. "
            * (owner is not None)
            + "If it comes from another cell, move it into the answer cell: a piece is saved and "
            "run on its own."
        )
    return Mistake("undefined-name", text)


def _offers(frame: FrameType | None, module: str, error: NameError) -> bool:
    found = frame.f_globals.get(module) if frame else None
    names = vars(found) if found else {}
    offered, is_public = names.get(error.name or ""), error.name in names.get("__all__", ())
    return inspect.isroutine(offered) or (inspect.ismodule(offered) and is_public)


def _last_frame(error: BaseException) -> FrameType | None:
    """The innermost one that runs the student's own code."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return next((f for f in reversed(frames) if is_answer_file(f.f_code.co_filename)), None)


def explain(error: BaseException) -> Mistake | None:
    for pattern, mistake in _BY_MESSAGE.items():
        if re.search(pattern, str(error)):
            return mistake
    if isinstance(error, KeyError):
        text = "A dict is read with a key that nothing has stored yet. What happens the first time?"
        return Mistake("missing-key", text)
    if isinstance(error, ZeroDivisionError):
        return Mistake(
            "divides-by-zero", "A divisor is 0. Check a count that starts at 0, or a size."
        )
    if isinstance(error, AttributeError) and error.name:
        if (frame := _last_frame(error)) and frame.f_locals.get("self", frame) is error.obj:
            if error.name in frame.f_globals:
                text = f"`{error.name}` is a function of its own. Call it without `self.`."
            else:
                text = (
                    f"`self.{error.name}` is read, but nothing has stored it. Check its spelling, "
                    "and that it is set first, with `self.` before it."
                )
            return Mistake("no-such-attribute", text)
        close = get_close_matches(
            error.name, [each for each in dir(error.obj) if each[0] != "_"], 1
        )
        close = ["clone"] if error.name == "copy" and hasattr(error.obj, "clone") else close
        guess = f" Did you mean `{close[0]}`?" if close else ""
        owner = getattr(error.obj, "__name__", type(error.obj).__name__)
        return Mistake("no-such-attribute", f"`{owner}` has nothing called `{error.name}`.{guess}")
    return None
