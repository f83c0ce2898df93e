"""Answers to the pieces of lesson 2."""

from tests.bank import autograd_programs, autograd_recording, edit, right, wrong


def order(body):
    return "def topological_order(root):" + body.replace("\n        ", "\n    ")


def backward(body):
    return "def backward_pass(root, seed):" + body.replace("\n        ", "\n    ")


def unbroadcast(body):
    return "def unbroadcast(grad, shape):" + body.replace("\n        ", "\n    ")


def rules(**bodies):
    """A class for each name, whose `backward` has the given body."""
    header = "class {}(Op):\n    @staticmethod\n    def backward(ctx, grad):"
    return "\n".join(header.format(name) + body for name, body in bodies.items())


RECURSIVE = order("""
        seen, finished = set(), []
        def visit(node):
            if node not in seen:
                seen.add(node)
                for parent in node.parents:
                    visit(parent)
                finished.append(node)
        visit(root)
        return finished[::-1]
""")
DEPTH_FIRST = order("""
        seen, finished, stack = set(), [], [(root, False)]
        while stack:
            node, done = stack.pop()
            if done:
                finished.append(node)
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                stack.extend((parent, False) for parent in node.parents)
        return finished[::-1]
""")
BREADTH_FIRST = order("""
        found, seen = [root], {root}
        for node in found:
            for parent in node.parents:
                if parent not in seen:
                    seen.add(parent)
                    found.append(parent)
        return found
""")
ITERATORS = order("""
        from collections import deque
        result, seen, path = deque(), {id(root)}, [(root, iter(root.parents))]
        while path:
            parent = next((p for p in path[-1][1] if id(p) not in seen), None)
            if parent is None:
                result.appendleft(path.pop()[0])
            else:
                seen.add(id(parent))
                path.append((parent, iter(parent.parents)))
        return list(result)
""")

ORDER = [
    wrong("autograd-order", "recursion", RECURSIVE, "a recursive walk"),
    wrong("autograd-order", "too-early", BREADTH_FIRST, "breadth first"),
    wrong("autograd-order", "reversed", edit("return order", "return order[::-1]"), "leaves first"),
    wrong("autograd-order", "missing-node", edit("return order", "return order[1:]"), "no root"),
    wrong(
        "autograd-order",
        "never-ready",
        edit("for parent in node.parents", "for parent in set(node.parents)"),
        "a double parent is counted twice and released once",
    ),
    wrong(
        "autograd-order",
        "repeated-node",
        edit(
            "users[parent] -= 1\n            if users[parent] == 0:",
            "users[parent] -= 1\n        for parent in node.parents:\n"
            "            if users[parent] == 0 and len(order) < 5000:",
        ),
        "a double parent becomes ready twice",
    ),
    wrong(
        "autograd-order",
        "slow-search",
        DEPTH_FIRST.replace("set()", "[]").replace("seen.add", "seen.append"),
        "seen nodes in a list",
    ),
    wrong(
        "autograd-order",
        "state-kept",
        DEPTH_FIRST.replace("(root):", "(root, seen=set()):").replace(
            "seen, finished, stack = set(), ", "finished, stack = "
        ),
        "seen nodes in a default argument",
    ),
    wrong(
        "autograd-order",
        "type",
        DEPTH_FIRST.replace("finished[::-1]", "reversed(finished)"),
        "an iterator",
    ),
    wrong(
        "autograd-order",
        "forbidden",
        "import sys\nsys.setrecursionlimit(10_000)\n" + RECURSIVE,
        "a higher recursion limit",
    ),
    wrong(
        "autograd-order",
        "double-parent",
        edit("in unexplored.pop().parents", "in set(unexplored.pop().parents)"),
        "a double parent is counted once and released twice",
    ),
    wrong(
        "autograd-order",
        "double-parent",
        edit(
            "in unexplored.pop().parents",
            "in set(unexplored.pop().parents)",
            "ready.pop()",
            "ready.pop(0)",
        ),
        "the same, with a queue",
    ),
    wrong(
        "autograd-order",
        "never-ready",
        edit("    unexplored.append(parent)", "unexplored.append(parent)"),
        "counts along every path",
    ),
    wrong(
        "autograd-order",
        "missing-node",
        edit("return order", "return [node for node in order if node.parents]"),
        "no leaves",
    ),
    wrong(
        "autograd-order",
        "too-early",
        order("""
        seen, finished, stack = {root}, [], [(root, False)]
        while stack:
            node, done = stack.pop()
            if done:
                finished.append(node)
                continue
            stack.append((node, True))
            for parent in node.parents:
                if parent not in seen:
                    seen.add(parent)
                    stack.append((parent, False))
        return finished[::-1]
"""),
        "depth first, but marks a node when it is pushed",
    ),
    wrong(
        "autograd-order",
        "endless",
        edit("unexplored.pop()", "unexplored[-1]"),
        "never takes a node off the list",
    ),
    wrong("autograd-order", "no-count", edit("unexplored.append(parent)", "pass"), "one level"),
    wrong("autograd-order", "node-as-tensor", edit("[root]", "[root.grad_fn]"), "root.grad_fn"),
    right("autograd-order", DEPTH_FIRST, "depth first, with a flag"),
    right("autograd-order", ITERATORS, "depth first, with iterators and ids"),
]

