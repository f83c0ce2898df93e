# %% [markdown]
# # Project 9: Attention and the transformer
#
# A **language model** reads the start of a text and predicts what comes next. The large ones that
# write and translate are **transformers**, and their central idea is **attention**: each position
# in the text decides for itself which other positions to read.
#
# In this project you build the parts of a transformer. At the end, these lines will run on your own
# code. They will learn to spell English from Python's manual, one character at a time:
#
# ```python
# x = characters(ids) + positions(places)  # your embedding
# h = norm(x)  # your layer normalisation
# read, weights = attention(h, h, h, attn_mask=mask)  # your heads, weights and mask
# ```
#
# You need the five lessons, but no other project. Plan for two to three hours. Run the cells in
# order, from the top.
#
# Each answer must work on the device of its inputs, and the checks try it on a pretend GPU. Make a
# new tensor with `device=x.device`, or with a method such as `x.new_zeros(shape)`. No answer may
# change its arguments.

# %% setup=true

# %%
import math
import textwrap

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
from autograd_lib import optim, viz
from autograd_lib.utils.data import DataLoader, TensorDataset
from graders import datasets
from graders.pictures import attention as pictures

SEED = 0
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(SEED)

# The text and its helpers, which the whole project uses. Section 1 explains them.
CONTEXT = 16
train_text, held_text = datasets.python_manual()
alphabet = sorted(set(train_text + held_text))
id_of = {character: number for number, character in enumerate(alphabet)}


def encode(text):
    return torch.tensor([id_of[character] for character in text], device=device)


def bigram_model(ids, smoothing):
    one_hot = F.one_hot(ids, len(alphabet)).float()
    counts = one_hot[:-1].t() @ one_hot[1:] + smoothing
    return counts / counts.sum(1, keepdim=True)


def windows(ids):
    end = (len(ids) - 1) // CONTEXT * CONTEXT
    return ids[:end].view(-1, CONTEXT), ids[1 : end + 1].view(-1, CONTEXT)


train_ids, held_ids = encode(train_text), encode(held_text)
device

# %% [markdown]
# ## 1. The text, and a model to beat
#
# *How well can you guess the next letter?*
#
# Our text is the manual behind Python's `help()`. We keep its plain sentences, in small letters.
#
# Some sentences are **held out**, to measure the model. The manual often repeats itself, and a
# model could recite a passage that it was trained on. So we hold out no sentence that shares a long
# passage with the training text.
#
# A model needs numbers. Each character gets an **id**, its position in the alphabet. `encode`,
# in the cell above, turns a text into its ids.

# %%
print(f"{len(train_text):,} characters to train on, and {len(held_text):,} held out")
print(f"the alphabet: {''.join(alphabet)!r}")
print(f"{train_text[:12]!r} is {train_ids[:12].tolist()}")

# %% [markdown]
# The simplest language model looks only at the last character. It counts how often each character
# follows each other one. Such a pair is a **bigram**.
#
# A pair that was never counted would get the probability 0, and an infinite loss if it ever came.
# So we add a little to every count. This is called **smoothing**. `bigram_model` counts, smooths,
# and divides each row by its sum.

# %%
bigram = bigram_model(train_ids, smoothing=0.1)
pictures.bigrams(bigram, alphabet)

# %% [markdown]
# Find the row of `q`: the model has learned that `u` comes next.
#
# To predict a character is to choose one class of many, so the loss is the cross-entropy of lesson
# 3. It is the mean of $-\log p$, where $p$ is the probability given to the character that really
# came.
#
# `windows` cuts the text into **windows** of 16 characters. The targets are the same windows, moved
# on by one character. So one window holds 16 questions with their answers.

# %%
held_inputs, held_targets = windows(held_ids)
bigram_loss = -bigram[held_inputs, held_targets].log().mean().item()
print(f"an input:    {held_text[:CONTEXT]!r}")
print(f"its targets: {held_text[1 : CONTEXT + 1]!r}")
print(f"loss of a blind guess:    {math.log(len(alphabet)):.2f}")
print(f"loss of the bigram model: {bigram_loss:.2f}")

