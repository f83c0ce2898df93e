"""Wrong and right answers to the exercises of lesson 4 (model-labelled)."""

from textwrap import dedent, indent

from tests.bank import edit, optim_programs, right, wrong
from tests.bank.optim_unseen import CHANGES


def method(owner, *definitions):
    return f"class {owner}:\n" + "\n".join(indent(dedent(text), "    ") for text in definitions)


def variant(source, old, new):
    assert old in source, old
    return source.replace(old, new)


ZERO = method(
    "Optimizer",
    """
    def zero_grad(self, set_to_none=True):
        for p in [p for g in self.param_groups for p in g["params"]]:
            if p.grad is None:
                continue
            if not set_to_none:
                p.grad.data.zero_()
            else:
                p.grad = None
    """,
)
STEP = method(
    "Optimizer",
    """
    def step(self, closure=None):
        loss = closure() if closure else None
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is None:
                    continue
                with no_grad():
                    self.update(p, group)
        return loss
    """,
)
SGD = """
def add_weight_decay(grad, param, weight_decay):
    return grad.add(param, alpha=weight_decay) if weight_decay else grad

def descend(param, grad, state, group):
    direction = apply_momentum(grad, state, group) if group["momentum"] > 0 else grad
    param.sub_(direction * group["lr"])
"""
MOMENTUM = """
def apply_momentum(grad, state, group):
    mu, tau = group["momentum"], group["dampening"]
    if state.get("momentum_buffer") is None:
        v = grad.clone()
    else:
        v = mu * state["momentum_buffer"] + (1 - tau) * grad
    state["momentum_buffer"] = v
    return grad + mu * v if group["nesterov"] else v
"""
ADAGRAD = method(
    "Adagrad",
    """
    def move(self, param, grad, state, group):
        s = state.get("sum", 0) + grad**2
        state["sum"] = s
        param -= group["lr"] * grad / (s.sqrt() + group["eps"])
    """,
)
RMSPROP = method(
    "RMSprop",
    """
    def remember(self, grad, state, group):
        a = group["alpha"]
        state["square_avg"] = a * state.get("square_avg", 0) + (1 - a) * grad**2

    def direction(self, grad, square_avg, group):
        return grad / (square_avg**0.5 + group["eps"])
    """,
)
ADAM = method(
    "Adam",
    """
    def remember(self, grad, state, group):
        b1, b2 = group["betas"]
        state["step"] = state.get("step", 0) + 1
        state["exp_avg"] = b1 * state.get("exp_avg", 0) + (1 - b1) * grad
        state["exp_avg_sq"] = b2 * state.get("exp_avg_sq", 0) + (1 - b2) * grad**2

    def move(self, param, exp_avg, exp_avg_sq, step, group):
        b1, b2 = group["betas"]
        m = exp_avg / (1 - b1**step)
        v = exp_avg_sq / (1 - b2**step)
        param -= group["lr"] * m / (v.sqrt() + group["eps"])
    """,
)
ADAMW = method(
    "Adam",
    """
    def decay(self, param, grad, group):
        wd = group["weight_decay"]
        if not group["decoupled_weight_decay"]:
            return grad + wd * param
        param -= group["lr"] * wd * param
        return grad
    """,
)
CLIP = """
def total_norm(grads, p):
    total = 0
    for g in grads:
        total = total + g.abs().pow(p).sum()
    return total ** (1 / p)

def shrink_to_norm(grads, norm, max_norm):
    factor = min(1.0, max_norm / (norm.item() + 1e-6))
    for g in grads:
        g.mul_(factor)
"""
COSINE = """
def cosine_rate(epoch, T_max, base_lr, eta_min):
    return eta_min + 0.5 * (base_lr - eta_min) * (1 + math.cos(epoch / T_max * math.pi))
"""

