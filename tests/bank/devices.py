"""Answers that differ in where their numbers live, for every lesson (model-labelled)."""

from tests.bank import edit, right, wrong

STACK = "cat([x.unsqueeze(dim) for x in tensors], dim)"
WRITE = "target.array[...] = result.array"
GRADIENT = "gradient = zeros_like(x)"
STEP = "step = zeros_like(x)"
TOTAL = "grads[parent] + grad if parent in grads else grad"
EXPAND = "grad.expand(input_shape)"
CLAMPED = "where(not_raised & not_lowered, grad, 0)"
ZEROS = "grad.new_zeros(input_shape)"
FILL = "uniform_(weight, -bound, bound)"
RELU = "x.xp.maximum(x.array, 0)"
LARGEST = "logits.max(axis=dim, keepdims=True)"
ROWS = "arange(len(labels), device=labels.device)"
NOISE = "rand_like(input)"
VELOCITY = "velocity = grad.clone()"
SUM = 'state["sum"] = zeros_like(param)'
NORM = "stack(sums).sum()"
FILLER = "sequence.new_full((longest - len(sequence), *sequence.shape[1:]), padding_value"
PADDED = "pad_sequence(sequences, batch_first=True)"
ANY_GPU = '"cuda" if torch.cuda.is_available() else "cpu"'