# %% [markdown]
# To do better, a model must look further back. After `n`, many letters can come. After `functio`,
# only one can. But a table for eight characters would have billions of rows, and almost all of them
# would be empty. We need a model that learns *which* earlier characters matter.
#
# ## 2. Embedding
#
# *What should a network get in place of an id?*
#
# An id is only a name. The letter with id 8 is not twice the letter with id 4. So we give each id a
# vector, and let training choose its numbers. The vectors are the rows of a table, called an
# **embedding**.
#
# | id | row of the table |
# |---|---|
# | 0 | $(0.1,\ 0.2)$ |
# | 1 | $(3.0,\ 4.0)$ |
# | 2 | $(0.5,\ 0.6)$ |
#
# With this table, the ids $(2, 0, 2)$ become the three vectors $(0.5, 0.6)$, $(0.1, 0.2)$ and
# $(0.5, 0.6)$. Row 2 is used twice, so it gets the sum of two gradients. Row 1 gets zeros.
#
# In a batch, short sequences are filled up with **padding**. In a text, one id can do that job. It
# means "nothing here", so training should leave its row alone.
#
# ### Exercise: Embedding
#
# Write `look_up(ids, table, padding_idx)`.
#
# - `table` has the shape `(rows, width)`. `ids` is an integer tensor with one or more dimensions,
#   and values from 0 to `rows - 1`. The result has the shape of `ids`, followed by `width`.
# - `padding_idx` is the number of a row, or `None` for no padding. That row is looked up like any
#   other, whatever it holds. But it gets a gradient of zeros.
#
# Use tensor operations, so that your engine finds the gradient. An integer tensor of any shape can
# be an index. `where(condition, a, b)` takes `a` where the condition is true and `b` elsewhere,
# and broadcasts all three. `x.detach()` has the values of `x`, and passes no gradient back.
# `F.embedding` is built on your function, so do not call it.
#
# If you are stuck here or later, run `graders.hint("attention-embedding")` in a new cell, with the
# name that stands in the first line of the answer cell.

# %% piece="attention-embedding"

# %% [markdown]
# `nn.Embedding` is a module that owns such a table. Here the space is the padding. The gradient of
# a plain sum counts how often each row was used.

# %%
embedding = nn.Embedding(len(alphabet), 3, padding_idx=id_of[" "]).to(device)
vectors = embedding(encode("a bad cab"))
vectors.sum().backward()
print("shape of the vectors:", tuple(vectors.shape))
for character in " abcde":
    print(f"gradient of the row {character!r}:", embedding.weight.grad[id_of[character]].tolist())

# %% [markdown]
# ## 3. Attention
#
# *How can one position read from the others?*
#
# Think of a Python dictionary. You come with a **query**, it is compared with each **key**, and you
# get the **value** of the key that fits. But "fits or does not fit" has no useful gradient.
#
# Attention is a soft dictionary. Queries, keys and values are vectors. The dot product of a query
# and a key is their **score**: it is large if they point the same way. A softmax turns the scores
# into **weights** that add up to 1. The result is the weighted mean of *all* the values. These
# weights are not parameters: they are computed again for every input.

# %%
keys = torch.tensor([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])
values = torch.tensor([[10.0], [20.0], [30.0]])
query = torch.tensor([1.0, 3.0])

scores = torch.stack([query.dot(key) for key in keys])
print("scores: ", scores)
print("weights:", scores.softmax(0))
print("result: ", scores.softmax(0) @ values)

# %% [markdown]
# The query points mostly along the second key, so the second value gets most of the weight.
#
# *What happens with longer vectors?* A dot product adds up $d$ terms, where $d$ is the size of the
# vectors. As in lesson 3, such a sum grows like $\sqrt{d}$. Here are random queries, each with 16
# random keys.

