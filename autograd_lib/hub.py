"""Published models: their settings, weights and tokenizer, from Hugging Face's hub or a folder."""

import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from autograd_lib import devices, safetensors, serialization
from autograd_lib.host import IN_BROWSER
from autograd_lib.tensors import Tensor
from autograd_lib.weight_files import PathLike, optional

__all__ = ["Pretrained", "Tokenizer", "Unavailable", "pretrained"]

_CONFIG, _TOKENIZER = "config.json", "tokenizer.json"
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")  # The first that a model has is used.
_SECONDS_TO_ANSWER = 10


class Unavailable(RuntimeError):
    """A model's files cannot be had, or cannot be read. The message says why, and what to do."""


class Tokenizer:
    """Turns text into a model's token ids, and back."""

    def __init__(self, path: PathLike) -> None:
        loaded = optional("tokenizers").Tokenizer.from_file(os.fspath(path))
        # From release 1 on, it has to be compiled. transformers asks for an earlier one.
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded

    def encode(self, text: str) -> list[int]:
        """Return the ids of the tokens in `text`."""
        return list(self._tokenizer.encode(text).ids)

    def decode(self, ids: Iterable[int] | Tensor) -> str:
        """Return the text that a list of ids, or a tensor with one dimension, stands for."""
        return self._tokenizer.decode([int(each) for each in ids], skip_special_tokens=False)


class Pretrained:
    """The files of one model. `config` is the dict in its `config.json`."""

    def __init__(self, config: Path, weights: Path, tokenizer: Path, remedy: str) -> None:
        self._weights, self._tokenizer, self._remedy = weights, tokenizer, remedy
        with self._reading(config):
            self.config: dict[str, Any] = dict(json.loads(config.read_bytes()))

    def state_dict(self, device: devices.DeviceLike = "cpu") -> dict[str, Tensor]:
        """Read the weights afresh, under the names and in the layout of their publisher."""
        devices.array_module(device)  # A missing GPU is no fault of the file's.
        read = safetensors.load_file if self._weights.name == _WEIGHTS[0] else serialization.load
        with self._reading(self._weights):
            return read(self._weights, device)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer that the model was trained with."""
        with self._reading(self._tokenizer):
            return Tokenizer(self._tokenizer)

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        if not path.is_file():
            raise Unavailable(f"{path.parent} has no {path.name}.")
        try:
            yield
        except MemoryError:
            raise
        except ImportError as error:
            raise Unavailable(str(error)) from error
        except Exception as error:  # The tokenizer raises nothing more exact.
            raise Unavailable(f"{path.name} cannot be read: {error}. {self._remedy}") from error


def pretrained(name_or_folder: PathLike) -> Pretrained:
    """Return the model in a folder, or the one of that name on the hub, as "openai-community/gpt2".

    The first call downloads it, with a progress bar. Later calls need no network.
    Raises `Unavailable` if it cannot be had.
    """
    folder = Path(name_or_folder).expanduser()
    try:
        for package in ("safetensors", "tokenizers"):
            optional(package)
        if folder.is_dir():
            return _in_folder(folder, "Copy it again from where it came.")
        if isinstance(name_or_folder, str) and re.fullmatch(
            r"(\w[\w.-]*/)?\w[\w.-]*", name_or_folder
        ):
            return _from_hub(name_or_folder)
    except ImportError as error:
        reason = "Published models do not run in a browser." if IN_BROWSER else str(error)
        raise Unavailable(reason) from error
    raise Unavailable(
        f"{name_or_folder} is neither a folder nor a name such as distilbert/distilgpt2."
    )


def _in_folder(folder: Path, remedy: str) -> Pretrained:
    weights = [folder / name for name in _WEIGHTS if (folder / name).is_file()]
    if not weights:
        raise Unavailable(f"{folder} has no {' or '.join(_WEIGHTS)}.")
    return Pretrained(folder / _CONFIG, weights[0], folder / _TOKENIZER, remedy)


def _from_hub(name: str) -> Pretrained:
    with _downloading(name):
        config, tokenizer = _fetch(name, [_CONFIG]), _fetch(name, [_TOKENIZER])
        weights = _fetch(name, _WEIGHTS)
    # The hub's client keeps a model as NAME/snapshots/COMMIT/FILE.
    remedy = f"Delete the folder {config.parents[2]}, and it will be downloaded again."
    return Pretrained(config, weights, tokenizer, remedy)


def _fetch(name: str, choices: Iterable[str]) -> Path:
    """Return the first of the files that is here already, or else the first that the hub has."""
    client = optional("huggingface_hub")
    for file in choices:
        if isinstance(kept := client.try_to_load_from_cache(name, file), str):
            return Path(kept)
    for file in choices:
        try:
            # One quick try first: with no network, the download would go on trying for minutes.
            client.get_hf_file_metadata(client.hf_hub_url(name, file), timeout=_SECONDS_TO_ANSWER)
        except optional("huggingface_hub.errors").EntryNotFoundError:
            continue
        try:
            return Path(client.hf_hub_download(name, file, tqdm_class=_progress_bar()))
        except Exception as error:
            raise Unavailable(
                f"The download of {file} for {name} did not finish ({_first_line(error)}). "
                "Check the connection and the free space on the disk, and try again."
            ) from error
    raise Unavailable(f"{name} has no {' or '.join(choices)} on the hub.")


def _progress_bar() -> type:
    """A bar of text. The client's own is hidden in a notebook that has no ipywidgets."""
    is_unwanted = optional("huggingface_hub.utils").are_progress_bars_disabled()
    plain: Any = optional("tqdm").tqdm

    class Bar(plain):
        def __init__(self, *args: Any, name: str | None = None, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": is_unwanted})

    return Bar


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    errors = optional("huggingface_hub.errors")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # Our bar needs no widgets.
            yield
    except Unavailable:
        raise
    except errors.GatedRepoError as error:
        raise Unavailable(
            f"{name} is only for those who accept its terms on the hub, and run `hf auth login`."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise Unavailable(
            f"There is no folder {name} here, and the hub has no public model of that name."
        ) from error
    except Exception as error:  # Which errors a network gives depends on the client's release.
        raise Unavailable(
            f"{name} is not on this computer yet, and asking the hub for it failed "
            f"({_first_line(error)}). Check the connection, or name a folder that holds the model."
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
