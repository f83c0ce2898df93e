"""Earlier names in the library, which programs and saved answers may still use."""

import sys
from collections.abc import Iterable
from typing import Any

from autograd_lib.autograd.function import Function
from autograd_lib.autograd.node import AccumulateGrad
from autograd_lib.ops.op import Op

# Each file, and what it or its parts were called in the same folder.
_EARLIER = {
    "nn.containers": ["holders"],
    "nn.functional.attention": ["heads"],
    "nn.functional.convolution": ["transposed"],
    "nn.functional.dense": ["fused_dense"],
    "nn.functional.dropouts": ["regularization"],
    "nn.functional.embeddings": ["lookup"],
    "nn.functional.losses": ["regression", "classification", "probabilities"],
    "nn.functional.normalization": ["layer_normalization", "vectors"],
    "nn.functional.rnn": ["through_time", "sweeping"],
    "nn.normalization": ["layer_norm"],
    "nn.rnn": ["rnn_cells"],
    "nn.transformer": ["transformer_layers"],
    "nn.utils.rnn": ["packing"],
    "ops.activations": ["softmax"],
    "ops.arithmetic": ["powers"],
    "ops.comparisons": ["choosing"],
    "ops.elementwise": ["trigonometry"],
    "ops.indexing": ["indices", "selecting"],
    "ops.joining": ["cutting", "blocks"],
    "ops.linalg": ["diagonals", "inverses"],
    "ops.matmul": ["matrices", "contractions"],
    "ops.normalization": ["standardizing"],
    "ops.reductions": ["sums", "scans"],
    "ops.reshaping": ["arranging", "layouts"],
    "ops.sorting": ["extremes"],
    "ops.statistics": ["counting"],
}


def keep_earlier_names() -> None:
    for path, names in _EARLIER.items():
        module = sys.modules[f"autograd_lib.{path}"]
        for name in names:
            sys.modules[f"{module.__package__}.{name}"] = module
            vars(sys.modules[str(module.__package__)]).setdefault(name, module)
    # These can be looked up, and nothing in the library reads them.
    for name in ("setup_context", "mark_dirty", "mark_non_differentiable"):
        setattr(Op, name, vars(Function)[name])
    AccumulateGrad.unshared = None  # type: ignore[attr-defined]


def with_shortcut(update: Any) -> Any:
    return update


def references_run(piece_ids: Iterable[str]) -> bool:
    """False sends the caller to its formula, which is always right."""
    return False
