"""Pieces whose answer is a CUDA kernel. Their checks run it in the simulator."""

from graders.piece import Mistake, Piece

REMARK = "This check ran your kernel in the simulator, on the CPU. No check uses a GPU."


class KernelPiece(Piece):
    pass


def obstacle(*pieces: Piece) -> Mistake | None:
    """Why this machine cannot check these pieces. That is never the answer's fault."""
    if not any(isinstance(piece, KernelPiece) for piece in pieces):
        return None
    from autograd_lib.kernels import inspector  # The five lessons never need it.

    problem = inspector.problem()
    return Mistake("no-compiler", problem) if problem else None
