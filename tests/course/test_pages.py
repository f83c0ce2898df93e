"""Feedback, `course return` and `course report`."""

import re
import shutil
import zipfile
from dataclasses import replace
from html import unescape

import nbformat
import pytest

from course.classroom import notes
from course.classroom.folder import Folder
from course.errors import CourseError
from course.marks import records
from course.marks.records import Exercise
from course.pages import feedback, report, summary
from course.sample_class import LESSON
from tests.course.graded_class import (
    MOODLE_FOLDER,
    WRITTEN,
    exchange_step,
    gradebook,
    graded_copy,
    notebook,
    page_of,
    run,
)
from tests.course.helpers import cell, course, read, write

pytestmark = pytest.mark.slow


@pytest.fixture
def root(new_course, tmp_path, monkeypatch):
    monkeypatch.chdir(graded_copy(new_course, tmp_path / "class"))
    return tmp_path / "class"


def words(html):
    body = html.decode().partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]*>", "", body.replace("<td", " <td"))).split())


def page(root, student):
    return page_of(root, student, LESSON).read_bytes()


def refreshed(root, student):
    feedback.write(Folder(root), LESSON, records.read(Folder(root), LESSON))
    return words(page(root, student))


def mark(root, student, name, comment=None, **values):
    with gradebook(root) as book:
        grade = book.find_grade(name, LESSON, LESSON, student)
        for key, value in (values | {"needs_manual_grade": False}).items():
            setattr(grade, key, value)
        answer = name.removesuffix("-check")
        book.find_comment(answer, LESSON, LESSON, student).manual_comment = comment
        book.db.commit()


def test_grading_leaves_a_page_with_the_answers_and_reports(root):
    (record,) = (
        each for each in records.read(Folder(root), LESSON) if each.student_id == "student03"
    )
    said = words(page(root, "student03"))
    assert "Zoë <b>Three (student03)" in said
    assert f"{record.score:g} of 100 points" in said and record.score < 90
    assert all(f"{each.id}: {each.score:g} of" in said for each in record.exercises)
    assert "Likely cause" in said and "sign" in said
    assert "%%piece autograd-mul" in said and "grad * (a / b)" in said
    assert "A friend shows you a simpler engine" in said
    assert "not marked yet" in said
    assert '<script>document.title = "x"</script>' in said
    assert b"<msup>" in page(root, "student03")
    assert not re.search(rb"<(script|img)|https?:", page(root, "student03"))


def test_a_failed_submission_gets_its_cause_and_no_zero(root):
    (record,) = (each for each in records.read(Folder(root), LESSON) if each.status == "failed")
    said = words(page(root, "student04"))
    assert record.note.replace("`", "") in said and "No score" in said
    assert "points" not in said
    assert not page_of(root, "student05", LESSON).exists()


def test_no_model_answer_hidden_test_or_traceback_is_shown(root):
    path = root / "autograded/student02" / LESSON / f"{LESSON}.ipynb"
    graded = nbformat.read(path, 4)
    check = next(each for each in graded.cells if 'check("autograd-mul")' in each.source)
    check.source += "\nassert SECRET"
    check.outputs += [
        nbformat.v4.new_output("stream", text="SECRET"),
        nbformat.v4.new_output("error", ename="E", evalue="SECRET", traceback=["SECRET"]),
    ]
    nbformat.write(graded, path)
    everyone = records.read(Folder(root), LESSON)
    feedback.write(Folder(root), LESSON, [replace(each, score=1) for each in everyone])
    said = words(page(root, "student02"))
    assert "Likely cause" in said
    assert not re.search("SECRET|HIDDEN|include_hidden|Rubric|-grad \\* \\(a / b\\)", said)
    model = cell(read("solutions", LESSON), WRITTEN).source
    assert not any(line in said for line in model.splitlines() if len(line) > 40)


@pytest.mark.parametrize("lesson", ["01_tensors", "03_nn", "04_optim", "05_data"])
def test_each_lesson_shows_its_whole_question_and_nothing_before_it(root, lesson):
    work = read("lessons", lesson)
    write(work, root / "autograded/student01" / lesson / f"{lesson}.ipynb")
    record = replace(records.read(Folder(root), LESSON)[0], lesson=lesson)
    feedback.write(Folder(root), lesson, [record])
    html = page_of(root, "student01", lesson).read_bytes()
    assert re.search(rb"Written question</h2>\s*<p>(A friend|Look|Your friend|.*friend)", html)
    assert b"<ol>" in html and "$" not in words(html)


