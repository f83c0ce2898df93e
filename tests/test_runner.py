"""`./run test` says what it left out, and fails if any of its steps does."""

import pytest

from tests import __main__ as runner

SAMPLES = {
    "test_oracle.py": "import pytest\npytest.importorskip('no_such_oracle')",
    "test_some.py": (
        "import pytest\n"
        "def test_quick(): assert True\n"
        "@pytest.mark.slow\n"
        "def test_slow(): assert False\n"
        "@pytest.mark.skip(reason='needs a browser')\n"
        "def test_page(): assert False\n"
    ),
}


@pytest.mark.slow
def test_arguments_reach_pytest_and_each_skip_is_told_with_its_reason(tmp_path, capfd):
    for name, text in SAMPLES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert not runner.main([str(tmp_path), "-n0"])
    said = capfd.readouterr().out
    assert "1 test: needs a browser" in said
    assert (
        "1 whole file: could not import 'no_such_oracle': No module named 'no_such_oracle'\n"
        in said
    )
    assert said.endswith("`./run test --all` runs them too.\nAll that ran passed.\n")
    assert runner.main([str(tmp_path), "-n0", "--all"])
    assert capfd.readouterr().out.endswith("Failed: pytest.\n")


@pytest.mark.parametrize("broken", [None, "mypy", "nbval", "pytest"])
def test_any_step_that_fails_fails_the_run(broken, monkeypatch, capfd):
    monkeypatch.setattr(runner, "passes", lambda name, *rest: (name != broken, b""))
    assert runner.main(["--all"]) == bool(broken)
    assert capfd.readouterr().out.endswith(
        f"Failed: {broken}.\n" if broken else "Everything passed.\n"
    )
