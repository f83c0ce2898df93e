# %% [markdown]
# # Project 6: Your own CUDA kernels
#
# In five lessons, `.to("cuda")` was enough to use a GPU, because other people had written the code
# that runs there. In this project you write that code yourself, in **CUDA C**. A function that runs
# on a GPU is called a **kernel**. At the end, these three lines will run your kernels, and they
# will train a network that reads digits:
#
# ```python
# hidden = F.silu(layer(images))  # one kernel forward, and one backward
# loss = losses.sum()  # 256 threads that work together
# optimizer = optim.Adam(model.parameters(), fused=True)  # a whole step in one kernel
# ```
#
# **You do not need a GPU**, and you do not need to know C. A **simulator** runs the same source
# on your CPU, and the checks always use it. It needs a C++ compiler. If you have none, the next
# cell says how to get one.
#
# **For a real GPU at no cost**, use [Colab](https://colab.research.google.com). Upload this
# notebook there, and choose a GPU under *Runtime > Change runtime type*. The first cell then
# installs the course, and offers to keep your pieces on your Drive. Install nothing else: Colab
# has CuPy and a compiler. The second cell names the GPU that will run your kernels.
#
# Plan for two to three hours. Run the cells in order, from the top.

# %% setup=true

# %%
import time

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import optim, viz
from autograd_lib.kernels.faults import KernelError
from autograd_lib.kernels.running import launch
from autograd_lib.kernels.sources import launch_size
from graders import datasets
from graders.pictures import cuda as pictures

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
on_gpu = device.type == "cuda"
way = f"on the GPU ({torch.cuda.get_device_name()})" if on_gpu else "in the simulator, on the CPU"
torch.manual_seed(0)
print(f"The device is {device}. Your kernels will run {way}.")

# %% [markdown]
# ## 1. When is a GPU fast?
#
# *Is a GPU simply a faster processor?*
#
# No. A CPU has a few cores, and each is built to finish one long task quickly. A GPU has thousands
# of simple ones, and each is slower than a CPU's core. It also has its own memory, which can
# deliver many more bytes in a second. So a GPU wins when there is **the same small task for very
# many numbers**. Almost every tensor operation is like that.
#
# There are two costs.
#
# - **Transfers.** `.to("cuda")`, `.cpu()` and `.item()` copy numbers between the two memories, over
#   a link that is much slower than the GPU's own memory. Move your data once, and leave it there.
# - **Launches.** To start any work on the GPU takes some microseconds, even for a single number.
#
# Timing a GPU has a trap. Python does not wait for the GPU: it puts the work in a queue, and goes
# on. A clock around `x * 2` measures only how long it takes to *ask*. `torch.cuda.synchronize()`
# waits until the queue is empty, so call it before you read the clock.


# %%
def seconds(work, x):
    times = []
    for _ in range(5):  # The first call may also compile. Keep the best time.
        if x.is_cuda:
            torch.cuda.synchronize()
        start = time.perf_counter()
        work(x)
        if x.is_cuda:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


sizes = [4**power for power in range(1, 12)]
measured = {"CPU": [seconds(torch.exp, torch.ones(n)) for n in sizes]}
if on_gpu:
    name = torch.cuda.get_device_name()
    measured[name] = [seconds(torch.exp, torch.ones(n, device=device)) for n in sizes]
    measured[f"{name}, with both transfers"] = [
        seconds(lambda x: x.to(device).exp().cpu(), torch.ones(n)) for n in sizes
    ]
else:
    print("There is no GPU here, so only the CPU is measured.")
pictures.timings(sizes, measured)

# %% [markdown]
# Both axes are logarithmic. A curve is flat at first. There, a fixed cost is almost all of the
# time. Later it rises with the number of elements, $n$. So the time is about $a + b\,n$.
#
# A GPU has a larger $a$ and a much smaller $b$. So its curve crosses the CPU's at
#
# $$n = \frac{a_\text{GPU} - a_\text{CPU}}{b_\text{CPU} - b_\text{GPU}}$$
#
# and the GPU wins above that size. If you have a GPU, find the crossing in your picture. The next
# cell estimates it from your CPU's times and two **guesses** about a GPU. Change them, and see
# which one matters.

# %%
extra_cost = 10e-6  # A guess: the GPU's fixed cost is larger by this many seconds.
speedup = 50  # A guess: it is this many times faster for each element.

b_cpu = measured["CPU"][-1] / sizes[-1]
crossing = extra_cost / (b_cpu - b_cpu / speedup)
print(f"With these guesses, a GPU would win above about {crossing:,.0f} elements.")

