"""Wrong and right answers to the lesson on layers, losses and models."""

from tests.bank import UNDIAGNOSED, edit, nn_slips, nn_whole, right, wrong

RECURSION = "for name, parameter in find_parameters(child):"
OWN = "[(name, own) for name, own in module._parameters.items() if own is not None]"
BREADTH_FIRST = """
def find_parameters(module):
    found, todo = [], [("", module)]
    while todo:
        path, node = todo.pop(0)
        found += [(path + k, p) for k, p in node._parameters.items() if p is not None]
        todo += [(path + k + ".", c) for k, c in node._modules.items() if c is not None]
    return found

def drop_repeats(pairs):
    return [p for i, p in enumerate(pairs) if not any(p[1] is q[1] for q in pairs[:i])]
"""
PARAMETERS = [
    wrong("nn-parameters", cause, change, note)
    for cause, change, note in [
        ("empty-skipped", edit("child is not None", "child"), "tests the child's truth"),
        ("children-skipped", edit("module._modules.items()", "[]"), "only its own"),
        (
            "one-level",
            edit(RECURSION, "for name, parameter in present(child._parameters):"),
            "no recursion",
        ),
        ("no-path", edit('f"{child_name}.{name}"', "name"), "bare names"),
        (
            "short-path",
            edit('f"{child_name}.{name}"', 'name if "." in name else f"{child_name}.{name}"'),
            "one prefix",
        ),
        (
            "children-first",
            edit(f"found = {OWN}", "found = []", "return found", f"return found + {OWN}"),
            "own last",
        ),
        ("none-kept", edit(" if own is not None", ""), "a missing bias is listed"),
        ("none-kept", edit("if child is not None", "if True"), "a missing child is searched"),
        (
            "by-value",
            edit("id(item) not in seen", "item not in [kept for _, kept in firsts]"),
            "in, on a list",
        ),
        ("path-reversed", edit("{child_name}.{name}", "{name}.{child_name}"), "the prefix last"),
        ("wrong-dots", edit("{child_name}.{name}", "{child_name}{name}"), "no dot"),
        (
            "first-child-only",
            edit("    return found", "            return found\n    return found"),
            "returns inside the loop",
        ),
        (
            "wrong-order",
            edit("module._modules.items()", "reversed(module._modules.items())"),
            "the last child first",
        ),
        ("wrong-order", BREADTH_FIRST, "level by level"),
        (
            "state-between-calls",
            edit(
                "Item]]) ->",
                "Item]], seen={}) ->",
                "seen = set()",
                "",
                "seen.add(id(item))",
                "seen[id(item)] = item",
            ),
            "a mutable default",
        ),
        (
            "endless",
            BREADTH_FIRST.replace("todo.pop(0)", "todo[0]")
            .replace("+=", "=")
            .replace("todo = [(path", "more = [(path"),
            "the queue never shrinks",
        ),
        (UNDIAGNOSED, edit("return firsts", "return pairs[:2]"), "always the first two"),
        (
            "frozen-skipped",
            edit("own is not None", "own is not None and own.requires_grad"),
            "only what needs a gradient",
        ),
        (
            "shared-child-skipped",
            edit("module._modules.items()", "module.named_children()"),
            "named_children()",
        ),
        ("repeats-kept", edit("id(item)", "name"), "repeats by name"),
    ]
] + [
    right(
        "nn-parameters",
        """
        def find_parameters(module):
            found, stack = [], [("", module)]
            while stack:
                path, node = stack.pop()
                if node is None:
                    continue
                for key in node._parameters:
                    if getattr(node, key) is not None:
                        found += [(path + key, getattr(node, key))]
                for key in reversed(node._modules):
                    stack.append((path + key + ".", node._modules[key]))
            return found

        def drop_repeats(pairs):
            return [p for i, p in enumerate(pairs) if not any(p[1] is q[1] for q in pairs[:i])]
        """,
        "a stack, and a search with is",
    ),
    right(
        "nn-parameters",
        """
        def walk(module, prefix):
            yield from ((prefix + k, v) for k, v in module._parameters.items() if v is not None)
            for key, child in module._modules.items():
                if child is not None:
                    yield from walk(child, f"{prefix}{key}.")

        def find_parameters(module):
            return list(walk(module, ""))

        def drop_repeats(pairs):
            firsts = {}
            for name, item in pairs:
                firsts.setdefault(id(item), (name, item))
            return list(firsts.values())
        """,
        "a generator, and a dictionary",
    ),
]

