# %% [markdown]
# # Lesson 2: Autograd
#
# A **network** is a function with many numbers that we can adjust, its **weights**. To train it is
# to adjust them until its error is small. So we must know how each weight changes the error.
#
# In lesson 1 you measured such a gradient with finite differences: move one number a little, and
# run the whole function again. That takes two runs for each weight. For a million weights, it is
# far too slow.
#
# In this lesson you build **autograd** (automatic differentiation). It finds *all* the gradients,
# exactly, for about the cost of two more runs. You first write the engine behind `loss.backward()`,
# then the rules that tell it the derivative of each operation. At the end, your engine trains a
# network with 101,000 weights.
#
# There are ten exercises (90 points) and one written question (10 points). Plan for two to three
# hours. You need the derivatives of school mathematics, and no more.
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. Make a new tensor with `device=grad.device`, or with `zeros_like(grad)`.

# %% setup=true

# %%
import autograd_lib as torch
from autograd_lib import viz
from autograd_lib.autograd import Function
from graders.datasets import digits
from graders.pictures import autograd as draw

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
print("This lesson runs on:", device)


def leaf(values):
    """A new tensor whose gradient we want."""
    return torch.tensor(values, device=device, requires_grad=True)


# %% [markdown]
# ## 1. A calculation leaves a graph behind
#
# *How can a result know where it came from?*
#
# Take $f = (x + y)\,z$ at $x = 1$, $y = 3$, $z = -3$. The computer does it in two steps: first
# $q = x + y$, then $f = q\,z$. Going from the inputs to the result is the **forward pass**.
#
# If a tensor has `requires_grad=True`, the library records every operation, or **op**, that uses
# it. The record is called the **computational graph**.

# %%
x, y, z = leaf(1.0), leaf(3.0), leaf(-3.0)
q = x + y
f = q * z

viz.graph(f, names={"x": x, "y": y, "z": z, "q": q, "f": f})

# %% [markdown]
# Each recorded op is a **node** of the graph, drawn as a blue box with its result. The names are
# PyTorch's: `AddBackward0` is the node of an addition. A result points to the node that made it,
# through `grad_fn`. No op made `x`, `y` or `z`, so they have no `grad_fn`. Such a tensor is a
# **leaf**, drawn in green. The weights of a network are leaves.
#
# A result requires a gradient if any of its inputs does. If none does, nothing is recorded,
# and the result counts as a leaf too.

# %%
constant = torch.tensor(2.0, device=device) + 1

for name, tensor in {"x": x, "q": q, "f": f, "constant": constant}.items():
    print(
        f"{name:9} requires_grad={tensor.requires_grad!s:6} is_leaf={tensor.is_leaf!s:6}",
        f"grad_fn={tensor.grad_fn}",
    )

# %% [markdown]
# Only floating-point tensors can have a gradient. A derivative asks what happens after a very small
# change, and a whole number cannot change by a very small amount.

# %%
try:
    leaf([1, 2, 3])
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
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
# ## 2. The chain rule
#
# *How do the derivatives of small steps give the derivative of the whole?*
#
# Each op knows its own **local derivatives**. For $f = q\,z$, we have
# $\partial f / \partial q = z = -3$. For $q = x + y$, we have $\partial q / \partial x = 1$. The
# **chain rule** says that along a path, derivatives multiply:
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
# In our library an op is one class, with its forward step and its backward rule side by side. Here
# is a new op, $x^2$. Its `backward` takes the upstream gradient `grad`, and returns a gradient for
# each input. The first argument, `ctx` (for "context"), is the node itself. `forward` stores there
# what `backward` will need. To run the op and record it, call `Square.apply`.


