# %% [markdown]
# # Project 12: Where time and memory go
#
# Your library computes the right gradients. But a large model is too slow for one processor, and
# too large for its memory. In this project you build the tools that train it anyway. You measure
# each of them on your own machine, before and after.
#
# ```python
# with profile() as counted: ...  # count each op's arithmetic and bytes
# h = checkpoint(part, h)  # compute again, and do not store
# scaler.scale(loss).backward()  # train with numbers of half the size
# blockwise_attention(q, k, v)  # attention without its huge table
# yield from average_gradients(...)  # several processes train one model
# ```
#
# You need the five lessons, but no other project. Plan for five to seven hours, with a place to
# stop halfway. Run the cells in order, from the top.
#
# The checks count bytes, operations and messages, and never seconds. So a slow computer gets the
# same points. Each answer must work on the device of its inputs, and the checks try it on a pretend
# GPU. Make a new tensor with a method such as `x.new_zeros(shape)`.

# %% setup=true

# %%
import math
import time

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import distributed, optim
from autograd_lib.host import IN_BROWSER
from autograd_lib.profiler import profile
from autograd_lib.utils.blockwise import blockwise_attention
from autograd_lib.utils.checkpoint import checkpoint
from graders import datasets
from graders.exercises.systems.measuring import memory_of
from graders.pictures import systems as pictures

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)

# The data and the helpers that the whole project uses. The text explains each at its first use.
images, labels = map(torch.from_numpy, datasets.digits())
pixels = images.flatten(1) / 16
MB = 1e6


def make_model(width=64):
    torch.manual_seed(0)  # So every call gives the same weights.
    return nn.Sequential(nn.Linear(64, width), nn.ReLU(), nn.Linear(width, 10))


def make_parts(count):
    torch.manual_seed(0)
    layers = []
    for _ in range(4 * count):
        layers += [nn.Linear(64, 64), nn.Tanh(), nn.Dropout(0.1)]
    return [nn.Sequential(*layers[at : at + 12]) for at in range(0, len(layers), 12)]


def loss_through(parts, call=lambda part, h: part(h)):
    h = pixels
    for part in parts:
        h = call(part, h)
    return F.cross_entropy(h[:, :10], labels)


def half_loss(model, x, y):
    first, _, last = model
    h = F.linear(x.half(), first.weight.half(), first.bias.half()).relu()
    logits = F.linear(h, last.weight.half(), last.bias.half())
    return F.cross_entropy(logits.float(), y)


def plain_attention(query, key, value):
    return (query / math.sqrt(query.size(-1)) @ key.mT).softmax(-1) @ value


def attention_peak(attention, length):
    query, key, value = (torch.randn(length, 16, requires_grad=True) for _ in range(3))
    return memory_of(lambda: attention(query, key, value).sum().backward()).peak / MB


print("device:", device)

# %% [markdown]
# ## 1. Count before you guess
#
# *What makes an op slow?*
#
# A **FLOP** is one floating-point operation: one addition, or one multiplication. Below, both
# lines do about 8 million FLOPs. **Predict:** do they take about the same time?

# %%
square, long = torch.ones(160, 160), torch.ones(8_000_000)
works = {"square @ square": lambda: square @ square, "long + 1": lambda: long + 1}
for name, work in works.items():
    started = time.perf_counter()
    for _ in range(5):
        work()
    print(f"{name:16}{(time.perf_counter() - started) / 5 * 1000:6.2f} ms")

# %% [markdown]
# On most machines the product is many times faster. A processor must fetch its numbers from memory,
# and that is slow. The product uses each number 160 times. The addition fetches a number, uses it
# once, and writes the result back. So an op has two costs: its FLOPs, and the bytes that it moves.
#
# | shapes, in float32 | FLOPs | bytes read and written, at 4 an element |
# |---|---|---|
# | `(2, 3) @ (3, 5)` | `10 * (3 + 3) = 60` | `4 * (6 + 15 + 10) = 124` |
# | `(2, 3) @ (3,)` | `2 * (3 + 3) = 12` | `4 * (6 + 3 + 2) = 44` |
# | `(2, 3) + (3,)` | 6 | `4 * (6 + 3 + 6) = 60` |
# | `(2, 3).sum()` | 6 | `4 * (6 + 1) = 28` |
# | `(2, 3).t()`, a view | 0 | 0 |
#
# The first product has 10 entries, and each takes 3 multiplications and 3 additions. (Two additions
# would be enough, but everybody counts three. These numbers are estimates.)
#
# ### Exercise: The cost of an op
#
# A **profiler** lists the ops that a program runs, with their costs. Ours calls your
# `op_cost(kind, inputs, result)` after each op. `inputs` is a tuple of tensors, and `result` is
# a tensor. Return two integers: the FLOPs, and the bytes.
#
# | `kind` | FLOPs |
# |---|---|
# | `"view"` | 0 |
# | `"product"` | those of `inputs[0] @ inputs[1]`, counted as above |
# | `"other"` | one for each element of the largest tensor, among the inputs and the result |
#
# A view moves no bytes. Any other op moves those of all its inputs, and those of its result.
#
# Either operand of a product may be a vector, a matrix or a batch of matrices. `x.numel()` is the
# number of elements, and `x.element_size()` is the bytes of one. The tensors may differ in dtype.
#
# If you are stuck here or later, run `graders.hint("systems-cost")` in a new cell, with the name
# that stands in the first line of the answer cell.

