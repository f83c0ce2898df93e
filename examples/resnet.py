"""A small residual network for handwritten digits, trained with a one-cycle schedule."""

import argparse

import autograd_lib as torch
import autograd_lib.nn.functional as F
from autograd_lib import nn
from autograd_lib.utils.data import DataLoader, TensorDataset
from graders.datasets import digits

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Block(nn.Module):
    """Two convolutions, whose result is added to their input."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride=stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.relu = nn.ReLU(inplace=True)
        self.shortcut: nn.Module = nn.Identity()
        if stride != 1 or inputs != outputs:
            self.shortcut = nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, stride=stride, bias=False), nn.BatchNorm2d(outputs)
            )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        out = self.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(out))
        out += self.shortcut(x)
        return self.relu(out)


class ResNet(nn.Module):
    def __init__(self, width: int = 8, classes: int = 10) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(1, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU()
        )
        self.blocks = nn.Sequential(
            Block(width, width), Block(width, 2 * width, 2), Block(2 * width, 4 * width, 2)
        )
        self.pool = nn.AdaptiveAvgPool2d((1, 1))
        self.fc = nn.Linear(4 * width, classes)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out", nonlinearity="relu")

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.pool(self.blocks(self.stem(x)))
        return self.fc(x.view(x.size(0), -1))


def main(epochs: int) -> list[float]:
    torch.manual_seed(0)
    images, labels = map(torch.from_numpy, digits())
    images = images[:, None] / 8 - 1
    loader = DataLoader(TensorDataset(images[:1500], labels[:1500]), batch_size=128, shuffle=True)
    test_images, test_labels = images[1500:].to(device), labels[1500:].to(device)

    model = ResNet().to(device)
    print(f"{sum(p.numel() for p in model.parameters()):,} parameters")
    criterion = nn.CrossEntropyLoss(label_smoothing=0.1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9, weight_decay=5e-4)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, max_lr=0.1, epochs=epochs, steps_per_epoch=len(loader)
    )
    losses = []
    for epoch in range(1, epochs + 1):
        model.train()
        for x, y in loader:
            loss = criterion(model(x.to(device)), y.to(device))
            optimizer.zero_grad(set_to_none=True)
            loss.backward()
            optimizer.step()
            scheduler.step()
            losses.append(loss.item())

        model.eval()
        with torch.no_grad():
            scores = model(test_images)
        losses.append(F.cross_entropy(scores, test_labels).item())
        _, guesses = torch.max(scores, 1)
        accuracy = (guesses == test_labels).sum().item() / len(test_labels)
        print(f"epoch {epoch}: test loss {losses[-1]:.4f}, accuracy {accuracy:.1%}")
    return losses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    main(parser.parse_args().epochs)
