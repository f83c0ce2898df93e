"""Rows of the op table for convolution, pooling, padding, activations and losses."""

from tests.library.op_table import M, on

SMALL = (1, 3, 4)


def calls(shapes, *texts):
    return on(shapes, *[f"torch.nn.functional.{text}" for text in texts])


ROWS = [
    *calls(
        [(2, 2, 3, 3), (2, 2, 2, 2), (2,)],
        "conv2d(a, b, c)", "conv2d(a[0], b, c, (2, 1), 1)", "conv2d(a, b[:, :1], groups=2)",
        "conv2d(a, b, padding='same', dilation=2)", "conv1d(a[0], b[0], c, padding='valid')",
        "conv2d(a[:1].expand(4, -1, -1, -1), b, c, padding=(0, 1))", "conv2d(a, b).relu_()",
        "conv2d(a[:, :1], b)", "conv2d(a, b, dilation=3)", "conv2d(a[0, 0], b)",
        "conv2d(a, b, c[:1])", "conv2d(a, b, stride=0)", "conv2d(a, b, padding=-1)",
        "conv2d(a, b, None, 2, 'same')", "conv2d(a.half(), b)",
        "conv2d(a[:0].detach(), b.detach())", "conv1d(a[0, :, :2], b[0], c, padding=1)",
    ),
    *calls(
        [(1, 2, 2, 3), (2, 2, 2, 2), (2,)],
        "conv_transpose2d(a, b, c)", "conv_transpose2d(a[0], b, None, 2, 1, (1, 0)).relu_()",
        "conv_transpose2d(a, b[:, :1], c, groups=2, dilation=(1, 2))",
        "conv_transpose1d(a[0], b[0], c, 3, 0, 2)", "conv_transpose2d(a, b, output_padding=1)",
        "conv_transpose2d(a, b, padding=2)", "conv_transpose2d(a[:, :1], b)",
        "conv_transpose2d(a, b, c[:1])", "conv_transpose2d(a.half(), b)",
        "conv_transpose2d(a[:0].detach(), b.detach())",
    ),
    *calls(
        [SMALL],
        "max_pool2d(a, 2)", "max_pool2d(a, 3, 1, 1)", "max_pool2d(a, 2, ceil_mode=True)",
        "max_pool1d(a, 2, return_indices=True)", "max_pool2d(a, 2, padding=2)", "max_pool2d(a, 4)",
        "max_pool2d(a, 2).relu_()", "avg_pool2d(a, 2).relu_()",
        "avg_pool2d(a, 2, 1, 1, count_include_pad=False)", "avg_pool1d(a, 3, ceil_mode=True)",
        "avg_pool2d(a, 2, divisor_override=3)", "adaptive_avg_pool2d(a, 1)",
        "adaptive_avg_pool2d(a, (2, None))", "adaptive_avg_pool1d(a, 3)",
        "adaptive_max_pool2d(a, 2, return_indices=True)", "adaptive_max_pool1d(a, 3)",
        "unfold(a, 2, padding=(0, 1), stride=2)", "fold(a.mT, (2, 4), 2)", "fold(a, 5, 2)",
        "fold(a[0].t(), 3, (1, 2), padding=(1, 0), stride=(2, 2))",
        "pad(a, (1, 2))", "pad(a, (1, -1, 0, 2), value=3)", "pad(a, (1,))", "pad(a, (0, 0))",
        "pad(a, (2, 1, 1, 0), 'reflect')", "pad(a, (4, 0), 'reflect')",
        "pad(a, (2, -3), 'reflect')",
        "pad(a, (2, 0, 1, 3), 'replicate')", "pad(a, (1, 2), 'circular')",
        "pad(a, (1, -1), 'circular')", "pad(a, (1, 1), 'reflect', 2)",
        "interpolate(a[None], scale_factor=2)", "interpolate(a[None], (2, 7))",
        "interpolate(a, scale_factor=1.7)", "interpolate(a)",
        "group_norm(a.mT, 2)", "group_norm(a, 3, a[0, :, 0], a[0, :, 1])", "group_norm(a, 2)",
        "dropout2d(a[None], 1.0)", "dropout2d(a[None], training=False)",
    ),
    *calls(
        [M],
        "leaky_relu(a)", "leaky_relu(a * 1, 0.2, True)", "elu(a, 2)", "elu(a * 1, inplace=True)",
        "gelu(a)", "gelu(a, approximate='tanh')", "gelu(a, approximate='fast')", "silu(a)",
        "silu(a * 1, True)", "softplus(a)", "softplus(a, 2, 1)", "relu6(a * 5)", "hardtanh(a)",
        "hardtanh(a * 1, 0, 1, True)", "hardtanh(a, 1, 0)", "logsigmoid(a)", "gelu(a.long())",
        "prelu(a, a[0])", "prelu(a[0], a[1, :1])", "prelu(a, a[:, 0])",
        "normalize(a)", "normalize(a, 1, 0)", "cosine_similarity(a, a[0] + 1)",
    ),
    *calls(
        [M, M, (3,)],
        "binary_cross_entropy(a.sigmoid(), b.sigmoid(), c.detach().ceil())",
        "binary_cross_entropy(a, b)",
        "binary_cross_entropy(a.sigmoid(), c)", "binary_cross_entropy_with_logits(a, c)",
        "binary_cross_entropy_with_logits(a, b.sigmoid(), reduction='none')",
        "binary_cross_entropy_with_logits(a, (b > 0).to(a), pos_weight=c.detach().abs().ceil())",
        "binary_cross_entropy_with_logits(a, (b > 0).long())",
        "smooth_l1_loss(a, b, beta=0.7)", "smooth_l1_loss(a, b, beta=0)",
        "huber_loss(a, b, 'sum', 2)",
        "huber_loss(a, b, weight=b.abs())", "huber_loss(a, b, delta=0)",
        "kl_div(a, b.abs(), reduction='batchmean')", "kl_div(a, b, None, None, 'sum', True)",
    ),
]  # fmt: skip

CORNERS = [
    f"torch.nn.functional.{text}"
    for text in [
        "leaky_relu(a)", "elu(a, 2)", "hardtanh(a, 0, 1)", "softplus(a * 1000 - 500)",
        "logsigmoid(a * 1000 - 500)", "max_pool1d(a[None], 3, 1, 1, return_indices=True)",
        "binary_cross_entropy(a, a.detach().flip(0), reduction='none')",
        "normalize(a[:, None] * 0)",
        "binary_cross_entropy_with_logits(a * 1000 - 500, a.detach().flip(0))",
        "kl_div(a - 1, a.detach(), reduction='none')", "huber_loss(a, a.detach() * 0)",
    ]
]  # fmt: skip
