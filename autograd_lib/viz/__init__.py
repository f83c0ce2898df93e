"""Pictures for notebooks: the graph, its backward pass, and training. They work offline."""

from autograd_lib.viz.picture import graph
from autograd_lib.viz.steps import backward_steps
from autograd_lib.viz.training import Training

__all__ = ["Training", "backward_steps", "graph"]
