"""Image layers, activations and losses as modules, on generated options, against PyTorch."""

import numpy as np
import pytest

import autograd_lib
from autograd_lib import nn

pytorch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")


def outcome(torch, layer, device, arrays):
    inputs = [torch.tensor(x, device=device, requires_grad=True) for x in arrays]
    try:
        result = layer(*[x * 1 for x in inputs])
    except RuntimeError:
        return []
    output, *indices = result if isinstance(result, tuple) else [result]
    seed = np.cos(np.arange(output.numel())).reshape(tuple(output.shape))
    output.backward(torch.tensor(seed).to(output))
    grads = [x.grad for x in (*inputs, *layer.parameters())]
    return [x.detach().cpu().numpy() for x in (output, *indices, *grads, *layer.buffers())]


def assert_same_layer(code, device, *arrays):
    """Return whether the layer took the input. If not, both libraries refused it."""
    ours, theirs = (
        eval(code, {**vars(t.nn), "torch": t}).double() for t in (autograd_lib, pytorch)
    )
    assert repr(ours) == repr(theirs)
    ours.load_state_dict(
        {k: autograd_lib.tensor(v.numpy()) for k, v in theirs.state_dict().items()}
    )
    got = outcome(autograd_lib, ours.to(device), device, arrays)
    expected = outcome(pytorch, theirs, "cpu", arrays)
    where = f"{code} on {arrays[0].shape}"
    assert len(got) == len(expected), where
    for mine, reference in zip(got, expected, strict=True):
        np.testing.assert_allclose(mine, reference, 1e-7, 1e-9, strict=True, err_msg=where)
    return bool(got)


