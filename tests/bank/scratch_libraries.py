"""Three whole right libraries for the project that starts from an empty file, by stage."""

CLOSURES = {
    "scratch-tensor": """
        def unbroadcast(grad, shape):
            for _ in range(np.ndim(grad) - len(shape)):
                grad = grad.sum(0)
            for axis, size in enumerate(shape):
                if size == 1:
                    grad = grad.sum(axis, keepdims=True)
            return grad

        class Tensor:
            def __init__(self, data, children=()):
                self.data = np.array(data, dtype=float)
                self.grad = np.zeros_like(self.data)
                self._prev = set(children)
                self._backward = lambda: None

            def __add__(self, other):
                other = other if isinstance(other, Tensor) else Tensor(other)
                out = Tensor(self.data + other.data, (self, other))
                def _backward():
                    self.grad += unbroadcast(out.grad, self.data.shape)
                    other.grad += unbroadcast(out.grad, other.data.shape)
                out._backward = _backward
                return out

            def __mul__(self, other):
                other = other if isinstance(other, Tensor) else Tensor(other)
                out = Tensor(self.data * other.data, (self, other))
                def _backward():
                    self.grad += unbroadcast(out.grad * other.data, self.data.shape)
                    other.grad += unbroadcast(out.grad * self.data, other.data.shape)
                out._backward = _backward
                return out

            def __neg__(self): return self * -1
            def __sub__(self, other): return self + (-other)
            def __radd__(self, other): return self + other
            def __rmul__(self, other): return self * other
            def __rsub__(self, other): return other + (-self)

            def backward(self, upstream=None):
                topo, visited = [], set()
                def build(v):
                    if v not in visited:
                        visited.add(v)
                        for child in v._prev:
                            build(child)
                        topo.append(v)
                build(self)
                self.grad = np.ones_like(self.data) if upstream is None else upstream
                for v in reversed(topo):
                    v._backward()
        """,
    "scratch-elementwise": """
        def unary(x, value, slope):
            out = Tensor(value, (x,))
            def _backward():
                x.grad += slope * out.grad
            out._backward = _backward
            return out

        def exp(x): return unary(x, np.exp(x.data), np.exp(x.data))
        def log(x): return unary(x, np.log(x.data), 1 / x.data)
        def tanh(x): return unary(x, np.tanh(x.data), 1 - np.tanh(x.data) ** 2)
        def relu(x): return unary(x, x.data * (x.data > 0), x.data > 0)
        def divide(a, b): return a * unary(b, 1 / b.data, -b.data ** -2)
        """,
    "scratch-shapes": """
        def matmul(a, b):
            out = Tensor(a.data.dot(b.data), (a, b))
            def _backward():
                a.grad += out.grad.dot(b.data.T)
                b.grad += a.data.T.dot(out.grad)
            out._backward = _backward
            return out

        def reduce_sum(x, axis=None, keepdims=False):
            out = Tensor(x.data.sum(axis=axis, keepdims=keepdims), (x,))
            def _backward():
                x.grad += out.grad if keepdims or axis is None else np.expand_dims(out.grad, axis)
            out._backward = _backward
            return out

        def reshape(x, shape):
            out = Tensor(x.data.reshape(shape), (x,))
            def _backward():
                x.grad += out.grad.reshape(x.data.shape)
            out._backward = _backward
            return out

        def index(x, key):
            out = Tensor(x.data[key], (x,))
            out._backward = lambda: np.add.at(x.grad, key, out.grad)
            return out
        """,
    "scratch-layers": """
        class Module:
            def __call__(self, *args, **kwargs):
                return self.forward(*args, **kwargs)

            def forward(self, *args):
                raise NotImplementedError

            def parameters(self):
                found, todo = {}, [self]
                while todo:
                    item = todo.pop()
                    if isinstance(item, Tensor):
                        found[id(item)] = item
                    elif isinstance(item, Module):
                        todo.extend(item.__dict__.values())
                    elif isinstance(item, (list, tuple)):
                        todo.extend(item)
                return list(found.values())

        class Linear(Module):
            def __init__(self, n_in, n_out, rng):
                self.weight = Tensor(rng.normal(0, math.sqrt(2 / n_in), (n_in, n_out)))
                self.bias = Tensor([0] * n_out)

            def forward(self, x):
                return self.bias + matmul(x, self.weight)
        """,
    "scratch-loss": """
        def cross_entropy(logits, labels):
            n = len(labels)
            z = logits.data - logits.data.max(1, keepdims=True)
            log_p = z - np.log(np.exp(z).sum(1, keepdims=True))
            out = Tensor(-log_p[range(n), labels].mean(), (logits,))
            def _backward():
                slope = np.exp(log_p)
                slope[range(n), labels] -= 1
                logits.grad += out.grad * slope / n
            out._backward = _backward
            return out
        """,
    "scratch-adam": """
        class Adam:
            def __init__(self, parameters, lr=1e-3, betas=(0.9, 0.999), eps=1e-8):
                self.slots = [(p, 0 * p.data, 0 * p.data) for p in parameters]
                self.lr, (self.b1, self.b2), self.eps, self.t = lr, betas, eps, 0

            def zero_grad(self):
                for p, _, _ in self.slots:
                    p.grad = np.zeros(p.data.shape)

            def step(self):
                self.t += 1
                for p, m, v in self.slots:
                    g = 0 if p.grad is None else p.grad
                    m += (1 - self.b1) * (g - m)
                    v += (1 - self.b2) * (g * g - v)
                    root = np.sqrt(v / (1 - self.b2 ** self.t))
                    p.data -= self.lr / (1 - self.b1 ** self.t) * m / (root + self.eps)
        """,
    "scratch-loader": """
        class Loader:
            def __init__(self, inputs, labels, batch_size, rng=None):
                self.x, self.y, self.size, self.rng = inputs, labels, batch_size, rng

            def __len__(self):
                return math.ceil(len(self.y) / self.size)

            def __iter__(self):
                order = list(range(len(self.y)))
                if self.rng:
                    self.rng.shuffle(order)
                x, y = self.x[order], self.y[order]
                for i in range(len(self)):
                    part = slice(i * self.size, (i + 1) * self.size)
                    yield x[part], y[part]
        """,
    "scratch-training": """
        def fit(model, loader, optimizer, epochs):
            means = []
            for epoch in range(epochs):
                losses, sizes = [], []
                for x, y in loader:
                    optimizer.zero_grad()
                    loss = cross_entropy(model(Tensor(x)), y)
                    loss.backward()
                    optimizer.step()
                    losses.append(loss.data)
                    sizes.append(len(x))
                means.append(np.average(losses, weights=sizes))
            return means

        class MLP(Module):
            def __init__(self, sizes, rng):
                super().__init__()
                self.layers = [Linear(a, b, rng) for a, b in zip(sizes, sizes[1:])]

            def forward(self, x):
                for layer in self.layers[:-1]:
                    x = relu(layer(x))
                return self.layers[-1](x)

        def train_digits(images, labels, rng):
            model = MLP([64, 64, 32, 10], rng)
            fit(model, Loader(images, labels, 64, rng), Adam(model.parameters(), 0.005), 20)
            return model
        """,
}

