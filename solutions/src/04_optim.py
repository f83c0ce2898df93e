# %% [markdown]
# # Lesson 4: Optimizers
#
# Your library can now compute the gradient of any loss. But a gradient only says which way is
# uphill, right here. It does not say how far to go, or what to learn from the steps so far.
# An **optimizer** makes these decisions.
#
# In this lesson you build `autograd_lib.optim`: the loop that all optimizers share, then SGD,
# momentum, Adagrad, RMSprop, Adam and AdamW. Each one repairs a weakness of an earlier one, and
# pictures will show you how. You add gradient clipping and a learning-rate schedule. At the end
# your six optimizers race each other on handwritten digits.
#
# There are ten exercises (90 points) and one written question (10 points). Plan for two to
# three hours.
#
# As in lesson 1, each answer must work on the device of its inputs, and the checks try it on a
# pretend GPU. What an optimizer remembers must stay on the device of its parameter.

# %% setup=true

# %%
import tempfile
from pathlib import Path

import autograd_lib as torch
from autograd_lib import nn, optim, viz
from autograd_lib.nn import functional as F
from graders.datasets import digits
from graders.pictures import optim as draw

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
print("This lesson runs on:", device)

# %% [markdown]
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
# scales the step is the **learning rate**, `lr` in code and $\eta$ ("eta") in formulas. You met
# this loop in the last two lessons. Here it is with four learning rates.


# %%
def valley(x, y):
    return 0.5 * (x * x + 20 * y * y)


def start():
    return torch.tensor([-4.0, 1.0], device=device, requires_grad=True)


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
# With a small rate, the walk is safe but slow. With a larger one, it jumps from wall to wall. Just
# above 0.1, each jump lands higher than the last: the run **diverges**. So the steep direction
# sets a limit on the rate, and under that limit the gentle direction crawls. Most of this lesson
# is about escaping from this trap.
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
optimizer.zero_grad(set_to_none=False)
print("filled with zeros:", model.weight.grad.tolist())
optimizer.zero_grad()
print("set to None:      ", model.weight.grad)

# %% [markdown]
# Now the step. Optimizers differ only in how they change *one* parameter, so each has a method
# `update(param, group)` for that. The method `step`, which they all share, decides which parameters
# get an update.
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
# gradient, and moves each weight by exactly `lr`. The function `walk` is the **zero, backward,
# step** loop. We will use it for every optimizer in this lesson.


