"""The topological order of a graph."""

import re
from collections.abc import Sequence

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import RECORDING, error_says

BACKWARDS = Mistake(
    "reversed", "The list runs from the leaves to the root. The backward pass starts at the root."
)
TOO_EARLY = Mistake(
    "too-early",
    "A node is listed before one of the nodes that use it. It is not enough that one user has "
    "been listed: a node must wait for all of them. Meeting a node for the first time must not "
    "fix its place in the list, whether you walk level by level or with a stack.",
)
COUNTED_ONCE = Mistake(
    "double-parent",
    "A node is listed too early, but only where `parents` names it twice. If you count users, "
    "count up and count down in the same way.",
)
NEVER_READY = Mistake(
    "never-ready",
    "Nodes go missing, but only where a result is used more than once. If you count users, a "
    "count never reaches 0. Does the first walk explore each node just once? Do both walks treat "
    "a parent that is listed twice in the same way?",
)
REPEATED = Mistake(
    "repeated-node",
    "A node is listed more than once. Several paths may lead to the same node, and `parents` may "
    "name it twice.",
)
MISSING = Mistake(
    "missing-node",
    "A node is missing. The list needs the root, the nodes of the leaves, and all between. If you "
    "count, a node waits for the nodes that use it, not for its own parents.",
)
NO_COUNT = Mistake(
    "no-count",
    "A node is looked up in a dictionary that does not have it. The first walk must go on to the "
    "parents of every new node, and give each a count. The root has no user, so it may have none.",
)
AS_TENSOR = Mistake(
    "node-as-tensor",
    "A node is used as if it were a tensor. `root` and its `parents` are nodes already, and "
    "`parents` is all that you need of them.",
)
REMEMBERS = Mistake(
    "state-kept",
    "A second call gives another result. Something is left over from the first: a default "
    "argument, a global variable, or a mark on the nodes.",
)
SEARCHES = Mistake(
    "slow-search",
    "Nodes are looked up in a list, and `in` reads a list from its start each time. On a large "
    "graph that takes hours. A set or a dictionary finds a node at once.",
)


def graph(kind: str, *steps: str) -> cases.Case:
    """The order of a graph whose `steps` are assignments. Names never assigned are leaves."""
    uses = {name: inputs for name, *inputs in (re.findall(r"[a-z]\w*", step) for step in steps)}
    leaves = sorted({name for inputs in uses.values() for name in inputs} - uses.keys())
    everything = sorted([*leaves, *uses])
    root = list(uses)[-1]
    edges = [name for inputs in uses.values() for name in inputs]
    forks = len(set(edges)) < len(edges)
    doubles = any(len(set(inputs)) < len(inputs) for inputs in uses.values())

    def complete(got: Sequence[str]) -> bool:
        return sorted(got) == everything

    def in_order(got: Sequence[str]) -> bool:
        return complete(got) and all(
            got.index(user) < got.index(used) for user in uses for used in uses[user]
        )

    lines = [
        "from autograd_lib.autograd.node import node_of",
        *(f"{name} = torch.tensor(1.0, requires_grad=True)" for name in leaves),
        *steps,
        "names = {" + ", ".join(f'node_of({name}): "{name}"' for name in everything) + "}",
        f"[names[node] for node in topological_order({root}.grad_fn)]",
    ]
    return cases.holds(
        kind,
        "\n".join(lines),
        in_order,
        "each node is listed once, and before all of its parents",
        mistakes={
            NO_COUNT: cases.when(lambda got: isinstance(got, KeyError)),
            AS_TENSOR: error_says("no attribute '(grad_fn|grad|requires_grad)'"),
            BACKWARDS: cases.when(lambda got: in_order(got[::-1])),
            COUNTED_ONCE: cases.when(lambda got: doubles and complete(got) and got[0] == root),
            TOO_EARLY: cases.when(lambda got: complete(got) and got[0] == root),
            REPEATED: cases.when(lambda got: len(set(got)) < len(got)),
            NEVER_READY: cases.when(lambda got: forks and set(got) < set(everything)),
            MISSING: cases.when(lambda got: set(got) < set(everything)),
        },
    )


