"""Answers to the project on CUDA kernels. Each kernel is compiled, so there are few."""

from tests.bank import edit, right, wrong

INDEX = "(long long)blockIdx.x * blockDim.x + threadIdx.x"
BLOCKS = "(n + threads - 1) // threads"
SILU = "x[i] / (1 + exp(-x[i]))"
SLOPE = "sigmoid * (1 + x[i] * (1 - sigmoid))"
LOAD = "partial[t] = i < n ? x[i] : 0;"
ADD = "atomicAdd(total, (double)partial[0]);"
ROUND_END = "}\n            __syncthreads();"
MOVE = "(m / correction1) / (sqrt(v / correction2) + eps)"

LAUNCH = [
    ("blocks-round-down", edit(BLOCKS, "n // threads"), "floor division"),
    ("spare-block", edit(BLOCKS, "n // threads + 1"), "always adds a block"),
    ("spare-warp", edit("(n + 31) // 32", "n // 32 + 1"), "always adds a warp"),
    ("part-of-warp", edit("32 * warps", "n"), "no rounding to warps"),
    ("always-limit", edit("min(32 * warps, limit)", "limit"), "always the limit"),
    ("no-limit", edit("min(32 * warps, limit)", "32 * warps"), "one huge block"),
    ("power-of-two", edit("32 * warps", "max(32, 2 ** math.ceil(math.log2(n)))"), "doubles"),
    ("blocks-to-nearest", edit(BLOCKS, "max(1, round(n / threads))"), "round"),
    ("swapped", edit("return blocks, threads", "return threads, blocks"), "threads first"),
    ("type", edit(BLOCKS, "float(np.ceil(n / threads))"), "a float of blocks"),
]
FORWARD = [
    ("no-bounds-check", edit("if (i < n) ", ""), "no bounds check"),
    ("off-by-one", edit("i < n", "i <= n"), "one past the end"),
    (
        "no-bounds-check",
        edit("if (i < n)", "real unused = x[i];\n        if (i < n)"),
        "reads before the check",
    ),
    ("thread-index", edit(INDEX, "threadIdx.x"), "ignores the block"),
    ("thread-index", edit("y[i] =", "y[i * 1000000000] ="), "writes far away"),
    ("unwritten", edit("i < n", "i < n - 1"), "leaves out the last"),
    ("exp-sign", edit("exp(-x[i])", "exp(x[i])"), "no minus"),
    ("not-finite", edit(SILU, "x[i] * exp(x[i]) / (1 + exp(x[i]))"), "overflows"),
    (
        "not-finite",
        edit(SILU, "x[i] > 700 ? x[i] : x[i] * exp(x[i]) / (1 + exp(x[i]))"),
        "a guard for float64 only",
    ),
    ("single-precision", edit("exp(", "expf("), "expf"),
    ("compile", edit(SILU + ";", SILU), "no semicolon"),
    ("signature", edit('extern "C" ', ""), "a name that CuPy would not find"),
    ("crash", edit("if (i < n)", "if (i < n / (n - n * blockDim.y))"), "divides by zero"),
    (
        "one-thread",
        edit("if (i < n)", "if (i == 0) for (; i < n; i++)"),
        "the first thread does it all",
    ),
]
BACKWARD = [
    ("upstream-ignored", edit("grad[i] * ", ""), "no chain rule"),
    (
        "not-finite",
        edit("1 / (1 + exp(-x[i]))", "x[i] > 700 ? 1 : exp(x[i]) / (1 + exp(x[i]))"),
        "a guard for float64 only",
    ),
    ("product-rule", edit(SLOPE, "sigmoid"), "treats the sigmoid as a constant"),
    ("sigmoid-slope", edit("(1 - sigmoid)", "(1 + sigmoid)"), "a plus in the sigmoid's slope"),
    ("unwritten", edit("grad_x[i] =", "grad_x[i] +="), "adds to memory that holds anything"),
    ("off-by-one", edit("i < n", "i <= n"), "one past the end"),
    (
        "not-finite",
        edit("(1 - sigmoid)", "exp(-x[i]) * sigmoid"),
        "infinity times zero",
    ),
    (
        "finite-differences",
        edit(
            SLOPE,
            "((x[i] + 1e-6) / (1 + exp(-x[i] - 1e-6)) "
            "- (x[i] - 1e-6) / (1 + exp(1e-6 - x[i]))) / 2e-6",
        ),
        "a difference quotient",
    ),
]
SUM = [
    (
        "missing-barrier",
        edit(LOAD + "\n        __syncthreads();", LOAD),
        "no barrier after loading",
    ),
    ("missing-barrier", edit(ROUND_END, "}"), "no barrier between rounds"),
    ("divergent-barrier", edit(ROUND_END, "__syncthreads(); }"), "a barrier inside the if"),
    ("divergent-barrier", edit(LOAD, "if (i >= n) return; partial[t] = x[i];"), "returns early"),
    ("no-bounds-check", edit(LOAD, "partial[t] = x[i];"), "reads past the end"),
    ("unset-memory", edit(LOAD, "if (i < n) partial[t] = x[i];"), "no zero for spare threads"),
    ("not-atomic", edit(ADD, "*total = partial[0];"), "stores the total"),
    ("not-atomic", edit(ADD, "*total += partial[0];"), "adds without an atomic"),
    ("every-thread-adds", edit("if (t == 0) ", ""), "every thread adds the block's sum"),
    ("shared-outside", edit("if (t < gap) ", ""), "every thread adds in every round"),
    ("stops-early", edit("gap > 0", "gap > 1"), "no last round"),
    ("endless", edit("gap > 0", "gap >= 0"), "the gap stays 0"),
    ("thread-index", edit("x[i]", "x[t]"), "the block's index for x"),
    (
        "many-atomics",
        edit("if (t == 0)", "if (i < n)", "(double)partial[0]", "x[i]"),
        "an atomic add for each element",
    ),
]
ADAM = [
    ("not-stored", edit("exp_avg[i] = m;", "", "exp_avg_sq[i] = v;", ""), "keeps nothing"),
    ("no-correction", edit(MOVE, "m / (sqrt(v) + eps)"), "no bias correction"),
    ("eps-inside", edit("correction2) + eps)", "correction2 + eps))"), "eps under the root"),
    ("correction-outside", edit("sqrt(v / correction2)", "sqrt(v) / correction2"), "root first"),
    ("compile", edit("sqrt(v / correction2)", "pow(v / correction2, 0.5)"), "as NVRTC refuses"),
    ("wrong-decay", edit("beta1 * exp_avg[i]", "(1 - beta1) * exp_avg[i]"), "one factor twice"),
    ("climbs", edit("-= lr", "+= lr"), "adds the step"),
    ("no-bounds-check", edit("if (i < n) ", ""), "no bounds check"),
]

