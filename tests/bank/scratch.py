"""Wrong and right stages of the project that starts from an empty file.

Each is graded after the reference's earlier stages, so an op here records as the reference does.
"""

from textwrap import dedent

from tests.bank import edit, right, wrong
from tests.bank.scratch_libraries import CLOSURES, LIBRARIES, NODES, TAPE


def wrongs(piece_id, *rows):
    return [wrong(piece_id, *row) for row in rows]


def from_libraries(piece_id):
    return [right(piece_id, stages[piece_id], name) for name, stages in LIBRARIES.items()]


def tensor_of(library, *texts):
    return edit(*texts).applied_to(dedent(library["scratch-tensor"]))


ADD_UP = "grad if self.grad is None else self.grad + grad"
PASS = """        for tensor in reversed(order):
            for parent, rule in tensor.links:
                parent.receive(rule(tensor.grad))
"""
EACH_PATH = """        def send(tensor, grad):
            for parent, rule in tensor.links:
                parent.receive(rule(grad))
                send(parent, GRADIENT)

        send(self, self.grad)
"""
SEND = """    def send(self, g):
        if not self.node:
            self.grad = g + (0 if self.grad is None else self.grad)
            return
        xs = self.node.inputs
        for x, part in zip(xs, self.node.backward(g, *(x.data for x in xs))):
            x.send(shrink(part, x.data.shape))

"""
TENSOR = [
    *wrongs(
        "scratch-tensor",
        ("not-float64", edit(", dtype=np.float64", ""), "integers stay"),
        ("not-float64", edit("np.float64", "np.float32"), "float32"),
        ("gradient-overwritten", edit(ADD_UP, "grad"), "assigned"),
        ("gradient-overwritten", tensor_of(CLOSURES, ".grad +=", ".grad ="), "closures assign"),
        (
            "own-factor",
            edit(
                "grad * b), (other, lambda grad: grad * a",
                "grad * a), (other, lambda grad: grad * b",
            ),
            "swapped",
        ),
        (
            "upstream-ignored",
            edit(
                "np.ones_like(self.data) if upstream is None else upstream",
                "np.ones_like(self.data)",
            ),
            "always ones",
        ),
        ("no-default-upstream", edit("upstream: np.ndarray | None = None", "upstream"), "required"),
        ("pass-stops-early", tensor_of(CLOSURES, "reversed(topo)", "topo"), "leaves first"),
        ("pass-stops-early", tensor_of(CLOSURES, "build(child)", "pass"), "only the last op"),
        (
            "rule-too-early",
            tensor_of(
                CLOSURES,
                "set(children)",
                "children",
                "visited.add(v)",
                "visited.add(v); topo.insert(0, v)",
                "topo.append(v)",
                "pass",
            ),
            "in the order of the first visit",
        ),
        (
            "rule-runs-twice",
            edit(PASS, EACH_PATH.replace("GRADIENT", "parent.grad")),
            "recursion with the totals",
        ),
        ("number-on-the-left", edit("    __rmul__ = __mul__\n", ""), "no __rmul__"),
        ("operator-missing", edit("def __sub__", "def __subtract__"), "a wrong name"),
        ("subtraction-backwards", edit("return -self + other", "return self - other"), "rsub"),
        (
            "number-as-tensor",
            tensor_of(NODES, "x if isinstance(x, Tensor) else Tensor(x)", "x"),
            "no wrapping",
        ),
        ("minus-lost", tensor_of(NODES, "return grad, -grad", "return grad, grad"), "no minus"),
        (
            "new-axes-not-summed",
            edit("while grad.ndim > self.data.ndim:", "if False:"),
            "no new axes",
        ),
        ("one-new-axis-only", edit("while grad.ndim", "if grad.ndim"), "one new axis only"),
        (
            "new-axes-not-summed",
            tensor_of(
                CLOSURES,
                "def unbroadcast(grad, shape):",
                "def unbroadcast(grad, shape):\n    return grad",
            ),
            "no unbroadcasting",
        ),
        ("stretched-axes-not-summed", edit("if size == 1", "if False"), "size 1 forgotten"),
        ("stretched-axes-not-summed", edit(", keepdims=True", ""), "axes dropped"),
        (
            "gradient-replaced",
            tensor_of(NODES, " + (0 if t.grad is None else t.grad)", ""),
            "a leaf is set",
        ),
        (
            "one-array-two-gradients",
            tensor_of(
                NODES,
                "t.grad = grads[t] + (0 if t.grad is None else t.grad)",
                "t.grad = grads[t] if t.grad is None else t.grad.__iadd__(grads[t])",
                "grads.get(x, 0) + shrink(g, x.data.shape)",
                "shrink(g, x.data.shape) if x not in grads else grads[x] + shrink(g, x.data.shape)",
                "    padded =",
                "    if np.shape(grad) == shape:\n        return grad\n    padded =",
            ),
            "+= on a shared array",
        ),
        (
            "every-path",
            tensor_of(
                NODES,
                "waiting, stack = Counter(), [self]",
                "return self.send(np.ones(self.data.shape) if upstream is None else upstream)",
                "    def __matmul__",
                SEND + "    def __matmul__",
            ),
            "no order at all",
        ),
        (
            "nothing-flows",
            tensor_of(TAPE, "TAPE.append((out, inputs, rule))", "pass"),
            "an empty tape",
        ),
        (
            "op-calls-itself",
            edit("a, b = self.data, other.data", "a, b = self.data, other"),
            "no .data",
        ),
        *(
            (cause, tensor_of(CLOSURES, *texts), note)
            for cause, note, *texts in [
                ("objects-in-an-array", "a tensor in a rule", "grad * other.data", "grad * other"),
                ("objects-in-an-array", "a helper with no return", "return grad", "pass"),
                (
                    "not-recorded",
                    "a product with no rule",
                    "* other.data, (self, other))",
                    "* other.data); return out",
                ),
                ("not-a-tensor", "arrays as inputs", "(self, other))", "(self.data, other.data))"),
                ("no-such-method", "no .shape", "self.data.shape", "self.shape"),
                ("op-returns-none", "no return", "return out", "pass"),
                ("rule-is-none", "the rule is called", "= _backward", "= _backward()"),
                ("rule-lost", "the rule is on an input", "out._backward =", "self._backward ="),
                ("adds-to-none", "+= on None", "np.zeros_like(self.data)", "None"),
                (
                    "integer-gradient",
                    "zeros like the argument",
                    "zeros_like(self.data)",
                    "zeros_like(data)",
                ),
                ("leaf-as-result", "None for no inputs", "set(children)", "children or None"),
                (
                    "reflection-calls-itself",
                    "the same order",
                    "return self + other",
                    "return other + self",
                ),
                (
                    "one-operand-summed",
                    "only the right",
                    "unbroadcast(out.grad, self.data.shape)",
                    "out.grad",
                ),
                (
                    "product-not-summed",
                    "summed too soon",
                    "unbroadcast(out.grad * other.data, self.data.shape)",
                    "unbroadcast(out.grad, self.data.shape) * other.data",
                ),
                ("every-axis-summed", "no axis", "sum(axis, ", "sum("),
            ]
        ),
        ("not-an-array", edit("other if isinstance(other, Tensor) else ", ""), "always wrapped"),
        ("gradient-not-there", edit("reversed(order)", "order"), "None at first, leaves first"),
        ("gradient-is-a-number", edit("rule(tensor.grad)", "1"), "a slope of 1"),
        ("broadcast-averaged", edit("grad.sum(", "grad.mean("), "a mean"),
        ("wrong-axis-summed", edit("sum(axis=0)", "sum(axis=-1)"), "the last axis"),
        (
            "new-and-stretched-axes",
            edit(
                "while grad.ndim > self.data.ndim:",
                "while grad.ndim > self.data.ndim and 1 not in self.data.shape:",
            ),
            "one kind or the other",
        ),
        (
            "old-graph-runs-again",
            edit(
                "order: list[Tensor] = []",
                "order = ORDER",
                "class Tensor:",
                "ORDER = []\nclass Tensor:",
            ),
            "one order for all passes",
        ),
        (
            "other-leaves-cleared",
            edit(
                "order: list[Tensor] = []",
                "order = []",
                "class Tensor:",
                "EARLIER = []\nclass Tensor:",
                "        visit(self)\n",
                "        visit(self)\n        for old in set(EARLIER) - seen:\n"
                "            old.grad = None\n        EARLIER[:] = order\n",
            ),
            "the last graph is cleared",
        ),
        ("forbidden", "from autograd_lib import Tensor", "ours"),
    ),
    *from_libraries("scratch-tensor"),
]

