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
    def environments(self):
        return list((self.root / ".course-envs").iterdir())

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


@pytest.mark.parametrize("first", ["exit 9", "echo 'GPU 0: a card'"])
def test_machines_with_and_without_a_gpu_share_a_home(clone, first):
    for answer in [first, "exit 9", "echo 'GPU 0: a card'"] * 2:
        clone.install("nvidia-smi", answer)
        assert clone.run().returncode == 0
    assert clone.made == ["environment.yml"] * (first == "exit 9") + ["environment-cuda.yml"]
    assert len(clone.environments) == len(clone.made)


def test_the_old_environment_goes_only_once_a_new_one_works(clone):
    clone.run()
    old = (clone.root / ".course-env").resolve()
    (clone.root / "pyproject.toml").write_text("# changed", encoding="utf-8")
    assert clone.run(cut_off="yes").returncode != 0
    assert (clone.root / ".course-env/bin/python").resolve(strict=True).is_relative_to(old)
    clone.run()
    assert clone.environments == [(clone.root / ".course-env").resolve()] != [old]


def test_the_tests_get_their_arguments(clone):
    assert clone.run("test", "--all", "-k", "a or b").stdout.splitlines() == [
        str(clone.root),
        "<-m><tests><--all><-k><a or b>",
    ]
