# %% [markdown]
# # Lesson 1: Tensors
#
# In this course you build your own deep-learning library. It has the same names as PyTorch, so what
# you learn here carries over. We supply the frame. You write the pieces that hold the ideas, and
# the library then runs on *your* code.
#
# This lesson is about the **tensor**: a block of numbers, arranged in rows, columns and further
# dimensions. Images and sounds are tensors. So are the **weights** of a neural network: the numbers
# that it adjusts as it learns, which is called **training**. At the end, your tensors will read
# handwritten digits, with no loop, and you will have a tool that measures the slope of any
# function.
#
# There are ten exercises (90 points) and one written question (10 points). Plan for two to three
# hours. You need Python's lists, tuples, loops and functions, and the idea of a derivative.
#
# Run the cells in order, from the top: click a cell and press **Shift+Enter**. The first one starts
# the course's tools. Run it again whenever you restart the **kernel**, the Python process behind
# this page.

# %% setup=true

# %% [markdown]
# ## Where your code runs
#
# A project needs certain versions of Python and of its packages. An **environment** keeps them
# apart from those of your other projects. A **venv** is the smallest kind: a folder of Python
# packages, filled by `pip`. A **conda** environment can also hold Python itself and libraries
# written in other languages. A **container**, such as Docker's, packs most of an operating system
# too. This notebook is already running in an environment.
#
# The arithmetic runs on a **device**. The **CPU** has a few fast cores that can do anything. A
# **GPU** has thousands of simple cores that do the same operation on many numbers at once, which is
# just what tensors need. **CUDA** is NVIDIA's system for programming its GPUs, and **cuDNN** is
# NVIDIA's library of fast neural-network operations, built on CUDA.
#
# **NumPy** is Python's usual package for blocks of numbers, which it calls **arrays**. **CuPy**
# does the same on a GPU. Our library keeps its numbers in such arrays. You do not need a GPU for
# this course. The next cell picks one if you have it. It also imports our library under the name
# `torch`, so that your code reads like PyTorch code.

# %%
import platform

import numpy as np

import autograd_lib as torch
from graders import datasets
from graders.pictures import tensors as pictures

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
print("Python", platform.python_version(), "| NumPy", np.__version__, "| device:", device)

# %% [markdown]
# ## 1. Shapes and broadcasting
#
# *How do we hold one number, a list, a table and a pile of images in the same kind of object?*
#
# A tensor has some number of **dimensions**, which `dim()` tells you. A **scalar** has none, a
# **vector** has one, and a **matrix** has two. A **sample** is one item of data, such as one image.
# A **batch** is several samples in one tensor, with an extra dimension in front. The **shape**
# lists the size of each dimension.

# %%
scalar = torch.tensor(7.0)
vector = torch.tensor([1.0, 2.0, 3.0])
matrix = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
batch = torch.zeros(32, 8, 8)  # 32 images of 8 by 8 pixels

for name, x in [("scalar", scalar), ("vector", vector), ("matrix", matrix), ("batch", batch)]:
    print(f"{name:7} dim() = {x.dim()}   numel() = {x.numel():<5} shape = {x.shape}")

# %% [markdown]
# Each number in a tensor is an **entry**, also called an element. `numel()` counts them, and
# `size()` is another way to ask for the shape. Dimensions are numbered from 0. As in a Python list,
# a negative number counts from the end, so -1 is the last one. `item()` turns a tensor with one
# entry into a Python number.
#
# Square brackets pick entries. They take one position, or **index** (plural: indices), for each
# dimension. A `:` in place of an index means "all of this dimension".

# %%
print("size:", matrix.size(), "  rows:", matrix.size(0), "  columns:", matrix.size(-1))
print("row 0:   ", matrix[0])
print("column 1:", matrix[:, 1])
print("an entry:", matrix[1, 2].item())

# %% [markdown]
# `a + b` adds entry by entry. What if the shapes differ? Then the library repeats entries until the
# shapes agree. This is called **broadcasting**. Here a column meets a row:

# %%
pictures.broadcasting([[10], [20], [30]], [1, 2, 3, 4])

