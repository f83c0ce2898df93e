"""The page that a student comes back to: the lessons, their progress, and a guide."""

import re
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from course import materials
from course.notebooks import cells
from graders import catalog
from graders.workspace import write_atomically

NAME = "00_start_here.ipynb"

_LIST = re.compile(r"(?:\n- \[.*\]\(.*\.ipynb\))+")

_WELCOME = """\
# Build your own autograd library

You write a library like PyTorch, one piece at a time. Take the lessons in order. Each takes four to
six hours, and runs on the code that you wrote in the ones before it.

{lessons}

Run the next cell (Shift+Enter) to see which pieces are yours so far."""

_PROJECTS = "The projects are optional, and come after the lessons. Each says first what it needs."

_SUBMITTING = "## How to submit"
_GUIDE = f"""\
## An exercise

1. Run the lesson's first two code cells. After a restart, these two are enough to go on from any
   section or exercise: every piece that passed is loaded again.
2. Write your answer in the cell that starts with `%%piece`, with its helper functions, and run it.
   `torch`, `nn`, `F`, `optim`, `np` and `math` need no import there.
3. Run the check under it. It tries that cell as you last ran it. If it fails, it shows the first
   failing case and the likely cause. If it passes, your piece is saved in `my_library/`.

{_SUBMITTING}

1. Answer the written question, and save with Ctrl+S.
2. In a new cell of the lesson, run `import graders; graders.scores()`. It shows every score of the
   saved file, as grading would give it. No other cell needs to have run. If it asks for the file's
   name, give it: `graders.scores("01_tensors.ipynb")`.
3. Hand in the notebook file, such as `01_tensors.ipynb`. Your instructor says where:
   - **On a course website**, upload the file. To download it, right-click its name.
   - **On a class server**, open **Nbgrader > Assignment List**, and work in the copy that you fetch
     there. Then press **Submit**.

Grading runs the checks that you see, and some hidden cases on the same rules.

## When you are stuck

| You want to | Do this |
|---|---|
| get a hint | run `graders.hint("tensors-stack")` in a new cell |
{{going_on}}
| start an exercise again | run `%course reset tensors-stack` |
| start a lesson again | run `%course reset 01_tensors` |
| take an updated lesson, with your answers | run `%course update` |
| see every score of a lesson | run `%course check 01_tensors` |
| find out what is wrong with your installation | run `%course doctor` |

Run a `%course` line in a new cell of this page, after the cell above. In a terminal, leave out the
`%`. Save a lesson and close its tab before you reset or update it. Your old notebook is kept in the
folder `earlier`.

## Keep your work, or go on elsewhere

`%course backup` puts all that you have saved into one zip file. To download it, right-click its
name. On another computer, upload it and run `%course restore` with its name. That overwrites no
work. If the course runs in your browser alone, **clearing the browser's data deletes your work**,
so download a backup often.

## See what your library does

After `from autograd_lib import viz`, `viz.graph(loss)` draws a tensor's graph, and
`viz.backward_steps(loss)` draws its backward pass, node by node.

## Take your library with you

`%course package my-autograd.zip` writes a package with your own lines in it. Its README says how
to install it."""

_WITH_THE_REFERENCE = """\
| go on without an exercise, for no points | run `graders.use_reference("tensors-stack")` |
| go back to your own code | run `graders.use_mine("tensors-stack")` |"""
# A handout has no reference for its newest lesson.
_WITHOUT_THE_REFERENCE = """\
| go on without an exercise | skip it. A later check that needs it says so. In grading, that \
later exercise loses nothing |"""


def text() -> str:
    first, *others = materials.names()
    page = [
        v4.new_markdown_cell(_with_links(_WELCOME.format(lessons=_link(first)), others)),
        v4.new_code_cell("import graders\n\ngraders.progress()"),
        v4.new_markdown_cell(_guide()),
    ]
    return nbformat.writes(v4.new_notebook(cells=page, metadata={"kernelspec": cells.KERNELSPEC}))


def add_lessons(page: Path, lessons: list[str]) -> None:
    """Add new lessons to the page's list, and keep all that the student has written on it."""
    # A page that is damaged, or has lost its list, is left as it is.
    with suppress(StopIteration, ValueError, AttributeError, TypeError, OSError):
        notebook = v4.reads(page.read_text(encoding="utf-8"))
        cell = next(each for each in notebook.cells if _LIST.search(each.source))
        if new := [
            lesson
            for lesson in lessons
            if f"({materials.place(lesson).as_posix()})" not in cell.source
        ]:
            cell.source = _with_links(cell.source, new)
            write_atomically(page, v4.writes(notebook))


def with_todays_guide(page: Path) -> NotebookNode | None:
    """The student's page with its guide renewed. None if it has today's, or has lost it."""
    with suppress(StopIteration, ValueError, AttributeError, TypeError, OSError):
        notebook = v4.reads(page.read_text(encoding="utf-8"))
        cell = next(each for each in notebook.cells if _SUBMITTING in each.source)
        if _guide() not in cell.source:
            cell.source = _guide()
            return notebook
    return None


def _guide() -> str:
    is_whole = catalog.hidden_installed()
    return _GUIDE.format(going_on=_WITH_THE_REFERENCE if is_whole else _WITHOUT_THE_REFERENCE)


def _with_links(source: str, lessons: list[str]) -> str:
    """The first list has the lessons. The projects have their own, which the first one begins."""
    for lesson in lessons:
        lists = list(_LIST.finditer(source))
        end, before = lists[0].end(), "\n"
        if materials.is_project(lesson):
            if of_projects := [each for each in lists if "](projects/" in each[0]]:
                end = of_projects[0].end()
            else:
                before = f"\n\n{_PROJECTS}\n\n"
        source = source[:end] + before + _link(lesson) + source[end:]
    return source


def _link(lesson: str) -> str:
    path = materials.notebook("lessons", lesson)
    title = nbformat.read(path, as_version=4).cells[0].source.partition("\n")[0].lstrip("# ")
    return f"- [{title}]({materials.place(lesson).as_posix()})"
