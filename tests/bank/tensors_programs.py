"""Wrong and right answers to the whole programs and the repair of lesson 1."""

from functools import partial

from tests.bank import edit, right, wrong
from tests.bank.tensors_from_text import slip


def answers_to(name):
    return partial(wrong, f"tensors-{name}"), partial(right, f"tensors-{name}")


bad, good = answers_to("distances")
ROOT = "(differences**2).sum(dim=2).sqrt()"
PAIRS = "a.unsqueeze(1) - b"
DISTANCES = [
    bad("no-root", edit(".sqrt()", ""), "squared distances"),
    bad("root-too-early", edit(".sum(dim=2).sqrt()", ".sqrt().sum(dim=2)"), "root before sum"),
    bad("sum-too-early", edit(ROOT, "(differences.sum(2) ** 2).sqrt()"), "sum before square"),
    bad("not-squared", edit("(differences**2)", "differences"), "no square"),
    bad("averaged", edit(".sum(", ".mean("), "mean for sum"),
    bad("rows-added", edit(PAIRS, "a.unsqueeze(1) + b"), "plus for minus"),
    bad("wrong-dim", edit("dim=2", "dim=1"), "sums over b"),
    bad("wrong-dim", edit("dim=2", ""), "sums everything"),
    bad("dim-kept", edit("dim=2", "dim=2, keepdim=True"), "keepdim"),
    bad("not-paired", edit(PAIRS, "a - b"), "no new dimension"),
    bad("not-paired", edit(PAIRS, "a.unsqueeze(0) - b"), "new dimension in front"),
    bad("not-paired", edit(PAIRS, "a.unsqueeze(1) - b.unsqueeze(1)"), "both unsqueezed alike"),
    bad("transposed", edit(PAIRS, "a - b.unsqueeze(1)"), "b goes down the rows"),
    bad("no-error", edit("a.shape[1] != b.shape[1]", "False"), "leaves it to broadcasting"),
    bad("counts-compared", edit("a.shape[1] != b.shape[1]", "a.shape != b.shape"), "whole shapes"),
    bad("counts-compared", edit("a.shape[1] != b.shape[1]", "len(a) != len(b)"), "counts rows"),
    bad("loop", edit(PAIRS, "torch.stack([row - b for row in a])"), "a comprehension"),
    bad("loop", edit(PAIRS, "-torch.stack(list(map(b.sub, a)))"), "map"),
    bad("loop", edit(ROOT, "sum((differences**2).permute(2, 0, 1)).sqrt()"), "Python's sum"),
    bad("forbidden", edit(ROOT, "torch.cdist(a, b)"), "cdist"),
    good(
        """
        def pairwise_distances(a, b):
            (n, d), (m, e) = a.shape, b.shape
            if d != e:
                raise RuntimeError("lengths")
            gaps = a.view(n, 1, d) - b.view(1, m, d)
            return torch.sum(gaps * gaps, -1) ** 0.5
        """,
        "views",
    ),
    good(
        """
        def pairwise_distances(a, b):
            def lengths(x):
                return (x * x).sum(1)

            squares = lengths(a)[:, None] - 2 * a @ b.t() + lengths(b)
            return squares.clamp(min=0).sqrt()
        """,
        "multiplied out",
    ),
    good(
        """
        def pairwise_distances(a, b):
            if len({x.size(-1) for x in (a, b)}) > 1:
                raise RuntimeError("lengths")
            return (a[:, :, None] - b.t()).norm(dim=1)
        """,
        "features in the middle, and a loop that is not over samples",
    ),
]

