"""Wrong and right answers to the project on GPT-2."""

from tests.bank import edit, right, wrong


def answers_to(name, wrongs, rights):
    piece = f"gpt2-{name}"
    return [*(wrong(piece, *each) for each in wrongs), *(right(piece, *each) for each in rights)]


ATTEND = "causal_attention(query, key, value, cache)"
STEPS = """
class GPT2Block(nn.Module):
    def attention(self, h, cache):
        batch, time, width = h.shape
        q, k, v = self.qkv(h).view(batch, time, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        read = causal_attention(q, k, v, cache)
        return self.mix(read.transpose(1, 2).reshape(batch, time, width))

    def network(self, h):
        return self.narrow(nn.GELU("tanh")(self.widen(h)))

    def forward(self, x, cache=None):
        x = x + self.attention(self.norm1(x), cache)
        x = x + self.network(self.norm2(x))
        return x
"""
BLOCK = answers_to(
    "block",
    [
        (
            "norm-after",
            STEPS.replace(
                "x + self.attention(self.norm1(x), cache)",
                "self.norm1(x + self.attention(x, cache))",
            ).replace("x + self.network(self.norm2(x))", "self.norm2(x + self.network(x))"),
            "the first transformer's order",
        ),
        (
            "norm-in-residual",
            edit("self.norm1(x)", "x := self.norm1(x)", "self.norm2(x)", "x := self.norm2(x)"),
            "overwrites x",
        ),
        ("norm1-in-residual", edit("self.norm1(x)", "x := self.norm1(x)"), "overwrites x first"),
        ("norm2-in-residual", edit("self.norm2(x)", "x := self.norm2(x)"), "overwrites x later"),
        (
            "heads-joined-by-reshape",
            edit(f"join_heads({ATTEND})", f"{ATTEND}.reshape(x.shape)"),
            "no transpose",
        ),
        ("one-norm", edit("norm2", "norm1"), "one norm"),
        ("attention-replaces", edit("x + self.mix", "self.mix"), "no first sum"),
        ("network-replaces", edit("x + self.narrow", "self.narrow"), "no second sum"),
        ("network-reads-input", edit("x = x +", "y = x +", "return x", "return y"), "in parallel"),
        ("attention-dropped", edit("x = x +", "y = x +", "norm2(x)", "norm2(y)"), "an old x"),
        ("no-mix", edit("self.mix(", "("), "no mix"),
        ("one-head", edit("self.heads", "1"), "one head"),
        (
            "heads-before-thirds",
            STEPS.replace(
                "3, self.heads, -1).permute(2, 0, 3", "self.heads, 3, -1).permute(3, 0, 2"
            ),
            "heads first",
        ),
        ("query-key-swapped", edit("query, key, value =", "key, query, value ="), "key first"),
        (
            "not-causal",
            edit(ATTEND, "F.scaled_dot_product_attention(query, key, value)"),
            "no mask",
        ),
        ("exact-gelu", edit(', approximate="tanh"', ""), "the default GELU"),
        ("relu", edit("F.gelu", "F.relu", ', approximate="tanh"', ""), "ReLU"),
        ("no-activation", edit("F.gelu", "", ', approximate="tanh"', ""), "no GELU"),
        ("cache-ignored", edit("value, cache)", "value, None)"), "drops the cache"),
        ("input-changed", edit("x = x +", "x +="), "adds in place"),
    ],
    [(STEPS, "helper methods"), (edit("chunk(3, -1)", "split(x.size(-1), dim=2)"), "split")],
)

