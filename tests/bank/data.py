"""Wrong and right answers to the exercises of lesson 5."""

from tests.bank import edit, right, wrong
from tests.bank.data_programs import PROGRAMS

ROWS = "tuple(tensor[index] for tensor in self.tensors)"
LENGTH = "len(self.tensors[0])"
TENSOR_DATASET = [
    ("counts-tensors", edit(LENGTH, "len(self.tensors)"), "counts the tensors"),
    ("counts-entries", edit(LENGTH, "self.tensors[0].numel()"), "counts every entry"),
    ("picks-tensor", edit(ROWS, "self.tensors[index]"), "indexes the tuple"),
    ("not-a-tuple", edit(ROWS, "[tensor[index] for tensor in self.tensors]"), "a list"),
    ("not-a-tuple", edit(ROWS, "(tensor[index] for tensor in self.tensors)"), "a generator"),
    ("only-pairs", edit(ROWS, "self.tensors[0][index], self.tensors[1][index]"), "x and y only"),
    ("sizes-unchecked", edit("set(sizes)", "set(sizes[:2])"), "compares the first two"),
    ("whole-shapes", edit("[len(tensor) for", "[tensor.shape for"), "compares whole shapes"),
    ("copies", edit("= tensors\n", "= tuple(t.clone() for t in tensors)\n"), "clones"),
    ("never-refuses", edit("raise AssertionError(", "AssertionError("), "does not raise"),
    ("wrong-error", edit("raise AssertionError(", "raise ValueError("), "another error"),
    ("sizes-unchecked", edit("len(set(sizes)) > 1", "sizes[0] != sizes[-1]"), "first and last"),
    ("last-dimension", edit(LENGTH, "self.tensors[0].shape[-1]"), "the last size"),
    ("kept-as-list", edit("= tensors\n", "= list(tensors)\n"), "keeps a list"),
    ("shared-state", edit("self.tensors =", "TensorDataset.tensors ="), "keeps them on the class"),
    (
        None,
        """
        class TensorDataset(Dataset):
            def __init__(self, *tensors):
                super().__init__()
                assert all(t.size(0) == tensors[0].size(0) for t in tensors)
                self.tensors = tensors
                self.count = tensors[0].size(0)

            def __len__(self):
                return self.count

            def __getitem__(self, index):
                row = ()
                for t in self.tensors:
                    row += (t[index],)
                return row
        """,
        "an assert and a stored count",
    ),
    (
        None,
        edit(
            "len(set(sizes)) > 1",
            "min(sizes) != max(sizes)",
            LENGTH,
            "self.tensors[-1].shape[0]",
            ROWS,
            "tuple(map(lambda t: t[index, ...], self.tensors))",
        ),
        "extremes and map",
    ),
]