TANH, MASK, DIVISOR = "grad * (1 - y**2)", "grad * (x.data > 0)", "-grad * y / b.data"
ELEMENTWISE = [
    *wrongs(
        "scratch-elementwise",
        (
            "tensor-for-tuple",
            edit("Tensor(y, (x, lambda grad: grad * y))", "Tensor(y, (x))"),
            "no comma",
        ),
        ("exp-slope", edit("grad: grad * y)", "grad: grad * x.data)"), "the input"),
        ("upstream-ignored", edit("grad: grad * y)", "grad: y)"), "the slope alone"),
        ("not-recorded", edit("Tensor(y, (x, lambda grad: grad * y))", "Tensor(y)"), "no link"),
        ("type", edit("Tensor(y, (x, lambda grad: grad * y))", "y"), "an array"),
        ("output-for-input", edit("grad / x.data", "grad / np.log(x.data)"), "log"),
        ("factor", edit("np.log(", "np.log10("), "base 10"),
        ("tanh-slope", edit(TANH, "grad * (1 - x.data**2)"), "the input"),
        ("not-squared", edit(TANH, "grad * (1 - y)"), "no square"),
        (
            "tanh-overflows",
            edit("np.tanh(x.data)", "(np.exp(2 * x.data) - 1) / (np.exp(2 * x.data) + 1)"),
            "tanh by exp",
        ),
        ("mask-from-gradient", edit(MASK, "grad * (grad > 0)"), "the gradient's sign"),
        ("nothing-masked", edit(MASK, "grad * (np.maximum(x.data, 0) >= 0)"), "output >= 0"),
        (
            "input-changed",
            edit("np.maximum(x.data, 0)", "np.maximum(x.data, 0, out=x.data)"),
            "in place",
        ),
        ("sign", edit(DIVISOR, "grad * y / b.data"), "no minus"),
        ("divisor-not-squared", edit(DIVISOR, "-grad * y"), "no square"),
    ),
    right(
        "scratch-elementwise",
        """
        def op(value, slope):
            return lambda x: Tensor(value(x.data), (x, lambda g: g * slope(x.data)))

        exp = op(np.exp, np.exp)
        log = op(np.log, lambda x: 1 / x)
        tanh = op(np.tanh, lambda x: 1 / np.cosh(x) ** 2)
        relu = op(lambda x: np.where(x > 0, x, 0), lambda x: np.heaviside(x, 0.5))

        def divide(a, b):
            return a * op(np.reciprocal, lambda x: -1 / x**2)(b)
        """,
        "ops from a factory",
    ),
    right(
        "scratch-elementwise",
        edit(
            "Tensor(np.maximum(x.data, 0), (x, lambda grad: grad * (x.data > 0)))",
            "x * Tensor(x.data > 0)",
            "grad * (1 - y**2)",
            "grad * (1 - y) * (1 + y)",
        ),
        "relu as a product",
    ),
    right(
        "scratch-elementwise",
        edit(
            MASK, "np.where(x.data < 0, 0, grad)", DIVISOR, "-(a.data * grad) / np.square(b.data)"
        ),
        "the textbook's formulas",
    ),
]

