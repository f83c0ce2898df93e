"""Rows of the op table for distributions, memory formats and other things that tutorials use."""

from tests.library.op_table import CUBE, M, on

CLASSES = "torch.tensor([[2, 0], [1, 1]], device=device)"
TOSSES = "a.new_tensor([1, 0, 1])"
LAST = "memory_format=torch.channels_last"


def asking(distribution, questions):
    return f"p = torch.distributions.{distribution}; {questions}"


ROWS = [
    *on(
        [CUBE],
        "torch.aminmax(a)", "a.aminmax(dim=1)", "a.aminmax(dim=-1, keepdim=True).max",
        "a.aminmax(dim=3)", "a[:0].aminmax()", "a.long().aminmax(keepdim=True)",
        "a.new(2, 3).zero_(), a.new().shape, a.long().new([[1.5]]), a.new(a.shape).fill_(1)",
    ),
    *on(
        [(1, 2, 2, 3)],
        f"x = a.contiguous({LAST}); x, str(x.stride()[1:]), x.is_contiguous({LAST})",
        f"x = a.contiguous({LAST}); x.is_contiguous(), x.contiguous({LAST}) is x",
        f"a.is_contiguous({LAST}), a[0].is_contiguous({LAST})", f"a[0].contiguous({LAST})",
        "a.mT.contiguous(memory_format=torch.contiguous_format).view(-1)",
        "a.contiguous(memory_format=torch.preserve_format) is a, str(torch.channels_last)",
        "a.mT.contiguous(memory_format=torch.preserve_format)", "a.contiguous(memory_format='x')",
    ),
    *on(
        [M, (3,)],
        *[
            asking(distribution, f"p.log_prob({value}), p.entropy(), p.probs, p.logits, str(p)")
            for distribution, value in [
                ("Categorical(a.abs())", CLASSES), ("Categorical(logits=a)", CLASSES),
                ("Categorical(logits=b)", f"{CLASSES}[0, 0]"), ("Categorical(a)", CLASSES),
                ("Categorical(logits=a)", f"{CLASSES} + 1"), ("Categorical(logits=a)", TOSSES),
                ("Categorical(a, a)", CLASSES), ("Categorical(a[0, 0])", CLASSES),
                ("Bernoulli(a.sigmoid())", TOSSES), ("Bernoulli(logits=a)", TOSSES),
                ("Bernoulli(a)", TOSSES), ("Bernoulli(logits=a)", "b"), ("Bernoulli()", "b"),
            ]
        ],
        asking("Normal(a, b.abs())", "p.log_prob(b), p.entropy(), p.mean, p.variance, str(p)"),
        asking("Normal(0, b.abs())", "p.log_prob(a), p.stddev, str(p.batch_shape)"),
        asking("Normal(a, -b.abs())", "p.mean"), asking("Normal(a, 1)", "p.log_prob(1.0)"),
        asking("Normal(a, -1, validate_args=False)", "p.mean"),
    ),
    *on([], asking("Bernoulli(0.3)", "p.mean, p.variance, p.entropy(), str(p)")),
]  # fmt: skip

CORNERS = [
    "a.aminmax()",
    asking("Categorical(a)", "p.entropy(), p.log_prob(a.long())"),
    asking("Categorical(logits=a.masked_fill(a == 0, -torch.inf))", "p.entropy()"),
    asking("Bernoulli(a)", "p.entropy(), p.log_prob(a.detach().round())"),
]
