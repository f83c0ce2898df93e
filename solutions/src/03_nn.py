# %% [markdown]
# # Lesson 3: Layers, losses and models
#
# In lesson 2 you trained a network that was two loose matrices. You created each one, updated each
# one, and cleared each gradient by name. That works for two matrices. It does not work for two
# hundred.
#
# In this lesson you build `nn`, the part of the library that holds a model together. At the end,
# this will run on your own code, and will read more than 95% of unseen handwritten digits
# correctly:
#
# ```python
# model = nn.Sequential(
#     nn.Linear(64, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Dropout(0.2), nn.Linear(128, 10)
# )
# loss = nn.CrossEntropyLoss()(model(images), labels)
# ```
#
# There are ten exercises (90 points) and one written question (10 points). Plan for two to three
# hours. Run the cells in order, from the top.
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. Make a new tensor with `device=x.device`, or with `zeros_like(x)` or `rand_like(x)`.
# On raw arrays, write `x.xp` in place of `np`.

# %% setup=true

# %%
import warnings

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import viz
from graders import datasets
from graders.pictures import nn as pictures

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
device

# %% [markdown]
# ## 1. Modules and parameters
#
# *How can a model know which tensors it must train?*
#
# A **parameter** is a tensor that training changes. `nn.Parameter(tensor)` marks a tensor as one,
# and turns on `requires_grad`.
#
# A **module** is an object that owns parameters and computes something with them. To write one,
# inherit from `nn.Module`. Create the parameters in `__init__`, and do the computation in
# `forward`. Calling the module, `line(x)`, runs its `forward`. A module that is one step of a
# larger model is also called a **layer**.


# %%
class Line(nn.Module):
    def __init__(self):
        super().__init__()  # Always first: it prepares the module's dictionaries.
        self.slope = nn.Parameter(torch.tensor(2.0))
        self.offset = nn.Parameter(torch.tensor(1.0))

    def forward(self, x):
        return self.slope * x + self.offset


line = Line()
line(torch.tensor([0.0, 1.0, 2.0]))

# %% [markdown]
# A module watches every assignment to `self`. It records a `Parameter` in a dictionary called
# `_parameters`. It records another module, a **child**, in a dictionary called `_modules`. We say
# that these are **registered**. Anything else is an ordinary attribute.