# %% piece="systems-cost"

# %% [markdown]
# Here is one forward and backward pass of a network that reads the digits. `make_model` gives two
# linear layers with a ReLU between them. An MFLOP is a million FLOPs, and a GFLOP is a billion.

# %%
model, x, y = make_model(width=1024).to(device), pixels.to(device), labels.to(device)
with profile() as counted:
    F.cross_entropy(model(x), y).backward()
print(counted.table(row_limit=6))

# %% [markdown]
# `MatMul` has almost all the FLOPs. But it has a much smaller part of the time: the other ops move
# many bytes for little arithmetic. (`Where` is ReLU's backward rule.)
#
# An op's FLOPs divided by its bytes are its **arithmetic intensity**. A machine has two limits: the
# FLOPs that it can do in a second, and the bytes that it can move in a second, its **bandwidth**.
# An op with a low intensity meets the second limit first. The **roofline** plot shows both.

# %%
matrix, (a, b) = torch.ones(2048, 2048, device=device), torch.ones(2, 4_000_000, device=device)
examples = {
    "128 rows @ matrix": lambda: matrix[:128] @ matrix,
    "16 rows @ matrix": lambda: matrix[:16] @ matrix,
    "1 row @ matrix": lambda: matrix[:1] @ matrix,
    "adding two long vectors": lambda: a + b,
    "adding two short vectors": lambda: a[:100] + b[:100],
}
costs = {}
for name, work in examples.items():
    tries = []
    for _ in range(4):  # Other programs can slow a call down, so we take the fastest.
        with profile() as counted:
            work()
        tries.append(counted.total())
    costs[name] = min(tries, key=lambda cost: cost.seconds)
pictures.roofline(costs, device)

# %% [markdown]
# - Near the slope, an op is **memory-bound**. Only fewer bytes make it faster.
# - Near the flat part, it is **compute-bound**. Only fewer FLOPs make it faster.
# - Far below the roof, the op is so small that the time goes to Python itself.
#
# More rows give the same product a higher intensity, since the weights are fetched once for all of
# them. That is why we train in batches.
#
# ## 2. Checkpointing
#
# *What fills the memory?*
#
# `make_parts(6)` gives a deep network, in six parts of four layers each. `loss_through` sends all
# the digits through the parts. `memory_of(f)` calls `f`, and counts the bytes that its result
# still holds (`kept`), and the most that were in use at one time (`peak`). It sees only the main
# memory, so these measurements run on the CPU.
#
# **Predict:** which is larger, the parameters or the graph behind the loss?

# %%
parts = make_parts(6)
weights = sum(p.numel() * p.element_size() for part in parts for p in part.parameters())
print(f"parameters: {weights / MB:5.1f} MB")
print(f"the graph:  {memory_of(lambda: loss_through(parts)).kept / MB:5.1f} MB")

# %% [markdown]
# The graph holds the **activations**: the tensors that each op saved for its backward rule. There
# are some for each layer and each row of the batch.
#
# **Activation checkpointing** pays with time to save that memory. For each part, we keep only its
# input. When the backward pass arrives, we run that part again, use its small graph, and free it.
# (This has nothing to do with a checkpoint that is saved to a file.)
#
# ```text
# forward    x --part 1--> h1 --part 2--> h2 --part 3--> loss    only x, h1 and h2 are kept
# backward   run part 3 again from h2, go back through it: the gradient of h2
#            run part 2 again from h1, go back through it: the gradient of h1, and so on
# ```
#
# There is a trap. The second run must compute the same as the first, but dropout draws a new mask
# each time. A random generator has a **state**, which decides its next numbers. We can note that
# state, and go back to it.

# %%
state, ones = torch.get_rng_state(), torch.ones(10)
print("first run:       ", F.dropout(ones))
print("second run:      ", F.dropout(ones))
torch.set_rng_state(state)
print("from the state:  ", F.dropout(ones))

