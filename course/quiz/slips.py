"""Puts one slip into the text of an answer, and leaves every other character as it was typed."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from course.notebooks.code import TOKEN, is_kernel
from course.notebooks.submission import parse
from graders.diagnosis import edits

# What nobody writes, and so is found without any thought.
_ODD = [
    re.compile(pattern)
    for pattern in (
        r"[*/%]=? *-?[01](\.0)?(?![\w.])|(?<![\w.])[01](\.0)? *\*",  # x * 1
        r"[-+]=? *0(\.0)?(?![\w.])|(?<![\w.])0(\.0)? *[-+/]",  # x - 0
        r"(?<![\w)\]])\( *[\w.]+ *\)",  # (x)
        r"[-+] *-",  # x + -1
        r"(?<![\w.])([\w.]+) *([-/,]|[<>=!]=?) *\1(?![\w.(\[])",  # x / x
        r"^\s*(\S+) *= *\1\s*(#|$)",  # x = x
        r"(\S+) if .* else \1\s*(#|$)",  # x if c else x
        r"(?<![\w.])1\.\d*[1-9]",  # 1e-5, grown to 1.00001
    )
]
_IN_A_KERNEL = {
    **{"+": "-", "-": "+", "*": "/ +", "/": "*", "+=": "= -=", "-=": "+=", "==": "!="},
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">", "&&": "||", "0": "1", "1": "2"},
    **{"blockDim": "gridDim", "blockIdx": "threadIdx", "threadIdx": "blockIdx"},
}
_POINTER = re.compile(r"\b(?:real|float|double|int|long) *$")


@dataclass(frozen=True)
class Slip:
    line: int
    """Counted from 1, at the top of the cell."""
    before: str
    after: str

    def put_into(self, answer: str) -> str:
        lines = answer.split("\n")
        lines[self.line - 1] = self.after
        return "\n".join(lines)


_Candidate = tuple[int, Callable[[], Slip | None]]
"""About which line it changes, and how to spell it. Few are ever needed, so that is put off."""


def own_lines(answer: str, given: str) -> set[int]:
    """The lines that the cell did not come with, without blank ones and comments."""
    supplied = {"".join(line.split()) for line in given.split("\n")}
    return {
        number
        for number, line in enumerate(answer.split("\n"), start=1)
        if "".join(line.split()) not in supplied and not re.match(r"\s*(#|//|%%|$)", line)
    }


def slips(answer: str, given: str, random: Random) -> Iterator[Slip]:
    """Changes to the student's own lines, in a seeded order. Any of them may be harmless."""
    if not (tree := parse(answer)):
        return
    lines, own = answer.split("\n"), own_lines(answer, given)
    try:
        found = [*_in_python(tree, lines), *_in_kernels(tree, lines)]
        random.shuffle(found)
        # The student's own comment may say what the line should be.
        found.sort(key=lambda candidate: _is_commented(lines, candidate[0]))
        seen = set()
        for slip in filter(None, (spell() for line, spell in found if line in own)):
            stands_out = any(
                len(odd.findall(slip.after)) > len(odd.findall(slip.before)) for odd in _ODD
            )
            if slip.line in own and not stands_out and slip not in seen:
                seen.add(slip)
                yield slip
    except RecursionError:  # Python can run an expression that is too deep to walk.
        return


def _is_commented(lines: list[str], line: int) -> bool:
    above, itself = ["", *lines][line - 1 : line + 1]
    return bool(re.match(r"\s*(#|//)", above) or re.search(r"#|[;{] *//", itself))


def _in_python(tree: ast.Module, lines: list[str]) -> Iterator[_Candidate]:
    # Names that are unpacked together, as `a, b` are, are the ones that people mix up.
    families = [
        [each.id for each in node.elts if isinstance(each, ast.Name) and each.id != "_"]
        for node in ast.walk(tree)
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store)
    ]
    for place, _, node in edits.places(tree):
        changes = [*edits.slips(node)]
        if isinstance(node, ast.Call):
            changes += edits.omissions(node, [])
        elif isinstance(node, ast.Name):
            family = next((names for names in families if node.id in names), [])
            changes += (e for e in edits.mix_ups(node, family) if isinstance(e[1], ast.Name))
        for _, new in changes:
            if isinstance(node, ast.expr | ast.AugAssign) and not _is_crude(place[0], node, new):
                span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                yield node.lineno, partial(_spelled, tree, place, new, lines, span)


