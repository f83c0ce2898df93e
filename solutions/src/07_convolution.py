# %% [markdown]
# # Project 7: Convolution
#
# In lesson 3, your network read a digit as a list of 64 numbers. It did not know which pixels are
# neighbours. If it learned to find a stroke on the left, it had to learn the same stroke again on
# the right.
#
# In this project you build layers that know what an image is. At the end, this network will run on
# your own code, forward and backward, and will read more than 97% of unseen digits correctly:
#
# ```python
# model = nn.Sequential(
#     nn.Conv2d(1, 12, 3, padding=1), nn.BatchNorm2d(12), nn.ReLU(),
#     nn.Conv2d(12, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU(),
#     nn.MaxPool2d(2), nn.Flatten(), nn.Linear(32 * 4 * 4, 10),
# )
# ```
#
# You need the five lessons, but no other project. Plan for two to three hours. Run the cells in
# order, from the top.
#
# Each answer must work on the device of its inputs, and the checks try it on a pretend GPU. On raw
# arrays, write `x.xp` in place of `np`. Make a new tensor with `device=x.device`.

# %% setup=true

# %%
import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import optim, viz
from autograd_lib.ops.windows import Patches, Window, cell_slices, count_stops
from autograd_lib.utils.data import DataLoader, TensorDataset
from graders import datasets
from graders.pictures import convolution as pictures
from graders.pictures.nn import least_sure

SEED = 0
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# What the sections below look at: a digit, a tiny image of the numbers 1 to 12, and a filter.
pixels, digits = datasets.digits()
digit = torch.from_numpy(pixels[0]).to(device)
small = torch.arange(1, 13, device=device).float().view(3, 4)
edges = torch.tensor([[-1.0, 0.0, 1.0]] * 3, device=device)
device

# %% [markdown]
# ## 1. A window that slides
#
# *How can a few weights find the same thing everywhere in an image?*
#
# Take a small table of weights, a **filter**. Lay it on the top left corner of the image. Multiply
# each weight by the pixel under it, and add up the products. That gives one number. Now move the
# filter by one pixel, and do the same again, until it has been everywhere:
#
# $$y_{ij} = \sum_{u} \sum_{v} w_{uv} \; x_{i+u,\; j+v}$$
#
# This is a **convolution**, and its result is a **feature map**. The filter below takes the pixels
# on its right, minus the pixels on its left. So it finds vertical edges.

# %%
by_hand = torch.zeros(6, 6, device=device)
for i in range(6):
    for j in range(6):
        by_hand[i, j] = (edges * digit[i : i + 3, j : j + 3]).sum()

pictures.grids({"image": digit, "filter": edges, "feature map": by_hand})

# %% [markdown]
# In our coloured pictures, red is above 0 and blue is below 0. The feature map is red where the ink
# begins and blue where it ends, from left to right.
#
# Two Python loops are fine for 36 numbers, but a photograph has millions. We will turn the whole
# convolution into one matrix product. First we need some words.
#
# | word | meaning |
# |---|---|
# | **window** | the frame that slides over the image. It holds one pixel in each **cell** |
# | **kernel** | the number of cells along each dimension: `(3, 3)` above |
# | **stop** | a position where the whole window fits. The first is at pixel 0 |
# | **stride** | how many pixels the window moves from one stop to the next |
# | **dilation** | the distance from one cell to the next. With 1, they lie side by side |
# | **span** | how many pixels the window covers, from its first cell to its last, both included |
#
# A function on a GPU is also called a kernel, but that is another thing. Rows and columns follow
# the same rules, so we look at one line of pixels. Here is a window of three cells, numbered 0, 1
# and 2, on a line of eight pixels.

# %%
pictures.stops_on_a_line(
    8,
    {
        "stride 1, dilation 1: span 3": (1, 1),
        "stride 2, dilation 1: span 3": (2, 1),
        "stride 1, dilation 2: span 5": (1, 2),
    },
)