# %% [markdown]
# ### Exercise: Checkpointing
#
# `checkpoint(function, *inputs)` is supplied, and applies your `Checkpoint`. That is a `Function`:
# an op whose `forward` and `backward` both work on tensors. **Recording is off in both.** You can
# keep anything as `ctx.name`. Keep tensors with `ctx.save_for_backward(...)`, and get them from
# `ctx.saved_tensors`, which notices a change in place. They keep their `requires_grad`.
#
# `checkpoint` puts one tracked input of its own before the others, so that `backward` runs even if
# only parameters need a gradient. Treat it like any other input.
#
# `forward` returns `function(*inputs)`, which is one tensor. `backward` gets its gradient:
#
# - It runs the function once more, inside `with enable_grad():`, and calls `backward(grad)` on
#   the result. This inner pass also fills the `.grad` of any parameter that the function uses.
# - The inner pass must stop at the inputs. So give the function new leaves with the same numbers.
# - It returns a tuple: `None` for `function`, and then a gradient or `None` for each input.
# - Some inputs may need no gradient. If nothing that the function uses needs one, its result's
#   `requires_grad` is false, and there is no inner pass.
# - The second run draws the same random numbers as the first. Afterwards the generator is where it
#   was when `backward` began. Use `get_rng_state()` and `set_rng_state(state)`.
#
# In this cell, those two and `enable_grad` work with `torch.` before them, or without it.

# %% piece="systems-checkpoint"

# %% [markdown]
# **Predict:** a backward pass costs about twice the FLOPs of a forward pass. By what factor does
# checkpointing raise the FLOPs of a whole step?


# %%
def both_passes(parts, call):
    loss_through(parts, call).backward()


gradients = []
for name, call in {"plain": lambda part, h: part(h), "checkpointed": checkpoint}.items():
    parts = make_parts(6)
    with profile() as counted:
        peak = memory_of(both_passes, parts, call).peak
    gradients.append(parts[0][0].weight.grad)
    print(f"{name:13} peak {peak / MB:5.1f} MB, {counted.total().flops / 1e9:.2f} GFLOPs")
print("the same gradient:", torch.allclose(*gradients, atol=1e-10))

# %% [markdown]
# One more forward pass makes four units of work out of three. With $n$ layers in $k$ parts, you
# hold $k$ inputs, and the graph of $n / k$ layers. The sum is smallest when $k$ is near $\sqrt{n}$.
#
# ## 3. Gradient accumulation
#
# *What if the batch is still too large?*
#
# The gradient of a sum is the sum of the gradients, and `backward` *adds* to each `.grad`. So we
# can cut a batch into **micro-batches**, take them one at a time, and step once at the end. The
# step should be exactly that of the whole batch, and the memory that of one micro-batch.
#
# This program tries to do so. It runs with no error.


# %%
def accumulated_step(model, optimizer, x, y, size):
    optimizer.zero_grad()
    pieces = list(zip(x.split(size), y.split(size), strict=True))
    loss = 0
    for inputs, targets in pieces:
        loss = loss + F.cross_entropy(model(inputs), targets) / len(pieces)
    loss.backward()
    optimizer.step()
    return loss.item()


# %%
for size in (1797, 599, 256):
    model = make_model(width=512)
    optimizer = optim.SGD(model.parameters(), lr=1.0)
    peak = memory_of(accumulated_step, model, optimizer, pixels, labels, size).peak
    after = F.cross_entropy(model(pixels), labels).item()
    print(f"{size:4} rows at a time: peak {peak / MB:4.1f} MB, loss after the step {after:.4f}")

# %% [markdown]
# The batch has 1,797 rows. With a seventh of them at a time, the peak should be near a seventh, and
# it is not. And the three losses should be equal.
#
# ### Exercise: Repair the accumulation
#
# Copy `accumulated_step` into the answer cell, and mend it. There is more than one bug.
#
# - The model gets `size` rows at a time, in order. The last micro-batch may be shorter.
# - Only one micro-batch's activations are in memory at any time.
# - The optimizer steps once, with the gradient of the mean cross-entropy of all the rows. Return
#   that mean, as a Python float.

# %% piece="systems-repair"

# %%
for size in (1797, 599, 256):
    model = make_model(width=512)
    optimizer = optim.SGD(model.parameters(), lr=1.0)
    peak = memory_of(accumulated_step, model, optimizer, pixels, labels, size).peak
    after = F.cross_entropy(model(pixels), labels).item()
    print(f"{size:4} rows at a time: peak {peak / MB:4.1f} MB, loss after the step {after:.4f}")

# %% [markdown]
# This is exact only if the rows do not affect each other. Batch normalisation would see the
# statistics of a micro-batch, and give another result.
#
# ## 4. Half precision
#
# *Do we need four bytes for each number?*
#
# A **float16** takes two. In **mixed precision**, the parameters stay in float32, so that small
# updates are not rounded away. The forward pass uses float16 copies of them, and so the activations
# and their gradients are float16. `half_loss` does this for our model.

