"""One reader's right answers to lesson 1, and a slip in them for each of many mistakes."""

from tests.bank import right, wrong
from tests.bank.tensors_from_text import slip

BROADCAST_SHAPE = """
def broadcast_shapes(a: Shape, b: Shape) -> Shape:
    n = max(len(a), len(b))
    a2 = (1,) * (n - len(a)) + a
    b2 = (1,) * (n - len(b)) + b
    out = []
    for p, q in zip(a2, b2):
        if p == q or q == 1:
            out.append(p)
        elif p == 1:
            out.append(q)
        else:
            raise RuntimeError(f"{a} and {b} do not fit: {p} against {q}")
    return tuple(out)
"""
PROMOTE_TYPES = """
def promote_types(a: dtype, b: dtype) -> dtype:
    if a.category != b.category:
        return a if a.category > b.category else b
    if {a, b} == {uint8, int8}:
        return int16
    return a if a.itemsize > b.itemsize else b
"""
STRIDES = """
def contiguous_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[i + 1:]) for i in range(len(shape)))
"""
SQUEEZE = """
def squeeze_shape(shape, dim):
    if dim is None:
        return tuple(s for s in shape if s != 1)
    dim = wrap_dim(dim, len(shape))
    return tuple(s for i, s in enumerate(shape) if not (i == dim and s == 1))

def unsqueeze_shape(shape, dim):
    out = list(shape)
    out.insert(wrap_dim(dim, len(shape) + 1), 1)
    return tuple(out)
"""
STACK = """
def stack(tensors, dim=0):
    if len(tensors) == 0:
        raise RuntimeError("nothing to stack")
    for t in tensors:
        if t.shape != tensors[0].shape:
            raise RuntimeError("shapes differ")
    return torch.cat([t.unsqueeze(dim) for t in tensors], dim=dim)
"""
MAX = """
def max_along(x, dim, keepdim):
    i = x.argmax(dim=dim, keepdim=True)
    v = x.gather(dim, i)
    if keepdim:
        return v, i
    return v.squeeze(dim), i.squeeze(dim)
"""
DISTANCES = """
def pairwise_distances(a, b):
    if a.size(1) != b.size(1):
        raise RuntimeError("rows differ")
    return ((a.unsqueeze(1) - b) ** 2).sum(dim=2).sqrt()
"""
STANDARDIZER = """
class Standardizer:
    def __init__(self, samples):
        if not samples.dtype.is_floating_point:
            samples = samples.float()
        self.mean = samples.mean(dim=0)
        self.std = ((samples - self.mean) ** 2).mean(dim=0).sqrt()
        self.safe = torch.where(self.std < 1e-6, 1, self.std)

    def check(self, x):
        if x.shape[1:] != self.mean.shape:
            raise RuntimeError("wrong shape")

    def transform(self, x):
        self.check(x)
        return (x - self.mean) / self.safe

    def restore(self, z):
        self.check(z)
        return z * self.safe + self.mean
"""
MEAN_ERROR = """
def mean_error(samples, weights, bias, targets):
    predictions = samples @ weights + bias
    errors = predictions.squeeze() - targets
    return errors.abs().mean()
"""
INPLACE = """
def write_in_place(target, result):
    if target.shape != result.shape:
        raise RuntimeError("shape")
    if result.dtype.category > target.dtype.category:
        raise RuntimeError("dtype")
    target.array[...] = result.array
"""
NUMERICAL_GRADIENT = """
def numerical_gradient(f, x, eps=1e-6):
    g = torch.zeros_like(x)
    for index in np.ndindex(x.shape):
        up = x.clone()
        down = x.clone()
        up[index] += eps
        down[index] -= eps
        g[index] = (f(up) - f(down)) / (2 * eps)
    return g
"""
NEAREST_CENTROID = """
class NearestCentroid:
    def __init__(self, samples, labels, classes):
        self.classes = classes
        self.check(samples, labels)
        hot = self.one_hot(labels).to(samples.dtype)
        counts = hot.sum(dim=0)
        if (counts == 0).any():
            raise RuntimeError("empty class")
        self.centroids = hot.t() @ samples / counts.unsqueeze(1)

    def check(self, x, labels):
        if labels.shape != (len(x),):
            raise RuntimeError("labels")

    def one_hot(self, labels):
        return (labels.unsqueeze(1) == torch.arange(self.classes, device=labels.device)).long()

    def predict(self, x):
        return pairwise_distances(x, self.centroids).argmin(dim=1)

    def accuracy(self, x, labels):
        self.check(x, labels)
        return (self.predict(x) == labels).float().mean().item()

    def confusion(self, x, labels):
        self.check(x, labels)
        return self.one_hot(labels).t() @ self.one_hot(self.predict(x))
"""

