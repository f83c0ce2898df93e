"""What one handout covers: which notebooks it has, and whose answers it must keep back."""

from collections.abc import Sequence
from dataclasses import dataclass

from course import assignments, materials
from course.classroom import applied, class_file
from course.classroom.folder import Folder
from graders import Piece, catalog, editions
from graders.editions import Edition


@dataclass(frozen=True)
class Scope:
    course: Folder | None
    open: list[str]
    notebooks: dict[str, Edition]
    """Those that were named, and all before the last of them."""
    secret: list[Piece]
    """The course's pieces that an open or a later notebook grades."""

    @property
    def lessons(self) -> tuple[str, ...]:
        """The course's lessons whose checks it has."""
        return catalog.lessons_up_to(self.notebooks[self.open[-1]].lesson)

    @property
    def unasked(self) -> list[str]:
        asked = {name for each in self.notebooks.values() for name in each.graded_ids}
        pieces = (piece for lesson in self.lessons for piece in catalog.lesson_pieces(lesson))
        return [piece.id for piece in pieces if piece.id not in asked]


def of(names: Sequence[str], course: Folder | None = None) -> Scope:
    """The lessons that are named are open, and so are those that the class file keeps open."""
    kept_open = []
    if course:
        applied.require(course)
        kept_open = class_file.read(course.root).open
    every = {n: it for n in assignments.names(course) if (it := assignments.edition(course, n))}
    whole = {name: it.lesson if name.startswith(it.lesson) else name for name, it in every.items()}
    for name in kept_open:
        class_file.FILE.require_known(name, {*every, *whole.values()}, "lesson", " in open")
    known = list(dict.fromkeys(each for pair in whole.items() for each in pair[::-1]))
    named = {materials.lesson_named(name, known) for name in names}
    count = max(at for at, name in enumerate(every, start=1) if {name, whole[name]} & named)
    notebooks = dict(list(every.items())[:count])
    opened = [name for name in notebooks if {name, whole[name]} & {*named, *kept_open}]
    blank = [every[name] for name in every if name in opened or name not in notebooks]
    # A lesson that the class does without is still no answer to give away early.
    later = catalog.LESSONS[catalog.LESSONS.index(every[opened[-1]].lesson) + 1 :]
    blank += [editions.latest(lesson) for lesson in later if lesson not in whole.values()]
    ids = (name for each in blank for name in each.graded_ids if catalog.lesson_of(name))
    return Scope(course, opened, notebooks, list(map(catalog.piece, ids)))
