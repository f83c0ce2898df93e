"""Sequence layers against PyTorch: parameters, printing, values, two orders of gradient, errors."""

import numpy as np
import pytest

import autograd_lib
from autograd_lib import nn

pytorch = pytest.importorskip("torch")
rng = np.random.default_rng(0)


def normal(*shape):
    return rng.normal(size=shape)


def tensors_in(value):
    if isinstance(value, tuple):
        return [x for part in value for x in tensors_in(part)]
    return [] if value is None else [value]


def mixed(torch, tensors):
    """One number that depends on every element, and not linearly."""
    total = 0
    for x in tensors:
        if x.requires_grad:
            seed = np.cos(np.arange(x.numel())).reshape(tuple(x.shape))
            total = total + ((x * x + x) * torch.tensor(seed, device=x.device)).sum()
    return total


def names(torch, device):
    """What the code of a case may use. Both libraries get the same numbers from it."""
    draws, leaves = np.random.default_rng(1), []

    def x(*shape):
        leaves.append(torch.tensor(draws.normal(size=shape), device=device, requires_grad=True))
        return leaves[-1]

    def tensor(data):
        return torch.tensor(data, device=device)

    def causal(size):
        return torch.nn.Transformer.generate_square_subsequent_mask(size, device, torch.float64)

    def hidden(*shape):
        """A random mask of bools that leaves the first key visible."""
        return tensor((draws.random(shape) < 0.4) & (np.arange(shape[-1]) > 0))

    known = {"x": x, "tensor": tensor, "causal": causal, "hidden": hidden, "torch": torch}
    attend = torch.nn.functional.scaled_dot_product_attention
    known |= {"F": torch.nn.functional, "attend": attend}
    return vars(torch.nn.utils.rnn) | vars(torch.nn) | known, leaves


def outcome(torch, device, layer, code):
    known, leaves = names(torch, device)
    outputs = tensors_in(eval(code, {**known, "m": layer}))
    leaves += [p for p in layer.parameters() if p.requires_grad]
    total, results = mixed(torch, outputs), outputs
    if leaves:
        plain = torch.autograd.grad(total, leaves, retain_graph=True)
        recorded = torch.autograd.grad(total, leaves, create_graph=True)
        second = torch.autograd.grad(mixed(torch, recorded), leaves)
        results = [*outputs, *plain, *recorded, *second]
    return [x.detach().cpu().numpy() for x in results]


