"""PyTorch's longer paths to the layers, as in `from torch.nn.modules.loss import _Loss`."""

import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from autograd_lib.nn import (
    activation,
    attention,
    batchnorm,
    containers,
    conv,
    dropout,
    embedding,
    lazy,
    linear,
    loss,
    module,
    normalization,
    pooling,
    reshaping,
    rnn,
    transformer,
)
from autograd_lib.unsupported import explain_missing_names


def _layers(*files: ModuleType) -> list[type]:
    """Return the kinds of Module that these files define."""
    return [
        value
        for file in files
        for value in vars(file).values()
        if isinstance(value, type)
        and issubclass(value, module.Module)
        and value.__module__ == file.__name__
    ]


def _add_path(name: str, members: Iterable[Any]) -> None:
    path = ModuleType(f"{__name__}.{name}")
    vars(path).update({member.__name__: member for member in members})
    explain_missing_names(path)
    sys.modules[path.__name__] = globals()[name] = path
    globals().update({key: value for key, value in vars(path).items() if key[0] != "_"})


def _single(x: Any) -> tuple[Any, ...]:
    return tuple(x) if isinstance(x, Iterable) else (x,)


def _pair(x: Any) -> tuple[Any, ...]:
    return tuple(x) if isinstance(x, Iterable) else (x, x)


# Where PyTorch keeps each of our layers.
_PATHS: dict[str, list[Any]] = {
    "activation": _layers(activation, attention),
    "batchnorm": [
        batchnorm._BatchNorm,
        batchnorm.BatchNorm1d,
        batchnorm.BatchNorm2d,
        lazy.LazyBatchNorm1d,
        lazy.LazyBatchNorm2d,
    ],
    "container": _layers(containers),
    "conv": [*_layers(conv), lazy.LazyConv1d, lazy.LazyConv2d],
    "dropout": _layers(dropout),
    "flatten": [linear.Flatten, reshaping.Unflatten],
    "fold": [reshaping.Fold, reshaping.Unfold],
    "linear": [linear.Identity, linear.Linear, lazy.LazyLinear],
    "loss": _layers(loss),
    "module": [module.Module],
    "normalization": [batchnorm.GroupNorm, *_layers(normalization)],
    "padding": [reshaping.ReflectionPad2d, reshaping.ReplicationPad2d, reshaping.ZeroPad2d],
    "pooling": _layers(pooling),
    "rnn": _layers(rnn),
    "sparse": _layers(embedding),
    "transformer": _layers(transformer),
    "upsampling": [reshaping.Upsample],
    "utils": [_single, _pair],
}
for _name, _members in _PATHS.items():
    _add_path(_name, _members)
explain_missing_names(sys.modules[__name__])
