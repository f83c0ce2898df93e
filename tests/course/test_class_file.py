"""`course apply`, and changes that an instructor makes in source/ by hand."""

import re
import shutil
import zipfile

import nbformat
import pytest
from nbformat import v4

from course import handout, materials, renewal
from course.classroom import class_file, ledger, notes
from course.errors import CourseError
from course.notebooks import agreeing, cells, submission
from graders import blanking, catalog, engine
from graders.source import reference_answer
from tests.course import own_class
from tests.course.graded_class import gradebook, run
from tests.course.helpers import ROOT, cell, contents, nbgrader, solved, write
from tests.course.own_class import opened
from tests.course.small_class import LESSON, MUL, POW, WRITTEN, work

A, B = f"{LESSON}_a", f"{LESSON}_b"
QUESTION = f'[[{LESSON}.add]]\nquestion = "why"\npoints = 5\ntext = "Why?"\nrubric = "Because."\n'


@pytest.fixture
def root(new_course, tmp_path, monkeypatch):
    root = shutil.copytree(new_course, tmp_path / "class")
    for lesson in catalog.LESSONS[2:]:
        shutil.rmtree(root / "source" / lesson)
    monkeypatch.chdir(root)
    return root


def apply(root, text=None, *options):
    if text is not None:
        own_class.set_up(root, text)
    done = run("apply", *options)
    assert done.exit_code == 0, done.output
    return done.output


def edit(root, name, change):
    notebook = opened(root, "source", name)
    change(notebook)
    write(notebook, root / "source" / name / f"{name}.ipynb")


def text_of(notebook):
    return "\n".join(each.source for each in notebook.cells)


def holding(notebook, words):
    return next(each for each in notebook.cells if words in each.source)


def in_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {
            name.partition("/")[2]: archive.read(name).decode("latin-1")
            for name in archive.namelist()
        }


def test_a_new_folder_needs_nothing_and_one_with_no_class_file_gets_one(root):
    before = contents(root / "source"), contents(root / "release")
    assert "up to date" in apply(root)
    (root / "class.toml").unlink()
    assert "Wrote class.toml" in apply(root)
    assert (contents(root / "source"), contents(root / "release")) == before


def test_the_templates_lines_are_a_valid_class_file(root):
    lines = (root / "class.toml").read_text(encoding="utf-8").split("\n")
    settings = [line[2:] for line in lines if " = " in line or line.startswith("# [")]
    (root / "class.toml").write_text("\n".join(settings[1:]), encoding="utf-8")
    tables = class_file.read(root).tables
    assert len(tables[LESSON].add) == len(tables["homework1"].add) == 2


@pytest.mark.slow
def test_the_term_plans_can_be_applied_one_after_the_other(new_course, tmp_path, monkeypatch):
    monkeypatch.chdir(root := shutil.copytree(new_course, tmp_path / "class"))
    page = (ROOT / "docs" / "term-plan.md").read_text(encoding="utf-8")
    for plan in re.findall(r"```toml\n(.*?)```", page, re.DOTALL):
        apply(root, plan)
    named = set(re.findall(r"`(\d\d_\w+_[ab])`", page))
    assert named == {path.name for path in (root / "release").glob("*_[ab]")}


