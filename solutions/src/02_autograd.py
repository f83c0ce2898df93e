# %% [markdown]
# # Lesson 2: Autograd
#
# A **network** is a function with many numbers that we can adjust, its **weights**. To train it is
# to adjust them until its error is small. So we must know how each weight changes the error.
#
# In lesson 1 you measured such a gradient with finite differences: move one number a little, and
# run the whole function again. That takes two runs for each weight. For a million weights, it is
# far too slow. **Autograd** (automatic differentiation) finds *all* the gradients, exactly, for
# about the cost of two more runs. In this lesson you build it twice:
#
# - **Sections 1 to 3:** a small engine for single numbers, from an empty cell. It trains a neuron.
# - **Sections 4 to 6:** the same ideas inside your library: the recording, and `loss.backward()`.
# - **Sections 7 to 14:** the derivative of each operation on tensors, a new operation, and a
#   repair.
# - **Milestone:** your code trains a network with 101,000 weights, and one that reads digits.
#
# You need the tensors and the broadcasting of lesson 1, Python classes, and the derivatives of
# school mathematics. Plan for four to five hours. There is a good place to stop after section 6.
#
# As in lesson 1, an answer that gets a tensor `x` must work on its device, and the checks try it on
# a pretend GPU. Make a new tensor with `device=x.device`, or with `zeros_like(x)`.

# %% setup=true

# %%
import autograd_lib as torch
from autograd_lib import viz
from graders.datasets import digits
from graders.pictures import autograd as draw
from graders.pictures.autograd import Square

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
print("This lesson runs on:", device)


def leaf(values):
    """A new tensor whose gradient we want."""
    return torch.tensor(values, device=device, requires_grad=True)


def with_derivatives(function, x):
    """The values of a function that works entry by entry, and its first two derivatives."""
    y = function(x)
    (first,) = torch.autograd.grad(y, [x], torch.ones_like(y), create_graph=True)
    (second,) = torch.autograd.grad(first, [x], torch.ones_like(y))
    return y, first, second


draw.opening()

# %% [markdown]
# ## 1. The chain rule
#
# *How do the derivatives of small steps give the derivative of the whole?*
#
# Look at the picture above. It shows $f = (x + y)\,z$ at $x = 1$, $y = 3$, $z = -3$. The computer
# does this in two operations, or **ops**: first $q = x + y$, then $f = q\,z$. Going from the inputs
# to the result is the **forward pass**.
#
# The picture is the **computational graph** of $f$, and each box is a **node**. The nodes that an
# op reads are its **parents**. No op made $x$, $y$ or $z$, so they have no parents. Such a node is
# a **leaf**, drawn in green. The weights of a network are leaves.
#
# Raise $x$ by 0.01. Then $q$ rises by 0.01 too. And $f$ is $-3$ times $q$, so it changes by
# $-0.03$. Each op knows such a factor for each of its inputs, its **local derivative**. The
# **chain rule** says that along a path, these factors multiply:
#
# $$
# \frac{\partial f}{\partial x} = \frac{\partial f}{\partial q} \cdot \frac{\partial q}{\partial x}
# = (-3) \cdot 1 = -3
# $$
#
# The **backward pass** starts at the result, with $\partial f / \partial f = 1$, and walks towards
# the leaves. The "gradient of $q$" always means the derivative of the *final result* with respect
# to $q$.
#
# | node | receives | local derivative | passes on |
# |---|---|---|---|
# | `q * z` | 1 | for $q$: $z = -3$ | $-3$ to $q$ |
# | | | for $z$: $q = 4$ | $4$ to $z$ |
# | `x + y` | $-3$ | for $x$: 1 | $-3$ to $x$ |
# | | | for $y$: 1 | $-3$ to $y$ |
#
# What a node receives is its **upstream gradient**. Every node does the same small job, its
# **backward rule**:
#
# $$\text{gradient for an input} = \text{upstream gradient} \times \text{local derivative}$$
#
# This method is called **backpropagation**. A rule knows only its own op. The code that calls the
# rules one after another, and carries the gradients between them, is the **engine**.
#
# ## 2. An engine for single numbers
#
# *When is a node ready to pass its gradient on?*
#
# The chain rule has a second half. If a number is used twice, it changes the result along two
# paths, and the gradients of the two paths **add up**.
#
# In the next picture, `b` is used twice: by `c`, and directly by `d`. It gets 1 from `d`, and
# $2b = 4$ from `c`. So its gradient is 5, and that of `a` is 10. You can check this:
# $d = 2a + 4a^2$ has the derivative $2 + 8a$.

# %%
draw.fork()

# %% [markdown]
# The next cell does this backward pass with plain numbers, in two different orders.
#
# **Predict:** if the nodes run in the order `d`, `b`, `c`, what gradient does `a` get?

# %%
local_derivatives = {"d": {"b": 1, "c": 1}, "c": {"b": 4}, "b": {"a": 2}}

for order in ("dbc", "dcb"):
    received = {"d": 1, "c": 0, "b": 0, "a": 0}
    for name in order:
        for source, slope in local_derivatives[name].items():
            received[source] += received[name] * slope
    print(f"in the order {', '.join(order)}, the gradient of a is", received["a"])

# %% [markdown]
# The first order gives a wrong answer, and no error. Node `b` ran before the gradient from `c` had
# arrived. So a node must wait for *all* the nodes that use it. A list in which this holds for every
# node is a **topological order**.
#
# There is a short way to find one, with recursion. To *visit* a node, first visit each of its
# parents, and then write the node down. If you have seen a node before, do nothing. This is a
# **depth-first search**. From `d`, it writes down `a`, `b`, `c`, `d`: each node after its parents.
# Backpropagation reads that list from its end.
#
# One more thing is needed: the graph must be built while ordinary Python runs. For `a + b`, Python
# calls `a.__add__(b)`. So a class can compute the sum, and also note where it came from. If the
# left operand is a plain number, Python asks the right operand, with an `r` in the method's name.
#
# | you write | Python calls | you write | Python calls |
# |---|---|---|---|
# | `a + b`, `a + 2` | `a.__add__(...)` | `2 + a` | `a.__radd__(2)` |
# | `a - b`, `a - 2` | `a.__sub__(...)` | `2 - a` | `a.__rsub__(2)` |
# | `a * b`, `a * 2` | `a.__mul__(...)` | `2 * a` | `a.__rmul__(2)` |
# | `a ** 2` | `a.__pow__(2)` | | |
#
# ### Exercise: A scalar autograd engine
#
# Write the class `Value`. It holds one number, a **scalar**, and needs no tensors. A `Value` that
# an op made must also remember its parents, and its local derivative for each. How it does that is
# your choice. It must work like this:
#
# ```python
# x, y, z = Value(1.0), Value(3.0), Value(-3.0)
# f = (x + y) * z
# f.data                   # -12.0
# f.backward()
# x.grad, y.grad, z.grad   # -3.0, -3.0, 4.0
# ```
#
# - `Value(number)` makes a leaf. Its `data` is the number, and its `grad` starts at 0. Both are
#   plain numbers, which other code may change.
# - `+`, `-` and `*` work on two `Value`s, and with a plain number on either side. Every op returns
#   a new `Value`, and leaves its operands as they were. `isinstance(b, Value)` tells you what `b`
#   is.
# - `a ** n` works for a plain number `n` that is not 0. Its local derivative is $n\,a^{n-1}$.
# - `a.tanh()` gives $t = \tanh a$, which `math.tanh` computes. Its local derivative is $1 - t^2$.
# - `f.backward()` *adds* to the `grad` of every leaf that `f` was computed from. So if you build a
#   second graph on the same leaves, their gradients add up. It is called only once on each graph.
# - Any `Value` may be used many times, even twice by one op, as in `a * a`.
# - You may use recursion. But run each node only once: 40 rounds of `x = x + x` make a million
#   million paths. A `Value` can be a member of a set, as long as you do not give it an `__eq__`.
#
# The check holds your gradients against finite differences. You get points for each part that
# works, so start with `+`, `*` and `backward`. Replace the line that says `raise` by your methods.
#
# If you are stuck, run `graders.hint("autograd-value")` in a new cell. Each call shows one more
# hint, and every exercise has them.

