# %% [markdown]
# # Lesson 3: Layers, losses and models
#
# In lesson 2 you created each tensor of a model, updated each one, and cleared each gradient by
# name. That works for two tensors. It does not work for two hundred.
#
# In this lesson you build `nn`, the part of the library that holds a model together. Then you
# repair a model that does not learn. At the end you write a neural network from an empty cell, and
# it reads more than 95% of unseen handwritten digits correctly.
#
# **You need** broadcasting and `@` from lesson 1, and the chain rule and backward rules from
# lesson 2. You also need Python's classes (`__init__`, `self`, inheritance), and the rule
# $\log(ab) = \log a + \log b$.
#
# Plan for up to four hours; a good place to stop is marked halfway. After a restart, run the first
# two code cells, and go on from any section or exercise.
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. Make a new tensor with `device=x.device`, or with `zeros_like(x)` or `rand_like(x)`.
# On raw arrays, write `x.xp` in place of `np`.

# %% setup=true

# %%
import math
import warnings

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import viz
from graders.pictures import nn as pictures
from graders.pictures.nn import step

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
train_set, held_out_set = pictures.split_digits(device)
device

# %% [markdown]
# Here is the network that you will write. Each dot is a number, and each line is a weight that
# training will choose. Only some of the dots are drawn.

# %%
pictures.network(train_set)

# %% [markdown]
# ## 1. Modules and parameters
#
# *How can a model know which tensors it must train?*
#
# A **parameter** is a tensor that training changes. `nn.Parameter(tensor)` marks a tensor as one,
# and turns on `requires_grad`. A **module** is an object that owns parameters and computes
# something with them. A module that is one step of a larger model is also called a **layer**.
#
# A module could keep a list of its parameters by hand:


# %%
class ByHand:
    def __init__(self):
        self.slope = nn.Parameter(torch.tensor(2.0))
        self.to_train = [self.slope]


by_hand = ByHand()
by_hand.slope = nn.Parameter(torch.tensor(5.0))
print("the model uses:  ", by_hand.slope.item())
print("training changes:", by_hand.to_train[0].item())

# %% [markdown]
# One assignment later, the list is wrong, and no error tells us. It would be better if the object
# noticed each assignment by itself.
#
# Python allows that. It turns `thing.size = 3` into the call `thing.__setattr__("size", 3)`, and a
# class can have its own `__setattr__`:


# %%
class Watcher:
    def __setattr__(self, name, value):
        print(f"assigning {value!r} to {name!r}")
        object.__setattr__(self, name, value)  # Python's usual way to store an attribute.


thing = Watcher()
thing.size = 3
thing.size

# %% [markdown]
# **Predict.** What would happen if the method's last line were `setattr(self, name, value)`?
#
# <details><summary>Answer</summary>
#
# That is an assignment too, so it calls `__setattr__` again, and again, until Python stops with a
# `RecursionError`. `object.__setattr__` stores the value without calling our method.
#
# </details><br>
#
# `nn.Module` watches its assignments in this way. It records a parameter in a dictionary called
# `_parameters`. It records another module, a **child**, in a dictionary called `_modules`. We say
# that these are **registered**. For a new module `net`:
#
# | after | `net._parameters` | `net._modules` |
# |---|---|---|
# | `net.w = p`, a parameter | `{"w": p}` | `{}` |
# | `net.head = m`, a module | `{"w": p}` | `{"head": m}` |
# | `net.size = 3` | `{"w": p}` | `{"head": m}` |
# | `net.w = None` | `{"w": None}` | `{"head": m}` |
#
# `None` keeps the place of a part that the module leaves out.
#
# ### Exercise: Register on assignment
#
# Write `assign(module, name, value)`. The library's `__setattr__` calls it for `module.name =
# value`. Both dictionaries exist already. (Read the type `Registry` in the cell as `nn.Module`.)
# What happens depends on the value, and on what the name is now:
#
# | `value` is | `name` is not registered | `name` is in `_parameters` | `name` is in `_modules` |
# |---|---|---|---|
# | an `nn.Parameter` | add to `_parameters` | replace the entry | move to `_parameters` |
# | an `nn.Module` | add to `_modules` | raise `TypeError` | replace the entry |
# | `None` | register nothing | replace the entry | replace the entry |
# | anything else | register nothing | raise `TypeError` | raise `TypeError` |
#
# - Ask for the value's type with `isinstance`, so that subclasses count too. A plain tensor is
#   "anything else", even if it needs a gradient. So is a list of modules.
# - An entry that is replaced keeps its place in the dictionary's order. A name whose entry is
#   `None` is still registered.
# - Unless you raise, also store the value as an attribute, so that `module.name` gives it. Do it
#   as `Watcher` does.
# - When you raise `TypeError`, change nothing. The error is there for a common slip:
#   `self.w = self.w * 2` would put a plain tensor in the place of a parameter.
#
# If you are stuck here or later, run `graders.hint("nn-register")` in a new cell, with the name
# that stands in the first line of the answer cell. Each call shows one more hint.

