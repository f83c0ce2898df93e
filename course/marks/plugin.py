"""The late policy for plain `nbgrader autograde`. Each `nbgrader_config.py` names this class."""

from datetime import timedelta
from typing import Any

from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin

from course.marks import lateness

__all__ = ["LatePolicy"]


class LatePolicy(LateSubmissionPlugin):
    """Applies `late.toml`. Where that sets no percentage, nbgrader's `penalty_method` holds."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # nbgrader makes a plug-in for each notebook, and then asks the gradebook whether that one
        # is late. So this is the moment at which the dates must get there.
        student, lesson = self.parent.student_id, self.parent.assignment_id
        directory = CourseDirectory(config=self.config)
        self._late = lateness.apply_in(directory, lesson, student).get((student, lesson))
        if self._late and self._late.unexplained_mark:
            self.log.warning("%s, %s: %s", student, lesson, lateness.note(self._late))

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if self._late is None or self._late.percent_per_day is None:
            return super().late_submission_penalty(student_id, score, total_seconds_late)
        days = lateness.days_late(timedelta(seconds=total_seconds_late))
        return lateness.penalty(score, days, self._late.percent_per_day) or None
