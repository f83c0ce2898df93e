"""`course marking export`: splits a lesson's written answers, and writes each marker's files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from course.classroom.folder import Folder, refuse_to_replace
from course.errors import CourseError
from course.intake import register
from course.marking import anonymity, answers, entries, log, merging, sharing, sheets
from course.marking.answers import Answer, Written
from course.marking.log import Log
from course.marking.sheets import Row, Sheet
from course.pages.rendering import save

_NO_SECTION = "no section"


@dataclass(frozen=True)
class Options:
    output: Path | None = None
    as_csv: bool = False
    by_section: bool = False
    markers: Sequence[str] = ()
    anonymous: bool = False


@dataclass(frozen=True)
class Bundle:
    """What one marker is sent."""

    group: str
    answers: list[Answer]
    files: dict[Path, bytes]


@dataclass(frozen=True)
class Outcome:
    place: Path
    bundles: list[Bundle]
    ungraded: list[str]
    others: list[Path]
    """What else lies in the same folder, such as the sheets of another split."""


def run(folder: Folder, lesson: str, options: Options) -> Outcome:
    place = options.output or folder.root / "marking" / lesson
    if place.is_file() or place.suffix.lower() in (".xlsx", ".csv"):
        raise CourseError(f"--output names a folder for the sheets, and {place} is a file's name.")
    with folder.locked():
        history, written = log.load(folder, lesson), answers.read(folder, lesson)
        if not written.questions:
            raise CourseError(f"{lesson} has no written question.")
        if not written.answers:
            raise CourseError(f"No work on {lesson} has a score yet. Grade it first.")
        rows = _rows(folder, written, history, options.anonymous)
        groups = _groups(folder, rows, history, options)
        is_secret = options.anonymous and options.by_section
        stems = _distinct(f"{lesson} {history.alias(g) if is_secret else g}" for g in groups)
        bundles = [
            _bundle(
                lesson, group, [row for s in students for row in rows[s]], place / stem, options
            )
            for (group, students), stem in zip(groups.items(), stems, strict=True)
        ]
        files = {path: data for bundle in bundles for path, data in bundle.files.items()}
        for path in files:
            refuse_to_replace(path)
            if path.exists() and path.suffix != ".html":
                _require_imported(path, written, history)
        log.save(folder, lesson, history)
        place.mkdir(parents=True, exist_ok=True)
        for path, data in files.items():
            save(path, data)
    records = written.records.values()
    ungraded = [
        each.student_id for each in records if each.handed_in and each.student_id not in rows
    ]
    return Outcome(place, bundles, ungraded, sorted(set(place.glob(f"{lesson}*")) - files.keys()))


def _rows(folder: Folder, written: Written, history: Log, anonymous: bool) -> dict[str, list[Row]]:
    """Each student's rows. They are entered in `history`."""
    details, found = register.details(folder), defaultdict(list)
    with folder.gradebook() as gradebook:
        emails = {each.id: each.email for each in gradebook.students}
    for (student, question), answer in written.answers.items():
        record, known, shown = written.records[student], details.get(student, {}), answer
        if anonymous:
            handles = student, emails.get(student), known.get("login"), known.get("number")
            shown = anonymity.hidden(answer, record, filter(None, handles))
            label = history.alias(student)
        else:
            name = ", ".join(filter(None, (record.last_name, record.first_name)))
            label = f"{name} ({student})" if name else student
        seen = answer.digest, log.opening(shown.typed), answer.question.points
        code = history.send(log.Sent(student, question, *seen, answer.mark, answer.comment))
        found[student].append(Row(code, label, shown))
    return dict(found)


def _groups(
    folder: Folder, rows: dict[str, list[Row]], history: Log, options: Options
) -> dict[str, list[str]]:
    if options.markers:

        def turn(student: str) -> tuple[int, str]:
            """Blank answers are no work, so they are dealt out evenly too."""
            return sum(row.answer.is_blank for row in rows[student]), history.alias(student)

        team = sharing.share(sorted(rows, key=turn), options.markers, history.teams)
        return {marker: students for marker, students in team.items() if students}
    if not options.by_section:
        return {"": list(rows)}
    details, sections = register.details(folder), defaultdict(list)
    for student in rows:
        sections[details.get(student, {}).get("section") or _NO_SECTION].append(student)
    if sections.keys() == {_NO_SECTION}:
        raise CourseError(
            "The roster gives these students no sections. Give `course roster` a file with a "
            "Section column, or split with --markers."
        )
    return dict(sorted(sections.items()))


def _bundle(lesson: str, group: str, rows: list[Row], stem: Path, options: Options) -> Bundle:
    page, by_question = Path(f"{stem}.html"), defaultdict(list)
    for row in rows:
        by_question[row.answer.question.id].append(row)
    tabs = [
        Sheet(lesson, own[0].answer.question, sorted(own, key=_order), page.name)
        for own in by_question.values()
    ]
    if options.as_csv:
        names = _distinct(by_question) if tabs[1:] else [""]
        files = {
            Path(".".join(filter(None, (str(stem), name, "csv")))): sheets.csv(tab)
            for name, tab in zip(names, tabs, strict=True)
        }
    else:
        files = {Path(f"{stem}.xlsx"): sheets.xlsx(tabs)}
    return Bundle(group, [row.answer for row in rows], files | {page: sheets.page(tabs)})


def _order(row: Row) -> str:
    return row.label.casefold()


def _distinct(names: Iterable[str]) -> list[str]:
    """Names for files, which differ even on a disk that takes no notice of case."""
    taken: dict[str, str] = {}
    for name in names:
        plain = free = re.sub(r"[^\w-]+", "-", name)[:100].strip("-")
        while free.casefold() in taken:
            free = f"{plain}-{len(taken) + 1}" if free == plain else f"{free}_"
        taken[free.casefold()] = free
    return list(taken.values())


def _require_imported(path: Path, written: Written, history: Log) -> None:
    """A marker may have worked in the exported file itself."""
    advice = "Nothing was exported. Move it, or name another folder with --output."
    try:
        plan = merging.plan(entries.read(path), written, history)
    except CourseError as error:
        raise CourseError(f"{path} is in the way, and is no marking sheet. {advice}") from error
    if plan.changes or plan.conflicts:
        raise CourseError(f"{path} has marks or comments that the gradebook lacks. {advice}")
