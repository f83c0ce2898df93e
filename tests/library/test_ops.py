"""Every row of the op table, against PyTorch and against finite differences."""

import itertools

import numpy as np
import pytest

import autograd_lib
from tests.library.op_table import CORNERS, ONE_DTYPE, ROWS, TWO_DTYPES

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
ERRORS = (IndexError, ValueError, TypeError, RuntimeError)
ROW_IDS = [f"{code} {list(shapes)}" for code, shapes in ROWS]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def pytorch():
    return pytest.importorskip("torch")


def draw(shapes, dtype):
    """Distinct numbers of both signs, away from whole numbers and halves."""
    rng = np.random.default_rng(0)
    pool = iter(rng.permutation(np.arange(-40, 40)) * 0.05 + 0.017 + rng.random(80) * 0.01)
    return [
        np.array([next(pool) for _ in np.ndindex(shape)], dtype).reshape(shape) for shape in shapes
    ]


def evaluate(code, library, device, tensors):
    names = {
        "torch": library,
        "np": np,
        "device": device,
        **dict(zip("abc", tensors, strict=False)),
    }
    statements, _, expression = code.rpartition("; ")
    exec(statements, names)
    result = eval(expression, names)
    return list(result) if isinstance(result, (tuple, list)) else [result]


def outcome(code, library, device, arrays):
    """The type of the error, or the results and then the gradients, as NumPy arrays."""
    inputs = [library.tensor(x, device=device, requires_grad=x.dtype.kind == "f") for x in arrays]
    try:
        results = evaluate(code, library, device, inputs)
    except ERRORS as error:
        return next(kind for kind in ERRORS if isinstance(error, kind))
    tracked = [y for y in results if getattr(y, "requires_grad", False)]
    if tracked:
        rng = np.random.default_rng(1)
        seeds = [rng.uniform(1, 2, tuple(y.shape)) for y in tracked]
        seeds = [library.tensor(seed).to(y) for seed, y in zip(seeds, tracked, strict=True)]
        library.autograd.backward(tracked, seeds)
    values = [*results, len(tracked), *[x.grad for x in inputs]]
    return [x.detach().cpu().numpy() if library.is_tensor(x) else x for x in values]


def assert_matches(code, pytorch, device, arrays):
    got, expected = (
        outcome(code, autograd_lib, device, arrays),
        outcome(code, pytorch, "cpu", arrays),
    )
    where = f"{code} on {[str(x.dtype) for x in arrays]}"
    if isinstance(expected, type) or isinstance(got, type):
        assert got == expected, where
        return
    coarse = any(x.dtype == np.float16 for x in arrays)
    for ours, theirs in zip(got, expected, strict=True):
        if isinstance(theirs, np.ndarray):
            rtol, atol = (1e-2, 1e-2) if coarse else (1e-4, 1e-5)
            np.testing.assert_allclose(ours, theirs, rtol, atol, strict=True, err_msg=where)
        else:
            assert ours == theirs, where


@pytest.mark.parametrize(("code", "shapes"), ROWS, ids=ROW_IDS)
def test_matches_pytorch(code, shapes, pytorch, device):
    assert_matches(code, pytorch, device, draw(shapes, np.float32))


@pytest.mark.parametrize("code", CORNERS)
def test_corners_match_pytorch(code, pytorch, device):
    assert_matches(code, pytorch, device, [np.array([0.0, 1.0, 1.0, 0.0, 0.5])])


@pytest.mark.parametrize("code", ONE_DTYPE + TWO_DTYPES)
def test_dtypes_match_pytorch(code, pytorch, device):
    for dtypes in itertools.product(DTYPES, repeat=1 if code in ONE_DTYPE else 2):
        arrays = [np.array([3, 1, 2]).astype(dtype) for dtype in dtypes]
        assert_matches(code, pytorch, device, arrays)


def is_differentiable(code, shapes):
    result = outcome(code, autograd_lib, "cpu", draw(shapes, np.float64))
    if not shapes or isinstance(result, type):
        return False
    finite = all(np.isfinite(x).all() for x in result if x is not None)
    return finite and "a * 0" not in code and any(x is not None for x in result[-len(shapes) :])


SMOOTH = [
    pytest.param(*row, id=name)
    for row, name in zip(ROWS, ROW_IDS, strict=True)
    if is_differentiable(*row)
]


@pytest.mark.parametrize(("code", "shapes"), SMOOTH)
def test_two_derivatives_match_finite_differences(code, shapes, device):
    arrays = draw(shapes, np.float64)
    inputs = [autograd_lib.tensor(x, device=device, requires_grad=True) for x in arrays]

    def function(*tensors):
        return evaluate(code, autograd_lib, device, tensors)

    assert autograd_lib.autograd.gradcheck(function, inputs)
    assert autograd_lib.autograd.gradgradcheck(function, inputs)


def test_most_rows_are_differentiated():
    assert len(SMOOTH) > len(ROWS) / 2