FOLDER_DATASET = [
    ("whole-path", edit("folder.name for", r"str(folder).split('\\')[-1] for"), "backslash"),
    ("unsorted", edit("names = sorted(", "names = list("), "classes in the order of the disk"),
    ("unsorted", edit("path in sorted(", "path in list("), "files in the order of the disk"),
    ("labels-from-one", edit("enumerate(names)", "enumerate(names, 1)"), "counts from 1"),
    ("map-reversed", edit("{name: label for", "{label: name for"), "label to name"),
    ("file-as-class", edit("path.is_dir() and ", ""), "files are classes"),
    ("hidden-kept", edit("not is_hidden(path, root)", "not path.name.startswith('.')"), "dots"),
    ("any-suffix", edit("path.suffix.lower() in extensions and ", ""), "every file"),
    ("suffix-case", edit("suffix.lower()", "suffix"), "misses capitals"),
    ("shallow", edit('rglob("*")', "iterdir()"), "one level"),
    ("folder-as-sample", edit("path.is_file() and ", ""), "folders are samples"),
    (
        "own-labels",
        edit("name, label in class_to_idx.items()", "label, name in enumerate(class_to_idx)"),
        "counts again",
    ),
    ("text-paths", edit("append((path,", "append((str(path),"), "strings"),
    ("transform-skipped", edit("data = self.transform(", "self.transform("), "drops the result"),
    ("calls-none", edit("self.transform is not None", "True"), "no test for None"),
    (
        "label-gaps",
        edit(
            "enumerate(names)", "enumerate(sorted(p.name for p in root.iterdir())) if name in names"
        ),
        "counts the litter",
    ),
    (
        "unsorted",
        edit(
            "sorted(folder.name for folder in folders)",
            "sorted([f.name for f in folders], key=str.lower)",
        ),
        "sorts like a dictionary",
    ),
    ("transform-skipped", edit("if self.target_transform", "elif self.target_transform"), "elif"),
    ("no-samples", edit("lower()", "lower"), "lower is not called"),
    ("no-samples", edit("extensions and not", "extensions and"), "keeps only the litter"),
    ("one-class", edit("    return samples", "        return samples"), "returns in the loop"),
    ("pair-swapped", edit("append((path, label))", "append((label, path))"), "label, then path"),
    ("pair-swapped", edit("return data, label", "return label, data"), "label, then data"),
    ("not-loaded", edit("self.loader(path)", "path"), "returns the path"),
    (
        None,
        """
        import os

        def find_classes(root):
            labels = {}
            for name in sorted(os.listdir(root)):
                if os.path.isdir(root / name) and not is_hidden(root / name, root):
                    labels[name] = len(labels)
            return labels

        def find_samples(root, class_to_idx, extensions):
            samples = []
            for name in class_to_idx:
                paths = [Path(top, f) for top, _, files in os.walk(root / name) for f in files]
                paths = [p for p in paths if p.name.lower().endswith(extensions)]
                paths = sorted((p for p in paths if not is_hidden(p, root)), key=str)
                samples += [(p, class_to_idx[name]) for p in paths]
            return samples

        class FolderDataset(Dataset):
            def __getitem__(self, index):
                def same(value):
                    return value
                data = (self.transform or same)(self.loader(self.samples[index][0]))
                return data, (self.target_transform or same)(self.targets[index])
        """,
        "with os.walk",
    ),
    (
        None,
        edit(
            "root.iterdir()", "root.glob('*')", 'rglob("*")', 'glob("**/*.*")', " is not None", ""
        ),
        "with patterns",
    ),
]

PERMUTATION = "torch.randperm(len(dataset), generator=generator).tolist()"
RANDOM_SPLIT = [
    ("overlap", edit("start += size", "pass"), "every part starts at 0"),
    ("overlap", edit("start += size", "start = size"), "forgets the earlier parts"),
    (
        "overlap",
        edit("order[start : start + size]", f"{PERMUTATION}[:size]"),
        "draws for each part",
    ),
    ("wrong-sizes", edit("start : start + size", "start:size"), "cuts at the size"),
    ("not-shuffled", edit(PERMUTATION, "list(range(len(dataset)))"), "no shuffle"),
    ("generator-ignored", edit(", generator=generator", ""), "the shared source"),
    (
        "same-every-time",
        edit("generator=generator", "generator=torch.Generator().manual_seed(0)"),
        "a fixed seed",
    ),
    ("tensor-indices", edit(".tolist()", ""), "keeps the tensor"),
    (
        "stay-together",
        edit(PERMUTATION, f"np.roll(range(len(dataset)), {PERMUTATION}[0]).tolist()"),
        "cuts the deck and does not shuffle",
    ),
    ("uses-lengths", edit("in sizes", "in lengths"), "slices at fractions"),
    ("uses-lengths", edit("in sizes", "in map(int, lengths)"), "rounds fractions to 0"),
    (
        "not-subsets",
        edit("Subset(dataset, order[start : start + size])", "order[start : start + size]"),
        "lists of indices",
    ),
    ("indices-not-a-list", edit(".tolist()", ".numpy()"), "an array of indices"),
    ("only-two", edit("    return subsets", "        return subsets"), "returns in the loop"),
    (
        "same-every-time",
        edit("generator=generator", "generator=generator or torch.Generator().manual_seed(0)"),
        "a seeded default",
    ),
    (
        None,
        """
        def random_split(dataset, lengths, generator=None):
            sizes = split_sizes(len(dataset), lengths)
            keys = torch.rand(len(dataset), generator=generator).tolist()
            deck = sorted(range(len(dataset)), key=keys.__getitem__)
            return [Subset(dataset, sorted(deck.pop() for _ in range(n))) for n in sizes]
        """,
        "deals cards sorted by random keys",
    ),
    (
        None,
        """
        def random_split(dataset, lengths, generator=None):
            sizes = split_sizes(len(dataset), lengths)
            order = torch.randperm(sum(sizes), generator=generator).numpy()
            return [Subset(dataset, p.tolist()) for p in np.split(order, np.cumsum(sizes)[:-1])]
        """,
        "with np.split",
    ),
    (
        None,
        edit(
            PERMUTATION,
            "list(range(len(dataset)))",
            "order[start : start + size]",
            "[order.pop(int(torch.randint(len(order), (1,), generator=generator)))"
            " for _ in range(size)]",
        ),
        "draws from a bag",
    ),
]

