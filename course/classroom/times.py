"""Reads the time at which work was handed in. A text that could mean two times is refused."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

# The year comes first or the month is a word, since 05/10/2026 could be in May.
_DATE = re.compile(r"^\d{4}[-/]\d\d?[-/]\d\d?(?!\d)|[A-Za-z]{3}.*\b\d{4}\b")
_CLOCK = re.compile(r"(?<![\d:+-])\d\d?:\d\d")
_PLACE = re.compile(r"\s([A-Z]\w+(?:/[\w+-]+)+)$")


def read(text: str, default: tzinfo = UTC, likely: Iterable[tzinfo] = ()) -> datetime:
    """The time in UTC with no zone, as nbgrader stores it, or else a ValueError.

    `default` is for a text with no zone. `likely` zones decide between the meanings of CST or IST.
    """
    if not (_DATE.search(text) and _CLOCK.search(text)):
        raise ValueError(text)
    given: list[tuple[str | None, int | None]] = []
    try:
        if place := _PLACE.search(text):
            text, default = text[: place.start()], ZoneInfo(place[1])
        # dateutil reads GMT+2 as POSIX does, with the other sign.
        text = re.sub(r"(UTC|GMT)(?=[+-])", "", text)
        clock = parser.parse(text, tzinfos=lambda *zone: given.append(zone))
        name, seconds = given[0]
        if seconds is not None:
            return clock - timedelta(seconds=seconds)
        if name is None:
            return clock.replace(tzinfo=default).astimezone(UTC).replace(tzinfo=None)
        everywhere = map(ZoneInfo, available_timezones())
        (offset,) = _offsets(name, clock, likely) or _offsets(name, clock, everywhere)
        return clock - offset
    except (KeyError, OverflowError, OSError) as error:
        raise ValueError(text) from error


def _offsets(name: str, clock: datetime, zones: Iterable[tzinfo]) -> set[timedelta]:
    """What the abbreviation stands for there, in winter or in summer."""
    days = clock, datetime(clock.year, 1, 15), datetime(clock.year, 7, 15)
    times = (day.replace(tzinfo=zone) for zone in zones for day in days)
    return {time.utcoffset() or timedelta() for time in times if time.tzname() == name}
