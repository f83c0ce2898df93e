"""Moodle's grading worksheet, which says who each participant is and when they handed in."""

import re
from collections import Counter
from datetime import datetime, tzinfo
from pathlib import Path

from course.classroom import notes, times
from course.errors import CourseError
from course.intake import roster
from course.intake.clocks import as_timestamp
from course.intake.deliveries import Delivery
from course.intake.names import names_in, squeeze
from course.intake.register import Register


def annotate(deliveries: list[Delivery], path: Path, register: Register, zone: tzinfo) -> list[str]:
    """Give Moodle's deliveries their students, times and late marks. Returns what to tell."""
    rows = [row for row in roster.read(path).students if "participant" in row]
    by_sender = {f"moodle:{row['participant']}": row for row in rows}
    if not any(each.sender in by_sender for each in deliveries):
        raise CourseError(f"{path} is not the grading worksheet of the assignment in this zip.")
    owners = register.recognise(rows)
    bearers = Counter(name for row in rows for name in names_in(row))
    told = [f"The worksheet's times were read in the time zone {datetime.now(zone):%Z}."]
    for delivery in deliveries:
        if not (row := by_sender.get(delivery.sender)):
            told.append(f"{delivery.label} is not in the worksheet, so has no hand-in time.")
            continue
        name = squeeze(delivery.name)
        if bearers[name] and name not in names_in(row):
            raise CourseError(
                f"{path} gives the number of {delivery.label} to someone else, so it is not the "
                "grading worksheet of the assignment in this zip."
            )
        delivery.owner = owners.get(row["id"])
        if delivery.owner is None:
            namesakes = [each for each in register.students if name in register.names(each)]
            if bearers[name] > 1 or any(register.contradicts(each, row) for each in namesakes):
                delivery.stranger = row["id"]
        status = row.get("status", "")
        delivery.late = bool(re.search(r"\blate\b", status))
        if status.startswith("Draft"):
            delivery.notes.append(notes.Draft())
        if "time" in row:
            delivery.timestamp = _timestamp(row["time"], zone, f"{path}, {delivery.label}")
        else:
            told.append(f"The worksheet has no hand-in time for {delivery.label}.")
    return told


def _timestamp(text: str, zone: tzinfo, where: str) -> str:
    """Moodle writes "Monday, 5 October 2026, 2:31 PM"."""
    try:
        return as_timestamp(times.read(text, zone, [zone]))
    except ValueError as error:
        raise CourseError(
            f"{where}: {text!r} is not a time as Moodle writes it in English."
            " Download the worksheet again, and do not save it from a spreadsheet."
        ) from error
