"""Beginners' slips in the lesson on layers, each as a small change to the reference."""

from tests.bank import edit, wrong

STORE = "object.__setattr__(module, "
PRODUCT = "input @ weight.t()"
BOUND = "1 / math.sqrt(fan_in)"
TERM = "y.exp() * grad.sum(dim, keepdim=True)"
PICK = "log_probs[rows, labels]"
AT_ONE = "kept if p == 1"
MEAN_STEP = "momentum * (mean - running_mean)"
UNBIASED = "variance * count / (count - 1)"
LAST = "nn.Linear(inputs, sizes[-1])"

# For each piece: the cause, a note, and the old and new texts.
SLIPS = {
    "nn-register": [
        ("name-quoted", "a quoted name", "[name] = value", '["name"] = value'),
        ("store-miscalled", "super()", STORE, "super().__setattr__("),
        ("method-for-dictionary", "no underscore", "module._parameters", "module.parameters"),
        ("other-names-count", "in a or b", "name in children:", "name in parameters or children:"),
        ("other-error", "ValueError", "TypeError", "ValueError"),
    ],
    "nn-parameters": [
        ("keys-for-pairs", "no items()", "_modules.items()", "_modules"),
        ("not-pairs", "only the items", "firsts.append((name, item))", "firsts.append(item)"),
        ("repeats-dropped-early", "drops at once", "return found", "return drop_repeats(found)"),
        ("copies-returned", "detaches", "[(name, own)", "[(name, own.detach())"),
        ("items-in-set", "a set of items", "id(item)", "item"),
    ],
    "nn-linear": [
        ("entrywise-product", "a star", PRODUCT, "input * weight.t()"),
        ("dot-for-matmul", "NumPy's dot", PRODUCT, "input.dot(weight.t())"),
        ("input-transposed", "samples as columns", PRODUCT, "(weight @ input.T).T"),
        (
            "conditional-takes-all",
            "else 0",
            "return output\n",
            "return output + bias if bias else 0\n",
        ),
    ],
    "nn-init": [
        ("kernel-in-one-count", "only the fan-in", "shape[0] * kernel", "shape[0]"),
        (
            "two-sizes-assumed",
            "out, in",
            "kernel = math.prod(shape[2:])",
            "(a, b), kernel = shape, 1",
        ),
        ("tensor-for-shape", "fans(weight)", "weight.shape", "weight"),
        ("fans-not-unpacked", "both fans", "fan_in, _ =", "fan_in ="),
        ("fill-recorded", "the method", "uniform_(weight, ", "weight.uniform_("),
        ("ends-wrong", "no minus", "-bound, bound", "bound, bound"),
        ("other-bound", "He's bound", BOUND, "math.sqrt(6 / fan_in)"),
    ],
    "nn-relu": [
        (
            "mask-returned",
            "no brackets",
            "grad.masked_fill(ctx.saved_result <= 0, 0)",
            "grad * ctx.saved_result > 0",
        ),
        ("array-saved", "saves the array", "save_result()", "save_for_backward(x.array)"),
        ("negative-kept", "minimum", "maximum", "minimum"),
    ],
    "nn-sequential": [
        ("output-lost", "no assignment", "input = module(input)", "module(input)"),
        ("names-called", "loops over the dictionary", "in self:", "in self._modules:"),
        ("pairs-expected", "expects pairs", "for module in", "for name, module in"),
    ],
    "nn-mse": [
        (
            "raises-for-shapes",
            "raises the warning",
            "        warn_about",
            "        raise warn_about",
        ),
        (
            "shapes-passed",
            "passes shapes",
            "shapes(input, target)\n",
            "shapes(input.shape, target.shape)\n",
        ),
        (
            "shapes-mended",
            "reshapes the target",
            "(input - target)",
            "(input - target.view(input.shape))",
        ),
        ("none-refused", "None for a string", '== "none"', "is None"),
    ],
    "nn-log-softmax": [
        ("sum-not-shifted", "exp of the logits", "xp.exp(shifted)", "xp.exp(logits)"),
        ("sum-without-log", "no log of the sum", "xp.log(total)", "total"),
        ("sum-without-exp", "no exp in the sum", "xp.exp(shifted)", "shifted"),
        ("tensor-words-on-array", "dim for axis", "axis=dim", "dim=dim"),
        (
            "rule-of-softmax",
            "softmax's rule",
            f"grad - {TERM}",
            "y.exp() * (grad - (grad * y.exp()).sum(dim, keepdim=True))",
        ),
        ("upstream-not-summed", "g - p", TERM, "y.exp()"),
        ("gradient-dim-fixed", "sums over dim 1", "grad.sum(dim", "grad.sum(1"),
    ],
    "nn-cross-entropy": [
        ("count-as-row", "no arange", PICK, "log_probs[len(labels), labels]"),
        ("shape-as-count", "arange of a shape", "len(labels)", "labels.shape"),
        ("labels-from-one", "counts classes from 1", PICK, "log_probs[rows, labels - 1]"),
        ("divided-early", "divides by N", "-picked", "-picked / len(labels)"),
        ("rebuilt-from-numbers", "through a list", PICK, f"torch.tensor({PICK}.tolist())"),
        ("label-not-picked", "every class", "nll_per_sample(log_probs, labels)", "-log_probs"),
        ("log-of-log-softmax", "one log more", "(logits, 1)", "(logits, 1).log()"),
    ],
    "nn-dropout": [
        ("mask-returned", "only the mask", "kept = input *", "kept = torch.ones_like(input) *"),
        ("zeros-not-connected", "fresh zeros", AT_ONE, "torch.zeros_like(input) if p == 1"),
        ("kept-at-one", "gives up at p = 1", AT_ONE, "input if p == 1"),
    ],
    "nn-batchnorm": [
        ("not-centred", "one mean for all", "input.mean(0)", "input.mean()"),
        ("wrong-variance", "raw squares", "centered**2", "input**2"),
        ("dim-kept", "keepdim", ".mean(0)", ".mean(0, keepdim=True)"),
        (
            "eps-in-running-variance",
            "eps too early",
            UNBIASED,
            "(variance + eps) * count / (count - 1)",
        ),
        (
            "old-value-corrected",
            "corrects last",
            f"{UNBIASED} - running_var)",
            "variance - running_var)\n        running_var *= count / (count - 1)",
        ),
        ("new-value-added", "in the mean only", MEAN_STEP, f"running_mean + {MEAN_STEP}"),
        (
            "running-mean-wrong",
            "the mean's step reversed",
            "mean - running_mean",
            "running_mean - mean",
        ),
        ("running-variance-wrong", "a copied line", "- running_var)", "- running_mean)"),
    ],
    "nn-repair": [
        (
            "mode-of-root-only",
            "assigns the mode",
            "self.train(was_training)",
            "self.training = was_training",
        ),
        ("mode-not-bool", "remembers the method", "= self.training", "= self.train"),
    ],
    "nn-mlp": [
        ("no-base-class", "a plain class", "MLP(nn.Module)", "MLP"),
        ("module-init-arguments", "one underscore", "def __init__", "def _init_"),
        ("list-as-layer", "no star", "nn.Sequential()", "nn.Sequential([])"),
        ("class-as-layer", "the class ReLU", "nn.ReLU()", "nn.ReLU"),
        ("module-list-called", "calls a ModuleList", "nn.Sequential()", "nn.ModuleList()"),
        (
            "layer-extra",
            "the loop goes to the end",
            "sizes[1:-1]:",
            "sizes[1:]:",
            LAST,
            "nn.Linear(sizes[-2], sizes[-1])",
        ),
        (
            "inputs-not-chained",
            "the last layer takes the input",
            LAST,
            "nn.Linear(sizes[0], sizes[-1])",
        ),
        (
            "sizes-do-not-fit",
            "skips the hidden layers",
            "self.hidden(x.flatten(1))",
            "x.flatten(1)",
        ),
        ("width-fixed", "always 64 pixels", "x.flatten(1)", "x.view(-1, 64)"),
        ("no-defaults", "no defaults", " = 0.0", "", " = False", ""),
    ],
}

ANSWERS = [
    wrong(piece_id, cause, edit(*texts), note)
    for piece_id, slips in SLIPS.items()
    for cause, note, *texts in slips
]
