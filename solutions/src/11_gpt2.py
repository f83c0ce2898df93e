# %% [markdown]
# # Project 11: GPT-2 on your own library
#
# In 2019, OpenAI published **GPT-2**, a language model that had learned from millions of web pages.
# Its weights are only arrays of numbers, and your library can compute with arrays. In this project
# you make the real model run on your code. Then you make it faster, make it smaller, and teach it
# to write the diary of a lighthouse:
#
# ```python
# model = GPT2.from_published(config, weights)  # your block, and your mapping of the weights
# ids = generate(model, prompt, 40, top_p=0.9)  # your sampling, and your cache
# ```
#
# You need the five lessons. The project also builds on `09_attention`: it uses your attention, your
# heads and your layer normalisation. If you have not done that project, the reference runs in their
# place. A handout in which it is still open has no such reference, and then the first cell names
# the exercises to finish there.
#
# Plan for four to six hours, with a place to stop halfway. Run the cells in order, from the top.
# Each answer must work on the device and in the dtype of its inputs, and may not change them.
#
# The second cell downloads **distilgpt2** (350 MB), a smaller GPT-2 that was trained to imitate the
# original. That happens only once. If it cannot, it says why, such as a package to install, and you
# go on with a tiny model that knows only how to spell. The checks never need a download, so your
# marks are the same either way.

# %% setup=true

# %%
import copy
import json
import math
import tempfile
import textwrap
import time
from pathlib import Path

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import models, optim, viz
from graders import datasets
from graders.datasets.gpt2 import lighthouse_log, published_gpt2
from graders.pictures import gpt2 as pictures

# Or "openai-community/gpt2" (550 MB), or a folder with a model's files, or None for the tiny one.
MODEL = "distilbert/distilgpt2"

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)
published = published_gpt2(MODEL)
tokenizer = published.tokenizer
PROMPT = "A neural network is"


def load_model():
    return models.GPT2.from_published(published.config, published.state_dict()).to(device)


def encode(text):
    return torch.tensor(tokenizer.encode(text), device=device)


def write(model, prompt, tokens=40, **options):
    ids = models.generate(model, tokenizer.encode(prompt), tokens, **options)
    for line in filter(str.strip, tokenizer.decode(ids).splitlines()):
        print(textwrap.fill(line, 72, initial_indent="    ", subsequent_indent="    "))


test_ids = encode(datasets.python_manual()[1])[:300]  # A text to measure the model on.
device

# %% [markdown]
# ## 1. What was published
#
# *What do you get when you download a model?*
#
# You get three things, and no code. The **configuration** has the sizes. The **weights** are a
# state dict. The **tokenizer** cuts a text into **tokens**, and gives each its id. GPT-2's tokens
# are pieces of words: a common word is one token, and a rare word is several. (The tiny model has
# one token for each letter.)

# %%
config = models.GPT2Config.from_dict(published.config)
print(f"{config.n_layer} blocks of width {config.n_embd}, with {config.n_head} heads each")
print(f"{config.vocab_size:,} different tokens, and at most {config.n_positions:,} in a text")

ids = tokenizer.encode("We love backpropagation.")
print("tokens:", [tokenizer.decode([each]) for each in ids])
print("ids:   ", ids)

# %% [markdown]
# ## 2. The block
#
# *Which computation do these weights belong to?*
#
# The model around the blocks is supplied, and is like that of project 9. It adds a vector for each
# token to a vector for each position, runs the blocks, and normalises. Its last layer has no weight
# of its own: the logit of a token is the dot product with that token's embedding. This is called
# **weight tying**.
#
# Almost all the work happens in the blocks. In the picture, `x` travels along the thick line. Each
# of the two steps reads a normalised copy of `x`, and *adds* its result to the line.

# %%
pictures.block()

# %% [markdown]
# When you train a model yourself, small choices do not matter much, since the weights adapt to
# them. Here the weights are finished, and every detail must be as it was in their training. One
# such detail is the activation. **GELU** is a smooth ReLU, and GPT-2 uses an approximation of it
# that is built on `tanh`.

