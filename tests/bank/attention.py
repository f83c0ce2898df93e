"""Wrong and right answers to the project on attention."""

from tests.bank import edit, right, wrong


def answers_to(name, wrongs, rights):
    piece = f"attention-{name}"
    return [*(wrong(piece, *each) for each in wrongs), *(right(piece, *each) for each in rights)]


CHOICE = "where(is_padding, vectors.detach(), vectors)"
ONE_HOT = """
def look_up(ids, table, padding_idx):
    rows = torch.arange(len(table), device=table.device)
    if padding_idx is not None:
        table = torch.stack([r.detach() if i == padding_idx else r for i, r in enumerate(table)])
    return (ids.unsqueeze(-1) == rows).to(table.dtype) @ table
"""
EMBEDDING = answers_to(
    "embedding",
    [
        ("ids-flattened", edit("table[ids]", "table.index_select(0, ids.flatten())"), "flat ids"),
        ("columns", edit("table[ids]", "table.t()[ids]"), "columns"),
        ("padding-zeroed", edit(CHOICE, "vectors * ~is_padding"), "multiplies by the mask"),
        (
            "dtype",
            edit(CHOICE, "vectors * (~is_padding).double() + vectors.detach() * is_padding"),
            "a mask in float64",
        ),
        ("padding-trained", edit(CHOICE, "vectors"), "ignores the padding"),
        ("zero-as-none", edit("padding_idx is None", "not padding_idx"), "tests the truth"),
        ("only-padding-trained", edit("ids == padding_idx", "ids != padding_idx"), "inverted"),
        ("mask-shape", edit(".unsqueeze(-1)", ""), "no last dimension"),
        ("graph-cut", edit("table[ids]", "table.detach()[ids]"), "detaches everything"),
        ("cpu-tensor", ONE_HOT.replace(", device=table.device", ""), "counts on the CPU"),
    ],
    [
        (ONE_HOT, "a product with one-hot rows"),
        (edit(CHOICE, "vectors * ~is_padding + (vectors * is_padding).detach()"), "arithmetic"),
    ],
)

SCORES, ROOT = "(query * scale) @ key.mT", "1 / math.sqrt(query.size(-1))"
BY_HAND = """
def attention_weights(query, key, mask=None, scale=None):
    dots = (query.unsqueeze(-2) * key.unsqueeze(-3)).sum(-1)
    dots = dots / key.shape[-1] ** 0.5 if scale is None else dots * scale
    if mask is not None:
        dots += mask
    powers = (dots - dots.max(-1, keepdim=True).values).exp()
    return powers / powers.sum(-1, keepdim=True)
"""
WEIGHTS = answers_to(
    "weights",
    [
        ("not-scaled", edit("(query * scale)", "query"), "no scale"),
        ("no-square-root", edit(ROOT, "1 / query.size(-1)"), "divides by d"),
        ("times-root", edit("1 / math", "math"), "multiplies by the root"),
        ("length-for-width", edit("query.size(-1)", "key.size(-2)"), "the number of keys"),
        ("divided-by-scale", edit("1 / math", "math", "query * scale", "query / scale"), "divides"),
        ("scale-ignored", edit("scale is None", "True"), "always the default"),
        ("zero-as-none", edit("scale is None", "not scale"), "tests the scale's truth"),
        ("softmax-over-queries", edit("softmax(-1)", "softmax(-2)"), "down the columns"),
        ("query-key-swapped", edit(SCORES, "(key * scale) @ query.mT"), "keys first"),
        ("scores-returned", edit(".softmax(-1)", ""), "no softmax"),
        ("log-softmax", edit(".softmax", ".log_softmax"), "logarithms"),
        ("mask-ignored", edit("scores = scores + mask", "scores + mask"), "drops the sum"),
        ("no-gradient", edit("scores + mask", "scores + mask.detach()"), "a constant mask"),
        ("mask-scaled", edit("scores + mask", "scores + mask * scale"), "scales last"),
        ("mask-multiplied", edit("scores + mask", "scores * mask"), "a product"),
        (
            "mask-after-softmax",
            edit("scores = scores + mask", "return scores.softmax(-1) + mask"),
            "the mask last",
        ),
        ("matrices-only", edit("key.mT", "key.t()"), "t()"),
        ("matrices-only", edit("softmax(-1)", "softmax(1)"), "dimension 1"),
        ("tensor-as-condition", edit("mask is not None", "mask"), "tests the mask's truth"),
        (
            "input-changed",
            edit(f"scores = {SCORES}", "scores = query.mul_(scale) @ key.mT"),
            "mul_",
        ),
        ("overflow", BY_HAND.replace(" - dots.max(-1, keepdim=True).values", ""), "plain exp"),
    ],
    [
        (BY_HAND, "broadcasting, and its own softmax"),
        (edit(SCORES, 'torch.einsum("...id,...jd->...ij", query, key) * scale'), "einsum"),
    ],
)

