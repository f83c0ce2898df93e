"""What a training step copies between host and device, as counted by the double of CuPy."""

import pytest

import autograd_lib as torch
from autograd_lib import nn
from autograd_lib.nn import functional as F
from tests import cupy_double
from tests.cupy_double import transfers


class LastOutput(nn.Module):
    def forward(self, outputs_and_state):
        return outputs_and_state[0][:, -1]


class Ids(nn.Module):
    def forward(self, x):
        return x.max(2).indices


def yes_or_no(logits, target):
    return F.binary_cross_entropy(logits.sigmoid(), target)


MODELS = {
    "embedding": lambda: [Ids(), nn.Embedding(4, 2), nn.Dropout(), nn.Flatten(), nn.Linear(8, 5)],
    "mlp": lambda: [nn.Flatten(), nn.Linear(16, 5), nn.ReLU()],
    "conv": lambda: [
        nn.Unflatten(1, (1, 4)),
        nn.Conv2d(1, 5, 3),
        nn.BatchNorm2d(5),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
    ],
    "lstm": lambda: [nn.LSTM(4, 5, batch_first=True), LastOutput()],
    "transformer": lambda: [
        nn.TransformerEncoderLayer(4, 2, 8, 0, "gelu", batch_first=True),
        nn.Flatten(),
        nn.Linear(16, 5),
    ],
}
each_model = pytest.mark.parametrize("model", MODELS)


@pytest.fixture(autouse=True, params=["double"])
def double(monkeypatch):
    cupy_double.install(monkeypatch)


def train(model, criterion, optimizer="Adam", steps=2):
    """Return the last loss. `transfers` holds what the steps did, the first one included."""
    torch.manual_seed(0)
    network = nn.Sequential(*MODELS[model](), nn.Linear(5, 3)).cuda()
    x, labels = torch.randn(6, 4, 4).cuda(), torch.randint(3, (6,)).cuda()
    target = labels if criterion is F.cross_entropy else F.one_hot(labels, 3).float()
    optimizer = getattr(torch.optim, optimizer)(network.parameters(), lr=0.01)
    transfers.clear()
    for _ in range(steps):
        optimizer.zero_grad()
        loss = criterion(network(x), target)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    return loss


def assert_only_item_transfers(loss):
    assert transfers == []
    assert loss.item() > 0
    # If indices were checked, `item` reads the outcome as well.
    assert transfers in (["download: item"], ["download: tolist", "download: item"])


@each_model
@pytest.mark.parametrize("criterion", [F.mse_loss, F.cross_entropy, yes_or_no])
@pytest.mark.parametrize("fused", [True, False], ids=["fused", "formulas"])
def test_a_step_makes_no_transfer_until_item(model, criterion, fused, use_formulas):
    if not fused:
        use_formulas()
    assert_only_item_transfers(train(model, criterion))


@pytest.mark.parametrize("optimizer", ["SGD", "AdamW", "RMSprop", "Adagrad", "Adadelta"])
def test_no_optimizer_makes_a_transfer(optimizer):
    assert_only_item_transfers(train("mlp", F.mse_loss, optimizer))


@pytest.mark.parametrize(
    "code", ["zeros(2", "ones(2", "empty(2", "full((2,), 3", "arange(2", "eye(2"]
)
def test_plain_tensors_are_made_on_the_device(code):
    assert eval(f"torch.{code}, device='cuda')").is_cuda
    assert transfers == []
