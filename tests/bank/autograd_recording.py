"""Answers to the recording half of lesson 2."""

from functools import partial

from tests.bank import edit, right, wrong


def should_record(expression):
    return f"def should_record(inputs, result):\n    return {expression}"


MODE, FLOAT = "is_grad_enabled()", "result.dtype.is_floating_point"
ANY = "any(x.requires_grad for x in inputs)"
ALL_THREE = should_record(f"{MODE} and {FLOAT} and {ANY}")
slip, fine = partial(wrong, "autograd-should-record"), partial(right, "autograd-should-record")
SHOULD_RECORD = [
    slip("mode-ignored", should_record(f"{FLOAT} and {ANY}"), "no question about the mode"),
    slip("mode-ignored", edit(MODE, "is_grad_enabled"), "the function is not called"),
    slip("dtype-ignored", should_record(f"{MODE} and {ANY}"), "no question about the dtype"),
    slip("dtype-ignored", edit(FLOAT, "inputs[0].dtype.is_floating_point"), "an input's dtype"),
    slip("dtype-ignored", edit(FLOAT, "result.dtype != torch.int64"), "only integers are barred"),
    slip("inputs-ignored", should_record(f"{MODE} and {FLOAT}"), "no question about the inputs"),
    slip("not-any-input", ALL_THREE.replace("any(", "all("), "all for any"),
    slip("not-any-input", ALL_THREE.replace(ANY, "inputs[0].requires_grad"), "the first input"),
    slip(
        "not-any-input",
        edit("if x.requires_grad:\n                return True", "return x.requires_grad"),
        "returns in the first round",
    ),
    slip("one-kind-of-input", edit("x.requires_grad", "x.grad_fn is not None"), "asks grad_fn"),
    slip("one-kind-of-input", edit("x.requires_grad", "x.requires_grad and x.is_leaf"), "leaves"),
    slip("some-floats", edit(FLOAT, "result.dtype == torch.float32"), "float32 alone"),
    slip(
        "input-dtypes",
        edit(FLOAT, "all(x.dtype.is_floating_point for x in (*inputs, result))"),
        "every tensor must be floating point",
    ),
    slip("never-recorded", ALL_THREE.replace(ANY, "result.requires_grad"), "asks the result"),
    fine(ALL_THREE, "one expression"),
    fine(
        """
        def should_record(inputs, result):
            if not torch.is_grad_enabled():
                return False
            if not result.is_floating_point():
                return False
            return len([x for x in inputs if x.requires_grad]) > 0
        """,
        "early returns",
    ),
    fine(
        should_record(
            "all([is_grad_enabled(), result.array.dtype.kind == 'f', "
            "True in {x.requires_grad for x in inputs}])"
        ),
        "a list of conditions",
    ),
]

