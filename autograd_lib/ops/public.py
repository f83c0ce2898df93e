"""The ops that are offered as `torch.name`, and the file in which each is written."""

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

# PyTorch's names, several of which would hide a Python builtin in the file that defines them.
sum = reduce_sum
max = reduce_max
min = reduce_min
any = reduce_any
all = reduce_all
pow = power
abs = absolute
round = rounded

# NumPy's names, which PyTorch has too.
concat = concatenate = cat
clip, swapaxes, moveaxis = clamp, transpose, movedim
subtract, multiply, divide, true_divide, negative = sub, mul, div, div, neg
arcsin, arccos, arctan, arctan2 = asin, acos, atan, atan2
greater, less, greater_equal, less_equal, not_equal = gt, lt, ge, le, ne

__all__ = [
    "abs", "acos", "acosh", "add", "addcdiv", "addcmul", "addmm", "addmv", "all", "allclose",
    "amax", "amin", "aminmax", "any", "arccos", "arcsin", "arctan", "arctan2", "argmax", "argmin",
    "argsort", "argwhere", "asin", "asinh", "atan", "atan2", "atanh", "atleast_1d", "atleast_2d",
    "atleast_3d", "baddbmm", "bincount", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor",
    "bmm", "broadcast_shapes", "broadcast_tensors", "broadcast_to", "bucketize", "cartesian_prod",
    "cat", "cdist", "ceil", "channels_last", "chunk", "clamp", "clamp_max", "clamp_min", "clip",
    "clone", "column_stack", "concat", "concatenate", "contiguous_format", "corrcoef", "cos",
    "cosh", "count_nonzero", "cov", "cross", "cummax", "cummin", "cumprod", "cumsum", "deg2rad",
    "det", "diag", "diag_embed", "diagonal", "diff", "dist", "div", "divide", "dot", "dstack",
    "einsum", "eq", "equal", "erf", "erfc", "exp", "exp2", "expm1", "flatten", "flip", "fliplr",
    "flipud", "floor", "floor_divide", "fmod", "frac", "gather", "ge", "greater", "greater_equal",
    "gt", "histc", "hsplit", "hstack", "hypot", "index_add", "index_copy", "index_fill",
    "index_put", "index_select", "inner", "inverse", "isclose", "isfinite", "isin", "isinf",
    "isnan", "kron", "kthvalue", "le", "lerp", "less", "less_equal", "log", "log1p", "log2",
    "log10", "log_softmax", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor",
    "logit", "logsumexp", "lt", "masked_fill", "masked_scatter", "masked_select", "matmul", "max",
    "maximum", "mean", "median", "meshgrid", "min", "minimum", "mm", "mode", "moveaxis", "movedim",
    "mul", "multiply", "mv", "nan_to_num", "nanmean", "nansum", "narrow", "ne", "neg", "negative",
    "nonzero", "norm", "not_equal", "outer", "permute", "pow", "preserve_format", "prod",
    "quantile", "rad2deg", "ravel", "reciprocal", "relu", "remainder", "repeat_interleave",
    "reshape", "roll", "rot90", "round", "rsqrt", "scatter", "scatter_add", "searchsorted",
    "select", "sigmoid", "sign", "sin", "sinh", "softmax", "sort", "split", "sqrt", "square",
    "squeeze", "stack", "std", "std_mean", "sub", "subtract", "sum", "swapaxes", "t", "take",
    "take_along_dim", "tan", "tanh", "tensor_split", "tensordot", "tile", "topk", "trace",
    "transpose", "tril", "tril_indices", "triu", "triu_indices", "true_divide", "trunc", "unbind",
    "unflatten", "unique", "unsqueeze", "var", "var_mean", "vsplit", "vstack", "where", "xlogy",
]  # fmt: skip
