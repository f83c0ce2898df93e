"""An instructor marks in Formgrader what `course grade` has graded, in a real browser."""

import shutil

import pytest

from course.classroom.folder import Folder
from course.marks import records
from course.pages import report
from course.sample_class import LESSON
from tests.course.graded_class import WRITTEN, gradebook, graded_copy, notebook, page_of
from tests.course.helpers import course, write
from tests.course.server import jupyter_server

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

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
