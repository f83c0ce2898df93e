"""Wrong and right answers to the exercises of lesson 1."""

from tests.bank import edit, tensors_first_tries, tensors_from_text, tensors_programs, tensors_slips
from tests.bank.tensors_programs import answers_to

bad, good = answers_to("broadcast-shape")
BROADCAST = [
    bad(
        "left-aligned",
        edit(
            "(1,) * (len(b) - len(a)) + a",
            "a + (1,) * (len(b) - len(a))",
            "(1,) * (len(a) - len(b)) + b",
            "b + (1,) * (len(a) - len(b))",
        ),
        "pads at the right",
    ),
    bad(
        "larger-wins",
        edit("size_b if size_a == 1 else size_a", "max(size_a, size_b)"),
        "takes the maximum",
    ),
    bad("one-sided", edit("1 not in (size_a, size_b)", "size_b != 1"), "only b stretches"),
    bad("not-padded", edit("zip(padded_a, padded_b,", "zip(a, b,"), "does not pad"),
    bad("not-a-tuple", edit("tuple(shape)", "shape"), "returns the list"),
    bad("reversed", edit("shape.append(", "shape.insert(0, "), "builds it backwards"),
    bad("wrong-error", edit("raise RuntimeError", "raise ValueError"), "NumPy's error type"),
    bad("no-error", edit("size_a != size_b and", "False and"), "never refuses"),
    bad(
        "forbidden",
        "def broadcast_shapes(a, b):\n    return np.broadcast_shapes(a, b)",
        "asks NumPy",
    ),
    bad("whole-shape", "def broadcast_shapes(a, b):\n    return max(a, b)", "the larger tuple"),
    bad("whole-shape", "def broadcast_shapes(a, b):\n    return max(a, b, key=len)", "the longer"),
    bad("left-aligned", "def broadcast_shapes(a, b):\n    return [*map(max, a, b)]", "a list"),
    bad(
        "extra-dropped",
        """
        def broadcast_shapes(a, b):
            sizes = []
            for x, y in zip(reversed(a), reversed(b)):
                if x != y and x != 1 and y != 1:
                    raise RuntimeError("no")
                sizes.append(y if x == 1 else x)
            return tuple(reversed(sizes))
        """,
        "zip stops early",
    ),
    good(
        """
        def broadcast_shapes(a, b):
            if not a or not b:
                return a or b
            sizes = {a[-1], b[-1]} - {1}
            if len(sizes) > 1:
                raise RuntimeError("no fit")
            return broadcast_shapes(a[:-1], b[:-1]) + (sizes.pop() if sizes else 1,)
        """,
        "recursive",
    ),
    good(
        """
        from itertools import zip_longest

        def broadcast_shapes(a, b):
            out = ()
            for x, y in zip_longest(a[::-1], b[::-1], fillvalue=1):
                if x == 1:
                    out = (y,) + out
                elif y == 1 or x == y:
                    out = (x,) + out
                else:
                    raise RuntimeError
            return out
        """,
        "from the right",
    ),
]

bad, good = answers_to("promote-types")
KEY = "(each.category, each.itemsize)"
PROMOTE = [
    bad("size-before-category", edit(KEY, "(each.itemsize, each.category)"), "size first"),
    bad("size-before-category", edit(KEY, "each.itemsize"), "size alone"),
    bad("size-ignored", edit(KEY, "each.category"), "category alone"),
    bad("lower-category", edit(KEY, "(-each.category, each.itemsize)"), "comparison turned round"),
    bad(
        "signed-and-unsigned",
        edit("{a, b} == {uint8, int8}", "(a, b) == (uint8, int8)"),
        "one order only",
    ),
    bad(
        "exception-too-wide",
        edit("{a, b} == {uint8, int8}", "{a, b} <= {uint8, int8}"),
        "any two bytes",
    ),
    bad(
        "float-widened",
        edit(
            "    return max(",
            "    if {a, b} == {int64, float32}:\n        return float64\n    return max(",
        ),
        "as NumPy does",
    ),
    bad(
        "forbidden",
        "def promote_types(a, b):\n    return BY_NUMPY[np.result_type(a.numpy, b.numpy)]",
        "asks NumPy",
    ),
    good(
        """
        def promote_types(a, b):
            if a.category > b.category:
                return a
            if b.category > a.category:
                return b
            if (a == uint8 and b == int8) or (a == int8 and b == uint8):
                return int16
            return a if a.itemsize >= b.itemsize else b
        """,
        "a chain of ifs",
    ),
    good(
        """
        def promote_types(a, b):
            order = [torch.bool, uint8, int8, int16, int32, int64, float16, float32, float64]
            low, high = sorted([order.index(a), order.index(b)])
            return torch.int16 if (low, high) == (1, 2) else order[high]
        """,
        "a ranking",
    ),
]

