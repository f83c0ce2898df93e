"""What several exercises share: short ways to write cases for a rule about shapes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from graders import Mistake, cases
from graders.errors import Endless, Forbidden

Shape: TypeAlias = tuple[int, ...]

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


def error_says(*phrases: str) -> cases.when:
    return cases.when(
        lambda got, **_: isinstance(got, Exception) and any(each in str(got) for each in phrases)
    )


# These errors name their own cause, which says more than where the answer fails.
_SELF_EXPLAINING = (Endless, Forbidden, RecursionError, NameError)
ANY_FAILURE = cases.when(lambda got, **_: not isinstance(got, _SELF_EXPLAINING))
REFUSED = cases.when(lambda got, **_: type(got) is RuntimeError)
_HAS_FLOAT = cases.when(lambda got, **_: any(isinstance(size, float) for size in got))
_NO_ERROR = cases.when(lambda got, **_: not isinstance(got, BaseException))


@dataclass(frozen=True)
class Rule:
    """A function that returns a tuple of ints.

    `models` give what each mistake would return. `weak_spots` are tests of the arguments: such a
    mistake is named if the answer fails nowhere else, whatever it does there.
    """

    function: str
    parameters: Sequence[str]
    models: Mapping[Mistake, Any]
    weak_spots: Mapping[Mistake, Callable[..., bool]] = field(default_factory=dict)

    def gives(
        self, kind: str, *arguments: Any, to: Shape, mistakes: Mapping[Mistake, Any] | None = None
    ) -> cases.Case:
        known = {**self.models, _FLOAT_SIZE: _HAS_FLOAT, **(mistakes or {})}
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
            known[if_allowed] = _NO_ERROR
        known |= self._spots(arguments, elsewhere=error)
        return cases.raises(kind, self._call, error, mistakes=known, **self._inputs(arguments))

    def _spots(self, arguments: Sequence[Any], elsewhere: Any) -> dict[Mistake, Any]:
        return {
            mistake: ANY_FAILURE if applies(*arguments) else elsewhere
            for mistake, applies in self.weak_spots.items()
        }

    @property
    def _call(self) -> str:
        return f"{self.function}({', '.join(self.parameters)})"

    def _inputs(self, arguments: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(self.parameters, arguments, strict=True))