DELIVER = "grads[parent] = grads[parent] + grad if parent in grads else grad"
BACKWARD = [
    wrong("autograd-backward", "seed-for-all", edit("grads.pop(node)", "seed"), "always the seed"),
    wrong(
        "autograd-backward",
        "rule-ignored",
        edit(
            *("grads.pop(node)", "grads[node]"),
            *(DELIVER, "grads[parent] = grads.get(parent, 0) + grads[node]"),
        ),
        "sends on what it received",
    ),
    wrong(
        "autograd-backward",
        "tensor-as-condition",
        edit("if node in grads", "if grads.get(node)"),
        "asks whether a gradient is true",
    ),
    wrong("autograd-backward", "overwritten", edit(DELIVER, "grads[parent] = grad"), "last share"),
    wrong(
        "autograd-backward",
        "overwritten",
        edit(DELIVER, "grads.setdefault(parent, grad)"),
        "first share",
    ),
    wrong(
        "autograd-backward",
        "input-changed",
        edit("grads[parent] + grad", "grads[parent].add_(grad)"),
        "adds in place",
    ),
    wrong(
        "autograd-backward",
        "upstream-ignored",
        edit("root: seed", "root: torch.ones_like(seed)"),
        "always starts from ones",
    ),
    wrong(
        "autograd-backward",
        "leaves-not-reached",
        edit("topological_order(root)", "reversed(topological_order(root))"),
        "walks from the leaves",
    ),
    wrong(
        "autograd-backward",
        "leaves-not-reached",
        edit("if node in grads", "if node in grads and node.parents"),
        "skips the leaves",
    ),
    wrong("autograd-backward", "not-skipped", edit("if node in grads", "if True"), "never skips"),
    wrong(
        "autograd-backward",
        "not-skipped",
        edit("if node in grads:", "if node not in grads:\n            break\n        else:"),
        "stops at a node with no mail",
    ),
    wrong(
        "autograd-backward",
        "not-skipped",
        edit("{root: seed}", "dict.fromkeys(topological_order(root), 0) | {root: seed}"),
        "every node starts at 0",
    ),
    wrong(
        "autograd-backward",
        "overwritten",
        edit("node.propagate(grads.pop(node))", "dict(node.propagate(grads.pop(node))).items()"),
        "a dictionary of the pairs",
    ),
    wrong("autograd-backward", "no-entry", edit(DELIVER, "grads[parent] += grad"), "no first case"),
    wrong(
        "autograd-backward",
        "graph-cut",
        edit("grads[parent] + grad", "grads[parent].data + grad.data"),
        "adds without a graph",
    ),
    wrong(
        "autograd-backward",
        "runs-twice",
        backward("""
        waiting = [(root, seed)]
        while waiting:
            node, grad = waiting.pop()
            waiting += node.propagate(grad)
"""),
        "follows every path",
    ),
    wrong(
        "autograd-backward",
        "gradients-kept",
        backward("""
        root.total = seed
        for node in topological_order(root):
            if hasattr(node, "total"):
                for parent, grad in node.propagate(node.total):
                    parent.total = parent.total + grad if hasattr(parent, "total") else grad
"""),
        "gradients on the nodes",
    ),
    wrong(
        "autograd-backward",
        "gradients-kept",
        edit(
            *("def backward_pass", "grads = {}\ndef backward_pass"),
            *("grads = {root: seed}", "grads[root] = seed", "grads.pop(node)", "grads[node]"),
        ),
        "a dictionary outside the function",
    ),
    wrong(
        "autograd-backward",
        "zero-skipped",
        edit("if node in grads", "if node in grads and grads[node].any()"),
        "skips a gradient of zero",
    ),
    right(
        "autograd-backward",
        backward("""
        nodes = topological_order(root)
        mail = {node: [] for node in nodes}
        mail[root].append(seed)
        for node in nodes:
            if not mail[node]:
                continue
            for parent, share in node.propagate(sum(mail[node][1:], mail[node][0])):
                mail[parent].append(share)
"""),
        "a list of shares for each node",
    ),
    right(
        "autograd-backward",
        backward("""
        totals = {id(root): seed}
        for node in topological_order(root):
            total = totals.get(id(node))
            for parent, share in [] if total is None else node.propagate(total):
                totals[id(parent)] = totals.get(id(parent), 0) + share
"""),
        "by id, starting from 0",
    ),
]

