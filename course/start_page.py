"""The page that a student comes back to: the lessons, their progress, and how to hand work in."""

import re
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import v4

from course import materials
from course.notebooks import cells
from graders import catalog
from graders.workspace import write_atomically

NAME = "00_start_here.ipynb"

_LIST = re.compile(r"(?:\n- \[.*\]\(.*\.ipynb\))+")

_WELCOME = """\
# Build your own autograd library

You write a library like PyTorch, one piece at a time. Take the lessons in order. Each takes two to
three hours, and runs on the code that you wrote in the ones before it.

{lessons}

Run the next cell (Shift+Enter) to see which pieces are yours so far."""

_PROJECTS = "The projects are optional. They come after the lessons, in any order."

_HELP = """\
## How to submit

1. In the lesson, choose **Kernel > Restart Kernel and Run All Cells**, and read each check.
2. Answer the written question, and save with Ctrl+S.
3. Hand in the notebook file, such as `01_tensors.ipynb`. Your instructor says where:
   - **On a course website**, upload the file. To download it, right-click its name.
   - **On a class server**, open **Nbgrader > Assignment List**, and work in the copy that you fetch
     there. Then press **Submit**.

Grading runs the checks that you see, and some hidden cases on the same rules.

## When you are stuck

| You want to | Do this |
|---|---|
| get a hint | run `graders.hint("tensors-stack")` in a new cell |
| go on without an exercise, for no points | run `graders.use_reference("tensors-stack")` |
| go back to your own code | run `graders.use_mine("tensors-stack")` |
| start an exercise again | in a terminal: `course reset tensors-stack` |
| start a lesson again | in a terminal: `course reset 01_tensors` |
| take an updated lesson, with your answers | in a terminal: `course update` |
| find out what is wrong with your installation | in a terminal: `course doctor` |

**File > New > Terminal** opens a terminal. Close a lesson's tab before you reset or update it. Your
old notebook is kept in the folder `earlier`."""


def text() -> str:
    first, *others = catalog.LESSONS
    page = [
        v4.new_markdown_cell(_with_links(_WELCOME.format(lessons=_link(first)), others)),
        v4.new_code_cell("import graders\n\ngraders.progress()"),
        v4.new_markdown_cell(_HELP),
    ]
    return nbformat.writes(v4.new_notebook(cells=page, metadata={"kernelspec": cells.KERNELSPEC}))


def add_lessons(page: Path, lessons: list[str]) -> None:
    """Add new lessons to the page's list, and keep all that the student has written on it."""
    # A page that is damaged, or has lost its list, is left as it is.
    with suppress(StopIteration, ValueError, AttributeError, TypeError, OSError):
        notebook = v4.reads(page.read_text(encoding="utf-8"))
        cell = next(each for each in notebook.cells if _LIST.search(each.source))
        if new := [lesson for lesson in lessons if f"{lesson}.ipynb)" not in cell.source]:
            cell.source = _with_links(cell.source, new)
            write_atomically(page, v4.writes(notebook))


def _with_links(source: str, lessons: list[str]) -> str:
    """The first list has the lessons. The projects have their own, which the first one begins."""
    for lesson in lessons:
        lists = list(_LIST.finditer(source))
        end, before = lists[0].end(), "\n"
        if lesson in catalog.PROJECTS:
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