# %% [markdown]
# The rule has three steps.
#
# 1. Write the two shapes one above the other, lined up at the **right**.
# 2. If one is shorter, fill it with 1s at the left.
# 3. Compare each pair of sizes. If they are equal, keep that size. If one of them is 1, take the
#    other. Any other pair is an error.
#
# ```text
# a        (3, 1)        (5, 1, 4)        (2, 3)
# b           (4,)          (3, 1)           (2,)
# result   (3, 4)        (5, 3, 4)        error: 3 against 2
# ```
#
# Your library cannot add yet, because it does not know this rule. You are about to teach it.
#
# ### How the exercises work
#
# - An **answer cell** starts with `%%piece` and the exercise's id. Keep that line and the `def`
#   line. Replace `raise NotImplementedError()` with your code, and run the cell. Your function is
#   now part of the library. To change it, edit the cell and run it again.
# - The `def` line has **type hints**, such as `a: Shape` (a tuple of ints). They are only notes for
#   the reader. The text in triple quotes under it repeats what the function must do.
# - An answer stands alone: it cannot see variables from other cells. It can use `torch`, `np`,
#   `math` and the names that its exercise lists. Put any helper function inside the answer cell.
# - The **check cell** below it tries your code on several cases. If one fails, you see the input,
#   what went wrong, and the likely cause. Check as often as you like. Grading adds more cases, but
#   they test only what the exercise says. One mistake costs only its own exercise.
# - If you are stuck, run `graders.hint("tensors-broadcast-shape")` in a new cell, with the id of
#   your exercise. Each call shows one more hint. Hints cost nothing.
# - To go on without an exercise, run `graders.use_reference(...)` with its id. Our code then runs
#   in its place, and earns no points. `graders.use_mine(...)` switches back.
# - An answer that passes is saved as a file in the folder `my_library/`. Later lessons load it from
#   there. Where you have no passing answer, they use ours, the **reference**. In *this* lesson, a
#   cell that needs an unanswered exercise stops and tells you which one.
#
# ### Exercise: The broadcast shape
#
# Write `broadcast_shapes(a, b)`. Both arguments are tuples of ints. Return the shape of the result,
# as a tuple. (Python writes a tuple with one item as `(4,)`. Without the comma, it is just a
# number.)
#
# - Either shape can be the shorter one. A scalar has the shape `()`.
# - A size can be 0, as in a batch with no samples. The rule stays the same: 1 against 0 gives 0.
# - If the shapes do not fit, `raise RuntimeError("...")` with a message that would help you.
#
# Work on the tuples alone: do not make a tensor or a NumPy array, and do not call NumPy's
# `broadcast` functions. They would do the exercise for you.

# %% piece="tensors-broadcast-shape"

# %% [markdown]
# Import the function from the library, and you get yours. The error message below is your own.

# %%
from autograd_lib.shapes import broadcast_shapes

print(broadcast_shapes((5, 1, 4), (3, 1)))
try:
    broadcast_shapes((2, 3), (2,))
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
# ## 2. Types of numbers
#
# *An integer plus a fraction: what type is the result?*
#
# All entries of a tensor have the same type, its **dtype**. The number in a dtype's name is how
# many bits one entry takes. PyTorch has a constructor and a **cast** (a conversion) for each common
# one.
#
# | dtype | holds | typical use | constructor | cast |
# |---|---|---|---|---|
# | `float32` | fractions, about 7 digits | weights and data | `FloatTensor` | `.float()` |
# | `float64` | fractions, about 16 digits | careful checks | `DoubleTensor` | `.double()` |
# | `int64` | whole numbers | labels and positions | `LongTensor` | `.long()` |
# | `uint8` | whole numbers from 0 to 255 | pixels | `ByteTensor` | `.byte()` |
# | `bool` | `True` or `False` | answers to tests, such as `x > 0` | `BoolTensor` | `.bool()` |

# %%
weights = torch.FloatTensor([0.5, 1.9, -2.7])
counts = torch.LongTensor([1, 2, 3])
pixels = torch.ByteTensor([0, 128, 255])

print(weights.dtype, counts.dtype, pixels.dtype)
print(counts.float())
print(weights.long())  # The fraction is cut off, not rounded.

# %% [markdown]
# Before the library adds two tensors, it casts both to one dtype. Choosing it is called
# **promotion**.
#
# Each dtype belongs to a **category**: boolean, integer or floating. Floating is the highest, and
# boolean is the lowest.
#
# 1. If the categories differ, the dtype of the higher category wins, *whatever its size*. So
#    `int64` with `float32` gives `float32`.
# 2. In the same category, the dtype with more bits wins. So `float32` with `float64` gives
#    `float64`.
# 3. There is one exception. `uint8` holds 0 to 255 (the `u` is for "unsigned": no minus sign), and
#    `int8` holds -128 to 127. Neither can hold all the values of the other, so together they give
#    `int16`.
#
# A dtype tells you its category as a number, and its `itemsize`: the bytes in one entry. (A byte is
# 8 bits.)

