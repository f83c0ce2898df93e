"""Answers to the programs of lesson 2."""

from functools import partial

from tests.bank import edit, right, wrong

CLOSURES = """
class Value:
    def __init__(self, data, children=()):
        self.data, self.grad = data, 0
        self._children = set(children)
        self._backward = lambda: None

    def __add__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data + other.data, (self, other))
        def rule():
            self.grad += out.grad
            other.grad += out.grad
        out._backward = rule
        return out

    def __mul__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data * other.data, (self, other))
        def rule():
            self.grad += other.data * out.grad
            other.grad += self.data * out.grad
        out._backward = rule
        return out

    def __pow__(self, n):
        out = Value(self.data ** n, (self,))
        def rule():
            self.grad += n * self.data ** (n - 1) * out.grad
        out._backward = rule
        return out

    def tanh(self):
        out = Value(float(np.tanh(self.data)), (self,))
        def rule():
            self.grad += (1 - out.data ** 2) * out.grad
        out._backward = rule
        return out

    def __neg__(self): return self * -1
    def __sub__(self, other): return self + (-other)
    def __radd__(self, other): return self + other
    def __rmul__(self, other): return self * other
    def __rsub__(self, other): return other + (-self)

    def backward(self):
        order, seen = [], set()
        def build(v):
            if v not in seen:
                seen.add(v)
                for child in v._children:
                    build(child)
                order.append(v)
        build(self)
        self.grad = 1
        for v in order[::-1]:
            v._backward()
"""
BY_AGE = """
import heapq, itertools
clock = itertools.count()

def number(x):
    return x.data if isinstance(x, Value) else x

class Value:
    def __init__(self, data, inputs=(), slopes=()):
        self.data, self.grad, self.born = data, 0.0, next(clock)
        self.edges = [(x, s) for x, s in zip(inputs, slopes) if isinstance(x, Value)]

    def __add__(a, b): return Value(a.data + number(b), (a, b), (1, 1))
    def __sub__(a, b): return Value(a.data - number(b), (a, b), (1, -1))
    def __rsub__(a, b): return Value(b - a.data, (a,), (-1,))
    def __mul__(a, b): return Value(a.data * number(b), (a, b), (number(b), a.data))
    def __pow__(a, n): return Value(a.data ** n, (a,), (n * a.data ** (n - 1),))
    def tanh(a): return Value(math.tanh(a.data), (a,), (math.cosh(a.data) ** -2,))
    __radd__, __rmul__ = __add__, __mul__

    def backward(self):
        mail, youngest = {self: 1.0}, [(-self.born, self)]
        while youngest:
            value = heapq.heappop(youngest)[1]
            value.grad += mail[value]
            for x, slope in value.edges:
                if x not in mail:
                    heapq.heappush(youngest, (-x.born, x))
                mail[x] = mail.get(x, 0) + slope * mail[value]
"""
WITHOUT_BACKWARD = BY_AGE.partition("    def backward")[0]
FORWARD_MODE = WITHOUT_BACKWARD.replace(
    "isinstance(x, Value)]\n",
    """isinstance(x, Value)]
        self.by_leaf = {} if self.edges else {self: 1}
        for x, slope in self.edges:
            for leaf, inner in x.by_leaf.items():
                self.by_leaf[leaf] = self.by_leaf.get(leaf, 0) + slope * inner
""",
) + (
    """
    def backward(self):
        for leaf, slope in self.by_leaf.items():
            leaf.grad += slope
"""
)
EVERY_PATH = """
    def backward(self, upstream=1.0):
        self.grad += upstream
        for x, slope in self.edges:
            x.backward(upstream * slope)
"""
FIRST_VISIT = """
    def backward(self):
        self.grad, seen, waiting = 1.0, {self}, [self]
        for value in waiting:
            for x, slope in value.edges:
                x.grad += slope * value.grad
                if x not in seen:
                    seen.add(x)
                    waiting.append(x)
"""
COERCE = "other = other if isinstance(other, Value) else Value(other)"
slip, fine = partial(wrong, "autograd-value"), partial(right, "autograd-value")
VALUE = [
    slip("overwritten", edit("parent.grad +=", "parent.grad ="), "= for +="),
    slip("overwritten", CLOSURES.replace("other.grad += self", "other.grad = self"), "in one rule"),
    slip("power", CLOSURES.replace("self.grad += n", "self.grad = n"), "= in the power's rule"),
    slip("overwritten", edit("self.parents = parents", "self.parents = {*parents}"), "a set"),
    slip("not-chained", edit("value.grad * slope", "slope"), "no upstream gradient"),
    slip("not-chained", edit("reversed(order)", "order"), "walks from the leaves"),
    slip("no-start", edit("self.grad = 1.0", "pass"), "the result's gradient stays 0"),
    slip("too-early", WITHOUT_BACKWARD + FIRST_VISIT, "breadth first"),
    slip("every-path", WITHOUT_BACKWARD + EVERY_PATH, "no order at all"),
    slip("plain-number", edit(COERCE, "pass"), "every operand is a Value"),
    slip("no-reflected-op", edit("__rmul__ = __mul__", "pass"), "no __rmul__"),
    slip("missing-op", CLOSURES.replace("__neg__", "negative"), "-other with no __neg__"),
    slip("subtraction-swapped", edit("self * -1 + other", "self - other"), "__rsub__ as __sub__"),
    slip("subtraction", BY_AGE.replace("(1, -1)", "(1, 1)"), "no minus in the rule"),
    slip("power", edit("n * self.data ** (n - 1)", "n * self.data**n"), "the same exponent"),
    slip("tanh", edit("1 - result**2", "1 - self.data**2"), "the input for the result"),
    slip("upstream-ignored", CLOSURES.replace("** 2) * out.grad", "** 2)"), "in tanh's rule"),
    slip(
        "product",
        edit("(self, other.data), (other, self.data)", "(self, self.data), (other, other.data)"),
        "each factor gets itself",
    ),
    slip(
        "leaves-cleared",
        edit("seen.add(value)", "seen.add(value)\n                value.grad = 0.0"),
        "backward clears the graph first",
    ),
    slip("not-zero", edit("self.grad = 0.0", "self.grad = None"), "None, as for a tensor"),
    slip("sum", edit("(self, 1.0), (other, 1.0)", "(self, 1.0)"), "a sum with one parent"),
    slip("wrong-number", edit("self.data**n,", "self.data * n,"), "* for **"),
    slip(
        "operand-changed",
        edit("result = math.tanh", "result = self.data = math.tanh"),
        "tanh writes to its input",
    ),
    slip("value-for-number", edit("(self, other.data)", "(self, other)"), "no .data in a rule"),
    slip("no-result", CLOSURES.replace("return out", "pass"), "no return"),
    slip("rule-is-none", CLOSURES.replace("= rule", "= rule()"), "calls the rule at once"),
    slip("loops-over-none", edit("reversed(order)", "order.reverse()"), "reverse()"),
    slip("missing-member", CLOSURES.replace("self._backward = lambda: None", ""), "bare leaves"),
    slip("no-init", edit("__init__", "_init_"), "single underscores"),
    slip(
        "unhashable",
        CLOSURES + "    def __eq__(self, other): return self.data == other.data",
        "an __eq__",
    ),
    slip("math-of-value", edit("math.tanh(self.data)", "math.tanh(self)"), "no .data in tanh"),
    slip("reflected-op-loops", CLOSURES.replace("self * other", "other * self"), "__rmul__ again"),
    slip("stops", CLOSURES.replace("** n, (self,))", "** n)"), "a power with no parent"),
    slip("stops", CLOSURES.replace("* other.data, (self, other)", "* other.data"), "nor a product"),
    slip("stops", CLOSURES.replace("+ other.data, (self, other)", "+ other.data"), "nor a sum"),
    slip("upstream-ignored", CLOSURES.replace(".data * out.grad", ".data"), "in a product's rule"),
    slip("upstream-ignored", CLOSURES.replace("+= out.grad", "+= 1"), "in a sum's rule"),
    fine(CLOSURES, "a closure for each op"),
    fine(BY_AGE, "no recursion: the youngest value runs first"),
    fine(FORWARD_MODE, "forward mode"),
]

