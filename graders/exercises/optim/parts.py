"""Cases that look at each formula of an answer alone, and so can tell which one is wrong.

They come last in a piece, so that a mistake which a model predicts exactly is named first.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case
from graders.exercises.optim.trials import Slip, verdicts


@dataclass(frozen=True)
class Part:
    """One entry of a result. `suspects` has known wrong values; any other one is `otherwise`."""

    expected: Any
    otherwise: Mistake
    suspects: Mapping[Mistake, Any] = field(default_factory=dict)


def _close(got: Any, value: Any) -> bool:
    return bool(np.allclose(got, value, rtol=1e-5, atol=1e-7))


def in_parts(kind: str, code: str, parts: Mapping[str, Part], **inputs: Any) -> Case:
    """`code` gives a dictionary with the keys of `parts`. The first wrong entry takes the blame.

    The code should hand out clones, so that a changed input cannot spoil a later entry.
    """

    def blamed(got: Any) -> Slip:
        for name, part in parts.items():
            if not _close(got[name], part.expected):
                known = (slip for slip, value in part.suspects.items() if _close(got[name], value))
                return next(known, part.otherwise)
        return None

    named = [each for part in parts.values() for each in (*part.suspects, part.otherwise)]
    mistakes = verdicts(blamed, named)
    expected = {name: part.expected for name, part in parts.items()}
    return cases.value(kind, code, expected, changes=("w",), mistakes=mistakes, **inputs)
