"""`course site`: what a site holds, and a student's term on it in a real browser."""

import io
import json
import shutil
import zipfile

import nbformat
import pytest

from course import handout
from course.classroom.folder import Folder
from course.errors import CourseError
from course.marks import records
from course.site import building, packages
from graders import catalog, editions
from graders.source import SOLUTION_REGION, reference_answer
from tests.course import own_class, static_site
from tests.course.graded_class import run as command
from tests.course.helpers import cell as cell_of
from tests.course.helpers import write
from tests.course.test_browser import (
    CHECK,
    CHROMIUM,
    LESSON,
    MAGIC,
    MUL,
    POINTS,
    cell,
    expect,
    playwright,
    run,
    run_in_a_new_cell,
    run_number,
)
from tests.graders.samples import RIGHT

pytest.importorskip("jupyterlite_pyodide_kernel")

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
HOMEWORK, SHIFT = "homework", "%%piece extra-shift"


def succeed(*arguments):
    done = command(*arguments)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.fixture
def own(new_course, tmp_path, monkeypatch):
    """A class that takes lesson 2 in two parts, and has exercises of its own."""
    root = shutil.copytree(new_course, tmp_path / "class")
    monkeypatch.chdir(root)
    own_class.set_up(root)
    succeed("apply")
    return root


@pytest.fixture
def visit(tmp_path):
    """Opens a path of tmp_path/www in a browser that can reach nothing else."""
    with static_site.host(tmp_path / "www") as address, playwright.sync_playwright() as driver:
        # Playwright's own routes would miss what the service worker asks for.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(
            executable_path=CHROMIUM, args=[only_loopback, "--no-proxy-server"]
        )
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.set_default_timeout(180_000)
        expect.set_options(timeout=180_000)
        asked = []
        page.context.on("request", lambda request: asked.append(request.url))

        def visit(path):
            page.goto(f"{address}/{path}")
            return page

        yield visit
        assert [url for url in asked if url.startswith("http") and address not in url] == []


def publish(folder, *lessons):
    succeed("site", folder, *lessons, "--pyodide", static_site.pyodide())
    path = folder / "jupyter-lite.json"
    config = json.loads(path.read_bytes())
    settings = config["jupyter-config-data"]["settingsOverrides"]
    settings["@jupyterlab/notebook-extension:tracker"]["windowingMode"] = "none"  # to find cells
    path.write_text(json.dumps(config), encoding="utf-8")


def listed(page, name):
    return page.locator(".jp-DirListing-item", has_text=name)


def open_file(page, name):
    listed(page, name).dblclick()
    expect(page.locator("#jp-main-dock-panel .jp-mod-current")).to_contain_text(name)
    wait_for_kernel(page)


def wait_for_kernel(page):
    """JupyterLab drops a cell that is run before there is one."""
    expect(page.locator(".jp-Toolbar-kernelName:visible")).to_contain_text("Pyodide")


def download(page, name):
    listed(page, name).click(button="right")
    with page.expect_download() as started:
        page.locator(".lm-Menu-itemLabel").get_by_text("Download", exact=True).click()
    return started.value.path()


def served(site):
    """The library's files and the workspace's, as a browser would get them."""
    manifest = json.loads((site / "course" / "site.json").read_bytes())
    with zipfile.ZipFile(io.BytesIO((site / manifest["library"]).read_bytes())) as wheel:
        library = {name: wheel.read(name) for name in wheel.namelist()}
    return library, {each["path"]: (site / each["url"]).read_bytes() for each in manifest["files"]}


