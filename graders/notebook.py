"""The calls that a lesson makes, and the `%%piece` magic."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any

from autograd_lib.host import IN_BROWSER
from graders import catalog, colab, editions, live, open_notebook, own, report, simulation
from graders.diagnosis.errors import ENDLESS
from graders.errors import CheckFailed, CourseError, Endless, Forbidden
from graders.open_notebook import MAGIC_LINE
from graders.piece import Piece
from graders.report import progress as progress_map
from graders.report import scores as score_table
from graders.report.html import BLUE, panel, prose
from graders.session import Session
from graders.source import SOLUTION_MARKER, is_blank, reference_answer
from graders.standing import Standing, standings

_session = Session()


def ignore_workspace() -> None:
    """Neither load nor save the student's pieces in this kernel."""
    _session.workspace_ignored = True


def start(
    lesson: str | None = None,
    edition: int = 1,
    points: Mapping[str, float] | None = None,
    name: str | None = None,
    pretend_gpu: str = "graded",
) -> None:
    """Prepare the kernel for a lesson, and say whose code runs.

    `points` has the notebook's exercises, with 0 for those that are only practice. `name` is that
    of a part of the lesson, or of an instructor's assignment that follows it.
    With no lesson it only turns on `%%piece`, for a notebook of an instructor's own exercises.
    """
    if shell := _shell():
        shell.register_magic_function(_piece, "cell", "piece")
        if _magic_first not in shell.input_transformers_cleanup:
            shell.input_transformers_cleanup.insert(0, _magic_first)
            shell.events.register("pre_run_cell", _follow_switches)
    if lesson is None:
        return
    _refuse_to_grade_from_a_handout(lesson)
    asked = editions.declared(lesson, edition, points, name, pretend_gpu)
    own.fetch_files(asked.notebook)
    if asked.has_own_exercises:
        _load_own_exercises(asked)
    obstacle = simulation.obstacle(*catalog.lesson_pieces(lesson))
    if obstacle and os.environ.get("NBGRADER_EXECUTION") == "autograde":
        _give_up(obstacle.text)
    restart = " Then restart this notebook's kernel." * (not IN_BROWSER)
    _load(asked, *[obstacle.text + restart] if obstacle else [])


def keep_on_drive() -> None:
    """On Colab: keep your pieces on your Google Drive, and load those that are there."""
    colab.connect_drive()
    if _session.edition:
        _load(_session.edition)
    else:
        _tell(colab.choose_workspace())


def include_hidden(piece_id: str) -> None:
    """Add the piece's hidden cases to its checks."""
    catalog.hidden_cases(catalog.piece(piece_id))
    _session.with_hidden.add(piece_id)


def check(piece_id: str) -> None:
    """Check the answer that was run last, show the report, and raise if it is below full marks."""
    result = _session.check(piece := catalog.piece(piece_id))
    _offer_programs(piece)
    # nbgrader takes the first result as partial credit, and nbval needs the error after it.
    if shell := _shell():
        shell.displayhook(_Output(report.as_bundle(result)))
    elif result.passed or result.is_excused:
        print(report.as_text(result))
    if not result.passed and not result.is_excused:
        raise CheckFailed(report.headline(result), report.as_text(result))


def supplied(piece_id: str) -> None:
    """Show the code of an exercise that this class does not ask for, and put it to use."""
    _offer_programs(piece := catalog.piece(piece_id))
    code = SOLUTION_MARKER.sub("", reference_answer(piece))
    text = f"This one is supplied, so there is nothing to write.\n\n```python\n{code}\n```"
    _show({"text/plain": code, "text/markdown": text})


def hint(piece_id: str) -> None:
    """Show the next hint for an exercise. After the last one, they start again."""
    piece = _named(piece_id)
    if not (hints := piece.hints):
        raise CourseError(f"Exercise {piece.id} has no hints.")
    shown = _session.hints_shown.get(piece.id, 0) % len(hints)
    _session.hints_shown[piece.id] = shown + 1
    more = "\n\nRun this again for the next hint." if shown + 1 < len(hints) else ""
    label, text = f"Hint {shown + 1} of {len(hints)}.", hints[shown] + more
    _show({"text/plain": f"{label} {text}", "text/markdown": f"**{label}** {text}"})


def use_reference(piece_id: str) -> None:
    """Run the reference in place of your piece, in every lesson from now on, for no points."""
    _tell(_session.use_reference(piece := _named(piece_id)))
    _offer_programs(piece)


def use_mine(piece_id: str) -> None:
    """Undo `use_reference`."""
    piece = _named(piece_id)
    with _errors_naming(piece):
        _tell(_session.use_mine(piece))


def progress() -> None:
    """Show a map of the library, and which of its pieces are yours."""
    pieces = catalog.all_pieces()
    found = standings(pieces) if _session.uses_workspace else [Standing(each) for each in pieces]
    _show({"text/plain": progress_map.as_text(found), "text/html": progress_map.as_html(found)})


