# %% [markdown]
# # Lesson 1: Tensors
#
# By the end of this lesson, a program that you wrote will read handwritten digits. It will get
# almost nine in ten right, and it will have no loop in it.
#
# Its only tool is the **tensor**: a block of numbers, arranged in rows, columns and further
# dimensions. Images and sounds are tensors. So are the **weights** of a neural network: the numbers
# that it adjusts as it learns, which is called **training**.
#
# In this course you build your own deep-learning library, with the same names as PyTorch. Today you
# write some of the rules inside its tensors, and then whole programs that run on those rules.
#
# **You need** Python's lists, tuples, loops and functions, and the idea of a derivative. We explain
# Python's classes when we reach them. You need no GPU. Plan for up to four hours, with a place to
# stop halfway.
#
# Run the cells in order, from the top: click a cell and press **Shift+Enter**. The first one starts
# the course's tools. The second loads the digits, and shows what you will make. If you restart the
# **kernel**, the Python process behind this page, run these two again. Then you can go on from any
# section or exercise.

# %% setup=true

# %%
import numpy as np

import autograd_lib as torch  # Under this name, your code reads like PyTorch code.
from graders import datasets
from graders.pictures import tensors as pictures

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
print("The arithmetic runs on:", device)

images, labels = (torch.from_numpy(array).to(device) for array in datasets.digits())
rows = images.view(-1, 64)  # Each image as one row. Section 3 explains this.
train, train_labels = rows[:1200], labels[:1200]
test, test_labels = rows[1200:], labels[1200:]

pictures.preview(len(train))

# %% [markdown]
# These come from 1,797 real handwritten digits. Each image has a **label** that says which digit it
# shows. A program may learn from the first 1,200, the **training set**. The other 597 are the
# **test set**, because a fair test uses images that the program has never seen. Yours will make
# some mistakes: the third image in the lower row is really a 3.
#
# ## 1. Shapes and broadcasting
#
# *How do we hold one number, a list, a table and a pile of images in the same kind of object?*
#
# To the computer, an image is a table of numbers. Here each **pixel** says how much ink is in one
# small square, from 0 to 16. Can you see the digit?

# %%
print(images[0].long())  # `long()` makes whole numbers, which are easier to read.

# %% [markdown]
# A tensor has some number of **dimensions**, also called **axes**. `dim()` counts them. A
# **scalar** has none, a **vector** has one, and a **matrix** has two. A **sample** is one item of
# data, such as one image. A **batch** is several samples in one tensor, with an extra dimension in
# front. The **shape** lists the size of each dimension.

# %%
scalar = torch.tensor(7.0)
vector = torch.tensor([1.0, 2.0, 3.0])
matrix = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])

for name, x in [("scalar", scalar), ("vector", vector), ("matrix", matrix), ("images", images)]:
    print(f"{name:7} dim() = {x.dim()}   numel() = {x.numel():<7} shape = {x.shape}")

# %% [markdown]
# A shape prints as `torch.Size([2, 3])`, but it is a tuple, and equals `(2, 3)`. `size()` is
# another way to ask for it. Dimensions are numbered from 0. As in a Python list, a negative number
# counts from the end, so -1 is the last one. Each number in a tensor is an **entry**, also called
# an element. `numel()` counts them. `item()` turns a tensor with one entry into a Python number.
#
# Square brackets pick entries. They take one position, or **index** (plural: indices), for each
# dimension. A `:` in place of an index means "all of this dimension", `:2` means "the first two",
# and `1:` means "all but the first". `len(x)` is the size of dimension 0.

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
# **Predict:** what do `(1797, 8, 8)` and `(8,)` give? And `(1797, 8, 8)` and `(1797,)`?
#
# <details><summary>Answer</summary>
#
# The first pair gives `(1797, 8, 8)`: the vector meets each row of each image. The second is an
# error, because 1797 is lined up with the last 8. One number for each image needs the shape
# `(1797, 1, 1)`.
#
# </details><br>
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
# ## 2. Types of numbers, and devices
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
vector = torch.tensor([1.0, 2.0, 3.0])
matrix = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
counts = torch.LongTensor([1, 2, 3])

print(matrix + vector)  # Your first rule: the vector is added to each row.
print(counts * vector)  # Your second rule: int64 with float32 gives float32.
print(vector.add(1), vector.sub(1), vector.mul(2), vector.div(2), sep="\n")

# %% [markdown]
# Many other operations work entry by entry, or **elementwise**. You will need these.