ONE_SUM = unbroadcast("""
        padded = (1,) * (grad.ndim - len(shape)) + tuple(shape)
        dims = tuple(dim for dim, size in enumerate(padded) if size == 1)
        return (grad.sum(dims) if dims else grad).reshape(shape)
""")
UNBROADCAST = [
    wrong(
        "autograd-unbroadcast",
        "stretched-dims",
        edit("if size != shape[dim]", "if False"),
        "only new dims",
    ),
    wrong("autograd-unbroadcast", "stretched-dims", edit(", keepdim=True", ""), "no keepdim"),
    wrong(
        "autograd-unbroadcast",
        "new-dims",
        edit("grad.dim() - len(shape)", "0"),
        "only stretched dims",
    ),
    wrong(
        "autograd-unbroadcast",
        "several-new-dims",
        edit("for _ in range(grad.dim() - len(shape))", "if grad.dim() > len(shape)"),
        "one new dim at most",
    ),
    wrong(
        "autograd-unbroadcast",
        "several-new-dims",
        edit("for _ in", "for new in", "sum(0)", "sum(new)"),
        "forgets that dims move down",
    ),
    wrong(
        "autograd-unbroadcast",
        "stretched-to-zero",
        edit("size != shape[dim]", "size > shape[dim]"),
        "only dims that grew",
    ),
    wrong("autograd-unbroadcast", "averaged", edit(".sum(", ".mean("), "a mean"),
    wrong(
        "autograd-unbroadcast",
        "empty-dims",
        ONE_SUM.replace(" if dims else grad", ""),
        "sums over an empty tuple",
    ),
    wrong(
        "autograd-unbroadcast",
        "graph-cut",
        edit("return grad", "return grad.detach()"),
        "loses the graph",
    ),
    wrong(
        "autograd-unbroadcast",
        "forbidden",
        unbroadcast("\n        return grad.sum_to_size(shape)"),
        "asks the library",
    ),
    wrong("autograd-unbroadcast", "misaligned", edit("sum(0)", "sum(-1)"), "sums the last dims"),
    right("autograd-unbroadcast", ONE_SUM, "one sum and a reshape"),
    right(
        "autograd-unbroadcast",
        unbroadcast("""
        for back in range(1, len(shape) + 1):
            if shape[-back] == 1:
                grad = grad.sum(-back).unsqueeze(-back)
        while grad.ndim > len(shape):
            grad = grad.sum(dim=0)
        return grad
"""),
        "from the right",
    ),
]

