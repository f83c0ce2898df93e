"""A whole library in NumPy alone, in the stages of the project that starts from an empty file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np


class Tensor:
    """An array that remembers how it was computed."""

    ### BEGIN SOLUTION
    def __init__(self, data: Any, *links: tuple[Tensor, Callable[[np.ndarray], Any]]) -> None:
        self.data = np.asarray(data, dtype=np.float64)
        self.grad: Any = None
        self.links = links  # Each input of the op, with the rule that gives its gradient.

    def __add__(self, other: Tensor | float) -> Tensor:
        other = other if isinstance(other, Tensor) else Tensor(other)
        return Tensor(self.data + other.data, (self, lambda grad: grad), (other, lambda grad: grad))

    def __mul__(self, other: Tensor | float) -> Tensor:
        other = other if isinstance(other, Tensor) else Tensor(other)
        a, b = self.data, other.data
        return Tensor(a * b, (self, lambda grad: grad * b), (other, lambda grad: grad * a))

    def __neg__(self) -> Tensor:
        return self * -1

    def __sub__(self, other: Tensor | float) -> Tensor:
        return self + -other

    def __rsub__(self, other: float) -> Tensor:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__

    def backward(self, upstream: np.ndarray | None = None) -> None:
        order: list[Tensor] = []
        seen = set()

        def visit(tensor: Tensor) -> None:
            if tensor not in seen:
                seen.add(tensor)
                for parent, _ in tensor.links:
                    visit(parent)
                order.append(tensor)

        visit(self)
        self.receive(np.ones_like(self.data) if upstream is None else upstream)
        for tensor in reversed(order):
            for parent, rule in tensor.links:
                parent.receive(rule(tensor.grad))

    def receive(self, grad: np.ndarray) -> None:
        # Broadcasting is undone here, so that no op has to do it.
        while grad.ndim > self.data.ndim:
            grad = grad.sum(axis=0)
        stretched = tuple(axis for axis, size in enumerate(self.data.shape) if size == 1)
        grad = grad.sum(axis=stretched, keepdims=True)
        self.grad = grad if self.grad is None else self.grad + grad
        ### END SOLUTION


def exp(x: Tensor) -> Tensor:
    ### BEGIN SOLUTION
    y = np.exp(x.data)
    return Tensor(y, (x, lambda grad: grad * y))
    ### END SOLUTION


def log(x: Tensor) -> Tensor:
    ### BEGIN SOLUTION
    return Tensor(np.log(x.data), (x, lambda grad: grad / x.data))
    ### END SOLUTION


def tanh(x: Tensor) -> Tensor:
    ### BEGIN SOLUTION
    y = np.tanh(x.data)
    return Tensor(y, (x, lambda grad: grad * (1 - y**2)))
    ### END SOLUTION


def relu(x: Tensor) -> Tensor:
    ### BEGIN SOLUTION
    return Tensor(np.maximum(x.data, 0), (x, lambda grad: grad * (x.data > 0)))
    ### END SOLUTION


def divide(a: Tensor, b: Tensor) -> Tensor:
    ### BEGIN SOLUTION
    y = a.data / b.data
    return Tensor(y, (a, lambda grad: grad / b.data), (b, lambda grad: -grad * y / b.data))
    ### END SOLUTION


def matmul(a: Tensor, b: Tensor) -> Tensor:
    ### BEGIN SOLUTION
    left, right = a.data, b.data
    return Tensor(left @ right, (a, lambda grad: grad @ right.T), (b, lambda grad: left.T @ grad))
    ### END SOLUTION


def reduce_sum(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    ### BEGIN SOLUTION
    kept = x.data.sum(axis, keepdims=True)

    def spread(grad: np.ndarray) -> np.ndarray:
        return np.broadcast_to(grad.reshape(kept.shape), x.data.shape)

    return Tensor(kept if keepdims else kept.squeeze(axis), (x, spread))
    ### END SOLUTION


def reshape(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    ### BEGIN SOLUTION
    return Tensor(x.data.reshape(shape), (x, lambda grad: grad.reshape(x.data.shape)))
    ### END SOLUTION


def index(x: Tensor, key: Any) -> Tensor:
    ### BEGIN SOLUTION
    def put_back(grad: np.ndarray) -> np.ndarray:
        total = np.zeros_like(x.data)
        np.add.at(total, key, grad)
        return total

    return Tensor(x.data[key], (x, put_back))
    ### END SOLUTION


class Module:
    """A part of a network, which can find its own parameters."""

    ### BEGIN SOLUTION
    forward: Callable[..., Tensor]

    def __call__(self, *inputs: Tensor) -> Tensor:
        return self.forward(*inputs)

    def parameters(self) -> list[Tensor]:
        def inside(value: object) -> list[Tensor]:
            if isinstance(value, Module):
                return value.parameters()
            if isinstance(value, list):
                return [tensor for item in value for tensor in inside(item)]
            return [value] if isinstance(value, Tensor) else []

        return list(dict.fromkeys(inside(list(vars(self).values()))))
        ### END SOLUTION


class Linear(Module):
    """`Linear(n_in, n_out, rng)` multiplies by a matrix, and adds a bias."""

    ### BEGIN SOLUTION
    def __init__(self, n_in: int, n_out: int, rng: np.random.Generator) -> None:
        self.weight = Tensor(rng.standard_normal((n_in, n_out)) * np.sqrt(2 / n_in))
        self.bias = Tensor(np.zeros(n_out))

    def forward(self, x: Tensor) -> Tensor:
        return matmul(x, self.weight) + self.bias
        ### END SOLUTION


def cross_entropy(logits: Tensor, labels: np.ndarray) -> Tensor:
    """The mean over the rows of minus the log of the probability of the right class."""
    ### BEGIN SOLUTION
    # The loss is the same for any shift of a row, so the shift needs no gradient.
    shifted = logits - Tensor(logits.data.max(axis=1, keepdims=True))
    log_totals = log(reduce_sum(exp(shifted), axis=1))
    chosen = index(shifted, (np.arange(len(labels)), labels))
    return reduce_sum(log_totals - chosen) * (1 / len(labels))
    ### END SOLUTION


class Adam:
    """`Adam(parameters, lr=0.001, betas=(0.9, 0.999), eps=1e-8)`, with `step` and `zero_grad`."""

    ### BEGIN SOLUTION
    def __init__(
        self,
        parameters: Sequence[Tensor],
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        self.parameters, self.lr, self.betas, self.eps = parameters, lr, betas, eps
        self.m = [np.zeros_like(each.data) for each in parameters]
        self.v = [np.zeros_like(each.data) for each in parameters]
        self.t = 0

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    def step(self) -> None:
        self.t += 1
        beta1, beta2 = self.betas
        for i, parameter in enumerate(self.parameters):
            if parameter.grad is None:
                continue
            self.m[i] = beta1 * self.m[i] + (1 - beta1) * parameter.grad
            self.v[i] = beta2 * self.v[i] + (1 - beta2) * parameter.grad**2
            m_hat = self.m[i] / (1 - beta1**self.t)
            v_hat = self.v[i] / (1 - beta2**self.t)
            parameter.data = parameter.data - self.lr * m_hat / (np.sqrt(v_hat) + self.eps)
        ### END SOLUTION


class Loader:
    """`Loader(inputs, labels, batch_size, rng=None)` gives the examples in batches."""

    ### BEGIN SOLUTION
    def __init__(
        self,
        inputs: np.ndarray,
        labels: np.ndarray,
        batch_size: int,
        rng: np.random.Generator | None = None,
    ) -> None:
        self.inputs, self.labels, self.batch_size, self.rng = inputs, labels, batch_size, rng

    def __len__(self) -> int:
        return len(range(0, len(self.inputs), self.batch_size))

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        count = len(self.inputs)
        order = np.arange(count) if self.rng is None else self.rng.permutation(count)
        for start in range(0, count, self.batch_size):
            chosen = order[start : start + self.batch_size]
            yield self.inputs[chosen], self.labels[chosen]
        ### END SOLUTION


def fit(model: Module, loader: Loader, optimizer: Adam, epochs: int) -> list[float]:
    """Train a classifier, and return the mean loss of each epoch."""
    ### BEGIN SOLUTION
    history = []
    for _ in range(epochs):
        total, count = 0.0, 0
        for inputs, labels in loader:
            loss = cross_entropy(model(Tensor(inputs)), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += float(loss.data) * len(labels)
            count += len(labels)
        history.append(total / count)
    return history
    ### END SOLUTION


def train_digits(images: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Module:
    """Make a network, train it on these digits, and return it."""

    ### BEGIN SOLUTION
    class Network(Module):
        def __init__(self) -> None:
            self.hidden = Linear(64, 64, rng)
            self.output = Linear(64, 10, rng)

        def forward(self, x: Tensor) -> Tensor:
            return self.output(relu(self.hidden(x)))

    model = Network()
    fit(model, Loader(images, labels, 64, rng), Adam(model.parameters(), lr=0.01), epochs=20)
    return model
    ### END SOLUTION
