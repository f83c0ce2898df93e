"""Printing only those settings of a layer that were chosen."""

from collections.abc import Mapping


def changed_settings(layer: object, defaults: Mapping[str, object]) -> str:
    """Return ", name=value" for each attribute of `layer` that differs from its default."""
    values = {name: getattr(layer, name) for name in defaults}
    return "".join(f", {name}={value}" for name, value in values.items() if value != defaults[name])
