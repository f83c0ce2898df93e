"""A dataset on disk: one file for each sample, in one folder for each class."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import autograd_lib as torch
from autograd_lib.tensors import Tensor
from autograd_lib.utils.data.dataset import Dataset


def read_numbers(path: str | os.PathLike[str]) -> Tensor:
    """Read a text file of numbers between spaces as a float32 tensor of shape (lines, columns)."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
        if not any(line.partition("#")[0].strip() for line in lines):
            raise ValueError("it has no numbers")
        return torch.from_numpy(np.loadtxt(lines, dtype=np.float32, ndmin=2))
    except ValueError as error:
        raise ValueError(f"{path} is not a UTF-8 table of numbers: {error}") from error


def is_hidden(path: Path, root: Path) -> bool:
    """Say whether `path`, or a folder between `root` and it, was left there by a program."""
    return any(
        name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__")
        for name in path.relative_to(root).parts
    )


def find_classes(root: Path) -> dict[str, int]:
    """Return the label map: the name of each folder in `root`, with its label 0, 1, 2, ...

    Labels follow the sorted order of the names. Files, and hidden folders, are not classes.
    """
    ### BEGIN SOLUTION
    folders = [path for path in root.iterdir() if path.is_dir() and not is_hidden(path, root)]
    names = sorted(folder.name for folder in folders)
    return {name: label for label, name in enumerate(names)}
    ### END SOLUTION


def find_samples(
    root: Path, class_to_idx: dict[str, int], extensions: tuple[str, ...]
) -> list[tuple[Path, int]]:
    """Return a (path, label) pair for each sample file of the classes in `class_to_idx`.

    A sample is a file, at any depth in its class's folder, that is not hidden and whose suffix
    in lower case is one of `extensions`. Classes come in the order of `class_to_idx`, and within
    a class the paths are sorted.
    """
    ### BEGIN SOLUTION
    samples = []
    for name, label in class_to_idx.items():
        for path in sorted((root / name).rglob("*")):
            if path.is_file() and path.suffix.lower() in extensions and not is_hidden(path, root):
                samples.append((path, label))
    return samples
    ### END SOLUTION


class FolderDataset(Dataset[tuple[Any, Any]]):
    """The files `root/<class>/<sample>`, as (data, label) pairs, each read when it is asked for.

    `loader` turns a path into data. `class_to_idx` replaces the label map made from the folders'
    names: pass the training set's map for a test folder that lacks some classes.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        loader: Callable[[Path], Any] = read_numbers,
        extensions: str | Sequence[str] = (".txt",),
        transform: Callable[[Any], Any] | None = None,
        target_transform: Callable[[int], Any] | None = None,
        *,
        class_to_idx: dict[str, int] | None = None,
    ) -> None:
        # Absolute, so that the samples are still found after the working directory changes.
        self.root = Path(root).expanduser().absolute()
        self.loader = loader
        self.transform = transform
        self.target_transform = target_transform
        suffixes = [extensions] if isinstance(extensions, str) else extensions
        self.extensions = tuple("." + suffix.lower().lstrip(".") for suffix in suffixes)

        found = find_classes(self.root)
        if not found:
            raise FileNotFoundError(f"{self.root} has no class folders, as in root/cat/001.txt")
        self.class_to_idx = dict(found if class_to_idx is None else class_to_idx)
        if unknown := [name for name in found if name not in self.class_to_idx]:
            raise ValueError(f"class_to_idx has no label for the folders {unknown} of {self.root}")
        self.classes = sorted(self.class_to_idx, key=self.class_to_idx.__getitem__)

        present = {name: self.class_to_idx[name] for name in found}
        self.samples = find_samples(self.root, present, self.extensions)
        self.targets = [label for _, label in self.samples]
        # A stray folder would take a label, and silently shift the labels after it.
        used = set(self.targets)
        empty = [name for name, label in present.items() if label not in used]
        if empty and (class_to_idx is None or not used):
            raise FileNotFoundError(
                f"the class folders {empty} of {self.root} have no {' or '.join(self.extensions)} "
                "file: move them away, or pass other extensions"
            )

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        """Return the pair (data, label) for `self.samples[index]`, reading its file now.

        The data is what `self.loader` makes of the path. `self.transform` is then applied to the
        data, and `self.target_transform` to the label; either may be None.
        """
        ### BEGIN SOLUTION
        path, label = self.samples[index]
        data = self.loader(path)
        if self.transform is not None:
            data = self.transform(data)
        if self.target_transform is not None:
            label = self.target_transform(label)
        return data, label
        ### END SOLUTION
