"""`load` on what PyTorch wrote, and a trained model's way back into PyTorch."""

import io
import os
import pickle
import random
import subprocess
import sys
import zipfile
from collections import OrderedDict
from functools import partial

import pytest

import autograd_lib as torch

pytorch = pytest.importorskip("torch")


def saved(value, **options):
    file = io.BytesIO()
    pytorch.save(value, file, **options)
    return file


@pytest.fixture(params=["zip", "before 1.6"])
def save(request):
    return partial(saved, _use_new_zipfile_serialization=request.param == "zip")


def edited(file, ending, change):
    """The archive with one member changed, and its checksums right."""
    result = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(ending) else old.read(name))
    return result


def network(lib):
    nn = lib.nn
    return nn.Sequential(
        nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.Flatten(), nn.Linear(8, 3)
    )


def train(lib, model, optimizer):
    x = lib.linspace(-2, 2, 80).view(5, 1, 4, 4).sin()
    for _ in range(3):
        optimizer.zero_grad()
        lib.nn.functional.cross_entropy(model.train()(x), lib.tensor([0, 1, 2, 0, 1])).backward()
        optimizer.step()
    return outputs(lib, model)


def outputs(lib, model):
    return model.eval()(lib.linspace(-1, 3, 32).view(2, 1, 4, 4)).flatten().tolist()


@pytest.mark.parametrize("protocol", [2, 5])
def test_every_dtype_and_plain_value(protocol, save):
    names = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
    numbers = pytorch.tensor([0, 1.5, 100])
    state = {name: numbers.to(getattr(pytorch, name)) for name in [*names, "bfloat16"]}
    plain = [1, 2**70, 0.5, None, "ünï", b"\xff", {3}, (True,)]
    theirs = [pytorch.Size([2]), pytorch.int8, pytorch.device("cuda:0")]
    loaded, *rest = torch.load(save([state, plain, theirs], pickle_protocol=protocol))
    assert rest == [plain, [torch.Size([2]), torch.int8, torch.device("cuda:0")]]
    assert [x.dtype.name for x in loaded.values()] == [*names, "float32"]
    assert [x.tolist() for x in loaded.values()] == [x.tolist() for x in state.values()]


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_views_keep_their_layout_and_share_their_storage(dtype, device, save):
    base = pytorch.arange(24.0).to(getattr(pytorch, dtype)).view(4, 6)
    views = [base, base.T, base[1:, ::2], base[2, 3], base[:, 1:2].expand(4, 5), base[4:]]
    loaded = torch.load(save(views), map_location=device)
    assert {x.device.type for x in loaded} == {device}
    base[2].neg_(), loaded[0][2].neg_()
    assert [(x.shape, x.tolist()) for x in loaded] == [(x.shape, x.tolist()) for x in views]
    assert loaded[1]._version == 1


def test_parameters_and_tensors_with_attributes():
    weight, noted = pytorch.nn.Parameter(pytorch.ones(2)), pytorch.ones(1, requires_grad=True)
    frozen = pytorch.nn.Parameter(pytorch.ones(1), requires_grad=False)
    frozen.note = noted.note = "mine"
    loaded = torch.load(saved([weight, weight, frozen, noted]))
    assert loaded[0] is loaded[1]
    assert [isinstance(x, torch.nn.Parameter) for x in loaded] == [True, True, True, False]
    assert [x.requires_grad for x in loaded] == [True, True, False, True]


def test_training_goes_on_from_a_checkpoint_as_in_pytorch(save):
    pytorch.manual_seed(0)
    theirs, ours = network(pytorch), network(torch)
    their_adam = pytorch.optim.Adam(theirs.parameters(), lr=0.01, eps=1e-3)
    our_adam = torch.optim.Adam(ours.parameters())
    schedule = pytorch.optim.lr_scheduler.MultiStepLR(their_adam, [5, 9])
    train(pytorch, theirs, their_adam)
    parts = {"model": theirs, "optimizer": their_adam, "schedule": schedule}
    loaded = torch.load(save({name: part.state_dict() for name, part in parts.items()}))
    assert type(loaded["model"]) is OrderedDict and loaded["schedule"] == schedule.state_dict()
    ours.load_state_dict(loaded["model"])
    our_adam.load_state_dict(loaded["optimizer"])
    expected = train(pytorch, theirs, their_adam)
    assert train(torch, ours, our_adam) == pytest.approx(expected, abs=1e-4)


def test_a_model_trained_here_gives_the_same_outputs_in_pytorch(tmp_path):
    reader = pytest.importorskip("safetensors.torch")
    torch.manual_seed(0)
    ours, theirs = network(torch), network(pytorch)
    expected = train(torch, ours, torch.optim.Adam(ours.parameters(), lr=0.1))
    torch.safetensors.save_file(ours.state_dict(), tmp_path / "mine.safetensors")
    theirs.load_state_dict(reader.load_file(tmp_path / "mine.safetensors"))
    assert outputs(pytorch, theirs) == pytest.approx(expected, abs=1e-5)


