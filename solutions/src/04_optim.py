# %% [markdown]
# # Lesson 4: Optimizers
#
# Your library can now compute the gradient of any loss. But a gradient only says which way is
# uphill, right here. It does not say how far to go, or what to learn from the steps so far.
# An **optimizer** makes these decisions.
#
# In this lesson you build `autograd_lib.optim`: the loop of a step, then SGD, momentum, RMSprop,
# Adam and AdamW. Each one cures a weakness of an earlier one. You repair a run that does not learn.
# Then you write three things from an empty cell: an optimizer from a research paper, a schedule for
# the learning rate, and a search for the best rate. At the end, your search tunes your six
# optimizers, and they race each other on handwritten digits.
#
# **You need** tensors and in-place changes (lesson 1), `backward` and `no_grad` (lesson 2), modules
# and losses (lesson 3), and how to write a Python class.
#
# Plan for up to four hours. A place to stop halfway is marked.
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. What an optimizer remembers must stay on the device of its parameter.
#
# Run the first two cells now, and again after every restart. They are all that you need to go on
# from any section.

# %% setup=true

# %%
import tempfile
from functools import partial
from pathlib import Path

import autograd_lib as torch
from autograd_lib import nn, optim
from autograd_lib.nn import functional as F
from graders.pictures import optim as draw

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
task = draw.DigitsTask(device)
print("This lesson runs on:", device)


def valley(x, y):
    return 0.5 * (x * x + 20 * y * y)


def start():
    return torch.tensor([-4.0, 1.0], device=device, requires_grad=True)


def walk(optimizer_class, steps=40, **options):
    """The points that an optimizer visits on its way down the valley."""
    weight = start()
    optimizer = optimizer_class([weight], **options)
    path = [weight.tolist()]
    for _ in range(steps):
        optimizer.zero_grad()
        valley(weight[0], weight[1]).backward()
        optimizer.step()
        path.append(weight.tolist())
    return path


draw.preview(valley)

# %% [markdown]
# This is where you are going. Both walks have the same start, the same loss and the same
# number of steps. Only the optimizer differs, and you will write both.
#
# ## 1. Walking downhill
#
# *How far should one step go?*
#
# A real network has too many weights to draw, so we start with two, $x$ and $y$, and this loss:
#
# $$L(x, y) = \tfrac{1}{2}\,(x^2 + 20\,y^2)$$
#
# It is a long, narrow valley: gentle along $x$, steep along $y$, lowest at $(0, 0)$. The losses
# of real networks are full of such valleys.
#
# **Gradient descent** takes a small step against the gradient, again and again. The number that
# scales the step is the **learning rate**, `lr` in code and $\eta$ ("eta") in formulas. Training
# finds the weights, but *you* choose the rate. A setting of this kind is a **hyperparameter**, and
# to **tune** it is to look for a good value.
#
# **Predict.** The gradient along $y$ is $20y$. From $y = 1$, where does one step land with a rate
# of 0.05? And with 0.1? What happens above 0.1? Then run the cell, which tries four rates.


# %%
def walk_by_hand(lr, steps=40):
    weight = start()
    path = [weight.tolist()]
    for _ in range(steps):
        weight.grad = None
        valley(weight[0], weight[1]).backward()
        gradient = weight.grad
        with torch.no_grad():
            weight -= lr * gradient
        path.append(weight.tolist())
    return path


draw.paths(valley, {f"lr = {lr}": walk_by_hand(lr) for lr in (0.01, 0.05, 0.095, 0.102)})

# %% [markdown]
# These are **contour plots**. Like the lines on a hiking map, each grey line joins points of equal
# height. Each dot is one step.
#
# Each step multiplies $y$ by $1 - 20\eta$. With a small rate, the walk is safe but slow. With 0.05,
# it lands on $y = 0$ at once. With a larger one, it jumps from wall to wall. Above 0.1, each jump
# lands higher than the last: the run **diverges**. So the steep direction sets a limit on the rate,
# and under that limit the gentle direction crawls. Most of this lesson is about escaping from this
# trap.
#
# ## 2. Zero, backward, step
#
# *Which parts of that loop are always the same?*
#
# Every training loop does three things: forget the old gradients, compute new ones, and move the
# weights. With an optimizer they are `optimizer.zero_grad()`, `loss.backward()` and
# `optimizer.step()`.
#
# An optimizer keeps its parameters in **parameter groups**, so that different parts of a model
# can have different options. `optimizer.param_groups` is a list of dictionaries. Each holds a list
# of tensors under `"params"`, and that group's options under their names.

# %%
model = nn.Linear(3, 1).to(device)
optimizer = optim.SGD([{"params": [model.weight]}, {"params": [model.bias], "lr": 0.5}], lr=0.1)

for group in optimizer.param_groups:
    print("lr:", group["lr"], " shapes:", [tuple(p.shape) for p in group["params"]])

# %% [markdown]
# Why forget the old gradients? Because `backward` *adds* to `.grad`. The true gradient of this
# bias is 1 each time, but look:

# %%
for attempt in range(3):
    model(torch.ones(1, 3, device=device)).sum().backward()
    print(f"after backward {attempt + 1}: bias.grad = {model.bias.grad.item()}")

# %% [markdown]
# ### Exercise: Forget the gradients
#
# Write `Optimizer.zero_grad`. It treats every parameter of every group in `self.param_groups`.
#
# - If `set_to_none` is true, the parameter's `.grad` becomes `None`. The old gradient tensor is
#   not changed: somebody may still be holding it.
# - If it is false, the gradient stays the same tensor, and is filled with zeros in place. Tensors
#   have a `zero_()` method for this. It also clears `inf` and `nan`.
# - A parameter that took no part in the loss has a `.grad` of `None`. It keeps `None` in both
#   cases.
#
# The parameters' values do not change, and nothing is returned. Leave the given lines as they are.
#
# If you are stuck, run `graders.hint("optim-zero-grad")` in a new cell. Each call shows one more
# hint, and every exercise has them.

# %% piece="optim-zero-grad"

# %%
model = nn.Linear(3, 1).to(device)
optimizer = optim.SGD(model.parameters(), lr=0.1)
model(torch.ones(1, 3, device=device)).sum().backward()
optimizer.zero_grad(set_to_none=False)
print("filled with zeros:", model.weight.grad.tolist())
optimizer.zero_grad()
print("set to None:      ", model.weight.grad)

# %% [markdown]
# Now the step. Optimizers differ only in how they change *one* parameter, so each has a method
# `update(param, group)` for that. The method `step`, which they all inherit, decides which
# parameters get an update.
#
# A gradient of `None` is not the same as a gradient of zero. `None` means that the parameter was
# not used, or is **frozen** (its `requires_grad` is false), and it must be left completely alone.
# Zero is an ordinary gradient, and later you will meet optimizers that keep moving when they get
# one.
#
# ### Exercise: The loop of a step
#
# Complete `Optimizer.step`.
#
# - Call `self.update(param, group)` exactly once for each parameter that has a gradient, where
#   `group` is the dictionary that the parameter belongs to. Go through groups and parameters in
#   order.
# - Skip each parameter whose `.grad` is `None`.
# - An update is not part of the model, so no graph may be recorded while it runs. The name
#   `no_grad` is available, without `torch.` in front.
# - Leave the gradients as they are. Clearing them is the job of `zero_grad`.
#
# The given lines handle a **closure**: an optional function that computes the loss and its
# gradients. You do not need to touch it.

