# %% [markdown]
# # Project 8: Networks that remember
#
# A recording is a sequence of frames. We could name its speaker from their *mean*, but a mean does
# not know their order: played backwards, the recording gives the same answer. For speech, text and
# music, order is much of the meaning.
#
# A **recurrent network** reads one step at a time, and carries a memory from each step to the next.
# In this project you write one, send gradients back through time by hand, and watch them vanish.
# Then you write the **LSTM**, which was invented to stop that. At the end these lines will run your
# code, and name the speaker of more than 90% of recordings that the model has never heard:
#
# ```python
# packed = pack_padded_sequence(frames, lengths, enforce_sorted=False)
# outputs, (h, c) = nn.LSTM(12, 48)(packed)
# ```
#
# Plan for two to three hours. Run the cells in order, from the top.
#
# Write every answer in tensor operations, so that gradients flow through it. It must keep the dtype
# of its inputs, leave them unchanged, and work on any device: the checks also try it on a pretend
# GPU.

# %% setup=true

# %%
import tempfile

import autograd_lib as torch
import autograd_lib.nn.functional as F
from autograd_lib import nn, optim, viz
from autograd_lib.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from autograd_lib.utils.data import DataLoader, FolderDataset, pad_collate
from graders import datasets
from graders.pictures import recurrence as pictures

SEED = 0
torch.manual_seed(SEED)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
print("training will run on:", device)


# Two helpers for later. Sections 3 and 4 explain them.
def reach(layer):
    """The size of each input's gradient, from the last input back to the first."""
    x = torch.randn(60, 16, 12, device=device, requires_grad=True)
    outputs, _ = layer(x)
    outputs[-1].sum().backward()
    sizes = x.grad.double().flatten(1).norm(dim=1).flip(0)
    return (sizes / sizes[0]).tolist()


def open_keep_gate(lstm):
    width = lstm.hidden_size
    with torch.no_grad():
        lstm.bias_ih_l0[width : 2 * width] += 2  # the second of the four parts
    return lstm


# %% [markdown]
# ## 1. One step
#
# *How can a network of a fixed size read a sequence of any length?*
#
# In the way that you keep a running total. You hold one number, and each new item changes it. Here
# the old total also fades a little at each step, so the order matters.

# %%
for sequence in ([4, 0, 0], [0, 0, 4]):
    h = 0
    for x in sequence:
        h = x + 0.5 * h
    print(sequence, "ends with h =", h)

# %% [markdown]
# A plain **recurrent neural network** (RNN) does the same with vectors and learned weights. Its
# **hidden state** $h$ is a row of $H$ numbers, one for each **unit**. At time $t$ it reads the row
# $x_t$:
#
# $$h_t = \tanh\big(\underbrace{x_t W_{ih}^\top + b_{ih}}_{\text{from the input}} +
# \underbrace{h_{t-1} W_{hh}^\top + b_{hh}}_{\text{from the hidden state}}\big)$$
#
# The **same weights** serve every step. tanh keeps each number between $-1$ and $1$, however long
# the sequence is.
#
# Every kind of recurrent network starts with these two linear maps. The kinds differ only in what
# they do next, so the library keeps that part in a small function, a **step**:
#
# ```python
# state = step(from_input, from_hidden, state)
# ```
#
# A **state** is a tuple of tensors, and its first part is always `h`. For a plain RNN it is `(h,)`.
# An LSTM will add a second part. The two linear maps and the step together are called a **cell**.
#
# ### Exercise: One step of an RNN
#
# - `cell_step` makes the two linear maps: `from_input` from `input`, `weight_ih` and `bias_ih`, and
#   `from_hidden` from `h`, `weight_hh` and `bias_hh`. It calls the `step` that it is given, as
#   above, and returns the result. The biases can be `None`, and the state can have several parts.
# - `tanh_step` is the step of a plain RNN. It returns the next state.
#
# The tensors may have a batch dimension, or none. You can use `linear(x, weight, bias)` from
# lesson 3. If you are stuck here or later, run `graders.hint("recurrence-rnn")` in a new cell, with
# the name that stands in the first line of the answer cell.