bad, good = answers_to("strides")
STRIDES = [
    bad(
        "column-major",
        edit("reversed(shape)", "shape", "reversed(strides)", "strides"),
        "from the left",
    ),
    bad("reversed", edit("reversed(strides)", "strides"), "not turned round"),
    bad("own-size", edit("append(step)", "append(step * size)"), "multiplies too soon"),
    bad("next-size-only", edit("step *= size", "step = size"), "no running product"),
    bad("factor", edit("step = 1", "step = 4"), "in bytes"),
    bad(
        "float-size",
        """
        def contiguous_strides(shape):
            return tuple(np.prod(shape[i + 1 :]) for i in range(len(shape)))
        """,
        "np.prod of nothing",
    ),
    bad(
        "forbidden",
        "def contiguous_strides(shape):\n    return np.empty(shape, np.uint8).strides",
        "asks NumPy",
    ),
    bad(
        "scalar-stride",
        """
        def contiguous_strides(shape):
            strides = [1]
            for size in shape[:0:-1]:
                strides.insert(0, strides[0] * size)
            return tuple(strides)
        """,
        "starts from [1]",
    ),
    good(
        """
        def contiguous_strides(shape):
            return tuple(math.prod(shape[i + 1 :]) for i in range(len(shape)))
        """,
        "a product for each",
    ),
    good(
        """
        def contiguous_strides(shape):
            left, strides = int(np.prod(shape)), ()
            for size in shape:
                left //= size
                strides += (left,)
            return strides
        """,
        "dividing from the left",
    ),
]

bad, good = answers_to("view-shape")
VIEW = [
    bad("float-size", edit("numel // known", "numel / known"), "true division"),
    bad(
        "minus-one-counted",
        edit("size for size in shape if size != -1", "shape"),
        "-1 in the product",
    ),
    bad("remainder-ignored", edit(" or numel % known != 0", ""), "no test of the remainder"),
    bad("count-unchecked", edit(" and known == numel", ""), "trusts a full shape"),
    bad("two-unknowns", edit("shape.count(-1) > 1 or ", ""), "allows two"),
    bad("negative-size", edit(" or any(size < -1 for size in shape)", ""), "allows -2"),
    bad("divides-by-zero", edit(" or known == 0", ""), "no test for 0"),
    bad("zero-refused", edit("size < -1 for", "size < -1 or size == 0 for"), "refuses every 0"),
    bad("not-replaced", edit("numel // known if size == -1 else size", "size"), "keeps the -1"),
    good(
        """
        def view_shape(numel, shape):
            sizes = list(shape)
            if -1 in sizes:
                place = sizes.index(-1)
                sizes[place] = 1
                if math.prod(sizes) == 0:
                    raise RuntimeError("could be anything")
                sizes[place] = numel // math.prod(sizes)
            if min(sizes, default=0) < 0 or math.prod(sizes) != numel:
                raise RuntimeError("does not fit")
            return tuple(sizes)
        """,
        "fills in, then checks",
    ),
    good(
        """
        def view_shape(numel, shape):
            product, unknown = 1, None
            for i, size in enumerate(shape):
                if size >= 0:
                    product *= size
                elif size == -1 and unknown is None:
                    unknown = i
                else:
                    raise RuntimeError("bad size")
            if unknown is None:
                if product != numel:
                    raise RuntimeError("bad count")
                return shape
            if not product or numel % product:
                raise RuntimeError("bad count")
            return shape[:unknown] + (int(numel / product),) + shape[unknown + 1 :]
        """,
        "one loop",
    ),
]

