"""Wrong and right answers to the whole things and the repair of the lesson on layers."""

from tests.bank import edit, right, wrong

STORE = "object.__setattr__(module, name, value)"
IS_PARAMETER = "isinstance(value, Parameter)"
IS_MODULE = "isinstance(value, Registry)"
FIRST_COLUMN = f"""
def assign(module, name, value):
    if isinstance(value, nn.Parameter):
        module._modules.pop(name, None)
        module._parameters[name] = value
    elif isinstance(value, nn.Module):
        module._modules[name] = value
    {STORE}
"""
REGISTER = [
    wrong("nn-register", cause, change, note)
    for cause, change, note in [
        ("assigns-again", edit(STORE, "setattr(module, name, value)"), "setattr"),
        ("assigns-again", edit(STORE, "module.name = value"), "module.name"),
        ("attribute-not-stored", edit(STORE, "pass"), "only the dictionaries"),
        ("attribute-not-stored", edit(STORE, f"else:\n        {STORE}"), "stores in an else"),
        ("parameter-not-registered", edit("parameters[name] = value", "pass"), "no parameters"),
        ("child-not-registered", edit("children[name] = value", "pass"), "no children"),
        ("exact-type", edit(IS_MODULE, "type(value) == nn.Module"), "compares types"),
        ("truth-for-none", edit(IS_MODULE, f"{IS_MODULE} and value"), "an empty container"),
        ("tensor-registered", edit(IS_PARAMETER, "isinstance(value, Tensor)"), "every tensor"),
        (
            "frozen-skipped",
            edit(IS_PARAMETER, f"{IS_PARAMETER} and value.requires_grad"),
            "only what needs a gradient",
        ),
        (
            "ordinary-registered",
            edit("name in children:", "name in children or value is None:"),
            "None makes a child",
        ),
        ("stale-entry", FIRST_COLUMN, "never looks at the name"),
        (
            "stale-entry",
            edit("parameters[name] = value", "parameters.setdefault(name, value)"),
            "keeps the first parameter",
        ),
        (
            "moved-to-end",
            edit("children.pop(name, None)", "children.pop(name, 0), parameters.pop(name, 0)"),
            "removes the name from both",
        ),
        ("none-removes", edit("parameters[name] = None", "del parameters[name]"), "deletes"),
        ("in-both", edit("children.pop(name, None)", "pass"), "the child stays"),
        ("missing-key", edit("children.pop(name, None)", "del children[name]"), "always deletes"),
        ("refuses-too-much", edit("if value is not None", "if True"), "refuses None"),
        (
            "not-refused",
            edit("name in parameters:", f"name in parameters and not {IS_MODULE}:"),
            "a module over a parameter",
        ),
        (
            "none-entry-overlooked",
            edit("name in parameters:", "parameters.get(name) is not None:"),
            "get",
        ),
        ("refused-too-late", edit(STORE, "", "kind = ", f"{STORE}\n    kind = "), "stores first"),
        ("property-skipped", edit(STORE, "module.__dict__[name] = value"), "__dict__"),
    ]
] + [
    right(
        "nn-register",
        f"""
        def assign(module, name, value):
            is_parameter, is_module = isinstance(value, nn.Parameter), isinstance(value, nn.Module)
            if value is not None and not is_parameter:
                if name in module._parameters or (name in module._modules and not is_module):
                    raise TypeError(name)
            {STORE}
            if is_parameter and name in module._modules:
                del module._modules[name]
            if is_parameter or name in module._parameters:
                module._parameters[name] = value
            elif is_module or name in module._modules:
                module._modules[name] = value
        """,
        "refuses first, then stores",
    ),
    right(
        "nn-register",
        f"""
        def assign(module, name, value):
            for kind, entries in (nn.Parameter, module._parameters), (nn.Module, module._modules):
                if isinstance(value, kind) or name in entries:
                    if not isinstance(value, (kind, type(None))):
                        raise TypeError("not allowed")
                    if kind is nn.Parameter:
                        module._modules.pop(name, None)
                    entries[name] = value
                    break
            {STORE}
        """,
        "one loop over both dictionaries",
    ),
    right(
        "nn-register",
        f"""
        def assign(module, name, value):
            match value:
                case nn.Parameter():
                    module._modules.pop(name, None)
                    module._parameters[name] = value
                case nn.Module() if name not in module._parameters:
                    module._modules[name] = value
                case None:
                    for entries in module._parameters, module._modules:
                        if name in entries:
                            entries[name] = None
                case _ if name in module._parameters | module._modules:
                    raise TypeError
            {STORE}
        """,
        "a match, row by row",
    ),
]