LINEAR = [
    wrong("nn-linear", cause, change, note)
    for cause, change, note in [
        ("weight-not-transposed", edit("weight.t()", "weight"), "no transpose"),
        (
            "weight-reshaped",
            edit("weight.t()", "weight.reshape(weight.shape[::-1])"),
            "reshape for transpose",
        ),
        ("weight-first", edit("input @ weight.t()", "weight @ input"), "as in the formula"),
        (
            "batch-dims-lost",
            edit("input @", "input.reshape(-1, input.shape[-1]) @"),
            "flattened for good",
        ),
        ("dtype", edit("output + bias", "(output + bias).double()"), "a float64 result"),
        ("bias-ignored", edit("output + bias", "output"), "no bias"),
        ("bias-assumed", edit("bias is None", "False"), "None is added"),
        ("bias-truth", edit("bias is None", "not bias"), "the truth of a tensor"),
        ("matrices-only", edit("input @ weight.t()", "input.mm(weight.t())"), "mm"),
        ("no-gradient", edit("input @", "input.data @"), "the layer before gets no gradient"),
    ]
] + [
    right(
        "nn-linear",
        """
        def linear(input, weight, bias=None):
            y = (input.unsqueeze(-2) * weight).sum(-1)
            return y if bias is None else bias + y
        """,
        "broadcast and sum",
    ),
    right(
        "nn-linear",
        """
        def linear(input, weight, bias=None):
            y = weight.mm(input.reshape(-1, weight.shape[1]).T).T
            if bias is not None:
                y = y + bias.unsqueeze(0)
            return y.reshape(*input.shape[:-1], len(weight))
        """,
        "flattened for mm",
    ),
]

INIT = [
    wrong("nn-init", cause, change, note)
    for cause, change, note in [
        ("kernel-ignored", edit("math.prod(shape[2:])", "1"), "no kernel"),
        ("kernel-summed", edit("math.prod(shape[2:])", "sum(shape[2:]) or 1"), "sides added"),
        (
            "fans-swapped",
            edit("shape[1] * kernel, shape[0]", "shape[0] * kernel, shape[1]"),
            "swapped",
        ),
        ("bound-from-fan-out", edit("fan_in, _ =", "_, fan_in ="), "the other fan"),
        ("no-square-root", edit("math.sqrt(fan_in)", "fan_in"), "1 / n"),
        (
            "bound-ignores-kernel",
            edit("fan_in, _ = fans(weight.shape)", "fan_in = weight.shape[1]"),
            "its own fan-in",
        ),
        ("returns-error", edit("raise ValueError", "return ValueError"), "returns the error"),
        (
            "weight-skipped",
            edit("fan_in, _ =", "if bias is None:\n        return\n    fan_in, _ ="),
            "leaves early with no bias",
        ),
        ("kernel-miscounted", edit("shape[2:]", "shape[2:4]"), "at most two sides"),
        (
            "kernel-miscounted",
            edit(
                "math.prod(shape[2:])", "{(3, 3): 9, (5,): 5, (2, 4): 8}.get(tuple(shape[2:]), 1)"
            ),
            "a table of the visible kernels",
        ),
        ("positive-only", edit("-bound, bound)", "0, bound)"), "from 0"),
        (
            "not-in-place",
            edit("uniform_(weight,", "weight = uniform_(weight.clone(),"),
            "a new tensor",
        ),
        (
            "bias-not-drawn",
            edit("uniform_(bias, -bound, bound)", "zeros_(bias)"),
            "a bias of zeros",
        ),
        (
            "bias-bound",
            edit("uniform_(bias, -bound, bound)", "uniform_(bias, -1, 1)"),
            "a wide bias",
        ),
        ("bias-assumed", edit("if bias is not None", "if True"), "None is filled"),
        ("no-error", edit('raise ValueError("Fan', 'return (1, 1) or ("Fan'), "a vector has fans"),
    ]
] + [
    right(
        "nn-init",
        """
        def fans(shape):
            outs, ins, *kernel = shape
            for size in kernel:
                outs, ins = outs * size, ins * size
            return ins, outs

        def reset_layer_(weight, bias):
            limit = fans(weight.shape)[0] ** -0.5
            with no_grad():
                for each in (bias, weight):
                    if each is not None:
                        each.copy_((2 * torch.rand(*each.shape) - 1) * limit)
        """,
        "unpacking, and its own random numbers",
    ),
    right(
        "nn-init",
        """
        def fans(shape):
            if len(shape) <= 1:
                raise ValueError
            total = int(np.prod(shape))
            return total // shape[0], total // shape[1]

        def reset_layer_(weight, bias):
            k = math.sqrt(len(weight) / weight.numel())
            uniform_(weight, -k, k)
            return None if bias is None else uniform_(bias, -k, k)
        """,
        "by division",
    ),
]

