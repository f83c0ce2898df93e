"""distilgpt2 on a student's library, beside Hugging Face's own model. See docs/performance.md.

python -m benchmarks.gpt2 [ROW ...] [--model NAME_OR_FOLDER] [--threads N] [--rounds N]

It needs PyTorch, transformers and the extra `pretrained`. Every piece is installed.
"""

import argparse
import math
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch as pytorch
from transformers import GPT2LMHeadModel
from transformers.utils import logging

import autograd_lib
from autograd_lib import hub, models
from benchmarks.language_steps import ALPHA, RANK, LoRA, fine_tuning
from benchmarks.training import THREAD_VARIABLES, Step, all_answers
from graders import live
from graders.datasets.manual import python_manual

PROMPT = "The best way to understand a neural network is to"
TOKENS = 50
Rows = Iterator[tuple[str, str, str, str, str]]  # What, PyTorch's, ours, the result, its target.


def their_model(name: str) -> Any:
    """From the folder that `hub` reads, so that neither library waits for the network."""
    return GPT2LMHeadModel.from_pretrained(hub.pretrained(name)._weights.parent).eval()


def our_model(name: str) -> models.GPT2:
    published = hub.pretrained(name)
    return models.GPT2.from_published(published.config, published.state_dict())


LOADERS = {"theirs": (pytorch, their_model), "ours": (autograd_lib, our_model)}


def load_and_use(whose: str, name: str) -> None:
    torch, load = LOADERS[whose]
    with torch.no_grad():
        load(name)(torch.tensor([[0]]))


def in_turns(theirs: Step, ours: Step, options: Any) -> tuple[float, float, float]:
    """The median seconds of each, and of the rounds' ratios. One round is to warm up."""
    # With one thread, CPU time is the same as wall time, less what other programs took.
    clock = time.process_time if options.threads == 1 else time.perf_counter

    def seconds(step: Step) -> float:
        started = clock()
        step()
        return clock() - started

    rounds = [(seconds(theirs), seconds(ours)) for _ in range(options.rounds + 1)][1:]
    return (*np.median(rounds, 0), statistics.median(b / a for a, b in rounds))


def timed(what: str, theirs: Step, ours: Step, target: str, options: Any) -> Rows:
    a, b, ratio = in_turns(theirs, ours, options)
    yield what, f"{a * 1e3:.0f} ms", f"{b * 1e3:.0f} ms", f"{ratio:.2f}", target


def text_ids(name: str, rows: int, columns: int) -> np.ndarray:
    ids = hub.pretrained(name).tokenizer.encode(python_manual()[0][: 8 * rows * columns])
    return np.array(ids[: rows * columns]).reshape(rows, columns)


def memory(options: Any) -> Rows:
    """In new processes. It is the first row, since a process inherits its parent's peak."""
    command = [sys.executable, "-m", "benchmarks.gpt2", "--model", options.model, "--peak-of"]
    theirs, ours = (int(subprocess.check_output([*command, whose])) for whose in LOADERS)
    size = hub.pretrained(options.model)._weights.stat().st_size
    what = f"peak memory of loading and one token, ÷ the file's {size / 1e6:.0f} MB"
    yield what, f"{theirs / 1e6:.0f} MB", f"{ours / 1e6:.0f} MB", f"{ours / size:.2f}", "at most 2"


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (sys.platform == "darwin" or 1024)


def loading(options: Any) -> Rows:
    """PyTorch maps the file, and reads a weight only when it is first used."""
    name, target = options.model, "at most 1.5"
    yield from timed("loading", lambda: their_model(name), lambda: our_model(name), target, options)
    theirs, ours = (lambda whose=whose: load_and_use(whose, name) for whose in LOADERS)
    yield from timed("loading and one token", theirs, ours, target, options)