# %% [markdown]
# In the middle picture, the window never reaches pixel 7. That is allowed.
#
# Now follow one colour down a picture. In the middle one, cell 1 visits the pixels 1, 3 and 5. They
# are evenly spaced, so one slice takes them all: `line[1:6:2]`. Python can keep a slice in a
# variable, too. `line[slice(1, 6, 2)]` means the same.
#
# ### Exercise: Where the window goes
#
# All arguments are integers. Pixels and cells are numbered from 0.
#
# - `stops_along(size, span, stride)` returns the number of stops on a line of `size` pixels, as an
#   `int`. If the window does not fit at all, that is 0.
# - `slice_along(cell, stops, stride, dilation)` returns a `slice`. It takes the pixel under cell
#   number `cell` at each stop. So it takes exactly `stops` pixels, however long the line is.
#
# If you are stuck here or later, run `graders.hint("convolution-stops")` in a new cell, with the
# name that stands in the first line of the answer cell. Each call shows one more hint.

# %% piece="convolution-stops"

# %% [markdown]
# The library calls your functions once for each dimension. A `Window` holds one number a dimension
# for each of its settings. For an image of the given `sizes`:
#
# - `count_stops(window, sizes)` returns a tuple, with the number of stops along each dimension.
# - `cell_slices(window, sizes)` returns a list, with one index for each cell, row by row. That
#   index takes all the pixels that the cell visits. It starts with `...` (Python prints
#   `Ellipsis`), which keeps any dimensions in front as they are.

# %%
window = Window(kernel=(2, 2), stride=(1, 1), dilation=(1, 1))

print("stops:", count_stops(window, (3, 4)))
print("index of cell 1:", cell_slices(window, (3, 4))[1])
visited = {f"cell {n}": small[index] for n, index in enumerate(cell_slices(window, (3, 4)))}
pictures.grids({"image": small, **visited})

# %% [markdown]
# ## 2. Patches
#
# *Must we loop over the stops?*
#
# What the window sees at one stop is a **patch**. Look at the top left entry of each of the four
# small tables: 1, 2, 5 and 6. That is the first patch. The next entries, 2, 3, 6 and 7, are the
# second. So four slices hold all six patches.
#
# This is the trick: **loop over the cells, and not over the stops**. A $3 \times 3$ window has nine
# cells, even on a photograph with a million stops.
#
# Real inputs have two more dimensions in front. A batch has `N` images, and each image has `C`
# **channels**, such as red, green and blue. So its shape is `(N, C, height, width)`. A sound has
# only a length, and a video has three sizes. We write `(N, C, *sizes)` for all of these. The star
# works in Python too: if `sizes` is `(3, 4)`, then `(2, 5, *sizes)` is `(2, 5, 3, 4)`.
#
# ### Exercise: Patches
#
# Finish `Patches.forward`. As for ReLU in lesson 3, it works on raw arrays. `image` is the raw
# array of `x`, with the shape `(N, C, *sizes)`.
#
# - Return a new raw array of shape `(N, C, cells, *stops)`, with the dtype of `image`. `cells` is
#   the number of all the window's cells: 6 for a kernel of `(2, 3)`.
# - At position `k` of dimension 2 are the pixels that cell `k` visits, for every image and channel.
# - There can be any number of sizes, and not only two.
#
# You can use `math`, `count_stops` and `cell_slices`. `x.xp` has NumPy's functions, such as `zeros`
# and `stack`. They say `axis` where tensors say `dim`.

# %% piece="convolution-patches"

# %% [markdown]
# An op's `apply` takes its tensors by position, and its options by name. If we flatten the stops,
# each column is one patch. PyTorch calls this table `F.unfold`, and here that runs your code.

# %%
window = Window(kernel=(2, 2), stride=(1, 1), dilation=(1, 1))
batch = small.view(1, 1, 3, 4)
print(Patches.apply(batch, window=window).shape)
pictures.grids({"image": small, "one patch in each column": F.unfold(batch, kernel_size=2)[0]})

