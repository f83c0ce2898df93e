"""A student's notebooks and commands import only what a handout holds or installs."""

import sys
import tomllib

import grimp
import pytest
from nbgrader.utils import compute_checksum
from packaging.requirements import Requirement

from course import handout, leaks, scope
from course.notebooks.submission import Cell
from tests.course.helpers import ROOT, read

PACKAGES = ("autograd_lib", "graders", "course")
COLAB = {"ipython": "7.34.0", "ipykernel": "6.17.1", "numpy": "2.1.0"}
# Each of these runs only where the full course is installed.
FOR_INSTRUCTORS = [
    ("course.check", "course.classroom.folder"),
    ("course.environment", "course.formgrader"),
]


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(
        *PACKAGES,
        include_external_packages=True,
        exclude_type_checking_imports=True,
        cache_dir=None,
    )


def others(modules):
    """The packages to install for these modules. Python brings its own, as Pyodide does."""
    names = {module.partition(".")[0] for module in modules} - {*PACKAGES, *sys.stdlib_module_names}
    return {name.lower() for name in names if not name.startswith(("pyodide", "google"))} - {"js"}


def test_a_notebook_needs_only_numpy_matplotlib_ipython_and_two_small_packages(graph):
    used = [graph.find_upstream_modules(name, as_package=True) for name in PACKAGES[:2]]
    assert {"numpy", "matplotlib"} <= others(set().union(*used)) <= {*handout._FOR_NOTEBOOKS}


def test_a_handout_holds_or_installs_all_that_its_code_imports(graph):
    covered = scope.of(["10_scratch"])

    def is_held(module):
        path = ROOT.joinpath(*module.split("."))
        path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        return leaks.may_be_handed_out(path.relative_to(ROOT).as_posix(), covered)

    # An instructor's command is refused before it imports anything.
    refused = graph.find_children("course.commands") - {"course.commands.student"}
    imports = {
        (module, imported)
        for module in graph.find_descendants("course") - refused
        for imported in graph.find_modules_directly_imported_by(module)
        if is_held(module)
    } - {*FOR_INSTRUCTORS}
    assert [pair for pair in imports if not is_held(pair[1]) and "course." in pair[1]] == []
    installed = {*handout._FOR_NOTEBOOKS, *handout._FOR_COMMANDS}
    assert [pair for pair in imports if others(pair[1:]) - installed] == []
    assert ("course.lab", "jupyterlab") in imports


def test_a_handouts_packages_are_the_projects_and_accept_colabs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = {need.name: need.specifier for need in map(Requirement, project["dependencies"])}
    assert {*handout._FOR_NOTEBOOKS, *handout._FOR_COMMANDS, *handout._FOR_A_HUB} <= set(needs)
    assert [name for name, version in COLAB.items() if version not in needs[name]] == []


@pytest.mark.parametrize("change", [{}, {"locked": True}, {"locked": False}, {"points": 2}])
def test_an_untouched_cell_is_known_by_nbgraders_checksum(change):
    marked = [cell for cell in read("lessons", "02_autograd").cells if "nbgrader" in cell.metadata]
    assert len({(c.metadata.nbgrader.grade, c.metadata.nbgrader.solution) for c in marked}) >= 3
    for cell in marked:
        marks = cell.metadata.nbgrader
        cell.source += "\n# naïve"
        marks.update(change)
        marks["checksum"] = compute_checksum(cell)
        assert Cell(cell.cell_type, cell.source, nbgrader=marks).is_untouched
        assert not Cell(cell.cell_type, f"{cell.source} ", nbgrader=marks).is_untouched