# %% piece="nn-register"

# %% [markdown]
# Every module in the library depends on your function from here on. To write a module, inherit from
# `nn.Module`. Create its parts in `__init__`, and do the computation in `forward`. Calling the
# module, as in `self.inner(x)`, runs its `forward`.


# %%
class Line(nn.Module):
    def __init__(self):
        super().__init__()  # Always first: it makes the module's dictionaries.
        self.slope = nn.Parameter(torch.tensor(2.0))
        self.offset = nn.Parameter(torch.tensor(1.0))

    def forward(self, x):
        return self.slope * x + self.offset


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
bend(torch.tensor([0.0, 1.0, 2.0]))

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
# - Return the parameters themselves, not copies, whether they need a gradient or not. A parameter
#   or a child that has two paths is listed for each path.
#
# `drop_repeats(pairs)` takes a list of `(name, item)` pairs. It returns a new list, in the same
# order, that keeps only the first pair of each item.
#
# - An item can be any object; the type `Item` in the cell means only that.
# - A repeat is the *same object* again. Two objects with equal values are not repeats. Remember
#   that `==` on tensors compares values; Python's `is` and `id(item)` tell you about the object.
#
# `named_parameters()` and `parameters()` are built on these two functions, so do not call them.

# %% piece="nn-parameters"

# %% [markdown]
# Now every module can list its parameters. Watch the list become shorter when two layers share one.

# %%
net = nn.Module()
net.left, net.right = nn.Module(), nn.Module()
net.left.w, net.right.w = nn.Parameter(torch.ones(2)), nn.Parameter(torch.ones(2))
print([name for name, _ in net.named_parameters()])
net.right.w = net.left.w
print([name for name, _ in net.named_parameters()])

# %% [markdown]
# With that list, one training step fits every model, whatever is inside it. The second code cell
# imported this function, and we use it for the rest of the lesson:
#
# {{source graders.pictures.nn:step}}
#
# `lr` is the learning rate, the size of the step. It is a **hyperparameter**: a number that you
# choose, and that training does not change. The number of layers is another.
#
# ## 2. The linear layer
#
# *What is the simplest way to turn 64 numbers into 10?*
#
# Let each output be a weighted sum of all the inputs, plus a constant called the **bias**. With the
# inputs $(1, 2, 3)$, the weights $(1, 0, -1)$ and the bias 10, the output is $1 + 0 - 3 + 10 = 8$.
#
# What computes one such output is called a **neuron**, or a unit. A layer has several, and they all
# see the same inputs, which are also called its **features**:
#
# $$y_j = \sum_i W_{ji}\, x_i + b_j$$
#
# Row $j$ of the matrix $W$ holds the weights of neuron $j$, so $W$ has the shape `(out, in)`. Here
# is a layer with three features and two neurons, worked out one neuron at a time.

# %%
weight = torch.tensor([[1.0, 0.0, -1.0], [0.5, 0.5, 0.5]])
bias = torch.tensor([10.0, 20.0])
x = torch.tensor([1.0, 2.0, 3.0])

for j in range(2):
    print(f"neuron {j}:", (weight[j].dot(x) + bias[j]).item())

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
weight = torch.tensor([[1.0, 0.0, -1.0], [0.5, 0.5, 0.5]])
batch = torch.tensor([[1.0, 2.0, 3.0], [2.0, 4.0, 6.0], [0.0, 0.0, 0.0]])
F.linear(batch, weight, torch.tensor([10.0, 20.0]))

# %% [markdown]
# ## 3. Where the weights start
#
# *Why not start with all weights equal?*
#
# Let us try it. This network has a **hidden layer** of four neurons between its input and its
# output. Each hidden neuron passes through `tanh`, a smooth S-shaped function. We train the network
# twice to follow a wave, and draw the input weight of each hidden neuron.
#
# **Predict** before you run it: if the four weights start equal, how soon do they move apart?


