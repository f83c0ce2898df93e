"""The expressions on which the library is compared with PyTorch and with finite differences.

A row is an expression in `torch`, `device` and the tensors `a`, `b`, `c`, with their shapes.
"""

UNARY = """neg abs exp expm1 log log1p log2 log10 sin cos tan tanh sigmoid relu sqrt rsqrt square
reciprocal sign floor ceil round clone isnan isinf isfinite logical_not""".split()  # noqa: SIM905
OPERATORS = ["+", "-", "*", "/", "**", "%", "==", "!=", "<", "<=", ">", ">="]
PAIRS = [((2, 3), (2, 3)), ((2, 1), (3,)), ((), (2, 3)), ((), ()), ((2, 0), (1,)), ((2,), (3,))]
REDUCTIONS = ["sum", "mean", "amax", "amin", "var", "std", "any", "all"]
M, CUBE = (2, 3), (2, 3, 4)


def on(shapes, *expressions):
    return [(expression, shapes) for expression in expressions]


def written(statement):
    """An in-place statement on `x`, a copy of `a`."""
    return f"x = a * 1; {statement}; x"


ROWS = [
    *[(f"torch.{name}(a)", [shape]) for name in UNARY for shape in (M, ())],
    *[(f"a.abs().{name}()", [M]) for name in ("log", "log1p", "sqrt", "rsqrt")],
    *[(f"a {sign} b", pair) for sign in OPERATORS for pair in PAIRS],
    *[(f"a {sign} {number}", [M]) for sign in OPERATORS for number in (2, 1.5)],
    *[(f"{number} {sign} a", [M]) for sign in "+-*/<" for number in (2, 1.5)],
    *[(f"a.abs() ** {n}", [M]) for n in (0, 1, 3, -1, -2.5, 0.5)],
    *[(f"torch.{name}(a, b)", pair) for name in ("maximum", "min") for pair in PAIRS],
    *[
        (f"a.{name}({arguments})", [CUBE])
        for name in REDUCTIONS
        for arguments in ("", "1", "-1, keepdim=True", "dim=(0, 2)", "3", "(1, -2)")
    ],
    *[(f"a.{name}(0)", [()]) for name in ("sum", "mean", "amax", "max", "argmin", "cumsum")],
    *[(f"a.{name}()", [(0, 2)]) for name in ("sum", "mean", "max", "argmax", "any")],
    *[
        (f"a.{name}({arguments})", [CUBE])
        for name in ("max", "min", "argmax", "argmin")
        for arguments in ("", "0", "-1, keepdim=True", "3")
    ],
    *[
        ("a @ b", pair)
        for pair in [
            [(3,), (3,)], [M, (3,)], [(2,), M], [M, (3, 4)], [(2, 2), (2,)], [CUBE, (4,)],
            [(3,), CUBE], [M, CUBE], [(2, 1, 2, 3), (3, 3, 1)], [(2, 0), (0, 3)], [M, M],
            [(), (3,)], [CUBE, (3, 4, 2)],
        ]
    ],
    *on([(3,), (3,)], "a.dot(b)", "torch.outer(a, b)", "a.mm(b)", "a.detach() // b.detach()"),
    *on([M, (3, 2)], "a.mm(b)", "a.mv(b[:, 0])", "a.dot(b)", "a[None].bmm(b[None])"),
    *on(
        [M, (3,), (2, 1)],
        "a.add(b, alpha=3)", "torch.sub(a, b, alpha=0.5)", "a.addcmul(b, c, value=2)",
        "a.abs() ** b", "2 ** a", "a.lerp(b, 0.3)", "a.addcdiv(b, c, value=2)",
        "torch.where(a > 0, b, c)", "torch.where(a > 0, 1.0, 0)", "a.where(b > 0, 2)",
        "a.masked_fill(b > 0, -1)", "a.masked_fill(b > 0, c[0, 0])", "a.clamp(min=b)",
        "torch.cat([a, c, a], 1)", "torch.cat([a, b[None]])", "torch.cat([a, c])",
        "torch.cat([a, b])", "torch.cat([a, a], 2)", "torch.cat([b[:0].detach(), a])",
        "torch.cat([])",
        "torch.stack([a[0], b], -1)", "torch.stack([b[0], b[1]])", "torch.stack([a, b])",
        "torch.stack([a, a], 3)", "(a > 0) & (b > 0) | ~(c > 0) ^ True", "a & b",
        "torch.logical_and(a, b > 0)", "a.isclose(b)", "a.allclose(a + 1e-9)", "a.equal(a.t())",
    ),
    *on(
        [CUBE],
        "a.view(4, -1)", "a.view(5, -1)", "a.view(-1, -1)", "a.mT.view(-1)", "a.mT.reshape(2, -1)",
        "a[:, 1:].view(2, 8)", "a[:, 1:].view(-1)", "a[..., ::2].view(-1)", "a.flatten(1)",
        "a.flatten(2, 1)", "a[:1].squeeze()", "a[:1, :1].squeeze((0, 2))", "a.squeeze(3)",
        "a.unsqueeze(-4)", "a.unsqueeze(4)", "a.permute(2, 0, 1)", "a.permute(0, 0, 1)",
        "a.transpose(0, -1)", "a[0].t()", "a.t()", "a[0].T", "a.mT.contiguous().view(-1)",
        "a[:, :1].expand(2, -1, 5, -1)", "a.expand(2, 5, 4)", "a.sum_to_size(3, 1)", "a.flip(0, 2)",
        "a.repeat(2, 1, 1, 2)", "a.split(3, -1)", "a.split([1, 2], 1)", "a.split([1, 1], 1)",
        "a.chunk(2, 1)", "a.unbind(1)", "a.narrow(2, -3, 2)", "a.narrow(2, 3, 2)", "list(a)",
        "a.stride()", "a.mT.stride()", "a[:, ::2].is_contiguous()", "a[:1].is_contiguous()",
        "a.cumsum(1)", "a.norm()", "a.norm(1, 1)", "a.norm(3, dim=-1, keepdim=True)",
        "a.norm(torch.inf)", "(a * 0).norm()", "a.var(1, unbiased=False)", "a.std(correction=2)",
        "a.sort(1)", "a.sort(descending=True)", "a.topk(2)", "a.topk(1, 1, largest=False)",
        "a.clamp(-0.5, 0.5)", "a.clamp(min=0)", "a.clamp(max=0)", "a.clamp(1, -1)", "a.clamp()",
        "a.tril()", "a.triu(1)", "(a > 0).nonzero()", "a.long()", "a.bool()", "a.double()",
        "a[1]", "a[1, 2, 3]", "a[-1, :, ::2]", "a[..., None, 1:]", "a[2]", "a[0, 0, 0, 0]",
        "a[::-1]", "a[[0, 0, 1]]", "a[:, [2, 2], [0, -1]]", "a[[1, 0], :, [3, 3]]", "a[[2]]",
        "a[0, :, [1, 1]]", "a[..., [-5]]", "a[a > 0]", "a[a[..., 0] > 0]", "a[:, a[0] > 0]",
        "a[a[0] > 0]", "a[[]]", "a[True]", "a[[0, 1], [0, 1, 2]]", "a[a]", "a[None, [1], ..., 0]",
        "a[torch.tensor([[0], [1]]), torch.tensor([2, 0, 2])]", "a[torch.tensor(1)]",
        "a.gather(2, a.argsort(-1)[:1, :2] // 2)", "a.index_select(1, a[0, 0].argsort() // 2)",
        "a.gather(0, a.argsort())", "a.gather(0, a.argsort(0) - 1)",
        "a.scatter(1, a.argmax(1, True), 7)", "a.scatter(2, a.argsort(), a * a)",
        "a.scatter_add(2, a.argsort() // 2, a * a)",
    ),
    *on(
        [M, (3,)],
        *map(written, [
            "x += b", "x -= 2", "x.mul_(b)", "x *= x.clone()", "x /= b", "x **= 2",
            "x.add_(b, alpha=2)",
            "x.exp_()", "x.relu_()", "x.clamp_(min=0)", "x.addcmul_(b, b, value=3)",
            "x.addcdiv_(b, a)", "x.lerp_(b, 0.2)", "x.masked_fill_(b > 0, 1)", "x.copy_(b)",
            "x.zero_()", "x.fill_(b[0])", "x[0].mul_(b)", "x.t()[1:].mul_(b[1:, None])",
            "x.view(-1)[::2] *= b", "x[0] = b * b", "x[:, 1] = 5", "x[[1, 0], [0, 2]] = b[:2] ** 2",
            "x[x > 0] = 0", "x[:, [0, 2]] *= b[0]", "x[0, [2, 1]] = b[1:]", "x[0] = b[None]",
            "x[1] = x[0]", "x[0].mul_(a)", "x[0] = a", "x[[5]] = 1",
            "x[:1].expand(2, 3).add_(1)", "x = x.long(); x.mul_(0.5)", "x = x.long(); x /= 2",
            "v = x[1]; x.mul_(b); x = v * v", "v = x[1]; x.t()[0].mul_(b[:2]); x = v * v",
            "x = torch.zeros_like(a); v = x[1]; x[:, 1:] = b[1:] * a[:, 1:]; x = v * b",
            "v = x[:1].expand(2, 3); x.mul_(b); x = v",
        ]),
    ),
    *on(
        [],
        *[
            f"torch.{call}device=device)"
            for call in [
                "zeros(2, 3, ", "ones((2,), dtype=torch.int8, ", "zeros((), ", "zeros(-1, ",
                "full((2,), 3, ", "full((2,), True, ", "arange(5, ", "arange(1, 2, 0.25, ",
                "arange(5, 0, -2, ", "arange(5, 0, ", "linspace(0, 1, 5, ", "logspace(-2, 1, 4, ",
                "eye(2, 3, ", "tensor([], ", "tensor([[1, 2.5]], ", "tensor([True, 2], ",
                "tensor([[1], [2, 3]], ", "tensor([np.float64(1), 2], ", "tensor([np.int32(1)], ",
                "tensor(np.ones(2), ", "tensor([torch.tensor(1.5), 2], ", "as_tensor(np.ones(2), ",
                "tensor([1.9], dtype=int, ", "tensor([1], requires_grad=True, ",
                "tensor([300], dtype=torch.uint8, ", "full((1,), 300, dtype=torch.uint8, ",
                "full((1,), -1, dtype=torch.uint8, ", "tensor([torch.nan], dtype=torch.int64, ",
            ]
        ],
        "torch.Tensor([1, 2])", "torch.LongTensor(2, 3).shape", "torch.Tensor().shape",
        "isinstance(torch.ones(1), torch.FloatTensor)", "torch.ones(2).type(torch.LongTensor)",
    ),
]  # fmt: skip

# Points with a corner or a tie: PyTorch's convention is the only oracle.
CORNERS = [
    "a.clamp(0, 1)", "a.relu()", "a.abs()", "a.max()", "a.amin(0)", "a.max(0)", "a**0", "a**a",
    "a.maximum(a.flip(0))", "a.log()", "1 / a", "a.sort(descending=True).values.sum()",
]  # fmt: skip

# Run on every dtype, or pair of dtypes.
ONE_DTYPE = [
    "a + 1", "a * 2.5", "a / 2", "a + True", "a ** 2", "a ** -1", "a.detach() // 2", "a % 0",
    "-a", "~a",
    "a > 1.5", "a.sum()", "a.mean()", "a.cumsum(0)", "a.min(0)", "a.exp()", "a.sign()",
    "a.clamp(min=0.5)", "a.masked_fill(a > 1, 3)", "a.new_ones(2)", "a.clone().add_(1)",
]  # fmt: skip
TWO_DTYPES = [
    "a + b", "a * b[0]", "a[0] + b[0]", "a / b", "a == b", "torch.cat([a, b])",
    "a.clone().mul_(b)", "a.clone().copy_(b)", "torch.where(a > 1, a, b)",
]  # fmt: skip