# %%
print("the largest weight of a query, on average")
for d in (4, 64, 1024):
    scores = (torch.randn(50, 1, d) * torch.randn(50, 16, d)).sum(-1)
    plain, scaled = (s.softmax(-1).amax(-1).mean().item() for s in (scores, scores / d**0.5))
    print(f"d = {d:4}:  plain scores {plain:.2f},  divided by sqrt(d) {scaled:.2f}")

# %% [markdown]
# With plain scores and a large $d$, one key takes almost all the weight before training has begun.
# A small change of a score then hardly changes the weights, so little gradient passes. We
# therefore multiply the scores by a **scale**, normally $1/\sqrt{d}$. This is **scaled dot-product
# attention**. For query $i$ and key $j$:
#
# $$s_{ij} = \text{scale} \cdot (q_i \cdot k_j) + m_{ij} \qquad\qquad
# w_{ij} = \frac{e^{s_{ij}}}{\sum_{l} e^{s_{il}}}$$
#
# The numbers $m_{ij}$ are an optional **mask**. The next section shows what it is for.
#
# ### Exercise: Attention weights
#
# Write `attention_weights(query, key, mask, scale)`, which returns all the $w_{ij}$, with no loop.
#
# | argument | shape |
# |---|---|
# | `query` | `(..., queries, d)` |
# | `key` | `(..., keys, d)` |
# | `mask` | `None`, or floats that broadcast to the shape of the result |
# | result | `(..., queries, keys)` |
#
# - `...` stands for any number of batch dimensions, or for none.
# - `scale` is any number, even 0. If it is `None`, use $1/\sqrt{d}$.
# - Huge scores must not overflow. `x.softmax(dim)` is safe, since it uses your log-softmax.
# - Use tensor operations, so that gradients reach `query`, `key` and `mask`.
#
# `x.mT` transposes the last two dimensions, and you can use `math`. Do not call
# `scaled_dot_product_attention`.

# %% piece="attention-weights"

# %% [markdown]
# `F.scaled_dot_product_attention` multiplies your weights with the values. Here are three queries.
# The first asks clearly for the first key, the second asks for the last one, and the third asks
# for nothing, so it gets the plain mean of the values.

# %%
keys = torch.tensor([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])
values = torch.tensor([[10.0], [20.0], [30.0]])
queries = torch.tensor([[9.0, 0.0], [-9.0, 0.0], [0.0, 0.0]])
F.scaled_dot_product_attention(queries, keys, values)

# %% [markdown]
# ## 4. Masks
#
# *What stops the model from reading the answer?*
#
# In a transformer, each position of the text makes a query, a key and a value. So the text reads
# itself, which is called **self-attention**. But the target of position 3 is the input of
# position 4. If position 3 may look there, it can copy the answer, and learns nothing about the
# language.
#
# We hide a key by adding $-\infty$ to its score. Since $e^{-\infty} = 0$, its weight is exactly 0,
# and the other weights still add up to 1.

# %%
scores = torch.tensor([1.0, 1.0, 5.0])
print("no mask:        ", scores.softmax(0))
print("last key hidden:", (scores + torch.tensor([0, 0, -math.inf])).softmax(0))

# %% [markdown]
# The **causal mask** hides the future. Each position sees itself and all the positions before it.
#
# ### Exercise: Masks
#
# Both functions return a mask to add to the scores. It holds `-math.inf` in the hidden places, and
# 0 in the others. It has the dtype and the device of the tensor `like`. The shape and the values of
# `like` do not matter.
#
# - `hiding_mask(hidden, like)` gets a tensor of bools, which is `True` in the places to hide. The
#   result has its shape.
# - `causal_mask(queries, keys, like)` gets two integers, which can differ. The result has the shape
#   `(queries, keys)`. Row $i$ hides every column $j > i$. Both count from 0.
#
# `like.new_zeros(shape)` and `like.new_full(shape, value)` make a tensor with the right dtype and
# device. `x.masked_fill(bools, value)` returns a copy of `x` that has `value` where `bools` is
# true. `torch.arange(n, device=like.device)` gives the positions.