def generation(options: Any) -> Rows:
    theirs, ours = their_model(options.model), our_model(options.model)
    prompt = hub.pretrained(options.model).tokenizer.encode(PROMPT)

    def their_text() -> list[int]:
        settings = {"max_new_tokens": TOKENS, "do_sample": False, "eos_token_id": None}
        return theirs.generate(pytorch.tensor([prompt]), **settings)[0].tolist()

    def our_text() -> list[int]:
        return models.generate(ours, prompt, TOKENS, temperature=0)

    expected, found = their_text(), our_text()
    with pytorch.no_grad(), autograd_lib.no_grad():
        logits = theirs(pytorch.tensor([expected])).logits.numpy()
        gap = np.abs(ours(autograd_lib.tensor([expected])).numpy() - logits).max()
    yield f"largest difference in logits, over {len(expected)} tokens", "", "", f"{gap:.1e}", "1e-3"
    same = np.equal(expected, found)[len(prompt) :].sum()
    yield "greedy tokens that are the same", "", "", str(same), str(TOKENS)
    a, b, ratio = in_turns(their_text, our_text, options)
    rates = f"{TOKENS / a:.1f}", f"{TOKENS / b:.1f}"
    yield "tokens a second, with the KV cache", *rates, f"{1 / ratio:.2f}", "at least 0.9"


def lora(options: Any) -> Rows:
    theirs, ours = their_model(options.model).requires_grad_(False), our_model(options.model)
    for block in theirs.transformer.h:
        block.attn.c_attn = LoRA(block.attn.c_attn, theirs.config.n_embd)
    models.add_lora(ours, ["qkv"], RANK, ALPHA)
    ids = text_ids(options.model, 2, 65)
    their_step = fine_tuning(
        pytorch, theirs, lambda x: theirs(x, use_cache=False).logits, pytorch.tensor(ids)
    )
    our_step = fine_tuning(autograd_lib, ours, ours, autograd_lib.tensor(ids))
    what = f"a LoRA step: rank {RANK}, 2 texts of 64 tokens"
    yield from timed(what, their_step, our_step, "at most 1.2", options)


def int8(options: Any) -> Rows:
    model, ids = our_model(options.model), autograd_lib.tensor(text_ids(options.model, 8, 129))

    def bytes_of(kind: type) -> int:
        layers = (each for each in model.modules() if isinstance(each, kind))
        return sum(x.array.nbytes for layer in layers for x in layer.state_dict().values())

    def perplexity() -> float:
        loss = autograd_lib.nn.functional.cross_entropy
        with autograd_lib.no_grad():
            losses = [loss(model(row[None, :-1])[0], row[1:]).item() for row in ids]
        return math.exp(statistics.mean(losses))

    whole, before = bytes_of(autograd_lib.nn.Linear), perplexity()
    models.quantize(model)
    small, after = bytes_of(models.Int8Linear), perplexity()
    sizes = f"{whole / 1e6:.0f} to {small / 1e6:.0f} MB"
    yield "int8: memory of the layers quantized", "", sizes, f"{small / whole:.2f}", "at most 0.35"
    what, change = (
        "int8: perplexity on 1,024 tokens of Python's manual",
        f"{after / before - 1:+.1%}",
    )
    yield what, "", f"{before:.1f} to {after:.1f}", change, "within 2%"


ROWS = {each.__name__: each for each in (memory, loading, generation, lora, int8)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peak-of", choices=LOADERS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)!r}. The rows are {', '.join(ROWS)}.")
    threads = dict.fromkeys(THREAD_VARIABLES, str(options.threads))
    if not (options.peak_of or threads.items() <= os.environ.items()):
        # A library reads its number of threads when it loads.
        command = [sys.executable, "-m", "benchmarks.gpt2", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=os.environ | threads).returncode)
    try:
        hub.pretrained(options.model)
    except hub.Unavailable as error:
        parser.exit(1, f"{error}\n")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with live.only(answers := all_answers(projects=True)):
        if options.peak_of:
            before = peak_bytes()
            load_and_use(options.peak_of, options.model)
            print(peak_bytes() - before)
            return
        versions = f"NumPy {np.__version__}, PyTorch {pytorch.__version__}"
        print(f"{versions}, threads: {options.threads}, pieces installed: {len(answers)}\n")
        print(f"| {options.model} | PyTorch | Ours | Result | Target |\n{'|---' * 5}|")
        for name, rows in ROWS.items():
            for row in rows(options) if name in (options.rows or ROWS) else ():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