STEP = "data = transform(data)"
COMPOSE = [
    ("backwards", edit("in self.transforms", "in reversed(self.transforms)"), "as in mathematics"),
    (
        "not-chained",
        edit(
            STEP,
            "result = transform(data)",
            "return data",
            "return result if self.transforms else data",
        ),
        "always the input",
    ),
    ("first-only", edit(STEP, "return transform(data)"), "returns in the loop"),
    ("results-lost", edit(STEP, "transform(data)"), "expects changes in place"),
    (
        "used-up",
        edit(
            "for transform in self.transforms",
            "while self.transforms",
            STEP,
            "data = self.transforms.pop(0)(data)",
        ),
        "pops",
    ),
    ("last-skipped", edit("in self.transforms", "in self.transforms[:-1]"), "stops early"),
    ("first-skipped", edit("in self.transforms", "in self.transforms[1:]"), "starts at 1"),
    ("empty-result", edit(STEP, f"{STEP} or data"), "keeps the data if a result is empty"),
    ("returns-none", edit("return data", "pass"), "no return"),
    ("called-twice", edit(STEP, f"transform(data)\n            {STEP}"), "a trial call"),
    (
        "needs-one",
        edit(
            "for transform in self.transforms",
            "data = self.transforms[0](data)\n        for transform in self.transforms[1:]",
        ),
        "starts from the first",
    ),
    (
        "undiagnosed",
        edit("in self.transforms", "in self.transforms[:3]"),
        "three transforms at most",
    ),
    (
        None,
        """
        from functools import reduce

        class Compose:
            def __call__(self, data):
                return reduce(lambda value, f: f(value), self.transforms, data)
        """,
        "with reduce",
    ),
    (
        None,
        """
        class Compose:
            def __call__(self, data):
                if not self.transforms:
                    return data
                return Compose(self.transforms[1:])(self.transforms[0](data))
        """,
        "by recursion",
    ),
]