# %% piece="autograd-value"

# %% [markdown]
# You never wrote the derivative of the function below. Your engine finds it from the parts. The
# same function also runs on a leaf that is moved a little, so finite differences can check it.


# %%
def tangle(a):
    b = (a * a - 1).tanh()
    return (b + a) ** 3 * b


a = Value(0.8)
tangle(a).backward()
step = 1e-6
measured = (tangle(Value(0.8 + step)).data - tangle(Value(0.8 - step)).data) / (2 * step)
print(f"your engine: {a.grad:.6f}   finite differences: {measured:.6f}")

# %% [markdown]
# ## 3. A neuron learns
#
# *What is a gradient good for?*
#
# A **neuron** is the smallest network. It multiplies each input by a weight, and adds up the
# products and one more number, its **bias**. Then it bends the sum with a **nonlinearity**, also
# called an **activation function**. Ours is $\tanh$, which gives a number between $-1$ and $1$:
#
# $$\text{output} = \tanh(w_1 x_1 + w_2 x_2 + \dots + b)$$
#
# The weights and the bias are the neuron's **parameters**. Each example has a **target**: the
# output that we want. The **loss** is one number that says how wrong the outputs are. Here it is
# the sum of $(\text{output} - \text{target})^2$ over all examples.
#
# Take one weight $w = 0$, the bias $b = 0$, and one example with $x = 2$ and the target 1. The
# output is 0, so the loss is 1. Backpropagation gives the gradient $-4$ for $w$, and $-2$ for $b$.
# Both are negative, so the loss falls if $w$ and $b$ rise. We step *against* the gradient, by a
# small factor that is called the **learning rate**. With 0.1, $w$ becomes 0.4 and $b$ becomes 0.2.
# The loss is then 0.057.
#
# $$\text{parameter} \leftarrow \text{parameter} - \text{learning rate} \times \text{gradient}$$
#
# To repeat this step is **gradient descent**.
#
# ### Exercise: Train a neuron
#
# Write `train_neuron(weights, bias, examples, learning_rate, steps)`, with your `Value`.
#
# ```python
# weights, bias = [Value(0.0)], Value(0.0)
# train_neuron(weights, bias, [([2.0], 1.0)], 0.1, 1)   # [1.0]
# weights[0].data, bias.data                            # 0.4, 0.2
# ```
#
# - `weights` is a list of leaves, and `bias` is a leaf. Change their `data`, so that the caller
#   sees the trained numbers.
# - `examples` is a list of pairs `(inputs, target)`. `inputs` has one plain number for each weight.
# - One step computes the loss over *all* examples, and then moves every parameter once.
# - Each step must use only its own gradients, also when the function is called a second time.
#   Remember that `backward` adds.
# - Return a list of plain numbers: for each step, the loss before the parameters moved.
# - Use only the ops that the last exercise asked for.

# %% piece="autograd-neuron"

# %% [markdown]
# Here are two clouds of points. Your neuron starts from zeros, and learns to tell them apart.

# %%
examples = draw.two_clouds()
weights, bias = [Value(0.0), Value(0.0)], Value(0.0)
losses = train_neuron(weights, bias, examples, learning_rate=0.005, steps=60)

print(f"The loss fell from {losses[0]:.1f} to {losses[-1]:.1f}.")
draw.neuron(examples, [weight.data for weight in weights], bias.data, losses)

# %% [markdown]
# That is all of deep learning, in small. But your engine makes one Python object for every single
# product, and a real network has millions of products. So the library makes one node for an op on
# a whole *tensor*. The rest of the lesson builds that.
#
# ## 4. Recording the graph
#
# *How can a tensor know where it came from?*
#
# Your `Value` did three jobs. The library keeps them apart:
#
# | job | in your `Value` | in the library |
# |---|---|---|
# | hold the numbers | `data` and `grad` | a `Tensor`, and its `.grad` |
# | remember the op | the same object | a **node**, which the result holds as its `grad_fn` |
# | run the backward pass | `backward` | the engine, which sees only nodes |
#
# Every op of the library, from `+` to the matrix product, first computes its result. Then it asks
# `should_record` whether the graph needs a node for it. If so, `link` puts that node into the
# graph. You write both functions. Until you have, an op on a tensor that requires a gradient
# raises an error.
#
# Your `Value` recorded everything. That wastes memory, because a graph keeps tensors alive for the
# backward pass. The library does not record an op in three cases:
#
# 1. **No input needs a gradient.** You ask for one with `requires_grad=True`, and we call such a
#    tensor **tracked**. Weights are tracked. Images and targets are not.
# 2. **Recording is off.** `with torch.no_grad():` turns it off. Use that to update weights, and for
#    **inference**: running a trained network to get its answers.
# 3. **The result is not floating point**, as for `x > 0` or `x.argmax()`. A derivative asks what
#    happens after a very small change, and a whole number cannot change by a very small amount.
#
# For the same reason, a tensor of whole numbers cannot be tracked:

# %%
try:
    leaf([1, 2, 3])
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
# ### Exercise: When to record
#
# Write `should_record(inputs, result)`. `inputs` is a tuple of the op's input tensors, and `result`
# is the tensor that it has just computed, with no history yet. Return `False` in the three cases
# above, and `True` otherwise.
#
# - `x.requires_grad` says whether `x` is tracked. One tracked input is enough, whatever the others
#   are.
# - `is_grad_enabled()` says whether recording is on. Your cell can use it without an import.
# - `x.dtype.is_floating_point` is true for float16, float32 and float64.

# %% piece="autograd-should-record"

# %% [markdown]
# If the answer is yes, the op's node joins the graph. It must point to its parents: one for each
# input, in the order of the inputs. The backward rule will return its gradients in that same order.
#
# Take `q = x + y` and then `f = q * c`, where `x` and `y` are tracked leaves and `c` is not
# tracked. These are the three kinds of input:
#
# | input | `grad_fn` | `requires_grad` | the parent for it |
# |---|---|---|---|
# | `q`, the result of a recorded op | the node of `+` | `True` | its `grad_fn` |
# | `x`, a tracked leaf | `None` | `True` | the node of that leaf |
# | `c`, plain data | `None` | `False` | `None` |
#
# No op made `x`, but its gradient needs somewhere to go. So a tracked leaf gets a small node of its
# own, of the class `AccumulateGrad`. If many ops use the leaf, they must all point to *the same*
# node. Otherwise the graph would take one weight for several.
#
# ### Exercise: Link a node into the graph
#
# Write two functions.
#
# `leaf_node(x)` returns the node of the tracked leaf `x`. It makes one only if there is none yet.
# `x.grad_fn` stays `None`.
#
# `link(node, inputs, result)` gives `node` its parents, as in the table, and makes it the `grad_fn`
# of `result`. An input that is used twice, as in `x * x`, has two entries. Return nothing.
#
# Your cell can use these without an import:
#
# | name | what it does |
# |---|---|
# | `AccumulateGrad(x)` | makes a new node for the leaf `x` |
# | `remember_node(x, node)` | notes that this is the node of `x`, and returns nothing |
# | `remembered_node(x)` | returns the node that was noted, or `None` |
# | `set_parents(node, parents)` | gives a node its list of parents, with `None` for plain data |
# | `set_grad_fn(result, node)` | sets `result.grad_fn`, and makes `result` tracked |
#
# The note does not keep a node alive: Python frees the node as soon as no variable and no graph
# holds it. So put a new node in a variable, and return that variable. Keep no dictionary of nodes
# yourself. It would hold every leaf in memory for ever.

