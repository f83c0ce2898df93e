import pytest

from tests.course.helpers import made_once, path_with

# The files with the longest tests. They start first, so that no worker is left alone with one.
LONGEST = (
    *("site", "own_class", "browser", "classroom", "formgrader", "demo", "lessons_on_gpu"),
    *("in_browser", "colab", "package", "release", "gradescope", "lessons", "random_terms"),
)


def pytest_collection_modifyitems(items):
    rank = {f"test_{name}.py": number for number, name in enumerate(LONGEST)}
    items.sort(key=lambda item: rank.get(item.path.name, len(rank)))


@pytest.fixture(scope="session", autouse=True)
def quick_start(tmp_path_factory):
    """Spare nbgrader's and Jupyter's processes the slow import that `course.cli` skips."""
    folder = tmp_path_factory.mktemp("quick start")
    (folder / "rfc3987_syntax.py").write_text("raise ImportError", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", path_with(folder))
        yield


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder that all the workers of this run see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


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
def new_course(shared):
    """A folder as `course init` leaves it. Copy it before changing it."""
    from course.classroom import creating

    return made_once(shared / "new course", creating.init)


@pytest.fixture
def small(shared, tmp_path, monkeypatch):
    from tests.course.small_class import SmallClass

    return SmallClass(shared, tmp_path, monkeypatch)
