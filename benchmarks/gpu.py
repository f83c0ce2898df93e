"""Tests the library and the lessons on the GPU, times it, and writes a report. See docs/cuda.md.

python -m benchmarks.gpu [--report FILE] [--only tests|speed] [--device cpu] [--width N]
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from xml.etree import ElementTree

import numpy as np
import torch as pytorch

import autograd_lib
from autograd_lib import models
from benchmarks.language_steps import ALPHA, RANK, LoRA, PlainGPT2, fine_tuning
from benchmarks.training import THREAD_VARIABLES, Step, all_answers, floats, labels, training
from graders import live

ROOT = Path(__file__).resolve().parent.parent
TESTS = ["tests/library", "tests/test_lessons_on_gpu.py"]
ROUNDS = 7
TEST_SECONDS = 480
TOKENS = 50


def network(torch: ModuleType, device: str, sizes: list[int], batch: int, loss: str) -> Step:
    """A step of a ReLU network with Adam."""
    nn, layers = torch.nn, []
    for pair in pairwise(sizes):
        layers += [nn.Linear(*pair), nn.ReLU()]
    model = nn.Sequential(*layers[:-1]).to(device)
    x = floats(torch, 2, batch, sizes[0])
    y = floats(torch, 2, batch, sizes[-1]) if loss == "MSE" else labels(torch, sizes[-1], 2, batch)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4)
    return training(model, getattr(nn, f"{loss}Loss")(), optimizer, x.to(device), y.to(device))


def seconds_per_step(step: Step, count: int, device: str) -> float:
    """The clock starts and stops with the GPU idle. Both libraries share its one context."""
    wait = pytorch.cuda.synchronize if device == "cuda" else lambda: None
    step()
    wait()
    started = time.perf_counter()
    for _ in range(count):
        step()
    wait()
    return (time.perf_counter() - started) / count


def in_turns(
    theirs: Step, bare: Step, full: Step, answers: Any, count: int, device: str
) -> tuple[float, float, float, float]:
    """PyTorch's seconds and ours, their ratio, and the ratio with `answers` installed."""
    turns = [(theirs, []), (bare, []), (full, answers)]
    times: list[list[float]] = [[], [], []]
    for _ in range(ROUNDS):
        for taken, (step, installed) in zip(times, turns, strict=True):
            with live.only(installed):
                taken.append(seconds_per_step(step, count, device))
    ratios = (statistics.median(np.divide(each, times[0])) for each in times[1:])
    return *map(statistics.median, times[:2]), *ratios


def speed(device: str, width: int) -> list[str]:
    wide = f"four layers of {width}, batch {width}, cross-entropy"
    rows = {
        wide: ([width] * 5, width, "CrossEntropy", 3, 1.1),
        "1000-100-10, batch 64, MSE": ([1000, 100, 10], 64, "MSE", 100, 1.5),
        "1000-100-10, batch 64, cross-entropy": ([1000, 100, 10], 64, "CrossEntropy", 100, 1.5),
    }
    lines = ["| A step with Adam | PyTorch, ms | Ours, ms | Ratio | Target | With pieces |"]
    lines.append("|---" * 6 + "|")
    answers, ours = all_answers(), {}
    for name, (*shape, count, target) in rows.items():
        steps = [network(torch, device, *shape) for torch in (pytorch, autograd_lib, autograd_lib)]
        theirs, ours[name], ratio, pieces = in_turns(*steps, answers, count, device)
        figures = f"{theirs * 1e3:.3f} | {ours[name] * 1e3:.3f} | {ratio:.2f} | {target}"
        lines.append(f"| {name} | {figures} | {pieces:.2f} |")
    command = [sys.executable, "-m", "benchmarks.gpu", "--cpu-step", "--width", str(width)]
    slow = float(run(command, dict.fromkeys(THREAD_VARIABLES, "2")).stdout)
    verdict = f"{slow:.2f} s on our CPU path, two threads: {slow / ours[wide]:.0f} times as long"
    return [*lines, "", f"The wide step takes {verdict} (target: 50)."]