FILL = "like.new_zeros(hidden.shape).masked_fill(hidden, -math.inf)"
COMPARED = """
def hiding_mask(hidden, like):
    mask = torch.zeros(hidden.shape, dtype=like.dtype, device=like.device)
    mask[hidden] = float("-inf")
    return mask

def causal_mask(queries, keys, like):
    i = torch.arange(queries, device=like.device).view(-1, 1)
    j = torch.arange(keys, device=like.device)
    return hiding_mask(j > i, like)
"""
LOGARITHMS = """
def hiding_mask(hidden, like):
    return (~hidden).to(like.dtype).log()

def causal_mask(queries, keys, like):
    return like.new_ones(queries, keys).tril().log()
"""
MASKS = answers_to(
    "masks",
    [
        ("mask-inverted", edit("(hidden, -math", "(~hidden, -math"), "True is open"),
        ("zero-times-infinity", edit(FILL, "hidden.to(like.dtype) * -math.inf"), "a product"),
        ("finite-mask", edit("-math.inf", "-1e9"), "a large number"),
        ("plus-infinity", edit("-math.inf", "math.inf"), "no minus"),
        ("open-is-one", edit("new_zeros", "new_ones"), "starts from ones"),
        ("diagonal-hidden", edit("triu(1)", "triu()"), "triu with no offset"),
        ("next-visible", COMPARED.replace("j > i", "j > i + 1"), "one too far"),
        ("past-hidden", COMPARED.replace("j > i", "j < i"), "the other triangle"),
        (
            "mask-sizes",
            edit("((queries, keys)", "((keys, keys)", "triu(1)", "triu(1)[:queries]"),
            "cuts a square",
        ),
        ("mask-sizes", edit("((queries, keys)", "((keys, keys)"), "always square"),
        ("dtype", COMPARED.replace("dtype=like.dtype, ", ""), "always float32"),
        ("cpu-only", COMPARED.replace(", device=like.device", ""), "always on the CPU"),
    ],
    [(COMPARED, "compares positions"), (LOGARITHMS, "the logarithm of ones and zeros")],
)

SPLIT = "x.reshape(*batch, time, heads, features // heads).transpose(-3, -2)"
JOIN = "x.transpose(-3, -2).reshape"
PARTS = """
def split_heads(x, heads):
    return torch.stack(x.chunk(heads, -1), -3)

def join_heads(x):
    return torch.cat(x.unbind(-3), -1)
"""
HEADS = answers_to(
    "heads",
    [
        ("split-by-reshape", edit(SPLIT, "x.reshape(*batch, heads, time, -1)"), "only reshapes"),
        (
            "split-interleaved",
            edit(SPLIT, "x.reshape(*batch, time, -1, heads).movedim(-1, -3)"),
            "heads last",
        ),
        ("heads-after-time", edit("heads).transpose(-3, -2)", "heads)"), "no transpose"),
        ("view-after-transpose", edit(SPLIT, "x.view(-1, features)" + SPLIT[1:]), "a view of x"),
        ("join-by-reshape", edit(JOIN, "x.reshape"), "joins with a reshape"),
        ("join-interleaved", edit(JOIN, "x.movedim(-3, -1).reshape"), "joins with heads last"),
        ("view-after-transpose", edit(JOIN, "x.transpose(-3, -2).view"), "view"),
        ("one-batch-dimension", edit("(-3, -2)", "(1, 2)"), "counts from the front"),
        ("one-batch-dimension", edit("*batch", "batch"), "unpacks one batch size"),
    ],
    [
        (PARTS, "chunks"),
        (
            edit(
                *(SPLIT, "x.view(*batch, time, heads, -1).movedim(-2, -3)"),
                *(JOIN, "x.transpose(-2, -3).contiguous().view"),
            ),
            "views",
        ),
    ],
)

