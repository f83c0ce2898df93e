"""The heart of autograd: put the graph in order, then walk it once."""

from autograd_lib.autograd.node import Node
from autograd_lib.tensors import Tensor


def topological_order(root: Node) -> list[Node]:
    """Return `root` and every node behind it, each once, and each before all of its parents.

    `node.parents` lists the nodes that made a node's inputs; the same parent may be listed twice.
    So `root` comes first, and a node comes only after every node that uses its result.
    Graphs can be a million nodes deep: use no recursion, and no more than linear time.
    """
    ### BEGIN SOLUTION
    users: dict[Node, int] = {}
    unexplored = [root]
    while unexplored:
        for parent in unexplored.pop().parents:
            if parent not in users:
                users[parent] = 0
                unexplored.append(parent)
            users[parent] += 1

    order = []
    ready = [root]
    while ready:
        node = ready.pop()
        order.append(node)
        for parent in node.parents:
            users[parent] -= 1
            if users[parent] == 0:
                ready.append(parent)
    return order
    ### END SOLUTION


def backward_pass(root: Node, seed: Tensor) -> None:
    """Send the gradient `seed` from `root` back through the whole graph.

    Visit the nodes in `topological_order`. Call `node.propagate(grad)` once on each, where `grad`
    is the sum of all the gradients that were sent to it (`seed`, for `root`). The call returns
    a list of (parent, gradient) pairs to send on. Skip a node to which nothing was sent.
    Add with `+`, never in place: two nodes may have been sent the very same tensor.
    """
    ### BEGIN SOLUTION
    grads = {root: seed}
    for node in topological_order(root):
        if node in grads:
            for parent, grad in node.propagate(grads.pop(node)):
                grads[parent] = grads[parent] + grad if parent in grads else grad
    ### END SOLUTION