bad, good = answers_to("squeeze")
SQUEEZE = [
    bad("zero-is-none", edit("if dim is None", "if not dim"), "0 is false"),
    bad("dim-ignored", edit("position != dim or ", ""), "drops every 1"),
    bad("always-drops", edit(" or size != 1", ""), "ignores the size"),
    bad("zero-dropped", edit("in shape if size != 1", "in shape if size > 1"), "drops 0 too"),
    bad(
        "negative-dim",
        edit("dim = wrap_dim(dim, len(shape))", "wrap_dim(dim, len(shape))"),
        "result of wrap_dim unused",
    ),
    bad("old-length", edit("len(shape) + 1", "len(shape)"), "wraps in the old shape"),
    bad("size-replaced", edit("shape[dim:]", "shape[dim + 1 :]"), "overwrites a size"),
    bad(
        "inserted-after",
        edit("shape[:dim], shape[dim:]", "shape[: dim + 1], shape[dim + 1 :]"),
        "one late",
    ),
    bad(
        "range-unchecked",
        edit("wrap_dim(dim, len(shape) + 1)", "dim % (len(shape) + 1)"),
        "wraps for ever",
    ),
    bad(
        "scalar-indexed",
        edit(
            "    return tuple(size for position",
            "    if shape[dim] != 1:\n        return shape\n    return tuple(size for position",
        ),
        "looks into ()",
    ),
    good(
        """
        def squeeze_shape(shape, dim):
            sizes = list(shape)
            if dim is None:
                while 1 in sizes:
                    sizes.remove(1)
            else:
                dim = wrap_dim(dim, len(sizes))
                if sizes and sizes[dim] == 1:
                    del sizes[dim]
            return tuple(sizes)

        def unsqueeze_shape(shape, dim):
            sizes = list(shape)
            sizes.insert(wrap_dim(dim, len(sizes) + 1), 1)
            return tuple(sizes)
        """,
        "with lists",
    ),
    good(
        """
        def squeeze_shape(shape, dim):
            if dim is None:
                return tuple(filter(lambda size: size != 1, shape))
            dim = range(max(len(shape), 1))[dim]
            return shape[:dim] + shape[dim + 1 :] if shape[dim : dim + 1] == (1,) else shape

        def unsqueeze_shape(shape, dim):
            if not -len(shape) - 1 <= dim <= len(shape):
                raise IndexError(dim)
            if dim < 0:
                dim += len(shape) + 1
            return shape[:dim] + (1,) + shape[dim:]
        """,
        "without wrap_dim",
    ),
]

bad, good = answers_to("stack")
JOIN = "cat([x.unsqueeze(dim) for x in tensors], dim)"
STACK = [
    bad("no-new-dim", edit("x.unsqueeze(dim)", "x"), "only cat"),
    bad("dim-ignored", edit(JOIN, "cat([x.unsqueeze(0) for x in tensors])"), "always in front"),
    bad("dims-differ", edit("unsqueeze(dim)", "unsqueeze(0)"), "unsqueezes in front"),
    bad("dims-differ", edit("tensors], dim)", "tensors])"), "joins in front"),
    bad(
        "reshaped",
        edit(JOIN, f"cat([x[None] for x in tensors]).view({JOIN}.shape)"),
        "views into shape",
    ),
    bad("shapes-unchecked", edit("!= 1", "== 0"), "leaves the shapes to cat"),
    bad("empty-list", edit("!= 1", "> 1"), "leaves the empty list to cat"),
    bad(
        "graph-cut",
        edit(
            JOIN,
            "torch.tensor(np.concatenate([np.expand_dims(x.array, dim) for x in tensors], dim))",
        ),
        "on raw arrays",
    ),
    bad(
        "forbidden",
        edit(JOIN, "torch.tensor(np.stack([x.array for x in tensors], dim))"),
        "asks NumPy",
    ),
    good(
        """
        def stack(tensors, dim=0):
            if len({x.size() for x in tensors}) != 1:
                raise RuntimeError("nothing to stack, or shapes differ")
            result = tensors[0].unsqueeze(dim)
            for x in tensors[1:]:
                result = torch.cat([result, x.unsqueeze(dim)], dim=dim)
            return result
        """,
        "one at a time",
    ),
    good(
        """
        def stack(tensors, dim=0):
            if not tensors or any(x.shape != tensors[0].shape for x in tensors):
                raise RuntimeError("shapes differ")
            pile = cat([x[None] for x in tensors])
            order = list(range(1, pile.dim()))
            order.insert(wrap_dim(dim, pile.dim()), 0)
            return pile.permute(order)
        """,
        "in front, then permuted",
    ),
]