# %% piece="recurrence-rnn"

# %% [markdown]
# `nn.RNNCell` holds the weights, and now runs your two functions. Let us give it two sequences that
# differ only in their first input, and see how long it remembers the difference.

# %%
cell = nn.RNNCell(1, 4).to(device)
h = torch.zeros(2, 4, device=device)
differences = []
for t in range(12):
    x = torch.tensor([[3.0 if t == 0 else 0.0], [0.0]], device=device)  # a batch of two
    h = cell(x, h)
    differences.append((h[0] - h[1]).tolist())
pictures.states("What is left of the first input", differences)

# %% [markdown]
# It remembers, but only for a few steps. We will come back to that.
#
# ## 2. The loop through time
#
# *Which part of the work must wait for the step before?*
#
# Only `from_hidden`. All the inputs are known at the start, so the library computes `from_input`
# for every step with one large product. The rest is a loop. Running it is called **unrolling** the
# network, because it lays out one copy of the step for each moment in time.
#
# Recurrent layers put time first. A batch of $B$ sequences with $T$ steps has the shape
# `(T, B, features)`, so a `for` loop over it gives one time step of the whole batch in each round.
#
# ### Exercise: The loop through time
#
# `from_input` has the shape `(T, B, ...)`, with $T \ge 1$. `state` is the state before the first
# step, and each of its parts has $B$ rows. `weight` and `bias` are $W_{hh}$ and $b_{hh}$, and
# `bias` can be `None`.
#
# Call `step` once for each time step, and return two things:
#
# 1. `h` after each step, in one tensor of shape `(T, B, H)`.
# 2. The whole state after the last step.
#
# It must work with any step, and with a state of any number of parts. You can use `linear`, `stack`
# and `cat`, but not the library's `unroll_packed`, which is exercise 6.

# %% piece="recurrence-unroll"

# %% [markdown]
# `nn.RNN` is a whole layer, and it runs your loop. Here it reads a wave. Each of its four units
# follows the wave in its own way.

# %%
wave = torch.linspace(0, 12, 40, device=device).sin().view(40, 1, 1)  # (T, B, features)
outputs, last = nn.RNN(1, 4).to(device)(2 * wave)
print("outputs:", outputs.shape, " last state:", last.shape)
pictures.states("An RNN reads a wave", outputs[:, 0].tolist())

# %% [markdown]
# The last state has one more dimension in front, which counts the layers. We have one.
#
# ## 3. Back through time
#
# *How does a weight learn, when it is used at every step?*
#
# An unrolled network is an ordinary graph, so your engine could walk it. That walk has a name:
# **backpropagation through time**. Here you do it once by hand. It makes the whole layer one node
# in the graph, and it shows why these networks are hard to train.
#
# Let $u_t$ be `from_input` at step $t$, with both biases already added, and write $W$ for $W_{hh}$:
#
# $$a_t = u_t + h_{t-1} W^\top, \qquad h_t = \tanh(a_t)$$

# %%
pictures.unrolled(steps=4)