# %%
class SignDescent(optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    def update(self, param, group):
        param[param.grad > 0] -= group["lr"]
        param[param.grad < 0] += group["lr"]


def walk(optimizer_class, steps=40, **options):
    weight = start()
    optimizer = optimizer_class([weight], **options)
    path = [weight.tolist()]
    for _ in range(steps):
        optimizer.zero_grad()
        valley(weight[0], weight[1]).backward()
        optimizer.step()
        path.append(weight.tolist())
    return path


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
# A network with very large weights often fits the noise in its training data. **Weight decay**
# works against this. It acts as if the loss had an extra term $\tfrac{1}{2}\lambda w^2$, where
# $\lambda$ ("lambda") is a small number. That term has the derivative $\lambda w$, so the optimizer
# uses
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
# It starts empty.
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
# compare it with a finite difference from lesson 1. Your check has just done the same. This tests
# the whole chain at once: the backward pass, `step` and `descend`.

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
# The optimizer then steps against $v$ in place of $g$. **Nesterov momentum** looks one step ahead,
# which helps it to brake in time. It keeps the same $v$, but steps against $g + \mu v$, using the
# new $v$. With $\mu = 0.5$ and $\tau = 0$:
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
# ## 5. Adagrad
#
# *Why should all weights share one learning rate?*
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
# ### Exercise: Adagrad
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

# %%
draw.paths(valley, {f"Adagrad, lr = {lr}": walk(optim.Adagrad, lr=lr) for lr in (0.8, 0.2)})

# %% [markdown]
# The zigzag is gone, even with a rate far above the one at which plain descent diverged. But look
# at the right panel. The sum $s$ can only grow, so the steps get shorter and shorter, and the walk
# almost stops far from the minimum.
#
# ## 6. RMSprop
#
# *How can an optimizer forget old gradients?*
#
# Replace the sum with a **moving average**. At each step, the average keeps a share $\alpha$
# ("alpha") of its old value, and takes the rest from the new value. Old values fade away. The
# average remembers about the last $1/(1 - \alpha)$ steps: 10 steps for $\alpha = 0.9$.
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
# that you will find in other books.) Their shares are $\beta_1$ and $\beta_2$ ("beta"), usually 0.9
# and 0.999:
#
# $$m \leftarrow \beta_1 m + (1 - \beta_1)\, g, \qquad
# v \leftarrow \beta_2 v + (1 - \beta_2)\, g^2$$
#
# Both start at zero, so at first they are too small. This error is called **bias**. (It has nothing
# to do with the bias of a layer.) Suppose that the gradient is always 1, so a good average would be
# 1:
#
# | step $t$ | $m$, with $\beta_1 = 0.9$ | $1 - \beta_1^{\,t}$ | $m / (1 - \beta_1^{\,t})$ |
# |---|---|---|---|
# | 1 | 0.1 | 0.1 | 1 |
# | 2 | 0.19 | 0.19 | 1 |
# | 3 | 0.271 | 0.271 | 1 |
#
# After $t$ steps, the average has reached only the share $1 - \beta^t$ of its true size. Dividing
# by that share is the **bias correction**. Adam steps with the corrected averages, written with a
# hat:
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
# ## 8. AdamW
#
# *Does weight decay still work when the gradient is rescaled?*
#
# With SGD, adding $\lambda w$ to the gradient makes every weight lose the same share,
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
# ## 9. Gradient clipping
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
# An `if` on a tensor's value is allowed, but it makes Python wait for the GPU. With `clamp` you can
# avoid it.

# %% piece="optim-clip"

# %% [markdown]
# Clipping goes between `backward` and `step`. We fit $y = 2x + 1$ again, but at step 40 the batch
# is damaged: its targets are 1,000 times too large.


# %%
def fit_line(max_norm):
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
    {"no clipping": fit_line(None), "clipped to norm 2": fit_line(2.0)},
    "One damaged batch, at step 40",
    ylabel="loss on the clean data",
)

# %% [markdown]
# The vertical axis is logarithmic: equal distances are equal factors. Without clipping, one batch
# leaves the model worse than it was at the start, and 40 more steps do not repair it. With
# clipping, the damage is small.
#
# ## 10. A schedule for the learning rate
#
# *Must the learning rate stay the same?*
#
# Gradients from random batches are noisy. A large rate makes fast progress at first, but near the
# minimum the noise keeps throwing the weights around. A small rate settles well, but takes long
# to get there. A **schedule** gives us both: it starts large and ends small.
#
# A **scheduler** is an object that rewrites `group["lr"]`. You call its `step()` after the
# optimizer's. It counts these calls as **epochs**, because it is often called once for each pass
# through the data.
#
# A popular schedule is **cosine annealing** ("annealing" means slow cooling). It goes from the
# first rate $\eta_0$ down to $\eta_{\min}$ in $T$ epochs, along half a cosine wave. At epoch $t$:
#
# $$\eta_t = \eta_{\min} + (\eta_0 - \eta_{\min})\,\frac{1 + \cos(\pi\, t / T)}{2}$$
#
# With $\eta_0 = 0.5$, $\eta_{\min} = 0.1$ and $T = 10$, the rate is 0.5 at epoch 0, 0.3 at epoch 5,
# and 0.1 at epoch 10.
#
# ### Exercise: Cosine annealing
#
# Write `cosine_rate(epoch, T_max, base_lr, eta_min)`, whose arguments are $t$, $T$, $\eta_0$ and
# $\eta_{\min}$. It returns $\eta_t$ as a Python float. The module `math` is available.
#
# `T_max` is positive. `epoch` starts at 0 and may pass `T_max`. The same formula then still holds,
# so the rate rises again.

# %% piece="optim-cosine"

# %% [markdown]
# `CosineAnnealingLR` now runs your function. Here it is beside three supplied schedules. Then we
# walk down the valley with noise added to the gradients, with a constant rate and with yours.

# %%
schedules = optim.lr_scheduler


def noisy_walk(scheduler_class, **options):
    torch.manual_seed(1)
    weight = start()
    optimizer = optim.SGD([weight], lr=0.07)
    scheduler = scheduler_class(optimizer, **options)
    path, rates = [weight.tolist()], []
    for _ in range(150):
        optimizer.zero_grad()
        valley(weight[0], weight[1]).backward()
        weight.grad += 3 * torch.randn(2).to(device)
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        scheduler.step()
        path.append(weight.tolist())
    return path, rates


