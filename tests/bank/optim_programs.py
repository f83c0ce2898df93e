"""Answers to the whole programs and the repair of lesson 4 (model-labelled)."""

from tests.bank import right, wrong

FIT = """
def fit_line(line, x, y, steps):
    optimizer = optim.SGD(line.parameters(), lr=0.05)
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = F.mse_loss(line(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses
"""
LAMB = """
class Lamb(optim.Optimizer):
    def __init__(self, params, lr=0.001, betas=(0.9, 0.999), eps=1e-6, weight_decay=0.0):
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))

    def step(self):
        with torch.no_grad():
            for group in self.param_groups:
                for p in group["params"]:
                    if p.grad is None:
                        continue
                    s, g, wd = self.state[p], p.grad, group["weight_decay"]
                    b1, b2 = group["betas"]
                    if not s:
                        s.update(t=0, m=torch.zeros_like(p), v=torch.zeros_like(p))
                    s["t"] += 1
                    t = s["t"]
                    s["m"] = b1 * s["m"] + (1 - b1) * g
                    s["v"] = b2 * s["v"] + (1 - b2) * g * g
                    m = s["m"] / (1 - b1**t)
                    v = s["v"] / (1 - b2**t)
                    u = m / (v.sqrt() + group["eps"]) + wd * p
                    a, b = p.norm(), u.norm()
                    r = 1 if a == 0 or b == 0 else a / b
                    p -= group["lr"] * r * u
"""
WARMUP = """
class WarmupCosine:
    def __init__(self, optimizer, warmup_steps, total_steps, floor=0.0):
        self.opt, self.w, self.n, self.floor = optimizer, warmup_steps, total_steps, floor
        self.peaks = [g["lr"] for g in optimizer.param_groups]
        self.t = 0
        self.apply()  # for the first step

    def factor(self, t):
        if t < self.w:
            return (t + 1) / self.w
        p = min(1, (t - self.w) / (self.n - self.w))
        wave = 0.5 * (1 + math.cos(math.pi * p))
        return self.floor + (1 - self.floor) * wave

    def apply(self):
        for g, peak in zip(self.opt.param_groups, self.peaks):
            g["lr"] = peak * self.factor(self.t)

    def step(self):
        self.t += 1
        self.apply()
"""
SEARCH = """
def search_rate(trial, low, high, count, rounds):
    best = (math.inf, None)
    for _ in range(rounds):
        factor = (high / low) ** (1 / (count - 1))
        rates = [low * factor**i for i in range(count)]
        at, lowest = None, math.inf
        for i, rate in enumerate(rates):
            loss = trial(rate)
            if not math.isfinite(loss):
                continue
            if at is None or loss < lowest:
                at, lowest = i, loss
        if at is None:
            raise ValueError("all diverged")
        best = min(best, (lowest, rates[at]))
        low, high = rates[max(at - 1, 0)], rates[min(at + 1, count - 1)]
    return best[1]
"""
_ZERO = "        optimizer.zero_grad()\n"
_LOOP = "    for _ in range(steps):\n"
_SKIP = "if not math.isfinite(loss)"