# %% piece="autograd-link"

# %% [markdown]
# Your code now records the ops of the library. Here is the graph of section 1 again, drawn from
# your links. The names are PyTorch's: `AddBackward0` is the node of an addition.

# %%
x, y, z = leaf(1.0), leaf(3.0), leaf(-3.0)
q = x + y
f = q * z

viz.graph(f, names={"x": x, "y": y, "z": z, "q": q, "f": f})

# %% [markdown]
# **Predict:** which of the four results in the next cell have a `grad_fn`?

# %%
x = leaf([1.0, -2.0])
results = {"x + 1": x + 1, "x > 0": x > 0, "x.detach() + 1": x.detach() + 1}
with torch.no_grad():
    results["x + 1, in no_grad"] = x + 1

for name, result in results.items():
    print(f"{name:18} requires_grad={result.requires_grad!s:6} grad_fn={result.grad_fn}")

# %% [markdown]
# `x.detach()` has the same numbers as `x`, but no history. So it is plain data.
#
# The graph is **dynamic**: it is built again each time your code runs. So `if` and `while` need no
# special support. The graph holds just the ops that ran. This loop doubles a number until it
# reaches 10. From 3 it leaves two nodes. Try it from 6, and from 1.

# %%
start = value = leaf(3.0)
for _ in range(10):
    if value.item() < 10:
        value = value + value

viz.graph(value, names={"start": start})

# %% [markdown]
# One part of the recording is left. When a gradient reaches the node of a leaf, that node adds it
# to the leaf's `.grad`. At first `.grad` is `None`. It seems enough to store the first gradient as
# it is. But the rule of `a + b` sends the very same tensor to both inputs. See what happens then:

# %%
upstream = torch.ones(2, device=device)
grad_of_a = grad_of_b = upstream  # stored with no copy

grad_of_a += 10  # later, another gradient arrives for a alone
print("the gradient of b:", grad_of_b.tolist())

# %% [markdown]
# ### Exercise: Add into a leaf
#
# The node of a leaf `x` runs `x.grad = accumulated(x.grad, grad)`. Write
# `accumulated(total, grad)`.
#
# - If `total` is `None`, return a copy of `grad`, with memory of its own.
# - If not, return the sum. Normally recording is off during a backward pass. Then add into `total`
#   in place, which saves memory, and return `total`.
# - For second derivatives, the backward pass is itself recorded, and `is_grad_enabled()` is true.
#   Then return a new tensor and leave `total` alone, because a graph may need its numbers.
# - Never change `grad`. Use tensor ops such as `clone()`, so that a graph of `total` or `grad` is
#   kept. `.detach()` and `.data` would cut it.

# %% piece="autograd-accumulate"

# %% [markdown]
# ## 5. The order of a deep graph
#
# *What if the graph is too deep for recursion?*
#
# `node.parents` lists the parents that you gave a node, without the `None`s. The node of a leaf has
# no parents. Here is the graph of section 2 on tensors. `Square` is a supplied op for $x^2$, which
# you will read in the next section.

# %%
a = leaf(1.0)
b = a + a
c = Square.apply(b)
d = b + c

print("parents of d:", [node.name() for node in d.grad_fn.parents])
print("parents of b:", [node.name() for node in b.grad_fn.parents])
viz.graph(d, names={"a": a, "b": b, "c": c, "d": d})

# %% [markdown]
# Note that `b = a + a` lists the same parent twice.
#
# A recursive search makes one nested call for each step from the result to a leaf. Python allows
# only about 1000 nested calls. A network that reads a long text, one word after another, is much
# deeper than that. Even to measure the depth of such a graph fails:


# %%
def depth(node):
    return 1 + depth(node.parents[0]) if node.parents else 0


x = leaf(1.0)
for _ in range(5000):
    x = -x
try:
    depth(x.grad_fn)
except RecursionError as error:
    print("RecursionError:", error)

# %% [markdown]
# **Kahn's algorithm** finds an order with loops alone. First, count for each node how many
# gradients it is waiting for. A node whose count is 0 is ready. Take a ready node, put it in the
# list, and lower the counts of its parents. For the graph in the picture:
#
# | put in the list | `c` waits for | `b` waits for | `a` waits for | ready |
# |---|---|---|---|---|
# | nothing yet | 1 | 2 | 2 | `d` |
# | `d` | 0 | 1 | 2 | `c` |
# | `c` | | 0 | 2 | `b` |
# | `b` | | | 0 | `a` |
#
# Mind the direction. Most books list the inputs first, as the search of section 2 did. **Our order
# runs the other way: the result is first, and the leaves come after their users.** That is the
# order in which the backward pass needs them.
#
# ### Exercise: The topological order
#
# Write `topological_order(root)`. The **root** is the node of the final result.
#
# - Return a `list` with `root` and every node that can be reached from it through `parents`, each
#   once.
# - Each node stands before all of its parents, so `root` is first. Often several orders are right,
#   and any of them will do.
# - Use no recursion. Kahn's algorithm is one way, and any other is welcome.
# - Stay fast on large graphs. Do not follow every path, and do not search through a list with `in`.
#   Nodes can be members of a set, or keys of a dictionary.
# - Do not change the nodes, and keep nothing from one call to the next.
# - You may not use `graphlib` or `sys.setrecursionlimit`.

# %% piece="autograd-order"

# %%
from autograd_lib.autograd import engine

a = leaf(1.0)
b = a + a
c = Square.apply(b)
d = b + c

names = {b.grad_fn: "b", c.grad_fn: "c", d.grad_fn: "d"}
print([names.get(node, "a") for node in engine.topological_order(d.grad_fn)])

# %% [markdown]
# ## 6. The backward pass
#
# *Who carries the gradients from node to node?*
#
# In the library an op is one class, with its forward step and its backward rule side by side. This
# is `Square`:
#
# {{source graders.pictures.autograd:Square}}
#
# `backward` takes the upstream gradient `grad`, and returns a gradient for each input. The first
# argument, `ctx` (for "context"), is the node itself. `forward` stores there what `backward` will
# need. To run the op and record it, call `Square.apply`.
#
# The engine does not call a rule directly. `node.propagate(grad)` runs it, and returns a list of
# `(parent, gradient)` pairs that must be sent on. Here we send 10 into a node that squared 3.

# %%
squared = Square.apply(leaf(3.0))
for parent, gradient in squared.grad_fn.propagate(torch.tensor(10.0, device=device)):
    print("send", gradient.item(), "to", parent.name())

# %% [markdown]
# The node of a leaf sends nothing on. Its `propagate` calls your `accumulated`.
#
# ### Exercise: The backward pass
#
# Write `backward_pass(root, seed)`. The argument `seed` is a tensor: the upstream gradient of
# `root`. You can call `topological_order`. To test your engine, we have `Square`, and the supplied
# rules of `+` and `-`.
#
# - Call `propagate` once on each node, the nodes of leaves too. Give it the sum of all the
#   gradients that were sent to that node.
# - A rule may decide to send nothing to a parent. Skip a node to which nothing was sent. A gradient
#   of zero is still a gradient.
# - Add tensors with `+`, never with `+=`. As you saw in section 4, two nodes may have been sent the
#   very same tensor.
# - A graph may get a second pass. So keep nothing from one call to the next, not on the nodes
#   either.
# - Use no recursion, and return nothing.

# %% piece="autograd-backward"

# %% [markdown]
# `backward()` now runs your code. It puts the gradient of each leaf in that leaf's `.grad`. The
# gradients of other tensors are thrown away to save memory, unless you call `retain_grad()` on them
# first.
#
# The pass also frees what the ops saved in `ctx`. If you need the same graph a second time, call
# `backward(retain_graph=True)`.

# %%
a = leaf(1.0)
b = a + a
b.retain_grad()
d = b + Square.apply(b)
d.backward()

