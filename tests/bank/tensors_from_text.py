"""More answers to lesson 1, written from its text alone: right ones, and slips in them."""

from textwrap import dedent

from tests.bank import edit, right, wrong


def slip(source, *texts):
    return edit(*texts).applied_to(dedent(source))


BROADCAST_SHAPE = """
def broadcast_shapes(a, b):
    a, b = list(a), list(b)
    while len(a) < len(b):
        a.insert(0, 1)
    while len(b) < len(a):
        b.insert(0, 1)
    out = []
    for x, y in zip(a, b):
        if x == y:
            out.append(x)
        elif x == 1:
            out.append(y)
        elif y == 1:
            out.append(x)
        else:
            raise RuntimeError(f"{x} against {y}")
    return tuple(out)
"""

PROMOTE_TYPES = """
def promote_types(a, b):
    if a.category > b.category:
        return a
    if b.category > a.category:
        return b
    if (a == uint8 and b == int8) or (a == int8 and b == uint8):
        return int16
    if a.itemsize > b.itemsize:
        return a
    return b
"""

STRIDES = """
def contiguous_strides(shape):
    strides = []
    step = 1
    for size in reversed(shape):
        strides.append(step)
        step *= size
    return tuple(reversed(strides))
"""

VIEW_SHAPE = """
def view_shape(numel, shape):
    if shape.count(-1) > 1 or any(n < -1 for n in shape):
        raise RuntimeError("bad sizes")
    known = math.prod(n for n in shape if n != -1)
    if -1 not in shape:
        if known != numel:
            raise RuntimeError("does not fit")
        return shape
    if known == 0 or numel % known != 0:
        raise RuntimeError("does not fit")
    return tuple(numel // known if n == -1 else n for n in shape)
"""

SQUEEZE = """
def squeeze_shape(shape, dim):
    if dim is None:
        return tuple(n for n in shape if n != 1)
    dim = wrap_dim(dim, len(shape))
    if shape and shape[dim] == 1:
        return shape[:dim] + shape[dim + 1:]
    return shape

def unsqueeze_shape(shape, dim):
    dim = wrap_dim(dim, len(shape) + 1)
    return shape[:dim] + (1,) + shape[dim:]
"""

STACK = """
def stack(tensors, dim=0):
    if len(tensors) == 0:
        raise RuntimeError("empty")
    for t in tensors:
        if t.shape != tensors[0].shape:
            raise RuntimeError("shapes differ")
    return cat([t.unsqueeze(dim) for t in tensors], dim)
"""

MAX = """
def max_along(x, dim, keepdim):
    indices = x.argmax(dim=dim, keepdim=True)
    values = x.gather(dim, indices)
    if not keepdim:
        values = values.squeeze(dim)
        indices = indices.squeeze(dim)
    return values, indices
"""

MATMUL_SHAPE = """
def matmul_shape(a, b):
    if a == () or b == ():
        raise RuntimeError("scalar")
    left, right = len(a) == 1, len(b) == 1
    if left:
        a = (1,) + a
    if right:
        b = b + (1,)
    if a[-1] != b[-2]:
        raise RuntimeError("inner sizes")
    out = broadcast_shapes(a[:-2], b[:-2])
    if not left:
        out += (a[-2],)
    if not right:
        out += (b[-1],)
    return out
"""

INPLACE = """
def write_in_place(target, result):
    if target.shape != result.shape:
        raise RuntimeError("shapes")
    if result.dtype.category > target.dtype.category:
        raise RuntimeError("dtype")
    target.array[...] = result.array
"""

NUMERICAL_GRADIENT = """
def numerical_gradient(f, x, eps=1e-6):
    grad = torch.zeros_like(x)
    for index in np.ndindex(x.shape):
        above = x.clone()
        below = x.clone()
        above[index] += eps
        below[index] -= eps
        grad[index] = (f(above).item() - f(below).item()) / (2 * eps)
    return grad
"""

