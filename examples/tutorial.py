"""A first tour: tensors, autograd, a hand-made training loop, then `nn`, `optim` and a loader."""

import argparse
import math
import tempfile
from pathlib import Path

import autograd_lib as torch
import autograd_lib.nn as nn
from autograd_lib.utils.data import DataLoader, TensorDataset
from graders.datasets import digits

device = "cuda" if torch.cuda.is_available() else "cpu"


def tensors_and_gradients() -> None:
    x = torch.arange(6.0).reshape(2, 3)
    print(x, x.shape, x.dtype)
    print(x @ x.T, x[:, -1], x[x > 2], torch.cat([x, x]).mean(dim=0), sep="\n")

    w = torch.tensor([1.0, -2.0, 3.0], requires_grad=True)
    (x @ w).pow(2).sum().backward()
    print("gradient:", w.grad)


def fit_sine(steps: int) -> list[float]:
    """Fit a cubic to a sine, with nothing but tensors."""
    x = torch.linspace(-math.pi, math.pi, 200, device=device)
    powers = x.unsqueeze(-1).pow(torch.arange(4, device=device))
    weights = torch.zeros(4, device=device, requires_grad=True)
    losses = []
    for _ in range(steps):
        loss = (powers @ weights - torch.sin(x)).square().mean()
        loss.backward()
        with torch.no_grad():
            weights -= 5e-3 * weights.grad
            weights.grad.zero_()
        losses.append(loss.item())
    print("sin(x) is about {:.2f} {:+.2f} x {:+.2f} x^2 {:+.2f} x^3".format(*weights.tolist()))
    return losses


def make_model() -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10)).to(device)


def classify_digits(epochs: int) -> list[float]:
    images, labels = map(torch.from_numpy, digits())
    images = images / 16
    loader = DataLoader(TensorDataset(images[:1500], labels[:1500]), batch_size=64, shuffle=True)
    model = make_model()
    loss_fn = nn.CrossEntropyLoss()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    losses = []
    for epoch in range(epochs):
        for x, y in loader:
            loss = loss_fn(model(x.to(device)), y.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {loss:.4f}")

    restored = make_model()
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), Path(folder) / "digits.pt")
        restored.load_state_dict(torch.load(Path(folder) / "digits.pt", weights_only=True))
    restored.eval()
    with torch.inference_mode():
        guesses = restored(images[1500:].to(device)).argmax(dim=1).cpu()
    print(f"test accuracy: {(guesses == labels[1500:]).float().mean().item():.1%}")
    return losses


def main(epochs: int) -> list[float]:
    torch.manual_seed(0)
    tensors_and_gradients()
    return fit_sine(100 * epochs) + classify_digits(epochs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    main(parser.parse_args().epochs)
