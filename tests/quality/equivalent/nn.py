BOUND = "bound = math.sqrt(6 / layer.in_features)"
FILL = "layer.weight.copy_(bound * (2 * torch.rand_like(layer.weight) - 1))"
DEFAULT_START = "The start that `nn.Linear` gives is sound too."

EQUIVALENT = {
    "nn-mse": {
        "return (input - target) ** 2  ->  return (target - input) ** 2": (
            "A number and its negative have the same square."
        ),
    },
    "nn-cross-entropy": {
        "rows = arange(len(labels), device=labels.device)  ->  rows = arange(len(labels))": (
            "An index on the CPU may index a tensor on any device, and picks the same entries."
        ),
    },
    "nn-repair": {
        "for layer in (self.first, self.second, self.last):  ->  pass": DEFAULT_START,
        f"{FILL}  ->  pass": DEFAULT_START,
        f"{FILL}  ->  layer.weight.copy_(bound * (1 - 2 * torch.rand_like(layer.weight)))": (
            "The range is symmetric, so the weights have the same distribution."
        ),
        **{
            f"{BOUND}  ->  {BOUND.replace('6', other)}": (
                "The exercise asks only for a size like 1 / sqrt(fan-in)."
            )
            for other in "57"
        },
    },
    "nn-dropout": {
        "kept = input * (rand_like(input) >= p)  ->  kept = input * (rand_like(input) > p)": (
            "They differ only where a draw equals p exactly, which changes the chance of a drop by "
            "one step of the generator at most: 2**-24 in float32."
        ),
    },
}