@pytest.mark.slow
@needs_chromium
def test_from_a_wrong_answer_to_a_graded_download(visit, new_course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(tmp_path / "www" / "some" / "course")
    page = visit(f"some/course/lab/?path={LESSON}.ipynb")
    expect(page.get_by_text("Clearing the browser's data deletes it")).to_be_in_viewport()
    wait_for_kernel(page)
    banner = run_number(page, 0)
    expect(banner).to_contain_text("0 of 16 exercises done")
    expect(banner.locator(".jp-OutputArea-output")).to_have_count(1)
    expect(run_number(page, 1)).to_contain_text("runs on: cpu")

    run(page, MAGIC, typed=MAGIC + RIGHT.replace("-grad", "grad"))
    report = run(page, CHECK)
    expect(report).to_contain_text("Likely cause")
    expect(report).to_contain_text("sign")
    run(page, MAGIC, typed=MAGIC + RIGHT)
    expect(run(page, CHECK)).to_contain_text(f"{MUL}: {POINTS} of {POINTS} points")
    drawing = (
        "graders.use_reference('autograd-should-record'); graders.use_reference('autograd-link')"
    )
    drawing += "; viz.graph(leaf(2.0) * leaf(3.0))"
    picture = run_in_a_new_cell(page, drawing).locator("img").first
    assert "MulBackward0" in picture.get_attribute("alt")
    assert picture.evaluate("image => image.naturalWidth") > 80
    # Nothing was saved by hand.
    expect(run_in_a_new_cell(page, "graders.scores()")).to_contain_text(f"{POINTS} of 90 points")

    page.reload()
    expect(cell(page, MAGIC)).not_to_contain_text("YOUR CODE HERE")
    open_file(page, "03_nn.ipynb")
    expect(run_number(page, 0)).to_contain_text("02_autograd: your code runs")
    imports = "import autograd_lib as torch"
    probe = f"{imports}\n(torch.ones(1, requires_grad=True) * 2).grad_fn.backward.__code__"
    expect(run(page, imports, typed=probe)).to_contain_text(f"<exercise {MUL}>")

    root = shutil.copytree(new_course, tmp_path / "class")
    handed_in = Folder(root).submitted("student01", LESSON)
    handed_in.mkdir(parents=True)
    shutil.copy(download(page, f"{LESSON}.ipynb"), handed_in / f"{LESSON}.ipynb")
    monkeypatch.chdir(root)
    succeed("grade", LESSON)
    (record,) = records.read(Folder(root), LESSON)
    assert {each.id: each.score for each in record.exercises if each.score} == {MUL: POINTS}


@pytest.mark.slow
@needs_chromium
def test_the_next_handout_keeps_the_work_and_another_class_does_not_see_it(visit, own, tmp_path):
    site = tmp_path / "www" / "ours"
    publish(site, HOMEWORK)
    shutil.copytree(site, tmp_path / "www" / "theirs")
    page = visit(f"ours/lab/?path={HOMEWORK}.ipynb")
    wait_for_kernel(page)
    run_number(page, 0)
    right = cell_of(own_class.opened(own, "source", HOMEWORK), "extra-shift").source
    run(page, SHIFT, typed=right.replace("### BEGIN SOLUTION", "# Mine"))
    expect(run(page, 'check("extra-shift")')).to_contain_text("4 of 4 points")

    source = own_class.opened(own, "source", HOMEWORK)
    source.cells[0].source += "\n\nThis is due on Friday."
    write(source, Folder(own).source(HOMEWORK))
    succeed("apply")
    publish(site, "03_nn")
    page.reload()
    notices = page.locator("#course-notices")
    expect(notices).to_contain_text("New in your files: 03_nn.ipynb")
    expect(notices).to_contain_text(f"There is a newer {HOMEWORK}.ipynb")
    open_file(page, "00_start_here.ipynb")
    expect(page.get_by_role("link", name="Lesson 3").last).to_be_visible()
    commands = "%course update\n%course backup kept  # in place of graders.progress()"
    said = run(page, "graders.progress()", typed=commands)
    expect(said).to_contain_text(f"{HOMEWORK} is updated")
    expect(notices).not_to_contain_text("There is a newer")
    updated = nbformat.read(download(page, f"{HOMEWORK}.ipynb"), as_version=4)
    assert "Friday" in updated.cells[0].source
    assert "# Mine" in cell_of(updated, "extra-shift").source
    with zipfile.ZipFile(download(page, "kept.zip")) as backup:
        assert b"# Mine" in backup.read("my_library/extra-shift.py")
    listed(page, f"{HOMEWORK}.ipynb").dblclick()
    expect(page.locator(".jp-MarkdownCell:visible").first).to_contain_text("Friday")

    page = visit("theirs/")
    expect(page.get_by_role("link", name="Homework").last).to_be_visible()
    expect(listed(page, f"{HOMEWORK}.ipynb")).to_be_visible()
    expect(listed(page, "my_library")).to_have_count(0)


@pytest.mark.slow
def test_a_site_has_the_handouts_files_and_no_others(own, tmp_path):
    site = tmp_path / "site"
    (site / "course").mkdir(parents=True)
    for name in ("course/site.json", "course/of-an-earlier-site.zip", "CNAME"):
        (site / name).touch()
    assert "Open, with no answers: 02_autograd_a\n" in succeed("site", site, "02_autograd_a")
    library, workspace = served(site)
    lessons = ["01_tensors.ipynb", "02_autograd_a.ipynb"]
    assert list(workspace) == ["00_start_here.ipynb", *lessons, "softplus.py"]
    with zipfile.ZipFile(handout.write(["02_autograd_a"])[0]) as archive:
        handed_out = set(map(archive.read, archive.namelist()))
    assert [n for n in library if library[n] not in handed_out and ".dist-info/" not in n] == []
    assert len(list((site / "course").iterdir())) == len(workspace) + 2
    assert (site / "CNAME").exists()
    text = b"".join((*library.values(), *workspace.values())).decode(errors="replace")
    assert SOLUTION_REGION.search(reference_answer(catalog.piece(MUL)))[0] not in text
    assert b"x.sigmoid()" not in workspace["softplus.py"]


def test_the_public_site_has_no_hidden_cases_or_solutions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    covered = building._scope([])
    files = handout._contents(covered)
    assert sum(name.endswith(".ipynb") for name in files) == len(catalog.LESSONS)
    assert [name for name in files if "hidden/" in name or "solutions" in name] == []
    assert covered.notebooks[LESSON] == editions.latest(LESSON)


def test_a_leak_stops_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(handout, "_contents", lambda covered: {"graders/hidden/nn.py": b""})
    with pytest.raises(CourseError, match=r"No site was written, because graders/hidden/nn\.py"):
        building.build(tmp_path / "site", [])
    assert not (tmp_path / "site").exists()


def test_bad_input_is_refused_and_nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    for folder in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(CourseError, match="is not a site"):
            building.build(folder, [])
    site = tmp_path / "site"
    with pytest.raises(CourseError, match="There is no lesson"):
        building.build(site, ["02_autograde"])
    with pytest.raises(CourseError, match="has no pyodide-lock"):
        building.build(site, [], tmp_path)
    (tmp_path / "pyodide-lock.json").write_text('{"packages": {}}', encoding="utf-8")
    with pytest.raises(CourseError, match="lacks numpy, matplotlib"):
        building.build(site, [], tmp_path)
    (tmp_path / "source").mkdir()
    (tmp_path / "nbgrader_config.py").touch()
    with pytest.raises(CourseError, match="Name the lessons that are open"):
        building.build(site, [])
    monkeypatch.setattr(building, "_TOOLS", ("not_installed",))
    with pytest.raises(CourseError, match=r"pip install .*\[site\]"):
        building.build(site, [])
    assert not site.exists() and (tmp_path / "notes.txt").read_text(encoding="utf-8") == "mine"


@pytest.mark.slow
def test_pyodides_own_distribution_has_what_a_site_asks_of_it():
    from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

    assert static_site.browser_python.PYODIDE.split("@")[1][:4] == PYODIDE_VERSION[:4]
    known = static_site.real_lock()["packages"]
    assert "matplotlib" in packages.from_pyodide()
    loaded = [*packages.from_pyodide(), "ipython"]
    for name in loaded:
        loaded += {static_site.plain(each) for each in known[name]["depends"]} - {*loaded}
    # A second version of any of them could not be installed.
    assert not {*loaded} & {*packages.for_commands()}