def chain(kind: str, step: str, length: int) -> cases.Case:
    """The order of a graph that repeats one step on `x`."""
    code = f"""
        x = torch.tensor(1.0, requires_grad=True)
        for _ in range({length}):
            x = {step}
        order = topological_order(x.grad_fn)
        type(order).__name__, len(order), order[0] is x.grad_fn
    """
    as_iterator = Mistake("type", "The result must be a list, not a generator or an iterator.")
    no_list = cases.when(lambda got: isinstance(got, TypeError) and "len()" in str(got))
    return cases.value(kind, code, ("list", length + 1, True), mistakes={as_iterator: no_list})


ORDER = Piece(
    id="autograd-order",
    title="The topological order",
    points=8,
    module="autograd_lib.autograd.engine",
    on_gpu=None,  # It sees nodes, and no tensors.
    targets=("topological_order",),
    needs=RECORDING,
    forbids=("graphlib:TopologicalSorter", "sys:setrecursionlimit"),
    hints=(
        "A node may join the list when all of its users are in it. So you need to know how many "
        "users each node has. Can you find that out in a first walk over the graph?",
        "To walk without recursion, keep a list of nodes that you have still to look at. Take one "
        "out, and add those of its parents that you meet for the first time. Count every meeting "
        "in a dictionary, not only the first.",
        "For the second walk, keep a list of ready nodes, with only `root` in it. Move one to the "
        "result, and take 1 from the count of each entry of its `parents`. A parent whose count "
        "reaches 0 is ready.",
    ),
    cases=(
        graph("a chain", "b = -a", "c = -b"),
        graph("two leaves", "c = a + b"),
        graph("a parent that is listed twice", "b = a + a", "c = b + b"),
        graph("a short path, then a long one", "b = -a", "c = -b", "d = b + c"),
        graph("a long path, then a short one", "b = -a", "c = -b", "d = c + b"),
        graph("a double use beside a single one", "b = -a", "c = a + a", "d = b + c"),
        graph("a single use beside a double one", "b = -a", "c = a + a", "d = c + b"),
        cases.since(
            2,
            graph(
                "a double use, and a long path",
                "b = -a",
                "c = -b",
                "d = -c",
                "e = a + a",
                "f = e + d",
            ),
        ),
        graph("paths that cross", "c = a + b", "d = c - a", "e = -d", "f = e + c", "g = b + f"),
        cases.since(
            2,
            cases.value(
                "the graph of a leaf",
                """
                from autograd_lib.autograd.node import leaf_node
                root = leaf_node(torch.tensor(1.0, requires_grad=True))
                [node.name() for node in topological_order(root)]
                """,
                ["AccumulateGrad"],
                mistakes={MISSING: cases.when(lambda got: got == [])},
            ),
        ),
        cases.value(
            "the same graph twice",
            """
            a = torch.tensor(1.0, requires_grad=True)
            root = (-a + a).grad_fn
            len(topological_order(root)), len(topological_order(root))
            """,
            (3, 3),
            mistakes={REMEMBERS: cases.when(lambda got: got[0] != got[1])},
        ),
        chain("30 nodes with a billion paths", "x + x", 30),
        chain("a graph too deep for recursion", "-x", 3000),
        cases.value(
            "no searching through lists",
            """
            comparisons = []

            class Watched(torch.autograd.Function):
                __hash__ = object.__hash__

                def __eq__(self, other):
                    comparisons.append(1)
                    return self is other

                @staticmethod
                def forward(ctx, x):
                    return -x

            x = torch.tensor(1.0, requires_grad=True)
            for _ in range(200):
                x = Watched.apply(x)
            {"nodes": len(topological_order(x.grad_fn)), "fast": len(comparisons) < 4000}
            """,
            {"nodes": 201, "fast": True},
            mistakes={SEARCHES: cases.when(lambda got: not got["fast"])},
        ),
    ),
)
