# %% [markdown]
# # Lesson 5: Data and training
#
# You have tensors, gradients, layers and optimizers. Two things are missing: the part of the
# library that turns data into batches, and the program that drives everything else. In this lesson
# you write both. At the end they train a network that hears a short recording, and tells **which of
# nine people is speaking**. It is right more than nine times in ten.
#
# | you write | the question it answers | exercises |
# |---|---|---|
# | a dataset | What is sample number $i$? | 1 |
# | samplers | Which samples come next? | 2, 3 |
# | a collate function and a loader | How do these samples become batches? | 4, 5 |
# | the training loop | How does the model learn from them? | 7 |
# | the evaluation loop | How good is it? | 8 |
# | early stopping | When is it time to stop? | 10 |
#
# In exercises 6 and 9 you repair programs that run without an error, and give false numbers.
#
# **You need** `backward` from lesson 2; modules, cross-entropy and dropout from lesson 3; and
# optimizers, clipping and schedulers from lesson 4. From Python you need classes, and the `*` in
# `f(*arguments)`. Plan for up to four hours. There is a place to stop halfway.
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. A tensor that you make from Python numbers, such as labels, can be on the CPU.

# %% setup=true

# %%
import tempfile
import time
from itertools import islice
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np

import autograd_lib as torch
import autograd_lib.nn.functional as F
from autograd_lib import nn, optim
from autograd_lib.nn.utils.rnn import pad_sequence
from autograd_lib.utils.data import (
    BatchSampler,
    Compose,
    DataLoader,
    Dataset,
    FolderDataset,
    RandomSampler,
    SequentialSampler,
    Subset,
    TensorDataset,
    default_collate,
    get_worker_info,
    pad_collate,
    random_split,
)
from graders import datasets
from graders.pictures import data as pictures

torch.manual_seed(0)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
print("training will run on:", device)

# The 1,797 handwritten digits of the earlier lessons, in a fixed random order.
images, digit_labels = datasets.digits()
mixed = np.random.default_rng(0).permutation(len(images))
pixels = torch.from_numpy(images[mixed].reshape(-1, 64) / 16)
digit_labels = torch.from_numpy(digit_labels[mixed])

# The recordings, as files in a temporary folder.
scratch = tempfile.TemporaryDirectory()
root = datasets.unpack_vowels(scratch.name)
recordings = FolderDataset(root / "train")


def digit_network(dropout=0.0):
    layers = nn.Linear(64, 128), nn.ReLU(), nn.Dropout(dropout), nn.Linear(128, 10)
    return nn.Sequential(*layers).to(device)


# %%
examples = [recordings[index] for index in (1, 70, 250)]
pictures.recordings(
    "Three people say the same two vowels",
    {recordings.classes[label]: frames.numpy() for frames, label in examples},
)

# %% [markdown]
# These recordings are from *Japanese Vowels* (Kudo, Toyama and Shimbo, 1999; UCI Machine Learning
# Repository, CC BY 4.0). Nine men each said the vowels "a" and "e" many times. Each recording was
# cut into short slices of time, called **frames**. Each frame has 12 numbers, called
# **coefficients**, which summarise its sound. So a recording is a tensor of shape `(frames, 12)`.
# In the picture, time runs to the right, and grey means that the recording has ended.
#
# We build most parts on the digits, which you know, and then come back to the speakers.
#
# ## What is a dataset?
#
# A **sample** is one example, usually an input with its label. A **dataset** is any object that
# can say how many samples it has, and can return one of them. It needs three methods:
#
# - `__init__` prepares. It should be quick, and leave the heavy work for later.
# - `__len__` returns the number of samples. Python calls it for `len(data)`.
# - `__getitem__` returns one sample. Python calls it for `data[index]`.
#
# The samples do not have to be stored anywhere. This dataset has a billion of them and uses almost
# no memory, because it makes each sample when you ask for it.


# %%
class Squares(Dataset):
    def __init__(self, count):
        self.count = count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        if not 0 <= index < self.count:
            raise IndexError(f"there is no sample {index}")
        return index, index * index


squares = Squares(1_000_000_000)
print(len(squares), "samples; sample 12 is", squares[12])

# %% [markdown]
# When the data does fit in memory, it is often a few tensors with one row for each sample: images
# in one tensor, labels in another. Sample $i$ is then row $i$ of *each* tensor. Because one index
# picks both, an image can never be separated from its label, however we shuffle later.
#
# ### Exercise: A dataset of tensors
#
# Write the three methods of `TensorDataset`.
#
# - `__init__(self, *tensors)` receives one or more tensors, as a tuple. Keep that tuple as
#   `self.tensors`, without copying the tensors. If their first dimensions are not all equal, raise
#   `AssertionError`, as PyTorch does. Their other dimensions may differ.
# - `__len__` returns the number of samples. For a tensor, `len(t)` is the size of dimension 0.
# - `__getitem__` returns a **tuple** with row `index` of each tensor, in order. It is a tuple even
#   if there is only one tensor. Ordinary tensor indexing already handles negative indices, slices
#   and gradients, and raises `IndexError` past the end. Keep all of that.
#
# If you are stuck, run `graders.hint("data-tensor-dataset")` in a new cell. Each call shows one
# more hint. Every exercise has hints, under the name in the first line of its answer cell.

# %% piece="data-tensor-dataset"

# %%
digits = TensorDataset(pixels, digit_labels)
image, label = digits[42]
print(len(digits), "samples; sample 42 has", image.shape, "and the label", label)

# %% [markdown]
# ## In which order should the model see the samples?
#
# One pass over all the training samples is an **epoch**. Our 270 recordings are sorted by speaker.
# If each epoch went through them in order, the model would hear only speaker 1 for a while, then
# only speaker 2, and each speaker would push out what it had learned before. So we **shuffle**, and
# we shuffle again for every epoch.
#
# We do not move any data for that. A **sampler** only produces indices. It is an *iterable*: an
# object that a `for` loop can go through. At the start of **each** loop, Python calls its
# `__iter__` method. That method can return `iter(some_list)`, or it can use `yield`, which hands
# out one value and pauses until the loop wants the next. Choose one of the two: once a function
# contains `yield`, a `return` only ends it, and hands nothing to the loop.


# %%
class Countdown:
    def __iter__(self):
        print("(a new loop starts)", end=" ")
        yield 2
        yield 1
        yield 0


countdown = Countdown()
print(list(countdown))
print(list(countdown))

# %% [markdown]
# A **permutation** of $n$ is the numbers $0, \dots, n-1$ in some order, each exactly once.
# `torch.randperm(n)` makes a random one, and `.tolist()` turns it into Python ints. Normally it
# draws from the library's common source of random numbers, which `torch.manual_seed` sets. A
# **generator** (`torch.Generator`) is a private source. What it gives stays the same, whatever else
# your program draws.