SPREAD = "np.broadcast_to(grad.reshape(kept.shape), x.data.shape)"
SHAPES = [
    *wrongs(
        "scratch-shapes",
        ("product-does-not-fit", edit("right.T", "right"), "no transpose"),
        ("product-does-not-fit", edit("left.T @ grad", "grad @ left.T"), "the wrong side"),
        ("product-does-not-fit", edit("left.T @ grad", "grad.T @ left"), "transposed"),
        ("not-spread", edit(SPREAD, "grad"), "passed on"),
        ("axis-not-put-back", edit("grad.reshape(kept.shape)", "grad"), "broadcast at once"),
        ("axis-none", edit("grad.reshape(kept.shape)", "np.expand_dims(grad, axis)"), "None"),
        (
            "axis-put-back-twice",
            edit(
                "grad.reshape(kept.shape)", "grad if axis is None else np.expand_dims(grad, axis)"
            ),
            "always expanded",
        ),
        ("keepdims-ignored", edit("kept if keepdims else ", ""), "always dropped"),
        ("axis-ignored", edit("sum(axis, ", "sum(", "squeeze(axis)", "squeeze()"), "everything"),
        ("upstream-ignored", edit(SPREAD, "np.ones_like(x.data)"), "ones"),
        (
            "not-reshaped-back",
            edit("grad.reshape(x.data.shape)", "grad.reshape(shape)"),
            "the new shape",
        ),
        ("repeats-lost", edit("np.add.at(total, key, grad)", "total[key] += grad"), "+="),
        ("not-placed", edit("return total", "return grad"), "passed on"),
        (
            "not-recorded",
            edit("Tensor(x.data[key], (x, put_back))", "Tensor(x.data[key])"),
            "no link",
        ),
    ),
    right(
        "scratch-shapes",
        edit(
            "Tensor(left @ right, "
            "(a, lambda grad: grad @ right.T), (b, lambda grad: left.T @ grad))",
            "reduce_sum(reshape(a, (*left.shape, 1)) * b, 1)",
        ),
        "a product from a sum",
    ),
    right(
        "scratch-shapes",
        edit(
            "Tensor(x.data.reshape(shape), (x, lambda grad: grad.reshape(x.data.shape)))",
            "index(x, tuple(each.reshape(shape) for each in np.indices(x.data.shape)))",
        ),
        "a reshape from an index",
    ),
    right(
        "scratch-shapes",
        edit(
            SPREAD,
            "np.ones_like(x.data) * "
            "(grad if keepdims or axis is None else np.expand_dims(grad, axis))",
            "grad @ right.T",
            "np.einsum('nm,km->nk', grad, right)",
        ),
        "expand_dims and einsum",
    ),
]

