"""Runs an autograder's `run_autograder` as Gradescope would, but with this Python."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

needs_bash = pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts need bash")


class Autograder:
    """The zip of `course gradescope`, unpacked in a new folder that stands for /autograder."""

    def __init__(self, archive, root):
        self.root, self.results = root, root / "results" / "results.json"
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(root / "source")
        self.results.parent.mkdir()

    def run(self, *arguments, **variables):
        settings = {
            "AUTOGRADER_ROOT": self.root,
            "AUTOGRADER_PYTHON": sys.executable,
            "AUTOGRADER_PROJECT": self.root / "source" / "project",
            "AUTOGRADER_ACCOUNTS": "",
        }
        return subprocess.run(
            [shutil.which("bash"), self.root / "source" / "run_autograder", *arguments],
            cwd=self.root,
            env=os.environ | {name: str(value) for name, value in (settings | variables).items()},
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )

    def submit(self, files):
        """`files` gives each name a notebook, a file's path, or bytes."""
        folder = self.root / "submission"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name, content in files.items():
            if isinstance(content, Path):
                content = content.read_bytes()
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            (folder / name).write_bytes(data)

    def grade(self, files, **variables):
        """What results.json holds for a submission of these files."""
        self.submit(files)
        done = self.run(**variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(self.results.read_bytes())


def entries(results, visibility):
    """The tests of one visibility, by the id of their exercise or question, or else by name."""
    tests = (each for each in results["tests"] if each["visibility"] == visibility)
    return {each.get("tags", [each["name"]])[0]: each for each in tests}


def scores(results):
    """The final points of each exercise."""
    return {name: each["score"] for name, each in entries(results, "after_published").items()}


def before_publication(results):
    """All that a student is shown. Gradescope hides the total while any test is hidden."""
    return results["output"], entries(results, "visible")