NODES = {
    "scratch-tensor": """
        from collections import Counter

        class Function:
            @classmethod
            def apply(cls, *inputs, **options):
                node = cls()
                node.inputs = [x if isinstance(x, Tensor) else Tensor(x) for x in inputs]
                node.__dict__.update(options)
                result = Tensor(node.forward(*(x.data for x in node.inputs)))
                result.node = node
                return result

        class Add(Function):
            def forward(self, a, b): return a + b
            def backward(self, grad, a, b): return grad, grad

        class Sub(Function):
            def forward(self, a, b): return a - b
            def backward(self, grad, a, b): return grad, -grad

        class Mul(Function):
            def forward(self, a, b): return a * b
            def backward(self, grad, a, b): return grad * b, grad * a

        def shrink(grad, shape):
            padded = (1,) * (np.ndim(grad) - len(shape)) + shape
            axes = tuple(i for i, n in enumerate(padded) if n == 1)
            return np.sum(grad, axes).reshape(shape)

        class Tensor:
            __slots__ = ("data", "grad", "node")

            def __init__(self, data):
                self.data, self.grad, self.node = np.array(data, np.float64), None, None

            def __add__(self, other): return Add.apply(self, other)
            def __radd__(self, other): return Add.apply(other, self)
            def __sub__(self, other): return Sub.apply(self, other)
            def __rsub__(self, other): return Sub.apply(other, self)
            def __mul__(self, other): return Mul.apply(self, other)
            def __rmul__(self, other): return Mul.apply(other, self)
            def __neg__(self): return Sub.apply(0, self)
            def __matmul__(self, other): return matmul(self, other)

            def backward(self, upstream=None):
                waiting, stack = Counter(), [self]
                while stack:
                    node = stack.pop().node
                    for x in node.inputs if node else ():
                        waiting[x] += 1
                        if waiting[x] == 1:
                            stack.append(x)
                grads = {self: np.ones(self.data.shape) if upstream is None else upstream}
                ready = [self]
                while ready:
                    t = ready.pop()
                    if t.node is None:
                        t.grad = grads[t] + (0 if t.grad is None else t.grad)
                        continue
                    inputs = t.node.inputs
                    for x, g in zip(inputs, t.node.backward(grads[t], *(x.data for x in inputs))):
                        grads[x] = grads.get(x, 0) + shrink(g, x.data.shape)
                        waiting[x] -= 1
                        if not waiting[x]:
                            ready.append(x)
        """,
    "scratch-elementwise": """
        class Map(Function):
            def forward(self, x): return self.f(x)
            def backward(self, grad, x): return [grad * self.slope(x)]

        class Div(Function):
            def forward(self, a, b): return a / b
            def backward(self, grad, a, b): return grad / b, -grad * a / b ** 2

        def exp(x): return Map.apply(x, f=np.exp, slope=np.exp)
        def log(x): return Map.apply(x, f=np.log, slope=np.reciprocal)
        def tanh(x): return Map.apply(x, f=np.tanh, slope=lambda x: 1 - np.tanh(x) ** 2)
        def relu(x): return Map.apply(x, f=lambda x: x.clip(0), slope=lambda x: x >= 0)
        divide = Div.apply
        """,
    "scratch-shapes": """
        class MatMul(Function):
            def forward(self, a, b): return a @ b
            def backward(self, grad, a, b): return grad @ b.T, a.T @ grad

        class Sum(Function):
            def forward(self, x): return x.sum(self.axis, keepdims=self.keepdims)
            def backward(self, grad, x):
                if self.axis is not None and not self.keepdims:
                    grad = np.expand_dims(grad, self.axis)
                return [grad * np.ones_like(x)]

        class Index(Function):
            def forward(self, x): return x[self.key]
            def backward(self, grad, x):
                places = np.arange(x.size).reshape(x.shape)[self.key]
                return [np.bincount(np.ravel(places), np.ravel(grad), x.size).reshape(x.shape)]

        class Reshape(Function):
            def forward(self, x): return x.reshape(self.shape)
            def backward(self, grad, x): return [grad.reshape(x.shape)]

        def matmul(a, b): return MatMul.apply(a, b)
        def reshape(x, shape): return Reshape.apply(x, shape=shape)
        def index(x, key): return Index.apply(x, key=key)
        def reduce_sum(x, axis=None, keepdims=False):
            return Sum.apply(x, axis=axis, keepdims=keepdims)
        """,
    "scratch-layers": """
        class Module:
            def __init__(self):
                object.__setattr__(self, "_held", {})

            def __setattr__(self, name, value):
                self._held[name] = value
                object.__setattr__(self, name, value)

            def __call__(self, *args):
                return self.forward(*args)

            def parameters(self):
                found = []
                for tensor in walk(list(self._held.values())):
                    if not any(tensor is other for other in found):
                        found.append(tensor)
                return found

        def walk(item):
            if isinstance(item, Tensor):
                yield item
            elif isinstance(item, Module):
                yield from item.parameters()
            elif isinstance(item, list):
                for each in item:
                    yield from walk(each)

        class Linear(Module):
            def __init__(self, n_in, n_out, rng):
                super().__init__()
                bound = (6 / n_in) ** 0.5
                self.weight = Tensor(rng.uniform(-bound, bound, (n_in, n_out)))
                self.bias = Tensor(np.zeros(n_out))

            def forward(self, x):
                return matmul(x, self.weight) + self.bias
        """,
    "scratch-loss": """
        def cross_entropy(logits, labels):
            n, classes = logits.data.shape
            z = logits - Tensor(np.max(logits.data, axis=-1)[:, None])
            log_p = z - log(reduce_sum(exp(z), axis=-1, keepdims=True))
            return divide(-reduce_sum(log_p * Tensor(np.eye(classes)[labels])), Tensor(n))
        """,
    "scratch-adam": """
        class Adam:
            def __init__(self, parameters, lr=0.001, betas=(0.9, 0.999), eps=1e-8):
                self.state = {p: (0, 0, 0) for p in parameters}
                self.settings = lr, *betas, eps

            def zero_grad(self):
                for p in self.state:
                    p.grad = None

            def step(self):
                lr, b1, b2, eps = self.settings
                for p, (t, m, v) in self.state.items():
                    if p.grad is not None:
                        t, m, v = t + 1, b1 * m + (1 - b1) * p.grad, b2 * v + (1 - b2) * p.grad**2
                        self.state[p] = t, m, v
                        p.data -= lr * (m / (1 - b1**t)) / ((v / (1 - b2**t)) ** 0.5 + eps)
        """,
    "scratch-loader": """
        class Loader:
            def __init__(self, inputs, labels, batch_size, rng=None):
                self.inputs, self.labels, self.size, self.rng = inputs, labels, batch_size, rng

            def __len__(self):
                return -(-len(self.labels) // self.size)

            def __iter__(self):
                n = len(self.labels)
                self.left = np.arange(n) if self.rng is None else np.argsort(self.rng.random(n))
                return self

            def __next__(self):
                if not len(self.left):
                    raise StopIteration
                now, self.left = self.left[: self.size], self.left[self.size :]
                return self.inputs[now], self.labels[now]
        """,
    "scratch-training": """
        def one_step(model, optimizer, x, y):
            loss = cross_entropy(model(Tensor(x)), y)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            return [loss.data.item()] * len(y)

        def fit(model, loader, optimizer, epochs):
            def epoch():
                losses = sum((one_step(model, optimizer, x, y) for x, y in loader), [])
                return sum(losses) / len(losses)
            return [epoch() for _ in range(epochs)]

        class Net(Module):
            def __init__(self, rng):
                super().__init__()
                self.first, self.second = Linear(64, 48, rng), Linear(48, 10, rng)

            def forward(self, x):
                return self.second(tanh(self.first(x)))

        def train_digits(images, labels, rng):
            net = Net(rng)
            fit(net, Loader(images, labels, 50, rng), Adam(net.parameters(), lr=0.01), 20)
            return net
        """,
}

