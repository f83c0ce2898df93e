"""`./run` decides when to make the environment; a stand-in for micromamba records each time."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.course.helpers import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="./run needs bash")

MICROMAMBA = r"""
if [ "$1" = install ]; then echo "$@" >"$MADE-extra"; exit; fi
mkdir -p "$4/bin"
printf '#!/bin/sh\necho "$PWD"; printf "<%%s>" "$@"\n' >"$4/bin/python"
chmod +x "$4/bin/python"
echo "$6" >>"$MADE"
test -z "$CUT_OFF"
"""


class Clone:
    def __init__(self, scratch):
        self.scratch, self.root = scratch, scratch / "a clone"
        self.root.mkdir()
        for name in ("run", "pyproject.toml", "environment.yml", "environment-cuda.yml"):
            shutil.copy(ROOT / name, self.root)
        self.install("micromamba", MICROMAMBA)
        self.install("nvidia-smi", "exit 9")

    def install(self, name, script):
        (self.scratch / name).write_text(f"#!/bin/sh\n{script}", encoding="utf-8")
        (self.scratch / name).chmod(0o755)

    def run(self, *arguments, cut_off=""):
        path = f"{self.scratch}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "MADE": str(self.scratch / "made"), "CUT_OFF": cut_off}
        command = [self.root / "run", *arguments]
        return subprocess.run(command, cwd=self.scratch, env=env, capture_output=True, text=True)

    @property
    def made(self):
        return (self.scratch / "made").read_text(encoding="utf-8").split()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_arguments_and_the_working_folder_reach_the_command(clone):
    assert clone.run("check", "my work.ipynb").stdout.splitlines() == [
        str(clone.scratch),
        "<-P><-m><course><check><my work.ipynb>",
    ]
    assert clone.run().stdout.endswith("<course><lab>")
    assert clone.made == ["environment.yml"]
    if sys.platform == "linux":
        assert (clone.scratch / "made-extra").read_text(encoding="utf-8").endswith(" bubblewrap\n")


def test_the_environment_is_remade_when_it_cannot_be_trusted(clone):
    assert clone.run(cut_off="yes").returncode != 0
    clone.run()
    assert len(clone.made) == 2
    for count, name in enumerate(["environment.yml", "pyproject.toml"], start=3):
        with (clone.root / name).open("a", encoding="utf-8") as file:
            file.write("# changed\n")
        clone.run()
        assert len(clone.made) == count
    clone.root = clone.root.rename(clone.scratch / "moved")
    assert clone.run().returncode == 0
    assert len(clone.made) == 5


def test_a_gpu_gets_the_same_environment_with_cupy(clone):
    clone.install("nvidia-smi", "echo 'GPU 0: a card'")
    clone.run()
    assert clone.made == ["environment-cuda.yml"]
    plain, cuda = (
        yaml.safe_load((ROOT / name).read_bytes())["dependencies"]
        for name in ("environment.yml", "environment-cuda.yml")
    )
    assert [each for each in cuda if not str(each).startswith(("cupy", "cuda"))] == plain
    assert any(str(each).startswith("cupy") for each in cuda)


@pytest.mark.parametrize("status", [0, 1])
def test_a_check_that_fails_beside_the_notebooks_fails_the_run(clone, status):
    clone.install("ruff", "exit 0")
    clone.install("lint-imports", f"echo its report; exit {status}")
    done = clone.run("test")
    assert done.returncode == status
    assert "its report" in done.stdout and "<worksteal>" in done.stdout
    assert done.stdout.endswith(["Everything passed.\n", "Failed:\n  lint-imports\n"][status])
