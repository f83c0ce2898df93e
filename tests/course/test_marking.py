import base64
import csv
import io
import shutil
import zipfile

import nbformat
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.converters import GenerateAssignment
from PIL import Image

from course.classroom import notes
from course.classroom.converters import convert
from course.classroom.folder import Folder
from course.errors import CourseError
from course.marking import exporting, importing, sharing
from course.notebooks import cells
from tests.course.graded_class import gradebook, run
from tests.course.helpers import cell, nbgrader, write
from tests.course.small_class import LESSON, WRITTEN, work

ROSTER = """\
id,last_name,first_name,section,email
student01,Aleph,Max,Tuesday/1,student01@example.edu
student02,Beta,Second,Tuesday 1,student02@example.edu
student03,Gamma,Third,Tuesday 1,student03@example.edu
student04,Delta,Fourth,,student04@example.edu
"""
ESSAYS = {"student01": "Paths add up.", "student02": "It doubles.", "student03": "One is lost."}
ANSWER, MARK, COMMENT, NOTE, SAVED, CODE = range(1, 7)


def hand_in(small, student, notebook):
    write(notebook, small.folder.submitted(student, LESSON) / f"{LESSON}.ipynb")


@pytest.fixture
def team(small):
    small.enrol(ROSTER)
    for student, essay in ESSAYS.items():
        hand_in(small, student, work(essay=essay))
    small.grade()
    return small


def export(small, *options):
    place = small.scratch / f"out{len(list(small.scratch.glob('out*')))}"
    small.run("marking", "export", LESSON, "--output", place, *options)
    return sorted(path for path in place.iterdir() if path.suffix != ".html")


def table(tab):
    rows = list(tab.iter_rows())
    return rows[[row[CODE].value for row in rows].index("Code") + 1 :]


def rows_of(path):
    return [[each.value for each in row] for row in table(openpyxl.load_workbook(path).active)]


def filled(path, marks, name=None):
    """A copy with a mark, or a mark and a comment, in the row of each of these students."""
    book = openpyxl.load_workbook(path)
    for row in table(book.active):
        for student, typed in marks.items():
            if student in row[0].value:
                both = typed if isinstance(typed, tuple) else (typed, None)
                row[MARK].value, row[COMMENT].value = both
    book.save(path := path.with_name(name or path.name))
    return path


def take(*arguments, status=0):
    done = run("marking", "import", LESSON, *arguments)
    assert done.exit_code == status, done.output
    return done.output


def saved(small, student, question=WRITTEN, lesson=LESSON):
    with gradebook(small.root) as book:
        where = question, lesson, lesson, student
        return book.find_grade(*where).manual_score, book.find_comment(*where).manual_comment


def test_marks_come_back_as_if_from_formgrader_and_a_second_import_changes_nothing(team):
    late = f'time_zone = "UTC"\npercent_per_day = 10\n[due]\n{LESSON} = "2030-01-01"\n[handed_in]\n'
    late += "".join(f'{LESSON}.{each} = "2030-01-02 10:00"\n' for each in ESSAYS)
    (team.root / "late.toml").write_text(late, encoding="utf-8")
    (sheet,) = export(team)
    above = " ".join(str(row[0].value) for row in openpyxl.load_workbook(sheet).active)
    assert all(each in above for each in ("A friend shows you", "3 points: the grad", "out of 10"))
    filled(sheet, {"student01": (3, "- Why?\nSay more."), "student03": 0})
    team.mark("student02", 3, comment="Mine.")
    assert "saved 2 marks and 1 comment" in take(sheet)
    assert "Say more." in team.page("student01")
    assert saved(team, "student02") == (3, "Mine.")
    team.grade()
    first, second, third = (team.records()[each] for each in ESSAYS)
    assert (first.score, first.penalty, first.notes) == (18, 2, second.notes)
    assert saved(team, "student03") == (0, None) and not third.has(notes.Unmarked)
    before = (team.root / "gradebook.db").read_bytes()
    assert "saved 0 marks and 0 comments. 2 answers already" in take(sheet.parent)
    assert (team.root / "gradebook.db").read_bytes() == before


