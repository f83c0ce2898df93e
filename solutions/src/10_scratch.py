# %% [markdown]
# # Project 10: From an empty file
#
# In the lessons, your code lived inside a library that we had designed. This time there is no
# library. You have NumPy, and you write everything else: about 200 lines. At the end they are in a
# file of your own, and this runs on any computer that has NumPy:
#
# ```python
# import numpy as np
# from my_autograd import Tensor, train_digits
#
# model = train_digits(images, labels, np.random.default_rng(0))
# guesses = model(Tensor(new_images)).data.argmax(axis=1)  # more than 95% are right
# ```
#
# You need the five lessons, but no other project. Plan for about five hours. The first exercise is
# the longest.
#
# You have met every idea before. What is new is that **the design is yours**. We give only the
# **interface**: the names, and what they must do. The checks use nothing else. Try each stage from
# memory first, and go back to a lesson only when you are stuck. That shows you what you really
# know.

# %% setup=true

# %%
import numpy as np

from graders.exercises.scratch.digits import split_digits
from graders.pictures import scratch as pictures

(train_images, train_labels), (held_images, held_labels) = split_digits()
pictures.stages()

# %% [markdown]
# Each exercise is one **stage** of the file. These rules hold for all of them:
#
# - An answer cell has `np` and `math`. It may import Python's own modules, but not `autograd_lib`.
#   Everything runs on the CPU, in float64.
# - A stage runs after your earlier stages, as if they were one file. It can use all their names,
#   also your own helpers. Only the loader stands alone.
# - You may add any functions, classes, methods and optional arguments. Keep them in an answer cell.
# - You may go back and change an earlier stage. Run its cell, and the later ones follow.
# - Work in order. If a check fails while an earlier stage is wrong or missing, it names that stage.
#   Our reference cannot take the place of your tensor, since its design is not yours.
#
# If you are stuck, run `graders.hint("scratch-tensor")` in a new cell, with the name that stands in
# the first line of the answer cell. Each call shows one more hint.
#
# ## 1. A tensor
#
# *What must a result remember, so that gradients can flow back through it?*
#
# Work one example on paper before you design anything. Let `a`, `b` and `c` be 2, 3 and 4:
#
# ```python
# h = a * b
# y = h + h * c
# ```
#
# **Predict:** what is the gradient of `h`, and what is that of `a`? The next cell shows both.

# %%
pictures.diamond()

# %% [markdown]
# The arrows show the forward pass, and backpropagation runs against them. The three **leaves**, in
# green, were made by no op. `h` is used twice, so the graph has the shape of a **diamond**. `h`
# gets 1 from the sum and 4 from the product, and it must wait for both before it passes anything
# on.
#
# So every engine does three things. It **records** each op with its inputs. It runs the backward
# rules in a **topological order**. And it **adds up** what arrives at each tensor. Real libraries
# record in different ways, and all of these pass the checks:
#
# - **Closures**, as in micrograd. Each result holds its inputs, and a function that was defined
#   inside the op. That function still sees the op's variables when it is called later.
# - **Node objects**, as in PyTorch and our library. Each result points to an object that has its
#   inputs, its saved values and a `backward` method.
# - **A tape**, as in TensorFlow. Each op adds an entry to one list. The backward pass reads the
#   list from its end.
#
# Choose with the next stages in mind. They add nine more ops, as plain functions outside the class.
# In a good design, a new op takes a few lines.
#
# One thing is new since your scalar engine: **broadcasting**. An operand that was stretched was
# used several times, so its gradients add up:
#
# | operand | upstream gradient | its gradient | why |
# |---|---|---|---|
# | shape `(3,)` | `[[1, 2, 3], [10, 20, 30]]` | `[11, 22, 33]` | axis 0 is new |
# | shape `(2, 1)` | the same | `[[6], [60]]` | axis 1 was stretched from size 1 |
#
# ### Exercise: A tensor
#
# Write the class `Tensor`. The check tries these points in order, so get one right at a time.
#
# 1. `Tensor(data)` takes a number, a nested list or a NumPy array. `.data` holds it as a NumPy
#    array of float64. There is no `requires_grad`: every leaf gets a gradient.
# 2. `a + b` and `a * b` give new tensors.
# 3. `y.backward(upstream)` takes a NumPy array with the shape of `y`. `y.backward()` uses ones.
#    Afterwards, each leaf of `y` has its gradient in `.grad`, as a NumPy array with the leaf's
#    shape. Before that, `.grad` may be `None` or zeros.
# 4. Any tensor may be used several times, as in `a * a` or in the diamond.
# 5. A later pass, through a new graph, *adds* to the `.grad` of the leaves that it reaches. It
#    changes no other leaf. No op and no pass changes `upstream`, or the `.data` of an input.
# 6. Operands broadcast as in NumPy, also those with the shape `()`.
# 7. `a - b` and `-a` work too. For `+`, `*` and `-`, one operand may be a Python number, on either
#    side: `a * 3`, `2 + a`, `5 - a`. For a number on the left, Python calls `__radd__`, `__rmul__`
#    or `__rsub__`.
# 8. Each rule runs once in a pass. After forty rounds of `y = y + y`, the pass must still be fast.
#
# The checks call `backward` only once on each graph, and no graph is deeper than 100 ops. So you
# may use recursion. They compare your gradients with finite differences, under a random `upstream`.