print("a.grad =", a.grad.item(), "  b.grad =", b.grad.item())

# %% [markdown]
# ### Gradients accumulate
#
# As in your `Value`, `backward` *adds* to `.grad`. That lets you collect a gradient in several
# parts. It also means that a training loop must clear `.grad` before each new pass. Forgetting this
# is one of the most common mistakes in deep learning.

# %%
w = leaf(3.0)
for attempt in (1, 2, 3):
    Square.apply(w).backward()
    print(f"after pass {attempt}:  ", w.grad.item())

w.grad.zero_()  # or: w.grad = None
Square.apply(w).backward()
print("after clearing:", w.grad.item())

# %% [markdown]
# **Predict:** what is the gradient of $x^2 + x^2$ at 3, if the second square gets `x.detach()`?

# %%
x = leaf(3.0)
(Square.apply(x) + Square.apply(x.detach())).backward()
print(x.grad.item())

# %% [markdown]
# Gradients stop at `detach()`, so only one of the two squares counts.
#
# ### A result with many numbers
#
# Take $y_1 = x_1^2$ and $y_2 = x_1^2 + x_2^2$, at $x = (1, 3)$. There are four derivatives now. The
# matrix that holds them is the **Jacobian**. It has a row for each output, and a column for each
# input:
#
# $$
# J = \begin{pmatrix} 2x_1 & 0 \\ 2x_1 & 2x_2 \end{pmatrix}
# = \begin{pmatrix} 2 & 0 \\ 2 & 6 \end{pmatrix}
# $$
#
# Say that the upstream gradient of $y$ is $v = (1, 10)$. Then $x_1$ gets $1 \cdot 2$ through $y_1$,
# and $10 \cdot 2$ through $y_2$, which is 22. And $x_2$ gets $1 \cdot 0 + 10 \cdot 6 = 60$. That is
# the row $v$ times the matrix $J$, a **vector-Jacobian product**.
#
# For a result of one number, the first upstream gradient is 1. For a vector there is no natural
# choice, so you must give $v$ yourself. You get the gradient of $v_1 y_1 + v_2 y_2$.

# %%
x = leaf([1.0, 3.0])
y = Square.apply(x).cumsum(0)  # running totals: the first square, then the sum of both
try:
    y.backward()
except RuntimeError as error:
    print("RuntimeError:", error)

y.backward(torch.tensor([1.0, 10.0], device=device))
print("v times J:", x.grad.tolist())

# %% [markdown]
# **Every backward rule is a vector-Jacobian product**, and no rule builds its Jacobian. For
# `Square` on a million numbers, that matrix would have $10^{12}$ entries, nearly all zero. The rule
# gets the same result from one product, entry by entry.
#
# The checks in this lesson use a $v$ of random numbers, named `upstream`. A $v$ of ones would hide
# a rule that forgets to multiply by the upstream gradient.
#
# ### Why backwards?
#
# For a chain of ops, the chain rule multiplies their Jacobians: $J_3\,J_2\,J_1$. We can start that
# product at either end, and carry one vector through it.
#
# | | starts at | one pass gives | passes for 1 loss and a million weights |
# |---|---|---|---|
# | **forward mode** | one input | how that input changes every output | a million |
# | **reverse mode** | one output | how every input changes that output | one |
#
# Backpropagation is reverse mode. It wins because training has many inputs and just one output. Its
# price is memory: what the forward pass saves must be kept until the backward pass comes.
#
# ---
#
# **This is the halfway point, and a good place to stop.** Your library records graphs, and runs
# them backwards. Save the notebook. When you come back, run the first two code cells, and go on
# from here.
#
# ---

# %% [markdown]
# ## 7. Broadcasting, backwards
#
# *What is the gradient of a tensor that was stretched?*
#
# The engine is finished. The rest of the lesson gives it backward rules. One law holds for them
# all: **a gradient has the shape and the dtype of its tensor.**
#
# Broadcasting seems to break this law. Add a column of shape `(2, 1)` to a matrix of shape
# `(2, 3)`, and the upstream gradient has shape `(2, 3)`. But broadcasting only *uses each entry
# several times*, and you know what to do then: the gradients add up.

# %%
draw.copies(torch.tensor([[10.0], [20.0]]), torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]))

# %% [markdown]
# Remember from lesson 1 that shapes are lined up on the right. A tensor can be stretched in two
# ways: it gets new dims at the front, and its dims of size 1 grow.
#
# | operand | upstream gradient | dims of the gradient to add up |
# |---|---|---|
# | `(3,)` | `(2, 3)` | 0, which is new |
# | `(2, 1)` | `(2, 3)` | 1, which grew |
# | `(3, 1)` | `(5, 3, 4)` | 0, which is new, and 2, which grew |
# | `()` | `(2, 3)` | both, as both are new |
#
# ### Exercise: Undo broadcasting
#
# Write `unbroadcast(grad, shape)`. The tuple `shape` is an operand's shape, and the tensor `grad`
# has a shape that it was broadcast to.
#
# - Return a tensor of exactly the shape `shape`. Each entry is the sum of the entries of `grad`
#   that belong to its copies.
# - The two shapes may be equal, `shape` may be `()`, and a dim of size 1 may have been stretched to
#   size 0.
# - Keep the dtype, and do not change `grad`.
# - Use tensor methods, such as `grad.sum(dim, keepdim=...)` and `grad.reshape(...)`, and no NumPy.
#   The next section tells you why. `dim` may be a tuple, but take care: an empty tuple means *all*
#   dims.
# - You may not call `sum_to_size` or `summed_to`. They are built on your function.

# %% piece="autograd-unbroadcast"

# %% [markdown]
# The supplied rule of `+` calls your function whenever the shapes differ. Networks often add the
# same vector of biases to every row of a matrix. Here there are four rows, so each bias is used
# four times.

# %%
bias = leaf([0.1, 0.2, 0.3])
rows = torch.zeros(4, 3, device=device) + bias
rows.backward(torch.ones_like(rows))
print(bias.grad.tolist())

# %% [markdown]
# ## 8. Multiplication and division
#
# *What must an op remember for its backward rule?*
#
# The local derivatives of a sum are always 1. Those of a product depend on the inputs, so `forward`
# has to save them. The library's own ops are subclasses of `Op`. They look like `Square`, but their
# `forward` works on raw arrays: `a.array` holds the numbers of `a`, and `a.xp` is NumPy, or CuPy on
# a GPU. Every `forward` is supplied. In each, look only at what it stores in `ctx`. You will not
# need its helpers, such as `empty_result`. This is the `forward` of `Mul`:
#
# {{source autograd_lib.ops.arithmetic:Mul.forward}}
#
# And this is the `forward` of `Div`:
#
# {{source autograd_lib.ops.arithmetic:Div.forward}}
#
# You met the derivatives of a product in section 1. For a quotient:
#
# $$
# \frac{\partial}{\partial a}\,\frac{a}{b} = \frac{1}{b} \qquad\qquad \frac{\partial}{\partial
# b}\,\frac{a}{b} = -\frac{a}{b^2}
# $$
#
# **Write every rule with tensor ops.** Then the backward pass is a calculation like any other. It
# can be recorded too, and differentiated again. A rule that uses NumPy, `.data`, `.detach()` or
# `.item()` gives the right first derivative, but its second derivative is silently wrong. The
# checks test both.
#
# Two more things hold for every rule. It never changes `grad` or a saved tensor in place. And it
# never calls `backward` or `torch.autograd.grad` itself.
#
# ### Exercise: Multiplication and division
#
# Complete `Mul.backward` and `Div.backward`. Each returns a pair: the gradient of `a`, then that of
# `b`.
#
# - `a` and `b` are tensors of the same dtype. A plain number, as in `x * 3`, has become a tensor
#   with no dims.
# - Either operand, or both, may have been broadcast. Your `unbroadcast` is available.
# - Any entry may be 0, except those of a divisor. Those may be very close to 0.
# - To square a tensor, multiply it by itself. The rule of `**` is the next exercise.
# - To save work, you may return `None` for an operand that needs no gradient.
#   `ctx.needs_input_grad` is a pair of booleans that tells you.