# %%
for dtype in [torch.bool, torch.uint8, torch.int64, torch.float32, torch.float64]:
    print(f"{dtype.name:8} category {dtype.category}   itemsize {dtype.itemsize}")

# %% [markdown]
# ### Exercise: Type promotion
#
# Write `promote_types(a, b)`. It takes two dtypes and returns a dtype, by the three rules above.
# The order of `a` and `b` must not matter.
#
# The nine dtypes are available by name: `bool_`, `uint8`, `int8`, `int16`, `int32`, `int64`,
# `float16`, `float32` and `float64`. You can compare them with `==`. (`bool_` is `torch.bool`. The
# plain name `bool` belongs to Python.)
#
# Do not call NumPy's `promote_types`, `result_type` or `can_cast`. Its rules are different anyway.

# %% piece="tensors-promote-types"

# %% [markdown]
# With a shape rule and a dtype rule, arithmetic works. Each operator also has a name: `add`, `sub`,
# `mul` and `div`. Note that `*` multiplies entry by entry. It is not the matrix product.

# %%
print(matrix + vector)  # Your first rule: the vector is added to each row.
print(counts * weights)  # Your second rule: int64 with float32 gives float32.
print(vector.add(1), vector.sub(1), vector.mul(2), vector.div(2), sep="\n")

# %% [markdown]
# Two surprises are worth meeting early. A Python int does not make an integer dtype wider, so
# `uint8` stays `uint8` and starts again at 0 after 255. And `/` always gives fractions, even for
# whole numbers.

# %%
print(pixels + 1)
print(counts / 2)

# %% [markdown]
# `ones_like` and `zeros_like` make a new tensor with the shape, dtype and device of another.
# `.to(...)` gives a tensor on another device, or with another dtype. Tensors in one operation must
# be on the same device, and `.cpu()` brings one back for plotting.

# %%
on_device = matrix.to(device)
print(on_device.device)
print(on_device + torch.ones_like(on_device))
print(torch.zeros_like(counts), counts.to(torch.float64))

# %% [markdown]
# **Every answer in this course must work on the device of its inputs, and leave its results
# there.** The checks test this on a pretend GPU, so you do not need a real one. `torch.zeros`,
# `torch.tensor` and the like make a tensor on the CPU. So pass them `device=x.device`, or use
# `zeros_like(x)` or `x.new_zeros(shape)`. NumPy cannot read numbers that are on a GPU, so do not
# use `.numpy()` or `np.array` on an input.

# %% [markdown]
# ## 3. Storage and strides
#
# *Memory is one long row of numbers. Where does a matrix keep its rows and columns?*
#
# It does not keep them anywhere. A tensor is a flat **storage**, plus a recipe for reading it. The
# recipe is the shape and the **strides**. The stride of a dimension says how many entries to jump
# in the storage when that index grows by one. With strides $(s_0, s_1)$, the entry `x[i, j]` is at
#
# $$\text{position} = i \cdot s_0 + j \cdot s_1$$

# %%
pictures.strides(
    "abcdef",
    {
        "x": ((2, 3), (3, 1)),
        "x.view(3, 2)": ((3, 2), (2, 1)),
        "x.t()": ((3, 2), (1, 3)),
        "row 0, broadcast": ((2, 3), (0, 1)),
    },
)

# %% [markdown]
# All four matrices read the same storage, and nothing is copied. Such a tensor is called a
# **view**. The **transpose** `x.t()` turns rows into columns just by swapping the sizes and the
# strides. Broadcasting uses a stride of 0, so it reads the same entries again and again.
#
# The first two are **contiguous**: reading them row by row walks through the storage in order. A
# new tensor is laid out like this. Take the shape `(2, 3, 4)`: two blocks, each with three rows of
# four entries. The next entry is 1 away, the next row is 4 away, and the next block is 12 away. So
# the strides are `(12, 4, 1)`.
#
# ### Exercise: Contiguous strides
#
# Write `contiguous_strides(shape)`. Return the strides of a contiguous tensor of that shape, as a
# tuple of ints with one stride for each dimension.
#
# - `shape` is a tuple of any length, and every size is at least 1. The shape `()` has the strides
#   `()`.
# - Count in entries, not in bytes. A dimension of size 1 follows the same rule as any other:
#   `(2, 1, 4)` has the strides `(4, 4, 1)`.
#
# Work on the tuples alone: do not make a tensor or a NumPy array to read its strides.

