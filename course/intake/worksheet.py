"""Moodle's grading worksheet, which says who each participant is and when they handed in."""

import re
import tomllib
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from dateutil import parser, tz

from course.errors import CourseError
from course.intake import roster
from course.intake.deliveries import Delivery
from course.intake.register import Register
from course.marks import policy


def course_zone(root: Path) -> tzinfo:
    """The time zone of the course's due dates, or else of this computer."""
    path = root / policy.FILE
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise policy.refusal(str(error)) from error
    return zone_named(str(settings["time_zone"])) if "time_zone" in settings else tz.tzlocal()


def zone_named(name: str) -> tzinfo:
    if (zone := tz.gettz(name)) is None:
        raise CourseError(f"There is no time zone {name!r}. Use a name like Europe/Berlin.")
    return zone


def annotate(deliveries: list[Delivery], path: Path, register: Register, zone: tzinfo) -> list[str]:
    """Give Moodle's deliveries their students, times and late marks. Returns notes."""
    rows = [row for row in roster.read(path).students if "participant" in row]
    by_sender = {f"moodle:{row['participant']}": row for row in rows}
    if not any(each.sender in by_sender for each in deliveries):
        raise CourseError(f"{path} is not the grading worksheet of the assignment in this zip.")
    owners = register.recognise(rows)
    notes = [f"The worksheet's times were read in the time zone {datetime.now(zone):%Z}."]
    for delivery in deliveries:
        if not (row := by_sender.get(delivery.sender)):
            notes.append(f"{delivery.label} is not in the worksheet, so has no hand-in time.")
            continue
        if row["id"] in owners:
            register.senders.setdefault(delivery.sender, owners[row["id"]])
        status = row.get("status", "")
        delivery.late = bool(re.search(r"\blate\b", status))
        if status.startswith("Draft"):
            delivery.warning = "Moodle has it as a draft, not as submitted."
        if "time" in row:
            delivery.timestamp = _timestamp(row["time"], zone, f"{path}, {delivery.label}")
        else:
            notes.append(f"The worksheet has no hand-in time for {delivery.label}.")
    return notes


def _timestamp(text: str, zone: tzinfo, where: str) -> str:
    """Moodle writes "Monday, 5 October 2026, 2:31 PM". 05/10/2026 could be May, so is refused."""
    try:
        if not re.search(r"([A-Za-z]{3}.*\d{4}|^\d{4}-\d\d-\d\d).*\d:\d\d", text):
            raise ValueError(text)
        time = parser.parse(text)
    except (ValueError, OverflowError) as error:
        raise CourseError(
            f"{where}: {text!r} is not a time as Moodle writes it in English."
            " Download the worksheet again, and do not save it from a spreadsheet."
        ) from error
    return f"{time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
