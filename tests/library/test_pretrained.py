"""safetensors, `skip_init` and `hub`. The hub here is a small server on this machine."""

import hashlib
import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import autograd_lib as torch
from autograd_lib import hub, nn
from autograd_lib.safetensors import load_file, save_file

safetensors = pytest.importorskip("safetensors")
tokenizers = pytest.importorskip("tokenizers")
client = pytest.importorskip("huggingface_hub")
constants = pytest.importorskip("huggingface_hub.constants")


def test_views_ties_and_dtypes_make_the_round_trip(tmp_path, device):
    base, path = torch.arange(12.0, device=device).view(3, 4), tmp_path / "a.safetensors"
    state = {"base": base, "tied": base, "turned": base.T, "some": base[1:, ::2], "one": base[1, 1]}
    state |= {"half": base.half(), "int8": base.to(torch.int8), "mask": base > 3, "none": base[:0]}
    state |= {"wide": base[0].expand(2, 4), "learnt": nn.Parameter(base.double())}
    save_file(state, path, {"by": "me"})
    loaded = load_file(path, device=device)
    assert loaded.keys() == state.keys()
    for name, x in state.items():
        assert (loaded[name].dtype, loaded[name].device) == (x.dtype, x.device)
        assert torch.equal(loaded[name], x)
    assert loaded["one"].add_(1).item() == 6
    with safetensors.safe_open(path, "numpy") as file:
        assert file.metadata() == {"by": "me"}
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_bfloat16_is_widened_and_other_dtypes_are_named(tmp_path):
    pytorch, writer = pytest.importorskip("torch"), pytest.importorskip("safetensors.torch")
    numbers = pytorch.tensor([[1.5, -3e38], [1e-30, float("inf")]]).bfloat16()
    state = {"w": numbers, "one": numbers[0, 0].clone(), "n": pytorch.arange(2)}
    writer.save_file(state, tmp_path / "a")
    loaded = load_file(tmp_path / "a")
    assert loaded["w"].dtype is torch.float32
    assert all(loaded[name].tolist() == x.tolist() for name, x in state.items())
    writer.save_file({"w": numbers.to(pytorch.float8_e5m2)}, tmp_path / "a")
    with pytest.raises(RuntimeError, match=r"w in .* has dtype F8_E5M2"):
        load_file(tmp_path / "a")


def test_bad_files_and_values(tmp_path):
    path = tmp_path / "a.safetensors"
    with pytest.raises(FileNotFoundError):
        load_file(path)
    save_file({"w": torch.ones(9)}, path)
    for value, message in [(nn.Linear(1, 1), "state_dict"), ({"epoch": 3}, "'epoch' is a int")]:
        with pytest.raises(ValueError, match=message):
            save_file(value, path)
    with pytest.raises(TypeError):
        save_file({"w": torch.ones(1)}, path, {"epoch": 3})
    assert list(tmp_path.iterdir()) == [path] and len(load_file(path)["w"]) == 9
    with pytest.raises(RuntimeError, match=r"safetensors\.load_file"):
        torch.load(path)
    for content in (path.read_bytes()[:-1], b"", b"<html>Sign in to this network</html>"):
        path.write_bytes(content)
        with pytest.raises(RuntimeError, match="damaged, cut short"):
            load_file(path)


def test_skip_init_draws_nothing_and_assign_copies_nothing():
    def build():
        return nn.Sequential(nn.Embedding(5, 3), nn.LayerNorm(3), nn.Linear(3, 2))

    source, before = build(), torch.get_rng_state()
    model = nn.utils.skip_init(build)
    assert torch.equal(torch.get_rng_state(), before)
    model.load_state_dict(source.state_dict(), assign=True)
    assert model[0].weight.data_ptr() == source[0].weight.data_ptr()
    assert model[0].weight.requires_grad
    with pytest.raises(TypeError):
        nn.utils.skip_init(nn.Linear)
    assert torch.zeros(3).uniform_(1, 2).min() >= 1


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "tiny").mkdir()
    (folder / "config.json").write_text(json.dumps({"n_embd": 2}), encoding="utf-8")
    save_file({"weight": torch.eye(2)}, folder / "model.safetensors")
    words = tokenizers.Tokenizer(tokenizers.models.BPE(vocab={"a": 0, "b": 1}, merges=[]))
    words.decoder = tokenizers.decoders.Fuse()
    words.add_special_tokens(["<end>"])
    words.save(str(folder / "tokenizer.json"))
    return folder


