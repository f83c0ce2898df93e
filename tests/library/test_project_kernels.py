"""The kernels of the CUDA project on their public paths, and the simulator that runs them."""

import os
from contextlib import nullcontext

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import dispatch
from autograd_lib.kernels import compiling, inspector, launching, running, sources
from autograd_lib.kernels.faults import KernelError
from autograd_lib.kernels.simulator import simulate
from autograd_lib.kernels.text import cuda_c
from autograd_lib.nn import functional as F

ADAMS = [
    ("Adam", {}),
    ("Adam", {"weight_decay": 0.1, "maximize": True}),
    ("AdamW", {"weight_decay": 0.1}),
]


@pytest.fixture
def launched(monkeypatch):
    """The names of the kernels that are started on the GPU."""
    names, launch = [], launching.Kernel.launch

    def spy(kernel, *args):
        names.append(kernel.name)
        launch(kernel, *args)

    monkeypatch.setattr(launching.Kernel, "launch", spy)
    return names


def work(device, dtype=torch.float64, optimizer="Adam", **options):
    """Two steps that use each kernel, on tensors that are not contiguous."""
    start = torch.linspace(-4, 4, 600, dtype=dtype).view(20, 30).to(device)
    weight = start.t().requires_grad_()
    optimizer = getattr(torch.optim, optimizer)([weight], lr=0.1, fused=True, **options)
    for _ in range(2):
        optimizer.zero_grad()
        (loss := F.silu(weight).sum()).backward()
        optimizer.step()
    return [loss, weight.grad, weight, optimizer.state[weight]["exp_avg_sq"]]


def assert_same(got, expected):
    for ours, theirs in zip(got, expected, strict=True):
        close = {"rtol": 1e-4, "atol": 1e-6} if theirs.dtype is torch.float32 else {}
        torch.testing.assert_close(ours.detach().cpu(), theirs.detach(), **close)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_cuda_tensors_run_the_kernels(gpu, launched, dtype):
    assert_same(work(gpu, dtype), work("cpu", dtype))
    assert set(launched) >= set(sources.SOURCES)


@pytest.mark.parametrize(("optimizer", "options"), ADAMS)
def test_cpu_tensors_run_them_when_asked(optimizer, options):
    with torch.cuda.simulate_kernels() as launches:
        got = work("cpu", optimizer=optimizer, **options)
    assert_same(got, work("cpu", optimizer=optimizer, **options))
    assert [each.kernel for each in launches] == 2 * [
        "silu",
        "sum_all",
        "silu_backward",
        "adam_step",
    ]


def test_second_derivatives_stay_right(device):
    x = torch.linspace(-2, 2, 4, dtype=torch.float64, device=device, requires_grad=True)
    with torch.cuda.simulate_kernels():
        assert torch.autograd.gradgradcheck(lambda x: F.silu(x).sum() ** 2, (x,))


@pytest.mark.parametrize("shape", [(), (0, 3), (2, 1)])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32], ids=str)
def test_odd_shapes_and_dtypes(device, shape, dtype):
    def results(device, context):
        x = torch.full(shape, 0.5, dtype=dtype, device=device)
        with context:
            return [x.sum(), x.sum(None, True), F.silu(x), F.silu(x.clone(), inplace=True)]

    assert_same(results(device, torch.cuda.simulate_kernels()), results("cpu", nullcontext()))


def test_the_cpu_needs_no_compiler_unless_asked(monkeypatch):
    monkeypatch.setattr(compiling.shutil, "which", lambda *args, **options: None)
    assert work("cpu")[0].isfinite()
    with pytest.raises(compiling.NoCompiler, match=r"get a C\+\+ compiler: run `"):
        running.launch('extern "C" __global__ void new_one() {}', "new_one", 1, 1, torch.ones(1))


def test_a_library_with_blanked_kernels_still_works_on_the_gpu(gpu, launched, monkeypatch):
    def blanked():
        return cuda_c('raise LeftOut("cuda-sum")')

    try:
        for name in sources.SOURCES:
            monkeypatch.setitem(sources.SOURCES, name, blanked)
        dispatch.clear_caches()
        assert_same(work(gpu), work("cpu"))
        assert set(launched).isdisjoint(sources.SOURCES)
    finally:
        dispatch.clear_caches()


def test_a_kernel_that_the_simulator_stopped_is_kept_off_the_gpu(gpu):
    source = 'extern "C" __global__ void spin(real* x) {\nwhile (x[0] > 0) {}\n}'
    with pytest.raises(KernelError, match=r"line 2:  while .*\n.*does not finish"):
        running.launch(source, "spin", 1, 1, torch.ones(1))
    with pytest.raises(RuntimeError, match="kept off the GPU"):
        running.launch(source, "spin", 1, 1, torch.zeros(1, device=gpu))


def test_simulate_is_called_like_a_raw_kernel():
    source = """
    extern "C" __global__ void place(int* out, int* first) {
        int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * 3 + threadIdx.x;
        out[row * gridDim.x * blockDim.x + column] = 10 * row + column;
        atomicCAS(first, 0, 7 + row);
    }
    extern "C" __global__ void split() { if (threadIdx.x) __syncthreads(); }
    """
    out, first = np.zeros((4, 6), np.int32), np.zeros(1, np.int32)
    place = simulate(source, "place")
    place((2, 2), (3, 2), (out, first))
    assert (out == 10 * np.arange(4)[:, None] + np.arange(6)).all()
    assert first[0] == 7
    with pytest.raises(TypeError, match="Argument 1"):
        place((1,), (1,), (out, first.astype(np.float32)))
    with pytest.raises(ValueError, match="cannot launch"):
        place((1,), (1025,), (out, first))
    with pytest.raises(RuntimeError, match="Only some threads"):
        simulate(source, "split")((1,), (2,), ())


def test_the_simulator_outlives_an_interrupt_of_its_idle_program():
    with torch.cuda.simulate_kernels():
        assert torch.ones(3).sum().item() == 3
        program = inspector._program(launching.with_real(sources.sum_source(), "float"), "sum_all")
        child = inspector._process(program, os.getpid()).child
        child.kill()
        child.wait()
        assert torch.ones(4).sum().item() == 4
