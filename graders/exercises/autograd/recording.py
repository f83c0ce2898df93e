"""The recording half of autograd: when to record, how to link a node, and what a leaf collects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.diagnosis.numbers import GRAPH_CUT
from graders.exercises.autograd.common import RECORDING, error_says

_MODULE = "autograd_lib.autograd.node"

MODE_IGNORED = Mistake(
    "mode-ignored",
    "An op is recorded inside `no_grad`. Ask `is_grad_enabled()`, and do not forget its `()`.",
)
DTYPE_IGNORED = Mistake(
    "dtype-ignored",
    "An op is recorded although its result is not floating point. Look at the dtype of the "
    "result, not at those of the inputs.",
)
INPUTS_IGNORED = Mistake(
    "inputs-ignored", "An op is recorded although none of its inputs requires a gradient."
)
EVERY_INPUT = Mistake(
    "not-any-input",
    "An op is not recorded unless all of its inputs, or one special one, require a gradient. Any "
    "one of them is enough, so look at them all before you answer False.",
)
ONE_KIND = Mistake(
    "one-kind-of-input",
    "Only leaves count as tracked inputs, or only results of ops. Both can be, and "
    "`requires_grad` tells you for both.",
)
SOME_FLOATS = Mistake(
    "some-floats",
    "One of the floating-point dtypes is not recorded. `dtype.is_floating_point` is true for all.",
)
INPUT_DTYPES = Mistake(
    "input-dtypes",
    "An op with an input of whole numbers is not recorded. Only the result must be floating point.",
)
NEVER = Mistake(
    "never-recorded",
    "Nothing is ever recorded. Is a condition the wrong way round? Do you ask the result for "
    "`requires_grad`? It has no history yet, so only the inputs can tell you.",
)
_TOO_MUCH = (MODE_IGNORED, DTYPE_IGNORED, INPUTS_IGNORED)
TOO_LITTLE = (SOME_FLOATS, INPUT_DTYPES, EVERY_INPUT, ONE_KIND)  # The narrowest come first.
_OPERANDS = {
    "leaf": "leaf = torch.tensor(2.0, requires_grad=True)",
    "data": "data = torch.tensor(3.0)",
    "whole": "whole = torch.tensor(3)",
    "made": "made = torch.tensor(4.0)\nset_grad_fn(made, Node())  # as if an op had made it",
}


def decides(
    kind: str, inputs: str, dtype: str, *slips: Mistake, recording: bool = True
) -> cases.Case:
    """`inputs` names some of the operands above. Each of `slips` would give the wrong answer."""
    names = inputs.split(", ")
    right = recording and "float" in dtype and not {"leaf", "made"}.isdisjoint(names)
    call = f"answer = should_record(({inputs}{',' * (len(names) == 1)}), result)"
    lines = [
        *(line for name, line in _OPERANDS.items() if name in names),
        f"result = torch.ones((), dtype=torch.{dtype})",
        call if recording else f"with torch.no_grad():\n    {call}",
        "answer",
    ]
    wrong = cases.when(lambda got: got is (not right))
    mistakes: dict[Mistake, Any] = {NEVER: False}
    mistakes |= {slip: wrong if slip in slips else right for slip in (*_TOO_MUCH, *TOO_LITTLE)}
    return cases.value(kind, "\n".join(lines), right, mistakes=mistakes)


SHOULD_RECORD = Piece(
    id="autograd-should-record",
    title="When to record",
    points=3,
    module=_MODULE,
    targets=("should_record",),
    hints=(
        "There are three conditions, and all must hold. One is about the mode, one about the "
        "inputs, and one about the result.",
        "`any(...)` tells you whether at least one input has `requires_grad`. Join the three "
        "conditions with `and`.",
    ),
    cases=(
        decides("a tracked leaf", "leaf", "float32", ONE_KIND),
        decides("the result of a recorded op", "made", "float32", ONE_KIND),
        decides("no tracked input", "data, data", "float32", INPUTS_IGNORED),
        decides("only the first input is tracked", "leaf, data", "float32", EVERY_INPUT, ONE_KIND),
        decides("only the last is tracked", "data, data, leaf", "float32", EVERY_INPUT, ONE_KIND),
        decides("inside no_grad", "leaf", "float32", MODE_IGNORED, recording=False),
        decides("a result of whole numbers", "leaf", "int64", DTYPE_IGNORED),
        decides("a result of True or False", "leaf, leaf", "bool", DTYPE_IGNORED),
        decides("a result in float64", "leaf", "float64", SOME_FLOATS, ONE_KIND),
        decides("a result in float16", "leaf", "float16", SOME_FLOATS, ONE_KIND),
        decides(
            "an input of whole numbers",
            "leaf, whole",
            "float32",
            INPUT_DTYPES,
            EVERY_INPUT,
            ONE_KIND,
        ),
    ),
)

NOT_REMEMBERED = Mistake(
    "not-remembered",
    "A leaf gets a new node each time. `leaf_node` must first ask `remembered_node`, and must "
    "give a new node to `remember_node`. And `link` must get a leaf's node from `leaf_node`.",
)
KEPT_FOR_EVER = Mistake(
    "kept-for-ever",
    "A leaf stays in memory after its last use, because a dictionary or a list of yours still "
    "holds its node. Leave the remembering to `remember_node`.",
)
ON_THE_TENSOR = Mistake(
    "attribute-of-tensor",
    "An attribute is set that a tensor or a node does not let you set. Use `remember_node`, "
    "`set_parents` and `set_grad_fn`.",
)
NO_GRAD_FN = Mistake(
    "no-grad-fn", "The result does not point to its node. `link` must call `set_grad_fn`."
)
NO_PARENTS = Mistake(
    "no-parents", "The node has no parents at all. `link` must give its list to `set_parents`."
)
TENSORS_AS_PARENTS = Mistake(
    "tensors-as-parents", "A parent is a tensor. It must be the node that belongs to that tensor."
)
LEAVES_LOST = Mistake(
    "leaves-lost",
    "A leaf that requires a gradient gets None as its parent. It has no `grad_fn`, but it does "
    "have a node: `leaf_node` gives it.",
)
ALL_LEAVES = Mistake(
    "result-as-leaf",
    "The result of an op is treated as a leaf, so the graph ends there. Such a result requires a "
    "gradient too. Look at its `grad_fn` first.",
)
PLACE_LOST = Mistake(
    "place-lost",
    "The list of parents is shorter than the inputs. A rule returns one gradient for each input, "
    "so each needs its place: None if it is not tracked, and two places if it is used twice.",
)
EXTRA_PLACE = Mistake(
    "extra-place",
    "The list of parents is longer than the inputs. Each input adds exactly one entry: look for a "
    "second `if` that should be `elif`, or an `append` that runs in every case.",
)
OTHER_NODE = Mistake(
    "other-node",
    "The result points to the node of an input, not to the op's own node. Does your loop use the "
    "name `node` for something else?",
)
ARGUMENTS_SWAPPED = Mistake(
    "arguments-swapped", "`set_grad_fn` takes the result first, and then the node."
)
DATA_TRACKED = Mistake(
    "data-tracked",
    "An input that requires no gradient gets a node. It counts as a leaf too, so `is_leaf` is not "
    "enough: ask `requires_grad`.",
)
_LEAF = "AccumulateGrad"
_LINK_ERRORS = {
    ARGUMENTS_SWAPPED: error_says("'Tensor' object has no attribute '_attach'"),
    ON_THE_TENSOR: error_says(
        r"has no setter|'Tensor' object has no attribute '\w*node\w*'($| and)"
    ),
    NO_GRAD_FN: error_says(r"'NoneType' object has no attribute '(next_functions|parents)'"),
    TENSORS_AS_PARENTS: error_says(r"'Tensor' object has no attribute 'name'"),
}
_LEAVES = """
a = torch.tensor(2.0, requires_grad=True)
b = torch.tensor(3.0, requires_grad=True)
"""


def linked(kind: str, expression: str, *parents: str | None) -> cases.Case:
    """The node of `expression` must have parents of these names. `data` is not tracked."""
    code = f"""{_LEAVES}data = torch.tensor(4.0)