# %%
print(vector**2, vector.sqrt(), (-vector).abs(), sep="\n")
print(vector == 2)  # A comparison broadcasts like `+`, and gives bools.
print(torch.where(vector < 2, 100, vector))  # 100 where the test is True, and else the entry.

# %% [markdown]
# **Predict:** the next cell adds 1 to the `uint8` pixels 0, 128 and 255. What comes out?

# %%
print(torch.ByteTensor([0, 128, 255]) + 1)
print(counts / 2)

# %% [markdown]
# A Python int does not make an integer dtype wider. So `uint8` stays `uint8`, and starts again at 0
# after 255. This is called **overflow**. But `/` always gives fractions, even for whole numbers.
#
# A tensor also has a **device**, where its arithmetic runs: the computer's main processor, the
# **CPU**, or a graphics card, a **GPU**. Tensors in one operation must be on the same device.
# `.to(...)` gives a tensor on another device, or with another dtype, and `.cpu()` brings one back
# for plotting. `ones_like` and `zeros_like` make a new tensor with the shape, dtype and device of
# another.

# %%
on_device = matrix.to(device)
print(on_device.device)
print(on_device + torch.ones_like(on_device))
print(torch.zeros_like(counts), counts.to(torch.float64))

# %% [markdown]
# **Every answer in this course must work on the device of its inputs, and leave its results
# there.** The checks test this on a pretend GPU, so you do not need a real one. `torch.zeros`,
# `torch.tensor` and the like make a tensor on the CPU. So pass them `device=x.device`, or use
# `zeros_like(x)` or `x.new_zeros(shape)`. NumPy (`np`) is Python's usual package for blocks of
# numbers, which it calls **arrays**. It cannot read numbers that are on a GPU, so do not use
# `.numpy()` or `np.array` on an input.
#
# ## 3. Storage and strides
#
# *Memory is one long row of numbers. Where does a matrix keep its rows and columns?*
#
# It does not keep them anywhere. A tensor is a flat **storage**, plus a recipe for reading it. Take
# the storage `a b c d e f`, read as two rows of three. To go one column right, jump 1 place. To go
# one row down, jump 3 places. These jumps, `(3, 1)`, are the **strides**. So `x[1, 2]` is at
# position $1 \cdot 3 + 2 \cdot 1 = 5$, which holds `f`. With strides $(s_0, s_1)$, `x[i, j]` is at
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
# new tensor is laid out like this, in **row-major** order. Take the shape `(2, 3, 4)`: two blocks,
# each with three rows of four entries. The next entry is 1 away, the next row is 4 away, and the
# next block is 12 away. So the strides are `(12, 4, 1)`.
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
matrix = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
turned = matrix.t()
for name, x in [("matrix", matrix), ("transposed", turned), ("copied", turned.contiguous())]:
    print(f"{name:11} strides {x.stride()}   contiguous: {x.is_contiguous()}")

# %% [markdown]
# `x.view(shape)` reads the same storage with a new shape. The number of entries must stay the same.
# You may write -1 for one size, which means "work this one out for me". That is how each 8 by 8
# image became a row of 64 pixels.
#
# A view of a transposed tensor may be impossible, because no strides can read the storage in that
# order. `reshape` is like `view`, but it makes a copy when it has to.

# %%
print(images.view(-1, 64).shape)
print(matrix.view(3, -1))
try:
    matrix.t().view(-1)
except RuntimeError as error:
    print("RuntimeError:", error)
print(matrix.t().reshape(-1))

# %% [markdown]
# ## 4. Dimensions of size 1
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
matrix = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
column = torch.tensor([10.0, 20.0]).unsqueeze(1)
print(matrix + column)
print(column.shape, "->", column.squeeze().shape)

# %% [markdown]
# ## 5. Joining tensors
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
print("three images as a batch:", torch.stack([images[0], images[1], images[2]]).shape)

vector = torch.tensor([1.0, 2.0, 3.0])
print(torch.stack([vector, 10 * vector]))
print(torch.stack([vector, 10 * vector], dim=1))

# %% [markdown]
# ## 6. Sums, means and maxima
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
# **Predict:** `images` has the shape `(1797, 8, 8)`. What are the shapes of `images.mean(dim=0)`
# and `images.sum(dim=(1, 2))`, and what does each mean?
#
# <details><summary>Answer</summary>
#
# The first is `(8, 8)`: the samples disappear, and one average image is left. The second is
# `(1797,)`: the rows and columns disappear, which leaves the total ink of each image.
#
# </details><br>
#
# The mean of whole numbers is usually not a whole number, so it does not fit their dtype. The
# library does not guess which float you want. Cast first. The mean of bools, once they are cast, is
# the fraction that is true. `any()` says whether at least one is.

