import io
import pickle
from collections import OrderedDict

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import serialization


def test_a_round_trip_keeps_structure_and_types(tmp_path, device):
    weight = torch.arange(6.0, device=device).view(2, 3).t().requires_grad_()
    state = {
        "model": OrderedDict(weight=weight, tied=weight, count=torch.tensor(3)),
        0: [(0.9, None, True), "ünï", float("inf"), weight.shape, torch.int8, ["tensor", 1]],
    }
    torch.save(state, tmp_path / "state.pt")
    loaded = torch.load(tmp_path / "state.pt")
    assert repr(loaded) == repr(state)
    assert loaded["model"]["tied"] is loaded["model"]["weight"]
    assert not torch.load(tmp_path / "state.pt", map_location="cpu")["model"]["weight"].is_cuda


def test_open_files_work_and_the_result_is_writable():
    file = io.BytesIO()
    torch.save(torch.ones(2), file)
    assert torch.load(file).add_(1).tolist() == [2, 2]


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(*args, **kwargs):
        raise OSError("No space left on device")

    path = tmp_path / "state.pt"
    torch.save(1, path)
    with pytest.raises(TypeError, match="state_dict"):
        torch.save(object(), path)
    monkeypatch.setattr(np, "save", disk_full)
    with pytest.raises(OSError, match="space"):
        torch.save(torch.ones(1), path)
    assert torch.load(path) == 1 and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", [b"", pickle.dumps({"a": 1})])
def test_other_files_are_refused(content):
    with pytest.raises(RuntimeError, match="not written by"):
        torch.load(io.BytesIO(content))


def test_a_later_version_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(serialization, "VERSION", 2)
        torch.save(1, tmp_path / "new.pt")
    with pytest.raises(RuntimeError, match="autograd_lib 2"):
        torch.load(tmp_path / "new.pt")


def test_a_flipped_bit_gives_the_same_tensor_or_an_error():
    x, file = torch.arange(8100.0).reshape(90, 90), io.BytesIO()
    torch.save(x, file)
    whole = file.getvalue()
    with pytest.raises(RuntimeError, match="damaged"):
        torch.load(io.BytesIO(whole.replace(b"(90, 90)", b"(80, 90)")))
    for at in [*range(350), *range(len(whole) - 200, len(whole))]:
        for bit in (1, 8, 64):
            data = bytearray(whole)
            data[at] ^= bit
            try:
                assert torch.equal(torch.load(io.BytesIO(data)), x)
            except RuntimeError as error:
                assert "damaged" in str(error)