RAGGED = "pack_padded_sequence(x(5, 4, 3), [2, 5, 1, 2], enforce_sorted=False)"
THREE = "x(4, 2, 6), x(5, 2, 6), x(5, 2, 6)"
CASES = [
    ("Embedding(5, 3)", "m(tensor([[1, 1], [4, 0]])), m(tensor(2))"),
    ("Embedding(5, 3, padding_idx=-1)", "m(tensor([4, 1, 4]).int())"),
    ("Embedding(5, 3, max_norm=0.7, norm_type=1)", "m(tensor([4, 1, 4])), m.weight * 1"),
    ("Embedding(5, 3, scale_grad_by_freq=True)", "m(tensor([4, 1, 0]))"),
    ("Embedding.from_pretrained(torch.eye(3))", "m(tensor([2, 0]))"),
    ("Identity()", "x(4, 3)[tensor([[-1, 3], [0, -4]])]"),
    ("LayerNorm(4)", "m(x(2, 3, 4)), m(x(4)), m(x(4, 3).t()), m(x(0, 4))"),
    ("LayerNorm([3, 4], eps=0.1, bias=False)", "m(x(2, 3, 4))"),
    ("LayerNorm(4, elementwise_affine=False)", "m(x(2, 4))"),
    ("Identity()", "F.layer_norm(v := x(4), [4], v * 2, v)"),
    ("RMSNorm(4)", "m(x(2, 3, 4))"),
    ("RMSNorm((3, 4), 0.1, False)", "m(x(2, 3, 4))"),
    ("RNNCell(3, 4)", "m(x(2, 3)), m(x(3), x(4))"),
    ("RNNCell(3, 4, False, 'relu')", "m(x(2, 3), x(2, 4))"),
    ("GRUCell(3, 4)", "m(x(2, 3), x(2, 4)), m(x(3))"),
    ("LSTMCell(3, 4)", "m(x(2, 3), (x(2, 4), x(2, 4))), m(x(3))"),
    ("RNN(3, 4, 2, 'relu', False)", "m(x(5, 2, 3), x(2, 2, 4))"),
    ("LSTM(3, 4, 2, proj_size=2, bidirectional=True)", "m(x(3, 2, 3), (x(4, 2, 2), x(4, 2, 4)))"),
    ("LSTM(3, 4, bias=False)", f"m({RAGGED}, (x(1, 4, 4), x(1, 4, 4)))"),
    ("LSTM(3, 4).requires_grad_(False)", "m(x(2, 3), (x(1, 4), x(1, 4)))"),
    ("GRU(1, 1, 2, bidirectional=True)", "tuple(w * 2 for ws in m.all_weights for w in ws)"),
    ("GRU(3, 4, bias=False)", "m(x(3, 2, 3), x(1, 2, 4))"),
    ("LSTM(3, 4, 2, dropout=1)", "m(x(2, 1, 3))"),
    ("GRU(3, 4, 2, dropout=0.5).eval()", f"m({RAGGED}, x(2, 4, 4))"),
    *[
        (f"{kind}(3, 4, {options})", code)
        for kind in ("RNN", "GRU", "LSTM")
        for options, code in [
            ("", "m(x(4, 2, 3)), m(x(1, 3))"),
            ("2, batch_first=True, bidirectional=True", "m(x(2, 3, 3)), m(x(2, 3))"),
            ("2, bidirectional=True", f"m({RAGGED})"),
        ]
    ],
    ("Identity()", f"pad_packed_sequence({RAGGED}, True, -1.0, total_length=6)"),
    ("Identity()", "pad_packed_sequence(pack_sequence([x(3), x(2)]))"),
    ("Identity()", "pack_padded_sequence(x(2, 4, 3), torch.tensor([3, 1]), True).to(torch.double)"),
    ("Identity()", "attend(x(2, 3, 4, 5), x(2, 3, 6, 5), x(2, 3, 6, 2), is_causal=True)"),
    ("Identity()", "attend(x(4, 5), x(6, 5), x(6, 2), x(4, 6), scale=0.3)"),
    ("Identity()", "attend(x(2, 3, 4, 5), x(1, 3, 6, 5), x(3, 6, 2), x(2, 1, 1, 6))"),
    ("Identity()", "attend(x(2, 4, 5), x(2, 2, 5), x(2, 2, 3), hidden(4, 2))"),
    ("Identity()", "attend(x(1, 4, 3, 5), x(1, 2, 6, 5), x(1, 2, 6, 2), enable_gqa=True)"),
    ("Identity()", "attend(x(2, 4, 5), x(2, 3, 5), x(2, 3, 3), dropout_p=1.0)"),
    ("MultiheadAttention(6, 2)", f"m({THREE}, hidden(2, 5), attn_mask=hidden(4, 4, 5))"),
    ("MultiheadAttention(6, 2, bias=False)", f"m({THREE}, None, False, x(4, 5))"),
    ("MultiheadAttention(6, 2, 0.5).eval()", "m(v := x(4, 6), v, v, hidden(4))"),
    ("MultiheadAttention(6, 2, 0, True, True, True)", f"m({THREE}, hidden(2, 5))"),
    (
        "MultiheadAttention(6, 3, kdim=2, vdim=4, batch_first=True)",
        "m(x(2, 4, 6), x(2, 5, 2), x(2, 5, 4), average_attn_weights=False)",
    ),
    ("TransformerEncoderLayer(6, 2, 5, 0)", "m(x(4, 2, 6), causal(4), is_causal=True), m(x(3, 6))"),
    ("TransformerDecoderLayer(6, 2, 5, 0, Tanh(), bias=False)", "m(x(4, 2, 6), x(3, 2, 6))"),
    (
        "TransformerEncoder(TransformerEncoderLayer(6, 2, 5, 0, 'gelu', 1e-3, True, True), 2)",
        "m(x(2, 4, 6), hidden(4, 4), hidden(2, 4))",
    ),
    (
        "Transformer(6, 2, 1, 2, 5, 0, batch_first=True)",
        "m(x(2, 5, 6), x(2, 4, 6), None, causal(4), hidden(4, 5), p := hidden(2, 5), None, p)",
    ),
    ("Identity()", "x(3, 4).unbind(1)[1:], x(5, 2).split([1, 0, 4]), x(2, 5).chunk(3, -1)[0]"),
    ("Identity()", "x(2, 3, 4) @ x(4, 5), x(3, 2, 4).transpose(0, 1) @ x(4), x(2, 0, 4) @ x(4, 5)"),
]


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize(("layer", "code"), CASES)
def test_agrees_with_pytorch(layer, code, device):
    ours, theirs = (eval(layer, names(t, "cpu")[0]).double() for t in (autograd_lib, pytorch))
    assert repr(ours) == repr(theirs)
    assert list(ours.state_dict()) == list(theirs.state_dict())
    state = {name: normal(*x.shape) / 2 for name, x in theirs.state_dict().items()}
    for torch, module in ((autograd_lib, ours), (pytorch, theirs)):
        module.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    # PyTorch's other kernels have no second derivative.
    with pytorch.nn.attention.sdpa_kernel(pytorch.nn.attention.SDPBackend.MATH):
        expected = outcome(pytorch, "cpu", theirs, code)
    got = outcome(autograd_lib, device, ours.to(device), code)
    for mine, wanted in zip(got, expected, strict=True):
        np.testing.assert_allclose(mine, wanted, rtol=1e-7, atol=1e-8, strict=True)


