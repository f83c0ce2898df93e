"""Wrong and right answers to the programs of lesson 5, as (cause, answer, note)."""

from tests.bank import edit

SUMS = "sums.append(inputs.sum(dim=0))"
SQUARES = "squares.append((inputs**2).sum(dim=0))"
COUNT = "count += len(inputs)"
VARIANCE = "torch.stack(squares).sum(dim=0) / count - mean**2"
MEANS = ("inputs.sum(", "inputs.mean(", "**2).sum(", "**2).mean(")
STATISTICS = [
    ("mean-of-means", edit(*MEANS, COUNT, "count += 1"), "not mended"),
    (
        "half-mended",
        edit("**2).sum(", "**2).mean(", "squares).sum(dim=0) / count", "squares).mean(dim=0)"),
        "mends the mean alone",
    ),
    ("not-weighted", edit(*MEANS), "divides the means by the samples"),
    ("counts-batches", edit("/ count", "/ len(loader)"), "divides the sums by the batches"),
    ("counts-dataset", edit("/ count", "/ len(loader.dataset)"), "the length of the dataset"),
    ("last-batch", edit(SUMS, f"sums, squares, count = [], [], 0\n        {SUMS}"), "starts anew"),
    ("first-batch", edit(COUNT, f"{COUNT}\n        break"), "stops after one batch"),
    (
        "full-size",
        edit(
            "inputs.sum(dim=0)",
            "inputs.mean(dim=0) * loader.batch_size",
            "**2).sum(dim=0)",
            "**2).mean(dim=0) * loader.batch_size",
        ),
        "weights by the loader's batch size",
    ),
    (
        "short-batch-dropped",
        edit(SUMS, f"if len(inputs) < 3:\n            continue\n        {SUMS}"),
        "skips short batches",
    ),
    (
        "within-batches",
        edit(SQUARES, "squares.append(((inputs - inputs.mean(0)) ** 2).sum(0))", " - mean**2", ""),
        "weights the batches' variances",
    ),
    ("count-overwritten", edit("count +=", "count ="), "keeps the last size"),
    ("divided-twice", edit(").sum(dim=0) / count", ").mean(dim=0) / count"), "a mean of sums"),
    ("full-size", edit(COUNT, "count += loader.batch_size"), "counts full batches"),
    ("mean-kept", edit(" - mean**2", ""), "the mean of the squares"),
    ("mean-not-squared", edit("mean**2", "mean"), "subtracts the mean"),
    ("squares-late", edit("(inputs**2).sum(dim=0)", "inputs.sum(dim=0) ** 2"), "squares the sum"),
    (
        "squares-late",
        edit("(inputs**2).sum(dim=0)", "inputs.mean(0) ** 2 * len(inputs)"),
        "squares the mean",
    ),
    ("squares-undivided", edit("/ count - ", "- "), "the sum of the squares"),
    ("half-mended", edit("**2).sum(", "**2).mean("), "sums for the mean alone"),
    ("result-per-sample", edit("inputs.sum(dim=0)", "inputs.sum(dim=1)"), "sums the features"),
    ("unbiased", edit(VARIANCE, "torch.cat([x for x, _ in loader]).var(dim=0)"), "with var"),
    ("deviation", edit(VARIANCE, f"({VARIANCE}).sqrt()"), "takes the root"),
    ("all-features", edit("inputs.sum(dim=0)", "inputs.sum()"), "sums every entry"),
    (
        None,
        """
        def mean_and_variance(loader):
            n = sum(len(x) for x, _ in loader)
            mean = sum(x.sum(0) for x, _ in loader) / n
            return mean, sum(((x - mean) ** 2).sum(0) for x, _ in loader) / n
        """,
        "in three passes",
    ),
    (
        None,
        """
        def mean_and_variance(loader):
            mean = square = seen = 0
            for x, y in loader:
                seen += len(y)
                mean = mean + (x.mean(0) - mean) * len(y) / seen
                square = square + ((x * x).mean(0) - square) * len(y) / seen
            return mean, square - mean * mean
        """,
        "running means",
    ),
    (
        None,
        """
        def mean_and_variance(loader):
            everything = torch.cat([batch[0] for batch in loader])
            return everything.mean(0), everything.var(0, unbiased=False)
        """,
        "joins the batches",
    ),
]