# %%
class Square(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return grad * (2 * x)


print(Square.apply(leaf(3.0)))

# %% [markdown]
# A rule knows only its own op. Something must call the rules one after another, and carry the
# gradients between them. That is the **engine**. You build it now, in two parts. To test it, we
# have `Square`, and the supplied rules of `+` and `-`.

# %% [markdown]
# ## 3. The order of the nodes
#
# *When is a node ready to pass its gradient on?*
#
# The chain rule has a second half. If a tensor is used twice, it changes the result along two
# paths, and the gradients of the two paths **add up**.
# We call what arrives along one path a **share**.
#
# Here `b` is used twice: by `c`, and directly by `d`. Since $b = 2a$ and $c = b^2$, we have
# $d = 2a + 4a^2$. Its derivative is $2 + 8a$, which is 10 at $a = 1$.

# %%
a = leaf(1.0)
b = a + a
c = Square.apply(b)
d = b + c

viz.graph(d, names={"a": a, "b": b, "c": c, "d": d})

# %% [markdown]
# Let us do this backward pass with plain numbers, and run the three nodes in two different orders.

# %%
local_derivatives = {"d": {"b": 1, "c": 1}, "c": {"b": 4}, "b": {"a": 2}}

for order in ("dbc", "dcb"):
    received = {"d": 1, "c": 0, "b": 0, "a": 0}
    for name in order:
        for source, slope in local_derivatives[name].items():
            received[source] += received[name] * slope
    print(f"in the order {', '.join(order)}, the gradient of a is", received["a"])

# %% [markdown]
# The first order gives a wrong answer, and no error. Node `b` ran before the share from `c` had
# arrived.
#
# So a node must wait for *all* the nodes that use its result. A list in which this holds for every
# node is in **topological order**.
#
# To find such a list, you need just one thing from a node. `node.parents` lists the nodes that made
# its inputs. For an input that is a leaf, it lists a small node called `AccumulateGrad`. That node
# collects the leaf's gradient, and has no parents.

# %%
print("parents of d:", [node.name() for node in d.grad_fn.parents])
print("parents of b:", [node.name() for node in b.grad_fn.parents])

# %% [markdown]
# Note that `b = a + a` lists the same parent twice.
#
# Try to find the order by hand. Write next to each node how many shares it is waiting for: `d`
# waits for 0, `c` for 1, `b` for 2 and `a` for 2. Only `d` can run. When it has run, `c` waits for
# 0, and `b` for 1. Which node is next? Carry on to the end, and you have a method.
#
# ### Exercise: The topological order
#
# Write `topological_order(root)`. The **root** is the node of the final result.
#
# - Return a `list` with `root` and every node that can be reached from it through `parents`, each
#   once.
# - Each node stands before all of its parents, so `root` is first. Often several orders are right,
#   and any of them will do.
# - Use no recursion. Python allows only about 1000 nested calls, and real graphs are deeper.
# - Stay fast on large graphs. Do not follow every path, and do not search through a list with `in`.
#   Nodes can be members of a set, or keys of a dictionary.
# - Do not change the nodes, and keep nothing from one call to the next.
# - You may not use `graphlib` or `sys.setrecursionlimit`.
#
# If you are stuck, run `graders.hint("autograd-order")` in a new cell. Each call shows one more
# hint, and every exercise has them.

# %% piece="autograd-order"

# %%
from autograd_lib.autograd import engine

names = {b.grad_fn: "b", c.grad_fn: "c", d.grad_fn: "d"}
print([names.get(node, "a") for node in engine.topological_order(d.grad_fn)])

# %% [markdown]
# ## 4. The backward pass
#
# *Who carries the gradients from node to node?*
#
# `node.propagate(grad)` runs one node's backward rule. It returns a list of `(parent, gradient)`
# pairs: the shares that must be sent on. Here we send 1 into the node of `c`, which squared
# $b = 2$. It has one share, for the node of `b`.

# %%
for parent, share in c.grad_fn.propagate(torch.tensor(1.0, device=device)):
    print("send", share.item(), "to", parent.name())

# %% [markdown]
# The node of a leaf sends nothing on. Its `propagate` stores the gradient in the leaf.
#
# ### Exercise: The backward pass
#
# Write `backward_pass(root, seed)`. The tensor `seed` is the upstream gradient of `root`. You can
# call `topological_order`.
#
# - Call `propagate` once on each node, the nodes of leaves too. Give it the sum of all the shares
#   that were sent to that node.
# - A rule may decide to send nothing to a parent. Skip a node to which nothing was sent. A share of
#   zero is still a share.
# - Add tensors with `+`, never with `+=`. On tensors, `+=` works in place, and the rule of an
#   addition sends the very same tensor to both parents. You would change the other parent's share
#   too.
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
# `backward` *adds* to `.grad`; it does not replace it. That lets you collect a gradient in several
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
# ### A result with many numbers needs a seed
#
# The **seed** is the first upstream gradient. For a single number it is 1. For a vector there is no
# natural choice, so you must give one. The seed $v$ asks for the gradient of the weighted sum
# $v_1 y_1 + v_2 y_2 + \dots$

# %%
x = leaf([1.0, 2.0, 3.0])
y = Square.apply(x)
try:
    y.backward()
except RuntimeError as error:
    print("RuntimeError:", error)

y.backward(torch.tensor([1.0, 0.0, 10.0], device=device))
print("with a seed:", x.grad.tolist())

# %% [markdown]
# The checks in this lesson use a seed of random numbers, named `upstream`. A seed of ones would
# hide a rule that forgets to multiply by the upstream gradient.
#
# ### Stopping the recording
#
# `x.detach()` has the same numbers as `x`, but no history: gradients stop there. Inside
# `with torch.no_grad():` nothing is recorded at all. Use it to update weights, and to test a model.

# %%
x = leaf(3.0)
(Square.apply(x) + Square.apply(x.detach())).backward()
print("only one of the two squares counts:", x.grad.item())

with torch.no_grad():
    print("recorded inside no_grad:", (x + x).requires_grad)

# %% [markdown]
# ## 5. Broadcasting, backwards
#
# *What is the gradient of a tensor that was stretched?*
#
# The engine is finished. The rest of the lesson gives it backward rules. One law holds for them
# all: **a gradient has the shape and the dtype of its tensor.**
#
# Broadcasting seems to break this law. Add a column of shape `(2, 1)` to a matrix of shape
# `(2, 3)`, and the upstream gradient has shape `(2, 3)`. But broadcasting only *uses each entry
# several times*, and you know what to do then: the shares add up.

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
# same vector, called a **bias**, to every row of a matrix. Here there are four rows, so each entry
# of the bias is used four times.

# %%
bias = leaf([0.1, 0.2, 0.3])
rows = torch.zeros(4, 3, device=device) + bias
rows.backward(torch.ones_like(rows))
print(bias.grad.tolist())

# %% [markdown]
# ## 6. Multiplication and division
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
# You met the derivatives of a product in section 2. For a quotient:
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
# compare it with the table in section 2.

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
# up the shares. Here a signal passes through the same weight three times. The result is $5w^3$, so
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
# ## 7. Powers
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
# one input only, so a seed of ones gives the slope at every point.


# %%
def with_derivatives(function, x):
    y = function(x)
    (first,) = torch.autograd.grad(y, [x], torch.ones_like(y), create_graph=True)
    (second,) = torch.autograd.grad(first, [x], torch.ones_like(y))
    return y, first, second


x = torch.linspace(-2, 2, 101, device=device).requires_grad_()
draw.curves(x, {"$x^3 - 2x$": with_derivatives(lambda x: x**3 - 2 * x, x)})

# %% [markdown]
# ## 8. Exp, log and sin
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
# ## 9. Sums
#
# *How does one gradient go back to many inputs?*
#
# Training needs one number that measures the error: the **loss**. It is nearly always a sum. Each
# term of a sum has the local derivative 1, so each entry gets a *copy* of the gradient of the sum
# that it went into. This is the mirror of section 5. There, forward copied and backward added.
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
# ## 10. Matrix products
#
# *Most of a network's work is matrix products. What is their backward rule?*
#
# Let $C = AB$, where $A$ has shape $(n, k)$ and $B$ has shape $(k, m)$. The upstream gradient $G$
# has the shape of $C$, which is $(n, m)$. One entry of the product is
#
# $$C_{ij} = \sum_p A_{ip}\,B_{pj}$$
#
# So $A_{ip}$ is used once for each $j$, and there its local derivative is $B_{pj}$. In the same
# way, $B_{pj}$ is used once for each $i$. Adding up the shares gives the gradients of the loss $L$:
#
# $$
# \frac{\partial L}{\partial A_{ip}} = \sum_j G_{ij}\,B_{pj} \qquad\qquad \frac{\partial L}{\partial
# B_{pj}} = \sum_i A_{ip}\,G_{ij}
# $$
#
# Each of these sums is itself a matrix product, with one factor transposed. Find the two products
# on paper. The shapes will guide you: if $n$, $k$ and $m$ all differ, only one arrangement fits.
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
# That is enough to learn something. We hide three numbers in a linear function, and find them again
# from examples. The method is **gradient descent**: take a small step against the gradient, and
# repeat.

# %%
examples = torch.randn(50, 3, device=device)
answers = examples @ torch.tensor([2.0, -1.0, 0.5], device=device)

guess = leaf([0.0, 0.0, 0.0])
for _ in range(60):
    ((examples @ guess - answers) ** 2).sum().backward()
    with torch.no_grad():
        guess -= 0.005 * guess.grad
    guess.grad = None

print([round(number, 3) for number in guess.tolist()])

# %% [markdown]
# ## 11. Clamp
#
# *What is the derivative of a function with a corner?*
#
# Two matrix products in a row are still one linear function. To learn curves, a network needs a
# bend between them. The usual one is `x.clamp(min=0)`, also called **ReLU**: it replaces each
# negative number by 0.
#
# In general, `clamp` holds values between a lower and an upper bound. Between the bounds, the
# output follows the input, so the gradient passes. Outside, a small change of the input does
# nothing, so the gradient is 0. Exactly on a bound there is a corner, which has no derivative. We
# follow PyTorch's `clamp`, and let the gradient pass.
#
# A comparison gives a **mask**: a tensor of `True` and `False`. In a product, these count as 1 and
# 0.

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
# ### Exercise: Clamp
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
# ## 12. Indexing
#
# *What if an entry is read twice, or not at all?*
#
# Indexing computes nothing. It only picks entries. So backward sends each gradient to the place
# that its value came from. An entry that was not picked gets 0. An entry that was picked twice gets
# the sum of two shares.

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
# ### Exercise: Indexing
#
# Complete `Index.backward`. Return a tensor of shape `input_shape`, with the dtype and device of
# `grad`.
#
# - `index` may hold numbers, slices, lists of positions or masks. You do not have to look inside:
#   both helpers take it as it is.
# - An entry that was not picked gets 0. One that was picked several times gets the sum of its
#   shares.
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

# %% [markdown]
# ## Milestone: train a network on your own engine
#
# The network takes 1000 numbers in, has 100 **hidden** numbers in the middle, and gives 10 numbers
# out. It is two matrix products with a ReLU between them. The loss is the sum of the squared
# errors.
#
# First comes a classic test for a new engine: a batch of 64 random inputs with random targets.
# There is no pattern to find, but with right gradients the network can learn all 640 targets by
# heart. The number that scales each step is the **learning rate**.


# %%
def new_weights(rows, columns):
    return (torch.randn(rows, columns, device=device) / rows**0.5).requires_grad_()


def network(inputs, w1, w2):
    return inputs.mm(w1).clamp(min=0).mm(w2)


def train_step(inputs, targets, weights, learning_rate):
    loss = (network(inputs, *weights) - targets).pow(2).sum()
    loss.backward()
    with torch.no_grad():
        for weight in weights:
            weight -= learning_rate * weight.grad
            weight.grad.zero_()
    return loss.item()


torch.manual_seed(0)
inputs, targets = torch.randn(64, 1000, device=device), torch.randn(64, 10, device=device)
weights = [new_weights(1000, 100), new_weights(100, 10)]

before = network(inputs, *weights).detach()
training = viz.Training(200, "random targets")
for _ in training:
    training.record(train_step(inputs, targets, weights, learning_rate=1e-4))
draw.outputs(targets, before, network(inputs, *weights))

losses = training.losses
print(f"The loss fell from {losses[0]:.0f} to {losses[-1]:.1e}.")
assert losses[-1] < 1e-4 * losses[0], "the network should learn the batch by heart"

# %% [markdown]
# After training, the points lie on the diagonal: each output equals its target. Each step found
# 101,000 derivatives with one forward and one backward pass. Finite differences would have needed
# 202,000 forward passes.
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
weights = [new_weights(64, 100), new_weights(100, 10)]

training = viz.Training(1000, "digits")
for _ in training:
    batch = train[torch.randint(0, len(train), (64,), device=device)]
    training.record(train_step(pixels[batch], one_hot[batch], weights, learning_rate=1e-3))

with torch.no_grad():
    guesses = network(pixels[test], *weights).argmax(dim=1)
accuracy = (guesses == labels[test]).float().mean().item()

print(f"{accuracy:.1%} of {len(test)} unseen digits are right.")
assert accuracy > 0.93, "the network should pass 93%"
print("Milestone reached: your engine and your rules have trained a network.")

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
# its upstream gradient, so sending the shares on one at a time and adding at the leaf gives the
# same as adding first.
#
# But each `x + x` doubles the number of paths, so the friend's engine runs
# $1 + 2 + \dots + 2^{29} = 2^{30} - 1$ rules, about a billion. Mine runs 30, because in topological
# order a node waits for all its shares, adds them, and runs once.
#
# After the repair, each node passes on only its first share, which is 1, and the second share is
# lost. The first addition sends 1 to the leaf twice, so the leaf gets 2. The right gradient is
# $2^{30}$.
#
# **Rubric**
#
# - 3 points: the gradients are right, because every path is followed once and the paths add up (1
#   point for "yes" without a reason).
# - 2 points: about $2^{30}$ rules, because the number of paths doubles at each step.
# - 2 points: 30 rules, because the order lets each node add up its shares before it runs.
# - 3 points: shares that arrive later are lost, so the leaf gets 2 in place of $2^{30}$ (accept 1,
#   if the answer treats the leaf as a node that also runs only once).

# %% [markdown]
# ## What PyTorch does differently
#
# `requires_grad`, `backward`, `no_grad` and the tensor methods mean the same in PyTorch. The
# differences are inside: `parents`, `propagate`, `unbroadcast` and `add_at` are our own names.
#
# - **The engine is written in C++.** It does not build the whole order first. It counts how many
#   shares each node is waiting for, and puts a node in a queue when its count reaches 0. Each GPU
#   has its own queue and thread.
# - **Most rules are generated.** They are one-line formulas in a file called `derivatives.yaml`.
#   You would recognise the lines for `mul`, `exp` and `sin`.
# - **The engine undoes broadcasting.** If a rule returns a gradient with a stretched shape, PyTorch
#   sums it down. Our engine does that only for a `Function`. For an `Op` it reports an error, so
#   that you see the mistake.
# - **There is no `Op` class.** The built-in ops are C++ too. You add your own as a `Function`: the
#   `Square` of section 2 runs in PyTorch without a change.
# - **There is also a forward mode.** It carries derivatives along with the values, from the inputs
#   to the result. It takes one pass for each *input*, so it suits functions with few inputs and
#   many outputs. A loss is the opposite.
#
# You held the weights in a list, and wrote the network as a bare function. In the next lesson you
# build layers that look after their own weights.