# %% piece="autograd-mul"

# %% [markdown]
# Now your library can do the example from the start of the lesson. Follow it node by node, and
# compare it with the table in section 1.

# %%
x, y, z = leaf(1.0), leaf(3.0), leaf(-3.0)
q = x + y
f = q * z
names = {"x": x, "y": y, "z": z, "q": q, "f": f}

viz.backward_steps(f, names=names)

# %%
q.retain_grad()
f.backward(retain_graph=True)  # keep the graph, so that we can draw it

viz.graph(f, names=names)

# %% [markdown]
# ### Shared weights
#
# Many networks use one weight in several places. That needs no new code, because your engine adds
# up the paths. Here a signal passes through the same weight three times. The result is $5w^3$, so
# the gradient should be $15w^2 = 60$.

# %%
w = leaf(2.0)
signal = 5.0
for _ in range(3):
    signal = signal * w
signal.backward()
print(w.grad.item())

# %% [markdown]
# ### The gradient of a gradient
#
# `torch.autograd.grad(result, inputs)` returns the gradients, and leaves `.grad` alone. With
# `create_graph=True` it records the backward pass, so each gradient has a graph of its own.
#
# For $f = x^2 y$ at $x = 3$, $y = 4$, we expect $\partial f / \partial x = 2xy = 24$.
# Differentiating that again gives $2y = 8$ with respect to $x$, and $2x = 6$ with respect to $y$.

# %%
x, y = leaf(3.0), leaf(4.0)
(slope,) = torch.autograd.grad(x * x * y, [x], create_graph=True)
by_x, by_y = torch.autograd.grad(slope, [x, y])

print("first derivative:  ", slope.item())
print("second derivatives:", by_x.item(), "and", by_y.item())

# %% [markdown]
# ## 9. Powers
#
# *Is a formula from school always safe in a computer?*
#
# Here is the supplied `forward` of `x ** n`:
#
# {{source autograd_lib.ops.arithmetic:Pow.forward}}
#
# The exponent $n$ is a plain number, so only $x$ needs a gradient. The formula is
#
# $$\frac{d}{dx}\,x^n = n\,x^{n-1}$$
#
# But look at $n = 0$. Then $x^0$ is 1 everywhere, so its derivative is 0 everywhere. The formula
# disagrees at one point:

# %%
print((0 * torch.tensor([2.0, 1.0, 0.0], device=device) ** -1).tolist())

# %% [markdown]
# Zero times infinity is `nan`, "not a number". One `nan` in a gradient soon spreads to all the
# weights.
#
# ### Exercise: Powers
#
# Complete `Pow.backward`. There is one input, so return one tensor.
#
# - `n` may be negative, and need not be a whole number. You may use `**` in the rule.
# - `x` may have negative entries if `n` is whole, and zeros if `n` is 0 or at least 1. For any `n`,
#   it may have very small positive entries.
# - For `n = 0`, return a tensor of zeros with the shape, dtype and device of `grad`. You can use
#   `torch` in every answer cell.

# %% piece="autograd-pow"

# %% [markdown]
# An op that works entry by entry lets us draw a whole derivative at once. Each output depends on
# one input only, so an upstream gradient of ones gives the slope at every point.

# %%
x = torch.linspace(-2, 2, 101, device=device).requires_grad_()
draw.curves(x, {"$x^3 - 2x$": with_derivatives(lambda x: x**3 - 2 * x, x)})

# %% [markdown]
# ## 10. Exp, log and sin
#
# *Should an op save its input or its result?*
#
# $$
# \frac{d}{dx}\,e^x = e^x \qquad\qquad \frac{d}{dx}\,\ln x = \frac{1}{x} \qquad\qquad
# \frac{d}{dx}\,\sin x = \cos x
# $$
#
# The derivative of $e^x$ is the result that `forward` has just computed. So `Exp` saves its result,
# and does not have to compute it again:
#
# {{source autograd_lib.ops.elementwise:Exp.forward}}
#
# `Log` saves its input:
#
# {{source autograd_lib.ops.elementwise:Log.forward}}
#
# So does `Sin`:
#
# {{source autograd_lib.ops.elementwise:Sin.forward}}
#
# ### Exercise: Exp, log and sin
#
# Complete the three rules. Each returns one tensor, with the shape and dtype of the input.
#
# - A given line hands you what was saved: `y` is a result, and `x` is an input.
# - `log` is the natural logarithm. Its input is positive, and may be very small.
# - Angles are in radians.
# - Tensors have the methods `exp()`, `log()`, `sin()` and `cos()`. The rule of `cos` is supplied.

# %% piece="autograd-elementwise"

# %% [markdown]
# You never wrote a rule for the three functions below. You do not have to: the engine chains the
# rules of their parts.

# %%
x = torch.linspace(-3, 3, 151, device=device).requires_grad_()
functions = {
    "sigmoid: $1 / (1 + e^{-x})$": lambda x: 1 / (1 + (-x).exp()),
    r"softplus: $\ln(1 + e^x)$": lambda x: (1 + x.exp()).log(),
    r"$e^{\sin x}$": lambda x: x.sin().exp(),
}
draw.curves(x, {name: with_derivatives(function, x) for name, function in functions.items()})

# %% [markdown]
# ## 11. Sums
#
# *How does one gradient go back to many inputs?*
#
# A loss must be one number, so it nearly always ends with a sum over a whole tensor. Each
# term of a sum has the local derivative 1, so each entry gets a *copy* of the gradient of the sum
# that it went into. This is the mirror of section 7. There, forward copied and backward added.
# Here, forward adds and backward copies.
#
# The hard part is to copy in the right direction. Say that `x` has shape `(2, 2)`, and `x.sum(1)`,
# the sum of each row, receives the gradient `[1, 2]`. Then all of row 0 must get 1, and all of row
# 1 must get 2. `expand` copies a tensor to a larger shape by the rules of broadcasting:

# %%
upstream = torch.tensor([1.0, 2.0], device=device)
print("from shape (2,), wrong:  ", upstream.expand(2, 2).tolist())
print("from shape (2, 1), right:", upstream.reshape(2, 1).expand(2, 2).tolist())

# %% [markdown]
# Both have the right shape, so the wrong one gives no error. The dims that the sum removed must
# first come back, with size 1, in their old places.
#
# The rule needs none of the input's numbers, so `forward` saves only its shape, and how it was
# summed:
#
# {{source autograd_lib.ops.reductions:Sum.forward}}
#
# ### Exercise: Sum
#
# Complete `Sum.backward`. Return a tensor of shape `input_shape`, with the dtype of `grad`.
#
# - `dims` is a tuple of the dims that were summed, in rising order. None of them is negative. For
#   `x.sum()` it lists all dims, so it is empty if `x` has no dims.
# - If `keepdim` is true, those dims are still in `grad`, with size 1. If not, they are gone.
# - `unsqueeze`, `reshape` and `expand` have supplied rules. Do not add dims by indexing with
#   `None`: the rule of indexing comes later.

# %% piece="autograd-sum"

# %% [markdown]
# The library's `gradcheck` compares your rules with your numerical gradient from lesson 1. Use it
# whenever you write a new op. It needs float64, because finite differences in float32 are too
# rough.

# %%
x = torch.randn(2, 3, dtype=torch.float64, device=device, requires_grad=True)
print(torch.autograd.gradcheck(lambda x: (x.exp().sum(1).log() ** 2).sum(), (x,)))