def test_a_pasted_picture_is_in_the_page(root):
    path = root / "autograded/student01" / LESSON / f"{LESSON}.ipynb"
    record, graded = records.read(Folder(root), LESSON)[0], nbformat.read(path, 4)
    cell(graded, WRITTEN).source = "My graph: ![graph](attachment:a.png)"
    cell(graded, WRITTEN).attachments = {"a.png": {"image/png": "iVBORw0KGgo="}}
    nbformat.write(graded, path)
    feedback.write(Folder(root), LESSON, [record])
    assert b'<img src="data:image/png;base64,iVBORw0KGgo="' in page(root, "student01")
    assert words(page(root, "student01")).endswith("Your answer My graph:")


def test_the_reports_of_work_that_tampered_are_held_until_it_is_cleared(root):
    record = records.read(Folder(root), LESSON)[1]
    feedback.write(
        Folder(root), LESSON, [replace(record, notes=(notes.Tampering("It imports `sys`."),))]
    )
    said = words(page(root, "student02"))
    assert "This score may change" in said
    assert "Likely cause" not in said and "It imports" not in said
    assert "Likely cause" in refreshed(root, "student02")


def test_marks_comments_and_the_late_penalty_are_current(root):
    mark(root, "student02", WRITTEN, "Good, but $2^{30}-1$. <i>", manual_score=7.5)
    mark(root, "student02", "autograd-mul-check", "Only a sign.", manual_score=4, extra_credit=0.5)
    (root / "late.toml").write_text(
        f'time_zone = "UTC"\npercent_per_day = 10\n[due]\n{LESSON} = "2019-12-31"\n'
        f'[handed_in]\n{LESSON}.student02 = "2020-01-01 05:00"\n',
        encoding="utf-8",
    )
    said = refreshed(root, "student02")
    assert "87.3 of 100 points" in said and "Late penalty \N{MINUS SIGN}9.7" in said
    assert "7.5 / 10" in said and "Good, but" in said and "<i>" in said
    assert re.search(r"changed from [\d.]+ to 4\. Extra credit: 0.5. Only a sign.", said)
    assert "not marked" not in said
    assert "Only a sign" not in words(page(root, "student03"))
    assert re.search(
        r"Late: 2\..* student02 1 day late", words(report.write(Folder(root)).read_bytes())
    )


def test_the_exchange_returns_to_those_it_can_and_names_the_rest(root):
    mark(root, "student01", WRITTEN, "Well argued.", manual_score=10)
    done = run("return", LESSON)
    assert done.exit_code == 1
    assert "for 2 students" in done.output
    assert "Not returned to student03, student04" in done.output
    for student, name in (("student01", LESSON), ("student02", f"{LESSON} (1)")):
        (fetched,) = exchange_step("FetchFeedback", root, student).glob("feedback/*/*.html")
        assert (fetched.stem, fetched.read_bytes()) == (name, page(root, student))
    assert "100 of 100 points" in words(page(root, "student01"))
    assert all(path.stat().st_mode & 0o004 for path in root.glob("exchange/*/feedback/*"))


def test_a_missing_exchange_is_named_and_the_zip_does_not_need_it(root):
    shutil.rmtree(root / "exchange")
    with pytest.raises(CourseError, match=r"exchange.*feedback\.zip"):
        run("return", LESSON)
    done = run("return", LESSON, "out.zip")
    assert done.exit_code == 0 and "for 4 students" in done.output
    with zipfile.ZipFile(root / "out.zip") as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    folders = {f"student0{number}": f"student0{number}" for number in (1, 2, 4)}
    folders["student03"] = f"{MOODLE_FOLDER}_"
    assert found == {f"{name}/{LESSON}.html": page(root, who) for who, name in folders.items()}