UPDATE = "parameter.data -= learning_rate * parameter.grad"
CLEAR = "parameter.grad = 0.0"
slip, fine = partial(wrong, "autograd-neuron"), partial(right, "autograd-neuron")
NEURON = [
    slip("not-cleared", edit(CLEAR, "pass"), "never clears"),
    slip("bias-not-cleared", edit(CLEAR, "parameter.grad *= parameter is bias"), "weights only"),
    slip("uphill", edit("data -=", "data +="), "adds the gradient"),
    slip("no-step", edit("parameter.data -=", "parameter -="), "makes a new Value"),
    slip("no-step", edit("loss.backward()", "pass"), "no backward"),
    slip("bias-not-trained", edit("[*weights, bias]", "weights"), "forgets the bias"),
    slip(
        "bias-repeated",
        edit("total = bias", "total = 0", "weight * x", "weight * x + bias"),
        "the bias inside the sum",
    ),
    slip("no-tanh", edit("total.tanh()", "total"), "a linear neuron"),
    slip("mean", edit("** 2", "** 2 * (1 / len(examples))"), "a mean"),
    slip("last-example", edit("loss = loss + ", "loss = "), "= for +="),
    slip("missing-op", edit("total.tanh()", "math.tanh(total)"), "math.tanh"),
    slip("no-step", edit("total.tanh()", "Value(math.tanh(total.data))"), "a new leaf for tanh"),
    slip("weights-not-trained", edit("weight * x", "weight.data * x"), "the weights' data"),
    slip("no-bias", edit("total = bias", "total = 0"), "no bias in the sum"),
    slip(
        "bias-outside",
        edit("total = bias", "total = 0", "total.tanh()", "total.tanh() + bias"),
        "the bias after tanh",
    ),
    slip("no-square", edit(" ** 2", ""), "plain errors"),
    slip(
        "square-of-sum",
        edit(" ** 2", "", "loss.backward()", "loss = loss**2\n        loss.backward()"),
        "squares at the end",
    ),
    slip("no-learning-rate", edit("learning_rate * ", ""), "the whole gradient"),
    slip(
        "loss-after",
        edit(
            "append(loss.data)",
            "append(sum(((sum(w * x for w, x in zip(weights, xs)) + bias).tanh() - y).data ** 2"
            " for xs, y in examples))",
        ),
        "measures again after the step",
    ),
    slip(
        "list-changed",
        edit(
            *("losses = []", "losses = []\n    weights.append(bias)"),
            *("[*weights, bias]", "weights", ", strict=True", ""),
        ),
        "appends the bias to the weights",
    ),
    slip(
        "step-per-example",
        """
        def train_neuron(weights, bias, examples, learning_rate, steps):
            losses = [0.0] * steps
            for step in range(steps):
                for xs, y in examples:
                    loss = ((sum(w * x for w, x in zip(weights, xs)) + bias).tanh() - y) ** 2
                    loss.backward()
                    losses[step] += loss.data
                    for p in [*weights, bias]:
                        p.data, p.grad = p.data - learning_rate * p.grad, 0
            return losses
        """,
        "moves after every example",
    ),
    slip("list-with-value", edit("[*weights, bias]", "weights + bias"), "no brackets"),
    slip("grad-is-none", edit(CLEAR, "parameter.grad = None"), "clears with None"),
    slip("graph-cut", edit("total.tanh()", "total.data.tanh()"), "tanh of the data"),
    slip("type", edit("append(loss.data)", "append(loss)"), "a list of Values"),
    fine(
        """
        def train_neuron(weights, bias, examples, learning_rate, steps):
            def output(inputs):
                return (sum(x * w for x, w in zip(inputs, weights)) + bias).tanh()

            history = []
            while len(history) < steps:
                for p in weights + [bias]:
                    p.grad = 0
                loss = sum((y - output(xs)) ** 2 for xs, y in examples)
                history.append(loss.data)
                loss.backward()
                for p in weights + [bias]:
                    p.data = p.data - p.grad * learning_rate
            return history
        """,
        "sums, and clears first",
    ),
    fine(
        """
        def train_neuron(weights, bias, examples, learning_rate, steps):
            everything, losses = [bias, *weights], [0.0] * steps
            for step in range(steps):
                for inputs, target in examples:
                    total = Value(0.0)
                    for i, x in enumerate([1.0, *inputs]):
                        total += everything[i] * Value(x)
                    error = total.tanh() - Value(target)
                    (error * error).backward()
                    losses[step] += error.data**2
                for p in everything:
                    p.data, p.grad = p.data - learning_rate * p.grad, 0.0
            return losses
        """,
        "one backward for each example",
    ),
    fine(
        """
        def train_neuron(weights, bias, examples, learning_rate, steps):
            if steps == 0:
                return []
            *ws, b = copies = [Value(p.data) for p in [*weights, bias]]
            outputs = [sum(map(lambda w, x: w * x, ws, xs), b).tanh() for xs, _ in examples]
            loss = sum((out - y) ** 2 for out, (_, y) in zip(outputs, examples))
            loss.backward()
            for p, copy in zip([*weights, bias], copies):
                p.data -= learning_rate * copy.grad
            return [loss.data, *train_neuron(weights, bias, examples, learning_rate, steps - 1)]
        """,
        "recursion, with new leaves in each step",
    ),
]