result = {expression}
[None if node is None else node.name() for node, _ in result.grad_fn.next_functions]
"""
    right = list(parents)
    mistakes = {
        **_LINK_ERRORS,
        NO_PARENTS: [],
        LEAVES_LOST: [None if name == _LEAF else name for name in right],
        ALL_LEAVES: [name and _LEAF for name in right],
        DATA_TRACKED: [name or _LEAF for name in right],
        EXTRA_PLACE: cases.when(lambda got: len(got) > len(right)),
        PLACE_LOST: cases.when(lambda got: 0 < len(got) < len(right)),
    }
    return cases.value(kind, code, right, mistakes=mistakes)


def nodes(kind: str, code: str, expected: Any, mistakes: Mapping[Mistake, Any]) -> cases.Case:
    return cases.value(kind, _LEAVES + code, expected, mistakes={**_LINK_ERRORS, **mistakes})


LINK = Piece(
    id="autograd-link",
    title="Link a node into the graph",
    points=6,
    module=_MODULE,
    targets=("leaf_node", "link"),
    needs=("autograd-should-record",),
    hints=(
        "`leaf_node` has two cases. If `remembered_node(x)` gives a node, that is the answer. If "
        "it gives None, put a new node in a variable, remember it, and return that variable.",
        "In `link`, build a list with one entry for each input. Ask two questions, in this "
        "order: does the input have a `grad_fn`? If not, does it require a gradient?",
        "After the loop, call `set_parents` with the node and your list, and `set_grad_fn` with "
        "the result and the node.",
    ),
    cases=(
        nodes(
            "the node of a leaf",
            "node = leaf_node(a)\nnode.name(), node.variable is a, a.grad_fn",
            (_LEAF, True, None),
            {},
        ),
        nodes(
            "each leaf has one node",
            "first = leaf_node(a)\n"
            '{"same leaf": leaf_node(a) is first, "other leaf": leaf_node(b).variable is a}',
            {"same leaf": True, "other leaf": False},
            {NOT_REMEMBERED: cases.when(lambda got: not got["same leaf"])},
        ),
        nodes(
            "the result points to the op's node",
            "result = a + b\nresult.grad_fn and result.grad_fn.name()",
            "AddBackward0",
            {NO_GRAD_FN: cases.when(lambda got: got is None), OTHER_NODE: _LEAF},
        ),
        linked("two leaves", "a + b", _LEAF, _LEAF),
        linked("the result of an op, and a leaf", "-a + b", "NegBackward0", _LEAF),
        linked("an input that is not tracked, first", "data * a", None, _LEAF),
        linked("an input that is not tracked, last", "-a * data", "NegBackward0", None),
        linked("one input, twice", "a * a", _LEAF, _LEAF),
        nodes(
            "two ops share the node of a leaf",
            "c, d = -a, a.exp()\nc.grad_fn.parents[0] is d.grad_fn.parents[0]",
            True,
            {NOT_REMEMBERED: False},
        ),
        nodes(
            "a leaf that is no longer used is freed",
            "import weakref\n"
            "name, watched = (-a).grad_fn.name(), weakref.ref(a)\n"
            "del a\n"
            '{"node": name, "freed": watched() is None}',
            {"node": "NegBackward0", "freed": True},
            {KEPT_FOR_EVER: cases.when(lambda got: not got["freed"])},
        ),
    ),
)

NOT_COPIED = Mistake(
    "not-copied",
    "The first gradient is not copied, so the leaf's `.grad` and `grad` share their memory. A "
    "later change to one would change the other. `detach()` and `.data` make no copy.",
)
REPLACED = Mistake(
    "replaced", "The new gradient replaces the old total, or is lost. The two must be added."
)
NOT_IN_PLACE = Mistake(
    "not-in-place",
    "The sum is right, but it is a new tensor. While nothing is recorded, add into `total` itself. "
    "If you have a line for that, check its condition: `is_grad_enabled()` needs its `()`.",
)
MODES_SWAPPED = Mistake(
    "modes-swapped",
    "The two ways to add have changed places. Add in place while recording is off, and make a new "
    "tensor while it is on.",
)
NOT_CALLED = Mistake("not-called", "A method such as `clone` is returned without its `()`.")
IN_PLACE = Mistake(
    "in-place-while-recording",
    "The sum is right, but `total` is changed while recording is on. A graph may have saved it, "
    "so make a new tensor then.",
)
TRUTH_OF_TOTAL = Mistake(
    "tensor-as-condition",
    "`total` itself is used as a condition. To ask whether there is one yet, write `is None`.",
)


def collected(kind: str, first: bool, recording: bool, grad: Any) -> cases.Case:
    """One gradient arrives. The result says which tensor's memory the leaf ends up with."""
    code = f"""
        with torch.set_grad_enabled({recording}):
            result = accumulated(total, grad)
        memory = {{grad.data_ptr(): "of grad"{"" if first else ', total.data_ptr(): "of total"'}}}
        {{"result": result, "memory": memory.get(result.data_ptr(), "new")}}
    """

    def gives(memory: str) -> Any:
        return lambda total, grad: {"result": grad if first else total + grad, "memory": memory}

    mistakes = {
        TRUTH_OF_TOTAL: error_says("Boolean value of Tensor"),
        NOT_CALLED: error_says("'(function|method)' object has no attribute 'data_ptr'"),
    }
    if first:
        mistakes[NOT_COPIED] = gives("of grad")
    else:
        mistakes[REPLACED] = cases.when(
            lambda got, total, grad: any(np.allclose(got["result"], x) for x in (total, grad))
        )
        mistakes |= {IN_PLACE: gives("of total")} if recording else {NOT_IN_PLACE: gives("new")}
        mistakes[MODES_SWAPPED] = gives("of total" if recording else "new")
    return cases.value(
        kind,
        code,
        gives("new" if first or recording else "of total"),
        changes=["total"],
        mistakes=mistakes,
        total=None if first else grad,
        grad=grad,
    )


