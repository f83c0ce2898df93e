"""Answers to `autograd-mul`, for tests of the machinery around a piece."""

import autograd_lib as torch
from graders import catalog

MUL = catalog.piece("autograd-mul")

RIGHT = """
class Mul(Op):
    @staticmethod
    def backward(ctx, grad):
        a, b = ctx.saved_tensors
        return unbroadcast(grad * b, a.shape), unbroadcast(grad * a, b.shape)


class Div(Op):
    @staticmethod
    def backward(ctx, grad):
        a, b = ctx.saved_tensors
        return unbroadcast(grad / b, a.shape), unbroadcast(-grad * a / (b * b), b.shape)
"""
DOUBLED = RIGHT.replace("grad * b,", "2 * grad * b,")


def starting_with(line):
    """The right answer, with this as the first line of Mul.backward."""
    return RIGHT.replace("        a, b =", f"        {line}\n        a, b =", 1)


def slope_of_three_times():
    x = torch.tensor(1.0, requires_grad=True)
    (x * torch.tensor(3.0)).backward()
    return x.grad.item()