# %%
def weights_over_time(start):
    xs = torch.arange(-30, 31, device=device).view(-1, 1) / 10
    net = nn.Module()
    net.first = nn.Parameter(start(4, 1, device=device))
    net.second = nn.Parameter(start(1, 4, device=device))
    history = []
    for _ in range(200):
        history.append(net.first.view(-1).tolist())
        ys = F.linear(F.linear(xs, net.first).tanh(), net.second)
        loss = (ys - xs.sin()).pow(2).mean()
        step(net, loss, lr=0.1)
    return history, loss.item()


torch.manual_seed(0)
pictures.hidden_units(
    {"Equal start": weights_over_time(torch.ones), "Random start": weights_over_time(torch.randn)}
)

# %% [markdown]
# Never. On the left, the four lines lie on top of each other. Equal neurons compute the same
# output, so they get the same gradient, so they stay equal. We paid for four neurons and got one.
# This is called **symmetry**, and random starting values break it.
#
# *How large should the random values be?* Add up 100 random terms that are each $+1$ or $-1$. Most
# of them cancel, so the sum is not near 100. Its typical size is 10. In general, a sum of $n$
# independent random terms around 0 is about $\sqrt{n}$ times as large as one term.
#
# A neuron computes such a sum. Its number of inputs, $n$, is called its **fan-in**. So the weights
# must shrink like $1/\sqrt{n}$.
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
# ### Exercise: Initialisation
#
# `fans(shape)` returns the two integers `(fan_in, fan_out)` for a weight of shape `(out, in)`. The
# **fan-out** is the number of outputs that one input reaches. So `fans((3, 5))` is `(5, 3)`.
#
# - Layers for images have more sizes after these two, which the cell calls a *kernel*. Multiply
#   both counts by all of them: `fans((3, 5, 2, 4))` is `(40, 24)`.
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
# No. If one layer computes $2x + 1$ and the next $3h - 2$, together they compute $6x + 1$: a
# straight line again. To bend the line, we need a function between the layers that is not linear.
# It is called a **nonlinearity**, or an **activation**. You have just seen `tanh`. The most common
# one is simpler, the rectified linear unit:
#
# $$\operatorname{relu}(x) = \max(x, 0)$$

# %%
pictures.relu_and_slope()

# %% [markdown]
# Look at the left half of the slope. A neuron whose sum is negative for *every* sample gives only
# zeros, and gets no gradient that could change that. It is called a **dead** neuron.
#
# At exactly 0 the function has a corner, and so no slope. We choose 0 there, as PyTorch does.
#
# You write the whole operation, forward and backward. As an example to follow, here is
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
# - `forward(ctx, x)` returns a new *raw array* with the shape and dtype of `x`, which may be a
#   single number. It also saves what `backward` will need. Take NumPy functions from `x.xp`, so
#   that your code runs on a GPU too.
# - `backward(ctx, grad)` returns the gradient of `x` as a *tensor*, computed with tensor
#   operations. Where `x` is exactly 0, the gradient is 0.
#
# A comparison gives a tensor of `True` and `False`, which count as 1 and 0 in arithmetic.

# %% piece="nn-relu"

# %% [markdown]
# You now have all the parts of a real network. Linear layers with a nonlinearity between them are
# called a **multilayer perceptron**, or **MLP**. Here is the smallest one, written as most PyTorch
# models are: layers in `__init__`, and the path of the data in `forward`.
#
# `model.to(device)` moves every parameter in the tree to the device. A tensor's `.to` returns a new
# tensor, but a module's `.to` changes the module itself. The inputs must be on the same device.
#
# **Predict** how many numbers this model trains.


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
# keep such a chain in a Python list. See what happens. (`nn.ReLU()` is your ReLU as a module.)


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
# A container must run its children in the right way, because calling a module does more than run
# its `forward`. It also runs the module's **hooks**: functions that other code has attached to it.
# Hooks are how you look inside a model without changing its code, and tools that measure or debug a
# model depend on them.

# %%
layer = nn.Tanh()
layer.register_forward_hook(lambda module, inputs, output: print("  the hook saw", output.tolist()))
print("layer(x):")
output = layer(torch.zeros(2))
print("layer.forward(x):")
output = layer.forward(torch.zeros(2))