# %% [markdown]
# Look at $h_2$. It is used twice: as an output, and by step 3. So its gradient is the **sum of two
# gradients**. One is $g_2$, which comes from the loss. The other comes back from step 3, and is
# known only when step 3 is done.
#
# Here is that walk with single numbers and no tanh: $h_t = u_t + w\,h_{t-1}$, with $w = 0.5$. The
# loss is $h_1 + h_2 + h_3$, so each $g_t$, the gradient from the loss, is 1.
#
# | step | from the loss | from the next step | gradient of $h_t$ | what it adds for $w$ |
# |:-:|:-:|:-:|:-:|:-:|
# | 3 | 1 | 0 | 1 | $1 \cdot h_2$ |
# | 2 | 1 | $1 \cdot w = 0.5$ | 1.5 | $1.5 \cdot h_1$ |
# | 1 | 1 | $1.5 \cdot w = 0.75$ | 1.75 | $1.75 \cdot h_0$ |
#
# For the real network you need two more facts.
#
# - If $h = \tanh(a)$, then $\frac{dh}{da} = 1 - h^2$, entry by entry.
# - From lesson 2: if $Y = XM$ has the gradient $G$, then $X$ gets $GM^\top$ and $M$ gets
#   $X^\top G$. Take care: here $M$ is $W^\top$. $W$ is square, so a wrong transpose raises no
#   error.
#
# ### Exercise: Backpropagation through time
#
# The op's `forward` is supplied. It runs your `unroll`, and records no graph.
#
# {{source autograd_lib.nn.functional.rnn:TanhRnn.forward}}
#
# Write `backward`. `outputs` holds $h_1, \dots, h_T$, and `grad` holds $g_1, \dots, g_T$. Both have
# the shape `(T, B, H)`, with $T \ge 1$. Python counts from 0, so `outputs[0]` is $h_1$.
#
# - Return the gradients of `from_input`, `h0` and `weight`, in this order. Their shapes are
#   `(T, B, H)`, `(B, H)` and `(H, H)`.
# - Work them out yourself: do not call `backward` or `autograd.grad`.
# - Use tensor operations, so that the rule can be differentiated again.
#
# `torch.zeros_like(x)` makes zeros with the dtype and device of `x`.

# %% piece="recurrence-bptt"

# %% [markdown]
# Now `nn.RNN` can learn. But what can it learn? To connect an output with an input 40 steps
# earlier, some gradient must travel back those 40 steps.
#
# The helper `reach`, at the top of this notebook, measures that with your rule. Its loss uses only
# the *last* output, and it looks at the size of the gradient of each input. We try a new RNN, and
# then the same one with a larger $W$.

# %%
rnn = nn.RNN(12, 32).to(device)
curves = {"RNN": reach(rnn)}
for factor in (2, 4):
    with torch.no_grad():
        rnn.weight_hh_l0.mul_(2)
    curves[f"RNN, with W times {factor}"] = reach(rnn)
pictures.gradients(curves)

# %% [markdown]
# Read the vertical axis with care: it is logarithmic. A straight line means that the gradient is
# multiplied by about the same factor at every step.
#
# You wrote that factor. At each step back, your loop multiplies by the slope of tanh, which is at
# most 1, and by $W$. If the two together halve the gradient, 40 steps leave $10^{-12}$ of it. This
# is the **vanishing gradient**. If they enlarge it, it **explodes**. Only a narrow range of weights
# lies between, and nothing keeps training there.
#
# An exploding gradient can be clipped, as in lesson 4. A vanishing one needs a different network.
#
# ## 4. A memory with gates
#
# *Can a memory pass from step to step without going through $W$ and tanh?*
#
# The **long short-term memory** (LSTM) adds a second part to the state, the memory $c$. It is
# never replaced as a whole. Each step keeps some of it, and adds something to it.
#
# How much is decided by **gates**. A gate is the output of the **sigmoid** function,
# $\sigma(z) = 1 / (1 + e^{-z})$, so it lies between 0 (closed) and 1 (open). The two linear maps
# now give $4H$ numbers each. Their sum is cut into four parts of $H$, in this order:
#
# | part | becomes | it decides | usual name |
# |:-:|:--|:--|:--|
# | $z_1$ | $i = \sigma(z_1)$ | how much to **write** | input gate |
# | $z_2$ | $f = \sigma(z_2)$ | how much to **keep** | forget gate |
# | $z_3$ | $g = \tanh(z_3)$ | what to write | **candidate** |
# | $z_4$ | $o = \sigma(z_4)$ | how much to **show** | output gate |
#
# $$c_t = f \odot c_{t-1} + i \odot g, \qquad h_t = o \odot \tanh(c_t)$$
#
# The sign $\odot$ is a product entry by entry. (These are the usual letters: this $g$ is not a
# gradient.) With $f = 1$ and $i = 0$, the memory stays exactly as it is, for any number of steps.
#
# ### Exercise: One step of an LSTM
#
# `state` is `(h, c)`, and both have the shape `(B, H)`. `from_input` and `from_hidden` have the
# shape `(B, 4 * H)`. All four can also come without the batch dimension. Return the next state.
#
# `x.sigmoid()` is $\sigma$, and `x.chunk(n, dim)` cuts a tensor into `n` equal parts along `dim`.
# You write no backward rule here: your engine will find the gradients.