ROUND = "torch.randperm(size, generator=self.generator).tolist()"
RANDOM_SAMPLER = [
    ("not-shuffled", edit(ROUND, "list(range(size))"), "no shuffle"),
    (
        "same-every-time",
        edit("order: list[int] = []", "order = vars(self).setdefault('order', [])"),
        "keeps its first order",
    ),
    ("same-every-time", edit("size = len(", "torch.manual_seed(0)\n        size = len("), "seeds"),
    ("repeats", edit("if self.replacement:", "if True:"), "always independent draws"),
    ("replacement-ignored", edit("if self.replacement:", "if False:"), "always permutations"),
    ("generator-ignored", edit(ROUND, "np.random.permutation(size).tolist()"), "NumPy's source"),
    ("not-cut", edit("order[: self.num_samples]", "order"), "whole rounds only"),
    ("wrong-range", edit("randint(size,", "randint(size - 1,"), "never the last index"),
    (
        "same-permutation",
        edit(f"order += {ROUND}", f"order += order or {ROUND}"),
        "repeats a round",
    ),
    ("tensor-indices", edit(ROUND, f"list({ROUND})", ".tolist()", ""), "gives tensors"),
    (
        "not-an-iterator",
        edit("iter(order[: self.num_samples])", "order[: self.num_samples]"),
        "returns the list",
    ),
    ("no-indices", edit("return iter(order", "yield from iter(order"), "return beside yield"),
    ("yields-list", edit("return iter(", "yield ("), "yields the list"),
    ("wrong-range", edit("randperm(size", "randperm(self.num_samples"), "permutes the count"),
    (
        "wrong-range",
        edit("randperm(size", "randperm(min(size, self.num_samples)"),
        "permutes only as many as it needs",
    ),
    ("wrong-count", edit("order[: self.num_samples]", "order[1 : self.num_samples]"), "one short"),
    ("one-round", edit("while len", "if len"), "one permutation"),
    (
        "round-missing",
        edit("while len(order) < self.num_samples", "for _ in range(self.num_samples // size)"),
        "rounds down",
    ),
    (
        "gives-samples",
        edit("order[: self.num_samples]", "self.data_source[i] for i in order[: self.num_samples]"),
        "reads the dataset",
    ),
    ("endless", edit("order +=", "order ="), "the list never grows"),
    (
        "in-blocks",
        edit(
            ROUND,
            "[i for block in torch.randperm(-(-size // 2), generator=self.generator).tolist()"
            " for i in range(size)[2 * block : 2 * block + 2]]",
        ),
        "shuffles whole blocks",
    ),
    (
        "in-blocks",
        edit(
            ROUND,
            "[start + i for start in range(0, size, 8) for i in"
            " torch.randperm(min(8, size - start), generator=self.generator).tolist()]",
        ),
        "shuffles inside blocks",
    ),
    (
        "orders-missing",
        edit(
            f"order += {ROUND}",
            "deck = list(range(size))\n"
            "            for i in range(1, size):\n"
            "                j = torch.randint(i, (1,), generator=self.generator).item()\n"
            "                deck[i], deck[j] = deck[j], deck[i]\n"
            "            order += deck",
        ),
        "never swaps an index with itself",
    ),
    (
        "generator-ignored",
        edit(
            "randperm(size, generator=self.generator",
            "randperm(size, generator=None if order else self.generator",
        ),
        "only the first round",
    ),
    (
        None,
        """
        class RandomSampler(Sampler):
            def __iter__(self):
                bag = []
                for _ in range(self.num_samples):
                    bag = bag or list(range(len(self.data_source)))
                    pick = torch.randint(len(bag), (1,), generator=self.generator).item()
                    yield bag[pick] if self.replacement else bag.pop(pick)
        """,
        "draws from a bag",
    ),
    (
        None,
        """
        class RandomSampler(Sampler):
            def __iter__(self):
                n, g = len(self.data_source), self.generator
                if self.replacement:
                    drawn = torch.randint(0, n, (len(self),), generator=g)
                else:
                    rounds = range(len(self) // n + 1)
                    drawn = torch.cat([torch.randperm(n, generator=g) for _ in rounds])
                yield from map(int, drawn[: len(self)])
        """,
        "joins tensors",
    ),
    (
        None,
        edit(
            "torch.randint(size, (self.num_samples,), generator=self.generator)",
            "(torch.rand(self.num_samples, generator=self.generator) * size).long()",
        ),
        "scales uniform draws",
    ),
]