# %%
is_three = labels == 3
try:
    is_three.mean()
except RuntimeError as error:
    print("RuntimeError:", error)
print(is_three.float().mean(), is_three.sum(), is_three.any())

# %% [markdown]
# For the winning class we want an index, not a value. `argmax` gives the index of the largest
# entry, and `argmin` that of the smallest. If several entries tie, they give the first.
#
# `x.gather(dim, indices)` goes the other way, from indices to values. The next cell takes column 2
# from row 0, and column 1 from row 1. The tensor `indices` must have as many dimensions as `x`, and
# the result has its shape. Each number in it is an index along `dim`, and the other indices stay as
# they are. So for a matrix and `dim=1`, entry `[i, j]` of the result is `x[i, indices[i, j]]`.

# %%
print("argmax of each row:", scores.argmax(dim=1))

wanted = torch.tensor([[2], [1]])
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
# - Use only tensor operations, as you did for `stack`. `argmax` takes `keepdim` too.
#
# Do not call `max`, `amax`, `amin`, `aminmax`, `sort`, `topk`, `kthvalue` or `cummax`, from the
# library or from NumPy.

# %% piece="tensors-max"

# %%
scores = torch.tensor([[1.0, 7.0, 4.0], [9.0, 2.0, 4.0]])
values, indices = scores.max(dim=1)
print("best score of each row:", values)
print("class that has it:     ", indices)
print("best score of all:     ", scores.max())

# %% [markdown]
# ## 7. Every pair, with no loop
#
# *Which training image looks most like this new one?*
#
# Each number that describes a sample is a **feature**. Our images have 64, one for each pixel. Two
# samples are alike if their features are close. Take the samples $(0, 0)$ and $(3, 4)$. Their
# differences are 3 and 4, the squares add up to 25, and the root of that is 5. This is the
# **Euclidean distance**, and it works for any number of features:
#
# $$\text{distance}(p, q) = \sqrt{\sum_k (p_k - q_k)^2}$$

# %%
pictures.pairs(a=[[0, 0], [3, 0]], b=[[3, 4], [0, 4]])

# %% [markdown]
# We want the distance from each of 597 test images to each of 1,200 training images. Python loops
# would do it, but how fast? The next cell adds up the ink of all images in two ways.

# %%
from time import perf_counter

start = perf_counter()
total = sum(pixel.item() for row in rows for pixel in row)
middle = perf_counter()
same = rows.sum().item()
end = perf_counter()
print(f"with loops:   {total:.0f} in {1000 * (middle - start):.2f} ms")
print(f"with no loop: {same:.0f} in {1000 * (end - middle):.2f} ms")

# %% [markdown]
# A tensor operation has a loop too, but it runs in fast compiled code. Replacing Python's loops by
# tensor operations is called **vectorization**. For a loop over pairs, the method is always the
# same: **give each loop a dimension of its own**, and let broadcasting make the pairs. You saw it
# in the first picture of broadcasting, where `(3, 1)` and `(4,)` gave all 12 sums.
#
# From here on, some exercises are whole programs. You get a name and a description, and the design
# is yours. They use the library and are not part of it. After you run the answer cell, later cells
# can use that name.
#
# ### Exercise: Every distance at once
#
# Write `pairwise_distances(a, b)`. `a` has the shape `(n, d)` and `b` has `(m, d)`: each row is a
# sample with `d` features. Both have the same float dtype. Return a tensor of shape `(n, m)` in
# that dtype, in which `[i, j]` is the distance from row `i` of `a` to row `j` of `b`.
#
# ```text
# a = [[0, 0],     b = [[3, 4],     result = [[5, 4, 3],
#      [3, 0]]          [0, 4],               [4, 5, 0]]
#                       [3, 0]]
# ```
#
# - Any of `n`, `m` and `d` may be 1. Do not change `a` or `b`.
# - Raise `RuntimeError` if `a` and `b` have different numbers of features, even if one has just 1.
# - **Use no loop.** Nothing in your code may run once for each sample or feature: no `for`,
#   `while`, comprehension, `map` or recursion, and not Python's own `sum`. The check counts how
#   often each of your steps runs.
#
# Do not call `cdist`, which is PyTorch's name for this function.

# %% piece="tensors-distances"

# %% [markdown]
# Your function can already read digits: give each test image the label of the nearest training
# image. This method is called **nearest neighbour**. Its **accuracy** is the fraction of samples
# that it gets right.

