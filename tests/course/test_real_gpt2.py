"""The published distilgpt2. No other test asks the hub for anything."""

import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import hub, models
from graders import catalog, live
from graders import workspace as saved
from graders.source import reference_answer
from tests.course.helpers import course, python

pytestmark = pytest.mark.slow

NAME, PROMPT = "distilbert/distilgpt2", "The best way to understand a neural network is to"
GENERATE = f"""
import importlib.util
from autograd_lib import hub, models
assert "site-packages" in hub.__file__
assert not any(map(importlib.util.find_spec, ["course", "graders", "torch", "transformers"]))
published = hub.pretrained({NAME!r})
model = models.GPT2.from_published(published.config, published.state_dict())
ids = models.generate(model, published.tokenizer.encode({PROMPT!r}), 8, temperature=0)
print(published.tokenizer.decode(ids))
"""


@pytest.fixture(scope="module")
def published():
    try:
        return hub.pretrained(NAME)
    except hub.Unavailable as error:
        pytest.skip(f"could not get the real weights: {error}")


def test_every_piece_together_gives_hugging_faces_logits_and_text(published):
    pytorch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    theirs = transformers.GPT2LMHeadModel.from_pretrained(NAME, local_files_only=True).eval()
    prompt = published.tokenizer.encode(PROMPT)
    pieces = [piece for piece in catalog.all_pieces() if not piece.is_program]
    with live.only([]), torch.no_grad():
        for piece in pieces:
            live.install_source(piece, reference_answer(piece))
        ours = models.GPT2.from_published(published.config, published.state_dict())
        ids = models.generate(ours, prompt, 50, temperature=0)
        logits = ours(torch.tensor([ids]))[0].numpy()
    with pytorch.no_grad():
        expected = theirs(pytorch.tensor([ids])).logits[0].numpy()
    np.testing.assert_allclose(logits, expected, rtol=0, atol=1e-3)
    # Each token is the one that they would choose after those before it, so their text is the same.
    assert len(ids) == len(prompt) + 50
    assert ids[len(prompt) :] == expected[len(prompt) - 1 : -1].argmax(1).tolist()


def test_a_students_package_generates_text_in_a_new_environment(published, tmp_path):
    for piece in catalog.all_pieces():
        saved.save(piece.id, reference_answer(piece))
    course("package", tmp_path / "project")
    venv.create(environment := tmp_path / "venv")
    paths = {"base": str(environment), "platbase": str(environment)}
    interpreter = Path(sysconfig.get_path("scripts", "venv", paths), Path(sys.executable).name)
    project = f"{tmp_path / 'project'}[pretrained]"
    python("-m", "pip", "--python", interpreter, "install", "--quiet", "--no-compile", project)
    run = python("-I", "-c", GENERATE, cwd=tmp_path, program=interpreter)
    assert run.stdout.strip() == f"{PROMPT} look at the neural network and see if"
