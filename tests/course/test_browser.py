"""A student's first steps, in JupyterLab in a real browser."""

import json
import re
import shutil
import sysconfig
import time

import pytest

from graders import catalog, editions
from graders import workspace as saved
from graders.source import reference_answer
from tests.course.helpers import course, read, solved, write
from tests.course.server import jupyter_server
from tests.graders.samples import RIGHT

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]

LESSON, MUL = "02_autograd", "autograd-mul"
MAGIC, CHECK = f"%%piece {MUL}", f'graders.check("{MUL}")'
POINTS = editions.latest(LESSON).points[MUL]
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}
OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def open_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # for the terminal's shell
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


def run_in_a_new_cell(page, line):
    page.get_by_role("button", name="Insert a cell below").first.click()
    page.locator(".jp-CodeCell.jp-mod-active .cm-content").click()
    page.keyboard.insert_text(line)
    return run(page, line)


def choose(page, menu, item):
    page.locator(".lm-MenuBar-itemLabel", has_text=menu).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def wait_until(page, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)


def save(page, path, text):
    """Save, and wait until the file has this text."""
    page.keyboard.press("ControlOrMeta+s")
    wait_until(page, lambda: path.exists() and text in path.read_text(encoding="utf-8"))


def run_number(page, number):
    """Run the code cell with this number, wait for it, and return its output area."""
    found = page.locator(".jp-CodeCell:visible").nth(number)
    prompt = found.locator(".jp-InputPrompt")
    before = prompt.inner_text()
    prompt.click()
    page.keyboard.press("ControlOrMeta+Enter")
    expect(prompt).to_have_text(re.compile(rf"^(?!{re.escape(before)})\[\d+\]"))
    return found.locator(".jp-OutputArea")


def pass_the_exercises_before(piece_id):
    graded = editions.latest(LESSON).graded
    earlier = graded[: graded.index(catalog.piece(piece_id))]
    for piece in earlier:
        saved.save(piece.id, reference_answer(piece))
    return len(earlier), len(graded)


def test_from_a_wrong_answer_to_the_next_lesson(open_notebook):
    done, total = pass_the_exercises_before(MUL)
    page = open_notebook(LESSON)
    expect(run_number(page, 0)).to_contain_text(f"{done} of {total} exercises done")
    expect(run_number(page, 1)).to_contain_text("runs on")

    run(page, MAGIC, typed=MAGIC + RIGHT.replace("-grad", "grad"))
    report = run(page, CHECK)
    expect(report).to_contain_text("Likely cause")
    expect(report).to_contain_text("sign")
    expect(report.locator("table")).to_have_count(2)
    assert saved.load("autograd-mul") is None

    run(page, MAGIC, typed=MAGIC + RIGHT)
    expect(run(page, CHECK)).to_contain_text(f"{MUL}: {POINTS} of {POINTS} points")
    steps = "viz.backward_steps(torch.ones((), requires_grad=True) * 2)"
    output = run_in_a_new_cell(page, f"from autograd_lib import viz; {steps}")
    picture = output.locator("details img").first
    expect(picture).to_be_visible()
    assert "MulBackward0" in picture.get_attribute("alt")
    assert picture.evaluate("image => image.naturalWidth") > 80

    page = open_notebook("03_nn")
    banner = run(page, "graders.start(")
    expect(banner).to_contain_text("02_autograd: your code runs")
    expect(banner).not_to_contain_text("autograd-mul")  # it lists what the reference runs for
    imports = "import autograd_lib as torch"
    probe = f"{imports}\n(torch.ones(1, requires_grad=True) * 2).grad_fn.backward.__code__"
    expect(run(page, imports, typed=probe)).to_contain_text("<exercise autograd-mul>")

    page = open_notebook("00_start_here")
    expect(page.get_by_role("link", name="Lesson 3").last).to_be_visible()
    total = sum(len(editions.latest(lesson).graded) for lesson in catalog.CORE)
    expect(run(page, "graders.progress()")).to_contain_text(f"{done + 1} of {total} pieces")


def test_after_a_restart_two_cells_are_enough_to_pass_the_next_exercise_and_run_on(
    open_notebook, workspace
):
    pass_the_exercises_before("autograd-unbroadcast")
    write(solved(LESSON), workspace / f"{LESSON}.ipynb")
    code = [each.id for each in read("lessons", LESSON).cells if each.cell_type == "code"]
    first, last = code.index("autograd-unbroadcast"), code.index(MUL)
    page = open_notebook(LESSON)
    for number in (0, 1, first, first + 1):
        run_number(page, number)

    choose(page, "Kernel", "Restart Kernel and Clear Outputs of All Cells…")
    page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(page.locator(".jp-OutputArea-output:visible")).to_have_count(0)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    expect(run_number(page, 0)).to_contain_text("exercises done")
    run_number(page, 1)
    run_number(page, last)
    expect(run_number(page, last + 1)).to_contain_text(f"{MUL}: {POINTS} of {POINTS} points")
    for number, name in list(enumerate(code))[last + 2 :]:
        assert run_number(page, number).locator("[data-mime-type$=stderr]").count() == 0
        if name.endswith("-check"):
            break


def test_marks_follow_the_notebook_and_the_terminal_has_the_command(open_notebook, workspace):
    path = write(solved(LESSON), workspace / f"{LESSON}.ipynb")
    page = open_notebook(LESSON)
    run_number(page, 0)
    run(page, MAGIC)
    expect(run(page, CHECK)).to_contain_text(f"{POINTS} of {POINTS} points")
    cell(page, MAGIC).locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(f"{MAGIC}\n# edited, and not run")
    save(page, path, "edited, and not run")
    expect(run(page, CHECK)).to_contain_text("has changed since its code ran")

    table = run_in_a_new_cell(page, "import graders; graders.scores()")
    expect(table).to_contain_text(f"{90 - POINTS} of 90 points")
    expect(table).to_contain_text(str(path))
    expect(table.locator("tr", has_text=MUL)).to_contain_text(f"0 of {POINTS}")

    save(page, path, "of 90 points")
    course("reset", MUL)
    choose(page, "File", "Reload Notebook from Disk")
    expect(cell(page, MAGIC)).to_contain_text("YOUR CODE HERE")
    expect(run(page, CHECK)).to_contain_text(f"{MUL}: 0 of {POINTS} points")

    page.locator(".lm-MenuBar-itemLabel", has_text="File").click()
    page.locator(".lm-Menu-itemLabel").get_by_text("New", exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text("Terminal", exact=True).click()
    expect(page.locator(".jp-Terminal .xterm-helper-textarea")).to_be_focused()
    page.wait_for_timeout(2000)  # The terminal shows no sign of being connected.
    found = workspace / "found"
    page.keyboard.type("command -v course > pending; mv pending found\n")
    wait_until(page, found.exists)
    assert found.read_text(encoding="utf-8").startswith(sysconfig.get_path("scripts"))
