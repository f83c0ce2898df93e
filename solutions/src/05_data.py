# %% [markdown]
# # Lesson 5: Data
#
# Until now, your data arrived as one tidy tensor. Real data is a folder of files. The files differ
# in size, and together they may not fit in memory.
#
# In this lesson you build the last part of your library, `utils.data`, which turns files into
# batches. At the end you will train a network that tells **which of nine people is speaking**, from
# real recordings on your disk. The tensors, gradients, layers, optimizer and data loader will all
# run the pieces that you wrote.
#
# The work is divided into four small jobs:
#
# | part | the question it answers | exercises |
# |---|---|---|
# | dataset | What is sample number $i$? | 1 to 4 |
# | sampler | Which samples come next? | 5, 6 |
# | collate function | How do these samples become one batch? | 7, 9, 10 |
# | loader | How do the other three work together? | 8 |
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. Leave each tensor that you are given on its device. A tensor that you make from
# Python numbers, such as labels or lengths, can be on the CPU.

# %% setup=true

# %%
import tempfile
import time
from itertools import islice
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np

import autograd_lib as torch
import autograd_lib.nn.functional as F
from autograd_lib import nn, optim, viz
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

# %% [markdown]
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
# ### Exercise: a dataset of tensors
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

# %% [markdown]
# Here are the handwritten digits of the earlier lessons, in your dataset.

# %%
images, digit_labels = (torch.from_numpy(array) for array in datasets.digits())
digits = TensorDataset(images.view(-1, 64) / 16, digit_labels)

pixels, label = digits[42]
print(len(digits), "samples; sample 42 has", pixels.shape, "and the label", label)

# %% [markdown]
# ## What if the data is in files?
#
# Our data for today is *Japanese Vowels* (Kudo, Toyama and Shimbo, 1999; UCI Machine Learning
# Repository, CC BY 4.0). Nine men each said the vowels "a" and "e" many times. Each recording was
# cut into short slices of time, called **frames**. Each frame is described by 12 numbers, called
# **coefficients**, which summarise its sound.
#
# The layout is a very common one: one file for each sample, in one folder for each **class** (here,
# each speaker). We unpack it into a temporary folder. Then we add some litter, because real folders
# always have some: macOS leaves `.DS_Store` files, Jupyter leaves `.ipynb_checkpoints`, and people
# leave notes. *Litter* is anything that is not data. Files and folders that programs leave behind
# usually have names that start with a dot, and are called **hidden**.

# %%
scratch = tempfile.TemporaryDirectory()
root = datasets.unpack_vowels(scratch.name)

(root / "train" / ".ipynb_checkpoints").mkdir()
(root / "train" / "README.txt").write_text("Nine speakers.", encoding="utf-8")
(root / "train" / "speaker1" / ".DS_Store").touch()
(root / "train" / "speaker1" / "notes.md").write_text("A quiet room.", encoding="utf-8")

print("in train:", [path.name for path in (root / "train").iterdir()])
first_file = root / "train" / "speaker1" / "000.txt"
print(f"\n{first_file.name} has one line for each frame:")
for line in first_file.read_text(encoding="utf-8").splitlines()[:2]:
    print(*line.split()[:6], "...")

# %% [markdown]
# A network needs numbers as labels, so we need a **label map** from names to numbers, such as
# `{"speaker1": 0, "speaker2": 1, ...}`. Look at the order of the names above. A folder lists its
# contents in no promised order, and the order can differ on another computer. If the labels
# followed it, a model trained on your laptop could give wrong names on mine. So we sort.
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
# ### Exercise: a dataset of files
#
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
# - `__getitem__` returns `(data, label)` for `self.samples[index]`. `self.loader(path)` reads the
#   data; call it every time. Then apply the function `self.transform` to the data, and
#   `self.target_transform` to the label. Either of them may be `None`, which means "no change".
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

# %% [markdown]
# Your dataset should find 270 recordings and none of the litter. Unless you choose another
# function, `self.loader` is `read_numbers`, which gives a tensor with one row for each line of the
# file. (It reads one file. The *data loader* of exercise 8 is a different thing.)

# %%
recordings = FolderDataset(root / "train")
print(len(recordings), "recordings")
print(recordings.class_to_idx)

examples = [recordings[index] for index in (1, 70, 250)]
pictures.recordings(
    "Three people say the same two vowels",
    {recordings.classes[label]: frames.numpy() for frames, label in examples},
)

