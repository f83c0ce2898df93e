"""Every tensor function, in each form that it has, on fixed and on generated inputs.

In `CALLS`, a name's arguments follow the first, `a`. On generated inputs `b` broadcasts with `a`,
`d` is one of its dimensions, `dims` is a tuple of them, and `keep` is True or False.
"""

from autograd_lib import Tensor
from tests.library.op_table import CUBE, UNARY, M, on, written

CALLS = {
    "": " ".join(UNARY) + """ erf erfc exp2 asin acos atan sinh cosh asinh acosh atanh
        arcsin arccos arctan deg2rad rad2deg trunc frac negative nan_to_num bitwise_not ravel
        fliplr flipud rot90 atleast_1d atleast_2d atleast_3d nonzero argwhere count_nonzero numel
        is_floating_point flatten squeeze tril triu diag trace diagonal diag_embed prod median
        max min sum mean var std norm any all argmax argmin""",
    "b": """add sub mul div subtract multiply divide true_divide pow remainder fmod maximum minimum
        atan2 arctan2 hypot logaddexp xlogy dist eq ne lt le gt ge greater less greater_equal
        less_equal not_equal logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
        isclose allclose equal kron matmul""",
    "d": "cumsum cumprod cummax cummin softmax log_softmax sort argsort unbind unsqueeze squeeze",
    "d, keep": "max min argmax argmin prod median mode",
    "dims, keep": "sum mean amax amin logsumexp any all nansum nanmean",
    "dims, keepdim=keep, correction=0": "var std var_mean std_mean",
    "1, dims, keep": "norm",
    "dims": "flip count_nonzero squeeze",
    "1, d": "topk kthvalue roll split",
    "2, d": "chunk tensor_split repeat_interleave diff",
    "0.3, d, keep": "quantile",
    "d, 0": "movedim moveaxis swapaxes select",
    "d, 0, 1": "narrow",
    "d, (1, -1)": "unflatten",
    "(2, 1)": "tile",
    "0.5": "clamp_min clamp_max clip clamp",
    "b > 0": "masked_select",
    "a > 0, 2": "masked_fill",
    "a > 0, a * a": "masked_scatter",
    "d, a.argsort(dim=d, stable=True)": "gather",
    "a.argsort(dim=d, stable=True), d": "take_along_dim",
    "d, a.argsort(dim=d, stable=True), a * a": "scatter scatter_add",
    "d, a.new_zeros(1).long()": "index_select",
    "d, a.new_zeros(1).long(), 3": "index_fill",
}  # fmt: skip
# In PyTorch these have no gradient in place, or an accidental one.
NO_GRADIENT_IN_PLACE = {"asinh", "acosh", "atanh", "eq", "ne", "lt", "le", "gt", "ge"} | {
    f"logical_{name}" for name in ("not", "and", "or", "xor")
}


def forms(name, arguments=""):
    """The call as a function, and as a method and in place where the library has those."""
    yield f"torch.{name}(a, {arguments})"
    if hasattr(Tensor, name):
        yield f"a.{name}({arguments})"
    if hasattr(Tensor, f"{name}_"):
        untracked = "a, b = a.detach(), b.detach(); " if name in NO_GRADIENT_IN_PLACE else ""
        yield f"{untracked}x = a.clone(); x.{name}_({arguments}); x"


EVERY_CALL = [(name, arguments) for arguments, names in CALLS.items() for name in names.split()]
GENERATED = [list(forms(*call)) for call in EVERY_CALL]
INDEX = "torch.tensor([2, 0], device=device)"