# %% piece="recurrence-lstm"

# %% [markdown]
# `nn.LSTM` runs your step in your loop. Let us measure it as before. We try it twice: as it is
# made, and after `open_keep_gate` has added 2 to the bias of its keep gate.

# %%
lstm = nn.LSTM(12, 32).to(device)
curves = {"RNN": reach(nn.RNN(12, 32).to(device)), "LSTM": reach(lstm)}
curves["LSTM, with its keep gate open"] = reach(open_keep_gate(lstm))
pictures.gradients(curves)
for name, sizes in curves.items():
    print(f"{sizes[40]:.0e} of the gradient is left after 40 steps: {name}")

# %% [markdown]
# A new LSTM forgets too! Its biases are near 0, so $f$ is near $\sigma(0) = 0.5$. But with the gate
# open, the gradient arrives after 60 steps and is still large enough to learn from.
#
# So an LSTM does not promise to remember. It has a path on which remembering is *easy*, and each
# unit can learn when to use it. Starting with the keep gate open is a common way to help.
#
# ## 5. Sequences of unequal length
#
# *What does padding do to a network that remembers?*
#
# To fit into one batch, short recordings are **padded** with zeros. A recurrent layer does not know
# that those are not real. It goes on taking steps, and its state goes on changing.

# %%
lstm = open_keep_gate(nn.LSTM(12, 32)).to(device)
short = torch.randn(5, 1, 12, device=device)
padded = torch.cat([short, torch.zeros(15, 1, 12, device=device)])
for name, x in (("alone", short), ("padded", padded)):
    _, (h, c) = lstm(x)
    print(f"{name:6}", *(f"{value:7.3f}" for value in h[0, 0, :6].tolist()))

# %% [markdown]
# The answer for one recording would depend on the longest *other* recording in its batch. The cure
# is to **pack** the batch, so that the padding is never read.
#
# Put the sequences in order, the longest first. Then those that are still running are always the
# first few, and the batch simply gets smaller as time goes on.

# %%
pictures.packing(lengths=[2, 4, 3])

# %% [markdown]
# From here on we count the steps from 0, as Python does. Read the right side like text, line by
# line: `b0 c0 a0 b1 c1 a1 b2 c2 b3`. These are the packed **rows**. The **batch sizes**,
# `[3, 3, 2, 1]`, say how many rows belong to each step.
#
# ### Exercise: Packing
#
# `padded` has the shape `(T, B, ...)`, where `...` is any number of further dimensions, or none.
# `lengths[b]` is the length of the sequence in column `b`, and is at least 1. `order` lists the
# columns from the longest sequence to the shortest. Both are Python lists. Return two things:
#
# 1. The packed rows, in one tensor of shape `(sum(lengths), ...)`. Within a step, they follow
#    `order`.
# 2. The batch sizes, as a list of ints. It ends with the last step of the longest sequence, even if
#    $T$ is larger.
#
# The padding can hold any values, and a real entry can be 0. You can use `torch` and `np`.

# %% piece="recurrence-pack"

# %% [markdown]
# `pack_padded_sequence` calls your function. With `enforce_sorted=False`, it finds the order
# itself. Here is the batch of the picture, with 10, 20 and 30 for a, b and c.
# `pad_packed_sequence` goes back.

# %%
batch = torch.tensor([[10, 20, 30], [11, 21, 31], [0, 22, 32], [0, 23, 0]], device=device)
packed = pack_padded_sequence(batch, [2, 4, 3], enforce_sorted=False)
print("rows:       ", packed.data.tolist())
print("batch sizes:", packed.batch_sizes.tolist())
print("padded again:", pad_packed_sequence(packed)[0].tolist())

