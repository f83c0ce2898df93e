"""A training step against PyTorch eager, on the CPU in float32. See docs/performance.md.

python benchmarks/training.py [ROW ...] [--threads one|default] [--seconds S] [--projects]
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import torch as pytorch

import autograd_lib
from graders import catalog, live
from graders.answer import Answer
from graders.source import reference_answer

Step = Callable[[], Any]
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
ROUNDS = 11
BATCHES = 16  # A single batch would soon be learnt by heart, and its gradients would vanish.


def floats(torch: ModuleType, *shape: int) -> Any:
    return torch.from_numpy(np.random.default_rng(0).standard_normal(shape, np.float32))


def labels(torch: ModuleType, classes: int, *shape: int) -> Any:
    return torch.from_numpy(np.random.default_rng(shape).integers(classes, size=shape))


def training(model: Any, loss: Any, optimizer: Any, inputs: Any, targets: Any) -> Step:
    """Return the usual step. Each call takes the next of the batches in `inputs` and `targets`."""
    batches = list(zip(inputs, targets, strict=True))

    def step() -> None:
        x, y = batch = batches.pop(0)
        batches.append(batch)
        optimizer.zero_grad()
        loss(model(x), y).backward()
        optimizer.step()

    return step


def mlp(torch: ModuleType, optimizer: str) -> Step:
    nn = torch.nn
    model = nn.Sequential(nn.Linear(1000, 100), nn.ReLU(), nn.Linear(100, 10))
    chosen = getattr(torch.optim, optimizer)(model.parameters(), lr=1e-4)
    data = floats(torch, BATCHES, 64, 1000), floats(torch, BATCHES, 64, 10)
    return training(model, nn.MSELoss(), chosen, *data)


def line(torch: ModuleType) -> Step:
    model = torch.nn.Linear(1, 1)
    x = torch.linspace(0, 1, 11).reshape(1, 11, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    return training(model, torch.nn.MSELoss(), optimizer, x, 2 * x + floats(torch, 1, 11, 1))


def conv(torch: ModuleType) -> Step:
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(16 * 7 * 7, 10)),
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    data = floats(torch, BATCHES, 64, 1, 28, 28), labels(torch, 10, BATCHES, 64)
    return training(model, nn.CrossEntropyLoss(), optimizer, *data)


def loader(torch: ModuleType) -> Step:
    dataset = torch.utils.data.TensorDataset(floats(torch, 10_000, 64), labels(torch, 10, 10_000))
    batches = torch.utils.data.DataLoader(dataset, batch_size=32, shuffle=True)
    return lambda: sum(1 for _ in batches)


def custom_loader(torch: ModuleType) -> Step:
    """The same data in a class of the user's own, which must be read one sample at a time."""
    inputs, targets = floats(torch, 10_000, 64), labels(torch, 10, 10_000)

    class Rows:
        def __len__(self) -> int:
            return len(inputs)

        def __getitem__(self, index: int) -> Any:
            return inputs[index], targets[index]

    batches = torch.utils.data.DataLoader(Rows(), batch_size=32, shuffle=True)
    return lambda: sum(1 for _ in batches)


def resnet(torch: ModuleType) -> Step:
    """One residual block of 16 channels, on batches of 32 images of 16x16."""
    nn = torch.nn
    block = nn.Sequential(
        *(nn.Conv2d(16, 16, 3, padding=1, bias=False), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 16, 3, padding=1, bias=False), nn.BatchNorm2d(16)),
    )
    head = nn.Sequential(nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 10))
    optimizer = torch.optim.SGD(nn.ModuleList([block, head]).parameters(), lr=0.01)
    data = floats(torch, BATCHES, 32, 16, 16, 16), labels(torch, 10, BATCHES, 32)
    return training(lambda x: head(x + block(x)), nn.CrossEntropyLoss(), optimizer, *data)


def tagger(torch: ModuleType, encoder: Any, encode: Callable[[Any], Any]) -> Step:
    """Give one of 10 tags to each word, in batches of 32 sentences of 32 words."""
    nn = torch.nn
    embedding, head = nn.Embedding(100, 64), nn.Linear(64, 10)
    optimizer = torch.optim.Adam(nn.ModuleList([embedding, encoder, head]).parameters())
    data = labels(torch, 100, BATCHES, 32, 32), labels(torch, 10, BATCHES, 32 * 32)

    def model(words: Any) -> Any:
        return head(encode(embedding(words))).reshape(-1, 10)

    return training(model, nn.CrossEntropyLoss(), optimizer, *data)