SCALE, DRAW = "np.sqrt(2 / n_in)", "rng.standard_normal((n_in, n_out))"
LAYERS = [
    *wrongs(
        "scratch-layers",
        ("call-missing", edit("def __call__", "def call"), "no __call__"),
        ("call-missing", edit("return self.forward", "self.forward"), "no return"),
        ("one-input-only", edit("*inputs", "inputs"), "one argument"),
        ("modules-skipped", edit("return value.parameters()", "return []"), "flat"),
        (
            "lists-skipped",
            edit("for item in value for", "for item in value if not isinstance(item, list) for"),
            "no lists",
        ),
        (
            "lists-skipped",
            edit(
                "for item in value for tensor in inside(item)",
                "for item in value for tensor in inside(flat(item))",
                "class Module:",
                "def flat(x):\n"
                "    return [y for y in x if type(y) is not list] if type(x) is list else x\n"
                "class Module:",
            ),
            "one level of lists",
        ),
        ("no-parameters-found", edit("vars(self).values()", "vars(self)"), "the names"),
        (
            "parameters-of-anything",
            edit("isinstance(value, Module)", "not isinstance(value, Tensor | list)"),
            "no test",
        ),
        ("no-such-method", edit("matmul(x, self.weight)", "x @ self.weight"), "@"),
        ("not-x-times-weight", edit("matmul(x, self.weight)", "x * self.weight"), "*"),
        ("shape-not-a-tuple", edit("((n_in, n_out))", "(n_in, n_out)"), "as with randn"),
        ("listed-twice", edit("dict.fromkeys", "list"), "repeats"),
        (
            "not-only-tensors",
            edit(
                "[value] if isinstance(value, Tensor) else []",
                "[value.data] if isinstance(value, Tensor) else []",
                "dict.fromkeys",
                "list",
            ),
            "arrays",
        ),
        ("weight-transposed", edit("(n_in, n_out))", "(n_out, n_in))"), "as in PyTorch"),
        ("bias-not-zero", edit("np.zeros(n_out)", "rng.standard_normal(n_out)"), "a random bias"),
        ("bias-unused", edit(" + self.bias", ""), "no bias"),
        ("parameter-outside-graph", edit("+ self.bias", "+ Tensor(self.bias.data)"), "a copy"),
        ("weights-unscaled", edit(SCALE, "1"), "no scale"),
        ("variance-for-deviation", edit(SCALE, "2 / n_in"), "no root"),
        ("scaled-by-outputs", edit(SCALE, "np.sqrt(2 / n_out)"), "fan out"),
        ("gain-missing", edit(SCALE, "n_in ** -0.5"), "no 2"),
        ("weights-not-centred", edit("standard_normal", "random"), "from 0 to 1"),
        ("rng-unused", edit(DRAW, "np.random.randn(n_in, n_out)"), "global"),
    ),
    *from_libraries("scratch-layers"),
]

