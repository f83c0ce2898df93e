"""The project that starts from an empty file: any design passes, and the file is the student's."""

import json
from textwrap import dedent

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from graders import catalog, live
from graders.exercises.scratch import own_file
from graders.exercises.scratch.digits import split_digits
from graders.source import reference_answer
from tests.bank.scratch_libraries import CLOSURES, LIBRARIES, TAPE
from tests.course.helpers import cell, course, python, read, write

LESSON = "10_scratch"
PIECES = catalog.lesson_pieces(LESSON)
WITH_NUMPY_ALONE = """
import sys
sys.modules.update(dict.fromkeys(["autograd_lib", "graders", "course", "matplotlib"]))
import numpy as np
from my_autograd import Tensor, train_digits

images, labels, held_images, held_labels = np.load("digits.npz").values()
model = train_digits(images, labels, np.random.default_rng(0))
print(np.mean(model(Tensor(held_images)).data.argmax(1) == held_labels))
"""

each_design = pytest.mark.parametrize("stages", LIBRARIES.values(), ids=LIBRARIES)


def answered(stages):
    """The notebook as it is handed out, with these stages filled in."""
    notebook = read("lessons", LESSON)
    for name, text in stages.items():
        cell(notebook, name).source = f"%%piece {name}\n{dedent(text)}"
    return notebook


def losses(stages, folder, status):
    """What `course check` says of each stage that loses points."""
    done = course("check", write(answered(stages), folder / "work.ipynb"), "--json", status=status)
    exercises = json.loads(done.stdout)["exercises"]
    assert [each["id"] for each in exercises] == [piece.id for piece in PIECES]
    return {each["id"]: each["message"] for each in exercises if each["score"] < each["max_score"]}


def blames(message, stage):
    return f"exercise `{stage}`" in message


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    with live.only([]):
        yield tmp_path / "here"


def install(stages):
    for name, text in stages.items():
        live.install_source(catalog.piece(name), dedent(text))


@pytest.mark.slow
@each_design
def test_any_design_gets_full_marks(stages, tmp_path):
    assert losses(stages, tmp_path, status=0) == {}


@pytest.mark.slow
def test_a_wrong_stage_is_named_by_those_that_it_breaks_and_costs_no_others(tmp_path):
    wrong = TAPE["scratch-elementwise"].replace("g / x.data", "g * x.data")
    lost = losses(TAPE | {"scratch-elementwise": wrong}, tmp_path, status=1)
    assert list(lost) == ["scratch-elementwise", "scratch-loss", "scratch-training"]
    assert [blames(text, "scratch-elementwise") for text in lost.values()] == [False, True, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("missing", "blocked"),
    [
        ("tensor", ["elementwise", "shapes", "layers", "loss", "adam", "training"]),
        ("shapes", ["layers", "training"]),
        ("loader", ["training"]),
    ],
)
def test_a_missing_stage_is_named_as_the_blocker(missing, blocked, tmp_path):
    missing = f"scratch-{missing}"
    lost = losses({name: CLOSURES[name] for name in CLOSURES.keys() - {missing}}, tmp_path, 1)
    assert "no answer yet" in lost.pop(missing)
    assert list(lost) == [f"scratch-{name}" for name in blocked]
    assert all(blames(text, missing) for text in lost.values())


@pytest.mark.slow
def test_the_notebook_runs_on_one_tape_and_again_on_the_saved_stages(folder):
    """A cell that mixed names from two runs of the first stage would record on two tapes."""
    notebook = answered(TAPE)
    notebook.cells += [each | {"id": f"again-{each.id}"} for each in notebook.cells]
    NotebookClient(nbformat.from_dict(notebook), timeout=300).execute(cwd=folder)
    assert [path.name for path in folder.iterdir()] == ["my_autograd.py"]


@each_design
def test_the_file_trains_with_numpy_alone(stages, folder):
    install(stages)
    own_file.keep()
    training, held_out = split_digits()
    np.savez(folder / "digits.npz", *training, *held_out)
    assert float(python("-c", WITH_NUMPY_ALONE, cwd=folder).stdout) > 0.95


def test_no_file_is_replaced_and_none_is_written_twice(folder, capsys):
    (folder / "my_autograd.py").write_text("# Mine", encoding="utf-8")
    install(TAPE)
    own_file.keep()
    own_file.keep()
    assert sorted(path.name for path in folder.iterdir()) == ["my_autograd.py", "my_autograd_2.py"]
    assert (folder / "my_autograd.py").read_text(encoding="utf-8") == "# Mine"
    assert capsys.readouterr().out.count("import my_autograd_2") == 2


@pytest.mark.parametrize(
    ("stages", "grading"),
    [
        ({}, ""),
        ({"scratch-tensor": TAPE["scratch-tensor"]}, ""),
        ({piece.id: reference_answer(piece) for piece in PIECES}, ""),
        (TAPE, "autograde"),
    ],
    ids=["nothing", "unfinished", "the solution notebook", "grading"],
)
def test_only_a_students_whole_library_is_written(stages, grading, folder, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", grading)
    install(stages)
    own_file.keep()
    assert list(folder.iterdir()) == []
