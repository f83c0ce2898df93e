"""Finding a model's parameters."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, is_raised_in_case

NO_CHILDREN = Mistake(
    "children-skipped",
    "The parameters of the module's children are missing. Search each child in `_modules`, and "
    "add what that call returns to your own list.",
)
ONE_LEVEL = Mistake(
    "one-level",
    "You reach the children, but not the children's children. Which function already knows how "
    "to search a whole child?",
)
NO_PATH = Mistake("no-path", "The names lack their path. A child's name and a dot belong in front.")
SHORT_PATH = Mistake(
    "short-path",
    "Deep names have lost the start of their path. Every module on the way adds its name.",
)
CHILDREN_FIRST = Mistake(
    "children-first", "A module's own parameters must come before its children's."
)
SORTED = Mistake("sorted", "The names are sorted. Keep the order in which they were registered.")
WRONG_ORDER = Mistake(
    "wrong-order",
    "The names are right, but their order is not. Take the children from the first to the last, "
    "and finish each one, with everything inside it, before you start the next.",
)
PATH_REVERSED = Mistake(
    "path-reversed", "The path is written backwards. The child's name comes first."
)
WRONG_DOTS = Mistake(
    "wrong-dots", "A name has one dot between each two of its parts, and no other mark."
)
FIRST_CHILD = Mistake(
    "first-child-only", "Only the first child is searched. Is your `return` inside the loop?"
)
LAST_CHILD = Mistake(
    "last-child-only",
    "Only the last child's parameters are kept. Add each child's list to those that you have.",
)
REMEMBERS = Mistake(
    "state-between-calls",
    "A second call gives another result than the first. A list or set that is a default argument, "
    "or stands outside the function, keeps its contents. Make a new one in each call.",
)
KEEPS_NONE = Mistake("none-kept", "An entry that is None must be skipped, in both dictionaries.")
BY_VALUE = Mistake(
    "by-value",
    "You compare values. `==` does that, and so does `in` on a list. A repeat is the same object.",
)
BY_NAME = Mistake(
    "repeats-kept",
    "A repeat is still there. Names differ, so remember each item's identity, and look for the "
    "same thing that you stored.",
)
EMPTY_SKIPPED = Mistake(
    "empty-skipped",
    "A container with no children counts as false in an `if`, but it is not None, and it can have "
    "parameters of its own.",
)
FROZEN_SKIPPED = Mistake(
    "frozen-skipped", "A parameter belongs in the list even if its `requires_grad` is False."
)
CHILD_ONCE = Mistake(
    "shared-child-skipped",
    "A child that has two names is searched only once. List its parameters for each path.",
)
LAST_KEPT = Mistake("last-kept", "You keep the last name of a repeated item. Keep the first.")
KEYS_ONLY = Mistake(
    "keys-for-pairs",
    "A loop asks for pairs, and does not get them. A loop over a dictionary gives only its names: "
    "`.items()` gives the pairs.",
)
NOT_PAIRS = Mistake(
    "not-pairs",
    "The result must be one flat list of `(name, item)` pairs. Keep both parts of each pair. To "
    "add a whole list, use `+=`: `append` would make it one entry.",
)
DROPS_EARLY = Mistake(
    "repeats-dropped-early",
    "`find_parameters` leaves out a parameter that it has seen. It must list every path. Dropping "
    "repeats is the other function's job.",
)
COPIES = Mistake(
    "copies-returned",
    "You return a copy of each parameter, or its data. Training must get the parameter itself.",
)
UNHASHABLE = Mistake(
    "items-in-set",
    "You put the items themselves into a set or a dict. Not every object can go there, but its "
    "`id` can.",
)

# A tree is a dictionary: its values are subtrees, PARAMETER, NO_PARAMETER or NO_CHILD.
Tree = dict[str, Any]
PARAMETER, NO_PARAMETER, NO_CHILD = "parameter", "no parameter", "no child"


def _building(tree: Tree, path: str) -> Iterator[str]:
    yield f"{path} = nn.Module()"
    for name, entry in tree.items():
        if isinstance(entry, dict):
            yield from _building(entry, f"{path}.{name}")
        elif entry == PARAMETER:
            yield f"{path}.{name} = nn.Parameter(torch.ones(2))"
        else:
            method = "add_module" if entry == NO_CHILD else "register_parameter"
            yield f'{path}.{method}("{name}", None)'


def _names(tree: Tree, mistake: Mistake | None = None, path: tuple[str, ...] = ()) -> list[str]:
    shown = () if mistake is NO_PATH else path[-1:] if mistake is SHORT_PATH else path
    step = -1 if mistake is PATH_REVERSED else 1
    own = [".".join((*shown, name)[::step]) for name, entry in tree.items() if entry == PARAMETER]
    if mistake is NO_CHILDREN or (mistake is ONE_LEVEL and path):
        return own
    children = [(name, entry) for name, entry in tree.items() if isinstance(entry, dict)]
    if mistake in (FIRST_CHILD, LAST_CHILD):
        children = children[:1] if mistake is FIRST_CHILD else children[-1:]
    inner = [n for name, child in children for n in _names(child, mistake, (*path, name))]
    if mistake is SORTED:
        return sorted(own + inner)
    return inner + own if mistake is CHILDREN_FIRST else own + inner


def _letters(names: list[str]) -> list[str]:
    return ["".join(filter(str.isalpha, name)) for name in names]


def _unpacking_fails(in_case: bool) -> cases.when:
    return cases.when(lambda got: "unpack" in str(got) and is_raised_in_case(got) == in_case)


def twice_case(kind: str, setup: str, call: str, names: list[str]) -> Case:
    """Make the same call twice, and compare the names that each one gives."""
    code = f"{dedent(setup)}[[name for name, _ in {call}] for _ in range(2)]"
    differs = cases.when(lambda got: got[0] != got[1])
    return cases.value(kind, code, [names, names], mistakes={REMEMBERS: differs})


def names_case(kind: str, tree: Tree) -> Case:
    """Build `tree` out of bare modules, and compare the names that are found in it."""
    code = "\n".join([*_building(tree, "net"), "[name for name, _ in find_parameters(net)]"])
    names = _names(tree)
    if empty := re.findall(r'"(\w+)", None', code):
        kept = cases.when(
            lambda got: "NoneType" in str(got) or any(n.split(".")[-1] in empty for n in got)
        )
        return cases.value(kind, code, names, mistakes={KEEPS_NONE: kept})
    missing = (NO_CHILDREN, ONE_LEVEL, FIRST_CHILD, LAST_CHILD)
    misplaced = (NO_PATH, SHORT_PATH, PATH_REVERSED, CHILDREN_FIRST, SORTED)
    mistakes: dict[Mistake, Any] = {each: _names(tree, each) for each in missing + misplaced}
    mistakes[WRONG_ORDER] = cases.when(lambda got: got != names and sorted(got) == sorted(names))
    mistakes[WRONG_DOTS] = cases.when(lambda got: got != names and _letters(got) == _letters(names))
    mistakes[NOT_PAIRS] = _unpacking_fails(in_case=True)
    mistakes[KEYS_ONLY] = _unpacking_fails(in_case=False)
    return cases.value(kind, code, names, mistakes=mistakes)


PARAMETERS = Piece(
    id="nn-parameters",
    title="Find the parameters",
    points=6,
    module="autograd_lib.nn.tree",
    targets=("find_parameters", "drop_repeats"),
    needs=("nn-register",),
    forbids=(
        "autograd_lib.nn.module:Module.named_parameters",
        "autograd_lib.nn.module:Module.parameters",
    ),
    hints=(
        "A child is a module too, so `find_parameters` can call itself on each child.",
        "The call on a child returns names that start at that child. Put the child's name and a "
        "dot in front of each.",
        "For `drop_repeats`, keep a set with the `id` of every item that you have already seen.",
    ),
    cases=(
        names_case("a module with no children", {"weight": PARAMETER, "bias": PARAMETER}),
        names_case(
            "a child and an own parameter", {"layer": {"weight": PARAMETER}, "scale": PARAMETER}
        ),
        names_case(
            "children inside children",
            {"body": {"first": {"w": PARAMETER}, "gain": PARAMETER}, "arm": {"w": PARAMETER}},
        ),
        names_case(
            "entries that are None", {"bias": NO_PARAMETER, "w": PARAMETER, "head": NO_CHILD}
        ),
        cases.since(
            2,
            names_case(
                "four levels, with None on the way",
                {"a": {"x": NO_CHILD, "b": {"y": NO_PARAMETER, "c": {"d": {"w": PARAMETER}}}}},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "a parameter that needs no gradient",
                """
                net = nn.Module()
                net.w = nn.Parameter(torch.ones(2), requires_grad=False)
                [name for name, _ in find_parameters(net)]
                """,
                ["w"],
                mistakes={FROZEN_SKIPPED: []},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "a shared child, searched twice",
                """
                net, child = nn.Module(), nn.Module()
                child.w = nn.Parameter(torch.ones(2))
                net.a = net.b = child
                [[name for name, _ in find_parameters(net)] for _ in range(2)]
                """,
                [["a.w", "b.w"]] * 2,
                mistakes={
                    DROPS_EARLY: [["a.w"]] * 2,
                    CHILD_ONCE: cases.when(lambda got: got == [["a.w"]] * 2),
                    REMEMBERS: cases.when(lambda got: got[0] != got[1]),
                },
            ),
        ),
        cases.value(
            "an empty container with a parameter of its own",
            """
            net = nn.Module()
            net.row = nn.Sequential()
            net.row.scale = nn.Parameter(torch.ones(2))
            [name for name, _ in find_parameters(net)]
            """,
            ["row.scale"],
            mistakes={EMPTY_SKIPPED: []},
        ),
        cases.value(
            "a shared parameter is listed, itself, for each path",
            """
            net, net.child = nn.Module(), nn.Module()
            net.a = net.child.b = nn.Parameter(torch.ones(2))
            [(name, found is net.a) for name, found in find_parameters(net)]
            """,
            [("a", True), ("child.b", True)],
            mistakes={DROPS_EARLY: [("a", True)], COPIES: [("a", False), ("child.b", False)]},
        ),
        cases.value(
            "the same object twice",
            """
            w, v = torch.tensor([1.0]), torch.tensor([2.0])
            pairs = [("a", w), ("b", v), ("c", w)]
            [(name, item is w) for name, item in drop_repeats(pairs)], len(pairs)
            """,
            ([("a", True), ("b", False)], 3),
            mistakes={
                BY_NAME: ([("a", True), ("b", False), ("c", True)], 3),
                LAST_KEPT: cases.when(lambda got: "'c'" in str(got) and "'a'" not in str(got)),
                NOT_PAIRS: _unpacking_fails(in_case=True),
            },
        ),
        cases.value(
            "two objects with equal values",
            """
            pairs = [("a", torch.zeros(1)), ("b", torch.zeros(1))]
            [name for name, _ in drop_repeats(pairs)]
            """,
            ["a", "b"],
            mistakes={BY_VALUE: ["a"]},
        ),
        twice_case(
            "the same list in two calls",
            'pairs = [("a", torch.zeros(1))]\n',
            "drop_repeats(pairs)",
            ["a"],
        ),
        cases.since(
            2,
            cases.value(
                "repeats among items of any type",
                """
                u, v, w = torch.ones(3), [1], [1]
                [name for name, _ in drop_repeats(list(zip("edcba", [u, u, v, u, w])))]
                """,
                ["e", "c", "a"],
                mistakes={
                    SORTED: cases.when(lambda got: got == ["a", "c", "e"]),
                    UNHASHABLE: error_says("unhashable"),
                },
            ),
        ),
    ),
)