# %% piece="scratch-tensor"

# %% [markdown]
# Here is the diamond on your engine, and then the first row of the table.

# %%
a, b, c = Tensor(2), Tensor(3), Tensor(4)
h = a * b
(h + h * c).backward()
print("a, b and c:", a.grad, b.grad, c.grad)

row = Tensor([0, 0, 0])
(Tensor(np.ones((2, 3))) + row).backward(np.array([[1.0, 2, 3], [10, 20, 30]]))
print("the row:   ", row.grad)

# %% [markdown]
# ## 2. Ops, entry by entry
#
# *How much work is one more op?*
#
# This stage tests your design. Each op has only two things of its own: its value, and its local
# derivative. If you find that you copy the same five lines again and again, move them into a
# helper.
#
# ### Exercise: Ops, entry by entry
#
# Write five functions. Each takes tensors of any shape, and returns a new tensor that `backward`
# can pass through. As in stage 1, an input may be a leaf or a result, and may be used several
# times.
#
# | op | value |
# |---|---|
# | `exp(x)` | $e^x$ |
# | `log(x)` | the natural logarithm, for $x > 0$ |
# | `tanh(x)` | $\tanh x$. It must work at $x = \pm 1000$ too, as `np.tanh` does |
# | `relu(x)` | $x$ where it is positive, and 0 elsewhere. At exactly 0, choose any gradient |
# | `divide(a, b)` | $a / b$ for two tensors, which broadcast |
#
# They are plain functions, so you write `divide(a, b)`: your tensor has no `/`.
# Find the derivatives yourself. The hints have them, if you need them.

# %% piece="scratch-elementwise"

# %% [markdown]
# The third picture is the **sigmoid**, $1 / (1 + e^{-x})$. You wrote no rule for it. Your engine
# joins the rules of the ops that it is made of.

# %%
grid = np.linspace(-4, 4, 200)
functions = {"tanh": tanh, "relu": relu, "sigmoid": lambda x: divide(Tensor(1), 1 + exp(-x))}
drawn = {}
for name, function in functions.items():
    x = Tensor(grid)
    y = function(x)
    y.backward()
    drawn[name] = y.data, x.grad

pictures.curves(grid, drawn)

# %% [markdown]
# ## 3. Ops that change the shape
#
# *The upstream gradient has the shape of the result. How does it get the shape of the input?*
#
# Ask where each entry of the input went. Take `x = [[1, 2, 3], [4, 5, 6]]`. Its sum along axis 1 is
# `[6, 15]`. The 1, the 2 and the 3 all went into the 6, each with a slope of 1. So the upstream
# gradient `[10, 20]` becomes `[[10, 10, 10], [20, 20, 20]]`.
#
# **Predict:** we pick the entries `[0, 2, 0]` of a vector of three numbers, and the upstream
# gradient is `[1, 2, 4]`. What is the gradient of the vector?
#
# <details><summary>Answer</summary>
#
# It is `[5, 0, 2]`. Entry 0 was used twice, and gets 1 + 4. Entry 1 was not used.
#
# </details><br>
#
# NumPy has a trap here, as our library had in lesson 2:

# %%
written, added = np.zeros(3), np.zeros(3)
written[[0, 2, 0]] += [1, 2, 4]
np.add.at(added, [0, 2, 0], [1, 2, 4])
print("with +=:       ", written)
print("with np.add.at:", added)

# %% [markdown]
# ### Exercise: Ops that change the shape
#
# Write four more ops. With these you have twelve.
#
# - `matmul(a, b)` is the product of two matrices, of shapes `(n, k)` and `(k, m)`. It needs no
#   vectors and no batches.
# - `reduce_sum(x, axis=None, keepdims=False)` works as `np.sum`. `axis` is `None` for all axes, or
#   one integer, which may be negative. `keepdims` works with both.
# - `reshape(x, shape)` takes a tuple, in which one size may be -1.
# - `index(x, key)` is NumPy's `x[key]`. The key is an integer, a slice, a list or array of
#   positions, or a tuple of these. Positions may repeat. For example, `index(x, ([0, 1], [2, 0]))`
#   picks `x[0, 2]` and `x[1, 0]`.
#
# The sum is not called `sum`, because that would hide Python's own `sum` in the rest of your file.

# %% piece="scratch-shapes"

# %% [markdown]
# Your autograd is complete. Does it agree with the library of the lessons? We give both the same
# small network and the same numbers.

# %%
import autograd_lib as torch

device = "cuda" if torch.cuda.is_available() else "cpu"
weights = np.random.default_rng(0).standard_normal((64, 5)) / 8

mine = Tensor(weights)
reduce_sum(tanh(matmul(Tensor(train_images[:8]), mine))).backward()

theirs = torch.tensor(weights, device=device, requires_grad=True)
(torch.tensor(train_images[:8], device=device) @ theirs).tanh().sum().backward()

same = np.allclose(mine.grad, theirs.grad.tolist())
print(f"The same {mine.grad.size} gradients as autograd_lib on {device}: {same}")

# %% [markdown]
# **This is a good place to stop halfway.** When you come back, run the first two code cells, and go
# on from here. Stages that have passed are saved.
#
# ## 4. Modules
#
# *How does an optimizer find every weight of a network?*
#
# A network is a tree: modules hold other modules, and tensors. In lesson 3, a weight had to be an
# `nn.Parameter`. Your library can be simpler: every tensor that a module holds is a parameter.
#
# ```python
# class Pair(Module):
#     def __init__(self, rng):
#         super().__init__()
#         self.layers = [Linear(4, 3, rng), Linear(3, 2, rng)]  # two weights and two biases
#         self.scale = Tensor(1.0)                              # a fifth parameter
#         self.name = "pair"                                    # not a parameter
# ```
#
# Your library has no global random seed. Whatever needs random numbers takes a NumPy **generator**,
# `rng = np.random.default_rng(seed)`, and draws them from that. It has methods such as
# `rng.standard_normal(shape)` and `rng.permutation(n)`.
#
# ### Exercise: Module and Linear
#
# `Module` is the base class of all layers and networks. Its `__init__`, if it has one, takes no
# arguments.
#
# - `module(*inputs)` returns `module.forward(*inputs)`.
# - `module.parameters()` returns a list of the tensors in its attributes, in any order. It also
#   looks inside modules and lists, to any depth (a list may hold lists), and ignores the rest.
# - A tensor that is held in two places is listed once. Asking again gives the same tensors.
#
# `Linear(n_in, n_out, rng)` is a `Module` with two parameters:
#
# - `weight` has the shape `(n_in, n_out)`. That is the transpose of PyTorch's, so you need no op to
#   transpose it. It starts as random numbers from `rng`, with a mean of 0 and a standard deviation
#   of $\sqrt{2 / n_\text{in}}$: the He initialisation, which suits ReLU.
# - `bias` has the shape `(n_out,)`, and starts as zeros.
# - For `x` of shape `(n, n_in)`, the layer returns the matrix product of `x` and `self.weight`,
#   plus `self.bias`.
#
# The cell runs only when both classes have a body. While you work on `Module`, put `pass` in
# `Linear`.

# %% piece="scratch-layers"

