EQUIVALENT = {
    "autograd-matmul": {
        "right, grad = (b.unsqueeze(-1), grad.unsqueeze(-1))  ->  "
        "right, grad = (b.unsqueeze(1), grad.unsqueeze(-1))": (
            "`b` has one dim on this line, so the places 1 and -1 of a new dim are the same."
        ),
    },
}
