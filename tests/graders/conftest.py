import pytest

from graders import live


@pytest.fixture(autouse=True)
def reference_library_and_empty_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    with live.only([]):
        yield