# %% [markdown]
# ## 2. Threads and blocks
#
# *How do you tell thousands of cores what to do?*
#
# You write one kernel, which does the work for *one* element. Then you **launch** it, and the GPU
# runs it in many **threads** at once. There is no loop over the elements. Each thread works out
# which element is its own.
#
# Threads come in **blocks** of equal size. A thread can read three numbers: `threadIdx.x` is its
# place in its block, `blockIdx.x` is the number of its block, and `blockDim.x` is the size of a
# block. Here are three blocks of four threads, for ten elements.

# %%
pictures.grid(n=10, blocks=3, threads=4)

# %% [markdown]
# Thread 1 of block 2 has two full blocks before it, so its element is $2 \cdot 4 + 1 = 9$. That is
# the `i` in this kernel, which adds two arrays.

# %%
ADD = r"""
extern "C" __global__ void add(const real* a, const real* b, real* out, long long n) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = a[i] + b[i];  // This thread's one element.
    }
}
"""

a = torch.arange(10.0, device=device)
out = torch.zeros(10, device=device)
launch(ADD, "add", 3, 4, a, a * 100, out, 10)  # 3 blocks of 4 threads, and then the arguments
print(f"Ran {way}:", out.tolist())

# %% [markdown]
# This is nearly all the C that you need.
#
# | In C | Meaning |
# |:--|:--|
# | `extern "C" __global__ void` | A kernel begins. It returns nothing, and writes into arrays. |
# | `real`, `int`, `long long` | Types. A new variable needs one: `real twice = 2 * a[i];` |
# | `const real* a` | A flat array that is only read. It does not know its own length. |
# | `real* out` | An array that can be written too. |
# | `;` and `{ }` | A statement ends with `;`. Braces, not indents, make a group. |
# | `// ...` | A comment. |
# | `if (i < n && i != 3) { }` | The test needs its parentheses. `&&` is Python's `and`. |
# | `test ? p : q` | Python's `p if test else q`. |
# | `for (int k = 0; k < 8; k += 1) { }` | A loop: its start, its condition, and its step. |
# | `7 / 2` | It is 3, since both are integers. `7.0 / 2` is 3.5. |
# | `(real)0.5` | A cast: 0.5 as a `real`. In `pow(a[i], (real)0.5)`, both must have one type. |
# | `exp`, `sqrt`, `pow` | They need no import. There is no `**`. |
#
# `real` is our library's own name. It means `float` for float32 tensors and `double` for float64,
# so one source serves both. `long long` is a 64-bit integer. `printf("%d\n", threadIdx.x);` prints
# an `int`, and `%f` in place of `%d` prints a `real`.
#
# Why `if (i < n)`? The picture has two spare threads. Without this **bounds check** they use memory
# that belongs to something else. A GPU often says nothing, and some other tensor changes. The
# simulator watches every read and write, so let us try it there, on CPU tensors.

# %%
careless = ADD.replace("if (i < n) ", "")
try:
    launch(careless, "add", 3, 4, torch.ones(10), torch.ones(10), torch.zeros(10), 10)
except KernelError as error:
    print(error)

# %% [markdown]
# That is why the checks use the simulator, even if you have a GPU.
#
# We chose "3 blocks of 4" by hand. The library needs a rule. A GPU runs threads in groups of 32,
# called **warps**, so a block's size should be a multiple of 32. A block also has a largest size.
#
# ### Exercise: The size of a launch
#
# This one is in Python. `launch_size(n, limit)` returns two ints, `(blocks, threads)`.
#
# - `threads` is the smallest multiple of 32 that is `n` or more, but it is never above `limit`.
# - `blocks` is the smallest number of such blocks that gives each of the `n` elements a thread.
# - `n` is at least 1, and `limit` is a multiple of 32.
#
# If you are stuck here or later, run `graders.hint("cuda-launch")` in a new cell, with the name
# that stands in the first line of the answer cell.

# %% piece="cuda-launch"

# %% [markdown]
# The library calls your function for each kernel below, with a limit of 256.

# %%
for n in [10, 100, 1000, 1_000_000]:
    blocks, threads = launch_size(n, 256)
    print(f"n = {n:>7}: {blocks:>4} x {threads:>3} threads, {blocks * threads - n:>3} spare")