TRACKED_LEAF = "parent is None and x.requires_grad"
slip, fine = partial(wrong, "autograd-link"), partial(right, "autograd-link")
LINK = [
    slip("not-remembered", edit("remember_node(x, node)", "pass"), "never remembers"),
    slip("not-remembered", edit("node = remembered_node(x)", "node = None"), "never asks"),
    slip("not-remembered", edit("= leaf_node(x)", "= AccumulateGrad(x)"), "link makes its own"),
    slip(
        "kept-for-ever",
        edit(
            *("def leaf_node", "known = {}\ndef leaf_node"),
            *("= remembered_node(x)", "= known.get(id(x))"),
            *("remember_node(x, node)", "known[id(x)] = node"),
        ),
        "a dictionary of its own",
    ),
    slip("attribute-of-tensor", edit("remember_node(x, node)", "x.node = node"), "x.node"),
    slip(
        "attribute-of-tensor",
        edit("set_grad_fn(result, node)", "result.grad_fn = node"),
        "sets grad_fn",
    ),
    slip(
        "attribute-of-tensor",
        edit("set_parents(node, parents)", "node.parents = parents"),
        "sets parents",
    ),
    slip("no-grad-fn", edit("set_grad_fn(result, node)", "pass"), "the result is not linked"),
    slip("no-parents", edit("set_parents(node, parents)", "pass"), "the list is not used"),
    slip("tensors-as-parents", edit("(node, parents)", "(node, inputs)"), "the inputs themselves"),
    slip("leaves-lost", edit(TRACKED_LEAF, "False"), "only grad_fn"),
    slip("leaves-lost", edit("= leaf_node(x)", "= remembered_node(x)"), "never makes a node"),
    slip("result-as-leaf", edit(TRACKED_LEAF, "x.requires_grad"), "asks requires_grad first"),
    slip("data-tracked", edit(TRACKED_LEAF, "x.is_leaf"), "every leaf gets a node"),
    slip("place-lost", edit("(node, parents)", "(node, filter(None, parents))"), "no None"),
    slip("place-lost", edit("(node, parents)", "(node, dict.fromkeys(parents))"), "each once"),
    slip(
        "extra-place",
        edit("parent = leaf_node(x)", "parents.append(leaf_node(x))"),
        "a leaf adds two entries",
    ),
    slip("other-node", edit("parent = leaf_node", "parent = node = leaf_node"), "reuses `node`"),
    slip("arguments-swapped", edit("(result, node)", "(node, result)"), "the node first"),
    slip("returns-none", edit("    return node", "        return node"), "returns only a new node"),
    fine(
        """
        def leaf_node(x):
            if known := remembered_node(x):
                return known
            new = AccumulateGrad(x)
            remember_node(x, new)
            return new

        def link(node, inputs, result):
            set_grad_fn(result, node)
            set_parents(node, [x.grad_fn or (leaf_node(x) if x.requires_grad else None)
                               for x in inputs])
        """,
        "a comprehension",
    ),
    fine(
        """
        def leaf_node(x):
            node = remembered_node(x) or AccumulateGrad(x)
            remember_node(x, node)
            return node

        def parent_of(x):
            if not x.requires_grad:
                return None
            return leaf_node(x) if x.is_leaf else x.grad_fn

        def link(node, inputs, result):
            set_parents(node, map(parent_of, inputs))
            set_grad_fn(result, node)
        """,
        "a helper",
    ),
    fine(
        edit(
            *("parents = []", "parents = [None] * len(inputs)"),
            *("for x in inputs", "for place, x in enumerate(inputs)"),
            *("parents.append(parent)", "parents[place] = parent"),
        ),
        "fills in a list of None",
    ),
]


def accumulated(first="grad.clone()", recorded="total + grad", later="total.add_(grad)"):
    return f"""
        def accumulated(total, grad):
            if total is None:
                return {first}
            if is_grad_enabled():
                return {recorded}
            return {later}
    """


slip, fine = partial(wrong, "autograd-accumulate"), partial(right, "autograd-accumulate")
ACCUMULATE = [
    slip("not-copied", accumulated(first="grad"), "keeps the very tensor"),
    slip("not-copied", accumulated(first="grad.detach()"), "detach for a copy"),
    slip("graph-cut", accumulated(first="grad.detach().clone()"), "a copy with no history"),
    slip("graph-cut", accumulated(recorded="total.data + grad.data"), "a sum with no history"),
    slip("graph-cut", accumulated(recorded="total.detach() + grad"), "the total's history is lost"),
    slip("replaced", accumulated(recorded="grad.clone()", later="grad.clone()"), "the last one"),
    slip("not-in-place", accumulated(later="total + grad"), "always a new sum"),
    slip("in-place-while-recording", accumulated(recorded="total.add_(grad)"), "always in place"),
    slip(
        "in-place-while-recording",
        accumulated().replace("is_grad_enabled()", "grad.requires_grad"),
        "asks the gradient, not the mode",
    ),
    slip(
        "modes-swapped", accumulated(recorded="total.add_(grad)", later="total + grad"), "swapped"
    ),
    slip("not-called", accumulated(first="grad.clone"), "clone with no ()"),
    slip("input-changed", accumulated(later="grad.add_(total)"), "adds into the gradient"),
    slip("tensor-as-condition", accumulated().replace("total is None", "not total"), "not total"),
    slip("uses-none", accumulated().replace("total is None", "False"), "no first case"),
    slip(
        "cpu-tensor", accumulated(first="torch.zeros(grad.shape, dtype=grad.dtype) + grad"), "CPU"
    ),
    fine(accumulated(), "three cases"),
    fine(
        """
        def accumulated(total, grad):
            if total is None:
                total = torch.zeros_like(grad)
            if torch.is_grad_enabled():
                total = total + grad
            else:
                total += grad
            return total
        """,
        "starts from zeros",
    ),
    fine(
        """
        def accumulated(total, grad):
            if total is None:
                return grad * 1
            return (total.clone() if is_grad_enabled() else total).add_(grad)
        """,
        "copies the total first",
    ),
]

ANSWERS = SHOULD_RECORD + LINK + ACCUMULATE