# %% [markdown]
# ## 12. Matrix products
#
# *Most of a network's work is matrix products. What is their backward rule?*
#
# Start with numbers. Let $C = AB$, and let $G$ be the upstream gradient, which has the shape of
# $C$:
#
# $$
# A = \begin{pmatrix} \mathbf{1} & 2 \\ 3 & 4 \end{pmatrix} \qquad
# B = \begin{pmatrix} 5 & 6 & 7 \\ 8 & 9 & 10 \end{pmatrix} \qquad
# G = \begin{pmatrix} 1 & 0 & 2 \\ 0 & 3 & 1 \end{pmatrix}
# $$
#
# Follow $A_{00}$, the entry in bold. It is used three times, all in row 0 of $C$:
#
# | used in | local derivative | upstream gradient | product |
# |---|---|---|---|
# | $C_{00} = A_{00} \cdot 5 + A_{01} \cdot 8$ | 5 | $G_{00} = 1$ | 5 |
# | $C_{01} = A_{00} \cdot 6 + A_{01} \cdot 9$ | 6 | $G_{01} = 0$ | 0 |
# | $C_{02} = A_{00} \cdot 7 + A_{01} \cdot 10$ | 7 | $G_{02} = 2$ | 14 |
#
# The three paths add up, so the gradient of $A_{00}$ is 19. We multiplied row 0 of $G$ with row 0
# of $B$, entry by entry, and added.
#
# **Predict:** what is the gradient of $A_{11}$, which is 4? And that of $B_{02}$, which is 7? The
# next cell measures them all, with your finite differences from lesson 1.

# %%
A, B, G = (
    torch.tensor(rows, dtype=torch.float64, device=device)
    for rows in ([[1, 2], [3, 4]], [[5, 6, 7], [8, 9, 10]], [[1, 0, 2], [0, 3, 1]])
)
of_a = torch.numerical_gradient(lambda A: (A @ B * G).sum(), A)
of_b = torch.numerical_gradient(lambda B: (A @ B * G).sum(), B)
print("the gradient of A:", of_a.round().long().tolist())
print("the gradient of B:", of_b.round().long().tolist())

# %% [markdown]
# Now in general. $A$ has shape $(n, k)$ and $B$ has shape $(k, m)$, so $C$ and $G$ have shape
# $(n, m)$. One entry of the product is
#
# $$C_{ij} = \sum_p A_{ip}\,B_{pj}$$
#
# So $A_{ip}$ is used once for each $j$, and there its local derivative is $B_{pj}$. In the same
# way, $B_{pj}$ is used once for each $i$. Adding up the paths gives the gradients of the loss $L$:
#
# $$
# \frac{\partial L}{\partial A_{ip}} = \sum_j G_{ij}\,B_{pj} \qquad\qquad \frac{\partial L}{\partial
# B_{pj}} = \sum_i A_{ip}\,G_{ij}
# $$
#
# Each of these sums is itself a matrix product, with one factor transposed. Find the two products
# on paper. The shapes will guide you: if $n$, $k$ and $m$ all differ, only one arrangement fits.
# Test them on the numbers above.
#
# A tensor with more than two dims is a batch of matrices. The last two dims are the matrix, and the
# **batch dims** before them are broadcast:

# %%
batch, matrix = torch.ones(5, 2, 3, device=device), torch.ones(3, 4, device=device)
print("five matrices times one matrix:", tuple((batch @ matrix).shape))
print("each of the five, transposed:  ", tuple(batch.mT.shape))

# %% [markdown]
# `.mT` swaps only the last two dims. `.T` would reverse all of them. And a matrix that was
# broadcast over a batch was used five times, which you know how to handle.
#
# That leaves vectors. As in lesson 1, a vector on the left acts as a row, and a vector on the right
# as a column. The result does not keep that extra dim, so the upstream gradient does not have it
# either:
#
# | `a` | `b` | `grad` | as matrices: `a` | `b` | `grad` |
# |---|---|---|---|---|---|
# | `(n, k)` | `(k,)` | `(n,)` | `(n, k)` | `(k, 1)` | `(n, 1)` |
# | `(k,)` | `(k, m)` | `(m,)` | `(1, k)` | `(k, m)` | `(1, m)` |
# | `(k,)` | `(k,)` | `()` | `(1, k)` | `(k, 1)` | `(1, 1)` |
# | `(k,)` | `(5, k, m)` | `(5, m)` | `(1, k)` | `(5, k, m)` | `(5, 1, m)` |
#
# Turn everything into matrices, and one rule serves all cases. Here is the supplied `forward`:
#
# {{source autograd_lib.ops.matmul:MatMul.forward}}
#
# ### Exercise: The matrix product
#
# Complete `MatMul.backward`. It serves `@`, `mm` and `dot`. Return the gradient of `a`, then that
# of `b`.
#
# - Each operand may be a vector, a matrix or a batch of matrices. Batch dims may have been
#   broadcast.
# - Each gradient has exactly the shape of its operand, so the gradient of a vector is a vector.
# - You can use `@`, `.mT`, `unsqueeze`, `squeeze`, `reshape` and `unbroadcast`. Again, do not index
#   with `None`.
# - As for `Mul`, you may return `None` for an operand that needs no gradient.
#
# Get two matrices right first, then batches, then vectors. The check tests them in that order.

# %% piece="autograd-matmul"

# %% [markdown]
# ## 13. An op of your own
#
# *If the engine can chain any ops, why write a new one?*
#
# The length of the vector $(3, 4)$ is $\sqrt{3^2 + 4^2} = 5$. Networks use lengths to measure how
# far apart two things are. You can build the length from ops that you have. Here it is for two
# vectors, one in each row:

# %%
x = leaf([[3.0, 4.0], [0.0, 0.0]])
lengths = (x * x).sum(-1) ** 0.5
lengths.sum().backward()

print("lengths: ", lengths.tolist())
print("gradient:", x.grad.cpu())

# %% [markdown]
# The first row is right. The gradient $(0.6, 0.8)$ is $(3, 4)$ divided by 5. In general, for the
# length $\ell$:
#
# $$\frac{\partial \ell}{\partial x_i} = \frac{x_i}{\ell}$$
#
# The second row is `nan`. The root has an infinite slope at 0, and the square has the slope 0. The
# engine multiplies the two, because it sees only one op at a time. But a length of 0 is common: it
# is the distance between a perfect answer and its target. There we want the gradient 0.
#
# One op for the whole formula can say so. It also leaves one node in place of three. You add an op
# as a subclass of `torch.autograd.Function`, like `Square` in section 6.
#
# ### Exercise: A new op
#
# Write the class `Length`, with the static methods `forward(ctx, x)` and `backward(ctx, grad)`.
#
# ```python
# Length.apply(torch.tensor([[3.0, 4.0], [5.0, 12.0]]))   # tensor([5., 13.])
# ```
#
# - `x` is a float tensor with one dim or more. The vectors lie along its last dim. The result has
#   the shape of `x` without that dim, and the same dtype.
# - A vector of zeros gets a gradient of zeros. Every other vector gets its exact gradient, however
#   short it is. So do not add a small number for safety.
# - `torch.where(mask, a, b)` takes `a` where the mask is true, and `b` elsewhere. A comparison such
#   as `t == 0` gives such a **mask**: a tensor of `True` and `False`.
# - Second derivatives must be right too, for vectors that are not zero. Nothing is recorded inside
#   `forward`. So give `ctx.save_for_backward` only `x`, or the very tensor that you return, or
#   both. Those come back from `ctx.saved_tensors` with their graphs, and other tensors do not.

# %% piece="autograd-length"

# %%
x = leaf([[3.0, 4.0], [0.0, 0.0]])
Length.apply(x).sum().backward()
print("gradient:", x.grad.cpu())

x = torch.randn(2, 3, dtype=torch.float64, device=device, requires_grad=True)
print("gradcheck:", torch.autograd.gradcheck(Length.apply, (x,)))