# %%
layer = Linear(64, 10, np.random.default_rng(0))
print("parameters:", [parameter.data.shape for parameter in layer.parameters()])
print("the output for five digits:", layer(Tensor(train_images[:5])).data.shape)

# %% [markdown]
# ## 5. Cross-entropy
#
# *Can you build the loss from the ops that you have?*
#
# A classifier gives one **logit** for each class. Say that they are `[2, 1, 0]`, and that the right
# class is number 1. The softmax gives it the probability $e^1 / (e^2 + e^1 + e^0) = 0.245$. The
# loss is $-\log 0.245 = 1.408$. For logits $z$ and the right class $y$, that is
#
# $$\text{loss} = \log \sum_j e^{z_j} \; - \; z_y$$
#
# **Predict:** what is the loss for the logits `[1002, 1001, 1000]`? And what will NumPy say?

# %%
with np.errstate(over="ignore"):
    for z in (np.array([2.0, 1, 0]), np.array([1002.0, 1001, 1000])):
        print(z, f"gives {np.log(np.exp(z).sum()) - z[1]:.3f}")

# %% [markdown]
# The true loss is 1.408 both times, since the softmax depends only on the differences between the
# logits. But $e^{1000}$ does not fit in a float64. So change the logits first, in a way that keeps
# their differences. You need no `max` op for that: a shift that cannot change the loss needs no
# gradient, so you can compute it from `.data`.
#
# ### Exercise: Cross-entropy
#
# Write `cross_entropy(logits, labels)`.
#
# - `logits` is a tensor of shape `(n, classes)`. `labels` is a NumPy array of `n` integers.
# - Return the mean of the `n` losses, as a tensor of shape `()`.
# - Value and gradient must be right for large logits, even if one row is near 1000 and another is
#   near -1000. The logits `[400, -400]` with the label 1 have a loss of 800.
#
# You can build it from your ops, or write it as one new op with a rule of its own.

# %% piece="scratch-loss"

# %% [markdown]
# Here is a test to use on every new classifier. If it knows nothing, it gives each of ten classes
# the probability 1/10. So its first loss should be near $\log 10 = 2.303$.

# %%
print(f"{float(cross_entropy(Tensor(np.zeros((5, 10))), train_labels[:5]).data):.3f}")

# %% [markdown]
# ## 6. Adam
#
# *What must an optimizer remember from one step to the next?*
#
# For each parameter $p$ with the gradient $g$, Adam keeps two running averages, $m$ and $v$. Both
# start as zeros. In step number $t = 1, 2, \dots$ it does this, entry by entry:
#
# $$m \leftarrow \beta_1 m + (1 - \beta_1)\, g \qquad v \leftarrow \beta_2 v + (1 - \beta_2)\, g^2$$
#
# $$\hat m = \frac{m}{1 - \beta_1^t} \qquad \hat v = \frac{v}{1 - \beta_2^t} \qquad
# p \leftarrow p - \text{lr} \cdot \frac{\hat m}{\sqrt{\hat v} + \epsilon}$$
#
# **Predict:** a parameter is 1, its gradient is 3, and `lr` is 0.5. Where is it after the first
# step? What if its gradient is 300?
#
# <details><summary>Answer</summary>
#
# At 0.5, both times. In the first step, $\hat m = g$ and $\hat v = g^2$. So the step has the length
# `lr`, whatever the size of the gradient.
#
# </details><br>
#
# Your library has no `no_grad`, and needs none. What you do to `.data` is never recorded.
#
# ### Exercise: Adam
#
# Write the class `Adam(parameters, lr=0.001, betas=(0.9, 0.999), eps=1e-8)`. `parameters` is a list
# of tensors, which may have different shapes.
#
# - `step()` updates the `.data` of each parameter. It leaves `.grad` as it is. A parameter that no
#   backward pass has reached stays where it is.
# - `zero_grad()` clears the gradients, so that the next backward pass starts afresh. It may be
#   called before the first pass, too.

# %% piece="scratch-adam"

# %% [markdown]
# Your library can learn. Here it finds a straight line through noisy points, in small steps from a
# random start.

# %%
rng = np.random.default_rng(0)
x = np.linspace(-1, 1, 40).reshape(40, 1)
y = 1 + 2 * x + 0.2 * rng.standard_normal((40, 1))

