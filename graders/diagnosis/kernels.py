"""Causes of what the simulator finds wrong with a CUDA kernel."""

from autograd_lib.kernels.faults import KernelError
from graders.piece import Mistake

_TEXTS = {
    "compile": "The compiler cannot read this line, or the one before it.",
    "signature": "The kernel's name or parameters were changed. Put the given lines back.",
    "no-bounds-check": "The last block has more threads than there are elements, and the spare "
    "ones use the array too. Compare the index with `n` before every read and every write.",
    "off-by-one": "The bounds check lets exactly one thread too many through. The last element's "
    "index is `n - 1`.",
    "thread-index": "The index is wrong: each element needs one thread of its own. Check how you "
    "combine `blockIdx.x`, `blockDim.x` and `threadIdx.x`.",
    "shared-outside": "The index is outside the shared array. That has one place for each thread "
    "of one block. Check its size, which index you use for it, and which threads take part.",
    "missing-barrier": "Two threads use the same place in shared memory with no `__syncthreads()` "
    "between them. On a GPU the result would depend on which is faster.",
    "not-atomic": "Several threads change one number at the same time. With `=` or `+=`, one of "
    "them can undo another's work. Only `atomicAdd` is safe there.",
    "divergent-barrier": "Every thread of a block must reach each `__syncthreads()`. Look for a "
    "`return` before it, or for an `if` around it.",
    "endless": "The kernel was stopped because it did not finish. Look for a loop whose condition "
    "never becomes false. In C, `1 / 2` is 0.",
    "crash": "The kernel crashed. Look for a division of integers by 0, for an index outside an "
    "array of your own, or for a function that calls itself.",
}
_COMPILER_ADVICE = {
    "No such file": " A kernel needs no `#include`.",
    "no include path": " A kernel needs no `#include`.",
    "file not found": " A kernel needs no `#include`.",
    "preprocessing directive": " In C a comment begins with `//`.",
    "';'": " Each statement ends with `;`.",
    "declared": " Check the spelling. A new variable needs a type, such as `real` or `long long`.",
    "ambiguous": " Give the function's arguments one type: write `(real)0.5` and not `0.5`.",
    "unary '*'": " C has no `**`: multiply, or use `pow`.",
}


def explain(error: KernelError) -> Mistake:
    cause = _cause(error)
    said = str(error).rpartition("\n")[2] if cause == "compile" else ""
    advice = next((text for sign, text in _COMPILER_ADVICE.items() if sign in said), "")
    return Mistake(cause, _TEXTS[cause] + advice)


def _cause(error: KernelError) -> str:
    fault = error.fault
    if fault.kind == "race":
        if fault.shared_array:
            return "missing-barrier"
        return "not-atomic" if fault.size == 1 else "thread-index"
    if fault.kind == "outside":
        if fault.shared_array:
            return "shared-outside"
        its_own = fault.index == fault.block * fault.threads + fault.thread
        if not (its_own and fault.index == fault.size):
            return "thread-index"
        return "off-by-one" if fault.furthest == fault.size else "no-bounds-check"
    return {"wild": "thread-index", "barrier": "divergent-barrier"}.get(fault.kind, fault.kind)