# %%
print("common source, twice:", torch.randperm(8).tolist(), torch.randperm(8).tolist())
for attempt in (1, 2):
    generator = torch.Generator().manual_seed(1)
    print(f"private, attempt {attempt}:  ", torch.randperm(8, generator=generator).tolist())

# %% [markdown]
# ### Exercise: A random sampler
#
# Write `RandomSampler.__iter__`. It gives `self.num_samples` indices, as Python ints, into
# `self.data_source`, a dataset of $n \ge 1$ samples. Usually `self.num_samples` is $n$.
#
# - If `self.replacement` is false (the usual case), the indices are a random permutation of $n$,
#   with every order equally likely. If fewer than $n$ are wanted, stop early. If more are wanted,
#   go on with a *new* permutation, as often as needed. For $n = 3$, seven indices could be
#   `2 0 1`, `1 2 0`, `1`.
# - If `self.replacement` is true, each index is an independent draw from $0, \dots, n-1$, like the
#   roll of a die, so repeats can happen. `torch.randint(n, (count,))` makes `count` such draws.
# - Each call draws anew. Use `torch`'s random functions, always with `generator=self.generator`
#   (which may be `None`, for the common source), and do not set any seed.

# %% piece="data-random-sampler"

# %% [markdown]
# Each epoch should have its own order. `islice(values, 20)` takes at most 20 values. We use it so
# that a sampler with a mistake in it cannot keep a cell running for ever.

# %%
sampler = RandomSampler(range(10))
for epoch in (1, 2, 3):
    print(f"epoch {epoch}:", list(islice(sampler, 20)))

# %% [markdown]
# ## How many samples at a time?
#
# The gradient from one sample is cheap but noisy. The gradient from all samples is exact, but gives
# only one step for each epoch. A **batch** (or *mini-batch*) of a few dozen samples is a good
# middle way, and array operations handle it almost as fast as a single sample.
#
# The batch size rarely divides the number of samples. Our 270 recordings make 8 batches of 32, and
# 14 are left over. Normally they form a **short last batch**. With `drop_last=True` they are left
# out of this epoch. That helps when a tiny batch would do harm: `BatchNorm1d` cannot train on a
# batch of one sample.
#
# | indices | batch size | `drop_last=False` | `drop_last=True` |
# |---|---|---|---|
# | 0 1 2 3 4 | 2 | `[0, 1] [2, 3] [4]` | `[0, 1] [2, 3]` |
# | 0 1 2 3 | 2 | `[0, 1] [2, 3]` | `[0, 1] [2, 3]` |
# | 0 | 2 | `[0]` | no batches |
#
# ### Exercise: Batches of indices
#
# Write two methods of `BatchSampler`. It has `self.sampler`, `self.batch_size` (at least 1) and
# `self.drop_last`.
#
# - `__iter__` goes through `self.sampler` exactly once, and gives its indices, in the same order,
#   as lists like those in the table. Each batch is a new list, and no batch is empty. You can loop
#   over a sampler, but you cannot index or slice it.
# - `__len__` returns the number of batches, as an int. Compute it from `len(self.sampler)`, which
#   may be 0. Do not loop over the sampler here: that would use up random numbers.

# %% piece="data-batch-sampler"

# %% [markdown]
# Here are the batches of all 270 recordings, without and with your sampler. Each row is a batch.
# Notice the short last one.

# %%
in_order = BatchSampler(SequentialSampler(recordings), batch_size=32, drop_last=False)
shuffled = BatchSampler(RandomSampler(recordings), batch_size=32, drop_last=False)
print(len(shuffled), "batches, of sizes", [len(batch) for batch in islice(shuffled, 20)])
print(len(BatchSampler(RandomSampler(recordings), 32, drop_last=True)), "batches with drop_last")

pictures.batches(
    recordings.targets,
    {
        "in order": list(islice(in_order, 20)),
        "shuffled, epoch 1": list(islice(shuffled, 20)),
        "shuffled, epoch 2": list(islice(shuffled, 20)),
    },
)

# %% [markdown]
# ## How do samples become a batch?
#
# A dataset gives us a list of pairs. A model wants a pair of tensors:
#
# $$[(x_0, y_0),\ (x_1, y_1),\ (x_2, y_2)] \quad\longrightarrow\quad
# \big[\ \text{stack}(x_0, x_1, x_2),\ \ \text{stack}(y_0, y_1, y_2)\ \big]$$
#
# This step is called **collating**. The rule is that *a batch has the same structure as one
# sample*. If a sample is a dict with the keys `"image"` and `"label"`, so is the batch. If a part
# of the sample is itself a pair, the same rule applies to that part. So collating is *recursive*:
# to collate a sample, we collate each of its parts.
#
# The library's `default_collate` checks that the samples match, turns NumPy arrays into tensors,
# and then calls `join_samples`, which you write.
#
# ### Exercise: Collate
#
# Write `join_samples(batch)`. `batch` is a list or tuple of one or more samples of the same kind,
# so the first sample tells you what to do.
#
# | each sample is | return |
# |---|---|
# | a `Tensor` | one tensor, with the samples along a **new** dimension 0 |
# | a `float` | a `torch.float64` tensor (a Python float has 64 bits) |
# | an `int`, or a `bool` | a `torch.int64` tensor, or a `torch.bool` tensor |
# | a `str` or `bytes` | `batch` as it is, since a tensor cannot hold text |
# | a `Mapping`, such as a dict | a dict; under each key, that key's values, collated |
# | a tuple or a list | a list; at each position, that position's values, collated |
# | anything else | raise `TypeError` |
#
# `isinstance(x, Mapping)` is true for a dict, and for every other object that is used like one.
#
# Collate the parts with `default_collate`, so that a NumPy array inside a sample works too. Tensors
# keep their dtype and their gradients, and tensors of different shapes must raise `RuntimeError`,
# as `torch.stack` does. You can use the names `torch`, `Tensor`, `Mapping` and `default_collate`.

# %% piece="data-collate"

# %%
default_collate(
    [
        {"name": "a.txt", "point": (torch.tensor([1.0, 2.0]), 0.5), "label": 7},
        {"name": "b.txt", "point": (torch.tensor([3.0, 4.0]), 1.5), "label": 8},
    ]
)

# %% [markdown]
# ## How do the parts fit together?
#
# A `DataLoader` connects them. `DataLoader(dataset, batch_size=32, shuffle=True)` makes your
# `RandomSampler`, puts it inside your `BatchSampler`, and chooses `default_collate`. Each `for`
# loop over the loader is one epoch, in which every batch makes this journey:
#
# $$\text{batch sampler} \xrightarrow{\ \text{indices}\ } \text{dataset}
# \xrightarrow{\ \text{samples}\ } \text{collate function} \xrightarrow{\ \text{batch}\ }
# \text{your training step}$$
#
# The loop must be **lazy**: it reads a batch only when that batch is asked for. Then the memory
# holds one batch at a time, however large the dataset is.
#
# ### Exercise: The loader's loop
#
# Write `load_batches(dataset, batch_sampler, collate_fn)`. For each list of indices in
# `batch_sampler`, it gives one batch: the result of `collate_fn` on the **list** of those samples.
#
# - Keep the order of the batches, and of the samples in each batch.
# - Ask `dataset` for one index at a time, and only once for each time that the index appears.
# - Be lazy: use `yield`, and read no sample of a later batch.
# - You can only loop over `batch_sampler`. It may have no length.
# - Let errors pass through. A file that cannot be read must not vanish in silence.