# %% piece="attention-masks"

# %% [markdown]
# Here a word reads itself, with random vectors for its letters. Each row of a picture holds the
# weights of one query. Equal letters have equal vectors, so they find each other. (With the
# identity matrix as the values, the result is the weights themselves.)

# %%
word = "attention"
x = nn.Embedding(len(alphabet), 8).to(device)(encode(word)).detach()
identity = torch.eye(len(word), device=device)
maps = {
    "No mask": F.scaled_dot_product_attention(x, x, identity),
    "Your causal mask": F.scaled_dot_product_attention(x, x, identity, is_causal=True),
}
pictures.attention_maps(maps, word)

# %% [markdown]
# ## 5. Heads
#
# *What if a position has more than one question?*
#
# To predict the next letter, it helps to know the previous letter, and also where the word began.
# One weighted mean would mix the two answers. So we run several small attentions side by side. Each
# is called a **head**, and gets its own part of the features.
#
# Here a sequence has three positions and four features, and there are two heads. The positions of a
# sequence are also called its **time**.

# %%
pictures.heads(time=3, count=2, width=2)

# %% [markdown]
# Your `attention_weights` accepts any batch dimensions. So if the heads become one more batch
# dimension, they all run at once, with no loop. Afterwards we put their results side by side again.
#
# ### Exercise: Splitting and joining heads
#
# | function | shape of `x` | shape of the result |
# |---|---|---|
# | `split_heads(x, heads)` | `(..., time, heads * width)` | `(..., heads, time, width)` |
# | `join_heads(x)` | `(..., heads, time, width)` | `(..., time, heads * width)` |
#
# - Head 0 gets the first `width` features of every position, head 1 gets the next `width`, and so
#   on, as in the picture. `join_heads` undoes this exactly.
# - `...` stands for any number of batch dimensions, or for none. `x` need not be contiguous.
# - Use tensor operations, so that the gradient passes through.
#
# You know `reshape` from lesson 1. `x.transpose(a, b)` swaps two dimensions. Be careful: a result
# can have the right shape and still hold its numbers in the wrong places.

# %% piece="attention-heads"

# %% [markdown]
# `nn.MultiheadAttention` is built on your last three answers. It takes these steps:
#
# 1. Three linear layers make the queries, the keys and the values.
# 2. Your `split_heads` divides them among the heads.
# 3. In each head, your `attention_weights` decides how to average the values.
# 4. Your `join_heads` gathers the results, and a last linear layer mixes them.
#
# Does the mask really work? Your engine can tell. We take the output at position 3, and ask which
# inputs have any effect on it. Positions 4 and 5 are its future, so their gradient must be 0.

# %%
attention = nn.MultiheadAttention(8, num_heads=2, batch_first=True).to(device)
x = torch.randn(1, 6, 8, device=device, requires_grad=True)
mask = nn.Transformer.generate_square_subsequent_mask(6, device=device)  # Your causal_mask.

output, weights = attention(x, x, x, attn_mask=mask, average_attn_weights=False)
output[0, 3].sum().backward()
print("(batch, heads, queries, keys):", tuple(weights.shape))
print("size of the gradient by position:", [round(g, 2) for g in x.grad[0].norm(dim=1).tolist()])

