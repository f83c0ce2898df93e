"""Runs solved lessons in a real kernel: their time and peak memory (Linux), or their milestones.

python benchmarks/lessons.py [LESSON ...] [--seeds N]
"""

import argparse
import os
import re
import time
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from course import materials
from course.environment import activate
from course.notebooks import cells
from graders import catalog

PEAK_MEGABYTES = "import resource; resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024"


def solved(lesson: str) -> nbformat.NotebookNode:
    return nbformat.read(materials.notebook("solutions", lesson), as_version=4)


def execute(notebook: nbformat.NotebookNode) -> float:
    client = NotebookClient(notebook, extra_arguments=["--log-level=ERROR"])
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        client.execute(cwd=folder, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    return time.perf_counter() - started


def time_and_memory(lesson: str) -> None:
    notebook = solved(lesson)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK_MEGABYTES))
    seconds = execute(notebook)
    print(f"{lesson:<16}{seconds:5.1f} s {notebook.cells[-1].outputs[0].data['text/plain']:>5} MB")


def milestone(lesson: str, seed: int) -> None:
    """The answers are installed, but not checked. The notebook itself asserts its milestone."""
    notebook = solved(lesson)
    checks = {cells.check_id(piece.id) for piece in catalog.lesson_pieces(lesson)}
    notebook.cells = [
        cell
        for cell in notebook.cells
        if cell.metadata.get("nbgrader", {}).get("grade_id") not in checks
    ]
    seeded = [cell for cell in notebook.cells if re.search(r"(?m)^SEED = 0$", cell.source)]
    if not seeded:
        return
    seeded[0].source = seeded[0].source.replace("SEED = 0", f"SEED = {seed}")
    seconds = execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    (line,) = re.findall(r"(?m)^Held-out.*", "".join(each.get("text", "") for each in outputs))
    print(f"{lesson:<16}seed {seed} {seconds:5.1f} s  {line}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", default=catalog.LESSONS, metavar="LESSON")
    parser.add_argument("--seeds", type=int, default=0, help="for the lessons that have a SEED")
    options = parser.parse_args()
    activate()
    for lesson in options.lessons:
        if not options.seeds:
            time_and_memory(lesson)
        for seed in range(options.seeds):
            milestone(lesson, seed)


if __name__ == "__main__":
    main()
