"""A small tensor library with automatic differentiation: `import autograd_lib as torch`."""

import sys
from inspect import isfunction
from math import e, inf, nan, pi

from autograd_lib import accelerator, autograd, backends, cuda, linalg, testing
from autograd_lib import creation as creation
from autograd_lib import ops as ops
from autograd_lib import printing as printing
from autograd_lib import random as random
from autograd_lib import sampling as sampling
from autograd_lib import typed as typed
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
from autograd_lib.ops.activations import relu, sigmoid, tanh
from autograd_lib.ops.arithmetic import add, addcdiv, addcmul, div, lerp, mul, neg, sub
from autograd_lib.ops.arranging import (
    atleast_1d,
    atleast_2d,
    atleast_3d,
    broadcast_shapes,
    broadcast_tensors,
    cartesian_prod,
    fliplr,
    flipud,
    meshgrid,
    movedim,
    ravel,
    repeat_interleave,
    roll,
    rot90,
    tile,
    unflatten,
)
from autograd_lib.ops.blocks import (
    column_stack,
    dstack,
    hsplit,
    hstack,
    tensor_split,
    vsplit,
    vstack,
)
from autograd_lib.ops.broadcasting import broadcast_to
from autograd_lib.ops.casting import clone
from autograd_lib.ops.choosing import (
    clamp,
    clamp_max,
    clamp_min,
    masked_fill,
    maximum,
    minimum,
    tril,
    triu,
    where,
)
from autograd_lib.ops.comparisons import (
    allclose,
    bitwise_and,
    bitwise_not,
    bitwise_or,
    bitwise_xor,
    eq,
    equal,
    ge,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    le,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    lt,
    ne,
)
from autograd_lib.ops.contractions import addmm, addmv, baddbmm, cross, inner, kron, tensordot
from autograd_lib.ops.counting import (
    argwhere,
    bincount,
    bucketize,
    count_nonzero,
    histc,
    isin,
    searchsorted,
    unique,
)
from autograd_lib.ops.diagonals import diag, diag_embed, diagonal, trace, tril_indices, triu_indices
from autograd_lib.ops.einsum import einsum
from autograd_lib.ops.elementwise import cos, exp, exp2, expm1, log, log1p, log2, log10, sin, tan
from autograd_lib.ops.extremes import (
    amax,
    amin,
    aminmax,
    argmax,
    argmin,
    argsort,
    reduce_max,
    reduce_min,
    sort,
    topk,
)
from autograd_lib.ops.indexing import gather, index_put, index_select, nonzero, scatter, scatter_add
from autograd_lib.ops.inverses import det, inverse
from autograd_lib.ops.joining import cat, chunk, narrow, split, unbind
from autograd_lib.ops.joining import stack_or_copy as stack
from autograd_lib.ops.layouts import channels_last, contiguous_format, preserve_format
from autograd_lib.ops.matrices import bmm, dot, matmul, mm, mv, outer
from autograd_lib.ops.powers import power, reciprocal, rsqrt, sqrt, square
from autograd_lib.ops.reshaping import (
    flatten,
    flip,
    permute,
    reshape,
    squeeze,
    t,
    transpose,
    unsqueeze,
)
from autograd_lib.ops.rounding import (
    absolute,
    ceil,
    floor,
    floor_divide,
    fmod,
    frac,
    remainder,
    rounded,
    sign,
    trunc,
)
from autograd_lib.ops.scans import cummax, cummin, cumprod, diff, prod
from autograd_lib.ops.selecting import (
    index_add,
    index_copy,
    index_fill,
    masked_scatter,
    masked_select,
    select,
    take,
    take_along_dim,
)
from autograd_lib.ops.softmax import log_softmax, softmax
from autograd_lib.ops.special import erf, erfc, logaddexp, logit, logsumexp, nan_to_num, xlogy
from autograd_lib.ops.statistics import (
    cdist,
    corrcoef,
    cov,
    dist,
    kthvalue,
    median,
    mode,
    nanmean,
    nansum,
    quantile,
    std_mean,
    var_mean,
)
from autograd_lib.ops.sums import cumsum, mean, norm, reduce_all, reduce_any, reduce_sum, std, var
from autograd_lib.ops.trigonometry import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cosh,
    deg2rad,
    hypot,
    rad2deg,
    sinh,
)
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
from autograd_lib import distributions, nn, optim, utils, viz

# PyTorch's names, several of which would hide a Python builtin in the file that defines them.
sum = reduce_sum
max = reduce_max
min = reduce_min
any = reduce_any
all = reduce_all
pow = power
abs = absolute
round = rounded
bool = bool_
short, int, long = int16, int32, int64
half, float, double = float16, float32, float64

# NumPy's names, which PyTorch has too.
concat = concatenate = cat
clip, swapaxes, moveaxis = clamp, transpose, movedim
subtract, multiply, divide, true_divide, negative = sub, mul, div, div, neg
arcsin, arccos, arctan, arctan2 = asin, acos, atan, atan2
greater, less, greater_equal, less_equal, not_equal = gt, lt, ge, le, ne