# %% [markdown]
# ## 6. Layer normalisation
#
# *What keeps the signal at a good size?*
#
# In lesson 3 it was batch normalisation. That needs a batch, and running statistics for when there
# is none. Transformers use something simpler. **Layer normalisation** takes each vector alone, and
# uses the mean and the variance of its own $n$ features:
#
# $$\mu = \frac{1}{n}\sum_i x_i \qquad\quad
# \sigma = \sqrt{\frac{1}{n}\sum_i (x_i - \mu)^2 + \varepsilon} \qquad\quad
# y_i = \frac{x_i - \mu}{\sigma}$$
#
# For example, $(1, 1, 5, 5)$ has $\mu = 3$ and $\sigma \approx 2$, so it becomes about
# $(-1, -1, 1, 1)$. We say that the vector is **standardised**. The layer then applies a learned
# `weight` and `bias`. That part is supplied:
#
# {{source autograd_lib.nn.functional.normalization:normalize_layer}}
#
# You could write it in tensor operations, and let the engine find the gradient. But every step
# would be a node that keeps its own tensors until the backward pass. This time you write one
# operation, `Standardize`, with a backward rule of its own.
#
# ### Exercise: Layer normalisation, forward
#
# Finish `Standardize.forward`. The first lines are supplied: they save what `backward` needs.
#
# - `values` is a raw array of shape `(..., n)`. Standardise each vector along the last dimension.
#   `eps` is $\varepsilon$.
# - Return a new *raw array* with the same shape and dtype. Take NumPy functions from `xp`.
#
# Do not call the library's normalisation functions, here or in the next exercise.

# %% piece="attention-layer-norm"

# %% [markdown]
# The first three vectors differ only by a shift or a factor, so they give the same result, up to
# the tiny effect of $\varepsilon$. The last one shows why we need $\varepsilon$: without it, we
# would divide 0 by 0.

# %%
norm = nn.LayerNorm(4).to(device)
rows = [[1.0, 1, 5, 5], [101, 101, 105, 105], [10, 10, 50, 50], [7, 7, 7, 7]]
norm(torch.tensor(rows, device=device)).detach()

# %% [markdown]
# *What is its gradient?*
#
# Move one input $x_k$ a little. That reaches an output $y_i$ along three paths: directly (if
# $i = k$), through the mean, and through $\sigma$. The definitions give
#
# $$\frac{\partial \mu}{\partial x_k} = \frac{1}{n} \qquad\qquad
# \frac{\partial \sigma}{\partial x_k} = \frac{x_k - \mu}{n\,\sigma} = \frac{y_k}{n}$$
#
# The quotient rule then gives one term for each path:
#
# $$\frac{\partial y_i}{\partial x_k}
# = \frac{1}{\sigma}\left(\delta_{ik} - \frac{1}{n} - \frac{y_i\, y_k}{n}\right)$$
#
# Here $\delta_{ik}$ is 1 if $i = k$, and 0 otherwise. With the upstream gradient $g$, the chain
# rule adds up over all the outputs of the same vector:
#
# $$\frac{\partial L}{\partial x_k} = \sum_i g_i\, \frac{\partial y_i}{\partial x_k}$$
#
# Simplify this sum on paper first. You will not need an $n \times n$ table.
#
# ### Exercise: Layer normalisation, backward
#
# Finish `Standardize.backward`. It returns the gradient of `x` as a *tensor*.
#
# - `x`, `y` and `grad` are tensors of shape `(..., n)`.
# - Compute $\sigma$ again, from `x` and `eps`. Use only what the supplied line takes from `ctx`:
#   the check runs your rule with the library's `forward`.
# - Use tensor operations for everything, also for $\sigma$. It depends on `x`, and the second
#   derivative must know that.
# - Do not start a backward pass inside the rule.
#
# A tensor's `.var` divides by $n - 1$, unless you pass `correction=0`.

# %% piece="attention-layer-norm-backward"

# %% [markdown]
# To add the same number to every feature does not change the output. So the entries of the
# gradient must add up to 0, whatever comes from upstream.

# %%
norm = nn.LayerNorm(4).to(device)
x = torch.tensor([1.0, 2.0, 4.0, 9.0], device=device, requires_grad=True)
norm(x).backward(torch.tensor([3.0, -1.0, 0.5, 2.0], device=device))
print("gradient:", [round(g, 3) for g in x.grad.tolist()])
print(f"its sum:  {abs(x.grad.sum().item()):.5f}")

# %% [markdown]
# ## Milestone: a transformer that writes
#
# A transformer is a stack of **blocks**. Each block has two steps. In attention, the positions read
# from each other. Then a small network works on each position alone.
#
# Each step *adds* its result to `x`, and does not replace `x`. This is a **residual connection**. A
# sum passes its gradient on unchanged, so the gradient has a direct road back to the embedding.