line = Linear(1, 1, rng)
optimizer = Adam(line.parameters(), lr=0.1)
moments = {}
for step in range(101):
    outputs = line(Tensor(x))
    if step in (0, 20, 100):
        moments[f"after {step} steps"] = outputs.data
    error = outputs - Tensor(y)
    optimizer.zero_grad()
    reduce_sum(error * error).backward()
    optimizer.step()

pictures.fitted_line(x, y, moments)

# %% [markdown]
# ## 7. A loader
#
# *What is left of lesson 5, if all the data fits in two arrays?*
#
# Very little: no dataset class, no sampler and no collate function. Seven examples in batches of
# three make an **epoch** of three batches:
#
# | | batch 1 | batch 2 | batch 3 |
# |---|---|---|---|
# | in order | 0, 1, 2 | 3, 4, 5 | 6 |
# | shuffled | 4, 0, 6 | 2, 5, 1 | 3 |
# | the next epoch | 1, 3, 2 | 6, 0, 4 | 5 |
#
# ### Exercise: A loader
#
# Write the class `Loader(inputs, labels, batch_size, rng=None)`. `inputs` and `labels` are NumPy
# arrays, with one example at each position of axis 0. This stage has no tensors.
#
# - A `for` loop over the loader, which calls `__iter__`, is one epoch. It gives pairs
#   `(inputs, labels)` of NumPy arrays, with every example once. The last batch may be smaller, but
#   it is never empty.
# - With no `rng`, the examples keep their order. With one, each epoch shuffles all the examples in
#   a new order, drawn from `rng`.
# - `len(loader)` is the number of batches in an epoch.
# - The arrays that it was given do not change.

# %% piece="scratch-loader"

# %%
loader = Loader(np.zeros((7, 2)), np.arange(7), 3, np.random.default_rng(0))
for epoch in (1, 2):
    print(f"epoch {epoch}:", [batch.tolist() for _, batch in loader])

# %% [markdown]
# ## Milestone: your library reads digits
#
# *Do the parts work together?*
#
# The second code cell split the digits: 1,347 in `train_images` and `train_labels`, and 450 held
# out. An image is a row of 64 numbers from 0 to 1. The network and its **hyperparameters** (the
# width, the learning rate, the batch size and the number of epochs) are yours to choose.
#
# ### Exercise: Training
#
# `fit(model, loader, optimizer, epochs)` trains any classifier.
#
# - For each batch, it takes one step on the cross-entropy of `model(Tensor(inputs))`.
# - It returns a list with one Python `float` for each epoch: the mean loss of that epoch's
#   *examples*, each as it was before the step on its batch. If three examples have a mean loss of
#   1.0, and a last one has 3.0, that is 1.5.
#
# `train_digits(images, labels, rng)` makes a network, trains it on the examples that it is given,
# and returns it.
#
# - For a tensor of shape `(n, 64)`, the network gives logits of shape `(n, 10)`.
# - It must read more than 95% of the held-out digits correctly. Grading also tries another split,
#   with the classes renamed, and asks for 90% there.
# - All its random numbers come from `rng`, so the same seed gives the same network.
# - It has two seconds. A small MLP needs much less than one.

# %% piece="scratch-training"

# %%
model = train_digits(train_images, train_labels, np.random.default_rng(0))
guesses = model(Tensor(held_images)).data.argmax(axis=1)
accuracy = np.mean(guesses == held_labels)
print(f"Held-out accuracy: {accuracy:.1%} of {len(held_labels)} digits")
assert accuracy > 0.95

pictures.misread(held_images, held_labels, guesses)

# %% [markdown]
# These are some that it got wrong. Between NumPy and this result, every line is yours.
#
# If you tried many settings to get here, your figure is a little too good. The held-out digits then
# helped you to choose, so they were a validation set and not a test set.
#
# ## The file is yours
#
# *What do you take away?*
#
# The next cell joins your eight stages into `my_autograd.py`, beside this notebook. It never
# replaces a file. If you change a stage and run it again, it writes `my_autograd_2.py`, and so on.

# %%
from graders.exercises.scratch import own_file

own_file.keep()