# %% [markdown]
# ## 3. Patches, backward
#
# *The pixel 6 was copied into four patches. What is its gradient?*
#
# You met this in lesson 2. When a value is used several times, its gradient is the **sum** of the
# gradients of all its uses. Take a line of three pixels, and a window of two cells:
#
# | | pixel $a$ | pixel $b$ | pixel $c$ |
# |---|---|---|---|
# | gradient of the patch $(a, b)$ | 1 | 2 | |
# | gradient of the patch $(b, c)$ | | 30 | 40 |
# | gradient of the line | 1 | 32 | 40 |
#
# So the backward rule puts each number back where it came from, and adds up where patches overlap.
#
# A backward rule must use tensor operations, so that it can be differentiated again. No operation
# does this job yet, so we make one: `AddPatches`. It needs a backward rule as well. Must we then
# make a third op, and a fourth? Think about the 32 above. If the loss changes with it at some rate,
# how does the loss change with the 2, and with the 30?
#
# ### Exercise: Patches, backward
#
# - `AddPatches.forward(ctx, patches, window=..., sizes=...)` gets a tensor of shape
#   `(N, C, cells, *stops)`. It returns a new *raw array* of shape `(N, C, *sizes)`, with the same
#   dtype. Each pixel is the sum of all the entries that belong to it, or 0 if there are none. There
#   can be any number of sizes.
# - `AddPatches.backward(ctx, grad)` returns the gradient of `patches`. It has `ctx.window`.
# - `Patches.backward(ctx, grad)` returns the gradient of `x`. It has `ctx.window` and `ctx.sizes`.
#
# In `forward`, you can use `patches.array`, `patches.xp` and `cell_slices`. Both backward rules
# return a *tensor*, and must give right second derivatives too. So use an op through its `apply`,
# which records it in the graph, and never through its `forward`.

# %% piece="convolution-add-patches"

# %% [markdown]
# If every entry of every patch has the gradient 1, a pixel's gradient counts how often it was
# copied. Here is that count for a $3 \times 3$ window.

# %%
counts = {}
for name, options in {
    "stride 1": {},
    "stride 2": {"stride": 2},
    "stride 1, padding 1": {"padding": 1},
}.items():
    image = torch.zeros(1, 1, 8, 8, device=device, requires_grad=True)
    F.unfold(image, kernel_size=3, **options).sum().backward()
    counts[name] = image.grad[0, 0]

pictures.grids(counts)

# %% [markdown]
# On the left, a corner is seen once and a middle pixel nine times. With a stride of 2, the last row
# and column are never seen. **Padding** puts a border of zeros around the image first, here one
# pixel wide. The edges are then seen more often, and an $8 \times 8$ image gives $8 \times 8$
# stops. The library adds the border before it calls your code.
#
# ## 4. Convolution
#
# *Where is the matrix product?*
#
# At each stop, we multiply a filter with a patch and add up. That is a dot product. So flatten the
# filter into a **row**, and each patch into a **column**. One matrix product then does all stops:

# %%
row = edges.view(1, 9)
columns = F.unfold(digit.view(1, 1, 8, 8), kernel_size=3)[0]
print(tuple(row.shape), "@", tuple(columns.shape))
by_hand = [(edges * digit[i : i + 3, j : j + 3]).sum().item() for i in range(6) for j in range(6)]
print("the same as our two loops:", (row @ columns)[0].tolist() == by_hand)

