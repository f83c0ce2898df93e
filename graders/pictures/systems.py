"""The figures of the project on systems."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter

import matplotlib.pyplot as plt
import numpy as np

import autograd_lib as torch
from autograd_lib.profiler import Cost


def _best_seconds(work: Callable[[], torch.Tensor]) -> float:
    times = []
    for _ in range(4):
        started = perf_counter()
        if work().is_cuda:
            torch.cuda.synchronize()
        times.append(perf_counter() - started)
    return max(min(times), 1e-6)  # A browser's clock is coarse.


def roofline(ops: Mapping[str, Cost], device: torch.device) -> None:
    """Measure this machine's two limits, and draw each op below them."""
    n = 4096 if device.type == "cuda" else 512
    square = torch.ones(n, n, device=device)
    a, b = torch.ones(2, 16 * n * n, device=device)  # Too long for most caches.
    peak = 2 * n**3 / _best_seconds(lambda: square @ square) / 1e9
    bandwidth = 12 * len(a) / _best_seconds(lambda: a + b) / 1e9
    timed = {name: each for name, each in ops.items() if each.flops and each.bytes and each.seconds}
    # An op that did better has shown what the machine can do.
    peak = max([peak, *(each.flops / each.seconds / 1e9 for each in timed.values())])
    bandwidth = max([bandwidth, *(each.bytes / each.seconds / 1e9 for each in timed.values())])
    print(f"On {device}: about {peak:.0f} GFLOPs a second, and {bandwidth:.0f} GB a second")

    _, axes = plt.subplots(figsize=(8, 3.8), layout="constrained")
    intensities = np.geomspace(0.02, 500, 200)
    axes.loglog(intensities, np.minimum(peak, bandwidth * intensities), "0.3", label="the roof")
    for name, cost in timed.items():
        axes.plot(cost.flops / cost.bytes, cost.flops / cost.seconds / 1e9, "o", label=name)
    axes.set(title="The roofline of this machine", ylabel="GFLOPs a second")
    axes.set_xlabel("arithmetic intensity: FLOPs for each byte")
    axes.legend(loc="lower right")
    plt.show()


def curves(
    lines: Mapping[str, Sequence[float]],
    title: str,
    labels: tuple[str, str],
    x: Sequence[float] | None = None,
) -> None:
    """Draw each line over the steps or, with logarithmic axes, over `x`."""
    _, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    for (name, line), style in zip(lines.items(), ("-", "--", ":", "-."), strict=False):
        if x is None:
            axes.plot(line, style, label=name)
        else:
            axes.loglog(x, line, style, marker="o", label=f"{name}: up to {line[-1]:.1f}")
    if x is not None:
        axes.set_xticks(x, map(str, x))
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:g}")
    axes.set(title=title, xlabel=labels[0], ylabel=labels[1])
    axes.legend()
    plt.show()


def ring() -> None:
    """Draw the chunks of three ranks before the all-reduce, and after each of its steps."""
    table = np.array([[1, 2, 3], [10, 20, 30], [100, 200, 300]])
    counts, ranks = np.ones((3, 3), int), np.arange(3)
    titles = ("at the start", "step 1: add", "step 2: add", "step 3: replace", "step 4: replace")
    _, panels = plt.subplots(1, 5, figsize=(10, 2.5), sharey=True, layout="constrained")
    for step, (axes, title) in enumerate(zip(panels, titles, strict=True)):
        arrived = (ranks - step) % 3
        for each in (table, counts) if step else ():
            each[ranks, arrived] = each[ranks - 1, arrived] + each[ranks, arrived] * (step < 3)
        axes.imshow(counts, cmap="Blues", vmin=0.8, vmax=5.5)
        for (rank, chunk), number in np.ndenumerate(table):
            frame = {"fill": False, "linewidth": 1.5} if step and chunk == arrived[rank] else None
            axes.text(chunk, rank, str(number), ha="center", va="center", bbox=frame)
        axes.set(title=title, xlabel="chunk", xticks=ranks)
        axes.set_yticks(ranks, [f"rank {rank}" for rank in ranks])
        axes.tick_params(length=0)
    plt.show()
