"""The kernels behind `F.silu`, `x.sum()` and `Adam(fused=True)`, and the size of their launch.

`real` is float or double, as the tensors are. Every array is flat, and `n` is at least 1.
"""

from autograd_lib.kernels.text import cuda_c


def launch_size(n: int, limit: int) -> tuple[int, int]:
    """Return `(blocks, threads)` for `n` elements, with at most `limit` threads in a block.

    `threads` is the smallest multiple of 32 that is `n` or more, or `limit` if that is smaller.
    `blocks` is the smallest number of such blocks that gives each element a thread.
    """
    ### BEGIN SOLUTION
    warps = (n + 31) // 32
    threads = min(32 * warps, limit)
    blocks = (n + threads - 1) // threads
    return blocks, threads
    ### END SOLUTION


def silu_source() -> str:
    """The kernel sets `y[i]` to the SiLU of `x[i]`, for each `i` below `n`."""
    return cuda_c(r"""
    extern "C" __global__ void silu(const real* x, real* y, long long n) {
        ### BEGIN SOLUTION
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {
            y[i] = x[i] / (1 + exp(-x[i]));
        }
        ### END SOLUTION
    }
    """)


def silu_backward_source() -> str:
    """The kernel sets `grad_x` to the gradient of `x`, given `grad`, the gradient of its SiLU."""
    return cuda_c(r"""
    extern "C" __global__ void silu_backward(
        const real* x, const real* grad, real* grad_x, long long n
    ) {
        ### BEGIN SOLUTION
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {
            real sigmoid = 1 / (1 + exp(-x[i]));
            grad_x[i] = grad[i] * sigmoid * (1 + x[i] * (1 - sigmoid));
        }
        ### END SOLUTION
    }
    """)


def sum_source() -> str:
    """The kernel adds the `n` elements of `x` to `total[0]`. Each block has 256 threads."""
    return cuda_c(r"""
    extern "C" __global__ void sum_all(const real* x, double* total, long long n) {
        ### BEGIN SOLUTION
        __shared__ real partial[256];
        int t = threadIdx.x;
        long long i = (long long)blockIdx.x * blockDim.x + t;
        partial[t] = i < n ? x[i] : 0;
        __syncthreads();
        for (int gap = 128; gap > 0; gap /= 2) {
            if (t < gap) {
                partial[t] += partial[t + gap];
            }
            __syncthreads();
        }
        if (t == 0) {
            atomicAdd(total, (double)partial[0]);
        }
        ### END SOLUTION
    }
    """)


def adam_source() -> str:
    """The kernel updates both averages, and then moves `param`: one step of Adam, in place."""
    return cuda_c(r"""
    extern "C" __global__ void adam_step(
        real* param, const real* grad, real* exp_avg, real* exp_avg_sq, long long n,
        real lr, real beta1, real beta2, real eps, real correction1, real correction2
    ) {
        ### BEGIN SOLUTION
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {
            real g = grad[i];
            real m = beta1 * exp_avg[i] + (1 - beta1) * g;
            real v = beta2 * exp_avg_sq[i] + (1 - beta2) * g * g;
            exp_avg[i] = m;
            exp_avg_sq[i] = v;
            param[i] -= lr * (m / correction1) / (sqrt(v / correction2) + eps);
        }
        ### END SOLUTION
    }
    """)


# By the kernel's name.
SOURCES = {
    "silu": silu_source,
    "silu_backward": silu_backward_source,
    "sum_all": sum_source,
    "adam_step": adam_source,
}