def scores(path: str | os.PathLike[str] | None = None) -> None:
    """Show every score that `course check` gives this notebook as it was last saved, or `path`."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return  # It was left in a notebook that is being graded.
    if path is None:
        file = colab.copy_of_notebook() if colab.is_here() else open_notebook.path()
    else:
        file = Path(path).expanduser().absolute()
    if file is None and _session.edition:  # The table names the file, so a guess misleads nobody.
        file = Path(f"{_session.edition.notebook}.ipynb").absolute()
    if file is None or not file.is_file():
        problem = f"There is no file {file}" if file else "This notebook's file is not known"
        lesson = _session.edition.notebook if _session.edition else catalog.LESSONS[0]
        raise CourseError(f'{problem}. Save it, and name it: `graders.scores("{lesson}.ipynb")`.')
    saved = datetime.fromtimestamp(file.stat().st_mtime)
    _show(score_table.as_bundle(open_notebook.scores(file), file, saved))


@dataclass
class _Output:
    bundle: dict[str, Any]

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        return self.bundle

    def __repr__(self) -> str:
        return self.bundle["text/plain"]


def _load(asked: editions.Edition, *remarks: str) -> None:
    where = [colab.choose_workspace()] if colab.is_here() and _session.uses_workspace else []
    problems = _session.start(asked)
    _offer_programs(*catalog.lesson_pieces(asked.lesson))
    _tell(*_whose_code_runs(asked), *problems, *remarks, *where)


def _load_own_exercises(asked: editions.Edition) -> None:
    own.load(Path.cwd())
    known = {each.id for each in catalog.registered()}
    if lost := [each for each in asked.points if not (catalog.lesson_of(each) or each in known)]:
        raise CourseError(
            f"No file in {Path.cwd()} declares {', '.join(lost)}. Keep this notebook beside the "
            "files that came with it, or install your class's newest handout."
        )


def _named(name: str) -> Piece:
    return catalog.named(name, _session.edition.lesson if _session.edition else None)


def _follow_switches(cell: object) -> None:
    _offer_programs(*_session.follow_switches())


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _show(bundle: dict[str, str]) -> None:
    if shell := _shell():
        shell.display_pub.publish(bundle)
    else:
        print(bundle["text/plain"])


def _tell(*lines: str) -> None:
    html = panel("".join(f"<div>{prose(line)}</div>" for line in lines), BLUE)
    _show({"text/plain": "\n".join(lines), "text/html": html})


def _piece(line: str, cell: str) -> None:
    """Put this cell's code into the library: `%%piece EXERCISE-ID`."""
    piece = catalog.piece(line.partition("#")[0].strip())
    with _errors_naming(piece):
        # The blank line stands for the magic, so that line numbers are those of the cell.
        notes = _session.answer(piece, f"\n{cell}")
    if notes:
        _tell(*notes)


@contextmanager
def _errors_naming(piece: Piece) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        where = f"line {error.lineno}: {error.msg}\n    {(error.text or '').strip()}"
        raise CourseError(f"Exercise {piece.id} has a syntax error on {where}") from None
    except Forbidden as error:
        raise CourseError(f"Exercise {piece.id}: {error}") from None
    except Endless:
        raise CourseError(f"Exercise {piece.id}: {ENDLESS.text}") from None
    finally:
        _offer_programs(piece)


def _offer_programs(*pieces: Piece) -> None:
    """Give the notebook the names that these programs define, and those of their lesson."""
    for piece in pieces:
        if piece.is_program and (shell := _shell()):
            kin = [each for each in catalog.all_pieces() if each.module == piece.module]
            names = vars(import_module(piece.module))
            # Another repair's name may be holding its broken program.
            for each in kin:
                if each is piece or not each.repair:
                    shell.push({name: names[name] for name in each.targets})


def _magic_first(lines: list[str]) -> list[str]:
    """Move `%%piece` to the top: IPython knows a cell magic only on the first line."""
    for number, line in enumerate(lines):
        if MAGIC_LINE.match(line):
            return [f"{line.strip()}\n", *lines[:number], *lines[number + 1 :], "\n"]
        if line.startswith("%%"):
            break
    return lines


def _whose_code_runs(asked: editions.Edition) -> list[str]:
    lines = []
    needed = {catalog.lesson_of(name) for piece in asked.graded for name in piece.needs}
    for each in catalog.lessons_up_to(asked.lesson):
        earlier = takewhile(lambda piece: piece.id not in asked.points, catalog.lesson_pieces(each))
        pieces = [it for it in earlier if not (it.is_program or editions.is_optional(it))]
        rest = _left_to_the_reference(pieces)
        if each == asked.notebook or not pieces:
            continue
        if missing := [f"`{piece.id}`" for piece in pieces if _cannot_run(piece)]:
            lines.append(f"{each}: this copy has no reference, so finish {', '.join(missing)}.")
        elif len(rest) == len(pieces):
            if each in (*catalog.CORE, *needed):  # Any other project is not worth a line.
                lines.append(f"{each}: the reference code runs.")
        elif rest:
            lines.append(f"{each}: your code runs, but the reference for {', '.join(rest)}.")
        else:
            lines.append(f"{each}: your code runs, all {len(pieces)} pieces.")
    done = f"{sum(each in _session.passing for each in asked.graded_ids)} of {len(asked.graded)}"
    line = f"{asked.notebook}, this lesson: {done} exercises done."
    line += f" They are worth {sum(asked.points.values()):g} points in all."
    if rest := _left_to_the_reference(asked.graded):
        line += f" The reference runs for {', '.join(rest)}."
    return [*lines, line]


def _left_to_the_reference(pieces: list[Piece]) -> list[str]:
    return [f"`{piece.id}`" for piece in pieces if live.installed(piece.id) is None]


def _cannot_run(piece: Piece) -> bool:
    return is_blank(piece) and live.installed(piece.id) is None


def _refuse_to_grade_from_a_handout(lesson: str) -> None:
    if os.environ.get("NBGRADER_EXECUTION") != "autograde":
        return
    if catalog.hidden_installed() and not any(map(is_blank, catalog.lesson_pieces(lesson))):
        return
    _give_up("a handout is installed here. Install the full autograd-course.")


def _give_up(reason: str) -> None:
    # nbgrader would record an exception as a grade of 0. A dead kernel it reports as a failure.
    print(f"Cannot grade: {reason}", file=sys.__stderr__, flush=True)
    os._exit(1)
