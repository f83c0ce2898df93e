"""Where CuPy differs from NumPy, a tensor on the GPU still behaves like one on the CPU."""

import math

import numpy as np
import pytest

import autograd_lib as lib


def test_cupy_returns_a_rolled_view_from_argsort(gpu):
    x = lib.randn(2, 3, 4, device=gpu)
    assert not x.xp.argsort(x.array, axis=1).flags.c_contiguous
    assert not x.array.argsort(0).flags.c_contiguous
    assert x.xp.argsort(x.array).flags.c_contiguous


@pytest.mark.parametrize("dim", [0, 1, 2])
@pytest.mark.parametrize("transposed", [False, True])
def test_sorting_gives_contiguous_results(device, dim, transposed):
    x = lib.randn(2, 3, 4, device=device)
    x = x.transpose(0, 2) if transposed else x
    results = [x.argsort(dim), x.argsort(dim, descending=True), x.argmax(dim), x.argmin(dim)]
    results += [*x.sort(dim), *x.sort(dim, descending=True), *x.topk(2, dim), *x.kthvalue(2, dim)]
    results += [*x.median(dim), *x.mode(dim), *x.max(dim), *x.min(dim), lib.isin(x, x)]
    results += [lib.unique(x, dim=dim), lib.bucketize(x, x.new_tensor([0, 1]))]
    assert [each.is_contiguous() for each in results] == [True] * len(results)
    assert x.argsort(dim).view(-1).tolist() == x.cpu().numpy().argsort(dim).ravel().tolist()


def test_cupy_rounds_the_quotient_first(gpu):
    one = lib.ones(1, dtype=lib.float64, device=gpu).array
    assert (one // 0.1).item() == 10
    assert abs((one % 0.1).item()) < 1e-15
    assert math.isnan((one % math.inf).item())


@pytest.mark.parametrize("dtype", [lib.float16, lib.float32, lib.float64])
@pytest.mark.parametrize(
    "divide", [lib.floor_divide, lib.remainder, lambda a, b: a.div(b, rounding_mode="floor")]
)
def test_floats_divide_as_on_the_cpu(gpu, dtype, divide):
    sizes = [0.0, 0.1, 0.3, 1, 2, 6, 0.001, 60000, math.inf, math.nan]
    sizes += list(np.exp(np.random.default_rng(0).uniform(-9, 9, 60)))
    x = lib.tensor(sizes + [-size for size in sizes], dtype=dtype)
    got, expected = divide(x.to(gpu)[:, None], x.to(gpu)).cpu(), divide(x[:, None], x)
    assert got.dtype is dtype
    np.testing.assert_array_equal(got.numpy(), expected.numpy())
    zeros = (expected == 0).numpy()
    assert (np.signbit(got.numpy()) == np.signbit(expected.numpy()))[zeros].all()


def test_one_number_divides_as_in_python(device):
    x = lib.tensor(1.0, dtype=lib.float64, device=device)
    assert [(x // 0.1).item(), (x % 0.1).item(), (x % math.inf).item()] == [9, 1 % 0.1, 1]


def test_large_integers_keep_their_last_digits(device):
    a, b = np.array([[2**60 + 1], [-(2**60) - 1], [-(2**63)], [0], [14]]), np.array([2, -7, 10])
    x, y = lib.tensor(a, device=device), lib.tensor(b, device=device)
    assert x.fmod(y).tolist() == np.fmod(a, b).tolist()
    assert x.div(y, rounding_mode="trunc").tolist() == ((a - np.fmod(a, b)) // b).tolist()


def test_as_tensor_shares_a_raw_array_and_tensor_copies_it(device):
    x = lib.zeros(2, dtype=lib.float64, device=device)
    shared, copied = lib.as_tensor(x.array), lib.tensor(x.array)
    x += 1
    assert (shared.tolist(), copied.tolist()) == ([1, 1], [0, 0])
    assert {(each.device, each.dtype) for each in (shared, copied)} == {(x.device, x.dtype)}


@pytest.mark.parametrize("make", [lib.as_tensor, lib.tensor])
def test_a_raw_array_can_be_converted(device, make):
    array = lib.arange(3, device=device).array
    result = make(array, dtype=lib.float32, device="cpu")
    assert (result.tolist(), result.dtype, result.is_cuda) == ([0, 1, 2], lib.float32, False)
    assert make([array, array]).tolist() == [[0, 1, 2]] * 2
    assert lib.tensor(array[::-1]).tolist() == [2, 1, 0]
    with pytest.raises(TypeError):
        make(array.astype(np.complex64))