# %% piece="tensors-strides"

# %% [markdown]
# `is_contiguous()` compares a tensor's strides with yours. `contiguous()` makes a copy in the right
# order, if one is needed.

# %%
turned = matrix.t()
for name, x in [("matrix", matrix), ("transposed", turned), ("copied", turned.contiguous())]:
    print(f"{name:11} strides {x.stride()}   contiguous: {x.is_contiguous()}")

# %% [markdown]
# ## 4. A new shape for the same numbers
#
# *How does a batch of 8 by 8 images become a batch of rows with 64 pixels?*
#
# `x.view(shape)` reads the same storage with a new shape. The number of entries must stay the same.
# You may write -1 for one size, which means "work this one out for me". For 24 entries,
# `(2, -1, 3)` means `(2, 4, 3)`, because $2 \cdot 4 \cdot 3 = 24$. But `(5, -1)` is impossible.
#
# ### Exercise: The -1 of a view
#
# Write `view_shape(numel, shape)`. `numel` is the number of entries, and may be 0. `shape` is a
# tuple of ints. Return it as a tuple of ints with the -1 filled in, or unchanged if it has no -1.
#
# Raise `RuntimeError` if:
#
# - there is more than one -1, or a size is below -1;
# - the shape cannot hold exactly `numel` entries (with or without a -1);
# - the shape has both a -1 and a 0. The -1 could then be anything. A 0 without a -1 is allowed.
#
# `math.prod(sizes)` multiplies numbers, and gives 1 if there are none. So the shape `()` holds one
# entry.
#
# Work on the tuples alone: do not make a tensor or a NumPy array, and do not call `reshape`.

# %% piece="tensors-view-shape"

# %% [markdown]
# Now `view` works. A view of a transposed tensor may be impossible, because no strides can read the
# storage in that order. `reshape` is like `view`, but it makes a copy when it has to.

# %%
print(batch.view(-1, 64).shape)
print(matrix.view(3, -1))
try:
    matrix.t().view(-1)
except RuntimeError as error:
    print("RuntimeError:", error)
print(matrix.t().reshape(-1))

# %% [markdown]
# ## 5. Dimensions of size 1
#
# *How do we add a vector to each column of a matrix, and not to each row?*
#
# Shapes `(2, 3)` and `(2,)` do not broadcast. But `(2, 3)` and `(2, 1)` do. A dimension of size 1
# changes no entry, yet it decides how shapes line up. `unsqueeze` inserts one, and `squeeze`
# removes them.
#
# | shape of `x` | call | shape of the result |
# |---|---|---|
# | `(2, 3)` | `x.unsqueeze(0)` | `(1, 2, 3)` |
# | `(2, 3)` | `x.unsqueeze(2)` or `x.unsqueeze(-1)` | `(2, 3, 1)` |
# | `(1, 3, 1)` | `x.squeeze()` | `(3,)` |
# | `(1, 3, 1)` | `x.squeeze(0)` | `(3, 1)` |
# | `(1, 3, 1)` | `x.squeeze(1)` | `(1, 3, 1)` |
#
# Callers may give a negative `dim`, or one that does not exist. The library has a helper for that.
# `wrap_dim(dim, ndim)` returns the position, from 0, among `ndim` dimensions: `wrap_dim(-1, 3)` is
# 2. It raises `IndexError` if `dim` is out of range.
#
# ### Exercise: Squeeze and unsqueeze
#
# Write the two shape rules. Each takes a tuple and returns a tuple. `wrap_dim` is available.
#
# `squeeze_shape(shape, dim)`:
#
# - If `dim` is `None`, remove every size that is 1.
# - Otherwise remove dimension `dim` if its size is 1. If it has another size, change nothing.
# - A scalar's shape `()` stays `()`. For a scalar, `wrap_dim` accepts 0 and -1, and returns 0.
#
# `unsqueeze_shape(shape, dim)`:
#
# - Insert a 1, so that it is dimension `dim` **of the result**. So -1 puts it at the very end.
#
# Both raise `IndexError` for a `dim` that is out of range.
#
# Work on the tuples alone: do not make a tensor or a NumPy array, and do not call NumPy's `squeeze`
# or `expand_dims`.

# %% piece="tensors-squeeze"

# %%
column = torch.tensor([10.0, 20.0]).unsqueeze(1)
print(matrix + column)
print(column.shape, "->", column.squeeze().shape)