MEAN, TOP = " * (1 / len(labels))", "logits.data.max(axis=1, keepdims=True)"
TOTALS = "log(reduce_sum(exp(shifted), axis=1))"
LOSS = [
    *wrongs(
        "scratch-loss",
        ("summed", edit(MEAN, ""), "a sum"),
        ("row-values-do-not-fit", edit(", keepdims=True", ""), "a flat maximum"),
        ("labels-pick-rows", edit("(np.arange(len(labels)), labels)", "labels"), "labels alone"),
        ("one-sum-for-all-rows", edit("exp(shifted), axis=1", "exp(shifted)"), "no axis"),
        (
            "rule-not-divided",
            """
            def cross_entropy(logits, labels):
                log_p = logits.data - np.logaddexp.reduce(logits.data, axis=1, keepdims=True)
                one_hot = np.eye(log_p.shape[1])[labels]
                loss = -(log_p * one_hot).sum(1).mean()
                return Tensor(loss, (logits, lambda g: g * (np.exp(log_p) - one_hot)))
            """,
            "one op",
        ),
        ("mean-over-entries", edit(MEAN, " * (1 / logits.data.size)"), "size"),
        (
            "not-reduced",
            edit(f"reduce_sum(log_totals - chosen){MEAN}", "log_totals - chosen"),
            "rows",
        ),
        ("sign", edit("log_totals - chosen", "chosen - log_totals"), "the log probability"),
        ("log-missing", edit("log_totals - chosen", "-exp(chosen - log_totals)"), "no log"),
        (
            "labels-for-all-rows",
            edit("np.arange(len(labels))", "slice(None)", "axis=1))", "axis=1, keepdims=True))"),
            "[:, labels]",
        ),
        ("summed", edit("axis=1))", "axis=1, keepdims=True))"), "(n, 1) and (n,)"),
        ("shift-in-one-term", edit("index(shifted", "index(logits"), "half shifted"),
        ("overflow", edit(TOP, "0"), "no shift"),
        ("overflow", edit(TOP, "logits.data.max()"), "one shift for all"),
        (
            "log-of-zero",
            edit("log_totals - chosen", "-log(divide(exp(chosen), exp(log_totals)))"),
            "log of softmax",
        ),
        (
            "log-of-zero",
            edit("log_totals - chosen", "-log(exp(chosen - log_totals) + 1e-12)"),
            "an epsilon",
        ),
        ("not-recorded", edit("logits - Tensor(", "Tensor(logits.data - "), "shifted as an array"),
        (
            "wrong-axis",
            edit(
                "shifted = logits - Tensor(" + TOP + ")",
                "shifted = logits - log(reduce_sum(exp(logits), 0))",
                TOTALS,
                "0",
            ),
            "down the columns",
        ),
    ),
    right("scratch-loss", NODES["scratch-loss"], "one-hot labels"),
    right("scratch-loss", TAPE["scratch-loss"], "the shift is added back"),
    right(
        "scratch-loss",
        """
        def cross_entropy(logits, labels):
            log_p = logits.data - np.logaddexp.reduce(logits.data, axis=1, keepdims=True)
            one_hot = labels[:, None] == np.arange(log_p.shape[1])
            slope = (np.exp(log_p) - one_hot) / len(labels)
            return Tensor(-log_p[one_hot].mean(), (logits, lambda g: g * slope))
        """,
        "one op",
    ),
]