# %% piece="data-loader"

# %% [markdown]
# ## Does the batch size change the answer?
#
# Networks learn best when their inputs have similar sizes, so we often *standardise* each feature
# with its mean and its variance. For data that does not fit in memory, these must be measured
# through a loader, one batch at a time. This program does that. It uses the rule that the variance
# is the mean of the squares, minus the square of the mean.


# %%
def mean_and_variance(loader):
    means, squares = [], []
    for inputs, _ in loader:
        means.append(inputs.mean(dim=0))
        squares.append((inputs**2).mean(dim=0))
    mean = torch.stack(means).mean(dim=0)
    return mean, torch.stack(squares).mean(dim=0) - mean**2


for size in (1797, 898, 599, 256):
    mean, variance = mean_and_variance(
        DataLoader(TensorDataset(pixels, digit_labels), batch_size=size)
    )
    print(f"batches of {size:4}: pixel 20 has mean {mean[20]:.4f}, variance {variance[20]:.4f}")

# %% [markdown]
# These are the same 1,797 images each time, so the four lines should be equal.
#
# ### Exercise: Repair the statistics
#
# Copy the body of `mean_and_variance` into the answer cell, find the cause, and mend it.
#
# - `loader` gives pairs `(inputs, labels)`, where `inputs` has the shape `(samples, features)`. Its
#   batches can have any sizes, and it may leave some samples of its dataset out.
# - Return the mean and the variance of each feature, over all the samples that it gives. Both are
#   tensors of shape `(features,)`.
# - For one feature with the values 1, 2 and 6, the mean is 3 and the variance is
#   $(1 + 4 + 36)/3 - 3^2 \approx 4.67$.

# %% piece="data-statistics"

# %%
for size in (1797, 898, 599, 256):
    mean, variance = mean_and_variance(
        DataLoader(TensorDataset(pixels, digit_labels), batch_size=size)
    )
    print(f"batches of {size:4}: pixel 20 has mean {mean[20]:.4f}, variance {variance[20]:.4f}")

# %% [markdown]
# <details><summary>When the check passes, open this for the general rule.</summary>
#
# The batches `[1, 2]` and `[6]` have the means 1.5 and 6. The plain mean of those is 3.75. The true
# mean gives each batch a weight for its size: $\frac{2}{3} \cdot 1.5 + \frac{1}{3} \cdot 6 = 3$.
#
# The same holds for a loss, an accuracy or a gradient. If batch $b$ has $n_b$ of the $N$ samples,
# and $L_b$ is its mean loss, then the mean loss of all samples is
#
# $$L = \sum_b \frac{n_b}{N} L_b \qquad\text{and so}\qquad \nabla L = \sum_b \frac{n_b}{N} \nabla
# L_b.$$
#
# **Count samples, not batches.** The second formula is also why training on batches works: on
# average, the gradient of a random batch is the gradient of the whole set.
#
# </details><br>
#
# **Halfway.** Your loader is complete, and this is a good place to stop. When you come back, run
# the first two code cells and go on from here.
#
# ## How does a model learn from a loader?
#
# You have seen training steps in the earlier lessons. Here you write the whole **training loop**,
# the one that you will use, with small changes, in every project. It makes one update for each
# batch. Python will not complain if a line is missing or out of order, so think about what each
# tool needs:
#
# | tool | what it does |
# |---|---|
# | `optimizer.step()` | changes the parameters, by whatever is in their `.grad` |
# | `loss.backward()` | *adds* the gradient of `loss` to every `.grad` |
# | `scheduler.step()` | sets the learning rate for the next update |
# | `optimizer.zero_grad()` | clears every `.grad` |
# | `nn.utils.clip_grad_norm_(model.parameters(), max_norm)` | shrinks every `.grad`, if needed |
# | `model.train()` | turns dropout on, and lets batch norm learn |
# | `tensor.to(device)` | *returns* the tensor on that device |
# | `loss.item()` | gives a Python number, which does not keep the graph alive |
#
# **Predict.** A loop calls `backward`, then `zero_grad`, then `step`. What happens to the loss?
#
# <details><summary>Answer</summary>
#
# It stays where it was, and there is no error. The step finds no gradients, so no weight moves.
#
# </details><br>
#
# Some models take more than one input: ours for the speakers will take the recordings and their
# lengths. So we agree that **the last part of a batch holds the labels, and the parts before it are
# the arguments of the model**. Python's `*` splits a list in that way, and spreads it out again:

# %%
*first, last = ["recordings", "lengths", "labels"]
print(first, "and", last)
print(*first, sep=" | ")  # the same as print("recordings", "lengths", sep=" | ")

# %% [markdown]
# ### Exercise: The training loop
#
# Write `train_epoch`. It goes through `loader` once, and makes one update of `model` for each
# batch, from the gradient of that batch alone.
#
# - The model is already on `device`, but the batches may not be. Move every part of each batch.
# - The model may arrive in evaluation mode. It must run in training mode.
# - A batch is a list of two or more tensors. For `[a, b, labels]`, the model's scores are
#   `model(a, b)`, and `loss_fn(scores, labels)` is the mean loss of the batch.
# - If `max_norm` is not `None`, each update uses the gradient clipped to that norm. As in lesson
#   4, that is one norm for all the parameters together.
# - If `scheduler` is not `None`, it takes one step after *each update*, not once for the epoch.
# - Return the mean loss of the samples that the loader gave, as a Python float. Use the losses that
#   you computed for the updates. With a loss of 1.0 on three samples, and then 3.0 on one sample,
#   the result is 1.5. Remember that a loader with `drop_last` leaves some samples out.
#
# The check repeats your updates with gradients from finite differences, and compares the weights.

# %% piece="data-train-epoch"

# %%
torch.manual_seed(0)
model = digit_network()
optimizer = optim.Adam(model.parameters(), lr=0.01)
loader = DataLoader(TensorDataset(pixels, digit_labels), batch_size=32, shuffle=True)
for epoch in (1, 2, 3, 4):
    loss = train_epoch(model, loader, F.cross_entropy, optimizer, device)
    print(f"epoch {epoch}: loss {loss:.3f}")

