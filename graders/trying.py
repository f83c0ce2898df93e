"""Runs one case on the answer that is installed."""

import zlib

import numpy as np

from graders import limits, live
from graders.cases.base import Attempt, Case, Mismatch
from graders.cases.snippet import Snippet
from graders.results import Outcome
from graders.watch import Watch


def try_case(
    case: Case,
    hidden: bool,
    watch: Watch,
    seed: int,
    earlier: Attempt | None = None,
    source: str | None = None,
    seconds: float | None = None,
) -> Outcome:
    """Run a case, perhaps for a second time. With `source`, compile the answer first."""
    # Seeded by name, so that adding a case changes the inputs of no other.
    case_seed = zlib.crc32(f"{watch.piece.id}/{case.kind}/{hidden}/{seed}".encode())
    attempt = Attempt(Snippet(watch.piece), np.random.default_rng(case_seed))
    if earlier:
        attempt.remembered = earlier.remembered
    failure: BaseException | None = None
    watch.next_case()
    with limits.quiet() as printed, limits.seeded(case_seed):
        try:
            with limits.time_limit(seconds):
                if source is not None:
                    live.install(watch.observed(live.install_source(watch.piece, source)))
                case.run(attempt)
        except KeyboardInterrupt:
            raise
        except Mismatch as mismatch:
            failure = mismatch
        except BaseException as error:  # `exit()` in an answer must not end the check
            failure = attempt.error = error
        finally:
            attempt.snippet.close()
    return Outcome(case, hidden, attempt, failure, printed.getvalue(), watch.ran, watch.odd_return)
