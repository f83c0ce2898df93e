"""Reads `late.toml`, and refuses whatever in it could be meant in two ways."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from course.classroom.folder import LATE_SETTINGS
from course.classroom.settings import SettingsFile, is_number

FILE = SettingsFile(LATE_SETTINGS, format=1)
_SETTINGS = ("format", "time_zone", "percent_per_day", "due", "extensions", "handed_in")
_LONGEST_EXTENSION_DAYS = 1000
# Python would take more, and read 23.59 as 23:00 and a date's +01:00 as a time.
_MOMENT = re.compile(
    r"\d{4}-?\d\d-?\d\d([ Tt]\d\d(:?\d\d(:?\d\d([.,]\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?)?"
)


@dataclass(frozen=True)
class Policy:
    """Times are UTC with no zone, as nbgrader stores them. Pairs are (student, lesson)."""

    percent_per_day: float | None = None
    zone: ZoneInfo | None = None
    due: dict[str, datetime] = field(default_factory=dict)
    extensions: dict[tuple[str, str], datetime | timedelta] = field(default_factory=dict)
    handed_in: dict[tuple[str, str], datetime] = field(default_factory=dict)


def time_zone(root: Path) -> ZoneInfo | None:
    return _zone(FILE.read(root).get("time_zone"))


def read(root: Path, lessons: Collection[str], students: Collection[str]) -> Policy:
    settings = FILE.read(root)
    for name in settings:
        FILE.require_known(name, _SETTINGS, "setting")
    percent, zone = settings.get("percent_per_day"), _zone(settings.get("time_zone"))
    if percent is not None and not (is_number(percent) and 0 <= percent <= 100):
        raise FILE.refusal(f"percent_per_day must be a number from 0 to 100, not {percent!r}.")
    policy = Policy(percent, zone)
    for lesson, value in _by_lesson(settings, "due", lessons):
        policy.due[lesson] = _moment(value, zone, f"the due date of {lesson}")
    for student, lesson, value in _by_student(settings, "extensions", lessons, students):
        what = f"the extension of {student} for {lesson}"
        policy.extensions[student, lesson] = (
            _days(value, what) if is_number(value) else _moment(value, zone, what)
        )
    for student, lesson, value in _by_student(settings, "handed_in", lessons, students):
        what = f"the time at which {student} handed in {lesson}"
        policy.handed_in[student, lesson] = _moment(value, zone, what, whole_day=False)
    return policy


def _by_lesson(
    settings: dict[str, Any], section: str, lessons: Collection[str]
) -> Iterator[tuple[str, Any]]:
    table = settings.get(section, {})
    if not isinstance(table, dict):
        raise FILE.refusal(f"{section} must be a heading, [{section}], with its lines below it.")
    for lesson, value in table.items():
        if lesson in _SETTINGS:
            raise FILE.refusal(f"move {lesson} to the top of the file, above every [heading].")
        FILE.require_known(lesson, lessons, "lesson", f" under [{section}]")
        yield lesson, value


def _by_student(
    settings: dict[str, Any], section: str, lessons: Collection[str], students: Collection[str]
) -> Iterator[tuple[str, str, Any]]:
    for lesson, table in _by_lesson(settings, section, lessons):
        # An id with a dot and no quotes reads as a table.
        if not isinstance(table, dict) or any(isinstance(each, dict) for each in table.values()):
            raise FILE.refusal(
                f'under [{section}], write {lesson}."STUDENT" = ..., with the quotes.'
            )
        for student, value in table.items():
            FILE.require_known(student, students, "student", f" under [{section}]")
            yield student, lesson, value


def _zone(name: object) -> ZoneInfo | None:
    if name is None:
        return None
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        FILE.require_known(str(name), available_timezones(), "time zone")
        raise


def _days(value: float, what: str) -> timedelta:
    if not 0 <= value <= _LONGEST_EXTENSION_DAYS:
        raise FILE.refusal(f"{what} must be from 0 to {_LONGEST_EXTENSION_DAYS} days, not {value}.")
    return timedelta(days=value)


def _moment(value: object, zone: ZoneInfo | None, what: str, whole_day: bool = True) -> datetime:
    moment = value
    if isinstance(value, str) and _MOMENT.fullmatch(value.strip()):
        with suppress(ValueError):
            moment = datetime.fromisoformat(value.strip())
            moment = date.fromisoformat(value.strip())
    if type(moment) is date and whole_day:
        moment = datetime.combine(moment, time(23, 59, 59))
    if not isinstance(moment, datetime) or not 2000 <= moment.year < 3000:
        raise FILE.refusal(f'{what} must be written like "2030-02-28 17:00", not "{value}".')
    if moment.tzinfo is None:
        if zone is None:
            raise FILE.refusal(
                f'{what} needs a zone. Set time_zone, as in time_zone = "Europe/Paris".'
            )
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise FILE.refusal(
                f"{what} falls in the hour when the clocks change. "
                f'Add its offset from UTC, as in "{moment.isoformat(" ", "minutes")}".'
            )
    return moment.astimezone(UTC).replace(tzinfo=None)