LAST = "if batch and not self.drop_last"
EXTRA = "if left_over and not self.drop_last"
BATCH_SAMPLER = [
    (
        "last-batch-in-loop",
        edit(
            "        if batch and not self.drop_last:\n",
            "            if batch and not self.drop_last:\n    ",
        ),
        "gives the short batch inside the loop",
    ),
    ("last-batch-lost", edit(LAST, "if False"), "forgets what is left"),
    ("last-batch-kept", edit(LAST, "if batch"), "ignores drop_last"),
    ("drop-last-reversed", edit("not self.drop_last", "self.drop_last"), "the flag reversed"),
    ("empty-batch", edit(LAST, "if not self.drop_last"), "an empty last batch"),
    ("shared-list", edit("                batch = []", "                batch.clear()"), "clears"),
    ("sampler-ignored", edit("in self.sampler:", "in range(len(self.sampler)):"), "counts"),
    ("length-floors", edit(EXTRA, "if False"), "rounds down"),
    ("length-adds-one", edit(EXTRA, "if not self.drop_last"), "always one more"),
    ("length-ignores-drop-last", edit(EXTRA, "if left_over"), "rounds up"),
    (
        "length-float",
        edit("return full\n", "return len(self.sampler) / self.batch_size\n"),
        "divides",
    ),
    ("length-loops", edit("divmod(len(self.sampler)", "divmod(len(list(self.sampler))"), "loops"),
    (
        "returns-none",
        edit("return full + 1", "full += 1", "return full\n", "print(full)\n"),
        "the length is not returned",
    ),
    ("shared-list", edit("                batch = []\n", ""), "never starts a new list"),
    ("wrong-batch-size", edit("== self.batch_size", "> self.batch_size"), "one too many"),
    (
        "index-lost",
        edit(
            "batch.append(index)\n            if len(batch) == self.batch_size:",
            "if len(batch) < self.batch_size:\n"
            "                batch.append(index)\n            else:",
        ),
        "append or yield",
    ),
    (
        "full-batch-dropped",
        edit(
            "if len(batch) == self.batch_size:",
            "if len(batch) > self.batch_size:",
            "    yield batch\n                batch = []",
            "    yield batch[:-1]\n                batch = [index]",
        ),
        "holds the last batch back",
    ),
    (
        "carried-over",
        edit(
            "batch = []\n        for",
            "batch = getattr(self, 'rest', [])\n        for",
            LAST,
            f"self.rest = batch\n        {LAST}",
        ),
        "keeps what is left",
    ),
    ("batch-not-a-list", edit("yield batch", "yield tuple(batch)"), "tuples"),
    (
        "length-rounds",
        edit(EXTRA, "if round(len(self.sampler) / self.batch_size) > full and not self.drop_last"),
        "rounds to the nearest",
    ),
    ("length-reversed", edit(EXTRA, "if left_over and self.drop_last"), "reversed in the length"),
    (
        "length-counts-indices",
        edit("len(self.sampler), self.batch_size", "len(self.sampler), 1"),
        "counts indices",
    ),
    (
        None,
        """
        class BatchSampler(Sampler):
            def __iter__(self):
                order, size = list(self.sampler), self.batch_size
                return iter([order[i * size : (i + 1) * size] for i in range(len(self))])

            def __len__(self):
                rounded = math.floor if self.drop_last else math.ceil
                return rounded(len(self.sampler) / self.batch_size)
        """,
        "slices a list",
    ),
    (
        None,
        """
        from itertools import islice

        class BatchSampler(Sampler):
            def __iter__(self):
                source = iter(self.sampler)
                while batch := list(islice(source, self.batch_size)):
                    if len(batch) == self.batch_size or not self.drop_last:
                        yield batch

            def __len__(self):
                extra = 0 if self.drop_last else self.batch_size - 1
                return (len(self.sampler) + extra) // self.batch_size
        """,
        "with islice",
    ),
]