# %% piece="optim-step"

# %% [markdown]
# With your two methods, a new optimizer takes only a few lines. This one ignores the size of the
# gradient, and moves each weight by exactly `lr`. The function `walk`, in the second cell of the
# lesson, is the **zero, backward, step** loop. We will use it for every optimizer.


# %%
class SignDescent(optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    def update(self, param, group):
        param[param.grad > 0] -= group["lr"]
        param[param.grad < 0] += group["lr"]


draw.paths(valley, {f"SignDescent, lr = {lr}": walk(SignDescent, lr=lr) for lr in (0.12, 0.45)})

# %% [markdown]
# It crosses the gentle direction as fast as the steep one, which is good. But it can never slow
# down, so it never settles. Remember both facts: they return with RMSprop.
#
# ## 3. SGD and weight decay
#
# *How do we stop weights from growing larger than they need to be?*
#
# In practice, each gradient comes from a small random batch of the data. Gradient descent is then
# called **stochastic gradient descent**, or **SGD**. ("Stochastic" means random.) For a weight $w$
# with gradient $g$, the rule is the one you know. The arrow means "is replaced by".
#
# $$w \leftarrow w - \eta\, g$$
#
# A network with very large weights often fits the noise in its training data. Anything that we add
# to training to work against this is called **regularization**. Dropout is one kind, and **weight
# decay** is another. It acts as if the loss had an extra term $\tfrac{1}{2}\lambda w^2$ (an
# **L2 penalty**), where $\lambda$ ("lambda") is a small number. That term has the derivative
# $\lambda w$, so the optimizer uses
#
# $$g + \lambda\, w \quad\text{in place of}\quad g.$$
#
# For example, take $w = 2$, $g = 1$, $\lambda = 0.5$ and $\eta = 0.1$. The gradient becomes
# $1 + 0.5 \cdot 2 = 2$, and the weight becomes $2 - 0.1 \cdot 2 = 1.8$.
#
# The supplied `SGD.update` calls two functions, and you write both:
#
# {{source autograd_lib.optim.sgd:SGD.update}}
#
# Here `gradient_to_descend` gives `param.grad` (or its negative, if the user asked to maximize).
# `self.state[param]` is a dictionary in which an optimizer can remember things about one parameter.
# It starts empty. You can ignore `@accelerated`, which only makes it faster.
#
# ### Exercise: SGD
#
# `add_weight_decay(grad, param, weight_decay)` returns the gradient with weight decay added. It
# changes neither tensor. When `weight_decay` is 0, it returns `grad` itself, to save the work.
#
# `descend(param, grad, state, group)` takes one step against `grad`, with the learning rate
# `group["lr"]`. It returns nothing.
#
# - It changes `param` **in place**, because the model holds that same tensor.
# - It does not change `grad`, which already has the weight decay in it.
# - The given lines are for momentum, the subject of the next section. Leave them as they are, and
#   write your step below them.
#
# **In all exercises from here on:** your code already runs inside `no_grad`. Use the `grad` that
# you are given, not `param.grad`. Use tensor operations, not NumPy, so that your code also runs on
# a GPU and keeps the parameter's dtype.

# %% piece="optim-sgd"

# %% [markdown]
# One SGD step moves a weight by $-\eta g$. So we can get the gradient back from the step, and
# compare it with a finite difference from lesson 1. This tests the whole chain at once: the
# backward pass, `step` and `descend`.

# %%
(x, y), (new_x, new_y) = walk(optim.SGD, steps=1, lr=0.01)
h = 1e-5
slope_x = (valley(x + h, y) - valley(x - h, y)) / (2 * h)
slope_y = (valley(x, y + h) - valley(x, y - h)) / (2 * h)
print(f"from the step:      {(x - new_x) / 0.01:.3f}, {(y - new_y) / 0.01:.3f}")
print(f"finite differences: {slope_x:.3f}, {slope_y:.3f}")

# %% [markdown]
# ## 4. Momentum
#
# *Can we go faster along the valley without jumping higher up its walls?*
#
# Look at the zigzag for `lr = 0.095` in section 1. Across the valley, the gradient changes its sign
# at every step. Along the valley, it always points the same way. If we add up recent gradients, the
# zigzag cancels and the steady part grows.
#
# This running sum is the **velocity** $v$, like that of a ball rolling downhill. The **momentum**
# $\mu$ ("mu", often 0.9) says how much of the old velocity is kept. The **dampening** $\tau$
# ("tau", usually 0) weakens each new gradient:
#
# $$v \leftarrow \begin{cases} g & \text{at the first step} \\
# \mu\, v + (1 - \tau)\, g & \text{at each later step} \end{cases}$$
#
# The optimizer then steps against $v$ in place of $g$: $w \leftarrow w - \eta\, v$.
#
# ### Why Nesterov's step looks ahead
#
# With $\tau = 0$, a step has two parts. The old velocity *carries* the weight by $-\eta\mu v$, and
# the gradient *pushes* it by $-\eta g$. We know the first part before we compute any gradient. So
# why measure the slope at a place that we are about to leave?
#
# Take the loss $\tfrac{1}{2} w^2$, whose gradient is $w$, with $\eta = 0.5$ and $\mu = 0.5$. The
# weight is at 1 and is rolling fast, with $v = 6$. That carries it by $-1.5$ to $-0.5$, which is
# already past the minimum at 0.
#
# | | measures at | gradient | push | ends at |
# |---|---|---|---|---|
# | momentum | the start, 1 | 1 | -0.5 | -1 |
# | **Nesterov momentum** | the point ahead, -0.5 | -0.5 | +0.25 | -0.25 |

# %%
draw.look_ahead(weight=1, velocity=6, lr=0.5, momentum=0.5)

# %% [markdown]
# Plain momentum still speeds up, because the slope at the start says "go on". Nesterov's sees the
# other wall one step sooner, and brakes.
#
# There is one difficulty: `backward` gives the gradient only where the parameter is. PyTorch's way
# out is to *keep the parameter at the point ahead*. A step then goes from one such point to the
# next. It is this step's push, $-\eta g$, and then the next step's carry, $-\eta\mu v$ with the new
# $v$. Together:
#
# $$w \leftarrow w - \eta\,(g + \mu\, v)$$
#
# So in code, Nesterov momentum keeps the same $v$, and only steps against another direction:
# $g + \mu v$. Here are three steps with $\mu = 0.5$ and $\tau = 0$:
#
# | step | gradient | velocity | Nesterov's direction |
# |---|---|---|---|
# | 1 | 4 | 4 | 6 |
# | 2 | 0 | 2 | 1 |
# | 3 | -2 | -1 | -2.5 |
#
# At step 2 the gradient is zero, and the weight still moves.
#
# One trap waits for you. Storing a tensor in a dictionary does not copy it:

# %%
gradient = torch.tensor([4.0], device=device)
memory = {"stored": gradient, "cloned": gradient.clone()}
gradient.zero_()  # as zero_grad(set_to_none=False) does
print({name: tensor.item() for name, tensor in memory.items()})

# %% [markdown]
# ### Exercise: Momentum
#
# Write `apply_momentum(grad, state, group)`. It updates the velocity, and returns the direction
# to step against.
#
# - $\mu$ is `group["momentum"]`, $\tau$ is `group["dampening"]`, and `group["nesterov"]` is true
#   for Nesterov momentum. The learning rate is not used here.
# - The velocity lives in `state["momentum_buffer"]`. At a parameter's first step that key is
#   missing, though `state` may hold other keys.
# - The velocity must not share its memory with `grad`, and `grad` must not change.
# - Nesterov's direction is used from the first step on, and is never stored.

# %% piece="optim-momentum"

# %%
draw.paths(
    valley,
    {
        "no momentum": walk(optim.SGD, lr=0.02),
        "momentum 0.75": walk(optim.SGD, lr=0.02, momentum=0.75),
        "momentum 0.9": walk(optim.SGD, lr=0.02, momentum=0.9),
        "Nesterov momentum 0.9": walk(optim.SGD, lr=0.02, momentum=0.9, nesterov=True),
    },
)

# %% [markdown]
# All four have the same learning rate. With momentum, the walk reaches the minimum. With a high
# momentum it swings and rolls past. Nesterov's look ahead calms these swings.
#
# ## 5. A run that does not learn
#
# *The code runs, and no error appears. How do you find the bug?*
#
# A friend fits the line $y = 2x + 1$ to eleven points. Nothing could be easier, and yet:


# %%
def fit_line(line, x, y, steps):
    """Train `line` to predict `y` from `x`. Return the loss before each step."""
    optimizer = optim.SGD(line.parameters(), lr=0.3)
    losses = []
    for _ in range(steps):
        loss = F.mse_loss(line(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


torch.manual_seed(0)
x = torch.arange(-5.0, 6.0, device=device).view(-1, 1)
losses = fit_line(nn.Linear(1, 1).to(device), x, 2 * x + 1, steps=25)
draw.curves({"your friend's run": losses}, "This should go down")

# %% [markdown]
# The vertical axis is logarithmic: equal distances are equal factors. A few steps later, the loss
# would be `inf`, and then `nan`.
#
# The loss curve is your best witness. Does the loss explode, swing, crawl, or stay flat? Each shape
# has its own causes. Make one guess, change *one* thing, and draw the curve again. If the shape
# changes and is still wrong, you have found one bug of several.
#
# ### Exercise: Repair the run
#
# Copy `fit_line` into the answer cell, and mend it. There is more than one bug. Keep plain SGD,
# with no momentum.
#
# - It trains the `line` that it is given for `steps` steps. It returns a list of Python floats: the
#   loss before each step.
# - For any straight line through these eleven inputs, the loss must fall at **every** step, until
#   only rounding is left. After 200 steps it must be below 1/1000 of the first loss.
# - With narrower inputs, such as -1 to 1, the loss must also fall at every step, even if slowly.
#
# The cell after the check draws the curve of your version. Use it while you search.

# %% piece="optim-repair"

# %%
torch.manual_seed(0)
x = torch.arange(-5.0, 6.0, device=device).view(-1, 1)
line = nn.Linear(1, 1).to(device)
draw.curves({"your run": fit_line(line, x, 2 * x + 1, steps=100)}, "After your repair")
print(f"y = {line.weight.item():.2f} x + {line.bias.item():.2f}")

# %% [markdown]
# Remember the shapes that you saw on the way. You will meet them again in networks that are far too
# large to draw.
#
# ## 6. Adagrad and RMSprop
#
# *Why should all weights have the same learning rate?*
#
# In our valley, $y$ needs a small rate and $x$ needs a large one. **Adagrad** (adaptive gradient)
# finds this out by itself. For each single weight it keeps $s$, the sum of all its squared
# gradients so far, and divides the step by the root of that sum:
#
# $$s \leftarrow s + g^2, \qquad w \leftarrow w - \eta\,\frac{g}{\sqrt{s} + \varepsilon}$$
#
# The tiny number $\varepsilon$ ("epsilon", `eps` in code) prevents $0/0$ for a weight whose
# gradients have all been zero. Note that it stands *outside* the root. Everything is done entry by
# entry, so $s$ has the shape of the parameter.
#
# Take two weights, one with gradients 100 times those of the other:
#
# | step | gradients $g$ | sums $s$ | $g / \sqrt{s}$ |
# |---|---|---|---|
# | 1 | 3 and 300 | 9 and 90,000 | 1 and 1 |
# | 2 | 4 and 400 | 25 and 250,000 | 0.8 and 0.8 |
#
# They take exactly the same steps. The scale of the gradient no longer matters.
#
# Adagrad is supplied. If you would like to write it, it is under "Going further".

# %%
draw.paths(valley, {f"Adagrad, lr = {lr}": walk(optim.Adagrad, lr=lr) for lr in (0.8, 0.2)})

# %% [markdown]
# The zigzag is gone, even with a rate far above the one at which plain descent diverged. But look
# at the right panel. The sum $s$ can only grow, so the steps get shorter and shorter, and the walk
# almost stops far from the minimum.
#
# The cure is to forget old gradients. Replace the sum with an **exponential moving average**. At
# each step, the average keeps a fraction $\alpha$ ("alpha") of its old value, and takes the rest
# from the new value. This $\alpha$ is called the **decay rate**. (It has nothing to do with weight
# decay.) The nearer it is to 1, the more slowly old values fade. The average remembers about the
# last $1/(1 - \alpha)$ steps: 10 steps for $\alpha = 0.9$.
#
# $$s \leftarrow \alpha\, s + (1 - \alpha)\, g^2, \qquad d = \frac{g}{\sqrt{s} + \varepsilon}$$
#
# The weight then steps against the direction $d$. Since $\sqrt{s}$ is the **r**oot of the **m**ean
# **s**quare of recent gradients, this optimizer is called **RMSprop**.
#
# For example, take $\alpha = 0.75$ and a gradient that is always 2. Then $s$ goes 1, 1.75, 2.31,
# and so on towards 4. The direction goes 2, 1.51, 1.32, and so on towards 1. Adagrad's would go
# towards 0.
#
# ### Exercise: RMSprop
#
# Write two methods. Supplied code calls them in this order, and hands the direction to your
# `descend`.
#
# `RMSprop.remember(grad, state, group)` updates $s$ and returns nothing. $s$ lives in
# `state["square_avg"]`, and starts at zero if that key is missing (`zeros_like` is available).
# $\alpha$ is `group["alpha"]`.
#
# `RMSprop.direction(grad, square_avg, group)` returns $d$, for the $s$ that it is given as
# `square_avg`. $\varepsilon$ is `group["eps"]`. Do not apply the learning rate or a minus sign.
#
# Neither method changes `grad`, and `direction` does not change `square_avg`.

# %% piece="optim-rmsprop"

# %%
draw.paths(
    valley,
    {
        "Adagrad, lr = 0.2": walk(optim.Adagrad, lr=0.2),
        "RMSprop, lr = 0.2, alpha = 0.9": walk(optim.RMSprop, lr=0.2, alpha=0.9),
    },
)

# %% [markdown]
# With the same rate, RMSprop arrives. While its gradient is steady, each weight moves by about
# `lr`, much as with `SignDescent`. The steps get shorter when the gradient drops below its recent
# size.
#
# ## 7. Adam
#
# *Can we have momentum and a rate for each weight together?*
#
# **Adam** keeps two moving averages: $m$ of the gradient, which works like momentum, and $v$ of the
# squared gradient, as in RMSprop. (This $v$ is not the velocity of section 4. We use the letters
# of Kingma and Ba's paper, which calls $m$ and $v$ the first and second **moments**.) Their decay
# rates are $\beta_1$ and $\beta_2$ ("beta"), usually 0.9 and 0.999:
#
# $$m \leftarrow \beta_1 m + (1 - \beta_1)\, g, \qquad
# v \leftarrow \beta_2 v + (1 - \beta_2)\, g^2$$
#
# We would like to step against $m / \sqrt{v}$. For a gradient that is always 2, good averages would
# be $m = 2$ and $v = 4$, so the direction would be 1. But both start at zero, so at first they are
# too small. This error is called **bias**. (It has nothing to do with the bias of a layer.)
#
# **Predict.** Both are too small. Does that make the first steps too short, or too long?
#
# <details><summary>Answer</summary>
#
# Too long. $v$ has the longer memory, so it stays near zero for longer, and we divide by its root.
# At step 10, the step is six and a half times as long as it should be.
#
# </details><br>
#
# Here are the numbers. Look first at the four columns on the left.
#
# | step $t$ | $m$ | $v$ | $m / \sqrt{v}$ | $1 - \beta_1^{\,t}$ | $1 - \beta_2^{\,t}$ |
# |---|---|---|---|---|---|
# | 1 | 0.2 | 0.004 | 3.16 | 0.1 | 0.001 |
# | 2 | 0.38 | 0.007996 | 4.25 | 0.19 | 0.001999 |
# | 10 | 1.303 | 0.03982 | 6.53 | 0.6513 | 0.009955 |
# | 1000 | 2 | 2.529 | 1.26 | 1 | 0.6323 |
#
# Now divide $m$ by the fifth column, and $v$ by the sixth. You get 2 and 4 in every row. After $t$
# steps, the zero at the start still makes up the fraction $\beta^t$ of an average, and real
# gradients only $1 - \beta^t$. Dividing by that fraction is the **bias correction**. The paper
# writes the corrected averages with a hat, $\hat m$ ("m-hat") and $\hat v$, and steps with them:
#
# $$\hat m = \frac{m}{1 - \beta_1^{\,t}}, \qquad \hat v = \frac{v}{1 - \beta_2^{\,t}}, \qquad
# w \leftarrow w - \eta\,\frac{\hat m}{\sqrt{\hat v} + \varepsilon}$$
#
# ### Exercise: Adam
#
# Write two methods. Both return nothing, and `group["betas"]` is the pair $(\beta_1, \beta_2)$.
#
# `Adam.remember(grad, state, group)` counts the step and updates the averages. At a parameter's
# first step, `state` is empty (`zeros_like` is available). Afterwards it must hold:
#
# | key | value |
# |---|---|
# | `"step"` | $t$, a Python `int`: 1 after the first call, 2 after the second |
# | `"exp_avg"` | $m$, without the correction |
# | `"exp_avg_sq"` | $v$, without the correction |
#
# Each parameter has its own $t$, because a parameter without a gradient misses that step. `grad`
# must not change.
#
# `Adam.move(param, exp_avg, exp_avg_sq, step, group)` is called next, with $m$, $v$ and $t$. It
# changes `param` in place, using `group["lr"]` and `group["eps"]`. It must not change the two
# averages: the next step needs them.
#
# Write the formulas yourself: do not call the methods of `Adagrad` or `RMSprop`, or `Adam.decay`
# (the next exercise).

# %% piece="optim-adam"

# %% [markdown]
# Thanks to the correction, Adam's first step moves each weight by `lr`, whatever the size of its
# gradient (if that is well above $\varepsilon$). This makes its learning rate easy to choose.

# %%
weights = torch.zeros(3, device=device, requires_grad=True)
weights.grad = torch.tensor([0.001, 1.0, -1000.0], device=device)
optim.Adam([weights], lr=0.1).step()
print("after one step:", [round(value, 4) for value in weights.tolist()])

draw.paths(
    valley,
    {
        "Adam, lr = 0.2": walk(optim.Adam, lr=0.2),
        "Adam, lr = 0.2, beta1 = 0.6": walk(optim.Adam, lr=0.2, betas=(0.6, 0.999)),
    },
)

# %% [markdown]
# Adam heads for the minimum from the first step, and then rolls past it, as momentum does. A
# smaller $\beta_1$ gives it a shorter memory, so it brakes sooner. Do not rank the optimizers by
# this little valley: its gradients have no noise, and noise is where a long memory helps.
#
# ---
#
# **You are halfway.** This is a good place to stop. Save the notebook. When you come back, run the
# first two cells, and go on from here.
#
# ---
#
# ## 8. AdamW
#
# *Does weight decay still work when the gradient is rescaled?*
#
# With SGD, adding $\lambda w$ to the gradient makes every weight lose the same fraction,
# $\eta\lambda$, of its value in each step. With Adam, that term is divided by $\sqrt{\hat v}$
# together with the rest of the gradient. So a weight with large gradients hardly decays, and one
# with small gradients decays very fast. Nobody asked for that.
#
# **AdamW** keeps the decay away from the gradient. We say that the decay is **decoupled**. It first
# shrinks the weight directly,
#
# $$w \leftarrow (1 - \eta\,\lambda)\, w,$$
#
# and then takes an ordinary Adam step with the unchanged gradient. With $w = 2$, $\eta = 0.1$ and
# $\lambda = 0.5$, the weight shrinks to 1.9 before the step.
#
# In the library, `AdamW` is `Adam` with the option `decoupled_weight_decay` switched on.
#
# ### Exercise: AdamW
#
# Write `Adam.decay(param, grad, group)`. It is called before `remember` whenever $\lambda$, which
# is `group["weight_decay"]`, is not 0. It returns the gradient that `remember` will get.
#
# - If `group["decoupled_weight_decay"]` is true, it shrinks `param` in place, with $\eta$ from
#   `group["lr"]`. The gradient that it returns has no decay in it.
# - If it is false, `param` stays as it is, and the decay goes into the returned gradient, as in
#   SGD. Your `add_weight_decay` is available.
#
# In both cases `grad` must not change.

# %% piece="optim-adamw"

# %% [markdown]
# Here are two weights that start at 1. Their gradients are pure noise, $+a, -a, +a, \dots$, small
# for one weight and large for the other. The noise cancels, so only the decay should move them.
#
# **Predict.** With plain Adam, which of the two weights decays faster?


# %%
def decay_under_noise(optimizer_class):
    weights = torch.ones(2, device=device, requires_grad=True)
    optimizer = optimizer_class([weights], lr=0.01, weight_decay=0.3)
    history = []
    for step in range(300):
        weights.grad = torch.tensor([0.1, 30.0], device=device) * (-1) ** step
        optimizer.step()
        history.append(weights.tolist())
    small, large = zip(*history, strict=True)
    name = optimizer_class.__name__
    return {f"{name}, small gradients": small, f"{name}, large gradients": large}


draw.curves(
    decay_under_noise(optim.Adam) | decay_under_noise(optim.AdamW),
    "The same weight decay in Adam and in AdamW",
    ylabel="weight",
    log=False,
)

# %% [markdown]
# Adam wipes out one weight and hardly touches the other. The two lines of AdamW lie on top of each
# other. This is why AdamW is the usual choice for large models.
#
# ## 9. An optimizer from a paper
#
# *Can you turn a paper's pseudocode into code that trains?*
#
# New optimizers appear every year, as a box of pseudocode in a paper. Here is one that neither our
# library nor `torch.optim` has: **LAMB**, by You and others (2019).
#
# Adam moves each weight by about `lr`. For a layer whose weights are near 1, a step of 0.01 is
# gentle. For a layer whose weights are near 0.01, it changes everything. LAMB makes the step of
# each parameter tensor a fixed *fraction* of that tensor's size. The size is the **norm**
# $\lVert w \rVert$: the root of the sum of all its squared entries, `w.norm()` in code.
#
# For example, $w = [6, 8]$ has the norm 10. With $\eta = 0.1$, its step should have the length 1.
# Suppose that Adam's direction is $u = [2, 0]$, whose norm is 2. We stretch it by $10 / 2 = 5$,
# which is called the **trust ratio**. The step is $0.1 \cdot 5 \cdot [2, 0] = [1, 0]$, and $w$
# becomes $[5, 8]$.
#
# > **LAMB.** Hyperparameters: the rate $\eta$, the decay rates $\beta_1$ and $\beta_2$,
# > $\varepsilon$, and the weight decay $\lambda$.
# >
# > Each parameter tensor $w$ starts with $t = 0$, $m = 0$ and $v = 0$. At each step in which it has
# > a gradient $g$:
# >
# > 1. $t \leftarrow t + 1$
# > 2. $m \leftarrow \beta_1 m + (1 - \beta_1)\, g$ and
# >    $v \leftarrow \beta_2 v + (1 - \beta_2)\, g^2$
# > 3. $\hat m = m / (1 - \beta_1^{\,t})$ and $\hat v = v / (1 - \beta_2^{\,t})$
# > 4. $u = \hat m / (\sqrt{\hat v} + \varepsilon) + \lambda\, w$
# > 5. $r = \lVert w \rVert \,/\, \lVert u \rVert$, but $r = 1$ if either norm is 0
# > 6. $w \leftarrow w - \eta\, r\, u$
#
# Before you write any pseudocode as code, ask of each letter: is it a hyperparameter, is it
# remembered until the next step, or is it needed only now? And is it one number, or a tensor?
#
# <details><summary>Answer</summary>
#
# $\eta$, $\beta_1$, $\beta_2$, $\varepsilon$ and $\lambda$ are hyperparameters, so they live in the
# group. $t$, $m$ and $v$ are remembered for each parameter, so they live in its state. The rest are
# local variables. $t$ and $r$ are single numbers. $m$, $v$ and $u$ have the shape of $w$.
#
# </details><br>
#
# ### Exercise: LAMB
#
# Write the whole class. Give it its own `step()`, with its own loops and no `update`. That is how
# optimizers are written in PyTorch.
#
# - `Lamb(params, lr=0.001, betas=(0.9, 0.999), eps=1e-6, weight_decay=0.0)` takes parameters or
#   groups, like any optimizer. `SignDescent` in section 2 shows how to hand them to the base class,
#   with a dictionary of the options under these four names.
# - `step()` does the six lines, with no graph recorded. It changes the parameters in place, and
#   leaves the gradients as they are. It skips a parameter whose `.grad` is `None`. It needs no
#   closure.
# - Read the options from the parameter's group at every step: groups can differ, and a schedule can
#   change them.
# - Keep all the memory in `self.state[param]`, under keys of your choice, so that a checkpoint can
#   save it.
#
# Write `torch.` in front of `no_grad` and `zeros_like` here. With `lr=0.1`, one step should give:
#
# | $w$ | $g$ | new $w$ | why |
# |---|---|---|---|
# | [6, 8] | [2, 0] | [5, 8] | $u$ is about [1, 0], so $r$ is about 10 |
# | [0, 0] | [2, -3] | about [-0.1, 0.1] | $r = 1$, or a bias of zeros could never move |
# | [1, 2] | [0, 0] | [1, 2] | $u$ is zero, and nothing may be divided by its norm |

# %% piece="optim-lamb"

# %% [markdown]
# Here are a small layer and a large one, with the same gradients. How much does one step change
# each of them, compared with its size?

# %%
for optimizer_class in (optim.Adam, Lamb):
    for size in (0.01, 1.0):
        weights = torch.full((100,), size, device=device, requires_grad=True)
        weights.grad = torch.ones_like(weights)
        optimizer_class([weights], lr=0.01).step()
        change = (size - weights[0].item()) / size
        print(f"{optimizer_class.__name__}: weights of {size:<4} change by {change:.0%}")

# %% [markdown]
# Adam wipes out the small layer. With your LAMB, both change by 1%. This helped its authors to use
# very large batches and rates, and to cut the training of the language model BERT from three days
# to 76 minutes.
#
# ## 10. Gradient clipping
#
# *What if one gradient is enormous?*
#
# One strange batch, or one very steep place, can give a gradient a thousand times larger than
# usual. A single SGD step then destroys hours of training. **Gradient clipping** sets a limit.
#
# Think of all the entries of all the gradients as one long vector. Its **$p$-norm** measures its
# size:
#
# $$\lVert g \rVert_p = \Big(\sum_i \lvert g_i \rvert^p\Big)^{1/p}$$
#
# With $p = 2$, the usual choice, this is the ordinary length. If the norm is above a limit $c$, we
# scale every gradient by the same factor. The step gets shorter and keeps its direction:
#
# $$g \leftarrow g \cdot \min\Big(1,\ \frac{c}{\lVert g \rVert_p + 10^{-6}}\Big)$$
#
# The $10^{-6}$ prevents a division by zero. For example, two parameters with the gradients $[3]$
# and $[0, -4]$ have the 2-norm 5. With $c = 1$, the gradients become $[0.6]$ and $[0, -0.8]$. With
# $c = 10$, they stay as they are.
#
# ### Exercise: Clip the gradients
#
# The supplied `nn.utils.clip_grad_norm_` collects the gradients that are not `None` into a list,
# `grads`, and calls your two functions. The list is never empty, and its tensors may differ in
# shape.
#
# `total_norm(grads, p)` returns their $p$-norm, as a tensor of shape `()` with the gradients'
# dtype. `p` is a positive float. It changes nothing. Tensors have `abs()`, and `stack` is
# available.
#
# `shrink_to_norm(grads, norm, max_norm)` scales each gradient **in place** by the factor above, and
# returns nothing. The parameters hold these same tensors, so putting new ones in the list has no
# effect. `norm` is the result of `total_norm`, and must not change. `max_norm` is $c$. It may be
# infinite, and then the factor is 1.
#
# An `if` on a tensor's value is allowed, but it makes Python wait for the GPU. With
# `clamp(max=...)` you can avoid it.

# %% piece="optim-clip"

# %% [markdown]
# Clipping goes between `backward` and `step`. We fit $y = 2x + 1$ again, but at step 40 the batch
# is damaged: its targets are 1,000 times too large.


# %%
def damaged_run(max_norm):
    torch.manual_seed(0)
    line = nn.Linear(1, 1).to(device)
    optimizer = optim.SGD(line.parameters(), lr=0.1)
    x = torch.arange(-5.0, 6.0, device=device).view(-1, 1) / 5
    y = 2 * x + 1
    losses = []
    for step in range(80):
        optimizer.zero_grad()
        F.mse_loss(line(x), 1000 * y if step == 40 else y).backward()
        if max_norm is not None:
            nn.utils.clip_grad_norm_(line.parameters(), max_norm)
        optimizer.step()
        losses.append(F.mse_loss(line(x), y).item())
    return losses


draw.curves(
    {"no clipping": damaged_run(None), "clipped to norm 2": damaged_run(2.0)},
    "One damaged batch, at step 40",
    ylabel="loss on the clean data",
)

# %% [markdown]
# Without clipping, one batch leaves the model worse than it was at the start, and 40 more steps do
# not repair it. With clipping, the damage is small.
#
# ## 11. A schedule for the learning rate
#
# *Must the learning rate stay the same?*
#
# We move to real data: the 1,797 handwritten digits. The supplied `task` keeps 1,200 of them for
# training. It keeps 297 as **validation data**, which the model does not train on and which we use
# to compare runs, and 300 for a final test. `task.network()` makes an MLP, always with the same
# first weights. `task.train` is the zero, backward, step loop on random batches of 64 images. You
# will write such a loop in lesson 5.
#
# Here is a network with four hidden layers, trained by Adam with a bold rate.

# %%
network = task.network(hidden_layers=4)
losses = task.train(network, optim.Adam(network.parameters(), lr=0.05), steps=150)
draw.curves({"constant rate": losses}, "Adam with lr = 0.05", "loss of the batch")
print(f"validation accuracy: {task.accuracy(network, 'validation'):.0%}")

# %% [markdown]
# At first it learns nothing, and at the end its loss is still high and jumping. A constant rate
# does harm at both ends of a run.
#
# - **At the start**, Adam's averages have seen only a batch or two, and yet every weight moves by
#   the full rate. Such steps can switch ReLUs off for good. The cure is **warmup**: begin with a
#   small rate, and raise it step by step.
# - **At the end**, the gradients of batches are mostly noise, and a large rate keeps throwing the
#   weights around. The cure is **learning-rate decay**: lower the rate, so that they can settle.
#
# A plan for the rate is a **schedule**. A **scheduler** is an object that follows the plan by
# rewriting `group["lr"]`. You call its `step()` after the optimizer's.
#
# Many large models use a straight warmup to a **peak** rate, and then half a cosine wave down. The
# second part is called **cosine annealing** ("annealing" means slow cooling). With a peak of 0.4,
# 2 steps of warmup and 6 steps in all:
#
# | $t$ | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 |
# |---|---|---|---|---|---|---|---|---|
# | progress $p$ of the decay | | | 0 | 0.25 | 0.5 | 0.75 | 1 | 1 |
# | factor | 0.5 | 1 | 1 | 0.854 | 0.5 | 0.146 | 0 | 0 |
# | rate | 0.2 | 0.4 | 0.4 | 0.341 | 0.2 | 0.059 | 0 | 0 |
#
# Here $t$ counts the calls of the scheduler's `step()` so far, and the rate is the peak times the
# factor. With $W$ steps of warmup and $T$ steps in all:
#
# $$\text{factor} = \begin{cases} (t + 1) / W & \text{while } t < W \\
# f + (1 - f)\,\dfrac{1 + \cos(\pi\, p)}{2} & \text{afterwards} \end{cases}$$
#
# The progress $p$ rises evenly from 0 at $t = W$ to 1 at $t = T$, and then stays at 1. The
# **floor** $f$ is the factor at the end. It is 0 in the table. With $f = 0.25$, the rate would be
# 0.25 at $t = 4$, and 0.1 from $t = 6$ on.
#
# ### Exercise: Warmup, then decay
#
# Write the whole class `WarmupCosine(optimizer, warmup_steps, total_steps, floor=0.0)`. The three
# numbers are $W$, $T$ and $f$. $W$ may be 0, and is always less than $T$.
#
# - Each group of the optimizer has its own peak: the `"lr"` that it has when the scheduler is made.
# - Making the scheduler already sets each group's rate for $t = 0$.
# - `step()` goes on to the next $t$, and sets the rates again. It does not move any weights.
#
# The module `math` is available.

# %% piece="optim-warmup"

# %% [markdown]
# Here is your schedule beside two of the library's. `StepLR` cuts the rate from time to time, and
# `ExponentialLR` a little at every step. Then we repeat the run from above, with the same peak.

# %%
schedules = {
    "WarmupCosine": partial(WarmupCosine, warmup_steps=30, total_steps=150),
    "StepLR": partial(optim.lr_scheduler.StepLR, step_size=40, gamma=0.5),
    "ExponentialLR": partial(optim.lr_scheduler.ExponentialLR, gamma=0.97),
}
rates = {name: [] for name in schedules}
for name, make in schedules.items():
    optimizer = optim.SGD([start()], lr=0.05)
    scheduler = make(optimizer)
    for _ in range(150):
        rates[name].append(optimizer.param_groups[0]["lr"])
        scheduler.step()
draw.curves(rates, "Three schedules", ylabel="learning rate", log=False)

runs = {}
for name, warmup_steps in {"constant rate": None, "decay": 0, "warmup and decay": 30}.items():
    network = task.network(hidden_layers=4)
    optimizer = optim.Adam(network.parameters(), lr=0.05)
    scheduler = None if warmup_steps is None else WarmupCosine(optimizer, warmup_steps, 150)
    runs[name] = task.train(network, optimizer, 150, scheduler)
    print(f"{name:16}  validation accuracy {task.accuracy(network, 'validation'):.0%}")
draw.curves(runs, "Adam with a peak of 0.05", "loss of the batch")

# %% [markdown]
# Decay alone cannot undo a bad start. The run with warmup has the smallest first
# steps, and still learns fastest. (Runs with such bold rates are sensitive to rounding, so your
# numbers may differ from a friend's.)
#
# ## 12. Stopping, saving and going on
#
# *When is training finished?*
#
# A rule that ends training is a **stopping criterion**. Three are common:
#
# 1. **A budget.** Stop after a fixed number of steps. Always have this one, so that the loop ends.
# 2. **A flat place.** Stop when the gradient's norm is tiny. This works only if there is little
#    noise.
# 3. **Early stopping.** Measure the loss on the validation data, and stop when it has not improved
#    for some time. That waiting time is called the **patience**. This is regularization too.
#
# Here are the first two. With an infinite limit, `clip_grad_norm_` only measures the norm.

# %%
for momentum in (0.0, 0.75):
    weight = start()
    optimizer = optim.SGD([weight], lr=0.02, momentum=momentum)
    steps = 0
    while steps < 1000:
        optimizer.zero_grad()
        valley(weight[0], weight[1]).backward()
        if nn.utils.clip_grad_norm_([weight], float("inf")).item() < 1e-3:
            break
        optimizer.step()
        steps += 1
    print(f"momentum {momentum}: stopped after {steps} steps")

# %% [markdown]
# For the third, we train on only 64 images, so that the network soon learns them by heart. This is
# called **overfitting**: the training loss keeps falling while the validation loss rises.

# %%
network = task.network()
optimizer = optim.Adam(network.parameters(), lr=0.01)
training, validation, patience = [], [], 40
for step in range(400):
    training += task.train(network, optimizer, steps=1, images=64)
    validation.append(task.loss(network, "validation"))
    best = validation.index(min(validation))
    if step - best >= patience:
        break

title = f"Early stopping: best at step {best}, stopped at step {step}"
draw.curves({"training": training, "validation": validation}, title)

# %% [markdown]
# To return to the best step, or to go on after a crash, you need a **checkpoint**: a file that
# holds the state of the training. The weights are not enough. The optimizer has a memory too, and
# its `state_dict()` holds everything that you stored in `state`. The library's schedulers have a
# `state_dict()` as well.
#
# We save a checkpoint and train for ten more steps. Then we try to repeat these ten steps from the
# file, with and without the optimizer's state.


# %%
def ten_steps(network, optimizer):
    task.train(network, optimizer, steps=10)
    return task.loss(network, "validation")


network = task.network()
optimizer = optim.Adam(network.parameters(), lr=0.01)
ten_steps(network, optimizer)

with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "checkpoint.pt"
    torch.save({"model": network.state_dict(), "optimizer": optimizer.state_dict()}, file)
    checkpoint = torch.load(file)
print(f"never interrupted:     validation loss {ten_steps(network, optimizer):.5f}")

for label, with_optimizer in [("weights and optimizer:", True), ("weights only:", False)]:
    network = task.network()
    optimizer = optim.Adam(network.parameters(), lr=0.01)
    network.load_state_dict(checkpoint["model"])
    if with_optimizer:
        optimizer.load_state_dict(checkpoint["optimizer"])
    print(f"{label:22} validation loss {ten_steps(network, optimizer):.5f}")

# %% [markdown]
# Only the full checkpoint repeats the run. With the weights alone, Adam starts again at $t = 1$
# with empty averages, and takes a different path.
#
# ## Milestone: tune them, then race them
#
# *Which optimizer is best?*
#
# That question has no fair answer until each optimizer has its own best rate. A good rate may be
# 0.001 or 1, so we try rates that are equal *factors* apart, such as 0.001, 0.01, 0.1 and 1. This
# is a **grid search** on a **logarithmic grid**. Each **trial** is a short run that gives one loss.
# Then we zoom in, and search a finer grid around the winner.
#
# For example, suppose that the loss of a trial is `abs(rate - 5)`. We search from 1 to 256, with
# five rates in each round:
#
# | round | rates | losses | winner | its neighbours |
# |---|---|---|---|---|
# | 1 | 1, 4, 16, 64, 256 | 4, 1, 11, 59, 251 | 4 | 1 and 16 |
# | 2 | 1, 2, 4, 8, 16 | 4, 3, 1, 3, 11 | 4 | 2 and 8 |
# | 3 | 2, 2.83, 4, 5.66, 8 | 3, 2.17, 1, 0.66, 3 | 5.66 | |
#
# ### Exercise: Search for the learning rate
#
# Write `search_rate(trial, low, high, count, rounds)`. `trial(rate)` does a run, and returns its
# loss as a Python float. The same rate always gives the same loss.
#
# - A round tries all of `count` rates, equal factors apart. The first is `low` and the last is
#   `high`. You can rely on `0 < low < high`, `count >= 3` and `rounds >= 1`.
# - The rate with the lowest loss wins. Of equal losses, the smaller rate wins.
# - A run that diverged has a loss of `nan` or `inf`, and never wins. If all the runs of a round
#   diverged, raise `ValueError`.
# - The next round goes from the winner's lower neighbour to its higher one. If the winner is at an
#   end of the grid, it takes the place of the missing neighbour: if 1 wins among 1, 4 and 16, the
#   next round goes from 1 to 4.
# - After `rounds` rounds, return the best rate of **all** the rounds, by the same rules. With an
#   even `count`, a winner may be missing from the next grid.
#
# Be careful with `nan`: `nan < 1`, `1 < nan` and even `nan == nan` are all false. `math.isfinite`
# helps.

# %% piece="optim-search"

# %% [markdown]
# Now your code does all the deciding. Your search picks the rates. Your schedule shapes each run.
# Your six optimizers take the steps, all from the same weights and on the same batches. The trials
# are judged on the validation data, so that the test data stays unseen until the end.
#
# **Predict.** Which optimizer will want the largest rate?

# %%
racers = {
    "SGD": optim.SGD,
    "Nesterov": partial(optim.SGD, momentum=0.9, nesterov=True),
    "RMSprop": optim.RMSprop,
    "Adam": optim.Adam,
    "AdamW": partial(optim.AdamW, weight_decay=0.1),
    "LAMB": Lamb,
}
tried = {name: {} for name in racers}


def run(name, rate, steps):
    network = task.network()
    optimizer = racers[name](network.parameters(), lr=rate)
    scheduler = WarmupCosine(optimizer, steps // 10, steps)
    return network, task.train(network, optimizer, steps, scheduler)


def trial(name, rate):
    network, _ = run(name, rate, steps=100)
    tried[name][rate] = task.loss(network, "validation")
    return tried[name][rate]


best_rate = {name: search_rate(partial(trial, name), 0.001, 10, 5, 2) for name in racers}
draw.searches(tried)

# %% [markdown]
# Each curve is a valley of its own: too slow on the left, unstable on the right. The dots are
# closer together where your search zoomed in. Now comes the race, with 400 steps each.

# %%
history, accuracy = {}, {}
print("optimizer   best rate   training loss   test accuracy")
for name, rate in best_rate.items():
    network, losses = run(name, rate, steps=400)
    history[name] = torch.tensor(losses).view(-1, 20).mean(dim=1).tolist()
    accuracy[name] = task.accuracy(network, "test")
    print(f"{name:10} {rate:10.3f} {task.loss(network, 'train'):15.4f} {accuracy[name]:15.1%}")
draw.curves(history, "The race on handwritten digits", "mean loss of 20 batches", every=20)

assert min(accuracy.values()) > 0.9, "every optimizer should pass 90%"
assert max(accuracy.values()) > 0.95, "the best optimizer should pass 95%"
print("Milestone reached: your search tuned six optimizers, and all of them learn.")

# %% [markdown]
# Read the result with care. The best rates differ by a factor of about 100, and the training losses
# differ a lot too. The test accuracies are close: one image is worth 0.3%. So with a tuned rate,
# even plain SGD does well here. When somebody shows you that one optimizer beats another, ask
# whether both were tuned.
#
# ## Written question (10 points)
#
# A friend changes the loss from $L$ to $1000\,L$, and keeps everything else the same. There is no
# weight decay and no clipping, and $\varepsilon$ is so small that you can ignore it.
#
# 1. What happens to the steps of SGD, and what to the steps of Adam? Explain with the update rules.
# 2. Your friend concludes: "So with Adam, the learning rate does not matter, and a schedule is of
#    no use." Explain why this is wrong. Think about noisy gradients near a minimum.
#
# Answer in five to eight sentences.

# %% [markdown] question="optim-written" points=10
# Every gradient becomes 1000 times larger. SGD's step is $\eta g$, so it also becomes 1000 times
# larger. This is the same as multiplying the learning rate by 1000, and the run will probably
# diverge. In Adam, $\hat m$ grows by 1000 and $\hat v$ by $1000^2$, so $\sqrt{\hat v}$ grows by
# 1000 too. The factor cancels in $\hat m / \sqrt{\hat v}$, and the steps stay the same.
#
# Adam removes the scale of the gradient, but not $\eta$: the ratio is usually no larger than
# 1, so $\eta$ alone sets the scale of the steps. Near a minimum, the gradients of batches are
# mostly noise, and dividing by their size keeps the steps proportional to $\eta$, so the weights
# keep jumping around. A schedule lowers $\eta$ so that they can settle, while the large early rate
# still gives fast progress.
#
# **Rubric**
#
# - 2 points: the gradients, and so SGD's steps, grow 1000 times, with a likely consequence.
# - 3 points: $\hat m$ and $\sqrt{\hat v}$ both grow 1000 times, so Adam's steps do not change
#   (1 point for the result without the reason).
# - 2 points: $\eta$ still multiplies Adam's step and sets its length.
# - 3 points: noise keeps the steps from vanishing near a minimum, and a falling rate lets the
#   weights settle.

# %% [markdown]
# ## Looking back
#
# | when | use | because |
# |---|---|---|
# | the walk zigzags, and crawls along a valley | momentum | steady gradients add up |
# | weights need very different rates | RMSprop, Adam | each is divided by its usual gradient |
# | layers differ in size | LAMB | a step is a fraction of the layer's norm |
# | the weights grow too large | weight decay; with Adam, AdamW | it is regularization |
# | one batch ruins a run | clipping | the gradient has a limit |
# | the start is rough, or the end never settles | warmup and decay | small steps at both ends |
#
# If a run does not learn, look first at the three calls, **zero, backward, step**, and then at the
# learning rate. It is the first hyperparameter to tune, on a logarithmic grid.
#
# ### The same in PyTorch
#
# Your SGD, RMSprop, Adam and AdamW have the names, the defaults and the results of those in
# `torch.optim`. Your `Lamb` is written as a PyTorch optimizer is. The recipe of many large models
# looks like this there:
#
# ```python
# import torch
# from torch.optim.lr_scheduler import CosineAnnealingLR, LinearLR, SequentialLR
#
# optimizer = torch.optim.AdamW(model.parameters(), lr=0.001, weight_decay=0.1)
# warmup = LinearLR(optimizer, start_factor=0.01, total_iters=100)
# decay = CosineAnnealingLR(optimizer, T_max=900)
# scheduler = SequentialLR(optimizer, [warmup, decay], milestones=[100])
#
# # For each batch, after zero_grad and backward:
# torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
# optimizer.step()
# scheduler.step()
# ```
#
# ### To read
#
# - Gabriel Goh, [Why Momentum Really Works](https://distill.pub/2017/momentum/) (2017). Our valley,
#   with sliders to play with.
# - Kingma and Ba, [Adam: A Method for Stochastic Optimization](https://arxiv.org/abs/1412.6980)
#   (2014). You can read every line of its Algorithm 1.
# - Loshchilov and Hutter, [Decoupled Weight Decay Regularization](https://arxiv.org/abs/1711.05101)
#   (2017). The paper of AdamW.
# - You and others, [Large Batch Optimization for Deep Learning](https://arxiv.org/abs/1904.00962)
#   (2019). Compare its Algorithm 2 with your `Lamb`.
#
# In this lesson, `task` made the batches and ran the loop. In lesson 5 you write both.
#
# **Before you hand in:** save the notebook. Then run `graders.scores()` in a new cell, to see every
# score as grading would give it.
#
# ## Going further
#
# Nothing here is graded. The library's own code runs for these two pieces unless you write them.
#
# ### What PyTorch does differently
#
# - **Many tensors at once.** You update one parameter at a time, with several small operations. On
#   a GPU, starting an operation often costs more than running it. So PyTorch can update a whole
#   list of tensors together (`foreach=True`), or do all of Adam in one operation (`fused=True`).
#   Our library refuses the first. You can write the second yourself, in the CUDA project.
# - **No `update` method.** Each PyTorch optimizer has its own `step`, with its own loop, as your
#   `Lamb` does.
# - **The step count** in `state["step"]` is a tensor in PyTorch, so that it can live on the GPU.
#   The learning rate may be a tensor too. Ours are plain numbers.
# - **More choices.** PyTorch has more optimizers, such as L-BFGS, which calls the closure several
#   times in one step. It also has a few more schedules than our library, such as `CyclicLR`.
#
# ### Practice: Adagrad
#
# The rule from section 6 is $s \leftarrow s + g^2$, and then
# $w \leftarrow w - \eta\, g / (\sqrt{s} + \varepsilon)$.
#
# Write `Adagrad.move(param, grad, state, group)`. The supplied `update` calls it for each
# parameter, with that parameter's `state`. It updates $s$ first, then changes `param` in place, and
# returns nothing.
#
# - $s$ lives in `state["sum"]`. If that key is missing, $s$ starts at zero. `zeros_like(tensor)` is
#   available, and gives zeros of the same shape, dtype and device. Tensors have a `sqrt()` method.
# - $\eta$ is `group["lr"]` and $\varepsilon$ is `group["eps"]`.
# - `grad` must not change. Supplied code has already added any weight decay to it.

# %% piece="optim-adagrad"

# %% [markdown]
# ### Practice: Cosine annealing
#
# The library's `CosineAnnealingLR` has no warmup. It calls its steps **epochs**, because it is
# often stepped once for each pass through the data. It goes from the first rate $\eta_0$ down to
# $\eta_{\min}$ in $T$ epochs. At epoch $t$:
#
# $$\eta_t = \eta_{\min} + (\eta_0 - \eta_{\min})\,\frac{1 + \cos(\pi\, t / T)}{2}$$
#
# With $\eta_0 = 0.5$, $\eta_{\min} = 0.1$ and $T = 10$, the rate is 0.5 at epoch 0, 0.3 at epoch 5,
# and 0.1 at epoch 10.
#
# Write `cosine_rate(epoch, T_max, base_lr, eta_min)`, whose arguments are $t$, $T$, $\eta_0$ and
# $\eta_{\min}$. It returns $\eta_t$ as a Python float. The module `math` is available.
#
# `T_max` is positive. `epoch` starts at 0 and may pass `T_max`. The same formula then still holds,
# so the rate rises again.

# %% piece="optim-cosine"