RELU_FORWARD = "x.xp.maximum(x.array, 0)"
RELU_BACKWARD = "grad.masked_fill(ctx.saved_result <= 0, 0)"
RELU = [
    wrong("nn-relu", cause, change, note)
    for cause, change, note in [
        ("mask-forgotten", edit(RELU_BACKWARD, "grad"), "passes everything"),
        ("value-for-slope", edit(RELU_BACKWARD, "grad * ctx.saved_result"), "times the result"),
        (
            "gradient-masked-by-itself",
            edit(RELU_BACKWARD, "grad.clamp(min=0)"),
            "ReLU of the gradient",
        ),
        ("not-entrywise", edit("xp.maximum", "xp.max"), "max for maximum"),
        ("not-entrywise", edit("x.xp.maximum", "max"), "Python's max"),
        (
            "saved-not-unpacked",
            edit("save_result()", "save_for_backward(x)", "saved_result", "saved_tensors"),
            "compares the tuple",
        ),
        (
            "state-outside-ctx",
            edit("ctx.save_result()", "Relu.x = x", "ctx.saved_result", "Relu.x"),
            "saves on the class",
        ),
        (
            "nan-at-zero",
            edit(RELU_FORWARD, "x.array * (1 + x.array / abs(x.array)) / 2"),
            "NaN at 0",
        ),
        ("mask-inverted", edit("<= 0", "> 0"), "the other side"),
        (
            "upstream-ignored",
            edit(RELU_BACKWARD, "(ctx.saved_result > 0).to(grad.dtype)"),
            "only the slope",
        ),
        (
            "slope-at-zero",
            edit("save_result()", "save_for_backward(x)", "saved_result <=", "saved_tensors[0] <"),
            "slope 1 at 0",
        ),
        ("nothing-saved", edit("ctx.save_result()", "pass"), "saves nothing"),
        ("tensor-returned", edit(RELU_FORWARD, "x.clamp(min=0)"), "a tensor op in forward"),
        ("input-changed", edit(RELU_FORWARD, "x.xp.maximum(x.array, 0, out=x.array)"), "in place"),
        ("graph-cut", edit("grad.masked_fill", "grad.data.masked_fill"), "on .data"),
    ]
] + [
    right(
        "nn-relu",
        """
        class Relu(Op):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(x)
                return x.xp.where(x.array > 0, x.array, 0)

            @staticmethod
            def backward(ctx, grad):
                (x,) = ctx.saved_tensors
                return grad * (x > 0)
        """,
        "saves the input, and multiplies",
    ),
    right(
        "nn-relu",
        """
        class Relu(Op):
            @staticmethod
            def forward(ctx, x):
                ctx.positive = x.detach() > 0
                return x.array * ctx.positive.array

            @staticmethod
            def backward(ctx, grad):
                return torch.where(ctx.positive, grad, torch.zeros_like(grad))
        """,
        "keeps the mask",
    ),
]

