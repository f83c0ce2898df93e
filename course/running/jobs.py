"""A job: one student's answers in, their results out. It needs no file of the course folder.

What a worker sends back was made in the process that ran the student's code, so it is checked here.
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

from autograd_lib.host import IN_BROWSER
from course.errors import CourseError
from course.folders import write_files
from course.running import sandbox, scoring, version
from course.running.guard import Guard
from graders import catalog, simulation
from graders.editions import LATEST
from graders.own import visiting

# Apple's numerical libraries do not survive a fork, and Windows has none.
CAN_FORK = sys.platform == "linux"
REPORT_CHARACTERS = 50_000
_START_SECONDS = 120
_LEAST_FREE_BYTES = 4 * 2**20
_ENDINGS = {-9: "killed", -24: "cpu"}  # SIGKILL and SIGXCPU, which Windows has no names for.
_STYLE = r"""(?:[\w\s:;,.#%-]|rgba?\([\d\s,.]*\))*"""
_TAG = re.compile(rf"""<(/?)(div|span|b|i|code|pre|table|tr|td)(?: style="{_STYLE}")?>""")


class Fault(Exception):
    """The machine could not run a job. That is never the student's loss."""


@dataclass(frozen=True)
class Limits:
    """For one exercise."""

    cpu_seconds: int = 20
    wait_seconds: int = 60
    memory_mb: int = 2048

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Limits":
        known = [each.name for each in fields(cls)]
        for name, value in settings.items():
            if name not in known:
                raise CourseError(f"c.CourseGrade has no {name}. It has {', '.join(known)}.")
            least = 512 if name == "memory_mb" else 1
            if type(value) is not int or not least <= value <= 10**6:
                raise CourseError(f"c.CourseGrade.{name} must be a whole number from {least} up.")
        return cls(**settings)


@dataclass(frozen=True)
class Task:
    piece: str
    answer: str | None
    points: float
    hidden: bool
    edition: int = LATEST
    pretend_gpu: str = "graded"


@dataclass(frozen=True)
class Job:
    lesson: str
    tasks: tuple[Task, ...]
    limits: Limits
    sandboxed: bool = False
    private: tuple[str, ...] = ()
    """Folders to hide, even if they lie inside Python's own."""
    code: str = ""
    """The `code_digest` that the machine must have, if it is another one."""
    for_student: bool = False
    """It runs among a student's own packages, which grading will not have."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The instructor's own modules and data."""
    earlier: Mapping[str, str] = field(default_factory=dict)
    """Passing answers from other notebooks, to pieces that this copy has no reference for."""


@dataclass(frozen=True)
class Verdict:
    score: float
    message: str
    html: str
    cause: str | None
    diagnosis: str = ""
    findings: tuple[str, ...] = ()
    by_clock: bool = False
    """It was stopped by the clock, and not for the work that it did."""


@dataclass(frozen=True)
class Outcome:
    verdicts: dict[str, Verdict]
    unprotected: str | None
    """Why the job ran outside the sandbox that it asked for."""

    @property
    def warning(self) -> str | None:
        return self.unprotected and (
            f"No sandbox: {self.unprotected}. Students' code runs with all the rights of "
            "this account, and can read and change its files and use the network."
        )


def run(job: Job, fork: bool = CAN_FORK) -> Outcome:
    if IN_BROWSER:
        return Outcome(_run_here(job), None)
    if job.code and job.code != version.code_digest(job.lesson):
        raise Fault("a worker has another version of the course installed")
    job = replace(job, sandboxed=job.sandboxed and not os.environ.get(sandbox.ACCOUNT))
    unprotected = sandbox.problem() if job.sandboxed else None
    job = replace(job, sandboxed=job.sandboxed and not unprotected)
    verdicts = _run_tasks(job, fork, {})
    # A pause or a signal from outside looks like the answer's doing, but does not happen twice.
    sure = {name: each for name, each in verdicts.items() if each.cause not in ("endless", "crash")}
    return Outcome(_run_tasks(job, fork, sure), unprotected)


def _run_here(job: Job) -> dict[str, Verdict]:
    """A browser has no worker. Only a student's own answers run there, so it needs no sandbox."""
    verdicts, request = {}, _request(job, [], [], fork=False)
    with TemporaryDirectory(prefix="course-") as folder:
        write_files(Path(folder), job.files)
        request["own"] = folder
        sys.path.insert(0, folder)  # The workspace may have earlier versions of these modules.
        with visiting(Path(folder)):
            if obstacle := simulation.obstacle(*(catalog.piece(task.piece) for task in job.tasks)):
                raise CourseError(obstacle.text)
            for task in filter(lambda task: task.hidden, job.tasks):
                catalog.hidden_cases(catalog.piece(task.piece))
            guard = Guard()
            for task in job.tasks:
                others = scoring.stand_ins(request, asdict(task))
                reply = scoring.reply(request, asdict(task), others, guard)
                verdicts[task.piece] = _verdict(task, json.dumps(reply).encode(), job.limits)
                if verdicts[task.piece].score == task.points:
                    request["passed"][task.piece] = task.answer
        sys.path.remove(folder)
    return verdicts


def _run_tasks(job: Job, fork: bool, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """Add the verdicts that are lacking, with as many workers in turn as that takes."""
    retried = False
    while waiting := [task for task in job.tasks if task.piece not in verdicts]:
        passed = [
            task
            for task in job.tasks
            if task.piece in verdicts and verdicts[task.piece].score == task.points
        ]
        try:
            _launch(job, waiting if fork else waiting[:1], passed, fork, verdicts)
        except Fault:
            if retried:
                raise
            retried = True
    return {task.piece: verdicts[task.piece] for task in job.tasks}


def _request(job: Job, tasks: list[Task], passed: list[Task], fork: bool) -> dict[str, Any]:
    return {
        "lesson": job.lesson,
        "tasks": [asdict(task) for task in tasks],
        "passed": {**job.earlier, **{task.piece: task.answer for task in passed}},
        "answers": {task.piece: task.answer for task in job.tasks},
        "limits": asdict(job.limits),
        "fork": fork,
        "sandboxed": job.sandboxed,
        "for_student": job.for_student,
    }


def _launch(
    job: Job, tasks: list[Task], passed: list[Task], fork: bool, verdicts: dict[str, Verdict]
) -> None:
    """Start one worker, and add to `verdicts` whatever it finishes."""
    request = _request(job, tasks, passed, fork)
    allowed = job.limits.wait_seconds * (2 * len(tasks) if fork else 1)
    with (
        TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True) as scratch,
        TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True) as own,
    ):
        write_files(Path(own), job.files)
        request["own"] = own
        command = [sys.executable, "-s", "-P", "-m", "course.running.worker"]
        try:
            done = subprocess.run(
                sandbox.around(command, job.private, [own]) if job.sandboxed else command,
                input=json.dumps(request).encode(),
                capture_output=True,
                cwd=scratch,
                env=sandbox.environment(sandbox.SCRATCH if job.sandboxed else scratch),
                timeout=allowed + (_START_SECONDS if fork else 5),
                **sandbox.as_account(scratch, own),
            )
            output, ending = done.stdout, _ENDINGS.get(done.returncode, "crash")
            has_left_off = fork and not done.returncode
            errors = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}"
        except subprocess.TimeoutExpired as late:
            output, ending, errors = late.stdout or b"", "wait", "it did not answer in time"
            has_left_off = False
        except OSError as error:
            raise Fault(f"Python did not start ({error})") from error
    if not job.sandboxed and shutil.disk_usage(gettempdir()).free < _LEAST_FREE_BYTES:
        raise Fault(f"the disk of {gettempdir()} is full")
    # A worker sends a line when it is ready, and then one for each task.
    ready, *lines = output.split(b"\n")
    if ready == b"ready" and not fork and len(lines) < 2 and ending != "killed":
        lines = [json.dumps({"lost": ending}).encode(), b""]
    for task, line in zip(tasks, lines[:-1] if ready == b"ready" else [], strict=False):
        verdicts[task.piece] = _verdict(task, line, job.limits)
    if tasks[0 if has_left_off else -1].piece not in verdicts:
        raise Fault(f"the grading process stopped ({errors.splitlines()[-1][:200]})")