# %%
x = torch.tensor([-2.0, -0.5, 0.5, 2.0])
print("ReLU:          ", F.relu(x))
print("exact GELU:    ", F.gelu(x))
print("GPT-2's GELU:  ", F.gelu(x, approximate="tanh"))

# %% [markdown]
# The block's layers are made for you:
#
# {{source autograd_lib.models.gpt2:GPT2Block.__init__}}
#
# This function is supplied too. It runs your attention with your causal mask. You will write the
# `cache` in section 5. For now, only pass it on.
#
# {{source autograd_lib.models.gpt2:causal_attention}}
#
# ### Exercise: The block
#
# Write `forward`, as in the picture. `x` and the result have the shape `(batch, time, width)`.
#
# - `qkv` makes the queries, the keys and the values in one product. They are the first, the second
#   and the last third of its output's features. `y.chunk(3, -1)` returns the three thirds of `y`.
# - Each of them is divided among `self.heads` heads. `causal_attention` takes and returns tensors
#   of the shape `(batch, heads, time, width / heads)`. The heads are joined again before `mix`.
# - Use GPT-2's GELU, as in the cell above. There is no dropout.
#
# You can call `split_heads(x, heads)` and `join_heads(x)` from project 9. If you are stuck here or
# later, run `graders.hint("gpt2-block")` in a new cell, with the name that stands in the first line
# of the answer cell.

# %% piece="gpt2-block"

# %% [markdown]
# Does your block keep the future hidden? We change the input at position 3. **Predict:** at which
# of the six positions will the output change?

# %%
block = models.GPT2Block(8, heads=2).to(device)
x = torch.randn(1, 6, 8, device=device)
changed = x.clone()
changed[0, 3] = torch.randn(8, device=device)
change = (block(changed) - block(x))[0].norm(dim=1)
print("change of the output by position:", [round(each, 2) for each in change.tolist()])

# %% [markdown]
# ## 3. The published weights
#
# *Why can we not just load them?*
#
# A state dict belongs to the code that saved it. Here are the published entries outside the blocks
# and in block 0, and then one of our own layers.

# %%
for name, tensor in published.state_dict().items():
    if ".h." not in f".{name}" or ".h.0." in f".{name}":
        print(f"{name:40} {tuple(tensor.shape)}")

width = published.config["n_embd"]
print(f"\n{'our qkv.weight':40} {tuple(nn.Linear(width, 3 * width).weight.shape)}")

# %% [markdown]
# The names differ, and so does the layout. Our `Linear` stores its weight as `(out, in)`, and
# computes `x @ weight.t()`. GPT-2's code stores `(in, out)`, and computes `x @ weight`.
#
# Where the two sizes differ, a forgotten transpose gives an error. A *square* weight is the
# dangerous one. It loads with no complaint, and computes something else:

# %%
theirs = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
x = torch.tensor([1.0, 0.0])
print("what GPT-2 computes:     ", x @ theirs)
print("our layer, as it is:     ", F.linear(x, theirs))
print("our layer, with its .t():", F.linear(x, theirs.t()))

# %% [markdown]
# ### Exercise: The published weights
#
# Write the whole function `convert_weights(published)`. It takes a dictionary of tensors under the
# published names, and returns a new dictionary for our model. It may get only some of the entries.
#
# | published layer | our layer | its weight |
# |---|---|---|
# | `wte`, `wpe` | `tokens`, `positions` | as it is |
# | `ln_f` | `norm` | as it is |
# | `h.N.ln_1`, `h.N.ln_2` | `blocks.N.norm1`, `blocks.N.norm2` | as it is |
# | `h.N.attn.c_attn` | `blocks.N.qkv` | transposed |
# | `h.N.attn.c_proj` | `blocks.N.mix` | transposed |
# | `h.N.mlp.c_fc` | `blocks.N.widen` | transposed |
# | `h.N.mlp.c_proj` | `blocks.N.narrow` | transposed |
#
# - `N` is the number of a block. A name ends in `.weight` or `.bias`, and keeps that ending. So
#   `h.10.mlp.c_fc.bias` becomes `blocks.10.widen.bias`.
# - Some files put `transformer.` in front of the names, and some do not. Accept both.
# - Leave out `h.N.attn.bias` and `h.N.attn.masked_bias`, which only held the causal mask. Leave out
#   `lm_head.weight` too: it is the table of tokens again.
# - Any other entry stays exactly as it is, with its `transformer.` if it has one. Then
#   `load_state_dict` will report it.
# - Copy no numbers, or the model would need twice the memory. A transpose is a view, so it is free.