# %%
model = make_model(width=256)
ways = {
    "float32": lambda: F.cross_entropy(model(pixels), labels),
    "float16": lambda: half_loss(model, pixels, labels),
}
for name, forward in ways.items():
    started = time.perf_counter()
    forward()
    milliseconds = (time.perf_counter() - started) * 1000
    print(f"{name}: the graph holds {memory_of(forward).kept / MB:.1f} MB, {milliseconds:.0f} ms")

# %% [markdown]
# The graph is smaller, though not by half, since it also holds float16 copies of the inputs and the
# weights. Now look at the time.
#
# **On a CPU, NumPy's float16 is much slower than float32**: it has no fast matrix product for it. A
# modern GPU has hardware for just that product, and there float16 is the faster one. Here we gain
# only bytes.
#
# The price is a narrow range. **Predict:** what becomes of each of these numbers?

# %%
torch.tensor([1e-4, 1e-7, 1e-8, 60_000, 70_000]).half().tolist()

# %% [markdown]
# A number below about $3 \cdot 10^{-8}$ becomes 0, which is **underflow**. One above 65,504 becomes
# `inf`, which is **overflow**. Gradients are often that small. A language model's loss is a mean
# over millions of predictions, so each of them gets a tiny gradient.
#
# **Loss scaling** multiplies the loss by a large **scale** before `backward`. By the chain rule,
# every gradient grows by that factor. In float32, we divide by it again:
#
# | scale | the gradient $10^{-8}$, scaled | in float16 | divided again, in float32 |
# |---|---|---|---|
# | 1 | $10^{-8}$ | 0 | 0 |
# | $10^{6}$ | 0.01 | 0.0100021 | $1.0002 \cdot 10^{-8}$ |
# | $10^{13}$ | 100,000 | `inf` | `inf` |
#
# The right scale changes during training, so `amp.GradScaler` searches for it all the time. After
# an overflow it skips the step, and lowers the scale. After a **streak** of good steps, one after
# the other, it tries a higher one.
#
# ### Exercise: Loss scaling
#
# `GradScaler` is supplied, and calls your two functions.
#
# `unscale_gradients(parameters, scale)` divides the `.grad` of every parameter by `scale`, and
# skips those that have none. It returns a Python bool: whether every entry of every gradient is
# finite. `x.isfinite()` is false for `inf` and for `nan`. You can loop over `parameters` only once.
#
# `next_scale(scale, streak, finite, growth, backoff, interval)` returns the new scale and the new
# streak. `streak` counts the good steps before this one. The last three are 2, 0.5 and 2000 by
# default.
#
# | this step | new scale | new streak |
# |---|---|---|
# | was not `finite` | `scale * backoff` | 0 |
# | was good, and makes the streak `interval` steps long | `scale * growth` | 0 |
# | was any other good step | `scale` | one longer |

# %% piece="systems-scaler"

# %% [markdown]
# Our batch has only 64 rows. To get gradients as small as a large model's, we divide the loss by a
# million, and multiply the learning rate by a million. In float32, that changes nothing. The first
# scale is far too high on purpose.


# %%
def train(loss_of, scaler):
    model = make_model(width=32).to(device)
    optimizer, losses, scales = optim.SGD(model.parameters(), lr=0.5e6), [], []
    for _ in range(80):
        rows = torch.randint(len(pixels), (64,))
        loss = loss_of(model, pixels[rows].to(device), labels[rows].to(device))
        optimizer.zero_grad()
        scaler.scale(loss / 1e6).backward()
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
        scales.append(math.log2(scaler.get_scale()))
    return losses, scales


no_scaler = torch.amp.GradScaler(device.type, enabled=False)
scaler = torch.amp.GradScaler(device.type, init_scale=2.0**44, growth_interval=10)
full, _ = train(lambda model, x, y: F.cross_entropy(model(x), y), no_scaler)
half, _ = train(half_loss, no_scaler)
scaled, scales = train(half_loss, scaler)
runs = {"float32": full, "float16, your scaler": scaled, "float16, no scaler": half}
pictures.curves(runs, "Training with tiny gradients", ("step", "loss"))
pictures.curves({"your scaler": scales}, "The search for a scale", ("step", "log2 of the scale"))