ROWS = [
    *[
        (f"d, dims, keep = -2, (0, -1), True; {next(forms(*call))}", [M, (3,)])
        for call in EVERY_CALL
        if call[0] not in UNARY
    ],
    *on([M], "(a / 3).asin()", "(a / 3).acos()", "(a / 3).atanh()", "(a.abs() + 1).acosh()"),
    *on(
        [M, (3,), (2, 2)],
        *forms("index_add", f"1, {INDEX} // 3, c, alpha=2"), *forms("index_copy", f"1, {INDEX}, c"),
        *forms("addmm", "c, a * a, beta=2, alpha=0.5"), *forms("take", f"{INDEX} - 1"),
        *forms("div", "b, rounding_mode='floor'"), *forms("div", "b, rounding_mode='trunc'"),
        "a.detach().floor_divide(0.3), torch.floor_divide(a.detach(), 2)",
        "a.detach().clone().floor_divide_(0.3)",
        *forms("inner", "b"), *forms("cross", "b[None] * a * a, dim=1"), "torch.t(a)",
        *forms("hsplit", "[1]"), *forms("vsplit", "2"), *forms("lerp", "b, 0.3"),
        *forms("addcmul", "b, b"), *forms("addcdiv", "b, b"),
        "torch.addmv(c[0], a, b)", "c[0].addmv(a, b)", "c[0].clone().addmv_(a, b)",
        "torch.baddbmm(b, c[None], a[None], beta=0)", "b.baddbmm(c[None], a[None])",
        "a[None].clone().baddbmm_(c[None], a[None])", "torch.addmm(a, c, c)",
        "torch.mm(c, a), torch.mv(a, b), torch.dot(b, b), b.outer(b), torch.bmm(c[None], a[None])",
        f"a.index_add(0, {INDEX}, a)", f"a.index_add(1, {INDEX}, a)",
        f"torch.index_put(b, ({INDEX},), c[0]), b.index_put(({INDEX},), c[0], True)",
        f"b.clone().index_put_(({INDEX},), c[0])", "a.scatter(1, c.argsort(), value=2)",
        "torch.hstack([a, c]), torch.hstack([b, b[0]])", "torch.vstack([a, b])", "a.hsplit(2)",
        "torch.dstack([a, a]), torch.dstack([b, b])", "torch.column_stack([a, c[0]])",
        "torch.concat([a, c], axis=1), torch.concatenate([b, b]), torch.stack([b, b], axis=1)",
        "torch.meshgrid(b, c[0], indexing='ij')", "torch.meshgrid([b, c[0], b], indexing='xy')",
        "torch.broadcast_tensors(a, b)", *forms("broadcast_to", "(2, 2, 3)"),
        "torch.cdist(a, b[None])", "torch.tensordot(c, a, 1)", "torch.tensordot(a, a, ([0], [0]))",
        "torch.where(a > 0)", "a.abs().xlogy(b.abs())",
        "x = a / 5 + 0.5; torch.logit(x), x.logit(0.3), x.clone().logit_()",
        *forms("cov", "correction=0"), *forms("corrcoef"), "b.cov()", "a.detach().histc(3, -1, 1)",
        "torch.histogram(a.detach().cpu(), 4).hist", "a.detach().cpu().histogram(3).bin_edges",
        "torch.histc(a.detach(), 4)", "torch.cartesian_prod(b, c[0])", "a.long().T.mode(0)",
        "torch.broadcast_shapes((2, 1), 3, ())",
        "a.data_ptr() == a[0].data_ptr() != a[1].data_ptr()",
        "torch.tril_indices(2, 3, device=device), torch.triu_indices(3, 3, 1, device=device)",
        "b.diag(-1)", "torch.linalg.cross(b, a[0])", "torch.isin(a.long(), b.long())",
        "torch.inverse(c), c.inverse(), torch.linalg.inv(torch.stack([c, c.T]))", "a.inverse()",
        "torch.det(c), c.det(), torch.linalg.det(c[None])", "(c * 0).inverse()",
        "torch.linalg.solve(c, a)", "torch.linalg.solve(torch.stack([c, c.T]), a[:, 0])",
        "torch.searchsorted(b.sort().values, a), torch.bucketize(b, b.sort().values, right=True)",
        "torch.add(a.detach(), 1, out=torch.empty(0, device=device))", "torch.mul(a, a, out=b)",
        "x = torch.zeros_like(a); torch.exp(a.detach(), out=x); x",
        "a.view_as(a), a.reshape_as(a.T), b.expand_as(a), a.type_as(b.long()), a.to(a.device)",
        "a.byte().shape, a.char(), a.short(), a.int(), a.detach().half().float(), a.tolist()",
        "a.cpu(), reversed(a), a.new(2, 1).shape, a.new([1]), str(a.shape + (1,))",
        "a.split(split_size=1, dim=1)", "b.expand(size=(2, 3)), torch.arange(end=3)",
        "a.numpy(force=True).tolist(), torch.linalg.norm(a, axis=1, keepdims=True)",
        "a.detach().scatter(1, c.argsort() * 0, 2, reduce='add')", "np.max(a, axis=1)",
        "b[0].detach().scatter(0, b[0].argsort(), 2, reduce='add')",
        "a.new_tensor([1]), a.new_full((1,), 2), a.new_zeros(2), a.new_empty(2).shape",
        "a.dim(), a.ndimension(), a.nelement(), a.size(1), a.element_size(), b[0].item()",
        "torch.ones_like(input=a), torch.full_like(a, 2), torch.empty_like(a).shape",
        "a.detach().to('cpu', non_blocking=True).numpy().tolist(), torch.is_tensor(a)",
        "torch.from_numpy(np.ones(2)), torch.zeros(size=(2, 1))",
        "str(torch.promote_types(a.dtype, torch.int8)), torch.empty(2).shape",
        "torch.iinfo(torch.int8).min, torch.finfo().eps, torch.e",
    ),
    *on(
        [CUBE, (4, 3), (3, 3)],
        *[
            f"torch.einsum({call})"
            for call in [
                "'bij,jk->bik', a, b", "'bij, jk', a, b", "'...j,jk->k...', [a, b]", "'ii', c",
                "'bij,ji,ik->bk', a, b, c", "'bij,ji->bij', a, b", "'ii->i', c", "'i...->', a",
                "'ij,kl->lj', b, c", "'iji->j', a[:, :, :2]", "'ij,jk', b[:, :1], c", "'ba', b",
                "'...i,...i', a, b.T", "'i,j', b[0], c[0]", "',i->i', c[0, 0], c[1]",
                "'ij,jk', b[:, :0], c[:0]", "'ij,jk', c, b", "'ij', a", "'ij->k', c", "'ii', b",
                "'ij,jk', c", "'i1', c",
            ]
        ],
    ),
    *on(
        [CUBE],
        *[f"torch.linalg.norm(a[0], {order})" for order in ("", "'fro'", 1, -1, "torch.inf")],
        "torch.linalg.norm(a, 3, -1, True)", "torch.linalg.norm(a, 1)", "a.norm(dim=1, p=None)",
        "torch.linalg.vector_norm(a, 1, (0, 2))", "torch.linalg.matrix_norm(a, 1, (2, 0), True)",
        "a.roll(5), a.roll((1, -1), (0, 2))", "a.roll((1, 2), 0)", "a.movedim((0, 1), (2, 0))",
        "a.rot90(2, (1, 2)), a.rot90(-1), a.rot90(4)", "a.unfold(2, 2, 1), a.unfold(1, 1, 2)",
        "a.diagonal(1, 2, 1), a.diagonal(-1), a.diagonal(9)", "a[0].diag_embed(1, 0, 2)",
        "a.repeat_interleave(2)", "a.repeat_interleave(torch.tensor([2, 0, 1], device=device), 1)",
        "a.tensor_split([1, 3], -1)", "a.unflatten(2, (3, -1))", "a.view(-1)[:11].cumprod(0)",
        "a.cumsum(0, dtype=torch.float64)", "a.diff(prepend=a, append=a[..., :1])",
        "a.quantile(a.new_tensor([0, 0.4, 1]))", "a.quantile(1.5)", "a.kthvalue(5)",
        "a.sum(axis=1, keepdims=True), a.argmax(axis=0), torch.mean(input=a, axis=(0, 1))",
        "torch.flip(a, dims=[0]), torch.permute(a, dims=(1, 0, 2)), torch.reshape(a, shape=(-1,))",
        "torch.transpose(a, 0, 1)", "a.sort(stable=True)", "a.topk(2, sorted=True)",
        "torch.unique(a.long(), return_inverse=True, return_counts=True)", "a.long().unique()",
        "(a[0] > 0).long().unique(dim=1, return_counts=True)", "a.long().view(-1).bincount()",
        "torch.bincount(a.long().abs().view(-1), minlength=4)",
        "a.long().abs().view(-1).bincount(a.detach().view(-1))",
        "a.detach().clone().transpose_(0, 2)", "a[0].detach().clone().t_()",
        "a.clone().detach_()",
    ),
    *on(
        [(3, 3), (3,)],
        *map(written, [
            "x.diagonal().mul_(b)", "x.fill_diagonal_(2)", "x.unsqueeze_(0); x[0, 1] *= b",
            "v = x[:, 0]; x.unsqueeze_(0); x.mul_(b); x = v * v",
            "v = x[:1]; v.squeeze_(0); v.mul_(b)", "x.gt_(0)",
        ]),
    ),
]  # fmt: skip

CORNERS = [
    "a.cummax(0)", "a.cummin(0)", "a.mode()",
    "a.prod()", "a[1:].prod()", "a.cumprod(0)", "a.flip(0).cumprod(0)", "a[:4].median()",
    "a.log().logsumexp(0)", "(a.detach() - torch.inf).logsumexp(0)", "(a * 1e4).logsumexp(0)",
    "(a.detach() / a.detach()).median(0)", "(a.detach().log() * a.detach()).nan_to_num(2)",
    "(1 / a.detach()).nan_to_num()", "torch.xlogy(a, a).detach()", "a.atan2(a.flip(0))",
    "(a.detach() / a.detach()).nanmean()", "(a * 1000).log10().floor().detach()",
]  # fmt: skip