# %% piece="gpt2-weights"

# %% [markdown]
# Now the real model can run. `load_model`, in the second cell, builds the model around your state
# dict. At each position, its logits are a guess at the *next* token. `write` takes the most likely
# token after the last position, adds it to the text, and asks again. This is **greedy decoding**,
# which `temperature=0` asks for.

# %%
model = load_model()
print(f"{sum(parameter.numel() for parameter in model.parameters()):,} parameters")
write(model, PROMPT, temperature=0, use_cache=False)

# %% [markdown]
# Every product, softmax and normalisation behind that text ran in your library. Try a prompt of
# your own. The model learned from the open web, so what it writes can be false or offensive.
#
# ## 4. Sampling
#
# *Why not always take the best token?*
#
# As you just saw, greedy text repeats itself. Once a phrase has appeared twice, the most
# likely thing is that it appears again. So we **sample**: we draw each token at random, with the
# model's probabilities.
#
# That has a problem of its own. There are many bad tokens. Each is unlikely, but together they are
# not, and one of them can spoil the rest of the text. Three tools control this:
#
# 1. The **temperature** $T$ gives the probabilities $\operatorname{softmax}(\text{logits} / T)$.
#    Below 1, likely tokens become still more likely. Above 1, all become more alike.
# 2. **Top-k** keeps only the $k$ most likely tokens.
# 3. **Top-p** keeps the fewest most likely tokens whose probabilities add up to at least $p$. So it
#    keeps few when the model is sure, and many when it is not.
#
# Here is top-p with $p = 0.7$. The tokens are sorted by their probability:
#
# | token | probability | sum so far | stays? | new probability |
# |---|---|---|---|---|
# | cat | 0.5 | 0.5 | yes | 0.5 / 0.8 = 0.625 |
# | dog | 0.3 | 0.8 | yes: 0.5 was not yet enough | 0.3 / 0.8 = 0.375 |
# | cow | 0.15 | 0.95 | no: 0.8 was enough | 0 |
# | the | 0.05 | 1 | no | 0 |
#
# ### Exercise: Sampling
#
# Write `sampling_probabilities(logits, temperature, top_k, top_p)`. `logits` is a vector with one
# entry for each token. Return the probabilities, in the same order. They add up to 1.
#
# - Apply the three tools in the order above. Each works on the probabilities that the one before it
#   left, made to add up to 1 again. A dropped token gets exactly 0.
# - `temperature` is above 0, and can be very small. `top_k` is `None`, or 1 or more. It can be
#   larger than the number of tokens. `top_p` is `None`, or above 0 and at most 1.
# - Where two logits are equal, you may keep either or both. Where a sum is equal to `top_p`,
#   rounding may decide. Rounding can also leave the last sum just below 1.
#
# One way to filter is to find the lowest logit that may stay, and to hide all below it. You know
# `masked_fill` and `-math.inf` from the masks of project 9. `x.topk(k).values` and
# `x.sort(descending=True).values` start at the largest entry, and `x.cumsum(0)` gives the sums so
# far.

# %% piece="gpt2-sampling"

# %% [markdown]
# Here is what each tool does to the token after our prompt. The grey bar is the sum of all the
# tokens that are not shown.

# %%
model = load_model()
with torch.no_grad():
    logits = model(encode(PROMPT)[None])[0, -1]
choices = {
    "the model's own": models.sampling_probabilities(logits),
    "temperature 0.5": models.sampling_probabilities(logits, temperature=0.5),
    "top-k of 3": models.sampling_probabilities(logits, top_k=3),
    "top-p of 0.8": models.sampling_probabilities(logits, top_p=0.8),
}
pictures.next_tokens(choices, tokenizer.decode)

# %% [markdown]
# **Predict:** which of these two settings gives the better text? (If you see `<|endoftext|>`, that
# is the token with which GPT-2 ends one document and begins another.)