# For each piece: a right answer, then (true cause, old text, new text, old text, ...).
SLIPS = {
    "optim-repair": (
        FIT,
        ("diverges", "0.05", "0.3", _ZERO, ""),
        ("diverges", "0.05", "0.3"),
        ("diverges", "0.05", "0.1"),
        ("swings", _ZERO, ""),
        ("swings", "zero_grad()", "zero_grad"),
        ("swings", _LOOP + _ZERO, _ZERO[4:] + _LOOP),
        ("swings", "optimizer.zero_grad()", "line.weight.grad = None"),
        ("swings", "optimizer.zero_grad()", "optimizer = optim.SGD(line.parameters(), lr=0.05)"),
        ("too-slow", "0.05", "0.001"),
        ("not-moved", _ZERO, "", "backward()\n", "backward()\n" + _ZERO),
        ("not-moved", "step()", "step"),
        ("swings", "0.05", "0.03, momentum=0.9"),
        ("not-floats", "loss.item()", "loss"),
        ("wrong-record", "loss.item()", "F.mse_loss(line(x), y).item()"),
        ("other-line", "    optimizer = ", "    line = nn.Linear(1, 1)\n    optimizer = "),
        ("wrong-length", "range(steps)", "range(200)"),
        (
            "other-line",
            "    optimizer = ",
            "    line = nn.Linear(1, 1).double()\n    optimizer = ",
        ),
    ),
    "optim-lamb": (
        LAMB,
        ("graph-recorded", "with torch.no_grad()", "if True"),
        ("no-super", "super().__init__(params, ", "self.options = (params, "),
        ("no-step", "def step", "def steps"),
        ("loops-over-group", 'group["params"]', "group"),
        ("not-moved", "p -= ", "p = p - "),
        ("uphill", "p -= ", "p += "),
        ("no-rate", 'group["lr"] * ', ""),
        ("no-trust", " * r * u", " * u"),
        ("trust-inverted", "a / b", "b / a"),
        ("norms-squared", "p.norm(), u.norm()", "(p * p).sum(), (u * u).sum()"),
        ("wrong-norm", ".norm()", ".abs().sum()"),
        ("trust-of-gradient", "u.norm()", "g.norm()"),
        ("decay-after-norm", "u.norm()", "(u - wd * p).norm()"),
        ("trust-with-eps", "a / b", 'a / (b + group["eps"])'),
        (
            "averages-not-stored",
            's["m"] =',
            "m =",
            's["v"] =',
            "v =",
            's["m"] /',
            "m /",
            's["v"] /',
            "v /",
        ),
        ("decay-missing", " + wd * p", ""),
        ("decay-sign", " + wd * p", " - wd * p"),
        ("decay-coupled", " + wd * p", "", "b1, b2 =", "g = g + wd * p; b1, b2 ="),
        ("decay-apart", " + wd * p", "", "* r * u", "* (r * u + wd * p)"),
        ("zero-weights", "a == 0 or ", ""),
        ("zero-direction", " or b == 0", ""),
        ("no-correction", " / (1 - b1**t)", "", " / (1 - b2**t)", ""),
        ("square-uncorrected", " / (1 - b2**t)", ""),
        ("correction-stored", "m = s[", 'm = s["m"] = s[', "v = s[", 'v = s["v"] = s['),
        ("eps-inside", '(v.sqrt() + group["eps"])', '(v + group["eps"]).sqrt()'),
        ("state-reset", "if not s:", "if True:"),
        ("no-power", 't = s["t"]', "t = 1"),
        ("step-shared", 't = s["t"]', 't = self.t = getattr(self, "t", 0) + 1'),
        ("unused-updated", "p.grad is None", "False"),
        ("super-arguments", "__init__(params, dict(", "__init__(params, **dict("),
        ("tests-gradient", "b == 0", "g.norm() == 0"),
        ("step-formula", "a / b", "min(1, a / b)"),
        ("options-lost", "dict(lr=lr", "dict(lr=0.001"),
        ("steps-by-gradient", "* r * u", "* r * g"),
        ("decay-of-gradient", "wd * p", "wd * g"),
        ("step-formula", "* r * u", "* (r + u)"),
        ("zero-formula", "* r * u", "* (r * u if a else g)"),
        ("decay-formula", ") + wd * p", " + wd * p)"),
        ("moments-formula", "(1 - b1**t)", "1 - b1**t"),
        ("memory-formula", 'b1 * s["m"]', 'b2 * s["m"]'),
        ("several-parameters", "    p -= ", "p -= "),
        ("stops-early", "continue", "break"),
        ("default-options", 'group["lr"]', 'self.defaults["lr"]'),
        ("wrong-default", "1e-6", "1e-8"),
        ("memory-outside-state", "self.state[p]", "vars(self).setdefault(str(id(p)), {})"),
        ("clears-gradients", "* r * u", "* r * u; p.grad = None"),
        ("cpu-tensor", "torch.zeros_like(p)", "torch.zeros(p.shape, dtype=p.dtype)"),
    ),
    "optim-warmup": (
        WARMUP,
        ("first-rate-unset", "self.apply()  # for the first step", ""),
        ("warmup-from-zero", "(t + 1) /", "t /"),
        ("warmup-too-long", "t < self.w", "t <= self.w"),
        ("default-options", '[g["lr"] for', '[optimizer.defaults["lr"] for'),
        ("step-ahead", "self.apply()  # for the first step", "self.step()"),
        ("step-behind", "self.t += 1\n        self.apply()", "self.apply(); self.t += 1"),
        ("step-stuck", "self.t += 1", "self.t + 1"),
        ("rates-not-set", 'g["lr"] = peak', "self.opt.lr = peak"),
        ("compounds", "= peak *", "*="),
        ("peak-ignored", "= peak *", "="),
        ("one-peak", "= peak *", "= self.peaks[0] *"),
        ("first-group", "self.opt.param_groups", "self.opt.param_groups[:1]"),
        ("progress-from-start", "(t - self.w) / (self.n - self.w)", "t / self.n"),
        ("decay-too-long", "(self.n - self.w)", "self.n"),
        ("rises-again", "min(1, ", "("),
        ("ends-at-zero", "p = min", "if t >= self.n: return 0.0\n        p = min"),
        ("floor-missing", "self.floor + (1 - self.floor) * ", ""),
        ("range-too-wide", "(1 - self.floor) * ", ""),
        ("floor-cuts", "self.floor + (1 - self.floor) * wave", "max(self.floor, wave)"),
        ("one-peak", "= peak *", "= self.peaks[-1] *"),
        ("progress-from-start", "(t - self.w) /", "t /"),
        ("warmup-missing", "(t + 1) / self.w", "max(1, (t + 1) / self.w)"),
        ("warmup-formula", "(t + 1) /", "t + 1 /"),
        ("decay-formula", "1 + math.cos", "1 - math.cos"),
        ("floor-formula", "self.floor + (1", "(1"),
        ("end-formula", "p = min", "if t > self.n: return 1.0\n        p = min"),
        (
            "group-rates",
            'self.peaks = [g["lr"] for g in optimizer.param_groups]',
            'self.peaks = sorted(g["lr"] for g in optimizer.param_groups)',
        ),
        ("rate-as-attribute", '[g["lr"] for', "[optimizer.lr for"),
        ("wrong-signature", "floor=0.0", "floor"),
        ("step-hidden", "self.t = 0", "self.t = self.step = 0"),
        ("no-pi", "math.pi * ", ""),
        ("no-half", "0.5 * ", ""),
        ("divides-by-zero", "if t < self.w", "if (t + 1) / self.w <= 1"),
        ("steps-optimizer", "self.t += 1", "self.t += 1; self.opt.step()"),
    ),
    "optim-search": (
        SEARCH,
        ("linear-grid", "low * factor**i", "low + (high - low) * i / (count - 1)"),
        ("high-left-out", "(1 / (count - 1))", "(1 / count)"),
        ("returns-loss", "best[1]", "best[0]"),
        ("largest-loss", "trial(rate)\n", "-trial(rate)\n"),
        (
            "nan-wins",
            _SKIP,
            "if False",
            "min(best, (lowest, rates[at]))",
            "min((lowest, rates[at]), best)",
        ),
        ("no-error", 'raise ValueError("all diverged")', "return low"),
        ("stops-early", "continue", "break"),
        ("no-zoom", "low, high = ", "a, b = "),
        ("no-zoom", "    return best", "        return best"),
        ("extra-round", "range(rounds)", "range(rounds + 1)"),
        ("one-sided", "max(at - 1, 0)", "at"),
        ("wraps-round", "max(at - 1, 0)", "at - 1"),
        ("past-the-end", "min(at + 1, count - 1)", "at + 1"),
        ("last-round", "min(best, (lowest, rates[at]))", "(lowest, rates[at])"),
        ("one-sided", "min(at + 1, count - 1)", "at"),
        (
            "old-winner",
            "        at, lowest = None, math.inf\n",
            "",
            "    best = (math",
            "    at, lowest = None, math.inf\n    best = (math",
            "min(best, (lowest, rates[at]))",
            "min(best, (trial(rates[at]), rates[at]))",
        ),
        ("tie", "(lowest, rates[at]))", "(lowest, rates[at]), key=lambda pair: pair[0])"),
        ("raises-early", "continue", 'raise ValueError("diverged")'),
        ("inf-counts", _SKIP, "if math.isnan(loss)", "(math.inf, None)", "(math.inf, low)"),
        ("wrong-count", "range(count)", "range(count + 1)"),
        ("grid-formula", "factor**i", "factor * i"),
        ("zoom-formula", "rates[max(at - 1, 0)]", "rates[at] / 2"),
        ("winner-at-end", "rates[max(at - 1, 0)]", "rates[at] / factor"),
        (
            "diverged-neighbour",
            "        at, lowest = None",
            "        rates = [r for r in rates if trial(r) < math.inf]\n        at, lowest = None",
            "count - 1)]",
            "len(rates) - 1)]",
        ),
        ("wrong-result", "best[1]", "best"),
        ("tie", "loss < lowest", "loss <= lowest"),
    ),
}