def _is_crude(parent: ast.AST, old: ast.AST, new: ast.AST) -> bool:
    """Whether it leaves a line that plainly does nothing, or is plainly no Python."""
    match old:
        case ast.Call(ast.Attribute(owner)) if new is owner:
            is_module = ast.unparse(owner) in ("torch", "F", "np", "xp", "math", "self")
            return is_module or isinstance(parent, ast.Expr | ast.withitem)
        case ast.Call(ast.Name("isinstance" | "getattr" | "hasattr" | "setattr")):
            return True
        case ast.BinOp():
            return isinstance(parent, ast.stmt) and isinstance(new, ast.Name)
    return isinstance(new, ast.Pass)


def _spelled(
    tree: ast.Module, place: edits.Place, new: ast.AST, lines: list[str], span: range
) -> Slip | None:
    """The change to the tree, made in the student's text: if a few tokens of one line can do it."""
    wanted = parse(edits.text_with(tree, place, new))
    if wanted is None:
        return None
    text = ast.unparse(wanted)
    old, changed = _difference(TOKEN.findall(ast.unparse(tree)), TOKEN.findall(text))
    for number in span if old else ():
        for after in _respellings(lines[number - 1], old, changed):
            slip = Slip(number, lines[number - 1], after)
            if (got := parse(slip.put_into("\n".join(lines)))) and ast.unparse(got) == text:
                return slip
    return None


def _difference(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Both, without what they begin and end with alike."""
    for _ in ("start", "end"):
        pairs = enumerate(zip(old, new, strict=False))
        alike = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
        old, new = old[alike:][::-1], new[alike:][::-1]
    return old, new


def _respellings(line: str, old: list[str], new: list[str]) -> Iterator[str]:
    """The line with `new` in each place of `old`, spaced as it was."""
    tokens = list(TOKEN.finditer(line))
    for at in range(len(tokens)):
        run = tokens[at : at + len(old)]
        if [token[0] for token in run] != old:
            continue
        left, right = line[: run[0].start()], line[run[-1].end() :]
        if not new:
            is_a_tail = old[0] in ",." or not right.strip() or right.lstrip()[0] in ",:)]#"
            yield left.rstrip() + right if is_a_tail and left.strip() else left + right.lstrip()
        elif _suits_the_spaces(old, new):
            gaps = TOKEN.split(line[run[0].start() : run[-1].end()])
            yield left + "".join(map(str.__add__, gaps, new)) + right


def _suits_the_spaces(old: list[str], new: list[str]) -> bool:
    """One operator for another, or words for words. Operators that move would need new spaces."""
    if len(old) != len(new):
        return False
    changed = [a + b for a, b in zip(old, new, strict=True) if a != b]
    kind = r"[\w.]+|[-+*/%@<>=!&|]+" if len(changed) == 1 else r"[\w.]+"
    return all(re.fullmatch(kind, pair) for pair in changed)


def _in_kernels(tree: ast.Module, lines: list[str]) -> Iterator[_Candidate]:
    for node in filter(is_kernel, ast.walk(tree)):
        assert isinstance(node, ast.Constant) and node.end_lineno
        for number, line in enumerate(lines[node.lineno : node.end_lineno - 1], node.lineno + 1):
            for token in TOKEN.finditer(re.split(r"//|/\*", line)[0]):
                left, right = line[: token.start()], line[token.end() :]
                is_sign = token[0] in "-*" and left.rstrip().endswith(("(", "=", ","))
                others = [""] if is_sign else _IN_A_KERNEL.get(token[0], "").split()
                for other in () if _POINTER.search(left) else others:
                    yield number, partial(Slip, number, line, left + other + right)