# %% [markdown]
# A real layer has `O` filters, so there are `O` rows. Each filter makes one channel of the output.
# And each filter reads all `C` channels of the input, with other weights for each. So `weight` has
# the shape `(O, C, *kernel)`. For pictures, with a stride and a dilation of 1:
#
# $$y_{n,o,i,j} = \sum_{c} \sum_{u} \sum_{v} w_{o,c,u,v} \; x_{n,\; c,\; i+u,\; j+v}$$
#
# A convolution is therefore a linear layer that is used on every patch, with the same weights.
#
# Networks for phones save work with **groups**. They cut the channels and the filters into equal
# parts, and each part is a separate convolution. With 4 channels, 6 filters and `groups=2`:
#
# | group | its filters | read only the channels | and make the output channels |
# |---|---|---|---|
# | 0 | 0, 1, 2 | 0, 1 | 0, 1, 2 |
# | 1 | 3, 4, 5 | 2, 3 | 3, 4, 5 |
#
# ### Exercise: Convolution
#
# Write `convolve(images, weight, window, groups)`. The library handles the padding and the bias.
#
# | argument | shape |
# |---|---|
# | `images` | `(N, C, *sizes)`, with any number of sizes |
# | `weight` | `(O, C / groups, *kernel)` |
# | result | `(N, O, *stops)` |
#
# - Start from `Patches.apply`, and use tensor operations only. Then you need no backward rule: your
#   engine finds both gradients. Do not call `conv1d` or `conv2d`, which are built on your function.
# - `weight` is not always contiguous, so use `reshape` and not `view`.
# - Make it work for `groups=1` first, which earns most of the points. For more groups, remember
#   that `@` multiplies the last two dimensions, and broadcasts all those in front.
#
# `n, c, cells, *stops = patches.shape` collects the last sizes in a list, and `math.prod(stops)`
# multiplies them.

# %% piece="convolution-convolve"

# %% [markdown]
# `F.conv2d` and `nn.Conv2d` now run your code. Here are three filters at once.

# %%
blur = torch.ones(3, 3, device=device) / 9
filters = torch.stack([edges, edges.T, blur]).unsqueeze(1)
maps = F.conv2d(digit.view(1, 1, 8, 8), filters, padding=1)[0]
names = ["vertical edges", "horizontal edges", "blur"]
pictures.grids({"image": digit, **dict(zip(names, maps, strict=True))}, numbers=False)

# %% [markdown]
# We chose those weights by hand. A new `nn.Conv2d` starts as a linear layer does, with random
# weights between $\pm 1 / \sqrt{\text{fan-in}}$. The **fan-in** is the number of terms that one
# output adds up. With one group and a weight of shape `(16, 4, 5, 5)`, a filter reads 25 cells in
# each of 4 channels, so that is $4 \cdot 25 = 100$. The **fan-out** counts the other way. One pixel
# lies under each of the 25 cells of 16 filters, so it reaches up to $16 \cdot 25 = 400$ outputs.
# Neither number depends on the size of the image.
#
# *Can gradients find a filter from such a start?* We show a new layer the feature map of the edge
# filter for 20 digits, but never the filter itself. Compare its last weights with the filter of
# section 1.

# %%
torch.manual_seed(SEED)
some = torch.from_numpy(pixels[:20]).unsqueeze(1).to(device) / 16
wanted = F.conv2d(some, filters[:1])
layer = nn.Conv2d(1, 1, 3, bias=False).to(device)
optimizer = optim.SGD(layer.parameters(), lr=0.3, momentum=0.8)
moments = {}
for step in range(61):
    if step in (0, 2, 60):
        moments[f"after {step} steps"] = layer.weight[0, 0].detach().clone()
    optimizer.zero_grad()
    F.mse_loss(layer(some), wanted).backward()
    optimizer.step()

pictures.grids(moments)

