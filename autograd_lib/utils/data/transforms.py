"""A transform is any function from one sample's data to new data."""

from collections.abc import Callable, Iterable
from typing import Any


class Compose:
    """Several transforms as one: `Compose([f, g])(x)` is `g(f(x))`."""

    transforms: list[Callable[[Any], Any]]

    def __init__(self, transforms: Iterable[Callable[[Any], Any]]) -> None:
        self.transforms = list(transforms)

    def __call__(self, data: Any) -> Any:
        """Pass `data` through each of `self.transforms`, first to last, and return the result.

        With no transforms, the result is `data`.
        """
        ### BEGIN SOLUTION
        for transform in self.transforms:
            data = transform(data)
        return data
        ### END SOLUTION

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.transforms})"