REPLACING = """
def convert_weights(published):
    import re
    table = {"wte": "tokens", "wpe": "positions", "ln_f": "norm"}
    inner = {"ln_1": "norm1", "ln_2": "norm2", "attn.c_attn": "qkv", "attn.c_proj": "mix",
             "mlp.c_fc": "widen", "mlp.c_proj": "narrow"}
    state = {}
    for old, tensor in published.items():
        if re.search(r"\\.attn\\.(masked_)?bias|lm_head", old):
            continue
        found = re.fullmatch(r"(?:transformer\\.)?(?:h\\.(\\d+)\\.)?(.*)\\.(\\w+)", old)
        number, layer, kind = found.groups()
        if layer in table:
            state[table[layer] + "." + kind] = tensor
        elif layer in inner:
            new = f"blocks.{number}.{inner[layer]}.{kind}"
            state[new] = tensor.T if tensor.ndim == 2 else tensor
        else:
            state[old] = tensor
    return state
"""
TURN = "tensor.t()"
WEIGHTS = answers_to(
    "weights",
    [
        ("prefix", edit('.removeprefix("transformer.")', ""), "no prefix"),
        ("not-transposed", edit(TURN, "tensor"), "no transpose"),
        ("not-transposed", edit('kind == "weight"', "len({*tensor.shape}) == 2"), "by the shape"),
        ("reshaped", edit(TURN, "tensor.reshape(tensor.shape[::-1])"), "reshapes"),
        ("table-transposed", REPLACING.replace("kind] = tensor", "kind] = tensor.t()"), "all"),
        ("extra-kept", edit(' or name == "lm_head.weight"', ""), "keeps the head"),
        ("extra-kept", edit(', ".attn.masked_bias"', ","), "keeps one mask"),
        ("bias-dropped", edit('".attn.bias"', '"attn.bias"'), "too short an ending"),
        ("two-projections", edit('"narrow"', '"mix"'), "one c_proj"),
        ("one-digit", edit("{number}", "{number[0]}"), "one digit"),
        ("unknown-lost", REPLACING.replace("state[old] = tensor", "pass"), "drops the unknown"),
        ("wrong-name", edit('"norm"', '"norm_f"'), "a name of its own"),
        ("copied", edit(TURN, "tensor.t().contiguous()"), "contiguous"),
        (
            "argument-changed",
            edit("published.items()", "[(n, published.pop(n)) for n in list(published)]"),
            "pops",
        ),
    ],
    [(REPLACING, "a regular expression"), (edit(TURN, "tensor.transpose(0, 1)"), "transpose")],
)

ON_PROBABILITIES = """
def sampling_probabilities(logits, temperature=1.0, top_k=None, top_p=None):
    p, order = F.softmax(logits / temperature, dim=-1).sort(descending=True)
    if top_k is not None:
        p[top_k:] = 0
        p = p / p.sum()
    if top_p is not None:
        p = p * (p.cumsum(0) - p < top_p)
    result = torch.zeros_like(p)
    result[order] = p / p.sum()
    return result
"""
SAMPLING = answers_to(
    "sampling",
    [
        ("temperature-ignored", edit("logits / temperature", "logits"), "no temperature"),
        ("times-temperature", edit("/ temperature", "* temperature"), "multiplies"),
        (
            "temperature-last",
            edit(
                "logits / temperature", "logits", "return logits", "return (logits / temperature)"
            ),
            "divides last",
        ),
        ("top-k-ignored", edit("top_k is not None", "False"), "no top-k"),
        ("one-too-few", ON_PROBABILITIES.replace("[top_k:]", "[top_k - 1:]"), "off by one"),
        ("top-k-too-large", edit(" and top_k < len(logits)", ""), "no limit"),
        ("zero-for-minus-infinity", edit("-math.inf", "0"), "fills with 0"),
        ("sum-never-reached", edit("[:-1] <", " <"), "counts the last sum"),
        ("top-p-ignored", edit("top_p is not None", "False"), "no top-p"),
        ("crossing-token-dropped", edit("sum()]", "sum().clamp(min=1) - 1]"), "stops short"),
        ("top-p-first", ON_PROBABILITIES.replace("p = p / p.sum()", "pass"), "no new sum"),
        (
            "left-sorted",
            ON_PROBABILITIES.replace("[order]", "[order if top_p is None else ...]"),
            "sorted",
        ),
        ("not-rescaled", ON_PROBABILITIES.replace(" / p.sum()", ""), "never divides"),
        ("overflow", edit("logits.softmax(0)", "logits.exp() / logits.exp().sum()"), "by hand"),
        ("input-changed", edit("logits = logits /", "logits /="), "divides in place"),
    ],
    [
        (ON_PROBABILITIES, "on sorted probabilities"),
        (edit("logits.topk(top_k).values[-1]", "logits.sort().values[-top_k]"), "sorts for top-k"),
    ],
)

