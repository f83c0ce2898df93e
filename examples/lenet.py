"""A LeNet that reads handwritten digits."""

import argparse

import autograd_lib as torch
import autograd_lib.nn as nn
import autograd_lib.nn.functional as F
import autograd_lib.optim as optim
from autograd_lib.optim.lr_scheduler import StepLR
from autograd_lib.utils.data import DataLoader, TensorDataset, random_split
from graders.datasets import digits

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class LeNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 6, kernel_size=5, padding=2)
        self.conv2 = nn.Conv2d(6, 16, kernel_size=5)
        self.fc1 = nn.Linear(16 * 2 * 2, 120)
        self.fc2 = nn.Linear(120, 84)
        self.fc3 = nn.Linear(84, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = torch.flatten(x, 1)
        x = F.relu(self.fc1(x))
        x = F.relu(self.fc2(x))
        return F.log_softmax(self.fc3(x), dim=1)


def load_digits() -> TensorDataset:
    """The digits, enlarged from 8 by 8 pixels to 16 by 16."""
    images, labels = digits()
    x = torch.tensor(images.repeat(2, axis=1).repeat(2, axis=2)).unsqueeze(1)
    return TensorDataset((x - x.mean()) / x.std(), torch.tensor(labels))


def train(model: nn.Module, loader: DataLoader, optimizer: optim.Optimizer) -> list[float]:
    model.train()
    losses = []
    for images, labels in loader:
        optimizer.zero_grad()
        loss = F.nll_loss(model(images.to(device)), labels.to(device))
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@torch.no_grad()
def evaluate(model: nn.Module, loader: DataLoader) -> tuple[float, float]:
    model.eval()
    loss = correct = 0.0
    for images, labels in loader:
        images, labels = images.to(device), labels.to(device)
        output = model(images)
        loss += F.nll_loss(output, labels, reduction="sum").item()
        guesses = output.argmax(dim=1, keepdim=True)
        correct += guesses.eq(labels.view_as(guesses)).sum().item()
    return loss / len(loader.dataset), correct / len(loader.dataset)


def main(epochs: int) -> list[float]:
    torch.manual_seed(0)
    train_set, test_set = random_split(load_digits(), [0.8, 0.2])
    train_loader = DataLoader(train_set, batch_size=64, shuffle=True)
    test_loader = DataLoader(test_set, batch_size=256)
    model = LeNet().to(device)
    print(model)
    optimizer = optim.Adam(model.parameters(), lr=3e-3)
    scheduler = StepLR(optimizer, step_size=3, gamma=0.7)
    losses = []
    for epoch in range(1, epochs + 1):
        losses += train(model, train_loader, optimizer)
        scheduler.step()
        test_loss, accuracy = evaluate(model, test_loader)
        losses.append(test_loss)
        print(f"epoch {epoch}: test loss {test_loss:.4f}, accuracy {accuracy:.1%}")
    return losses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    main(parser.parse_args().epochs)
