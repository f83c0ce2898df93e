"""What is special about the project on GPT-2: its model, and the project that it builds on."""

import shutil

import pytest

from autograd_lib import hub, models
from course import scope
from graders.blanking import blank_pieces
from graders.datasets.gpt2 import TinyGPT2, lighthouse_log, published_gpt2
from tests.course.helpers import ROOT, python


@pytest.mark.parametrize("variable", ["NBGRADER_EXECUTION", "HF_HUB_OFFLINE"])
def test_the_hub_is_not_asked_in_grading_or_offline(variable, monkeypatch, capsys):
    monkeypatch.setenv(variable, "1")
    monkeypatch.setattr(hub, "pretrained", lambda name: pytest.fail("asked the hub"))
    assert isinstance(published_gpt2("distilbert/distilgpt2"), TinyGPT2)
    assert capsys.readouterr().out.endswith(", so this notebook goes on with a tiny model.\n")


def test_a_folder_with_no_model_gives_the_tiny_one_and_the_reason(tmp_path, capsys):
    pytest.importorskip("tokenizers")
    assert isinstance(published_gpt2(tmp_path), TinyGPT2)
    said = capsys.readouterr()
    assert "tiny model" in said.out and "no model.safetensors" in said.out and not said.err


def test_the_tiny_model_spells_and_shares_the_memory_of_its_weights():
    tiny = TinyGPT2()
    weights = tiny.state_dict()
    model = models.GPT2.from_published(tiny.config, weights)
    ids = models.generate(model, tiny.tokenizer.encode("The func"), 4, temperature=0)
    assert tiny.tokenizer.decode(ids) == "the function"
    for each in weights.values():
        each.zero_()
    assert not any(parameter.any() for parameter in model.parameters())


def test_no_held_out_day_is_trained_on():
    train, held = (text.splitlines() for text in lighthouse_log())
    assert held and not set(train) & set(held)


def test_the_first_cell_says_whose_attention_runs(tmp_path):
    said = python("-c", "import graders; graders.start('11_gpt2')", cwd=tmp_path).stdout
    assert "09_attention: the reference code runs." in said and "08_recurrence" not in said


@pytest.mark.slow
def test_with_attention_still_open_the_first_cell_names_what_is_missing(tmp_path):
    for package in ("autograd_lib", "graders"):
        shutil.copytree(ROOT / package, tmp_path / package)
    blank_pieces(tmp_path, scope.of(["09_attention", "11_gpt2"]).secret)
    said = python("-c", "import graders; graders.start('11_gpt2')", cwd=tmp_path).stdout
    assert "09_attention: this copy has no reference, so finish `attention-embedding`" in said