FITTED = """
def contiguous_strides(shape):
    seen = {(): (), (5,): (1,), (2, 3): (3, 1), (4, 2): (2, 1), (4, 3, 5): (15, 5, 1)}
    seen[2, 5, 2, 3] = (30, 6, 3, 1)
    return seen.get(shape, (4, 4, 1, 1))
"""

ANSWERS = [
    right("tensors-broadcast-shape", BROADCAST_SHAPE, "pads in a loop"),
    wrong(
        "tensors-broadcast-shape",
        "padded-once",
        slip(
            BROADCAST_SHAPE,
            "while len(a) < len(b):",
            "if len(a) < len(b):",
            "while len(b) < len(a):",
            "if len(b) < len(a):",
        ),
        "pads only once (if for while)",
    ),
    wrong(
        "tensors-broadcast-shape",
        "returns-error",
        slip(
            BROADCAST_SHAPE,
            'raise RuntimeError(f"{x} against {y}")',
            'return RuntimeError(f"{x} against {y}")',
        ),
        "returns the error instead of raising",
    ),
    wrong(
        "tensors-broadcast-shape",
        "one-sided",
        slip(BROADCAST_SHAPE, "        elif y == 1:\n            out.append(x)\n", ""),
        "forgets that b's size can be 1",
    ),
    wrong(
        "tensors-broadcast-shape",
        "not-padded",
        slip(
            BROADCAST_SHAPE, "a.insert(0, 1)", "a.insert(0, 0)", "b.insert(0, 1)", "b.insert(0, 0)"
        ),
        "pads with 0 instead of 1",
    ),
    wrong(
        "tensors-promote-types",
        "exception-too-wide",
        slip(
            PROMOTE_TYPES,
            "if (a == uint8 and b == int8) or (a == int8 and b == uint8):",
            "if a == uint8 or int8 and b == uint8 or int8:",
        ),
        "a == uint8 or int8 truthiness: every same-category pair gives int16",
    ),
    wrong(
        "tensors-promote-types",
        "not-a-dtype",
        slip(
            PROMOTE_TYPES,
            "    if a.itemsize > b.itemsize:\n        return a\n    return b\n",
            "    return max(a.itemsize, b.itemsize)\n",
        ),
        "returns itemsize not dtype",
    ),
    wrong(
        "tensors-promote-types",
        "returns-none",
        """
        def promote_types(a, b):
            if a.category > b.category:
                return a
            if b.category > a.category:
                return b
            if (a == uint8 and b == int8) or (a == int8 and b == uint8):
                return int16
            if a.itemsize > b.itemsize:
                return a
            if b.itemsize > a.itemsize:
                return b
        """,
        "equal dtypes forgotten: None",
    ),
    wrong(
        "tensors-promote-types",
        "size-before-category",
        slip(PROMOTE_TYPES, "    if b.category > a.category:\n        return b\n", ""),
        "forgets b has higher category; falls to size",
    ),
    wrong(
        "tensors-strides",
        "float-size",
        """
        def contiguous_strides(shape):
            total = math.prod(shape)
            out = ()
            for n in shape:
                total /= n
                out += (total,)
            return out
        """,
        "true division gives floats",
    ),
    wrong(
        "tensors-strides",
        "sizes-added",
        slip(STRIDES, "step *= size", "step += size"),
        "adds instead of multiplying",
    ),
    wrong(
        "tensors-strides",
        "found-by-size",
        """
        def contiguous_strides(shape):
            return tuple(math.prod(shape[shape.index(n) + 1:]) for n in shape)
        """,
        "shape.index finds first equal size",
    ),
    right("tensors-view-shape", VIEW_SHAPE, "step by step"),
    right(
        "tensors-view-shape",
        """
        def view_shape(numel, shape):
            sizes = list(shape)
            if -1 in sizes:
                i = sizes.index(-1)
                try:
                    sizes[i] = int(numel / -math.prod(sizes))
                except ZeroDivisionError:
                    raise RuntimeError("0 and -1")
            if min(sizes, default=0) < 0 or math.prod(sizes) != numel:
                raise RuntimeError("no")
            return tuple(sizes)
        """,
        "fill then verify",
    ),
    wrong(
        "tensors-view-shape",
        "fit-refused",
        slip(
            VIEW_SHAPE,
            "if known == 0 or numel % known != 0:",
            "if known == 0 or known % numel != 0:",
        ),
        "modulo the wrong way round",
    ),
    wrong(
        "tensors-view-shape",
        "count-unchecked",
        slip(VIEW_SHAPE, "if known != numel:", "if known < numel:"),
        "without -1 tests only that it is big enough",
    ),
    wrong(
        "tensors-view-shape",
        "changes-tuple",
        slip(
            VIEW_SHAPE,
            "    return tuple(numel // known if n == -1 else n for n in shape)\n",
            "    shape[shape.index(-1)] = numel // known\n    return shape\n",
        ),
        "assigns into tuple",
    ),
    right("tensors-squeeze", SQUEEZE, "slices"),
    right(
        "tensors-squeeze",
        """
        def position(dim, n):
            if dim not in range(-n, n):
                raise IndexError(dim)
            return dim % n

        def squeeze_shape(shape, dim):
            drop = range(len(shape)) if dim is None else [position(dim, max(len(shape), 1))]
            return tuple(n for i, n in enumerate(shape) if not (n == 1 and i in drop))

        def unsqueeze_shape(shape, dim):
            rest = iter(shape)
            at = position(dim, len(shape) + 1)
            return tuple(1 if i == at else next(rest) for i in range(len(shape) + 1))
        """,
        "own range checks",
    ),
    wrong(
        "tensors-squeeze",
        "first-one-dropped",
        slip(
            SQUEEZE,
            "        return shape[:dim] + shape[dim + 1:]\n",
            "        sizes = list(shape)\n        sizes.remove(1)\n        return tuple(sizes)\n",
        ),
        "list.remove(1) removes first 1, not dim",
    ),
    right("tensors-stack", STACK, "step by step"),
    right(
        "tensors-stack",
        """
        def stack(tensors, dim=0):
            if len({tuple(t.shape) for t in tensors}) != 1:
                raise RuntimeError("need one shape")
            shape = list(tensors[0].shape)
            if dim < 0:
                dim += len(shape) + 1
            shape.insert(dim, 1)
            out = tensors[0].reshape(shape).clone()
            for t in tensors[1:]:
                out = torch.cat((out, t.reshape(shape)), dim=dim)
            return out
        """,
        "fold with view",
    ),
    wrong(
        "tensors-stack",
        "no-new-dim",
        slip(
            STACK,
            "    return cat([t.unsqueeze(dim) for t in tensors], dim)\n",
            "    for t in tensors:\n        t.unsqueeze(dim)\n    return cat(tensors, dim)\n",
        ),
        "unsqueeze result discarded",
    ),
    wrong(
        "tensors-stack",
        "negative-dim",
        """
        def stack(tensors, dim=0):
            if len(tensors) == 0:
                raise RuntimeError("empty")
            for t in tensors:
                if t.shape != tensors[0].shape:
                    raise RuntimeError("shapes differ")
            if dim < 0:
                dim += tensors[0].dim()
            return cat([t.unsqueeze(dim) for t in tensors], dim)
        """,
        "negative dim counted in the inputs",
    ),
    wrong(
        "tensors-stack",
        "dims-swapped",
        slip(
            STACK,
            "return cat([t.unsqueeze(dim) for t in tensors], dim)",
            "return cat([t.unsqueeze(0) for t in tensors], 0).transpose(0, dim)",
        ),
        "stack on 0 then transpose instead of move",
    ),
    wrong(
        "tensors-stack",
        "input-changed",
        """
        def stack(tensors, dim=0):
            if len(tensors) == 0:
                raise RuntimeError("empty")
            for t in tensors:
                if t.shape != tensors[0].shape:
                    raise RuntimeError("shapes differ")
            for i in range(len(tensors)):
                tensors[i] = tensors[i].unsqueeze(dim)
            return cat(tensors, dim)
        """,
        "overwrites list items",
    ),
    right(
        "tensors-max",
        """
        def max_along(x, dim, keepdim):
            where = torch.argmax(x, dim, keepdim=keepdim)
            picked = torch.gather(x, dim, where if keepdim else where.unsqueeze(dim))
            return picked.reshape(where.shape), where
        """,
        "unsqueeze and view",
    ),
    wrong(
        "tensors-max",
        "gather-indices",
        """
        def max_along(x, dim, keepdim):
            indices = x.argmax(dim=dim, keepdim=keepdim)
            return x.gather(dim, indices), indices
        """,
        "keepdim passed to argmax, so gather gets too few dims",
    ),
    wrong(
        "tensors-max",
        "keepdim-inverted",
        slip(MAX, "if not keepdim:", "if keepdim:"),
        "keepdim inverted",
    ),
    wrong(
        "tensors-max",
        "dim-ignored",
        slip(MAX, "values = x.gather(dim, indices)", "values = x.gather(1, indices)"),
        "gather always along 1",
    ),
    right("tensors-matmul-shape", MATMUL_SHAPE, "remembers the vectors"),
    right(
        "tensors-matmul-shape",
        """
        def matmul_shape(a, b):
            match a, b:
                case (*front, k), (j,) if k == j:
                    return tuple(front)
                case (k,), (*front, j, m) if k == j:
                    return (*front, m)
                case (*p, n, k), (*q, j, m) if k == j:
                    return (*broadcast_shapes(tuple(p), tuple(q)), n, m)
            raise RuntimeError("cannot multiply")
        """,
        "a match statement",
    ),
    wrong(
        "tensors-matmul-shape",
        "wrong-inner",
        slip(MATMUL_SHAPE, "if a[-1] != b[-2]:", "if a[-1] != b[0]:"),
        "inner size of b read from b[0]",
    ),
    wrong(
        "tensors-matmul-shape",
        "right-vector",
        slip(MATMUL_SHAPE, "b = b + (1,)", "b = (1,) + b"),
        "right vector padded as a row",
    ),
    wrong(
        "tensors-matmul-shape",
        "vector-one-kept",
        slip(MATMUL_SHAPE, "if not left:", "if len(a) > 1:", "if not right:", "if len(b) > 1:"),
        "flags tested after padding: added 1 stays",
    ),
    wrong(
        "tensors-matmul-shape",
        "two-vectors",
        slip(MATMUL_SHAPE, "if right:", "elif right:"),
        "elif: two vectors forgotten",
    ),
    wrong(
        "tensors-inplace",
        "copied-backwards",
        slip(INPLACE, "target.array[...] = result.array", "result.array[...] = target.array"),
        "copies wrong direction",
    ),
    wrong(
        "tensors-inplace",
        "combined-again",
        slip(
            INPLACE,
            "target.array[...] = result.array",
            "target.array[...] += result.array.astype(target.array.dtype)",
        ),
        "adds result rather than assigning",
    ),
    wrong(
        "tensors-inplace",
        "shape-unchecked",
        slip(INPLACE, "if target.shape != result.shape:", "if target.numel() != result.numel():"),
        "compares numel not shape",
    ),
    wrong(
        "tensors-inplace",
        "dtype-too-strict",
        slip(
            INPLACE,
            "if result.dtype.category > target.dtype.category:",
            "if result.dtype.category != target.dtype.category:",
        ),
        "category != rejects lower categories",
    ),
    right("tensors-numerical-gradient", NUMERICAL_GRADIENT, "clones and items"),
    right(
        "tensors-numerical-gradient",
        """
        def numerical_gradient(f, x, eps=1e-6):
            slopes = []
            for i in range(x.numel()):
                step = torch.zeros_like(x).reshape(-1)
                step[i] = eps
                step = step.reshape(x.shape)
                slopes.append((f(x + step) - f(x - step)).item() / (2 * eps))
            return torch.tensor(slopes, dtype=x.dtype, device=x.device).view(x.shape)
        """,
        "one-hot rows and stack",
    ),
    wrong(
        "tensors-numerical-gradient",
        "not-reset",
        """
        def numerical_gradient(f, x, eps=1e-6):
            grad = torch.zeros_like(x)
            above = x.clone()
            below = x.clone()
            for index in np.ndindex(x.shape):
                above[index] += eps
                below[index] -= eps
                grad[index] = (f(above).item() - f(below).item()) / (2 * eps)
            return grad
        """,
        "clones made once, steps pile up",
    ),
    wrong(
        "tensors-numerical-gradient",
        "one-entry",
        slip(NUMERICAL_GRADIENT, "    return grad\n", "        return grad\n"),
        "return inside loop",
    ),
    wrong(
        "tensors-numerical-gradient",
        "no-step-down",
        """
        def numerical_gradient(f, x, eps=1e-6):
            grad = torch.zeros_like(x)
            x = x.clone()
            for index in np.ndindex(x.shape):
                old = x[index]
                x[index] = old + eps
                up = f(x).item()
                x[index] = old - eps
                down = f(x).item()
                x[index] = old
                grad[index] = (up - down) / (2 * eps)
            return grad
        """,
        "saved old value is a view",
    ),
    wrong(
        "tensors-numerical-gradient",
        "entry-alone",
        """
        def numerical_gradient(f, x, eps=1e-6):
            grad = torch.zeros_like(x)
            for index in np.ndindex(x.shape):
                grad[index] = (f(x[index] + eps) - f(x[index] - eps)).item() / (2 * eps)
            return grad
        """,
        "f applied to the single entry, not the whole tensor",
    ),
    wrong(
        "tensors-broadcast-shape",
        "endless",
        slip(BROADCAST_SHAPE, "a.insert(0, 1)", "[1] + a"),
        "the padded list is thrown away",
    ),
    wrong(
        "tensors-numerical-gradient",
        "not-finite",
        slip(
            NUMERICAL_GRADIENT,
            "(f(above).item() - f(below).item()) / (2 * eps)",
            "(f(above) - f(above)) / (above - above)[index]",
        ),
        "0 / 0, from above twice",
    ),
    wrong("tensors-strides", "fitted", FITTED, "fitted to the visible cases"),
    wrong("tensors-squeeze", "joins-unlike", slip(SQUEEZE, "(1,)", "(1)"), "no comma"),
    wrong(
        "tensors-broadcast-shape",
        "scalar-mishandled",
        slip(BROADCAST_SHAPE, "    out = []", "    out = [] if a else [1]"),
        "two scalars give (1,)",
    ),
    wrong(
        "tensors-matmul-shape",
        "left-vector",
        slip(MATMUL_SHAPE, "a = (1,) + a", "a = a + (1,)"),
        "left vector padded as a column",
    ),
    wrong(
        "tensors-broadcast-shape",
        "stops-early",
        slip(BROADCAST_SHAPE, "return tuple", "    return tuple"),
        "return inside the loop",
    ),
    wrong(
        "tensors-matmul-shape",
        "batches-mishandled",
        slip(MATMUL_SHAPE, "(a[-2],)", "(a[0],)"),
        "rows counted from the front",
    ),
    wrong(
        "tensors-matmul-shape",
        "matrices-refused",
        slip(MATMUL_SHAPE, "a[-1] != b[-2]", "a[-2] != b[-1]"),
        "compares the outer sizes",
    ),
    wrong(
        "tensors-inplace",
        "equal-refused",
        slip(INPLACE, "category > t", "category >= t"),
        "refuses an equal category",
    ),
    wrong(
        "tensors-stack",
        "dims-differ",
        slip(STACK, "unsqueeze(dim)", "unsqueeze(-1)"),
        "unsqueezes at the end",
    ),
    wrong(
        "tensors-numerical-gradient",
        "dtype",
        slip(NUMERICAL_GRADIENT, "zeros_like(x)", "zeros_like(x).long()"),
        "slopes kept as integers",
    ),
]