def generated(kind, dims, rng):
    def sizes(low, high):
        return tuple(rng.integers(low, high + 1, dims).tolist())

    def flag():
        return bool(rng.integers(2))

    kernel = sizes(1, 4)
    padding = tuple(int(rng.integers(k // 2 + 1)) for k in kernel)
    if kind == "Conv":
        steps = (sizes(1, 1), "same") if rng.random() < 0.3 else (sizes(1, 3), sizes(0, 2))
        mode = str(rng.choice(["zeros", "zeros", "reflect", "replicate", "circular"]))
        return 4, 8, kernel, *steps, sizes(1, 2), 2 ** int(rng.integers(3)), flag(), mode
    if kind == "ConvTranspose":
        stride, groups = sizes(1, 3), 2 ** int(rng.integers(3))
        extra = tuple(int(rng.integers(step)) for step in stride)
        return 4, 8, kernel, stride, sizes(0, 1), extra, groups, flag(), sizes(1, 2)
    if kind == "MaxPool":
        return kernel, sizes(1, 3) if flag() else None, padding, sizes(1, 2), flag(), flag()
    if kind == "AvgPool":
        return kernel, sizes(1, 3) if flag() else None, padding, flag(), flag()
    return (sizes(1, 7), flag()) if kind == "AdaptiveMaxPool" else (sizes(1, 7),)


@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize(
    "kind", ["Conv", "ConvTranspose", "MaxPool", "AvgPool", "AdaptiveAvgPool", "AdaptiveMaxPool"]
)
def test_generated_options(kind, dims, device):
    rng, taken = np.random.default_rng(dims), 0
    for _ in range(60):
        batch = [(), (1,), (3,), (16,)][rng.integers(4)]
        # Whole numbers, so that windows hold ties.
        images = rng.integers(-3, 3, (*batch, 4, *rng.integers(3, 10, dims))).astype(float)
        taken += assert_same_layer(f"{kind}{dims}d(*{generated(kind, dims, rng)})", device, images)
    assert taken > 40


LAYERS = [
    "Conv2d(4, 2, 3)", "MaxPool2d(2)", "AvgPool2d(2)", "BatchNorm2d(4)", "BatchNorm2d(4).eval()",
    "GroupNorm(2, 4)", "GroupNorm(4, 4, affine=False)", "Dropout2d().eval()",
    "Unflatten(1, (2, -1))",
    "Upsample(scale_factor=2)", "Upsample((4, 9))", "ZeroPad2d(1)", "ReflectionPad2d((1, 2, 0, 1))",
    "ReplicationPad2d(2)", "Sequential(Unfold(2, padding=1), Fold((5, 6), 2, padding=1))",
    "LeakyReLU(0.2, True)", "PReLU()", "PReLU(4, 0.1)", "ELU(0.5)", "Hardtanh(-2, 1)",
    "ReLU6(True)",
    "SiLU()", "GELU()", "GELU('tanh')", "Softplus(2)", "LogSigmoid()",
]  # fmt: skip
LOSSES = [
    "SmoothL1Loss(beta=0.2)", "HuberLoss('none', 0.3)", "KLDivLoss(reduction='batchmean')",
    "BCELoss(torch.arange(3.0), reduction='sum')",
    "BCEWithLogitsLoss(pos_weight=torch.arange(3.0))",
]  # fmt: skip


@pytest.mark.parametrize("code", LAYERS)
def test_layer(code, device):
    assert assert_same_layer(code, device, np.random.default_rng(0).normal(0, 3, (2, 4, 5, 6)))


@pytest.mark.parametrize("code", LOSSES)
def test_loss(code, device):
    assert assert_same_layer(code, device, *np.random.default_rng(0).random((2, 4, 3)))


@pytest.mark.parametrize(
    "options",
    [{"groups": 2}, {"padding": "full"}, {"padding": "same", "stride": 2}, {"padding_mode": "x"}],
)
def test_conv_refuses_bad_options(options):
    for library in (nn, pytorch.nn):
        with pytest.raises(ValueError):
            library.Conv2d(3, 4, 3, **options)


@pytest.mark.parametrize("size", [(5, 7), [6, 8], (1, 4, 6, 7), (4, 7), (5, 9), (5,)])
def test_conv_transpose_takes_an_output_size(size, device):
    def shape(torch, place):
        layer = torch.nn.ConvTranspose2d(2, 4, 3, 2, 1, device=place)
        try:
            return tuple(layer(torch.ones(1, 2, 3, 4, device=place), output_size=size).shape)
        except ValueError:
            return None

    assert shape(autograd_lib, device) == shape(pytorch, "cpu")


def test_dropout2d_drops_whole_channels(device):
    autograd_lib.manual_seed(0)
    channels = nn.Dropout2d(0.75)(autograd_lib.ones(50, 40, 2, 2, device=device)).view(-1, 4)
    assert {tuple(row) for row in channels.tolist()} == {(0,) * 4, (4,) * 4}
    assert channels.mean().item() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (4, 2, 2)])
def test_orthogonal(shape, device):
    weight = nn.Parameter(autograd_lib.empty(shape, device=device))
    matrix = nn.init.orthogonal_(weight, 2).detach().cpu().numpy().reshape(shape[0], -1)
    np.testing.assert_allclose(np.linalg.svd(matrix).S, 2, rtol=1e-5)


@pytest.mark.parametrize("options", [(), (1, 2, 0, 1.5), (0, 0.02), (0, 1, 1.5, 9)])
def test_trunc_normal_has_pytorchs_distribution(options, device):
    quantiles = []
    for torch, place in ((autograd_lib, device), (pytorch, "cpu")):
        torch.manual_seed(0)
        values = torch.nn.init.trunc_normal_(torch.empty(200, 100, device=place), *options)
        quantiles.append(np.quantile(values.cpu().numpy(), [0.01, 0.2, 0.8, 0.99]))
    np.testing.assert_allclose(*quantiles, atol=0.04 * np.ptp(quantiles[1]))


def test_eye(device):
    assert nn.init.eye_(autograd_lib.empty(2, 3, device=device)).tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_where_on_a_large_mask_keeps_every_bit(dtype, device):
    rng = np.random.default_rng(0)
    mask = rng.random((90, 60)) < 0.5
    a, b = rng.choice([np.nan, np.inf, -0.0, 0.0, -1.5, 2], (2, 60, 90)).astype(dtype).mT
    zero, cube = np.zeros((), dtype), np.stack([a, b])
    for pair in [(a, b), (a, zero), (zero, b), (-zero, b[0]), (zero, zero + 1), (cube, a[:, :1])]:
        got = autograd_lib.where(*[autograd_lib.tensor(x, device=device) for x in (mask, *pair)])
        assert got.cpu().numpy().tobytes() == np.where(mask, *pair).tobytes()