runs = {
    "LambdaLR (constant)": noisy_walk(schedules.LambdaLR, lr_lambda=lambda epoch: 1.0),
    "CosineAnnealingLR": noisy_walk(schedules.CosineAnnealingLR, T_max=150),
    "StepLR": noisy_walk(schedules.StepLR, step_size=40, gamma=0.5),
    "ExponentialLR": noisy_walk(schedules.ExponentialLR, gamma=0.97),
}
rates = {name: run[1] for name, run in runs.items()}
draw.curves(rates, "Four schedules", ylabel="learning rate", xlabel="epoch", log=False)

losses = {name: [valley(x, y) for x, y in runs[name][0]] for name in list(runs)[:2]}
draw.curves(losses, "SGD with noisy gradients")

# %% [markdown]
# With a constant rate, the loss never stops jumping. With your schedule, the jumps die down and the
# walk comes to rest near the minimum.
#
# ## 11. Stopping, saving and going on
#
# *When is training finished?*
#
# A rule that ends training is a **stopping criterion**. Three are common:
#
# 1. **A budget.** Stop after a fixed number of steps. Always have this one, so that the loop ends.
# 2. **A flat place.** Stop when the gradient's norm is tiny. This works only if there is little
#    noise.
# 3. **Early stopping.** Measure the loss on **validation data**, which the model does not train on.
#    Stop when it has not improved for some time. That waiting time is called the **patience**.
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
# For early stopping we need real data: the 1,797 handwritten digits. We use 1,200 for training, 297
# for validation, and keep 300 for a final test. The network has two layers, 64-100-10.

# %%
images, labels = digits()
torch.manual_seed(0)
order = torch.randperm(len(labels))
inputs = (torch.from_numpy(images).view(-1, 64) / 16)[order].to(device)
targets = torch.from_numpy(labels)[order].to(device)
train_x, valid_x, test_x = inputs[:1200], inputs[1200:1497], inputs[1497:]
train_y, valid_y, test_y = targets[:1200], targets[1200:1497], targets[1497:]


def new_network():
    torch.manual_seed(0)  # the same first weights every time
    return nn.Sequential(nn.Linear(64, 100), nn.ReLU(), nn.Linear(100, 10)).to(device)


