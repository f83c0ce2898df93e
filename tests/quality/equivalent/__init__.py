"""Mutants that compute the same as the reference, one module a topic.

Each module has `EQUIVALENT = {piece id: {change: why it makes no difference}}`.
"""

from importlib import import_module


def changes(piece_id):
    module = import_module(f"{__name__}.{piece_id.partition('-')[0]}")
    return module.EQUIVALENT.get(piece_id, {})
