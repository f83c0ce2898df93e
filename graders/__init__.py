"""What a lesson notebook calls, and what an instructor needs to declare an exercise."""

from graders import cases, command
from graders.catalog import register
from graders.notebook import (
    check,
    hint,
    ignore_workspace,
    include_hidden,
    progress,
    scores,
    start,
    supplied,
    use_mine,
    use_reference,
)
from graders.piece import Mistake, Piece

__all__ = [
    "Mistake",
    "Piece",
    "cases",
    "check",
    "hint",
    "ignore_workspace",
    "include_hidden",
    "progress",
    "register",
    "scores",
    "start",
    "supplied",
    "use_mine",
    "use_reference",
]

command.offer_magic()
