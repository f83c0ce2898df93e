"""Hidden cases of the lesson on layers, losses and models."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases import Case
from graders.exercises.nn import (
    batchnorm,
    cross_entropy,
    dropout,
    mlp,
    registering,
    repair,
    softmax,
)
from graders.exercises.nn.containers import LAYERS
from graders.exercises.nn.initialisation import fans_case, fill_case
from graders.exercises.nn.layers import linear, linear_gradient, relu_gradient
from graders.exercises.nn.mse import reduction_case, squares, warning_case
from graders.exercises.nn.parameters import (
    NO_CHILD,
    NO_PARAMETER,
    PARAMETER,
    names_case,
    twice_case,
)

CASES: dict[str, Sequence[Case]] = {
    "nn-register": (
        registering.state_case(
            "a child that is emptied and filled again",
            "net.a, net.z = nn.Module(), nn.Module()\nnet.a = None",
            "nn.Tanh()",
            children=["a", "z"],
        ),
        registering.state_case(
            "a parameter in the place of a missing child",
            'net.add_module("a", None)\nnet.k = nn.Parameter(torch.ones(1))',
            registering.PARAMETER,
            parameters=["k", "a"],
        ),
        registering.state_case("a dictionary of modules", "", '{"k": nn.Tanh()}'),
        registering.refusal_case(
            "a number in the place of a parameter", registering.PARAMETER, "0"
        ),
    ),
    "nn-parameters": (
        names_case(
            "a deep tree with empty branches",
            {
                "z": {"y": {"x": {"k": {"w": PARAMETER}}}, "e": {}},
                "b": PARAMETER,
                "a": {"v": PARAMETER},
            },
        ),
        names_case(
            "None deep in the tree",
            {
                "a": {"gone": NO_CHILD, "b": {"bias": NO_PARAMETER, "u": PARAMETER}},
                "c": {"w": PARAMETER},
            },
        ),
        twice_case(
            "a shared child with a frozen parameter, searched twice",
            """
            net, child = nn.Module(), nn.Module()
            child.w = nn.Parameter(torch.zeros(2, 2), requires_grad=False)
            net.left = net.right = child
            """,
            "find_parameters(net)",
            ["left.w", "right.w"],
        ),
        twice_case(
            "several repeats among equal matrices, in two calls",
            """
            u, v, w = torch.ones(2, 2), torch.ones(2, 2), torch.ones(3)
            pairs = list(zip("fedcba", [u, u, v, w, v, u]))
            """,
            "drop_repeats(pairs)",
            ["f", "d", "c"],
        ),
    ),
    "nn-linear": (
        linear_gradient("gradients when all sizes are equal", (3,), 3, 3),
        linear_gradient("gradients with several batch dimensions", (2, 1, 3), 2, 1),
        cases.gradient(
            "float32 gradients with no bias",
            "linear(x, w)",
            lambda x, w: linear(x, w),
            x=cases.normal(1, 4, dtype=np.float32),
            w=cases.normal(2, 4, dtype=np.float32),
        ),
    ),
    "nn-init": (
        fans_case("a kernel that is not square", 5, 7, 2, 3),
        fans_case("a kernel with three dimensions", 2, 3, 4, 5, 6),
        cases.raises("a shape with no dimensions", "fans(())", ValueError),
        fill_case("a layer with very few inputs", (2000, 1), with_bias=True),
    ),
    "nn-relu": (
        relu_gradient("three dimensions", cases.normal(2, 3, 2)),
        relu_gradient("very small and very large inputs", np.array([0.004, -0.004, 300.0, -300.0])),
        relu_gradient("a tensor with no dimensions", np.array(0.7)),
        relu_gradient("second derivative of a matrix", cases.normal(3, 3), order=2),
    ),
    "nn-sequential": (
        cases.value(
            "more than ten layers",
            LAYERS + "nn.Sequential(*[Add() for _ in range(10)], Times(), Add())(1)",
            111,
        ),
        cases.value(
            "children with names of their own",
            LAYERS + "from collections import OrderedDict\n"
            "nn.Sequential(OrderedDict(z=Times(), a=Add()))(4)",
            41,
        ),
        cases.value(
            "parameters of nested and appended layers",
            """
            layer = nn.Tanh()
            net = nn.Sequential(layer, layer, nn.ModuleList([nn.Linear(1, 1, bias=False)]))
            list(net.append(nn.Linear(1, 1)).state_dict())
            """,
            ["2.0.weight", "3.weight", "3.bias"],
        ),
        cases.gradient(
            "the gradient passes through the chain",
            "nn.Sequential(nn.Tanh(), nn.ReLU(), nn.Tanh())(x)",
            lambda x: np.tanh(np.maximum(np.tanh(x), 0)),
            x=np.array([0.4, -1.1, 1.3]),
        ),
    ),
    "nn-mse": (
        warning_case("unequal shapes with equal dimensions", np.ones((2, 3)), np.zeros((2, 1))),
        warning_case(
            "a target with more dimensions", np.array([1.0, 4.0]), np.array([[2.0], [3.0]])
        ),
        reduction_case("the mean over three dimensions", "mean", cases.normal(2, 3, 4)),
        *(
            cases.gradient(
                f'gradients with reduction "{reduction}"',
                f'reduce_loss(squared_errors(x, y), "{reduction}")',
                forward,
                x=cases.normal(3, 2),
                y=cases.normal(3, 2),
            )
            for reduction, forward in {
                "sum": lambda x, y: squares(x, y).sum(),
                "none": lambda x, y: squares(x, y),
            }.items()
        ),
    ),
    "nn-log-softmax": (
        softmax.forward_case(
            "very negative logits in one column", np.array([[-900.0, 2], [-901, 5], [-903, 1]]), 0
        ),
        softmax.forward_case("a masked logit", np.array([[0.5, -np.inf, 2]]), 1),
        softmax.gradient_case("the middle of three dimensions", cases.normal(2, 3, 4), 1),
        softmax.gradient_case("a negative dim", cases.normal(3, 3, 2), -2),
        softmax.gradient_case(
            "the gradient at huge logits", np.array([[800.0, 801, 0], [1, 2, 3]]), 1
        ),
        cases.gradient(
            "two calls before one backward pass",
            "x.log_softmax(0) + y.log_softmax(1)",
            lambda x, y: softmax.log_softmax(x, 0) + softmax.log_softmax(y, 1),
            x=cases.normal(2, 3),
            y=cases.normal(2, 3),
        ),
        softmax.gradient_case("second derivative along dim 0", cases.normal(3, 2), 0, order=2),
    ),
    "nn-cross-entropy": (
        cross_entropy.nll_case(
            "a square table with a repeated label", -np.arange(1.0, 10).reshape(3, 3), [1, 2, 1]
        ),
        cross_entropy.logits_case(
            "rows of very different size", np.array([[-2e3, 0, 1], [3e3, 0, 2e3]]), [0, 2]
        ),
        cross_entropy.gradient_case("the gradient for a batch of one", [3], 5),
        cross_entropy.gradient_case("second derivative", [0, 0], 3, order=2),
    ),
    "nn-dropout": (
        dropout.share_case("most of a negative float64 input is dropped", 0.9, -2.0, "float64"),
        dropout.share_case("very little is dropped", 0.02, 0.5),
        dropout.gradient_case("the gradient at another p", 0.3),
        dropout.evaluation_case("evaluation at p = 1", 1.0, cases.normal(3)),
        cases.gradient(
            "the gradient in evaluation",
            "drop_entries(x, 0.4, False)",
            lambda x: x,
            x=cases.normal(3),
        ),
    ),
    "nn-batchnorm": (
        batchnorm.output_case("more features than samples", (2, 5), True, 0.2),
        batchnorm.output_case("evaluation of a single sample", (1, 3), False, 2.0, np.float32),
        batchnorm.running_case("several updates at another momentum", (5, 3), True, 0.3, calls=3),
        batchnorm.gradient_case("the gradient in evaluation", (2, 3), False),
        batchnorm.gradient_case("second derivative", (3, 2), True, order=2),
    ),
    "nn-repair": (
        repair.alive_case("a gradient for every layer, from fainter images", ink=0.5),
        repair.logits_case("logits for another batch", 7),
        repair.predict_case("predictions for another batch", 90, [False, True]),
    ),
    "nn-mlp": (
        mlp.count_case("the parameters of a deep, narrow model", [2, 2, 2, 2, 2, 3], True),
        mlp.output_case("four hidden layers", [2, 9, 7, 8, 6, 3]),
        mlp.output_case("batch normalisation on images", [6, 7, 5, 4, 3], True, sample=(1, 2, 3)),
        mlp.dropout_case("dropout in three hidden layers", 3, 0.5),
        mlp.gradient_case("the gradients of a deep model", [2, 6, 6, 6, 1], True),
    ),
}