# %% [markdown]
# ## 5. Max pooling
#
# *Does it matter exactly where an edge is?*
#
# Usually not. People draw the same stroke a little to the left or to the right. **Max pooling**
# keeps only the largest number in each window of each channel. It says "the feature is somewhere
# here". With a $2 \times 2$ window and a stride of 2, it also leaves only a quarter of the numbers.
#
# Pooling uses your patches too. The library arranges them with the cells in dimension 0, so what is
# left to do is a maximum along that dimension. Here are three windows of four cells:
#
# | | window 0 | window 1 | window 2 |
# |---|---|---|---|
# | cell 0 | 1 | **-2** | 0 |
# | cell 1 | **5** | -4 | **7** |
# | cell 2 | 3 | -3 | 7 |
# | cell 3 | 2 | -9 | 1 |
# | result | 5 | -2 | 7 |
#
# If the **winner** of a window grows a little, the result grows by the same amount. If another cell
# grows a little, nothing happens.
#
# Window 2 has a **tie**. Ties are common, because the background of an image is the same
# everywhere. If both sevens grow by 0.1, the result grows by 0.1 and not by 0.2. So they cannot
# both get the whole gradient. As in PyTorch, the first one wins.
#
# ### Exercise: Max pooling
#
# `cells` is a tensor with two or more dimensions. The cells of a window lie along dimension 0.
#
# - `forward(ctx, cells)` returns a *raw array* with the largest value of each window. It has the
#   dtype of `cells`, and its shape without dimension 0. It also saves what `backward` will need.
#   Do not save the result, because the next layer may change that in place.
# - `backward(ctx, grad)` returns a *tensor* with the shape of `cells`. In each window, the first of
#   the largest cells gets that window's gradient, and the others get 0. Compute with `grad` in
#   tensor operations, so that second derivatives are right.
#
# `ctx.save_for_backward` saves tensors. Anything else can be an attribute, like `ctx.window` above.
# In a tie, `argmax` gives the first position, on tensors and on raw arrays. `wrap(array)` turns a
# raw array into a tensor on the same device.

# %% piece="convolution-max-pool"

# %%
image = digit.clone().requires_grad_()
pooled = F.max_pool2d(image.unsqueeze(0), 2)[0]
pooled.sum().backward()
pictures.grids({"image": digit, "after pooling": pooled, "gradient of the sum": image.grad})

# %% [markdown]
# Each $2 \times 2$ block has exactly one winner, even where the pixels are equal.
#
# ## Milestone: a network that sees
#
# We shuffle the digits and hold out 450 of them. We will look at those only once, after training.
# This time each image keeps its shape: one channel of $8 \times 8$ pixels.

# %%
torch.manual_seed(SEED)
order = torch.randperm(len(digits))
images = (torch.from_numpy(pixels).unsqueeze(1) / 16)[order]
labels = torch.from_numpy(digits)[order]
loader = DataLoader(
    TensorDataset(images[450:], labels[450:]), batch_size=32, shuffle=True, drop_last=True
)
held_images, held_labels = images[:450].to(device), labels[:450].to(device)

model = nn.Sequential(
    nn.Conv2d(1, 12, 3, padding=1),
    nn.BatchNorm2d(12),
    nn.ReLU(),
    nn.Conv2d(12, 32, 3, padding=1),
    nn.BatchNorm2d(32),
    nn.ReLU(),
    nn.MaxPool2d(2),
    nn.Flatten(),
    nn.Linear(32 * 4 * 4, 10),
).to(device)

signal = images[-32:].to(device)
print(f"{'layer':12} {'output':16} parameters")
for layer in model:
    signal = layer(signal)
    count = sum(parameter.numel() for parameter in layer.parameters())
    print(f"{type(layer).__name__:12} {tuple(signal.shape)!s:16} {count:10}")

# %% [markdown]
# `nn.Conv2d(1, 12, 3)` reads 1 channel and has 12 filters of $3 \times 3$. The second convolution
# reads those 12 feature maps, so it can join edges into corners and curves. `BatchNorm2d` is your
# batch normalisation, with one mean and one variance for each channel.
#
# The loop is the one from lessons 4 and 5, with your loader, your AdamW and a cosine schedule.
#
# We want to look at the first filters afterwards. These digits are so easy that random filters
# would do, and training would hardly change them. So we start them very small, and use a strong
# weight decay. Then what is left at the end comes mostly from the data.

# %%
with torch.no_grad():
    at_the_start = model[0].weight.mul_(0.01).clone()