bad, good = answers_to("standardizer")
STD = "((samples - self.mean) ** 2).mean(dim=0).sqrt()"
SCALE = "torch.where(self.std < 1e-6, 1, self.std)"
SCORES = "(x - self.mean) / self._scale"
BACK = "z * self._scale + self.mean"
CHECK = "x.shape[1:] != self.mean.shape"
STANDARDIZER = [
    bad("one-for-all", edit("dim=0", ""), "no dim"),
    bad("wrong-dim", edit("dim=0", "dim=1"), "along the features"),
    bad("wrong-dim", edit("dim=0", "dim=-1, keepdim=True"), "along the features, kept"),
    bad("dim-kept", edit("dim=0", "dim=0, keepdim=True"), "keepdim"),
    bad("n-minus-one", edit(STD, "samples.std(dim=0)"), "the method std"),
    bad("no-root", edit(".sqrt()", ""), "the variance"),
    bad("summed", edit("** 2).mean(", "** 2).sum("), "sum of squares"),
    bad("not-squared", edit(STD, "(samples - self.mean).abs().mean(0)"), "mean deviation"),
    bad("not-centred", edit("(samples - self.mean)", "samples"), "root mean square"),
    bad("precedence", edit(SCORES, "x - self.mean / self._scale"), "no brackets"),
    bad(
        "own-statistics",
        edit(SCORES, "(x - x.mean(0)) / x.std(0, correction=0)"),
        "measures each batch",
    ),
    bad("wrong-order", edit(BACK, "(z + self.mean) * self._scale"), "adds first"),
    bad("mean-not-restored", edit(BACK, "z * self._scale"), "only scales back"),
    bad("restores-with-zero", edit(BACK, "z * self.std + self.mean"), "restores with std"),
    bad("divides-by-zero", edit(SCALE, "self.std"), "no rule for 0"),
    bad("epsilon", edit(SCALE, "self.std + 1e-6"), "adds an epsilon"),
    bad("epsilon", edit(SCALE, "self.std.clamp(min=1e-6)"), "clamps"),
    bad("exact-zero", edit("< 1e-6", "== 0"), "tests for exactly 0"),
    bad("small-ignored", edit(SCALE, "self.std.clamp(min=1)"), "at least 1"),
    bad(
        "std-overwritten",
        edit(SCALE, "self.std\n        self._scale[self.std < 1e-6] = 1"),
        "no clone",
    ),
    bad("tensor-as-condition", edit(SCALE, "1 if self.std < 1e-6 else self.std"), "a plain if"),
    bad("not-cast", edit("samples = samples.float()", "samples.float()"), "cast not kept"),
    bad("always-cast", edit("not samples.dtype.is_floating_point", "True"), "always float32"),
    bad("no-error", edit(CHECK, "False"), "no test of the shape"),
    bad("no-error", edit("        self._require_batch(z)\n", ""), "restore tests nothing"),
    bad("images-refused", edit(CHECK, "x.shape[-1:] != self.mean.shape"), "vectors only"),
    bad("batch-refused", edit(CHECK, "x.shape != self.mean.shape"), "compares the whole shape"),
    bad(
        "batch-refused",
        edit(
            CHECK, "x.shape != self.shape", "self.mean =", "self.shape, self.mean = samples.shape,"
        ),
        "wants the training batch's length",
    ),
    bad("no-init", edit("__init__", "_init_"), "single underscores"),
    bad("no-self", edit("transform(self, ", "transform("), "no self"),
    bad("returns-none", edit(f"return {SCORES}", SCORES), "no return"),
    bad("input-changed", edit(SCORES, "x.sub_(self.mean) / self._scale"), "in place"),
    good(
        """
        class Standardizer:
            def __init__(self, samples):
                data = samples if samples.dtype.category == 2 else samples.to(torch.float32)
                self.std, self.mean = data.std(0, correction=0), data.mean(0)

            def divisor(self, x):
                if tuple(x.shape)[1:] != tuple(self.std.shape):
                    raise RuntimeError("shape")
                divisor = self.std.clone()
                divisor[divisor < 1e-6] = 1
                return divisor

            def transform(self, x):
                divisor = self.divisor(x)
                return (x - self.mean) / divisor

            def restore(self, z):
                return self.mean + self.divisor(z) * z
        """,
        "the method std, and a mask",
    ),
    good(
        """
        def checked(x, like):
            if x.dim() != like.dim() + 1 or x[0].shape != like.shape:
                raise RuntimeError("shape")
            return x

        class Standardizer:
            def __init__(self, samples):
                rows = [row * 1.0 for row in samples]
                self.mean = sum(rows) / len(rows)
                self.std = (sum((row - self.mean) ** 2 for row in rows) / len(rows)) ** 0.5
                flat = self.std < 1e-6
                self.by = self.std * ~flat + flat

            def transform(self, x):
                return (checked(x, self.mean) - self.mean) / self.by

            def restore(self, z):
                return checked(z, self.mean) * self.by + self.mean
        """,
        "loops, and a helper function",
    ),
    good(
        """
        class Standardizer:
            def __init__(self, samples):
                self.data = samples.clone() if samples.is_floating_point() else samples.float()

            @property
            def mean(self):
                return self.data.mean(0)

            @property
            def std(self):
                return self.data.var(0, unbiased=False).sqrt()

            def line(self, x):
                if x.shape[1:] != self.data.shape[1:]:
                    raise RuntimeError("shape")
                return self.std.masked_fill(self.std < 1e-6, 1.0), self.mean

            def transform(self, x):
                slope, shift = self.line(x)
                return (x - shift) * (1 / slope)

            def restore(self, z):
                slope, shift = self.line(z)
                return z * slope + shift
        """,
        "properties",
    ),
]

