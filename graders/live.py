"""Puts answers into the running library, and takes them out again."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import Any

from autograd_lib import dispatch
from graders import catalog
from graders.answer import Answer, compile_answer, stub
from graders.patching import redirected, replaced
from graders.piece import Piece

_installed: dict[str, tuple[Answer, ExitStack]] = {}
_references: dict[str, list[Any]] = {}


def installed(piece_id: str) -> Answer | None:
    """What runs in the piece's place. None means the reference."""
    return _installed[piece_id][0] if piece_id in _installed else None


def references(piece: Piece) -> list[Any]:
    """The library's own functions that an answer to the piece replaces."""
    if piece.id in _installed:
        return _references[piece.id]
    return [attrgetter(target)(import_module(piece.module)) for target in piece.targets]


def install(answer: Answer) -> None:
    uninstall(answer.piece.id)
    _references[answer.piece.id] = references(answer.piece)
    module = import_module(answer.piece.module)
    with ExitStack() as undo:
        for target, function in answer.functions.items():
            owner, _, method = target.partition(".")
            if method:
                undo.enter_context(replaced(getattr(module, owner), method, function))
            else:
                undo.enter_context(redirected(getattr(module, owner), function))
        _installed[answer.piece.id] = (answer, undo.pop_all())
    answer.show_in_tracebacks()
    _announce_swap()


def install_source(piece: Piece, source: str) -> Answer:
    """Compile and install an answer. If that fails, the piece raises until it is mended."""
    install(stub(piece, "has an error in its cell"))
    answer = compile_answer(piece, source)
    install(answer)
    return answer


def uninstall(piece_id: str) -> None:
    if piece_id in _installed:
        _installed.pop(piece_id)[1].close()
        _announce_swap()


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


def _announce_swap() -> None:
    dispatch.set_replaced(each for piece_id in _installed for each in _references[piece_id])
    sources = {piece_id: answer.source for piece_id, (answer, _) in _installed.items()}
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