# %% [markdown]
# ## 6. Joining tensors
#
# *How do separate samples become one batch?*
#
# There are two ways to join tensors. `cat` (short for concatenate) puts them end to end along a
# dimension that they **already have**. That dimension becomes longer.

# %%
first, second = torch.tensor([[1, 2, 3]]), torch.tensor([[4, 5, 6]])  # Each has the shape (1, 3).
print(torch.cat([first, second], dim=0))
print(torch.cat([first, second], dim=1))

# %% [markdown]
# `stack` joins them along a **new** dimension, like sheets of paper in a pile. Five tensors of
# shape `(2, 3)` give `(5, 2, 3)` with `dim=0`, and `(2, 5, 3)` with `dim=1`.
#
# ### Exercise: Stack from cat
#
# Write `stack(tensors, dim)`. `tensors` is a list or tuple of tensors with one shape and one dtype.
# Return one tensor, in which dimension `dim` says which of the inputs an entry came from.
#
# - `dim` counts in the result, and may be negative. The inputs may be scalars.
# - Raise `RuntimeError` if there are no tensors, or if their shapes differ.
# - Do not change the list or its tensors.
# - `cat(list_of_tensors, dim)` and all tensor methods are available. Use only such tensor
#   operations, and never take the numbers out into NumPy or Python. In lesson 2, the library must
#   be able to follow every step.
#
# Do not call NumPy's `stack`, or relatives such as `vstack`.

# %% piece="tensors-stack"

# %%
print(torch.stack([vector, 10 * vector]))
print(torch.stack([vector, 10 * vector], dim=1))

# %% [markdown]
# ## 7. Sums, means and maxima
#
# *A network gives a score to each possible answer, or **class**. Which class wins?*
#
# A **reduction** turns many numbers into one. With no argument it uses all entries. With `dim`, it
# works along that dimension, and **that dimension disappears**. With `keepdim=True` it stays, with
# size 1, so that the result still broadcasts against the input.

# %%
scores = torch.tensor([[1.0, 7.0, 4.0], [9.0, 2.0, 4.0]])
print("sum of all:     ", scores.sum())
print("sum of columns: ", scores.sum(dim=0))
print("mean of rows:   ", scores.mean(dim=1))
print("with keepdim:   ", scores.mean(dim=1, keepdim=True).shape)

# %% [markdown]
# The mean of whole numbers is usually not a whole number, so it does not fit their dtype. The
# library does not guess which float you want. Cast first.

# %%
try:
    counts.mean()
except RuntimeError as error:
    print("RuntimeError:", error)
print(counts.float().mean())

# %% [markdown]
# For the winning class we want an index, not a value. `argmax` gives the index of the largest
# entry. If several entries tie, it gives the first.
#
# `x.gather(dim, indices)` goes the other way, from indices to values. The tensor `indices` must
# have as many dimensions as `x`, and the result has its shape. Each number in it is an index along
# `dim`, and the other indices stay as they are. So for a matrix and `dim=1`, entry `[i, j]` of the
# result is `x[i, indices[i, j]]`.

# %%
print("argmax of each row:", scores.argmax(dim=1))

wanted = torch.tensor([[2], [1]])  # From row 0 take column 2, and from row 1 take column 1.
print(scores.gather(1, wanted))

# %% [markdown]
# ### Exercise: The maximum along a dimension
#
# Write `max_along(x, dim, keepdim)`, which is what `x.max(dim)` runs. Return the pair
# `(values, indices)`: the largest entries along `dim`, and their indices.
#
# - Both have the shape of `x` without dimension `dim`. If `keepdim` is true, that dimension stays,
#   with size 1. All other dimensions stay as they are.
# - `values` has the dtype of `x`, and `indices` is `int64`. In a tie, the first index wins.
# - `x` has at least one dimension, and `dim` may be negative.
# - Use only tensor operations, as in exercise 6. `argmax` takes `keepdim` too.
#
# Do not call `max`, `amax`, `amin`, `aminmax`, `sort`, `topk`, `kthvalue` or `cummax`, from the
# library or from NumPy.

# %% piece="tensors-max"

# %%
values, indices = scores.max(dim=1)
print("best score of each row:", values)
print("class that has it:     ", indices)
print("best score of all:     ", scores.max())