DIVISOR = "-grad * (a / b) / b"
MUL = [
    wrong("autograd-mul", "sign", edit("-grad", "grad"), "the divisor loses its minus"),
    wrong("autograd-mul", "input-factor", edit(DIVISOR, "-grad * a / b"), "b is not squared"),
    wrong("autograd-mul", "input-factor", edit(DIVISOR, "-grad / (b * b)"), "a is forgotten"),
    wrong(
        "autograd-mul",
        "upstream-ignored",
        edit("grad * b,", "torch.ones_like(grad) * b,"),
        "only the local derivative",
    ),
    wrong(
        "autograd-mul",
        "operands-swapped",
        edit("grad * b, a.shape", "grad * a, a.shape", "grad * a, b.shape", "grad * b, b.shape"),
        "each operand times itself",
    ),
    wrong(
        "autograd-mul",
        "not-summed",
        edit("unbroadcast(grad * b, a.shape)", "grad * b"),
        "no unbroadcast",
    ),
    wrong(
        "autograd-mul",
        "not-summed",
        edit("unbroadcast(grad / b, a.shape)", "unbroadcast(grad, a.shape) / b"),
        "unbroadcasts too early",
    ),
    wrong("autograd-mul", "parentheses", edit(DIVISOR, "-grad * a / b * b"), "b cancels"),
    wrong("autograd-mul", "roles-swapped", edit(DIVISOR, "-grad * b / (a * a)"), "a for b"),
    wrong(
        "autograd-mul", "epsilon", edit(DIVISOR, "-grad * a / (b * b + 1e-12)"), "a safe divisor"
    ),
    wrong(
        "autograd-mul",
        "one-gradient-only",
        edit("if needs_b", "if needs_b and not needs_a"),
        "one operand or the other",
    ),
    wrong(
        "autograd-mul",
        "other-operands-shape",
        edit("grad * a, b.shape", "grad * a, a.shape"),
        "both get the shape of a",
    ),
    wrong("autograd-mul", "upstream-ignored", edit("-grad * ", "-"), "no upstream for the divisor"),
    wrong("autograd-mul", "graph-cut", edit("grad * b,", "grad * b.data,"), "a raw factor"),
    wrong("autograd-mul", "graph-cut", edit("(a / b)", "(a / b).detach()"), "a detached quotient"),
    wrong(
        "autograd-mul",
        "wrong-flag",
        edit("needs_a, needs_b =", "needs_b, needs_a ="),
        "the flags are swapped",
    ),
    right(
        "autograd-mul",
        edit(f"unbroadcast({DIVISOR}, b.shape)", "-unbroadcast(grad * a, b.shape) / b / b"),
        "divides after the sum",
    ),
    right(
        "autograd-mul",
        rules(
            Mul="""
        a, b = ctx.saved_tensors
        return unbroadcast(b * grad, a.shape), unbroadcast(a * grad, b.shape)
""",
            Div="""
        a, b = ctx.saved_tensors
        return unbroadcast(grad * (1 / b), a.shape), -unbroadcast(grad * a / (b * b), b.shape)
""",
        ),
        "always both gradients",
    ),
    right(
        "autograd-mul",
        rules(
            Mul="""
        saved = ctx.saved_tensors
        return [unbroadcast(grad.mul(y), x.shape) for x, y in zip(saved, saved[::-1])]
""",
            Div="""
        a, b = ctx.saved_tensors
        return (grad * b**-1).sum_to_size(a.shape), (-a * b**-2 * grad).sum_to_size(b.shape)
""",
        ),
        "a loop, and negative powers",
    ),
]