MAXIMUM = "logits.max(axis=dim, keepdims=True)"
SHARE = "y.exp() * grad.sum(dim, keepdim=True)"
LOG_SOFTMAX = [
    wrong("nn-log-softmax", cause, change, note)
    for cause, change, note in [
        ("no-maximum", edit(MAXIMUM, "0"), "no shift"),
        (
            "no-maximum",
            edit(MAXIMUM, "0", "shifted - xp.log(total)", "xp.log(xp.exp(logits) / total)"),
            "the definition",
        ),
        ("global-maximum", edit(MAXIMUM, "logits.max()"), "one maximum"),
        (
            "log-of-softmax",
            edit("shifted - xp.log(total)", "xp.log(xp.exp(shifted) / total)"),
            "log last",
        ),
        ("half-shifted", edit("shifted - xp.log", "logits - xp.log"), "the shift is not undone"),
        ("dim-ignored", edit("axis=dim", "axis=-1"), "always the last"),
        ("dim-dropped", edit(", keepdims=True", ""), "no keepdims"),
        ("diagonal-only", edit(SHARE, "y.exp() * grad"), "the diagonal"),
        ("zero-gradient", edit(f"grad - {SHARE}", "grad * 0"), "zeros"),
        ("gradient-dim-dropped", edit(", keepdim=True", ""), "no keepdim in backward"),
        ("gradient-term-sign", edit("grad - y", "grad + y"), "a plus"),
        ("mean-for-maximum", edit("logits.max(", "logits.mean("), "subtracts the mean"),
        ("output-for-probability", edit("y.exp()", "y"), "no exp"),
        ("weighted-sum", edit(SHARE, "(y.exp() * grad).sum(dim, keepdim=True)"), "softmax's sum"),
        ("gradient-sum-dim", edit("grad.sum(dim, keepdim=True)", "grad.sum()"), "sums everything"),
        ("graph-cut", edit("y.exp()", "y.data.exp()"), "constant probabilities"),
    ]
] + [
    wrong(
        "nn-log-softmax",
        "not-in-cupy",
        """
        class LogSoftmax(Op):
            @staticmethod
            def forward(ctx, x, dim):
                ctx.dim = dim
                ctx.save_result()
                return x.array - np.logaddexp.reduce(x.array, axis=dim, keepdims=True)

            @staticmethod
            def backward(ctx, grad):
                p = ctx.saved_result.exp()
                others = grad.sum(ctx.dim).unsqueeze(ctx.dim) - grad
                return grad * (1 - p) - others * p
        """,
        "logaddexp, and the diagonal apart",
    ),
    right(
        "nn-log-softmax",
        edit("shifted - xp.log(total)", f"logits - ({MAXIMUM} + xp.log(total))"),
        "log-sum-exp first",
    ),
]

SEQUENTIAL = [
    wrong("nn-sequential", cause, change, note)
    for cause, change, note in [
        ("counts-from-one", edit("= len(self)", "= len(self) + 1"), "from 1"),
        ("counts-from-minus-one", edit("= len(self)", "= len(self) - 1"), "from -1"),
        ("name-not-string", edit("str(position)", "position"), "an int for a name"),
        (
            "undefined-name",
            edit("input = module", "last = input = module", "return input", "return last"),
            "no result with no children",
        ),
        ("same-name", edit("str(position)", '"position"'), "a fixed name"),
        (
            "not-registered",
            edit("self.add_module(str(position), module)", "self.layers = [module]"),
            "a list",
        ),
        ("self-not-returned", edit("return self", "return module"), "returns the layer"),
        (
            "not-chained",
            edit("input = module", "output = module", "return input", "return output"),
            "no chain",
        ),
        ("first-only", edit("input = module(input)", "return module(input)"), "returns early"),
        ("backwards", edit("in self:", "in list(self)[::-1]:"), "reversed"),
        ("repeat-skipped", edit("in self:", "in self.children():"), "children()"),
        ("hooks-skipped", edit("module(input)", "module.forward(input)"), "calls forward"),
        (
            "repeat-not-counted",
            edit("= len(self)", "= len([*self.children()])"),
            "counts children()",
        ),
        (
            "ordered-by-name",
            edit("in self:", "in map(self._modules.get, sorted(self._modules)):"),
            "sorts the names",
        ),
        (
            "ordered-by-name",
            edit("in self:", "in [self._modules[str(i)] for i in range(len(self))]:"),
            "looks each position up as a name",
        ),
    ]
] + [
    right(
        "nn-sequential",
        """
        from functools import reduce

        class ModuleRow(Module):
            def append(self, module):
                setattr(self, f"{len(self._modules)}", module)
                return self

        class Sequential(ModuleRow):
            def forward(self, input):
                return reduce(lambda value, layer: layer(value), self._modules.values(), input)
        """,
        "setattr and reduce",
    ),
    right(
        "nn-sequential",
        edit(
            "self.add_module(str(position), module)",
            "self._modules[str(position)] = module",
            "for module in self:",
            "for module in [self[i] for i in range(len(self))]:",
        ),
        "straight into the dictionary, and by index",
    ),
]

