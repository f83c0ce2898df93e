"""Work carries forward through `my_library/`, and a bad file never stops a lesson."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from graders import editions, live, workspace
from graders.errors import Unanswered
from graders.session import Session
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
        assert session.check(MUL).passed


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