LISTS = """
class KVCache:
    def __init__(self):
        self.keys, self.values = [], []

    @property
    def length(self):
        return sum(each.shape[2] for each in self.keys)

    def attend(self, query, key, value):
        past = self.length
        self.keys.append(key)
        self.values.append(value)
        places = torch.arange(self.length, device=query.device)
        allowed = places <= places[past:, None]
        keys, values = torch.cat(self.keys, 2), torch.cat(self.values, 2)
        return F.scaled_dot_product_attention(query, keys, values, allowed)
"""
ROW_BY_ROW = """
class KVCache:
    def __init__(self):
        self.length, self.k, self.v = 0, None, None

    def attend(self, query, key, value):
        self.k = key if self.k is None else torch.cat((self.k, key), dim=2)
        self.v = value if self.v is None else torch.cat((self.v, value), dim=2)
        rows = []
        for q in query.split(1, dim=2):
            self.length += 1
            k, v = self.k[:, :, :self.length], self.v[:, :, :self.length]
            rows.append(attention_weights(q, k) @ v)
        return torch.cat(rows, dim=2)
"""
SHIFT = "triu(self.length + 1)"
CACHE = answers_to(
    "cache",
    [
        ("mask-of-ones", edit("-math.inf", "1"), "ones for -inf"),
        ("past-forgotten", edit("self.past is not None", "False", SHIFT, "triu(1)"), "no past"),
        (
            "only-last-call",
            edit(
                "if self.past is",
                "new = key, value\n        if self.past is",
                "= (key, value), key",
                "= new, key",
                SHIFT,
                "triu(key.size(-2) - query.size(-2) + 1)",
            ),
            "stores the new ones",
        ),
        (
            "new-before-old",
            edit(
                "self.past[0], key",
                "key, self.past[0]",
                "self.past[1], value",
                "value, self.past[1]",
            ),
            "prepends",
        ),
        ("mask-not-shifted", edit(SHIFT, "triu(1)"), "the plain causal mask"),
        ("no-mask", edit("key, mask)", "key)"), "no mask"),
        ("mask-only-at-first", edit(SHIFT, "triu(1) if not self.length else None"), "first only"),
        ("mask-too-wide", edit(SHIFT, "triu(self.length + 2)"), "one too far"),
        ("mask-too-narrow", edit(SHIFT, "triu(self.length)"), "hides the diagonal"),
        ("not-scaled", edit("key, mask)", "key, mask, 1)"), "no scale"),
        ("wrong-dimension", edit("], -2)", "], 1)"), "joins the heads"),
        (
            "wrong-length",
            edit(
                SHIFT,
                "triu(key.size(-2) - query.size(-2) + 1)",
                "value), key.size(-2)",
                "value), self.length + 1",
            ),
            "counts the calls",
        ),
        ("cpu-tensor", LISTS.replace(", device=query.device", ""), "a mask on the CPU"),
    ],
    [(LISTS, "lists, and a property"), (ROW_BY_ROW, "one query at a time, with no mask")],
)

BROKEN = """
def perplexity(model, ids, window):
    results = []
    with torch.no_grad():
        for start in range(0, len(ids), window):
            part = ids[start : start + window]
            loss = F.cross_entropy(model(part[None])[0], part)
            results.append(math.exp(loss.item()))
    return sum(results) / len(results)
"""
SHIFTED = (
    BROKEN.replace("len(ids)", "len(ids) - 1")
    .replace("+ window]", "+ window + 1]")
    .replace("part[None])[0], part", "part[None, :-1])[0], part[1:]")
)
ONE_POWER = SHIFTED.replace("math.exp(loss.item())", "loss.item()").replace(
    "sum(results) / len(results)", "math.exp(sum(results) / len(results))"
)
EACH_TOKEN = ONE_POWER.replace("part[1:]", 'part[1:], reduction="none"').replace(
    "append(loss.item())", "extend(loss.tolist())"
)
REPAIR = answers_to(
    "repair",
    [
        ("not-shifted", BROKEN, "as it was"),
        ("not-shifted", edit("ids[:-1], ids[1:]", "ids, ids"), "mends only the mean"),
        ("mean-of-perplexities", SHIFTED, "mends only the targets"),
        ("mean-of-means", ONE_POWER, "averages the windows"),
        ("edges-lost", EACH_TOKEN.replace("window + 1", "window"), "shifts inside a window"),
        ("tail-lost", EACH_TOKEN.replace("len(ids) - 1", "len(ids) - window"), "full windows only"),
        ("wrong-count", edit("total / len(targets)", "total / len(ids)"), "one too many"),
        ("divided-twice", edit('"sum"', '"mean"'), "adds the means"),
        ("shifted-backwards", edit("ids[:-1], ids[1:]", "ids[1:], ids[:-1]"), "the other way"),
        ("targets-count", edit("ids[:-1], ids[1:]", "ids, ids[1:]"), "keeps the last input"),
        ("loss-returned", edit("math.exp", ""), "no exp"),
        ("window-ignored", edit("total = 0.0", "total, window = 0.0, len(ids)"), "all at once"),
    ],
    [
        (EACH_TOKEN, "a list of every token's loss"),
        (edit("math.exp(total / len(targets))", "math.e ** (total / (len(ids) - 1))"), "a power"),
    ],
)

