"""The example in docs/own-exercises.md works as written, under plain nbgrader's scoring."""

import re
from pathlib import Path

from nbclient import NotebookClient
from nbformat import v4
from nbgrader.utils import determine_grade

from graders.report import RESULT_MIME

PAGE = Path(__file__).parents[2] / "docs" / "own-exercises.md"


def test_the_pages_example(tmp_path):
    text = PAGE.read_text(encoding="utf-8")
    module, start, answer, check = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    (tmp_path / "softplus.py").write_text(module, encoding="utf-8")
    attempts = {
        "grad * x.sigmoid()": (6, None),
        "grad * (x > 0)": (0, "as-relu"),
        "x.sigmoid()": (0, "upstream-ignored"),
        "grad * x.detach().sigmoid()": (4, "graph-cut"),
    }
    sources = [start]
    for rule in attempts:
        sources += [answer.replace("grad * x.sigmoid()", rule), check]
    notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, sources)))
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=str(tmp_path))
    for cell, (score, cause) in zip(notebook.cells[2::2], attempts.values(), strict=True):
        cell.metadata.nbgrader = {"grade": True, "solution": False, "points": 6}
        assert determine_grade(cell)[0] == score
        assert cell.outputs[0].data[RESULT_MIME]["cause"] == cause
    assert not (tmp_path / "workspace").exists()