# %% [markdown]
# The second call gives the same result, but skips the hook, and nothing tells you. So always call a
# module as `layer(x)`.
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
# - Each child's hooks must run.
# - Children can also have other names, so do not depend on the names here.
#
# In both methods, `len(self)` is the number of children, and a `for` loop over `self` gives them in
# order.

# %% piece="nn-sequential"

# %% [markdown]
# With a hook on each child, we can watch a batch go through your container.

# %%
model = nn.Sequential(nn.Linear(1, 32), nn.ReLU(), nn.Linear(32, 1))
print([name for name, _ in model.named_parameters()])
for layer in model:
    layer.register_forward_hook(lambda module, inputs, output: print(tuple(output.shape), module))
output = model(torch.zeros(5, 1))

# %% [markdown]
# ## 6. A loss for numbers
#
# *How wrong is the model?*
#
# A **loss** answers with one number, and training makes that number smaller. Say that a model
# predicts $(2, 5)$, and the right answers, the **targets**, are $(3, 2)$. The errors are $-1$ and
# 3, their squares are 1 and 9, and the mean of those is 5. This is the **mean squared error**
# (MSE), the usual loss when predictions $\hat y$ and targets $y$ are quantities:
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
# - Gradients must flow to both arguments, through both functions.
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
# `F.mse_loss` calls your two functions, and `nn.MSELoss` is the same thing as a module. First,
# the trap.

# %%
predictions, targets = torch.tensor([[1.0], [2.0], [3.0]]), torch.tensor([1.0, 2.0, 3.0])
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print("shapes (3, 1) and (3,):", F.mse_loss(predictions, targets).item())
for warning in caught:
    print("  warning:", warning.message)
print("shapes (3,) and (3,):  ", F.mse_loss(predictions.squeeze(1), targets).item())

# %% [markdown]
# Now some real training. The smallest model there is has one weight and one bias. It sees eleven
# points of $y = 2x + 1$.

# %%
torch.manual_seed(0)
points = torch.arange(11, device=device).float().view(-1, 1)
line = nn.Linear(1, 1).to(device)
for _ in range(1000):
    step(line, F.mse_loss(line(points), 2 * points + 1), lr=0.02)

print(f"y = {line.weight.item():.3f} x + {line.bias.item():.3f}")

# %% [markdown]
# A wave needs more than a line. Here are two models with 32 hidden neurons, one of them with no
# nonlinearity.

# %%
torch.manual_seed(0)
xs = torch.arange(-30, 31, device=device).view(-1, 1) / 10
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
# `nn.Identity` does nothing to its input. With it, 32 hidden neurons can draw only a straight line.
# With your ReLU, each neuron can add one corner.
#
# ---
#
# **Halfway: a good place to stop.** Your library can build a network and fit it to numbers. The
# second half teaches it to choose between classes. When you come back, run the first two code
# cells, and go on from section 7.
#
# ---

# %% [markdown]
# ## 7. From scores to probabilities
#
# *How can a network choose one of ten digits?*
#
# The possible answers are called **classes**. The network gives one score for each class. These
# scores are called **logits**, and they can be any real numbers. We would like to read them as
# probabilities, which are positive and add up to 1. Two steps do that:
#
# | | class 0 | class 1 | class 2 | sum |
# |---|---|---|---|---|
# | logit $x$ | 1 | 2 | 3 | |
# | make it positive: $e^x$ | 2.72 | 7.39 | 20.09 | 30.19 |
# | divide by the sum: $p$ | 0.090 | 0.245 | 0.665 | 1 |
#
# This is the **softmax** function:
#
# $$p_i = \frac{e^{x_i}}{\sum_j e^{x_j}}$$
#
# Adding a number $c$ to every logit multiplies the top and the bottom by $e^c$, and so changes
# nothing. **Predict** the two rows that this cell shows.

# %%
logits = torch.tensor([[1.0, 2.0, 3.0], [1001.0, 1002.0, 1003.0]])
logits.exp() / logits.exp().sum(1, keepdim=True)