def test_a_change_made_after_the_export_stands_until_it_is_overruled(team):
    (sheet,) = export(team)
    filled(sheet, {"student01": 7, "student02": (6, "Theirs."), "student03": 5})
    team.mark("student01", 4)
    team.mark("student02", None, comment="Mine.")
    told = take(sheet, status=1)
    assert "The mark was set to 4 in Formgrader after the export. The row has 7." in told
    assert "The comment was set to 'Mine.' in Formgrader" in told
    assert [saved(team, each) for each in ESSAYS] == [(4, None), (None, "Mine."), (5, None)]
    assert "the mark 4 is now 7" in take(sheet, "--overrule", rows_of(sheet)[0][CODE], status=1)
    assert saved(team, "student02") == (None, "Mine.")
    assert "It was 'Mine.'" in take(sheet, "--overrule", "all")
    team.mark("student03", None)
    assert "The mark was cleared in Formgrader" in take(sheet, status=1)
    with pytest.raises(CourseError, match="None has STUDENT01"):
        take(sheet, "--overrule", "student01")


def test_markers_who_disagree_are_named_together_or_one_after_the_other(team):
    (sheet,) = export(team)
    one = filled(sheet, {"student01": 7, "student02": 5}, "one.xlsx")
    two = filled(sheet, {"student01": 8, "student02": ("5,0", "Fine.")}, "two.xlsx")
    told = take(one, two, "--overrule", "all", status=1)
    assert "The marks disagree: 7 and 8" in told and "one.xlsx" in told and "two.xlsx" in told
    assert (saved(team, "student01"), saved(team, "student02")) == ((None, None), (5, "Fine."))
    take(one)
    assert "set to 7 by an import of one.xlsx" in take(two, status=1)
    (again,) = export(team)
    assert [row[SAVED] for row in rows_of(again)] == [7, 5, None]
    assert "the mark 7 is now 8" in take(filled(again, {"student01": 8}))


def test_new_work_or_new_points_need_a_new_look(team):
    (sheet,) = export(team)
    take(filled(sheet, {"student03": 5}))
    filled(sheet, {"student01": 7, "student02": 6})
    hand_in(team, "student01", work(earned=1, essay=ESSAYS["student01"]))
    for student in ("student02", "student03"):
        hand_in(team, student, work(essay="Another."))
    assert "no grade as it now stands" in take(sheet, "--overrule", "all", status=1)
    team.grade()
    assert take(sheet, status=1).count("Another answer was handed in") == 2
    assert (saved(team, "student01"), saved(team, "student02")) == ((7, None), (None, None))
    assert team.records()["student03"].has(notes.EarlierAnswer)
    (again,) = export(team)
    assert "Mark it again" in rows_of(again)[2][NOTE]
    take(filled(again, {"student03": 5}))
    assert team.standing("student03") == ("graded", 22)
    team.set_points(WRITTEN, 20)
    assert "out of 10 in the export, and is now out of 20" in take(
        filled(again, {"student02": 6}), status=1
    )


def test_what_is_no_mark_is_never_saved(team):
    (sheet,) = export(team)
    for typed in (11, -1, "good", "nan", "7/20", "7 or 8", True, (5, "#NAME?")):
        take(filled(sheet, {"student01": typed}), "--overrule", "all", status=1)
    book = openpyxl.load_workbook(sheet)
    first, second, third = table(book.active)
    first[MARK].value, first[MARK].number_format, first[COMMENT].value = 0.8, "0%", None
    second[MARK].value, second[CODE].value = 5, "BBBBBBBBBB"
    third[MARK].value, third[CODE].value = 5, None
    book.save(sheet)
    told = take(sheet, status=1)
    assert all(each in told for each in ("'80%' cannot be read", "code BBBBBBBBBB", "but no code"))
    assert {saved(team, each) for each in ESSAYS} == {(None, None)}


def test_a_mark_typed_over_the_saved_one_is_not_passed_over(team):
    team.mark("student01", 4)
    team.mark("student02", 2.5)
    (sheet,) = export(team)
    book = openpyxl.load_workbook(sheet)
    table(book.active)[0][SAVED].value = 6
    book.save(sheet)
    told = take(sheet, status=1)
    assert "for 1 conflict" in told and "6 was typed under Saved mark" in told


def test_codes_that_were_sorted_apart_from_their_answers_are_noticed(team):
    (sheet,) = export(team)
    book = openpyxl.load_workbook(filled(sheet, {"student01": 1, "student02": 2}))
    first, second, _ = table(book.active)
    first[CODE].value, second[CODE].value = second[CODE].value, first[CODE].value
    book.save(sheet)
    assert take(sheet, status=1).count("only some columns sorted") == 2


