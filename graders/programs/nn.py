"""The models of the lesson on layers and losses."""

import math
from collections.abc import Sequence

import autograd_lib as torch
from autograd_lib import Tensor, nn


class DigitReader(nn.Module):
    """Reads digits of 64 pixels. A call gives the scores for the loss, and `predict` the digits."""

    ### BEGIN SOLUTION
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(64, 48)
        self.second = nn.Linear(48, 32)
        self.last = nn.Linear(32, 10)
        self.dropout = nn.Dropout(0.2)
        with torch.no_grad():
            for layer in (self.first, self.second, self.last):
                bound = math.sqrt(6 / layer.in_features)
                layer.weight.copy_(bound * (2 * torch.rand_like(layer.weight) - 1))

    def forward(self, images: Tensor) -> Tensor:
        hidden = self.first(images).relu()
        hidden = self.dropout(self.second(hidden).relu())
        return self.last(hidden)

    def predict(self, images: Tensor) -> Tensor:
        was_training = self.training
        self.eval()
        with torch.no_grad():
            digits = self(images).argmax(1)
        self.train(was_training)
        return digits
        ### END SOLUTION


class MLP(nn.Module):
    """A multilayer perceptron: `MLP(sizes, dropout=0.0, batch_norm=False)`."""

    ### BEGIN SOLUTION
    def __init__(
        self, sizes: Sequence[int], dropout: float = 0.0, batch_norm: bool = False
    ) -> None:
        super().__init__()
        if len(sizes) < 2:
            raise ValueError("sizes needs at least the numbers of inputs and of outputs")
        self.hidden = nn.Sequential()
        inputs = sizes[0]
        for neurons in sizes[1:-1]:
            self.hidden.append(nn.Linear(inputs, neurons))
            if batch_norm:
                self.hidden.append(nn.BatchNorm1d(neurons))
            self.hidden.append(nn.ReLU())
            self.hidden.append(nn.Dropout(dropout))
            inputs = neurons
        self.output = nn.Linear(inputs, sizes[-1])

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.hidden(x.flatten(1)))
        ### END SOLUTION
