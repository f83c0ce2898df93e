"""A small training run, which a stored checkpoint must be able to go on with."""

import autograd_lib as torch
from autograd_lib import nn, optim


def new_training():
    model = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Tanh(), nn.Linear(4, 2)).double()
    optimizer = optim.Adam(model.parameters(), lr=0.1)
    return model, optimizer, optim.lr_scheduler.StepLR(optimizer, 2, 0.5)


def train(model, optimizer, schedule):
    """The losses of three steps."""
    x = torch.arange(18, dtype=torch.float64).reshape(6, 3).sin()
    losses = []
    for _ in range(3):
        loss = nn.functional.cross_entropy(model(x), torch.arange(6) % 2)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    return losses