# %% [markdown]
# ## How will we know that the model has learned?
#
# The loss falls, but a model can get there by memorising its samples. We want it to **generalize**:
# to be right about samples that it has never seen. So we divide the data into three parts.
#
# - The **training set** gives the gradients, which choose the parameters.
# - The **validation set** guides *our* choices: the learning rate, the batch size, the width of a
#   layer, when to stop. Such settings, which no gradient chooses, are **hyperparameters**.
# - The **test set** is used once, at the end. Our choices fit the validation set a little, so only
#   the test set gives an honest result.
#
# Running a model only to get its predictions is called **inference**. It needs two switches, and
# neither does the work of the other:
#
# | switch | what it changes | without it |
# |---|---|---|
# | `model.eval()` | dropout and batch norm | results are noisy, and batch norm learns from them |
# | `with torch.no_grad():` | no graph is recorded | time and memory are wasted |
#
# ### Exercise: The evaluation loop
#
# Write `evaluate`. It returns the pair `(loss, accuracy)`, as Python floats, for the samples that
# `loader` gives. The batches, `loss_fn` and `device` are as in `train_epoch`.
#
# - The loss is the mean over the samples.
# - The scores have the shape `(samples, classes)`, and the model predicts the class with the
#   largest score. The **accuracy** is the fraction of the samples whose prediction is their label.
#   With three right in a batch of four, and then none in a batch of one, it is 0.6.
# - The model runs in evaluation mode, and no graph is recorded.
# - Leave things as you found them. Recording works again afterwards, and the model ends in the mode
#   that it came in. `model.training` says which that is, and `model.train(mode)` sets it.

# %% piece="data-evaluate"

# %% [markdown]
# **Predict** the accuracy of a network that has had no training. What will its loss be? (It gives
# each of the ten digits about the same probability.)

# %%
torch.manual_seed(0)
loader = DataLoader(TensorDataset(pixels, digit_labels), batch_size=256)
loss, accuracy = evaluate(digit_network(), loader, F.cross_entropy, device)
print(f"loss {loss:.2f}, accuracy {accuracy:.1%}; ln 10 = {np.log(10):.2f}")

# %% [markdown]
# Make this test at the start of every project. If the first loss is far from $\ln(\text{classes})$,
# look for a bug before you train.
#
# ## What do the two curves say?
#
# With both loops, we can measure two losses in each epoch, and draw them as **learning curves**. To
# make the task hard, we train on only 100 digits, and give every fifth one a random label. Real
# data has wrong labels too, though usually fewer.
#
# **Predict.** Can the training loss get near 0, although some labels make no sense? What will the
# validation loss do?

# %%
torch.manual_seed(0)
noisy_labels = digit_labels[:100].clone()
noisy_labels[::5] = torch.randint(10, (20,))
train_loader = DataLoader(TensorDataset(pixels[:100], noisy_labels), batch_size=20, shuffle=True)
validation_loader = DataLoader(TensorDataset(pixels[100:400], digit_labels[100:400]), 300)


def learning_curves(lr, dropout=0.0, weight_decay=0.0):
    torch.manual_seed(0)
    model = digit_network(dropout)
    optimizer = optim.AdamW(model.parameters(), lr=lr, weight_decay=weight_decay)
    training, validation = [], []
    for _ in range(60):
        training.append(train_epoch(model, train_loader, F.cross_entropy, optimizer, device))
        loss, accuracy = evaluate(model, validation_loader, F.cross_entropy, device)
        validation.append(loss)
    print(
        f"lr {lr}, dropout {dropout}: validation loss {min(validation):.2f} at best, and "
        f"{loss:.2f} at the end, with accuracy {accuracy:.0%}"
    )
    return training, validation


plain = learning_curves(lr=0.01)
pictures.curves({"100 digits, some with wrong labels": plain})

# %% [markdown]
# At first both losses fall: the model learns what digits look like, which helps on every image.
# Then the curves part. The training loss goes on towards 0, because the model memorises single
# images, wrong labels included. That harms it on other images, so the validation loss **rises**.
# This is **overfitting**. The training curve alone would have looked like a great success.
#
# Anything that makes memorising harder, so that a model generalizes better, is **regularization**.
# You have met two kinds: dropout and weight decay. Here is the same run with both, and for
# comparison a run whose learning rate is far too small.

# %%
pictures.curves(
    {
        "underfitting": learning_curves(lr=0.0001),
        "overfitting": plain,
        "with regularization": learning_curves(lr=0.01, dropout=0.5, weight_decay=0.5),
    }
)

# %% [markdown]
# Regularization made the training loss *worse*, and the final validation loss much better. Only
# the second one matters. Read any pair of curves like this:
#
# | training loss | validation loss | name | what to try |
# |---|---|---|---|
# | high | high | **underfitting** | more epochs, another learning rate, a larger model |
# | falls | turns upwards | **overfitting** | more data, regularization, stopping earlier |
# | low | low and level | a good fit | the test set |
#
# A gap between the curves is normal. Early on, the validation loss can even be the lower one. The
# training loss is a mean over the epoch, while the model was still improving, and with dropout on.
#
# ## Can a validation score be too good?
#
# The best cure for overfitting is more data. **Augmentation** makes some: it changes a sample at
# random, in a way that keeps its label true. A 7 with a little noise on it is still a 7.
#
# A friend has only 100 digits. Their `make_sets` adds nine noisy copies of each, and holds 50
# samples out for validation. They are delighted with the result. Later, new images arrive.


# %%
def make_sets(inputs, labels, held_out, augment, copies):
    inputs = torch.cat([inputs] + [augment(inputs) for _ in range(copies)])
    labels = torch.cat([labels] * (copies + 1))
    order = torch.randperm(len(inputs))
    chosen, rest = order[:held_out], order[held_out:]
    train_set = TensorDataset(inputs[rest], labels[rest])
    return train_set, TensorDataset(inputs[chosen], labels[chosen])


# %%
torch.manual_seed(0)
train_set, validation_set = make_sets(
    pixels[:100], digit_labels[:100], 50, lambda x: x + 0.1 * torch.randn_like(x), copies=9
)
model = digit_network()
optimizer = optim.Adam(model.parameters(), lr=0.01)
for _ in range(8):
    train_epoch(model, DataLoader(train_set, 32, shuffle=True), F.cross_entropy, optimizer, device)

new_images = TensorDataset(pixels[100:], digit_labels[100:])
for name, data in (("validation set", validation_set), ("new images", new_images)):
    _, accuracy = evaluate(model, DataLoader(data, 256), F.cross_entropy, device)
    print(f"{name:>14}: {accuracy:.1%}")

# %% [markdown]
# A validation set has one job: to tell us how the model will do on new data. This one promised
# far too much.
#
# ### Exercise: Repair the experiment
#
# Copy the body of `make_sets` into the answer cell, find the cause, and mend it. It returns two
# datasets of `(input, label)` pairs: the training set, and then the validation set.
#
# - The validation set has `held_out` of the given samples, chosen at random and unchanged. Its
#   score must be a fair forecast for new data.
# - The training set has each of the other samples, and `copies` different augmented copies of each,
#   in any order. `augment(inputs)` returns one new noisy copy of a tensor of samples. Make every
#   copy from the original.
# - So 10 samples, with `held_out=2` and `copies=3`, give sets of 32 and 2.
#
# You can use the name `TensorDataset`.