def train_step(network, optimizer, x, y):
    optimizer.zero_grad()
    loss = F.cross_entropy(network(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def measure_loss(network, x, y):
    with torch.no_grad():
        return F.cross_entropy(network(x), y).item()


# %% [markdown]
# We train on only 100 images, so that the network soon starts to learn them by heart. This is
# called **overfitting**: the training loss keeps falling while the validation loss rises.

# %%
network = new_network()
optimizer = optim.Adam(network.parameters(), lr=0.01)
training, validation, patience = [], [], 40
for step in range(400):
    training.append(train_step(network, optimizer, train_x[:100], train_y[:100]))
    validation.append(measure_loss(network, valid_x, valid_y))
    best = validation.index(min(validation))
    if step - best >= patience:
        break

title = f"Early stopping: best at step {best}, stopped at step {step}"
draw.curves({"training": training, "validation": validation}, title)

# %% [markdown]
# To return to the best step, or to go on after a crash, you need a **checkpoint**: a file that
# holds the state of the training. The weights are not enough. The optimizer has a memory too, and
# its `state_dict()` holds everything that you stored in `state`. A scheduler has a `state_dict()`
# as well.
#
# We save a checkpoint and train for ten more steps. Then we try to repeat these ten steps from the
# file, with and without the optimizer's state.


# %%
def ten_steps(network, optimizer):
    for _ in range(10):
        train_step(network, optimizer, train_x[:100], train_y[:100])
    return measure_loss(network, valid_x, valid_y)


network = new_network()
optimizer = optim.Adam(network.parameters(), lr=0.01)
ten_steps(network, optimizer)

with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "checkpoint.pt"
    torch.save({"model": network.state_dict(), "optimizer": optimizer.state_dict()}, file)
    checkpoint = torch.load(file)
print(f"never interrupted:     validation loss {ten_steps(network, optimizer):.5f}")

for label, with_optimizer in [("weights and optimizer:", True), ("weights only:", False)]:
    network = new_network()
    optimizer = optim.Adam(network.parameters(), lr=0.01)
    network.load_state_dict(checkpoint["model"])
    if with_optimizer:
        optimizer.load_state_dict(checkpoint["optimizer"])
    print(f"{label:22} validation loss {ten_steps(network, optimizer):.5f}")

# %% [markdown]
# Only the full checkpoint repeats the run. With the weights alone, Adam starts again at $t = 1$
# with empty averages, and takes a different path.
#
# ## Milestone: the race
#
# Your six optimizers now train the two-layer network for 500 steps each. To make it fair, they all
# start from the same weights and see the same batches of 64 images. Each has a learning rate that
# suits it. The last one uses the recipe of many large models: AdamW, clipping and a cosine
# schedule. The small curve shows the mean of their six batch losses.

# %%
racers = {
    "SGD": lambda params: optim.SGD(params, lr=0.1),
    "momentum": lambda params: optim.SGD(params, lr=0.1, momentum=0.9),
    "Adagrad": lambda params: optim.Adagrad(params, lr=0.05),
    "RMSprop": lambda params: optim.RMSprop(params, lr=0.003),
    "Adam": lambda params: optim.Adam(params, lr=0.01),
    "AdamW": lambda params: optim.AdamW(params, lr=0.02, weight_decay=0.05),
}
networks = {name: new_network() for name in racers}
optimizers = {name: racers[name](networks[name].parameters()) for name in racers}
scheduler = schedules.CosineAnnealingLR(optimizers["AdamW"], T_max=500)
history = {name: [measure_loss(networks[name], train_x, train_y)] for name in racers}

torch.manual_seed(0)
race = viz.Training(500, "the race")
for step in race:
    batch = torch.randperm(1200)[:64].to(device)
    total = 0.0
    for name, network in networks.items():
        optimizers[name].zero_grad()
        loss = F.cross_entropy(network(train_x[batch]), train_y[batch])
        loss.backward()
        if name == "AdamW":
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizers[name].step()
        total += loss.item()
        if (step + 1) % 10 == 0:
            history[name].append(measure_loss(network, train_x, train_y))
    scheduler.step()
    race.record(total / len(racers))

draw.curves(history, "The race: 500 steps on handwritten digits", "training loss", every=10)

# %%
accuracy = {}
print("optimizer   training loss   test accuracy")
for name, network in networks.items():
    with torch.no_grad():
        accuracy[name] = (network(test_x).argmax(dim=1) == test_y).float().mean().item()
    print(f"{name:10} {history[name][-1]:14.4f} {accuracy[name]:15.1%}")

assert min(accuracy.values()) > 0.9, "every optimizer should pass 90%"
assert max(accuracy.values()) > 0.95, "the best optimizer should pass 95%"
assert all(history[name][-1] < history["SGD"][-1] for name in list(racers)[1:])
print("\nMilestone reached: all six learn, and five of them beat plain SGD's loss.")

# %% [markdown]
# Read the result with care. The training losses differ a lot, and the test accuracies much less:
# one image is worth 0.3%. The order also depends on the learning rates. Change them and race again.
# Can you make plain SGD catch up? (If you can, the last `assert` fails. That is your prize.)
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
# ## What PyTorch does differently
#
# Your optimizers have the names, the defaults and the results of those in `torch.optim`. The
# differences are inside.
#
# - **Many tensors at once.** You update one parameter at a time, with several small operations. On
#   a GPU, starting an operation often costs more than running it. So PyTorch can update a whole
#   list of tensors together (`foreach=True`), or do all of Adam in one operation (`fused=True`).
#   Our library refuses the first. You can write the second yourself, in the CUDA project.
# - **No `update` method.** Each PyTorch optimizer has its own `step`, with its own loop. An
#   optimizer written in that way works in our library too.
# - **The step count** in `state["step"]` is a tensor in PyTorch, so that it can live on the GPU.
#   The learning rate may be a tensor too. Ours are plain numbers.
# - **More choices.** PyTorch has more optimizers, such as L-BFGS, which calls the closure several
#   times in one step. It also has a few more schedules than our library, such as `CyclicLR`.
#
# In this lesson we cut the batches out of one big tensor by hand. In the last lesson you build the
# part that reads data from files, shuffles it and serves it in batches.
