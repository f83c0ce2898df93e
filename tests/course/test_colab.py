"""The lessons under Colab's pins, with a stand-in for `google.colab`. Colab itself is not tried."""

import json
import os
import re
import subprocess
import sys
import venv

import nbformat
import pytest
from nbclient import NotebookClient

from course import handout
from course.notebooks import cells
from graders import catalog, editions
from graders.report import RESULT_MIME
from tests.course import own_class
from tests.course.helpers import ROOT, cell, made_once, python, read, solved, write
from tests.course.small_class import LESSON, WRITTEN, work

# From googlecolab/backend-info. cloudpickle is left out, so that something is missing.
PINS = {
    **{"ipython": "7.34.0", "ipykernel": "6.17.1", "numpy": "2.1.3", "matplotlib": "3.10.0"},
    **{"jupyter-client": "7.4.9", "traitlets": "5.7.1", "rich": "13.9.4"},
}
STAND_IN = """\
import json, pathlib, sys, types
def mount(place):
    pathlib.Path(place).symlink_to({drive!r})
def blocking_request(request_type, request="", timeout_sec=5, parent=None):
    return {{"ipynb": json.loads(pathlib.Path({page!r}).read_bytes())}}
for name, members in {{
    "google.colab": {{}},
    "google.colab.drive": {{"mount": mount}},
    "google.colab._message": {{"blocking_request": blocking_request, "MessageError": Exception}},
}}.items():
    vars(sys.modules.setdefault(name, types.ModuleType(name))).update(members)
input = lambda prompt: {source!r}
"""
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="Colab runs Linux")


def versions(program):
    listed = json.loads(python("-m", "pip", "list", "--format=json", program=program).stdout)
    return {each["name"].lower().replace("_", "-"): each["version"] for each in listed}


class Colab:
    def __init__(self, root, scratch):
        self.root, self.scratch, self.program = root, scratch, root / "env/bin/python"

    def session(self, notebook, number=0):
        """A new machine each time, with the same Drive."""
        home, drive = self.scratch / f"machine{number}", self.scratch / "drive"
        (drive / "MyDrive").mkdir(parents=True, exist_ok=True)
        page = write(notebook, self.scratch / "page.ipynb")
        source = str(self.root / "handout.zip")
        stand_in = STAND_IN.format(drive=str(drive), page=str(page), source=source)
        notebook.cells.insert(0, nbformat.v4.new_code_cell(stand_in))
        mount = f"graders.colab.MOUNT = pathlib.Path({str(home / 'drive')!r})"
        after = notebook.cells.index(cell(notebook, "setup")) + 1
        notebook.cells.insert(after, nbformat.v4.new_code_cell(mount))
        spec = self.scratch / "JUPYTER_DATA_DIR/kernels/colab/kernel.json"
        spec.parent.mkdir(parents=True, exist_ok=True)
        command = [str(self.program), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec.write_text(json.dumps({"argv": command, "language": "python"}), encoding="utf-8")
        home.mkdir()
        env = {n: it for n, it in os.environ.items() if n not in ("PYTHONPATH", "COURSE_WORKSPACE")}
        client = NotebookClient(notebook, kernel_name="colab", shutdown_kernel="immediate")
        client.execute(cwd=home, env=env | {"HOME": str(home)})
        return notebook


def shown(each):
    return "".join(output.get("data", {}).get("text/plain", "") for output in each.outputs)


@pytest.fixture
def colab(shared, tmp_path, monkeypatch):
    def make(root):
        venv.create(root / "env", with_pip=True, symlinks=True)
        pins = [f"{name}=={version}" for name, version in PINS.items()]
        machine = Colab(root, tmp_path / "first")
        installing = [machine.program, "-m", "pip", "install", "-q", "--no-compile", *pins]
        if subprocess.run(installing, capture_output=True).returncode:
            pytest.skip("Colab's versions could not be installed from PyPI")
        monkeypatch.chdir(root)
        handout.write([catalog.PROJECTS[0]], root / "handout.zip")
        first = read("lessons", catalog.CORE[0])
        first.cells = [cell(first, "setup")]
        monkeypatch.setenv("JUPYTER_DATA_DIR", str(machine.scratch / "JUPYTER_DATA_DIR"))
        machine.session(first)
        monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "JUPYTER_DATA_DIR"))

    monkeypatch.delenv("PYTHONPATH")
    return Colab(made_once(shared / "colab", make), tmp_path)


