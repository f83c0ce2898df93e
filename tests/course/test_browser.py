"""A student's first steps, in JupyterLab in a real browser."""

import json
import shutil

import pytest

from graders import catalog
from graders import workspace as saved
from graders.source import reference_answer
from tests.course.server import jupyter_server
from tests.graders.samples import RIGHT

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]

SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}
OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def open_notebook(tmp_path):
    for name, values in SETTINGS.items():
        path = (
            tmp_path
            / f"JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        )
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    with (
        jupyter_server(["course", "lab", "--", *OFFLINE], tmp_path) as request,
        playwright.sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)

        def open_notebook(name):
            page.goto(request.address(f"lab/tree/{name}.ipynb") + "&reset")
            expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
            return page

        yield open_notebook


def cell(page, text):
    return (
        page.locator(".jp-CodeCell:visible")
        .filter(has=page.locator(".cm-content", has_text=text))
        .first
    )


def run(page, text, typed=None):
    """Run the cell that has this text, and return its output area."""
    found = cell(page, text)
    found.locator(".cm-content").click()
    if typed:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(typed)
    page.keyboard.press("ControlOrMeta+Enter")
    return found.locator(".jp-OutputArea")


def test_from_a_wrong_answer_to_the_next_lesson(open_notebook):
    for piece in catalog.lesson_pieces("02_autograd")[:3]:
        saved.save(piece.id, reference_answer(piece))
    page = open_notebook("02_autograd")
    expect(run(page, "graders.start(")).to_contain_text("3 of 10 exercises done")
    expect(run(page, "import autograd_lib as torch")).to_contain_text("runs on")

    magic, check = "%%piece autograd-mul", 'graders.check("autograd-mul")'
    run(page, magic, typed=magic + RIGHT.replace("-grad", "grad"))
    report = run(page, check)
    expect(report).to_contain_text("Likely cause")
    expect(report).to_contain_text("sign")
    expect(report.locator("table")).to_have_count(2)
    assert saved.load("autograd-mul") is None

    run(page, magic, typed=magic + RIGHT)
    expect(run(page, check)).to_contain_text("autograd-mul: 10 of 10 points")
    picture = run(page, "viz.backward_steps(").locator(".jp-RenderedMermaid img").first
    expect(picture).to_be_visible()
    assert "MulBackward0" in picture.get_attribute("src")
    assert picture.evaluate("image => image.naturalWidth") > 200

    page = open_notebook("03_nn")
    banner = run(page, "graders.start(")
    expect(banner).to_contain_text("02_autograd: your code runs")
    expect(banner).not_to_contain_text("autograd-mul")  # it lists what the reference runs for
    imports = "import autograd_lib as torch"
    probe = f"{imports}\n(torch.ones(1, requires_grad=True) * 2).grad_fn.backward.__code__"
    expect(run(page, imports, typed=probe)).to_contain_text("<exercise autograd-mul>")

    page = open_notebook("00_start_here")
    expect(page.get_by_role("link", name="Lesson 3").last).to_be_visible()
    expect(run(page, "graders.progress()")).to_contain_text("4 of 50 pieces are yours")
