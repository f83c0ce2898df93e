"""Why an answer that is right on the CPU would fail on a machine with a GPU."""

import re

from graders.piece import Mistake
from graders.results import Outcome

_MAKE_IT_THERE = (
    "`torch.zeros`, `rand`, `arange`, `tensor` and the like make a tensor on the CPU unless you "
    "say otherwise, and `from_numpy` always does. With `x` as one of your inputs, pass "
    "`device=x.device`, or use `x.new_zeros(shape)`, `torch.zeros_like(x)` or `torch.rand_like(x)`."
)
_CPU_TENSOR = Mistake(
    "cpu-tensor",
    "A tensor on the CPU, or a NumPy array, meets a tensor on the GPU. They cannot be combined. "
    "A loader's batches are on the CPU until you move them with `.to(device)`. " + _MAKE_IT_THERE,
)
_LEFT_ON_CPU = Mistake(
    "left-on-cpu",
    "A result is left on the CPU, so the next operation with a GPU tensor would fail. "
    + _MAKE_IT_THERE,
)
_NUMPY_ARRAY = Mistake(
    "numpy-array",
    "A NumPy array meets an array on the GPU. A tensor counts as one here, until you take its "
    "`.array`. `np.zeros`, `np.arange`, `np.random` and the like "
    "always work on the CPU. Use tensor operations, or write `x.xp` in place of `np`: it is NumPy "
    "for a tensor `x` on the CPU, and CuPy for one on the GPU.",
)
_TO_NUMPY = Mistake(
    "to-numpy",
    "Numbers on the GPU cannot be read as a NumPy array, which is what `.numpy()`, `np.array` and "
    "`np.asarray` ask for. Use tensor operations. If you need the raw numbers of `x`, take "
    "`x.array`, with functions from `x.xp` in place of `np`.",
)
_FROM_RAW = Mistake(
    "raw-gpu-array",
    "On a GPU, `x.array` is a CuPy array. `torch.tensor`, `torch.from_numpy` and arithmetic with a "
    "tensor take only NumPy's. Compute with the tensors themselves, or get a single number with "
    "`.item()`.",
)
_NOT_IN_CUPY = Mistake(
    "not-in-cupy",
    "On a GPU the raw arrays are CuPy's, and CuPy lacks this function or argument of NumPy. Use a "
    "tensor operation, or a plainer function of `x.xp`.",
)
_WRITES_TO_COPY = Mistake(
    "writes-to-copy",
    "The numbers differ on a GPU. There `.cpu()` makes a copy, so a change to that copy does not "
    "reach the tensor. Work on the tensor itself, on its own device.",
)
_PICKS_DEVICE = Mistake(
    "picks-device",
    "The answer uses the GPU whenever there is one, but its inputs may still be on the CPU. Follow "
    "the input `x`: write `device=x.device`, and do not ask `torch.cuda.is_available()`.",
)
_CPU_ONLY = Mistake(
    "cpu-only",
    "Something here works only on the CPU. Make each new tensor on the device of your input `x`, "
    "with `device=x.device` or `x.new_zeros(shape)`, and write `x.xp` in place of `np`.",
)
_BY_MESSAGE = {
    r"same device|wrong device|has device|dtype and device": _CPU_TENSOR,
    r"Implicit conversion to a NumPy|can't convert cuda": _TO_NUMPY,
    r"\(got ndarray\)|but got ndarray": _FROM_RAW,
    r"Unsupported type|numpy\.ndarray cannot|needs a CuPy array": _NUMPY_ARRAY,
    r"CuPy has no|not supported yet|no implementation found|returned NotImplemented"
    r"|Wrong arguments|unexpected keyword|takes at most|needs both": _NOT_IN_CUPY,
}


def explain(outcome: Outcome) -> Mistake:
    assert outcome.attempt and outcome.rerun
    if not outcome.rerun.on_gpu:
        return _PICKS_DEVICE
    symptom = outcome.mismatch.symptom if outcome.mismatch else None
    if symptom == "device":
        return _LEFT_ON_CPU
    if outcome.attempt.error is None:
        return _WRITES_TO_COPY if outcome.rerun.copied else _CPU_ONLY
    for pattern, mistake in _BY_MESSAGE.items():
        if re.search(pattern, str(outcome.attempt.error)):
            return mistake
    return _CPU_ONLY