# %%
torch.manual_seed(0)
for options in ({"temperature": 1.5}, {"temperature": 0.8, "top_p": 0.9}):
    print(options)
    write(model, PROMPT, 25, use_cache=False, **options)

# %% [markdown]
# A high temperature lets the bad tokens in. A lower one, with top-p, keeps them out.
#
# ## 5. The KV cache
#
# *Why does each token take longer than the one before?*
#
# For each new token, we have run the model on the whole text again. For 100 tokens that is
# $1 + 2 + \dots + 100 = 5050$ positions, and we used only 100 of the results.
#
# But you saw in section 2 that a position never depends on later ones. So when the text grows,
# everything at the old positions stays the same. And the new position needs only two things from
# them: their **k**eys and their **v**alues, in each block. A **KV cache** stores those. Then the
# model reads only the tokens that are new:
#
# | call | tokens given to the model | queries | keys and values to read |
# |---|---|---|---|
# | 1 | the prompt, of 3 tokens | 3 | 3 new |
# | 2 | the token just chosen | 1 | 3 stored and 1 new |
# | 3 | the token just chosen | 1 | 4 stored and 1 new |
#
# In code, greedy decoding with a cache is:
#
# ```python
# caches = [KVCache() for _ in model.blocks]
# for _ in range(count):
#     unread = ids[caches[0].length :]
#     logits = model(torch.tensor([unread]), caches)
#     ids.append(logits[0, -1].argmax().item())
# ```
#
# The hard part is the mask. The causal mask lets row 0 see only column 0. But with a cache, row 0
# is not position 0: all the stored positions come before it. Here a call brings two positions at
# once, as when a user adds words to a chat.

# %%
pictures.cached_mask(past=3, new=2)

# %% [markdown]
# ### Exercise: The KV cache
#
# Write the whole class. Each block gets a `KVCache()` of its own. How it stores the past is your
# choice.
#
# - `attend(query, key, value)` gets three tensors of the shape `(batch, heads, new, d)`, for the
#   new positions only. `new` can be any number from 1, in any call.
# - It remembers the keys and the values. It returns the result of attention for the new positions,
#   in the shape of `query`. Each reads itself and every position before it, stored or new.
# - `length` is the number of positions stored so far, as an `int`. It starts at 0. The model reads
#   it, to know which position comes next.
#
# However a text is cut into calls, the results must be those of causal attention on the whole text.
#
# `torch.cat([a, b], dim)` joins tensors. You can call `attention_weights(query, key, mask)` from
# project 9, which includes the usual scale. `x.triu(n)` keeps `x[i, j]` where $j \ge i + n$, and
# puts 0 in the other places. So `torch.ones(2, 3).triu(2)` is `[[0, 0, 1], [0, 0, 0]]`.

# %% piece="gpt2-cache"

# %% [markdown]
# A cache must not change the text. It may only change the time.

# %%
model = load_model()
for use_cache in (False, True):
    began = time.perf_counter()
    write(model, PROMPT, 30, temperature=0, use_cache=use_cache)
    print(f"use_cache={use_cache}: {30 / (time.perf_counter() - began):.1f} tokens a second\n")

# %% [markdown]
# **Predict:** how does the time for one more token depend on the length of the text, with the cache
# and without it?


# %%
def seconds_for(ids, caches):
    began = time.perf_counter()
    logits = model(ids[None], caches, last_only=True)  # Those of the last position.
    logits.sum().item()  # A GPU must finish to give an item.
    return time.perf_counter() - began


lengths, seconds = [10, 40, 80, 120], {"no cache": [], "your cache": []}
with torch.no_grad():
    for length in lengths:
        caches = [models.KVCache() for _ in model.blocks]
        model(test_ids[None, :length], caches, last_only=True)
        places = range(length, length + 3)  # We take the fastest of three tokens.
        seconds["no cache"].append(min(seconds_for(test_ids[: i + 1], None) for i in places))
        seconds["your cache"].append(min(seconds_for(test_ids[i : i + 1], caches) for i in places))
pictures.timings(lengths, seconds)