def is_tiny(model):
    return (
        model.config == {"n_embd": 2}
        and model.state_dict()["weight"].tolist() == [[1, 0], [0, 1]]
        and model.tokenizer.encode("ba") == [1, 0]
        and model.tokenizer.decode(torch.tensor([1, 2])) == "b<end>"
    )


def test_a_folder_with_either_kind_of_weights(folder):
    assert is_tiny(hub.pretrained(folder))
    (folder / "model.safetensors").unlink()
    with pytest.raises(hub.Unavailable, match=r"has no model\.safetensors or pytorch_model\.bin"):
        hub.pretrained(str(folder))
    pytorch = pytest.importorskip("torch")
    pytorch.save({"weight": pytorch.eye(2)}, folder / "pytorch_model.bin")
    assert is_tiny(hub.pretrained(str(folder)))
    with pytest.raises(hub.Unavailable, match="neither a folder nor a name"):
        hub.pretrained(folder / "config.json")


def test_weights_that_do_not_fit_are_listed(folder):
    with pytest.raises(RuntimeError, match=r'(?s)Missing.*"bias".*size mismatch for weight'):
        nn.Linear(3, 2).load_state_dict(hub.pretrained(folder).state_dict(), assign=True)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-5])
    with pytest.raises(hub.Unavailable, match=f"{name} cannot be read.*Copy it again"):
        is_tiny(hub.pretrained(folder))
    (folder / name).unlink()
    with pytest.raises(hub.Unavailable, match=f"has no {name}"):
        is_tiny(hub.pretrained(folder))


@pytest.mark.parametrize("package", ["huggingface_hub", "safetensors", "tokenizers"])
def test_a_missing_package_is_named(package, server, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(hub.Unavailable, match=f"{package} cannot be imported.*pip install"):
        hub.pretrained("us/tiny")


class Hub(BaseHTTPRequestHandler):
    """Serves the folder as us/tiny. `server.share` says how much of the weights gets through."""

    def do_HEAD(self):
        self.server.asked += 1
        path = self.server.folder / self.path.rpartition("/")[2]
        known = self.path.startswith("/us/tiny/")
        data = path.read_bytes() if known and path.is_file() else b""
        self.send_response(200 if data else 404)
        if not data:
            self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        data, share = self.do_HEAD(), self.server.share if "safetensors" in self.path else 1
        self.wfile.write(data[: int(len(data) * share)])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(folder, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.share, server.asked = folder, 1, 0
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # The client waits between tries.
        client.close_session()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
        client.close_session()


def test_a_model_is_downloaded_once(server, capsys, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils.are_progress_bars_disabled", lambda: False)
    assert is_tiny(hub.pretrained("us/tiny"))
    assert "model.safetensors: 100%" in capsys.readouterr().err
    asked = server.asked
    assert is_tiny(hub.pretrained("us/tiny")) and server.asked == asked > 0


def test_a_download_that_is_cut_off_says_so_and_can_be_repeated(server):
    server.share = 0.5
    with pytest.raises(hub.Unavailable, match=r"model\.safetensors for us/tiny did not finish"):
        hub.pretrained("us/tiny")
    server.share = 1
    assert is_tiny(hub.pretrained("us/tiny"))


def test_a_damaged_download_says_what_to_delete(server, tmp_path):
    hub.pretrained("us/tiny")
    kept = tmp_path / "cache" / "models--us--tiny"
    next(kept.rglob("model.safetensors")).write_bytes(b"damaged")
    with pytest.raises(hub.Unavailable) as caught:
        hub.pretrained("us/tiny").state_dict()
    assert f"Delete the folder {kept}," in str(caught.value)
    shutil.rmtree(kept)
    assert is_tiny(hub.pretrained("us/tiny"))


def test_a_wrong_name_a_missing_file_and_no_network(server, monkeypatch):
    with pytest.raises(hub.Unavailable, match="no public model of that name"):
        hub.pretrained("us/other")
    (server.folder / "model.safetensors").unlink()
    with pytest.raises(hub.Unavailable, match=r"has no model\.safetensors or pytorch_model\.bin"):
        hub.pretrained("us/tiny")
    server.shutdown()
    server.server_close()
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it waits to try again"))
    with pytest.raises(hub.Unavailable, match=r"not on this computer yet.*Check the connection"):
        hub.pretrained("us/tiny")