# %%
nearest = pairwise_distances(test[:200], train).argmin(dim=1)
pictures.neighbours(test[:10].cpu(), train[nearest[:10]].cpu())  # A tensor of indices picks rows.

right = train_labels[nearest] == test_labels[:200]
print(f"accuracy on 200 test images: {right.float().mean().item():.1%}")

# %% [markdown]
# These 200 are easy ones: on the whole test set, the accuracy is 96%. That is very good, but it has
# a price. The method must keep every training image, and look at all of them for each answer.
# Vectorization also costs memory: the differences for only 200 test images are
# $200 \cdot 1200 \cdot 64$ numbers, or 61 MB.
#
# ---
#
# **This is the halfway point, and a good place to stop.** Save the notebook. When you come back,
# run the first two code cells, and go on from section 8.
#
# ---
#
# ## 8. Putting features on one scale
#
# *What happens to a distance if one feature is measured in other units?*
#
# Real features often have different units. To see what that does, we give each image a 65th
# feature: the income of its writer. We make it up, as a random number from 0 to 100,000, so it says
# nothing about the digit. All 64 pixels are still there.
#
# **Predict:** does nearest neighbour get worse, and by how much?

# %%
torch.manual_seed(0)  # The same random numbers at each run.
income = 100_000 * torch.rand(len(rows), 1).to(device)
wide = torch.cat([rows, income], dim=1)

nearest = pairwise_distances(wide[1200:1400], wide[:1200]).argmin(dim=1)
right = train_labels[nearest] == test_labels[:200]
print(f"accuracy: {right.float().mean().item():.1%}")

# %% [markdown]
# One feature with large numbers hides all the others, though it is useless. The cure is to measure
# each feature against its own spread. Take a feature with the values 1, 1, 7 and 7:
#
# | step | result |
# |---|---|
# | the **mean** | 4 |
# | each value minus the mean: the **deviations** | -3, -3, 3, 3 |
# | the mean of their squares: the **variance** | 9 |
# | its square root: the **standard deviation** | 3 |
# | each deviation divided by that | -1, -1, 1, 1 |
#
# The values 1000, 1000, 7000 and 7000 give the same last line, so the units are gone. This is
# called **standardising**, or **normalization**, and the results are **z-scores**. For $n$ samples:
#
# $$\mu = \frac{1}{n} \sum_i x_i \qquad \sigma = \sqrt{\frac{1}{n} \sum_i (x_i - \mu)^2} \qquad
# z = \frac{x - \mu}{\sigma}$$
#
# We measure $\mu$ and $\sigma$ once, on the training set, and use those same numbers for every
# later batch. So something must remember them. In Python, that is the job of a **class**. (This
# word has nothing to do with the classes of digits.)


# %%
class Brightener:
    def __init__(self, amount):  # Runs once, when an object is made. `self` is that object.
        self.amount = amount  # An attribute: the object remembers it.

    def apply(self, x):  # A method: a function that gets the object as `self`.
        return x + self.amount


brighter = Brightener(5)
print(brighter.amount, brighter.apply(torch.tensor([0, 1, 2])))

# %% [markdown]
# ### Exercise: Standardising a batch
#
# Write the class `Standardizer`: replace the `raise` line with your methods.
# `Standardizer(samples)` takes a batch of shape `(n, ...)`. A sample may be a vector or an image,
# and each of its entries is a feature.
#
# | member | what it is |
# |---|---|
# | `mean` | an attribute: $\mu$ of each feature, with the shape of one sample |
# | `std` | an attribute: $\sigma$ of each feature, with the shape of one sample |
# | `transform(x)` | returns the z-scores of any batch `x`, by the stored `mean` and `std` |
# | `restore(z)` | undoes `transform`: `restore(transform(x))` gives `x` back |
#
# ```text
# s = Standardizer(torch.tensor([[1.0, 5.0], [7.0, 5.0]]))
# s.mean                                      [4, 5]
# s.std                                       [3, 0]
# s.transform(torch.tensor([[10.0, 7.0]]))    [[2, 2]]
# s.restore(torch.tensor([[2.0, 2.0]]))       [[10, 7]]
# ```
#
# - Divide by $n$, as in the formula. Take care: the tensor method `std` divides by $n - 1$.
# - Some pixels never have ink, so their $\sigma$ is 0. Wherever $\sigma$ is below `1e-6` (which
#   allows for rounding), `transform` and `restore` use 1 in its place. `std` keeps the true value.
# - If `samples` holds whole numbers, work in `float32`. Otherwise keep its dtype.
#   `x.dtype.is_floating_point` tells you which.
# - `transform` and `restore` raise `RuntimeError` if the shape after dimension 0 is not exactly
#   that of one sample. Broadcasting would let some such shapes through.
# - Do not change any input.