PARTS = "*inputs, labels = (part.to(device) for part in batch)"
ZERO = "        optimizer.zero_grad()\n"
BACKWARD = "        loss.backward()\n"
CLIP = (
    "        if max_norm is not None:\n"
    "            nn.utils.clip_grad_norm_(model.parameters(), max_norm)\n"
)
STEP = "        optimizer.step()\n"
SCHEDULE = "        if scheduler is not None:\n            scheduler.step()\n"
WEIGHT = " * len(labels)"
SEEN = "count += len(labels)"
TRAIN_EPOCH = [
    ("not-zeroed", edit(ZERO, ""), "no zero_grad"),
    ("not-zeroed", edit(ZERO, "", "model.train()", "model.train().zero_grad()"), "zeroes once"),
    ("not-zeroed", edit(ZERO, "", WEIGHT, "", SEEN, "count += 1"), "and a mean of means"),
    ("no-step", edit(STEP, ""), "no step"),
    ("no-step", edit("optimizer.step()", "optimizer.step"), "step is not called"),
    ("no-gradient", edit(BACKWARD, ""), "no backward"),
    ("no-gradient", edit(ZERO, "", BACKWARD, BACKWARD + ZERO), "zeroes before the step"),
    ("steps-twice", edit(STEP, STEP * 2), "two steps"),
    (
        "no-update",
        edit(
            STEP,
            STEP + "        model.load_state_dict(old)\n",
            ZERO,
            ZERO + "        old = {k: v.clone() for k, v in model.state_dict().items()}\n",
        ),
        "undoes the step",
    ),
    (
        "option-skips-step",
        edit(STEP + SCHEDULE, f"{SCHEDULE}        else:\n    {STEP}"),
        "one or the other",
    ),
    ("batch-moved", edit(PARTS, "*inputs, labels = batch.to(device)"), "moves the list"),
    ("counts-parts", edit(SEEN, "count += len(batch)"), "counts the parts"),
    ("counts-parts", edit(WEIGHT, " * len(batch)"), "weights by the parts"),
    ("total-overwritten", edit("total +=", "total ="), "keeps the last total"),
    ("means-added", edit(WEIGHT, "", " / count", ""), "adds the losses"),
    (
        "divided-in-loop",
        edit(SEEN, f"{SEEN}\n        total /= count", "total / count", "total"),
        "divides each time",
    ),
    (
        "clips-each",
        edit(
            "nn.utils.clip_grad_norm_(model.parameters(), max_norm)",
            "for p in model.parameters():\n                nn.utils.clip_grad_norm_(p, max_norm)",
        ),
        "clips each parameter separately",
    ),
    (
        "clips-once",
        edit(
            "model.parameters()",
            "parameters",
            "model.train()",
            "parameters = model.train().parameters()",
        ),
        "uses up the parameters",
    ),
    ("one-step", edit(STEP, "", "    return", "    optimizer.step()\n    return"), "steps last"),
    ("first-batch", edit("    return", "        return"), "returns in the loop"),
    ("scaled-loss", edit("loss.backward()", f"(loss{WEIGHT}).backward()"), "weights too soon"),
    ("mean-of-means", edit(WEIGHT, "", SEEN, "count += 1"), "averages the batches"),
    ("not-weighted", edit(WEIGHT, ""), "means over samples"),
    ("counts-batches", edit("/ count", "/ len(loader)"), "sums over batches"),
    ("counts-dataset", edit("/ count", "/ len(loader.dataset)"), "the length of the dataset"),
    ("full-size", edit(WEIGHT, " * loader.batch_size"), "the loader's batch size"),
    ("not-divided", edit(" / count", ""), "the total"),
    ("last-batch", edit("total / count", "loss.item()"), "the last loss"),
    ("gives-tensor", edit("loss.item()", "loss"), "adds up tensors"),
    ("measured-late", edit("loss.item()", "loss_fn(model(*inputs), labels).item()"), "again"),
    ("mode-not-set", edit("    model.train()\n", ""), "keeps the mode"),
    ("mode-not-set", edit("model.train()", "model.training = True"), "sets the outer flag"),
    ("own-loss", edit("= loss_fn(", "= F.cross_entropy("), "ignores loss_fn"),
    ("loss-swapped", edit("model(*inputs), labels", "labels, model(*inputs)"), "labels first"),
    ("one-input", edit("*inputs", "inputs"), "pairs only"),
    ("inputs-packed", edit("model(*inputs)", "model(inputs)"), "passes the list"),
    ("cpu-tensor", edit(PARTS, "*inputs, labels = batch"), "moves nothing"),
    ("not-clipped", edit(CLIP, "", BACKWARD, CLIP + BACKWARD), "clips too soon"),
    ("not-clipped", edit(CLIP + STEP, STEP + CLIP), "clips too late"),
    ("clips-values", edit("clip_grad_norm_", "clip_grad_value_"), "clips entries"),
    (
        "always-scaled",
        edit(
            "nn.utils.clip_grad_norm_(model.parameters(), max_norm)",
            "norm = sum((p.grad**2).sum() for p in model.parameters()).sqrt()\n"
            "            for p in model.parameters():\n                p.grad *= max_norm / norm",
        ),
        "rescales by hand",
    ),
    ("uses-none", edit("if scheduler is not None", "if True"), "always a scheduler"),
    ("rate-early", edit(STEP + SCHEDULE, SCHEDULE + STEP), "the scheduler first"),
    (
        "rate-fixed",
        edit(SCHEDULE, "", "    return", "    if scheduler:\n        scheduler.step()\n    return"),
        "the scheduler once an epoch",
    ),
    (
        None,
        """
        def train_epoch(model, loader, loss_fn, optimizer, device, max_norm=None, scheduler=None):
            model.to(device).train(True)
            losses, sizes = [], []
            for batch in loader:
                batch = [t.to(device, non_blocking=True) for t in batch]
                loss = loss_fn(model(*batch[:-1]), batch[-1])
                loss.backward()
                if max_norm:
                    torch.nn.utils.clip_grad_norm_(list(model.parameters()), max_norm=max_norm)
                optimizer.step()
                optimizer.zero_grad()
                if scheduler:
                    scheduler.step()
                losses.append(float(loss))
                sizes.append(batch[0].shape[0])
            return np.average(losses, weights=sizes)
        """,
        "lists, and zero_grad last",
    ),
    (
        None,
        """
        def clip(parameters, limit):
            norm = math.sqrt(sum((p.grad**2).sum().item() for p in parameters))
            for p in parameters:
                p.grad = p.grad * min(1, limit / norm)

        def train_epoch(model, loader, loss_fn, optimizer, device, max_norm=None, scheduler=None):
            def step(*parts):
                model.train()
                loss = loss_fn(model(*[x.to(device) for x in parts[:-1]]), parts[-1].to(device))
                model.zero_grad()
                loss.backward()
                clip(list(model.parameters()), max_norm or math.inf)
                for each in filter(None, [optimizer, scheduler]):
                    each.step()
                return [loss.item()] * len(parts[-1])

            losses = [each for batch in loader for each in step(*batch)]
            return sum(losses) / len(losses)
        """,
        "a function for one step, and clipping by hand",
    ),
    (
        None,
        edit(
            "total += loss.item() * len(labels)",
            "total += (loss.detach() - total) * len(labels) / (count + len(labels))",
            "total / count",
            "total.item()",
        ),
        "a running mean on the device",
    ),
]