MSE = [
    wrong("nn-mse", cause, change, note)
    for cause, change, note in [
        ("silent-broadcast", edit("input.shape != target.shape", "False"), "no warning"),
        (
            "silent-broadcast",
            edit("input.shape != target.shape", "len(input) != len(target)"),
            "compares lengths",
        ),
        (
            "silent-broadcast",
            edit("input.shape != target.shape", "input.dim() != target.dim()"),
            "compares dims",
        ),
        ("not-squared", edit("(input - target) ** 2", "(input - target).abs()"), "absolute errors"),
        ("one-side-squared", edit("(input - target) ** 2", "input - target**2"), "no brackets"),
        ("doubled", edit("** 2", "* 2"), "one star"),
        ("one-dim-reduced", edit("losses.mean()", "losses.mean(0)"), "the mean of each column"),
        ("type", edit("losses.mean()", "losses.mean().item()"), "a Python number"),
        ("squares-first", edit("(input - target) ** 2", "input**2 - target**2"), "squares first"),
        (
            "reduced-early",
            edit("(input - target) ** 2", "((input - target) ** 2).mean()"),
            "a mean already",
        ),
        (
            "mean-by-rows",
            edit("losses.mean()", "losses.sum() / len(losses)"),
            "divides by the batch",
        ),
        ("no-gradient", edit("input - target", "input - target.detach()"), "a constant target"),
        ("no-error", edit('if reduction == "none"', "if True"), "any other word means none"),
    ]
] + [
    right(
        "nn-mse",
        """
        def squared_errors(input, target):
            gap = target - input
            if list(input.size()) != list(target.size()):
                warn_about_shapes(input, target)
            return gap * gap

        def reduce_loss(losses, reduction):
            if reduction not in ("mean", "sum", "none"):
                raise ValueError(reduction)
            return losses if reduction == "none" else getattr(losses, reduction)()
        """,
        "a product, and a method by name",
    ),
    right(
        "nn-mse",
        edit(
            "(input - target) ** 2",
            "(input - target).abs().pow(2)",
            "losses.mean()",
            "losses.reshape(-1).sum(0) / losses.numel()",
        ),
        "the mean by hand",
    ),
]

