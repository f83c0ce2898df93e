"""The names that an answer or a case may use without importing them."""

STANDARD_IMPORTS = {
    "math": "import math",
    "Path": "from pathlib import Path",
    "np": "import numpy as np",
    "torch": "import autograd_lib as torch",
    "nn": "from autograd_lib import nn",
    "F": "from autograd_lib.nn import functional as F",
    "optim": "from autograd_lib import optim",
}

# An answer sees its module's globals. These have left it, and a saved answer may still use them.
_EARLIER_GLOBALS = {
    "autograd_lib.nn.functional.convolution": [
        "from functools import partial",
        "from autograd_lib.dtypes import float32",
        "from autograd_lib.dtypes import float64",
        "from autograd_lib._moved import references_run",
        "from autograd_lib.shortcuts.depthwise import Depthwise",
    ],
    "autograd_lib.nn.functional.losses": [
        "from functools import partial",
        "from autograd_lib.kernels.launching import has_kernels",
        "from autograd_lib.kernels.ranges import checks_later",
        "from autograd_lib.shortcuts.cross_entropy import CrossEntropy",
        "from autograd_lib.shortcuts.gpu_cross_entropy import GpuCrossEntropy",
        "from autograd_lib.shortcuts.mse import GpuMseLoss",
        "from autograd_lib.shortcuts.mse import MseLoss",
        "from autograd_lib.shortcuts.mse import suits_mse",
    ],
    "autograd_lib.nn.functional.normalization": [
        "from functools import partial",
        "from autograd_lib.dtypes import float32",
        "from autograd_lib.dtypes import float64",
        "from autograd_lib.kernels.launching import has_kernels",
        "from autograd_lib.shortcuts.batch_norm import BatchNorm",
        "from autograd_lib.shortcuts.gpu_norm import GpuNorm",
        "from autograd_lib.shortcuts.group_norm import GroupNorm",
    ],
    "autograd_lib.ops.arithmetic": [
        "from autograd_lib.autograd.grad_mode import mode",
        "from autograd_lib.ops.broadcasting import untracked",
    ],
    "autograd_lib.ops.inplace": [
        "from autograd_lib._moved import references_run",
        "from autograd_lib.ops.arithmetic import add",
        "from autograd_lib.ops.arithmetic import div",
        "from autograd_lib.ops.arithmetic import mul",
        "from autograd_lib.ops.arithmetic import sub",
        "from autograd_lib.ops.broadcasting import result_shape",
        "from autograd_lib.ops.casting import promote",
    ],
    "autograd_lib.ops.joining": [
        "from autograd_lib._moved import references_run",
        "from autograd_lib.ops.joining import stack as stack_or_copy",
        "from autograd_lib.autograd.views import is_data",
        "from autograd_lib.tensors import wrap",
    ],
    "autograd_lib.ops.matmul": [
        "import threading",
        "from autograd_lib.shapes import Shape",
        "from autograd_lib.shortcuts.products import LARGE",
        "from autograd_lib.shortcuts.products import OuterProducts",
    ],
    "autograd_lib.ops.reductions": [
        "from autograd_lib.kernels import running",
        "from autograd_lib.ops.reductions import _sum_dtype as _accumulator",
        "from autograd_lib.shortcuts.project_kernels import KernelSum",
        "from autograd_lib.shortcuts.sums import LargeSum",
    ],
    "autograd_lib.optim.adagrad": [
        "from autograd_lib._moved import with_shortcut",
        "from autograd_lib.shortcuts import gpu_updates",
    ],
    "autograd_lib.optim.adam": [
        "from autograd_lib._moved import with_shortcut",
        "from autograd_lib.shortcuts import state as updates",
        "from autograd_lib.shortcuts.project_kernels import fused_step",
    ],
    "autograd_lib.optim.rmsprop": [
        "from autograd_lib._moved import with_shortcut",
        "from autograd_lib.shortcuts import gpu_updates",
    ],
    "autograd_lib.optim.sgd": [
        "from autograd_lib._moved import with_shortcut",
        "from autograd_lib.shortcuts import state as updates",
    ],
}


def imports_for(module: str) -> dict[str, str]:
    """Each name that an answer in this module need not import, with the line that would."""
    return {line.split()[-1]: line for line in _EARLIER_GLOBALS.get(module, [])} | STANDARD_IMPORTS
