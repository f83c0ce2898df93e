"""For each piece, an ordinary call of the library that runs it. This needs the library alone."""

import autograd_lib as torch
from autograd_lib import models, nn, optim
from autograd_lib.utils import data

CALLS = {
    "tensors-broadcast-shape": "x[0] + x[0, 0], x[:1] + x[0]",
    "tensors-promote-types": "[str((a + b).dtype) for a in kinds for b in kinds]",
    "tensors-strides": "torch.zeros(2, 3, 4).stride()",
    "tensors-view-shape": "x.view(-1, 2), x.view(3, -1)",
    "tensors-squeeze": "x.unsqueeze(-1), x[:1, :1].squeeze(0), x[:1, :1].squeeze()",
    "tensors-stack": "torch.stack([x, 2 * x], dim=-1)",
    "tensors-max": "x.max(0), x.max(1, keepdim=True)",
    "tensors-matmul-shape": "x @ x[0], x[0] @ x.T, x[None] @ x.T",
    "tensors-inplace": "(y := x.clone(), y[0].mul_(2))",
    "tensors-numerical-gradient": (
        "torch.autograd.gradcheck(torch.sin, x.double().requires_grad_(), raise_exception=False)"
    ),
    "autograd-should-record": "(w := nn.Parameter(x)).exp().requires_grad, w.long().requires_grad",
    "autograd-link": "slope(lambda x: (y := x + x) + y.exp() * y)",
    "autograd-accumulate": "slope(torch.sin, passes=2)",
    "autograd-order": "slope(lambda x: (y := x + x) + y.exp() * y)",
    "autograd-backward": "slope(lambda x: (y := x + x) + y.exp() * y)",
    "autograd-unbroadcast": "slope(lambda x: x[:, :1] + x[0])",
    "autograd-mul": "slope(lambda x: x * x.exp() / x.cos())",
    "autograd-pow": "slope(lambda x: x**3)",
    "autograd-elementwise": "slope(lambda x: (x.exp() + 1).log().sin())",
    "autograd-sum": "slope(lambda x: x[:, :2].sum(1))",
    "autograd-matmul": "slope(lambda x: x[:, :2] @ x[:, 1:])",
    "autograd-clamp": "slope(lambda x: x.clamp(-0.5, 1))",
    "autograd-index": "slope(lambda x: x[[0, 0]])",
    "nn-register": "list(nn.Linear(3, 2).state_dict())",
    "nn-parameters": "list(nn.Sequential(a := nn.Linear(1, 2), nn.Sequential(a)).parameters())",
    "nn-linear": "nn.Linear(3, 3)(x)",
    "nn-init": "nn.Linear(3, 2).weight",
    "nn-relu": "slope(nn.ReLU())",
    "nn-sequential": "nn.Sequential(nn.Linear(3, 3), nn.Tanh())(x)",
    "nn-mse": "nn.MSELoss()(x, x * x)",
    "nn-log-softmax": "slope(nn.LogSoftmax(dim=1))",
    "nn-cross-entropy": "nn.CrossEntropyLoss()(x, torch.tensor([2, 0]))",
    "nn-dropout": "nn.Dropout(0.25)(x)",
    "nn-batchnorm": "nn.BatchNorm1d(3)(x)",
    "optim-zero-grad": "trained(optim.SGD)",
    "optim-step": "trained(optim.SGD)",
    "optim-sgd": "trained(optim.SGD, weight_decay=0.5)",
    "optim-momentum": "trained(optim.SGD, momentum=0.9)",
    "optim-adagrad": "trained(optim.Adagrad)",
    "optim-rmsprop": "trained(optim.RMSprop)",
    "optim-adam": "trained(optim.Adam)",
    "optim-adamw": "trained(optim.AdamW, weight_decay=0.5)",
    "optim-clip": "trained(optim.SGD, clip=True)",
    "optim-cosine": "trained(optim.SGD, schedule=True)",
    "data-tensor-dataset": "list(data.DataLoader(data.TensorDataset(x, x[:, 0])))",
    "data-folder-dataset": "list(data.DataLoader(data.FolderDataset(folder, str)))",
    "data-random-split": "[list(part) for part in data.random_split(range(9), [5, 4])]",
    "data-compose": "data.Compose([torch.exp, torch.neg])(x)",
    "data-random-sampler": "list(data.DataLoader(range(9), batch_size=9, shuffle=True))",
    "data-batch-sampler": "list(loader := data.DataLoader(range(5), batch_size=2)), len(loader)",
    "data-collate": "list(data.DataLoader([(x, 1), (x * 2, 2)], batch_size=2))",
    "data-loader": "list(data.DataLoader(range(5, 10), batch_size=2))",
    "data-pad-sequence": "nn.utils.rnn.pad_sequence([x[:1], x], True, padding_value=7)",
    "data-pad-collate": (
        "list(data.DataLoader([(x[:1], 0), (x, 1)], batch_size=2, collate_fn=data.pad_collate))"
    ),
    "cuda-launch": "simulated(lambda: torch.ones(300).sum())",
    "cuda-silu": "simulated(nn.SiLU(), x)",
    "cuda-silu-backward": "simulated(slope, nn.SiLU())",
    "cuda-sum": "simulated(x.sum)",
    "cuda-adam": "simulated(lambda: trained(optim.Adam, fused=True))",
    "convolution-stops": "nn.Conv2d(1, 2, (1, 2))(x[None])",
    "convolution-patches": "nn.Conv2d(1, 2, 2)(x[None])",
    "convolution-add-patches": (
        "slope(lambda x: nn.ConvTranspose1d(3, 1, 2)(nn.Conv1d(2, 3, 2)(x)))"
    ),
    "convolution-convolve": "nn.Conv2d(1, 2, 2)(x[None])",
    "convolution-max-pool": "slope(nn.MaxPool1d(2))",
    "recurrence-rnn": "nn.RNNCell(3, 2)(x, x[:, :2])",
    "recurrence-unroll": "nn.LSTM(3, 2)(x), nn.RNN(3, 2)(x)",
    "recurrence-bptt": "slope(lambda x: nn.RNN(3, 2)(x)[0])",
    "recurrence-lstm": "nn.LSTM(3, 2)(x)",
    "recurrence-pack": "nn.utils.rnn.pack_sequence([x[:1], x], enforce_sorted=False).data",
    "recurrence-ragged": "nn.LSTM(3, 2)(nn.utils.rnn.pack_sequence([x, x[:1]]))[1]",
    "attention-embedding": "slope(lambda x: nn.functional.embedding(torch.tensor([1, 0]), x, 0))",
    "attention-weights": "nn.functional.scaled_dot_product_attention(x, x, x)",
    "attention-masks": (
        "nn.MultiheadAttention(3, 1)(x, x, x, key_padding_mask=x[:, 0] > 1),"
        "nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True)"
    ),
    "attention-heads": "nn.MultiheadAttention(6, 2)(*[torch.randn(4, 2, 6)] * 3)",
    "attention-layer-norm": "nn.LayerNorm(3)(x)",
    "attention-layer-norm-backward": "slope(nn.LayerNorm(3))",
    "gpt2-block": "small_gpt2()(tokens)",
    "gpt2-weights": "models.convert_weights({'h.0.attn.c_proj.weight': x, 'wte.weight': x})",
    "gpt2-sampling": "models.generate(small_gpt2(), [1], 7, temperature=0.1, use_cache=False)",
    "gpt2-cache": "continued()",
    "gpt2-int8": "(model := small_gpt2(), models.quantize(model), model(tokens))[2]",
    "gpt2-lora": "adapted()",
    "systems-cost": "profiled(lambda: (x @ x.T).sum())",
    "systems-checkpoint": "slope(lambda x: torch.utils.checkpoint.checkpoint(nn.Dropout(), x))",
    "systems-scaler": "scaled_step()",
    "systems-blocks": "torch.utils.blockwise.blockwise_attention(x, x, x, block_size=1)",
    "systems-blocks-backward": (
        "slope(lambda x: torch.utils.blockwise.blockwise_attention(x, x, x))"
    ),
    "systems-ring": "torch.distributed.run_in_turns(averaged, 3).results",
    "systems-average": "torch.distributed.run_in_turns(averaged, 3).results",
}
x = torch.tensor([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])
kinds = [x.bool(), x.byte(), x.long(), x.half(), x, x.double()]


