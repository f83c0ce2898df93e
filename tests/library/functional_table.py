"""Rows of the op table for the layers and losses of `nn.functional` that are not about images."""

from tests.library.op_table import M, on

LABELS = "torch.tensor([2, 0], device=device)"
IDS = "torch.tensor([[1, 0], [1, 2]], device=device)"
WEIGHT = "a.new_tensor([1, 2, 0.5])"
STATISTICS = "mean, var = a.new_full((3,), 0.5), a.new_full((3,), 2)"
ATTEND = "F.scaled_dot_product_attention"

ROWS = [
    *on(
        [M],
        "F.relu(a)", "F.relu(a * 1, inplace=True)", "F.sigmoid(a)", "F.tanh(a)", "F.softmax(a, 0)",
        "F.softmax(a, 2)", "F.log_softmax(a, -1)", "F.log_softmax(a, 0, dtype=torch.float64)",
        "F.dropout(a, 0.0)", "F.dropout(a, 1.0)", "F.dropout(a, training=False)", "F.dropout(a, 2)",
        f"F.one_hot({LABELS})", f"F.one_hot({IDS}, 5)", f"F.one_hot({IDS}, 2)", "F.one_hot(a)",
        *[
            f"F.{loss}({arguments})"
            for loss in ("nll_loss", "cross_entropy")
            for arguments in (
                f"a, {LABELS}", f"a, {LABELS}, {WEIGHT}", f"a[0], {LABELS}[0]",
                f"a, {LABELS}, ignore_index=2, reduction='none'", f"a, {LABELS} + 1",
                f"a.t()[None], {LABELS}[None], reduction='sum'", f"a, {LABELS}[:1]",
            )
        ],
        f"F.cross_entropy(a, {LABELS}, {WEIGHT}, label_smoothing=0.2)",
        f"F.embedding({IDS}, a.t())", f"F.embedding({IDS}, a)", "F.embedding(a, a)",
        f"F.embedding({IDS} * 2 % 4, a.t(), padding_idx=1)",
    ),
    *on(
        [M, M, (3,)],
        "F.linear(a, b)", "F.linear(c, a, b[:, 0])", "F.linear(a[None], b, c[:2])",
        "F.linear(a, b.t())", "F.cross_entropy(a, b.softmax(1), label_smoothing=0.1)",
        "F.mse_loss(a, b)", "F.mse_loss(a, b, reduction='none')", "F.mse_loss(a, b, reduction='x')",
        "F.l1_loss(a, b)", "F.l1_loss(a, b, reduction='sum')",
        "F.layer_norm(a, (3,), c, b[0])", "F.layer_norm(a, (2, 3), b, eps=0.1)",
        "F.layer_norm(a, (2,))", "F.rms_norm(a, (3,), c)", "F.rms_norm(a, (2, 3), eps=0.1)",
    ),
    *on(
        [(2, 3, 2), (3,), (3,)],
        "F.batch_norm(a, None, None, b, c, training=True)", "F.batch_norm(a, None, None)",
        f"{STATISTICS}; F.batch_norm(a[..., 0], mean, var, b, c)",
        f"{STATISTICS}; F.batch_norm(a, mean, var, b, c, True, 0.3); mean, var",
        "F.batch_norm(a[:1, :, 0], None, None, training=True)",
    ),
    *on(
        [(2, 2, 2), (1, 3, 2), M],
        f"{ATTEND}(a, b, b * b)", f"{ATTEND}(a, b, b, c, scale=0.3)", f"{ATTEND}(a, b, b, c > 0)",
        f"{ATTEND}(a, b, b, is_causal=True)", f"{ATTEND}(a, b, b, enable_gqa=True)",
        f"{ATTEND}(a, c, c)",
    ),
]  # fmt: skip
