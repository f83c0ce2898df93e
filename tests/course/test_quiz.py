"""`course quiz`."""

import ast
import re
import shutil
from dataclasses import replace
from html import unescape
from random import Random

import pytest

import autograd_lib as torch
from course.classroom.folder import Folder
from course.errors import CourseError
from course.pages.rendering import render
from course.quiz import choosing, gradient, listing, sitting
from course.quiz.slips import slips
from course.running import jobs, pools
from course.sample_class import LESSON, Student, answer
from graders import catalog
from tests.course.graded_class import graded_copy, run
from tests.course.helpers import ROOT, cell, read, solved, write
from tests.course.small_class import MUL, POW, starter

GIVEN = (
    "%%piece rule\ndef rule(ctx, grad, n):\n    a, b = ctx.saved\n    raise NotImplementedError()"
)
OWN = """\
%%piece rule
def rule(ctx, grad, n):
    a, b = ctx.saved
    größe = 'é' ;  top=grad*a   -  b.sum( 0, keepdim=True )
    low = grad / b   # divide by b
    if n>2: top += low
    return top, low
"""


def test_a_slip_changes_one_of_the_students_lines_and_keeps_its_spelling():
    found = list(slips(OWN, GIVEN, Random(0)))
    afters = {slip.after for slip in found}
    assert {
        "    größe = 'é' ;  top=grad/a   -  b.sum( 0, keepdim=True )",
        "    größe = 'é' ;  top=grad*b   -  b.sum( 0, keepdim=True )",
        "    größe = 'é' ;  top=grad*a   +  b.sum( 0, keepdim=True )",
        "    größe = 'é' ;  top=grad*a   -  b.sum( 0 )",
        "    if n>=2: top += low",
        "    if n>2: top = low",
    } <= afters
    assert not afters & {"    low = grad   # divide by b", "    return top, top"}
    for slip in found:
        assert slip.line >= 4 and slip.before == OWN.split("\n")[slip.line - 1] != slip.after
        ast.parse(slip.put_into(OWN).partition("\n")[2])
    commented = [slip.line == 5 for slip in found]
    assert any(commented) and commented == sorted(commented)
    assert found == list(slips(OWN, GIVEN, Random(0))) != list(slips(OWN, GIVEN, Random(1)))


@pytest.mark.parametrize(
    "text", [GIVEN, OWN.replace("if n>2:", "if n>2"), "x = " + "a+" * 600 + "a"]
)
def test_a_stub_or_code_that_cannot_be_walked_has_no_slip(text):
    assert not list(slips(text, GIVEN, Random(0)))


def test_operands_change_places_only_where_the_spacing_stays_natural():
    afters = {slip.after for slip in slips("z = (1 - y**3) * (a - b)", "", Random(0))}
    assert "z = (1 - y**3) * (b - a)" in afters
    assert not any("y **" in line for line in afters)


def test_a_kernel_gets_slips_in_its_c():
    solution, given = (
        cell(read(each, "06_cuda"), "cuda-silu") for each in ("solutions", "lessons")
    )
    text = answer(Student(""), "cuda-silu", solution.source)
    afters = {slip.after.strip() for slip in slips(text, given.source, Random(0))}
    assert {"if (i <= n) {", "y[i] = x[i] / (1 + exp(x[i]));"} <= afters
    assert not any("__global__" in line for line in afters)


def test_the_printed_formulas_give_the_keys_gradients():
    for seed in range(200):
        problem = gradient.draw(Random(seed))
        scope = {name: torch.tensor(float(getattr(problem, name))) for name in "xy"}
        for leaf in scope.values():
            leaf.requires_grad_()
        exec("\n".join(problem.formulas).replace("·", "*").replace("²", "**2"), {}, scope)
        scope["L"].backward()
        assert scope["L"].item() == problem.values["L"]
        assert all(scope[name].grad.item() == problem.gradients[name] for name in "xy")
        for line in problem.working:
            *_, numbers, result = ["", *line.split(" = ")]
            assert "∂" in numbers or eval(numbers.replace("·", "*")) == int(result)