__version__ = "0.1.0"

__all__ = [
    "BoolTensor", "ByteTensor", "CharTensor", "DoubleTensor", "FloatTensor", "Generator",
    "HalfTensor", "IntTensor", "LongTensor", "ShortTensor", "Size", "Tensor", "abs", "accelerator",
    "acos", "acosh", "add", "addcdiv", "addcmul", "addmm", "addmv", "all", "allclose", "amax",
    "amin", "aminmax", "any", "arange", "arccos", "arcsin", "arctan", "arctan2", "argmax", "argmin",
    "argsort", "argwhere", "as_tensor", "asin", "asinh", "atan", "atan2", "atanh", "atleast_1d",
    "atleast_2d", "atleast_3d", "autograd", "backends", "baddbmm", "bernoulli", "bincount",
    "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "bmm", "bool", "broadcast_shapes",
    "broadcast_tensors", "broadcast_to", "bucketize", "cartesian_prod", "cat", "cdist", "ceil",
    "channels_last", "chunk", "clamp", "clamp_max", "clamp_min", "clip", "clone", "column_stack",
    "concat", "concatenate", "contiguous_format", "corrcoef", "cos", "cosh", "count_nonzero", "cov",
    "cross", "cuda", "cummax", "cummin", "cumprod", "cumsum", "default_generator", "deg2rad", "det",
    "device", "diag", "diag_embed", "diagonal", "diff", "dist", "distributions", "div", "divide",
    "dot", "double", "dstack", "dtype", "e", "einsum", "empty", "empty_like", "enable_grad", "eq",
    "equal", "erf", "erfc", "exp", "exp2", "expm1", "eye", "finfo", "flatten", "flip", "fliplr",
    "flipud", "float", "float16", "float32", "float64", "floor", "floor_divide", "fmod", "frac",
    "from_numpy", "full", "full_like", "gather", "ge", "get_default_device", "get_default_dtype",
    "get_num_threads", "get_rng_state", "greater", "greater_equal", "gt", "half", "histc", "hsplit",
    "hstack", "hypot", "iinfo", "index_add", "index_copy", "index_fill", "index_put",
    "index_select", "inf", "inference_mode", "initial_seed", "inner", "int", "int8", "int16",
    "int32", "int64", "inverse", "is_anomaly_enabled", "is_floating_point", "is_grad_enabled",
    "is_tensor", "isclose", "isfinite", "isin", "isinf", "isnan", "kron", "kthvalue", "le", "lerp",
    "less", "less_equal", "linalg", "linspace", "load", "log", "log1p", "log2", "log10",
    "log_softmax", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor", "logit",
    "logspace", "logsumexp", "long", "lt", "manual_seed", "masked_fill", "masked_scatter",
    "masked_select", "matmul", "max", "maximum", "mean", "median", "meshgrid", "min", "minimum",
    "mm", "mode", "moveaxis", "movedim", "mul", "multinomial", "multiply", "mv", "nan",
    "nan_to_num", "nanmean", "nansum", "narrow", "ne", "neg", "negative", "nn", "no_grad",
    "nonzero", "norm", "normal", "not_equal", "numel", "numerical_gradient", "ones", "ones_like",
    "optim", "outer", "permute", "pi", "poisson", "pow", "preserve_format", "prod", "promote_types",
    "quantile", "rad2deg", "rand", "rand_like", "randint", "randint_like", "randn", "randn_like",
    "randperm", "ravel", "reciprocal", "relu", "remainder", "repeat_interleave", "reshape", "roll",
    "rot90", "round", "rsqrt", "save", "scatter", "scatter_add", "searchsorted", "seed", "select",
    "set_default_device", "set_default_dtype", "set_grad_enabled", "set_num_threads",
    "set_printoptions", "set_rng_state", "short", "sigmoid", "sign", "sin", "sinh", "softmax",
    "sort", "split", "sqrt", "square", "squeeze", "stack", "std", "std_mean", "sub", "subtract",
    "sum", "swapaxes", "t", "take", "take_along_dim", "tan", "tanh", "tensor", "tensor_split",
    "tensordot", "testing", "tile", "topk", "trace", "transpose", "tril", "tril_indices", "triu",
    "triu_indices", "true_divide", "trunc", "uint8", "unbind", "unflatten", "unique", "unsqueeze",
    "utils", "var", "var_mean", "viz", "vsplit", "vstack", "where", "xlogy", "zeros", "zeros_like",
]  # fmt: skip

# Last, so that the library's own calls go straight to the functions.
for _name in __all__:
    if isfunction(globals()[_name]):
        _public = globals()[_name] = pytorch_keywords(globals()[_name])
        _public.__module__, _public.__name__, _public.__qualname__ = __name__, _name, _name

explain_missing_names(sys.modules[__name__])
