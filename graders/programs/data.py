"""The programs of lesson 5."""

import math
from collections.abc import Callable

import autograd_lib as torch
from autograd_lib import Tensor, nn, optim
from autograd_lib.utils.data import DataLoader, Dataset, TensorDataset


def mean_and_variance(loader: DataLoader) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance of each feature, over the samples that `loader` gives."""
    ### BEGIN SOLUTION
    sums, squares, count = [], [], 0
    for inputs, _ in loader:
        sums.append(inputs.sum(dim=0))
        squares.append((inputs**2).sum(dim=0))
        count += len(inputs)
    mean = torch.stack(sums).sum(dim=0) / count
    return mean, torch.stack(squares).sum(dim=0) / count - mean**2
    ### END SOLUTION


def train_epoch(
    model: nn.Module,
    loader: DataLoader,
    loss_fn: Callable[[Tensor, Tensor], Tensor],
    optimizer: optim.Optimizer,
    device: torch.device,
    max_norm: float | None = None,
    scheduler: optim.lr_scheduler.LRScheduler | None = None,
) -> float:
    """Take one step for each batch of `loader`, and return the mean loss of the samples."""
    ### BEGIN SOLUTION
    model.train()
    total, count = 0.0, 0
    for batch in loader:
        *inputs, labels = (part.to(device) for part in batch)
        optimizer.zero_grad()
        loss = loss_fn(model(*inputs), labels)
        loss.backward()
        if max_norm is not None:
            nn.utils.clip_grad_norm_(model.parameters(), max_norm)
        optimizer.step()
        if scheduler is not None:
            scheduler.step()
        total += loss.item() * len(labels)
        count += len(labels)
    return total / count
    ### END SOLUTION


def evaluate(
    model: nn.Module,
    loader: DataLoader,
    loss_fn: Callable[[Tensor, Tensor], Tensor],
    device: torch.device,
) -> tuple[float, float]:
    """Return the mean loss and the accuracy on the samples of `loader`. Change nothing."""
    ### BEGIN SOLUTION
    was_training = model.training
    model.eval()
    total, correct, count = 0.0, 0, 0
    with torch.no_grad():
        for batch in loader:
            *inputs, labels = (part.to(device) for part in batch)
            scores = model(*inputs)
            total += loss_fn(scores, labels).item() * len(labels)
            correct += (scores.argmax(dim=1) == labels).sum().item()
            count += len(labels)
    model.train(was_training)
    return total / count, correct / count
    ### END SOLUTION


def make_sets(
    inputs: Tensor, labels: Tensor, held_out: int, augment: Callable[[Tensor], Tensor], copies: int
) -> tuple[Dataset, Dataset]:
    """Return a training set that augmentation has enlarged, and a validation set."""
    ### BEGIN SOLUTION
    order = torch.randperm(len(inputs))
    chosen, rest = order[:held_out], order[held_out:]
    validation_set = TensorDataset(inputs[chosen], labels[chosen])
    inputs, labels = inputs[rest], labels[rest]
    inputs = torch.cat([inputs] + [augment(inputs) for _ in range(copies)])
    labels = torch.cat([labels] * (copies + 1))
    return TensorDataset(inputs, labels), validation_set
    ### END SOLUTION


def fit(
    model: nn.Module,
    train: Callable[[], float],
    validate: Callable[[], float],
    epochs: int,
    patience: int,
) -> tuple[list[float], list[float]]:
    """Train with early stopping, and leave `model` as it was after its best epoch.

    Return the training losses and the validation losses of all the epochs that ran.
    """
    ### BEGIN SOLUTION
    train_losses, validation_losses = [], []
    best_loss, best_state, waited = math.inf, None, 0
    for _ in range(epochs):
        train_losses.append(train())
        loss = validate()
        validation_losses.append(loss)
        if loss < best_loss:
            best_loss, waited = loss, 0
            best_state = {name: tensor.clone() for name, tensor in model.state_dict().items()}
        else:
            waited += 1
            if waited == patience:
                break
    if best_state is not None:
        model.load_state_dict(best_state)
    return train_losses, validation_losses
    ### END SOLUTION
