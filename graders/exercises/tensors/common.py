"""What several exercises share: common mistakes, and cases for a rule about shapes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from traceback import extract_tb
from typing import Any, TypeAlias

from graders import Mistake, cases
from graders.answer import is_answer_file
from graders.errors import Endless, Forbidden

Shape: TypeAlias = tuple[int, ...]

# What arithmetic on tensors runs, with the reshaping that lines them up.
ARITHMETIC = ("tensors-broadcast-shape", "tensors-promote-types", "tensors-squeeze")

# With an array of the given shape in hand, NumPy would answer any question about shapes.
ARRAY_MAKERS = (
    *(f"numpy:{name}" for name in ("empty", "zeros", "ones", "full", "broadcast_to")),
    *(f"autograd_lib:{name}" for name in ("empty", "zeros", "ones", "full", "rand", "randn")),
)
NUMPY_BROADCASTING = ("numpy:broadcast_shapes", "numpy:broadcast", "numpy:broadcast_arrays")

RAW_ARRAYS = Mistake(
    "graph-cut",
    "The numbers are right, but the result has lost its link to the input, which lesson 2 needs. "
    "Use tensor operations all the way: no `.array`, `.numpy()`, `.item()` or `torch.tensor`.",
)
_NOT_A_TUPLE = Mistake(
    "not-a-tuple", "The numbers are right, but they must be in a tuple. `tuple(...)` makes one."
)
_FLOAT_SIZE = Mistake(
    "float-size",
    "The result holds a float, such as 4.0, where an int belongs. `/` always gives a float, and so "
    "does `np.prod` of nothing. `//` and `math.prod` keep ints.",
)
_LIST_LOST = Mistake(
    "list-lost",
    "A list has become None. `reverse`, `append`, `insert` and `remove` change their list and "
    "return None. Call them on a line of their own, with no `=`.",
)


def error_says(*phrases: str) -> cases.when:
    return cases.when(
        lambda got, **_: isinstance(got, Exception) and any(each in str(got) for each in phrases)
    )


# These errors name their own cause, which says more than where the answer fails.
_SELF_EXPLAINING = (Endless, Forbidden, RecursionError, NameError)
ANY_ERROR = cases.when(
    lambda got, **_: isinstance(got, Exception) and not isinstance(got, _SELF_EXPLAINING)
)
REFUSED = cases.when(lambda got, **_: type(got) is RuntimeError)
_HAS_FLOAT = cases.when(lambda got, **_: any(isinstance(size, float) for size in got))
_NONE_AS_LIST = error_says(
    "'NoneType' object is not iterable", "'NoneType' object has no", "'NoneType' object is not sub"
)
NO_ERROR = cases.when(lambda got, **_: not isinstance(got, BaseException))
SHAPES_CLASH = error_says("do not broadcast")
# A RuntimeError that the answer raises itself, and not the library on its behalf.
OWN_REFUSAL = cases.when(
    lambda got, **_: (
        type(got) is RuntimeError and is_answer_file(extract_tb(got.__traceback__)[-1].filename)
    )
)
PRODUCT_SLIPS = {
    Mistake(
        "product-shapes",
        "The inner sizes of a matrix product differ: it needs `(n, k) @ (k, m)`. Write down both "
        "shapes. Is a transpose missing, or is there one too many?",
    ): error_says("cannot be multiplied"),
    Mistake(
        "product-dtypes",
        "`@` needs two tensors of one dtype, and not bool. Cast with `.to(other.dtype)`, since the "
        "other may be `float32` or `float64`.",
    ): error_says("needs one dtype", "product of bools"),
}

# Every case of a class that the student writes from nothing can show these.
CLASS_SLIPS: dict[Mistake, Any] = {
    Mistake(
        "no-init",
        "The class has no `__init__`. That name has two underscores on each side, and its `def` "
        "must be indented inside the class.",
    ): error_says("takes no arguments"),
    Mistake(
        "no-self",
        "A method gets one argument more than it takes. Python passes the object itself first, so "
        "each `def` in the class needs `self` as its first parameter.",
    ): cases.when(lambda got, **_: _has_one_argument_too_many(got)),
    Mistake(
        "returns-none", "A method returned None. Does every path end in a `return`?"
    ): cases.when(lambda got, **_: got is None),
}


def _has_one_argument_too_many(error: Any) -> bool:
    counts = re.search(r"takes (\d) positional arguments? but (\d)", str(error))
    return counts is not None and int(counts[2]) == int(counts[1]) + 1


@dataclass(frozen=True)
class Rule:
    """A function that returns a tuple of ints.

    `models` give what each mistake would return. `weak_spots` are tests of the arguments: such a
    mistake is named if the answer raises an error there, and fails nowhere else.
    """

    function: str
    parameters: Sequence[str]
    models: Mapping[Mistake, Any]
    weak_spots: Mapping[Mistake, Callable[..., bool]] = field(default_factory=dict)

    def gives(
        self, kind: str, *arguments: Any, to: Shape, mistakes: Mapping[Mistake, Any] | None = None
    ) -> cases.Case:
        known = {
            **self.models,
            _FLOAT_SIZE: _HAS_FLOAT,
            _LIST_LOST: _NONE_AS_LIST,
            **(mistakes or {}),
        }
        known |= self._spots(arguments, elsewhere=to)
        return cases.value(kind, self._call, to, mistakes=known, **self._inputs(arguments))

    def gives_tuple(self, *arguments: Any, to: Shape) -> cases.Case:
        return cases.value(
            f"{self.function} returns a tuple",
            f"result = {self._call}\nresult, isinstance(result, tuple)",
            (to, True),
            mistakes={_NOT_A_TUPLE: (to, False)},
            **self._inputs(arguments),
        )

    def refuses(
        self,
        kind: str,
        *arguments: Any,
        error: type[Exception] = RuntimeError,
        if_allowed: Mistake | None = None,
        mistakes: Mapping[Mistake, Any] | None = None,
    ) -> cases.Case:
        known = {**self.models, **(mistakes or {})}
        if if_allowed:
            known[if_allowed] = NO_ERROR
        known |= self._spots(arguments, elsewhere=error)
        return cases.raises(kind, self._call, error, mistakes=known, **self._inputs(arguments))

    def _spots(self, arguments: Sequence[Any], elsewhere: Any) -> dict[Mistake, Any]:
        return {
            mistake: ANY_ERROR if applies(*arguments) else elsewhere
            for mistake, applies in self.weak_spots.items()
        }

    @property
    def _call(self) -> str:
        return f"{self.function}({', '.join(self.parameters)})"

    def _inputs(self, arguments: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(self.parameters, arguments, strict=True))