def test_headings_first_cell_and_gradebook_agree_and_it_can_all_be_undone(root):
    original = text_of(opened(root, "source", LESSON)), opened(root, "release", LESSON)
    said = apply(root, own_class.CLASS_FILE)
    assert f"{LESSON} is taken out" in said
    first, second = opened(root, "release", A), opened(root, "release", B)
    for heading in ("Powers (supplied)", "product (20 points)", "Indexing (3 points)"):
        assert heading in text_of(second)
    assert "Written question (5 points)" in text_of(first)
    assert second.cells[0].source.startswith("# Lesson 2: Autograd, part B")
    assert second.cells[3].source.startswith("## 7. ")
    asked = agreeing.edition(second)
    assert (asked.notebook, asked.points["autograd-matmul"]) == (B, 20)
    assert list(asked.points)[:4] == [
        "autograd-unbroadcast",
        MUL,
        "autograd-elementwise",
        "extra-softplus",
    ]
    with gradebook(root) as book:
        assert book.find_assignment(B).max_score == sum(asked.points.values()) + 12
        assert LESSON not in [each.name for each in book.assignments]
    assert "up to date" in apply(root)

    apply(root, "")
    assert (text_of(opened(root, "source", LESSON)), opened(root, "release", LESSON)) == original
    assert sorted(path.name for path in (root / "release").glob("*0[12]*")) == [
        "01_tensors",
        LESSON,
    ]
    assert [path.name for path in (root / "source" / LESSON).iterdir()] == [f"{LESSON}.ipynb"]


@pytest.mark.slow
def test_edits_survive_wherever_they_were_made(root):
    apply(root, own_class.CLASS_FILE)

    def change(notebook):
        holding(notebook, "## 8. Multi").source += "\n\nMy sentence."
        holding(notebook, "part B").source += "\n\nDue on Friday."
        own = holding(notebook, "rule of softplus")
        own.source += " Look at the slides."
        notebook.cells.insert(notebook.cells.index(own) + 1, v4.new_markdown_cell("My aside."))
        notebook.cells.remove(holding(notebook, "### Readings"))

    edit(root, B, change)
    (root / "source" / B / "slides.txt").write_text("slides", encoding="utf-8")
    moved = own_class.CLASS_FILE.replace('after = "autograd-elementwise"', f'after = "{MUL}"')
    for text, name in ((moved, B), ("", LESSON), (own_class.CLASS_FILE, B)):
        apply(root, text)
        released = text_of(opened(root, "release", name))
        assert "My sentence." in released and "My aside." in released
        assert "### Readings" not in released
        assert ("Look at the slides.\nMy aside." in released) == (text is moved)
        assert (root / "release" / name / "slides.txt").is_file()
    assert "Due on Friday." in released and "Look at the slides." in released

    said = apply(root, own_class.CLASS_FILE.replace("Write the backward", "Find the backward"))
    assert "Your edit of the cell extra-softplus-text gives way" in said
    assert any(b"Look at the slides." in data for data in contents(root / "earlier").values())


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "[02_autograd]\ndrop = ['autograd-clmap']",
            "in 02_autograd.drop is not .* mean 'autograd-clamp'",
        ),
        ("[02_autograd]\ndrop = 'autograd-mul'", "02_autograd.drop must be a list"),
        ("[02_autograd]\ndorp = []", "'dorp' under 02_autograd .* mean 'drop'"),
        ("[02_autograd]\npoints = { autograd-mul = -1 }", "02_autograd.points.autograd-mul must"),
        ("[02_autograd]\npoints = { autograd-mul = nan }", "02_autograd.points.autograd-mul must"),
        ("[02_autograd]\npoints = { nn-mse = 1 }", "'nn-mse' in 02_autograd.points"),
        (f"[02_autograd]\ndrop = ['{MUL}']\npoints.{MUL} = 1", "dropped, and has points"),
        ("[02_autograd]\nsplit = ['autograd-value']", "02_autograd.split: .* nothing to grade"),
        ("[02_autograd]\nopen = []", "move open to the top"),
        ("[2_autograd]", "mean '02_autograd'"),
        ("drop = []", "put drop under"),
        ("open = ['07_conv']", "'07_conv' in open"),
        ("pretend_gpu = true", "pretend_gpu must be"),
        ("install_from = '$(x)'", "install_from must be"),
        ("format = 2", "only format = 1"),
        ("[02_autograd", "line 1|end of document"),
        ("[[02_autograd.add]]\ntext = 'x'", r"add\[1\] needs exactly one"),
        ("[[02_autograd.add]]\nmodule = 'own/no.py'", r"add\[1\].module: there is no own/no.py"),
        ("[[02_autograd.add]]\nmodule = 'own/shift.py'", "its own answer fails its check"),
        ("[[02_autograd.add]]\ncells = 'own/offsets.csv'", r"add\[1\].cells"),
        ("[[02_autograd.add]]\nquestion = 'why'\ntext = 'x'", r"add\[1\].rubric is needed"),
        (QUESTION * 2, r"add\[2\]: the notebook already has"),
        (QUESTION + "after = 'x'", r"'x' in 02_autograd.add\[1\].after"),
        ("['../x']\nfollows = '03_nn'", "name your assignment"),
        ("[homework]\ntitle = 'x'", "needs follows"),
    ],
)
def test_a_bad_file_names_its_key_and_changes_nothing(root, text, named):
    own_class.set_up(root, text)
    before = contents(root / "source")
    with pytest.raises(CourseError, match=f"class.toml: .*({named})"):
        run("apply")
    assert contents(root / "source") == before


