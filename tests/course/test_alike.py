"""The class report's sections, and its list of answers that are alike."""

import re

import pytest

from course.classroom.folder import Folder
from course.notebooks import graded
from course.notebooks.code import essence
from course.pages import alike
from course.running import jobs, pools
from course.sample_class import Student, answer
from tests.course.helpers import cell, read, write
from tests.course.small_class import LESSON, MUL, POW, WRITTEN, starter

ESSAY = (
    "The engine is right, since the chain rule is linear in the upstream gradient. But it runs "
    "<b>about</b> a billion rules, where mine runs thirty."
)
STRANGE = f"""\
%%piece {POW}
class Pow(Op):
    def backward(ctx, grad):
        pile = [grad.abs().max() for step in range(len(ctx.saved_tensors))]
        while pile:
            grad = grad - pile.pop().tanh()  # WRONG
        return grad
"""


def reference(piece=POW):
    return answer(Student(""), piece, cell(read("solutions", LESSON), piece).source)


def natural():
    return reference().replace("grad * n * x", "grad * x") + "  # WRONG"


@pytest.fixture
def listed(small, monkeypatch):
    """Grades a class of these answers, and gives each group as its cell and its students."""

    def check(job):
        verdicts = {}
        for task in job.tasks:
            cause = "unanswered" if "NotImplementedError" in task.answer else None
            score = 0 if cause or "WRONG" in task.answer else task.points
            verdicts[task.piece] = jobs.Verdict(score, "", "", cause)
        return jobs.Outcome(verdicts, None)

    def listed(*works):
        for number, answers in enumerate(works, start=1):
            work = starter()
            for name, text in answers.items():
                cell(work, name).source = text
            write(work, small.folder.submitted(f"student0{number}", LESSON) / f"{LESSON}.ipynb")
        small.grade()
        return [
            (group.cell, "".join(record.student_id[-1] for record in group.students))
            for group in alike.groups(small.folder, LESSON, list(small.records().values()))
        ]

    monkeypatch.setattr(pools, "run", check)
    return listed


def test_shared_essays_and_strange_wrong_answers_are_listed_for_staff_only(listed, small):
    disguised = (
        STRANGE.replace("pile", "heap").replace(" - ", "-").replace("WRONG", "WRONG, I fear")
    )
    odd_number = natural().replace("grad * x", "grad * 3.7 * x")
    assert listed(
        {WRITTEN: ESSAY, POW: STRANGE},
        {WRITTEN: "YOUR ANSWER HERE\n" + ESSAY.upper().replace(" ", "\n  "), POW: odd_number},
        {WRITTEN: ESSAY.replace("thirty", "sixty"), POW: disguised},
        {POW: odd_number},
    ) == [(WRITTEN, "12"), (POW, "13"), (POW, "24")]
    report = small.report()
    assert "no verdict" in report and "but for comments, names or layout" in report
    assert "a billion rules" in report and "<b>about" not in report
    assert "alike" not in small.page("student01") and small.standing("student01")[0] == "graded"


def test_what_is_alike_by_nature_is_not_listed(listed, small):
    ids = [each.id for each in starter().cells]
    question = starter().cells[ids.index(WRITTEN) - 1].source
    kinds = [
        {},
        {
            WRITTEN: "1. Yes. 2. About 2^30, and 30. 3. It gets 1.",
            MUL: reference(MUL),
            POW: natural(),
        },
        {WRITTEN: f"{question}\n\nI do not know.", POW: STRANGE.replace("WRONG", "")},
    ]
    assert listed(*kinds, *kinds) == []
    assert "Answers that are alike" not in small.report()


def test_a_wrong_answer_that_much_of_the_class_has_is_common(listed):
    assert listed(*[{POW: STRANGE}] * 6) == []


def test_a_repairs_broken_program_is_not_listed(new_course):
    source = graded.read(Folder(new_course).source(LESSON))
    model = next(each for each in source if each.id == "autograd-repair")
    frame = [each for each in source if not each.is_answer]
    broken = next(each.source for each in frame if "def penalized_loss" in each.source)
    text = re.search(r"(?s)def penalized_loss.*?\n    return [^\n]*", broken)[0]
    assert not alike.is_unusual(essence(text), alike.usual_for(model, frame, []))
    assert alike.is_unusual(essence(STRANGE), alike.usual_for(model, frame, []))


def test_the_essence_keeps_what_code_does_and_no_more():
    loop = "def f(a):\n    for x in a:\n        g(x)\n        h(a)"
    assert essence(loop) == essence(
        'def f(b: list) -> None:\n\t"Mine."\n\tfor y in (b): g(y); h(b)'
    )
    assert essence(loop) != essence(loop.replace("        h", "    h"))
    assert essence(loop) != essence(loop.replace("h(a)", "h(x)"))
    assert essence("def f(a)  # one\n  g(a)") == essence("def f( a )\n    g(a)  # two")
    kernel = 'c("""__global__ void k(real* y) {\n int i = 0;\n y[i] = 1; }""")'
    assert essence(kernel) == essence(kernel.replace("i = 0;", "j=0; // go").replace("[i]", "[j]"))
    assert essence(kernel) != essence(kernel.replace("= 1", "= 2"))


def test_sections_are_shown_only_if_the_roster_has_them(listed, small):
    listed({POW: reference(), MUL: reference(MUL)}, {MUL: reference(MUL)}, {})
    assert "<h3>Sections" not in small.report()
    small.enrol("id,section\nstudent01,Lab 10\nstudent02,Lab 10\nstudent03,\nstudent04,Lab 2 <b>\n")
    table = re.search(r"(?s)<h3>Sections.*?</thead>(.*?)</table>", small.report())[1]
    rows = [" ".join(re.sub("<.*?>", " ", row).split()) for row in table.split("</tr>")[:-1]]
    assert rows == [
        "Lab 2 &lt;b&gt; 0 of 1 none none 0 0",
        f"Lab 10 2 of 2 13.5 13.5 0 0 {POW}",
        f"No section 1 of 1 0 0 1 0 {MUL}",
    ]
