"""Which of the files that a student handed in is the lesson's notebook.

`course collect` and `course grade` both ask here.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from course.classroom import notes
from course.classroom.notes import Note
from course.errors import CourseError
from course.intake import files
from course.intake.deliveries import Upload
from course.intake.limits import NOTEBOOKS_FROM_ONE_STUDENT
from course.notebooks import submission
from course.notebooks.submission import Submission

# What Canvas or a browser adds to a name that is taken: -1 or (1).
_COPY_MARK = re.compile(r"(?:-|[ _+]?\()(\d{1,3})\)?$")


class OtherLesson(CourseError):
    def __init__(self, name: str, lesson: str) -> None:
        super().__init__(f"{name} is a notebook of {lesson}.")
        self.lesson = lesson


@dataclass(frozen=True, eq=False)
class Candidate:
    upload: Upload
    work: Submission | None = None
    problem: str = ""
    """Why there is no work in it."""

    @property
    def answers(self) -> int:
        return len(self.work.attempted) if self.work else 0

    @property
    def texts(self) -> list[str]:
        return [cell.source for cell in self.work.cells] if self.work else [self.problem]


@dataclass(frozen=True)
class Choice:
    best: Candidate
    among: int
    rivals: list[Candidate]
    """Those that the student may have meant instead."""
    is_toss_up: bool
    """Nothing at all speaks for the best against one of its rivals."""

    def noted(self, kind: type[notes.Chosen]) -> list[Note]:
        found: list[Note] = [kind(self.among, self.best.upload.original)] * (self.among > 1)
        rivals = listed(each.upload for each in self.rivals)
        return [*found, notes.Rival(rivals)] if self.rivals else found


def choose(uploads: list[Upload], lesson: str) -> Choice:
    """The latest notebook that has answers. A CourseError says why there is none to choose."""
    found = list(_candidates(uploads))
    if not found:
        raise CourseError(f"there is no notebook, only {listed(uploads)}.")
    running = _of_lesson(found, lesson)
    # A fresh copy of the lesson often lies beside the one that was worked on.
    if any(each.answers for each in running):
        running = [each for each in running if each.answers or not each.work]

    def merit(each: Candidate) -> tuple[int, bool]:
        return each.answers, each.upload.stem == lesson

    latest = _latest(running)
    best = max(latest, key=merit)
    peers = [each for each in latest if each.texts != best.texts]
    fuller = [each for each in running if each.answers > best.answers and best.work]
    return Choice(best, len(found), peers + fuller, merit(best) in map(merit, peers))


def listed(uploads: Iterable[Upload]) -> str:
    names = [f'"{each.file.name}"' for each in uploads]
    return " or ".join(names[:5]) + f" or {len(names) - 5} more" * (len(names) > 5) or "nothing"


def _candidates(uploads: list[Upload]) -> Iterator[Candidate]:
    loose = [each for each in uploads if not each.is_zip]
    for archive in [each for each in uploads if each.is_zip][:NOTEBOOKS_FROM_ONE_STUDENT]:
        try:
            for file in files.inside(archive.file):
                name = archive.original + file.name.removeprefix(archive.file.name)
                loose.append(replace(archive, file=file, original=name))
        except CourseError as error:
            yield Candidate(archive, problem=str(error))
    possible = [each for each in loose if ".ipynb" in each.name.lower() and not each.is_zip]
    if len(possible) > NOTEBOOKS_FROM_ONE_STUDENT:
        raise CourseError(f"there are over {NOTEBOOKS_FROM_ONE_STUDENT} notebooks.")
    for upload in possible:
        try:
            yield Candidate(upload, submission.decode(upload.file.read(), upload.original))
        except CourseError as error:
            if upload.is_notebook:  # Otherwise it is a printout, such as work.ipynb.pdf.
                yield Candidate(upload, problem=str(error))


def _of_lesson(found: list[Candidate], lesson: str) -> list[Candidate]:
    """A damaged one stays in the running: an older one must not be graded in its place."""
    ours = [each for each in found if each.work and each.work.is_of(lesson)]
    names = {_base(each.upload)[0] for each in ours}
    is_begun = any(each.answers for each in ours)
    unread = [each for each in found if not each.work]
    likely = [
        each
        for each in unread
        if _base(each.upload)[0] in names
        or (lesson in each.upload.stem and each.upload.is_notebook)
        or (each.upload.is_zip and not is_begun)
    ]
    if running := ours + likely or unread:
        return running
    raise next(OtherLesson(each.upload.original, each.work.lesson) for each in found if each.work)


def _latest(running: list[Candidate]) -> list[Candidate]:
    """By the LMS's order of uploads, and then by the copy marks of one name."""
    if all(each.upload.number for each in running):
        last = max(each.upload.number or 0 for each in running)
        running = [each for each in running if each.upload.number == last]
    if len({_base(each.upload)[0] for each in running}) == 1:
        marks = max(_base(each.upload)[1] for each in running)
        running = [each for each in running if _base(each.upload)[1] == marks]
    return running


def _base(upload: Upload) -> tuple[str, list[int]]:
    """The name without its copy marks, and their numbers."""
    stem, copies = upload.stem.lower(), []
    while mark := _COPY_MARK.search(stem):
        stem = stem[: mark.start()]
        copies.append(int(mark[1]))
    return stem, copies[::-1]