# %% [markdown]
# With no scaler, the gradients underflow, and there is no error to tell you. Your scaler loses its
# first steps while the scale falls. Then it keeps close to an overflow: each peak is a try at a
# higher scale, and each fall is a skipped step. We try every 10 steps, so that you can see it.
#
# **This is a good place to stop.** When you come back, run the first two code cells again.
#
# ## 5. Attention in blocks
#
# *Can we use a table without ever storing it?*
#
# **Attention** lets each position of a text read from all the others. You need only its formula
# here. Each position has three vectors: a **query**, a **key** and a **value**. They are the rows
# of the matrices $Q$, $K$ and $V$. The dot product of a query and a key is a **score**. A softmax
# turns each query's scores into weights, and its output is the weighted mean of the values:
#
# $$S = Q K^\top \qquad W = \operatorname{softmax}(S) \text{ along each row} \qquad O = W V$$
#
# `plain_attention` computes this, after it has divided the queries by $\sqrt{d}$, where $d$ is the
# number of entries in a query. `attention_peak` measures one forward and backward pass, for a text
# of a given length. **Predict:** if the text is twice as long, how much more memory does it need?

# %%
for length in (256, 512, 1024):
    print(f"{length:5} positions: peak {attention_peak(plain_attention, length):5.1f} MB")

# %% [markdown]
# Four times as much: $S$ has one entry for each *pair* of positions. For a book of 100,000 words,
# that one table would take 40 GB. But the output has only one row for each position.
#
# So we take the keys one **block** at a time. The difficulty is the softmax. It divides by a sum
# over *all* the keys. And to avoid overflow, it first subtracts the largest score, which may be in
# a block that we have not seen yet.
#
# **Online softmax** subtracts the largest score *so far*, and corrects the sums when a larger one
# comes. For each query it keeps three things:
#
# - $m$, the largest score so far;
# - $t$, the total of the terms $e^{s - m}$;
# - $u$, the weighted sum of the values: each value times its term.
#
# If $m$ rises to $m'$, every old term should have been $e^{s - m'} = e^{s - m} \cdot e^{m - m'}$.
# The factor is the same for all of them, so we can multiply the two *sums* by it. Take one query,
# with the scores 0, 1, 3, 2 and the values 10, 20, 30, 40, in two blocks:
#
# | scores | $m$ | factor | terms | $t$ | $u$ |
# |---|---|---|---|---|---|
# | none yet | $-\infty$ | | | 0 | 0 |
# | 0, 1 | 1 | 0 | 0.368, 1 | 1.368 | 23.68 |
# | 3, 2 | 3 | $e^{1-3} = 0.135$ | 1, 0.368 | 1.553 | 47.92 |
#
# In the last row, $t = 0.135 \cdot 1.368 + (1 + 0.368)$, and
# $u = 0.135 \cdot 23.68 + (1 \cdot 30 + 0.368 \cdot 40)$. The output is $u / t = 30.86$, and the
# log of the softmax's denominator is $m + \log t = 3.44$. This is no approximation. The plain
# formula gives the same:

# %%
scores, values = torch.tensor([0.0, 1, 3, 2]), torch.tensor([10.0, 20, 30, 40])
print(f"output {scores.softmax(0) @ values:.2f}, log of the total {scores.exp().sum().log():.2f}")

# %% [markdown]
# ### Exercise: Attention in blocks
#
# Write `attend_in_blocks(query, key, value, block_size)`. It returns `output` and `log_total`.
#
# | tensor | shape | |
# |---|---|---|
# | `query` | `(..., queries, d)` | it is scaled already, so the scores are `query @ key.mT` |
# | `key` | `(..., keys, d)` | there is at least one key |
# | `value` | `(..., keys, width)` | |
# | `output` | `(..., queries, width)` | $O$ |
# | `log_total` | `(..., queries, 1)` | $\log \sum_j e^{s_j}$ for each query |
#
# - `...` stands for the same batch dimensions in all of them, or for none.
# - Hold the scores of only `block_size` keys at a time. The last block may be shorter.
# - Scores such as 2000 or -2000 must work. The results have the dtype of the inputs.
# - Recording is off, so you need not think of the gradient yet.
#
# `x.mT` transposes the last two dimensions, and `x[..., a:b, :]` takes some rows.
# `x.amax(-1, keepdim=True)` gives each row's largest entry, and `a.maximum(b)` the larger of two
# entries. `x.new_full(shape, -math.inf)` makes a new tensor.

# %% piece="systems-blocks"