@needs_links
@pytest.mark.slow
def test_the_first_cell_installs_what_is_missing_and_moves_nothing(colab):
    installed = versions(colab.program)
    assert installed.items() >= PINS.items()
    assert {"autograd-course", "cloudpickle"} <= installed.keys()
    assert not {"nbgrader", "jupyterlab"} & installed.keys()


@needs_links
@pytest.mark.slow
@pytest.mark.parametrize("lesson", catalog.CORE)
def test_a_solved_lesson_runs(colab, lesson):
    outputs = [it for each in colab.session(solved(lesson)).cells for it in each.get("outputs", [])]
    bundles = [each.get("data", {}) for each in outputs]
    assert sum(it[RESULT_MIME]["score"] for it in bundles if RESULT_MIME in it) == 90
    assert any("image/png" in each for each in bundles)
    page = "".join(each.get("text/html", "") for each in bundles)
    assert not re.search("--jp-|mermaid|<script", page)
    assert not [each.text for each in outputs if each.get("name") == "stderr"]


@needs_links
@pytest.mark.slow
def test_drive_keeps_the_pieces_from_one_machine_to_the_next(colab):
    piece = editions.latest(catalog.CORE[0]).graded[0]
    for number, kept in enumerate([("setup", piece.id, cells.check_id(piece.id)), ("setup",)]):
        notebook = solved(catalog.CORE[0])
        notebook.cells = [cell(notebook, name) for name in kept]
        calls = ["graders.keep_on_drive()", "graders.scores()"]
        notebook.cells += map(nbformat.v4.new_code_cell, calls)
        *_, keeping, scores = colab.session(notebook, number).cells
        assert "0 of" in shown(cell(notebook, "setup"))
        assert "graders.keep_on_drive()" in shown(cell(notebook, "setup"))
        assert "this lesson: 1 of" in shown(keeping) and "kept on your Drive" in shown(keeping)
        assert f": {0 if number else piece.points} of 90 points" in shown(scores)


def test_the_first_cell_names_only_packages_that_the_project_needs():
    needed = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    line = re.findall(r"%pip install --quiet (\w.*)", cell(read("lessons", LESSON), "setup").source)
    assert all(f'"{name}>=' in needed for name in line[0].split())


def test_the_class_file_names_the_source_and_takes_it_back(small):
    original = cell(own_class.opened(small.root, "release", LESSON), "setup").source
    for text, line in (
        ("install_from = 'https://example.edu/a.zip'", 'source = "https'),
        ("", "input("),
    ):
        own_class.set_up(small.root, text)
        small.run("apply")
        setup = cell(own_class.opened(small.root, "release", LESSON), "setup").source
        assert line in setup and setup.startswith(original[:50])


def as_colab_saves(notebook):
    saved = json.loads(json.dumps(notebook)) | {"nbformat_minor": 0}
    saved["metadata"] = {"colab": {"provenance": []}, "accelerator": "GPU"}
    for each in saved["cells"]:
        each["metadata"] = {"id": each.pop("id"), "outputId": "1f"}
        each["source"] = each["source"].splitlines(keepends=True)
    extra = {"cell_type": "code", "metadata": {"id": "Zq3"}, "source": ["graders.keep_on_drive()"]}
    saved["cells"].insert(2, extra | {"outputs": [{"output_type": "error", "errorDetails": {}}]})
    return json.dumps(saved)


def as_vs_code_saves(notebook):
    notebook.metadata.kernelspec = {"display_name": ".venv (3.12.3)", "name": "python3"}
    for each in notebook.cells:
        each.metadata["vscode"] = {"languageId": "python"}
        each.source = each.source.replace("\n", "\r\n")
    return json.dumps(notebook, indent=1).replace("\n", "\r\n")


@pytest.mark.parametrize("save", [as_colab_saves, as_vs_code_saves])
def test_a_notebook_that_another_editor_saved_grades_as_any_other(small, save):
    small.enrol()
    small.collect({"student01.ipynb": work(), "student02.ipynb": save(work())})
    small.grade()
    ours, theirs = (small.records()[name] for name in ("student01", "student02"))
    assert (theirs.score, theirs.notes) == (ours.score, ours.notes)
    graded = nbformat.read(small.folder.autograded("student02", LESSON), as_version=4)
    assert cell(graded, WRITTEN).source == "Because."