# %% piece="data-make-sets"

# %%
torch.manual_seed(0)
train_set, validation_set = make_sets(
    pixels[:100], digit_labels[:100], 50, lambda x: x + 0.1 * torch.randn_like(x), copies=9
)
model = digit_network()
optimizer = optim.Adam(model.parameters(), lr=0.01)
for _ in range(8):
    train_epoch(model, DataLoader(train_set, 32, shuffle=True), F.cross_entropy, optimizer, device)

new_images = TensorDataset(pixels[100:], digit_labels[100:])
for name, data in (("validation set", validation_set), ("new images", new_images)):
    _, accuracy = evaluate(model, DataLoader(data, 256), F.cross_entropy, device)
    print(f"{name:>14}: {accuracy:.1%}")

# %% [markdown]
# <details><summary>When the check passes, open this for the general rule.</summary>
#
# Both scores are lower, since the model has only 50 digits to learn from. But the first one is
# honest. With 50 samples it can still miss by 5 or 10 points, by chance, and in either direction.
# Before, the model had trained on near twins of every validation image, so memorising was enough.
#
# When anything from the validation or test set reaches training, that is **data leakage**. It has
# many forms: copies of one photograph, two scans of one patient, a mean for standardising that was
# measured on all the data. **Split first**, and then let everything else see only the training
# set. When a score surprises you by being good, look for a leak.
#
# </details><br>
#
# ## What if the data is in files?
#
# Back to the speakers. Their layout is a very common one: one file for each sample, in one folder
# for each **class**. `FolderDataset` lists the files once, and reads a file only when its sample is
# needed, so the data can be much larger than the memory. It is supplied, like the other tools from
# here to the milestone. You can write each of them yourself under "Going further".

# %%
path, label = recordings.samples[70]
print(len(recordings), "recordings; the label map is", recordings.class_to_idx)
print(f"\nsample 70 is {path.relative_to(root).as_posix()}, with the label {label}:")
for line in path.read_text(encoding="utf-8").splitlines()[:2]:
    print(*line.split()[:6], "...")

# %% [markdown]
# A network needs numbers as labels, so the **label map** numbers the folders, in sorted order.
#
# The test recordings have their own folder, and we must take a validation set out of the training
# folder. `Subset(dataset, indices)` is a dataset that shows only some samples of another one, and
# copies nothing. `random_split` makes subsets at random.
#
# **Predict.** Why can we not simply take the last fifth?

# %%
last_fifth = Subset(recordings, range(216, 270))
_, random_fifth = random_split(recordings, [0.8, 0.2], torch.Generator().manual_seed(0))

for name, part in (("last fifth", last_fifth), ("random fifth", random_fifth)):
    counts = np.bincount([recordings.targets[index] for index in part.indices], minlength=9)
    print(f"{name:>12}: recordings of each speaker {counts}")

# %% [markdown]
# The files are sorted, so the last fifth holds every recording of the last speaker, and the model
# would never hear him at all.
#
# ## What if the samples differ in length?
#
# Try your loader on the recordings.

# %%
try:
    next(iter(DataLoader(recordings, batch_size=4)))
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
# A tensor is rectangular, and these recordings are not equally long. The usual cure is **padding**:
# add filler to each sequence until it is as long as the longest one *in its batch*.
#
# $$\begin{matrix} 1 & 2 & 3 \\ 4 \\ 5 & 6 \end{matrix} \quad\longrightarrow\quad
# \begin{bmatrix} 1 & 2 & 3 \\ 4 & 0 & 0 \\ 5 & 6 & 0 \end{bmatrix}$$
#
# Padding loses something: a model cannot tell a filler 0 from a real 0. So a batch must also carry
# the true lengths. That needs another collate function, which a loader accepts as `collate_fn`.
# `pad_collate` gives three parts, with the labels last, as your loops expect.

# %%
torch.manual_seed(0)
loader = DataLoader(recordings, batch_size=8, shuffle=True, collate_fn=pad_collate)
padded, lengths, labels = next(iter(loader))
print(padded.shape, "\nlengths:", lengths, "\nlabels: ", labels)
pictures.padding(padded.numpy(), lengths.tolist())

# %% [markdown]
# ## Milestone: who is speaking?
#
# One decision is left: how many epochs? The learning curves gave the answer. The model that we want
# is the one with the lowest validation loss, and it is often not the last one.
#
# We cannot know that an epoch is the best until we have seen some more, and a curve can go up by
# chance and then fall again. So we wait for a number of epochs, called the **patience**. If none of
# them gives a new best, we stop, and go back to the best weights. This is **early stopping**. Here
# is a run with a patience of 2:
#
# | epoch | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | validation loss | 0.9 | 1.0 | 0.6 | 0.8 | 0.7 |
# | a new best? | yes | no | yes | no | no |
# | epochs since the best | 0 | 1 | 0 | 1 | 2: stop |
#
# The model ends with the weights of epoch 3. To go back to them, we must have kept them.
# `model.state_dict()` gives the parameters and buffers by name, and `model.load_state_dict(state)`
# copies such a dict into the model.
#
# **Predict.** What does the last line print?

# %%
layer = nn.Linear(1, 1)
nn.init.zeros_(layer.bias)
state = layer.state_dict()
nn.init.ones_(layer.bias)  # as if training had gone on
print("the bias that we kept:", state["bias"].item())

# %% [markdown]
# Nothing was kept: the tensors of a `state_dict` use the same memory as the model's.
# `tensor.clone()` makes a real copy.
#
# ### Exercise: Early stopping
#
# Write `fit`, which runs the whole training. It gets two functions with no arguments. `train()`
# trains `model` for one epoch, and returns the training loss. `validate()` returns the validation
# loss. In each epoch, call `train` once and then `validate` once.
#
# - An epoch is a new best if its validation loss is **lower** than the best so far. An equal loss
#   is not. Nor is `nan`, which a run that diverges gives. Any finite loss beats having no best.
# - Stop when `patience` epochs in a row (at least 1) have given no new best, or after `epochs`
#   epochs in all.
# - However it stops, `model` ends with the parameters and buffers that it had after its best
#   epoch. If there never was a best epoch, its weights do not matter, but there must be no error.
# - Return two lists: the training losses and the validation losses of all the epochs that ran. For
#   the table above, each has five numbers.

# %% piece="data-fit"

# %% [markdown]
# ### The data
#
# A **transform** is a function that changes a sample as it is read, and `Compose` joins several
# into one. *Preprocessing*, such as standardising, is the same every time, and is for all three
# sets. *Augmentation* is only for training. Done as a transform, it needs no stored copies, and is
# new in every epoch.
#
# Two traps are avoided here. Your `mean_and_variance` sees the training frames only. And the two
# parts of a split use one dataset, so a transform on it would add noise to the validation set too.
# Instead we make two datasets over the same files, and reuse the indices of the split.

# %%
train_part, validation_part = random_split(recordings, [0.8, 0.2], torch.Generator().manual_seed(0))

