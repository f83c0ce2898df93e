"""The repair of a perplexity whose targets are not shifted, and whose mean is taken wrongly.

A text of one window shows only the first bug, so mending that one alone earns those cases.
"""

from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import variants

NOT_SHIFTED = Mistake(
    "not-shifted",
    "The logits at a position are judged against the token at that same position. Which token "
    "are they a guess for?",
)
BACKWARDS = Mistake(
    "shifted-backwards", "The model is asked for the token before each input. It guesses the next."
)
MEAN_OF_POWERS = Mistake(
    "mean-of-perplexities",
    "One window is right, but several are not. You average the windows' perplexities. In the "
    "formula, does the mean come before `exp` or after it?",
)
MEAN_OF_MEANS = Mistake(
    "mean-of-means", "A short last window counts as much as a full one. Each token must count once."
)
EDGES_LOST = Mistake(
    "edges-lost",
    "The token after each window is never predicted. A window needs `window` inputs, and as many "
    "targets.",
)
TAIL_LOST = Mistake("tail-lost", "The short last window is left out.")
WRONG_COUNT = Mistake(
    "wrong-count", "You divide by the number of tokens. The first token is never predicted."
)
MEANS_ADDED = Mistake(
    "divided-twice",
    "Each window's loss is a mean already, and you divide by the number of tokens again. Add up "
    "the losses of the tokens.",
)
NO_POWER = Mistake("loss-returned", "This is the mean loss. The perplexity is `exp` of it.")
ONE_WINDOW = Mistake("window-ignored", "The model is given more than `window` tokens at once.")
_PREDICTED = (
    BACKWARDS,
    MEAN_OF_POWERS,
    MEAN_OF_MEANS,
    EDGES_LOST,
    TAIL_LOST,
    WRONG_COUNT,
    MEANS_ADDED,
    NO_POWER,
    ONE_WINDOW,
)


def _losses(table: Any, inputs: Any, targets: Any) -> Any:
    logits = table[inputs].cumsum(0)
    return np.logaddexp.reduce(logits, 1) - logits[np.arange(len(targets)), targets]


def perplexity(table: Any, ids: Any, window: int, mistake: Mistake | None = None) -> float:
    """The perplexity, in NumPy, of a model whose logits are running sums of rows of `table`."""
    window = len(ids) if mistake is ONE_WINDOW else window
    reach = window + (mistake is not EDGES_LOST)
    parts = [ids[start : start + reach] for start in range(0, len(ids) - 1, window)]
    parts = [part for part in parts if mistake is not TAIL_LOST or len(part) == reach]
    pairs = [(part[:-1], part[1:]) for part in parts]
    losses = [_losses(table, *(pair[::-1] if mistake is BACKWARDS else pair)) for pair in pairs]
    means = np.array([each.sum() / len(each) for each in losses])
    if mistake in (MEAN_OF_POWERS, MEAN_OF_MEANS):
        return float(np.exp(means).mean() if mistake is MEAN_OF_POWERS else np.exp(means.mean()))
    every = np.concatenate(losses)
    loss = (means if mistake is MEANS_ADDED else every).sum() / (
        len(every) + (mistake is WRONG_COUNT)
    )
    return float(loss if mistake is NO_POWER else np.exp(loss))


def _is_unshifted(got: float, table: Any, ids: Any, window: int) -> bool:
    """On one window this holds whichever way the mean is taken, and whichever end is cut off."""
    parts = (ids, ids[:-1], ids[1:])
    return any(np.isclose(got, np.exp(_losses(table, part, part).mean())) for part in parts)


def case(kind: str, ids: list[int], window: int) -> Case:
    """The model reads all of its window, so where a window starts makes a difference."""
    code = """
        def model(batch):
            return table[batch].cumsum(1)
        perplexity(model, ids, window)
        """
    mistakes = {NOT_SHIFTED: cases.when(_is_unshifted), **variants(perplexity, *_PREDICTED)}
    make = partial(cases.value, kind, code, perplexity, mistakes=mistakes)
    return make(table=cases.normal(4, 4), ids=np.array(ids), window=window)


REPAIR = Piece(
    id="gpt2-repair",
    title="Repair a perplexity",
    points=8,
    module="graders.programs.gpt2",
    targets=("perplexity",),
    repair=True,
    hints=(
        "Take the text `[5, 6, 7]`, and write down what the model is given and what it must "
        "guess. Then print the inputs and the targets of the program.",
        "Compare the last line with the formula. Then think of a text whose last window has a "
        "single target: how much should that window count?",
        "Make `ids[:-1]` and `ids[1:]` first, and cut both into windows. Add up the losses of all "
        'tokens with `reduction="sum"`, divide once, and take `exp` once.',
    ),
    cases=(
        case("a short text", [0, 2, 1], 8),
        case("a text that almost fills a window", [3, 1, 0, 2, 1], 6),
        case("two full windows", [1, 0, 3, 2, 0, 1, 2], 3),
        case("a short last window", [2, 0, 1, 3, 0, 2, 3, 1, 0], 3),
        case("as many tokens as two windows", [0, 3, 1, 2, 3, 0], 3),
    ),
)