def _verdict(task: Task, line: bytes, limits: Limits) -> Verdict:
    try:
        reply = json.loads(line)
        findings = tuple(_text(each, 200) for each in reply.get("findings", [])[:5])
        if "lost" in reply:
            cause, what = {
                "crash": ("crash", "made Python exit or crash"),
                "cpu": ("endless", f"was stopped after {limits.cpu_seconds} seconds of work"),
                "wait": ("endless", f"was stopped after {limits.wait_seconds} seconds"),
                "tampered": ("forbidden", "changed the checks while they ran"),
            }[reply["lost"]]
            return replace(_lost(task, cause, what, findings), by_clock=reply["lost"] == "wait")
        score, cause = float(reply["score"]), reply["cause"]
        if not (math.isfinite(score) and 0 <= score <= task.points):
            raise ValueError(score)
        if cause is not None and not re.fullmatch(r"[\w.-]{1,80}", cause):
            raise ValueError(cause)
        message, html = _text(reply["message"], REPORT_CHARACTERS), reply["html"]
        if len(html) > REPORT_CHARACTERS or not _is_plain_markup(html):
            html = _as_html(message)
        diagnosis = _text(reply["diagnosis"] or "", 2000)
        return Verdict(score, message, _text(html, len(html)), cause, diagnosis, findings)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        what = "sent a result that no check gives"
        return _lost(task, "forbidden", what, (what,))


def _lost(task: Task, cause: str, what: str, findings: tuple[str, ...]) -> Verdict:
    message = f"{task.piece}: 0 of {task.points:g} points. This answer {what}."
    return Verdict(0.0, message, _as_html(message), cause, f"This answer {what}.", findings)


def _text(text: str, longest: int) -> str:
    cut = text[:longest] + " ... (cut short)" * (len(text) > longest)
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", cut)


def _is_plain_markup(html: str) -> bool:
    """Whether it has only the few tags that a report has, each of them closed."""
    opened: list[str] = []
    for tag in _TAG.finditer(html):
        if not tag[1]:
            opened.append(tag[2])
        if "position" in tag[0].lower() or (tag[1] and (not opened or opened.pop() != tag[2])):
            return False
    return not opened and "<" not in _TAG.sub("", html)


def _as_html(message: str) -> str:
    return f'<pre style="white-space:pre-wrap">{escape(message)}</pre>'
