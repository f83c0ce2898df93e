"""The size of a launch."""

import math

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import variants

ROUNDS_DOWN = Mistake(
    "blocks-round-down", "The number of blocks is rounded down, so the last elements get no thread."
)
SPARE_BLOCK = Mistake(
    "spare-block", "There is one block too many when `n` is an exact multiple of `threads`."
)
SPARE_WARP = Mistake(
    "spare-warp", "There are 32 threads too many when `n` is an exact multiple of 32."
)
PART_OF_WARP = Mistake("part-of-warp", "`threads` is not rounded up to a multiple of 32.")
ALWAYS_LIMIT = Mistake("always-limit", "`threads` is `limit` even when fewer would be enough.")
NO_LIMIT = Mistake("no-limit", "`threads` goes above `limit`.")
SWAPPED = Mistake("swapped", "The two numbers are in the wrong order: `blocks` comes first.")
NEAREST = Mistake(
    "blocks-to-nearest", "The number of blocks is rounded to the nearest. Round it up."
)
DOUBLED = Mistake(
    "power-of-two", "`threads` is a power of two. A smaller multiple of 32 is enough."
)
_MISTAKES = (
    *(ROUNDS_DOWN, SPARE_BLOCK, SPARE_WARP, PART_OF_WARP, ALWAYS_LIMIT, NO_LIMIT, SWAPPED),
    *(NEAREST, DOUBLED),
)


def _size(n: int, limit: int, mistake: Mistake | None = None) -> tuple[int, int]:
    enough = 32 * math.ceil((n + (mistake is SPARE_WARP)) / 32)
    enough = {PART_OF_WARP: n, ALWAYS_LIMIT: limit}.get(mistake, enough) if mistake else enough
    if mistake is DOUBLED:
        enough = 2 ** math.ceil(math.log2(enough))
    threads = enough if mistake is NO_LIMIT else min(enough, limit)
    blocks = len(range(0, n + (mistake is SPARE_BLOCK), threads))
    if mistake is ROUNDS_DOWN:
        blocks = n // threads
    if mistake is NEAREST:
        blocks = max(1, round(n / threads))
    return (threads, blocks) if mistake is SWAPPED else (blocks, threads)


def size_case(kind: str, n: int, limit: int = 256) -> Case:
    mistakes = variants(_size, *_MISTAKES)
    return cases.value(kind, "launch_size(n, limit)", _size, mistakes=mistakes, n=n, limit=limit)


LAUNCH = Piece(
    id="cuda-launch",
    title="The size of a launch",
    points=10,
    module="autograd_lib.kernels.sources",
    targets=("launch_size",),
    hints=(
        "Both steps ask the same question: how many groups of one size hold `n` things?",
        "`a // b` rounds down. To round up, add something to `a` first: enough to lift any "
        "remainder to the next multiple of `b`, but not enough to lift an exact multiple.",
    ),
    cases=(
        size_case("five elements", 5),
        size_case("exactly one warp", 32),
        size_case("one more than a warp", 33),
        size_case("exactly two blocks", 512),
        size_case("a last block that is partly used", 1000),
        size_case("another limit", 1000, 128),
        cases.since(2, size_case("a last block that is almost empty", 520)),
        cases.since(2, size_case("many warps, below a large limit", 600, 1024)),
    ),
)
