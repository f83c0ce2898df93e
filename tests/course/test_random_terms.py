"""Random terms in a small class, held against a model of who handed in what, and who marked it.

After every step: an exported score is that of the student's latest work or has a warning, no
score passes its maximum unannounced, and no manual mark is lost.
"""

import itertools
import random
from dataclasses import dataclass

import pytest

from course.classroom import ledger, notes
from course.errors import CourseError
from course.intake import files
from course.marks import export
from tests.course.graded_class import gradebook
from tests.course.helpers import cell, read
from tests.course.small_class import LESSON, MUL, WRITTEN, starter, work, worksheet

STEPS = 40
NAMES = {"student01": "One", "student02": "Two", "student03": "Twin", "student04": "Twin"}
NUMBERS = {student: 4101 + at for at, student in enumerate(NAMES)}
# These are true of right scores too, and so would excuse any wrong one.
NO_WARNING = (notes.Unmarked, notes.Chosen, notes.NoAnswerCell)


@dataclass(frozen=True)
class Upload:
    sender: str
    serial: int
    kind: str
    essay: str

    @property
    def earned(self):
        return round(self.serial / 100, 2)  # The score tells which upload was graded.

    @property
    def content(self):
        if self.kind == "another lesson":
            return read("lessons", "01_tensors")
        notebook = work(self.earned, self.essay)
        cell(notebook, "setup").metadata.padding = " " * 200_000 * (self.kind == "too large")
        return b'{"cells": [' if self.kind == "damaged" else notebook