CENTRED = "(2 * torch.rand_like(layer.weight) - 1)"
DEAD = (CENTRED, "(torch.rand_like(layer.weight) - 1)")
LOGITS = "return self.last(hidden)"
SOFTMAX = (LOGITS, f"{LOGITS}.softmax(1)")
NO_EVAL = ("self.eval()", "pass")
RESTORE = "self.train(was_training)"
REPAIR = [
    wrong("nn-repair", cause, change, note)
    for cause, change, note in [
        ("dead-neurons", edit(*DEAD, *SOFTMAX, *NO_EVAL), "nothing mended"),
        ("dead-neurons", edit(*DEAD), "the start is not mended"),
        ("softmax-twice", edit(*SOFTMAX, *NO_EVAL), "only the start is mended"),
        ("softmax-twice", edit(*SOFTMAX), "the softmax stays"),
        ("softmax-twice", edit(LOGITS, f"{LOGITS}.sigmoid()"), "a sigmoid in its place"),
        ("logits-clipped", edit(LOGITS, f"{LOGITS}.relu()"), "a ReLU in its place"),
        ("eval-forgotten", edit(*NO_EVAL), "trusts no_grad"),
        ("eval-forgotten", edit("self.eval()", "self.eval"), "eval is not called"),
        ("eval-forgotten", edit("self.eval()", "self.training = False"), "only the root's mode"),
        ("left-in-eval", edit(RESTORE, "pass"), "never switches back"),
        ("left-in-training", edit(RESTORE, "self.train()"), "always switches to training"),
        ("dropout-removed", edit("nn.Dropout(0.2)", "nn.Identity()"), "no dropout"),
        ("not-the-largest-score", edit("argmax(1)", "argmin(1)"), "the smallest score"),
        ("weights-not-centred", edit(CENTRED, "torch.rand_like(layer.weight)"), "drops the -1"),
        ("weights-wrong-size", edit(f"bound * {CENTRED}", CENTRED), "drops the bound"),
        ("dead-neurons", edit(CENTRED, "torch.zeros_like(layer.weight)"), "zeros"),
        ("dead-neurons", edit(CENTRED, "2 * (torch.rand_like(layer.weight) - 1)"), "brackets"),
        ("layers-changed", edit(".relu()", ".tanh()"), "tanh cannot die"),
        ("layers-changed", edit("48", "128"), "a wider layer"),
        ("no-super-init", edit("super().__init__()", "pass"), "a line lost in copying"),
    ]
] + [
    right("nn-repair", edit(CENTRED, "(torch.rand_like(layer.weight) - 0.5)"), "minus a half"),
    right("nn-repair", edit(LOGITS, f"{LOGITS}.log_softmax(1)"), "a log-softmax does no harm"),
    right(
        "nn-repair",
        """
        class DigitReader(nn.Module):
            def __init__(self):
                super().__init__()
                self.net = nn.Sequential(
                    nn.Linear(64, 48), nn.ReLU(), nn.Linear(48, 32), nn.ReLU(), nn.Dropout(0.2),
                    nn.Linear(32, 10),
                )

            def forward(self, images):
                return self.net(images)

            def predict(self, images):
                if not self.training:
                    return self(images).max(1).indices
                digits = self.eval().predict(images)
                self.train()
                return digits
        """,
        "a Sequential with the default start",
    ),
    right(
        "nn-repair",
        """
        class DigitReader(nn.Module):
            def __init__(self):
                super().__init__()
                self.last = nn.Linear(32, 10)
                self.first, self.second = nn.Linear(64, 48), nn.Linear(48, 32)
                for layer in self.children():
                    nn.init.kaiming_normal_(layer.weight)
                    nn.init.zeros_(layer.bias)

            def features(self, images):
                return F.relu(self.second(F.relu(self.first(images))))

            def forward(self, images):
                return self.last(F.dropout(self.features(images), 0.2, self.training))

            def predict(self, images):
                return self.last(self.features(images)).argmax(-1)
        """,
        "predicts on a path with no dropout",
    ),
]