ANSWERS = [
    *(wrong("cuda-launch", *each) for each in LAUNCH),
    *(wrong("cuda-silu", *each) for each in FORWARD),
    *(wrong("cuda-silu-backward", *each) for each in BACKWARD),
    *(wrong("cuda-sum", *each) for each in SUM),
    *(wrong("cuda-adam", *each) for each in ADAM),
    right(
        "cuda-launch",
        """
        def launch_size(n, limit):
            threads = limit if n > limit else math.ceil(n / 32) * 32
            return math.ceil(n / threads), threads
        """,
        "math.ceil",
    ),
    right(
        "cuda-launch",
        """
        def launch_size(n, limit):
            threads = 32
            while threads < min(n, limit):
                threads += 32
            return -(-n // threads), threads
        """,
        "counts up",
    ),
    right(
        "cuda-silu",
        '''
        def silu_source():
            return cuda_c(r"""
            __device__ real sigmoid(real v) { return 1.0 / (1.0 + exp(-v)); }

            extern "C" __global__ void silu(const real* x, real* y, long long n) {
                # YOUR CODE HERE
                int i = threadIdx.x + blockDim.x * blockIdx.x;  // __shared__ is not needed;
                if (i >= n) return;
                printf("thread %d\\n", i);
                *(y + i) = *(x + i) * sigmoid(x[i]);
            }
            """)
        ''',
        "a helper, pointers, an early return and printf",
    ),
    right(
        "cuda-silu",
        edit(
            "if (i < n)",
            "for (; i < n; i += gridDim.x * blockDim.x)",
            SILU,
            "0.5 * x[i] * (1 + tanh(x[i] / 2))",
        ),
        "a grid-stride loop and tanh",
    ),
    right(
        "cuda-silu-backward",
        edit(SLOPE, "(sigmoid + x[i] * sigmoid - x[i] * pow(sigmoid, 2))"),
        "multiplied out",
    ),
    right(
        "cuda-silu-backward",
        edit(
            "1 / (1 + exp(-x[i]));",
            "exp(min(x[i], (real)0)) / (1 + exp(-fabs(x[i])));",
            "if (i < n)",
            "if (n > i)",
        ),
        "a sigmoid that never overflows",
    ),
    right(
        "cuda-sum",
        edit(
            "int gap = 128; gap > 0; gap /= 2",
            "unsigned gap = 1; gap < blockDim.x; gap <<= 1",
            "t < gap",
            "t % (2 * gap) == 0",
        ),
        "neighbours first",
    ),
    right(
        "cuda-sum",
        '''
        def sum_source():
            return cuda_c(r"""
            extern "C" __global__ void sum_all(const real* x, double* total, long long n) {
                __shared__ double block_sum;
                if (threadIdx.x == 0) block_sum = 0;
                __syncthreads();
                size_t i = blockIdx.x * 256 + threadIdx.x;
                if (i < n) atomicAdd(&block_sum, x[i]);
                __syncthreads();
                if (threadIdx.x == 255) atomicAdd(&total[0], block_sum);
            }
            """)
        ''',
        "atomic adds in shared memory",
    ),
    right(
        "cuda-adam",
        edit(MOVE, "m * sqrt(correction2) / correction1 / (sqrt(v) + eps * sqrt(correction2))"),
        "corrections moved out",
    ),
    right(
        "cuda-adam",
        edit(
            "exp_avg[i] = m;",
            "exp_avg[i] += (1.0 - beta1) * (grad[i] - exp_avg[i]);",
            "(m / correction1)",
            "(exp_avg[i] / correction1)",
            "g * g",
            "pow(g, 2)",
        ),
        "in place, as a step toward the gradient",
    ),
]