def test_a_csv_file_is_read_as_a_spreadsheet_saves_it(team):
    (sheet,) = export(team, "--format", "csv")
    rows = list(csv.reader(io.StringIO(sheet.read_text(encoding="utf-8-sig"))))
    for row, mark in zip(rows[-3:], ("7,5", " 8 / 10", ""), strict=True):
        row[MARK], row[COMMENT] = mark, "Très bien; voilà, c'est réussi."
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(row[::-1] for row in rows[::-1] if row[1:])
    sheet.write_bytes(text.getvalue().encode("cp1252"))
    with pytest.raises(CourseError, match="no row with the headings"):
        take(sheet, team.saved("other.csv", ROSTER))
    assert saved(team, "student01") == (None, None)
    assert "is not UTF-8" in take(sheet)
    assert [saved(team, each)[0] for each in ESSAYS] == [7.5, 8, None]
    assert saved(team, "student03")[1] == "Très bien; voilà, c'est réussi."


def with_photograph(essay):
    details, data = Image.Exif(), io.BytesIO()
    details[0x013B] = "Gamma"
    Image.new("RGB", (4, 4)).save(data, "JPEG", exif=details, comment="Gamma")
    notebook = work(essay=f"{essay} ![](attachment:student03.jpg)")
    picture = {"image/jpeg": base64.b64encode(data.getvalue()).decode()}
    cell(notebook, WRITTEN).attachments = {"student03.jpg": picture}
    return notebook


def test_any_answer_stays_text_and_can_be_read_in_full(team):
    formula = '=HYPERLINK("x")\x07 if a<b <script>'
    hand_in(team, "student01", work(essay=formula))
    hand_in(team, "student02", work(essay="\U0001d465 word " * 8000 + "The very end."))
    hand_in(team, "student03", with_photograph("See:"))
    hand_in(team, "student04", work(essay="YOUR ANSWER HERE"))
    team.grade()
    (sheet,) = export(team)
    first, second, blank, third = table(openpyxl.load_workbook(sheet).active)
    assert (first[ANSWER].data_type, first[ANSWER].value) == ("s", formula.replace("\a", "\ufffd"))
    assert len(second[ANSWER].value.encode("utf-16-le")) < 2 * 32767
    assert "longer than" in second[NOTE].value and "1 picture" in third[NOTE].value
    assert (blank[ANSWER].value, blank[NOTE].value) == (None, "No answer. It counts as 0.")
    page = sheet.with_suffix(".html").read_text(encoding="utf-8")
    assert "The very end." in page and "data:image/jpeg" in page and "<script>" not in page
    assert "\"'=HYPERLINK" in export(team, "--format", "csv")[0].read_text(encoding="utf-8")


def test_anonymous_files_tell_nothing_of_whose_the_answers_are(team):
    hand_in(team, "student01", work(essay="By max aleph (student01). Max is 2.\n\n-- Max"))
    hand_in(team, "student03", with_photograph("See:"))
    team.grade()
    team.mark("student02", 4, comment="Well done, Second.")
    sheets = export(team, "--anonymous", "--by-section")
    assert len(sheets) == 2
    everything = " ".join(path.name for path in sheets[0].parent.iterdir())
    for path in sheets:
        with zipfile.ZipFile(path) as archive:
            everything += "".join(archive.read(name).decode() for name in archive.namelist())
        everything += path.with_suffix(".html").read_text(encoding="utf-8")
    photograph = base64.b64decode(everything.split("jpeg;base64,")[1].split('"')[0])
    assert Image.open(io.BytesIO(photograph)).size == (4, 4) and b"Gamma" not in photograph
    assert not [each for each in ("student0", "leph", "Second", "Tuesday") if each in everything]
    assert "By [name] ([name]). Max is 2.\n\n-- [name]" in everything
    (whole,) = export(team, "--anonymous")
    labels = [row[0] for row in rows_of(whole)]
    assert labels == sorted(row[0] for path in sheets for row in rows_of(path))
    label = next(row[0] for row in rows_of(whole) if row[ANSWER] == ESSAYS["student02"])
    take(filled(whole, {label: 9}))
    assert saved(team, "student02") == (9, "Well done, Second.")