def test_stages_that_need_each_other_stay_together(new_course, root):
    shutil.copytree(new_course / "source/10_scratch", root / "source/10_scratch")
    first, second, *_ = (each.id for each in catalog.lesson_pieces("10_scratch"))
    for line in (f"drop = ['{first}']", f"split = ['{second}']", f"points.{first} = 0"):
        with pytest.raises(CourseError, match="runs on the student's own"):
            apply(root, f"[10_scratch]\n{line}")


def test_a_change_that_is_not_applied_stops_its_lesson(root):
    apply(root, own_class.CLASS_FILE)
    (root / "own" / "offsets.csv").write_text("3,4", encoding="utf-8")
    for command in (["grade", "homework"], ["handout", A]):
        with pytest.raises(CourseError, match=r"has changed homework\. Run `course apply`"):
            run(*command)
    assert run("grade", A).exit_code == 0
    (root / "source/homework/shift.py").write_text("# Mended here.", encoding="utf-8")
    with pytest.raises(CourseError, match="Make your change in that one"):
        run("apply")


def marked(small):
    small.enrol()
    small.collect({"student01.ipynb": work()})
    small.grade()
    small.mark("student01", 8, comment="Well put.")
    small.mark("student01", 6, f"{POW}-check")


def test_a_change_after_grading_says_what_it_does_and_asks(small):
    marked(small)
    own_class.set_up(small.root, f"[{LESSON}]\ndrop = ['{POW}']\npoints.{WRITTEN} = 20\n{QUESTION}")
    before = contents(small.root / "source")
    said = small.run("apply", "--dry-run")
    assert f"{POW} is no longer asked. Its manual marks (1) no longer count" in said
    assert f"{WRITTEN} goes from 10 to 20 points. Its manual marks (1) stay" in said
    assert "why is added" in said and "from 27 to 35" in said
    assert run("apply").exit_code == 1
    assert contents(small.root / "source") == before

    small.run("apply", "--yes")
    assert small.records()["student01"].has(notes.ChecksChanged)
    small.grade()
    record = small.records()["student01"]
    assert (record.score, record.max_score) == (18, 35)
    assert record.has(notes.OtherPoints) and record.has(notes.NoAnswerCell)
    with pytest.raises(CourseError, match="which students have handed in"):
        apply(small.root, f"[{LESSON}]\nsplit = ['{POW}']")


@pytest.mark.parametrize("is_graded_between", [True, False])
def test_marks_come_back_with_their_cells(small, is_graded_between):
    marked(small)
    apply(small.root, f"[{LESSON}]\ndrop = ['{POW}', '{WRITTEN}']", "--yes")
    if is_graded_between:
        small.grade()
        assert small.standing("student01") == ("graded", 10)
    apply(small.root, "", "--yes")
    small.grade()
    assert small.standing("student01") == ("graded", 24)
    assert "Well put." in small.page("student01")
    assert not ledger.load(small.folder, LESSON).marks


