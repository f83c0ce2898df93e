"""Puts a site together: JupyterLite, this package's extension for it, and one handout."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_core.paths import jupyter_path

from course import handout, materials, scope, start_page
from course.classroom.folder import around
from course.errors import CourseError
from course.folders import files_beside_notebooks, write_files
from course.notebooks import cells
from course.scope import Scope
from course.site import packages
from graders import catalog, editions

_HERE = Path(__file__).resolve().parent
_TOOLS = ("hatchling", "jupyterlite_core", "jupyterlite_pyodide_kernel")
_KERNEL = "@jupyterlite/pyodide-kernel-extension"
# extension.js has these two names too.
_EXTENSION = "autograd-course"
_MANIFEST = "course/site.json"
_SAVE_SECONDS = 10


def build(folder: Path, lessons: Sequence[str], pyodide: Path | None = None) -> Scope:
    """Nothing reaches `folder` until the whole site is made."""
    if not all(map(find_spec, _TOOLS)):
        raise CourseError(
            "A site needs JupyterLite's build tools. In the project's folder, run: "
            f'{sys.executable} -m pip install --editable ".[site]"'
        )
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.glob("[!.]*")))
    if not (is_free or (folder / _MANIFEST).is_file()):
        raise CourseError(f"{folder} is in use, and is not a site. Name a new or empty folder.")
    if pyodide:
        packages.require_in(pyodide)
    covered = _scope(lessons)
    files = handout.checked_files(covered, "autograd-course.zip", "site")
    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        write_files(staged / "handout", files)
        site = _jupyterlite(staged / "lite", has_pyodide=pyodide is not None)
        _fill_workspace(staged / "workspace", staged / "handout", covered)
        write_files(site, _course(staged / "handout", staged / "workspace"))
        (site / ".nojekyll").touch()  # GitHub Pages would leave out names that start with _.
        if pyodide:
            shutil.copytree(pyodide, site / "course" / "pyodide")
        _move(site, folder)
    return covered


def _scope(lessons: Sequence[str]) -> Scope:
    course = around(Path.cwd())
    if lessons:
        return scope.of(lessons, course)
    if course:
        raise CourseError(
            "Name the lessons that are open, as for `course handout`. Without them, the site "
            "would be the public course, which has every reference."
        )
    every = {lesson: editions.latest(lesson) for lesson in catalog.LESSONS}
    return Scope(None, list(every), every, secret=[])


def _jupyterlite(root: Path, has_pyodide: bool) -> Path:
    kernel: dict[str, object] = {"loadPyodideOptions": {"packages": packages.from_pyodide()}}
    if has_pyodide:
        kernel["pyodideUrl"] = "./course/pyodide/pyodide.mjs"
    # Storage keeps JupyterLite's own name, which has the site's path in it and nothing else.
    settings = {
        "appName": "Build your own autograd library",
        "litePluginSettings": {f"{_KERNEL}:kernel": kernel},
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": _SAVE_SECONDS},
            # The notebooks name the kernel `python3`, and here it is `python`.
            "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
        },
    }
    script = (_HERE / "extension.js").read_bytes()
    entry = f"static/{_stored_name(script, '.js')}"
    package = {
        "name": _EXTENSION,
        "version": "1.0.0",
        "jupyterlab": {"extension": True, "_build": {"load": entry, "extension": "./extension"}},
    }
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}
    inputs = {
        "jupyter-lite.json": json.dumps(config).encode(),
        f"{_EXTENSION}/package.json": json.dumps(package).encode(),
        f"{_EXTENSION}/{entry}": script,
    }
    write_files(root, inputs)
    write_files(root / "pypi", packages.wheels())
    # Of this environment's extensions, only the kernel: the others would look for a server.
    installed = next(filter(os.path.isdir, jupyter_path("labextensions", _KERNEL)), _KERNEL)
    options = ("--apps=lab", "--no-sourcemaps", "--ignore-sys-prefix", "--output-dir=site")
    extensions = [f"--LiteBuildConfig.federated_extensions={it}" for it in (installed, _EXTENSION)]
    _python("-m", "jupyterlite_core", "build", *options, *extensions, cwd=root)
    return root / "site"


def _fill_workspace(workspace: Path, project: Path, covered: Scope) -> None:
    """With the handout's own code, which knows its lessons and no others."""
    script = "from course import lab; from graders import workspace as w; "
    script += "lab.copy_missing_lessons(w.root())"
    _python("-B", "-c", script, cwd=project, COURSE_WORKSPACE=str(workspace))
    for lesson in covered.notebooks:
        own = files_beside_notebooks(project / materials.place_of_files(lesson))
        write_files(workspace / materials.place(lesson).parent, own)


def _course(project: Path, workspace: Path) -> dict[str, bytes]:
    """The handout as pip would install it, the workspace's files, and the list of them all."""
    _python("-m", "hatchling", "build", "--target", "wheel", cwd=project)
    wheel = next((project / "dist").glob("*.whl")).read_bytes()
    stored = {}

    def store(data: bytes, suffix: str) -> str:
        stored[name := f"course/{_stored_name(data, suffix)}"] = data
        return name

    files = []
    for path in sorted(filter(Path.is_file, workspace.rglob("*"))):
        data, name = path.read_bytes(), path.relative_to(workspace).as_posix()
        is_notebook = path.suffix == ".ipynb"
        edition = cells.edition(nbformat.v4.reads(data.decode("utf-8"))) if is_notebook else None
        digest = hashlib.sha256(data).hexdigest()
        files.append(
            {"path": name, "url": store(data, ".txt"), "edition": edition, "sha256": digest}
        )
    manifest = {
        "library": store(wheel, ".zip"),
        "startup": (_HERE / "startup.py").read_text(encoding="utf-8"),
        "packages": packages.for_commands(),
        "startPage": start_page.NAME,
        "files": files,
    }
    return stored | {_MANIFEST: json.dumps(manifest, indent=1).encode()}


def _stored_name(data: bytes, suffix: str) -> str:
    """It follows the content, so that no cache gives a student the last handout's file."""
    return hashlib.sha256(data).hexdigest()[:20] + suffix


def _python(*arguments: str, cwd: Path, **variables: str) -> None:
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(cwd), "PYTHONUTF8": "1", **variables},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        raise CourseError(f"No site was written, because a step of its build failed: {said}")


def _move(site: Path, folder: Path) -> None:
    """Replace the earlier site, and leave what its publisher added, such as .git or CNAME."""
    folder.mkdir(parents=True, exist_ok=True)
    for new in site.iterdir():
        old = folder / new.name
        if old.is_dir():
            shutil.rmtree(old)
        old.unlink(missing_ok=True)
        shutil.move(new, old)
