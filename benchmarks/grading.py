"""`course grade` against plain `nbgrader autograde` and `generate_feedback`, on the same class.

python benchmarks/grading.py                             30 students, both ways
python benchmarks/grading.py --students 300 --no-peer    the time for each, and the memory
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import nbformat
import psutil
from nbgrader.api import Gradebook

from course import materials, sample_class
from course.classroom import creating
from course.running import sandbox
from course.sample_class import LESSON

SLIPS = [slip for student in sample_class.STUDENTS for slip in student.slips]


def hand_in(root: Path, count: int) -> None:
    """No two students share the text of any answer, and each makes up to three slips."""
    solved = nbformat.read(materials.notebook("solutions", LESSON), as_version=4)
    references = {cell.id: cell.source for cell in solved.cells}
    notebook = nbformat.read(materials.notebook("lessons", LESSON), as_version=4)
    chance = random.Random(0)
    for number in range(1, count + 1):
        slips = tuple(chance.sample(SLIPS, chance.randint(0, 3)))
        student = sample_class.Student(f"student{number:03}", slips)
        for cell in notebook.cells:
            if cell.source.startswith("%%piece"):
                answer = sample_class.answer(student, cell.id, references[cell.id])
                cell.source = f"{answer}\n\nAUTHOR = {student.id!r}"
            elif cell.metadata.get("nbgrader", {}).get("solution"):
                cell.source = f"The written answer of {student.id}."
        folder = root / "submitted" / student.id / LESSON
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{LESSON}.ipynb")


def measure(root: Path, *commands: list[str]) -> tuple[float, float]:
    """Seconds, and the most megabytes that all of the processes held together."""
    started, peak = time.perf_counter(), 0
    for command in commands:
        with TemporaryFile() as log:
            process = psutil.Popen(
                [sys.executable, "-m", *command], cwd=root, stdout=log, stderr=log
            )
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                    process.wait(0.25)
            if process.returncode:
                log.seek(0)
                sys.exit(log.read().decode(errors="replace"))
    return time.perf_counter() - started, peak / 2**20


def scores(root: Path) -> dict[tuple[str, str], float | None]:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (notebook.student.id, grade.name): grade.auto_score
            for notebook in gradebook.notebook_submissions(LESSON, LESSON)
            for grade in notebook.grades
        }


def timed(name: str, root: Path, count: int, *commands: list[str]) -> float:
    seconds, megabytes = measure(root, *commands)
    graded = {student for student, _ in scores(root)}
    if not len(graded) == len(list(root.glob("feedback/*/*/*.html"))) == count:
        sys.exit(f"{name} left some students without a grade or feedback.")
    print(
        f"{name:<14}{seconds:7.1f} s {seconds / count:6.2f} s each {megabytes:6.0f} MB", flush=True
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--jobs", help="for `course grade`; by default, one a core")
    parser.add_argument("--no-peer", action="store_true", help="leave plain nbgrader out")
    options = parser.parse_args()
    if problem := sandbox.problem():
        sys.exit(f"This is measured with the sandbox on, but {problem}.")
    with TemporaryDirectory() as scratch:
        ours, plain, count = Path(scratch, "ours"), Path(scratch, "plain"), options.students
        creating.init(ours)
        hand_in(ours, count)
        shutil.copytree(ours, plain)
        print(f"{count} submissions of {LESSON}, {psutil.cpu_count()} cores")
        jobs = ["--jobs", options.jobs] if options.jobs else []
        seconds = timed("course grade", ours, count, ["course", "grade", LESSON, *jobs])
        if options.no_peer:
            return
        steps = [["nbgrader", step, LESSON] for step in ("autograde", "generate_feedback")]
        ratio = timed("nbgrader", plain, count, *steps) / seconds
        if different := scores(ours).items() ^ scores(plain).items():
            sys.exit(f"The scores differ: {sorted(different, key=str)}")
        print(f"{ratio:.1f} times as fast, with the same scores")


if __name__ == "__main__":
    main()