# %%
WIDTH, HEADS, BLOCKS = 64, 4, 1


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.network = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def attend(self, x):
        mask = nn.Transformer.generate_square_subsequent_mask(x.size(1), device=x.device)
        h = self.norm(x)
        return self.attention(h, h, h, attn_mask=mask, average_attn_weights=False)

    def forward(self, x):
        read, _ = self.attend(x)
        x = x + read
        return x + self.network(x)


# %% [markdown]
# One thing is missing. A weighted mean does not care about order: a query gets the same result from
# `on` as from `no`. So a second embedding gives each *position* a vector, and we add it to the
# vector of the character.
#
# The last layer gives, at every position, one logit for each character that could come next.


# %%
class CharacterModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.characters = nn.Embedding(len(alphabet), WIDTH)
        self.positions = nn.Embedding(CONTEXT, WIDTH)
        self.blocks = nn.Sequential(*[Block() for _ in range(BLOCKS)])
        self.output = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(alphabet)))

    def embed(self, ids):
        places = torch.arange(ids.size(1), device=ids.device)
        return self.characters(ids) + self.positions(places)

    def forward(self, ids):  # From (batch, time) to (batch, time, alphabet).
        return self.output(self.blocks(self.embed(ids)))


torch.manual_seed(SEED)
model = CharacterModel().to(device)
count = sum(parameter.numel() for parameter in model.parameters())
print(f"{count:,} numbers to train, on {model.characters.weight.device}")

# %% [markdown]
# The rest comes from the five lessons: your loader, your AdamW, a schedule and your engine. The
# model is tiny, so that it trains in some seconds.

# %%
EPOCHS = 2
loader = DataLoader(TensorDataset(*windows(train_ids)), batch_size=32, shuffle=True)
optimizer = optim.AdamW(model.parameters(), lr=0.015)
schedule = optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS * len(loader))

training = viz.Training(EPOCHS, "epochs")
for _ in training:
    for inputs, targets in loader:
        loss = F.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        training.record(loss)

# %% [markdown]
# Now the held-out text. Did we smooth the bigram model badly, and make it too easy to beat? To be
# sure, we also let a bigram model cheat: it counts the held-out text itself. No bigram model can do
# better there than that one.

# %%
held_inputs, held_targets = windows(held_ids)
bigram = bigram_model(train_ids, smoothing=0.1)
bigram_loss = -bigram[held_inputs, held_targets].log().mean().item()

model.eval()
with torch.no_grad():
    logits = model(held_inputs).flatten(0, 1)
    losses = F.cross_entropy(logits, held_targets.flatten(), reduction="none").view(-1, CONTEXT)
held_loss = losses.mean().item()
cheat = bigram_model(held_ids[: held_targets.numel() + 1], smoothing=1e-9)
cheat_loss = -cheat[held_inputs, held_targets].log().mean().item()

print(f"Held-out loss: {held_loss:.3f} (bigram {bigram_loss:.3f}, cheating {cheat_loss:.3f})")
assert held_loss < cheat_loss < bigram_loss

pictures.losses_by_position(losses.mean(0), bigram_loss)

# %% [markdown]
# At the start of a window the transformer sees one character, as the bigram model does, and it is
# about as good. All of its gain comes from the characters that attention brings in.
#
# ### Let it write
#
# To write, we draw one character from the model's probabilities, add it to the text, and ask again.
# First we divide the logits by a **temperature**. Below 1, likely characters become still more
# likely, and the text becomes more careful.


# %%
@torch.no_grad()
def write(next_logits, temperature, text="the ", length=150):
    while len(text) < length:
        probabilities = (next_logits(encode(text[-CONTEXT:])) / temperature).softmax(0)
        text += alphabet[torch.multinomial(probabilities, 1).item()]
    return textwrap.fill(text, 80, initial_indent="    ", subsequent_indent="    ")