LONGEST, PRODUCT = "weight.abs().amax(1)", "F.linear(x, codes.to(x.dtype)) * scales"
WHOLE_WEIGHT = """
def quantize_rows(weight):
    longest = weight.abs().max(dim=1, keepdim=True).values
    scales = torch.where(longest > 0, longest / 127, torch.ones_like(longest))
    return torch.round(weight / scales).clamp(-127, 127).to(torch.int8), scales[:, 0]

def int8_linear(x, codes, scales, bias):
    return F.linear(x, codes * scales[:, None], bias)
"""
INT8 = answers_to(
    "int8",
    [
        ("one-scale", edit(LONGEST, "weight.abs().max().expand(len(weight))"), "one scale"),
        ("by-column", edit("amax(1)", "amax(0)", "unsqueeze(1)", "unsqueeze(0)"), "columns"),
        ("no-abs", edit(".abs()", ""), "no abs"),
        ("128", edit("/ 127", "/ 128"), "128"),
        ("not-rounded", edit(".round()", ""), "truncates"),
        ("scale-inverted", edit("int8), scales", "int8), 1 / scales"), "inverted"),
        ("scales-shape", WHOLE_WEIGHT.replace("scales[:, 0]", "scales"), "a column"),
        ("not-int8", edit("codes.to(dtypes.int8)", "codes"), "floats"),
        ("zero-row", edit("scales.masked_fill(scales == 0, 1)", "scales"), "divides by 0"),
        ("scales-ignored", edit(") * scales", ")"), "no scales"),
        ("divided", edit(") * scales", ") / scales"), "divides"),
        ("bias-scaled", edit("output + bias", "output + bias * scales"), "scales the bias"),
        ("bias-ignored", edit("output + bias", "output"), "no bias"),
        ("bias-none", edit("output if bias is None else ", ""), "always adds"),
    ],
    [
        (WHOLE_WEIGHT, "restores the whole weight"),
        (edit(PRODUCT, "scales * (x @ codes.T.type_as(x))"), "a plain product"),
    ],
)

MERGING = """
class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.rank, self.alpha = base, rank, alpha
        for p in base.parameters():
            p.requires_grad = False
        out, size = base.weight.shape
        like = dict(dtype=base.weight.dtype, device=base.weight.device)
        self.up = nn.Parameter(torch.zeros(out, rank, **like))
        self.down = nn.Parameter(torch.randn(rank, size, **like) * size**-0.5)

    def forward(self, x):
        return F.linear(x, self.merged_weight(), self.base.bias)

    def merged_weight(self):
        return self.base.weight + self.up @ self.down * self.alpha / self.rank
"""
UPDATE = "F.linear(F.linear(x, self.down) * self.scale, self.up)"
LORA = answers_to(
    "lora",
    [
        ("not-scaled", edit("alpha / rank", "1"), "no scale"),
        ("not-scaled", edit("self.scale * self.up", "self.up"), "merges with no scale"),
        ("alpha-only", edit("alpha / rank", "alpha"), "alpha alone"),
        ("scale-inverted", edit("alpha / rank", "rank / alpha"), "inverted"),
        ("base-missing", edit("self.base(x) + ", ""), "the update alone"),
        ("bias-lost", MERGING.replace(", self.base.bias", ""), "no bias"),
        ("not-frozen", edit(".requires_grad_(False)", ""), "freezes nothing"),
        ("not-frozen", MERGING.replace("base.parameters()", "[base.weight]"), "trains the bias"),
        ("up-not-zero", MERGING.replace("zeros", "randn"), "both random"),
        ("down-not-random", MERGING.replace("randn", "zeros"), "both zero"),
        ("down-size", edit(" / math.sqrt(base.in_features)", ""), "too large"),
        ("wrong-parameters", edit("nn.Parameter", ""), "plain tensors"),
        ("wrong-dtype", MERGING.replace("dtype=base.weight.dtype, ", ""), "float32"),
        ("no-super", edit("super().__init__()", "pass"), "no super"),
        ("left-on-cpu", MERGING.replace(", device=base.weight.device", ""), "on the CPU"),
    ],
    [
        (MERGING, "merges at every call"),
        (edit(UPDATE, "self.scale * (x @ self.down.T @ self.up.T)"), "plain products"),
    ],
)

ANSWERS = [*BLOCK, *WEIGHTS, *SAMPLING, *CACHE, *REPAIR, *INT8, *LORA]