def slope(function, passes=1):
    leaf = x.clone().requires_grad_()
    for _ in range(passes):
        result = function(leaf)
        result.backward(torch.randn(result.shape))
    return leaf.grad


def simulated(function, *args):
    with torch.cuda.simulate_kernels():
        return function(*args)


def trained(optimizer_class, clip=False, schedule=False, **options):
    weight = nn.Parameter(x.clone())
    optimizer = optimizer_class([weight], lr=0.1, **options)
    scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, 4) if schedule else None
    for _ in range(3):
        optimizer.zero_grad()
        weight.sin().sum().backward()
        if clip:
            nn.utils.clip_grad_norm_([weight], 0.5)
        optimizer.step()
        if scheduler:
            scheduler.step()
    return weight


tokens = torch.tensor([[1, 4, 2]])


def small_gpt2():
    return models.GPT2(
        models.GPT2Config(vocab_size=9, n_positions=8, n_embd=4, n_layer=1, n_head=2)
    )


def continued():
    model, caches = small_gpt2(), [models.KVCache()]
    return model(tokens, caches), model(tokens, caches)


def adapted():
    models.add_lora(model := small_gpt2())
    nn.init.normal_(model.blocks[0].qkv.up)
    logits = model(tokens)
    models.merge_lora(model)
    return logits, model(tokens)


def profiled(function):
    with torch.profiler.profile() as counted:
        function()
    return counted.total()[:3]


def scaled_step():
    weight, scaler = nn.Parameter(x.clone()), torch.amp.GradScaler("cpu", growth_interval=1)
    scaler.scale(weight.sum()).backward()
    scaler.step(optim.SGD([weight], lr=0.1))
    scaler.update()
    return weight, scaler.get_scale()


def averaged(rank, world_size):
    weight = nn.Parameter(x.clone())
    weight.grad = x + rank
    yield from torch.distributed.average_gradients([weight], rank, world_size)
    return weight.grad


def run(piece_id, folder):
    for name in ("b/1.txt", "a/2.txt", "a/1.txt"):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text("1", encoding="utf-8")
    return eval(CALLS[piece_id], globals() | {"folder": folder, "data": data})
