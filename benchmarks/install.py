"""From nothing to a first green check: download, size on disk and time, with an empty cache.

python benchmarks/install.py [run] [handout]

`run` is `./run` in a fresh copy of this folder, and `handout` is pip with lesson 1's handout in a
new virtual environment. Each then opens `course lab`, and a kernel of that server runs lesson 1
up to its first check, with the right answer filled in. No browser is started. For Linux and macOS.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import nbformat
from jupyter_client import BlockingKernelClient

from course import handout, materials

ROOT = Path(__file__).resolve().parents[1]
LESSON = "01_tensors"
LAB = ["lab", "--", "--no-browser", "--ip=127.0.0.1", "--port=0"]
UNITS = {"bytes": 1e-6, "kB": 1e-3, "MB": 1}


def by_run(scratch: Path) -> tuple[list[list], Path, Path]:
    """The commands, the environment that they make, and where pip's output goes."""
    clone = scratch / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    return [[clone / "run", *LAB]], clone / ".course-env", clone / ".course-env" / "install.log"


def by_handout(scratch: Path) -> tuple[list[list], Path, Path]:
    archive, prefix = handout.write([LESSON], scratch / "handout.zip")[0], scratch / "env"
    print(f"The handout itself is {archive.stat().st_size / 1e6:.1f} MB.")
    python = prefix / "bin" / "python"
    commands = [
        [sys.executable, "-m", "venv", prefix],
        [python, "-m", "pip", "install", archive],
        [python, "-m", "course", *LAB],
    ]
    return commands, prefix, scratch / "output"


def first_cells() -> list[str]:
    """The student's notebook as far as its first check, with the solution's answer."""
    solution = nbformat.read(materials.notebook("solutions", LESSON), as_version=4)
    answers = {cell.id: cell.source for cell in solution.cells if cell.source.startswith("%%piece")}
    cells = nbformat.read(materials.notebook("lessons", LESSON), as_version=4).cells
    code = [answers.get(cell.id, cell.source) for cell in cells if cell.cell_type == "code"]
    return code[: code.index(next(iter(answers.values()))) + 2]


def pass_first_check(server: subprocess.Popen, runtime: Path, cells: list[str]) -> None:
    while not any(path.read_bytes().endswith(b"}") for path in runtime.glob("jpserver-*.json")):
        if server.poll() is not None:
            sys.exit(f"JupyterLab did not start:\n{(runtime.parent / 'output').read_text('utf-8')}")
        time.sleep(0.1)
    info = json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())
    token = {"Authorization": f"token {info['token']}"}
    with urlopen(Request(f"{info['url']}api/kernels", b"{}", token)) as reply:
        connection = runtime / f"kernel-{json.load(reply)['id']}.json"
    kernel = BlockingKernelClient(connection_file=str(connection))
    kernel.load_connection_file()
    kernel.start_channels()
    for cell in cells:  # A check raises unless it gives full marks.
        reply = kernel.execute(cell, reply=True, timeout=300)["content"]
        if reply["status"] != "ok":
            sys.exit(f"A cell failed: {reply['evalue']}")
    kernel.stop_channels()


def measure(way: str, scratch: Path) -> str:
    commands, prefix, log = {"run": by_run, "handout": by_handout}[way](scratch)
    cells, runtime = first_cells(), scratch / "runtime"
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env["JUPYTER_RUNTIME_DIR"] = str(runtime)
    for name in ("PIP_CACHE_DIR", "MPLCONFIGDIR", "IPYTHONDIR", "COURSE_WORKSPACE"):
        env[name] = str(scratch / name)
    with (scratch / "output").open("wb") as output:
        options = {"cwd": scratch, "env": env, "stdout": output, "stderr": output}
        started = time.perf_counter()
        for command in commands[:-1]:
            subprocess.run(command, check=True, **options)
        with subprocess.Popen(commands[-1], stdin=subprocess.DEVNULL, **options) as server:
            try:
                pass_first_check(server, runtime, cells)
                seconds = time.perf_counter() - started
            finally:
                server.terminate()
    sizes = re.findall(r"Downloading \S+ \(([\d.]+) (\w+)\)", log.read_text(encoding="utf-8"))
    download = sum(float(size) * UNITS[unit] for size, unit in sizes)
    disk = int(subprocess.check_output(["du", "-sk", prefix]).split()[0]) * 1024 / 1e6
    return (
        f"{download:.0f} MB downloaded, {disk:.0f} MB on disk, first green check at {seconds:.0f} s"
    )


if __name__ == "__main__":
    for way in sys.argv[1:] or ["run", "handout"]:
        with TemporaryDirectory() as folder:
            print(f"{way}: {measure(way, Path(folder))} (load {os.getloadavg()[0]:.1f})")