class Term:
    def __init__(self, small, seed):
        self.small, self.chance = small, random.Random(seed)
        self.lms = ("canvas", "moodle", "moodle with a worksheet")[seed % 3]
        self.serials = itertools.count(1)
        self.enrolled, self.in_lms, self.downloads = set(), {}, []
        self.collected = {}  # By sender: the latest upload that a download has had.
        self.given_to = {}  # By sender: the student that the instructor named.
        self.marks = {}  # By its value, which is unique: the essay that a mark was given to.
        self.points = {f"{MUL}-check": 10, WRITTEN: 10}

    def step(self):
        rules = [self.roster, self.resubmit, self.collect, self.assign, self.grade, self.mark]
        rules += [self.collect_an_old_download, self.change_the_source, self.shift_the_roster]
        (rule,) = self.chance.choices(rules, [1, 6, 5, 2, 5, 5, 1, 1, 0.5])
        print(rule.__name__, rule())

    def roster(self):
        self.enrolled.update(self.chance.sample(list(NAMES), 3))
        return self._import({student: student for student in sorted(self.enrolled)})

    def shift_the_roster(self):
        """Each id that has work goes to the next person."""
        people = sorted(self.enrolled)
        if any(self.small.folder.students(LESSON)):
            with pytest.raises(CourseError, match="Nothing was imported"):
                self._import(dict(zip(people, people[1:] + people[:1], strict=True)))

    def _import(self, people):
        rows = [
            f"{name},Student,{NAMES[person]},{person}@example.edu,{NUMBERS[person]}"
            for name, person in people.items()
        ]
        return self.small.enrol("\n".join(["id,first name,last name,email,canvas id", *rows]))

    def resubmit(self):
        sender, serial = self.chance.choice(list(NAMES)), next(self.serials)
        kinds = ["good", "good beside a starter", "too large", "damaged", "another lesson"]
        (kind,) = self.chance.choices(kinds, [10, 2, 1, 1, 1])
        keeps_essay = sender in self.in_lms and self.chance.random() < 0.4
        essay = self.in_lms[sender].essay if keeps_essay else f"Essay {serial} of {sender}."
        self.in_lms[sender] = Upload(sender, serial, kind, essay)
        return self.in_lms[sender]

    def collect(self, *options):
        if self.in_lms:
            self.downloads.append(list(self.in_lms.values()))
            return self._collect(self.downloads[-1], *options)

    def collect_an_old_download(self):
        return self.downloads and self._collect(self.chance.choice(self.downloads))

    def assign(self):
        """Half of the time it is a slip, which a later step may put right."""
        senders = [name for name, each in self.in_lms.items() if each.kind.startswith("good")]
        if senders:
            sender = self.chance.choice(senders)
            student = self.chance.choice(sorted(self.enrolled))
            student = sender if sender in self.enrolled and self.chance.random() < 0.5 else student
            self.given_to[sender] = student
            return sender, student, self.collect("--assign", f"{NUMBERS[sender]}={student}")

    def _collect(self, uploads, *options):
        entries = {}
        for each in uploads:
            name, number = NAMES[each.sender], NUMBERS[each.sender]
            for at, content in enumerate([each.content, starter()][: 1 + ("starter" in each.kind)]):
                if self.lms == "canvas":
                    place = f"{name.lower()}student_{number}_{2 * each.serial + at}_"
                else:
                    place = f"Student {name}_{number}_assignsubmission_file/"
                entries[f"{place}{('mine', LESSON)[at]}.ipynb"] = content
        if self.lms == "moodle with a worksheet":
            times = {each.sender: f"5 October 2030, 10:{each.serial:02}" for each in uploads}
            rows = [
                (
                    NUMBERS[each],
                    f"Student {NAMES[each]}",
                    f"{each}@example.edu",
                    times.get(each, "-"),
                )
                for each in NAMES
            ]
            options += ("--worksheet", self.small.saved("worksheet.csv", worksheet(*rows)))
            # The worksheet in hand wins over what was said before.
            for each in uploads:
                if each.sender in self.enrolled and f"{NUMBERS[each.sender]}=" not in str(options):
                    self.given_to.pop(each.sender, None)
        for each in (each for each in uploads if each.kind != "another lesson"):
            earlier = self.collected.get(each.sender, each)
            self.collected[each.sender] = max(earlier, each, key=lambda upload: upload.serial)
        return self.small.collect(entries, *options)

    def grade(self):
        return self.small.grade()

    def mark(self, student=None):
        """A marker reads whatever Formgrader has, which may be out of date."""
        shown = [each for each in NAMES if self.small.folder.autograded(each, LESSON).exists()]
        if shown:
            student, value = student or self.chance.choice(shown), 5 + next(self.serials) / 1000
            self.marks.pop(self._manual_marks().get(student), None)
            text = self.small.folder.autograded(student, LESSON).read_text(encoding="utf-8")
            self.marks[value] = text[text.index("Essay ") :].partition('"')[0]
            self.small.mark(student, value)
            return student, value

    def change_the_source(self):
        name = self.chance.choice(list(self.points))
        self.points[name] = self.chance.choice([0, 3, 10, 20])
        self.small.set_points(name, self.points[name])
        return self.points

    def _manual_marks(self):
        with gradebook(self.small.root) as book:
            return {
                each.student.id: grade.manual_score
                for each in book.notebook_submissions(LESSON, LESSON)
                for grade in each.grades
                if grade.manual_score is not None
            }

    def check(self):
        """Returns the students whose score has no warning."""
        records, manual = self.small.records(), self._manual_marks()
        held = [each.score for each in ledger.load(self.small.folder, LESSON).marks]
        assert set(self.marks) <= {*manual.values(), *held}
        has_scores = any(each.score is not None for each in records.values())
        told = export.export(self.small.folder, "canvas" if has_scores else "course").warnings
        unwarned = set()
        for student, row in self.small.exported().items():
            record = records[student]
            warnings = [str(note) for note in record.notes if not isinstance(note, NO_WARNING)]
            assert all(each in row["note"] for each in warnings)
            for each in warnings if has_scores else []:
                assert any(each in line and student in line for line in told)
            if row["score"] and float(row["score"]) > float(row["max_score"]):
                assert record.has(notes.OutOfRange)
            if not warnings:
                self._check_unwarned(student, row, manual.get(student), told)
                unwarned.update([student] if row["score"] else [])
        return unwarned

    def _check_unwarned(self, student, row, mark, told):
        theirs = [
            upload
            for sender, upload in self.collected.items()
            if self.given_to.get(sender, sender) == student
        ]
        if not row["score"]:
            assert row["status"] == "missing"
            assert not theirs or any("given to nobody" in line for line in told), theirs
            return
        graded = float(row["score"]) - self.points[f"{MUL}-check"] - (mark or 0)
        (latest,) = [each for each in theirs if each.earned == pytest.approx(graded)]
        assert latest.kind.startswith("good")
        assert mark is None or self.marks[mark] == latest.essay

    def tidy_up(self):
        """Whatever has happened, an instructor can still get to scores with no warning."""
        self.enrolled.update(NAMES)
        self.roster()
        self.points = dict.fromkeys(self.points, 10)
        for name in self.points:
            self.small.set_points(name, 10)
        for sender, serial in zip(NAMES, self.serials, strict=False):
            self.in_lms[sender] = Upload(sender, serial, "good", f"Essay {serial} of {sender}.")
        self.given_to.clear()
        self.collect(*(f"--assign={number}={name}" for name, number in NUMBERS.items()))
        self.grade()
        for student in NAMES:
            self.mark(student)


@pytest.mark.parametrize(
    "seed", [2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 12))]
)
def test_no_score_is_silently_wrong_and_no_mark_is_lost(small, seed, monkeypatch):
    monkeypatch.setattr(files.File.__init__, "__defaults__", (None, 100_000))
    term = Term(small, seed)
    term.roster()
    for _ in range(STEPS):
        term.step()
        term.check()

    term.tidy_up()
    assert term.check() == set(NAMES)
