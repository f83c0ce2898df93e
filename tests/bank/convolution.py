"""Wrong and right answers to the project on convolution."""

from tests.bank import edit, right, wrong


def wrongs(piece_id, *rows):
    return [wrong(piece_id, *row) for row in rows]


COUNT, SLICE = "room // stride + 1", "slice(first, last + 1, stride)"
STOPS = [
    *wrongs(
        "convolution-stops",
        ("moves-counted", edit(COUNT, "room // stride"), "no first stop"),
        ("rounded-up", edit(COUNT, "math.ceil(room / stride) + 1"), "ceil"),
        ("first-stop-divided", edit(COUNT, "(room + 1) // stride"), "the 1 inside"),
        ("stride-ignored", edit(COUNT, "room + 1"), "no stride"),
        ("span-ignored", edit(COUNT, "size // stride"), "no span"),
        ("negative-count", edit("room < 0", "False"), "the formula alone"),
        ("exact-fit", edit("room < 0", "room <= 0"), "an exact fit is refused"),
        (
            "rounded-toward-zero",
            edit("room < 0", "False", COUNT, "max(0, int(room / stride) + 1)"),
            "int",
        ),
        ("float-count", edit(COUNT, "room / stride + 1"), "true division"),
        ("slice-without-end", edit("last + 1", "None"), "to the end"),
        ("last-stop-missed", edit("last + 1", "last"), "ends on the last pixel"),
        ("one-stop-too-many", edit("(stops - 1)", "stops"), "a move for each stop"),
        ("dilation-ignored", edit("cell * dilation", "cell"), "no dilation"),
        (
            "stride-for-dilation",
            edit("first = cell", "stride, dilation = dilation, stride\n    first = cell"),
            "swapped",
        ),
        ("slice-without-step", edit(SLICE, "slice(first, last + 1)"), "no step"),
        ("end-by-dilation", edit("last + 1", "last + dilation"), "ends a cell later"),
        ("end-in-stops", edit("last + 1", "first + stops"), "the end counts stops"),
        ("end-from-zero", edit("last + 1", "stops * stride"), "one end for all cells"),
        ("not-a-slice", edit(SLICE, "range(first, last + 1, stride)"), "a range"),
    ),
    right(
        "convolution-stops",
        """
        def stops_along(size, span, stride):
            return len(range(0, size - span + 1, stride))

        def slice_along(cell, stops, stride, dilation):
            return slice(cell * dilation, cell * dilation + stops * stride, stride)
        """,
        "a range, and a slice that ends a whole move later",
    ),
    right(
        "convolution-stops",
        """
        def stops_along(size, span, stride):
            count = 0
            while count * stride + span <= size:
                count += 1
            return count

        def slice_along(cell, stops, stride, dilation):
            visited = np.arange(stops) * stride + cell * dilation
            return np.s_[visited[0] : visited[-1] + 1 : stride]
        """,
        "by walking",
    ),
]


def patches(*lines):
    head = [
        "image, sizes = x.array, x.array.shape[2:]",
        "ctx.window, ctx.sizes = window, sizes",
        "parts = [image[pixels] for pixels in cell_slices(window, sizes)]",
    ]
    body = "".join(f"        {line}\n" for line in (*head, *lines))
    return f"class Patches(Op):\n    @staticmethod\n    def forward(ctx, x, *, window):\n{body}"


PATCHES = [
    *wrongs(
        "convolution-patches",
        ("cells-misplaced", patches("return x.xp.stack(parts)"), "cells first"),
        ("cells-misplaced", patches("return x.xp.stack(parts, -1)"), "cells last"),
        (
            "reshaped-not-moved",
            patches(
                "n, c, *stops = parts[0].shape",
                "return x.xp.stack(parts).reshape(n, c, -1, *stops)",
            ),
            "stacked first, then reshaped",
        ),
        (
            "cells-by-columns",
            patches(
                "order = np.arange(len(parts)).reshape(window.kernel).T.ravel()",
                "return x.xp.stack([parts[cell] for cell in order], 2)",
            ),
            "column by column",
        ),
        (
            "one-cell-only",
            edit("empty", "zeros", "        return patches", "            return patches"),
            "returns inside the loop",
        ),
        ("cells-miscounted", edit("math.prod(", "sum("), "adds the kernel's sizes"),
        ("index-in-an-index", edit("image[pixels]", "image[:, :, pixels]"), "a nested index"),
        ("tensor-returned", edit("return patches", "return wrap(patches)"), "a tensor"),
        ("dtype", edit("shape, image.dtype", "shape"), "always float64"),
        (
            "pictures-only",
            patches("height, width = sizes", "return x.xp.stack(parts, 2)"),
            "unpacks two sizes",
        ),
    ),
    right("convolution-patches", patches("return x.xp.stack(parts, axis=2)"), "stacked"),
    right(
        "convolution-patches",
        patches("return torch.cat([wrap(part).unsqueeze(2) for part in parts], 2).array"),
        "joined as tensors",
    ),
]

