import pytest


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Keep each test away from the developer's own workspace and Jupyter settings."""
    for variable in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
        (tmp_path / variable).mkdir()
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.setenv("COURSE_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    return tmp_path / "workspace"


@pytest.fixture
def foreign_kernel(tmp_path, monkeypatch):
    """The user has a `python3` kernel of another environment, which Jupyter would prefer."""
    folder = tmp_path / "JUPYTER_DATA_DIR" / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = '{"argv": ["no-such-python"], "display_name": "Other", "language": "python"}'
    (folder / "kernel.json").write_text(spec, encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """A folder as `course init` leaves it. Copy it before changing it."""
    from course import classroom

    root = tmp_path_factory.mktemp("new course") / "class"
    classroom.init(root)
    return root
