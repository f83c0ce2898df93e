"""The programs of lesson 2."""

from __future__ import annotations

import math
from typing import Any

import autograd_lib as torch
from autograd_lib import Tensor


class Value:
    """A number that remembers how it was computed, so that `backward` can find its gradients."""

    ### BEGIN SOLUTION
    def __init__(self, data: float, *parents: tuple[Value, float]) -> None:
        self.data = data
        self.grad = 0.0
        self.parents = parents  # Each input, with its local derivative.

    def __add__(self, other: Value | float) -> Value:
        other = other if isinstance(other, Value) else Value(other)
        return Value(self.data + other.data, (self, 1.0), (other, 1.0))

    def __mul__(self, other: Value | float) -> Value:
        other = other if isinstance(other, Value) else Value(other)
        return Value(self.data * other.data, (self, other.data), (other, self.data))

    def __sub__(self, other: Value | float) -> Value:
        return self + other * -1

    def __rsub__(self, other: float) -> Value:
        return self * -1 + other

    def __pow__(self, n: float) -> Value:
        return Value(self.data**n, (self, n * self.data ** (n - 1)))

    def tanh(self) -> Value:
        result = math.tanh(self.data)
        return Value(result, (self, 1 - result**2))

    def backward(self) -> None:
        order: list[Value] = []
        seen: set[Value] = set()

        def visit(value: Value) -> None:
            if value not in seen:
                seen.add(value)
                for parent, _ in value.parents:
                    visit(parent)
                order.append(value)

        visit(self)
        self.grad = 1.0
        for value in reversed(order):
            for parent, slope in value.parents:
                parent.grad += value.grad * slope

    __radd__ = __add__
    __rmul__ = __mul__
    ### END SOLUTION


def train_neuron(
    weights: list[Value],
    bias: Value,
    examples: list[tuple[list[float], float]],
    learning_rate: float,
    steps: int,
) -> list[float]:
    """Train a neuron by gradient descent. Return the loss that each step started from."""
    ### BEGIN SOLUTION
    losses = []
    for _ in range(steps):
        loss = Value(0.0)
        for inputs, target in examples:
            total = bias
            for weight, x in zip(weights, inputs, strict=True):
                total = total + weight * x
            loss = loss + (total.tanh() - target) ** 2
        loss.backward()
        for parameter in [*weights, bias]:
            parameter.data -= learning_rate * parameter.grad
            parameter.grad = 0.0
        losses.append(loss.data)
    return losses
    ### END SOLUTION


class Length(torch.autograd.Function):
    """The length of each vector along the last dim. A vector of zeros gets a gradient of zeros."""

    ### BEGIN SOLUTION
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        length = (x * x).sum(-1) ** 0.5
        ctx.save_for_backward(x, length)
        return length

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        x, length = ctx.saved_tensors
        # Where the length is 0, so is x. Any other divisor then gives the gradient 0.
        divisor = torch.where(length == 0, torch.ones_like(length), length)
        return (grad / divisor).unsqueeze(-1) * x
        ### END SOLUTION


def penalized_loss(weights: Tensor, inputs: Tensor, targets: Tensor, penalty: float) -> Tensor:
    """The squared errors of a sigmoid neuron, plus `penalty` times the squares of its weights."""
    ### BEGIN SOLUTION
    scores = inputs @ weights
    divisors = (-scores).exp()
    divisors = divisors + 1
    errors = 1 / divisors
    errors -= targets
    size = (weights * weights).sum()
    return (errors * errors).sum() + penalty * size
    ### END SOLUTION


def network(layers: list[tuple[Tensor, Tensor]], inputs: Tensor) -> Tensor:
    """Send a batch through each (weight, bias) pair in turn, with a ReLU between two layers."""
    ### BEGIN SOLUTION
    outputs = inputs
    for number, (weight, bias) in enumerate(layers):
        if number > 0:
            outputs = outputs * (outputs > 0)
        outputs = outputs @ weight + bias
    return outputs
    ### END SOLUTION


def train_step(
    layers: list[tuple[Tensor, Tensor]], inputs: Tensor, targets: Tensor, learning_rate: float
) -> float:
    """Take one step of gradient descent on this batch. Return the loss from before the step."""
    ### BEGIN SOLUTION
    errors = network(layers, inputs) - targets
    loss = (errors**2).sum() / len(inputs)
    loss.backward()
    with torch.no_grad():
        for layer in layers:
            for parameter in layer:
                parameter -= learning_rate * parameter.grad
                parameter.grad = None
    return loss.item()
    ### END SOLUTION