SQUARES, RESULT = "(centered * centered)", "centered / xp.sqrt(variance + eps)"
LAYER_NORM = answers_to(
    "layer-norm",
    [
        ("unbiased", edit(f"{SQUARES}.mean(", "values.var(ddof=1, "), "n - 1"),
        ("eps-outside-root", edit("xp.sqrt(variance + eps)", "(xp.sqrt(variance) + eps)"), "eps"),
        ("eps-missing", edit("variance + eps", "variance"), "no eps"),
        ("no-square-root", edit("xp.sqrt", ""), "no root"),
        ("mean-kept", edit("return centered", "return values"), "only divides"),
        ("squares-not-centered", edit(SQUARES, "(values * values)"), "squares the input"),
        ("across-the-batch", edit("axis=-1", "axis=0"), "batch normalisation"),
        ("whole-tensor", edit("axis=-1, keepdims=True", ""), "no axis"),
        ("second-dimension", edit("axis=-1", "axis=1"), "axis 1"),
        ("dim-dropped", edit(", keepdims=True", ""), "no keepdims"),
        ("tensor-returned", edit(RESULT, f"torch.tensor({RESULT})"), "wraps the result"),
        ("input-changed", edit("= values - values", "= values; values -= values"), "in place"),
    ],
    [
        (edit(f"{SQUARES}.mean(", "xp.var(values, "), "NumPy's variance"),
        (
            edit(
                RESULT, "centered * ((centered**2).sum(-1) / x.size(-1) + eps)[..., None] ** -0.5"
            ),
            "a power",
        ),
    ],
)

SIGMA = "(x.var(-1, correction=0, keepdim=True) + eps).sqrt()"
RULE = "(grad - through_mean - through_sigma) / sigma"
TABLE = """
class Standardize(Op):
    @staticmethod
    def backward(ctx, grad):
        (x,), y, n = ctx.saved_tensors, ctx.saved_result, grad.shape[-1]
        spread = ((x - x.mean(-1, True)) ** 2).mean(-1, True) + ctx.eps
        same = torch.eye(n, dtype=x.dtype, device=x.device)
        slopes = same - (1 + y.unsqueeze(-1) * y.unsqueeze(-2)) / n
        return (grad.unsqueeze(-1) * slopes).sum(-2) * spread**-0.5
"""
STEP_BY_STEP = """
class Standardize(Op):
    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        c = x - x.mean(-1, keepdim=True)
        v = (c * c).mean(-1, keepdim=True) + ctx.eps
        grad_v = -0.5 * (grad * c).sum(-1, keepdim=True) * v**-1.5
        grad_c = grad / v.sqrt() + grad_v * 2 * c / x.size(-1)
        return grad_c - grad_c.mean(-1, keepdim=True)
"""
BACKWARD = answers_to(
    "layer-norm-backward",
    [
        ("statistics-constant", edit(RULE, "grad / sigma"), "only the direct path"),
        ("mean-path-missing", edit(" - through_mean", ""), "no path through the mean"),
        ("sigma-path-missing", edit(" - through_sigma", ""), "no path through sigma"),
        ("diagonal-only", edit(RULE, "grad * (1 - (1 + y * y) / x.size(-1)) / sigma"), "i = k"),
        (
            "sigma-path-not-summed",
            edit("(grad * y).mean(-1, keepdim=True)", "grad * y / x.size(-1)"),
            "no sum in the path through sigma",
        ),
        ("not-divided-by-n", edit(".mean(", ".sum("), "sums"),
        ("input-for-output", edit("y * (grad * y)", "x * (grad * x)"), "x for y"),
        ("factor-inside-sum", edit("y * (grad * y)", "(grad * y * y)"), "both y inside"),
        ("path-sign", edit(" - through", " + through"), "adds the paths"),
        ("not-divided-by-sigma", edit(" / sigma", ""), "no sigma"),
        ("unbiased", edit("correction=0, ", ""), "the default variance"),
        ("eps-missing", edit(" + eps", ""), "no eps"),
        ("no-square-root", edit(".sqrt()", ""), "no root"),
        ("not-finite", edit(SIGMA, "(x - x.mean(-1, keepdim=True)) / y"), "sigma from y"),
        ("sigma-of-output", edit("x.var", "y.var"), "the spread of y"),
        ("second-dimension", edit("(-1,", "(1,"), "dimension 1"),
        ("dim-dropped", edit(", keepdim=True", ""), "no keepdim"),
        ("outside-the-graph", edit(SIGMA, f"{SIGMA}.detach()"), "sigma is a constant"),
        ("cpu-tensor", TABLE.replace(", device=x.device", ""), "an identity on the CPU"),
    ],
    [(TABLE, "the whole table of slopes"), (STEP_BY_STEP, "back through each step")],
)

ANSWERS = [*EMBEDDING, *WEIGHTS, *MASKS, *HEADS, *LAYER_NORM, *BACKWARD]