# %% [markdown]
# ## 3. An activation in one kernel
#
# *The library can already compute everything. Why write a kernel?*
#
# **SiLU** is a smooth relative of ReLU, and many recent networks use it. It is $x$ times the
# sigmoid of $x$:
#
# $$\operatorname{silu}(x) = x\,\sigma(x), \qquad \sigma(x) = \frac{1}{1 + e^{-x}}$$
#
# In tensor operations that is `x * x.sigmoid()`. Each operation is at least one launch. The first
# writes a whole tensor to memory, only for the second to read it back. A GPU does arithmetic much
# faster than it moves numbers, so these trips are most of the time. One kernel can keep the value
# in a variable. Joining operations in this way is called **fusing** them.
#
# ### Exercise: An elementwise kernel
#
# The function in the next cell returns a kernel's source. Write the kernel's body, **in C**, in
# place of the two lines of Python inside the string. Leave the kernel's name and parameters as they
# are. Keep `cuda_c` too: it makes the line numbers in an error match your cell.
#
# - Set `y[i]` to $\operatorname{silu}(x_i)$ for each `i` from 0 to `n - 1`. Each element gets its
#   own thread.
# - Never read or write outside an array.
# - A float64 input gets a result with float64's precision.
# - The result must be finite for every input from $-1000$ to $1000$.

# %% piece="cuda-silu"

# %% [markdown]
# Now `F.silu` is your kernel. A CUDA tensor always uses it. A CPU tensor uses it only inside
# `with torch.cuda.simulate_kernels():`, because the simulator is much slower than NumPy. That block
# changes nothing for CUDA tensors, so the cells below work with a GPU and without one.

# %%
x = torch.linspace(-6, 6, 300, device=device)
with torch.cuda.simulate_kernels():
    y = F.silu(x)
print(f"Ran {way}.")
pictures.curves(x, {"your SiLU": y, "ReLU": x.relu()})

# %% [markdown]
# Autograd cannot look inside a kernel. To the graph, your SiLU is one operation, and so it needs a
# backward rule, as in lesson 2. That rule is a second kernel.
#
# You will need the derivative of the sigmoid: $\sigma'(x) = \sigma(x)\,(1 - \sigma(x))$.
#
# ### Exercise: Its backward rule
#
# `x` is SiLU's input, and `grad` is the upstream gradient: that of its output. Set `grad_x[i]` to
# the gradient of `x[i]`. Work out the derivative on paper first.
#
# `grad_x` is new memory, which can hold anything at the start. The rules of exercise 2 hold here
# too. The check compares your gradients with finite differences.

# %% piece="cuda-silu-backward"

# %% [markdown]
# Here is the slope from your kernel. Unlike ReLU's, it has no jump, and it dips below 0 on the
# left. The cell also compares it with finite differences of your forward kernel.

# %%
x = torch.linspace(-6, 6, 300, dtype=torch.float64, device=device, requires_grad=True)
with torch.cuda.simulate_kernels():
    F.silu(x).backward(torch.ones_like(x))
    estimate = (F.silu(x + 1e-5) - F.silu(x - 1e-5)) / 2e-5
print(f"Ran {way}. The largest difference is {(x.grad - estimate).abs().max().item():.1g}.")
pictures.curves(x, {"the slope of your SiLU": x.grad, "the slope of ReLU": (x > 0).float()})

# %% [markdown]
# A kernel records no graph, so its gradient cannot be differentiated again. When you ask for
# `create_graph=True`, the library goes back to tensor operations for this rule.
#
# ## 4. Threads that work together
#
# *How can many threads compute one sum?*
#
# So far no thread needed another. A sum is different: it is a **reduction**, from many numbers to
# one. The obvious kernel lets each thread add its element to the total.

# %%
NAIVE = r"""
extern "C" __global__ void naive(const real* x, real* total, long long n) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) total[0] += x[i];
}
"""
try:
    launch(NAIVE, "naive", 2, 32, torch.ones(64), torch.zeros(1), 64)
except KernelError as error:
    print(error)

# %% [markdown]
# `+=` is three steps: read, add, write. Two threads can both read 0, and then both write 1. One
# addition is lost. This is a **race**. On a GPU it gives a wrong sum, which can change from run to
# run, and no error.
#
# `atomicAdd(total, value)` adds to `total[0]` in one step that no other thread can come between.

# %%
ATOMIC = NAIVE.replace("total[0] += x[i]", "atomicAdd(total, x[i])").replace("naive", "atomic")
total = torch.zeros(1, device=device)
launch(ATOMIC, "atomic", 2, 32, torch.ones(64, device=device), total, 64)
print(f"Ran {way}:", total.item())

# %% [markdown]
# That is right, but now all the threads stand in one queue. To do better, the threads of a block
# must pass numbers to each other. They have two tools.
#
# - **Shared memory.** An array declared `__shared__` is small and fast. Each block has its own, and
#   all the threads of that block see it. It can hold anything at the start.
# - **A barrier.** At `__syncthreads()` a thread waits until *every* thread of its block has reached
#   that same line. There is no barrier between different blocks.
#
# This kernel uses both, to reverse the order of each block's four numbers.