POW = [
    wrong("autograd-pow", "exponent-not-lowered", edit("(n - 1)", "n"), "the same exponent"),
    wrong("autograd-pow", "exponent-raised", edit("(n - 1)", "(n + 1)"), "as for an integral"),
    wrong("autograd-pow", "exponent-not-a-factor", edit("grad * n *", "grad *"), "no factor n"),
    wrong("autograd-pow", "only-squares", edit("x ** (n - 1)", "x"), "fitted to a square"),
    wrong("autograd-pow", "zero-exponent", edit("n == 0", "False"), "no case for 0"),
    wrong("autograd-pow", "divided-by-x", edit("x ** (n - 1)", "x**n / x"), "divides by x"),
    wrong("autograd-pow", "upstream-ignored", edit("grad * n *", "n *"), "no upstream"),
    wrong("autograd-pow", "parentheses", edit("x ** (n - 1)", "x**n - 1"), "subtracts afterwards"),
    wrong("autograd-pow", "parentheses", edit("n * x **", "(n * x) **"), "n inside the power"),
    wrong("autograd-pow", "negative-exponent", edit("n == 0", "n <= 0"), "nothing below 0"),
    wrong("autograd-pow", "dtype", edit("grad * 0", "torch.zeros(grad.shape)"), "float32 zeros"),
    wrong("autograd-pow", "tensor-as-condition", edit("n == 0", "x == 0"), "tests x for n"),
    wrong("autograd-pow", "epsilon", edit("x ** (", "(x + 1e-12) ** ("), "a safe base"),
    wrong(
        "autograd-pow",
        "zero-entry",
        edit("grad * n * x ** (n - 1)", "torch.where(x == 0, 0.0, grad * n * x ** (n - 1))"),
        "no gradient where x is 0",
    ),
    wrong(
        "autograd-pow",
        "fitted",
        edit("n * x ** (n - 1)", "n * x ** {3: 2, 2: 1, 1: 0, -2: -3, 0.5: -0.5}[n]"),
        "fitted to the visible exponents",
    ),
    wrong("autograd-pow", "sign-lost", edit("x ** (", "x.abs() ** ("), "a positive base"),
    wrong("autograd-pow", "zero-exponent", edit("grad * 0", "grad"), "the slope 1 for n = 0"),
    wrong("autograd-pow", "input-changed", edit("grad * n *", "grad.mul_(n) *"), "in place"),
    wrong("autograd-pow", "graph-cut", edit("x ** (n - 1)", "x.data ** (n - 1)"), "raw input"),
    right(
        "autograd-pow",
        rules(
            Pow="""
        x, n = ctx.saved_tensors[0], ctx.exponent
        return x.pow(n - 1).mul(n).mul(grad) if n else torch.zeros_like(x)
"""
        ),
        "with methods",
    ),
    right(
        "autograd-pow",
        rules(
            Pow="""
        (x,) = ctx.saved_tensors
        lowered = 0 if ctx.exponent == 0 else ctx.exponent - 1
        return (ctx.exponent * x**lowered * grad,)
"""
        ),
        "a safe exponent, and a tuple",
    ),
]

ELEMENTWISE = [
    wrong("autograd-elementwise", "exp-twice", edit("grad * y", "grad * y.exp()"), "y taken for x"),
    wrong("autograd-elementwise", "sign", edit("grad * cos", "-grad * cos"), "the rule of cos"),
    wrong("autograd-elementwise", "upstream-ignored", edit("grad / x", "1 / x"), "no upstream"),
    wrong("autograd-elementwise", "derivative-inverted", edit("grad / x", "grad * x"), "times x"),
    wrong("autograd-elementwise", "value-for-derivative", edit("cos(x)", "sin(x)"), "sin again"),
    wrong("autograd-elementwise", "log-base", edit("/ x", "/ (x * math.log(10))"), "base 10"),
    wrong(
        "autograd-elementwise",
        "graph-cut",
        edit("cos(x)", "torch.tensor(np.cos(x.array))"),
        "NumPy's cosine",
    ),
    wrong("autograd-elementwise", "upside-down", edit("grad / x", "x / grad"), "upside down"),
    wrong("autograd-elementwise", "epsilon", edit("/ x", "/ (x + 1e-8)"), "a safe logarithm"),
    wrong("autograd-elementwise", "degrees", edit("cos(x)", "cos(x * math.pi / 180)"), "degrees"),
    wrong(
        "autograd-elementwise",
        "power-rule",
        edit("grad * y", "grad * y.log() * y / math.e"),
        "exp taken for a power",
    ),
    wrong(
        "autograd-elementwise",
        "derivative-of-upstream",
        edit("grad * cos(x)", "cos(grad) * x"),
        "the cosine of grad",
    ),
    wrong(
        "autograd-elementwise",
        "sign-lost",
        edit("cos(x)", "(1 - sin(x) ** 2) ** 0.5"),
        "the cosine as a root",
    ),
    wrong("autograd-elementwise", "one-number", edit("cos(x)", "math.cos(x)"), "math's cosine"),
    wrong("autograd-elementwise", "input-changed", edit("grad * y", "grad.mul_(y)"), "in place"),
    right(
        "autograd-elementwise",
        edit("grad * y", "y.mul(grad)", "grad / x", "grad * x**-1", "cos(x)", "x.cos()"),
        "methods and a power",
    ),
    right(
        "autograd-elementwise",
        edit("grad / x", "grad * (-x.log()).exp()", "cos(x)", "sin(x + math.pi / 2)"),
        "by identities",
    ),
]

