"""What `run_autograder` runs. Gradescope shows what it prints to the staff alone."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from course.classroom import notes
from course.errors import CourseError
from course.gradescope import results, scratch
from graders.workspace import write_atomically


def main() -> None:
    parser = argparse.ArgumentParser(prog="run_autograder")
    parser.add_argument("root", type=Path)
    parser.add_argument("--accounts", nargs=2, default=[None, None], metavar=("VISIBLE", "HIDDEN"))
    parser.add_argument("--self-test", action="store_true", help="Grade the model answers.")
    options = parser.parse_args()
    root = options.root.resolve()
    shipped = root / "source" / "course"
    try:
        if options.self_test:
            _self_test(shipped, options.accounts)
            return
        runs = _runs(shipped, root / "submission", options.accounts)
        found = (
            results.refused(runs[-1]) if runs[-1].record.score is None else results.graded(*runs)
        )
        write_atomically(root / "results" / "results.json", json.dumps(found, indent=1))
    except (CourseError, OSError) as error:
        sys.exit(f"The autograder failed, and gives no score: {error}")
    status, noted = found["extra_data"].values()
    print(f"Status: {status}. Score: {found['score']:g}.", *noted, sep="\n")


def _runs(shipped: Path, submission: Path, accounts: Sequence[str | None]) -> list[scratch.Run]:
    """The visible cases come first, so that an answer has nothing hidden to carry over to them."""
    runs: list[scratch.Run] = []
    for hidden, account in zip((False, True), accounts, strict=True):
        run = scratch.grade(shipped, submission, hidden, account)
        if run.record.score is not None:
            runs.append(run)
        elif run.record.has(notes.Unreadable) and not runs:
            return [run]
        else:
            faults = (each for each in run.record.notes if isinstance(each, notes.MachineFault))
            raise CourseError(next((f"{each.cause}." for each in faults), run.record.note))
    return runs


def _self_test(shipped: Path, accounts: Sequence[str | None]) -> None:
    """An image that lacks something must fail as it is built, and not cost students their marks."""
    (source,) = (shipped / "source").iterdir()
    for run in _runs(shipped, source, accounts):
        if run.record.score is None:
            raise CourseError(run.record.note)
        if lost := [each.id for each in run.record.exercises if each.score < each.max_score]:
            reports = "\n\n".join(run.reports[name] for name in lost)
            raise CourseError(f"the model answers do not earn full marks here.\n\n{reports}")
    print(f"The model answers of {source.name} earn full marks.")


if __name__ == "__main__":
    main()