def keeps_graph(kind: str, total: str, grad: str) -> cases.Case:
    code = f"""
        tracked = torch.tensor([1.0, 2.0], requires_grad=True)
        accumulated({total}, {grad}).grad_fn is not None
    """
    return cases.value(kind, code, True, mistakes={GRAPH_CUT: cases.when(lambda got: got is False)})


ACCUMULATE = Piece(
    id="autograd-accumulate",
    title="Add into a leaf",
    points=3,
    module=_MODULE,
    targets=("accumulated",),
    needs=RECORDING,
    hints=(
        "There are three cases: `total` is None; it is a tensor and recording is on; it is a "
        "tensor and recording is off. Each returns a tensor.",
        "`clone()` makes a copy, `+` makes a new sum, and `add_` adds in place. All three are "
        "tensor ops, so they keep the graph if there is one.",
    ),
    cases=(
        collected("the first gradient", True, False, cases.normal(3)),
        collected("a later gradient", False, False, cases.normal(3)),
        collected("the first gradient, while recording", True, True, cases.normal(2, 2)),
        collected("a later gradient, while recording", False, True, cases.normal(2, 2)),
        collected("float32", True, False, cases.normal(2, dtype=np.float32)),
        keeps_graph("the first gradient has a graph", "None", "-tracked"),
        keeps_graph("a later gradient has a graph", "torch.ones(2)", "-tracked"),
        keeps_graph("the total has a graph", "-tracked", "torch.ones(2)"),
    ),
)