print("The bigram model, at temperature 0.5")
print(write(lambda ids: bigram[ids[-1]].log(), 0.5))
for temperature in (0.5, 1.0):
    print(f"Your transformer, at temperature {temperature}")
    print(write(lambda ids: model(ids[None])[0, -1], temperature))

# %% [markdown]
# It makes no sense yet, but you can find real words of the manual in it. Nobody told the model what
# a word is.
#
# ### Where it looks
#
# These are your attention weights in the first block, one picture for each head.

# %%
phrase = "the class object"
with torch.no_grad():
    _, weights = model.blocks[0].attend(model.embed(encode(phrase)[None]))
pictures.attention_maps({f"Head {n}": each for n, each in enumerate(weights[0])}, phrase)

# %% [markdown]
# Above the diagonal everything is white: that is your mask. A dark line just below the diagonal is
# a head that reads the previous character. A dark column is a character that many later positions
# read. Which do you find? Another `SEED` gives the heads other jobs.
#
# If you have some minutes, try `BLOCKS = 3`, `EPOCHS = 10` and `lr=0.005`. A large language model
# has much the same design. It has dozens of blocks, a width of thousands, pieces of words in place
# of characters, and far more text.
#
# ## Written question (10 points)
#
# A friend removes the causal mask from the model above, and trains it again. The held-out loss
# falls far below yours. But the text that the model writes is much worse.
#
# 1. Why is the loss so low, even on text that the model has never seen?
# 2. Why does the model write so badly?
# 3. The friend puts the mask back. Then they change `Standardize`, so that it takes the mean and
#    the variance over *time*, and not over the features. Can the loss be trusted now?
# 4. Describe a test that finds this kind of fault in a whole model, before any training.
#
# Write five to eight sentences.

# %% [markdown] question="attention-written" points=10
# (1) The target at position $t$ is the input at position $t + 1$, so with no mask a head can learn
# to look one place ahead and copy what it finds. Copying works on any text, so holding text out
# does not reveal it: the answer leaks through the input, and not through the training set. (2) To
# write, we use only the last position, and there the next character does not exist yet. Almost all
# of the training went into copying, so the model has had little practice at real prediction. (3)
# No: a mean and a variance over time include the later positions, so each output depends on the
# future again, by a path that the mask does not cover. (4) Take the logits at position $t$, call
# `backward`, and look at the gradient of the embedded input: it must be exactly 0 at every position
# after $t$. Or change a later character, and confirm that the logits up to $t$ stay the same.
#
# **Rubric**
#
# - 2 points: each target is the next input, and attention can copy it.
# - 2 points: copying works on unseen text too, so a held-out split cannot catch it.
# - 2 points: writing uses the last position, where there is nothing to copy.
# - 2 points: statistics over time carry the future past the mask.
# - 2 points: a test that earlier outputs do not depend on later inputs, by gradient or by change.

# %% [markdown]
# ## What PyTorch does differently
#
# The layers have PyTorch's names and arguments, so `CharacterModel` works there as it is.
#
# - **It avoids the table of weights.** Yours has `time * time` entries for each head, which is too
#   many for a long text. PyTorch's `scaled_dot_product_attention` can use a kernel such as
#   FlashAttention. That works through the table in small tiles, and computes them again in the
#   backward pass.
# - **Layer normalisation saves $\mu$ and $1/\sigma$** for its backward pass, and applies `weight`
#   and `bias` in the same kernel. Its second derivative has a separate formula.
# - **Sparse gradients.** With 50,000 words, most rows of an embedding's gradient are zeros. With
#   `sparse=True`, PyTorch stores only the rows that were used.
# - **One trap is the same in both libraries.** In a mask of bools, `True` means "hide" for
#   `nn.MultiheadAttention`, but "may look" for `scaled_dot_product_attention`. A mask of 0 and
#   $-\infty$, like yours, means the same in both.
#
# From here, `11_gpt2` runs a published model on the layers that you have just written. In
# `12_systems` you write the attention that avoids the table.
