"""The late policy for plain `nbgrader autograde`. Each `nbgrader_config.py` names this class."""

from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin

from course.classroom.folder import Folder
from course.classroom.notes import Effect
from course.marks import lateness

__all__ = ["LatePolicy"]


class LatePolicy(LateSubmissionPlugin):
    """Applies `late.toml`. Where that sets no percentage, nbgrader's `penalty_method` holds."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # nbgrader makes a plug-in for each notebook, and then asks the gradebook whether that one
        # is late. So this is the moment at which the dates must get there.
        student, lesson = self.parent.student_id, self.parent.assignment_id
        folder = Folder(Path(CourseDirectory(config=self.config).root), self.config)
        with folder.gradebook() as gradebook:
            found = lateness.store(folder, gradebook, lesson, student)
        self._late = found.get((student, lesson), lateness.Lateness())
        if self._late.note and self._late.note.effect is not Effect.SETTLED:
            self.log.warning("%s, %s: %s", student, lesson, self._late.note)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if not self._late.days:  # nbgrader misreads some zones, and knows nothing of [handed_in].
            return None
        if self._late.percent_per_day is None:
            return super().late_submission_penalty(student_id, score, total_seconds_late)
        return lateness.penalty(score, self._late.days, self._late.percent_per_day) or None
