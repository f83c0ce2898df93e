import json
import os
import shutil
import tomllib
import zipfile

import nbformat
import pytest

from course import handout, lab, leaks, materials, scope, start_page
from course.errors import CourseError
from graders import catalog, editions
from graders.blanking import shortcuts_past
from graders.source import SOLUTION_REGION, reference_answer
from graders.workspace import save
from tests.course.helpers import (
    ROOT,
    cell,
    contents,
    course,
    path_with,
    python,
    read,
    solved,
    write,
)
from tests.graders.samples import DOUBLED

pytestmark = pytest.mark.slow

LESSON = "02_autograd"
NOTEBOOK = f"lessons/{LESSON}.ipynb"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return handout.write([LESSON], tmp_path_factory.mktemp("handout") / "handout.zip")[0]


@pytest.fixture(scope="module")
def files(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name.partition("/")[2]: opened.read(name) for name in opened.namelist()}


@pytest.fixture(scope="module")
def installed(archive):
    """The wheel that pip would build from it, unpacked as pip would."""
    shutil.unpack_archive(archive, archive.parent)
    python("-m", "hatchling", "build", "-t", "wheel", cwd=next(archive.parent.glob("autograd-*")))
    shutil.unpack_archive(next(archive.parent.rglob("*.whl")), archive.parent / "site", "zip")
    for name in ("jupytext", "nbgrader", "openpyxl", "sqlalchemy"):  # A student has none of these.
        (archive.parent / "site" / f"{name}.py").write_text("raise ImportError", encoding="utf-8")
    return archive.parent / "site"


@pytest.fixture
def student(installed, tmp_path):
    return {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path_with(installed)}}


def test_it_has_the_lessons_so_far_and_only_earlier_references(files):
    assert [name for name in files if name.endswith(".ipynb")] == [
        "lessons/01_tensors.ipynb",
        NOTEBOOK,
    ]
    unwanted = ("hidden/", "solutions", "bank", "sample_class", ".pyc", "exercises/nn")
    assert [name for name in files if any(part in name for part in unwanted)] == []
    code = "\n".join(data.decode() for name, data in files.items() if name.endswith(".py"))
    later = [piece for lesson in catalog.LESSONS[1:] for piece in editions.latest(lesson).graded]
    for piece in (*catalog.lesson_pieces("01_tensors"), *later):
        regions = [each[0] for each in SOLUTION_REGION.finditer(reference_answer(piece))]
        assert {each in code for each in regions} == {piece not in later}, piece.id
    shortcuts = {name.removeprefix("autograd_lib/") for name in files}
    assert {"shortcuts/gelu.py", "shortcuts/stack.py"} <= shortcuts
    assert {"shortcuts/adam.py", "shortcuts/adam.cu"} <= shortcuts_past(later)
    assert not shortcuts & shortcuts_past(later)
    project = tomllib.loads(files["pyproject.toml"].decode())["project"]
    assert "numpy>=2.0" in project["dependencies"]
    assert "nbgrader" not in str(project["dependencies"])
    assert project["optional-dependencies"]["hub"][0].startswith("nbgrader")
    assert project["optional-dependencies"]["cuda"][0].startswith("cupy")
    assert any("safetensors" in need for need in project["optional-dependencies"]["pretrained"])
    assert "handout.zip" in files["README.md"].decode()


def test_the_first_handout_which_has_most_to_hide_passes_its_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (
        handout.write(["01_tensors"])[0] == tmp_path / "handouts" / "autograd-course-01_tensors.zip"
    )


def test_planted_leaks_are_found(files):
    def original(name):
        return (ROOT / name).read_bytes()

    adam = reference_answer(catalog.piece("optim-adam"))
    bare = "\n".join(line[4:] for line in adam.splitlines() if "###" not in line)
    model = next(c for c in read("solutions", "03_nn").cells if c.id.endswith("-written"))
    unblanked = catalog.piece("autograd-mul").module.replace(".", "/") + ".py"
    by_path = ["graders/hidden/nn.py", "course/sample_class.py", "tests/bank/nn.py"]
    by_path += ["solutions/01_tensors.ipynb", "lessons/03_nn.ipynb", "graders/exercises/nn/mse.py"]
    plants = {name: (original(name), "not for students") for name in by_path} | {
        "autograd_lib/__pycache__/a.cpython-312.pyc": (b"", "not for students"),
        "autograd_lib/shortcuts/adam.cu": (b"", "not for students"),
        "autograd_lib/kernels/old.cu": (bare.encode(), "reference for optim-adam"),
        "autograd_lib/optim/adam.py.orig": (b"", "not for students"),
        unblanked: (original(unblanked), "reference for autograd-mul"),
        "autograd_lib/old.py": (b"### BEGIN SOLUTION\r\nx = 1\r\n### END SOLUTION", "reference"),
        "graders/notes.md": (bare.encode(), "reference for optim-adam"),
        "graders/notes.py": (f"#{bare}".replace("\n", "\n# ").encode(), "optim-adam"),
        "graders/more.py": (original("graders/hidden/data.py"), "graders/hidden/data.py"),
        "course/people.py": (original("course/sample_class.py"), "course/sample_class.py"),
        "README.md": (model.source.encode(), "model answer of 03_nn"),
        NOTEBOOK: (original(f"solutions/{LESSON}.ipynb"), "hidden test"),
        "lessons/01_tensors.ipynb": (nbformat.writes(solved("01_tensors")).encode(), "filled in"),
    }
    found = leaks.find(
        files | {name: data for name, (data, _) in plants.items()}, scope.of([LESSON])
    )
    for name, (_, message) in plants.items():
        assert any(each.startswith(f"{name} ") and message in each for each in found), name
    assert {each.split()[0] for each in found} == set(plants)