SUM = [
    wrong("autograd-sum", "reshape-for-expand", edit("expand(", "reshape("), "reshape to copy"),
    wrong("autograd-sum", "wrong-axis", edit("if not keepdim", "if False"), "only expands"),
    wrong("autograd-sum", "wrong-axis", edit("unsqueeze(dim)", "unsqueeze(0)"), "dims in front"),
    wrong("autograd-sum", "wrong-axis", edit("unsqueeze(dim)", "unsqueeze(-1)"), "dims at the end"),
    wrong(
        "autograd-sum",
        "wrong-axis",
        edit("grad = grad.unsqueeze", "grad.unsqueeze"),
        "takes unsqueeze to work in place",
    ),
    wrong("autograd-sum", "keepdim", edit("if not keepdim", "if True"), "ignores keepdim"),
    wrong("autograd-sum", "several-dims", edit("in dims:", "in dims[:1]:"), "the first dim only"),
    wrong("autograd-sum", "several-dims", edit("in dims:", "in dims[::-1]:"), "in falling order"),
    wrong(
        "autograd-sum",
        "averaged",
        edit("expand(input_shape)", "expand(input_shape) * grad.numel() / math.prod(input_shape)"),
        "the rule of a mean",
    ),
    wrong(
        "autograd-sum",
        "upstream-ignored",
        edit("grad.expand(input_shape)", "grad.new_ones(input_shape)"),
        "all ones",
    ),
    wrong("autograd-sum", "not-expanded", edit(".expand(input_shape)", ""), "never expands"),
    wrong("autograd-sum", "graph-cut", edit("grad.expand", "grad.data.expand"), "raw gradient"),
    right(
        "autograd-sum",
        rules(
            Sum="""
        kept = [1 if dim in ctx.dims else size for dim, size in enumerate(ctx.input_shape)]
        return grad.reshape(kept) * grad.new_ones(ctx.input_shape)
"""
        ),
        "reshapes, and multiplies by ones",
    ),
    right(
        "autograd-sum",
        rules(
            Sum="""
        for dim in ctx.dims:
            piece = grad if ctx.keepdim else grad.unsqueeze(dim)
            grad = torch.cat([piece] * ctx.input_shape[dim], dim)
        return grad
"""
        ),
        "joins copies",
    ),
]


def matrices(grad_a, grad_b):
    return rules(
        MatMul=f"""
        a, b = ctx.saved_tensors
        return unbroadcast({grad_a}, a.shape), unbroadcast({grad_b}, b.shape)
"""
    )


