"""The students of `course demo`. Each hands in the reference answers, but for a few slips."""

from dataclasses import dataclass

from course.errors import CourseError

LESSON = "02_autograd"


@dataclass(frozen=True)
class Slip:
    """In the answer to `piece`, the student wrote `wrong` where the reference has `right`."""

    piece: str
    right: str
    wrong: str


@dataclass(frozen=True)
class Student:
    id: str
    slips: tuple[Slip, ...] = ()
    skips: tuple[str, ...] = ()


STUDENTS = (
    Student("student01"),
    Student(
        "student02",
        slips=(
            Slip("autograd-mul", "-grad * (a / b)", "grad * (a / b)"),
            Slip("autograd-pow", "grad * n * x", "grad * x"),
        ),
    ),
    Student(
        "student03",
        slips=(
            Slip("autograd-backward", "grads[parent] + grad if parent in grads else grad", "grad"),
            Slip("autograd-elementwise", "grad * cos(x)", "cos(x)"),
        ),
    ),
    Student(
        "student04",
        slips=(
            Slip("autograd-unbroadcast", ", keepdim=True", ""),
            Slip("autograd-elementwise", "grad / x", "grad / x.data"),
        ),
    ),
    Student(
        "student05",
        slips=(Slip("autograd-sum", "if not keepdim:", "if not keepdim"),),
        skips=("autograd-matmul",),
    ),
)


def answer(student: Student, piece_id: str, reference: str) -> str:
    lines = reference.splitlines()
    text = "\n".join(
        line for line in lines if not line.endswith(("BEGIN SOLUTION", "END SOLUTION"))
    )
    for slip in student.slips:
        if slip.piece == piece_id:
            if slip.right not in text:
                raise CourseError(f"The reference of {piece_id} no longer has {slip.right!r}.")
            text = text.replace(slip.right, slip.wrong)
    return text