@pytest.mark.slow
def test_changes_by_hand_reach_the_handout_and_the_students_copy(root, workspace, monkeypatch):
    module = catalog.piece(POW).module.replace(".", "/") + ".py"

    def change(notebook):
        notebook.cells = [each for each in notebook.cells if not each.id.startswith(POW)]
        cell(notebook, f"{MUL}-check").metadata.nbgrader.points = 15

    edit(root, LESSON, change)
    mine = write(solved(LESSON), workspace / f"{LESSON}.ipynb")
    for sentence in ("My first wording.", "My second wording."):
        words = f"## 8. Multiplication\n\n{sentence}"
        edit(root, LESSON, lambda it: holding(it, "## 8. Multi").update(source=words))  # noqa: B023
        files = in_zip(handout.write([LESSON])[0])
        monkeypatch.setattr(materials, "notebook", lambda *_: root / "release" / LESSON / mine.name)
        assert renewal.update(workspace, LESSON)
        monkeypatch.undo()
        monkeypatch.chdir(root)
        assert text_of(nbformat.read(mine, as_version=4)).count("wording.") == 1
        assert sentence in text_of(nbformat.read(mine, as_version=4))
    updated = submission.read(mine)
    assert updated.edition.points[MUL] == 15 and POW not in updated.edition.points
    assert MUL in updated.attempted
    assert f'LeftOut("{POW}")' not in files[module] and f'LeftOut("{MUL}")' in files[module]
    assert POW in files["graders/unasked.txt"].split()


@pytest.mark.slow
def test_an_exercise_added_by_hand_is_handed_out_blank_and_graded(root):
    (root / "source" / LESSON / "softplus.py").write_text(own_class.SOFTPLUS, encoding="utf-8")
    right = "grad * ctx.saved_tensors[0].sigmoid()"
    body = f"### BEGIN SOLUTION\n        return {right}\n        ### END SOLUTION"
    answer = f"class Softplus:\n    @staticmethod\n    def backward(ctx, grad):\n        {body}"
    added = [cells.answer_cell("extra-softplus", answer), cells.check_cell("extra-softplus", 6)]
    for number, each in enumerate(added):
        each.id = each.metadata.nbgrader.grade_id = f"cell-{number}"
    edit(root, LESSON, lambda notebook: notebook.cells.extend(added))
    nbgrader("generate_assignment", LESSON, "--force", cwd=root)
    released = (root / "release" / LESSON / "softplus.py").read_text(encoding="utf-8")
    assert "sigmoid" not in released and "float32" not in released and "a vector" in released
    assert in_zip(handout.write([LESSON])[0])[f"graders/own_files/{LESSON}/softplus.py"] == released

    notebook = opened(root, "release", LESSON)
    cell(notebook, "extra-softplus").source = added[0].source.replace("###", "#")
    write(notebook, root / "submitted/student01" / LESSON / f"{LESSON}.ipynb")
    run("grade", LESSON)
    assert '"graded","6","106"' in run("gradebook").stdout


def test_hidden_cases_leave_a_module_however_they_were_put_together():
    module = """\
from graders import register
SIZES = [977]
shown = [case(2)]
secret = [case(size) for size in SIZES]
secret.append(case(978))
for size in (979,):
    secret += [case(size)]
### BEGIN HIDDEN TESTS
print(976)
### END HIDDEN TESTS
register(piece("\N{GREEK SMALL LETTER ALPHA}", shown), hidden=[*secret, *shown])
"""
    left = blanking.own_module(module, [])
    assert "97" not in left and "shown = [case(2)]" in left and "shown), hidden=())" in left


def test_an_advisory_pretend_gpu_tells_and_costs_nothing():
    piece = catalog.piece("autograd-mul")
    on_the_cpu = reference_answer(piece).replace(
        "grad * b", "grad * b * torch.ones(1).sum(0, True).to(grad.dtype)"
    )
    assert not engine.grade(piece, on_the_cpu).passed
    result = engine.grade(piece, on_the_cpu, pretend_gpu="advisory")
    assert result.passed and "would fail on a GPU" in result.notes[-1]