TO_IMAGE = "AddPatches.apply(grad, window=ctx.window, sizes=ctx.sizes)"
TO_PATCHES = "Patches.apply(grad, window=ctx.window)"
ADD_PATCHES = [
    *wrongs(
        "convolution-add-patches",
        ("overwritten", edit("+=", "="), "assigns"),
        (
            "averaged",
            edit(
                "return image",
                "counts = patches.xp.zeros_like(image)\n"
                "        for pixels in cell_slices(window, sizes):\n"
                "            counts[pixels] += 1\n"
                "        return image / patches.xp.maximum(counts, 1)",
            ),
            "rebuilds the image",
        ),
        ("first-cell-only", edit("        return image", "            return image"), "one turn"),
        ("not-from-zero", edit("xp.zeros", "xp.empty"), "starts from old memory"),
        ("gradient-not-moved", edit(TO_IMAGE, "grad.sum(2)"), "sums over the cells"),
        ("gradient-not-moved", edit(TO_PATCHES, "grad"), "passes the image on"),
        (
            "option-without-name",
            edit(TO_IMAGE, "AddPatches.apply(grad, ctx.window, ctx.sizes)"),
            "options by position",
        ),
        (
            "graph-cut",
            edit(TO_PATCHES, "wrap(Patches.forward(ctx, grad, window=ctx.window))"),
            "calls forward",
        ),
        ("dtype", edit(", patches.array.dtype)", ")"), "always float64"),
    ),
    right("convolution-add-patches", edit("if overlaps:", "if True:"), "always adds"),
    right(
        "convolution-add-patches",
        """
        class AddPatches(Op):
            @staticmethod
            def forward(ctx, patches, *, window, sizes):
                ctx.window = window
                total = 0
                for part, pixels in zip(patches.array.swapaxes(0, 2), cell_slices(window, sizes)):
                    layer = patches.new_zeros(patches.shape[:2] + sizes).array
                    layer[pixels] = part.swapaxes(0, 1)
                    total = total + layer
                return total

            @staticmethod
            def backward(ctx, grad):
                return torch.stack([grad[at] for at in cell_slices(ctx.window, grad.shape[2:])], 2)

        class Patches(Op):
            @staticmethod
            def backward(ctx, grad):
                return AddPatches.apply(grad, sizes=ctx.sizes, window=ctx.window)
        """,
        "one layer a cell, and a rule that indexes",
    ),
]


def convolve(*lines):
    head = ["patches = Patches.apply(images, window=window)", "n, c, k, *stops = patches.shape"]
    body = "".join(f"    {line}\n" for line in (*head, "o = len(weight)", *lines))
    return f"def convolve(images, weight, window, groups):\n{body}"