# %% [markdown]
# ## 8. Matrix products
#
# *Which shapes can be multiplied, and what shape comes out?*
#
# The **dot product** of two vectors multiplies them entry by entry and adds up the results:
# $(1, 2, 3) \cdot (4, 5, 6) = 4 + 10 + 18 = 32$. The **matrix product** takes the dot product of
# each row of $A$ with each column of $B$:
#
# $$C_{ij} = \sum_k A_{ik} B_{kj}$$
#
# So a row of $A$ must be as long as a column of $B$. Shapes `(n, k)` and `(k, m)` give `(n, m)`.
# The **inner size** `k` is summed away. `matmul`, also written `a @ b`, extends this in two ways.
#
# - **Vectors.** A vector on the left acts as one row, `(1, k)`. A vector on the right acts as one
#   column, `(k, 1)`. The 1 that was added does not appear in the result.
# - **Batches.** With more than two dimensions, the last two are the matrix. Those in front are
#   batch dimensions, and they broadcast.
#
# | `a` | `b` | `a @ b` |
# |---|---|---|
# | `(2, 3)` | `(3, 4)` | `(2, 4)` |
# | `(3,)` | `(3,)` | `()` |
# | `(2, 3)` | `(3,)` | `(2,)` |
# | `(3,)` | `(7, 3, 4)` | `(7, 4)` |
# | `(5, 1, 2, 3)` | `(7, 3, 4)` | `(5, 7, 2, 4)` |
#
# ### Exercise: The shape of a matrix product
#
# Write `matmul_shape(a, b)`. Both arguments are tuples of ints. Return the shape of the product, as
# a tuple. Your `broadcast_shapes` is available.
#
# Raise `RuntimeError` if:
#
# - either shape is `()`;
# - the inner sizes differ (they never broadcast, even if one is 1);
# - the batch dimensions do not broadcast.
#
# Work on the tuples alone: do not make a tensor or a NumPy array, and do not call NumPy's `matmul`,
# `dot` or `broadcast` functions.

# %% piece="tensors-matmul-shape"

# %% [markdown]
# `dot` takes only vectors, and `mm` takes only matrices. `matmul` takes everything in the table.

# %%
print(vector.dot(torch.tensor([4.0, 5.0, 6.0])))
print(matrix.mm(matrix.t()))
print(matrix.matmul(vector))
print((batch @ torch.ones(8, 2)).shape)
try:
    matrix @ matrix
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
# ## 9. Changing a tensor in place
#
# *Must every operation make a new tensor?*
#
# `x.mul(2)` makes a new tensor and leaves `x` alone. `x.mul_(2)` writes the result into the storage
# of `x`. We say that it works **in place**. Every method whose name ends in `_` does this, and so
# do `+=` and `*=`. This is how training changes the weights of a network.
#
# But a storage can be shared. Views share it, and `from_numpy` shares it with a NumPy array. All of
# them see the change. (`torch.tensor` and `clone()` make copies.)

# %%
array = np.array([1.0, 2.0, 3.0])
shared, copied = torch.from_numpy(array), torch.tensor(array)
array[0] = 100
print("shared:", shared)
print("copied:", copied)

# %% [markdown]
# In our library, `x.mul_(y)` first computes `result = x * y` in the usual way. Then it calls your
# function to put that result into the storage of `x`. `add_`, `+=` and their relatives do the same.
#
# For this you go one level down. `x.array` is the raw NumPy (or CuPy) array that holds the numbers
# of `x`. Assigning to an index of an array changes that array, and casts the numbers to its dtype.
# The index `...` (three dots) means "all entries", for any number of dimensions.
#
# ### Exercise: Writing in place
#
# Write `write_in_place(target, result)`. Both are tensors. It returns nothing.
#
# - Afterwards `target` holds the numbers of `result`. It keeps its own dtype and its own array, so
#   every tensor that shares its storage sees the change. It may be a scalar, or a view that is not
#   contiguous.
# - A storage cannot grow. Raise `RuntimeError` if the two shapes are not equal.
# - Fractions do not fit into integers. Raise `RuntimeError` if `result.dtype` has a higher
#   `category` than `target.dtype`. Any other pair is allowed, even `float64` into `float32`.
# - If you raise an error, `target` must be unchanged.
#
# Write to the raw array. Do not call `copy_`, and do not assign to an index of the tensor itself.

# %% piece="tensors-inplace"

# %%
x = torch.ones(2, 3)
row = x[0]  # A view.
row.mul(5)
print("after mul: ", x.tolist())
row.mul_(5)
print("after mul_:", x.tolist())

