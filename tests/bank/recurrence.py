"""Answers to the project on recurrent networks."""

from tests.bank import edit, right, wrong

SUM = "(from_input + from_hidden)"
BENT = f"({SUM}.tanh(),)"
STEP = "state = step(now, linear(state[0], weight, bias), state)"
KEEP = "outputs.append(state[0])"
DELTA = "(grad[t] + carried) * (1 - h * h)"
GRAD_WEIGHT = "grad_input.flatten(0, 1).t() @ before.flatten(0, 1)"
FINAL = "tuple(map(cat, zip(state, *reversed(ended), strict=True)))"

RNN = [
    ("bare-state", edit(BENT, f"({SUM}.tanh())"), "no comma"),
    ("no-tanh", edit(".tanh()", ""), "no bend"),
    ("tanh-apart", edit(f"{SUM}.tanh()", "from_input.tanh() + from_hidden.tanh()"), "two bends"),
    ("tanh-of-one", edit(SUM, "from_input + from_hidden"), "no brackets"),
    ("raw-state", edit(SUM, "(from_input + state[0])"), "h for its map"),
    ("no-bias", edit("weight_hh, bias_hh)", "weight_hh)"), "one bias"),
    ("wrong-part", edit("state[0]", "state[-1]"), "the last part"),
    ("step-ignored", edit("return step(", "return tanh_step("), "always tanh"),
    (
        "maps-swapped",
        edit("step(from_input, from_hidden,", "step(from_hidden, from_input,"),
        "swap",
    ),
    ("weight-misfits", edit("input, weight_ih,", "input, weight_ih.t(),"), "transposes twice"),
    ("no-gradient", edit("state[0]", "state[0].detach()"), "detaches h"),
]
UNROLL = [
    (
        "stale-state",
        edit("state = step", "new = step", KEEP, "outputs.append(new[0])"),
        "no update",
    ),
    ("one-step-behind", edit(KEEP, "pass", STEP, f"{KEEP}; {STEP}"), "keeps h too early"),
    ("no-bias", edit("weight, bias), state", "weight), state"), "no bias"),
    ("weight-transposed", edit("[0], weight,", "[0], weight.t(),"), "transposes twice"),
    ("joined-wrongly", edit("stack(", "cat("), "cat"),
    ("joined-wrongly", edit("stack(outputs)", "stack(outputs, 1)"), "batch first"),
    ("bare-state", edit("(outputs), state", "(outputs), state[0]"), "h for the state"),
    ("only-h", edit("(outputs), state", "(outputs), (state[0],)"), "drops c"),
    ("first-state", edit("outputs = []", "outputs, s = [], state", "s), state", "s), s"), "old"),
    ("zero-start", edit("outputs = []", "outputs, state = [], [0 * s for s in state]"), "zeros"),
    ("type", edit("stack(outputs)", "outputs"), "a list"),
    ("forbidden", edit(STEP, "state = unroll_packed(step, now, [1], state, weight)[1]"), "sibling"),
]
BPTT = [
    ("nothing-carried", edit("(grad[t] + carried)", "grad[t]"), "each step alone"),
    ("last-output-only", edit("(grad[t] + c", "(grad[t] * (not deltas) + c"), "the last output"),
    ("carry-piles-up", edit("carried = delta", "carried = carried + delta"), "adds up the carry"),
    ("runs-forwards", edit("in reversed(", "in (", "[::-1]", ""), "forwards"),
    ("carry-transposed", edit("delta @ weight", "delta @ weight.t()"), "as in forward"),
    ("no-slope", edit(" * (1 - h * h)", ""), "no tanh"),
    ("tanh-twice", edit("h * h", "h.tanh() ** 2"), "tanh of h"),
    ("slope-of-one-term", edit(DELTA, "carried + grad[t] * (1 - h * h)"), "no brackets"),
    ("same-step", edit("cat([h0[None], outputs[:-1]])", "outputs"), "h after the step"),
    ("index-wraps-round", edit("h0[None]", "outputs[-1:]"), "outputs[t - 1] at t = 0"),
    ("first-term-missing", edit("h0[None]", "0 * h0[None]"), "skips the first step"),
    ("weight-overwritten", edit(GRAD_WEIGHT, "delta.t() @ h0"), "one step's term"),
    ("transposed", edit(GRAD_WEIGHT, f"({GRAD_WEIGHT}).t()"), "the weight's gradient transposed"),
    ("steps-reversed", edit("return grad_input,", "return stack(deltas),"), "not turned round"),
    ("h0-stops-early", edit("grad_input, carried,", "grad_input, delta,"), "delta for h0"),
    ("graph-cut", edit("h * h", "h.detach() ** 2"), "no second derivative"),
    ("dtype", edit("h0.new_zeros(h0.shape)", "torch.zeros_like(h0).double()"), "float64"),
]
LSTM = [
    ("gate-order", edit("write, keep, candidate", "keep, write, candidate"), "forget gate first"),
    ("wrong-squashing", edit("candidate.tanh()", "candidate.sigmoid()"), "four sigmoids"),
    ("wrong-squashing", edit("show.sigmoid()", "show"), "a raw gate"),
    ("old-memory", edit("* c.tanh()", "* state[1].tanh()"), "shows the old c"),
    ("raw-memory", edit("* c.tanh()", "* c"), "no last tanh"),
    ("squashed-memory", edit("c.tanh(), c", "c.tanh(), c.tanh()"), "stores tanh of c"),
    ("keeps-h", edit("_, c = state", "c, _ = state"), "h for c"),
    ("no-keep-gate", edit("keep.sigmoid() * c", "c"), "never forgets"),
    ("c-first", edit("show.sigmoid() * c.tanh(), c", "c, show.sigmoid() * c.tanh()"), "c, h"),
    ("one-map", edit(SUM, "from_input"), "no recurrence"),
    ("needs-batch", edit("chunk(4, -1)", "chunk(4, 1)"), "dim 1"),
    ("input-changed", edit("c = keep.sigmoid() * c +", "c *= keep.sigmoid(); c +="), "in place"),
]
PACK = [
    ("order-ignored", edit("np.array(order)", "np.arange(len(order))"), "unsorted"),
    ("order-inverted", edit("np.array(order)", "np.argsort(order)"), "the inverse order"),
    ("by-sequence", edit("steps, ranks =", "ranks, steps =", "o(is_real)", "o(is_real.T)"), "flat"),
    ("one-too-many", edit("] < np", "] <= np"), "<="),
    ("padding-kept", edit("nonzero(is_real)", "nonzero(is_real | True)"), "keeps everything"),
    ("lengths-for-sizes", edit("sum(1)", "sum(0)"), "sums over time"),
    ("empty-steps", edit("max(lengths)", "len(padded)"), "counts the spare steps"),
    ("graph-cut", edit("padded[", "padded.detach()["), "detaches"),
]
RAGGED = [
    ("not-shrunk", edit("len(now) < len(state[0])", "False"), "the whole state goes on"),
    ("stacked", edit("cat(outputs)", "stack(outputs)"), "stack"),
    ("wrong-rows", edit("[len(now) :]", "[: -len(now)]", "[: len(now)]", "[-len(now) :]"), "last"),
    ("ended-lost", edit(FINAL, "state"), "forgets the short ones"),
    ("ended-order", edit("reversed(ended)", "ended"), "in the order of ending"),
    ("no-bias", edit("weight, bias), state", "weight), state"), "no bias"),
    ("only-h", edit(FINAL, FINAL + "[:1]"), "drops c"),
    (
        "reads-padding",
        """
        def unroll_packed(step, from_input, batch_sizes, state, weight, bias=None):
            outputs = []
            for now in from_input.split(batch_sizes):
                full = cat([now, now.new_zeros(batch_sizes[0] - len(now), now.size(1))])
                state = step(full, linear(state[0], weight, bias), state)
                outputs.append(state[0][: len(now)])
            return cat(outputs), state
        """,
        "pads again",
    ),
]
WRONG = {"rnn": RNN, "unroll": UNROLL, "bptt": BPTT, "lstm": LSTM, "pack": PACK, "ragged": RAGGED}