RULE = "(grad / divisor).unsqueeze(-1) * x"
DIVISOR = "torch.where(length == 0, torch.ones_like(length), length)"
UNOPENED = "x = ctx.saved_tensors; length = (x * x).sum(-1) ** 0.5"
slip, fine = partial(wrong, "autograd-length"), partial(right, "autograd-length")
LENGTH = [
    slip("wrong-dim", edit("sum(-1)", "sum()"), "one length for everything"),
    slip("wrong-dim", edit("sum(-1)", "sum(-1, keepdim=True)"), "keeps the dim"),
    slip("wrong-dim", edit("sum(-1)", "sum(0)"), "the first dim"),
    slip("no-root", edit(" ** 0.5", ""), "no root"),
    slip("not-lined-up", edit(RULE, "grad / divisor * x"), "no unsqueeze"),
    slip("not-lined-up", edit(RULE, "grad * x / divisor.unsqueeze(-1)"), "only the divisor"),
    slip("not-divided", edit("(grad / divisor)", "grad"), "the rule of half a square"),
    slip("divided-by-square", edit("/ divisor", "/ divisor**2"), "the sum of the squares"),
    slip("zero-vector", edit(DIVISOR, "length"), "no case for zeros"),
    slip("zero-vector", edit("grad / divisor", "grad / length * (length > 0)"), "masks too late"),
    slip("epsilon", edit(DIVISOR, "length + 1e-12"), "a small number for safety"),
    slip("epsilon", edit(DIVISOR, "length.clamp(min=1e-8)"), "a lower bound"),
    slip("tensor-as-condition", edit(DIVISOR, "1 if length == 0 else length"), "an if"),
    slip("upstream-ignored", edit("grad / divisor", "1 / divisor"), "no upstream gradient"),
    slip("factor", edit(") * x", ") * 2 * x"), "the 2 of the square stays"),
    slip(
        "not-unpacked",
        edit("(x, length)", "(x)", "x, length = ctx.saved_tensors", UNOPENED),
        "the tuple for its tensor",
    ),
    slip("saved-count", edit("(x, length)", "(x); ctx.save_for_backward(length)"), "saves twice"),
    slip("written-as-op", edit("(x, length)", "(x); ctx.save_result()"), "saves as Exp does"),
    slip("square-of-sum", edit("(x * x).sum(-1)", "(x.sum(-1) ** 2)"), "sums first"),
    slip("no-input", edit(RULE, "grad / divisor"), "no x in the rule"),
    slip("fixed-dim", edit("unsqueeze(-1)", "unsqueeze(1)"), "always a matrix"),
    slip("not-static", edit("@staticmethod\n", "\n"), "plain methods"),
    slip("cpu-tensor", edit("ones_like(length)", "ones(length.shape, dtype=x.dtype)"), "CPU ones"),
    slip(
        "saved-without-graph",
        edit("(x, length)", "(x, length.clone())"),
        "saves a tensor that is not the result",
    ),
    fine(
        """
        class Length(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(x)
                return x.pow(2).sum(dim=x.ndim - 1).sqrt()

            @staticmethod
            def backward(ctx, grad):
                (x,) = ctx.saved_tensors
                squares = (x**2).sum(-1, keepdim=True)
                return x * grad.reshape(squares.shape) * (squares + (squares == 0)) ** -0.5
        """,
        "computes the lengths again",
    ),
    slip(
        "zero-entry",
        edit(RULE, "torch.where(x == 0, 0 * x, x / length[..., None]) * grad[..., None]"),
        "a mask of the entries",
    ),
    fine(
        edit(RULE, "torch.where(length[..., None] == 0, 0, x * (grad / length)[..., None])"),
        "chooses after it divides",
    ),
    fine(
        """
        from autograd_lib.autograd import Function

        class Length(Function):
            @staticmethod
            def forward(x):
                return x.norm(dim=-1)

            @staticmethod
            def setup_context(ctx, inputs, output):
                ctx.save_for_backward(output, *inputs)

            @staticmethod
            def backward(ctx, grad):
                length, x = ctx.saved_tensors
                return (x / length.masked_fill(length == 0, 1).unsqueeze(-1) * grad.unsqueeze(-1),)
        """,
        "with setup_context",
    ),
]