# %% [markdown]
# ## 14. When the gradient is wrong
#
# *The loss has the right value. Can its gradient still be broken?*
#
# Yes, in two ways, and you know enough of the engine to see why.
#
# **A saved tensor is changed.** An op saves a tensor without copying it. If an in-place op then
# changes that tensor, the rule would compute with the wrong numbers. So each tensor has a
# **version**, which counts its changes in place. If the version has moved on, `backward` stops with
# an error. An in-place op on a tensor that no op has saved does no harm.
#
# **The graph is cut.** Only ops on tracked tensors are recorded. A number that leaves its tensor,
# or passes through NumPy, comes back as a constant. If another path still leads to the weights,
# there is no error at all. The gradient just lacks a part.
#
# The function below should compute this loss, for a neuron with the sigmoid of section 10:
#
# $$
# \sum_i \left(\frac{1}{1 + e^{-s_i}} - \text{target}_i\right)^2 + \text{penalty} \cdot \sum_j w_j^2
# \qquad \text{where } s = \text{inputs} \cdot w
# $$
#
# The second term keeps the weights small, which is a kind of **regularization**. The value of the
# loss is right, so finite differences give the true gradient. But `backward` does not:


# %%
def penalized_loss(weights, inputs, targets, penalty):
    scores = inputs @ weights
    divisors = (-scores).exp()
    divisors += 1
    errors = 1 / divisors
    errors -= targets
    size = (weights * weights).sum().item()
    return (errors * errors).sum() + penalty * size


draw.both_gradients(penalized_loss, device, penalty=0.5)

# %% [markdown]
# ### Exercise: Repair a loss
#
# Copy the body of `penalized_loss` into the cell below, and mend it. It has two bugs, and the first
# hides the second.
#
# - It must return the same loss as before, as a tensor.
# - `backward` must give `weights` the true gradient, for any `penalty`.
# - `weights` is a vector, `inputs` has one example in each row, and `targets` has one number for
#   each example. Do not change them. `penalty` is a plain number.
#
# The cell after the check compares the two gradients again. Run it as often as you like.

# %% piece="autograd-repair"

# %%
draw.both_gradients(penalized_loss, device, penalty=0.5)

# %% [markdown]
# When both bugs are gone, the two lines agree. Use this test whenever you doubt a gradient.
#
# ## Milestone: train a network on your own engine
#
# *Is all of this enough to train a real network?*
#
# A **layer** is many neurons that read the same inputs. Its `weight` is a matrix with one column
# for each neuron, and its `bias` is a vector. For a **batch** of examples, one in each row, one
# matrix product computes all the weighted sums. Then the bias is added to every row.
#
# Two such layers in a row are still one linear function. To learn curves, a network needs a
# nonlinearity between them. The usual one is **ReLU**, which replaces each negative number by 0.
# You can make it with the mask `x > 0`: in a product, `True` and `False` count as 1 and 0. Layers
# with nonlinearities between them are a **multilayer perceptron**, or **MLP**.
#
# ### Exercise: A network, and one step of training
#
# Write two functions. In both, `layers` is a list of one or more pairs `(weight, bias)`. A layer
# from $k$ numbers to $m$ numbers has a weight of shape `(k, m)`, and a bias of shape `(m,)`.
#
# `network(layers, inputs)` returns the outputs for a batch. There is a ReLU *between* each two
# layers: not before the first, and not after the last.
#
# `train_step(layers, inputs, targets, learning_rate)` takes one step of gradient descent.
#
# - `targets` has the shape of the outputs. The loss is the sum of all squared errors, divided by
#   the number of rows. If the errors are `[[1, 2], [0, 3]]`, it is $14 / 2 = 7$.
# - Every weight and bias is a tracked leaf. Change each one in place, so that the caller sees it.
#   The library allows that only inside `torch.no_grad()`.
# - Each call must use only its own gradients.
# - Return the loss from before the step, as a plain number.

# %% piece="autograd-network"

# %% [markdown]
# First comes a classic test for a new engine: a batch of 64 random inputs with random targets. The
# network takes 1000 numbers in, has 100 **hidden** neurons in the middle, and gives 10 numbers out.
# There is no pattern to find, but with right gradients it can learn all 640 targets by heart.


# %%
def new_layer(inputs, outputs):
    weight = torch.randn(inputs, outputs, device=device) / inputs**0.5
    return weight.requires_grad_(), torch.zeros(outputs, device=device, requires_grad=True)


torch.manual_seed(0)
inputs, targets = torch.randn(64, 1000, device=device), torch.randn(64, 10, device=device)
layers = [new_layer(1000, 100), new_layer(100, 10)]

before = network(layers, inputs).detach()
training = viz.Training(200, "random targets")
for _ in training:
    training.record(train_step(layers, inputs, targets, learning_rate=0.01))
draw.outputs(targets, before, network(layers, inputs))

losses = training.losses
print(f"The loss fell from {losses[0]:.1f} to {losses[-1]:.1e}.")
assert losses[-1] < 1e-4 * losses[0], "the network should learn the batch by heart"

# %% [markdown]
# After training, the points lie on the diagonal: each output equals its target. Each step found
# the gradients of 101,000 weights and 110 biases, with one forward and one backward pass. Finite
# differences would have needed 202,220 forward passes.
#
# Now real data: the handwritten digits of lesson 1. An image has 64 pixels, so the first matrix is
# smaller. The target is 1 for the right digit and 0 for the other nine. Each step uses 64 random
# training images, and we test on images that the network has never seen.

# %%
images, labels = digits()
pixels = torch.from_numpy(images).to(device).view(-1, 64) / 16
labels = torch.from_numpy(labels).to(device)
one_hot = (labels.unsqueeze(1) == torch.arange(10, device=device)).float()

shuffled = torch.randperm(len(pixels), device=device)
train, test = shuffled[:1400], shuffled[1400:]
layers = [new_layer(64, 100), new_layer(100, 10)]

training = viz.Training(1000, "digits")
for _ in training:
    batch = train[torch.randint(0, len(train), (64,), device=device)]
    training.record(train_step(layers, pixels[batch], one_hot[batch], learning_rate=0.05))

with torch.no_grad():
    guesses = network(layers, pixels[test]).argmax(dim=1)
accuracy = (guesses == labels[test]).float().mean().item()

print(f"{accuracy:.1%} of {len(test)} unseen digits are right.")
assert accuracy > 0.93, "the network should pass 93%"
print("Milestone reached: your engine and your rules have trained your network.")

# %% [markdown]
# ## Written question (10 points)
#
# A friend shows you a simpler engine, with no topological order. When a gradient reaches a node,
# the node runs its rule at once, and sends the results on to its inputs. A node that is reached
# twice runs twice. Leaves add up all that they receive.
#
# 1. Does this engine give the right gradients? Explain with the chain rule.
# 2. Start from a leaf `x`, and repeat `x = x + x` 30 times. About how many backward rules does your
#    friend's engine run, and how many does yours? Why?
# 3. Your friend repairs the speed like this: a node runs the first time that it is reached, and
#    never again. In the graph of part 2, what gradient does the leaf get now, and what is the right
#    one?
#
# Answer in five to eight sentences.

# %% [markdown] question="autograd-written" points=10
# Yes, the gradients are right. The chain rule says that a gradient is the sum, over all paths from
# the result to the leaf, of the product of the local derivatives on the path. A rule is linear in
# its upstream gradient, so sending the gradients on one at a time and adding at the leaf gives the
# same as adding first.
#
# But each `x + x` doubles the number of paths, so the friend's engine runs
# $1 + 2 + \dots + 2^{29} = 2^{30} - 1$ rules, about a billion. Mine runs 30, because in topological
# order a node waits for all its gradients, adds them, and runs once.
#
# After the repair, each node passes on only its first gradient, which is 1, and the second is
# lost. The first addition sends 1 to the leaf twice, so the leaf gets 2. The right gradient is
# $2^{30}$.
#
# **Rubric**
#
# - 3 points: the gradients are right, because every path is followed once and the paths add up (1
#   point for "yes" without a reason).
# - 2 points: about $2^{30}$ rules, because the number of paths doubles at each step.
# - 2 points: 30 rules, because the order lets each node add up its gradients before it runs.
# - 3 points: gradients that arrive later are lost, so the leaf gets 2 in place of $2^{30}$ (accept
#   1, if the answer treats the leaf as a node that also runs only once).

