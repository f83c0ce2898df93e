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
    "nn-dropout": {
        "kept = input * (rand_like(input) >= p)  ->  kept = input * (rand_like(input) > p)": (
            "They differ only where a draw equals p exactly, which changes the chance of a drop by "
            "one step of the generator at most: 2**-24 in float32."
        ),
    },
}