# %%
MIRROR = r"""
extern "C" __global__ void mirror(real* x) {
    __shared__ real shelf[4];
    int t = threadIdx.x;
    shelf[t] = x[blockIdx.x * 4 + t];
    __syncthreads();  // After this line, the shelf is full.
    x[blockIdx.x * 4 + t] = shelf[3 - t];
}
"""
x = torch.arange(8.0, device=device)
launch(MIRROR, "mirror", 2, 4, x)
print(f"Ran {way}:", x.tolist())

try:
    launch(MIRROR.replace("__syncthreads();", ""), "mirror", 2, 4, torch.arange(8.0))
except KernelError as error:
    print("With no barrier:", error)

# %% [markdown]
# The rule is this. **If one thread writes a place that another thread reads or writes, a barrier
# must lie between the two**, unless both use `atomicAdd`.
#
# Now a block can add up its numbers in rounds. In each round, half of the threads that are left add
# a pair, all at the same time. Eight numbers take three rounds, and 256 take only eight. Each row
# of the picture shows the same shared array, one round later.

# %%
pictures.rounds([3, 1, 4, 1, 5, 9, 2, 6])

# %% [markdown]
# ### Exercise: A sum in shared memory
#
# Add the `n` elements of `x` to `total[0]`, which is 0 at the launch. For this kernel the library
# always uses blocks of exactly 256 threads, even if `n` is 5. So the last block can have many spare
# threads.
#
# - Each thread reads at most one element of `x`, and never one outside it.
# - Each block adds up its own elements in shared memory.
# - Each block then makes exactly one `atomicAdd` to `total`.
# - There is no race, and every thread of a block reaches every barrier, the spare threads too.
# - A float64 input gets a result with float64's precision.
#
# `total` is a `double` even for a float32 input, and `atomicAdd` accepts your `real` as it is.
# Blocks finish in any order, and the order changes the rounding. In a `double` that change is so
# small that it almost never reaches the float32 result.

# %% piece="cuda-sum"

# %% [markdown]
# `x.sum()` with no `dim` is now your kernel. The simulator's times say nothing about a GPU, but it
# can *count*, and a GPU would do the same reads, writes and atomic adds. So this cell uses CPU
# tensors, and compares your kernel with `atomic`, in which all threads stood in one queue. Reads of
# shared memory are not counted.

# %%
ATOMIC = r"""
extern "C" __global__ void atomic(const real* x, real* total, long long n) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(total, x[i]);
}
"""
x = torch.ones(10_000)
with torch.cuda.simulate_kernels() as launches:
    launch(ATOMIC, "atomic", 40, 256, x, torch.zeros(1), 10_000)
    print("The sum is", x.sum().item())
for each in launches:
    print(f"{each.kernel:8} {each.reads} reads, {each.atomics} atomic adds")

# %% [markdown]
# ## 5. A whole optimizer step
#
# *Where does fusing help most?*
#
# In lesson 4 you wrote Adam with more than ten tensor operations. On a GPU, each is a launch and a
# trip through memory, for every parameter, in every step. But each weight needs only its own
# gradient $g$ and its own two averages:
#
# $$m \leftarrow \beta_1 m + (1 - \beta_1)\,g, \qquad v \leftarrow \beta_2 v + (1 - \beta_2)\,g^2$$
#
# $$w \leftarrow w - \text{lr}\cdot\frac{m / c_1}{\sqrt{v / c_2} + \varepsilon}$$
#
# So one thread can do all of it. At step $t$ the bias corrections are $c_1 = 1 - \beta_1^t$ and
# $c_2 = 1 - \beta_2^t$. They are the same for all threads, so Python computes them once.
#
# ### Exercise: Adam in one kernel
#
# `param`, `grad`, `exp_avg` and `exp_avg_sq` hold $w$, $g$, $m$ and $v$, with `n` elements each.
# `correction1` and `correction2` are $c_1$ and $c_2$.
#
# - Update `exp_avg` and `exp_avg_sq` in place. Store them without their corrections.
# - Move `param` in place, with the new averages.
# - As before: a thread for each element, nothing outside an array, and float64 stays precise.

# %% piece="cuda-adam"

# %% [markdown]
# `fused=True` asks for your kernel. Without it, Adam is still the one from lesson 4. The two should
# take the same steps, apart from float32's rounding.