# %% [markdown]
# ## 10. Measuring a slope
#
# *If we change one entry a little, how much does the result change?*
#
# The **derivative** $f'(x)$ is the slope of $f$ at $x$. We can estimate it without any formula.
# Take a small step $h$ to each side. Then divide the change in $f$ by the distance between the two
# points:
#
# $$f'(x) \approx \frac{f(x + h) - f(x - h)}{2h}$$
#
# This is the **central difference**, one kind of **finite difference**. For $f(x) = x^3$ at
# $x = 2$, with $h = 0.1$, it gives $(9.261 - 6.859) / 0.2 = 12.01$. The true slope is 12.

# %%
# `lambda x: x**3` is a short way to write a function. A large h makes the picture clearer.
pictures.central_difference(lambda x: x**3, x=2, h=0.8)

# %% [markdown]
# Now let $f$ take a whole tensor and return one number. It has one slope for each entry: move that
# entry, and hold all the others still. These slopes together are the **gradient**, a tensor with
# the shape of the input. For example, $f(x) = x_0 \cdot x_1$ has the gradient $(5, 3)$ at
# $x = (3, 5)$. The gradient tells a network which way to change each weight, so gradients are the
# heart of this course.
#
# ### Exercise: The numerical gradient
#
# Write `numerical_gradient(f, x, eps)`. `x` is a float tensor of any shape, even a scalar. `f`
# takes a tensor like `x` and returns a tensor with one entry. `eps` is the step $h$.
#
# - Return the central difference for each entry, in a tensor with the shape, dtype and device of
#   `x`.
# - Afterwards `x` must be *exactly* as it was. Adding a step and subtracting it again is not exact,
#   because floats are rounded.
# - You need a loop here. `for index in np.ndindex(x.shape)` gives every index as a tuple. You can
#   assign to an index of a tensor, and you can read `x[index]`. Take care: that is a view, so it
#   changes when `x` does. `zeros_like`, `clone()` and `item()` will help.
#
# Measure the slopes yourself: do not call `np.gradient`, or the library's `backward` or `grad`.

# %% piece="tensors-numerical-gradient"

# %% [markdown]
# The gradient of $\sum_i x_i^2$ is $2x$. Your function finds that without knowing any calculus.
# From lesson 2 on, the library's `gradcheck` uses it to test gradients that were computed from
# formulas.

# %%
x = torch.tensor([[1.0, -2.0], [0.5, 3.0]], dtype=torch.float64, device=device)
torch.numerical_gradient(lambda x: (x * x).sum(), x)

# %% [markdown]
# ## Milestone: read handwritten digits
#
# Here are 1,797 real handwritten digits. Each is an image of 8 by 8 pixels, with a **label** that
# says which digit it shows. We learn from the first 1,200. The others are for the test, because a
# fair test uses images that the method has never seen.

# %%
images, labels = (torch.from_numpy(array).to(device) for array in datasets.digits())
rows = images.view(-1, 64)
train, train_labels = rows[:1200], labels[:1200]
test, test_labels = rows[1200:], labels[1200:]

pictures.digits(images[:10].cpu().numpy(), labels[:10].tolist(), "Ten images and their labels")

# %% [markdown]
# The method is called **nearest centroid**. The **centroid** of a digit is the mean of all its
# training images. We need no loop to find the ten centroids. `arange(10)` gives the numbers 0 to 9,
# and `==` broadcasts like `+`. Together they build a table with a 1 where image $j$ shows digit
# $i$. A matrix product with that table then adds up the images of each digit.

# %%
digit = torch.arange(10, device=device).unsqueeze(1)  # (10, 1)
shows = (digit == train_labels).float()  # (10, 1) with (1200,) gives (10, 1200)
centroids = shows @ train / shows.sum(dim=1, keepdim=True)  # (10, 64) divided by (10, 1)

pictures.digits(centroids.view(-1, 8, 8).cpu().numpy(), range(10), "The centroid of each digit")

# %% [markdown]
# To read a new image, find the centroid that is closest to it. Our distance is the sum of the
# squared differences of the pixels. One subtraction compares all 597 test images with all 10
# centroids.

# %%
differences = test.unsqueeze(1) - centroids  # (597, 1, 64) with (10, 64) gives (597, 10, 64)
distances = (differences * differences).sum(dim=2)  # (597, 10)
guesses = (-distances).max(dim=1).indices  # With the minus, the smallest distance wins.

accuracy = (guesses == test_labels).float().mean().item()
print(f"{accuracy:.1%} of {len(test)} unseen digits are read correctly")
assert accuracy > 0.85

