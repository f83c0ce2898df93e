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