epochs = 8
optimizer = optim.AdamW(model.parameters(), lr=0.02, weight_decay=1.0)
schedule = optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs * len(loader))
training = viz.Training(epochs, "epochs")
for _ in training:
    for batch, targets in loader:
        loss = F.cross_entropy(model(batch.to(device)), targets.to(device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        training.record(loss)

# %%
model.eval()
with torch.no_grad():
    logits = model(held_images)
held_out = (logits.argmax(1) == held_labels).float().mean().item()
print(f"Held-out accuracy: {held_out:.1%} of {len(held_labels)} digits, on {device}")
assert held_out > 0.97

least_sure(held_images, held_labels, logits.softmax(1))

# %% [markdown]
# *What did it learn to look for?* The first two rows show the 12 filters of the first layer, before
# and after training. Under each one are its feature maps for three digits. Each small picture has
# its own scale of colours.

# %%
samples = torch.from_numpy(pixels[[0, 3, 4]]).unsqueeze(1).to(device) / 16
trained = model[0].weight.detach()
pictures.filters_and_maps(at_the_start, trained, samples, F.conv2d(samples, trained, padding=1))

# %% [markdown]
# Look for a trained filter that is red on one side and blue on the other. It finds edges, like the
# one that we made by hand. Others find a short line or a spot, and some are hard to name. Nobody
# told the network what to look for. Your backward rules carried that from the loss to the filters.
#
# ## Written question (10 points)
#
# The first layer, `nn.Conv2d(1, 12, 3, padding=1)`, turns 64 numbers into
# $12 \cdot 8 \cdot 8 = 768$. So would `nn.Linear(64, 768)`.
#
# 1. How many parameters does each have, with the biases? Which *two* ideas make the convolution so
#    much smaller?
# 2. For one image, the gradient of one weight of a filter is a sum. What does it run over, and why?
# 3. A friend mixes up the 64 pixels, in the same random order for every image, and trains again
#    from the start. What do you expect for the network of lesson 3, and what for this one? Why?
#
# Write six to nine sentences.

# %% [markdown] question="convolution-written" points=10
# (1) The convolution has $12 \cdot 9 + 12 = 120$ parameters, and the linear layer has
# $64 \cdot 768 + 768 = 49920$. Each output of the convolution reads only a small window, and not
# the whole image. And all the outputs of a channel share the same nine weights. (2) The sum runs
# over the 64 stops: each term is the upstream gradient at that stop, times the pixel that lay under
# the weight. The weight is used at every stop, and the gradients of a value's uses add up. (3) The
# network of lesson 3 does just as well as before, because a linear layer treats all its inputs
# alike: the same mixing of its columns gives the same function. The convolutional network loses its
# advantage, because a window now holds unrelated pixels, and a pattern in one place says nothing
# about another place. It can still learn, above all through its last linear layer, but we expect
# it to do somewhat worse than before.
#
# **Rubric**
#
# - 2 points: 120 and 49,920 parameters.
# - 2 points: each output reads a small window (1), and the weights are shared by all stops (1).
# - 2 points: the sum runs over the stops, because the weight is used at each of them.
# - 2 points: the network of lesson 3 is not affected, since it has no notion of neighbours.
# - 2 points: the convolutional network loses its advantage, since it relies on neighbours being
#   related. Do not ask for a prediction of how much it loses.

# %% [markdown]
# ## What PyTorch does differently
#
# - **It usually stores no patches.** Yours take nine times the memory of the image, for a
#   $3 \times 3$ filter. Your method is known as *im2col*, and PyTorch has it too. But it mostly
#   calls cuDNN on a GPU and oneDNN on a CPU, which choose among several methods for each shape.
# - **Convolution is one operation** there, with a backward rule written by hand. Yours is a few
#   nodes, and the engine joins their rules. The gradient of the input is a **transposed
#   convolution**. Both libraries offer that as a layer, `nn.ConvTranspose2d`, which can make images
#   larger. Here it runs your `AddPatches`.
# - **Max pooling remembers the position of each winner**, and not all the cells.
#
# One thing is the same in both. In mathematics, a convolution flips the filter before it slides,
# and what you wrote is called a *cross-correlation*. The weights are learned, so it makes no
# difference, and deep learning uses the shorter name.