def test_each_section_or_marker_has_a_file_and_keeps_their_students(team):
    def shares(*options):
        return {path.stem: {row[0] for row in rows_of(path)} for path in export(team, *options)}

    before = shares("--markers", "ta1,ta2")
    hand_in(team, "student04", work())
    team.grade()
    after = shares("--markers", "ta2, ta1")
    assert all(before[name] <= own and len(own) == 2 for name, own in after.items())
    assert {name: len(own) for name, own in shares("--by-section").items()} == {
        f"{LESSON}-Tuesday-1": 2,
        f"{LESSON}-Tuesday-1-2": 1,
        f"{LESSON}-no-section": 1,
    }
    for markers in ("0", "-2", "", "ta1,TA1"):
        with pytest.raises(CourseError, match="--markers"):
            export(team, "--markers", markers)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(0, 40), st.integers(0, 9), st.integers(1, 6))
def test_a_split_is_even_and_a_new_marker_only_takes_students_over(early, late, size):
    students, markers, teams = list(map(str, range(early + late))), list("abcdefg"[:size]), []
    first = sharing.share(students[:early], markers, teams)
    second = sharing.share(students, markers, teams)
    third = sharing.share(students, [*markers, "new"], teams)
    for team in (second, third):
        assert sorted(each for own in team.values() for each in own) == sorted(students)
        assert max(map(len, team.values())) - min(map(len, team.values())) <= 1
    assert all({*first[name], *third[name]} <= set(second[name]) for name in markers)
    sharing.share(students[::2], markers, teams)
    back = sharing.share(students, markers, teams)
    assert all(set(back[name]) == set(second[name]) for name in markers)


def test_an_export_replaces_no_sheet_with_marks_that_are_not_imported(team):
    team.run("marking", "export", LESSON)
    sheet = filled(team.root / "marking" / LESSON / f"{LESSON}.xlsx", {"student01": 7})
    with pytest.raises(CourseError, match="marks or comments that the gradebook lacks"):
        team.run("marking", "export", LESSON)
    take(sheet)
    assert "3 answers, 2 to mark" in team.run("marking", "export", LESSON)


@pytest.mark.slow
def test_an_assignment_of_the_classs_own_may_have_many_questions(small):
    source = nbformat.v4.new_notebook(metadata={"kernelspec": cells.KERNELSPEC})
    for name, points in {"why": 2, "how": 3.5}.items():
        asked = nbformat.v4.new_markdown_cell(f"## On {name}\n\nSay {name}.")
        source.cells += [asked, cells.question_cell(name, points, f"The {name} rubric.")]
    write(source, small.folder.source("essay"))
    convert(GenerateAssignment, small.root, "essay", config=Folder(small.root).config)
    handed_in = small.folder.submitted("student01", "essay")
    shutil.copytree(small.folder.release("essay").parent, handed_in)
    notebook = nbformat.read(handed_in / "essay.ipynb", as_version=4)
    cell(notebook, "why").source, cell(notebook, "how").source = "Because.", "Like so."
    write(notebook, handed_in / "essay.ipynb")
    nbgrader("autograde", "essay", cwd=small.root)

    place = exporting.run(small.folder, "essay", exporting.Options(as_csv=True)).place
    assert "The how rubric." in (place / "essay.how.csv").read_text(encoding="utf-8")
    exporting.run(small.folder, "essay", exporting.Options())
    book = openpyxl.load_workbook(place / "essay.xlsx")
    assert book.sheetnames == ["1 why", "2 how"]
    for tab, mark in zip(book, (2, 3.5), strict=True):
        table(tab)[0][MARK].value = mark
    book.save(place / "essay.xlsx")
    assert importing.run(small.folder, "essay", [place], []).waiting == []
    assert [saved(small, "student01", each, "essay")[0] for each in ("why", "how")] == [2, 3.5]


def test_the_gradebook_gives_each_exercise_and_question_a_column(team):
    hand_in(team, "student02", work(earned=2.5))
    team.grade()
    team.mark("student01", 8)
    team.mark("student01", 9, name="autograd-mul-check")
    hand_in(team, "student03", work(earned=0))
    header, *rows = csv.reader(io.StringIO(run("gradebook", "--by-exercise").stdout))
    parts = ("autograd-mul (10)", "autograd-pow (7)", "autograd-written (10)")
    assert header[8:] == ["late_penalty", *(f"{LESSON}/{each}" for each in parts)]
    assert [[row[5], *row[8:]] for row in rows] == [
        ["24", "0", "9", "7", "8"],
        ["12.5", "0", "10", "2.5", ""],
        [""] * 5,
        [""] * 5,
    ]
    with pytest.raises(CourseError, match="Canvas would take each column for an assignment"):
        run("gradebook", "--by-exercise", "--format", "canvas")
