"""Small changes to a program's syntax tree, of the kinds by which people get one wrong."""

import ast
import copy
from collections.abc import Iterator
from typing import Any, TypeAlias

# A node's parent, the field that holds it, and its position if that field is a list.
Place: TypeAlias = tuple[ast.AST, str, int | None]
# What to look at, in a student's words, and the node to put in the place of the old one.
Edit: TypeAlias = tuple[str, Any]

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
_PAIRS = [
    ("min", "max"),
    ("amin", "amax"),
    ("argmin", "argmax"),
    ("any", "all"),
    ("sum", "mean"),
    ("sin", "cos"),
    ("exp", "log"),
    ("sqrt", "square"),
    ("floor", "ceil"),
    ("add_", "sub_"),
    ("mul_", "div_"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("squeeze", "unsqueeze"),
    ("stack", "cat"),
]
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_DROPPABLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Raise, ast.Return, ast.If)
_LOOKALIKES = {ast.BitXor: ast.Pow, ast.Mult: ast.MatMult, ast.Sub: ast.Div, ast.Div: ast.Sub}
_REDUCTIONS = (
    "sum",
    "mean",
    "max",
    "min",
    "amax",
    "var",
    "std",
    "norm",
    "logsumexp",
    "argmin",
    "argmax",
)
_BLOCKS = (ast.For, ast.While, ast.If, ast.With)


def places(parent: ast.AST, statement: Any = None) -> Iterator[tuple[Place, ast.stmt, ast.AST]]:
    """Every node with its place and statement, but for annotations and the wording of errors."""
    for name, value in ast.iter_fields(parent):
        if name in ("annotation", "returns") or isinstance(parent, ast.Raise | ast.JoinedStr):
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST):
                inner = node if isinstance(node, ast.stmt) else statement
                yield (parent, name, index), inner, node
                yield from places(node, inner)


def text_with(tree: ast.AST, place: Place, replacement: ast.AST) -> str:
    """The program with that change. The tree is left as it was."""
    parent, name, index = place
    holder: Any = vars(parent) if index is None else getattr(parent, name)
    key = name if index is None else index
    original, holder[key] = holder[key], replacement
    try:
        return ast.unparse(ast.fix_missing_locations(tree))
    finally:
        holder[key] = original


