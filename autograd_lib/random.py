"""Random tensors.

Numbers are drawn on the CPU and then moved, so a seed gives the same ones on any device. Only
`rand_like` and `randn_like`, which serve inside a training step, draw on the GPU itself.
They are not the numbers that PyTorch draws from that seed.
"""

import operator
import secrets
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from autograd_lib import devices, dtypes
from autograd_lib.creation import Options, checked_size, empty, like, new_leaf
from autograd_lib.kernels.launching import Kernel, has_kernels
from autograd_lib.tensors import Tensor, wrap

_STATE_FIELDS, _FIELD_BYTES = 5, 16
_NOISE = Path(__file__).parent / "kernels" / "noise.cu"
_uniform, _normal = Kernel(_NOISE, "uniform_noise"), Kernel(_NOISE, "normal_noise")

# While `nn.utils.skip_init` builds a module, `uniform_` and `normal_` leave their tensor as it is.
skipping_fills = ContextVar("skipping_fills", default=False)


class Generator:
    """A stream of random numbers. `rng` is the NumPy generator behind it."""

    def __init__(self, device: devices.DeviceLike = "cpu") -> None:
        self.device = devices.device("cpu" if device is None else device)
        self.manual_seed(0)

    def manual_seed(self, seed: int) -> "Generator":
        """Restart the stream: the same seed gives the same numbers."""
        self._seed = int(seed) % 2**64
        self.rng = np.random.Generator(np.random.PCG64(self._seed))
        return self

    def seed(self) -> int:
        """Restart the stream from an unpredictable seed, and return that seed."""
        return self.manual_seed(secrets.randbits(63)).initial_seed()

    def initial_seed(self) -> int:
        """Return the seed from which the stream started."""
        return self._seed

    def get_state(self) -> Tensor:
        """Return the position in the stream, as a tensor of bytes."""
        state = self.rng.bit_generator.state
        fields = (self._seed, *state["state"].values(), state["has_uint32"], state["uinteger"])
        packed = b"".join(field.to_bytes(_FIELD_BYTES, "little") for field in fields)
        return wrap(np.frombuffer(packed, np.uint8).copy())

    def set_state(self, new_state: Tensor) -> "Generator":
        """Go back to a position that `get_state` returned."""
        if not isinstance(new_state, Tensor) or new_state.dtype is not dtypes.uint8:
            raise TypeError("the state must be a ByteTensor from get_state() or get_rng_state()")
        if new_state.shape != (_STATE_FIELDS * _FIELD_BYTES,):
            raise RuntimeError("this is not a state from get_state() or get_rng_state()")
        rows = new_state.cpu().numpy().reshape(_STATE_FIELDS, _FIELD_BYTES)
        self._seed, state, inc, has_spare, spare = (
            int.from_bytes(row.tobytes(), "little") for row in rows
        )
        self.rng.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": state, "inc": inc},
            "has_uint32": has_spare,
            "uinteger": spare,
        }
        return self


default_generator = Generator()
default_generator.seed()


def manual_seed(seed: int) -> Generator:
    """Seed the generator that is used wherever no other is given."""
    return default_generator.manual_seed(seed)


def seed() -> int:
    """Seed the default generator unpredictably, and return the seed."""
    return default_generator.seed()


def initial_seed() -> int:
    """Return the seed of the default generator."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """Return the state of the default generator."""
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Restore a state that `get_rng_state` returned."""
    default_generator.set_state(new_state)


def _rng(generator: Generator | None) -> np.random.Generator:
    return (generator or default_generator).rng


def _float_dtype(options: Options) -> dtypes.dtype:
    dtype = dtypes.checked_dtype(options.get("dtype"), dtypes.get_default_dtype())
    if not dtype.is_floating_point:
        raise RuntimeError(f"this distribution needs a floating point dtype, not {dtype}")
    return dtype


