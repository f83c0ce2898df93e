_SQUARED = "The error is squared, so its sign makes no difference."
_ZIPPED = "for weight, x in zip(weights, inputs, strict=True):  ->  for weight, x in "
_SAME_LENGTH = "Every example has one input for each weight."

EQUIVALENT = {
    "autograd-neuron": {
        _ZIPPED + "zip(weights, inputs):": _SAME_LENGTH,
        _ZIPPED + "zip(weights, inputs, strict=False):": _SAME_LENGTH,
        "loss = loss + (total.tanh() - target) ** 2  ->  "
        "loss = loss + (target - total.tanh()) ** 2": _SQUARED,
    },
    "autograd-network": {
        "outputs = outputs * (outputs > 0)  ->  outputs = outputs * (outputs >= 0)": (
            "They differ only at ReLU's corner, where either slope will do."
        ),
        "errors = network(layers, inputs) - targets  ->  "
        "errors = targets - network(layers, inputs)": _SQUARED,
    },
    "autograd-matmul": {
        "right, grad = (b.unsqueeze(-1), grad.unsqueeze(-1))  ->  "
        "right, grad = (b.unsqueeze(1), grad.unsqueeze(-1))": (
            "`b` has one dim on this line, so the places 1 and -1 of a new dim are the same."
        ),
    },
}
