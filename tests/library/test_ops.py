"""Every row of every `*_table.py` here, against PyTorch and against finite differences."""

import importlib
import inspect
import itertools
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

import autograd_lib

TABLES = [
    importlib.import_module(f"tests.library.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("*_table.py"))
]
ROWS, GENERATED, CORNERS, ONE_DTYPE, TWO_DTYPES = (
    [row for table in TABLES for row in getattr(table, name, [])]
    for name in ("ROWS", "GENERATED", "CORNERS", "ONE_DTYPE", "TWO_DTYPES")
)

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
ERRORS = (IndexError, ValueError, TypeError, RuntimeError)
TRIALS = 3  # Generated inputs for each form of each op.
NOT_ROWS = """
rand randn randint randperm rand_like randn_like randint_like bernoulli multinomial normal poisson
bernoulli_ uniform_ normal_ exponential_ random_ seed manual_seed initial_seed get_rng_state
set_rng_state get_default_dtype set_default_dtype set_printoptions is_grad_enabled save load
is_anomaly_enabled numerical_gradient backward retain_grad register_hook requires_grad_ cuda
get_default_device set_default_device get_num_threads set_num_threads
""".split()  # noqa: SIM905
ROW_IDS = [f"{code} {list(shapes)}" for code, shapes in ROWS]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def pytorch():
    return pytest.importorskip("torch")


def draw(shapes, dtype):
    """Distinct numbers of both signs, away from whole numbers and halves."""
    rng = np.random.default_rng(0)
    half = max(40, sum(int(np.prod(shape)) for shape in shapes) // 2 + 1)
    spread = rng.permutation(np.arange(-half, half)) * 0.05 + 0.017 + rng.random(2 * half) * 0.01
    pool = iter(spread * 40 / half)
    return [
        np.array([next(pool) for _ in np.ndindex(shape)], dtype).reshape(shape) for shape in shapes
    ]


def evaluate(code, library, device, tensors):
    names = {
        "torch": library,
        "np": np,
        "F": library.nn.functional,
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
        if device == "cuda":
            library.cuda.synchronize()  # An error about an index waits for this.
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
    where = f"{code} on {[f'{x.dtype}{x.shape}' for x in arrays]}"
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


def generate(rng):
    """Values for `d`, `dims` and `keep`, and arrays `a` and `b`: 0-d and empty ones among them."""
    shape = rng.choice(5, rng.integers(4), p=[0.08, 0.17, 0.25, 0.25, 0.25]).tolist()
    partner = [size if rng.random() < 0.7 else 1 for size in shape][rng.integers(2) :]
    count = max(len(shape), 1)
    dims = [int(dim - count * rng.integers(2)) for dim in rng.permutation(count)]
    setting = dims[0], tuple(dims[: rng.integers(count) + 1]), bool(rng.integers(2))
    dtype = rng.choice(["float32", "float64", "int64", "int32"], p=[0.4, 0.3, 0.2, 0.1])
    arrays = draw([tuple(shape), tuple(partner)], np.float64)
    scale = 1 if dtype.startswith("float") else 40
    return setting, [np.asarray(x * scale).astype(dtype) for x in arrays]


@pytest.mark.parametrize("forms", GENERATED, ids=lambda forms: forms[0])
def test_generated_inputs_match_pytorch(forms, pytorch, device):
    """Wherever PyTorch has an answer, each form gives it. The rows pin the errors."""
    rng = np.random.default_rng(zlib.crc32(forms[0].encode()))
    for form in forms:
        answered = 0
        for _ in range(200):
            setting, arrays = generate(rng)
            code = f"d, dims, keep = {setting}; {form}"
            if not isinstance(outcome(code, pytorch, "cpu", arrays), type):
                assert_matches(code, pytorch, device, arrays)
                answered += 1
            if answered == TRIALS:
                break
        assert answered, form


def test_every_public_op_has_a_row():
    rows = [code for code, _ in ROWS] + CORNERS + ONE_DTYPE + TWO_DTYPES
    text = "\n".join(itertools.chain(rows, *GENERATED))
    functions, methods = (
        set(re.findall(rf"{owner}\.(\w+)\(", text)) for owner in ("torch", "(?<!torch)")
    )
    public = {
        name for name in autograd_lib.__all__ if inspect.isfunction(getattr(autograd_lib, name))
    }
    missing = public - functions
    missing |= {
        name
        for name, _ in inspect.getmembers(autograd_lib.Tensor, inspect.isfunction)
        if name[0] != "_"
    } - methods
    missing |= set(autograd_lib.linalg.__all__) - set(re.findall(r"linalg\.(\w+)\(", text))
    # Random numbers, modes and files cannot be compared with PyTorch's by a row.
    assert missing - set(NOT_ROWS) == set()
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert {name for name in NOT_ROWS if f".{name}(" not in tests} == set()


def is_differentiable(code, shapes):
    result = outcome(code, autograd_lib, "cpu", draw(shapes, np.float64))
    if not shapes or isinstance(result, type):
        return False
    finite = all(np.isfinite(x).all() for x in result if isinstance(x, np.ndarray))
    return finite and "a * 0" not in code and any(x is not None for x in result[-len(shapes) :])


SMOOTH = [
    pytest.param(*row, id=name)
    for row, name in zip(ROWS, ROW_IDS, strict=True)
    if is_differentiable(*row)
]


@pytest.mark.slow
@pytest.mark.parametrize(("code", "shapes"), SMOOTH)
def test_two_derivatives_match_finite_differences(code, shapes, real_device):
    arrays = draw(shapes, np.float64)
    inputs = [autograd_lib.tensor(x, device=real_device, requires_grad=True) for x in arrays]

    def function(*tensors):
        return evaluate(code, autograd_lib, real_device, tensors)

    assert autograd_lib.autograd.gradcheck(function, inputs)
    assert autograd_lib.autograd.gradgradcheck(function, inputs)


def test_most_rows_are_differentiated():
    assert len(SMOOTH) > len(ROWS) / 2


def test_every_function_of_nn_has_a_row_that_is_differentiated():
    def called(codes):
        return set(re.findall(r"\b(?:F|functional)\.(\w+)\(", "\n".join(codes)))

    functional = autograd_lib.nn.functional
    public = {name for name, value in vars(functional).items() if inspect.isfunction(value)}
    public = {name for name in public if name[0] != "_"}
    assert public == set(functional.__all__)
    assert public - called(code for code, _ in ROWS) == set()
    assert public - called(row.values[0] for row in SMOOTH) == {"one_hot"}  # It takes integers.


@pytest.mark.parametrize("name", ["dropout", "dropout2d", "scaled_dot_product_attention"])
def test_random_functions_have_pytorchs_spread_and_two_derivatives(name, pytorch, device):
    def function(x, library=autograd_lib):
        library.manual_seed(0)  # The same entries are dropped in every call.
        inputs = (x, x, x, None) if "attention" in name else (x,)
        return getattr(library.nn.functional, name)(*inputs, 0.3)

    (sample,) = draw([(1, 3, 2, 2)], np.float64)
    x = autograd_lib.tensor(sample, device=device, requires_grad=True)
    assert autograd_lib.autograd.gradcheck(function, [x])
    assert autograd_lib.autograd.gradgradcheck(function, [x])

    batch = sample.repeat(10_000, 0)
    ours = function(autograd_lib.tensor(batch, device=device)).cpu().numpy()
    theirs = function(pytorch.tensor(batch), pytorch).numpy()
    for statistic in (np.mean, np.std):
        np.testing.assert_allclose(statistic(ours, 0), statistic(theirs, 0), atol=0.06)
