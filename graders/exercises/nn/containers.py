"""Registering layers in a row, and running them."""

from graders import Mistake, Piece, cases
from graders.exercises.nn.models import error_says

NOT_REGISTERED = Mistake(
    "not-registered", "The module is not registered as a child, so its parameters cannot be found."
)
FROM_ONE = Mistake("counts-from-one", 'The names start at "1". The first position is 0.')
BELOW_ZERO = Mistake(
    "counts-from-minus-one",
    'The names start at "-1". The new child is not yet counted in `len(self)`.',
)
NOT_A_STRING = Mistake("name-not-string", "A child's name is a string. Turn the position into one.")
SAME_NAME = Mistake("same-name", "Every child gets the same name, so each replaces the one before.")
NOT_RETURNED = Mistake("self-not-returned", "`append` must return the container itself.")
NOT_CHAINED = Mistake(
    "not-chained", "Every layer gets the original input. It should get the previous layer's output."
)
FIRST_ONLY = Mistake("first-only", "Only the first layer runs. Is your `return` inside the loop?")
BACKWARDS = Mistake("backwards", "The layers run from the last to the first.")
RUNS_ONCE = Mistake(
    "repeat-skipped",
    "A module that is there twice runs only once. `children()` leaves out repeats.",
)
SKIPS_HOOKS = Mistake(
    "hooks-skipped",
    "A child's hooks do not run. They run when the module itself is called: write `layer(x)`, and "
    "never `layer.forward(x)`.",
)
BY_NAME = Mistake(
    "ordered-by-name",
    'The children are found or sorted by their names. A name can be any string, and "10" sorts '
    'before "2". Take them in the order in which they were registered.',
)
COUNTS_DISTINCT = Mistake(
    "repeat-not-counted",
    "A module that is there twice is counted once, so the next child takes a name that is in use. "
    "`children()` leaves out repeats, and `len(self)` does not.",
)
OUTPUT_LOST = Mistake(
    "output-lost",
    "The input comes back unchanged. Keep what each layer returns, and return the last of these.",
)
NAMES_CALLED = Mistake(
    "names-called", "A loop over `_modules` gives the names. A loop over `self` gives the children."
)
PAIRS_EXPECTED = Mistake(
    "pairs-expected",
    "A loop over `self` gives only the children, and not pairs of a name and a child.",
)

LAYERS = """
class Add(nn.Module):
    def forward(self, x):
        return x + 1

class Times(nn.Module):
    def forward(self, x):
        return x * 10

"""

SEQUENTIAL = Piece(
    id="nn-sequential",
    title="Sequential",
    points=4,
    module="autograd_lib.nn.containers",
    targets=("ModuleRow.append", "Sequential.forward"),
    needs=("nn-register", "nn-parameters", "nn-linear", "nn-init", "nn-relu"),
    hints=(
        "Before you add a child, the number of children is also the new child's position.",
        "In `forward`, keep one variable for the current value, and replace it once for "
        "each child.",
    ),
    cases=(
        cases.value(
            "children are named by position",
            """
            net = nn.Sequential(nn.Tanh(), nn.Identity(), nn.Tanh())
            [name for name, _ in net.named_children()]
            """,
            ["0", "1", "2"],
            mistakes={
                NOT_REGISTERED: [],
                FROM_ONE: ["1", "2", "3"],
                BELOW_ZERO: ["-1", "0", "1"],
                NOT_A_STRING: error_says("should be a string", "must be string"),
                SAME_NAME: cases.when(lambda got: isinstance(got, list) and len(got) == 1),
            },
        ),
        cases.value(
            "append returns the container",
            """
            net, layer = nn.Sequential(), nn.Tanh()
            net.append(layer) is net, net[0] is layer
            """,
            (True, True),
            mistakes={NOT_RETURNED: (False, True)},
        ),
        cases.value(
            "two layers, in order",
            LAYERS + "nn.Sequential(Add(), Times())(2)",
            30,
            mistakes={
                NOT_CHAINED: 20,
                FIRST_ONLY: 3,
                BACKWARDS: 21,
                OUTPUT_LOST: 2,
                NAMES_CALLED: error_says("'str' object is not callable"),
                PAIRS_EXPECTED: error_says("cannot unpack non-iterable"),
            },
        ),
        cases.value("no layers", "nn.Sequential()(5)", 5),
        cases.value(
            "one module used twice",
            LAYERS + "add = Add()\nnn.Sequential(add, Times(), add)(2)",
            31,
            mistakes={RUNS_ONCE: 30},
        ),
        cases.since(
            2,
            cases.value(
                "a child's hook runs",
                LAYERS + "add, seen = Add(), []\n"
                "add.register_forward_hook(lambda module, inputs, output: seen.append(output))\n"
                "nn.Sequential(add, Times())(2), seen",
                (30, [3]),
                mistakes={SKIPS_HOOKS: (30, [])},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "a child after a repeated one",
                LAYERS + "add = Add()\nlist(nn.Sequential(add, add, Times())._modules)",
                ["0", "1", "2"],
                mistakes={COUNTS_DISTINCT: ["0", "1"]},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "eleven layers",
                LAYERS + "nn.Sequential(*[Add() for _ in range(10)], Times())(0)",
                100,
                mistakes={BY_NAME: cases.when(lambda got: got == 28)},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "children with other names",
                LAYERS + "net = nn.Sequential()\nnet.start, net.end = Add(), Times()\nnet(2)",
                30,
                mistakes={
                    BY_NAME: cases.when(
                        lambda got: (
                            got == 21 or isinstance(got, KeyError | AttributeError | ValueError)
                        )
                    )
                },
            ),
        ),
    ),
)