PARTS = "[default_collate(tuple(sample[i] for sample in batch)) for i in range(len(first))]"
COLLATE = [
    ("concatenated", edit("torch.stack(", "torch.cat("), "cat for stack"),
    ("wrong-dimension", edit("stack(batch)", "stack(batch, dim=-1)"), "stacks last"),
    ("float32", edit(", dtype=torch.float64", ""), "the default float"),
    (
        "bools-as-ints",
        edit("torch.tensor(batch)", "torch.tensor(batch, dtype=torch.int64)"),
        "no bools",
    ),
    ("by-sample", edit(PARTS, "[default_collate(sample) for sample in batch]"), "no transpose"),
    ("not-recursive", edit(PARTS, "list(zip(*batch))"), "only transposes"),
    ("tests-batch", edit("first = batch[0]", "first = batch"), "tests the batch's type"),
    ("same-samples", edit(PARTS, "[default_collate(part) for part in zip(batch)]"), "no star"),
    ("counts-samples", edit("range(len(first))", "range(len(batch))"), "a part for each sample"),
    (
        "stacks-numbers",
        edit("torch.tensor(batch, dtype=torch.float64)", "torch.stack(batch)"),
        "stacks floats",
    ),
    ("only-pairs", edit("range(len(first))", "range(2)"), "x and y only"),
    ("skips-conversion", edit("default_collate(", "join_samples("), "calls itself"),
    ("graph-cut", edit("stack(batch)", "stack(batch).detach()"), "detaches"),
    ("float32", edit(", dtype=torch.float64)", ").double()"), "casts too late"),
    (
        "dtype",
        edit("torch.tensor(batch)", "torch.tensor(batch, dtype=torch.float32)"),
        "ints as floats",
    ),
    (
        "not-recursive",
        edit(
            "default_collate([sample[key] for sample in batch])",
            "[sample[key] for sample in batch]",
        ),
        "dicts of lists",
    ),
    ("returns-error", edit("raise TypeError(", "return TypeError("), "returns the error"),
    ("kind-missing", edit("str | bytes", "str"), "no bytes"),
    ("kind-missing", edit("first, Mapping", "first, dict"), "dicts only"),
    ("kind-missing", edit("tuple | list", "tuple"), "no lists"),
    ("wrong-container", edit(PARTS, f"tuple({PARTS})"), "a tuple of parts"),
    (
        None,
        """
        def join_samples(batch):
            match batch[0]:
                case str() | bytes():
                    return list(batch)
                case bool() | int() | float():
                    kinds = {bool: torch.bool, int: torch.int64, float: torch.float64}
                    return torch.tensor(list(batch), dtype=kinds[type(batch[0])])
                case Tensor():
                    return torch.cat([t.unsqueeze(0) for t in batch])
                case Mapping():
                    return {k: default_collate([s[k] for s in batch]) for k in batch[0].keys()}
                case tuple() | list():
                    return list(map(default_collate, zip(*batch)))
            raise TypeError
        """,
        "with match",
    ),
    (
        None,
        edit(
            "torch.tensor(batch, dtype=torch.float64)",
            "torch.from_numpy(np.array(batch))",
            "torch.tensor(batch)",
            "torch.stack([torch.tensor(n) for n in batch])",
            PARTS,
            "[default_collate(list(column)) for column in zip(*batch)]",
        ),
        "through NumPy and zip",
    ),
]

SAMPLES = "[dataset[index] for index in indices]"
LOADER = [
    ("collates-indices", edit(SAMPLES, "indices"), "never reads the dataset"),
    ("ignores-indices", edit("in indices]", "in range(len(indices))]"), "uses positions"),
    ("reordered", edit("in indices]", "in sorted(indices)]"), "sorts"),
    ("not-collated", edit("collate_fn(samples)", "samples"), "yields the list"),
    ("one-batch", edit("        yield", "    yield"), "yields after the loop"),
    ("one-batch", edit("yield", "return"), "returns"),
    (
        "growing",
        edit(
            "for indices in",
            "samples = []\n    for indices in",
            f"samples = {SAMPLES}",
            f"samples += {SAMPLES}",
        ),
        "one list",
    ),
    (
        "eager",
        f"""
        def load_batches(dataset, batch_sampler, collate_fn):
            return iter([collate_fn({SAMPLES}) for indices in batch_sampler])
        """,
        "loads the whole epoch",
    ),
    (
        "yields-too-often",
        edit(
            f"samples = {SAMPLES}\n",
            "samples = []\n        for index in indices:\n"
            "            samples.append(dataset[index])\n    ",
        ),
        "yields in the inner loop",
    ),
    (
        "not-collated",
        edit("collate_fn(samples)", "[collate_fn([each]) for each in samples]"),
        "collates each sample",
    ),
    (
        "remembered",
        edit(SAMPLES, "list(map({i: dataset[i] for i in dict.fromkeys(indices)}.get, indices))"),
        "reads a repeated index once",
    ),
    ("indexes-with-list", edit(SAMPLES, "dataset[indices]"), "indexes with the list"),
    ("samples-not-a-list", edit(SAMPLES, f"({SAMPLES[1:-1]})"), "a generator of samples"),
    (
        "indexes-sampler",
        edit(
            "for indices in batch_sampler:",
            "for k in range(len(batch_sampler)):\n        indices = batch_sampler[k]",
        ),
        "counts the batches",
    ),
    (
        None,
        """
        def load_batches(dataset, batch_sampler, collate_fn):
            return map(lambda job: collate_fn(list(map(dataset.__getitem__, job))), batch_sampler)
        """,
        "with map",
    ),
    (
        None,
        """
        def load_batches(dataset, batch_sampler, collate_fn):
            jobs = iter(batch_sampler)
            while (job := next(jobs, None)) is not None:
                samples = []
                for position in range(len(job)):
                    samples.append(dataset[job[position]])
                yield collate_fn(samples)
        """,
        "with next",
    ),
]

