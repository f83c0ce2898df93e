import nbformat
import pytest

from course.authoring.build import build
from course.errors import CourseError
from graders import catalog
from tests.course.helpers import contents, refusal

LESSON = "02_autograd"
PIECES = [f'# %% piece="{piece.id}"\n\n' for piece in catalog.lesson_pieces(LESSON)]
SOURCE = f"""\
# %% [markdown]
# A title
#
# {{{{source textwrap:dedent}}}}

# %% setup=true

{"".join(PIECES)}# %%
print("twice")

# %%
print("twice")

# %% [markdown] question="autograd-written" points=10
# The model answer.
"""


def source_in(root, text=SOURCE):
    (root / "solutions/src").mkdir(parents=True, exist_ok=True)
    (root / f"solutions/src/{LESSON}.py").write_bytes(text.encode())
    return root


def student_notebook(root):
    return nbformat.read(root / f"lessons/{LESSON}.ipynb", as_version=4)


def test_build_is_reproducible_and_check_writes_nothing(tmp_path):
    root = source_in(tmp_path / "clone")
    assert len(build(root, LESSON, write=False)) == 2
    assert len(contents(root)) == 1
    assert len(build(root, LESSON, write=True)) == 2
    assert len(contents(root)) == 3
    assert build(root, LESSON, write=False) == []
    source_in(root, "\ufeff" + SOURCE.replace("\n", "\r\n"))
    assert build(root, LESSON, write=False) == []

    cells = student_notebook(root).cells
    assert "```python\ndef dedent(" in cells[0].source
    assert cells[-1].source == "YOUR ANSWER HERE"


def test_a_new_cell_leaves_the_other_ids_alone(tmp_path):
    ids = []
    for text in (SOURCE, f"# %% [markdown]\n# A preface\n\n{SOURCE}"):
        build(source_in(tmp_path, text), LESSON, write=True)
        ids.append([cell.id for cell in student_notebook(tmp_path).cells])
    assert ids[1][1:] == ids[0]


MUL = catalog.piece("autograd-mul")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PIECES[0], "", "no cell for autograd-value"),
        (PIECES[0] + PIECES[1], PIECES[1] + PIECES[0], "in the order autograd-value, "),
        (PIECES[0], PIECES[0] * 2, "once each"),
        ("autograd-order", "autograd-odrer", "no piece autograd-odrer"),
        (PIECES[0], PIECES[0] + "x = 1\n\n", "must be empty"),
        ("points=10", "points=15", "105 points"),
        (" points=10", "", "needs both"),
        ("question=", "questoin=", "questoin"),
        ('"autograd-written"', '"autograd-mul"', "must be unique"),
        ("# %% setup=true", "# %%\nimport os", "first code cell"),
        ("# The model answer.", "# ### BEGIN SOLUTION\n# Part of it", "nbgrader's markers"),
        ("textwrap:dedent", f"{MUL.module}:Mul.backward", "solution region"),
        ("textwrap:dedent", f"{MUL.module}:Mul", "solution region"),
        ("textwrap:dedent", "textwrap:nothing", "cannot find the source of textwrap:nothing"),
        ("# {{source", "# See {{source", "line of its own"),
    ],
)
def test_a_faulty_source_is_named_and_nothing_is_written(tmp_path, old, new, message):
    root = source_in(tmp_path / "clone", SOURCE.replace(old, new))
    with pytest.raises(CourseError, match=f"{LESSON}.py: .*{message}"):
        build(root, LESSON, write=True)
    assert len(contents(root)) == 1


def test_a_stub_must_compile(tmp_path, monkeypatch):
    reference = "def f():\n    return [\n    ### BEGIN SOLUTION\n    1\n    ### END SOLUTION\n    ]"
    monkeypatch.setattr("course.authoring.solution.reference_answer", lambda piece: reference)
    with pytest.raises(CourseError, match="stub of autograd-value does not compile"):
        build(source_in(tmp_path), LESSON, write=True)


def test_an_unknown_lesson_is_refused():
    assert "no lesson '[bold]09'" in refusal("build", "[bold]09")