# %% [markdown]
# Open the file and read it from the top. Then make it grow. Here are some ideas, from easy to hard:
#
# - Give `Tensor` the operators `/`, `@` and `[]`. Each needs one line that calls your function.
# - Add `requires_grad`, so that no time is spent on the gradient of the images.
# - Run `y = y + 1` 5,000 times, and then `y.backward()`. If that fails, remove the recursion.
# - Write the backward rules with tensors in place of arrays, and find a second derivative.
#
# ## Written question (10 points)
#
# 1. Describe your design. What does an op record, and how does `backward` make sure that a rule
#    runs only when its whole upstream gradient has arrived?
# 2. The checks call `backward` only once on each graph. Take `a = Tensor(1.0)` and
#    `y = (a * 2) * 3`, and call `y.backward()` twice. What is `a.grad` in *your* library? Explain
#    that number, or that error, from your code. What should it be?
# 3. Can your library find a second derivative by calling `backward` on a gradient? Why, or why not?
#
# Write six to nine sentences.

# %% [markdown] question="scratch-written" points=10
# (1) Each result holds links to its inputs, and each link has a closure that turns the result's
# gradient into that input's gradient. `backward` lists the graph with a depth-first search, each
# tensor after its inputs, and goes through the list from its end. So every use of a tensor has run
# before that tensor's own rules do. (2) Gradients add up, so it should be 6 + 6 = 12, but mine
# gives 24. My results keep their `.grad` from the first pass: `y` has 1 + 1 = 2, so `a * 2` has
# 3 + 2 * 3 = 9, and `a` has 6 + 9 * 2 = 24. The gradients of results
# should last for one pass only. (3) No, because my rules compute with NumPy arrays. A gradient is
# then a plain array with no graph, so the rules would have to use my own tensor ops.
#
# **Rubric**
#
# - 4 points: what is recorded (2), and why the order is safe (2). For a tape, the reason is that an
#   op is always recorded after the ops that made its inputs. Compare with the student's own code.
# - 3 points: the outcome, explained from their code (2). Results that keep their gradients give 18
#   or 24, gradients that last one pass give 12, and a tape that is emptied gives 6 or an error. It
#   should be 12, or a clear error as in PyTorch (1).
# - 3 points: no, since the rules work on arrays and are not recorded (2); they would have to be
#   written with tensor ops (1). Accept yes, with that reason, if their rules do use tensors.

# %% [markdown]
# ## What you built
#
# - An autograd engine is three ideas: record each op, run the rules in topological order, and add
#   up the gradients of a tensor's uses. Broadcasting is one more kind of use.
# - An op is a value and a rule. Everything else, such as a layer or a loss, can be made of ops.
# - Modules, optimizers and loaders need to know nothing about the graph.
#
# In real PyTorch, your file has these names:
#
# | yours | PyTorch |
# |---|---|
# | `Tensor(data)` | `torch.tensor(data, requires_grad=True)`, in float32 by default |
# | `matmul(a, b)`, `reduce_sum(x, 1)`, `index(x, key)` | `a @ b`, `x.sum(1)`, `x[key]` |
# | `Linear(64, 10, rng)` | `nn.Linear(64, 10)`, after `torch.manual_seed` |
# | `cross_entropy`, `Adam` | `F.cross_entropy`, `optim.Adam` |
# | `Loader(x, y, 64, rng)` | `DataLoader(TensorDataset(x, y), 64, shuffle=True)` |
# | `fit` | none: everyone writes their own loop |
#
# The rest of PyTorch is mostly more of the same: many more ops, each for many dtypes and devices,
# and much work to make them fast. Four things to read next:
#
# - Andrej Karpathy, [micrograd](https://github.com/karpathy/micrograd). A scalar engine with
#   closures. Compare it with your first stage.
# - Matthew Johnson, [Autodidact](https://github.com/mattjj/autodidact). A small autograd for NumPy
#   whose rules can be differentiated again.
# - Baydin, Pearlmutter, Radul and Siskind, *Automatic Differentiation in Machine Learning: a
#   Survey* (2018).
# - Paszke and others, *PyTorch: An Imperative Style, High-Performance Deep Learning Library*
#   (2019).
#
# Save the notebook. Then run `graders.scores()` in a new cell, to see every score as grading would
# give it.