# For each piece: a right answer, then (true cause, its text, what a student wrote there).
SLIPS = {
    "optim-zero-grad": (
        ZERO,
        ("first-group", "self.param_groups", "self.param_groups[:1]"),
        ("stops-early", "continue", "break"),
        ("loops-over-group", 'g["params"]', "g"),
        ("loops-over-group", 'g["params"]', "g.values()"),
        ("group-as-parameter", 'g["params"]', "[g]"),
        ("none-crashes", "if p.grad is None", "if False"),
        ("always-none", "if not set_to_none", "if False"),
        ("always-zero", "if not set_to_none", "if True"),
        ("flag-inverted", "if not set_to_none", "if set_to_none"),
        ("new-tensor", "p.grad.data.zero_()", "p.grad = p.grad.clone().zero_()"),
        ("times-zero", "p.grad.data.zero_()", "p.grad *= 0"),
    ),
    "optim-step": (
        STEP,
        ("unused-updated", "if p.grad is None", "if False"),
        ("zero-skipped", "p.grad is None", "p.grad is None or p.grad.abs().sum() == 0"),
        ("stops-early", "continue", "break"),
        ("loops-over-group", 'group["params"]', "group"),
        ("group-as-parameter", 'group["params"]', "self.param_groups"),
        ("graph-recorded", "with no_grad()", "if True"),
        ("wrong-group", "update(p, group)", "update(p, self.param_groups[0])"),
        ("first-group", "in self.param_groups", "in self.param_groups[:1]"),
        ("clears-gradients", "return loss", "self.zero_grad()\n        return loss"),
    ),
    "optim-sgd": (
        SGD,
        ("not-moved", "param.sub_(", "param = param.sub("),
        ("uphill", "param.sub_", "param.add_"),
        ("no-rate", ' * group["lr"]', ""),
        ("decay-sign", "grad.add(", "grad.sub("),
        ("decay-constant", "grad.add(param, alpha=weight_decay)", "grad + weight_decay"),
        ("raw-gradient", "> 0 else grad", "> 0 else param.grad"),
        ("decay-missing", "grad.add(param, alpha=weight_decay)", "grad"),
        ("input-changed", "grad.add(", "grad.add_("),
        ("momentum-unused", "sub_(direction", "sub_(grad"),
        ("needless-copy", " if weight_decay else grad", ""),
    ),
    "optim-momentum": (
        MOMENTUM,
        ("state-reset", 'state.get("momentum_buffer") is None', "True"),
        (
            "velocity-not-stored",
            'state["momentum_buffer"] = v',
            'state.setdefault("momentum_buffer", v)',
        ),
        ("buffer-aliased", "grad.clone()", "grad"),
        ("buffer-aliased", "grad.clone()", "grad.detach()"),
        ("first-step-damped", "grad.clone()", "(1 - tau) * grad"),
        ("no-dampening", "(1 - tau) * grad", "grad"),
        ("momentum-averaged", "(1 - tau)", "(1 - mu)"),
        ("no-nesterov", 'group["nesterov"]', "False"),
        ("nesterov-swapped", "grad + mu * v", "v + mu * grad"),
    ),
    "optim-adagrad": (
        ADAGRAD,
        ("state-reset", 'state.get("sum", 0) + ', ""),
        ("eps-inside", '(s.sqrt() + group["eps"])', '(s + group["eps"]).sqrt()'),
        ("eps-missing", ' + group["eps"]', ""),
        ("no-root", "s.sqrt()", "s"),
        ("not-moved", "param -=", "param = param -"),
        ("raw-gradient", "s = state", "grad = param.grad\n        s = state"),
        ("default-options", "group[", "self.defaults["),
        ("starts-at-one", '"sum", 0', '"sum", 1'),
    ),
    "optim-rmsprop": (
        RMSPROP,
        ("shares-swapped", 'a = group["alpha"]', 'a = 1 - group["alpha"]'),
        ("new-share-missing", "(1 - a) * ", ""),
        ("old-share-missing", "= a * state", "= state"),
        ("starts-full", '"square_avg", 0', '"square_avg", grad**2'),
        ("eps-inside", '(square_avg**0.5 + group["eps"])', '(square_avg + group["eps"]) ** 0.5'),
        ("not-squared", "grad**2", "grad"),
        ("rate-twice", "return grad", 'return group["lr"] * grad'),
        ("uphill", "return grad", "return -grad"),
    ),
    "optim-adam": (
        ADAM,
        ("step-shared", 'state.get("step", 0) + 1', 'self.t = getattr(self, "t", 0) + 1'),
        ("step-stuck", 'state.get("step", 0) + 1', "1"),
        ("no-power", "**step", ""),
        ("times-step", "**step", " * step"),
        ("step-ahead", "**step", " ** (step + 1)"),
        ("step-behind", "**step", " ** (step - 1)"),
        ("square-uncorrected", " / (1 - b2**step)", ""),
        ("one-beta", "b2**step", "b1**step"),
        ("betas-swapped", "b1, b2 =", "b2, b1 ="),
        ("correction-stored", " / (1 - b", ".div_(1 - b"),
        ("eps-inside", '(v.sqrt() + group["eps"])', '(v + group["eps"]).sqrt()'),
        ("default-options", "group[", "self.defaults["),
    ),
    "optim-adamw": (
        ADAMW,
        ("decay-coupled", 'not group["decoupled_weight_decay"]', "True"),
        ("default-options", 'group["decoupled', 'self.defaults["decoupled'),
        ("always-decoupled", 'not group["decoupled_weight_decay"]', "False"),
        ("flag-inverted", "if not", "if"),
        ("not-shrunk", "param -=", "param = param -"),
        ("decay-no-rate", 'group["lr"] * ', ""),
        ("decay-constant", '["lr"] * wd * param', '["lr"] * wd'),
        ("decay-twice", "return grad\n", "return grad + wd * param\n"),
        ("input-changed", "grad + wd * param", "grad.add_(wd * param)"),
    ),
    "optim-clip": (
        CLIP,
        ("no-abs", ".abs()", ""),
        ("no-root", " ** (1 / p)", ""),
        ("square-root", " ** (1 / p)", ".sqrt()"),
        ("last-only", "total + g", "g"),
        ("scales-up", "min(1.0, ", "("),
        ("wrong-bound", "min(1.0", "max(1.0"),
        ("not-in-place", "g.mul_(factor)", "g = g * factor"),
        ("eps-missing", "norm.item() + 1e-6", "norm.item() or 1e-30"),
    ),
    "optim-cosine": (
        COSINE,
        ("no-pi", " * math.pi", ""),
        ("full-wave", "math.pi", "2 * math.pi"),
        ("no-half", "0.5 * ", ""),
        ("range-too-wide", "(base_lr - eta_min)", "base_lr"),
        ("not-lifted", "eta_min + ", ""),
        ("rises", "1 + math", "1 - math"),
        ("floor-division", "epoch / T_max", "epoch // T_max"),
        ("held-at-end", "epoch / T_max", "min(epoch / T_max, 1)"),
    ),
}

