"""Answers to the project on systems."""

from functools import partial

from tests.bank import edit, right, wrong


def edited(piece_id, cause, *texts):
    """A wrong answer, which is named by what it changes."""
    note = " ".join(f"{texts[0]} -> {texts[1]}".split())
    return wrong(piece_id, cause, edit(*texts), note)


cost = partial(edited, "systems-cost")
checkpoint = partial(edited, "systems-checkpoint")
repair = partial(edited, "systems-repair")
scaler = partial(edited, "systems-scaler")
blocks = partial(edited, "systems-blocks")
backward = partial(edited, "systems-blocks-backward")
ring = partial(edited, "systems-ring")
average = partial(edited, "systems-average")

SHARE = " * len(inputs) / len(x)"
FINITE = "finite and bool(param.grad.isfinite().all())"
LEAF = "x.detach().requires_grad_(x.requires_grad)"
GATHER = "chunks[at] = received"
GRADS = "zeros_like(param) if param.grad is None else param.grad"

ANSWERS = [
    cost("no-additions", "2 * inputs", "inputs"),
    cost("wrong-inner-size", "inputs[0].size", "inputs[1].size"),
    cost("wrong-inner-size", "inputs[0].size(-1)", "inputs[1].size(0)"),
    cost("joins-unlike", "[*inputs, result]", "inputs + [result]"),
    cost("batch-not-counted", "* result.numel()", "* math.prod(result.shape[-2:])"),
    cost("elements-for-bytes", " * x.element_size()", ""),
    cost("one-element-size", "x.element_size()", "4"),
    cost("one-element-size", "x.element_size()", "result.element_size()"),
    cost("result-not-counted", "element_size() for x in tensors", "element_size() for x in inputs"),
    cost("first-input-only", "size() for x in tensors", "size() for x in (inputs[0], result)"),
    cost("flops-of-result", "max(x.numel() for x in tensors)", "result.numel()"),
    cost("flops-of-inputs", "max(x.numel() for x in tensors)", "max(x.numel() for x in inputs)"),
    cost("view-costs", 'kind == "view"', "False"),
    right("systems-cost", edit("x.numel() * x.element_size()", "x.array.nbytes"), "raw arrays"),
    right(
        "systems-cost",
        """
        def op_cost(kind, inputs, result):
            flops, moved = result.numel(), result.numel() * result.element_size()
            for x in inputs:
                flops = max(flops, x.numel())
                moved += x.numel() * x.element_size()
            product = 2 * result.numel() * inputs[0].shape[-1] if kind == "product" else None
            return {"view": [0, 0], "product": [product, moved], "other": [flops, moved]}[kind]
        """,
        "a loop and a table",
    ),
    checkpoint("other-random-numbers", "set_rng_state(ctx.rng_state)", "pass"),
    checkpoint(
        "other-random-numbers",
        "return function(*inputs)",
        "y = function(*inputs); ctx.rng_state = get_rng_state(); return y",
    ),
    checkpoint("random-state-not-restored", "set_rng_state(state_now)", "pass"),
    checkpoint("second-run-not-recorded", "with enable_grad():", "if True:"),
    checkpoint("second-run-not-recorded", LEAF, "x.detach()"),
    checkpoint("all-inputs-tracked", LEAF, "x.detach().requires_grad_()"),
    checkpoint("inputs-not-detached", LEAF, "x"),
    checkpoint(
        "gradient-count", "None, *(x.grad for x in leaves)", "(*(x.grad for x in leaves[1:]),)"
    ),
    checkpoint("untracked-output", "if output.requires_grad:", "if True:"),
    checkpoint(
        "upstream-ignored", "output.backward(grad)", "output.backward(torch.ones_like(grad))"
    ),
    checkpoint(
        "activations-kept",
        "return function(*inputs)",
        "ctx.y = enable_grad()(function)(*inputs); return ctx.y.detach()",
    ),
    checkpoint(
        "not-saved-for-backward",
        *(
            "ctx.save_for_backward(*inputs)",
            "ctx.inputs = inputs",
            "ctx.saved_tensors",
            "ctx.inputs",
        ),
    ),
    right(
        "systems-checkpoint",
        edit(LEAF, "x.detach().clone().requires_grad_(x.is_floating_point())"),
        "copies, all tracked if they can be",
    ),
    right(
        "systems-checkpoint",
        """
        class Checkpoint(Function):
            @staticmethod
            def forward(ctx, function, *inputs):
                ctx.save_for_backward(torch.get_rng_state(), *inputs)
                ctx.run = function
                with torch.no_grad():
                    return function(*inputs)

            @staticmethod
            def backward(ctx, grad):
                then, *inputs = ctx.saved_tensors
                copies = [x.detach() for x in inputs]
                for copy, needed in zip(copies, ctx.needs_input_grad[1:]):
                    copy.requires_grad = needed
                now = torch.get_rng_state()
                try:
                    torch.set_rng_state(then)
                    with torch.enable_grad():
                        loss = (ctx.run(*copies) * grad).sum()
                        if loss.requires_grad:
                            loss.backward()
                finally:
                    torch.set_rng_state(now)
                return tuple([None] + [copy.grad for copy in copies])
        """,
        "a weighted sum, and the state among the saved tensors",
    ),
    repair("mean-of-means", SHARE, " / len(x.split(size))"),
    repair("means-added", SHARE, ""),
    repair("last-taken-as-full", SHARE, " * size / len(x)"),
    repair("cleared-in-loop", "loss.backward()", "optimizer.zero_grad(); loss.backward()"),
    repair("wrong-loss-returned", "return total", "return loss.item()"),
    repair("wrong-loss-differentiated", SHARE, "", "loss.item()", f"loss.item(){SHARE}"),
    repair("not-cleared", "optimizer.zero_grad()", "pass"),
    repair("step-in-loop", "    optimizer.step()", "        optimizer.step()"),
    repair("not-a-float", "loss.item()", "loss.detach()"),
    repair("batch-not-split", "x.split(size), y.split(size)", "[x], [y]"),
    repair(
        "graphs-kept",
        *(
            "loss.backward()",
            "pass",
            "+= loss.item()",
            "+= loss",
            "return total",
            "return total.item()",
        ),
        *("optimizer.step()", "total.backward(); optimizer.step()"),
    ),
    right("systems-repair", edit(f"targets){SHARE}", 'targets, reduction="sum") / len(x)'), "sums"),
    right(
        "systems-repair",
        """
        def accumulated_step(model, optimizer, x, y, size):
            model.zero_grad()
            sums = []
            for at in range(0, len(x), size):
                loss = F.cross_entropy(model(x[at : at + size]), y[at : at + size], reduction="sum")
                loss.backward()
                sums.append(loss.item())
            for param in model.parameters():
                param.grad /= len(x)
            optimizer.step()
            return sum(sums) / len(x)
        """,
        "divides the gradients at the end",
    ),
    scaler("not-divided", "param.grad.div_(scale)", "grad = param.grad / scale"),
    scaler("multiplied", "div_", "mul_"),
    scaler("stops-early", "if param.grad is not None:", "if finite and param.grad is not None:"),
    scaler("last-decides", "finite and bool", "bool"),
    scaler("nan-missed", FINITE, "finite and not param.grad.isinf().any()"),
    scaler("inf-missed", FINITE, "finite and not param.grad.isnan().any()"),
    scaler("any-finite", ".all()", ".any()"),
    scaler("answer-inverted", "return finite", "return not finite"),
    scaler("no-gradient", "if param.grad is not None:", "if True:"),
    scaler(
        "iterated-twice", "return finite", "return all(p.grad.isfinite().all() for p in parameters)"
    ),
    scaler("grows-late", "streak + 1 >=", "streak >="),
    scaler("streak-survives-overflow", "backoff, 0", "backoff, streak"),
    scaler("streak-survives-growth", "growth, 0", "growth, streak + 1"),
    scaler("backoff-divides", "scale * backoff", "scale / backoff"),
    scaler("fixed-factors", "scale * backoff", "scale / 2", "scale * growth", "scale * 2"),
    right(
        "systems-scaler", edit("param.grad.div_(scale)", "param.grad = param.grad / scale"), "new"
    ),
    right(
        "systems-scaler",
        """
        def unscale_gradients(parameters, scale):
            grads = [p.grad for p in parameters if p.grad is not None]
            for grad in grads:
                grad *= 1 / scale
            return not any(grad.isnan().any() or grad.isinf().any() for grad in grads)

        def next_scale(scale, streak, finite, growth, backoff, interval):
            streak = (streak + 1) % interval if finite else 0
            return scale * (1 if streak else growth if finite else backoff), streak
        """,
        "a list, and a remainder",
    ),
    blocks("total-not-rescaled", "total * fade", "total"),
    blocks("sum-not-rescaled", "weighted * fade", "weighted"),
    blocks("nothing-rescaled", " * fade", ""),
    blocks("not-normalised", "weighted / total", "weighted"),
    blocks("log-without-maximum", "top + total.log()", "total.log()"),
    blocks("last-block-lost", "key.size(-2), block", "key.size(-2) - block_size + 1, block"),
    blocks("scaled-again", "scores = query @", "scores = query / query.size(-1) ** 0.5 @"),
    blocks("overflow", "-math.inf", "0.0"),
    blocks("overflow", "top.maximum(scores.amax(-1, keepdim=True))", "scores.amax(-1, True)"),
    blocks("whole-table", "query @ key[..., block, :].mT", "(query @ key.mT)[..., block]"),
    right(
        "systems-blocks",
        """
        def attend_in_blocks(query, key, value, block_size):
            output = log_total = None
            for keys, values in zip(key.split(block_size, -2), value.split(block_size, -2)):
                scores = query @ keys.mT
                part, log_part = scores.softmax(-1) @ values, scores.logsumexp(-1, keepdim=True)
                if output is None:
                    output, log_total = part, log_part
                    continue
                both = torch.logaddexp(log_total, log_part)
                output = output * (log_total - both).exp() + part * (log_part - both).exp()
                log_total = both
            return output, log_total
        """,
        "merges the softmaxes of the blocks",
    ),
    right(
        "systems-blocks",
        edit("weighted = weighted * fade + terms", "weighted *= fade; weighted += terms"),
        "in place",
    ),
    backward("denominator-ignored", " - mean)", ")"),
    backward("mean-of-one-block", "- mean)", "- (weights * (grad @ values.mT)).sum(-1, True))"),
    backward("softmax-of-one-block", " - log_total).exp()", ").softmax(-1)"),
    backward("query-gradient-overwritten", "grad_query + grad_scores", "grad_scores"),
    backward("weights-left-out", "weights * (grad", "(grad"),
    backward("scaled-again", "keys.mT - log", "keys.mT / query.size(-1) ** 0.5 - log"),
    backward("overflow", " - log_total).exp()", ").exp() / log_total.exp()"),
    backward("whole-table", "query @ keys.mT", "(query @ key.mT)[..., block]"),
    right(
        "systems-blocks-backward",
        edit("grad_query = grad_query + grad_scores", "grad_query += grad_scores"),
        "in place",
    ),
    right(
        "systems-blocks-backward",
        """
        def gradients_in_blocks(query, key, value, output, log_total, grad, block_size):
            dq, dk, dv = (torch.zeros_like(x) for x in (query, key, value))
            for at in range(0, query.shape[-2], block_size):
                q, o, lse, g = (
                    x[..., at : at + block_size, :] for x in (query, output, log_total, grad)
                )
                w = torch.exp(q @ key.transpose(-1, -2) - lse)
                ds = w * (g @ value.mT - (g * o).sum(-1).unsqueeze(-1))
                dq[..., at : at + block_size, :] = ds @ key
                dk += ds.mT @ q
                dv += w.mT @ g
            return dq, dk, dv
        """,
        "blocks of queries",
    ),
    ring("mean-for-sum", "cat(chunks)", "cat(chunks) / world_size"),
    ring("not-gathered", GATHER, "pass"),
    ring("added-in-second-phase", GATHER, "chunks[at] = chunks[at] + received"),
    ring("wrong-chunk", "(at - 1)", "(at + 1)"),
    ring("sum-not-returned", "return cat", "yield cat"),
    ring("too-few-chunks", "tensor_split", "chunk"),
    ring("input-changed", "chunks[at] = chunks[at] + received", "chunks[at] += received"),
    ring("message-not-a-tensor", "yield chunks[at]", "yield at, chunks[at]"),
    ring("out-of-step", "range(world_size - 1)", "range(rank)"),
    ring("too-many-messages", "    return cat", "    yield chunks[0]\n    return cat"),
    wrong(
        "systems-ring",
        "messages-too-large",
        """
        def ring_all_reduce(x, rank, world_size):
            total = passing = x
            for _ in range(world_size - 1):
                passing = yield passing
                total = total + passing
            return total
        """,
        "passes whole vectors round",
    ),
    right("systems-ring", edit("at = rank", "at = (rank + 1) % world_size"), "another start"),
    right(
        "systems-ring",
        """
        def ring_all_reduce(x, rank, world_size):
            size = -(-len(x) // world_size)
            rows = F.pad(x, (0, size * world_size - len(x))).clone().view(world_size, size)
            for step in range(2 * (world_size - 1)):
                got = yield rows[(rank - step) % world_size]
                at = (rank - step - 1) % world_size
                rows[at] = got + rows[at] if step < world_size - 1 else got
            return rows.flatten()[: len(x)]
        """,
        "padding, and one loop",
    ),
    average("sum-for-mean", "(total / world_size)", "total"),
    average("frozen-gets-gradient", "requires_grad]", "requires_grad or param.grad is not None]"),
    average("undefined-name", "from ring", "from distributed.ring"),
    checkpoint("wrong-arguments", "backward(*inputs)", "backward(inputs)"),
    average("not-stored", "param.grad = part", "grad = part"),
    average("frozen-gets-gradient", " if param.requires_grad", ""),
    average("missing-gradient", GRADS, "param.grad"),
    average("missing-gradient", "if param.requires_grad", "if param.grad is not None"),
    average("no-yield-from", "yield from ring", "ring"),
    average("no-yield-from", "yield from ring", "yield ring"),
    average(
        "still-no-gradient", "param.grad = part", "if param.grad is not None: param.grad = part"
    ),
    average("not-reshaped", "part.view(param.shape)", "part"),
    wrong(
        "systems-average",
        "one-reduce-each",
        """
        def average_gradients(parameters, rank, world_size):
            for p in parameters:
                if p.requires_grad:
                    grad = torch.zeros_like(p) if p.grad is None else p.grad
                    total = yield from ring_all_reduce(grad.flatten(), rank, world_size)
                    p.grad = total.view_as(p) / world_size
        """,
        "an all-reduce for each parameter",
    ),
    right(
        "systems-average",
        edit("(total / world_size)", "total", "reduce(bucket,", "reduce(bucket / world_size,"),
        "divides first",
    ),
    right(
        "systems-average",
        """
        def average_gradients(parameters, rank, world_size):
            params = list(filter(lambda p: p.requires_grad, parameters))
            for p in params:
                if p.grad is None:
                    p.grad = p.new_zeros(p.shape)
            flat = nn.utils.parameters_to_vector(p.grad for p in params)
            flat = yield from ring_all_reduce(flat, rank, world_size)
            start = 0
            for p in params:
                p.grad.copy_(flat[start : start + p.numel()].reshape(p.shape) / world_size)
                start += p.numel()
        """,
        "offsets, and copies in place",
    ),
]