def lstm(torch: ModuleType) -> Step:
    encoder = torch.nn.LSTM(64, 64, batch_first=True)
    return tagger(torch, encoder, lambda x: encoder(x)[0])


def transformer(torch: ModuleType) -> Step:
    layer = torch.nn.TransformerEncoderLayer(64, 4, 256, dropout=0.0, batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, 2)
    return tagger(torch, encoder, encoder)


# For each row: how to build its step from either library, and the targets on one thread,
# bare and with a student's pieces.
ROWS: dict[str, tuple[Callable[[ModuleType], Step], float, float | None]] = {
    "mlp-adam": (partial(mlp, optimizer="Adam"), 0.7, 1.0),
    "mlp-sgd": (partial(mlp, optimizer="SGD"), 0.7, 1.0),
    "line": (line, 0.5, 1.0),
    "conv": (conv, 1.0, 1.25),
    "resnet": (resnet, 1.25, 1.75),
    "loader": (loader, 0.1, 1.5),
    "own-dataset": (custom_loader, 1.0, None),
    "lstm": (lstm, 1.25, 1.5),
    "transformer": (transformer, 1.25, 1.5),
}


def all_answers(projects: bool = False) -> list[Answer]:
    """Every piece as a student would have it: the reference's text, compiled as an answer."""
    lessons = catalog.LESSONS if projects else catalog.CORE
    pieces = [each for lesson in lessons for each in catalog.lesson_pieces(lesson)]
    with live.only([]):
        return [
            live.install_source(each, reference_answer(each))
            for each in pieces
            if not each.is_program
        ]


def seconds_per_step(step: Step, seconds: float, clock: Callable[[], float]) -> float:
    """Warm up for a third of the time, which also lets the other library's threads fall asleep."""
    started, count = time.perf_counter(), 0
    while time.perf_counter() - started < seconds / 3:
        step()
        count += 1
    started = clock()
    for _ in range(2 * count):
        step()
    return (clock() - started) / (2 * count)


def measure(names: list[str], threads: str, seconds: float, projects: bool) -> None:
    # With one thread, CPU time is the same as wall time, less what other programs took.
    clock = time.process_time if threads == "one" else time.perf_counter
    answers = all_answers(projects)
    print(f"\nThreads: {pytorch.get_num_threads()} ({threads})")
    print(
        f"{'':<12}{'PyTorch':>12}{'library':>12}{'ratio':>8}{'target':>8}{'pieces':>8}{'target':>8}"
    )
    for name in names:
        build, *targets = ROWS[name]
        bare, full = (each if each and threads == "one" else "" for each in targets)
        pytorch.manual_seed(0)
        autograd_lib.manual_seed(0)
        turns = [(build(pytorch), []), (build(autograd_lib), []), (build(autograd_lib), answers)]
        rounds: list[list[float]] = []
        for _ in range(ROUNDS):
            rounds.append([])
            for step, installed in turns:
                with live.only(installed):
                    rounds[-1].append(seconds_per_step(step, seconds / ROUNDS / 3, clock))
        theirs, ours, _ = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(times[1] / times[0] for times in rounds)
        pieces = statistics.median(times[2] / times[0] for times in rounds)
        print(
            f"{name:<12}{theirs * 1e3:9.3f} ms{ours * 1e3:9.3f} ms{ratio:8.2f}"
            f"{bare:>8}{pieces:8.2f}{full:>8}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--threads", choices=["one", "default"], help="both, if left out")
    parser.add_argument("--seconds", type=float, default=3, help="for each row")
    parser.add_argument("--projects", action="store_true", help="install their pieces too")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)!r}. The rows are {', '.join(ROWS)}.")
    if options.child:
        measure(options.rows or list(ROWS), options.threads, options.seconds, options.projects)
        return
    print(f"Python {sys.version.split()[0]}, NumPy {np.__version__}, PyTorch {pytorch.__version__}")
    print(
        "ratio: library / PyTorch. pieces: the same with a student's pieces installed.", flush=True
    )
    # A library reads its number of threads when it loads, so each setting needs a new process.
    for threads in [options.threads] if options.threads else ["one", "default"]:
        variables = {key: value for key, value in os.environ.items() if key not in THREAD_VARIABLES}
        if threads == "one":
            variables |= dict.fromkeys(THREAD_VARIABLES, "1")
        command = [sys.executable, *sys.argv, "--child", "--threads", threads]
        if status := subprocess.run(command, env=variables).returncode:
            sys.exit(status)


if __name__ == "__main__":
    main()