# %% [markdown]
# *And the backward pass?*
#
# If the engine recorded your loop, it would save the terms of every block, and together they are
# the whole table again. So we do as in checkpointing, and compute each block a second time. That is
# easy now, because the denominator is known: call `log_total` $L$. For one block's keys $K_b$ and
# values $V_b$:
#
# $$W_b = \exp(Q K_b^\top - L)$$
#
# Let $G$ be the gradient of $O$, and write $dX$ for the gradient of any other $X$. We go backwards
# through the three steps of attention.
#
# 1. $O$ is the sum of the products $W_b V_b$. Your rule for a product gives $dV_b = W_b^\top G$ and
#    $dW_b = G\, V_b^\top$.
# 2. A higher score raises its own weight, and lowers all the weights of its row through the
#    denominator. In one row, $\partial w_k / \partial s_j$ is $-w_k w_j$, plus $w_j$ if $k = j$.
#    The chain rule then gives $ds_j = w_j\,(dw_j - D)$, with $D = \sum_k w_k\, dw_k$. For a block,
#    that is $dS_b = W_b \odot (dW_b - D)$, where $\odot$ multiplies entry by entry.
# 3. $S_b = Q K_b^\top$ is a product again. So $dK_b = dS_b^\top Q$, and each block adds
#    $dS_b\, K_b$ to $dQ$.
#
# $D$ has one number for each query, so it has the shape of $L$. It seems to need all the blocks at
# once. But write $g_i$, $o_i$ and $v_j$ for single rows of $G$, $O$ and $V$, and $w_{ij}$ for one
# weight. Then for query $i$,
#
# $$D_i = \sum_j w_{ij}\,(g_i \cdot v_j) = g_i \cdot \sum_j w_{ij}\, v_j = g_i \cdot o_i$$
#
# and we have the output already. In the example above, with $g = 1$, we get $D = 30.86$. The last
# key has the weight $e^{2 - 3.44} = 0.237$, so its score gets $0.237 \cdot (40 - 30.86) = 2.17$.
# That makes sense: its value is above the mean, so more weight on it raises the output.
#
# ### Exercise: Attention in blocks, backward
#
# Write `gradients_in_blocks`. `output` and `log_total` are those of the forward pass, and `grad` is
# $G$. The queries are scaled already. Return the gradients of `query`, `key` and `value`, each with
# the shape of its tensor.
#
# Again, hold only one block's scores at a time, and let huge scores work. Do not start a backward
# pass. `cat(tensors, dim)` is available.

# %% piece="systems-blocks-backward"

# %% [markdown]
# `blockwise_attention` is built on your two functions. Both axes of the plot are logarithmic, so
# $n^2$ gives a line that is twice as steep as that of $n$.

# %%
inputs = [torch.randn(300, 16, requires_grad=True) for _ in range(3)]
ways = {"plain": plain_attention, "in blocks": blockwise_attention}
gradients = []
for name, attention in ways.items():
    with profile() as counted:
        gradients.append(torch.cat(torch.autograd.grad(attention(*inputs).sum(), inputs)))
    print(f"{name:10} {counted.ops['MatMul'].flops / 1e6:.1f} MFLOPs in products")
print("the same gradients:", torch.allclose(*gradients, atol=1e-4))

lengths = [128, 256, 512, 1024, 2048]
peaks = {name: [attention_peak(way, n) for n in lengths] for name, way in ways.items()}
pictures.curves(peaks, "Attention, forward and backward", ("positions", "peak MB"), lengths)

# %% [markdown]
# You do a few more FLOPs, and the memory is linear in the length. This is the method of
# **FlashAttention**. On a GPU it is also faster than the plain formula: all the steps for a block
# run as one op, in the processor's own small memory, so far fewer bytes move.
#
# ## 6. The ring all-reduce
#
# *How can several processors add up their gradients?*
#
# In **data-parallel** training, several processes each have a copy of the model, and a part of the
# batch. It is gradient accumulation, with all the micro-batches at the same time. A process is
# called a **rank**. Their number is the **world size**, and they count from 0.
#
# Before each step, every rank needs the sum of all the ranks' gradients. To compute that is an
# **all-reduce**. Our ranks stand in a ring: each sends to the next, and the last sends to rank 0.
#
# A rank's program is a generator. You know that `yield` hands a value out, and pauses. It can also
# bring a value back in. Here, **`received = yield sent`** sends a tensor to the next rank, and
# gives you the tensor that the rank before you sent. All ranks must yield equally often.
# `run_in_turns` runs each rank up to its next `yield`, passes the messages on, and repeats.
#
# This simple all-reduce passes every vector round the whole ring.


# %%
def pass_everything(rank, world_size):
    total = passing = torch.full((1200,), rank + 1.0)
    for _ in range(world_size - 1):
        passing = yield passing
        total = total + passing
    return total[0].item()


for world_size in (2, 4, 8):
    run = distributed.run_in_turns(pass_everything, world_size)
    print(f"{world_size} ranks: sum {run.results[0]:2.0f}, each sent {sum(run.sent[0]):,} bytes")

# %% [markdown]
# The more ranks we add, the more each of them must send. With hundreds, they would do little else.
#
# The **ring all-reduce** cuts the vector into one **chunk** for each rank, and sends one chunk at a
# time. It has two phases, each of `world_size - 1` steps.
#
# 1. **Reduce-scatter.** Each rank *adds* the chunk that arrives to its own chunk with that index,
#    and sends the sum on. At the end, each rank has one finished chunk.
# 2. **All-gather.** The finished chunks go round. Each *replaces* the chunk with its index.
#
# From the second step on, a rank always sends the chunk that it has just changed.
#
# Here are three ranks, whose chunks have one number each. In the first step, rank $r$ sends its
# chunk $r$. A frame marks the chunk that has just arrived, and a darker chunk holds the numbers of
# more ranks. Follow chunk 0 with your finger.