def slips(node: ast.AST) -> Iterator[Edit]:
    """One operator, sign, constant, name, keyword or line, changed or dropped."""
    if isinstance(node, (*_DROPPABLE, ast.For, ast.While, ast.Break, ast.Continue)):
        yield "whether it should be there at all", ast.Pass()
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        for other in _OPERATORS.get(type(node.op), []):
            yield f"the operator in {_quoted(node)}", _but(node, op=other())
    match node:
        case ast.BinOp(left, op, right):
            yield f"whether {_quoted(right)} belongs there", left
            yield f"whether {_quoted(left)} belongs there", right
            if isinstance(op, _ORDERED):
                yield (
                    f"the order of the operands in {_quoted(node)}",
                    _but(node, left=right, right=left),
                )
        case ast.AugAssign(target, _, value):
            yield "whether the old value should be kept", ast.Assign([target], value)
        case ast.Compare(_, ops):
            for at, test in enumerate(ops):
                for other in _OPERATORS[type(test)]:
                    changed = _but(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
                    yield f"the comparison {_quoted(node)}", changed
        case ast.UnaryOp(op, operand):
            yield (
                f"the {'sign' if isinstance(op, ast.USub) else 'negation'} in {_quoted(node)}",
                operand,
            )
        case ast.If(condition) | ast.IfExp(condition):
            opposite = _but(node, test=ast.UnaryOp(ast.Not(), condition))
            yield f"which way round the condition {_quoted(condition)} is", opposite
        case ast.Continue():
            yield "where `continue` goes on", ast.Break()
        case ast.Constant(bool(flag)):
            yield f"the `{flag}`", ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            yield from ((f"the number `{number}`", ast.Constant(number + by)) for by in (1, -1))
        case ast.Name(name, ast.Load()) if name in _OPPOSITES:
            yield f"whether `{name}` is the right function", _but(node, id=_OPPOSITES[name])
        case ast.Attribute(value, "T" | "mT"):
            yield f"the transpose {_quoted(node)}", value
        case ast.Attribute(_, name, ast.Load()) if name in _OPPOSITES:
            yield f"whether `{name}` is the right function", _but(node, attr=_OPPOSITES[name])
        case ast.Call(_, _, keywords):
            for at, keyword in enumerate(keywords):
                fewer = _but(node, keywords=keywords[:at] + keywords[at + 1 :])
                yield f"the argument {_quoted(keyword)}", fewer


def omissions(node: ast.AST, names: list[str]) -> Iterator[Edit]:
    """Something small that was left out, or written as its lookalike."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name)) as call) if name.endswith("Error"):
            yield "this error: it is made, and never raised", ast.Raise(call)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() | ast.Attribute() as owner)) as call):
            # Any other owner may be a module, and would stay replaced for the next try.
            if ast.unparse(owner).partition(".")[0] in (*names, "self"):
                yield "the result of this call, which is thrown away", ast.Assign([owner], call)
        case ast.Expr(ast.Attribute() as method):
            yield f"{_quoted(method)}: it is never called", ast.Expr(ast.Call(method, [], []))
        case ast.Assert(ast.Tuple([test, *_])):
            yield "the brackets: a tuple is always true", ast.Assert(test)
        case ast.AugAssign(target, op, value):
            new = ast.Assign([target], ast.BinOp(target, op, value))
            yield "the change in place, which every holder of that value sees", new
            copying = ast.Call(ast.Attribute(target, "copy_", ast.Load()), [value], [])
            yield "whether the old value is counted twice", ast.Expr(copying)
            for name in names if isinstance(value, ast.Constant) else ():
                step = ast.Name(name, ast.Load())
                yield f"whether the step is always {_quoted(value)}", _but(node, value=step)
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            added = ast.AugAssign(target, ast.Add(), value)
            yield f"the old value of {_quoted(target)}, which is overwritten", added
            if isinstance(value, ast.BinOp) and ast.unparse(value.left) == ast.unparse(target):
                in_place = ast.AugAssign(target, value.op, value.right)
                yield f"{_quoted(target)}: this makes a new value, and leaves the old one", in_place
            if isinstance(value, ast.Attribute):
                copied = _but(node, value=_method(value, "clone"))
                yield f"{_quoted(value)}, which is shared and not copied", copied
        case ast.Break() | ast.Return(None):
            yield "how much this skips", ast.Continue()
        case ast.Return(value):
            yield (
                "`return`, where the caller wants the items one by one",
                ast.Expr(ast.Yield(value)),
            )
        case ast.With([ast.withitem(context)], body):
            yield f"whether {_quoted(context)} belongs there", ast.If(ast.Constant(True), body, [])
        case ast.For() | ast.While():
            yield from _carried_on(node, names)
        case ast.List([first, second], ast.Load()) | ast.Tuple([first, second], ast.Load()):
            yield f"the order in {_quoted(node)}", _but(node, elts=[second, first])
        case ast.BinOp():
            yield from _other_formulas(node)
        case ast.Call():
            yield from _other_calls(node)


def mix_ups(node: ast.AST, names: list[str]) -> Iterator[Edit]:
    """One variable for another, or a count that is off by one."""
    if isinstance(node, ast.Constant) and type(node.value) is int and node.value in (0, 1):
        for number in (-1, -2):
            yield f"the number `{node.value}`", ast.Constant(number)
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names:
        for other in names:
            yield f"whether `{node.id}` is the right variable there", ast.Name(other, ast.Load())
    if isinstance(node, ast.Name | ast.Subscript | ast.Call) and not _is_written(node):
        for op in (ast.Add(), ast.Sub()):
            yield f"whether {_quoted(node)} is off by one", ast.BinOp(node, op, ast.Constant(1))
        yield f"{_quoted(node)}, which is shared and not copied", _method(node, "clone")
        yield f"the sign of {_quoted(node)}", ast.UnaryOp(ast.USub(), node)


def _carried_on(loop: ast.For | ast.While, names: list[str]) -> Iterator[Edit]:
    """A variable takes on, for the next round, a value that this round has computed."""
    used = [each for each in ast.walk(loop) if isinstance(each, ast.Name) and each.id in names]
    written = dict.fromkeys(each.id for each in used if _is_written(each))
    for stale in dict.fromkeys(each.id for each in used if each.id not in written):
        for new in written:
            update = ast.Assign([ast.Name(stale, ast.Store())], ast.Name(new, ast.Load()))
            yield f"`{stale}`, which this loop never changes", _but(loop, body=[*loop.body, update])


def _other_formulas(node: ast.BinOp) -> Iterator[Edit]:
    left, op, right = node.left, node.op, node.right
    if type(op) in _LOOKALIKES:
        yield f"the operator in {_quoted(node)}", _but(node, op=_LOOKALIKES[type(op)]())
    grouping = f"the brackets in {_quoted(node)}: which operation comes first?"
    if isinstance(left, ast.BinOp):
        yield grouping, ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp):
        yield grouping, ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    if isinstance(left, ast.Call) and len(left.args) == 1:
        yield grouping, _but(left, args=[ast.BinOp(left.args[0], op, right)])
    if isinstance(right, ast.Name):
        column = _but(_method(right, "unsqueeze"), args=[ast.Constant(-1)])
        yield f"which dim {_quoted(right)} lines up with", _but(node, right=column)
    if isinstance(op, ast.MatMult):
        turned = f"which way round the matrices of {_quoted(node)} lie"
        yield turned, _but(node, left=_method(left, "t"))
        yield turned, _but(node, right=_method(right, "t"))


def _other_calls(node: ast.Call) -> Iterator[Edit]:
    if len(node.args) >= 2:
        swapped = _but(node, args=[node.args[1], node.args[0], *node.args[2:]])
        yield f"the order of the arguments in {_quoted(node)}", swapped
    if len(node.args) == 1 and not node.keywords:
        yield f"whether the call of {_quoted(node.func)} belongs there", node.args[0]
    if not isinstance(node.func, ast.Attribute):
        return
    name = node.func.attr
    yield f"whether the call of `{name}` belongs there", node.func.value
    if name.endswith("_") and not name.startswith("_"):
        yield f"`{name}`, which works in place", _but(node, func=_but(node.func, attr=name[:-1]))
    if name in _REDUCTIONS:
        kept = _but(node, keywords=[*node.keywords, ast.keyword("keepdim", ast.Constant(True))])
        yield f"the dim that `{name}` removes: what follows lines up with the wrong one", kept
        for dim in () if node.args else (0, 1, -1):
            yield f"which dims `{name}` covers", _but(node, args=[ast.Constant(dim)])


def moves(node: ast.AST) -> Iterator[Edit]:
    """A line moves into a block, out of it, or past its neighbour."""
    body = getattr(node, "body", None)
    if not isinstance(node, (*_BLOCKS, ast.FunctionDef)) or not isinstance(body, list):
        return

    def with_lines(at: int, count: int, *lines: ast.stmt) -> ast.AST:
        return _but(node, body=[*body[:at], *lines, *body[at + count :]])

    for at, line in enumerate(body):
        after = body[at + 1] if at + 1 < len(body) else None
        if isinstance(line, _BLOCKS) and len(line.body) > 1:
            first, last = line.body[0], line.body[-1]
            outside = "whether {} belongs inside its block"
            yield (
                outside.format(_line(last)),
                with_lines(at, 1, _but(line, body=line.body[:-1]), last),
            )
            yield (
                outside.format(_line(first)),
                with_lines(at, 1, first, _but(line, body=line.body[1:])),
            )
        if after is None:
            continue
        if isinstance(line, ast.Expr) and "no_grad()" in ast.unparse(line):
            block = ast.With([ast.withitem(line.value)], body[at + 1 :])
            yield (
                f"{_line(line)}, which does nothing without `with`",
                with_lines(at, len(body), block),
            )
        inside = "whether {} belongs inside the block beside it"
        if isinstance(line, _BLOCKS):
            yield (
                inside.format(_line(after)),
                with_lines(at, 2, _but(line, body=[*line.body, after])),
            )
        if isinstance(after, _BLOCKS):
            yield (
                inside.format(_line(line)),
                with_lines(at, 2, _but(after, body=[line, *after.body])),
            )
        if not isinstance(after, ast.Return):  # That would only drop the line before it.
            yield f"the order of {_line(line)} and {_line(after)}", with_lines(at, 2, after, line)


def _but(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _method(value: ast.expr, name: str) -> ast.Call:
    return ast.Call(ast.Attribute(value, name, ast.Load()), [], [])


def _is_written(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _quoted(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"


def _line(statement: ast.stmt) -> str:
    return f"line {statement.lineno} ({_quoted(statement)})"