# %% [markdown]
# Now the loop must follow. In the picture, step 2 has only two rows, so only the first two rows of
# the state take that step. The third row is finished. It is the final state of sequence a, and must
# not be lost.
#
# ### Exercise: A loop whose batch shrinks
#
# This is `unroll` for packed rows. `from_input` has `sum(batch_sizes)` rows. The batch sizes never
# rise, and can fall by more than one. Each part of `state` has `batch_sizes[0]` rows, the longest
# sequence first. `step`, `weight` and `bias` are as in exercise 2. Return two things:
#
# 1. `h` for each row of `from_input`, in the same order: a tensor of shape `(sum(batch_sizes), H)`.
# 2. The final state, with the shapes and the order of rows that `state` had. Each row is the state
#    of that sequence after **its own** last step.
#
# `x.split(sizes)` cuts the rows of a tensor into parts of those sizes.

# %% piece="recurrence-ragged"

# %% [markdown]
# Give a recurrent layer a packed batch, and it runs this loop. Here is a short sequence again,
# beside one that is four times as long.

# %%
lstm = open_keep_gate(nn.LSTM(12, 32)).to(device)
batch = torch.randn(20, 2, 12, device=device)
batch[5:, 0] = 0  # The first sequence has five steps, and then padding.
for name, x in (
    ("alone", batch[:5, :1]),
    ("packed", pack_padded_sequence(batch, [5, 20], enforce_sorted=False)),
):
    _, (h, c) = lstm(x)
    print(f"{name:6}", *(f"{value:7.3f}" for value in h[0, 0, :6].tolist()))

# %% [markdown]
# ## Milestone: an LSTM that knows the speaker
#
# In these recordings, nine men say the same two vowels. A recording has 7 to 29
# frames, and a frame has 12 numbers. We train on 270 recordings and hold out 370 others. They are
# small, so we read them into lists once. The mean and deviation come from the training set alone.

# %%
with tempfile.TemporaryDirectory() as folder:
    root = datasets.unpack_vowels(folder)
    train_set, test_set = (list(FolderDataset(root / part)) for part in ("train", "test"))

all_frames = torch.cat([frames for frames, _ in train_set]).to(device)
mean, deviation = all_frames.mean(dim=0), all_frames.std(dim=0)


def batches(dataset, **options):
    for frames, lengths, labels in DataLoader(dataset, collate_fn=pad_collate, **options):
        yield (frames.to(device) - mean) / deviation, lengths, labels.to(device)


class Listener(nn.Module):
    def __init__(self, width=48):
        super().__init__()
        self.lstm = open_keep_gate(nn.LSTM(12, width))
        self.classify = nn.Linear(width, 9)

    def forward(self, frames, lengths):
        packed = pack_padded_sequence(frames, lengths, batch_first=True, enforce_sorted=False)
        _, (h, _) = self.lstm(packed)
        return self.classify(h[0])  # h[0] has one row for each recording


# %% [markdown]
# `pad_collate` pads each batch to the shape `(B, T, features)`, so we pack it with
# `batch_first=True`. The classifier sees only the last `h`. Whatever it needs from the early
# frames, the LSTM has to carry there. With so few recordings a model easily memorises them,
# so we add new noise to each batch. We also clip the gradients, in case they explode.

# %%
torch.manual_seed(SEED)
model = Listener().to(device)
epochs = 20
optimizer = optim.AdamW(model.parameters(), lr=0.02)
schedule = optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)

training = viz.Training(epochs, "epochs")
for _ in training:
    total = 0.0
    for frames, lengths, labels in batches(train_set, batch_size=45, shuffle=True):
        noisy = frames + 0.8 * torch.randn_like(frames)
        loss = F.cross_entropy(model(noisy, lengths), labels)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        total += loss.item() * len(labels)
    schedule.step()
    training.record(total / len(train_set))