PAD_SEQUENCE = [
    ("wrong-side", edit('if padding_side == "right"', "if True"), "always on the right"),
    ("wrong-layout", edit("0 if batch_first else 1", "0"), "always batch first"),
    (
        "empty-sequence",
        edit("in sequences:", "in filter(len, sequences):"),
        "leaves out an empty sequence",
    ),
    ("always-zero", edit("), padding_value)", "), 0)"), "ignores the value"),
    (
        "sorted-by-length",
        edit("in sequences:", "in sorted(sequences, key=len, reverse=True):"),
        "sorts",
    ),
    ("dtype", edit("sequence.new_full(", "torch.full("), "float filler"),
    (
        "graph-cut",
        edit(
            "torch.cat(parts)",
            "torch.from_numpy(np.concatenate([p.detach().numpy() for p in parts]))",
        ),
        "through NumPy",
    ),
    (
        "reshaped",
        edit(
            "dim=0 if batch_first else 1)",
            "dim=0).view(torch.stack(padded, 0 if batch_first else 1).shape)",
        ),
        "view for transpose",
    ),
    ("filler-shape", edit(", *sequence.shape[1:])", ",)"), "a filler of one dimension"),
    (
        "filler-shape",
        edit("*sequence.shape[1:]", "sequence.shape[1]"),
        "a filler of two dimensions",
    ),
    (
        "not-longest",
        edit("max(len(sequence) for sequence in sequences)", "len(sequences[0])"),
        "expects the longest first",
    ),
    (
        "list-changed",
        edit(
            "    return torch.stack(padded",
            "    sequences[:] = padded\n    return torch.stack(sequences",
        ),
        "pads inside the list",
    ),
    (
        "input-changed",
        edit(
            "padded.append(torch.cat(parts))",
            "padded.append(torch.cat(parts))\n        sequence.detach().zero_()",
        ),
        "clears each sequence after use",
    ),
    (
        "filler-nan",
        edit("torch.cat(parts)", "torch.cat(parts) + 0 * torch.cat(parts)"),
        "multiplies the filler by 0",
    ),
    (
        "undiagnosed",
        edit(
            "return torch.stack(padded, dim=0 if batch_first else 1)",
            "return torch.stack(padded) if batch_first else torch.stack(padded).t()",
        ),
        "t() on three dimensions",
    ),
    (
        "empty-sequence",
        """
        def pad_sequence(sequences, batch_first=False, padding_value=0.0, padding_side="right"):
            longest, first = max(map(len, sequences)), sequences[0]
            out = first.new_full((len(sequences), longest, *first.shape[1:]), padding_value)
            for row, sequence in enumerate(sequences):
                if padding_side == "left":
                    out[row, -len(sequence) :] = sequence
                else:
                    out[row, : len(sequence)] = sequence
            return out if batch_first else out.transpose(0, 1)
        """,
        "slices from -0",
    ),
    (
        None,
        """
        def pad_sequence(sequences, batch_first=False, padding_value=0.0, padding_side="right"):
            longest, first = max(s.shape[0] for s in sequences), sequences[0]
            out = first.new_full((len(sequences), longest) + tuple(first.shape[1:]), padding_value)
            for row, sequence in enumerate(sequences):
                start = longest - len(sequence) if padding_side == "left" else 0
                out[row, start : start + len(sequence)] = sequence
            return out if batch_first else out.transpose(0, 1)
        """,
        "writes into a full tensor",
    ),
    (
        None,
        """
        def pad_sequence(sequences, batch_first=False, padding_value=0.0, padding_side="right"):
            blank = sequences[0].new_full(sequences[0].shape[1:], padding_value)
            rows = [[s[t] for t in range(len(s))] for s in sequences]
            for row in rows:
                while len(row) < max(map(len, sequences)):
                    row.insert(0 if padding_side == "left" else len(row), blank)
            groups = rows if batch_first else zip(*rows)
            return torch.stack([torch.stack(list(group)) for group in groups])
        """,
        "frame by frame",
    ),
]