def test_a_leak_in_the_courses_release_stops_the_handout(new_course, tmp_path, monkeypatch):
    root = shutil.copytree(new_course, tmp_path / "class")
    write(solved(LESSON), root / "release" / LESSON / f"{LESSON}.ipynb")
    monkeypatch.chdir(root)
    with pytest.raises(CourseError, match=r"No handout was written.*02_autograd\.ipynb has"):
        handout.write([LESSON])
    assert not (root / "handouts").exists()


def test_a_students_commands_work_in_it(student, installed, workspace, tmp_path):
    copying = "import course.lab as lab, graders.workspace as w; lab.copy_missing_lessons(w.root())"
    python("-c", copying, **student)
    assert len(list(workspace.glob("*.ipynb"))) == 3
    guide = nbformat.read(workspace / start_page.NAME, as_version=4).cells[-1].source
    assert "use_reference" not in guide and "use_reference" in start_page.text()
    for subject in ("%%piece", "graders.scores()", "course check", "course package", "restart"):
        assert subject in guide
    write(solved(LESSON), workspace / f"{LESSON}.ipynb")
    scores = json.loads(course("check", workspace / f"{LESSON}.ipynb", "--json", **student).stdout)
    assert scores["score"] == 90
    for piece in catalog.lesson_pieces(LESSON):
        save(piece.id, reference_answer(piece))
    commands = [
        ["progress"],
        ["update"],
        ["reset", "autograd-mul"],
        ["package", "mine"],
        ["doctor"],
    ]
    script = (
        "import course.cli as cli\ncli.activate()\nprint(cli.__file__)\n"
        f"for each in {commands}: assert not cli.app(each, standalone_mode=False)"
    )
    said = python("-c", script, **student).stdout
    assert said.startswith(str(installed))
    mine = len(editions.latest(LESSON).points)
    assert f"{mine} of {mine + len(editions.latest('01_tensors').graded)} pieces are yours" in said
    assert "03_nn" not in said
    fresh = nbformat.read(workspace / f"{LESSON}.ipynb", as_version=4)
    assert "YOUR CODE HERE" in cell(fresh, "autograd-mul").source
    report = python("-m", "pytest", "-q", cwd=tmp_path / "mine").stdout.splitlines()[-1]
    assert "passed" in report
    assert "skipped" in report


def test_a_check_that_is_held_back_by_a_wrong_answer_names_it(student, workspace, tmp_path):
    pieces = catalog.lesson_pieces(LESSON)
    answers = {piece.id: reference_answer(piece) for piece in pieces} | {"autograd-mul": DOUBLED}
    (tmp_path / "answers.json").write_text(json.dumps(answers), encoding="utf-8")
    script = f"""
import json
from graders import catalog, editions, report
from graders.session import Session
session, reports = Session(), {{}}
session.start(editions.latest({LESSON!r}))
for name, source in json.load(open("answers.json")).items():
    session.answer(catalog.piece(name), source)
    if not (result := session.check(catalog.piece(name))).passed:
        reports[name] = report.as_text(result)
print(json.dumps(reports))
"""
    reports = json.loads(python("-c", script, **student).stdout)
    del reports["autograd-mul"]
    assert "exercise `autograd-mul`" in reports["autograd-elementwise"]
    for report in reports.values():
        assert "also runs exercise `" in report and "not your marks yet" in report
    save("autograd-elementwise", answers["autograd-elementwise"])
    assert "needs an answer to `autograd-mul`" in course("progress", **student).stdout


@pytest.mark.parametrize("command", ["init class", "gradebook", "handout 01_tensors", "build"])
def test_an_instructors_commands_refuse_in_it(student, command):
    (line,) = course(*command.split(), status=2, **student).stderr.splitlines()
    assert "student's handout" in line


def test_the_next_handout_adds_its_lesson_and_keeps_the_work(workspace, monkeypatch):
    monkeypatch.setattr(materials, "names", lambda: ["01_tensors"])
    lab.copy_missing_lessons(workspace)
    page = nbformat.read(workspace / start_page.NAME, as_version=4)
    page.cells.append(nbformat.v4.new_markdown_cell("My notes"))
    write(page, workspace / start_page.NAME)
    mine = write(solved("01_tensors"), workspace / "01_tensors.ipynb")
    before = contents(workspace)[mine]

    monkeypatch.setattr(materials, "names", lambda: ["01_tensors", LESSON])
    assert [copy.stem for copy in lab.copy_missing_lessons(workspace)] == [LESSON]

    assert mine.read_bytes() == before
    page = nbformat.read(workspace / start_page.NAME, as_version=4)
    assert page.cells[0].source == nbformat.reads(start_page.text(), 4).cells[0].source
    assert page.cells[-1].source == "My notes"