# %% [markdown]
# On paper they are equal, but not in a computer.
#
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
# Now the backward rule. Take two classes with $p = (0.25, 0.75)$, and raise the first logit by a
# tiny step $h$. The sum grows by the fraction $0.25h$, because that logit's term is a quarter of
# it. So the sum's logarithm grows by $0.25h$, and *both* outputs fall by that much. The first
# output also rises by $h$, since it has the logit itself in it. The two slopes are $1 - 0.25$ and
# $-0.25$.
#
# In general, every output depends on every logit of its row:
#
# $$\frac{\partial y_i}{\partial x_k} =
# \begin{cases} 1 - p_k & \text{if } i = k \\ -p_k & \text{otherwise} \end{cases}$$
#
# This table of slopes is the operation's **Jacobian**.
#
# Let $L$ be the loss, and $g_i$ the upstream gradient of $y_i$. The chain rule adds up the paths
# through all outputs:
#
# $$\frac{\partial L}{\partial x_k} = \sum_i g_i\, \frac{\partial y_i}{\partial x_k}$$
#
# Put the first formula into the second, on paper, and simplify. The result is short, and needs no
# Jacobian in memory. To test it: with $p = (0.25, 0.75)$ and $g = (2, 0)$ you should get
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
#   `y`, so that second derivatives and huge logits work too.
#
# Do not call the library's `logsumexp`.

# %% piece="nn-log-softmax"

# %% [markdown]
# The library's `softmax` is the exponential of your log-softmax. The two rows now agree.

# %%
torch.tensor([[1.0, 2.0, 3.0], [1001.0, 1002.0, 1003.0]]).softmax(dim=1)

# %% [markdown]
# ## 8. A loss for classes
#
# *How wrong is a list of probabilities?*
#
# The **label** of a sample is the number of its true class. Here are two models and three samples.
# The table shows the probability that each model gave to each sample's label.
#
# | | sample 1 | sample 2 | sample 3 | product |
# |---|---|---|---|---|
# | model A | 0.8 | 0.5 | 0.5 | 0.2 |
# | model B | 1.0 | 0.9 | 0.01 | 0.009 |
#
# If the samples are independent, the product is the probability that the model gives to *all* the
# labels together. It is called the **likelihood**. Model A finds the truth more than 20 times as
# likely as model B does, so we prefer A. To choose the parameters that make the likelihood largest
# is called **maximum likelihood**.
#
# Three steps turn this idea into a loss:
#
# 1. A product of a thousand probabilities is too small for a `float32`. So take its logarithm,
#    which turns the product into a sum. A larger number has a larger logarithm, so the best model
#    stays the best.
# 2. Training makes a loss *smaller*. So put a minus in front.
# 3. Divide by the number of samples $N$, so that the size of a batch does not matter.
#
# $$\text{loss} = -\frac{1}{N} \log \prod_{n=1}^{N} p_{n,\,\text{label}}
# = \frac{1}{N} \sum_{n=1}^{N} -\log p_{n,\,\text{label}}$$
#
# This is the **negative log-likelihood** (NLL), or **cross-entropy**. It is 0.54 for model A, and
# 1.57 for model B. Each sample adds its own term, $-\log p_{\text{label}}$. That is near 0 when the
# model is sure and right. It grows without limit when the model is sure and wrong.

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
# *Which way does this loss push the logits?* Let us ask your engine. The logits $(1, 2, 3)$ have
# the probabilities $(0.090, 0.245, 0.665)$. Say that the label is 1.
#
# **Predict** the sign of each logit's gradient. Remember that a step goes *against* the gradient.

# %%
logits = torch.tensor([[1.0, 2.0, 3.0]], requires_grad=True)
F.cross_entropy(logits, torch.tensor([1])).backward()
print("probabilities:", [round(p, 3) for p in logits.softmax(1)[0].tolist()])
print("gradient:     ", [round(g, 3) for g in logits.grad[0].tolist()])

# %% [markdown]
# The gradient is the probabilities themselves, with 1 subtracted at the label. To see why, put the
# softmax into the loss of one sample:
#
# $$L = -\log \frac{e^{x_\text{label}}}{\sum_j e^{x_j}} = \log \sum_j e^{x_j} - x_\text{label}$$
#
# By the chain rule, the slope of the first term in $x_k$ is $e^{x_k} / \sum_j e^{x_j}$, which is
# $p_k$. The slope of $x_\text{label}$ is 1 if $k$ is the label, and 0 otherwise. A row with a
# single 1 at the label, here $(0, 1, 0)$, is called **one-hot**. So
#
# $$\frac{\partial L}{\partial x} = p - \text{one\_hot}(\text{label})$$
#
# This is the prediction minus the truth. A step raises the true class's logit, and lowers each
# other logit in proportion to the probability that it took. A model that is sure and wrong has a
# huge loss, but its gradient still lies between $-1$ and 1. In a batch, the mean divides it by $N$.
#
# Time for real data: the handwritten digits of lesson 1, as rows of $8 \times 8 = 64$ pixels from 0
# to 1. The second code cell shuffled them, and **held out** 450. No model trains on those, so they
# tell us how well it reads digits that it has not seen.
#
# A model that chooses a class is a **classifier**. A new one should give about $1/10$ to each
# digit, so its loss should be near $-\log(1/10) = 2.30$. Test this whenever you build one. It finds
# many bugs.

