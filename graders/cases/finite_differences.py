"""The oracle for gradients: central differences in float64, on NumPy arrays alone."""

from collections.abc import Callable

import numpy as np

Arrays = dict[str, np.ndarray]

# A five-point stencil reaches 2 steps out, so inputs must be 0.001 or more from any kink.
STEP = 2.0**-12


def slope(function: Callable[[float], float]) -> float:
    """The derivative at 0, with an error that falls as the fourth power of the step."""
    near = function(STEP) - function(-STEP)
    far = function(2 * STEP) - function(-2 * STEP)
    return (8 * near - far) / (12 * STEP)


def gradients(loss: Callable[[Arrays], float], point: Arrays) -> Arrays:
    """The derivative of `loss` in each entry of each array."""
    point = {name: array.astype(np.float64) for name, array in point.items()}

    def partial_derivative(name: str, index: tuple[int, ...]) -> float:
        def moved(step: float) -> float:
            array = point[name].copy()
            array[index] += step
            return loss(point | {name: array})

        return slope(moved)

    return {
        name: np.reshape(
            [partial_derivative(name, at) for at in np.ndindex(array.shape)], array.shape
        )
        for name, array in point.items()
    }


def along(loss: Callable[[Arrays], float], directions: Arrays) -> Callable[[Arrays], float]:
    """The function that gives the slope of `loss` in these directions."""

    def directional(point: Arrays) -> float:
        return slope(
            lambda step: loss(
                point | {name: point[name] + step * way for name, way in directions.items()}
            )
        )

    return directional