# %%
def descend(**options):
    weight = nn.Parameter(torch.linspace(-2, 2, 1000, device=device))
    optimizer = optim.Adam([weight], lr=0.1, **options)
    for _ in range(10):
        weight.grad = weight.detach().cos()
        optimizer.step()
    return weight.detach()


with torch.cuda.simulate_kernels():
    difference = (descend(fused=True) - descend()).abs().max().item()
print(f"Ran {way}. After ten steps, the weights differ by at most {difference:.1g}.")

# %% [markdown]
# ## Milestone: a network on your kernels
#
# The activation, its gradient, the sum of the losses and every update below run your C code. The
# matrix products do not. On a GPU they come from NVIDIA's library, cuBLAS.

# %%
pixels, digits = datasets.digits()
torch.manual_seed(0)
order = torch.randperm(len(digits))
images = (torch.from_numpy(pixels).view(-1, 64) / 16)[order].to(device)
labels = torch.from_numpy(digits)[order].to(device)

model = nn.Sequential(nn.Linear(64, 48), nn.SiLU(), nn.Linear(48, 10)).to(device)
optimizer = optim.Adam(model.parameters(), lr=0.02, fused=True)
training = viz.Training(7, "epochs")
with torch.cuda.simulate_kernels() as launches:
    for _ in training:
        for start in range(450, len(labels) - 63, 64):  # The first 450 images are held out.
            batch = slice(start, start + 64)
            losses = F.cross_entropy(model(images[batch]), labels[batch], reduction="none")
            loss = losses.sum() / 64
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            training.record(loss)
    held_out = (model(images[:450]).argmax(1) == labels[:450]).float().mean().item()

print(f"Ran {way}. {held_out:.1%} of 450 held-out digits are read correctly.")
for kernel in dict.fromkeys(each.kernel for each in launches):
    print(f"{kernel:14} {sum(each.kernel == kernel for each in launches)} simulated launches")
assert held_out > 0.92

# %% [markdown]
# ## Written question (10 points)
#
# A friend has a fast GPU, and makes three observations.
#
# 1. They read the clock, multiply two very large matrices on the GPU, and read the clock again.
#    Almost no time has passed. But the next line, `print(result[0, 0].item())`, is slow.
# 2. The small network above trains more slowly on their GPU than on their CPU.
# 3. For a model with 100 million weights, `fused=True` makes Adam's step several times faster,
#    although it does the same arithmetic.
#
# Explain each one. For the first, say how to measure correctly. For the second, say what change
# would let the GPU win. For the third, count how often your kernel must read or write an array for
# one weight. Write six to nine sentences.

# %% [markdown] question="cuda-written" points=10
# (1) Python only puts the product in the GPU's queue and goes on, so the clock measured the launch.
# `item()` needs the number, so it waits for the whole product, and that time appears there. They
# should call `torch.cuda.synchronize()` before each reading of the clock. (2) Each operation has a
# fixed cost to launch, and tensors of a few thousand elements give the GPU too little work to pay
# for it. Wider layers or larger batches give each launch more work, and then the GPU wins. (3) With
# so many weights, the time goes into moving numbers, not into arithmetic or launches. Each of the
# unfused step's ten or more operations reads its inputs from memory and writes a whole temporary
# tensor back. The fused kernel needs four reads and three writes for a weight, and keeps the values
# in between in the thread's own variables.
#
# **Rubric**
#
# - 2 points: GPU work is queued, and `item()` waits for it.
# - 1 point: synchronise before reading the clock.
# - 2 points: the fixed cost of launches outweighs the work on small tensors.
# - 1 point: larger layers or batches.
# - 2 points: memory traffic limits the step, and unfused operations write and read temporaries.
# - 2 points: four reads and three writes, or a right count for the student's own kernel.

# %% [markdown]
# ## What PyTorch does differently
#
# Your kernels are real CUDA, and PyTorch's have the same parts: an index, a bounds check, shared
# memory and barriers. Theirs are tuned much further.
#
# - **When they are compiled.** Most of PyTorch's kernels are compiled before you install it. Ours
#   are compiled at their first launch, by CuPy. `torch.compile` also writes fused kernels for you.
# - **More work for a thread.** A thread of theirs takes several elements, and loads neighbours
#   together.
# - **Sums.** Their threads can pass numbers within a warp directly, with no shared memory. Our
#   simulator does not have those functions. PyTorch also adds the blocks' results in a fixed order,
#   so a sum is the same in each run.
# - **Many tensors in one launch.** Your Adam is one launch for each parameter. Theirs updates many
#   parameters with one.
# - **No simulator.** `simulate_kernels` is ours. NVIDIA's `compute-sanitizer` looks for the same
#   mistakes on a real GPU.
