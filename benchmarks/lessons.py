"""How long each solved lesson takes in a real kernel, and its kernel's peak memory (Linux)."""

import time
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from course import materials
from course.environment import activate
from graders import catalog

PEAK_MEGABYTES = "import resource; resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024"


def main() -> None:
    activate()
    for lesson in catalog.LESSONS:
        notebook = nbformat.read(materials.notebook("solutions", lesson), as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(PEAK_MEGABYTES))
        client = NotebookClient(notebook, extra_arguments=["--log-level=ERROR"])
        with TemporaryDirectory() as folder:
            started = time.perf_counter()
            client.execute(cwd=folder)
        seconds = time.perf_counter() - started
        print(
            f"{lesson:<14}{seconds:5.1f} s {notebook.cells[-1].outputs[0].data['text/plain']:>5} MB"
        )


if __name__ == "__main__":
    main()
