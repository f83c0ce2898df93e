"""Prints the figures of docs/checks.md. Exits with 1 if a check has a gap."""

import argparse
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from graders import catalog
from graders.engine import grade
from graders.report import as_text
from graders.source import reference_answer
from tests import bank
from tests.quality import equivalent
from tests.quality.mutation import mutants

# A mutant that fills memory should get a MemoryError, and leave the machine alone.
MEMORY_LIMIT = 6 * 2**30


def measure_bank(piece):
    counts = Counter()
    for answer in bank.answers():
        if answer.piece_id != piece.id:
            continue
        result = grade(piece, answer.source, locate=answer.cause == "one-change")
        if answer.cause is None:
            verdicts = ["right answers", "with full marks" if result.passed else "GAP"]
        else:
            named = {answer.cause: "true cause", None: "no cause"}.get(result.cause, "false cause")
            verdicts = ["wrong answers", "GAP" if result.passed else "losing points", named]
        counts.update(verdicts)
        if {"GAP", "no cause", "false cause"} & set(verdicts):
            print(f"{answer}: {verdicts}, said {result.cause}", flush=True)
    return counts


def measure_mutants(piece):
    counts = Counter()
    for mutant in mutants(reference_answer(piece)):
        counts["mutants"] += 1
        if not grade(piece, mutant.source, locate=False).passed:
            counts["losing points"] += 1
        elif mutant.change in equivalent.changes(piece.id):
            counts["equivalent"] += 1
        else:
            counts["GAP"] += 1
            print(f"{piece.id} survived: {mutant.change}", flush=True)
    return counts


def measure_seeds(piece, seeds):
    counts = Counter()
    others = [each for each in bank.answers() if each.piece_id == piece.id and not each.cause]
    for source in [reference_answer(piece), *(answer.source for answer in others)]:
        counts["right answers"] += 1
        for seed in range(1, seeds + 1):
            result = grade(piece, source, seed=seed)
            counts["checks passed" if result.passed else "GAP"] += 1
            if not result.passed:
                print(f"seed {seed}: {as_text(result)[:600]}", flush=True)
    return counts


def measure_time(piece):
    started = time.perf_counter()
    passed = grade(piece, reference_answer(piece)).passed
    print(f"{time.perf_counter() - started:.3f} s  {piece.id}", flush=True)
    return Counter(["checks" if passed else "GAP"])


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.quality", description=__doc__)
    parser.add_argument("measure", choices=["bank", "mutants", "seeds", "time"])
    parser.add_argument("prefixes", nargs="*", default=[""], help="of piece ids, such as nn-")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    measure = {
        "bank": measure_bank,
        "mutants": measure_mutants,
        "seeds": partial(measure_seeds, seeds=options.seeds),
        "time": measure_time,
    }[options.measure]
    pieces = [
        each.id for each in catalog.all_pieces() if each.id.startswith(tuple(options.prefixes))
    ]
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    with ProcessPoolExecutor(options.jobs) as pool:
        total = sum(pool.map(partial(measure_by_id, measure), pieces), Counter())
    print(", ".join(f"{name}: {count}" for name, count in total.items()))
    sys.exit(bool(total["GAP"]))


def measure_by_id(measure, piece_id):
    return measure(catalog.piece(piece_id))


if __name__ == "__main__":
    main()
