"""Puts answers into the running library, and takes them out again."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib import import_module
from operator import attrgetter
from typing import Any

from autograd_lib import dispatch
from graders import catalog
from graders.answer import Answer, compile_answer, stub
from graders.errors import Unanswered
from graders.patching import redirected, replaced
from graders.piece import Piece
from graders.source import is_blank, reference_answer

_installed: dict[str, tuple[Answer, ExitStack]] = {}
_references: dict[str, list[Any]] = {}


def installed(piece_id: str) -> Answer | None:
    """What runs in the piece's place. None means the reference."""
    return _installed[piece_id][0] if piece_id in _installed else None


def references(piece: Piece) -> list[Any]:
    """The library's own functions that an answer to the piece replaces."""
    if piece.is_program:
        return [_as_written(piece.module)[target] for target in piece.targets]
    if piece.id in _installed:
        return _references[piece.id]
    return [attrgetter(target)(import_module(piece.module)) for target in piece.targets]


def install(answer: Answer) -> None:
    piece = answer.piece
    uninstall(piece.id)
    _references[piece.id] = references(piece)
    module = import_module(piece.module)
    with ExitStack() as undo:
        for target, function in {} if piece.is_program else answer.functions.items():
            owner, _, method = target.partition(".")
            if method:
                undo.enter_context(replaced(getattr(module, owner), method, function))
            else:
                undo.enter_context(redirected(getattr(module, owner), function))
        _installed[piece.id] = (answer, undo.pop_all())
    answer.show_in_tracebacks()
    _announce_swap(piece)


def install_source(piece: Piece, source: str) -> Answer:
    """Compile and install an answer. If that fails, the piece raises until it is mended."""
    install(stub(piece, "has an error in its cell"))
    stages = [
        installed(each.id) or Answer(each, {}, reference_answer(each))
        for each in map(catalog.piece, piece.builds_on or ())
    ]
    try:
        answer = compile_answer(piece, source, stages)
    except Unanswered as error:  # The body of a class runs at once.
        waits = f"waits for exercise {error.piece_id}"
        install(stub(piece, error.reason if error.piece_id == piece.id else waits))
        raise
    install(answer)
    return answer


def stand_ins(
    piece: Piece, passing: Iterable[Answer], sources: Mapping[str, str | None]
) -> list[Answer]:
    """What the piece's check takes from the student's other work, since no reference can serve."""
    stages = [Answer(catalog.piece(name), {}, sources.get(name)) for name in piece.builds_on or ()]
    return [*(answer for answer in passing if is_blank(answer.piece)), *stages]


def uninstall(piece_id: str) -> None:
    if piece_id in _installed:
        answer, undo = _installed.pop(piece_id)
        undo.close()
        _announce_swap(answer.piece)


def install_only(answers: Iterable[Answer]) -> None:
    for piece_id in list(_installed):
        uninstall(piece_id)
    for answer in answers:
        install(answer)


@contextmanager
def only(answers: Iterable[Answer]) -> Iterator[None]:
    """Run with these answers and the reference for the rest, then put back what was there."""
    before = [answer for answer, _ in _installed.values()]
    try:
        install_only(answers)
        yield
    finally:
        install_only(before)


@cache
def _as_written(module: str) -> dict[str, Any]:
    return dict(vars(import_module(module)))


def _announce_swap(piece: Piece) -> None:
    if piece.is_program:  # Its names may be classes, and nothing in the library holds them.
        names = vars(import_module(piece.module))
        names |= _as_written(piece.module)
        for answer, _ in _installed.values():
            names |= answer.functions if answer.piece.module == piece.module else {}
    dispatch.set_replaced(each for piece_id in _installed for each in _references[piece_id])
    sources = {piece_id: answer.source for piece_id, (answer, _) in _installed.items()}
    sources = {name: sources[name] for name in sources if not _installed[name][0].piece.is_program}
    if sources:
        dispatch.worker_setup["pieces"] = partial(_install_in_worker, sources)
    else:
        dispatch.worker_setup.pop("pieces", None)


def _install_in_worker(sources: dict[str, str | None]) -> None:
    # An instructor's own pieces are registered in the notebook, where a worker cannot see them.
    for piece_id in filter(catalog.lesson_of, sources):
        piece, source = catalog.piece(piece_id), sources[piece_id]
        if source is None:
            install(stub(piece))
        else:
            install_source(piece, source)