# %%
pictures.ring()

# %% [markdown]
# ### Exercise: The ring all-reduce
#
# Write the generator `ring_all_reduce(x, rank, world_size)`. `x` is this rank's vector, and has the
# same length on every rank. It **returns** the sum of all the ranks' vectors.
#
# - A rank sends at most `2 * (world_size - 1)` messages. Each is one tensor, and no longer than the
#   longest chunk.
# - `x.tensor_split(world_size)` gives a tuple of exactly that many chunks. Their lengths may differ
#   by one, and some may be empty. `cat(chunks)` joins them.
# - `x` must not change, and those chunks are views of it.
# - `world_size` may be 1.

# %% piece="systems-ring"

# %% [markdown]
# `result = yield from other(...)` runs another generator inside yours, with all of its messages,
# and gives you what it returns. **Predict:** how many bytes does each rank send in a very large
# ring? The vector has 4,800.


# %%
def pass_chunks(rank, world_size):
    vector = torch.full((1200,), rank + 1.0)
    total = yield from distributed.ring_all_reduce(vector, rank, world_size)
    return total[0].item()


for world_size in (2, 4, 8, 24):
    run = distributed.run_in_turns(pass_chunks, world_size)
    sent = f"{sum(run.sent[0]):,} bytes in {len(run.sent[0])} messages"
    print(f"{world_size:2} ranks: sum {run.results[0]:3.0f}, each sent {sent}")

# %% [markdown]
# It never reaches twice the vector's size. But the number of messages grows, and each message takes
# some time, however small it is. That time is the **latency**. So we do not reduce each parameter
# alone. We join all the gradients into one long vector, a **bucket**, and reduce that.
#
# ### Exercise: Averaging the gradients
#
# Write the generator `average_gradients(parameters, rank, world_size)`. Afterwards, each
# parameter's `.grad` is the **mean** of its gradients on all the ranks. It returns nothing.
#
# - Call `ring_all_reduce` once, with no `distributed.` before it. You can loop over `parameters`
#   only once.
# - A parameter whose `requires_grad` is false is left alone. At least one is trained, and all have
#   the same dtype.
# - A trained parameter may have no gradient on this rank, and have one on another. Count a missing
#   gradient as zeros.
#
# `cat` and `zeros_like` are available. `x.split(sizes)` cuts a vector into parts of these sizes.

# %% piece="systems-average"

# %% [markdown]
# ## Milestone: one model, three processes
#
# Every rank makes the same model, and draws the same 96 rows, of which it takes only its own part.
# After your all-reduce, all have the same gradient, so all take the same step. The copies stay
# equal, although no weight is ever sent.
#
# `run_in_processes` starts a new Python for each rank, and installs your answers in it. The
# messages then travel from process to process. Your code is the same.


# %%
def train_rank(rank, world_size):
    model = make_model()
    optimizer = optim.SGD(model.parameters(), lr=0.2, momentum=0.9)
    for _ in range(100):
        rows = torch.randint(1500, (96,))[rank::world_size]
        optimizer.zero_grad()
        F.cross_entropy(model(pixels[rows]), labels[rows]).backward()
        yield from distributed.average_gradients(model.parameters(), rank, world_size)
        optimizer.step()
    accuracy = (model(pixels[1500:]).argmax(1) == labels[1500:]).float().mean().item()
    return accuracy, nn.utils.parameters_to_vector(model.parameters()).detach()


if IN_BROWSER:
    print("A browser cannot start a process, so here the three ranks take turns in this one.")
run_ranks = distributed.run_in_turns if IN_BROWSER else distributed.run_in_processes
started = time.perf_counter()
[(accuracy, alone)] = distributed.run_in_turns(train_rank, 1).results
print(f"one rank alone: held-out accuracy {accuracy:.1%}, in {time.perf_counter() - started:.1f} s")

started = time.perf_counter()
run = run_ranks(train_rank, 3)
print(f"three ranks, in {time.perf_counter() - started:.1f} s:")
for rank, (accuracy, weights) in enumerate(run.results):
    print(
        f"  rank {rank}: held-out accuracy {accuracy:.1%}, sent {sum(run.sent[rank]) / MB:.1f} MB, "
        f"largest difference from the lone rank's weights {(weights - alone).abs().max():.0e}"
    )
    assert torch.equal(weights, run.results[0][1]) and accuracy > 0.8