frames = torch.cat([train_part[i][0] for i in range(len(train_part))])
mean, variance = mean_and_variance(DataLoader(TensorDataset(frames, torch.zeros(len(frames))), 512))


def standardise(frames):
    return (frames - mean) / variance.sqrt()


def trim(frames):
    start, cut = torch.randint(3, (2,)).tolist()  # lose 0, 1 or 2 frames at each end
    return frames[start : len(frames) - cut]


def add_noise(frames):
    return frames + 0.3 * torch.randn_like(frames)  # gentle, but only after standardising


augmented = FolderDataset(root / "train", transform=Compose([standardise, trim, add_noise]))
clean = FolderDataset(root / "train", transform=standardise)
train_set = Subset(augmented, train_part.indices)
validation_set = Subset(clean, validation_part.indices)

pictures.recordings(
    "One file, read three times",
    {
        "standardised": clean[70][0].numpy(),
        "augmented": augmented[70][0].numpy(),
        "augmented again": augmented[70][0].numpy(),
    },
)

# %% [markdown]
# ### The model
#
# The model must turn a recording of any length into nine scores. It applies one small network to
# every frame $x_t$, takes the mean of the results over the $n$ real frames, and classifies that
# mean:
#
# $$\text{scores} = \text{Linear}\Big(\frac{1}{n} \sum_{t < n} \text{network}(x_t)\Big)$$
#
# The padding must stay out of that sum. A frame of zeros does not give zeros after a layer with a
# bias. So we multiply by a **mask**, which is 1 for a real frame and 0 for padding.


# %%
class SpeakerNet(nn.Module):
    def __init__(self, width=64):
        super().__init__()
        self.per_frame = nn.Sequential(
            nn.Linear(12, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.classify = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, 9))

    def forward(self, padded, lengths):
        lengths = lengths.unsqueeze(1)  # (B, 1)
        mask = torch.arange(padded.shape[1], device=padded.device) < lengths  # (B, T)
        features = self.per_frame(padded) * mask.float().unsqueeze(2)  # (B, T, width)
        return self.classify(features.sum(dim=1) / lengths.float())  # (B, 9)


# %% [markdown]
# ### The run
#
# Your `fit` calls your two loops, which read from your loader. Every epoch reads the files again,
# with a new order and new noise.

# %%
lr, width, batch_size, epochs, patience = 0.01, 64, 32, 60, 8  # the hyperparameters

torch.manual_seed(0)
train_loader = DataLoader(train_set, batch_size, shuffle=True, collate_fn=pad_collate)
validation_loader = DataLoader(validation_set, 64, collate_fn=pad_collate)
model = SpeakerNet(width).to(device)
optimizer = optim.AdamW(model.parameters(), lr=lr)
scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=epochs * len(train_loader))
accuracies = []


def train():
    return train_epoch(
        model, train_loader, F.cross_entropy, optimizer, device, max_norm=1.0, scheduler=scheduler
    )


def validate():
    loss, accuracy = evaluate(model, validation_loader, F.cross_entropy, device)
    accuracies.append(accuracy)
    return loss


training, validation = fit(model, train, validate, epochs, patience)
pictures.curves({"Who is speaking?": (training, validation)})

loss, accuracy = evaluate(model, validation_loader, F.cross_entropy, device)
print(f"{len(validation)} epochs ran; epoch {np.argmin(validation) + 1} had the lowest loss")
print(f"that loss was {min(validation):.4f}; the model has {loss:.4f}, and accuracy {accuracy:.1%}")

# %% [markdown]
# The two losses in the last line are equal if your `fit` went back to the best weights.
#
# **Your turn.** Change one hyperparameter at a time, and run the cell again. Say first what you
# expect. Can you make the model underfit? Does it overfit sooner if the training set is
# `Subset(clean, train_part.indices)`, with no augmentation? Then choose your settings by the
# validation loss, and run them last.
#
# Only after that do we open the test folder. We give it the training set's label map, so that each
# label means the same speaker in both. Guessing at random would be right one time in nine.

# %%
test_set = FolderDataset(root / "test", transform=standardise, class_to_idx=recordings.class_to_idx)
test_loader = DataLoader(test_set, batch_size=64, collate_fn=pad_collate)
loss, accuracy = evaluate(model, test_loader, F.cross_entropy, device)
print(f"test accuracy: {accuracy:.1%} of {len(test_set)} recordings")

padded, lengths, labels = pad_collate([test_set[i] for i in range(len(test_set))])
with torch.no_grad():
    predicted = model.eval()(padded.to(device), lengths.to(device)).argmax(dim=1)
counts = np.zeros((9, 9), dtype=int)
np.add.at(counts, (labels.numpy(), predicted.cpu().numpy()), 1)
pictures.evaluation(accuracies, counts)
assert accuracy > 0.9

# %% [markdown]
# The table on the right is a **confusion matrix**. Its diagonal counts the right answers, and every
# other entry shows who was mistaken for whom.
#
# Think about what just ran. Your samplers and your loader made the batches. They went through the
# layers of lesson 3, on the tensors of lesson 1. The engine of lesson 2 found the gradients, and
# the optimizer of lesson 4 took the steps. And the program that drove them all is yours too.
#
# ## Written question (10 points)
#
# A friend trains on the same recordings with the code below. It runs with no error.
#
# ```python
# data = FolderDataset(root / "train", transform=Compose([standardise, trim, add_noise]))
# train_set, validation_set = random_split(data, [205, 65])
# validation_loader = DataLoader(validation_set, batch_size=32, collate_fn=pad_collate)
#
# # ... training ...
#
# model.eval()
# scores = []
# for padded, lengths, labels in validation_loader:
#     scores.append((model(padded, lengths).argmax(dim=1) == labels).float().mean().item())
# print("validation accuracy:", sum(scores) / len(scores))
# ```
#
# 1. Your friend runs the last five lines twice on the same model, and gets two different results.
#    Why? How would you fix it?
# 2. In one run, the model is right on every recording except the very last one. What accuracy does
#    the code print, and what is the true accuracy? Explain the difference, and give a fix.
# 3. Your friend suggests `drop_last=True` as a fix for part 2. Why is that a poor choice for
#    validation, although it is harmless for a shuffled training set?

# %% [markdown] question="data-written" points=10
# 1. Both subsets share one dataset, so the validation recordings are also trimmed and given new
#    random noise each time they are read. Make a second dataset with `standardise` alone, and take
#    `Subset(clean, validation_set.indices)`.
# 2. The 65 recordings make batches of 32, 32 and 1. The code prints $(1 + 1 + 0)/3 = 66.7\%$, but
#    the true accuracy is $64/65 = 98.5\%$. Every batch gets the same weight, so the last recording
#    counts 32 times as much as any other. Count the correct recordings and divide by 65, which is
#    the same as weighting each batch by $n_b/N$.
# 3. The validation loader does not shuffle, so the same recording is left out every time. The
#    result (here 100%) describes only part of the set, and changes with the batch size. In shuffled
#    training, different samples are left out in each epoch, so the model still learns from all.
#
# **Rubric**
#
# - Part 1 (3 points): the shared dataset augments the validation samples (2); a fix that keeps the
#   same split and the standardising (1).
# - Part 2 (4 points): 66.7% and 98.5% (2); the short batch has too much weight (1); a correct fix
#   (1).
# - Part 3 (3 points): the same samples are never evaluated (2); shuffling changes which training
#   samples are dropped (1).