ANSWERS = [
    right("tensors-broadcast-shape", BROADCAST_SHAPE, "a reader's first try"),
    wrong(
        "tensors-broadcast-shape",
        "padded-once",
        """
        def broadcast_shapes(a, b):
            a, b = list(a), list(b)
            if len(a) < len(b):
                a.insert(0, 1)
            elif len(b) < len(a):
                b.insert(0, 1)
            r = []
            for i in range(len(a)):
                if a[i] == b[i]:
                    r.append(a[i])
                elif a[i] == 1:
                    r.append(b[i])
                elif b[i] == 1:
                    r.append(a[i])
                else:
                    raise RuntimeError("bad")
            return tuple(r)
        """,
        "pads with a single 1 (if, not while)",
    ),
    wrong(
        "tensors-broadcast-shape",
        "no-error",
        slip(
            BROADCAST_SHAPE,
            "if p == q or q == 1:\n"
            "            out.append(p)\n"
            "        elif p == 1:\n"
            "            out.append(q)",
            "if p == q:\n"
            "            out.append(p)\n"
            "        elif p or q == 1:\n"
            "            out.append(p * q)",
        ),
        "`p or q == 1`",
    ),
    wrong(
        "tensors-broadcast-shape",
        "no-error",
        slip(BROADCAST_SHAPE, "elif p == 1:", "elif p == 1 or (p and q % p == 0):"),
        "a multiple is accepted",
    ),
    wrong(
        "tensors-broadcast-shape",
        "one-wins",
        slip(
            BROADCAST_SHAPE,
            "out.append(q)",
            "out.append(p)",
            "out.append(p)\n        elif",
            "out.append(q)\n        elif",
        ),
        "the 1 wins",
    ),
    wrong(
        "tensors-broadcast-shape",
        "too-long",
        slip(
            BROADCAST_SHAPE,
            "if p == q or q == 1:\n            out.append(p)\n        elif p == 1:",
            "if p == q:\n"
            "            out.append(p)\n"
            "        if q == 1:\n"
            "            out.append(p)\n"
            "        elif p == 1:",
            "else:",
            "elif p != q:",
        ),
        "`if` for `elif`",
    ),
    wrong(
        "tensors-broadcast-shape",
        "multiplied",
        slip(BROADCAST_SHAPE, "out.append(p)", "out.append(p * q)"),
        "equal sizes are multiplied",
    ),
    right("tensors-promote-types", PROMOTE_TYPES, "a reader's first try"),
    wrong(
        "tensors-promote-types",
        "signed-and-unsigned",
        """
        def promote_types(a, b):
            if a.category == b.category:
                if a.itemsize >= b.itemsize:
                    return a
                else:
                    return b
            elif (a == uint8 and b == int8) or (a == int8 and b == uint8):
                return int16
            return a if a.category > b.category else b
        """,
        "the exception comes after the size rule has returned",
    ),
    wrong(
        "tensors-promote-types",
        "dtypes-ordered",
        slip(PROMOTE_TYPES, "a.itemsize > b.itemsize", "a > b"),
        "compares the dtypes themselves",
    ),
    right("tensors-strides", STRIDES, "a reader's first try"),
    wrong(
        "tensors-strides",
        "list-lost",
        """
        def contiguous_strides(shape):
            out, step = [], 1
            for n in shape[::-1]:
                out.append(step)
                step = step * n
            return tuple(out.reverse())
        """,
        "list.reverse() returns None",
    ),
    wrong(
        "tensors-strides",
        "size-one",
        slip(
            STRIDES, "math.prod(shape[i + 1:])", "0 if shape[i] == 1 else math.prod(shape[i + 1:])"
        ),
        "a size of 1 has the stride 0",
    ),
    wrong(
        "tensors-strides",
        "from-the-left",
        """
        def contiguous_strides(shape):
            o = []
            s = 1
            for n in shape:
                o.append(s)
                s *= n
            return tuple(o[::-1])
        """,
        "walks from the left then reverses",
    ),
    wrong(
        "tensors-strides",
        "one-too-many",
        """
        def contiguous_strides(shape):
            o = [1]
            for n in shape[::-1]:
                o.insert(0, o[0] * n)
            return tuple(o)
        """,
        "a stride for the whole tensor",
    ),
    wrong(
        "tensors-strides",
        "size-shifted",
        """
        def contiguous_strides(shape):
            o = [1] * len(shape)
            for i in range(len(shape) - 2, -1, -1):
                o[i] = o[i + 1] * shape[i]
            return tuple(o)
        """,
        "multiplies by its own size",
    ),
    wrong(
        "tensors-strides",
        "first-skipped",
        """
        def contiguous_strides(shape):
            o = [1] * len(shape)
            for i in range(len(shape) - 2, 0, -1):
                o[i] = o[i + 1] * shape[i + 1]
            return tuple(o)
        """,
        "range stops at 0",
    ),
    wrong(
        "tensors-strides",
        "not-reset",
        """
        def contiguous_strides(shape):
            o = []
            s = 1
            for i in range(len(shape)):
                for n in shape[i + 1 :]:
                    s *= n
                o.append(s)
            return tuple(o)
        """,
        "product not reset",
    ),
    right("tensors-squeeze", SQUEEZE, "a reader's first try"),
    wrong(
        "tensors-squeeze",
        "old-length",
        slip(
            SQUEEZE,
            "out.insert(wrap_dim(dim, len(shape) + 1), 1)",
            "wrap_dim(dim, len(shape) + 1)\n    out.insert(dim, 1)",
        ),
        "calls wrap_dim in unsqueeze but drops its result",
    ),
    wrong(
        "tensors-squeeze",
        "shape-as-ndim",
        slip(SQUEEZE, "wrap_dim(dim, len(shape))", "wrap_dim(dim, shape)"),
        "wrap_dim gets the shape",
    ),
    wrong(
        "tensors-squeeze",
        "none-as-dim",
        slip(
            SQUEEZE,
            "    if dim is None:",
            "    dim = wrap_dim(dim, len(shape))\n    if dim is None:",
        ),
        "wraps None",
    ),
    wrong(
        "tensors-squeeze",
        "not-one-refused",
        slip(
            SQUEEZE,
            "    return tuple(s for i",
            "    if shape and shape[dim] != 1: raise RuntimeError('no')\n    return tuple(s for i",
        ),
        "raises for a size that is not 1",
    ),
    wrong(
        "tensors-squeeze",
        "neighbour-skipped",
        slip(
            SQUEEZE,
            "return tuple(s for s in shape if s != 1)",
            "l = list(shape)\n"
            "        for s in l:\n"
            "            if s == 1: l.remove(s)\n"
            "        return tuple(l)",
        ),
        "removes from the list that it runs over",
    ),
    wrong(
        "tensors-squeeze",
        "only-one-dropped",
        slip(
            SQUEEZE,
            "return tuple(s for s in shape if s != 1)",
            "l = list(shape)\n        if 1 in l: l.remove(1)\n        return tuple(l)",
        ),
        "removes one 1 for None",
    ),
    wrong(
        "tensors-squeeze",
        "range-unchecked",
        slip(SQUEEZE, "    if dim is None:", "    if shape == (): return ()\n    if dim is None:"),
        "a scalar takes any dim",
    ),
    right("tensors-stack", STACK, "a reader's first try"),
    wrong(
        "tensors-stack",
        "empty-list",
        slip(
            STACK,
            "if len(tensors) == 0:",
            "if tensors == []:",
            "    for t in tensors:\n        if t.shape != tensors[0].shape",
            "    first = tensors[0].shape\n    for t in tensors:\n        if t.shape != first",
        ),
        "`== []` misses an empty tuple",
    ),
    wrong(
        "tensors-stack",
        "negative-dim",
        slip(
            STACK,
            "    return torch.cat",
            "    dim = wrap_dim(dim, tensors[0].dim())\n    return torch.cat",
        ),
        "wraps dim among the old dimensions",
    ),
    wrong(
        "tensors-stack",
        "joined-first",
        slip(
            STACK,
            "torch.cat([t.unsqueeze(dim) for t in tensors], dim=dim)",
            "torch.cat(tensors, dim).unsqueeze(dim)",
        ),
        "unsqueeze after cat",
    ),
    wrong(
        "tensors-stack",
        "tensor-as-condition",
        slip(STACK, "t.shape != tensors[0].shape", "t != tensors[0]"),
        "compares the tensors",
    ),
    wrong(
        "tensors-stack",
        "good-input-refused",
        slip(STACK, "t.shape != tensors[0].shape", "t.size != tensors[0].size"),
        "size is not called",
    ),
    wrong(
        "tensors-stack",
        "list-as-tensor",
        slip(STACK, "[t.unsqueeze(dim) for t in tensors]", "tensors.unsqueeze(dim)"),
        "unsqueezes the list",
    ),
    right("tensors-max", MAX, "a reader's first try"),
    wrong(
        "tensors-max",
        "indexed",
        slip(MAX, "x.gather(dim, i)", "x[i]"),
        "indexes x[i] instead of gather",
    ),
    wrong(
        "tensors-max",
        "no-dim",
        slip(MAX, "dim=dim, keepdim=True", "keepdim=True"),
        "argmax without dim",
    ),
    wrong(
        "tensors-max",
        "gather-swapped",
        slip(MAX, "x.gather(dim, i)", "i.gather(dim, x)"),
        "gathers from the indices",
    ),
    wrong(
        "tensors-max",
        "not-a-pair",
        slip(
            MAX,
            "return v, i",
            "return v",
            "return v.squeeze(dim), i.squeeze(dim)",
            "return v.squeeze(dim)",
        ),
        "returns only the values",
    ),
    right("tensors-distances", DISTANCES, "a reader's first try"),
    wrong(
        "tensors-distances",
        "reshaped",
        """
        def pairwise_distances(a, b):
            n, d = a.shape
            m, e = b.shape
            if d != e:
                raise RuntimeError("d differs")
            diff = a.reshape(n, d, 1) - b.reshape(1, d, m)
            return (diff**2).sum(dim=1).sqrt()
        """,
        "reshapes b to (d, m) for pairs instead of transposing",
    ),
    wrong("tensors-distances", "precedence", slip(DISTANCES, ".sqrt()", " ** 1/2"), "** 1/2"),
    wrong(
        "tensors-distances",
        "squared-first",
        slip(DISTANCES, "((a.unsqueeze(1) - b) ** 2)", "(a.unsqueeze(1) - b ** 2)"),
        "squares only b",
    ),
    wrong(
        "tensors-distances",
        "squared-first",
        slip(DISTANCES, "((a.unsqueeze(1) - b) ** 2)", "(a.unsqueeze(1)**2 - b ** 2)"),
        "a difference of squares",
    ),
    wrong("tensors-distances", "not-summed", slip(DISTANCES, ".sum(dim=2)", ""), "no sum"),
    wrong(
        "tensors-distances",
        "squeezed",
        slip(DISTANCES, ".sqrt()", ".sqrt().squeeze()"),
        "squeezes the result",
    ),
    wrong(
        "tensors-distances",
        "type",
        slip(
            DISTANCES,
            "return (",
            "return np.sqrt(",
            ".sum(dim=2).sqrt()",
            ".sum(dim=2))",
            "np.sqrt((a",
            "np.sqrt(((a",
        ),
        "np.sqrt",
    ),
    right("tensors-standardizer", STANDARDIZER, "a reader's first try"),
    wrong(
        "tensors-standardizer",
        "all-by-one",
        slip(
            STANDARDIZER,
            "self.safe = torch.where(self.std < 1e-6, 1, self.std)",
            "if (self.std < 1e-6).any():\n"
            "            self.safe = 1\n"
            "        else:\n"
            "            self.safe = self.std",
        ),
        "Python if on a whole tensor for small std",
    ),
    wrong(
        "tensors-standardizer",
        "where-swapped",
        slip(STANDARDIZER, "1, self.std)", "self.std, 1)"),
        "where swapped",
    ),
    wrong(
        "tensors-standardizer",
        "mean-too-early",
        slip(
            STANDARDIZER,
            "((samples - self.mean) ** 2).mean(dim=0)",
            "((samples - self.mean).mean(dim=0) ** 2)",
        ),
        "mean before square",
    ),
    wrong(
        "tensors-standardizer",
        "one-size",
        slip(STANDARDIZER, "x.shape[1:] != self.mean.shape", "x.shape[1] != self.mean.shape[0]"),
        "compares one size",
    ),
    wrong(
        "tensors-standardizer",
        "divides-again",
        slip(STANDARDIZER, "z * self.safe", "z / self.safe"),
        "restore divides",
    ),
    wrong(
        "tensors-standardizer",
        "not-callable",
        slip(STANDARDIZER, "is_floating_point:", "is_floating_point():"),
        "calls is_floating_point",
    ),
    wrong(
        "tensors-standardizer",
        "score-replaced",
        slip(
            STANDARDIZER,
            "return (x - self.mean) / self.safe",
            "return torch.where(self.std < 1e-6, 0, (x - self.mean) / self.safe)",
        ),
        "a constant feature gets 0",
    ),
    right("tensors-mean-error", MEAN_ERROR, "a reader's first try"),
    wrong(
        "tensors-mean-error",
        "first-only",
        slip(MEAN_ERROR, "predictions.squeeze()", "predictions[0]"),
        "takes row 0 for column 0",
    ),
    wrong(
        "tensors-mean-error",
        "misaligned",
        slip(MEAN_ERROR, "samples @ weights", "samples * weights"),
        "* for @",
    ),
    wrong(
        "tensors-mean-error",
        "only-asserted",
        slip(
            MEAN_ERROR,
            "errors = predictions.squeeze() - targets",
            "assert predictions.shape == targets.shape\n    errors = predictions - targets",
        ),
        "adds only an assert",
    ),
    right("tensors-inplace", INPLACE, "a reader's first try"),
    wrong(
        "tensors-inplace",
        "no-such-attribute",
        slip(
            INPLACE,
            "result.dtype.category > target.dtype.category",
            "result.category > target.category",
        ),
        "asks a tensor for its category",
    ),
    wrong(
        "tensors-inplace",
        "shape-unchecked",
        slip(INPLACE, "target.shape != result.shape", "target.dim() != result.dim()"),
        "compares only dim()",
    ),
    right("tensors-numerical-gradient", NUMERICAL_GRADIENT, "a reader's first try"),
    wrong(
        "tensors-numerical-gradient",
        "not-divided",
        slip(NUMERICAL_GRADIENT, " / (2 * eps)", ""),
        "no division",
    ),
    wrong(
        "tensors-numerical-gradient",
        "set-to-step",
        slip(NUMERICAL_GRADIENT, "+= eps", "= eps", "-= eps", "= -eps"),
        "= for +=",
    ),
    wrong(
        "tensors-numerical-gradient",
        "dtype",
        slip(NUMERICAL_GRADIENT, "torch.zeros_like(x)", "torch.zeros(x.shape)"),
        "torch.zeros for zeros_like",
    ),
    wrong(
        "tensors-numerical-gradient",
        "whole-rows",
        slip(NUMERICAL_GRADIENT, "np.ndindex(x.shape)", "range(len(x))"),
        "loops over range(len(x))",
    ),
    wrong(
        "tensors-numerical-gradient",
        "at-zero",
        slip(NUMERICAL_GRADIENT, "x.clone()", "torch.zeros_like(x)"),
        "zeros for a clone",
    ),
    right("tensors-nearest-centroid", NEAREST_CENTROID, "a reader's first try"),
    wrong(
        "tensors-nearest-centroid",
        "percent",
        slip(NEAREST_CENTROID, "mean().item()", "mean().item() * 100"),
        "a percentage",
    ),
    wrong(
        "tensors-nearest-centroid",
        "classes-guessed",
        slip(
            NEAREST_CENTROID, "torch.arange(self.classes,", "torch.arange(labels.max().item() + 1,"
        ),
        "counts the classes in the labels",
    ),
    wrong(
        "tensors-nearest-centroid",
        "same-twice",
        slip(NEAREST_CENTROID, "self.one_hot(self.predict(x))", "self.one_hot(labels)"),
        "the labels twice",
    ),
    wrong(
        "tensors-nearest-centroid",
        "sample-pairs",
        slip(
            NEAREST_CENTROID,
            "self.one_hot(labels).t() @ self.one_hot(self.predict(x))",
            "self.one_hot(labels) @ self.one_hot(self.predict(x)).t()",
        ),
        "transposes the wrong table",
    ),
    wrong(
        "tensors-nearest-centroid",
        "nearest-sample",
        slip(
            NEAREST_CENTROID,
            "pairwise_distances(x, self.centroids)",
            "pairwise_distances(x, self.s)",
            "        self.classes = classes\n",
            "        self.classes = classes\n        self.s = samples\n",
        ),
        "measures to the training samples",
    ),
]
