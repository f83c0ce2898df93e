"""One class with every change that the class file allows, from its handout to its export."""

import csv
import io
import json
import shutil
import zipfile

import nbformat
import openpyxl
import pytest

from course import handout
from course.classroom.folder import Folder
from course.marks import records
from graders import catalog, editions
from graders.report import RESULT_MIME
from graders.source import SOLUTION_REGION, blank, reference_answer
from graders.workspace import save
from tests.course import helpers_gradescope as gradescope
from tests.course import own_class
from tests.course.graded_class import page_of, run
from tests.course.helpers import cell, nbgrader, points, solved, write
from tests.course.own_class import Student, answered, errors, opened

pytestmark = pytest.mark.slow

A, B, HOMEWORK = LESSONS = "02_autograd_a", "02_autograd_b", "homework"
SLIPS = {
    "extra-softplus": "return grad * x.detach().sigmoid()",
    "extra-shift": "return x + torch.tensor(offsets(), dtype=x.dtype)",  # It needs the CPU.
}


def command(*arguments):
    done = run(*arguments)
    assert done.exit_code == 0, done.output
    return done.stdout


def shown(notebook):
    outputs = (output for each in notebook.cells for output in each.get("outputs", []))
    results = (each.data[RESULT_MIME] for each in outputs if RESULT_MIME in each.get("data", {}))
    return {each["id"]: each["score"] for each in results if each["max_score"]}


def mark_every_row(sheet, mark):
    book = openpyxl.load_workbook(sheet)
    for tab in book:
        rows = list(tab.iter_rows())
        header = next(row for row in rows if "Code" in [each.value for each in row])
        column = next(each.column for each in header if str(each.value).startswith("Mark"))
        for row in rows[rows.index(header) + 1 :]:
            row[column - 1].value = mark
    book.save(sheet)