# %% [markdown]
# With the cache the line is almost flat. Most of the time that is left goes into reading every
# weight from memory, once for each token. (On a GPU, or with the tiny model, the gain is smaller.
# There, a short text costs little more than starting the operations.)
#
# **This is a good place to stop.** When you come back, run the first two code cells, and go on from
# here.
#
# ## 6. Perplexity
#
# *How good is a language model, in one number?*
#
# Next we will change the model, and reading a few samples cannot tell us what that costs. We need a
# measure. Let $p_i$ be the probability that the model gave to token $i$, when it had seen only
# tokens before it. With $n$ such predictions,
#
# $$\text{perplexity} = \exp\left(\frac{1}{n}\sum_i -\log p_i\right)$$
#
# This is $e$ to the power of the mean cross-entropy. A perplexity of 50 means that the model is as
# unsure as if it chose among 50 equally likely tokens. A perfect model has 1, and a blind guess has
# the size of the vocabulary.
#
# A long text does not fit into the model, so it is read in windows. A friend wrote this:


# %%
def perplexity(model, ids, window):
    results = []
    with torch.no_grad():
        for start in range(0, len(ids), window):
            part = ids[start : start + window]
            logits = model(part[None])[0]
            results.append(math.exp(F.cross_entropy(logits, part).item()))
    return sum(results) / len(results)


model = load_model()
print(f"your friend's result: {perplexity(model, test_ids, 64):,.1f}")
print(f"a blind guess:        {model.config.vocab_size:,}")

# %% [markdown]
# A model that hesitates among thousands of tokens at every step could not write as you saw it
# write. On this text, expect about 100 for distilgpt2, and about 3 for the tiny model, which has
# only letters to choose from. So it is the measure that is broken.
#
# ### Exercise: Repair the perplexity
#
# Copy `perplexity` into the answer cell, and mend it. There is more than one bug.
#
# - `ids` is a vector of two or more tokens. `model` takes `(1, time)` ids, and returns
#   `(1, time, vocabulary)` logits. Return a Python float.
# - Every token but the first is predicted exactly once, and all predictions count the same.
# - The model's inputs start at the positions 0, `window`, `2 * window` and so on. Each has `window`
#   tokens, but the last can be shorter. With the text `a b c d e f` and a window of 2, the model is
#   given `a b`, then `c d`, and then `e`.
#
# `F.cross_entropy` takes `reduction="sum"` or `"none"`, if you do not want a mean.

# %% piece="gpt2-repair"

# %% [markdown]
# **Predict:** does a longer window raise the perplexity, or lower it?

# %%
model = load_model()
for window in (4, 64):
    print(f"windows of {window:2} tokens: {perplexity(model, test_ids, window):.1f}")

# %% [markdown]
# The more of the text the model sees, the better it guesses. So two perplexities can be compared
# only if the text and the window are the same.
#
# ## 7. Weights in one byte
#
# *Does a weight need 32 bits?*
#
# Memory decides which models fit on your computer. An `int8` takes one byte, and a `float32` takes
# four. But an `int8` holds only whole numbers from -128 to 127, and most weights would round to 0.
#
# So we **quantize**: we choose a **scale**, and store each weight as a whole number of such steps,
# its **code**. The weight with the largest absolute value gets the code 127 or -127:
#
# $$\text{scale} = \frac{\max_j |w_j|}{127} \qquad\quad
# \text{code}_j = \operatorname{round}\left(\frac{w_j}{\text{scale}}\right) \qquad\quad
# w_j \approx \text{code}_j \cdot \text{scale}$$
#
# For example, $(0.5,\ -1.27,\ 0.337)$ has the scale 0.01 and the codes $(50, -127, 34)$. No weight
# moves by more than half a step.
#
# Trained models have a few very large weights, called **outliers**. See what one of them does if a
# whole matrix shares one scale:

# %%
weight = torch.tensor([[0.02, -0.05, 0.03], [0.4, 20.0, -0.9]])
scale = weight.abs().max() / 127
(weight / scale).round() * scale

