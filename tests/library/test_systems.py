"""The profiler, checkpointing, loss scaling, attention in blocks, and the ring."""

import os
from functools import partial

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import dispatch, distributed, nn
from autograd_lib.distributed.ranks import OutOfStep
from autograd_lib.ops.op import Op
from autograd_lib.utils.blockwise import blockwise_attention
from autograd_lib.utils.checkpoint import checkpoint
from graders import catalog, live
from graders.source import reference_answer


@pytest.fixture(scope="module")
def pytorch():
    return pytest.importorskip("torch")


def test_the_profiler_counts_products_as_pytorch_does(pytorch):
    from torch.utils.flop_counter import FlopCounterMode

    def step(lib):
        model = lib.nn.Sequential(lib.nn.Linear(70, 80), lib.nn.ReLU(), lib.nn.Linear(80, 3))
        model(lib.ones(5, 70)).sum().backward()

    with FlopCounterMode(display=False) as theirs:
        step(pytorch)
    with torch.profiler.profile() as ours:
        step(torch)
    assert ours.ops["MatMul"].flops == theirs.get_total_flops()
    assert len(ours.table(row_limit=2).splitlines()) == 4


def test_the_profiler_leaves_nothing_behind_after_an_error():
    def state():
        return vars(Op)["apply"], [path.is_on for path in dispatch.FAST_PATHS]

    before = state()
    with pytest.raises(RuntimeError), torch.profiler.profile() as outer:
        with torch.profiler.profile() as inner:
            torch.ones(2) + 1
        torch.ones(2) @ torch.ones(3)
    assert state() == before
    assert outer.total()[:3] == inner.total()[:3] > (0, 0, 0)


def test_a_checkpoint_on_plain_data_gives_the_parameters_their_gradients(device):
    def gradients(call):
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(3, 8), nn.Dropout(), nn.Linear(8, 1)).to(device)
        x = torch.randn(4, 3, device=device)
        call(lambda power, h: model(h) ** power, 2, x).sum().backward()
        return torch.cat([param.grad.flatten() for param in model.parameters()])

    torch.testing.assert_close(gradients(checkpoint), gradients(lambda f, *args: f(*args)))


def test_a_checkpoint_passes_keywords_on():
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    y = checkpoint(lambda h, *, by, power: (h * by) ** power, x, power=2, by=x + 1)
    (y + x).sum().backward()
    assert x.grad.tolist() == [13, 61]


@pytest.mark.filterwarnings("ignore:None of the inputs")
@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpoint_is_tracked_where_pytorchs_is(pytorch, reentrant):
    from torch.utils.checkpoint import checkpoint as theirs

    assert (
        checkpoint(nn.Linear(2, 2), torch.ones(2), use_reentrant=reentrant).requires_grad
        == theirs(pytorch.nn.Linear(2, 2), pytorch.ones(2), use_reentrant=reentrant).requires_grad
    )


def test_a_checkpoint_refuses_what_it_would_get_wrong():
    x = torch.ones(2, requires_grad=True)
    with pytest.raises(RuntimeError, match="plain backward"):
        torch.autograd.grad(checkpoint(torch.sin, x).sum(), x)
    with pytest.raises(RuntimeError, match="plain backward"):
        checkpoint(torch.sin, x).sum().backward(create_graph=True)
    with pytest.raises(TypeError, match="one tensor"):
        checkpoint(lambda h: (h, h), x)


def test_the_scaler_follows_pytorchs_through_overflows_and_a_restart(pytorch):
    def run(lib):
        weight = lib.nn.Parameter(lib.tensor([1.0, -2.0]))
        optimizer, history = lib.optim.SGD([weight], lr=0.1), []
        scaler = lib.amp.GradScaler("cpu", init_scale=2.0**17, growth_interval=2)
        for step in range(14):
            optimizer.zero_grad()
            scaler.scale((weight.half() * weight.half()).float().sum()).backward()
            if step % 2:
                scaler.unscale_(optimizer)
            scaler.step(optimizer)
            scaler.update()
            history.append([scaler.get_scale(), *weight.tolist()])
            state, scaler = scaler.state_dict(), lib.amp.GradScaler("cpu")
            scaler.load_state_dict(state)
        return history, state

    (ours, our_state), (theirs, their_state) = run(torch), run(pytorch)
    np.testing.assert_allclose(ours, theirs, rtol=2e-3)
    assert our_state == their_state