# %% [markdown]
# Each column is a frame, and grey means that the recording has ended.
#
# The speakers have different patterns, which is good news. The recordings also have different
# lengths, which will give us some trouble later.
#
# ## How will we know that the model has learned?
#
# A model can memorise its training samples, so we must judge it on others. We use three parts:
#
# - The **training set** gives the gradients.
# - The **validation set** guides *our* choices, such as the learning rate and when to stop.
# - The **test set** is used once, at the end. Our choices fit the validation set a little, so only
#   the test set gives an honest result.
#
# The test recordings have their own folder. We must take the validation set out of the training
# folder. `Subset(dataset, indices)` is a dataset that shows only some samples of another one, and
# copies nothing. Can we simply take the last fifth?

# %%
last_fifth = Subset(recordings, range(216, 270))
print("labels in the last fifth:", sorted({last_fifth[i][1] for i in range(len(last_fifth))}))

# %% [markdown]
# No. The files are sorted by speaker, so the model would never hear the last speaker at all. We
# need a random choice.
#
# A **permutation** of $n$ is the numbers $0, \dots, n-1$ in some order, each exactly once.
# `torch.randperm(n)` makes a random one. Normally it draws from the library's shared source of
# random numbers, which `torch.manual_seed` sets. A **generator** (`torch.Generator`) is a private
# source. With its own generator, your split stays the same whatever else your program draws.

# %%
print("shared, twice:", torch.randperm(8), torch.randperm(8))
for attempt in (1, 2):
    generator = torch.Generator().manual_seed(1)
    print(f"private, attempt {attempt}:", torch.randperm(8, generator=generator))

# %% [markdown]
# ### Exercise: a random split
#
# Finish `random_split(dataset, lengths, generator)`. The supplied line turns `lengths`, which may
# be fractions, into `sizes`: a list of counts that add up to `len(dataset)`. There can be any
# number of sizes, and a size can be 0.
#
# - Return a list with one `Subset` of `dataset` for each size, in the same order.
# - Every sample is in exactly one subset. Which one is random, and each call draws anew.
# - The indices of each subset are a list of Python ints. `t.tolist()` turns a tensor into a list.
# - Draw with `torch`'s random functions and pass `generator` on to them. It may be `None`, which
#   they take to mean the shared source.
# - Do not read any sample: there could be a million files.

# %% piece="data-random-split"

# %%
train_part, validation_part = random_split(recordings, [0.8, 0.2], torch.Generator().manual_seed(0))

for name, part in (("training", train_part), ("validation", validation_part)):
    counts = np.bincount([recordings.targets[index] for index in part.indices], minlength=9)
    print(f"{name:>10}: {len(part):3} recordings; by speaker {counts}")
print("in both parts:", len(set(train_part.indices) & set(validation_part.indices)))

# %% [markdown]
# ## Can we get more out of 216 recordings?
#
# A **transform** is a function that changes a sample's data as it is read. There are two kinds.
#
# **Preprocessing** is the same every time, and is used for all three sets. For example, networks
# learn best when their inputs have similar sizes. So we *standardise* each coefficient, with its
# mean $\mu$ and standard deviation $\sigma$:
#
# $$x' = \frac{x - \mu}{\sigma}$$
#
# We measure $\mu$ and $\sigma$ on the training set only. Nothing about the other sets may leak into
# the model.
#
# **Augmentation** is random, and is used only for training. It changes the data in a way that
# keeps the label true. With a little noise, or without its first frames, a recording still has the
# same speaker. The model never sees exactly the same input twice, so memorising is harder.

# %%
training_frames = torch.cat([train_part[i][0] for i in range(len(train_part))])
mean, deviation = training_frames.mean(dim=0), training_frames.std(dim=0)


def standardise(frames):
    return (frames - mean) / deviation


def trim(frames):
    start, cut = torch.randint(3, (2,)).tolist()  # lose 0, 1 or 2 frames at each end
    return frames[start : len(frames) - cut]


def add_noise(frames):
    return frames + 0.3 * torch.randn_like(frames)


print("standard deviations before:", deviation.numpy().round(2))

# %% [markdown]
# A dataset takes one transform, and we have three. We need to join them into one, and their order
# matters. Noise of size 0.3 is gentle *after* standardising. *Before* it, the same noise would
# be larger than most of the standard deviations printed above, and would hide the signal.
#
# ### Exercise: one transform from many
#
# An object with a `__call__` method can be called like a function. Write that method for `Compose`,
# so that `Compose([f, g, h])(x)` is $h(g(f(x)))$.
#
# - `self.transforms` is a list of any length. Call each transform once, first to last.
# - With an empty list, return `data` as it is.
# - `data` can be anything, not only a tensor.
# - The object is called again for every sample, so leave the list as it is.

# %% piece="data-compose"

# %% [markdown]
# There is a trap here. The two parts of our split share one dataset, so a transform set on it would
# add noise to the validation set too. Instead we make two datasets over the same files, and reuse
# the indices of the split.

