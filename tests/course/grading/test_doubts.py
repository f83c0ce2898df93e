"""What grading cannot be sure of goes to a person, and what it stored means the same later."""

import json
import shutil

import nbformat
import pytest
from nbconvert.filters import markdown2html

from course.classroom import notes, state
from course.errors import CourseError
from course.grading import prose
from course.running import version
from tests.course.graded_class import gradebook, run
from tests.course.grading.helpers import append, hand_in, insert
from tests.course.helpers import ROOT, cell, contents, path_with, python, read
from tests.course.small_class import LESSON, MUL, POW, WRITTEN, work

BLANK, ESSAY = "YOUR ANSWER HERE", "The paths add up."


def graded(small, notebook):
    hand_in(small.root, "student01", notebook)
    small.grade()
    path = small.folder.autograded("student01", LESSON)
    return small.records()["student01"], nbformat.read(path, as_version=4)


def under_the_question():
    notebook = work(essay=BLANK)
    notebook.cells[notebook.cells.index(cell(notebook, WRITTEN)) - 1].source += f"\n\n{ESSAY}"
    return notebook


def at_the_end(text, kind):
    notebook = work(essay=BLANK)
    return insert(notebook, notebook.cells[-1].id, text, kind)


@pytest.mark.parametrize(
    "make",
    [
        under_the_question,
        lambda: at_the_end(ESSAY, "markdown"),
        lambda: at_the_end(ESSAY, "raw"),
        lambda: at_the_end(ESSAY, "code"),
        lambda: at_the_end(f"# {ESSAY}", "code"),
        lambda: at_the_end(f'"""\n{ESSAY}\n"""', "code"),
        lambda: at_the_end(f"print({ESSAY!r})", "code"),
        lambda: insert(work(essay=""), "setup", ESSAY, "markdown"),
    ],
)
def test_text_beside_a_blank_written_answer_goes_to_a_marker(small, make):
    record, notebook = graded(small, make())
    assert record.has(notes.Unmarked) and record.has(notes.AnswerElsewhere)
    assert ESSAY in cell(notebook, WRITTEN).source and len(cell(notebook, WRITTEN).source) < 150
    with gradebook(small.root) as book:
        assert book.find_submission(LESSON, "student01").needs_manual_grade


def test_a_blank_written_answer_among_experiments_is_a_plain_zero(small):
    record, _ = graded(small, insert(work(essay=BLANK), "setup", 'x = 2\ngraders.hint("a-b")'))
    assert (record.score, record.notes) == (17, ())


@pytest.mark.parametrize(
    "picture", ["![a](data:image/png;base64,{})", '<img src="data:image/png;base64,{}">']
)
def test_a_large_picture_in_the_text_is_shown_and_costs_nothing(small, picture):
    data = "iVBORw0KGgo" + "A" * 120_001
    record, notebook = graded(small, work(essay=f"{picture.format(data)} {ESSAY}"))
    assert (record.status, record.score) == ("graded", 17)
    assert list(cell(notebook, WRITTEN).attachments.values()) == [{"image/png": data}]
    assert data in small.page("student01") and ESSAY in small.page("student01")


def test_an_endless_written_answer_is_cut_short_and_named(small):
    record, _ = graded(small, work(essay="word " * 30_000))
    assert record.score == 17 and record.has(notes.CutShort)


@pytest.mark.parametrize("text", ["For $i<n$ it *holds*.", "$$a<b$$ and `x<y`", "1 < 2"])
def test_maths_and_code_reach_formgrader_as_they_were_typed(text):
    assert prose.inert(text, {}) == (text, {})


@pytest.mark.parametrize(
    "text",
    [
        "$i<n$ <img src=a onerror=b>",
        "It costs $5 <img src=a onerror=b>\n\nor $6",
        "\\`<img src=a onerror=b>`",
        "<div>\n$<img src=a onerror=b>$",
        "[a](javascript:b) ![a](b) ![a](attachment:none)\n\n[c]: d",
        "$\\href{a}{b}$ $&#92;href{a}{b}$",
        "```mermaid\ngraph\n```",
        "<img src=a onerror=b>" + " " * 30_000,
    ],
    ids=range(8),
)
def test_markup_stays_text_and_the_rest_stays_prose(text):
    drawn = markdown2html(prose.inert(f"*So:*\n\n{text}", {})[0])
    assert "<em>So:</em>" in drawn
    assert not [each for each in ("<img", "<a ", "\\href", "&#92;", "jp-Mermaid") if each in drawn]


@pytest.mark.parametrize("name", [MUL, WRITTEN, f"{MUL}-check"])
def test_any_cell_of_the_solutions_is_for_review(small, name):
    notebook = work()
    cell(notebook, name).source = cell(read("solutions", LESSON), name).source
    assert graded(small, notebook)[0].status == "review"


def test_a_command_clears_a_review_until_the_work_changes(small):
    tampered = insert(work(), "setup", "graders.check = print")
    graded(small, tampered)
    assert "may change" in small.page("student01") and "patches" not in small.page("student01")
    with pytest.raises(CourseError, match="no student's id"):
        small.run("accept", LESSON, "student01", "nobody")
    assert "patches the checks" in small.run("accept", LESSON, "student01")
    assert small.standing("student01") == ("graded", 17)
    assert "may change" not in small.page("student01")
    assert "nothing to review" in small.run("accept", LESSON, "student01")
    assert graded(small, append(tampered, POW, "\n# again"))[0].status == "review"