# %% [markdown]
# ## What have you built?
#
# - A **dataset** gives samples, a **sampler** chooses their order, a **collate function** joins
#   them, and a **loader** connects the three, lazily.
# - The **training loop** makes one update for each batch. The **evaluation loop** runs inference,
#   and changes nothing. Both count samples, not batches.
# - Gradients choose the parameters, the validation set chooses the **hyperparameters**, and the
#   test set is opened once. Split first, so that nothing **leaks**.
# - When the training loss falls and the validation loss rises, the model is **overfitting**. More
#   data, **regularization** and **early stopping** work against that.
#
# ### The same in PyTorch
#
# The bodies of your `train_epoch`, `evaluate` and `fit` need no change. PyTorch has no such
# functions: everyone writes their own, or takes them from a package such as Lightning.
#
# ```python
# import torch
# import torch.nn.functional as F
# from torch import nn
# from torch.utils.data import DataLoader, TensorDataset, random_split
#
# train_set, validation_set = random_split(TensorDataset(pixels, digit_labels), [0.8, 0.2])
# train_loader = DataLoader(train_set, batch_size=32, shuffle=True)
# validation_loader = DataLoader(validation_set, batch_size=256)
# optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
#
# fit(
#     model,
#     lambda: train_epoch(model, train_loader, F.cross_entropy, optimizer, device),
#     lambda: evaluate(model, validation_loader, F.cross_entropy, device)[0],
#     epochs=50,
#     patience=5,
# )
# ```
#
# `Compose` and the folder dataset are in a separate package, torchvision, where the dataset is
# called `DatasetFolder` (or `ImageFolder`, for pictures). There is no `pad_collate`: people write
# their own with `pad_sequence`.
#
# ### To read
#
# - Andrej Karpathy, [A Recipe for Training Neural
#   Networks](https://karpathy.github.io/2019/04/25/recipe/) (2019): how to find bugs that give no
#   error.
# - Goodfellow, Bengio and Courville, [Deep Learning](https://www.deeplearningbook.org/) (2016):
#   section 5.2 on overfitting, and section 7.8 on early stopping.
# - Kapoor and Narayanan, [Leakage and the Reproducibility Crisis in ML-based
#   Science](https://arxiv.org/abs/2207.07048) (2022): leaks in hundreds of published papers.
# - PyTorch's page on [`torch.utils.data`](https://pytorch.org/docs/stable/data.html).
#
# ### What comes next
#
# This was the last core lesson, and the projects are open to you. Begin with **`10_scratch`**. You
# start from an empty file and write a whole small library, with nothing of ours in it. It is the
# best test of what you have learned. Then take the others as you like:
#
# | project | you build |
# |---|---|
# | `06_cuda` | your own GPU kernels |
# | `07_convolution` | layers for images |
# | `08_recurrence` | networks that remember, on these recordings |
# | `09_attention` | a transformer that learns to spell |
# | `11_gpt2`, after `09_attention` | the real GPT-2, running on your library |
# | `12_systems` | the tools that save a large model's time and memory |
#
# Before you go, save the notebook. Then run `graders.scores()` in a new cell, to see every score as
# grading would give it.

# %% [markdown]
# ## Going further
#
# Nothing from here on is graded. First comes a way to load faster. Then you can write the five
# tools that were supplied. The supplied code runs for each of them until you fill in its cell.
#
# ### What if reading is slow?
#
# Reading and decoding a photograph can take longer than training on it. Then the model waits for
# data. With `num_workers=2`, the loader starts two **workers**: separate Python processes, each
# with its own copy of the dataset. The main process still runs the samplers, and sends each list of
# indices to a worker. The worker runs *your* `load_batches` and sends the batch back. The batches
# still arrive in the sampler's order.
#
# Starting a worker takes time, most of all on macOS and Windows. `persistent_workers=True` keeps
# the workers between epochs, so you pay only once. Here, a short sleep stands in for a slow disk.
# If the course runs in your browser alone, there is only one process: the workers take turns in it,
# and save no time.


# %%
class Slow(Dataset):
    def __len__(self):
        return 24

    def __getitem__(self, index):
        time.sleep(0.02)
        return index


def time_two_epochs(**options):
    loader = DataLoader(Slow(), batch_size=4, **options)
    for epoch in (1, 2):
        start = time.perf_counter()
        starts = [numbers[0].item() for numbers in islice(loader, 20)]
        seconds = time.perf_counter() - start
        print(f"{loader.num_workers} workers, epoch {epoch}: {seconds:.2f} s; order {starts}")


time_two_epochs(num_workers=0)
time_two_epochs(num_workers=2, persistent_workers=True)

# %% [markdown]
# Workers bring a famous bug with them. A worker that starts as a copy of the main process also
# copies the state of its random numbers. All workers then draw the *same* "random" noise, in every
# epoch. Nothing crashes; the augmentation is just much weaker than you think.
#
# So the loader gives each worker a new seed when it starts, for `torch`, `np.random` and Python's
# `random`. `get_worker_info()` tells a dataset which worker it is in. The loader cannot reach a
# generator that your dataset keeps for itself, though. Compare the last two columns:


# %%
class Dice(Dataset):
    def __init__(self):
        self.own = np.random.default_rng(0)  # every worker gets a copy of this

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return get_worker_info().id, np.random.randint(1000), self.own.integers(1000)


loader = DataLoader(Dice(), num_workers=2)
print("epoch  worker  np.random  own generator")
for epoch in (1, 2):
    for worker, seeded, copied in islice(loader, 20):
        print(f"{epoch:5} {worker.item():7} {seeded.item():10} {copied.item():14}")

# %% [markdown]
# The last column repeats across workers and across epochs: that is the bug. In a dataset, draw from
# `torch` or `np.random` directly, as our transforms do.
#
# Two habits will save you time. Debug with `num_workers=0`, where errors are easiest to read. And
# keep datasets on the CPU: move each *batch* to the device in the training loop.
#
# Our recordings are tiny, so they need no workers. PyTorch's loader differs in a few ways:
#
# - PyTorch's workers hand over their tensors in memory that the processes share. Ours send a copy,
#   which is simpler, and slower for large batches.
# - With `pin_memory=True`, PyTorch puts batches in a kind of memory that a GPU can read faster. Our
#   loader warns that this option has no effect.
# - On macOS and Windows, a worker starts as a new, empty Python. There, PyTorch's workers cannot
#   use a dataset class that was defined in a notebook; ours are sent the class itself. In a
#   *script*, both libraries need the main code to be under `if __name__ == "__main__":`.
# - PyTorch reads a `TensorDataset` one sample at a time, as your loader does. Our library takes all
#   the rows of a batch at once, which is much faster, unless that would skip code that you wrote.
# - PyTorch also has samplers that divide a dataset between many GPUs.
#
# ### Practice: A dataset of files
#
# Real folders hold *litter*, which is anything that is not data: macOS leaves `.DS_Store` files,
# Jupyter leaves `.ipynb_checkpoints`, and people leave notes. Files and folders that programs leave
# behind usually have names that start with a dot, and are called **hidden**. We add some.