# %% piece="tensors-standardizer"

# %%
torch.manual_seed(0)  # The same random numbers at each run.
income = 100_000 * torch.rand(len(rows), 1).to(device)
wide = torch.cat([rows, income], dim=1)

scaler = Standardizer(wide[:1200])
z = scaler.transform(wide)
nearest = pairwise_distances(z[1200:1400], z[:1200]).argmin(dim=1)
right = train_labels[nearest] == test_labels[:200]
print(f"accuracy: {right.float().mean().item():.1%}")
print("pixels that never change:", (scaler.std == 0).sum().item())

# %% [markdown]
# The income is still there, but it counts no more than one pixel. Neural networks also learn much
# better from standardised inputs, and in lesson 3 you will use the same idea inside a network.
#
# ## 9. Matrix products
#
# *How do we compute many weighted sums at once?*
#
# An apple costs 2, and a pear costs 3. A basket with 1 apple and 2 pears costs
# $1 \cdot 2 + 2 \cdot 3 = 8$. This is the **dot product** of $(1, 2)$ and $(2, 3)$: multiply entry
# by entry, and add up. Write several baskets as rows, and the prices as a column:
#
# $$\begin{pmatrix} 1 & 2 \\ 3 & 1 \\ 0 & 4 \end{pmatrix} \begin{pmatrix} 2 \\ 3 \end{pmatrix} =
# \begin{pmatrix} 8 \\ 9 \\ 12 \end{pmatrix}$$
#
# A second shop's prices would be a second column, and would give a second column of results. The
# **matrix product** takes the dot product of each row of $A$ with each column of $B$:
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
# `dot` takes only vectors, and `mm` takes only matrices. `matmul` takes everything in the table.
# Unlike `+`, a product does not promote: both tensors must have the same dtype, and not `bool`.

# %%
baskets = torch.tensor([[1.0, 2.0], [3.0, 1.0], [0.0, 4.0]])
print(baskets[0].dot(torch.tensor([2.0, 3.0])))
print(baskets.mm(torch.tensor([[2.0, 1.0], [3.0, 10.0]])))  # Two shops.
print((images @ images[0]).shape)  # A batch of matrices, times one matrix.
try:
    baskets @ baskets
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
# A **model** is a formula that makes predictions, with weights that we can adjust. A **linear
# model** predicts `samples @ weights + bias`. In the shop, the weights are the prices, and the
# **bias** is the price of the bag, which is 1. The right answers, here the real bills, are the
# **targets**. A **loss** is one number that says how wrong a model is. Ours is the **mean
# absolute error**: how far each prediction is from its own target, on average.
#
# Someone wrote this function for it. It runs with no error. With the true prices, each prediction
# is exactly right, so the loss must be 0.


# %%
def mean_error(samples, weights, bias, targets):
    predictions = samples @ weights + bias
    errors = predictions - targets
    return errors.abs().mean()


baskets = torch.tensor([[1.0, 2.0], [3.0, 1.0], [0.0, 4.0], [9.0, 1.0]])
bills = torch.tensor([9.0, 10.0, 13.0, 22.0])
for prices in [[[2.0], [3.0]], [[1.0], [3.0]]]:
    print("prices", prices, " loss", mean_error(baskets, torch.tensor(prices), 1.0, bills).item())

# %% [markdown]
# The true prices have a large loss. Even worse, wrong prices have a smaller one. Training would
# move *away* from the truth, and nothing would warn you.
#
# ### Exercise: Repair the loss
#
# Copy the body of `mean_error` into the answer cell. Find the bug, and mend it.
#
# - `samples` is `(n, d)`, `weights` is `(d, 1)` and `targets` is `(n,)`, all of one float dtype.
#   `bias` is a Python number. It must work for any `n` and `d`.
# - Return the mean absolute error, as a scalar tensor. If the predictions are 8, 9 and 12, and the
#   targets are 6, 13 and 12, that is $(2 + 4 + 0) / 3 = 2$.
# - Do not change any input.
#
# Do not guess. Run the lines one at a time in a new cell, and look at what each one makes.

# %% piece="tensors-mean-error"