# %%
class Bend(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = Line()
        self.outer = Line()
        self.height = nn.Parameter(torch.tensor(3.0))
        self.note = torch.tensor(7.0)  # A plain tensor is not registered.

    def forward(self, x):
        return self.height * self.outer(self.inner(x).sin())


bend = Bend()
print("parameters of bend:      ", list(bend._parameters))
print("children of bend:        ", list(bend._modules))
print("parameters of bend.inner:", list(bend.inner._parameters))

# %% [markdown]
# Children can have children, so a model is a tree. A parameter's full name is its path from the
# root, joined with dots, such as `inner.slope`.

# %%
pictures.module_tree(bend)

# %% [markdown]
# Sometimes two layers **share** one parameter. The tree then has two paths to it. It must still be
# updated only once in each step, so the library first finds every path and then drops the repeats.
#
# ### Exercise: Find the parameters
#
# `find_parameters(module)` returns a list of `(name, parameter)` pairs for the whole tree.
#
# - The module's own parameters come first, in the order of `module._parameters`. Then come those
#   of each child, in the order of `module._modules`. The tree can have any depth.
# - A value in either dictionary can be `None`, for a part that the module leaves out. Skip it.
# - Return the parameters themselves, not copies. List a shared parameter once for each path.
#
# `drop_repeats(pairs)` takes a list of `(name, item)` pairs. It returns a new list, in the same
# order, that keeps only the first pair of each item.
#
# - An item can be any object; the type `Item` in the cell means only that.
# - A repeat is the *same object* again. Two objects with equal values are not repeats. Remember
#   that `==` on tensors compares values; Python's `is` and `id(item)` tell you about the object.
#
# `named_parameters()` and `parameters()` are built on these two functions, so do not call them.
# If you are stuck here or later, run `graders.hint("nn-parameters")` in a new cell, with the name
# that stands in the first line of the answer cell. Each call shows one more hint.

# %% piece="nn-parameters"

# %% [markdown]
# Now every module can list its parameters. Watch the list become shorter when two layers share one.

# %%
print([name for name, _ in bend.named_parameters()])
bend.outer.slope = bend.inner.slope
print([name for name, _ in bend.named_parameters()])

# %% [markdown]
# With that list, one training step fits every model, whatever is inside it. We will use this
# function for the rest of the lesson. `lr` is the learning rate, the size of the step.


# %%
def step(model, loss, lr):
    model.zero_grad()
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter -= lr * parameter.grad


# %% [markdown]
# ## 2. The linear layer
#
# *What is the simplest way to turn 64 numbers into 10?*
#
# Let each output be a weighted sum of all the inputs, plus a constant called the **bias**:
#
# $$y_j = \sum_i W_{ji}\, x_i + b_j$$
#
# One such output is called a **unit**. Row $j$ of the matrix $W$ holds the weights of unit $j$, so
# $W$ has the shape `(out, in)`. The inputs of a layer are also called its **features**. Here is a
# layer with three features and two units, worked out one unit at a time.

# %%
weight = torch.tensor([[1.0, 0.0, -1.0], [0.5, 0.5, 0.5]])
bias = torch.tensor([10.0, 20.0])
x = torch.tensor([1.0, 2.0, 3.0])

for j in range(2):
    print(f"unit {j}:", (weight[j].dot(x) + bias[j]).item())

# %% [markdown]
# ### Exercise: The linear layer
#
# Write `linear(input, weight, bias)`, with no loop.
#
# | argument | shape |
# |---|---|
# | `input` | `(..., in)`: one sample, a batch of rows, or more dimensions in front |
# | `weight` | `(out, in)` |
# | `bias` | `(out,)`, or `None` for a layer without a bias |
# | result | `(..., out)` |
#
# Use tensor operations only, and change no argument. Then you need no backward rule: your engine
# from lesson 2 finds all three gradients. Note that `mm` takes only matrices, but `@` takes any
# number of dimensions.

# %% piece="nn-linear"

# %% [markdown]
# Layers as plain functions live in `nn.functional`, which everyone imports as `F`. The first row
# below is the sample that we worked out by hand.

# %%
F.linear(torch.stack([x, 2 * x, 0 * x]), weight, bias)

# %% [markdown]
# ## 3. Where the weights start
#
# *Why not start with all weights equal?*
#
# Let us try it. This network has a **hidden layer** of four units between its input and its
# output. Each hidden unit passes through `tanh`, a smooth S-shaped function. We train the network
# twice to follow a wave, and draw the input weight of each hidden unit.

# %%
xs = torch.arange(-30, 31, device=device).view(-1, 1) / 10


def train_hidden_units(start):
    first = start(4, 1, device=device, requires_grad=True)
    second = start(1, 4, device=device, requires_grad=True)
    history = []
    for _ in range(200):
        history.append(first.view(-1).tolist())
        loss = (F.linear(F.linear(xs, first).tanh(), second) - xs.sin()).pow(2).mean()
        loss.backward()
        with torch.no_grad():
            for matrix in (first, second):
                matrix -= 0.1 * matrix.grad
                matrix.grad.zero_()
    return history, loss.item()


pictures.hidden_units(
    {"Equal start": train_hidden_units(torch.ones), "Random start": train_hidden_units(torch.randn)}
)

# %% [markdown]
# On the left, the four lines lie on top of each other. Equal units compute the same output, so they
# get the same gradient, so they stay equal for ever. We paid for four units and got one. This is
# called **symmetry**, and random starting values break it.
#
# *How large should the random values be?* A unit adds up $n$ terms, where $n$ is its number of
# inputs, the **fan-in**. A sum of $n$ independent random terms is about $\sqrt{n}$ times as large
# as one term. So the weights must shrink like $1/\sqrt{n}$.
#
# Here a batch passes through ten layers with $n = 100$. We call the numbers that travel from layer
# to layer the **signal**. `.std()`, the standard deviation, measures their typical distance from
# their mean.

# %%
sizes = {}
for label, scale in {"1": 1, "1 / sqrt(n)": 0.1, "1 / n": 0.01}.items():
    signal = torch.randn(50, 100, device=device)
    spread = [signal.std().item()]
    for _ in range(10):
        signal = F.linear(signal, scale * torch.randn(100, 100, device=device))
        spread.append(signal.std().item())
    sizes[f"weights of size {label}"] = spread

pictures.signal_sizes(sizes)

# %% [markdown]
# Choosing the starting values is called **initialisation**. The library's default draws every
# weight and every bias *uniformly* (all values equally likely) from
#
# $$\left[-\frac{1}{\sqrt{\text{fan-in}}},\; \frac{1}{\sqrt{\text{fan-in}}}\right]$$
#
# The same rule serves layers for images. Their weight has the shape `(out, in, height, width)`: a
# unit looks at a small window, the **kernel**, in each of `in` pictures. With a weight of shape
# `(16, 4, 5, 5)`, each unit adds up $4 \cdot 5 \cdot 5 = 100$ terms. The **fan-out** counts the
# other way, how many outputs one input reaches: $16 \cdot 5 \cdot 5 = 400$.
#
# ### Exercise: Initialisation
#
# `fans(shape)` returns the two integers `(fan_in, fan_out)` for a weight of shape
# `(out, in, *kernel)`.
#
# - `*kernel` stands for the kernel's sizes. There can be any number of them. A linear layer has
#   none, so its fan-in is `in` and its fan-out is `out`.
# - Raise `ValueError` if `shape` has fewer than two dimensions.
#
# `reset_layer_(weight, bias)` fills both parameters *in place* by the rule above. It returns
# nothing.
#
# - Both use the fan-in of `weight`. `bias` can be `None`.
# - You can use `math`, and `uniform_(tensor, low, high)`, which fills a parameter in place without
#   recording anything in the graph.

# %% piece="nn-init"

# %% [markdown]
# `nn.Linear` is a module that joins your last two answers. It creates two parameters, fills them
# with `reset_layer_`, and passes them to `linear`:
#
# {{source autograd_lib.nn.linear:Linear.forward}}

# %%
layer = nn.Linear(100, 30)
print(layer)
for name, parameter in layer.named_parameters():
    low, high = parameter.min().item(), parameter.max().item()
    print(f"{name:6} {tuple(parameter.shape)}: from {low:.3f} to {high:.3f}")

# %% [markdown]
# ## 4. ReLU
#
# *Are two linear layers better than one?*
#
# No. A linear function of a linear function is still linear. To bend the line, we need a function
# that is not linear between the layers. It is called an **activation**. You have just seen `tanh`.
# The most common one is simpler, the rectified linear unit:
#
# $$\operatorname{relu}(x) = \max(x, 0)$$

# %%
pictures.relu_and_slope()

# %% [markdown]
# At exactly 0 the function has a corner, and so no slope. We choose 0 there, as PyTorch does.
#
# In lesson 2 you wrote backward rules. This time you write a whole operation. As a model, here is
# the library's `tanh`, whose slope is $1 - y^2$ where its result is $y$:
#
# {{source autograd_lib.ops.activations:Tanh.forward}}
#
# {{source autograd_lib.ops.activations:Tanh.backward}}
#
# `forward` works below the graph, on raw arrays. `x.array` holds the tensor's numbers, and `x.xp`
# is the package that they belong to: NumPy on the CPU, CuPy on a GPU. `backward` works on tensors,
# so that it can be differentiated again. `ctx` carries things from one to the other, and each call
# of the operation gets a `ctx` of its own:
#
# | in `forward` | in `backward` |
# |---|---|
# | `ctx.save_result()` | `y = ctx.saved_result` |
# | `ctx.save_for_backward(x)` | `(x,) = ctx.saved_tensors` |
#
# ### Exercise: ReLU, forward and backward
#
# - `forward(ctx, x)` returns a new *raw array* with the shape and dtype of `x`. It also saves what
#   `backward` will need. Take NumPy functions from `x.xp`, so that your code runs on a GPU too.
# - `backward(ctx, grad)` returns the gradient of `x` as a *tensor*, computed with tensor
#   operations. Where `x` is exactly 0, the gradient is 0.
#
# A comparison gives a tensor of `True` and `False`, which count as 1 and 0 in arithmetic.

# %% piece="nn-relu"

# %% [markdown]
# You now have all the parts of a real network. This is how most PyTorch models are written: layers
# in `__init__`, and the path of the data in `forward`.
#
# `model.to(device)` moves every parameter in the tree to the device. A tensor's `.to` returns a new
# tensor, but a module's `.to` changes the module itself. The inputs must be on the same device.


# %%
class TwoLayerNet(nn.Module):
    def __init__(self, inputs, hidden, outputs):
        super().__init__()
        self.hidden = nn.Linear(inputs, hidden)
        self.output = nn.Linear(hidden, outputs)

    def forward(self, x):
        return self.output(F.relu(self.hidden(x)))


model = TwoLayerNet(1, 32, 1)
model.to(device)
print(model)
count = sum(parameter.numel() for parameter in model.parameters())
print(f"{count} numbers to train, on {model.hidden.weight.device}")

# %% [markdown]
# ## 5. Sequential
#
# *Must we write a class for every model?*
#
# Many models are only a chain: each layer's output is the next layer's input. It is tempting to
# keep such a chain in a Python list. See what happens.


# %%
class Forgetful(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = [nn.Linear(1, 32), nn.ReLU(), nn.Linear(32, 1)]


list(Forgetful().parameters())

# %% [markdown]
# No parameters, and no error! A list is not a module, so nothing was registered, and this model
# would never learn. The library has two containers that do register what they hold. `nn.ModuleList`
# only holds modules. `nn.Sequential` also runs them in order. Both inherit from `ModuleRow`.
#
# ### Exercise: Sequential
#
# `ModuleRow.append(module)` registers `module` as the last child and returns the container itself
# (that is what the type `Self` means). `nn.Sequential(a, b, c)` calls it once for each layer.
#
# - `self.add_module(name, module)` registers a child. The name is its position as a string: `"0"`
#   for the first child, `"1"` for the second.
#
# `Sequential.forward(input)` passes `input` through all the children in order, and returns the last
# output.
#
# - With no children, return `input`. A module that was appended twice runs twice.
# - Children can also have other names, so do not depend on the names here.
#
# In both methods, `len(self)` is the number of children, and a `for` loop over `self` gives them in
# order.

# %% piece="nn-sequential"

# %%
model = nn.Sequential(nn.Linear(1, 32), nn.ReLU(), nn.Linear(32, 1)).to(device)
print(model)
print([name for name, _ in model.named_parameters()])

# %% [markdown]
# ## 6. A loss for numbers
#
# *How wrong is the model?*
#
# A **loss** answers with one number, and training makes that number smaller. When the model
# predicts a quantity, the usual loss is the **mean squared error** (MSE) between the predictions
# $\hat y$ and the right answers $y$, the **targets**:
#
# $$\text{MSE} = \frac{1}{n} \sum_{k=1}^{n} (\hat y_k - y_k)^2$$
#
# It hides a famous trap. A model with one output returns a column, of shape `(N, 1)`. Targets often
# have the shape `(N,)`. These predictions are perfect, but look at the differences:

# %%
predictions = torch.tensor([[1.0], [2.0], [3.0]])
targets = torch.tensor([1.0, 2.0, 3.0])
predictions - targets

# %% [markdown]
# Broadcasting compared every prediction with *every* target. Nothing crashes, and the model learns
# to predict the average. A good library tells you.
#
# Every loss works in two stages. First it computes many small losses. Then a **reduction** turns
# them into the result. You write both stages.
#
# ### Exercise: Mean squared error
#
# `squared_errors(input, target)` returns the squared difference, entry by entry.
#
# - If the two shapes are not exactly equal, call `warn_about_shapes(input, target)`. Then carry on,
#   and let them broadcast.
# - Gradients must flow to both arguments.
#
# `reduce_loss(losses, reduction)` takes a tensor of any shape.
#
# | `reduction` | result |
# |---|---|
# | `"mean"` | the mean of all the entries, as a tensor with no dimensions |
# | `"sum"` | their sum, as a tensor with no dimensions |
# | `"none"` | the losses as they are |
# | anything else | raise `ValueError` |

# %% piece="nn-mse"

# %% [markdown]
# `F.mse_loss` calls your two functions, and `nn.MSELoss` is the same thing as a module. First the
# trap, then some real training.

# %%
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print("shapes (3, 1) and (3,):", F.mse_loss(predictions, targets).item())
for warning in caught:
    print("  warning:", warning.message)
print("shapes (3,) and (3,):  ", F.mse_loss(predictions.squeeze(1), targets).item())

# %%
criterion = nn.MSELoss()
curves = {}
for name, activation in {"without ReLU": nn.Identity(), "with ReLU": nn.ReLU()}.items():
    model = nn.Sequential(nn.Linear(1, 32), activation, nn.Linear(32, 1)).to(device)
    training = viz.Training(1000, name)  # Like range(1000), with a progress bar and a loss curve.
    for _ in training:
        loss = criterion(model(xs), xs.sin())
        step(model, loss, lr=0.02)
        training.record(loss)
    curves[name] = model(xs)

pictures.fits(xs, xs.sin(), curves, "Two linear layers learn sin(x)")

# %% [markdown]
# `nn.Identity` does nothing to its input. With it, 32 hidden units can draw only a straight line.
# With your ReLU, each unit adds one corner.
#
# ## 7. From scores to probabilities
#
# *How can a network choose one of ten digits?*
#
# The possible answers are called **classes**. The network gives one score for each class. These
# scores are called **logits**, and they can be any real numbers. The **softmax** function makes
# them positive and makes them add up to 1, so that we can read them as probabilities:
#
# $$p_i = \frac{e^{x_i}}{\sum_j e^{x_j}}$$
#
# Adding a number $c$ to every logit multiplies the top and the bottom by $e^c$, and so changes
# nothing. Both rows below should give the same probabilities.

# %%
logits = torch.tensor([[1.0, 2.0, 3.0], [1001.0, 1002.0, 1003.0]])
logits.exp() / logits.exp().sum(1, keepdim=True)

# %% [markdown]
# The largest `float32` is about $e^{88}$. So $e^{1001}$ **overflows** to infinity, and infinity
# divided by infinity is `nan`, "not a number". Small values fail too: $e^{-1000}$ becomes exactly
# 0, and its logarithm is minus infinity.
#
# Two ideas solve this. First, subtract the row's largest logit $m$ from the whole row. The
# probabilities stay the same, and the largest power is now $e^0 = 1$. Second, compute the
# *logarithm* of the probability directly, and never the probability itself:
#
# $$y_i = \log p_i = (x_i - m) - \log \sum_j e^{x_j - m}$$
#
# This is **log-softmax**. The sum is at least 1, so its logarithm is safe.
#
# Now the backward rule. Every output depends on *every* logit of its row, because of the sum:
#
# $$\frac{\partial y_i}{\partial x_k} =
# \begin{cases} 1 - p_k & \text{if } i = k \\ -p_k & \text{otherwise} \end{cases}$$
#
# Let $L$ be the loss, and $g_i$ the upstream gradient of $y_i$. The chain rule adds up the paths
# through all outputs:
#
# $$\frac{\partial L}{\partial x_k} = \sum_i g_i\, \frac{\partial y_i}{\partial x_k}$$
#
# Put the first formula into the second, on paper, and simplify. The result is short, and needs no
# matrix of derivatives. To test it: with $p = (0.25, 0.75)$ and $g = (2, 0)$ you should get
# $(1.5, -1.5)$.
#
# ### Exercise: A stable log-softmax
#
# So far a "row" ran along dimension 1. In general, the caller chooses `dim`, and `x` can have any
# number of dimensions. The lines that save `dim` and $y$ for `backward` are already in the cell.
#
# - `forward` returns $y$ as a *raw array* with the shape and dtype of `logits`. It must be right
#   for huge logits, and for rows of very different size. A logit of `-inf` gives a $y$ of `-inf`.
#   Raw arrays use NumPy's words: `axis` for `dim`, and `keepdims` for `keepdim`.
# - `backward` returns the gradient of `x` as a *tensor*. Use tensor operations on `grad` and on
#   `y`, so that second derivatives work too.
#
# Do not call the library's `logsumexp`.

# %% piece="nn-log-softmax"

# %% [markdown]
# The library's `softmax` is the exponential of your log-softmax. The two rows now agree.

# %%
logits.softmax(dim=1)

# %% [markdown]
# ## 8. A loss for classes
#
# *How wrong is a list of probabilities?*
#
# The **label** of a sample is the number of its true class. Look only at the probability that the
# model gave to that class. The **cross-entropy** loss is minus its logarithm:
#
# $$\text{loss} = -\log p_{\text{label}}$$
#
# Another name for this is the **negative log-likelihood** (NLL). It is near 0 when the model is
# sure and right. It grows without limit when the model is sure and wrong.

# %%
pictures.cross_entropy_curve()

# %% [markdown]
# In a batch, each row has its own label, so we need a different column from each row. Indexing with
# *two* integer tensors does that. It reads them as pairs of (row, column):

# %%
table = torch.tensor([[10, 11, 12], [20, 21, 22]])
table[torch.tensor([1, 1, 0]), torch.tensor([0, 2, 1])]

# %% [markdown]
# ### Exercise: Cross-entropy
#
# Both functions take a tensor of shape `(N, C)`, for `N` samples and `C` classes, and `labels`, an
# integer tensor of shape `(N,)` with values from 0 to `C - 1`. Both return one loss for each
# sample, with shape `(N,)`. The library then reduces them with your `reduce_loss`.
#
# - `nll_per_sample(log_probs, labels)` gets numbers that are log-probabilities already. Use them as
#   they are. The entries of the other classes must have no effect, even if they are `-inf`.
# - `cross_entropy_per_sample(logits, labels)` gets logits. Its result must be right for huge ones
#   too: logits `[1000, 0]` with label 1 give a loss of 1000.
#
# You can use `log_softmax(tensor, dim)`, and `arange(n, device=labels.device)` for the integers
# from 0 to `n - 1`. `nll_loss` and `cross_entropy` are built on your functions, so do not call
# them.

# %% piece="nn-cross-entropy"

# %% [markdown]
# Time for real data: the handwritten digits of lesson 1, each with $8 \times 8 = 64$ pixels. We
# shuffle them and **hold out** 450. The model never trains on those, so they tell us how well it
# reads digits that it has not seen.
#
# A model that chooses a class is a **classifier**. A new one should give about $1/10$ to each
# digit, so its loss should be near $-\log(1/10) = 2.30$. Test this whenever you build one. It finds
# many bugs.

# %%
pixels, digits = datasets.digits()
torch.manual_seed(0)
order = torch.randperm(len(digits))
images = (torch.from_numpy(pixels).view(-1, 64) / 16)[order].to(device)
labels = torch.from_numpy(digits)[order].to(device)
train_images, train_labels = images[450:], labels[450:]
held_images, held_labels = images[:450], labels[:450]

criterion = nn.CrossEntropyLoss()
model = TwoLayerNet(64, 128, 10).to(device)
print(f"loss before training: {criterion(model(train_images), train_labels).item():.2f}")

# %% [markdown]
# Note that the model ends in a linear layer, with no softmax. `CrossEntropyLoss` wants the logits.
#
# ## 9. Dropout, and the two modes
#
# *What if the model only memorises its examples?*
#
# A large model can do very well on its training data and badly on new data. This is called
# **overfitting**. **Dropout** works against it. In each training step it sets a random part of a
# layer's outputs to 0, so the next layer cannot depend on any single unit.
#
# When we *use* the model, we want no randomness, so nothing is dropped. But then the next layer
# would get more signal than it did in training. To prevent this, training makes the survivors
# larger. If entries are dropped with probability $p = 0.75$, about one in four survives, and it
# becomes four times as large:
#
# | | | | | | mean |
# |---|---|---|---|---|---|
# | input | 2 | 2 | 2 | 2 | 2 |
# | survives? | no | yes | no | no | |
# | output | 0 | 8 | 0 | 0 | 2 |
#
# The row of yes and no is called the **mask**.
#
# ### Exercise: Dropout
#
# Write `drop_entries(input, p, training)`.
#
# - If `training` is false, return `input` as it is.
# - Otherwise each entry becomes 0 with probability `p`, independently of all the others. The
#   survivors are divided by $1 - p$. Each call draws a new mask.
# - `p` is from 0 to 1. At `p = 1` the result is all zeros, with no `nan`. It must still be
#   connected to `input` in the graph, and give it a gradient of zeros.
# - The result has the shape and dtype of `input`. Do not change `input`. Use tensor operations, so
#   that the gradient passes through the same mask.
#
# `rand_like(input)` gives a tensor like `input`, with uniform random numbers from 0 up to (but
# never equal to) 1.

# %% piece="nn-dropout"

# %% [markdown]
# Where does `training` come from? Every module has a **mode**. It starts in training mode.
# `model.eval()` switches the whole tree to evaluation mode, and `model.train()` switches it back.

# %%
dropout = nn.Dropout(0.5)
ones = torch.ones(10, device=device)
print("train:", dropout(ones).tolist())
print("train:", dropout(ones).tolist())
dropout.eval()
print("eval: ", dropout(ones).tolist())

# %% [markdown]
# ## 10. Batch normalisation
#
# *Good initialisation gives the signal a good size at the start. What keeps it there?*
#
# **Batch normalisation** resets the size at every step. In a batch of shape `(N, C)`, each column
# is one feature. For each column, it computes the mean $\mu$ and the **variance** $\sigma^2$, which
# is the mean squared distance from $\mu$:
#
# $$\mu = \frac{1}{N}\sum_n x_n \qquad\quad \sigma^2 = \frac{1}{N}\sum_n (x_n - \mu)^2
# \qquad\quad \hat x_n = \frac{x_n - \mu}{\sqrt{\sigma^2 + \varepsilon}}$$
#
# Each column of $\hat x$ has mean 0 and a variance of almost 1. The tiny number $\varepsilon$
# (`eps`) prevents a division by zero. The layer then multiplies by a learned `weight` and adds a
# learned `bias`. That last part is supplied.
#
# In evaluation we may have only one sample, and then there is no batch to measure. So training also
# keeps a **running mean** and a **running variance**. Each batch moves them a fraction $m$
# (`momentum`) of the way toward its own values:
#
# $$\text{running mean} \leftarrow (1 - m) \cdot \text{running mean} + m \cdot \mu$$
#
# $$\text{running variance} \leftarrow
# (1 - m) \cdot \text{running variance} + m \cdot \frac{N}{N-1}\,\sigma^2$$
#
# A small batch underestimates the variance of the whole data set. The factor $N/(N-1)$ corrects
# this, and gives the **unbiased** variance. It is used only here.
#
# For example, the column $(1, 5)$ has $\mu = 3$ and $\sigma^2 = 4$, so it becomes about $(-1, 1)$.
# With $m = 0.1$, a running mean of 0 becomes 0.3, and a running variance of 1 becomes
# $0.9 + 0.1 \cdot 2 \cdot 4 = 1.7$.
#
# ### Exercise: Batch normalisation
#
# Write `normalize_batch(input, running_mean, running_var, training, momentum, eps)`. It returns
# $\hat x$. `input` has shape `(N, C)`, and the two running tensors have shape `(C,)`.
#
# - **In training** (`N` is at least 2), use the batch's own $\mu$ and $\sigma^2$. They depend on
#   `input`, so gradients must flow through them too.
# - In training, also update both running tensors. They belong to the layer, so change them *in
#   place*, with operations such as `+=`, `*=` or `a.copy_(b)`. Do it inside `with no_grad():`, so
#   that they never become part of the graph.
# - **In evaluation**, use the running tensors in place of $\mu$ and $\sigma^2$, and do not change
#   them.
#
# Do not change `input`. Tensors have `.mean(dim)` and `.sqrt()`.

# %% piece="nn-batchnorm"

# %%
norm = nn.BatchNorm1d(2).to(device)
center, spread = torch.tensor([[8.0, -4.0], [3.0, 0.5]], device=device)
for _ in range(50):
    batch = center + spread * torch.randn(200, 2, device=device)
    normalized = norm(batch)

print("running mean:    ", [round(value, 2) for value in norm.running_mean.tolist()])
print("running variance:", [round(value, 2) for value in norm.running_var.tolist()])
pictures.before_and_after(batch, normalized)

# %% [markdown]
# The running statistics have found the true means, 8 and $-4$, and the true variances, $3^2$ and
# $0.5^2$. No gradient trained them, so they are not parameters. A tensor that belongs to a module
# but is not trained is called a **buffer**.
#
# *Does the gradient reach every layer?* On its way back, each layer multiplies it by weights and
# slopes. Our starting weights are a little small, and ReLU stops about half of the entries, so
# each layer makes it smaller. Here is one backward pass through twelve linear layers, without and
# with your batch normalisation.

# %%
torch.manual_seed(0)
flow = {}
for name, middle in {"without BatchNorm": nn.Identity, "with BatchNorm": nn.BatchNorm1d}.items():
    deep = nn.Sequential()
    for _ in range(11):
        deep.append(nn.Linear(64, 64)).append(middle(64)).append(nn.ReLU())
    deep.append(nn.Linear(64, 10)).to(device)
    criterion(deep(train_images[:64]), train_labels[:64]).backward()
    weights = [layer.weight for layer in deep if isinstance(layer, nn.Linear)]
    flow[name] = [weight.grad.abs().mean().item() for weight in weights]

pictures.gradient_flow(flow)

# %% [markdown]
# Without normalisation, the first layer's gradient is a tiny part of the last layer's, so the first
# layers hardly learn. This is called a **vanishing gradient**. With normalisation, every layer gets
# a gradient that it can learn from.
#
# ## Milestone: a line, then the digits
#
# First the smallest model there is: one weight and one bias. It sees eleven points of $y = 2x + 1$.

# %%
torch.manual_seed(0)
points = torch.arange(11, device=device).float().view(-1, 1)
line = nn.Linear(1, 1).to(device)
training = viz.Training(1000, "the line")
for _ in training:
    loss = F.mse_loss(line(points), 2 * points + 1)
    step(line, loss, lr=0.02)
    training.record(loss)

print(f"y = {line.weight.item():.3f} x + {line.bias.item():.3f}")
assert abs(line.weight.item() - 2) < 0.01 and abs(line.bias.item() - 1) < 0.01

# %% [markdown]
# Now the model from the top of the lesson. Each step trains on 64 images. One pass through all the
# training images is an **epoch**.
#
# Look at the two modes. `model.eval()` changes what Dropout and BatchNorm do. `no_grad()` stops the
# recording of the graph. They are different things, and to measure a model you want both.


# %%
def make_classifier():
    return nn.Sequential(
        nn.Linear(64, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Dropout(0.2), nn.Linear(128, 10)
    ).to(device)


def accuracy(model, images, labels):
    model.eval()
    with torch.no_grad():
        return (model(images).argmax(1) == labels).float().mean().item()


torch.manual_seed(0)
model = make_classifier()
scores = {"training images": [], "held-out images": []}
training = viz.Training(15, "epochs")
for _ in training:
    model.train()
    order = torch.randperm(len(train_labels), device=device)
    for start in range(0, len(order) - 63, 64):  # Full batches only.
        chosen = order[start : start + 64]
        loss = criterion(model(train_images[chosen]), train_labels[chosen])
        step(model, loss, lr=0.2)
        training.record(loss)
    scores["training images"].append(accuracy(model, train_images, train_labels))
    scores["held-out images"].append(accuracy(model, held_images, held_labels))

pictures.accuracies(scores)

# %%
held_out = accuracy(model, held_images, held_labels)
print(f"{held_out:.1%} of {len(held_labels)} held-out digits are read correctly")
assert held_out > 0.95

pictures.least_sure(held_images, held_labels, model(held_images).softmax(1))

# %% [markdown]
# The layers, their starting values, the loss and the search for parameters were all yours.
#
# ### Keeping what it learned
#
# `state_dict()` returns a dictionary of all the parameters *and* buffers, by name. That is
# everything the model has learned. Each name starts with a position in the `Sequential`. The
# buffer `num_batches_tracked` only counts the batches that BatchNorm has seen in training.

# %%
state = model.state_dict()
for name, value in state.items():
    print(f"{name:22} {tuple(value.shape)}")

# %% [markdown]
# `load_state_dict` copies those numbers into another model of the same design. If the design is
# different, it tells you what does not fit.

# %%
twin = make_classifier()
print(f"a new model:   {accuracy(twin, held_images, held_labels):.1%}")
twin.load_state_dict(state)
print(f"after loading: {accuracy(twin, held_images, held_labels):.1%}")

try:
    nn.Sequential(nn.Linear(64, 128)).to(device).load_state_dict(state)
except RuntimeError as error:
    print(error)

# %% [markdown]
# The dictionary shares its memory with the model, so it changes when training goes on. To keep a
# moment of training, `clone()` each tensor.
#
# ## Written question (10 points)
#
# A friend trains the classifier above, and then measures it on the held-out images. They use
# `no_grad()`, but they forget `model.eval()`. They notice three things:
#
# 1. The same batch gives different logits each time.
# 2. They remove the Dropout layer, and that stops. But the logits of one image still depend on
#    which other images are in its batch.
# 3. After these measurements, `state_dict()` has changed, although they never called `backward`.
#
# Explain each one: name the layer, and say what it does. Why did `no_grad()` not help? And why does
# the third make their later held-out scores less trustworthy? Write five to eight sentences.

# %% [markdown] question="nn-written" points=10
# (1) In training mode, Dropout draws a new random mask on every call, so different hidden units are
# set to 0 each time. (2) In training mode, BatchNorm1d normalises each feature with the mean and
# variance of the current batch, and every image in the batch contributes to those. (3) Every
# forward pass in training mode also moves BatchNorm1d's running mean and running variance (and
# counts the batch). These are buffers: they are in the `state_dict`, and the forward pass changes
# them, with no gradient. `no_grad()` only stops the graph from being recorded; it does not change
# any module's `training` flag, which is what these layers look at. The running statistics now
# contain information from the held-out images, so the model has partly been fitted to them and they
# are no longer unseen.
#
# **Rubric**
#
# - 2 points: Dropout draws a new mask on each call in training mode.
# - 2 points: BatchNorm uses the statistics of the current batch, which link the images.
# - 2 points: the running statistics are buffers, updated by the forward pass and not by a gradient.
# - 2 points: `no_grad()` controls the graph and `eval()` controls the layers' behaviour.
# - 2 points: held-out data has leaked into the model's state.

# %% [markdown]
# ## What PyTorch does differently
#
# Your models use PyTorch's names, defaults and `state_dict` keys. The differences are inside.
#
# - **Fewer, larger operations.** Your batch normalisation is about eight nodes in the graph.
#   PyTorch's is one, with a backward rule written by hand in C++ or CUDA. That saves time and
#   memory.
# - **Softmax has its own operation** in PyTorch. Here it is the exponential of your log-softmax.
# - **More hooks.** In both libraries, calling a module can run extra functions before and after
#   `forward`. So always write `model(x)`, and never `model.forward(x)`. PyTorch also has hooks
#   for saving and loading, and hooks for all modules at once.
# - **Initialisation.** PyTorch's source calls it `kaiming_uniform_(weight, a=math.sqrt(5))`, which
#   gives exactly your bound. Its random numbers are not ours, so the same seed gives other weights.
#
# One thing in this lesson was still written by hand: the update in `step`. In lesson 4 you replace
# it with optimizers, which find much better steps.