ADAM = [
    *wrongs(
        "scratch-adam",
        (
            "not-moved",
            edit("parameter.data = parameter.data", "parameter = parameter.data"),
            "a name",
        ),
        ("uphill", edit("data - self.lr", "data + self.lr"), "plus"),
        ("no-bias-correction", edit("**self.t", "**np.inf"), "plain averages"),
        ("correction-of-first-step", edit("**self.t", ""), "no power"),
        (
            "counted-for-each-parameter",
            edit("        self.t += 1\n", "", "continue\n", "continue\n            self.t += 1\n"),
            "inside the loop",
        ),
        ("first-step-is-zero", edit("self.t = 0", "self.t = -1"), "t starts at 0"),
        (
            "averages-not-kept",
            edit("beta1 * self.m[i] + ", "", "beta2 * self.v[i] + ", ""),
            "no memory",
        ),
        (
            "corrected-averages-kept",
            edit("m_hat =", "m_hat = self.m[i] =", "v_hat =", "v_hat = self.v[i] ="),
            "stored",
        ),
        (
            "averages-shared",
            edit("[np.zeros_like(each.data) for each in parameters]", "0", "[i]", ""),
            "one pair",
        ),
        ("eps-unused", edit("+ self.eps", "+ 1e-8"), "a fixed eps"),
        ("betas-unused", edit("beta2 = self.betas", "beta2 = 0.9, 0.999"), "fixed betas"),
        ("step-clears", edit("+ self.eps)", "+ self.eps)\n        self.zero_grad()"), "cleared"),
        ("clears-none", edit("parameter.grad = None", "parameter.grad.fill(0)"), "in place"),
        ("root-missing", edit("np.sqrt(v_hat)", "v_hat"), "no root"),
        (
            "eps-inside-root",
            edit("(np.sqrt(v_hat) + self.eps)", "np.sqrt(v_hat + self.eps)"),
            "inside",
        ),
        (
            "eps-before-correction",
            edit("+ self.eps)", "+ self.eps / (1 - beta2**self.t) ** 0.5)"),
            "the correction folded into the rate",
        ),
        ("betas-swapped", edit("beta1, beta2 =", "beta2, beta1 ="), "swapped"),
        ("not-cleared", edit("parameter.grad = None", "grad = None"), "a local name"),
        ("gradient-is-none", edit("if parameter.grad is None", "if False"), "no skip"),
    ),
    *from_libraries("scratch-adam"),
]

