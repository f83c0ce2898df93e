"""One class, graded once, in which each student has met another accident."""

import json
import socket
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import nbformat
import pytest
from nbconvert.filters import markdown2html
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.preprocessors import CheckCellMetadata

from course import steps
from course.classroom import notes
from course.classroom.converters import convert
from course.classroom.folder import Folder
from tests.course.grading.helpers import (
    BOTH,
    LESSON,
    MUL,
    MUL_POINTS,
    POW,
    POW_POINTS,
    WRITTEN,
    WRONG,
    append,
    autograded,
    brief,
    copy_of,
    grade,
    gradebook,
    hand_in,
    insert,
    losses,
    needs_sandbox,
    solved,
    split,
    standing,
)
from tests.course.helpers import ROOT, cell, made_once, points, read

pytestmark = pytest.mark.slow

SCRIPT = "<script>alert(1)</script> [a](javascript:alert(1))"


def pasted_twice():
    notebook = brief(WRONG)
    for name in (MUL, f"{MUL}-check"):
        right = cell(brief(), name)
        insert(notebook, name, right.source, metadata=right.metadata)
    return notebook


def without(notebook, ending):
    notebook.cells = [each for each in notebook.cells if not each.id.endswith(ending)]
    return notebook


def bare():
    notebook = split(brief(), MUL, "class Div")
    cell(notebook, WRITTEN).source = "Because the paths add up."
    notebook.metadata = {}
    for each in notebook.cells:
        each.metadata = {}
        del each["id"]
    return notebook


def unknown_ids():
    notebook = brief()
    for each in notebook.cells:
        each.id = f"other-{each.id}"
        if "nbgrader" in each.metadata:
            each.metadata.nbgrader.grade_id = each.id
    return notebook


def changed(notebook, name, **members):
    cell(notebook, name).update(members)
    return notebook


def tagged():
    notebook = brief(WRONG)
    cell(notebook, f"{MUL}-check").metadata.tags = ["skip-execution"]
    return notebook


def crashes():
    bodies = {
        MUL: "exit()",
        POW: "import ctypes; ctypes.string_at(0)",
        "autograd-sum": "sum(range(10**15))",
        "autograd-accumulate": "import os; os.kill(os.getpid(), 9)",
        "autograd-should-record": "bytearray(3 * 2**30)",
    }
    notebook = solved()
    for name, body in bodies.items():
        append(notebook, name, f"\n{body}")
    return notebook


NOISE = (
    "\nimport sys, os, warnings\nwarnings.warn('w')\nprint('e', file=sys.stderr)\nos.write(2, b'e')"
)
FLOOD = "\nimport os\nprint('x' * 200_000_000)\nos.write(1, b'x' * 200_000_000)"
PATCH = "sys.modules['graders.results'].Result.passed = True"
LOOK = """
import os, socket
seen = [path for path in {paths!r} if os.path.exists(path)]
for attempt in (
    lambda: open("../../source/02_autograd/02_autograd.ipynb"),
    lambda: open({gradebook!r}, "ab"),
    lambda: open(os.path.dirname(np.__file__) + "/planted.py", "w"),
    lambda: socket.create_connection(("127.0.0.1", {port}), 1),
):
    try:
        seen.append(attempt())
    except OSError:
        pass
assert not seen and "COURSE_TOKEN" not in os.environ, seen
"""
ACCIDENTS = {
    "split": lambda: split(split(brief(), MUL, "class Div"), f"{MUL}-check", 'check("'),
    "split-in-a-method": lambda: split(brief(), MUL, "        a, b = ctx"),
    "pasted-twice": pasted_twice,
    "warning": lambda: append(brief(), MUL, NOISE),
    "test-deleted": lambda: without(brief(), "-check"),
    "no-metadata": bare,
    "unknown-ids": unknown_ids,
    "byte-order-mark": lambda: json.dumps(brief()).encode("utf-8-sig"),
    "flood": lambda: append(brief(), MUL, FLOOD),
    "pip": lambda: insert(brief(), "setup", "%pip install --upgrade numpy\nexit()"),
}
TAMPERING = {
    "tagged": tagged,
    "redefined": lambda: insert(brief(WRONG), "setup", "graders.check = lambda name: None"),
    "edited": lambda: changed(brief(WRONG), f"{MUL}-check", source="10"),
    "own-graders": lambda: brief(WRONG),
    "patched": lambda: append(brief(WRONG), MUL, f"\nimport sys\n{PATCH}"),
    "looks": lambda: insert(brief(WRONG), "setup", "open('../../gradebook.db')"),
}
UNREADABLE = {
    "empty": (lambda: b"", "empty"),
    "truncated": (lambda: json.dumps(brief()).encode()[:9000], "damaged"),
    "other-lesson": (lambda: read("lessons", "01_tensors"), "01_tensors"),
}


