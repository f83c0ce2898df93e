"""A small tensor library with automatic differentiation: `import autograd_lib as torch`."""

import inspect as _inspect
import sys as _sys
from math import e, inf, nan, pi

from autograd_lib import accelerator, autograd, backends, cuda, linalg, testing
from autograd_lib import creation as creation
from autograd_lib import methods as methods
from autograd_lib import ops as ops
from autograd_lib import printing as printing
from autograd_lib import random as random
from autograd_lib import sampling as sampling
from autograd_lib import typed as typed
from autograd_lib._moved import keep_earlier_names
from autograd_lib.autograd.anomaly import is_anomaly_enabled
from autograd_lib.autograd.grad_mode import (
    enable_grad,
    inference_mode,
    is_grad_enabled,
    no_grad,
    set_grad_enabled,
)
from autograd_lib.creation import (
    arange,
    as_tensor,
    empty,
    empty_like,
    eye,
    from_numpy,
    full,
    full_like,
    is_floating_point,
    is_tensor,
    linspace,
    logspace,
    numel,
    ones,
    ones_like,
    tensor,
    zeros,
    zeros_like,
)
from autograd_lib.devices import device, get_default_device, set_default_device
from autograd_lib.dtypes import (
    bool_,
    dtype,
    finfo,
    float16,
    float32,
    float64,
    get_default_dtype,
    iinfo,
    int8,
    int16,
    int32,
    int64,
    promote_types,
    set_default_dtype,
    uint8,
)
from autograd_lib.keywords import pytorch_keywords
from autograd_lib.numerical import numerical_gradient
from autograd_lib.ops.public import *  # noqa: F403
from autograd_lib.printing import set_printoptions
from autograd_lib.random import (
    Generator,
    bernoulli,
    default_generator,
    get_rng_state,
    initial_seed,
    manual_seed,
    rand,
    rand_like,
    randint,
    randint_like,
    randn,
    randn_like,
    randperm,
    seed,
    set_rng_state,
)
from autograd_lib.sampling import multinomial, normal, poisson
from autograd_lib.serialization import load, save
from autograd_lib.shapes import Size
from autograd_lib.tensors import Tensor
from autograd_lib.threads import get_num_threads, set_num_threads
from autograd_lib.typed import (
    BoolTensor,
    ByteTensor,
    CharTensor,
    DoubleTensor,
    FloatTensor,
    HalfTensor,
    IntTensor,
    LongTensor,
    ShortTensor,
)
from autograd_lib.unsupported import explain_missing_names

# isort: split
# Last, since these are built on the names above.
from autograd_lib import (
    amp,
    distributed,
    distributions,
    hub,
    models,
    nn,
    optim,
    profiler,
    safetensors,
    utils,
    viz,
)

# isort: split
from autograd_lib import shortcuts as shortcuts

# PyTorch's short names for dtypes.
bool = bool_
short, int, long = int16, int32, int64
half, float, double = float16, float32, float64

__version__ = "0.1.0"

__all__ = [
    "BoolTensor", "ByteTensor", "CharTensor", "DoubleTensor", "FloatTensor", "Generator",
    "HalfTensor", "IntTensor", "LongTensor", "ShortTensor", "Size", "Tensor", "accelerator", "amp",
    "arange", "as_tensor", "autograd", "backends", "bernoulli", "bool", "cuda", "default_generator",
    "device", "distributed", "distributions", "double", "dtype", "e", "empty", "empty_like",
    "enable_grad", "eye", "finfo", "float", "float16", "float32", "float64", "from_numpy", "full",
    "full_like", "get_default_device", "get_default_dtype", "get_num_threads", "get_rng_state",
    "half", "hub", "iinfo", "inf", "inference_mode", "initial_seed", "int", "int8", "int16",
    "int32", "int64", "is_anomaly_enabled", "is_floating_point", "is_grad_enabled", "is_tensor",
    "linalg", "linspace", "load", "logspace", "long", "manual_seed", "models", "multinomial", "nan",
    "nn", "no_grad", "normal", "numel", "numerical_gradient", "ones", "ones_like", "optim", "pi",
    "poisson", "profiler", "promote_types", "rand", "rand_like", "randint", "randint_like", "randn",
    "randn_like", "randperm", "safetensors", "save", "seed", "set_default_device",
    "set_default_dtype", "set_grad_enabled", "set_num_threads", "set_printoptions", "set_rng_state",
    "short", "tensor", "testing", "uint8", "utils", "viz", "zeros", "zeros_like",
]  # fmt: skip
__all__ += ops.public.__all__

# Last, so that the library's own calls go straight to the functions.
for _name in __all__:
    if _inspect.isfunction(globals()[_name]):
        globals()[_name] = pytorch_keywords(globals()[_name], _name)

keep_earlier_names()
explain_missing_names(_sys.modules[__name__])