MATMUL = [
    wrong(
        "autograd-matmul", "squeezed-all", edit("reshape(b.shape)", "squeeze()"), "a bare squeeze"
    ),
    wrong("autograd-matmul", "two-dims-only", matrices("grad @ b.t()", "a.t() @ grad"), "with t()"),
    wrong("autograd-matmul", "vector-operand", matrices("grad @ b.mT", "a.mT @ grad"), "no vector"),
    wrong("autograd-matmul", "batch-operand", edit(".mT", ".T"), "reverses all dims"),
    wrong("autograd-matmul", "no-transpose", edit(".mT", ""), "no transposes"),
    wrong("autograd-matmul", "wrong-side", matrices("b.mT @ grad", "grad @ a.mT"), "wrong sides"),
    wrong("autograd-matmul", "entry-by-entry", matrices("grad * b", "grad * a"), "the rule of *"),
    wrong(
        "autograd-matmul",
        "not-summed",
        edit("unbroadcast(left.mT @ grad, right.shape)", "(left.mT @ grad)"),
        "a shared matrix is not summed",
    ),
    wrong(
        "autograd-matmul",
        "vector-and-batch",
        edit("grad.unsqueeze(-2)", "grad.unsqueeze(0)"),
        "the row's dim goes in front of the batch",
    ),
    wrong("autograd-matmul", "two-vectors", edit("if a.dim()", "elif a.dim()"), "one vector only"),
    wrong(
        "autograd-matmul",
        "vector-operand",
        edit(".reshape(a.shape)", "", ".reshape(b.shape)", ""),
        "a vector's gradient stays a matrix",
    ),
    wrong(
        "autograd-matmul",
        "one-gradient-only",
        edit("if needs_b", "if needs_b and not needs_a"),
        "one operand or the other",
    ),
    wrong(
        "autograd-matmul",
        "not-summed",
        edit(
            "unbroadcast(left.mT @ grad, right.shape)",
            "((left.mT @ grad).sum(0) if grad.dim() > right.dim() else left.mT @ grad)",
        ),
        "sums over one new batch dim only",
    ),
    wrong("autograd-matmul", "transposed", edit("left.mT @ grad", "grad.mT @ left"), "transposed"),
    wrong("autograd-matmul", "graph-cut", edit("right.mT", "right.data.mT"), "a raw operand"),
    right(
        "autograd-matmul",
        rules(
            MatMul="""
        a, b = ctx.saved_tensors
        if a.ndim == b.ndim == 1:
            return grad * b, grad * a
        if b.ndim == 1:
            column = grad.unsqueeze(-1)
            return column * b, unbroadcast(column * a, b.shape)
        if a.ndim == 1:
            row = grad.unsqueeze(-2)
            return unbroadcast((row * b).sum(-1), a.shape), a.unsqueeze(1) * row
        grad_a, grad_b = grad @ b.transpose(-1, -2), a.transpose(-1, -2) @ grad
        return unbroadcast(grad_a, a.shape), unbroadcast(grad_b, b.shape)
"""
        ),
        "a branch for each kind",
    ),
    right(
        "autograd-matmul",
        rules(
            MatMul="""
        a, b = ctx.saved_tensors
        rows = a[None] if a.ndim == 1 else a
        columns = b[:, None] if b.ndim == 1 else b
        grad = grad.reshape(matmul_shape(rows.shape, columns.shape))
        grad_a = unbroadcast((columns @ grad.mT).mT, rows.shape)
        grad_b = unbroadcast((grad.mT @ rows).mT, columns.shape)
        return grad_a.reshape_as(a), grad_b.reshape_as(b)
"""
        ),
        "reshapes the gradient once",
    ),
]

