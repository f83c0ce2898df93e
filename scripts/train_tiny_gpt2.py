"""Trains the tiny GPT-2 that `11_gpt2` uses with no network. It takes about a minute."""

import numpy as np

import autograd_lib as torch
from autograd_lib.models import GPT2
from autograd_lib.nn import functional as F
from graders.datasets import python_manual
from graders.datasets.gpt2 import TINY_WEIGHTS, TinyGPT2

STEPS, BATCH = 2000, 8


def starting_weights(config: dict[str, int]) -> dict[str, torch.Tensor]:
    """Random weights, under the published names and in the published layout."""
    width = config["n_embd"]
    linears = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4)}
    linears["mlp.c_proj"] = (4, 1)
    weights = {
        "wte.weight": 0.1 * torch.randn(config["vocab_size"], width),
        "wpe.weight": 0.1 * torch.randn(config["n_positions"], width),
    }
    norms = ["ln_f"]
    for number in range(config["n_layer"]):
        norms += [f"h.{number}.ln_1", f"h.{number}.ln_2"]
        for name, (inputs, outputs) in linears.items():
            shape = (inputs * width, outputs * width)
            weights[f"h.{number}.{name}.weight"] = 0.05 * torch.randn(shape)
            weights[f"h.{number}.{name}.bias"] = torch.zeros(outputs * width)
    for name in norms:
        weights |= {f"{name}.weight": torch.ones(width), f"{name}.bias": torch.zeros(width)}
    return {f"transformer.{name}": weights[name] for name in sorted(weights)}


def main() -> None:
    torch.manual_seed(0)
    tiny = TinyGPT2()
    weights = starting_weights(tiny.config)
    model = GPT2.from_published(tiny.config, weights)  # Training it changes `weights`.
    text = torch.tensor(tiny.tokenizer.encode(python_manual()[0]))
    places = torch.arange(model.config.n_positions + 1)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
    for _ in range(STEPS):
        batch = text[torch.randint(len(text) - len(places), (BATCH, 1)) + places]
        loss = F.cross_entropy(model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    print(f"last loss: {loss.item():.2f}")
    arrays = {name: each.half().numpy() for name, each in weights.items()}
    np.savez_compressed(TINY_WEIGHTS, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
