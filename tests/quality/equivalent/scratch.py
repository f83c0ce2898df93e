_RELU = "return Tensor(np.maximum(x.data, 0), (x, lambda grad: grad * (x.data {} 0)))"
_FIT = "fit(model, Loader(images, labels, {}, rng), Adam(model.parameters(), lr=0.01), epochs={})"

EQUIVALENT = {
    "scratch-elementwise": {
        f"{_RELU.format('>')}  ->  {_RELU.format('>=')}": "At exactly 0, any gradient is allowed.",
    },
    "scratch-layers": {
        "forward: Callable[..., Tensor]  ->  pass": "The line only declares a type.",
    },
    "scratch-training": {
        f"{_FIT.format(64, 20)}  ->  {_FIT.format(*settings)}": (
            "The student chooses the hyperparameters, and these train as well."
        )
        for settings in [(63, 20), (65, 20), (64, 19), (64, 21)]
    },
}
