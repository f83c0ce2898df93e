"""A ring of real processes, with a pipe from each to the next."""

import multiprocessing
import pickle
import signal
import traceback
from contextlib import ExitStack, suppress
from typing import Any

from autograd_lib import dispatch
from autograd_lib.distributed.ranks import OutOfStep, Program, Rank, Run, require_ranks
from autograd_lib.host import IN_BROWSER
from autograd_lib.random import get_rng_state, set_rng_state
from autograd_lib.tensors import Tensor
from autograd_lib.utils.data.transport import by_value


def run_in_processes(program: Program, world_size: int) -> Run:
    """Do what `run_in_turns` does, but with a new process for each rank.

    A script must call this under `if __name__ == "__main__":`. A program that was defined in a
    notebook needs the package cloudpickle, which also sends the global variables that it uses.
    """
    require_ranks(world_size)
    if IN_BROWSER:
        raise RuntimeError("a browser cannot start a process: use run_in_turns")
    parcels = [pickle.dumps(list(dispatch.worker_setup.values())), _packed(program)]
    context = multiprocessing.get_context("spawn")
    with ExitStack() as cleanup:
        reports = []
        # The ranks alone must hold these ends, or nobody would notice that one has gone.
        with ExitStack() as handed_over:
            links = [context.Pipe(duplex=False) for _ in range(world_size)]
            for link in links:
                for end in link:
                    handed_over.enter_context(end)
            for rank in range(world_size):
                ours, theirs = context.Pipe()
                reports.append(cleanup.enter_context(ours))
                ends = (handed_over.enter_context(theirs), links[rank - 1][0], links[rank][1])
                process = context.Process(target=_work, args=(rank, world_size, *ends), daemon=True)
                process.start()
                cleanup.callback(process.join)
                cleanup.callback(process.kill)
        for pipe in reports:
            with suppress(OSError):  # A rank that has died is named below.
                for parcel in parcels:
                    pipe.send_bytes(parcel)
        return _collect(reports)


def _packed(program: Program) -> bytes:
    try:
        return by_value((program, get_rng_state()))
    except Exception as error:
        raise RuntimeError(f"cannot send the program to another process ({error})") from error


def _collect(reports: list[Any]) -> Run:
    from multiprocessing.connection import wait  # Late: a browser lacks it.

    waiting, ends = list(reports), {}
    while waiting:
        pipe: Any = wait(waiting)[0]
        waiting.remove(pipe)
        rank = reports.index(pipe)
        try:
            ends[rank], failure = pipe.recv()
        except (EOFError, OSError):
            raise RuntimeError(
                f"the process of rank {rank} ended unexpectedly. It may have run out of memory. "
                'A script must start its ranks under `if __name__ == "__main__":`.'
            ) from None
        if failure:
            raise RuntimeError(f"rank {rank} failed.\n\n{failure}")
    # Only now, since a rank's failure also leaves its neighbours waiting.
    if None in ends.values():
        raise OutOfStep
    results, sent = zip(*(ends[rank] for rank in range(len(reports))), strict=True)
    if len(set(map(len, sent))) > 1:
        raise OutOfStep
    return Run(list(results), list(sent))


def _work(number: int, world_size: int, report: Any, before: Any, after: Any) -> None:
    # Ctrl-C reaches every process of the terminal; the main one then stops the ranks.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        setup, parcel = report.recv_bytes(), report.recv_bytes()
        for step in pickle.loads(setup):
            step()
        program, rng_state = pickle.loads(parcel)
        set_rng_state(rng_state)
        rank = Rank(program, number, world_size)
        message = rank.advance(None)
        while message is not None:
            if world_size > 1:
                message = _exchange(message, before, after, sends_first=number % 2 == 0)
            message = rank.advance(message)
        report.send(((rank.result, rank.sent), None))
    except OutOfStep:
        report.send((None, None))
    except Exception:
        report.send((None, traceback.format_exc()))


def _exchange(message: Tensor, before: Any, after: Any, sends_first: bool) -> Tensor:
    """A pipe holds little. If all the ranks sent first, each could wait for ever for the next."""
    try:
        if sends_first:
            after.send(message)
        received = before.recv()
        if not sends_first:
            after.send(message)
    except (EOFError, OSError):
        raise OutOfStep from None
    return received