def test_pytorch_is_not_needed(tmp_path):
    pytorch.save({"w": pytorch.ones(2)}, tmp_path / "state.pt")
    code = "import sys; sys.modules['torch'] = None; import autograd_lib as lib\n"
    code += "print(lib.load(sys.argv[1]))"
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "state.pt"], capture_output=True)
    assert run.stdout.strip() == b"{'w': tensor([1., 1.])}", run.stderr


@pytest.mark.parametrize("place", ["cuda:0", "cuda:1", "mps"])
def test_a_file_from_a_gpu(place, monkeypatch, save):
    monkeypatch.setattr(pytorch.serialization, "location_tag", lambda storage: place)
    monkeypatch.setattr(torch.devices, "find_cupy", lambda: (None, "there is none"))
    file = save(pytorch.ones(2))
    for location in ("cpu", torch.device("cpu"), {place: "cpu"}, lambda storage, _: storage):
        assert torch.load(file, map_location=location).tolist() == [1, 1]
    with pytest.raises(RuntimeError, match="map_location='cpu'"):
        torch.load(file)


def test_other_byte_orders_and_no_checksums(monkeypatch):
    file = edited(saved(pytorch.tensor([1.5])), "data/0", lambda data: data[::-1])
    assert torch.load(edited(file, "byteorder", lambda _: b"big")).mul(2).tolist() == [3]
    monkeypatch.setattr("torch.utils.serialization.config.save.compute_crc32", False)
    assert torch.load(saved(pytorch.ones(1))).tolist() == [1]


class Calls:
    """Pickles as a call of any function."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def test_no_code_is_run(tmp_path, save):
    file = save({"w": Calls(os.mkdir, str(tmp_path / "made"))})
    with pytest.raises(pickle.UnpicklingError, match="mkdir, and loading that would run code"):
        torch.load(file, weights_only=False)
    assert not list(tmp_path.iterdir())


def test_the_librarys_own_objects_cannot_be_changed():
    renaming = b"\x80\x02ctorch\nfloat32\nN}Vname\nVother\ns\x86b."
    with pytest.raises(RuntimeError, match="insides of a dtype"):
        torch.load(edited(saved(1), "data.pkl", lambda _: renaming))
    assert torch.float32.name == "float32"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: saved(pytorch.nn.Linear(1, 1)), r"Linear.*model\.state_dict"),
        (lambda: saved(pytorch.ones(1, dtype=pytorch.complex64)), "Complex.*library lacks"),
        (lambda: saved(pytorch.eye(2).to_sparse()), "sparse.*library lacks"),
        (lambda: saved(pytorch.ones(1)._neg_view()), "negated"),
        (lambda: io.BytesIO(saved(pytorch.ones(99)).getvalue()[:900]), "cut short"),
        (lambda: edited(saved(pytorch.ones(3)), "data/0", lambda data: data[:8]), "8 bytes for 3"),
        (lambda: io.BytesIO(saved(pytorch.ones(3)).getvalue().replace(b"\x80?", b"\x81?")), "CRC"),
    ],
)
def test_what_cannot_be_read_says_why(make, message):
    with pytest.raises(RuntimeError, match=message):
        torch.load(make())


@pytest.mark.parametrize(
    "layout",
    [
        (0, (7,), (1,)),
        (1, (6,), (1,)),
        (6, (), ()),
        (0, (2, 3), (4, 1)),
        (-1, (2,), (1,)),
        (0, (2,), (-1,)),
        (0, (2, 2), (1,)),
        (0, (3,), (2**63,)),
        (0, (2**40, 2**40), (0, 0)),
    ],
)
def test_a_tensor_must_lie_within_its_storage(layout):
    rebuild, (storage, *_) = pytorch.ones(6).__reduce_ex__(2)
    with pytest.raises(RuntimeError, match="damaged"):
        torch.load(saved(Calls(rebuild, storage, *layout, False, {})))


def test_a_file_that_is_cut_off_anywhere_is_refused(save):
    whole = save(pytorch.nn.Linear(2, 2).state_dict()).getvalue()
    for length in range(0, len(whole), 3):
        with pytest.raises(RuntimeError):
            torch.load(io.BytesIO(whole[:length]))


def test_a_scrambled_pickle_loads_or_gives_our_error():
    file, rng, refused = saved(pytorch.nn.Linear(2, 2).state_dict()), random.Random(0), 0

    def scramble(data):
        at = rng.randrange(len(data))
        return data[:at] + rng.randbytes(1) + data[at + 1 :]

    for _ in range(500):
        try:
            torch.load(edited(file, "data.pkl", scramble), map_location="cpu")
        except RuntimeError:
            refused += 1
    assert refused > 250
