"""The page that a student comes back to: the lessons, their progress, and how to hand work in."""

import nbformat
from nbformat import v4

from course import cells, materials
from graders import catalog

NAME = "00_start_here.ipynb"

_WELCOME = """\
# Build your own autograd library

You write a library like PyTorch, one piece at a time. Take the lessons in order. Each takes two to
three hours, and runs on the code that you wrote in the ones before it.

{lessons}

Run the next cell (Shift+Enter) to see which pieces are yours so far."""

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
| get a hint | run `graders.hint("autograd-mul")` in a new cell |
| go on without an exercise, for no points | run `graders.use_reference("autograd-mul")` |
| go back to your own code | run `graders.use_mine("autograd-mul")` |
| start an exercise again | in a terminal: `course reset autograd-mul` |
| start a lesson again | in a terminal: `course reset 02_autograd` |
| take an updated lesson, with your answers | in a terminal: `course update` |
| find out what is wrong with your installation | in a terminal: `course doctor` |

**File > New > Terminal** opens a terminal. Close a lesson's tab before you reset or update it. Your
old notebook is kept in the folder `earlier`."""


def text() -> str:
    links = []
    for lesson in catalog.LESSONS:
        path = materials.notebook("lessons", lesson)
        title = nbformat.read(path, as_version=4).cells[0].source.partition("\n")[0].lstrip("# ")
        links.append(f"- [{title}]({path.relative_to(materials.ROOT / 'lessons').as_posix()})")
    page = [
        v4.new_markdown_cell(_WELCOME.format(lessons="\n".join(links))),
        v4.new_code_cell("import graders\n\ngraders.progress()"),
        v4.new_markdown_cell(_HELP),
    ]
    return nbformat.writes(v4.new_notebook(cells=page, metadata={"kernelspec": cells.KERNELSPEC}))
