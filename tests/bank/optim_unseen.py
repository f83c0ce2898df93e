"""More answers to lesson 4, most of them written from its text alone (model-labelled).

Each is a change to one of the plain answers in `tests.bank.optim`: (true cause, old, new).
A cause of None marks a right answer.
"""

_STEP = 'param -= group["lr"] * grad / (s.sqrt() + group["eps"])'
_FACTOR = "min(1.0, max_norm / (norm.item() + 1e-6))"

CHANGES = {
    "optim-zero-grad": (
        ("stops-early", "continue", "return"),
        ("not-filled", "p.grad.data.zero_()", "p.data.zero_()"),
        ("not-filled", "zero_()", "zero_"),
        ("number-assigned", "p.grad.data.zero_()", "p.grad = 0"),
        ("list-as-group", 'g["params"]', 'self.param_groups["params"]'),
        ("params-as-attribute", 'g["params"]', "g.params"),
        ("gradient-kept", "p.grad = None", "grad = None"),
        ("last-group", "self.param_groups", "self.param_groups[-1:]"),
    ),
    "optim-step": (
        (None, "update(p, group)", "update(param=p, group=group)"),
        ("zero-skipped", "p.grad is None", "not p.grad"),
        ("unused-updated", "p.grad is None", "not p.requires_grad"),
        ("not-a-parameter", "(p, group)", "(group, p)"),
        ("not-a-group", "(p, group)", "(p, self.param_groups)"),
        ("loss-lost", "return loss", "return"),
        ("not-a-parameter", "update(p, ", "update(p.grad, "),
        ("last-parameter", "    with no_grad():\n        ", "with no_grad():\n    "),
        ("endless", "for group in self.param_groups:", "while group := self.param_groups[0]:"),
    ),
    "optim-sgd": (
        (None, "param.sub_(", "param.data = param.data - ("),
        (None, "param.sub_(", "param[...] = param - ("),
        ("penalty-added", "grad.add(param,", "grad.add(0.5 * param**2,"),
        ("decay-of-gradient", "grad.add(param,", "grad.add(grad,"),
        ("decay-twice", "else grad\n    ", 'else grad + group["weight_decay"] * param\n    '),
        ("step-inside-if", "param.sub_(", 'if group["momentum"]: param.sub_('),
        ("step-inside-else", "param.sub_(", 'if not group["momentum"]: param.sub_('),
        ("gradient-lost", "grad.add(param, alpha=weight_decay)", "weight_decay * param"),
        ("missing-option", 'group["lr"]', 'state["lr"]'),
        ("option-as-attribute", 'group["lr"]', "group.lr"),
        ("overwritten", "param.sub_(", "param.copy_(-"),
        ("input-changed", 'direction * group["lr"]', 'direction.mul_(group["lr"])'),
    ),
    "optim-momentum": (
        (
            "nesterov-late",
            "v = grad.clone()",
            'return state.setdefault("momentum_buffer", grad * 1)',
        ),
        ("always-nesterov", 'group["nesterov"]', '"nesterov" in group'),
        ("returns-gradient", "else v", "else grad"),
        (
            "uphill",
            'grad + mu * v if group["nesterov"] else v',
            '-(grad + mu * v) if group["nesterov"] else -v',
        ),
        ("first-step-zero", "grad.clone()", "grad * 0"),
        ("dampening-inverted", "(1 - tau)", "tau"),
        ("state-not-empty", 'state.get("momentum_buffer") is None', "not state"),
        ("velocity-formula", "(1 - tau) * grad", "1 - tau * grad"),
        ("first-step-twice", "grad.clone()", "mu * grad + (1 - tau) * grad"),
    ),
    "optim-adagrad": (
        ("eps-after", '(s.sqrt() + group["eps"])', 's.sqrt() + group["eps"]'),
        ("pooled", "grad**2", "zeros_like(grad) + (grad**2).sum()"),
        ("first-not-counted", "grad**2", 'grad**2 * ("sum" in state)'),
        (
            "missing-key",
            'state.get("sum", 0) + grad**2\n        state["sum"] = s',
            'self.s = getattr(self, "s", 0) + grad**2',
        ),
        ("missing-key", 'state.get("sum", 0)', 'state["sum"]'),
        ("eps-missing", 'group["eps"]', "1e-8"),
        ("dtype", 'state["sum"] = s', 'state["sum"] = s.double()'),
        # Fitted to the first visible cases, in which every step is 0.1 or 0.08 long.
        ("step-formula", _STEP, "param -= grad.sign() * (0.08 if state.get('step') else 0.1)"),
    ),
    "optim-rmsprop": (
        ("share-squared", "(1 - a) * grad**2", "((1 - a) * grad) ** 2"),
        ("state-reset", 'state.get("square_avg", 0)', "0"),
        ("power-precedence", "**0.5", "**1/2"),
        ("doubled", "grad**2", "grad * 2"),
        ("average-not-stored", "grad**2", 'grad**2 * ("square_avg" in state)'),
        ("times-root", "grad / (", "grad * ("),
    ),
    "optim-adam": (
        (
            "averages-aliased",
            'state["exp_avg_sq"] = b2 * state.get("exp_avg_sq", 0) + (1 - b2) * grad**2',
            'state["exp_avg_sq"] = state["exp_avg"].mul_(b2).add_((1 - b2) * grad**2)',
        ),
        ("power-outside", "**step)", ") ** step"),
        ("averages-mixed", 'get("exp_avg_sq"', 'get("exp_avg"'),
        ("square-formula", "(1 - b2) * grad", "(1 - b1) * grad"),
        ("first-not-counted", "(1 - b1) * grad", '(1 - b1) * grad * (state["step"] > 1)'),
        ("correction-multiplied", "exp_avg / (", "exp_avg * ("),
        ("correction-formula", "(1 - b1**step)", "1 - b1**step"),
        ("eps-inside", '(v.sqrt() + group["eps"])', '(exp_avg_sq + group["eps"]).sqrt()'),
        ("step-count", 'state.get("step", 0) + 1', 'state.get("step", 0)'),
    ),
    "optim-adamw": (
        (None, "return grad\n", "return grad.clone()\n"),
        ("wrong-return", "return grad\n", "return param\n"),
        ("decay-missing", "grad + wd * param", "grad"),
        ("always-shrinks", "return grad + wd", 'param *= 1 - group["lr"] * wd; return grad + wd'),
        ("group-for-number", "grad + wd * param", "add_weight_decay(grad, param, group)"),
        ("arguments-swapped", "grad + wd * param", "add_weight_decay(param, grad, wd)"),
        ("shrink-formula", '-= group["lr"] * wd * param', '*= (1 - group["lr"]) * wd'),
        ("share-inverted", 'group["lr"] * wd', '(1 - group["lr"] * wd)'),
    ),
    "optim-clip": (
        (None, "g.abs()", "abs(g)"),
        ("power-precedence", "(1 / p)", "1 / p"),
        ("first-only", "    return total", "        return total"),
        ("no-abs", ".abs().pow(p)", ".pow(p).abs()"),
        (
            "norm-recomputed",
            "mul_(factor)",
            "mul_(min(1, max_norm / (total_norm(grads, 2) + 1e-6)))",
        ),
        ("no-power", ".pow(p)", ""),
        ("root-in-loop", "\n    return total ** (1 / p)", "; total **= 1 / p\n    return total"),
        ("shapes-differ", "g in grads:\n        total", "g in stack(grads):\n        total"),
        ("list-as-tensor", "for g in grads:\n        g.mul_(factor)", "grads *= factor"),
        ("eps-too-large", "1e-6", "10e-6"),
        ("entries-clamped", "g.mul_(factor)", "g.copy_(g.clamp(-max_norm, max_norm))"),
        ("sum-before-power", ".pow(p).sum()", ".sum().pow(p)"),
        ("wrong-bound", _FACTOR, "(max_norm / (norm + 1e-6)).clamp(1)"),
        ("infinite-limit", _FACTOR, "max_norm / max(norm.item() + 1e-6, max_norm)"),
        (
            "not-in-place",
            "g in grads:\n        g.mul_(factor)",
            "i, g in enumerate(grads):\n        grads[i] = g * factor",
        ),
    ),
    "optim-cosine": (
        ("rounded", "math.pi", "3.14"),
        ("floor-division", "epoch / T_max * math.pi", "math.pi * epoch // T_max"),
        ("divided-late", "epoch / T_max * math.pi)", "epoch * math.pi) / T_max"),
        ("restarts", "epoch / T_max", "epoch % T_max / T_max"),
    ),
}
