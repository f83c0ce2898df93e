"""Registering parameters and children as they are assigned."""

from collections.abc import Mapping, Sequence
from typing import Any

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, is_raised_by_hand

CALLS_ITSELF = Mistake(
    "assigns-again",
    "`assign` is called again and again. Every `module.x = ...` and every `setattr(module, ...)` "
    "calls it. `object.__setattr__` does not.",
)
NOT_STORED = Mistake(
    "attribute-not-stored",
    "The value is not stored as an attribute. Every assignment that is not refused must do that, "
    "whether it registers something or not.",
)
NO_PARAMETER = Mistake(
    "parameter-not-registered",
    "A parameter does not reach `_parameters`. Does your code ask `isinstance(value, "
    "nn.Parameter)`, and then store the value under `name`?",
)
NO_CHILD = Mistake(
    "child-not-registered",
    "A module does not reach `_modules`. Does your code ask `isinstance(value, nn.Module)`, and "
    "then store the value under `name`?",
)
EXACT_TYPE = Mistake(
    "exact-type",
    "A subclass of `nn.Module` is not registered. `isinstance` accepts subclasses, and a "
    "comparison of types does not.",
)
BY_TRUTH = Mistake(
    "truth-for-none",
    "You test the value's truth. An empty container and the number 0 are false, but they are not "
    "None. Write `is None`.",
)
ANY_TENSOR = Mistake(
    "tensor-registered",
    "A plain tensor is registered. Only its type, `nn.Parameter`, makes a tensor a parameter.",
)
FROZEN_SKIPPED = Mistake(
    "frozen-skipped", "An `nn.Parameter` is registered even if its `requires_grad` is False."
)
TOO_MUCH = Mistake(
    "ordinary-registered",
    "Something that is neither a parameter nor a module is registered under a new name. It should "
    "only become an attribute.",
)
STALE = Mistake(
    "stale-entry",
    "The attribute has the new value, but the dictionary has another. Training would go on with "
    "something that the model does not use. Put the value itself into both.",
)
MOVED = Mistake(
    "moved-to-end",
    "A name that gets a new value moves to the end. Write over its entry, and do not remove it.",
)
REMOVED = Mistake(
    "none-removes", "None removes the name from its dictionary. It should stay, with None as value."
)
IN_BOTH = Mistake(
    "in-both",
    "The name is in both dictionaries. None goes only where the name is already, and when a "
    "child's name becomes a parameter, its entry in `_modules` must go.",
)
TOO_STRICT = Mistake(
    "refuses-too-much",
    "You raise TypeError for an assignment that is allowed. Find its place in the table.",
)
NOT_REFUSED = Mistake(
    "not-refused",
    "This assignment should raise TypeError. Look at what the name is already, and not only at "
    "the new value. An error does nothing without the word `raise`.",
)
EMPTY_PLACE = Mistake(
    "none-entry-overlooked",
    "A name whose entry is None is still registered. Ask whether the name is `in` the dictionary, "
    "and not what its value is.",
)
REFUSED_LATE = Mistake(
    "refused-too-late", "The module is changed before the error is raised. Check first, then store."
)
PAST_PROPERTY = Mistake(
    "property-skipped",
    "You write into the module's `__dict__`, which goes past a property of that name. "
    "`object.__setattr__` respects it.",
)
QUOTED = Mistake(
    "name-quoted", 'The key is always the word "name". Use the variable `name`, with no quotes.'
)
BAD_STORE = Mistake(
    "store-miscalled",
    "`assign` is not a method, so it has no `self` and no `super()`. `object.__setattr__` takes "
    "three arguments: the module, the name and the value.",
)
NO_UNDERSCORE = Mistake(
    "method-for-dictionary",
    "A method is used as a dictionary. The dictionaries are `_parameters` and `_modules`, with an "
    "underscore in front.",
)
ABSENT = Mistake(
    "missing-key",
    "You read or delete an entry that is not there. First ask whether the name is `in` that "
    "dictionary.",
)
OTHER_NAMES = Mistake(
    "other-names-count",
    "A new name is treated as registered, because other names are. `name in a or b` does not look "
    "for the name in `b`: each dictionary needs its own `name in`.",
)
OTHER_ERROR = Mistake(
    "other-error", "You raise another kind of error. The table asks for TypeError."
)

