"""Work carries forward through `my_library/`, and a bad file never stops a lesson."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import autograd_lib as torch
from graders import catalog, editions, live, workspace
from graders.errors import CourseError, Unanswered
from graders.session import Session
from graders.source import reference_answer
from tests.graders.samples import DOUBLED, MUL, RIGHT, slope_of_three_times


def attempt(source, session=None):
    session = session or Session()
    session.answer(MUL, source)
    return session.check(MUL)


def new_kernel(lesson):
    live.install_only([])
    session = Session()
    return session, session.start(editions.latest(lesson))


def test_a_passing_piece_runs_in_the_next_lesson_and_after_a_restart():
    assert attempt(RIGHT).passed
    for lesson in ("03_nn", "02_autograd"):
        session, problems = new_kernel(lesson)
        assert problems == []
        assert live.installed(MUL.id).source.strip() == RIGHT.strip()
        assert MUL.id in session.passing


def test_a_saved_piece_earns_no_marks_until_its_cell_runs():
    attempt(RIGHT)
    session, _ = new_kernel("02_autograd")
    result = session.check(MUL)
    assert result.score == 0 and "saved earlier" in result.diagnosis.text
    assert attempt(RIGHT, session).passed


@pytest.fixture
def save_notebook(tmp_path, monkeypatch):
    """Saves the open notebook, with these answers to `autograd-mul`."""
    path, times = tmp_path / "open.ipynb", iter(range(1, 99))
    monkeypatch.setenv("JPY_SESSION_NAME", str(path))

    def save(*answers, piece=MUL):
        cells = [{"cell_type": "code", "source": f"%%piece {piece.id}\n{each}"} for each in answers]
        path.write_text(json.dumps({"cells": cells}), encoding="utf-8")
        os.utime(path, (0, next(times)))

    return save


@pytest.mark.parametrize("now", [[DOUBLED], ["raise NotImplementedError()"], []])
def test_a_cell_that_was_edited_reset_or_deleted_since_it_ran_shows_no_marks(save_notebook, now):
    session = Session()
    save_notebook(RIGHT)
    assert attempt(RIGHT, session).passed
    save_notebook(*now)
    result = session.check(MUL)
    assert result.score == 0 and "has changed since" in result.diagnosis.text


def test_a_cell_that_is_newer_than_the_file_or_the_same_is_checked(save_notebook):
    session = Session()
    assert attempt(RIGHT, session).passed  # There is no file yet.
    save_notebook(DOUBLED)
    result = attempt(RIGHT, session)
    assert result.passed and "as you last ran it" in result.notes[-1]
    save_notebook(f"{RIGHT}\n  \n")
    assert session.check(MUL).passed


def test_of_two_cells_for_one_exercise_only_the_last_shows_marks(save_notebook):
    save_notebook(RIGHT, DOUBLED)
    assert "takes the last" in attempt(RIGHT).diagnosis.text
    save_notebook(DOUBLED, RIGHT)
    assert attempt(RIGHT).passed


def test_a_stage_is_not_checked_on_an_earlier_one_that_has_changed(save_notebook):
    session, stage = Session(), replace(catalog.piece("autograd-order"), builds_on=[MUL.id])
    session.answer(MUL, RIGHT)
    save_notebook(DOUBLED)
    session.sources[stage.id] = reference_answer(stage)
    assert f"`%%piece {MUL.id}` has changed" in session.check(stage).diagnosis.text


def test_an_earlier_lesson_does_not_load_it():
    attempt(RIGHT)
    new_kernel("01_tensors")
    assert live.installed(MUL.id) is None


def test_a_lessons_own_pieces_start_unanswered():
    new_kernel("02_autograd")
    with pytest.raises(Unanswered, match="autograd-"):
        slope_of_three_times()


def test_a_failing_attempt_never_replaces_a_passing_one():
    attempt(RIGHT)
    assert not attempt(DOUBLED).passed
    assert workspace.load(MUL.id).strip() == RIGHT.strip()


@pytest.mark.parametrize("how", ["grading", "ignored"])
def test_grading_and_solution_notebooks_leave_the_workspace_alone(how, monkeypatch):
    workspace.save(MUL.id, DOUBLED)
    before = {path: path.read_bytes() for path in workspace.library().iterdir()}
    if how == "grading":
        monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    session = Session(workspace_ignored=how == "ignored")
    assert session.start(editions.latest("03_nn")) == []
    assert live.installed(MUL.id) is None
    assert attempt(RIGHT, session).passed
    assert {path: path.read_bytes() for path in workspace.library().iterdir()} == before


@pytest.mark.parametrize(
    "content",
    [DOUBLED.encode(), RIGHT.encode()[:70], b"\xff\xfe\x00", b"\x00" * 50, b"", b"exit()"],
    ids=["wrong", "cut short", "not text", "zeros", "empty", "exits"],
)
def test_a_bad_file_is_named_and_kept_aside(content):
    workspace.library().mkdir(parents=True)
    workspace.piece_path(MUL.id).write_bytes(content)
    _, problems = new_kernel("03_nn")
    assert len(problems) == 1 and "autograd-mul.py" in problems[0]
    assert [path.read_bytes() for path in (workspace.library() / "set_aside").iterdir()] == [
        content
    ]
    assert slope_of_three_times() == 3


def test_a_file_saved_again_by_a_windows_editor_still_loads():
    path = workspace.save(MUL.id, RIGHT)
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    session, problems = new_kernel("03_nn")
    assert problems == [] and MUL.id in session.passing


def test_a_file_of_a_newer_format_is_left_where_it_is():
    path = workspace.save(MUL.id, RIGHT)
    newer = path.read_text(encoding="utf-8").replace("format 1", "format 2")
    path.write_text(newer, encoding="utf-8")
    _, problems = new_kernel("03_nn")
    assert "newer version" in problems[0]
    assert path.read_text(encoding="utf-8") == newer


def test_a_workspace_that_cannot_be_written_costs_no_points():
    workspace.root().write_text("a file is in the way", encoding="utf-8")
    result = attempt(RIGHT)
    assert result.passed and "could not be saved" in result.notes[-1]


def test_two_writers_never_leave_half_a_file():
    versions = [f"# {letter * 50_000}\n" for letter in "ab"]

    def save_and_read(number):
        workspace.save(MUL.id, versions[number % 2])
        return workspace.load(MUL.id)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_read, range(40))) <= set(versions)
    assert [path.name for path in workspace.library().iterdir()] == ["autograd-mul.py"]


def test_the_reference_can_stand_in_for_no_points_until_switched_back():
    session = Session()
    session.answer(MUL, DOUBLED)
    assert "earns no points" in session.use_reference(MUL)
    assert slope_of_three_times() == 3
    assert "reference runs" in session.answer(MUL, DOUBLED)[0]
    assert slope_of_three_times() == 3
    result = session.check(MUL)
    assert (result.score, result.cause) == (0, "reference")
    assert workspace.load(MUL.id) is None
    session.use_mine(MUL)
    assert slope_of_three_times() == 6


def test_a_switch_outlasts_the_kernel_and_keeps_the_saved_piece():
    attempt(RIGHT)
    Session().use_reference(MUL)
    for lesson in ("02_autograd", "03_nn"):
        session, _ = new_kernel(lesson)
        assert live.installed(MUL.id) is None
    session.use_mine(MUL)
    assert live.installed(MUL.id).source.strip() == RIGHT.strip()
    new_kernel("03_nn")
    assert live.installed(MUL.id) is not None


def test_an_open_lesson_follows_a_switch_on_the_start_page():
    lesson, _ = new_kernel("03_nn")
    with live.only([]):
        attempt(RIGHT)
        Session().use_reference(MUL)
    assert lesson.follow_switches() == [MUL] and lesson.follow_switches() == []
    with live.only([]):
        said = Session().use_mine(MUL)
    assert "the answer that you saved" in said and "its cell in 02_autograd" in said
    assert live.installed(MUL.id) is None
    assert lesson.follow_switches() == [MUL]
    assert live.installed(MUL.id).source.strip() == RIGHT.strip()


def test_a_switch_back_to_a_broken_cell_does_not_stop_the_next_cell():
    lesson, _ = new_kernel("02_autograd")
    lesson.use_reference(MUL)
    lesson.answer(MUL, "def (")
    workspace.choose_reference(MUL.id, False)
    assert lesson.follow_switches() == [MUL]
    assert lesson.check(MUL).cause == "syntax"


@pytest.mark.parametrize(
    ("saved", "said"), [(None, "no saved answer"), (DOUBLED, "no longer pass")]
)
def test_use_mine_says_when_there_is_nothing_to_go_back_to(saved, said):
    if saved:
        workspace.save(MUL.id, saved)
    assert said in Session().use_mine(MUL)


def test_use_mine_after_a_reset_runs_the_saved_piece_and_points_to_the_cell():
    attempt(RIGHT)
    Session().use_reference(MUL)
    session, _ = new_kernel("02_autograd")
    assert "Marks are for its cell in 02_autograd" in session.use_mine(MUL)
    assert live.installed(MUL.id).source and session.check(MUL).score == 0


def with_helper(piece_id, name="_helper"):
    """The right answer, which fails unless it finds its own helper."""
    piece = catalog.piece(piece_id)
    call = f"assert self.{name}() == {piece_id!r}"
    source = reference_answer(piece).replace("### BEGIN SOLUTION", call)
    return piece, f"{source}\n\n    def {name}(self):\n        return {piece_id!r}\n"


def step_adam():
    weight = torch.ones(2, requires_grad=True)
    weight.grad, optimizer = torch.ones(2), torch.optim.AdamW([weight])
    optimizer.step()
    optimizer.zero_grad()


@pytest.mark.parametrize("name", ["_helper", "__helper"])
@pytest.mark.parametrize("ids", [("optim-adam", "optim-adamw"), ("optim-adamw", "optim-adam")])
def test_two_helpers_of_one_name_are_named_and_work_once_renamed(ids, name):
    session, (first, second) = Session(), (with_helper(each, name) for each in ids)
    assert session.answer(*first) == [] and session.check(first[0]).passed
    (note,) = session.answer(*second)
    assert ids[0] in note and name in note
    result = session.check(second[0])
    assert result.passed and result.notes == [note]  # Grading tries each on its own.
    assert workspace.load(ids[1]) is None
    assert session.answer(*with_helper(ids[1], "_other")) == []
    assert session.check(second[0]).passed and workspace.load(ids[1])
    step_adam()


def test_a_helper_also_clashes_with_one_of_a_parent_class():
    session = Session()
    session.answer(*with_helper("optim-zero-grad"))
    assert "optim-zero-grad" in session.answer(*with_helper("optim-adam"))[0]


def test_of_two_saved_pieces_that_clash_the_second_is_named_and_left_out():
    for piece, source in map(with_helper, ("optim-adam", "optim-adamw")):
        workspace.save(piece.id, source)
    _, (problem,) = new_kernel("05_data")
    assert "optim-adamw.py` defines `_helper`" in problem and workspace.load("optim-adamw")
    step_adam()


@pytest.mark.parametrize(
    ("name", "lesson", "meant"),
    [
        ("squeeze", None, "tensors-squeeze"),
        ("autograd-mul", "01_tensors", "autograd-mul"),
        ("sum", "02_autograd", "autograd-sum"),
        ("sum", "06_cuda", "cuda-sum"),
    ],
)
def test_an_exercise_is_found_by_its_name_on_the_map(name, lesson, meant):
    assert catalog.named(name, lesson).id == meant


@pytest.mark.parametrize(
    ("name", "offered"),
    [("sum", "autograd-sum or .*cuda-sum"), ("tensor-squeeze", "tensors-squeeze")],
)
def test_a_name_that_is_not_clear_gets_the_ids_that_it_may_mean(name, offered):
    with pytest.raises(CourseError, match=f"Did you mean {offered}"):
        catalog.named(name)


@pytest.mark.parametrize(("source", "score"), [(RIGHT, MUL.points), ("", 0)])
def test_grading_scores_the_answer_cell_whatever_the_switch(source, score, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    session = Session()
    session.use_reference(MUL)
    assert attempt(source, session).score == score
    assert not workspace.root().exists()


@pytest.mark.parametrize(
    ("line", "package"),
    [
        ("import yaml", "yaml"),
        ("def later():\n    from my_helpers.maths import times", "my_helpers"),
        ("try:\n    import yaml\nexcept ImportError:\n    pass", None),
        ("import functools, numpy.linalg, matplotlib", None),
    ],
)
def test_a_check_names_a_package_that_grading_may_not_have(line, package):
    result = attempt(f"{line}\n{RIGHT}")
    assert result.passed == (package is None)
    assert package is None or f"imports `{package}`" in result.diagnosis.text


def test_a_piece_that_was_saved_with_such_a_package_still_runs():
    workspace.save(MUL.id, f"import yaml\n{RIGHT}")
    assert new_kernel("03_nn")[1] == []
    assert "yaml" in live.installed(MUL.id).source
