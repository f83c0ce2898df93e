"""`./run` decides what to install. Stand-ins for pip, conda and the course record each call."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.course.helpers import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="./run needs bash")

# A Python that runs scripts/run.py, and only pretends to do anything else.
PYTHON = r"""
case "$1 $2" in
"-I "*) exec "$REAL" -I -S -c "import runpy, sys; sys._base_executable = '$SCRATCH/pretend'
del sys.argv[:2]; runpy.run_path(sys.argv[0], run_name='__main__')" "$@" ;;
"-m venv") mkdir -p "$3/bin"; cp "$0" "$3/bin/python"; echo venv >>"$SCRATCH/made" ;;
"-m pip") for last; do :; done; echo "$last" >>"$SCRATCH/made"
    echo "pip's own words"; test "$last" != "$FAILING" ;;
*) echo "$PWD"; printf "<%s>" "$@" ;;
esac
"""
MICROMAMBA = r"""
for last; do :; done; echo "$last" >>"$SCRATCH/made"
echo "conda's own words"; test "$last" != "$FAILING" || exit 1
mkdir -p "$4/bin"; cp "$SCRATCH/pretend" "$4/bin/python"; cp "$0" "$4/bin/bwrap"
"""


class Clone:
    def __init__(self, scratch):
        self.scratch, self.root = scratch, scratch / "a clone"
        (self.root / "scripts").mkdir(parents=True)
        for name in ("run", "scripts/run.py", "pyproject.toml"):
            shutil.copy(ROOT / name, self.root / name)
        for name in ("bash", "cp", "dirname", "mkdir", "rm"):
            (scratch / name).symlink_to(shutil.which(name))
        self.install("pretend", PYTHON)
        self.install("python3", PYTHON)
        (scratch / "made").touch()

    def install(self, name, script):
        (self.scratch / name).write_text(f"#!/bin/sh\n{script}", encoding="utf-8")
        (self.scratch / name).chmod(0o755)

    def run(self, *arguments, failing=""):
        env = {"PATH": self.scratch, "SCRATCH": self.scratch, "FAILING": failing}
        env |= {"REAL": sys.executable, "LD_LIBRARY_PATH": os.getenv("LD_LIBRARY_PATH", "")}
        command = [self.root / "run", *arguments]
        return subprocess.run(command, cwd=self.scratch, env=env, capture_output=True, text=True)

    def change_settings(self, old, new):
        path = self.root / "pyproject.toml"
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    def made(self):
        """What was installed since the last call."""
        made = (self.scratch / "made").read_text(encoding="utf-8").split()
        (self.scratch / "made").write_bytes(b"")
        return made


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_arguments_and_the_working_folder_reach_the_command(clone):
    first = clone.run("check", "my work.ipynb")
    assert first.stdout.splitlines() == [
        str(clone.scratch),
        "<-P><-m><course><check><my work.ipynb>",
    ]
    assert len(first.stderr.splitlines()) == 4 and "own words" not in first.stderr
    second = clone.run()
    assert second.stdout.endswith("<course><lab>") and not second.stderr
    assert clone.made() == ["venv", "."]


def test_the_test_tools_come_with_the_first_tests(clone):
    clone.run()
    for _ in range(2):
        assert clone.run("test", "--all", "-k", "a or b").stdout.splitlines() == [
            str(clone.root),
            "<-m><tests><--all><-k><a or b>",
        ]
    assert clone.made() == ["venv", ".", ".[test]"]


def test_a_failure_shows_the_log_and_the_next_run_goes_on(clone):
    failed = clone.run(failing=".")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "pip's own words" in failed.stderr and "install.log" in failed.stderr
    assert clone.run().returncode == 0
    assert clone.made() == ["venv", ".", "."]


def test_only_a_change_of_requirements_installs_again(clone):
    clone.run("test")
    clone.made()
    clone.change_settings("line-length = 100", "line-length = 99")
    clone.run()
    assert clone.made() == []
    clone.change_settings('"numpy>=', '"numpy<9,>=')
    clone.run()
    clone.run("test")
    assert clone.made() == [".", ".[test]"]


def test_the_environment_is_remade_when_it_cannot_be_trusted(clone):
    clone.run()
    clone.root = clone.root.rename(clone.scratch / "moved")
    clone.run()
    (clone.root / ".course-env/bin/python").unlink()
    assert clone.run().returncode == 0
    assert clone.made() == ["venv", "."] * 3


def test_an_earlier_releases_environment_goes_only_once_the_new_one_works(clone):
    old = clone.root / ".course-envs/environment-1"
    old.mkdir(parents=True)
    (clone.root / ".course-env").symlink_to(old)
    clone.run(failing=".")
    assert old.is_dir()
    assert clone.run().returncode == 0
    assert not old.parent.exists()


@pytest.mark.parametrize("failing", ["", ".[cuda]"])
def test_a_gpu_adds_cupy_once_and_the_course_starts_without_it(clone, failing):
    for answer in ["exit 9", "echo 'GPU 0: a card'"] * 2:
        clone.install("nvidia-smi", answer)
        assert clone.run(failing=failing).returncode == 0
    assert clone.made() == ["venv", ".", ".[cuda]"]


def test_conda_brings_a_python_only_where_none_suits(clone):
    clone.install("python3", "exit 1")
    assert "Install Python 3.11" in clone.run().stderr
    clone.install("micromamba", MICROMAMBA)
    failed = clone.run(failing="python=3.12")
    assert failed.returncode == 1 and "conda's own words" in failed.stderr
    for _ in range(2):
        done = clone.run()
        assert done.returncode == 0 and "own words" not in done.stderr
    assert clone.made() == ["python=3.12", "python=3.12", "venv", "."]


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is for Linux")
def test_missing_programs_wait_for_a_command_that_may_use_them(clone):
    clone.install("micromamba", MICROMAMBA)
    clone.run()
    assert clone.made() == ["venv", "."]
    for _ in range(2):
        assert clone.run("doctor", failing="gxx").returncode == 0
    assert clone.made() == ["bubblewrap", "gxx"]
    assert (clone.root / ".course-env/bin/bwrap").is_file()


def test_condas_files_differ_in_cupy_alone():
    plain, cuda = (
        yaml.safe_load((ROOT / name).read_bytes())["dependencies"]
        for name in ("environment.yml", "environment-cuda.yml")
    )
    assert [each for each in cuda if not str(each).startswith("cupy")] == plain != cuda


def test_an_environment_that_conda_made_is_used_as_it_is(clone):
    for folder in ("conda-meta", "bin"):
        (clone.root / ".course-env" / folder).mkdir(parents=True)
    shutil.copy(clone.scratch / "pretend", clone.root / ".course-env/bin/python")
    assert clone.run().returncode == clone.run().returncode == 0
    assert clone.made() == ["."]
    assert (clone.root / ".course-env/conda-meta").is_dir()
