"""Makes every one-step change to the lines of a reference that students write."""

import ast
import copy
from dataclasses import dataclass

from graders.source import SOLUTION_REGION
from tests.quality import kernel_mutation

OPERATORS = {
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
ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
PAIRS = [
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
OPPOSITES = dict(PAIRS) | {second: first for first, second in PAIRS}
DROPPABLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Raise, ast.Return, ast.If)


@dataclass(frozen=True)
class Mutant:
    change: str
    source: str


def mutants(source):
    if "__global__" in source:
        for before, after, text in kernel_mutation.changed_lines(source):
            yield Mutant(f"{before}  ->  {after}", text)
        return
    regions = [
        range(source.count("\n", 0, match.start()) + 1, source.count("\n", 0, match.end()) + 2)
        for match in SOLUTION_REGION.finditer(source)
    ]
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for place, statement, node in _places(tree):
        if not any(getattr(node, "lineno", 0) in region for region in regions):
            continue
        for replacement in _replacements(node):
            before = _first_line(statement)
            _put(place, replacement)
            text = ast.unparse(ast.fix_missing_locations(tree))
            after = _first_line(replacement if node is statement else statement)
            _put(place, node)
            if text not in seen:
                seen.add(text)
                yield Mutant(f"{before}  ->  {after}", text)


def _first_line(statement):
    return ast.unparse(statement).split("\n")[0]


def _places(parent, statement=None):
    """Every node with its place, but for annotations and the wording of error messages."""
    for name, value in ast.iter_fields(parent):
        if name in ("annotation", "returns") or isinstance(parent, ast.Raise | ast.JoinedStr):
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST):
                inner = node if isinstance(node, ast.stmt) else statement
                yield (parent, name, index), inner, node
                yield from _places(node, inner)


def _put(place, node):
    parent, name, index = place
    if index is None:
        setattr(parent, name, node)
    else:
        getattr(parent, name)[index] = node


def _but(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node):
    if isinstance(node, (*DROPPABLE, ast.For, ast.While, ast.Break, ast.Continue)):
        yield ast.Pass()
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_but(node, op=other()) for other in OPERATORS.get(type(node.op), []))
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if isinstance(op, ORDERED):
                yield _but(node, left=right, right=left)
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value, lineno=node.lineno)
        case ast.Compare(_, ops):
            for at, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield _but(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.If(test) | ast.IfExp(test):
            yield _but(node, test=ast.UnaryOp(ast.Not(), test))
        case ast.Continue():
            yield ast.Break()
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in OPPOSITES:
            yield _but(node, id=OPPOSITES[name])
        case ast.Attribute(value, "T" | "mT"):
            yield value
        case ast.Attribute(_, name, ast.Load()) if name in OPPOSITES:
            yield _but(node, attr=OPPOSITES[name])
        case ast.Call(_, _, keywords):
            for at in range(len(keywords)):
                yield _but(node, keywords=keywords[:at] + keywords[at + 1 :])