bad, good = answers_to("max")
MAX = [
    bad(
        "pair-swapped",
        edit(
            "values, indices\n",
            "indices, values\n",
            "values.squeeze(dim), indices.squeeze(dim)",
            "indices.squeeze(dim), values.squeeze(dim)",
        ),
        "indices first",
    ),
    bad("over-squeezed", edit("squeeze(dim)", "squeeze()"), "squeezes everything"),
    bad("dim-kept", edit(".squeeze(dim)", ""), "never squeezes"),
    bad("keepdim-ignored", edit("if keepdim:", "if False:"), "always squeezes"),
    bad("smallest", edit("x.argmax", "x.argmin"), "argmin"),
    bad(
        "last-tie",
        edit(
            "x.argmax(dim, keepdim=True)", "x.size(dim) - 1 - x.flip(dim).argmax(dim, keepdim=True)"
        ),
        "the last of a tie",
    ),
    bad(
        "graph-cut",
        edit("x.gather(dim, indices)", "torch.tensor(x.array.max(dim, keepdims=True))"),
        "on raw arrays",
    ),
    bad("shapes-unequal", edit("indices.squeeze(dim)", "indices"), "squeezes only the values"),
    bad("forbidden", edit("x.gather(dim, indices)", "x.amax(dim, keepdim=True)"), "amax"),
    good(
        """
        def max_along(x, dim, keepdim):
            where = argmax(x, dim)
            best = torch.gather(x, dim, where.unsqueeze(dim))
            if not keepdim:
                return best.squeeze(dim), where
            return best, where.unsqueeze(dim)
        """,
        "unsqueezes the indices",
    ),
    good(
        """
        def max_along(x, dim, keepdim):
            rows = x.unbind(dim)
            best, where = rows[0], torch.zeros_like(rows[0]).long()
            for i, row in enumerate(rows):
                where = torch.where(row > best, i, where)
                best = torch.where(row > best, row, best)
            return (best.unsqueeze(dim), where.unsqueeze(dim)) if keepdim else (best, where)
        """,
        "a running best",
    ),
]

bad, good = answers_to("matmul-shape")
BATCH = "broadcast_shapes(a[:-2], b[:-2])"
MATMUL = [
    bad(
        "vector-one-kept",
        edit("a[-2:-1]", "a[-2:-1] or (1,)", "else ()", "else (1,)"),
        "keeps the added 1",
    ),
    bad(
        "assumes-matrices", edit("b[-2] if len(b) > 1 else b[0]", "b[-2]"), "no vector on the right"
    ),
    bad("batches-lost", edit(f"{BATCH} + ", ""), "only the matrices"),
    bad("batches-not-broadcast", edit(BATCH, "a[:-2]"), "the batch of a"),
    bad("batches-not-broadcast", edit(BATCH, "max(a, b, key=len)[:-2]"), "the longer batch"),
    bad(
        "inner-unchecked",
        edit("a[-1] != inner", "a[-1] != inner and 1 not in (a[-1], inner)"),
        "inner sizes broadcast",
    ),
    bad("scalar-unchecked", edit("not a or not b", "False"), "no test for scalars"),
    bad(
        "ones-dropped",
        edit(f"{BATCH} + rows + columns", f"squeeze_shape({BATCH} + rows + columns, None)"),
        "squeezes every 1",
    ),
    good(
        """
        def matmul_shape(a, b):
            if len(a) == 0 or len(b) == 0:
                raise RuntimeError("scalar")
            *left, n, k = (1, *a) if len(a) == 1 else a
            *right, inner, m = (*b, 1) if len(b) == 1 else b
            if k != inner:
                raise RuntimeError("inner sizes")
            shape = list(broadcast_shapes(tuple(left), tuple(right)))
            if len(a) > 1:
                shape.append(n)
            if len(b) > 1:
                shape.append(m)
            return tuple(shape)
        """,
        "pads the vectors",
    ),
    good(
        """
        def matmul_shape(a, b):
            if () in (a, b):
                raise RuntimeError("scalar")
            if len(b) == 1:
                return matmul_shape(a, b + (1,))[:-1]
            if len(a) == 1:
                return squeeze_shape(matmul_shape((1,) + a, b), -2)
            if a[-1] != b[-2]:
                raise RuntimeError("inner sizes")
            return broadcast_shapes(a[:-2], b[:-2]) + (a[-2], b[-1])
        """,
        "recursive",
    ),
]

bad, good = answers_to("inplace")
WRITE = "target.array[...] = result.array"
INPLACE = [
    bad("not-written", edit(WRITE, "target = result"), "rebinds the name"),
    bad(
        "array-replaced",
        edit(WRITE, "target.array = result.array.astype(target.array.dtype)"),
        "a new array",
    ),
    bad("array-replaced", edit(WRITE, "target.array = result.array"), "the result's array"),
    bad("scalar-sliced", edit("[...]", "[:]"), "a slice"),
    bad(
        "writes-to-copy",
        edit(WRITE, "target.array.reshape(-1)[:] = result.array.reshape(-1)"),
        "flattens",
    ),
    bad(
        "dtype-too-strict",
        edit("result.dtype.category > target.dtype.category", "result.dtype != target.dtype"),
        "wants one dtype",
    ),
    bad(
        "shape-unchecked",
        edit("result.shape != target.shape", "result.numel() > target.numel()"),
        "counts entries",
    ),
    bad(
        "category-unchecked",
        edit("result.dtype.category > target.dtype.category", "False"),
        "no dtype test",
    ),
    bad(
        "checked-too-late",
        edit("    if result.dtype.category", f"    {WRITE}\n    if result.dtype.category"),
        "writes first",
    ),
    bad("forbidden", edit(WRITE, "target.copy_(result)"), "copy_"),
    good(
        """
        def write_in_place(target, result):
            fits = target.size() == result.size() and result.dtype.category <= target.dtype.category
            if not fits:
                raise RuntimeError("does not fit")
            np.copyto(target.array, result.array, casting="unsafe")
        """,
        "copyto",
    ),
    good(
        """
        def write_in_place(target, result):
            if tuple(target.shape) != tuple(result.shape):
                raise RuntimeError("shape")
            if rank(result) > rank(target):
                raise RuntimeError("dtype")
            for index in np.ndindex(target.shape):
                target.array[index] = result.to(target.dtype).array[index]
            return target

        def rank(x):
            return 2 if x.dtype.is_floating_point else int(x.dtype is not torch.bool)
        """,
        "entry by entry",
    ),
]