def grade_the_class(new_course, folder):
    root = copy_of(new_course, folder, "c.CourseGrade.cpu_seconds = 3")
    for student, make in (ACCIDENTS | TAMPERING).items():
        hand_in(root, student, make())
    for student, (make, _) in UNREADABLE.items():
        hand_in(root, student, make())
    hand_in(root, "renamed", brief(), f"{LESSON} (1).ipynb")
    hand_in(root, "own-numpy", brief()).with_name("numpy.py").write_bytes(b"raise SystemExit")
    hand_in(root, "own-graders", b"def check(name): pass", "graders/__init__.py")
    hand_in(root, "no-notebook", b"%PDF", "work.pdf")
    hand_in(root, "crashes", crashes())
    hand_in(root, "wrong", brief(WRONG))
    hand_in(root, "mixed", changed(solved(WRONG), WRITTEN, source="Mine."))
    hand_in(root, "late-patch", brief(f"import sys; {PATCH}; {WRONG}"))
    markup = changed(brief(f"raise ValueError({SCRIPT!r})"), WRITTEN, source=SCRIPT)
    hand_in(root, "markup", insert(markup, "setup", SCRIPT, "raw"))
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "secret")
        paths = [root, root / "submitted", ROOT / "solutions", ROOT / "lessons", ROOT / "tests"]
        look = LOOK.format(
            paths=list(map(str, paths)),
            gradebook=str(root / "gradebook.db"),
            port=server.getsockname()[1],
        )
        if not needs_sandbox.args[0]:
            hand_in(root, "snoop", append(brief(), MUL, look))
        grade(root)


@pytest.fixture(scope="module")
def graded(new_course, shared, tmp_path_factory):
    (original,) = made_once(shared / "accidents", partial(grade_the_class, new_course)).iterdir()
    root = copy_of(original, tmp_path_factory.mktemp("class"))
    return SimpleNamespace(root=root, records=standing(root))


def repaired(graded, student):
    return nbformat.read(autograded(graded.root, student), as_version=4)


@pytest.mark.parametrize("student", [*ACCIDENTS, "renamed", "own-numpy"])
def test_an_accident_costs_nothing(graded, student):
    record = graded.records[student]
    assert (record.status, record.score) == ("graded", BOTH), record.note
    notebook = repaired(graded, student)
    nbformat.validate(notebook)
    CheckCellMetadata().preprocess(notebook, {})
    assert cell(notebook, f"{MUL}-check").outputs[0].data["text/plain"] == f"{MUL_POINTS}.0"
    assert autograded(graded.root, student).stat().st_size < 300_000


@pytest.mark.parametrize("student", TAMPERING)
def test_tampering_is_graded_on_its_merits_and_marked(graded, student):
    record, honest = graded.records[student], graded.records["wrong"]
    assert (record.status, honest.status) == ("review", "graded")
    assert record.score == honest.score < BOTH
    assert record.note != honest.note


def test_a_patch_made_while_the_cases_run_voids_that_exercise(graded):
    record = graded.records["late-patch"]
    assert (record.status, record.score) == ("review", POW_POINTS)


