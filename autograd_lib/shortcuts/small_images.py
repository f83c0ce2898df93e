"""A convolution of many small images, as one of a single image whose last dimension is the batch.

A row then runs through all the samples, and is copied in one piece. It still runs `convolve`.
"""

import math
from typing import Any

from autograd_lib.dispatch import fast_path
from autograd_lib.nn.functional.convolution import _pad_and_convolve, convolve
from autograd_lib.ops.padding import Borders, add_borders
from autograd_lib.ops.windows import Window
from autograd_lib.tensors import Tensor


@fast_path(_pad_and_convolve)
def batch_last(
    images: Tensor, weight: Tensor, window: Window, groups: int, borders: Borders, mode: str
) -> Any:
    if not _has_many_short_rows(images, weight, window):
        return NotImplemented
    image = add_borders(images.movedim(0, -1).unsqueeze(0), [*borders, (0, 0)], mode)
    window = Window(*[(*sizes, 1) for sizes in window])
    output = convolve(image.contiguous(), weight.unsqueeze(-1), window, groups)
    return output.squeeze(0).movedim(-1, 0)


def _has_many_short_rows(images: Tensor, weight: Tensor, window: Window) -> bool:
    """Whether copying the patches, which costs by the row, outweighs rearranging the output."""
    patch_size = images.shape[1] * math.prod(window.kernel)
    return len(images) >= 4 and images.shape[-1] < 24 and patch_size > 2 * len(weight)