LENGTHS = "[len(sequence) for sequence in sequences]"
PAD_COLLATE = [
    ("time-first", edit(", batch_first=True", ""), "the default layout"),
    (
        "padded-lengths",
        edit(LENGTHS, "[len(s) for s in pad_sequence(sequences, True)]"),
        "too late",
    ),
    ("counts-entries", edit("len(sequence)", "sequence.numel()"), "counts every entry"),
    (
        "counts-nonzero",
        edit("len(sequence)", "int(((sequence.view(len(sequence), -1) != 0).sum(1) > 0).sum())"),
        "looks for zeros",
    ),
    ("plain-lists", edit(f"torch.tensor({LENGTHS})", LENGTHS), "a list of lengths"),
    (
        "sorted-by-length",
        edit(
            "for sequence, _ in batch", "for sequence, _ in sorted(batch, key=lambda p: -len(p[0]))"
        ),
        "sorts the sequences apart from their labels",
    ),
    ("parts-swapped", edit("True), lengths, labels", "True), labels, lengths"), "labels second"),
    ("labels-not-collated", edit("default_collate([label", "torch.tensor([label"), "numbers only"),
    (
        "wrong-filler",
        edit("batch_first=True", "batch_first=True, padding_side='left'"),
        "pads on the left",
    ),
    ("dtype", edit(f"tensor({LENGTHS})", f"tensor({LENGTHS}).float()"), "float lengths"),
    (
        None,
        """
        def pad_collate(batch):
            sequences, labels = zip(*batch)
            lengths = torch.LongTensor([s.shape[0] for s in sequences])
            return pad_sequence(sequences).transpose(0, 1), lengths, default_collate(labels)
        """,
        "with zip and a transpose",
    ),
    (
        None,
        """
        def pad_collate(batch):
            rows = pad_sequence([pair[0] for pair in batch], True)
            return tuple(default_collate([(rows[i], len(s), y) for i, (s, y) in enumerate(batch)]))
        """,
        "collates triples",
    ),
]

# Each entry is (cause, answer, note), with no cause for a right answer.
ANSWERS = [
    wrong(piece_id, cause, text, note) if cause else right(piece_id, text, note)
    for piece_id, entries in {
        "data-tensor-dataset": TENSOR_DATASET,
        "data-folder-dataset": FOLDER_DATASET,
        "data-random-split": RANDOM_SPLIT,
        "data-compose": COMPOSE,
        "data-random-sampler": RANDOM_SAMPLER,
        "data-batch-sampler": BATCH_SAMPLER,
        "data-collate": COLLATE,
        "data-loader": LOADER,
        "data-pad-sequence": PAD_SEQUENCE,
        "data-pad-collate": PAD_COLLATE,
        **PROGRAMS,
    }.items()
    for cause, text, note in entries
]