# %%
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
# ## In which order should the model see the samples?
#
# One pass over the whole training set is an **epoch**. If each epoch went through our files in
# order, the model would hear only speaker 1 for a while, then only speaker 2, and each speaker
# would push out what it had learned before. So we **shuffle**, and we shuffle again for every
# epoch.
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
# ### Exercise: a random sampler
#
# Write `RandomSampler.__iter__`. It gives `self.num_samples` indices, as Python ints, into
# `self.data_source`, a dataset of $n \ge 1$ samples. Usually `self.num_samples` is $n$.
#
# - If `self.replacement` is false (the usual case), the indices are a random permutation of $n$. If
#   fewer than $n$ are wanted, stop early. If more are wanted, go on with a *new* permutation, as
#   often as needed.
# - If `self.replacement` is true, each index is an independent draw from $0, \dots, n-1$, like the
#   roll of a die, so repeats can happen. `torch.randint(n, (count,))` makes `count` such draws.
# - Each call draws anew. Use `torch`'s random functions, with `generator=self.generator`, and do
#   not set any seed.

# %% piece="data-random-sampler"

# %% [markdown]
# Each epoch should now have its own order. `islice(values, 20)` takes at most 20 values. We use it
# from here on, so that a sampler with a mistake in it cannot keep a cell running for ever.

# %%
sampler = RandomSampler(Squares(10))
for epoch in (1, 2, 3):
    print(f"epoch {epoch}:", list(islice(sampler, 20)))

# %% [markdown]
# ## How many samples at a time?
#
# The gradient from one sample is cheap but noisy. The gradient from all samples is exact, but gives
# only one step for each epoch. A **batch** (or *mini-batch*) of a few dozen samples is a good
# middle way, and array operations handle it almost as fast as a single sample.
#
# The batch size rarely divides the number of samples. Our 216 recordings make 6 batches of 32, and
# 24 are left over. Normally they form a **short last batch**. With `drop_last=True` they are left
# out of this epoch. That helps when a tiny batch would do harm: `BatchNorm1d` cannot train on a
# batch of one sample.
#
# | indices | batch size | `drop_last=False` | `drop_last=True` |
# |---|---|---|---|
# | 0 1 2 3 4 | 2 | `[0, 1] [2, 3] [4]` | `[0, 1] [2, 3]` |
# | 0 1 2 3 | 2 | `[0, 1] [2, 3]` | `[0, 1] [2, 3]` |
# | 0 | 2 | `[0]` | no batches |
#
# ### Exercise: batches of indices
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
# ### Exercise: collate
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
# ### Exercise: the loader's loop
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
# Does training on batches compute the right thing? Let $L$ be the mean loss over all $N$ samples,
# and $L_b$ the mean loss over batch $b$, which has $n_b$ samples. Then
#
# $$L = \sum_b \frac{n_b}{N} L_b \qquad\text{and so}\qquad \nabla L = \sum_b \frac{n_b}{N} \nabla
# L_b.$$
#
# The weights $n_b / N$ matter, because the last batch is short. Your check has just compared this
# sum with finite differences. Let us see it on the digits, where 1,797 samples in batches of 256
# leave a last batch of only 5.

# %%
loader = DataLoader(digits, batch_size=256, shuffle=True)
layer = nn.Linear(64, 10).to(device)


def gradient(inputs, labels):
    layer.zero_grad()
    F.cross_entropy(layer(inputs.to(device)), labels.to(device)).backward()
    return layer.weight.grad.cpu().numpy().copy()


exact = gradient(*digits.tensors)
sizes, gradients = [], []
for inputs, labels in islice(loader, 20):
    sizes.append(len(labels))
    gradients.append(gradient(inputs, labels))

print("batch sizes:", sizes)
for name, weights in (("plain", None), ("weighted", sizes)):
    error = np.abs(np.average(gradients, axis=0, weights=weights) - exact).max()
    print(f"largest error of the {name} mean: {error:.0e}")

# %% [markdown]
# The weighted mean is exact, apart from rounding. The same holds when you average a loss or an
# accuracy over an epoch: count samples, not batches.
#
# ## What if the samples differ in length?
#
# Now try the loader on our recordings.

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
# ### Exercise: padding
#
# Finish `pad_sequence`. It gets $B \ge 1$ tensors of shape `(length, ...)`. Only their lengths
# differ, and `...` stands for any number of further dimensions, or none. Let $T$ be the largest
# length. A length can be 0.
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
# Padding loses something: a model cannot tell a filler 0 from a real 0. So a batch must also carry
# the true lengths. That needs a collate function of our own, which a loader accepts as
# `collate_fn`.
#
# ### Exercise: a collate function that pads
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