PARAMETER = "nn.Parameter(torch.ones(2))"


def _state(parameters: Sequence[str], children: Sequence[str]) -> dict[str, Any]:
    agreement = {"stored": True, "entries agree": True}
    return {"_parameters": list(parameters), "_modules": list(children)} | agreement


def _gives(parameters: Sequence[str] = (), children: Sequence[str] = ()) -> cases.when:
    return cases.when(lambda got: got == _state(parameters, children))


def _in_both(got: Any) -> bool:
    return "a" in got["_parameters"] and "a" in got["_modules"]


def _is_refused(got: Any) -> bool:
    return isinstance(got, TypeError) and is_raised_by_hand(got)


def state_case(
    kind: str,
    before: str,
    value: str,
    parameters: Sequence[str] = (),
    children: Sequence[str] = (),
    mistakes: Mapping[Mistake, Any] | None = None,
) -> Case:
    """Run the lines `before`, assign `value` to `net.a`, and compare the names registered."""
    lines = [
        "net = nn.Module()",
        *before.splitlines(),
        f"net.a = value = {value}",
        "entries = net._parameters | net._modules",
        "{",
        '    "_parameters": list(net._parameters),',
        '    "_modules": list(net._modules),',
        '    "stored": net.a is value,',
        '    "entries agree": entries.get("a", value) is value,',
        "}",
    ]
    shared = {
        CALLS_ITSELF: cases.when(lambda got: isinstance(got, RecursionError)),
        STALE: cases.when(
            lambda got: got["stored"] and not got["entries agree"] and not _in_both(got)
        ),
        NOT_STORED: cases.when(lambda got: "has no attribute 'a'" in str(got) or not got["stored"]),
        TOO_STRICT: cases.when(_is_refused),
        IN_BOTH: cases.when(_in_both),
        QUOTED: cases.when(lambda got: "name" in got["_parameters"] + got["_modules"]),
        BAD_STORE: error_says("expected 2 arguments", "super():"),
        NO_UNDERSCORE: error_says("'method' object", "type 'method'"),
        ABSENT: cases.when(lambda got: isinstance(got, KeyError)),
    }
    # `Module.__init__` assigns `training`, which is an ordinary attribute.
    shared[TOO_MUCH] = cases.when(lambda got: "training" in got["_parameters"] + got["_modules"])
    signs = dict(mistakes or {})
    signs |= {mistake: sign for mistake, sign in shared.items() if mistake not in signs}
    return cases.value(kind, "\n".join(lines), _state(parameters, children), mistakes=signs)


def new_name_case(kind: str, value: str) -> Case:
    """What other names are must not matter to an ordinary attribute."""
    before = f"net.b, net.c = {PARAMETER}, nn.Module()"
    swayed = cases.when(lambda got: _is_refused(got) or "a" in got["_parameters"] + got["_modules"])
    return state_case(kind, before, value, ["b"], ["c"], {OTHER_NAMES: swayed})


def refusal_case(kind: str, old: str, new: str, unrefused: Mistake = NOT_REFUSED) -> Case:
    """Assign `new` over `old`. That must raise TypeError, and change nothing."""
    lines = [
        "net = nn.Module()",
        f"net.a = {old}",
        "old, refused = net.a, False",
        "try:",
        f"    net.a = {new}",
        "except TypeError:",
        "    refused = True",
        "entries = [*net._parameters.values(), *net._modules.values()]",
        "unchanged = net.a is old and len(entries) == 1 and entries[0] is old",
        '{"TypeError": refused, "unchanged": unchanged}',
    ]
    mistakes = {
        unrefused: cases.when(lambda got: not got["TypeError"]),
        REFUSED_LATE: cases.when(lambda got: got["TypeError"] and not got["unchanged"]),
        OTHER_ERROR: cases.when(is_raised_by_hand),
    }
    expected = {"TypeError": True, "unchanged": True}
    return cases.value(kind, "\n".join(lines), expected, mistakes=mistakes)


_TWO_PARAMETERS = f"net.a, net.b = {PARAMETER}, {PARAMETER}"
_TWO_CHILDREN = "net.a, net.b = nn.Module(), nn.Module()"