TAPE = {
    "scratch-tensor": """
        TAPE = []

        def record(value, inputs, rule):
            out = Tensor(value)
            TAPE.append((out, inputs, rule))
            return out

        def lift(x):
            return x if type(x) is Tensor else Tensor(x)

        class Tensor:
            def __init__(self, data):
                self.data = np.asarray(data).astype("float64")
                self.grad = None

            def __add__(a, b):
                b = lift(b)
                return record(a.data + b.data, [a, b], lambda g: [g, g])

            def __mul__(a, b):
                b = lift(b)
                return record(a.data * b.data, [a, b], lambda g: [g * b.data, g * a.data])

            def __neg__(a): return record(-a.data, [a], lambda g: [-g])
            def __sub__(a, b): return a + -lift(b)
            def __rsub__(a, b): return lift(b) - a
            __radd__, __rmul__ = __add__, __mul__

            def backward(self, upstream=None):
                self.grad = np.ones_like(self.data) if upstream is None else upstream.copy()
                while TAPE:
                    out, inputs, rule = TAPE.pop()
                    if out.grad is None:
                        continue
                    for x, g in zip(inputs, rule(out.grad)):
                        g = np.sum(g, tuple(range(np.ndim(g) - x.data.ndim)))
                        ones = np.flatnonzero(np.array(x.data.shape) == 1)
                        if x.grad is None:
                            x.grad = np.zeros_like(x.data)
                        x.grad += g.sum(tuple(ones), keepdims=True)
        """,
    "scratch-elementwise": """
        def exp(x):
            return record(np.exp(x.data), [x], lambda g: [g * np.exp(x.data)])

        def log(x):
            return record(np.log(x.data), [x], lambda g: [g / x.data])

        def tanh(x):
            y = np.tanh(x.data)
            return record(y, [x], lambda g: [g - g * y * y])

        def relu(x):
            return x * Tensor(x.data > 0)

        def divide(a, b):
            y = a.data / b.data
            return record(y, [a, b], lambda g: [g / b.data, -g * y / b.data])
        """,
    "scratch-shapes": """
        def matmul(a, b):
            return record(a.data @ b.data, [a, b], lambda g: [g @ b.data.T, a.data.T @ g])

        def reshape(x, shape):
            return record(np.reshape(x.data, shape), [x], lambda g: [g.reshape(x.data.shape)])

        def reduce_sum(x, axis=None, keepdims=False):
            kept = record(x.data.sum(axis, keepdims=True), [x], lambda g: [g + 0 * x.data])
            return kept if keepdims else reshape(kept, x.data.sum(axis).shape)

        def index(x, key):
            def rule(g):
                zeros = np.zeros(x.data.shape)
                np.add.at(zeros, key, g)
                return [zeros]
            return record(x.data[key], [x], rule)
        """,
    "scratch-layers": """
        def gather(thing, found):
            if isinstance(thing, Tensor):
                found.add(thing)
            for each in thing if type(thing) is list else ():
                gather(each, found)
            for each in vars(thing).values() if isinstance(thing, Module) else ():
                gather(each, found)
            return found

        class Module:
            def __call__(self, *xs): return self.forward(*xs)
            def parameters(self): return list(gather(self, set()))

        class Linear(Module):
            def __init__(self, n_in, n_out, rng):
                self.n_in, self.n_out = n_in, n_out
                self.bias = Tensor(np.zeros((n_out,)))
                self.weight = Tensor(rng.normal(size=(n_out, n_in)).T / np.sqrt(n_in / 2))

            def forward(self, x):
                return matmul(x, self.weight) + reshape(self.bias, (1, -1))
        """,
    "scratch-loss": """
        def cross_entropy(logits, labels):
            top = logits.data.max(axis=1)
            totals = reduce_sum(exp(logits - Tensor(top.reshape(-1, 1))), 1)
            right = index(logits, (list(range(len(labels))), labels))
            return (1 / len(labels)) * reduce_sum(log(totals) + Tensor(top) - right)
        """,
    "scratch-adam": """
        class Adam:
            def __init__(self, parameters, lr=0.001, betas=(0.9, 0.999), eps=1e-8):
                self.parameters, self.lr, self.betas, self.eps = list(parameters), lr, betas, eps
                self.powers, self.averages = np.ones(2), {}

            def zero_grad(self):
                for p in self.parameters:
                    if p.grad is not None:
                        p.grad = p.grad * 0

            def step(self):
                self.powers *= self.betas
                for p in (p for p in self.parameters if p.grad is not None):
                    old = self.averages.get(id(p), (0, 0))
                    news = zip(self.betas, old, (p.grad, np.square(p.grad)))
                    self.averages[id(p)] = [b * was + (1 - b) * now for b, was, now in news]
                    m, v = (x / (1 - power) for x, power in zip(self.averages[id(p)], self.powers))
                    p.data = p.data - self.lr * m / (self.eps + np.sqrt(v))
        """,
    "scratch-loader": """
        from dataclasses import dataclass

        @dataclass
        class Loader:
            inputs: np.ndarray
            labels: np.ndarray
            batch_size: int
            rng: object = None

            def __len__(self):
                return (len(self.inputs) + self.batch_size - 1) // self.batch_size

            def __iter__(self):
                n = len(self.inputs)
                order = self.rng.choice(n, n, replace=False) if self.rng else np.arange(n)
                parts = np.split(order, range(self.batch_size, n, self.batch_size))
                return iter([(self.inputs[part], self.labels[part]) for part in parts])
        """,
    "scratch-training": """
        def fit(model, loader, optimizer, epochs):
            sums = np.zeros((epochs, 2))
            for row in sums:
                for x, y in loader:
                    optimizer.zero_grad()
                    loss = cross_entropy(model.forward(Tensor(x)), y)
                    loss.backward()
                    optimizer.step()
                    row += len(y) * loss.data, len(y)
            return (sums[:, 0] / sums[:, 1]).tolist()

        def train_digits(images, labels, rng):
            model = Module()
            model.layers = first, second = [Linear(64, 100, rng), Linear(100, 10, rng)]
            model.forward = lambda x: second(relu(first(x - 0.3)))
            for lr in (0.01, 0.002):
                fit(model, Loader(images, labels, 128, rng), Adam(model.parameters(), lr), 12)
            return model
        """,
}

LIBRARIES = {"closures": CLOSURES, "node objects": NODES, "a tape": TAPE}