RIGHT = "(scores.argmax(dim=1) == labels).sum().item()"
RESTORE = "model.train(was_training)"
EVALUATE = [
    ("still-training", edit("    model.eval()\n", ""), "no eval"),
    ("still-training", edit("model.eval()", "model.training = False"), "sets the outer flag"),
    ("records-graph", edit("with torch.no_grad()", "if True"), "no no_grad"),
    (
        "recording-left-off",
        edit("with torch.no_grad()", "torch.set_grad_enabled(False)\n    if True"),
        "turns recording off for good",
    ),
    ("mode-lost", edit(RESTORE, "pass"), "stays in evaluation mode"),
    ("mode-lost", edit(RESTORE, "model.train()"), "always ends in training mode"),
    (
        "mean-of-means",
        edit(WEIGHT, "", ".sum().item()", ".float().mean().item()", SEEN, "count += 1"),
        "averages the batches",
    ),
    ("mean-of-means", edit(WEIGHT, "", "total / count", "total / len(loader)"), "for the loss"),
    ("not-weighted", edit(WEIGHT, ""), "means over samples"),
    ("counts-batches", edit("correct / count", "correct / len(loader)"), "right per batch"),
    ("counts-dataset", edit("/ count", "/ len(loader.dataset)"), "the length of the dataset"),
    ("not-divided", edit("correct / count", "correct"), "a count"),
    ("last-batch", edit("+=", "="), "overwrites the totals"),
    ("percent", edit("correct / count", "100 * correct / count"), "in percent"),
    ("error-rate", edit("== labels", "!= labels"), "counts errors"),
    ("wrong-dimension", edit("dim=1", "dim=0"), "argmax over the batch"),
    ("no-dimension", edit("dim=1", ""), "argmax over everything"),
    ("none-right", edit("argmax(dim=1)", "max(dim=1).values"), "the largest score"),
    ("outer-mode", edit(RESTORE, "model.training = was_training"), "restores the outer flag"),
    ("scores-compared", edit("scores.argmax(dim=1)", "scores"), "no argmax"),
    ("all-pairs", edit("dim=1", "dim=1, keepdim=True"), "keeps the dimension"),
    ("probabilities", edit("model(*inputs)", "model(*inputs).softmax(1)"), "softmax first"),
    ("gives-tensor", edit(".sum().item()", ".sum()"), "the accuracy is a tensor"),
    ("own-loss", edit("+= loss_fn(", "+= F.cross_entropy("), "ignores loss_fn"),
    ("one-input", edit("*inputs", "inputs"), "pairs only"),
    ("cpu-tensor", edit(PARTS, "*inputs, labels = batch"), "moves nothing"),
    (
        "results-swapped",
        edit("total / count, correct / count", "correct / count, total / count"),
        "the accuracy first",
    ),
    (
        None,
        """
        @torch.no_grad()
        def evaluate(model, loader, loss_fn, device):
            mode = model.training
            try:
                model.eval()
                pairs = [(model(*[x.to(device) for x in b[:-1]]), b[-1].to(device)) for b in loader]
            finally:
                model.train(mode)
            scores, labels = (torch.cat(list(column)) for column in zip(*pairs))
            right = scores.max(dim=1).indices.eq(labels)
            return float(loss_fn(scores, labels)), float(right.float().mean())
        """,
        "joins all the scores",
    ),
    (
        None,
        """
        def evaluate(model, loader, loss_fn, device):
            modes = {layer: layer.training for layer in model.modules()}
            model.train(False)
            rows = []
            for *inputs, labels in loader:
                with torch.inference_mode():
                    scores = model(*(x.to(device) for x in inputs))
                    loss = loss_fn(scores, labels.to(device)).item()
                guesses = scores.cpu().numpy().argmax(-1)
                rows += [(loss, guess == label) for guess, label in zip(guesses, labels.tolist())]
            for layer, mode in modes.items():
                layer.training = mode
            return tuple(np.mean(rows, axis=0))
        """,
        "a row for each sample",
    ),
    (
        None,
        """
        import copy

        def evaluate(model, loader, loss_fn, device):
            twin = copy.deepcopy(model).eval()
            loss = right = n = 0
            for batch in loader:
                y = batch[-1].to(device)
                with torch.no_grad():
                    out = twin(*[t.to(device) for t in batch[:-1]])
                loss += y.size(0) * loss_fn(out, y).item()
                right += y.size(0) * (torch.argmax(out, 1) == y).float().mean().item()
                n += y.size(0)
            return loss / n, right / n
        """,
        "on a copy of the model",
    ),
]