# %% [markdown]
# The first row is gone. The cure is a scale for each row, which costs very little memory.
#
# ### Exercise: Weights in int8
#
# - `quantize_rows(weight)` takes floats of the shape `(out, in)`, and returns `codes, scales`. The
#   codes have that shape and the dtype `torch.int8`. The scales have the shape `(out,)` and the
#   dtype of `weight`. A row of zeros gets the scale 1.
# - `int8_linear(x, codes, scales, bias)` returns what a linear layer would, with the weight that
#   the codes and scales stand for. `x` holds floats, of the shape `(..., in)`. `bias` holds floats
#   too, or is `None`. Gradients must reach `x` and `bias`.
#
# `x.amax(dim)` gives the largest values along a dimension, and `x.to(dtype)` converts. A matrix
# product needs the same dtype on both sides.

# %% piece="gpt2-int8"

# %% [markdown]
# `models.quantize` puts your two functions into every linear layer. **Predict:** by how much does
# the perplexity change: about 1%, 10% or 100%?


# %%
def megabytes(module):
    return sum(x.numel() * x.dtype.itemsize for x in module.state_dict().values()) / 1e6


model = load_model()
size, before = megabytes(model.blocks), perplexity(model, test_ids, 64)
models.quantize(model)
new_size, after = megabytes(model.blocks), perplexity(model, test_ids, 64)
print(f"the blocks: {size:.2f} MB -> {new_size:.2f} MB ({new_size / size:.0%} of the memory)")
print(f"perplexity: {before:.2f} -> {after:.2f} ({after / before - 1:+.2%})")
write(model, PROMPT, 20, temperature=0)

# %% [markdown]
# The change is so small that, on a short text, it can even be a gain. The greedy text may still
# take another turn, where two tokens were almost equally likely.
#
# We have saved memory, but not time: your layer turns its codes back into floats at every call.
# Libraries for large models have products that work on the bytes directly. The two embeddings are
# still in `float32`.
#
# ## 8. LoRA
#
# *Can we teach the model something new without training all of it?*
#
# To go on training a finished model on your own text is called **fine-tuning**. With Adam, each
# trained weight needs a gradient and two running means, so the memory grows to four times the size.
#
# **LoRA** (low-rank adaptation) **freezes** a weight $W$, so that it gets no gradient. It learns a
# change to $W$ that is the product of two thin matrices:
#
# $$W' = W + \frac{\alpha}{r}\, U D$$
#
# $D$ ("down") has the shape `(r, in)`, and $U$ ("up") has the shape `(out, r)`. The small number
# $r$ is the **rank**, and $\alpha$ sets the strength of the change. For a `qkv` of GPT-2 and
# $r = 8$:
#
# | matrix | shape | numbers |
# |---|---|---|
# | $W$, frozen | (2304, 768) | 1,769,472 |
# | $D$, trained | (8, 768) | 6,144 |
# | $U$, trained | (2304, 8) | 18,432 |
#
# A frozen layer still takes part in the backward pass. It has to hand a gradient on to its input,
# or the LoRA layers before it could not learn.
#
# The new layer should start as the old one, so $UD$ must start as zero. **Predict:** what happens
# if both matrices start as zeros?

# %%
x = torch.tensor([1.0, 2.0, 3.0])
for name, start in {"zeros": torch.zeros(1, 3), "random": torch.randn(1, 3)}.items():
    down, up = nn.Parameter(start), nn.Parameter(torch.zeros(2, 1))
    (up @ (down @ x)).sum().backward()
    sizes = f"up {up.grad.norm().item():.2f}, down {down.grad.norm().item():.2f}"
    print(f"down starts as {name + ':':7} size of the gradient of {sizes}")

# %% [markdown]
# The gradient of each matrix has the other one as a factor. With two zeros, nothing ever moves. If
# only $U$ is zero, it moves in the first step, and then $D$ gets a gradient too.
#
# ### Exercise: A LoRA layer
#
# Write the whole class. The check holds its gradients against finite differences.
#
# - `LoRALinear(base, rank, alpha)` takes an `nn.Linear`, which may have no bias. It keeps that as
#   `self.base`, and freezes its parameters: `base.requires_grad_(False)` does that.
# - It has two parameters of its own, in the dtype and on the device of `base.weight`. `self.up`
#   starts as zeros. `self.down` starts as normal random numbers, with the mean 0 and the standard
#   deviation $1/\sqrt{\text{in}}$.
# - `forward(x)` takes `(..., in)`, and gives what `base` would give with the weight $W'$.
# - `merged_weight()` returns $W'$, and changes nothing.
#
# For speed, do not form $UD$ in `forward`: it is as large as $W$. Send `x` down, and then up. The
# check does not look at this, but you will wait longer for the training.