REGISTER = Piece(
    id="nn-register",
    title="Register on assignment",
    points=8,
    module="autograd_lib.nn.registry",
    targets=("assign",),
    hints=(
        "Begin with the table's first column, and run the check. `isinstance(value, nn.Parameter)` "
        "asks what the value is. `name in module._parameters` asks what the name is already.",
        "A parameter is always accepted, so deal with it first. After that, a name that is in "
        "`_parameters` can take only None.",
        "One chain of `if` and `elif` can update the dictionaries or raise. One line after it then "
        "stores the attribute, for every case that did not raise.",
    ),
    cases=(
        state_case("a parameter", "", PARAMETER, ["a"], mistakes={NO_PARAMETER: _gives()}),
        state_case("a child", "", "nn.Module()", [], ["a"], {NO_CHILD: _gives()}),
        state_case("a layer as a child", "", "nn.Tanh()", [], ["a"], {EXACT_TYPE: _gives()}),
        state_case("an empty container", "", "nn.Sequential()", [], ["a"], {BY_TRUTH: _gives()}),
        state_case(
            "a plain tensor is not registered",
            "",
            "torch.ones(2, requires_grad=True)",
            mistakes={ANY_TENSOR: _gives(["a"]), TOO_MUCH: _gives([], ["a"])},
        ),
        state_case(
            "a parameter that needs no gradient",
            "",
            "nn.Parameter(torch.ones(2), requires_grad=False)",
            ["a"],
            mistakes={FROZEN_SKIPPED: _gives()},
        ),
        state_case(
            "None and a list are ordinary attributes",
            "net.b = None\nnet.a = 3",
            "[nn.Tanh()]",
            mistakes={TOO_MUCH: cases.when(lambda got: got["_parameters"] or got["_modules"])},
        ),
        state_case(
            "a new parameter keeps the old one's place",
            _TWO_PARAMETERS,
            PARAMETER,
            ["a", "b"],
            mistakes={MOVED: _gives(["b", "a"])},
        ),
        state_case(
            "a new child keeps the old one's place",
            _TWO_CHILDREN,
            "nn.Module()",
            children=["a", "b"],
            mistakes={MOVED: _gives([], ["b", "a"])},
        ),
        state_case(
            "None for a parameter",
            _TWO_PARAMETERS,
            "None",
            ["a", "b"],
            mistakes={REMOVED: _gives(["b"]), MOVED: _gives(["b", "a"])},
        ),
        state_case(
            "None for a child",
            _TWO_CHILDREN,
            "None",
            children=["a", "b"],
            mistakes={REMOVED: _gives([], ["b"]), MOVED: _gives([], ["b", "a"])},
        ),
        state_case(
            "a parameter in the place of a child",
            _TWO_CHILDREN,
            PARAMETER,
            ["a"],
            ["b"],
        ),
        state_case(
            "a parameter in the place of a missing child",
            "net.a = nn.Module()\nnet.a = None",
            PARAMETER,
            ["a"],
            mistakes={EMPTY_PLACE: cases.when(_in_both)},
        ),
        new_name_case("a number beside other names", "5"),
        new_name_case("None beside other names", "None"),
        refusal_case("a plain tensor in the place of a parameter", PARAMETER, "torch.ones(2)"),
        refusal_case("a module in the place of a parameter", PARAMETER, "nn.Module()"),
        refusal_case("a number in the place of a child", "nn.Module()", "5"),
        refusal_case("0 in the place of a child", "nn.Module()", "0", BY_TRUTH),
        refusal_case(
            "a number in the place of a missing parameter",
            f"{PARAMETER}\nnet.a = None",
            "5",
            EMPTY_PLACE,
        ),
        refusal_case(
            "a number in the place of a missing child",
            "nn.Module()\nnet.a = None",
            "5",
            EMPTY_PLACE,
        ),
        cases.value(
            "a property still works",
            """
            class Net(nn.Module):
                @property
                def percent(self):
                    return 100 * self.rate

                @percent.setter
                def percent(self, value):
                    self.rate = value / 100

            net = Net()
            net.rate = 0.1
            net.percent = 50
            net.rate
            """,
            0.5,
            mistakes={PAST_PROPERTY: 0.1},
        ),
    ),
)
