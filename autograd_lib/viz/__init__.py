"""Pictures of the computational graph, for notebooks. JupyterLab draws them, offline."""

from autograd_lib.viz.picture import graph
from autograd_lib.viz.steps import backward_steps

__all__ = ["backward_steps", "graph"]