def rand(*size: Any, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """Return numbers drawn evenly from 0 (included) to 1 (not included)."""
    dtype, shape = _float_dtype(options), checked_size(size)
    if dtype is dtypes.float16:  # Rounding a float32 could give exactly 1.
        values = np.asarray(_rng(generator).integers(2**11, size=shape) / 2**11)
    else:
        values = _rng(generator).random(shape, dtype.numpy)
    return new_leaf(values, dtype, **options)


def randn(*size: Any, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """Return numbers from the normal distribution with mean 0 and standard deviation 1."""
    dtype = _float_dtype(options)
    drawn_as: Any = np.float64 if dtype is dtypes.float64 else np.float32
    return new_leaf(_rng(generator).standard_normal(checked_size(size), drawn_as), dtype, **options)


def randint(
    low: int = 0,
    high: Any = None,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Return whole numbers below `high`: `randint(high, size)` or `randint(low, high, size)`."""
    if size is None:
        low, high, size = 0, low, high
    elif high is None:
        low, high = 0, low
    if not isinstance(size, (tuple, list)):
        raise TypeError("randint() needs a size that is a tuple, as in randint(0, 10, (3,))")
    low, high = operator.index(low), operator.index(high)
    if low >= high:
        raise RuntimeError(f"randint() needs low < high, but got {low} and {high}")
    dtype = dtypes.checked_dtype(options.get("dtype"), dtypes.int64)
    drawn_as: Any = np.int64 if dtype.is_floating_point else dtype.numpy
    try:
        values = _rng(generator).integers(low, high, checked_size(size), drawn_as)
    except ValueError as error:
        raise RuntimeError(str(error)) from None
    return new_leaf(values, dtype, **options)


def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """Return the numbers from 0 to n - 1 in a random order."""
    (n,) = checked_size([n])
    return new_leaf(_rng(generator).permutation(n), dtypes.int64, **options)


def rand_like(x: Tensor, **options: Unpack[Options]) -> Tensor:
    """Return `rand` with the shape, dtype and device of `x`."""
    return _noise_like(x, options, _uniform, rand)


def randn_like(x: Tensor, **options: Unpack[Options]) -> Tensor:
    """Return `randn` with the shape, dtype and device of `x`."""
    return _noise_like(x, options, _normal, randn)


def _noise_like(x: Tensor, options: Options, kernel: Kernel, draw: Callable[..., Tensor]) -> Tensor:
    if not (x.is_cuda and has_kernels(noise := empty(x.shape, **like(x, options)))):
        return draw(x.shape, **like(x, options))
    kernel.for_each(noise.numel(), noise.array, int(default_generator.rng.integers(2**63)))
    return noise


def randint_like(
    x: Tensor, low: int = 0, high: int | None = None, **options: Unpack[Options]
) -> Tensor:
    """Return `randint` with the shape, dtype and device of `x`."""
    return randint(low, high, x.shape, **like(x, options))


def bernoulli(x: Tensor, *, generator: Generator | None = None) -> Tensor:
    """Return 1 with the probability that each element of `x` gives, and 0 otherwise."""
    if not ((x.array >= 0) & (x.array <= 1)).all():
        raise RuntimeError("bernoulli() needs probabilities between 0 and 1")
    draws = rand(x.shape, generator=generator, dtype=x.dtype, device=x.device)
    return (draws < x).to(x.dtype)


def bernoulli_(x: Tensor, p: float | Tensor = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill `x` with 1 (with probability `p`) or 0."""
    chances = wrap(x.xp.empty(x.shape, np.float32)).copy_(p).detach()
    return x.copy_(bernoulli(chances, generator=generator))


def uniform_(
    x: Tensor, a: float = 0.0, b: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Fill `x` with numbers drawn evenly from `a` to `b`."""
    if a > b:
        raise RuntimeError(f"uniform_() needs a <= b, but got {a} and {b}")
    if skipping_fills.get():
        return x
    return x.copy_(rand(x.shape, generator=generator, dtype=x.dtype) * (b - a) + a)


def normal_(
    x: Tensor, mean: float = 0.0, std: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Fill `x` with numbers from a normal distribution."""
    if std < 0:
        raise RuntimeError(f"normal_() needs std >= 0, but got {std}")
    if skipping_fills.get():
        return x
    return x.copy_(randn(x.shape, generator=generator, dtype=x.dtype) * std + mean)