PICK = "log_probs[rows, labels]"
LOG_PROBS = "log_softmax(logits, 1)"
CROSS_ENTROPY = [
    wrong("nn-cross-entropy", cause, change, note)
    for cause, change, note in [
        ("every-label-in-every-row", edit(PICK, "log_probs[:, labels]"), "a slice for the rows"),
        ("indices-swapped", edit(PICK, "log_probs[labels, rows]"), "labels first"),
        ("row-count", edit("len(labels)", "log_probs.shape[1]"), "a row number for each class"),
        ("log-again", edit("-picked", "-picked.log()"), "a second logarithm"),
        ("sign", edit("-picked", "picked"), "no minus"),
        ("reduced-early", edit("-picked", "-picked.mean()"), "a mean already"),
        ("logits-as-log-probs", edit(LOG_PROBS, "logits"), "no softmax"),
        ("log-of-softmax", edit(LOG_PROBS, "logits.softmax(1).log()"), "log of softmax"),
        ("probability-for-log", edit(LOG_PROBS, "logits.softmax(1)"), "no log"),
        ("softmax-over-batch", edit(LOG_PROBS, "log_softmax(logits, 0)"), "dim 0"),
        (
            "infinity-times-zero",
            edit(PICK, "(log_probs * one_hot(labels, log_probs.shape[1])).sum(1)"),
            "one-hot",
        ),
        ("graph-cut", edit(PICK, "log_probs.data[rows, labels]"), "on .data"),
    ]
] + [
    right(
        "nn-cross-entropy",
        """
        def nll_per_sample(log_probs, labels):
            return torch.stack([-row[label] for row, label in zip(log_probs, labels.tolist())])

        def cross_entropy_per_sample(logits, labels):
            return nll_per_sample(logits.log_softmax(-1), labels)
        """,
        "a loop",
    ),
    wrong(
        "nn-cross-entropy",
        "cpu-tensor",
        """
        def nll_per_sample(log_probs, labels):
            n, c = log_probs.shape
            return -1 * log_probs.reshape(-1)[arange(n) * c + labels]

        def cross_entropy_per_sample(logits, labels):
            shifted = logits - logits.max(1, keepdim=True).values.detach()
            return shifted.exp().sum(1).log() + nll_per_sample(shifted, labels)
        """,
        "flat positions, and its own log-sum-exp",
    ),
]

MASKED = "input * (rand_like(input) >= p)"
DROPOUT = [
    wrong("nn-dropout", cause, change, note)
    for cause, change, note in [
        ("drops-in-eval", edit("if not training", "if False"), "drops in eval"),
        ("drops-in-eval", edit("return input\n", "return input * (1 - p)\n"), "scales in eval"),
        ("drops-in-eval", edit("if not training", "if not training and p < 1"), "p = 1 first"),
        ("keeps-with-p", edit(">= p", "< p"), "keeps with p"),
        ("wrong-share", edit(">= p", ">= 0.5"), "always a half"),
        (
            "wrong-share",
            edit("rand_like(input)", "torch.randn_like(input)"),
            "normal random numbers",
        ),
        ("not-a-mask", edit(" >= p", ""), "no comparison"),
        ("dropped-not-zero", edit("kept / (1 - p)", "kept / 1 - p"), "no brackets"),
        ("nothing-dropped", edit("kept / (1 - p)", "input / (1 - p)"), "scales the input"),
        ("not-scaled", edit("kept / (1 - p)", "kept"), "no scaling"),
        ("wrong-scale", edit("kept / (1 - p)", "kept * (1 - p)"), "scales down"),
        (
            "shared-mask",
            edit("rand_like(input)", "torch.rand(input.shape[-1])"),
            "one mask for all rows",
        ),
        ("same-mask", edit("kept = ", "torch.manual_seed(0)\n    kept = "), "seeds each call"),
        ("divides-by-zero", edit("kept if p == 1 else ", ""), "p = 1"),
        (
            "mask-not-in-gradient",
            edit(MASKED, f"input + ({MASKED} - input).detach()"),
            "backward forgets the mask",
        ),
        ("graph-cut", edit("input * (", "input.data * ("), "on .data"),
    ]
] + [
    wrong(
        "nn-dropout",
        "cpu-tensor",
        """
        def drop_entries(input, p, training):
            if training and p > 0:
                keep = 1 - p
                mask = torch.tensor(np.random.rand(*input.shape) < keep).to(input.dtype)
                return input * mask * (1 / keep if keep else 0)
            return input
        """,
        "NumPy's random numbers",
    ),
    right(
        "nn-dropout",
        """
        def drop_entries(input, p, training):
            if not training:
                return input.clone()
            if p == 1:
                return 0 * input
            result = input / (1 - p)
            result[rand_like(input) < p] = 0
            return result
        """,
        "assignment through a mask",
    ),
    right(
        "nn-dropout",
        """
        def drop_entries(input, p, training):
            if training:
                keep = (rand_like(input) < 1 - p).to(input.dtype)
                return input * (keep * (1 / (1 - p) if p < 1 else 0.0))
            return input
        """,
        "a scaled mask",
    ),
]