# %%
(root / "train" / ".ipynb_checkpoints").mkdir(exist_ok=True)
(root / "train" / "README.txt").write_text("Nine speakers.", encoding="utf-8")
(root / "train" / "speaker1" / ".DS_Store").touch()
(root / "train" / "speaker1" / "notes.md").write_text("A quiet room.", encoding="utf-8")
print("in train:", [path.name for path in (root / "train").iterdir()])

# %% [markdown]
# A folder lists its contents in no promised order, and the order can differ on another computer. If
# the labels followed it, a model trained on your laptop could give wrong names on mine. So we sort.
#
# Paths differ between computers too. Windows separates folders with `\`, while Linux and macOS use
# `/`. Code that cuts a path at one of these characters works on only some systems. `pathlib` knows
# the rule of each system:

# %%
for path in (
    PureWindowsPath(r"C:\train\speaker3\007.txt"),
    PurePosixPath("/train/speaker3/007.txt"),
):
    print(path)
    print("    cut at backslashes:", str(path).split("\\"))
    print("    with pathlib:      ", path.parent.name, path.name, path.suffix)

# %% [markdown]
# `FolderDataset(root)` lists the files once, and reads a file only when its sample is needed. Its
# `__init__` is supplied: it calls your two functions, and keeps their results as
# `self.class_to_idx` and `self.samples`. Its `__len__` is the length of that list. It also keeps
# the class names as `self.classes`, and the label of each sample as `self.targets`.
#
# - `find_classes(root)` returns the label map, a dict. Each folder directly inside `root` is a
#   class, unless it is hidden. Files are not classes. Labels count from 0, in the order that
#   Python's `sorted` gives to the names.
# - `find_samples(root, class_to_idx, extensions)` returns a list of `(path, label)` pairs, where
#   `path` is a `Path` that starts with `root`. Take the classes and their labels from
#   `class_to_idx`, in its order. Within a class, sort the whole paths (`sorted` can do that).
#   A sample is a **file**, at any depth inside the class's folder, that is not hidden, and whose
#   suffix *in lower case* is in `extensions` (a tuple such as `(".txt", ".dat")`).
# - `__getitem__` returns `(data, label)` for `self.samples[index]`. `self.loader(path)` reads one
#   file (it is not a data loader); call it every time. Then apply the function `self.transform` to
#   the data, and `self.target_transform` to the label. Either may be `None`, for "no change".
#
# `root` is a `Path`. You can use these tools:
#
# | tool | gives |
# |---|---|
# | `folder / name` | the path of `name` inside `folder` |
# | `folder.iterdir()` | the paths directly inside `folder` |
# | `folder.rglob("*")` | the paths inside `folder`, at any depth |
# | `path.is_dir()`, `path.is_file()` | whether it is a folder, or a file |
# | `path.name`, `path.suffix` | `"007.txt"`, `".txt"` |
# | `is_hidden(path, root)` | whether it is hidden, or in a hidden folder (`__MACOSX` counts) |

# %% piece="data-folder-dataset"

# %%
print(len(FolderDataset(root / "train")), "recordings; there should be 270, with no litter")

# %% [markdown]
# ### Practice: A random split
#
# Finish `random_split(dataset, lengths, generator)`. The supplied line turns `lengths`, which may
# be fractions, into `sizes`: a list of counts that add up to `len(dataset)`. There can be any
# number of sizes, and a size can be 0.
#
# - Return a list with one `Subset` of `dataset` for each size, in the same order.
# - Every sample is in exactly one subset. Which one is random, and each call draws anew.
# - The indices of each subset are a list of Python ints. `t.tolist()` turns a tensor into a list.
# - Draw with `torch`'s random functions and pass `generator` on to them. It may be `None`, which
#   they take to mean the common source.
# - Do not read any sample: there could be a million files.

# %% piece="data-random-split"

# %% [markdown]
# ### Practice: One transform from many
#
# An object with a `__call__` method can be called like a function. Write that method for `Compose`,
# so that `Compose([f, g, h])(x)` is $h(g(f(x)))$.
#
# - `self.transforms` is a list of any length. Call each transform once, first to last.
# - With an empty list, return `data` as it is.
# - `data` can be anything, not only a tensor. So can each result, even 0 or `None`.
# - The object is called again for every sample, so leave the list as it is.

# %% piece="data-compose"

# %% [markdown]
# ### Practice: Padding
#
# Finish `pad_sequence`. It gets $B \ge 1$ tensors of shape `(length, ...)`. Only their lengths
# differ, and `...` stands for any number of further dimensions, or none. Let $T$ be the largest
# length. A length can be 0: on either side, that sequence becomes $T$ steps of filler.
#
# - Fill each sequence up to length $T$ with `padding_value`, which can even be `-math.inf`. The
#   filler goes after the sequence if `padding_side` is `"right"`, and before it if it is `"left"`.
# - Return one tensor of shape `(B, T, ...)` if `batch_first` is true. Otherwise its shape is
#   `(T, B, ...)`, so that `result[t, b]` is step `t` of padded sequence `b`.
# - Keep the order, dtype and device of the sequences, and change neither them nor the list that
#   holds them. Gradients must flow back to them, so use tensor operations and not NumPy.
#
# `t.new_full(shape, value)` makes a tensor full of `value`, with the dtype and device of `t`. A
# size of 0 is allowed in `shape`. You also have `torch.cat` and `torch.stack` from lesson 1.

# %% piece="data-pad-sequence"

# %%
rows = [torch.tensor([1, 2, 3]), torch.tensor([4]), torch.tensor([5, 6])]
print(pad_sequence(rows, batch_first=True))
print(pad_sequence(rows, batch_first=True, padding_value=-1, padding_side="left"))

# %% [markdown]
# ### Practice: A collate function that pads
#
# Write `pad_collate(batch)`. `batch` is a list of `(sequence, label)` pairs. Return three things,
# all in the order of `batch`:
#
# 1. The sequences, padded with zeros on the right, in a tensor of shape `(B, T, ...)`. Their dtype,
#    device and gradients are kept.
# 2. Their lengths before padding, in a `torch.int64` tensor of shape `(B,)`.
# 3. The labels, joined by `default_collate`. A label can be anything that it accepts.
#
# You can use the names `torch`, `pad_sequence` and `default_collate`.

# %% piece="data-pad-collate"