# %% [markdown]
# The three copies are equal to the last bit. They differ from the lone model only by rounding,
# since the sums were made in another order.
#
# And they were slower. Most of that time went to starting Python, but the messages cost something
# too, and this model has very little arithmetic to share. The arithmetic of a step grows with the
# batch, but the messages do not. So data parallelism pays when each rank has a large batch to work
# on.
#
# ## Written question (10 points)
#
# A model has 1 billion parameters, and is trained in float32 with Adam, which keeps two running
# means for each. One batch makes 40 GB of activations. Each of your four GPUs has 24 GB.
#
# 1. How much memory do the parameters, their gradients and Adam's state take together?
# 2. A friend shares the batch among the four GPUs, and says: "Now each needs a quarter of the
#    memory." What does each really need, and does it fit?
# 3. Choose one more tool of this project that makes it fit. What does it shrink, and at what price?
# 4. About how many bytes does each GPU send in one step? And with 400 GPUs?
# 5. With that many GPUs, would a model of 2 billion parameters fit, with the tools of this project?
#
# Write six to ten sentences, with your numbers.

# %% [markdown] question="systems-written" points=10
# (1) Each parameter has four float32 numbers: itself, its gradient and Adam's two averages. That
# is 16 bytes, so 16 GB in all. (2) Only the activations are shared out, to 10 GB each, and every
# GPU keeps the whole 16 GB. That makes 26 GB, which does not fit in 24. (3) Two micro-batches on
# each GPU halve the activations to 5 GB, for 21 GB in all; the FLOPs stay the same, but smaller
# products have a lower arithmetic intensity. Checkpointing would also do, for about a third more
# FLOPs, and so would float16 activations, which need loss scaling and copies of the weights. (4)
# The gradients are 4 GB, and a rank sends $2 (n - 1) / n$ times that: 6 GB with four GPUs, and just
# under 8 GB with 400, though in many more messages. (5) No: its 32 GB of parameters, gradients and
# state would be on every GPU, and all of our tools shrink only the activations. The state itself
# would have to be divided among the GPUs.
#
# **Rubric**
#
# - 2 points: 16 GB, from four numbers of four bytes for each parameter.
# - 2 points: 26 GB, since the model and its state are copied and only the activations are divided.
# - 2 points: a tool that shrinks the activations, with a true price.
# - 2 points: about 6 GB, and still under 8 GB with 400 GPUs.
# - 2 points: no, since 32 GB stay on each GPU whatever happens to the activations.

# %% [markdown]
# ## Recap
#
# | tool | it saves | it costs |
# |---|---|---|
# | the profiler and the roofline | work on the wrong op | a slower run while you measure |
# | checkpointing | most of the activations | a second forward pass |
# | gradient accumulation | the activations of all but one micro-batch | smaller products |
# | float16 with loss scaling | half of each activation | precision, and a few skipped steps |
# | attention in blocks | the table of scores | computing the scores twice |
# | data parallelism | time, if the batch is large | messages of about twice the gradients' size |
#
# ### The same in PyTorch
#
# ```python
# model = torch.nn.parallel.DistributedDataParallel(model)  # started by `torchrun`
# scaler = torch.amp.GradScaler("cuda")
# with torch.profiler.profile(with_flops=True) as counted:
#     with torch.autocast("cuda", dtype=torch.float16):
#         loss = F.cross_entropy(model(x), y)
#     scaler.scale(loss).backward()
#     scaler.step(optimizer)
#     scaler.update()
# print(counted.key_averages().table())
# ```
#
# - `autocast` chooses float16 or float32 for each op, as `half_loss` did by hand. Many models use
#   **bfloat16**, which has the range of float32 and fewer digits, and needs no scaler.
# - Inside a model, you write `checkpoint(part, h, use_reentrant=False)`. What you built is closest
#   to `use_reentrant=True`, which also runs a backward pass inside the backward pass.
# - `F.scaled_dot_product_attention` works in blocks by itself where it can, also with a mask.
# - `DistributedDataParallel` has several buckets, and reduces the first while `backward` still
#   works on the others. Its ranks are no generators: a call such as `all_reduce` simply waits.
#
# ### Readings
#
# - Chen and others, [*Training Deep Nets with Sublinear Memory
#   Cost*](https://arxiv.org/abs/1604.06174) (2016): checkpointing.
# - Micikevicius and others, [*Mixed Precision Training*](https://arxiv.org/abs/1710.03740) (2017).
# - Dao and others, [*FlashAttention*](https://arxiv.org/abs/2205.14135) (2022).
# - Sergeev and Del Balso, [*Horovod*](https://arxiv.org/abs/1802.05799) (2018): the ring.
#
# **Before you hand in:** save the notebook. Then run `graders.scores()` in a new cell, to see every
# score as grading would give it.
