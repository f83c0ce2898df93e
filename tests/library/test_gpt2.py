"""GPT-2 on tiny seeded weights, with Hugging Face's model on PyTorch as the oracle."""

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import models, nn
from autograd_lib.nn import functional as F

SIZES = {"vocab_size": 13, "n_positions": 16, "n_embd": 32, "n_layer": 2, "n_head": 4}
IDS = [[3, 1, 4, 1, 5, 9, 2], [6, 5, 3, 5, 8, 9, 7]]


@pytest.fixture
def model(device):
    torch.manual_seed(0)
    made = models.GPT2(models.GPT2Config(**SIZES))
    nn.init.normal_(made.tokens.weight, std=0.2)
    return made.to(device)


@pytest.fixture
def ids(device):
    return torch.tensor(IDS, device=device)


def close(got, expected, tolerance=1e-4):
    np.testing.assert_allclose(got.tolist(), expected.tolist(), rtol=0, atol=tolerance)


@pytest.fixture(scope="module")
def theirs():
    pytorch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    pytorch.manual_seed(0)
    config = transformers.GPT2Config(**SIZES, bos_token_id=None, eos_token_id=None)
    made = transformers.GPT2LMHeadModel(config).eval()
    for parameter in made.parameters():
        pytorch.nn.init.normal_(parameter, std=0.3)
    return made


@pytest.mark.slow
def test_logits_and_gradients_are_those_of_hugging_faces_model(theirs, device, ids):
    pytorch = pytest.importorskip("torch")
    weights = {name: torch.tensor(x.numpy()) for name, x in theirs.state_dict().items()}
    ours = models.GPT2.from_published(theirs.config.to_dict(), weights).to(device)
    theirs.zero_grad()
    expected = theirs(pytorch.tensor(IDS), labels=pytorch.tensor(IDS))
    expected.loss.backward()
    logits = ours(ids)
    F.cross_entropy(logits[:, :-1].flatten(0, 1), ids[:, 1:].flatten()).backward()
    close(logits, expected.logits)
    slopes = models.convert_weights({name: p.grad for name, p in theirs.named_parameters()})
    for name, parameter in ours.named_parameters():
        close(parameter.grad, slopes[name])


@pytest.mark.slow
@pytest.mark.parametrize("options", [(0.5, 50, 1.0), (2.0, 7, 0.6), (1.0, 99, 0.9), (1.0, 1, 0.1)])
def test_sampling_is_that_of_hugging_face(options, device):
    pytorch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    logits = np.random.default_rng(0).normal(size=50)
    scores = pytorch.tensor(logits)[None]
    for tool, option in zip(("Temperature", "TopK", "TopP"), options, strict=True):
        scores = getattr(transformers, f"{tool}LogitsWarper")(option)(None, scores)
    ours = models.sampling_probabilities(torch.tensor(logits, device=device), *options)
    close(ours, scores[0].softmax(0), 1e-9)


def test_a_cache_changes_no_logit(model, ids):
    caches = [models.KVCache() for _ in model.blocks]
    parts = [model(part, caches) for part in ids.split([3, 1, 2, 1], 1)]
    close(torch.cat(parts, 1), model(ids))
    close(model(ids, last_only=True), model(ids)[:, -1:])


def test_generation_repeats_with_a_seed_and_stops_at_the_end_token(model):
    def text(**options):
        generator = torch.Generator().manual_seed(1)
        return models.generate(model, [1, 2], 14, top_k=8, generator=generator, **options)

    whole = text()
    assert len(whole) == 16 and whole[:2] == [1, 2] and len(set(whole)) > 3
    assert text(use_cache=False) == whole
    assert text(eos_token_id=whole[5]) == whole[: whole.index(whole[5], 2) + 1]
    assert text(temperature=0) == text(top_p=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"prompt": []},
        {"max_new_tokens": 16},
        {"temperature": -1},
        {"top_k": 0},
        {"top_p": 0},
        {"top_p": 90},
    ],
    ids=str,
)
def test_generation_refuses_what_it_cannot_do(model, options):
    with pytest.raises(ValueError, match=next(iter(options)).replace("max_new_", "")):
        models.generate(model, **{"prompt": [1], "max_new_tokens": 2} | options)


def test_weights_of_another_model_are_refused():
    with pytest.raises(ValueError, match="model_type='gpt2', but this has 'llama'"):
        models.GPT2.from_published({"model_type": "llama"}, {})
    with pytest.raises(RuntimeError, match=r"(?s)Missing.*score\.weight.*size mismatch for tokens"):
        weights = {"score.weight": torch.ones(1), "wte.weight": torch.ones(2, 2)}
        models.GPT2.from_published(SIZES, weights)


def test_int8_is_small_and_close(model, ids):
    def size():
        return sum(x.array.nbytes for x in model.blocks.state_dict().values())

    before, logits = size(), model(ids)
    models.quantize(model)
    assert size() < 0.35 * before
    close(model(ids), logits, 0.02)


def test_lora_starts_as_the_model_trains_only_itself_and_merges(model, ids):
    start = model(ids).detach()
    models.add_lora(model, ["qkv", "narrow"], rank=2)
    close(model(ids), start)
    model(ids).square().mean().backward()
    reached = [name for name, p in model.named_parameters() if p.grad is not None]
    assert len(reached) == 8 and all(name.endswith((".up", ".down")) for name in reached)
    torch.optim.SGD(model.parameters(), lr=1).step()
    tuned = model(ids)
    assert (tuned - start).abs().max() > 0.01
    models.merge_lora(model)
    assert model.state_dict().keys() == models.GPT2(model.config).state_dict().keys()
    close(model(ids), tuned)


def test_lora_for_a_layer_that_is_not_there_changes_nothing(model):
    with pytest.raises(ValueError, match="no Linear called 'c_attn'"):
        models.add_lora(model, ["qkv", "c_attn"])
    assert all(parameter.requires_grad for parameter in model.parameters())
    assert type(model.blocks[0].qkv) is nn.Linear


@pytest.mark.parametrize("count", [1, 3])
def test_each_block_needs_one_cache(count):
    model = models.GPT2(models.GPT2Config(vocab_size=5, n_embd=4, n_layer=2, n_head=1))
    with pytest.raises(ValueError, match="zip"):
        model(torch.tensor([[1]]), [models.KVCache() for _ in range(count)])
