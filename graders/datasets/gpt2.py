"""What the project on GPT-2 runs: a published model, or else a tiny one in the same form."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from autograd_lib import Tensor, from_numpy, hub

_HERE = Path(__file__).parent
TINY_WEIGHTS = _HERE / "tiny_gpt2.npz"
_ALPHABET = " ,.abcdefghijklmnopqrstuvwxyz"


class Letters:
    """A tokenizer with a token for each small letter. What it does not know becomes a space."""

    def encode(self, text: str) -> list[int]:
        return [max(_ALPHABET.find(character), 0) for character in text.lower()]

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(_ALPHABET[each] for each in ids)


class TinyGPT2:
    """A GPT-2 that has learned to spell from Python's manual. It is used like a published one."""

    def __init__(self) -> None:
        self.tokenizer = Letters()
        sizes = {"n_positions": 128, "n_embd": 48, "n_layer": 2, "n_head": 4}
        self.config: dict[str, Any] = {"model_type": "gpt2", "vocab_size": len(_ALPHABET), **sizes}
        self.config |= {"bos_token_id": None, "eos_token_id": None}  # It has no such tokens.

    def state_dict(self) -> dict[str, Tensor]:
        with np.load(TINY_WEIGHTS) as stored:
            return {name: from_numpy(stored[name].astype(np.float32)) for name in stored}


def published_gpt2(name_or_folder: str | os.PathLike[str] | None) -> hub.Pretrained | TinyGPT2:
    """Return that model, or the tiny one if it is None or cannot be had, and say which."""
    if name_or_folder is None:
        reason = "No published model was asked for"
    elif os.environ.get("NBGRADER_EXECUTION"):
        reason = "Grading uses no published model"
    elif _is_offline() and not Path(name_or_folder).expanduser().is_dir():
        reason = "HF_HUB_OFFLINE is set"
    else:
        try:
            published = hub.pretrained(name_or_folder)
            published.tokenizer.encode("")  # A damaged file should show here, and not later.
        except hub.Unavailable as error:
            print(f"This notebook goes on with a tiny model, since there is no real one: {error}")
            return TinyGPT2()
        print(f"This notebook uses {name_or_folder}.")
        return published
    print(f"{reason}, so this notebook goes on with a tiny model.")
    return TinyGPT2()


def _is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")


def lighthouse_log() -> tuple[str, str]:
    """Return a made-up diary, one day on a line: the days to train on, and every fifth day."""
    days = (_HERE / "lighthouse.txt").read_text(encoding="utf-8").splitlines(keepends=True)
    return "".join(day for at, day in enumerate(days) if at % 5 < 4), "".join(days[4::5])