ADD, SIZE = "divisors = divisors + 1", "(weights * weights).sum()"
slip, fine = partial(wrong, "autograd-repair"), partial(right, "autograd-repair")
REPAIR = [
    slip("saved-tensor-changed", edit(ADD, "divisors += 1", SIZE, f"{SIZE}.item()"), "unmended"),
    slip("saved-tensor-changed", edit(ADD, "divisors.add_(1)"), "add_ for +="),
    slip(
        "saved-tensor-changed",
        edit(ADD, "divisors += 1", "errors -= targets", "errors = errors - targets"),
        "mends the harmless line",
    ),
    slip(
        "saved-tensor-changed",
        edit(ADD, "with torch.no_grad():\n        divisors += 1"),
        "no_grad round the change",
    ),
    slip("change-hidden", edit(ADD, "divisors.data += 1"), "hides the change in .data"),
    slip("errors-cut", edit(ADD, "divisors = divisors.detach() + 1"), "detaches"),
    slip("other-loss", edit(ADD, "pass"), "deletes the line"),
    slip("other-loss", edit(" + penalty * size", ""), "deletes the penalty"),
    slip("penalty-cut", edit(SIZE, f"{SIZE}.item()"), "only the error is mended"),
    slip("penalty-cut", edit(SIZE, f"float({SIZE})"), "float for item"),
    slip(
        "penalty-cut",
        edit(SIZE, f"weights.new_tensor({SIZE}.item()).requires_grad_()"),
        "a new leaf from the number",
    ),
    slip("not-a-tensor", edit(".sum() + penalty * size", ".sum().item()"), "item on the result"),
    fine(edit(ADD, "divisors = divisors.clone()\n    divisors += 1"), "changes a copy"),
    fine(
        """
        def penalized_loss(weights, inputs, targets, penalty):
            outputs = 1 / (1 + (-(inputs @ weights)).exp())
            return ((outputs - targets) ** 2).sum() + penalty * (weights**2).sum()
        """,
        "written again from the formula",
    ),
    fine(
        """
        def penalized_loss(weights, inputs, targets, penalty):
            errors = (inputs * weights).sum(1).sigmoid() - targets
            loss = errors @ errors
            loss += penalty * weights.dot(weights)
            return loss
        """,
        "with sigmoid and dot",
    ),
]