# %% piece="gpt2-lora"

# %% [markdown]
# ## Milestone: the keeper of the lighthouse
#
# Our text is a short diary. Some of its days are held out. `models.add_lora` puts your layer around
# each `qkv`, and freezes everything else.

# %%
train_text, held_text = lighthouse_log()
train_ids, held_ids = encode(train_text), encode(held_text)
print("".join(train_text.splitlines(keepends=True)[:2]))

torch.manual_seed(0)
model = load_model()
models.add_lora(model, ["qkv"], rank=8, alpha=16)
trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
count, total = (sum(p.numel() for p in group) for group in (trained, model.parameters()))
print(f"training {count:,} of {total:,} parameters ({count / total:.2%}) on {trained[0].device}")

before = perplexity(model, held_ids, 64)
print("Before training, the model goes on like this:")
write(model, "Monday. Wind from", temperature=0.7, top_p=0.9)

# %% [markdown]
# The loop is that of lesson 5. Each step takes two windows from random places in the diary. With
# the real model, it needs up to a minute or two on a laptop.

# %%
STEPS, WINDOW = 40, 48
optimizer = optim.AdamW(trained, lr=0.003)
places = torch.arange(WINDOW + 1, device=device)

training = viz.Training(STEPS, "steps")
for _ in training:
    batch = train_ids[torch.randint(len(train_ids) - WINDOW, (2, 1), device=device) + places]
    loss = F.cross_entropy(model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    training.record(loss)

# %%
after = perplexity(model, held_ids, 64)
print(f"Perplexity on the held-out days: {before:.1f} -> {after:.1f}")
assert after < before
write(model, "Monday. Wind from", 90, temperature=0.7, top_p=0.9)

# %% [markdown]
# Your engine found those gradients through every block of the model. The real one now keeps a
# diary, and mixes the days into new ones. The tiny one can only pick up some words. To try a text
# of your own, put it into `train_text` and `held_text`.
#
# ### Take it to PyTorch
#
# `models.merge_lora` uses your `merged_weight` to make plain layers again. Then the weights must go
# back to their published names and layout. You need no second mapping for that. Your
# `convert_weights` returns *views*, so what we write into them lands in the published tensors.
#
# The cell saves into a temporary folder, which is deleted when this notebook stops. To keep your
# model, set `folder = Path("my_gpt2")` there.

# %%
ids = encode("Monday. Wind from")[None]
with torch.no_grad():
    logits = model(ids)  # The files must give these logits.
merged = copy.deepcopy(model)  # So that you can go on training `model`.
models.merge_lora(merged)

ours = merged.state_dict()
tuned = {name: tensor.float() for name, tensor in published.state_dict().items()}
for name, view in models.convert_weights(tuned).items():
    view.copy_(ours[name].cpu())

reloaded = models.GPT2.from_published(published.config, tuned).to(device)
print(f"largest change of a logit: {(reloaded(ids) - logits).abs().max().item():.5f}")

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
try:
    folder.mkdir(exist_ok=True)
    torch.safetensors.save_file(tuned, folder / "model.safetensors", {"format": "pt"})
    torch.safetensors.save_file({"ids": ids, "logits": logits}, folder / "example.safetensors")
    (folder / "config.json").write_text(json.dumps(published.config), encoding="utf-8")
    print("Saved in", folder)
except ImportError:
    print("Nothing was saved, since the package safetensors is not installed here.")

# %% [markdown]
# Run this wherever PyTorch and Hugging Face's `transformers` are installed, outside this notebook.
# It loads the weights that you trained into their GPT-2, and confirms that it gives your logits.
#
# ```python
# import torch  # the real one
# from safetensors.torch import load_file
# from transformers import GPT2LMHeadModel
#
# folder = "my_gpt2"  # the folder that the cell above printed
# model = GPT2LMHeadModel.from_pretrained(folder).eval()
# example = load_file(f"{folder}/example.safetensors")
# logits = model(example["ids"]).logits
# torch.testing.assert_close(logits, example["logits"], atol=1e-3, rtol=0)
# print("PyTorch gives the same logits.")
# ```
#
# ## Written question (10 points)
#
# A friend builds a chat program on your model.
#
# 1. Why is it right to reuse the stored keys and values when the text grows? Why does the cache
#    need no old queries?
# 2. To save time, the friend keeps the cache of a long prompt, fine-tunes the model with LoRA, and
#    goes on with that cache. What goes wrong?
# 3. The friend says: "Only 0.2% of the parameters are trained, so a LoRA step should take 0.2% of
#    the time of a full step." Why is that wrong, and what does LoRA really save?
#
# Write six to ten sentences.

# %% [markdown] question="gpt2-written" points=10
# (1) The causal mask lets a position depend only on itself and earlier ones, in every block, so a
# new token changes no old key or value. A query serves only to compute the output at its own
# position, and the old outputs are not needed again. (2) The stored keys and values were computed
# with the old weights, and LoRA has changed `qkv`. New queries then meet keys that the tuned model
# would not have made, so the results are wrong with no error, and the prompt must be read again.
# (3) The forward pass still runs through every frozen weight, and the backward pass must still
# carry the gradient through them to reach the LoRA layers of the first block. Only the gradients of
# the frozen weights themselves are skipped, which is about a third of the products. The large
# saving is memory: those weights need no gradient and no state in Adam, and the result is a small
# file.
#
# **Rubric**
#
# - 2 points: with the causal mask, old keys and values do not depend on later tokens.
# - 2 points: a query is used only for its own position's output.
# - 2 points: the cache was computed with the old weights, so it is stale and must be rebuilt.
# - 2 points: the forward pass, and the gradients of the activations, still cross the whole model.
# - 2 points: the frozen weights' gradients and optimizer state are saved, which is mostly memory.

# %% [markdown]
# ## Recap
#
# - Published weights fit only the exact computation that they were trained in. A shape that fits
#   does not prove that the layout is right.
# - Temperature, top-k and top-p trade variety against mistakes.
# - A KV cache spends memory, so that each position is computed only once.
# - Perplexity is $e$ to the power of the mean loss for each token. It shows what a change costs.
# - With a scale for each row, one byte is enough for a weight.
# - LoRA trains a thin change beside a frozen weight, and can be merged into it afterwards.
#
# The model is part of your library, so what `course package` writes can run it too:
#
# ```python
# from autograd_lib import hub, models
#
# gpt2 = hub.pretrained("distilbert/distilgpt2")
# model = models.GPT2.from_published(gpt2.config, gpt2.state_dict())
# ids = models.generate(model, gpt2.tokenizer.encode("My own library"), 40, top_p=0.9)
# print(gpt2.tokenizer.decode(ids))
# ```
#
# ## The same in PyTorch
#
# PyTorch itself has no GPT-2. These parts live in libraries that are built on it:
#
# | yours | theirs |
# |---|---|
# | `GPT2`, `convert_weights` | `GPT2LMHeadModel.from_pretrained` in `transformers` |
# | `generate` | `model.generate(ids, do_sample=True, temperature=0.8, top_k=50, top_p=0.9)` |
# | `KVCache` | `past_key_values`, which `generate` uses by default |
# | `quantize` | the packages `torchao` and `bitsandbytes` |
# | `add_lora`, `merge_lora` | `get_peft_model` and `merge_and_unload` in `peft` |
#
# ## Readings
#
# - Radford and others, *Language Models are Unsupervised Multitask Learners* (2019): GPT-2 itself.
# - Holtzman and others, [*The Curious Case of Neural Text
#   Degeneration*](https://arxiv.org/abs/1904.09751): why greedy text repeats itself, and top-p.
# - Dettmers and others, [*LLM.int8()*](https://arxiv.org/abs/2208.07339): outliers in large models.
# - Hu and others, [*LoRA*](https://arxiv.org/abs/2106.09685): which layers to adapt, at what rank.
#
# **Before you hand in:** save the notebook. Then run `graders.scores()` in a new cell, to see every
# score as grading would give it.