ORDER = "torch.randperm(len(inputs))"
COPIES = "[augment(inputs) for _ in range(copies)]"
LATE_SPLIT = """
def make_sets(inputs, labels, held_out, augment, copies):
    inputs = torch.cat([inputs] + [augment(inputs) for _ in range(copies)])
    labels = torch.cat([labels] * (copies + 1))
    order = torch.randperm(len(inputs))
    chosen, rest = order[:held_out], order[held_out:]
    return TensorDataset(inputs[rest], labels[rest]), TensorDataset(inputs[chosen], labels[chosen])
"""
MAKE_SETS = [
    ("leak", LATE_SPLIT, "not mended"),
    ("leak", LATE_SPLIT.replace(ORDER, "torch.arange(len(inputs))"), "holds out the originals"),
    ("leak", edit("    inputs, labels = inputs[rest], labels[rest]\n", ""), "trains on all"),
    ("leak", edit("order[held_out:]", f"{ORDER}[held_out:]"), "draws twice"),
    ("noisy-validation", edit("inputs[chosen]", "augment(inputs[chosen])"), "augments both"),
    ("wrong-size", edit("held_out]", "held_out + 1]", "[held_out:", "[held_out + 1:"), "one more"),
    (
        "sets-swapped",
        edit(
            "return TensorDataset(inputs, labels), validation_set",
            "return validation_set, TensorDataset(inputs, labels)",
        ),
        "validation first",
    ),
    ("originals-missing", edit("[inputs] + ", "", "(copies + 1)", "copies"), "copies alone"),
    ("originals-missing", edit("[held_out:]", "[held_out + 1 :]"), "loses a sample"),
    ("copy-count", edit(f" + {COPIES}", "", "(copies + 1)", "1"), "no augmentation"),
    (
        "copies-of-copies",
        edit(COPIES, "[(inputs := augment(inputs)) for _ in range(copies)]"),
        "augments the last copy",
    ),
    ("not-pairs", edit("TensorDataset(", "("), "tuples of tensors"),
    ("same-copies", edit(COPIES, "[augment(inputs)] * copies"), "repeats one copy"),
    ("labels-mixed", edit("labels[rest]", "labels[held_out:]"), "labels in the old order"),
    (
        "labels-mixed",
        edit("torch.cat([labels] * (copies + 1))", "labels.repeat_interleave(copies + 1)"),
        "repeats each label in place",
    ),
    ("label-count", edit("labels[rest]", "labels"), "keeps all the labels"),
    ("not-random", edit(ORDER, "torch.arange(len(inputs))"), "holds out the first"),
    (
        None,
        """
        from autograd_lib.utils.data import ConcatDataset, random_split

        def make_sets(inputs, labels, held_out, augment, copies):
            sizes = [len(labels) - held_out, held_out]
            train, validation = random_split(TensorDataset(inputs, labels), sizes)
            x, y = inputs[train.indices], labels[train.indices]
            more = [TensorDataset(augment(x), y) for _ in range(copies)]
            return ConcatDataset([train, *more]), validation
        """,
        "with random_split",
    ),
    (
        None,
        """
        def make_sets(inputs, labels, held_out, augment, copies):
            chosen = np.random.choice(len(labels), held_out, replace=False).tolist()
            train, validation = [], []
            for i in range(len(labels)):
                (validation if i in chosen else train).append((inputs[i], labels[i]))
            train += [(augment(x[None])[0], y) for x, y in train for _ in range(copies)]
            return train, validation
        """,
        "sample by sample",
    ),
    (
        None,
        """
        def make_sets(inputs, labels, held_out, augment, copies):
            keep = torch.randperm(len(inputs), device=inputs.device) >= held_out
            x = torch.stack([inputs] + [augment(inputs) for _ in range(copies)])
            train = TensorDataset(x[:, keep].flatten(0, 1), labels[keep].repeat(copies + 1))
            return train, TensorDataset(inputs[~keep], labels[~keep])
        """,
        "augments all, and splits by origin",
    ),
]