# %% [markdown]
# ## What you have built
#
# - The forward pass **records** a graph: one node for each op, linked to the nodes of its inputs.
# - **Backpropagation** walks that graph in topological order, from the result to the leaves.
#   Derivatives multiply along a path, and paths add up.
# - Each rule is a **vector-Jacobian product**. A gradient has the shape of its tensor. What forward
#   copies, backward adds, and what forward adds, backward copies.
# - **Reverse mode** gives the gradients of all weights in one pass, and pays for it with memory.
# - A gradient breaks if a saved tensor is changed, or if the graph is cut. Finite differences find
#   both.
#
# ### The same in PyTorch
#
# With `import torch`, your `Length`, `penalized_loss`, `network` and `train_step` need no change,
# as long as they use only tensor methods. This is the example of section 1:
#
# ```python
# import torch
#
# x, y, z = (torch.tensor(number, requires_grad=True) for number in (1.0, 3.0, -3.0))
# f = (x + y) * z
# print(f.grad_fn.next_functions)   # the parents: AddBackward0 and AccumulateGrad
# f.backward()
# print(x.grad, y.grad, z.grad)     # tensor(-3.) tensor(-3.) tensor(4.)
# ```
#
# The differences are inside. `link`, `parents`, `propagate` and `unbroadcast` are our own names.
#
# - **The engine is written in C++.** It uses Kahn's algorithm, but does not build the whole order
#   first: it puts a node in a queue when its count reaches 0. Each GPU has its own queue and
#   thread.
# - **Most rules are generated.** They are one-line formulas in a file called `derivatives.yaml`.
#   You would recognise the lines for `mul`, `exp` and `sin`.
# - **The engine undoes broadcasting.** If a rule returns a gradient with a stretched shape, PyTorch
#   sums it down. Our engine does that only for a `Function`. For an `Op` it reports an error, so
#   that you see the mistake.
# - **There is no `Op` class.** The built-in ops are C++ too. You add your own as a `Function`.
# - **There is a forward mode too**, in `torch.func.jvp`. It suits functions with few inputs and
#   many outputs.
#
# ### Readings
#
# - Andrej Karpathy, [micrograd](https://github.com/karpathy/micrograd). A scalar engine in about
#   100 lines. Compare it with your `Value`.
# - Christopher Olah, [Calculus on Computational Graphs:
#   Backpropagation](https://colah.github.io/posts/2015-08-Backprop/) (2015). Forward and reverse
#   mode, in pictures.
# - Baydin, Pearlmutter, Radul and Siskind, [Automatic Differentiation in Machine Learning: a
#   Survey](https://arxiv.org/abs/1502.05767) (2018). The whole field, with its history.
# - PyTorch's notes on [Autograd mechanics](https://pytorch.org/docs/stable/notes/autograd.html).
#   Saved tensors, `no_grad` and in-place ops.
#
# You held the weights in a list, and wrote the network as a bare function. In the next lesson you
# build layers that look after their own weights.
#
# **Before you hand in:** save the notebook. Then run `graders.scores()` in a new cell, to see every
# score as grading would give it.
#
# ## Going further
#
# These two rules are practice, and give no points. The library's own rule runs until you try one.

# %% [markdown]
# ### A corner
#
# *What is the derivative of a function with a corner?*
#
# `clamp` holds values between two bounds, so `x.clamp(min=0)` is a ReLU. Between the bounds, the
# output follows the input, so the gradient passes. Outside, a small change of the input does
# nothing, so the gradient is 0. Exactly on a bound there is a corner, which has no derivative. We
# follow PyTorch's `clamp`, and let the gradient pass.
#
# A comparison gives a mask. In a product, its `True` and `False` count as 1 and 0.

# %%
values = torch.tensor([1.0, 5.0, 9.0], device=device)
print("a mask:      ", (values > 2).tolist())
print("two, joined: ", ((values > 2) & (values < 7)).tolist())
print("in a product:", (values * (values > 2)).tolist())

# %% [markdown]
# You can also choose with a mask: `torch.where(mask, a, b)` takes `a` where the mask is true, and
# `b` elsewhere. Here is the supplied `forward`:
#
# {{source autograd_lib.ops.comparisons:Clamp.forward}}
#
# ### Practice: Clamp
#
# Complete `Clamp.backward`. Return one tensor, with the shape and dtype of `x`.
#
# - `low` and `high` are Python numbers. A bound that was not given is infinite, so it needs no
#   special case.
# - Where `x` lies between the bounds, or exactly on one, the upstream gradient passes unchanged.
#   Everywhere else the gradient is 0.

# %% piece="autograd-clamp"

# %% [markdown]
# Your rule draws the derivative as a gate: open between the bounds, and closed outside. Where a
# ReLU is closed, no gradient passes through it to the weights before it.

# %%
x = torch.linspace(-2, 2, 401, device=device).requires_grad_()
clamped = {"x.clamp(min=0)": x.clamp(min=0), "x.clamp(-1, 0.5)": x.clamp(-1, 0.5)}
slopes = {name: (y, *torch.autograd.grad(y.sum(), [x])) for name, y in clamped.items()}
draw.curves(x, slopes)

# %% [markdown]
# ### Picking entries
#
# *What if an entry is read twice, or not at all?*
#
# Indexing computes nothing. It only picks entries. So backward sends each gradient to the place
# that its value came from. An entry that was not picked gets 0. An entry that was picked twice gets
# the sum of two gradients.

# %%
draw.picks(torch.tensor([10.0, 20.0, 30.0, 40.0]), [0, 2, 0], torch.tensor([1.0, 2.0, 4.0]))

# %% [markdown]
# It is tempting to start from zeros, and write the gradient in with `+=`. But look at place 0,
# which should get $1 + 4 = 5$:

# %%
total = torch.zeros(4, device=device)
total[[0, 2, 0]] += torch.tensor([1.0, 2.0, 4.0], device=device)
print(total.tolist())

# %% [markdown]
# Python reads all the old values, adds to them, and then writes them all back. Place 0 is written
# twice, and only one of the two values stays.
#
# The library has two helpers that write at an index. Both return a *new* tensor, and both have
# backward rules of their own.
#
# - `put_at(x, index, values)` replaces the entries of `x` at `index`.
# - `add_at(x, index, values)` adds to them, once for each time that they appear in `index`.
#
# Here is the supplied `forward`:
#
# {{source autograd_lib.ops.indexing:Index.forward}}
#
# ### Practice: Indexing
#
# Complete `Index.backward`. Return a tensor of shape `input_shape`, with the dtype and device of
# `grad`.
#
# - `index` may hold numbers, slices, lists of positions or masks. You do not have to look inside:
#   both helpers take it as it is.
# - An entry that was not picked gets 0. One that was picked several times gets the sum of its
#   gradients.
# - `torch.zeros(shape)` is always float32 and on the CPU. `t.new_zeros(shape)` has the dtype and
#   device of `t`.

# %% piece="autograd-index"

# %% [markdown]
# A language model keeps one row of numbers for each word, and looks the rows up by index. The
# gradient of this table counts how often each word was used.

# %%
words = ["to", "be", "or", "not", "question"]
sentence = [0, 1, 2, 3, 0, 1]  # to be or not to be

table = torch.randn(len(words), 2, device=device, requires_grad=True)
table[sentence].sum().backward()
print(dict(zip(words, table.grad[:, 0].tolist(), strict=True)))
