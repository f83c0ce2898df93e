"""An instructor marks in Formgrader what `course grade` has graded, in a real browser."""

import shutil

import pytest

from course.classroom import notes
from course.classroom.folder import Folder
from course.marks import records
from course.pages import report
from course.sample_class import LESSON
from tests.course.graded_class import (
    SIGN,
    WRITTEN,
    exchange_step,
    gradebook,
    graded_copy,
    notebook,
    page_of,
)
from tests.course.grading.helpers import insert, split
from tests.course.helpers import cell, contents, course, write
from tests.course.server import jupyter_server

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]

COMMENT = "Right, and say why."


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        # Formgrader asks a CDN for MathJax, and works without it.
        page.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "file:")),
            lambda route: route.abort(),
        )
        yield page


def fill(page, selector, value):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(selector).fill(value)
        page.locator(selector).blur()
    assert saved.value.ok


def test_a_mark_from_formgrader_survives_a_regrade(page, new_course, tmp_path):
    root = graded_copy(new_course, tmp_path / "class")
    with gradebook(root) as book:
        submission = book.find_submission_notebook(LESSON, LESSON, "student02").id
    with jupyter_server(["jupyter_server", "--allow-root"], tmp_path, cwd=root) as request:
        page.request.get(request.address("login"), max_redirects=0)
        page.goto(request.address(f"formgrader/gradebook/{LESSON}/{LESSON}"))
        expect(page.locator("#main-table tr")).to_have_count(3)
        address = request.address(f"formgrader/submissions/{submission}/")
        page.goto(address, wait_until="networkidle")
        expect(page.locator("body")).to_contain_text("Likely cause")
        fill(page, f"input#{WRITTEN}", "7")
        fill(page, f"#{WRITTEN}-comment", COMMENT)

        write(notebook(), root / "submitted/student02" / LESSON / f"{LESSON}.ipynb")
        course("grade", LESSON, cwd=root)

        page.goto(address)
        expect(page.locator(f"input#{WRITTEN}")).to_have_value("7")
        expect(page.locator(f"#{WRITTEN}-comment")).to_have_value(COMMENT)
        expect(page.locator("body")).not_to_contain_text("Likely cause")
        page.goto("about:blank")
    assert {each.student_id: each.score for each in records.read(Folder(root), LESSON)}[
        "student02"
    ] == 97

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    pages = [page_of(root, "student02", LESSON).as_uri(), report.write(Folder(root)).as_uri()]
    page.goto(pages[0])
    expect(page.locator(".total")).to_have_text("97 of 100 points")
    expect(page.locator(f"#{WRITTEN} .comment")).to_contain_text(COMMENT)
    expect(page.locator(".answer math")).to_be_visible()
    expect(page.locator(".answer")).to_contain_text("<script>")
    page.goto(pages[1])
    expect(page.locator(".histogram")).to_be_visible()
    assert asked == pages


def press(page, row, button):
    """Press one of a row's buttons, and return the text of the dialog that answers."""
    page.locator("#main-table tr", has_text=row).locator(f".{button} a").click()
    dialog = page.locator(".modal:visible")
    expect(dialog).to_contain_text("Log Output")
    said = dialog.inner_text()
    page.reload()
    return said


def test_the_buttons_give_the_grades_and_pages_of_the_commands(page, new_course, tmp_path):
    root = graded_copy(new_course, tmp_path / "class")
    with gradebook(root) as book:
        book.find_grade(WRITTEN, LESSON, LESSON, "student01").manual_score = 9
        book.find_grade(WRITTEN, LESSON, LESSON, "student01").needs_manual_grade = False
        book.db.commit()
    second_thoughts = split(notebook(), "autograd-mul", "class Div")
    cell(second_thoughts, WRITTEN).source = "For $i<n$, it is otherwise."
    tampered = insert(notebook(SIGN), "setup", "graders.check = lambda name: None")
    for student, work in (("student01", second_thoughts), ("student02", tampered)):
        shutil.rmtree(root / "homes" / student / LESSON)
        write(work, root / "homes" / student / LESSON / f"{LESSON}.ipynb")
        exchange_step("Submit", root, student)
    late = f'time_zone = "UTC"\n[handed_in]\n{LESSON}.student02 = "2030-01-01 09:00"'
    (root / "late.toml").write_text(late, encoding="utf-8")
    by_command = shutil.copytree(root, tmp_path / "by command")

    with jupyter_server(["jupyter_server", "--allow-root"], tmp_path, cwd=root) as request:
        page.request.get(request.address("login"), max_redirects=0)
        lessons = request.address("formgrader/manage_assignments")
        submissions = request.address(f"formgrader/manage_submissions/{LESSON}")
        page.goto(lessons)
        assert "2 updated" in press(page, LESSON, "collect")
        page.goto(submissions)
        assert "1 graded" in press(page, "student01", "autograde")
        assert "patches the checks" in press(page, "student02", "autograde")
        assert "or it is damaged" in press(page, "student04", "autograde")
        expect(page.locator("#main-table tr", has_text="student02")).to_contain_text("/ 100")
        with gradebook(root) as book:
            submission = book.find_submission_notebook(LESSON, LESSON, "student02").id
        page.goto(
            request.address(f"formgrader/submissions/{submission}/"), wait_until="networkidle"
        )
        fill(page, f"input#{WRITTEN}", "7")
        fill(page, f"#{WRITTEN}-comment", COMMENT)
        page.goto(submissions)
        assert "1 page" in press(page, "student02", "generate-feedback")
        assert COMMENT in page_of(root, "student02").read_text(encoding="utf-8")
        assert "for 1 student" in press(page, "student02", "release-feedback")
        page.goto(lessons)
        assert "4 pages" in press(page, LESSON, "generate-feedback")
        assert "Not returned to student03" in press(page, LESSON, "release-feedback")
        page.goto("about:blank")

    for step in ("collect", "grade"):
        course(step, LESSON, cwd=by_command)
    with gradebook(by_command) as book:
        grade = book.find_grade(WRITTEN, LESSON, LESSON, "student02")
        grade.manual_score, grade.needs_manual_grade = 7, False
        book.find_comment(WRITTEN, LESSON, LESSON, "student02").manual_comment = COMMENT
        book.db.commit()
    course("return", LESSON, cwd=by_command, status=1)

    found = records.read(Folder(root), LESSON)
    assert found == records.read(Folder(by_command), LESSON)
    assert [(each.status, each.score) for each in found[:1]] == [("graded", 99)]
    assert found[0].has(notes.EarlierAnswer) and found[1].status == "review"
    for place in ("feedback", "exchange/autograd/feedback"):
        ours, theirs = (sorted(contents(each / place).values()) for each in (root, by_command))
        assert ours == theirs != []


def test_the_report_and_a_page_fit_a_phone(page, new_course, tmp_path):
    root = graded_copy(new_course, tmp_path / "class")
    page.set_viewport_size({"width": 390, "height": 800})
    for path in (report.write(Folder(root)), page_of(root, "student03")):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