# %%
missed = guesses != test_labels  # As an index, a bool tensor picks the places where it is True.
pairs = torch.stack([test_labels[missed], guesses[missed]], dim=1)[:10].tolist()
captions = [f"{label} as {guess}" for label, guess in pairs]
pictures.digits(
    test[missed][:10].view(-1, 8, 8).cpu().numpy(), captions, "Digits that were misread"
)

# %% [markdown]
# Guessing would get 10%. You get far more from ten averages, computed with your own shape rules. In
# lesson 3, a neural network will pass 95%.
#
# ### How small should the step be?
#
# In mathematics, the estimate gets better as $h$ shrinks. Let us try that on a computer. The
# gradient of $\sum_i \sin x_i$ is exactly $\cos x$, so we can measure the error of your function.

# %%
steps = np.logspace(-12, 0, 37).tolist()
errors = {"float32": [], "float64": []}
for name, dtype in [("float32", torch.float32), ("float64", torch.float64)]:
    x = torch.tensor([0.3, 0.7, 1.1, 2.0], dtype=dtype, device=device)
    for h in steps:
        estimate = torch.numerical_gradient(lambda x: x.sin().sum(), x, h)
        errors[name].append((estimate - x.cos()).abs().max().item())
    error, h = min(zip(errors[name], steps, strict=True))
    print(f"{name}: the smallest error is {error:.0e}, at h = {h:.0e}")

pictures.step_errors(steps, errors)
assert min(errors["float64"]) < 1e-9 < min(errors["float32"])

# %% [markdown]
# ## Written question (10 points)
#
# Look at the last plot, and at the table of dtypes in section 2.
#
# 1. Why is the error large when $h$ is large, and why do the two curves agree there?
# 2. Why does the error grow again when $h$ is very small? Why is the float32 curve flat at the far
#    left?
# 3. Which dtype, and about which $h$, would you use to check a gradient?
# 4. A network has a million weights. How many times would `numerical_gradient` run the network to
#    find one gradient? What does that mean for training?
#
# Write six to ten sentences. Double-click the cell below to type in it.

# %% [markdown] question="tensors-written" points=10
# (1) With a large step, the function bends between the two points, so the line through them does
# not have the slope at x. This error belongs to the formula (it shrinks like $h^2$) and not to the
# dtype, so both curves agree. (2) With a very small step, the two function values are almost equal.
# Each is rounded to about 7 or 16 digits, so their difference is mostly rounding error, and
# dividing by the tiny $2h$ makes that error large. In float32, below about $10^{-8}$, both $x + h$
# and $x - h$ round to $x$: the estimate is exactly 0, and the error is the size of the true
# gradient, whatever $h$ is. (3) I would use float64 with $h$ near $10^{-5}$ or $10^{-6}$, at the
# bottom of its curve. (4) It needs two runs for each weight, so two million runs for one gradient.
# Training needs thousands of gradients, so this method is far too slow for training, and is useful
# only for checking.
#
# **Rubric**
#
# - 2 points: a large step measures across a bend; this error does not depend on the dtype.
# - 2 points: a small step subtracts almost equal, rounded values, and the division enlarges the
#   error.
# - 2 points: at the far left the step is lost in float32, so the estimate is 0.
# - 2 points: float64, with a step between $10^{-7}$ and $10^{-4}$.
# - 2 points: two million runs, which is too slow for training.

# %% [markdown]
# ## What PyTorch does differently
#
# The names, shapes and dtypes in this lesson are PyTorch's. The differences are inside.
#
# - **Its own storage.** We let NumPy or CuPy hold the numbers and run the loops. PyTorch has its
#   own C++ and CUDA code for that, and uses cuDNN for some layers. Its shape rules are the ones
#   that you wrote.
# - **No `numerical_gradient`.** PyTorch has the same idea only inside its `gradcheck`. `x.array`
#   and a dtype's `category` are ours too.
# - **In place, with no detour.** With your code in it, `mul_` computes a result and then copies it.
#   PyTorch's writes straight into the storage, which saves memory.
# - **More dtypes and devices.** PyTorch also has `bfloat16` and complex numbers, and runs on GPUs
#   from other makers.
# - **NumPy is not PyTorch.** NumPy counts strides in bytes, says `axis` for `dim`, and promotes
#   `int64` with `float32` to `float64`. Our library follows PyTorch in all three.
#
# Your numerical gradient is simple and hard to get wrong, but it is slow. In lesson 2 you build
# **autograd**, which finds the whole gradient exactly, in a single pass backwards through the
# computation.
