"""Follows a tensor through an answer without a graph, since recording one is lesson 2's work."""

from contextlib import AbstractContextManager
from typing import Any

from autograd_lib import Tensor, is_grad_enabled
from autograd_lib.ops.op import Op, compute
from graders.patching import replaced

MARKING = f"from {__name__} import marking\nwith marking():\n    "


def marking() -> AbstractContextManager[None]:
    """Make each op pass `requires_grad` on to its result, and link nothing."""

    def apply(op: type[Op], *inputs: Tensor, **options: Any) -> Tensor:
        node = op()
        result = compute(node, inputs, options)
        marked = [x for x in inputs if x.requires_grad]
        if marked and result.dtype.is_floating_point and is_grad_enabled():
            node._attach(result)
        return result

    return replaced(Op, "apply", classmethod(apply))