CONVOLVE = [
    *wrongs(
        "convolution-convolve",
        (
            "groups-before-images",
            edit(
                "view(batch, groups, filters.shape[2], math.prod(stops))",
                "view(groups, batch, filters.shape[2], -1).transpose(0, 1)",
            ),
            "groups first",
        ),
        ("filter-flipped", edit("weight.reshape", "weight.flatten(2).flip(2).reshape"), "flipped"),
        (
            "orders-differ",
            edit("patches.view", "patches.transpose(1, 2).reshape"),
            "cells before channels",
        ),
        (
            "patches-reshaped",
            convolve(
                "rows = patches.reshape(n, -1, c * k)",
                "return (rows @ weight.reshape(o, -1).T).mT.reshape(n, o, *stops)",
            ),
            "rows by reshaping",
        ),
        (
            "result-reshaped",
            edit("(filters @ columns).view", "(columns.mT @ filters.mT).reshape"),
            "not transposed back",
        ),
        ("stops-left-flat", edit("len(weight), *stops", "len(weight), -1"), "flat"),
        ("averaged", edit("@ columns)", "@ columns / filters.shape[2])"), "a mean"),
        (
            "groups-ignored",
            convolve(
                "product = weight.reshape(o, -1) @ patches.reshape(n, c * k, -1)",
                "return product.reshape(n, o, *stops)",
            ),
            "one group only",
        ),
        (
            "groups-interleaved",
            edit(
                "reshape(groups, len(weight) // groups, -1)",
                "reshape(len(weight) // groups, groups, -1).transpose(0, 1)",
                "(filters @ columns).view",
                "(filters @ columns).transpose(1, 2).reshape",
            ),
            "the groups take turns",
        ),
        ("view-of-weight", edit("weight.reshape", "weight.view"), "view"),
        (
            "pictures-only",
            edit("*stops = patches.shape", "h, w = patches.shape\n    stops = h, w"),
            "unpacks two sizes",
        ),
        ("option-without-name", edit("window=window", "window"), "the window by position"),
        (
            "graph-cut",
            edit("(filters @ columns)", "torch.tensor(filters.array @ columns.array)"),
            "raw arrays",
        ),
    ),
    right(
        "convolution-convolve",
        convolve(
            "parts = [",
            "    filters.flatten(1) @ part.flatten(3).flatten(1, 2)",
            "    for filters, part in zip(weight.chunk(groups), patches.chunk(groups, 1))",
            "]",
            "return torch.cat(parts, 1).reshape(n, o, *stops)",
        ),
        "a loop over the groups",
    ),
    right(
        "convolution-convolve",
        convolve(
            "size = c // groups * k",
            "filters = weight.reshape(groups, -1, size, 1)",
            "products = patches.reshape(n, groups, 1, size, -1) * filters",
            "return products.sum(3).reshape(n, o, *stops)",
        ),
        "by broadcasting",
    ),
]


def pool(*backward, forward="ctx.save_for_backward(cells); return cells.array.max(0)"):
    body = "".join(f"        {line}\n" for line in ("(cells,) = ctx.saved_tensors", *backward))
    return (
        f"class LargestCell(Op):\n    @staticmethod\n    def forward(ctx, cells):\n"
        f"        {forward}\n\n    @staticmethod\n    def backward(ctx, grad):\n{body}"
    )


LARGEST, TIED = "return cells.array.max(axis=0)", "tied = cells == cells.amax(0)"
BY_NUMBER = "return torch.stack([grad * (best == cell) for cell in range(len(cells))])"
MAX_POOL = [
    *wrongs(
        "convolution-max-pool",
        ("wrong-dimension", edit(LARGEST, "return cells.array.max(-1)"), "the last dimension"),
        ("dimension-kept", edit(LARGEST, "return cells.array.max(0, keepdims=True)"), "keepdims"),
        ("maximum-from-zero", edit(LARGEST, "return cells.array.max(0, initial=0)"), "from 0"),
        ("tensor-returned", edit(LARGEST, "return cells.amax(0)"), "a tensor"),
        ("every-cell", pool("return grad.expand(cells.shape) / len(cells)"), "as for a mean"),
        ("value-for-slope", pool(TIED, "return grad * cells * tied"), "times the value"),
        ("one-winner-in-all", pool("return grad * (cells == cells.max())"), "one maximum"),
        ("shape-of-grad", pool("return grad"), "passes it on"),
        ("tie-to-all", pool(TIED, "return grad * tied"), "a plain comparison"),
        ("tie-shared", pool(TIED, "return grad * tied / tied.sum(0)"), "splits it"),
        (
            "tie-to-last",
            pool("best = len(cells) - 1 - cells.flip(0).argmax(0)", BY_NUMBER),
            "the last wins",
        ),
        (
            "maximum-from-infinity",
            edit(LARGEST, "return cells.array.max(0, initial=-math.inf)"),
            "starts from minus infinity",
        ),
        ("result-saved", edit(LARGEST, f"ctx.save_result(); {LARGEST}"), "saves its result"),
        ("graph-cut", edit("grad.contiguous()", "wrap(grad.array)"), "raw arrays"),
    ),
    right("convolution-max-pool", pool("best = cells.argmax(0)", BY_NUMBER), "argmax and stack"),
    right(
        "convolution-max-pool",
        pool(
            "numbers = torch.arange(len(cells), device=grad.device).view(-1, *[1] * grad.ndim)",
            "return grad * (numbers == wrap(ctx.best))",
            forward="ctx.save_for_backward(cells); ctx.best = cells.array.argmax(0); " + LARGEST,
        ),
        "the winners are found in forward",
    ),
    right(
        "convolution-max-pool",
        pool(TIED, "return grad * (tied & (tied.cumsum(0) == 1))"),
        "a running count of the tied cells",
    ),
]

ANSWERS = [*STOPS, *PATCHES, *ADD_PATCHES, *CONVOLVE, *MAX_POOL]