bad, good = answers_to("mean-error")
ERRORS = "predictions.squeeze(1) - targets"
MEAN = "errors.abs().mean()"
UNMENDED = (ERRORS, "predictions - targets")
MEAN_ERROR = [
    bad("all-pairs", edit(*UNMENDED), "not mended"),
    bad("all-pairs", edit("squeeze(1)", "squeeze(0)"), "squeezes the wrong dimension"),
    bad("all-pairs", edit(ERRORS, "predictions - targets.unsqueeze(0)"), "targets as a row"),
    bad("all-pairs", edit(ERRORS, "predictions.squeeze(1) - targets[:, None]"), "mends both"),
    bad(
        "all-pairs",
        edit(f"errors = {ERRORS}", "predictions.squeeze(1)\n    errors = predictions - targets"),
        "result of squeeze unused",
    ),
    bad("signed", edit(*UNMENDED, MEAN, "errors.mean()"), "drops abs"),
    bad("cancelled", edit(*UNMENDED, MEAN, "errors.mean().abs()"), "abs last"),
    bad("best-match", edit(*UNMENDED, MEAN, "errors.abs().amin(1).mean()"), "the smallest"),
    bad("divided-again", edit(*UNMENDED, MEAN, f"{MEAN} / len(targets)"), "scales it down"),
    bad("squared", edit(MEAN, "(errors**2).mean()"), "squared error"),
    bad("summed", edit(MEAN, "errors.abs().sum()"), "sum"),
    bad("no-bias", edit(" + bias", ""), "blames the bias"),
    bad("no-bias", edit("+ bias", "- bias"), "subtracts the bias"),
    bad(
        "not-scalar",
        edit(ERRORS, "predictions - targets[:, None]", ".mean()", ".mean(dim=0)"),
        "a mean of the column",
    ),
    bad("fixed-size", edit("squeeze(1)", "view(4)"), "always four baskets"),
    bad("type", edit(MEAN, f"{MEAN}.item()"), "a Python number"),
    bad("input-changed", edit(ERRORS, "predictions - targets.unsqueeze_(1)"), "in place"),
    bad("product-shapes", edit("@ weights", "@ weights.t()"), "turns the weights"),
    bad(
        "weights-squeezed",
        edit(*UNMENDED, "@ weights", "@ weights.squeeze()"),
        "one weight becomes a scalar",
    ),
    good(edit(ERRORS, "predictions - targets.view(-1, 1)"), "targets as a column"),
    good(edit(*UNMENDED, MEAN, "errors.diagonal().abs().mean()"), "the diagonal"),
    good(
        """
        def mean_error(samples, weights, bias, targets):
            total = 0
            for sample, target in zip(samples, targets):
                total = total + abs(sample.dot(weights[:, 0]) + bias - target)
            return total / len(samples)
        """,
        "a loop",
    ),
]