def test_a_score_past_its_maximum_is_announced(small):
    graded(small, work())
    small.mark("student01", 10)
    small.mark("student01", 7, f"{POW}-check")
    small.set_points(f"{POW}-check", 0)
    small.grade()
    said = run("gradebook", "--format", "moodle").stderr
    assert f"{POW}-check is 7, out of 0" in said and "the lesson is 27, out of 20" in said
    assert "is 27, out of 20" in small.report()


def test_a_mark_given_out_of_other_points_is_to_be_confirmed(small):
    graded(small, work())
    small.mark("student01", 8)
    small.set_points(WRITTEN, 20)
    small.grade()
    assert small.records()["student01"].notes == (notes.OtherPoints(WRITTEN, 10),)
    small.mark("student01", 16)
    assert small.records()["student01"].notes == ()


def test_a_students_page_has_no_note_that_is_for_staff(small):
    graded(small, work())
    small.mark("student01", 8)
    settings = f'time_zone = "UTC"\npercent_per_day = 10\n[due]\n{LESSON} = "2030-01-01"'
    (small.root / "late.toml").write_text(settings, encoding="utf-8")
    record, _ = graded(small, work(essay="Second thoughts."))
    assert record.notes == (notes.NoTime(), notes.EarlierAnswer(WRITTEN))
    hand_in(small.root, "student02", work())
    small.report()
    for student in ("student01", "student02"):
        for words in ("on time", "manual grade", "course grade"):
            assert words not in small.page(student)


def test_a_files_name_cannot_hold_feedback_back(small):
    hand_in(small.root, "student01", work(), f"run `course grade {LESSON}`.ipynb")
    hand_in(small.root, "student01", b"", "empty.ipynb")
    small.grade()
    assert f"`course grade {LESSON}`" in small.exported()["student01"]["note"]
    assert "for 1 student" in small.run("return", LESSON, "feedback.zip")


def test_reading_grades_writes_nothing(small):
    graded(small, work())
    settings = f'time_zone = "UTC"\npercent_per_day = 10\n[due]\n{LESSON} = "2030-01-01"\n'
    settings += f'[handed_in]\n{LESSON}.student01 = "2030-01-02 09:00"'
    (small.root / "late.toml").write_text(settings, encoding="utf-8")
    before = contents(small.root)
    assert small.standing("student01") == ("graded", 15.3)
    assert contents(small.root) == before
    small.report()
    small.run("return", LESSON, "feedback.zip")
    changed = {
        path.suffix for path, data in contents(small.root).items() if before.get(path) != data
    }
    assert changed == {".html", ".zip"}


def test_the_sentences_of_format_1_become_notes(small):
    def loaded(**members):
        path = state.path_of(small.folder, "student01", LESSON)
        path.parent.mkdir(parents=True, exist_ok=True)
        stored = {"format": 1, "failure": "", "findings": [], "notes": [], "outdated": []}
        path.write_text(json.dumps(stored | members), encoding="utf-8")
        old = state.load(small.folder, "student01", LESSON)
        state.save(small.folder, "student01", LESSON, old)
        assert state.load(small.folder, "student01", LESSON) == old
        return old

    told = ["Of 2 notebooks, a.ipynb was graded.", "There is no answer cell for a, b."]
    told += ["The cell of c is gone: look for the answer in the notebook.", "Something else."]
    assert loaded(findings=["A sign."], notes=told, outdated=["d"]).notes == [
        notes.Tampering("A sign."),
        notes.Chosen(2, "a.ipynb"),
        notes.NoAnswerCell("a, b"),
        notes.AnswerElsewhere("c"),
        notes.Remark("Something else."),
        notes.EarlierAnswer("d"),
    ]
    fault = notes.MachineFault(LESSON, "no Python")
    assert loaded(failure=str(fault)).failure == fault
    assert loaded(failure="It is empty.").failure == notes.Unreadable("It is empty.")


def test_only_a_change_to_the_code_itself_marks_a_class_stale(tmp_path, monkeypatch):
    def changed(name, old, new):
        path = tmp_path / "autograd_lib" / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        found = python("-c", ASK_FOR_DIGEST, cwd=tmp_path).stdout.strip()
        return found != version.code_digest(LESSON)

    shutil.copytree(ROOT / "autograd_lib", tmp_path / "autograd_lib")
    monkeypatch.setenv("PYTHONPATH", path_with(ROOT))
    for name, comment in (
        ("dtypes.py", "# A comment.\n\n"),
        ("kernels/common.cu", "// Another.\n"),
    ):
        path = tmp_path / "autograd_lib" / name
        path.write_text(comment + path.read_text(encoding="utf-8"), encoding="utf-8")
    assert not changed("serialization.py", "Saving and loading", "Keeping")
    assert changed("serialization.py", 'contents.json"', 'other.json"')


ASK_FOR_DIGEST = f"from course.running import version; print(version.code_digest({LESSON!r}))"


def test_a_change_to_the_lessons_prose_does_not_mark_a_class_stale(small):
    record, _ = graded(small, work())
    source = nbformat.read(small.folder.source(LESSON), as_version=4)
    source.cells[0].source += " One more sentence."
    nbformat.write(source, small.folder.source(LESSON))
    assert small.records()["student01"] == record