# %%
baskets = torch.tensor([[1.0, 2.0], [3.0, 1.0], [0.0, 4.0], [9.0, 1.0]])
bills = torch.tensor([9.0, 10.0, 13.0, 22.0])
for prices in [[[2.0], [3.0]], [[1.0], [3.0]]]:
    print("prices", prices, " loss", mean_error(baskets, torch.tensor(prices), 1.0, bills).item())

# %% [markdown]
# With the bug mended, the true prices have the loss 0, and wrong ones have more. Notice how the bug
# came to light: we tried an input whose answer we knew.
#
# <details><summary>Open this after your repair passes</summary>
#
# `(4, 1)` against `(4,)` is a legal broadcast, to `(4, 4)`. It is the very method that gave you all
# pairs in section 7, but here nobody wanted it. The `mean` then hid the wrong shape. This is one of
# the most common bugs in real PyTorch code. When two tensors should match entry by entry, say so:
# `assert a.shape == b.shape`.
#
# </details><br>
#
# ## 10. Changing a tensor in place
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
# Use the raw arrays of both. Do not call `copy_`, and do not assign to an index of a tensor.

# %% piece="tensors-inplace"

# %%
x = torch.ones(2, 3)
row = x[0]  # A view.
row.mul(5)
print("after mul: ", x.tolist())
row.mul_(5)
print("after mul_:", x.tolist())

# %% [markdown]
# ## 11. Measuring a slope
#
# *If we change one entry a little, how much does the result change?*
#
# The **derivative** $f'(x)$ is the slope of $f$ at $x$. We can estimate it without any calculus.
# Take $f(x) = x^3$ at $x = 2$. A little to the right, $f(2.1) = 9.261$. A little to the left,
# $f(1.9) = 6.859$. The change in $f$, divided by the distance between the two points, is
# $2.402 / 0.2 = 12.01$. The true slope is 12. With a small step $h$ to each side:
#
# $$f'(x) \approx \frac{f(x + h) - f(x - h)}{2h}$$
#
# This is the **central difference**, one kind of **finite difference**.

# %%
# `lambda x: x**3` is a short way to write a function. A large h makes the picture clearer.
pictures.central_difference(lambda x: x**3, x=2, h=0.8)

# %% [markdown]
# Now let $f$ take a whole tensor and return one number. It has one slope for each entry: move that
# entry, and hold all the others still. Such a slope is a **partial derivative**. Together they are
# the **gradient**, a tensor with the shape of the input. For example, $f(x) = x_0 \cdot x_1$ has
# the gradient $(5, 3)$ at $x = (3, 5)$. The gradient of a loss tells a model which way to change
# each weight, so gradients are the heart of this course.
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
# Back in the shop, suppose that we do not know the prices, and guess 1 for each. The gradient of
# your loss points uphill, so we take a small step the other way.

# %%
baskets = torch.tensor([[1, 2], [3, 1], [0, 4], [9, 1]]).double()
bills = torch.tensor([9, 10, 13, 22]).double()
prices = torch.ones(2, 1).double()

gradient = torch.numerical_gradient(lambda w: mean_error(baskets, w, 1.0, bills), prices)
print("gradient:", gradient.t())
print("before:  ", prices.t(), " loss", mean_error(baskets, prices, 1.0, bills))
prices -= 0.25 * gradient
print("after:   ", prices.t(), " loss", mean_error(baskets, prices, 1.0, bills))