# %% [markdown]
# Training is over, and only now do we use the held-out recordings. A guess would be right about one
# time in nine.

# %%
frames, lengths, labels = next(batches(test_set, batch_size=len(test_set)))
with torch.no_grad():
    held_out = (model(frames, lengths).argmax(dim=1) == labels).float().mean().item()

print(f"Held-out accuracy: {held_out:.1%} of {len(labels)} recordings")
assert len(labels) == 370 and held_out > 0.9

# %% [markdown]
# A mean over the frames does well too. A voice shows in every frame, so this task does not need
# their order. But your LSTM can do something new: it has a state after *every* frame, so we can
# watch how its answer changes. Try other recordings too.

# %%
number = 200
with torch.no_grad():
    outputs, _ = model.lstm(frames[number, : lengths[number].item()])
    chances = model.classify(outputs).softmax(dim=1)
pictures.listening(chances.tolist(), labels[number].item())

# %% [markdown]
# ## Written question (10 points)
#
# A friend trains a plain RNN on sequences of 100 steps. The loss uses only the last output, and the
# right answer depends on the *first* input. The model does not learn it.
#
# 1. Your friend prints the gradient of $W$, and finds that it is not small. "So my gradients do not
#    vanish", they say. Use your rule from exercise 3 to explain why they are wrong.
# 2. Would gradient clipping, or a much larger learning rate, solve the problem? Why?
# 3. They change to an LSTM. Follow only the direct path from $c_{t-1}$ to $c_t$. By what is the
#    gradient multiplied in one step? Estimate what is left after 100 steps if the keep gate's $z_2$
#    is always 0, and if it is always 5.
#
# Write six to nine sentences.

# %% [markdown] question="recurrence-written" points=10
# (1) The gradient of $W$ is a sum with one term for each step. The terms of the last few steps
# are large, so the sum is large. But the term of the first step has been multiplied about 100
# times by $W$ and by the slope of tanh, so it is almost zero, and it is the one that could teach
# the model to store the first input. (2) Neither helps. Clipping only makes a gradient smaller, and
# a larger learning rate enlarges all terms alike, so the late ones still drown the early ones and
# training becomes unstable. (3) On the direct path the gradient is multiplied by the keep gate $f$
# alone, with no matrix and no tanh. With $f = \sigma(0) = 0.5$, about $10^{-30}$ is left. With
# $f = \sigma(5) \approx 0.993$, about half is left.
#
# **Rubric**
#
# - 2 points: the gradient of $W$ is a sum over steps, and the last steps make it large.
# - 2 points: the early terms vanish through repeated products with $W$ and the slope of tanh.
# - 1 point: clipping cannot enlarge a gradient.
# - 1 point: a learning rate does not change the terms' relative sizes.
# - 2 points: the factor is $f$.
# - 2 points: about $10^{-30}$, and about 0.5.

# %% [markdown]
# ## What PyTorch does differently
#
# `nn.RNN`, `nn.LSTM`, their cells and the packing functions have the same names and arguments in
# PyTorch, and its gates come in the same order.
#
# - **No Python loop.** PyTorch's loop is in C++, and on an NVIDIA GPU it hands the whole layer to
#   cuDNN, NVIDIA's library for neural networks. Our library also has a faster version, with one
#   node for a whole layer. It is switched off when you write these pieces, so that your code runs.
# - **Steps are ours.** `cell_step`, `unroll` and `pack_rows` are not PyTorch's names. For a new
#   kind of cell there, you write a module and a loop of your own.
# - **The keep gate.** PyTorch starts its bias near 0, as we do. To open it, change the bias
#   yourself.
#
# Both libraries can do more than we used: `nn.GRU` is a simpler relative of the LSTM, `num_layers`
# stacks layers, and `bidirectional=True` also reads each sequence backwards.
#
# One limit stays in every library. Step $t$ has to wait for step $t - 1$, so a GPU cannot work on
# all the steps at once. Attention, the subject of project 9, does not have to wait.