OUTPUT = "self.output(self.hidden(x.flatten(1)))"
LAST = "nn.Linear(inputs, sizes[-1])"
RELU = "self.hidden.append(nn.ReLU())"
DROPOUT = "self.hidden.append(nn.Dropout(dropout))"
LISTED = """
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0, batch_norm=False):
        super().__init__()
        if len(sizes) < 2:
            raise ValueError
        self.p = dropout
        self.layers = nn.ModuleList([nn.Linear(a, b) for a, b in zip(sizes, sizes[1:])])
        self.norms = nn.ModuleList([nn.BatchNorm1d(n) for n in sizes[1:-1] if batch_norm])

    def forward(self, x):
        x = x.reshape(len(x), -1)
        for i in range(len(self.layers) - 1):
            x = self.layers[i](x)
            if len(self.norms):
                x = self.norms[i](x)
            x = F.dropout(F.relu(x), self.p, self.training)
        return self.layers[-1](x)
"""
BY_HAND = """
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0, batch_norm=False):
        super().__init__()
        first, second, *_ = sizes
        self.depth, self.drop = len(sizes) - 1, nn.Dropout(dropout)
        for i in reversed(range(self.depth)):
            setattr(self, f"b{i}", nn.Parameter(torch.zeros(sizes[i + 1])))
            setattr(self, f"w{i}", nn.Parameter(torch.randn(*sizes[i : i + 2]) / sizes[i] ** 0.5))
            if i:
                setattr(self, f"n{i}", nn.BatchNorm1d(sizes[i]) if batch_norm else nn.Identity())

    def forward(self, x):
        x = x.view(x.shape[0], -1)
        for i in range(self.depth):
            if i:
                x = self.drop(getattr(self, f"n{i}")(x)).clamp(min=0)
            x = x @ getattr(self, f"w{i}") + getattr(self, f"b{i}")
        return x
"""
MLP = [
    wrong("nn-mlp", cause, change, note)
    for cause, change, note in [
        ("no-super-init", edit("super().__init__()", "pass"), "no super"),
        ("no-forward", edit("def forward", "def foward"), "a misspelt forward"),
        ("not-registered", edit("nn.Sequential()", "[]"), "a list for the hidden layers"),
        ("not-registered", LISTED.replace("nn.ModuleList", "list"), "lists for everything"),
        ("layer-missing", LISTED.replace("sizes[1:])", "sizes[1:-1])"), "stops one early"),
        ("no-bias", edit("inputs, neurons)", "inputs, neurons, bias=False)"), "no hidden bias"),
        ("sizes-swapped", LISTED.replace("(a, b)", "(b, a)"), "(out, in)"),
        ("inputs-not-chained", edit("inputs = neurons", "pass"), "always the first size"),
        (
            "layer-reused",
            edit(
                "inputs = sizes[0]",
                "inputs, made = sizes[0], {}",
                "nn.Linear(inputs, neurons)",
                "made.setdefault((inputs, neurons), nn.Linear(inputs, neurons))",
            ),
            "one layer for each pair of sizes",
        ),
        ("no-nonlinearity", edit(RELU, "pass"), "no ReLU"),
        ("other-nonlinearity", edit("nn.ReLU()", "nn.Tanh()"), "tanh"),
        ("relu-on-output", edit(OUTPUT, f"{OUTPUT}.relu()"), "ReLU after every layer"),
        ("relu-on-input", edit("x.flatten(1)", "x.flatten(1).relu()"), "ReLU before every layer"),
        ("softmax-on-output", edit(OUTPUT, f"{OUTPUT}.softmax(1)"), "probabilities"),
        ("not-flattened", edit("x.flatten(1)", "x"), "rows only"),
        ("not-flattened", edit("x.flatten(1)", "x.flatten(-2) if x.dim() > 2 else x"), "two dims"),
        ("batch-flattened", edit("flatten(1)", "flatten()"), "flattens the batch too"),
        ("batch-norm-unused", edit("if batch_norm", "if False"), "no batch norm"),
        ("batch-norm-unused", LISTED.replace("if len(self.norms)", "if False"), "never called"),
        ("batch-norm-unasked", edit("if batch_norm", "if True"), "always batch norm"),
        ("batch-norm-on-output", LISTED.replace("sizes[1:-1]", "sizes[1:]"), "one for each layer"),
        ("batch-norm-size", edit("BatchNorm1d(neurons)", "BatchNorm1d(inputs)"), "the inputs"),
        (
            "batch-norm-after-relu",
            edit(RELU, "", "if batch", f"{RELU}\n            if batch"),
            "late",
        ),
        ("dropout-unused", edit(DROPOUT, "pass"), "no dropout"),
        ("dropout-rate", edit("Dropout(dropout)", "Dropout(0.5 if dropout else 0)"), "a half"),
        ("dropout-unasked", edit("Dropout(dropout)", "Dropout()"), "the default p"),
        ("dropout-unasked", edit("float = 0.0", "float = 0.5"), "another default"),
        (
            "dropout-on-output",
            edit(LAST, f"nn.Sequential({LAST}, nn.Dropout(dropout))"),
            "dropout after every layer",
        ),
        (
            "dropout-misplaced",
            edit(DROPOUT, "", "self.output = ", f"{DROPOUT}\n        self.output = "),
            "dropout after the loop",
        ),
        (
            "dropout-misplaced",
            edit(DROPOUT, "", "if batch", f"{DROPOUT}\n            if batch"),
            "dropout before batch norm",
        ),
        ("mode-ignored", LISTED.replace(", self.training", ""), "F.dropout with no mode"),
        ("parameters-cut-off", edit("x.flatten(1))", "x.flatten(1)).detach()"), "a cut graph"),
        ("bad-start", BY_HAND.replace(" / sizes[i] ** 0.5", ""), "plain randn"),
        ("bad-start", BY_HAND.replace("torch.randn", "torch.ones"), "equal weights"),
        (
            "sizes-changed",
            edit("sizes[0]", "sizes.pop(0)", "sizes[1:-1]", "sizes[:-1]"),
            "pops the first size",
        ),
        ("no-error", edit("len(sizes) < 2", "False"), "accepts one size"),
        ("cpu-tensor", edit(OUTPUT, f"{OUTPUT} + torch.zeros(1)"), "a tensor made on the CPU"),
    ]
] + [
    right("nn-mlp", LISTED, "two lists, and functions"),
    right("nn-mlp", BY_HAND, "bare parameters, transposed and in reverse"),
    right(
        "nn-mlp",
        """
        class MLP(nn.Sequential):
            def __init__(self, sizes, dropout=0, batch_norm=False):
                if len(sizes) <= 1:
                    raise ValueError("too short")
                layers = [nn.Flatten(), nn.Linear(*sizes[:2])]
                for a, b in zip(sizes[1:], sizes[2:]):
                    layers += [nn.BatchNorm1d(a)] if batch_norm else []
                    layers += [nn.ReLU(), nn.Dropout(dropout), nn.Linear(a, b)]
                super().__init__(*layers)
        """,
        "is a Sequential",
    ),
    right(
        "nn-mlp",
        """
        class Block(nn.Module):
            def __init__(self, inputs, outputs, p, normalize):
                super().__init__()
                self.norm = nn.BatchNorm1d(outputs) if normalize else None
                self.dense, self.drop = nn.Linear(inputs, outputs), nn.Dropout(p)

            def forward(self, x):
                x = self.dense(x)
                return self.drop((x if self.norm is None else self.norm(x)).relu())

        class MLP(nn.Module):
            def __init__(self, sizes, dropout=0.0, batch_norm=False):
                super().__init__()
                *front, inputs, outputs = sizes
                if front:
                    self.rest = MLP(sizes[1:], dropout, batch_norm)
                    self.head = Block(sizes[0], sizes[1], dropout, batch_norm)
                else:
                    self.head, self.rest = nn.Linear(inputs, outputs), nn.Identity()

            def forward(self, x):
                return self.rest(self.head(x.flatten(1)))
        """,
        "recursive, with a class of its own",
    ),
]

ANSWERS = [*REGISTER, *REPAIR, *MLP]