def test_a_zip_replaces_only_an_earlier_zip_of_the_same_feedback(root):
    before = (root / "moodle.zip").read_bytes()
    for name, cause in (
        ("moodle.zip", "exists"),
        ("gradebook.db", r"\.zip"),
        ("a/b.zip", "folder"),
    ):
        with pytest.raises(CourseError, match=cause):
            run("return", LESSON, name)
    assert (root / "moodle.zip").read_bytes() == before
    run("return", LESSON, "out.zip")
    mark(root, "student01", WRITTEN, "Well argued.", manual_score=10)
    run("return", LESSON, "out.zip")
    with zipfile.ZipFile(root / "out.zip") as archive:
        assert b"Well argued." in archive.read(f"student01/{LESSON}.html")
    with pytest.raises(CourseError, match="exists"):
        run("return", "03_nn", "out.zip")
    with pytest.raises(CourseError, match="Nobody has handed in"):
        run("return", "03_nn", "other.zip")


def test_work_that_changed_since_grading_is_held_back(root):
    changed = notebook()
    cell(changed, WRITTEN).source = "A second thought."
    write(changed, root / "submitted/student02" / LESSON / f"{LESSON}.ipynb")
    done = run("return", LESSON, "out.zip")
    assert done.exit_code == 1
    assert f"Not returned to student02: their work waits for `course grade {LESSON}`" in done.output
    with zipfile.ZipFile(root / "out.zip") as archive:
        assert not any("student02" in name for name in archive.namelist())


def test_the_report_names_work_to_grade_and_marks_to_confirm(root):
    mark(root, "student02", "autograd-mul-check", manual_score=9)
    write(notebook(), root / "submitted/student02" / LESSON / f"{LESSON}.ipynb")
    assert re.search(
        r"Waiting to be graded: 1\. [^:]* student02", words(report.write(Folder(root)).read_bytes())
    )
    course("grade", LESSON, cwd=root)
    assert re.search(
        r"Marks to confirm: 1\. [^:]* student02", words(report.write(Folder(root)).read_bytes())
    )


def test_the_report_says_who_and_what_needs_attention(root):
    assert run("report").stdout.strip() == str(root / "report.html")
    html = (root / "report.html").read_bytes()
    said = words(html)
    assert "Could not be graded: 1." in said and "Not handed in: 1." in said
    assert "Written answers to mark: 3." in said and "Zoë <b>Three" in said
    assert re.search(r"Unanswered [^%]*autograd-mul \d+% 1 of 3", said)
    assert re.search(r"2 autograd-mul [^.]* sign", said)
    assert "Nothing has been handed in for 01_tensors" in said
    for link in re.findall(r'href="(feedback[^"]*)"', html.decode()):
        assert (root / link).is_file()

    (root / "report.html").write_text("My own notes", encoding="utf-8")
    with pytest.raises(CourseError, match="not a class report"):
        run("report")


def test_the_report_of_an_empty_course_says_what_to_do(new_course, tmp_path, monkeypatch):
    monkeypatch.chdir(root := shutil.copytree(new_course, tmp_path / "class"))
    assert "course roster" in words(report.write(Folder(root)).read_bytes())
    with gradebook(root) as book:
        book.add_student("student01")
    assert "course collect" in words(report.write(Folder(root)).read_bytes())


def test_the_figures_of_a_large_class(root):
    def student(number):
        score = number % 100 + 1
        exercise = Exercise("autograd-mul", score / 10, 10, "sign" if score < 100 else None)
        noted = (notes.Draft(), notes.Tampering("A sign."))[: 1 + (number >= 300)]
        changes = {"score": score, "exercises": (exercise,), "notes": noted}
        return replace(model, student_id=f"s{number}", **changes)

    model = records.read(Folder(root), LESSON)[0]
    everyone = [student(number) for number in range(302)]
    figures = summary.summarise(Folder(root), LESSON, everyone)
    assert figures.histogram == [27, *[30] * 8, 33]
    assert (figures.median, figures.difficulties[0].full_marks) == (50.5, 3)
    assert (len(figures.mistakes[0].students), len(figures.struggling)) == (297, 147)
    html = report.page(Folder(root), everyone).decode()
    assert re.search(r"open>\s*<summary><b>To review: 2", html)
    assert re.search(r'"group">\s*<summary><b>May need help: 147', html)