def test_the_scaler_refuses_calls_out_of_order_and_float16_parameters():
    weight, scaler = nn.Parameter(torch.ones(2)), torch.amp.GradScaler()
    optimizer = torch.optim.SGD([weight], lr=0.1)
    with pytest.raises(RuntimeError, match="before update"):
        scaler.update()
    scaler.step(optimizer)
    for again in (scaler.step, scaler.unscale_):
        with pytest.raises(RuntimeError, match="already"):
            again(optimizer)
    half = nn.Parameter(torch.ones(2).half())
    half.sum().backward()
    with pytest.raises(ValueError, match="float32"):
        scaler.step(torch.optim.SGD([half], lr=0.1))


@pytest.mark.parametrize("scale", [None, 0.3])
def test_attention_in_blocks_is_pytorchs_attention(pytorch, device, scale):
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=(2, *shape)) for shape in ((3, 4), (7, 4), (7, 5))]

    def run(lib, attention, where):
        inputs = [lib.tensor(each, device=where, requires_grad=True) for each in arrays]
        output = attention(*inputs, scale=scale)
        output.sin().sum().backward()
        return [x.tolist() for x in (output, *(each.grad for each in inputs))]

    ours = run(torch, partial(blockwise_attention, block_size=3), device)
    theirs = run(pytorch, pytorch.nn.functional.scaled_dot_product_attention, "cpu")
    for got, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-12)


def test_attention_in_blocks_refuses_bad_sizes():
    x = torch.ones(3, 2)
    for key, value in ((x, x[:2]), (x[:0], x[:0]), (x[None], x[None]), (x.T, x.T)):
        with pytest.raises(RuntimeError, match="expected shapes"):
            blockwise_attention(x, key, value)
    with pytest.raises(ValueError, match="block_size"):
        blockwise_attention(x, x, x, block_size=0)


def test_ranks_that_take_turns_keep_their_own_modes_and_random_numbers():
    def program(rank, world_size):
        with torch.set_grad_enabled(rank == 0):
            yield torch.rand(1)
            return torch.is_grad_enabled(), torch.rand(1).item()

    run = distributed.run_in_turns(program, 2)
    second = torch.rand(2)[1].item()
    assert run.results == [(True, second), (False, second)]
    assert torch.is_grad_enabled()


@pytest.mark.slow
def test_processes_run_the_students_ring_on_messages_that_fill_a_pipe():
    def program(rank, world_size):
        x = torch.rand(300_000) + rank
        return os.getpid(), (yield from distributed.ring_all_reduce(x, rank, world_size))

    piece = catalog.piece("systems-ring")
    with live.only([]):
        live.install_source(piece, reference_answer(piece).replace("return cat", "return -cat"))
        apart, turns = (
            distributed.run_in_processes(program, 3),
            distributed.run_in_turns(program, 3),
        )
    assert len({os.getpid(), *(pid for pid, _ in apart.results)}) == 4
    assert apart.sent == turns.sent == [[400_000] * 4] * 3
    for (_, got), (_, expected) in zip(apart.results, turns.results, strict=True):
        assert torch.equal(got, expected) and (got < 0).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "error", "text"),
    [
        (lambda: 1 / 0, RuntimeError, "(?s)rank 1 failed.*ZeroDivisionError"),
        (lambda: os._exit(3), RuntimeError, "rank 1 ended unexpectedly"),
        (lambda: None, OutOfStep, "equally often"),
    ],
)
def test_a_rank_that_stops_is_named_and_nothing_hangs(fault, error, text):
    def program(rank, world_size):
        if rank == 1:
            return fault()
        yield torch.ones(1)

    with pytest.raises(error, match=text):
        distributed.run_in_processes(program, 2)