@pytest.mark.parametrize(
    "code",
    [
        "Embedding(3, 2).to(device)(tensor([3]))",
        "Embedding(3, 2).to(device)(tensor([-1]))",
        "Embedding(3, 2).to(device)(tensor([1.0]))",
        "Embedding(3, 2, padding_idx=3)",
        "F.layer_norm(x(2, 3), [2])",
        "F.layer_norm(x(2, 3), [3], x(1))",
        "F.rms_norm(x(2, 3), [2])",
        "LSTM(3, 4).to(device)(x(2, 2, 3))",
        "LSTM(3, 4).to(device).double()(x(2, 2, 4))",
        "LSTM(3, 4).to(device).double()(x(0, 2, 3))",
        "LSTM(3, 4).to(device).double()(x(2, 2, 3), (x(1, 1, 4), x(1, 1, 4)))",
        "GRU(3, 4).to(device).double()(x(2, 3), x(1, 1, 4))",
        "GRU(3, 4)(x(3))",
        "GRU(3, 4, proj_size=2)",
        "RNN(3, 4, nonlinearity='sin')",
        "GRUCell(3, 4).to(device).double()(x(2, 3), x(1, 4))",
        "pack_padded_sequence(x(3, 2), [1, 2])",
        "pack_padded_sequence(x(3, 2), [1, 0])",
        "pad_packed_sequence(pack_sequence([x(3)]), total_length=2)",
        "attend(x(2, 3), x(2, 4), x(2, 4))",
        "attend(x(2, 3), x(2, 3), x(2, 4), x(5, 2, 2))",
        "attend(x(2, 3), x(2, 3), x(2, 4), tensor([[1, 0], [1, 1]]))",
        "MultiheadAttention(6, 4)",
        f"MultiheadAttention(6, 2).to(device).double()({THREE}, is_causal=True)",
        f"MultiheadAttention(6, 2).to(device).double()({THREE}, attn_mask=hidden(5, 4))",
        f"MultiheadAttention(6, 2).to(device).double()({THREE}, hidden(5, 2))",
        "TransformerEncoderLayer(6, 2, activation='sin')",
    ],
)
def test_refuses_what_pytorch_refuses(code, device):
    with pytest.raises((AssertionError, IndexError, RuntimeError, ValueError)) as theirs:
        eval(code, names(pytorch, "cpu")[0] | {"device": "cpu"})
    with pytest.raises(theirs.type):
        eval(code, names(autograd_lib, device)[0] | {"device": device})
        if device == "cuda":
            autograd_lib.cuda.synchronize()  # An error about an index waits for this.


def test_new_layers_start_as_pytorchs_do():
    pytorch.manual_seed(0)
    autograd_lib.manual_seed(0)
    for code in ["Embedding(50, 40, 3)", "LSTM(40, 100)", "TransformerDecoderLayer(200, 2, 200)"]:
        ours, theirs = (eval(code, vars(t.nn)).parameters() for t in (autograd_lib, pytorch))
        for mine, wanted in zip(ours, theirs, strict=True):
            assert mine.std().item() == pytest.approx(wanted.std().item(), rel=0.2)
    assert not nn.Embedding(5, 4, 3).weight[3].any()


def test_parts_share_one_node_and_stay_views(device):
    leaf = autograd_lib.ones(3, 2, device=device, requires_grad=True)
    whole = leaf * 1
    first, second, _ = whole
    assert first.grad_fn.parents == second.grad_fn.parents != [whole.grad_fn]
    first.mul_(3)
    whole.mul_(2)
    (whole.sum() + second.sum()).backward()
    assert leaf.grad.tolist() == [[6, 6], [4, 4], [2, 2]]


def test_a_query_that_may_look_nowhere_gets_zeros(device):
    x = autograd_lib.ones(2, 1, device=device, requires_grad=True)
    visible = autograd_lib.tensor([[False, False], [True, False]], device=device)
    output = nn.functional.scaled_dot_product_attention(x, x, x, visible)
    output.sum().backward()
    assert (output.tolist(), x.grad.tolist()) == ([[0], [1]], [[1], [0]])


def test_frequent_ids_share_one_gradient(device):
    table = nn.Embedding(3, 1, scale_grad_by_freq=True, device=device)
    table(autograd_lib.tensor([2, 0, 2], device=device)).sum().backward()
    assert table.weight.grad.tolist() == [[1], [0], [1]]


@pytest.mark.parametrize("dtype", [autograd_lib.float16, autograd_lib.float32])
def test_narrow_floats_stay_narrow(dtype, device):
    lstm, layer = nn.LSTM(4, 4), nn.TransformerEncoderLayer(4, 2, 8, norm_first=True)
    model = nn.ModuleList([lstm, layer]).to(device, dtype)
    output = layer(lstm(autograd_lib.randn(3, 2, 4, dtype=dtype, device=device))[0])
    output.sum().backward()
    assert {output.dtype} == {p.grad.dtype for p in model.parameters()} == {dtype}