MASKED = "where(not_raised & not_lowered, grad, 0)"
CLAMP = [
    wrong("autograd-clamp", "on-the-bound", edit("x >= low", "x > low"), "a strict lower bound"),
    wrong("autograd-clamp", "on-the-bound", edit("x <= high", "x < high"), "a strict upper bound"),
    wrong("autograd-clamp", "upper-bound-ignored", edit(" & not_lowered", ""), "ReLU only"),
    wrong("autograd-clamp", "lower-bound-ignored", edit("not_raised & ", ""), "no lower bound"),
    wrong("autograd-clamp", "nothing-masked", edit(" & ", " | "), "or in place of and"),
    wrong("autograd-clamp", "mask-inverted", edit("grad, 0)", "0, grad)"), "the wrong way round"),
    wrong("autograd-clamp", "gradient-clamped", edit(MASKED, "grad.clamp(low, high)"), "clamps"),
    wrong(
        "autograd-clamp",
        "upstream-ignored",
        edit(MASKED, "(not_raised & not_lowered).to(grad.dtype)"),
        "the mask alone",
    ),
    wrong(
        "autograd-clamp",
        "tensor-as-condition",
        edit(MASKED, "grad * (low <= x <= high)"),
        "a chained comparison",
    ),
    wrong(
        "autograd-clamp",
        "mask-of-gradient",
        edit("x >= low", "grad >= low", "x <= high", "grad <= high"),
        "compares grad",
    ),
    wrong("autograd-clamp", "input-passes", edit("grad, 0)", "x, 0)"), "passes x on"),
    wrong(
        "autograd-clamp",
        "parentheses",
        edit(MASKED, "grad * (x >= low & x <= high)"),
        "comparisons with no parentheses",
    ),
    wrong(
        "autograd-clamp",
        "input-changed",
        edit(MASKED, "grad.mul_(not_raised & not_lowered)"),
        "masks in place",
    ),
    wrong("autograd-clamp", "graph-cut", edit("grad, 0)", "grad.data, 0)"), "raw gradient"),
    right(
        "autograd-clamp",
        edit(MASKED, "torch.where((x < low) | (x > high), 0, grad)"),
        "a mask of what is outside",
    ),
    right("autograd-clamp", edit(MASKED, "grad * not_raised * not_lowered"), "masks as factors"),
    right(
        "autograd-clamp",
        edit(MASKED, "grad.masked_fill(x.clamp(low, high) != x, 0)"),
        "zero where the value changed",
    ),
]

ADDED = "return add_at(zeros, index, grad)"
INDEX = [
    wrong("autograd-index", "overwritten", edit("return add_at", "return put_at"), "put_at"),
    wrong(
        "autograd-index",
        "overwritten",
        edit(ADDED, "zeros[index] += grad\n        return zeros"),
        "with +=",
    ),
    wrong(
        "autograd-index",
        "result-dropped",
        edit(ADDED, "add_at(zeros, index, grad)\n        return zeros"),
        "takes add_at to work in place",
    ),
    wrong("autograd-index", "not-from-zero", edit("new_zeros", "new_ones"), "starts from ones"),
    wrong(
        "autograd-index",
        "shape-of-grad",
        edit("new_zeros(input_shape)", "new_zeros(grad.shape)"),
        "zeros like grad",
    ),
    wrong(
        "autograd-index",
        "upstream-ignored",
        edit("index, grad)", "index, torch.ones_like(grad))"),
        "counts the uses",
    ),
    right(
        "autograd-index",
        edit("zeros, index, grad", "x=zeros, index=index, values=grad"),
        "with the argument names of the lesson",
    ),
    wrong("autograd-index", "dtype", edit("grad.new_zeros", "torch.zeros"), "always float32"),
    wrong(
        "autograd-index",
        "graph-cut",
        edit(ADDED, "np.add.at(zeros.array, index, grad.array)\n        return zeros"),
        "NumPy's add.at",
    ),
    right(
        "autograd-index",
        edit("grad.new_zeros(input_shape)", "torch.zeros(input_shape).to(grad)"),
        "zeros that are cast",
    ),
    wrong(
        "autograd-index",
        "cpu-tensor",
        rules(
            Index="""
        size = math.prod(ctx.input_shape)
        places = torch.tensor(np.arange(size).reshape(ctx.input_shape)[ctx.index]).reshape(-1)
        flat = grad.new_zeros(size).scatter_add(0, places, grad.reshape(-1))
        return flat.reshape(ctx.input_shape)
"""
        ),
        "scatters to places on the CPU",
    ),
    right(
        "autograd-index",
        rules(
            Index="""
        size = math.prod(ctx.input_shape)
        places = torch.arange(size, device=grad.device).reshape(ctx.input_shape)
        places = torch.tensor(places.array[ctx.index].tolist(), device=grad.device).long()
        flat = grad.new_zeros(size).scatter_add(0, places.reshape(-1), grad.reshape(-1))
        return flat.reshape(ctx.input_shape)
"""
        ),
        "scatters into a flat tensor",
    ),
]

ANSWERS = ORDER + BACKWARD + UNBROADCAST + MUL + POW + ELEMENTWISE + SUM + MATMUL + CLAMP + INDEX
ANSWERS += autograd_recording.ANSWERS + autograd_programs.ANSWERS