LENGTH, ORDER = "len(range(0, len(self.inputs), self.batch_size))", "self.rng.permutation(count)"
LOADER = [
    *wrongs(
        "scratch-loader",
        (
            "last-batch-dropped",
            edit("range(0, count,", "range(0, count - self.batch_size + 1,"),
            "full batches",
        ),
        ("empty-batch", edit("range(0, count,", "range(0, count + 1,"), "one more"),
        ("slice-ends-early", edit("start + self.batch_size", "self.batch_size"), "a length"),
        ("batches-overlap", edit("range(0, count, self.batch_size)", "range(len(self))"), "by 1"),
        ("rng-is-none", edit("np.arange(count) if self.rng is None else ", ""), "always drawn"),
        ("shuffle-returns-none", edit(ORDER, "self.rng.shuffle(np.arange(count))"), "shuffle"),
        ("method-missing", edit("__len__", "len"), "a plain name"),
        ("always-shuffled", edit("np.arange(count)", "np.random.permutation(count)"), "no order"),
        ("length-rounded-down", edit(LENGTH, "len(self.inputs) // self.batch_size"), "floor"),
        ("length-one-too-many", edit(LENGTH, "len(self.inputs) // self.batch_size + 1"), "plus 1"),
        ("length-in-examples", edit(LENGTH, "len(self.inputs)"), "examples"),
        ("not-shuffled", edit(ORDER, "np.arange(count)"), "rng unused"),
        ("shuffled-once", edit(ORDER, f"vars(self).setdefault('order', {ORDER})"), "kept"),
        (
            "used-up",
            edit(
                "in range(0, count, self.batch_size)",
                "in vars(self).setdefault('starts', iter(range(0, count, self.batch_size)))",
            ),
            "one iterator",
        ),
        (
            "pairs-broken",
            edit("self.labels[chosen]", "self.labels[start : start + self.batch_size]"),
            "inputs only",
        ),
        ("drawn-with-replacement", edit(ORDER, "self.rng.choice(count, count)"), "choice"),
        (
            "batches-not-mixed",
            edit(
                "order[start : start + self.batch_size]",
                "order[(order >= start) & (order < start + self.batch_size)]",
            ),
            "inside batches",
        ),
        ("rng-unused", edit(ORDER, "np.random.permutation(count)"), "global"),
    ),
    *from_libraries("scratch-loader"),
]

TRAINING = [
    *wrongs(
        "scratch-training",
        ("no-zero-grad", edit("optimizer.zero_grad()", "pass"), "never cleared"),
        ("no-update", edit("optimizer.step()", "optimizer.step"), "not called"),
        (
            "no-update",
            edit("optimizer.step()", "optimizer.zero_grad(); optimizer.step()"),
            "cleared too late",
        ),
        (
            "mean-of-means",
            edit(" * len(labels)", "", "count += len(labels)", "count += 1"),
            "batches",
        ),
        ("divided-by-batches", edit("total / count", "total / len(loader)"), "len(loader)"),
        ("mean-divided-again", edit(" * len(labels)", ""), "not weighted"),
        ("one-epoch-only", edit("    return history", "        return history"), "in the loop"),
        ("losses-for-model", edit("    fit(model, L", "    return fit(model, L"), "fit's result"),
        (
            "activation-on-logits",
            edit(
                "self.output(relu(self.hidden(x)))",
                "relu(self.output(relu(self.hidden(x))))",
                "lr=0.01",
                "lr=0.05",
            ),
            "relu at the end",
        ),
        ("last-batch-only", edit("total / count", "float(loss.data)"), "the last loss"),
        (
            "totals-not-reset",
            edit(
                "history = []",
                "history, total, count = [], 0, 0",
                "        total, count = 0.0, 0\n",
                "",
            ),
            "outside",
        ),
        (
            "loss-for-each-batch",
            edit("history.append(total / count)", "    history.append(float(loss.data))"),
            "inside",
        ),
        (
            "losses-not-numbers",
            edit("float(loss.data)", "loss", "total / count", "total * (1 / count)"),
            "tensors",
        ),
        (
            "not-learning",
            edit("Adam(model.parameters()", "Adam(Network().parameters()"),
            "another model",
        ),
        ("not-accurate-enough", edit("epochs=20", "epochs=1"), "one epoch"),
        ("not-accurate-enough", edit("lr=0.01", "lr=0.0001"), "a small rate"),
        ("not-ten-logits", edit("Linear(64, 10", "Linear(64, 64"), "a copied line"),
        ("too-slow", edit("epochs=20", "epochs=20000"), "too many epochs"),
        (
            "rng-unused",
            edit("    model = Network()", "    rng = np.random\n    model = Network()"),
            "global",
        ),
        ("returns-none", edit("    return model\n", ""), "no return"),
    ),
    *from_libraries("scratch-training"),
]

ANSWERS = [*TENSOR, *ELEMENTWISE, *SHAPES, *LAYERS, *LOSS, *ADAM, *LOADER, *TRAINING]