def _changed(source, texts):
    for old, new in zip(texts[::2], texts[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


ANSWERS = [
    *(right(piece, source, "straight from the text") for piece, (source, *_) in SLIPS.items()),
    *(
        wrong(piece, cause, _changed(source, texts), f"{texts[0]!r} written as {texts[1]!r}")
        for piece, (source, *slips) in SLIPS.items()
        for cause, *texts in slips
    ),
    right(
        "optim-repair",
        """
        def fit_line(line, x, y, steps):
            optimizer, losses = optim.SGD(line.parameters(), lr=0.01), []
            while len(losses) < steps:
                loss = ((line(x) - y) ** 2).mean()
                losses.append(float(loss))
                loss.backward()
                optimizer.step()
                line.zero_grad(set_to_none=False)
            return losses
        """,
        "a small rate, and the gradients cleared after the step",
    ),
    right(
        "optim-repair",
        """
        def fit_line(line, x, y, steps):
            optimizer = optim.SGD(line.parameters(), lr=0.9 / max(1, (x * x).mean().item()))

            def closure():
                optimizer.zero_grad()
                loss = F.mse_loss(line(x), y)
                loss.backward()
                return loss.item()

            return [optimizer.step(closure) for _ in range(steps)]
        """,
        "a rate from the data, and a closure",
    ),
    right(
        "optim-lamb",
        """
        class Lamb(optim.Optimizer):
            def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-6, weight_decay=0):
                options = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
                optim.Optimizer.__init__(self, params, options)

            @staticmethod
            def length(x):
                return math.sqrt(x.square().sum().item())

            def move(self, w, g, memory, lr, betas, eps, weight_decay, **rest):
                memory["step"] = memory.get("step", 0) + 1
                hats = []
                for name, beta, new in zip("mv", betas, (g, g.square())):
                    average = memory.setdefault(name, torch.zeros_like(g))
                    average.mul_(beta).add_(new, alpha=1 - beta)
                    hats.append(average / (1 - beta ** memory["step"]))
                u = (hats[0] / (hats[1] ** 0.5 + eps)).add_(w, alpha=weight_decay)
                if self.length(w) and self.length(u):
                    lr *= self.length(w) / self.length(u)
                w.sub_(u, alpha=lr)

            def step(self, closure=None):
                for group in self.param_groups:
                    for p in filter(lambda p: p.grad is not None, group["params"]):
                        self.move(p.data, p.grad, self.state[p], **group)
        """,
        "in place on .data, with helpers",
    ),
    right(
        "optim-lamb",
        """
        class Lamb(optim.Optimizer):
            def __init__(self, params, **options):
                usual = dict(lr=0.001, betas=(0.9, 0.999), eps=1e-6, weight_decay=0.0)
                super().__init__(params, usual | options)

            @torch.no_grad()
            def step(self):
                for group, w in [(g, w) for g in self.param_groups for w in g["params"]]:
                    if w.grad is not None:
                        b1, b2 = group["betas"]
                        m, v, p1, p2 = self.state[w].get("all", (0, 0, 1, 1))
                        m, v = m + (1 - b1) * (w.grad - m), v + (1 - b2) * (w.grad**2 - v)
                        p1, p2 = p1 * b1, p2 * b2
                        self.state[w]["all"] = m, v, p1, p2
                        u = m / (1 - p1) / (torch.sqrt(v / (1 - p2)) + group["eps"])
                        u = u + group["weight_decay"] * w
                        ratio = w.norm() / u.norm()
                        ratio = torch.where(w.norm() * u.norm() > 0, ratio, torch.ones_like(ratio))
                        w.copy_(w - group["lr"] * ratio * u)
        """,
        "running powers in one tuple, and no branch on a tensor",
    ),
    right(
        "optim-warmup",
        """
        class WarmupCosine(optim.lr_scheduler.LambdaLR):
            def __init__(self, optimizer, warmup_steps, total_steps, floor=0.0):
                def factor(t):
                    if t >= total_steps:
                        return floor
                    if t >= warmup_steps:
                        angle = math.pi / 2 * (t - warmup_steps) / (total_steps - warmup_steps)
                        return 1 - (1 - floor) * math.sin(angle) ** 2
                    return (t + 1) / warmup_steps

                super().__init__(optimizer, factor)
        """,
        "a LambdaLR",
    ),
    right(
        "optim-warmup",
        """
        class WarmupCosine:
            def __init__(self, optimizer, warmup_steps, total_steps, floor=0):
                up = np.linspace(0, 1, warmup_steps + 1)[1:]
                down = np.cos(np.linspace(0, np.pi, total_steps - warmup_steps + 1))
                self.factors = iter([*up, *np.interp(down, [-1, 1], [floor, 1])])
                self.groups, self.floor = optimizer.param_groups, floor
                for group in self.groups:
                    group["peak"] = group["lr"]
                self.step()

            def step(self):
                factor = next(self.factors, self.floor)
                for group in self.groups:
                    group["lr"] = group["peak"] * factor
        """,
        "a table of factors, made in advance",
    ),
    right(
        "optim-search",
        """
        def search_rate(trial, low, high, count, rounds):
            seen = {}
            for _ in range(rounds):
                grid = np.logspace(np.log10(low), np.log10(high), count)
                for rate in grid:
                    if rate not in seen:
                        seen[rate] = np.nan_to_num(trial(rate), nan=np.inf, posinf=np.inf)
                at = np.argmin([seen[rate] for rate in grid])
                if np.isinf(seen[grid[at]]):
                    raise ValueError("no finite loss")
                low, high = grid[np.clip([at - 1, at + 1], 0, count - 1)]
            return min(sorted(seen), key=seen.get)
        """,
        "NumPy, and no rate tried twice",
    ),
    right(
        "optim-search",
        """
        def search_rate(trial, low, high, count, rounds):
            def results(a, b, left):
                gap = (b - a) / (count - 1)
                runs = [(trial(math.exp(a + i * gap)), a + i * gap) for i in range(count)]
                loss, x = min(run for run in runs if run[0] < math.inf)
                rest = results(max(a, x - gap), min(b, x + gap), left - 1) if left > 1 else []
                return [(loss, x), *rest]

            return math.exp(min(results(math.log(low), math.log(high), rounds))[1])
        """,
        "recursion on logarithms",
    ),
]