KEPT = "{name: tensor.clone() for name, tensor in model.state_dict().items()}"
LOAD = "    if best_state is not None:\n        model.load_state_dict(best_state)\n"
RECORD = "        validation_losses.append(loss)\n"
FIT = [
    ("last-weights", edit(KEPT, "model.state_dict()"), "no clones"),
    ("last-weights", edit(KEPT, "model.state_dict().copy()"), "copies only the dict"),
    ("last-weights", edit(LOAD, ""), "never loads"),
    (
        "last-weights",
        edit("best_state is not None", "best_state is not None and waited == patience"),
        "loads only after an early stop",
    ),
    ("last-weights", edit("break", "return train_losses, validation_losses"), "returns at once"),
    ("never-stops", edit("break", "continue"), "continues"),
    ("stops-late", edit("waited == patience", "waited > patience"), "waits once more"),
    ("stops-early", edit("waited == patience", "waited + 1 >= patience"), "waits once less"),
    ("not-reset", edit("best_loss, waited = loss, 0", "best_loss = loss"), "counts every bad one"),
    ("against-last", edit("waited += 1", "waited, best_loss = waited + 1, loss"), "the last loss"),
    ("best-forgotten", edit("best_loss, waited = loss, 0", "waited = 0"), "never keeps the loss"),
    (
        "against-first",
        edit("waited = loss, 0", "waited = validation_losses[0], 0"),
        "the first loss",
    ),
    (
        "kept-early",
        edit(
            KEPT,
            "state",
            "        train_losses.append",
            f"        state = {KEPT}\n        train_losses.append",
        ),
        "copies before training",
    ),
    (
        "first-nan-wins",
        edit("if loss <", "if best_state is None or loss <"),
        "the first always wins",
    ),
    ("never-called", edit("append(train())", "append(model.train())"), "only sets the mode"),
    ("epoch-count", edit("range(epochs)", "range(1, epochs)"), "counts from 1"),
    ("epoch-count", edit("range(epochs)", "range(epochs + 1)"), "one epoch more"),
    ("first-epoch", edit(LOAD + "    return", "        return"), "returns in the loop"),
    ("tie-wins", edit("loss < best_loss", "loss <= best_loss"), "ties"),
    ("nan-wins", edit("loss < best_loss", "not loss >= best_loss"), "asks whether it is worse"),
    ("highest-wins", edit("loss < best", "loss > best", "math.inf", "0"), "as for an accuracy"),
    ("watches-training", edit(RECORD, f"{RECORD}        loss = train_losses[-1]\n"), "training"),
    ("no-best", edit("math.inf", "0"), "starts the best at 0"),
    ("no-best", edit("math.inf", "100"), "starts the best at 100"),
    ("nothing-kept", edit("best_state is not None", "True"), "always loads"),
    (
        "buffers-lost",
        edit("state_dict().items()", "named_parameters()", "(best_state)", "(best_state, False)"),
        "parameters only",
    ),
    (
        "last-unrecorded",
        edit("    break", "    train_losses.pop(), validation_losses.pop()\n                break"),
        "stops before it records",
    ),
    (
        "lists-swapped",
        edit("return train_losses, validation_losses", "return validation_losses, train_losses"),
        "validation first",
    ),
    ("called-twice", edit("append(loss)", "append(validate())"), "validates twice"),
    (
        "validates-first",
        edit(
            "        train_losses.append(train())\n",
            "",
            RECORD,
            f"{RECORD}        train_losses.append(train())\n",
        ),
        "validates, then trains",
    ),
    (
        None,
        """
        from copy import deepcopy

        def fit(model, train, validate, epochs, patience):
            history, best, best_epoch = [], float("inf"), 0
            weights = deepcopy(model.state_dict())
            while len(history) < min(epochs, best_epoch + patience):
                history.append((train(), validate()))
                if history[-1][1] < best:
                    best, best_epoch = history[-1][1], len(history)
                    weights = deepcopy(model.state_dict())
            model.load_state_dict(weights)
            return [list(curve) for curve in zip(*history)]
        """,
        "remembers the best epoch's number",
    ),
    (
        None,
        """
        def fit(model, train, validate, epochs, patience):
            first, second, states = [], [], []
            for epoch in range(epochs):
                first += [train()]
                second += [validate()]
                states += [[t.clone() for t in model.state_dict().values()]]
                best = int(np.argmin(np.nan_to_num([np.inf, *second], nan=np.inf))) - 1
                if epoch - best >= patience:
                    break
            for tensor, kept in zip(model.state_dict().values(), states[best]):
                tensor.copy_(kept)
            return first, second
        """,
        "keeps every epoch",
    ),
    (
        None,
        """
        import io

        class Stopper:
            def __init__(self, patience):
                self.left = self.patience = patience
                self.best, self.file = math.inf, None

            def update(self, loss, model):
                self.left -= 1
                if not (math.isnan(loss) or loss >= self.best):
                    self.best, self.left, self.file = loss, self.patience, io.BytesIO()
                    torch.save(model.state_dict(), self.file)
                return self.left > 0

        def fit(model, train, validate, epochs, patience):
            stopper, curves = Stopper(patience), ([], [])
            for _ in range(epochs):
                curves[0].append(train())
                curves[1].append(validate())
                if not stopper.update(curves[1][-1], model):
                    break
            if stopper.file:
                model.load_state_dict(torch.load(io.BytesIO(stopper.file.getvalue())))
            return curves
        """,
        "a class and a checkpoint",
    ),
]

PROGRAMS = {
    "data-statistics": STATISTICS,
    "data-train-epoch": TRAIN_EPOCH,
    "data-evaluate": EVALUATE,
    "data-make-sets": MAKE_SETS,
    "data-fit": FIT,
}