# %% [markdown]
# One step has moved both prices towards the true 2 and 3. Repeating this step is called **gradient
# descent**, and it is how neural networks are trained.
#
# ### How small should $h$ be?
#
# In mathematics, the estimate gets better as $h$ shrinks. The gradient of $\sum_i \sin x_i$ is
# exactly $\cos x$, so we can measure the error of your function.
#
# **Predict:** as $h$ goes from 1 down to $10^{-12}$, what does the error do on a computer?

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
# The written question asks you to explain this picture. But first, the digits.
#
# ## Milestone: read handwritten digits
#
# *Can ten images do the work of 1,200?*
#
# A model that picks a class is a **classifier**. Nearest neighbour kept every training image. The
# **nearest-centroid** classifier keeps one for each class: the mean of that class's samples, called
# its **centroid**. Computing the centroids is its training. To read a new image, it finds the
# nearest centroid. Using a trained model like this is called **inference**.
#
# How do you average each class with no loop over the classes? Write each label as a row with a
# single 1, in the column of its class. This is **one-hot** encoding.
#
# ```text
# sample   label      class 0   class 1
# (1, 2)     0           1         0
# (8, 8)     1           0         1
# (3, 6)     0           1         0
# ```
#
# Use the column of class 0 as weights for the samples:
# $1 \cdot (1, 2) + 0 \cdot (8, 8) + 1 \cdot (3, 6) = (4, 8)$. That is the sum of class 0. The
# column itself adds up to 2, so the centroid is $(2, 4)$. You know an operation that computes many
# weighted sums at once, and you know how to compare all pairs. `torch.arange(3, device=...)` gives
# the numbers 0, 1 and 2.
#
# ### Exercise: A nearest-centroid classifier
#
# Write the class `NearestCentroid`. `NearestCentroid(samples, labels, classes)` trains it.
# `samples` is `(n, d)`, in `float32` or `float64`. `classes` is an int. `labels` is `(n,)`, in
# `int64`, with values from 0 to `classes - 1` in any order. Below, `x` is a batch of shape
# `(m, d)`, in the dtype of `samples`, and `m` may be 1.
#
# 1. `centroids` is an attribute of shape `(classes, d)`, in the dtype of `samples`. Row `i` is the
#    mean of class `i`.
# 2. `predict(x)` returns the class of the nearest centroid for each row: `(m,)`, in `int64`. In a
#    tie, the lowest class wins.
# 3. `accuracy(x, labels)` returns the fraction of the predictions that equal their labels, as a
#    Python float.
# 4. `confusion(x, labels)` returns the **confusion matrix**: `(classes, classes)`, in `int64`.
#    Entry `[i, j]` counts the samples with the label `i` that are predicted as `j`.
#
# For a `model` that was trained on the three samples above:
#
# ```text
# x = [[2, 3], [7, 9], [9, 9]]      labels = [0, 0, 1]
#
# model.centroids                   [[2, 4], [8, 8]]
# model.predict(x)                  [0, 1, 1]
# model.accuracy(x, labels)         0.666...
# model.confusion(x, labels)        [[1, 1], [0, 1]]
# ```
#
# - **Use no loop**, as in section 7. That includes a loop over the classes.
# - Raise `RuntimeError` if a class has no training sample.
# - Wherever you are given `labels`, it must be a vector with one label for each sample. Raise
#   `RuntimeError` for any other shape, such as a scalar or a column. Section 9 showed why.
# - Nearness is the Euclidean distance, and `pairwise_distances` is available. You may add methods
#   of your own. Do not change any input.
#
# Write one member at a time, and run the check after each. For `confusion`, first work out on
# paper the dot product of two one-hot columns. What does it count?

# %% piece="tensors-nearest-centroid"

# %% [markdown]
# Here is your classifier on the real digits. Compare its centroids with the lesson's first picture.

# %%
model = NearestCentroid(train, train_labels, 10)
pictures.digits(model.centroids.cpu(), range(10), "Your centroids")

accuracy = model.accuracy(test, test_labels)
print(f"{accuracy:.1%} of {len(test)} unseen digits are read correctly")
assert accuracy > 0.85

# %% [markdown]
# Guessing would get 10%. You get 88%, and you keep 120 times fewer numbers than nearest neighbour.
#
# **Predict:** look at the centroids. Which digits will be confused most often?

# %%
pictures.confusion(model.confusion(test, test_labels).cpu())

guesses = model.predict(test)
missed = guesses != test_labels  # As an index, a bool tensor picks the places where it is True.
pairs = torch.stack([test_labels[missed], guesses[missed]], dim=1)[:10].tolist()
captions = [f"{label} as {guess}" for label, guess in pairs]
pictures.digits(test[missed][:10].cpu(), captions, "Digits that were misread")