# %%
loader = DataLoader(train_set, batch_size=8, shuffle=True, collate_fn=pad_collate)
padded, lengths, labels = next(iter(loader))
print(padded.shape, "\nlengths:", lengths, "\nlabels: ", labels)
pictures.padding(padded.numpy(), lengths.tolist())

# %% [markdown]
# ## What if reading is slow?
#
# Reading and decoding a photograph can take longer than training on it. Then the model waits for
# data. With `num_workers=2`, the loader starts two **workers**: separate Python processes, each
# with its own copy of the dataset. The main process still runs the samplers, and sends each list of
# indices to a worker. The worker runs *your* `load_batches` and sends the batch back. The batches
# still arrive in the sampler's order.
#
# Starting a worker takes time, most of all on macOS and Windows. `persistent_workers=True` keeps
# the workers between epochs, so you pay only once. Here, a short sleep stands in for a slow disk.


# %%
class Slow(Squares):
    def __getitem__(self, index):
        time.sleep(0.02)
        return super().__getitem__(index)


def time_two_epochs(**options):
    loader = DataLoader(Slow(24), batch_size=4, **options)
    for epoch in (1, 2):
        start = time.perf_counter()
        starts = [numbers[0].item() for numbers, _ in islice(loader, 20)]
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
class Dice(Squares):
    def __init__(self, count):
        super().__init__(count)
        self.own = np.random.default_rng(0)  # every worker gets a copy of this

    def __getitem__(self, index):
        return get_worker_info().id, np.random.randint(1000), self.own.integers(1000)


loader = DataLoader(Dice(4), num_workers=2)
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
# Our recordings are tiny, so they need no workers.
#
# ## Milestone: who is speaking?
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


def confusion_matrix(model, dataset):
    """Entry [i, j] counts the recordings of speaker i that the model gives to speaker j."""
    model.eval()
    counts = np.zeros((9, 9), dtype=int)
    with torch.no_grad():
        for padded, lengths, labels in DataLoader(dataset, batch_size=64, collate_fn=pad_collate):
            predicted = model(padded.to(device), lengths.to(device)).argmax(dim=1)
            np.add.at(counts, (labels.numpy(), predicted.cpu().numpy()), 1)
            assert counts.sum() <= len(dataset), "the loader gives too many samples"
    return counts


def accuracy(counts):
    return counts.trace() / counts.sum()


# %% [markdown]
# This is the training loop that you will write, with small changes, for the rest of your career.
# Every epoch reads the files again, with a new order and new noise. The curve has one point for
# each epoch: the mean loss of its samples.

# %%
torch.manual_seed(0)
model = SpeakerNet().to(device)
optimizer = optim.AdamW(model.parameters(), lr=0.005)
train_loader = DataLoader(train_set, batch_size=32, shuffle=True, collate_fn=pad_collate)

accuracies = []
training = viz.Training(25, "epochs")
for _ in training:
    model.train()
    total, seen = 0.0, 0
    for padded, lengths, labels in train_loader:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(padded.to(device), lengths.to(device)), labels.to(device))
        loss.backward()
        optimizer.step()
        total += loss.item() * len(labels)
        seen += len(labels)
        assert seen <= len(train_set), "the loader gives too many samples"

    training.record(total / seen)
    accuracies.append(accuracy(confusion_matrix(model, validation_set)))

print(f"validation accuracy: {accuracies[-1]:.1%}")

# %% [markdown]
# Only now do we open the test folder. We give it the training set's label map, so that each label
# means the same speaker in both. Guessing at random would be right one time in nine.

# %%
test_set = FolderDataset(root / "test", transform=standardise, class_to_idx=recordings.class_to_idx)
counts = confusion_matrix(model, test_set)

print(f"test accuracy: {accuracy(counts):.1%} ({counts.trace()} of {counts.sum()} recordings)")
pictures.evaluation(accuracies, counts)
assert counts.sum() == 370 and accuracy(counts) > 0.92

# %% [markdown]
# The table on the right is a **confusion matrix**. Its diagonal counts the right answers, and every
# other entry shows who was mistaken for whom.
#
# Think about what just ran. Files were found, read, split, augmented, shuffled and padded by the
# pieces of this lesson. They went through the layers of lesson 3, on the tensors of lesson 1. The
# engine of lesson 2 found the gradients, and the optimizer of lesson 4 took the steps.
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
# ## What PyTorch does differently
#
# `Dataset`, `TensorDataset`, `Subset`, `random_split`, the samplers, `default_collate`,
# `pad_sequence` and `DataLoader` have the same names and arguments in PyTorch. The main
# differences:
#
# - `Compose` and the folder dataset are in a separate package, torchvision, where the dataset is
#   called `DatasetFolder` (or `ImageFolder`, for pictures). There is no `pad_collate`: people write
#   their own, as you did.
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