@gradescope.needs_bash
def test_every_route_gives_the_same_scores(new_course, tmp_path, monkeypatch):
    root = shutil.copytree(new_course, tmp_path / "class")
    monkeypatch.chdir(root)
    own_class.set_up(root)
    command("apply")
    (tmp_path / "roster.csv").write_text("id,section\nstudent01,A\n", encoding="utf-8")
    command("roster", tmp_path / "roster.csv")
    student = Student(tmp_path / "student")
    student.install(handout.write(LESSONS)[0])
    files = [*student.workspace.glob("*.*"), *student.home.glob("**/own_files/*/*.*")]
    theirs = "".join(path.read_text("utf-8") for path in files)
    assert "class Softplus" in theirs
    for secret in ("x.sigmoid()", "torch.tensor(offsets", "977", "fewer inputs than", "float32))"):
        assert secret not in theirs
    for name in LESSONS:
        path = student.workspace / f"{name}.ipynb"
        write(answered(nbformat.read(path, 4), opened(root, "source", name), **SLIPS), path)

    source = opened(root, "source", B)
    cell(source, "extra-softplus-text").source += " Its slope is a function that you know."
    write(source, Folder(root).source(B))
    command("apply")
    student.install(handout.write(["02_autograd", HOMEWORK])[0])
    said = student.python("-m", "course", "update")
    assert f"{B} is updated" in said and f"{A} needs no update" in said

    seen = {}
    for name in LESSONS:
        path = student.workspace / f"{name}.ipynb"
        notebook = student.run(path)
        assert list(errors(notebook)) == ["extra-softplus-check"] * (name == B)
        checked = student.python("-m", "course", "check", name, "--json", status=int(name == B))
        seen[name] = shown(notebook)
        assert {it["id"]: it["score"] for it in json.loads(checked)["exercises"]} == seen[name]
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as download:
            download.write(path, "student01.ipynb")
        command("collect", name, tmp_path / f"{name}.zip")
    assert "a function that you know" in (student.workspace / f"{B}.ipynb").read_text("utf-8")
    assert "would fail on a GPU" in path.read_text("utf-8")
    assert (student.workspace / "my_library/extra-shift.py").is_file()
    assert (seen[B]["autograd-matmul"], seen[B]["autograd-index"]) == (20, 3)
    assert (seen[B]["extra-softplus"], seen[HOMEWORK]) == (3, {"extra-shift": 4})
    assert not {"autograd-pow", "autograd-neuron"} & {*seen[A], *seen[B]}

    # That slip passes one of two visible cases, and the hidden one too.
    final = seen | {B: seen[B] | {"extra-softplus": 4}}
    plain = shutil.copytree(root, tmp_path / "plain")
    nbgrader("autograde", "*", cwd=plain)
    for name, expected in final.items():
        command("grade", name)
        (record,) = records.read(Folder(root), name)
        assert {each.id: each.score for each in record.exercises} == expected
        assert record.status == "graded"
        by_nbgrader = points(plain, name, "student01")
        assert {piece: by_nbgrader[f"{piece}-check"] for piece in expected} == expected
        command("gradescope", name, "--output", tmp_path / f"{name}-autograder.zip")
        autograder = gradescope.Autograder(tmp_path / f"{name}-autograder.zip", tmp_path / name)
        results = autograder.grade({"mine.ipynb": student.workspace / f"{name}.ipynb"})
        assert gradescope.scores(results) == expected
    checked = run("check", student.workspace / f"{B}.ipynb", "--json").stdout
    assert json.loads(checked)["score"] == sum(final[B].values())

    marks = {A: 4, B: 11, HOMEWORK: 0}
    for name in (A, B):
        command("marking", "export", name, "--anonymous", "--output", tmp_path / "sheets" / name)
        (sheet,) = (tmp_path / "sheets" / name).glob("*.xlsx")
        mark_every_row(sheet, marks[name])
        command("marking", "import", name, sheet)
    rows = {row["lesson"]: row for row in csv.DictReader(io.StringIO(command("gradebook")))}
    for name, expected in final.items():
        assert float(rows[name]["score"]) == sum(expected.values()) + marks[name]
        assert (rows[name]["status"], rows[name]["note"]) == ("graded", "")
    assert "extra-softplus" in page_of(root, "student01", B).read_text(encoding="utf-8")


def test_projects_that_are_offered_together_are_all_blank(new_course, tmp_path, monkeypatch):
    """test_lessons.py finishes each one alone, with the others blank."""
    first, *others = choice = catalog.PROJECTS[1:4]
    monkeypatch.chdir(root := shutil.copytree(new_course, tmp_path / "class"))
    (root / "class.toml").write_text(f"open = ['{first}']", encoding="utf-8")
    assert f"Open, with no answers: {', '.join(choice)}\n" in command("handout", *others)
    with zipfile.ZipFile(next((root / "handouts").iterdir())) as archive:
        names = archive.namelist()
        code = "\n".join(archive.read(name).decode() for name in names if name.endswith(".py"))
    for project in choice:
        assert any(name.endswith(f"{project}.ipynb") for name in names)
        for piece in editions.latest(project).graded:
            assert blank(piece) in code
            assert not any(
                it[0] in code for it in SOLUTION_REGION.finditer(reference_answer(piece))
            )


def test_a_lesson_runs_on_the_students_own_answers_to_one_that_is_still_open(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    student = Student(tmp_path / "student")
    student.install(handout.write(["03_nn", "04_optim"])[0])
    write(solved("04_optim"), student.workspace / "04_optim.ipynb")
    said = student.python("-c", "import graders; graders.start('04_optim')")
    assert "03_nn: this copy has no reference, so finish `nn-" in said
    monkeypatch.setenv("COURSE_WORKSPACE", str(student.workspace))
    for piece in editions.latest("03_nn").graded:
        save(piece.id, reference_answer(piece))
    assert json.loads(student.python("-m", "course", "check", "04_optim", "--json"))["score"] == 90