# %% [markdown]
# The most common mistake, 12 times, is a 1 that is read as a 9. People write one digit in several
# styles, and a single average cannot be close to all of them. In lesson 3, a neural network will
# pass 95%.
#
# **Try it yourself.** Does your `Standardizer` help your classifier? Predict first. Then, in a new
# cell, train on the standardised `train`, and measure the accuracy on the standardised `test`.
#
# <details><summary>What you should find</summary>
#
# The accuracy falls to 84.6%. If you get another number, check that you transformed both sets with
# the one `Standardizer(train)`. These pixels already have the same unit. Those near the edge seldom
# have ink, and say little about the digit, but standardising makes them count as much as the
# others. It is a cure for different units, so measure whether it helps.
#
# </details><br>
#
# ## Written question (10 points)
#
# Look at the plot of errors at the end of section 11, and at the table of dtypes in section 2.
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
# ## What you have learned
#
# - A tensor is a storage, read through a shape and strides. It has one dtype and one device. Views
#   have the same storage, so a change in place shows in all of them.
# - Broadcasting lines shapes up at the right, and stretches sizes of 1. A reduction removes a
#   dimension.
# - To vectorize a loop, give it a dimension. Broadcasting makes all pairs, and a product with a
#   one-hot table adds up groups.
# - A wrong shape often gives a wrong number and no error. Print shapes, assert them, and try an
#   input whose answer you know.
# - Central differences measure any gradient. They are simple and hard to get wrong, but slow. In
#   lesson 2 you build **autograd**, which finds the whole gradient exactly, in a single pass
#   backwards through the computation.
#
# ### The same in PyTorch
#
# The names, shapes and dtypes in this lesson are PyTorch's, so your four programs need only
# `import torch` to run there. PyTorch also has some of their steps ready-made:
#
# ```python
# import torch
# import torch.nn.functional as F
#
# torch.broadcast_shapes((5, 1, 4), (3, 1))  # Your first exercise.
# torch.cdist(a, b)                          # Your pairwise_distances.
# torch.std_mean(x, dim=0, correction=0)     # What your Standardizer measures.
# F.l1_loss(predictions, targets)            # The mean absolute error. It warns if shapes differ.
# F.one_hot(labels, 10)                      # The one-hot table.
# ```
#
# The differences are inside.
#
# - **Its own storage.** We let NumPy or CuPy hold the numbers and run the loops. PyTorch has its
#   own C++ and CUDA code for that, and uses cuDNN for some layers. Its shape rules are the ones
#   that you wrote.
# - **No `numerical_gradient`.** PyTorch has the same idea only inside its `gradcheck`. `x.array`
#   and a dtype's `category` are ours too.
# - **In place, with no detour.** With your code in it, `mul_` computes a result and then copies it.
#   PyTorch's writes straight into the storage, which saves memory.
# - **More dtypes and devices.** PyTorch also has `bfloat16` and complex numbers, and runs on GPUs
#   from other makers. But on a GPU, its `@` takes no integers.
# - **NumPy is not PyTorch.** NumPy counts strides in bytes, says `axis` for `dim`, and promotes
#   `int64` with `float32` to `float64`. Our library follows PyTorch in all three.
#
# ### Where your code runs
#
# A project needs certain versions of Python and of its packages. An **environment** keeps them
# apart from those of your other projects. A **venv** is the smallest kind: a folder of Python
# packages, filled by `pip`. A **conda** environment can also hold Python itself and libraries
# written in other languages. A **container**, such as Docker's, packs most of an operating system
# too. This notebook is already running in an environment.
#
# The CPU has a few fast cores that can do anything. A GPU has thousands of simple cores that do the
# same operation on many numbers at once, which is just what vectorized code needs. **CUDA** is
# NVIDIA's system for programming its GPUs, and **cuDNN** is NVIDIA's library of fast neural-network
# operations, built on CUDA. Our library keeps its numbers in the arrays of **NumPy** on the CPU,
# and in those of **CuPy**, which has the same functions, on a GPU.

# %%
import platform

print("Python", platform.python_version(), "| NumPy", np.__version__, "| device:", device)

# %% [markdown]
# ### To read
#
# - [Broadcasting](https://numpy.org/doc/stable/user/basics.broadcasting.html), in NumPy's user
#   guide. It has more pictures, and ends with a nearest-centroid example.
# - Edward Yang, [PyTorch internals](http://blog.ezyang.com/2019/05/pytorch-internals/) (2019). Its
#   first part draws storage, strides and views.
# - Harris and others, [Array programming with NumPy](https://arxiv.org/abs/2006.10256), *Nature*
#   585 (2020). Its first figure holds most of this lesson.
# - Sasha Rush, [Tensor Puzzles](https://github.com/srush/Tensor-Puzzles). Short puzzles to solve
#   with broadcasting and no loops.
#
# ### Before you hand in
#
# Save the notebook. Then run `graders.scores()` in a new cell, to see every score as grading would
# give it.
#
# ## Going further
#
# Two more of the library's shape rules are here for practice. They earn no points, and our code
# runs for them unless you write your own.
#
# ### Practice: The -1 of a view
#
# For 24 entries, `x.view(2, -1, 3)` means `(2, 4, 3)`, because $2 \cdot 4 \cdot 3 = 24$. But
# `(5, -1)` is impossible.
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
# ### Practice: The shape of a matrix product
#
# Write `matmul_shape(a, b)`. Both arguments are tuples of ints. Return the shape of the product, as
# a tuple, by the rules and the table in section 9. Your `broadcast_shapes` is available.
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