# %%
torch.manual_seed(0)
images, labels = train_set
model = nn.Linear(64, 10).to(device)
print(f"loss before training: {F.cross_entropy(model(images), labels).item():.2f}")

# %% [markdown]
# `F.cross_entropy`, and its module `nn.CrossEntropyLoss`, take logits. The softmax is inside them.
#
# ## 9. Dropout, and the two modes
#
# *What if the model only memorises its examples?*
#
# A large model can do very well on its training data and badly on new data. This is called
# **overfitting**, and a method that works against it is called **regularization**. **Dropout** is
# one. In each training step it sets a random part of a layer's outputs to 0, so the next layer
# cannot depend on any single neuron.
#
# Using a trained model is called **inference**. There we want no randomness, so nothing is dropped.
# But then the next layer would get more signal than it did in training. To prevent this, training
# makes the survivors larger. If entries are dropped with probability $p = 0.75$, about one in four
# survives, and it becomes four times as large:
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
# - If `training` is false, return `input` as it is, whatever `p` is.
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
# `model.training` is `True` in training mode, and `model.train(False)` means `model.eval()`.
#
# Do not confuse this with `no_grad()`, which stops the recording of the graph. For inference you
# want both.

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
# is one feature. Take the column $(1, 5)$. Subtract its mean, $\mu = 3$, to get $(-2, 2)$. The mean
# of their squares is the **variance**, $\sigma^2 = 4$. Divide by its square root, and the column
# becomes $(-1, 1)$. For any column:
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
# With our column $(1, 5)$ and $m = 0.1$, a running mean of 0 becomes 0.3, and a running variance of
# 1 becomes $0.9 + 0.1 \cdot 2 \cdot 4 = 1.7$.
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
#   them. `N` can be 1, and the gradient must still reach `input`.
#
# Do not change `input`. Tensors have `.mean(dim)` and `.sqrt()`.

# %% piece="nn-batchnorm"

# %% [markdown]
# `nn.BatchNorm1d(features)` is the layer that calls your function. Here it sees 50 batches with
# two features.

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
images, labels = train_set
flow = {}
for name, middle in {"without BatchNorm": nn.Identity, "with BatchNorm": nn.BatchNorm1d}.items():
    deep = nn.Sequential()
    for _ in range(11):
        deep.append(nn.Linear(64, 64)).append(middle(64)).append(nn.ReLU())
    deep.append(nn.Linear(64, 10)).to(device)
    F.cross_entropy(deep(images[:64]), labels[:64]).backward()
    weights = [layer.weight for layer in deep if isinstance(layer, nn.Linear)]
    flow[name] = [weight.grad.abs().mean().item() for weight in weights]

pictures.gradient_flow(flow)

# %% [markdown]
# Without normalisation, the first layer's gradient is a tiny part of the last layer's, so the first
# layers hardly learn. This is called a **vanishing gradient**. With normalisation, every layer gets
# a gradient that it can learn from.
#
# ## 11. A model that does not learn
#
# *The code runs, and there is no error. Why is the result so bad?*
#
# Most bugs in a neural network raise no error. You find them by knowing what a healthy run looks
# like:
#
# 1. Most neurons of every layer get a gradient.
# 2. The loss starts near that of guessing, and falls toward 0.
# 3. In inference, the same image always gets the same answer.
#
# A friend wrote the model below. They chose a start that suits ReLU, **He initialisation**, whose
# bound is about 2.4 times ours. `pictures.examine` trains the model with `F.cross_entropy`,
# and shows these three things.