RESULT = "centered / (variance + eps).sqrt()"
BATCHNORM = [
    wrong("nn-batchnorm", cause, change, note)
    for cause, change, note in [
        ("unbiased-in-output", edit(RESULT, "centered / (input.var(0) + eps).sqrt()"), "var()"),
        ("biased-running-variance", edit(" * count / (count - 1)", ""), "no correction"),
        ("wrong-correction", edit("count / (count - 1)", "(count - 1) / count"), "upside down"),
        ("wrong-correction", edit("input.shape[0]", "input.shape[1]"), "N counts the columns"),
        (
            "new-value-added",
            edit("mean += ", "mean += running_mean + ", "var += ", "var += running_var + "),
            "+= for =",
        ),
        (
            "running-statistics-in-training",
            edit(RESULT, "(input - running_mean) / (running_var + eps).sqrt()"),
            "the updated running statistics",
        ),
        (
            "evaluation-denominator",
            edit("(running_var + eps)", "running_var"),
            "no eps in evaluation",
        ),
        ("not-in-place", edit("var +=", "var = running_var +"), "rebinds the variance"),
        ("eps-outside-root", edit(RESULT, "centered / (variance.sqrt() + eps)"), "eps outside"),
        ("no-square-root", edit(RESULT, "centered / (variance + eps)"), "no root"),
        (
            "momentum-swapped",
            edit("+= momentum", "+= (1 - momentum)"),
            "the optimizer's kind of momentum",
        ),
        (
            "not-in-place",
            edit("mean +=", "mean = running_mean +", "var +=", "var = running_var +"),
            "rebinds",
        ),
        (
            "batch-statistics-in-eval",
            edit(
                "(input - running_mean) / (running_var + eps)",
                "(input - input.mean(0)) / (input.var(0, unbiased=False) + eps)",
            ),
            "ignores the running statistics",
        ),
        ("statistics-in-graph", edit("with no_grad():", "if True:"), "no no_grad"),
        (
            "statistics-detached",
            edit("input.mean(0)", "input.detach().mean(0)", "centered**2", "centered.detach()**2"),
            "both constant",
        ),
        ("statistics-detached", edit("centered**2", "centered.detach()**2"), "a constant variance"),
    ]
] + [
    right(
        "nn-batchnorm",
        """
        def normalize_batch(input, running_mean, running_var, training, momentum, eps):
            mu, var = running_mean, running_var
            if training:
                mu, var = input.mean(dim=0), input.var(dim=0, unbiased=False)
                running_mean.copy_((1 - momentum) * running_mean + momentum * mu.detach())
                running_var.mul_(1 - momentum).add_(momentum * input.detach().var(0))
            return (input - mu) * (var + eps) ** -0.5
        """,
        "one return, var and detach",
    ),
    right(
        "nn-batchnorm",
        edit("(centered**2).mean(0)", "(input * input).sum(0) / count - mean * mean"),
        "from the mean of the squares",
    ),
    right(
        "nn-batchnorm",
        """
        def normalize_batch(input, running_mean, running_var, training, momentum, eps):
            if not training:
                return (input - running_mean) * (running_var + eps) ** -0.5
            gaps = input - input.sum(0, keepdim=True) / len(input)
            total = (gaps * gaps).sum(0)
            with no_grad():
                running_mean[:] = (1 - momentum) * running_mean + momentum * input.mean(0)
                running_var[:] = (1 - momentum) * running_var + momentum * total / (len(input) - 1)
            return gaps / (total / len(input) + eps).sqrt()
        """,
        "a sum of squares, and assignment to a slice",
    ),
]

ANSWERS = [
    *PARAMETERS,
    *LINEAR,
    *INIT,
    *RELU,
    *SEQUENTIAL,
    *MSE,
    *LOG_SOFTMAX,
    *CROSS_ENTROPY,
    *DROPOUT,
    *BATCHNORM,
    *nn_whole.ANSWERS,
    *nn_slips.ANSWERS,
]