# For each piece: the cause, or None for a right answer; a note; and the texts to replace.
ENTRIES = {
    "tensors-stack": [
        (
            "left-on-cpu",
            "fills zeros with no device",
            f"return {STACK}",
            "joined = cat([x.flatten() for x in tensors])\n"
            "    rows = torch.zeros(len(tensors), *tensors[0].shape, dtype=joined.dtype)\n"
            "    for place, x in enumerate(tensors):\n        rows[place] = x\n"
            "    return rows.movedim(0, dim)",
        ),
    ],
    "tensors-max": [
        (
            "left-on-cpu",
            "indices on the CPU",
            "    if keepdim:",
            "    indices = torch.tensor(indices.tolist())\n    if keepdim:",
        ),
    ],
    "tensors-inplace": [
        ("to-numpy", "np.asarray", WRITE, "target.array[...] = np.asarray(result.array)"),
        ("numpy-array", "a host array", WRITE, "target.array[...] = np.array(result.tolist())"),
        (
            "writes-to-copy",
            "writes into .cpu()",
            WRITE,
            "target.cpu().array[...] = result.cpu().array",
        ),
        (None, "np.copyto", WRITE, 'np.copyto(target.array, result.array, casting="unsafe")'),
    ],
    "tensors-numerical-gradient": [
        ("left-on-cpu", "zeros", GRADIENT, "gradient = torch.zeros(x.shape, dtype=x.dtype)"),
        (
            "cpu-tensor",
            "a step from NumPy",
            STEP,
            "step = torch.from_numpy(np.zeros(x.shape)).to(x.dtype)",
        ),
        (
            None,
            "filled on the CPU, then moved",
            GRADIENT,
            "gradient = torch.zeros(x.shape, dtype=x.dtype)",
            "return gradient",
            "return gradient.to(x.device)",
        ),
    ],
    "autograd-backward": [
        (
            "cpu-tensor",
            "sums start from CPU zeros",
            TOTAL,
            "grads.get(parent, torch.zeros(grad.shape, dtype=grad.dtype)) + grad",
        ),
    ],
    "autograd-pow": [
        (
            "cpu-tensor",
            "CPU zeros for the exponent 0 alone",
            "grad * 0",
            "torch.zeros(x.shape, dtype=x.dtype)",
        ),
        (None, "a CPU tensor of shape ()", "grad * n", "grad * torch.tensor(n, dtype=x.dtype)"),
    ],
    "autograd-sum": [
        ("cpu-tensor", "ones", EXPAND, "grad * torch.ones(input_shape, dtype=grad.dtype)"),
        ("cpu-tensor", "np.ones", EXPAND, "grad * np.ones(input_shape, dtype=bool)"),
        (
            "picks-device",
            "the GPU if there is one",
            EXPAND,
            f"grad * torch.ones(input_shape, dtype=grad.dtype, device={ANY_GPU})",
        ),
        ("needs-gpu", "always the GPU", EXPAND, f"{EXPAND}.cuda()"),
    ],
    "autograd-clamp": [
        (
            "to-numpy",
            "a mask from .numpy()",
            "x >= low",
            "torch.tensor(x.detach().numpy() >= low)",
        ),
        ("raw-gpu-array", "a raw mask", CLAMPED, "grad * (not_raised & not_lowered).array"),
    ],
    "autograd-index": [
        ("cpu-tensor", "the dtype alone", ZEROS, "torch.zeros(input_shape, dtype=grad.dtype)"),
    ],
    "nn-linear": [
        (
            "cpu-tensor",
            "zeros for no bias",
            "        return output\n",
            "        bias = torch.zeros(len(weight), dtype=weight.dtype)\n",
        ),
    ],
    "nn-init": [
        (
            "left-on-cpu",
            "new data",
            FILL,
            "weight.data = (2 * torch.rand(weight.shape, dtype=weight.dtype) - 1) * bound",
        ),
        (
            "numpy-array",
            "np.random into the raw array",
            FILL,
            "weight.array[...] = np.random.uniform(-bound, bound, weight.shape)",
        ),
        (
            None,
            "xp.random into the raw array",
            FILL,
            "weight.array[...] = weight.xp.random.uniform(-bound, bound, weight.shape)",
        ),
        (
            None,
            "copied from the CPU",
            FILL,
            "weight.data.copy_((2 * torch.rand(weight.shape) - 1) * bound)",
        ),
    ],
    "nn-relu": [
        ("numpy-array", "np.zeros", RELU, "np.maximum(x.array, np.zeros(x.shape, x.array.dtype))"),
        ("left-on-cpu", "never moved back", RELU, "np.maximum(x.cpu().array, 0)"),
        (
            None,
            "NumPy's functions dispatch",
            RELU,
            "np.where(x.array < 0, np.zeros_like(x.array), x.array)",
        ),
    ],
    "nn-log-softmax": [
        ("not-in-cupy", "initial", LARGEST, LARGEST.replace(")", ", initial=-np.inf)")),
        (None, "np for xp", "xp.exp", "np.exp", LARGEST, "np.max(logits, dim, keepdims=True)"),
    ],
    "nn-cross-entropy": [
        (None, "rows on the CPU", ROWS, "arange(len(labels))"),
        (None, "rows from NumPy", ROWS, "np.arange(len(labels))"),
    ],
    "nn-dropout": [
        ("cpu-tensor", "rand", NOISE, "torch.rand(input.shape)"),
        (
            "needs-gpu",
            "imports CuPy",
            "    if not training",
            "    import cupy\n    if not training",
        ),
        (None, "drawn on the CPU, then moved", NOISE, "torch.rand(input.shape).to(input.device)"),
    ],
    "nn-batchnorm": [
        (
            "cpu-tensor",
            "a list for the mean",
            "(mean - running_mean)",
            "(torch.tensor(mean.tolist(), dtype=mean.dtype) - running_mean)",
        ),
    ],
    "optim-momentum": [
        (
            "cpu-tensor",
            "a copy by tolist",
            VELOCITY,
            "velocity = torch.tensor(grad.tolist(), dtype=grad.dtype)",
        ),
    ],
    "optim-adagrad": [
        ("cpu-tensor", "state", SUM, 'state["sum"] = torch.zeros(param.shape, dtype=param.dtype)'),
        (
            "left-on-cpu",
            "state that is moved for each step",
            'state["sum"] + grad * grad',
            'state["sum"].cpu() + (grad * grad).cpu()',
            'state["sum"].sqrt()',
            'state["sum"].to(param.device).sqrt()',
        ),
    ],
    "optim-rmsprop": [
        ("to-numpy", "np.sqrt", "square_avg.sqrt()", "torch.tensor(np.sqrt(square_avg.numpy()))"),
    ],
    "optim-adam": [
        (
            "cpu-tensor",
            "state",
            "exp_avg=zeros_like(grad)",
            "exp_avg=torch.zeros(grad.shape, dtype=grad.dtype)",
        ),
    ],
    "optim-clip": [
        (
            None,
            "a norm of shape () on the CPU",
            NORM,
            "torch.tensor(sum(each.item() for each in sums), dtype=grads[0].dtype)",
        ),
    ],
    "data-collate": [
        ("left-on-cpu", "moves the batch", "torch.stack(batch)", "torch.stack(batch).cpu()"),
    ],
    "data-pad-sequence": [
        (
            "cpu-tensor",
            "full",
            FILLER,
            FILLER.replace("sequence.new_full", "torch.full") + ", dtype=sequence.dtype",
        ),
    ],
    "data-pad-collate": [("left-on-cpu", "moves the batch", PADDED, f"{PADDED}.cpu()")],
}

ANSWERS = [
    wrong(piece_id, cause, edit(*texts), note) if cause else right(piece_id, edit(*texts), note)
    for piece_id, entries in ENTRIES.items()
    for cause, note, *texts in entries
]