# %%
class DigitReader(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(64, 48)
        self.second = nn.Linear(48, 32)
        self.last = nn.Linear(32, 10)
        self.dropout = nn.Dropout(0.2)
        with torch.no_grad():
            for layer in (self.first, self.second, self.last):
                bound = math.sqrt(6 / layer.in_features)
                layer.weight.copy_(bound * (torch.rand_like(layer.weight) - 1))

    def forward(self, images):
        hidden = self.first(images).relu()
        hidden = self.dropout(self.second(hidden).relu())
        return self.last(hidden).softmax(1)

    def predict(self, images):
        with torch.no_grad():
            return self(images).argmax(1)


torch.manual_seed(0)
pictures.examine(DigitReader().to(device), train_set, held_out_set)

# %% [markdown]
# ### Exercise: Repair a digit reader
#
# The model has **three** bugs, and one bug can hide another. Copy the class into the answer cell.
# Mend one bug, run the answer cell, and then run the cell below the check to see the next symptom.
# Each bug that you mend earns its points. The mended model must keep these promises:
#
# - It has the same three linear layers, ReLUs and dropout as before.
# - Its weights start as random numbers around 0, of a size like $1/\sqrt{\text{fan-in}}$. In each
#   layer of a new model, more than half of the neurons get a gradient.
# - `model(images)` takes a batch of shape `(N, 64)`. It gives the `(N, 10)` scores that
#   `F.cross_entropy` expects.
# - `model.predict(images)` is for inference. It gives the digit with the largest score for each
#   image, and the same one each time. It may be called in either mode, and leaves the mode as it
#   was.

# %% piece="nn-repair"

# %% [markdown]
# When all three are mended, the loss falls below 0.3, more than 90% of the held-out digits are read
# correctly, and no answer changes.

# %%
torch.manual_seed(0)
pictures.examine(DigitReader().to(device), train_set, held_out_set)

# %% [markdown]
# ## Milestone: your own network reads the digits
#
# *Can you write a model from an empty cell?*
#
# You have written every part. Now put them together, as one class that can make an MLP of any
# depth.
#
# ### Exercise: A multilayer perceptron
#
# Write the module `MLP(sizes, dropout=0.0, batch_norm=False)`. `sizes` is a list: the number of
# inputs, then the number of neurons in each hidden layer, then the number of outputs.
#
# - Each hidden layer has these steps, in this order: a linear layer; batch normalisation, if
#   `batch_norm` is true; ReLU; dropout with the probability `dropout`.
# - The output layer is only a linear layer, so the model returns logits.
# - Every linear layer has a bias, and starts as in section 3. No two layers share parameters.
# - `model(x)` first flattens each sample into one row. So `x` can have the shape `(N, 64)`,
#   `(N, 8, 8)` or `(N, 1, 8, 8)`. The result has the shape `(N, sizes[-1])`.
# - `parameters()`, `to()` and `eval()` must reach every layer.
# - Raise `ValueError` if `sizes` has fewer than two numbers. Do not change the list.
#
# | model | its steps | numbers to train |
# |---|---|---|
# | `MLP([4, 3])` | linear 4 → 3 | 15 |
# | `MLP([4, 8, 3])` | linear 4 → 8, ReLU, linear 8 → 3 | 67 |
# | `MLP([4, 8, 3], 0.2, True)` | linear 4 → 8, batch norm, ReLU, dropout, linear 8 → 3 | 83 |
#
# You may use any layer of `nn`, such as `nn.Linear(inputs, outputs)`, `nn.BatchNorm1d(features)`,
# `nn.ReLU()` and `nn.Dropout(p)`. The names and the design are yours. The check looks only at what
# the model does, and compares the gradient of each parameter with finite differences.

# %% piece="nn-mlp"

# %% [markdown]
# Now train it. Each step uses 64 images, and one pass through all the training images is an
# **epoch**. The loop is supplied here, and you write your own in lesson 5.

# %%
torch.manual_seed(0)
model = MLP([64, 128, 64, 10], dropout=0.2, batch_norm=True).to(device)
pictures.train_and_draw(model, train_set, held_out_set, epochs=15, lr=0.2)

# %%
images, labels = held_out_set
score = pictures.accuracy(model, held_out_set)
print(f"{score:.1%} of {len(labels)} held-out digits are read correctly")
assert score > 0.95

pictures.least_sure(images, labels, model(images).softmax(1))

# %% [markdown]
# The model, its layers, their starting values and the loss were all yours.
#
# **Try it.** `sizes`, `dropout`, `batch_norm`, `epochs` and `lr` are all hyperparameters. In a new
# cell, train some other models. How good is `MLP([64, 10])`, with no hidden layer? How few hidden
# neurons can still pass 95%? Does a model with eight hidden layers learn without batch
# normalisation?
#
# ### Keeping what it learned
#
# `state_dict()` returns a dictionary of all the parameters *and* buffers, by their full names. That
# is everything the model has learned. The buffer `num_batches_tracked` only counts the batches that
# BatchNorm has seen in training.

# %%
state = model.state_dict()
for name, value in state.items():
    print(f"{name:30} {tuple(value.shape)}")

# %% [markdown]
# `load_state_dict` copies those numbers into another model of the same design. If the design is
# different, it tells you what does not fit.

# %%
twin = MLP([64, 128, 64, 10], dropout=0.2, batch_norm=True).to(device)
print(f"a new model:   {pictures.accuracy(twin, held_out_set):.1%}")
twin.load_state_dict(state)
print(f"after loading: {pictures.accuracy(twin, held_out_set):.1%}")

try:
    MLP([64, 100, 64, 10], batch_norm=True).to(device).load_state_dict(state)
except RuntimeError as error:
    print(*str(error).splitlines()[:2], sep="\n")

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
# 2. They set `dropout` to 0, and that stops. But the logits of one image still depend on
#    which other images are in its batch.
# 3. After these measurements, `state_dict()` has changed, although they never called `backward`.
#
# Explain each one: name the layer, and say what it does. Why did `no_grad()` not help? And why does
# the third make their later held-out scores less trustworthy? Write five to eight sentences.

# %% [markdown] question="nn-written" points=10
# (1) In training mode, Dropout draws a new random mask on every call, so different neurons are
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
# ## What you built
#
# - A **module** registers its parameters and children as they are assigned, so a model is a tree
#   that the library can search. Call it as `model(x)`, so that its hooks run.
# - An **MLP** is linear layers with a **nonlinearity** between them. Its weights start random,
#   around 0, and of size $1/\sqrt{\text{fan-in}}$.
# - **Cross-entropy** is maximum likelihood, written as a loss. It takes logits, and its gradient is
#   $p - \text{one\_hot}$.
# - **Dropout** and **batch normalisation** act differently in training and in **inference**.
# - When a model does not learn, look at its gradients, at its loss, and at its mode.
#
# ### The same in PyTorch
#
# With `import torch` and `from torch import nn`, your `MLP` class runs in PyTorch as it is, if it
# uses only layers and tensor operations. So does this:
#
# ```python
# model = MLP([64, 128, 64, 10], dropout=0.2, batch_norm=True)
# loss = nn.functional.cross_entropy(model(images), labels)
# loss.backward()
#
# model.eval()
# with torch.no_grad():
#     digits = model(images).argmax(1)
# ```
#
# The names, the defaults and the `state_dict` keys are the same. The differences are inside.
#
# - **Registering.** PyTorch's `Module.__setattr__` follows your table. It keeps a registered value
#   only in the dictionary, and finds it again with `__getattr__`.
# - **Fewer, larger operations.** Your batch normalisation is about eight nodes in the graph.
#   PyTorch's is one, with a backward rule written by hand in C++ or CUDA. That saves time and
#   memory.
# - **Softmax has its own operation** in PyTorch. Here it is the exponential of your log-softmax.
# - **More hooks.** PyTorch also has hooks for saving and loading, and for all modules at once.
# - **Initialisation.** PyTorch's source calls it `kaiming_uniform_(weight, a=math.sqrt(5))`, which
#   gives exactly your bound. Its random numbers are not ours, so the same seed gives other weights.
#
# ### Further reading
#
# - Goodfellow, Bengio and Courville, *Deep Learning* (2016). Section 5.5 is on maximum likelihood,
#   and chapter 6 on MLPs.
# - He, Zhang, Ren and Sun, "Delving Deep into Rectifiers" (2015), derives He initialisation.
# - Ioffe and Szegedy, "Batch Normalization: Accelerating Deep Network Training by Reducing Internal
#   Covariate Shift" (2015). You wrote its Algorithm 1.
# - Andrej Karpathy, "A Recipe for Training Neural Networks" (2019), is about bugs that raise no
#   error.
#
# ### Before you leave
#
# Save the notebook. Then run `graders.scores()` in a new cell, to see every score as grading would
# give it.
#
# One thing in this lesson was still supplied: the update in `step`. In lesson 4 you replace it with
# optimizers, which find much better steps.
