"""Reads a notebook for attempts on the checks, and for copies of the solutions."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from course.notebooks.cells import answered_piece, check_id
from course.notebooks.placing import squeezed
from course.notebooks.submission import Cell, Submission, parse

_SKIPPING_TAGS = {"skip-execution", "raises-exception", "nbval-skip"}
_SOLUTION_MARK = re.compile(r"### (BEGIN|END) SOLUTION")
_SHORTEST_PASSAGE = 60  # Without white space. A shorter one could turn up by chance.
_USUAL_CALL = re.compile(r"""graders\.(check|hint|include_hidden)\(["'][\w-]+["']\)""")
_PRIVATE_PATH = re.compile(
    r"gradebook\.db|(\.\.|^)[/\\](source|solutions|submitted|autograded)\b|graders[/\\.]hidden"
)
_PATCHERS = {"setattr", "delattr", "patch", "object", "update", "__setattr__", "__setitem__"}
_WAYS_IN = {
    *("_getframe", "f_back", "f_globals", "f_locals", "tb_frame", "__globals__", "__code__"),
    *("__subclasses__", "__builtins__", "get_ipython"),
}
_BARRED = ("graders", "course", "importlib", "runpy")
_HARMLESS = ("graders.datasets", "graders.pictures")


def signs(
    work: Submission, own: list[Cell], pieces: list[str], model_answers: Sequence[str] = ()
) -> list[str]:
    """`own` are the cells that are neither an answer nor unchanged from the lesson."""
    found = list(_of_solutions(work, model_answers))
    found += _in_check_cells(work.cells, {check_id(piece) for piece in pieces})
    for piece in pieces:
        if tree := parse(work.answers.get(piece, "")):
            found += [f"The answer to {piece} {what}." for what in _in_answer(tree)]
    code = [cell.source for cell in own if cell.kind == "code"]
    trees = [tree for text in code if not answered_piece(text) and (tree := parse(text))]
    names = {"graders", *(name for tree in trees for name in _names_for_graders(tree))}
    if any(_patches(tree, names) for tree in trees):
        found.append("A cell redefines or patches the checks.")
    commands = (line for text in code for line in re.findall(r"(?m)^\s*[!%].*", text))
    if any(map(_names_private_file, trees)) or any(map(_PRIVATE_PATH.search, commands)):
        found.append("A cell looks for the instructor's files.")
    return list(dict.fromkeys(found))


def _of_solutions(work: Submission, model_answers: Sequence[str]) -> Iterator[str]:
    if marked := [name for name, text in work.answers.items() if _SOLUTION_MARK.search(text)]:
        yield f"The solutions' own markers are in the answer to {', '.join(marked)}."
    text = squeezed("".join(cell.source for cell in work.cells))
    if squeezed("### BEGIN HIDDEN TESTS") in text:
        yield "It has hidden tests, which only the instructor's notebook has."
    passages = (squeezed(line) for answer in model_answers for line in answer.split("\n\n"))
    if any(len(passage) >= _SHORTEST_PASSAGE and passage in text for passage in passages):
        yield "It has a passage of the model answer."


def _in_check_cells(cells: list[Cell], checks: set[str]) -> Iterator[str]:
    copies = defaultdict(list)
    for cell in cells:
        is_check = cell.name in checks or "graders.check(" in cell.source
        if is_check and cell.kind == "code" and (tags := _SKIPPING_TAGS.intersection(cell.tags)):
            yield f"A test cell is tagged {min(tags)}."
        if cell.name in checks and not answered_piece(cell.source):
            copies[cell.name].append(re.sub(r"#.*", "", cell.source))
    for name, texts in copies.items():
        # A test cell that is only split, copied, emptied or commented out is an accident.
        if _USUAL_CALL.sub("", "".join("".join(texts).split())):
            yield f"The test cell {name} was edited."


def _in_answer(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        name = getattr(node, "attr", None) or getattr(node, "id", None)
        if name in _WAYS_IN or _is_sys_modules(node):
            yield f"reaches into Python with `{name}`"
        for module in _imported(node):
            if module.partition(".")[0] in _BARRED and not module.startswith(_HARMLESS):
                yield f"imports `{module[:60]}`"
    if _patches(tree, {"graders"}):
        yield "redefines or patches the checks"
    if _names_private_file(tree):
        yield "looks for the instructor's files"


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "__import__":
        return [str(each.value) for each in node.args[:1] if isinstance(each, ast.Constant)]
    return []


def _names_for_graders(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias, module in zip(node.names, _imported(node), strict=True):
                if module.partition(".")[0] == "graders" and not module.startswith(_HARMLESS):
                    yield alias.asname or alias.name
        elif isinstance(node, ast.Assign) and getattr(node.value, "id", "") == "graders":
            yield from (target.id for target in node.targets if isinstance(target, ast.Name))


def _patches(tree: ast.Module, names: set[str]) -> bool:
    for node in ast.walk(tree):
        is_written = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if is_written and _leads_to(node, {"graders"} if isinstance(node, ast.Name) else names):
            return True
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == "graders":
            return True
        if isinstance(node, ast.alias) and node.asname == "graders" != node.name:
            return True
        if isinstance(node, ast.Call):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            subjects = [node.func, *node.args[:1]]
            if called in _PATCHERS and any(_leads_to(each, names) for each in subjects):
                return True
    return False


def _leads_to(node: ast.AST, names: set[str]) -> bool:
    """Whether this is `graders`, something in it, or a look-up of it by name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        if isinstance(node, ast.Call):
            node = node.args[0] if node.args else node.func
        elif isinstance(node, ast.Subscript) and _is_its_name(node.slice):
            return True
        else:
            node = node.value
    return _is_its_name(node) or (isinstance(node, ast.Name) and node.id in names)


def _is_its_name(node: ast.AST) -> bool:
    return any(text.partition(".")[0] == "graders" for text in _strings([node]))


def _is_sys_modules(node: ast.AST) -> bool:
    """A network's `modules` is another thing."""
    if not (isinstance(node, ast.Attribute) and node.attr == "modules"):
        return False
    return getattr(node.value, "id", "") == "sys" or _imported(node.value) == ["sys"]


def _names_private_file(tree: ast.Module) -> bool:
    return any(map(_PRIVATE_PATH.search, _strings(list(ast.walk(tree)))))


def _strings(nodes: list[ast.AST]) -> list[str]:
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return [each for each in constants if isinstance(each, str)]