def test_no_two_students_get_one_gradient():
    problems = sitting._problems({f"student{number}": "one seed" for number in range(30)})
    assert len(set(problems.values())) == len(problems) == 30


def test_a_long_answer_is_cut_before_a_definition():
    body = "    x = 1\n" * 25
    text = f"%%piece long\ndef first():\n{body}@staticmethod\ndef second():\n{body}"
    assert listing.parts(text) == [range(1, 28), range(28, 55)]
    assert [len(part) for part in listing.parts(("x" * 150 + "\n") * 30)] == [18, 12]


def test_each_poor_cause_is_one_that_a_check_gives():
    paths = [*(ROOT / "graders").glob("*.py"), *(ROOT / "graders/diagnosis").glob("*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    assert not [cause for cause in choosing._POOR_CAUSES if f'"{cause}"' not in source]


RIGHT = "def f(a, b):\n    total = a * b + 2  # <b>mine</b>\n\n    return total - a / b"


@pytest.fixture
def quiz_class(small, monkeypatch):
    """Its stand-in passes RIGHT, and whatever keeps `a / b`: so some slips are harmless."""

    def check(job):
        assert job.sandboxed and str(small.folder.root) in job.private
        (task,) = job.tasks
        if "a / b" in task.answer:
            verdict = jobs.Verdict(task.points, "Passes.", "", None)
        else:
            cause = "syntax" if "total - a * b" in task.answer else "sign"
            verdict = jobs.Verdict(0, "Fails.", "", cause, f"It is a {cause}.")
        return jobs.Outcome({task.piece: verdict}, None)

    monkeypatch.setattr(pools, "run", check)
    small.enrol("id,section\n" + "".join(f"student0{n},Lab {12 - n}\n" for n in range(1, 7)))
    bodies = [RIGHT, "def f(a, b):\n    return a + b", None, "def f(a, b):\n    return a  # a / b"]
    for number, body in enumerate(bodies, start=1):
        work = starter()
        if body:
            cell(work, MUL).source = f"%%piece {MUL}\n{body}"
        write(work, small.folder.submitted(f"student0{number}", LESSON) / f"{LESSON}.ipynb")
    small.folder.submitted("student05", LESSON).mkdir(parents=True)
    (small.folder.submitted("student05", LESSON) / f"{LESSON}.ipynb").write_bytes(b"{")
    return small


def test_everyone_gets_a_page_and_the_command_says_who_has_no_slip(quiz_class):
    said = quiz_class.run("quiz", LESSON)
    assert "6 pages, 1 with a confirmed slip." in said
    for number, reason in enumerate(
        ("No answer passes", "No exercise is", "No slip could", "The work cannot", "Nothing was"), 2
    ):
        assert re.search(f"{reason}.*: student0{number}\n", said)
    pages, key = (
        (quiz_class.root / f"quiz/{LESSON}-1{end}.html").read_text(encoding="utf-8")
        for end in ("", "-key")
    )
    assert re.findall(r"<h1><bdi>student0(\d)", pages) == list("543216")
    assert re.findall(r"code (\w{5}) ·", pages) == re.findall(r"code (\w{5}) ·", key)
    assert "The slip is in line 5." in key and "It is a sign." in key
    assert "total - a / b" in key and "total - a / b" not in pages and "It is a" not in pages
    assert "# <b>mine</b>" in unescape(pages) and "<b>mine" not in pages + key
    for piece in (MUL, POW):
        model = cell(read("solutions", LESSON), piece).source.split("BEGIN SOLUTION\n")[1]
        assert model.split("\n")[0].strip() not in unescape(pages + key)


def test_a_seed_fixes_the_pages_and_a_harmless_or_broken_slip_is_never_printed(quiz_class):
    first = sitting.write(quiz_class.folder, LESSON, 1)
    before = first.pages.read_bytes(), first.key.read_bytes()
    sittings = [sitting.write(quiz_class.folder, LESSON, seed, size=3) for seed in range(1, 4)]
    assert (first.pages.read_bytes(), first.key.read_bytes()) == before
    assert len({each.sheets[-2].problem for each in sittings}) == 3
    printed = {each.sheets[-2].question.slip.after for each in sittings}
    assert len(printed) > 1 and not any("a / b" in line or "a * b" in line for line in printed)


def test_a_fault_or_a_file_in_the_way_stops_it_and_nothing_is_lost(quiz_class, monkeypatch):
    def fail(job):
        raise jobs.Fault("the disk is full")

    monkeypatch.setattr(pools, "run", fail)
    with pytest.raises(CourseError, match=r"the disk is full\. No quiz was written"):
        run("quiz", LESSON)
    assert not (quiz_class.root / "quiz").exists()
    (quiz_class.root / "quiz").mkdir()
    (quiz_class.root / f"quiz/{LESSON}-1-key.html").write_text("Mine", encoding="utf-8")
    with pytest.raises(CourseError, match="is not a quiz"):
        run("quiz", LESSON)


def test_it_needs_work(small):
    with pytest.raises(CourseError, match="Nobody has handed in"):
        run("quiz", LESSON)


@pytest.mark.slow
def test_the_real_checks_pass_the_original_and_fail_the_slip(new_course, tmp_path):
    from graders import engine

    folder = Folder(graded_copy(new_course, tmp_path / "class"))
    sheets = sitting.write(folder, LESSON, 1).sheets
    assert sorted(sheet.question.kind for sheet in sheets) == ["blank"] * 2 + ["slip"] * 3
    for question in (sheet.question for sheet in sheets if sheet.question.slip):
        piece, slip = catalog.piece(question.exercise.task.piece), question.slip
        original = replace(slip, after=slip.before).put_into(question.code)
        assert engine.grade(piece, original.partition("\n")[2], locate=False).passed
        assert not engine.grade(piece, question.code.partition("\n")[2], locate=False).passed


@pytest.mark.slow
def test_a_stage_is_tried_after_the_students_earlier_ones(new_course, tmp_path, monkeypatch):
    folder, name = Folder(shutil.copytree(new_course, tmp_path / "class")), "10_scratch"
    write(solved(name), folder.submitted("student01", name) / f"{name}.ipynb")
    monkeypatch.setattr(choosing, "_ranked", lambda asked, *_: asked[1:2])
    (sheet,) = sitting.write(folder, name, 1).sheets
    assert (sheet.question.kind, sheet.question.exercise.task.piece) == (
        "slip",
        "scratch-elementwise",
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_each_student_is_one_printed_page_with_nothing_cut_off(quiz_class):
    playwright = pytest.importorskip("playwright.sync_api")
    sheets = sitting.write(quiz_class.folder, LESSON, 1).sheets
    for line in ("x" * 100, "word " * 70, "\t" * 9 + "y" * 70, "# " + "漢" * 70):
        code, last = f"{line}\n" * 90, sheets[-2]
        question = replace(last.question, code=code, part=listing.parts(code)[0])
        record = replace(last.record, first_name="Long " * 40)
        sheets.append(replace(last, question=question, record=record, section="Lab " * 40))
    code = ("x" * 80 + "\n") * 28
    sheets.append(replace(last, question=replace(question, code=code, part=range(1, 29))))
    assert sheets[-1].question.is_small
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(render("quiz.html", lesson=LESSON, sheets=sheets).decode())
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == len(sheets)
        spill = "all => all.map(e => Math.max(e.scrollHeight - e.clientHeight, 0))"
        assert not any(page.eval_on_selector_all(".sheet, .listing", spill))
        assert min(page.eval_on_selector_all(".room", "all => all.map(e => e.clientHeight)")) > 90
