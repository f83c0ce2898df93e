"""What the course folder's TOML files share: how one is read, and how a slip in it is told."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from course.errors import CourseError


@dataclass(frozen=True)
class SettingsFile:
    name: str
    format: int

    def read(self, root: Path) -> dict[str, Any]:
        try:
            settings = tomllib.loads((root / self.name).read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            return {}
        except UnicodeDecodeError:
            raise self.refusal("it is not UTF-8 text. Save it again as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise self.refusal(
                f"{error}. Give each setting once, with dates and names in straight quotes "
                "and numbers bare."
            ) from None
        if settings.get("format", self.format) != self.format:
            raise self.refusal(f"this version of the course reads only format = {self.format}.")
        return settings

    def refusal(self, problem: str) -> CourseError:
        return CourseError(f"{self.name}: {problem}")

    def require_known(self, name: str, known: Collection[str], kind: str, where: str = "") -> None:
        if name not in known:
            by_lower_case = {each.lower(): each for each in known}
            close = get_close_matches(name.lower(), by_lower_case, n=1)
            hint = f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
            raise self.refusal(f"{name!r}{where} is not a known {kind}.{hint}")


def is_number(value: object) -> bool:
    return type(value) in (int, float)
