"""What `./run test` runs: python -m tests [--all] [PYTEST ARGUMENTS]

With no arguments for pytest, the linters and nbval run too. `--all` adds the tests that are
marked slow, and the projects' notebooks.
"""

import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
CHECKS = {
    "ruff check": ["-m", "ruff", "check", "."],
    "ruff format": ["-m", "ruff", "format", "--check", "."],
    "mypy": ["-m", "mypy"],
    "lint-imports": ["-c", "from importlinter.cli import lint_imports_command as main; main()"],
    "course build": ["-m", "course", "build", "--check"],
}


def passes(name, arguments, is_held_back=False):
    """Output that is held back is shown whole at the end, since something else runs beside it."""
    # The tests run two at a time, on arrays too small to gain from threads. They start hundreds of
    # Pythons, each of which would compile the project again if it could not keep the bytecode.
    variables = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
    if name == "nbval":  # A lesson would download a published model.
        variables["HF_HUB_OFFLINE"] = "1"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} if is_held_back else {}
    if not is_held_back:
        print(f"\n== {name}", flush=True)
    done = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=os.environ | variables, **streams
    )
    return not done.returncode, b"" if done.returncode == 0 else done.stdout or b""


def skipped(report):
    """How many tests, and how many whole files of them, were skipped for each reason."""
    found = Counter()
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        for skip in case.findall("skipped"):
            if case.get("classname"):
                found[skip.get("message"), "test"] += 1
            else:
                found[skip.text.rpartition("Skipped: ")[2][:-2], "whole file"] += 1
    return found


def verdict(failed, skips, is_whole, has_slow):
    lines = []
    if skips:
        lines.append("Skipped:")
        for (reason, unit), count in sorted(skips.items()):
            lines.append(f"  {count} {unit}{'s' * (count != 1)}: {reason}")
    if not has_slow:
        lines.append("The slow tests were left out. `./run test --all` runs them too.")
    if failed:
        lines.append(f"Failed: {', '.join(failed)}.")
    elif skips or not (is_whole and has_slow):
        lines.append("All that ran passed.")
    else:
        lines.append("Everything passed.")
    return "\n".join(lines)


def main(arguments):
    has_slow = "--all" in arguments
    theirs = [each for each in arguments if each != "--all"]
    results = {}
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as beside:
        report, pytest = Path(scratch, "report.xml"), ["-m", "pytest", "-q", "-n", "2"]
        if not theirs:
            checks = {
                name: beside.submit(passes, name, each, True) for name, each in CHECKS.items()
            }
            lessons = sorted(ROOT.glob("solutions/**/*.ipynb" if has_slow else "solutions/*.ipynb"))
            nbval = [*pytest, "--dist", "loadscope", "--nbval-lax", "--nbval-current-env", *lessons]
            results["nbval"], _ = passes("nbval", nbval)
            for name, check in checks.items():
                results[name], said = check.result()
                print(f"\n== {name}: {'passed' if results[name] else 'failed'}", flush=True)
                sys.stdout.buffer.write(said)
        chosen = [] if has_slow else ["-m", "not slow"]
        tests = [*pytest, "--dist", "worksteal", f"--junitxml={report}", *chosen, *theirs]
        results["pytest"], _ = passes("pytest", tests)
        failed = [name for name, has_passed in results.items() if not has_passed]
        print(f"\n{verdict(failed, skipped(report), not theirs, has_slow)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