ANSWERS = [
    *optim_programs.ANSWERS,
    *(right(piece, source, "straight from the formulas") for piece, (source, *_) in SLIPS.items()),
    *(
        wrong(piece, cause, variant(source, old, new), f"{old!r} written as {new!r}")
        for piece, (source, *slips) in SLIPS.items()
        for cause, old, new in slips
    ),
    *(
        wrong(piece, cause, variant(SLIPS[piece][0], old, new), f"{old!r} written as {new!r}")
        if cause
        else right(piece, variant(SLIPS[piece][0], old, new), f"with {new!r}")
        for piece, changes in CHANGES.items()
        for cause, old, new in changes
    ),
    wrong(
        "optim-clip",
        "norm-not-tensor",
        variant(variant(CLIP, "norm.item()", "norm"), ".sum()", ".sum().item()"),
        "Python floats throughout",
    ),
    wrong(
        "optim-clip",
        "shapes-differ",
        variant(variant(CLIP, "norm.item()", "norm"), ".sum()", ""),
        "one norm for each entry",
    ),
    wrong("optim-zero-grad", "loops-over-group", edit('group["params"]', "group"), "over the keys"),
    wrong(
        "optim-momentum",
        "buffer-aliased",
        edit("grad.clone()", "grad"),
        "the gradient itself is stored, and then updated in place",
    ),
    right(
        "optim-zero-grad",
        method(
            "Optimizer",
            """
            def zero_grad(self, set_to_none=True):
                def clear(param):
                    if param.grad is not None and not set_to_none:
                        param.grad[...] = 0
                    else:
                        param.grad = None

                with no_grad():
                    for index in range(len(self.param_groups)):
                        list(map(clear, self.param_groups[index]["params"]))
            """,
        ),
        "a helper, and assignment to a slice",
    ),
    right(
        "optim-step",
        method(
            "Optimizer",
            """
            def step(self, closure=None):
                loss = None if closure is None else closure()
                work = [(p, g) for g in self.param_groups for p in g["params"]]
                with no_grad():
                    for pair in filter(lambda pair: pair[0].grad is not None, work):
                        self.update(*pair)
                return loss
            """,
        ),
        "lists the work first",
    ),
    right(
        "optim-sgd",
        dedent("""
        def add_weight_decay(grad, param, weight_decay):
            if weight_decay != 0:
                grad = grad.clone()
                grad += param.detach() * weight_decay
            return grad

        def descend(param, grad, state, group):
            if not group["momentum"]:
                param.copy_(param - group["lr"] * grad)
            else:
                param.data -= group["lr"] * apply_momentum(grad, state, group)
        """),
        "with copy_ and .data",
    ),
    right(
        "optim-momentum",
        dedent("""
        def apply_momentum(grad, state, group):
            try:
                v = state["momentum_buffer"].mul_(group["momentum"])
                v += grad - group["dampening"] * grad
            except KeyError:
                v = state["momentum_buffer"] = grad * 1
            if not group["nesterov"]:
                return v.clone()
            return (v * group["momentum"]).add_(grad)
        """),
        "in place, asking forgiveness",
    ),
    right(
        "optim-adagrad",
        method(
            "Adagrad",
            """
            def move(self, param, grad, state, group):
                total = state.setdefault("sum", zeros_like(grad)).add_(grad.pow(2))
                rates = group["lr"] / (group["eps"] + total**0.5)
                param.copy_(param - rates * grad)
            """,
        ),
        "a rate for each weight",
    ),
    right(
        "optim-rmsprop",
        method(
            "RMSprop",
            """
            def remember(self, grad, state, group):
                s = state.setdefault("square_avg", zeros_like(grad))
                s += (grad * grad - s) * (1 - group["alpha"])

            def direction(self, grad, square_avg, group):
                return grad * square_avg.sqrt().add(group["eps"]) ** -1
            """,
        ),
        "the average moves towards the new value",
    ),
    right(
        "optim-adam",
        method(
            "Adam",
            """
            def remember(self, grad, state, group):
                if len(state) == 0:
                    state["step"] = 0
                state["step"] += 1
                values = {"exp_avg": grad, "exp_avg_sq": grad * grad}
                for (key, value), beta in zip(values.items(), group["betas"]):
                    average = state.setdefault(key, zeros_like(grad))
                    average += (1 - beta) * (value - average)

            def move(self, param, exp_avg, exp_avg_sq, step, group):
                c1, c2 = (1 - pow(beta, step) for beta in group["betas"])
                divisor = exp_avg_sq.sqrt() / c2**0.5 + group["eps"]
                param.add_(exp_avg / divisor, alpha=-group["lr"] / c1)
            """,
        ),
        "one loop for both averages",
    ),
    right(
        "optim-adamw",
        method(
            "Adam",
            """
            def decay(self, param, grad, group):
                direct = group["weight_decay"] * group["decoupled_weight_decay"]
                param.mul_(1 - group["lr"] * direct)
                return add_weight_decay(grad, param, group["weight_decay"] - direct)
            """,
        ),
        "without a branch",
    ),
    right(
        "optim-clip",
        dedent("""
        def total_norm(grads, p):
            norms = stack([(g.abs() ** p).sum() ** (1 / p) for g in grads])
            return (norms**p).sum() ** (1 / p)

        def shrink_to_norm(grads, norm, max_norm):
            if norm > max_norm:
                for i in range(len(grads)):
                    grads[i] /= (norm + 1e-6) / max_norm
        """),
        "a norm of norms, and a branch",
    ),
    right(
        "optim-cosine",
        dedent("""
        def cosine_rate(epoch, T_max, base_lr, eta_min):
            done = math.sin(math.radians(90 * epoch / T_max)) ** 2
            return (1 - done) * base_lr + done * eta_min
        """),
        "a blend, with the half-angle formula",
    ),
]