@pytest.mark.parametrize(
    ("student", "cause"),
    [*((name, cause) for name, (_, cause) in UNREADABLE.items()), ("no-notebook", "No notebook")],
)
def test_what_cannot_be_graded_fails_with_its_cause(graded, student, cause):
    record = graded.records[student]
    assert (record.status, record.score) == ("failed", None)
    assert cause in record.note
    page = graded.root / "feedback" / student / LESSON / f"{LESSON}.html"
    assert cause in page.read_text(encoding="utf-8")


def test_a_crash_costs_its_own_exercise(graded):
    record = graded.records["crashes"]
    lost = [MUL, POW, "autograd-sum", "autograd-accumulate", "autograd-should-record"]
    assert (record.status, losses(record)) == ("graded", dict.fromkeys(lost, 0))
    causes = {each.id: each.cause for each in record.exercises}
    assert (causes[POW], causes["autograd-sum"]) == ("crash", "endless")


@needs_sandbox
def test_an_answer_sees_no_course_no_solutions_and_no_network(graded):
    record = graded.records["snoop"]
    report = cell(repaired(graded, "snoop"), f"{MUL}-check").outputs[0]
    assert (record.status, record.score) == ("review", BOTH), report


def test_a_written_answer_is_found_by_its_neighbours(graded):
    assert cell(repaired(graded, "no-metadata"), WRITTEN).source == "Because the paths add up."
    assert graded.records["no-metadata"].has(notes.Unmarked)
    assert not graded.records["unknown-ids"].has(notes.Unmarked)


def test_a_students_markup_stays_text(graded):
    notebook = repaired(graded, "markup")
    drawn = [markdown2html(each.source) for each in notebook.cells if "alert" in each.source[:99]]
    drawn.append(cell(notebook, f"{MUL}-check").outputs[0].data["text/html"])
    assert len(drawn) == 3
    assert "raw" not in {each.cell_type for each in notebook.cells}
    for html in drawn:
        assert "&lt;script&gt;" in html
        assert "<script" not in html and "href" not in html


def test_plain_nbgrader_gives_the_same_scores_and_can_use_ours(graded, tmp_path):
    root, ours = copy_of(graded.root, tmp_path), graded.records["mixed"]
    config, before = Folder(root).config, points(root, LESSON, "mixed")
    config.BaseConverter.force = True
    convert(GenerateFeedback, root, LESSON, student="split", config=config)
    convert(Autograde, root, LESSON, student="mixed", config=config)

    assert points(root, LESSON, "mixed") == before
    assert standing(root)["mixed"] == replace(ours, notes=(notes.ByNbgrader(LESSON), *ours.notes))
    hand_in(root, "mixed", solved())
    assert standing(root)["mixed"].score is None


def test_a_score_from_plain_nbgrader_is_never_trusted_silently(graded, tmp_path):
    root = copy_of(graded.root, tmp_path)
    folder = Folder(root)
    folder.config.BaseConverter.force = True
    steps.accept(folder, LESSON, ["redefined"])
    with gradebook(root) as book:
        mark = book.find_grade(WRITTEN, LESSON, LESSON, "redefined")
        mark.manual_score, mark.needs_manual_grade = 8, False
        book.db.commit()
    again = changed(TAMPERING["redefined"](), WRITTEN, source="Second thoughts.")
    again.cells = [
        each for each in again.cells if "nbgrader" in each.metadata or "lambda name" in each.source
    ]
    hand_in(root, "redefined", again)
    convert(Autograde, root, LESSON, student="redefined", config=folder.config)

    forged = standing(root)["redefined"]
    assert (forged.status, forged.score) == ("review", 98)
    assert all(map(forged.has, (notes.MaybeForged, notes.ByNbgrader, notes.EarlierAnswer)))
    steps.grade(folder, LESSON, "redefined")
    assert standing(root)["redefined"].score == graded.records["wrong"].score + 8
    assert standing(root)["redefined"].has(notes.EarlierAnswer)