bad, good = answers_to("numerical-gradient")
NUMERICAL = [
    bad(
        "one-sided",
        edit("f(x - step).item()) / (2 * eps)", "f(x).item()) / eps"),
        "forward differences",
    ),
    bad("distance", edit("/ (2 * eps)\n    return", "/ eps\n    return"), "divides by eps"),
    bad("precedence", edit("/ (2 * eps)\n    return", "/ 2 * eps\n    return"), "no brackets"),
    bad("all-at-once", edit("step[index] = eps", "step += eps"), "moves everything"),
    bad(
        "eps-ignored",
        edit("    gradient = zeros_like(x)", "    gradient, eps = zeros_like(x), 1e-6"),
        "its own step",
    ),
    bad(
        "sign",
        edit("f(x + step).item() - f(x - step).item()", "f(x - step).item() - f(x + step).item()"),
        "below minus above",
    ),
    bad(
        "dtype",
        edit("gradient = zeros_like(x)", "gradient = torch.zeros(x.shape)"),
        "always float32",
    ),
    bad(
        "not-reset",
        """
        def numerical_gradient(f, x, eps=1e-6):
            gradient, x = zeros_like(x), x.clone()
            for index in np.ndindex(x.shape):
                x[index] += eps
                above = f(x).item()
                x[index] -= 2 * eps
                gradient[index] = (above - f(x).item()) / (2 * eps)
            return gradient
        """,
        "never moves back",
    ),
    bad(
        "same-point",
        """
        def numerical_gradient(f, x, eps=1e-6):
            gradient = zeros_like(x)
            for index in np.ndindex(x.shape):
                above = below = x
                above[index] += eps
                below[index] -= eps
                gradient[index] = (f(above) - f(below)) / (2 * eps)
            return gradient
        """,
        "no copies",
    ),
    bad(
        "not-exactly-restored",
        """
        def numerical_gradient(f, x, eps=1e-6):
            gradient = zeros_like(x)
            for index in np.ndindex(x.shape):
                x[index] += eps
                above = f(x).item()
                x[index] -= 2 * eps
                gradient[index] = (above - f(x).item()) / (2 * eps)
                x[index] += eps
            return gradient
        """,
        "moves back with rounding",
    ),
    good(
        """
        def numerical_gradient(f, x, eps=1e-6):
            gradient = torch.zeros_like(x)
            for index in np.ndindex(*x.shape):
                above, below = x.clone(), x.clone()
                above[index] += eps
                below[index] -= eps
                gradient[index] = (f(above) - f(below)) / (2 * eps)
            return gradient
        """,
        "two clones",
    ),
    good(
        """
        def numerical_gradient(f, x, eps=1e-6):
            flat, slopes = x.clone().view(-1), []
            for i in range(x.numel()):
                old = flat[i].item()
                flat[i] = old + eps
                high = f(flat.view(x.shape)).item()
                flat[i] = old - eps
                slopes.append(0.5 * (high - f(flat.view(x.shape)).item()) / eps)
                flat[i] = old
            return torch.tensor(slopes, dtype=x.dtype, device=x.device).view(x.shape)
        """,
        "flat, and restored",
    ),
]

ANSWERS = [
    *BROADCAST,
    *PROMOTE,
    *STRIDES,
    *VIEW,
    *SQUEEZE,
    *STACK,
    *MAX,
    *MATMUL,
    *INPLACE,
    *NUMERICAL,
    *tensors_first_tries.ANSWERS,
    *tensors_from_text.ANSWERS,
    *tensors_programs.ANSWERS,
    *tensors_slips.ANSWERS,
]