STEP, FORGET = "parameter -= learning_rate * parameter.grad", "parameter.grad = None"
RELU = "outputs * (outputs > 0)"
slip, fine = partial(wrong, "autograd-network"), partial(right, "autograd-network")
NETWORK = [
    slip("relu-at-the-end", edit("return outputs", "return outputs.clamp(min=0)"), "every layer"),
    slip("relu-on-inputs", edit("number > 0", "True"), "before every layer"),
    slip("no-relu", edit(RELU, "outputs"), "a linear network"),
    slip("no-bias", edit("weight + bias", "weight + 0 * bias"), "no bias"),
    slip("not-divided", edit(" / len(inputs)", ""), "a sum"),
    slip("mean-of-all", edit(".sum() / len(inputs)", ".mean()"), "mean()"),
    slip("uphill", edit("parameter -=", "parameter +="), "adds the gradient"),
    slip("no-step", edit("parameter -=", "parameter = parameter -"), "a new tensor"),
    slip("bias-not-trained", edit("in layer:", "in layer[:1]:"), "weights only"),
    slip("not-cleared", edit(FORGET, "pass"), "never clears"),
    slip("bias-not-cleared", edit(f"    {FORGET}", "layer[0].grad = None"), "clears the weights"),
    slip("update-recorded", edit("with torch.no_grad():", "if True:"), "no no_grad"),
    slip("graph-cut", edit("/ len(inputs)", ".item() / len(inputs)"), "item before backward"),
    slip("no-gradient", edit("loss.backward()", "pass"), "no backward"),
    slip("mask-for-relu", edit(RELU, "(outputs > 0).to(outputs.dtype)"), "the mask alone"),
    slip("mask-as-input", edit(RELU, "outputs * outputs > 0"), "no parentheses"),
    slip("mask-as-input", edit(RELU, "(outputs > 0).float()"), "the mask in float32"),
    slip("layers-misfit", edit(RELU, "outputs[outputs > 0]"), "picks the positive entries"),
    slip("layers-misfit", edit("= outputs @", "= inputs @"), "every layer reads the inputs"),
    slip("divided-by-columns", edit("len(inputs)", "targets.shape[1]"), "the other dim"),
    slip("no-square", edit("errors**2", "errors"), "plain errors"),
    slip("square-of-sum", edit("(errors**2).sum()", "errors.sum() ** 2"), "squares at the end"),
    slip("no-learning-rate", edit("learning_rate * ", ""), "the whole gradient"),
    slip(
        "loss-after",
        edit("loss.item()", "((network(layers, inputs) - targets) ** 2).sum(1).mean().item()"),
        "measures again after the step",
    ),
    slip("last-layer-only", edit("layer in layers:", "layer in layers[-1:]:"), "one layer moves"),
    slip("loss-not-summed", edit(".sum()", ""), "no sum"),
    slip("grad-is-a-number", edit(FORGET, "parameter.grad = 0"), "clears as for a Value"),
    slip(
        "nothing-to-clear",
        edit("loss.backward()", "layers[0][0].grad.zero_(); loss.backward()"),
        "zero_ before the first pass",
    ),
    slip("not-called", edit("no_grad()", "no_grad"), "no_grad with no ()"),
    slip("type", edit("loss.item()", "loss"), "returns the tensor"),
    fine(
        """
        def network(layers, inputs):
            for w, b in layers[:-1]:
                inputs = (inputs.mm(w) + b).clamp(min=0)
            w, b = layers[-1]
            return inputs.mm(w) + b

        def train_step(layers, inputs, targets, learning_rate):
            everything = [p for pair in layers for p in pair]
            for p in everything:
                p.grad = None
            loss = (targets - network(layers, inputs)).pow(2).sum(1).mean()
            loss.backward()
            for p in everything:
                p.data -= learning_rate * p.grad
            return float(loss)
        """,
        "clears first, and writes to .data",
    ),
    fine(
        """
        def network(layers, inputs):
            (w, b), *rest = layers
            hidden = inputs @ w + b
            return network(rest, hidden * (hidden > 0)) if rest else hidden

        def train_step(layers, inputs, targets, learning_rate):
            errors = network(layers, inputs) - targets
            loss = (errors * errors).sum() / inputs.shape[0]
            leaves = sum(layers, ())
            for leaf, grad in zip(leaves, torch.autograd.grad(loss, leaves)):
                leaf.detach().sub_(grad * learning_rate)
            return loss.item()
        """,
        "recursion, and autograd.grad",
    ),
    fine(
        edit(FORGET, "parameter.grad.zero_()", RELU, "torch.where(outputs < 0, 0, outputs)"),
        "zeros for None",
    ),
]

ANSWERS = VALUE + NEURON + LENGTH + REPAIR + NETWORK
