"""Memory over a long training run, and the time of very deep graphs (Linux)."""

import gc
import resource
import sys
import time
import weakref

import autograd_lib as torch
from autograd_lib import nn

STEPS, READINGS = 10_000, 5
DEPTHS = (250_000, 500_000, 1_000_000)


def memory_is_flat() -> bool:
    """Train with the collector off, so that any reference cycle would pile up."""
    model = nn.Sequential(
        nn.Linear(20, 32), nn.BatchNorm1d(32), nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(32, 4)
    )
    optimizer = torch.optim.Adam(model.parameters())
    x, labels = torch.randn(16, 20), torch.randint(4, (16,))
    gc.collect()
    gc.disable()
    readings = []
    for step in range(1, STEPS + 1):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), labels).backward()
        optimizer.step()
        if step % (STEPS // READINGS) == 0:
            blocks, kib = (
                sys.getallocatedblocks(),
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
            )
            readings.append((blocks, kib))
            print(f"after {step:>6,} steps: {blocks:,} Python blocks, peak {kib:,} KiB", flush=True)
    gc.enable()
    (first_blocks, first_kib), *_, (blocks, kib) = readings
    return blocks - first_blocks < STEPS / 10 and kib - first_kib < 256


def seconds_per_op(depth: int) -> float:
    """Build a chain of ops, run it backward, and drop it."""
    x = torch.ones(1, requires_grad=True)
    marks = [time.process_time()]
    y = x + 0
    deepest = weakref.ref(y.grad_fn)
    for _ in range(depth // 2):
        y = y * 1.0 + 1.0
    marks.append(time.process_time())
    y.backward()
    marks.append(time.process_time())
    del y
    marks.append(time.process_time())
    if x.grad.item() != 1 or deepest() is not None:
        sys.exit("The chain gave a wrong gradient, or was not freed.")
    phases = "".join(f"{(marks[n + 1] - marks[n]) / depth * 1e6:10.2f}" for n in range(3))
    print(f"{'on' if gc.isenabled() else 'off':<10}{depth:>10,}{phases}", flush=True)
    return (marks[-1] - marks[0]) / depth


def time_is_linear() -> bool:
    print(f"\n{'collector':<10}{'ops':>10}{'forward':>10}{'backward':>10}{'free':>10}  (us per op)")
    growths = []
    for switch in (gc.disable, gc.enable):
        switch()
        costs = [seconds_per_op(depth) for depth in DEPTHS]
        growths.append(costs[-1] / costs[0])
    return max(growths) < 2  # Quadratic time would give 4.


if __name__ == "__main__":
    flat, linear = memory_is_flat(), time_is_linear()
    print(f"\nMemory is flat: {flat}. Time is linear: {linear}.")
    sys.exit(not (flat and linear))