def language_model(device: str, width: int) -> list[str]:
    """Seeded weights, so no network is needed. At the default `width` it is distilgpt2's shape."""
    heads = max(1, 12 * width // 4096)
    config = models.GPT2Config(50257 * width // 4096, n_embd=64 * heads, n_layer=6, n_head=heads)
    autograd_lib.manual_seed(0)
    ours, theirs = models.GPT2(config), PlainGPT2(config)
    for table in (ours.tokens, ours.positions):
        autograd_lib.nn.init.normal_(table.weight, std=0.02)
    theirs.load_state_dict({key: pytorch.tensor(x.numpy()) for key, x in ours.state_dict().items()})
    ours.to(device), theirs.to(device)
    answers, prompt = all_answers(projects=True), list(range(10))

    def row(name: str, target: float, their_step: Step, our_step: Step, count: int) -> str:
        a, b, ratio, pieces = in_turns(their_step, our_step, our_step, answers, count, device)
        return f"| {name} | {a * 1e3:.1f} | {b * 1e3:.1f} | {ratio:.2f} | {target} | {pieces:.2f} |"

    title = f"GPT-2, 6 blocks of width {config.n_embd}"
    lines = [
        f"| {title} | PyTorch, ms | Ours, ms | Ratio | Target | With pieces |",
        "|---" * 6 + "|",
    ]
    their_text = partial(theirs.generate, prompt, TOKENS)
    our_text = partial(models.generate, ours, prompt, TOKENS, temperature=0)
    with live.only(answers):
        same = np.equal(their_text(), our_text())[len(prompt) :].sum()
    lines.append(row(f"{TOKENS} greedy tokens with the KV cache", 1.11, their_text, our_text, 1))

    models.add_lora(ours, ["qkv"], RANK, ALPHA)
    for block in theirs.requires_grad_(False).blocks:
        block.qkv = LoRA(block.qkv, config.n_embd)
    length = max(8, 256 * width // 4096)
    steps = [
        fine_tuning(torch, model, model, labels(torch, config.vocab_size, 8, length + 1).to(device))
        for torch, model in ((pytorch, theirs), (autograd_lib, ours))
    ]
    lines.append(row(f"a LoRA step: rank {RANK}, 8 texts of {length} tokens", 1.2, *steps, 3))
    return [*lines, "", f"With pieces, {same} of the {TOKENS} tokens are the same as PyTorch's."]


def run(command: list[str], variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
    settings = {"cwd": ROOT, "env": os.environ | variables, "timeout": TEST_SECONDS}
    return subprocess.run(command, capture_output=True, encoding="utf-8", **settings)


def run_tests(device: str) -> tuple[list[str], bool]:
    """Most of the time goes into compiling CuPy's kernels, so each core takes a share."""
    shares = min(os.cpu_count() or 1, 14)

    def run_share(number: int) -> list[ElementTree.Element]:
        report = Path(folder, f"{number}.xml")
        options = ["-q", "--tb=short", "-k", device, f"--share={number}/{shares}"]
        command = [sys.executable, "-m", "pytest", *TESTS, *options, f"--junitxml={report}"]
        finished = run(command, dict.fromkeys(THREAD_VARIABLES, "1"))
        if finished.returncode:
            print(finished.stdout, finished.stderr, flush=True)
        return list(ElementTree.parse(report).iter("testcase"))

    started = time.perf_counter()
    with TemporaryDirectory() as folder, ThreadPoolExecutor(shares) as pool:
        cases = [case for share in pool.map(run_share, range(shares)) for case in share]
    outcomes = [(case[0].tag if len(case) else "passed", case.get("name")) for case in cases]
    counts = Counter(outcome for outcome, _ in outcomes)
    failed = [f"- {name}" for outcome, name in outcomes if outcome in ("failure", "error")]
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    took = f"{time.perf_counter() - started:.0f} s in {shares} processes"
    return [f"Tests on {device}: {summary}, {took}.", *failed], bool(cases) and not failed


def machine(device: str) -> str:
    versions = f"Python {sys.version.split()[0]}, NumPy {np.__version__}"
    versions += f", PyTorch {pytorch.__version__}"
    if device == "cpu":
        return f"On the CPU: nothing here ran on a GPU. {versions}."
    cupy = autograd_lib.devices.require_cupy()
    toolkit = "{}.{}".format(*divmod(cupy.cuda.runtime.runtimeGetVersion() // 10, 100))
    card = autograd_lib.cuda.get_device_name()
    return f"{card}, CUDA {toolkit}, CuPy {cupy.__version__}, {versions}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, default=Path("gpu-report.md"))
    parser.add_argument("--only", choices=["tests", "speed"])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument(
        "--width", type=int, default=4096, help="of the wide network; GPT-2 follows"
    )
    parser.add_argument("--cpu-step", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.cpu_step:
        step = network(autograd_lib, "cpu", [options.width] * 5, options.width, "CrossEntropy")
        print(seconds_per_step(step, 1, "cpu"))
        return
    if options.device == "cuda" and (reason := autograd_lib.devices.find_cupy()[1]):
        parser.exit(1, f"There is no GPU to test: {reason}. To try the script, add --device cpu.\n")
    lines, passed = [], True

    def add(more: list[str]) -> None:
        lines.extend([*more, ""])
        print(*more, sep="\n", flush=True)
        options.report.write_text("\n".join(lines), encoding="utf-8")

    add([machine(options.device)])
    if options.only != "tests":
        add(speed(options.device, options.width))
        add(language_model(options.device, options.width))
    if options.only != "speed":
        summary, passed = run_tests(options.device)
        add(summary)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
