"""The hand-in times that an LMS writes with no zone."""

import re
from dataclasses import replace
from datetime import UTC, datetime, tzinfo

from dateutil import tz

from course.classroom import notes, policy, times
from course.classroom.folder import Folder
from course.errors import CourseError
from course.intake.deliveries import Delivery, Upload

# A file's name has no colons: 2030-10-05-14-31-00, and Oct 5, 2030 231 PM or 1431.
_DASHED = re.compile(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)$")
_RUN_TOGETHER = re.compile(
    r"(\b\d{4}\b.*\s)(\d\d?)[_.]?(\d\d)(?=\s*([ap]\.?m\.?)?$)", re.IGNORECASE
)


def course_zone(folder: Folder) -> tzinfo:
    """The time zone of the course's due dates, or else of this computer."""
    return policy.time_zone(folder.root) or tz.tzlocal()


def zone_named(name: str) -> tzinfo:
    if (zone := tz.gettz(name)) is None:
        raise CourseError(f"There is no time zone {name!r}. Use a name like Europe/Berlin.")
    return zone


def as_timestamp(time: datetime) -> str:
    """A time in UTC, as nbgrader's exchange writes it."""
    return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"


def stamp(deliveries: list[Delivery], zone: tzinfo) -> list[str]:
    """Give each upload that has a clock its time and its place in order. Returns what to tell."""
    used: set[str] = set()
    unread: dict[str, str] = {}
    for delivery in deliveries:
        for at, upload in enumerate(delivery.uploads):
            try:
                if upload.clock:
                    time = _on_the_wall(upload.clock).replace(tzinfo=zone)
                    delivery.uploads[at] = _stamped(upload, time)
                    used.add(f"{time:%Z}")
            except (ValueError, OverflowError):
                unread[delivery.label] = upload.clock
    told = []
    if used:
        told.append(f"The hand-in times were read in the time zone {' and '.join(sorted(used))}.")
        if others := sorted(set().union(*(each.zones for each in deliveries)) - used):
            told.append(
                f"The receipts' times are in {' and '.join(others)}. If that is another zone,"
                " collect again with --time-zone."
            )
    if unread:
        told.append(
            f"{min(unread.values())!r} is not one certain time in English, so there is no time for"
            f" work of {', '.join(unread)}. Download it again in English, with the month as a word."
        )
    return told


def _on_the_wall(clock: str) -> datetime:
    text = _DASHED.sub(r"\1 \2:\3:\4", " ".join(clock.split()))
    return times.read(_RUN_TOGETHER.sub(r"\1\2:\3", text))


def _stamped(upload: Upload, time: datetime) -> Upload:
    is_twice = time.utcoffset() != time.replace(fold=1).utcoffset()
    return replace(
        upload,
        # By the wall clock, so that correcting the zone never makes work look older.
        number=int(f"{time:%Y%m%d%H%M%S}"),
        timestamp=as_timestamp(time.astimezone(UTC)),
        doubt=notes.ClocksChanged(f"{time:%Y-%m-%d %H:%M}") if is_twice else None,
    )