RIGHT = [
    (
        "rnn",
        """
        def cell_step(step, input, state, weight_ih, weight_hh, bias_ih=None, bias_hh=None):
            a, b = input @ weight_ih.T, state[0] @ weight_hh.T
            if bias_ih is not None:
                a, b = a + bias_ih, b + bias_hh
            return step(a, b, state)

        def tanh_step(from_input, from_hidden, state):
            return [torch.tanh(from_hidden + from_input)]
        """,
        "products by hand",
    ),
    (
        "rnn",
        """
        def cell_step(step, input, state, weight_ih, weight_hh, bias_ih=None, bias_hh=None):
            h, *_ = state
            return step(F.linear(input, weight_ih, bias_ih), F.linear(h, weight_hh, bias_hh), state)

        def tanh_step(from_input, from_hidden, state):
            return (2 * torch.sigmoid(2 * (from_input + from_hidden)) - 1,)
        """,
        "tanh from the sigmoid",
    ),
    (
        "unroll",
        """
        def unroll(step, from_input, state, weight, bias=None):
            states = [state]
            for t in range(from_input.shape[0]):
                states.append(step(from_input[t], F.linear(states[t][0], weight, bias), states[t]))
            return torch.cat([each[0].unsqueeze(0) for each in states[1:]]), states[-1]
        """,
        "keeps every state",
    ),
    (
        "unroll",
        """
        def unroll(step, from_input, state, weight, bias=None):
            outputs = from_input.new_zeros(len(from_input), *state[0].shape)
            for t, now in enumerate(from_input):
                from_hidden = state[0] @ weight.t()
                state = step(now, from_hidden if bias is None else from_hidden + bias, state)
                outputs[t] = state[0]
            return outputs, state
        """,
        "writes into one tensor",
    ),
    (
        "bptt",
        """
        class TanhRnn(Op):
            @staticmethod
            def backward(ctx, grad):
                h0, weight = ctx.saved_tensors
                outputs = ctx.saved_result
                grad_input, grad_weight = torch.zeros_like(grad), torch.zeros_like(weight)
                grad_h = torch.zeros_like(h0)
                for t in range(len(grad) - 1, -1, -1):
                    delta = (1 - outputs[t] ** 2) * (grad[t] + grad_h)
                    grad_input[t] = delta
                    grad_weight += delta.T @ (outputs[t - 1] if t else h0)
                    grad_h = delta @ weight
                return grad_input, grad_h, grad_weight
        """,
        "adds up in place",
    ),
    (
        "bptt",
        """
        class TanhRnn(Op):
            @staticmethod
            def backward(ctx, grad):
                h0, weight = ctx.saved_tensors
                outputs = ctx.saved_result
                slopes = 1 - outputs.square()
                deltas = [grad[-1] * slopes[-1]]
                for t in reversed(range(len(grad) - 1)):
                    deltas.insert(0, (grad[t] + deltas[0].mm(weight)) * slopes[t])
                terms = [d.t().mm(h) for d, h in zip(deltas, [h0, *outputs])]
                return torch.stack(deltas), deltas[0].mm(weight), sum(terms)
        """,
        "no carried tensor",
    ),
    (
        "lstm",
        """
        def lstm_step(from_input, from_hidden, state):
            z, n = from_input + from_hidden, state[1].shape[-1]
            i, f, o = (torch.sigmoid(z[..., k * n : (k + 1) * n]) for k in (0, 1, 3))
            c = i * torch.tanh(z[..., 2 * n : 3 * n]) + f * state[1]
            return (o * torch.tanh(c), c)
        """,
        "slices",
    ),
    (
        "lstm",
        """
        def lstm_step(from_input, from_hidden, state):
            h, c = state
            z = (from_input + from_hidden).view(*c.shape[:-1], 4, -1)
            i, f, _, o = z.sigmoid().unbind(-2)
            memory = f * c + i * z[..., 2, :].tanh()
            return [memory.tanh() * o, memory]
        """,
        "one sigmoid for all",
    ),
    (
        "pack",
        """
        def pack_rows(padded, lengths, order):
            sizes = [sum(n > t for n in lengths) for t in range(max(lengths))]
            return torch.cat([padded[t, order[:n]] for t, n in enumerate(sizes)]), sizes
        """,
        "a step at a time",
    ),
    (
        "pack",
        """
        def pack_rows(padded, lengths, order):
            times = torch.arange(max(lengths)).unsqueeze(1)
            mask = times < torch.tensor([lengths[b] for b in order])
            return padded[: len(mask), order][mask], mask.sum(dim=1).tolist()
        """,
        "a mask",
    ),
    (
        "ragged",
        """
        def unroll_packed(step, from_input, batch_sizes, state, weight, bias=None):
            outputs, start = [], 0
            for n in batch_sizes:
                going = tuple(part[:n] for part in state)
                new = step(from_input[start : start + n], linear(going[0], weight, bias), going)
                state = tuple(torch.cat([a, b[n:]]) for a, b in zip(new, state))
                outputs.append(new[0])
                start += n
            return torch.cat(outputs), state
        """,
        "a full state throughout",
    ),
    (
        "ragged",
        """
        def unroll_packed(step, from_input, batch_sizes, state, weight, bias=None):
            outputs, last = [], {}
            for now in from_input.split(batch_sizes):
                h, state = unroll(step, now[None], [x[: len(now)] for x in state], weight, bias)
                outputs.append(h[0])
                last |= {b: [x[b] for x in state] for b in range(len(now))}
            return cat(outputs), [stack(rows) for rows in zip(*last.values())]
        """,
        "uses unroll, and remembers each sequence",
    ),
]

ANSWERS = [
    *(wrong(f"recurrence-{name}", *each) for name, answers in WRONG.items() for each in answers),
    *(right(f"recurrence-{name}", text, note) for name, text, note in RIGHT),
]