bad, good = answers_to("nearest-centroid")
CLASSIFIER = """
class NearestCentroid:
    def __init__(self, samples, labels, classes):
        if labels.shape != (len(samples),):
            raise RuntimeError("training labels")
        self.ids = torch.arange(classes, device=samples.device).unsqueeze(1)
        table = (self.ids == labels).to(samples.dtype)
        counts = table.sum(dim=1, keepdim=True)
        if (counts == 0).any():
            raise RuntimeError("empty class")
        self.centroids = table @ samples / counts

    def predict(self, x):
        distances = ((x.unsqueeze(1) - self.centroids) ** 2).sum(dim=2)
        return (-distances).max(dim=1)[1]

    def accuracy(self, x, labels):
        if labels.dim() != 1 or len(labels) != len(x):
            raise RuntimeError("labels")
        right = self.predict(x) == labels
        return right.sum().item() / len(x)

    def confusion(self, x, labels):
        if labels.shape != x.shape[:1]:
            raise RuntimeError("labels")
        truth, guess = (self.ids == labels).float(), (self.ids == self.predict(x)).float()
        return (truth @ guess.t()).long()
"""
but = partial(slip, CLASSIFIER)
MEANS = "table @ samples / counts"
COUNTING = "(truth @ guess.t()).long()"
EMPTY_TABLE = "counts = torch.zeros(len(truth), len(truth), device=x.device).long()\n        "
CENTROID = [
    bad("summed", but(" / counts", ""), "sums"),
    bad("divided-by-all", but("/ counts", "/ len(samples)"), "divides by n"),
    bad("equal-counts", but("/ counts", "/ (len(samples) / classes)"), "equal classes"),
    bad("misaligned", but(", keepdim=True", ""), "counts as a row"),
    bad("misaligned", but("device).unsqueeze(1)", "device)"), "classes as a row"),
    bad("product-shapes", but("table @", "table.t() @"), "table turned"),
    bad("product-shapes", but("guess.t()", "guess"), "no transpose"),
    bad("product-dtypes", but(".to(samples.dtype)", ""), "a bool table"),
    bad("product-dtypes", but(".to(samples.dtype)", ".float()"), "always float32"),
    bad("good-input-refused", but("arange(classes", "arange(10"), "always ten classes"),
    bad("good-input-refused", but("(len(samples),)", "(len(samples))"), "no comma"),
    bad("farthest", but("(-distances)", "distances"), "the largest distance"),
    bad("wrong-dim", but("max(dim=1)", "max(dim=0)"), "a sample for each class"),
    bad("no-dim", edit("argmin(dim=1)", "argmin()"), "no dim"),
    bad("distances", edit("argmin(dim=1)", "min(dim=1)[0]"), "values for indices"),
    bad("other-measure", but(" ** 2)", ".abs())"), "absolute differences"),
    bad("other-measure", but("(-distances)", "(x @ self.centroids.t())"), "dot products"),
    bad("counted", but(" / len(x)", ""), "a count"),
    bad("error-rate", but("(x) == labels", "(x) != labels"), "the mistakes"),
    bad("not-a-float", but(".sum().item()", ".sum()"), "a tensor"),
    bad("not-cast", but("right.sum().item() / len(x)", "right.mean().item()"), "mean of bools"),
    bad(
        "all-pairs",
        but(
            "(x) == labels",
            "(x) == labels[:, None]",
            "right.sum().item() / len(x)",
            "right.float().mean().item()",
        ),
        "labels as a column",
    ),
    bad("transposed", but("truth @ guess.t()", "guess @ truth.t()"), "guesses in rows"),
    bad("dtype", but(".long()", ""), "float counts"),
    bad(
        "counted-once",
        but(
            f"return {COUNTING}",
            f"{EMPTY_TABLE}counts[labels, self.predict(x)] += 1\n        return counts",
        ),
        "adds at indices",
    ),
    bad("empty-class", but("(counts == 0).any()", "False"), "no test of the counts"),
    bad("empty-class", but(".any()", ".all()"), "all for any"),
    bad("tensor-as-condition", but("(counts == 0).any()", "counts == 0"), "no any"),
    bad("labels-unchecked", but("labels.dim() != 1 or ", ""), "only the length"),
    bad("labels-unchecked", but(" or len(labels) != len(x)", ""), "only the dimensions"),
    bad(
        "loop",
        but(MEANS, "torch.stack([samples[labels == i].mean(0) for i in range(classes)])"),
        "a loop over the classes",
    ),
    bad("loop", but("right.sum()", "sum(right)"), "Python's sum"),
    bad(
        "loop",
        but(
            f"return {COUNTING}",
            f"{EMPTY_TABLE}for i, j in zip(labels.tolist(), self.predict(x).tolist()):\n"
            "            counts[i, j] += 1\n        return counts",
        ),
        "counts in a loop",
    ),
    bad("undefined-name", but("- self.centroids", "- centroids"), "no self."),
    bad("cpu-tensor", but(", device=samples.device", ""), "arange on the CPU"),
    good(CLASSIFIER, "classes in rows, and squared distances"),
    good(
        """
        def require(condition):
            if not condition:
                raise RuntimeError("bad input")

        class NearestCentroid:
            def __init__(self, samples, labels, classes):
                require(labels.shape == samples.shape[:1])
                mask = labels.view(-1, 1, 1) == torch.arange(classes).to(labels.device).view(-1, 1)
                require(mask.sum(0).min().item() > 0)
                self.centroids = (mask * samples[:, None]).sum(0) / mask.sum(0)

            def predict(self, x):
                return pairwise_distances(self.centroids, x).argmin(0)

            def confusion(self, x, labels):
                require(labels.shape == x.shape[:1])
                k = len(self.centroids)
                places = torch.arange(k * k, device=x.device).view(k, k, 1)
                return (places == labels * k + self.predict(x)).sum(2)

            def accuracy(self, x, labels):
                return float(self.confusion(x, labels).diagonal().sum()) / len(x)
        """,
        "broadcasting alone",
    ),
    good(
        """
        class NearestCentroid:
            def __init__(self, samples, labels, classes):
                self.k = classes
                table = self.encode(labels, len(samples)).to(samples.dtype)
                if not table.sum(0).all():
                    raise RuntimeError("empty class")
                self.centroids = (table / table.sum(0)).T.mm(samples)

            def encode(self, labels, n):
                if tuple(labels.shape) != (n,):
                    raise RuntimeError("labels")
                return F.one_hot(labels, self.k)

            def predict(self, x):
                return torch.argmin(pairwise_distances(x, self.centroids), dim=-1)

            def accuracy(self, x, labels):
                both = self.encode(labels, len(x)) * self.encode(self.predict(x), len(x))
                return both.sum(1).double().mean().item()

            def confusion(self, x, labels):
                return self.encode(labels, len(x)).T @ self.encode(self.predict(x), len(x))
        """,
        "the library's one_hot",
    ),
]

ANSWERS = [*DISTANCES, *STANDARDIZER, *MEAN_ERROR, *CENTROID]
