"""From samples to batches: datasets, samplers, collate functions and the loader."""

from autograd_lib.utils.data.collate import default_collate, default_convert, pad_collate
from autograd_lib.utils.data.dataloader import DataLoader
from autograd_lib.utils.data.dataset import (
    ChainDataset,
    ConcatDataset,
    Dataset,
    IterableDataset,
    Subset,
    TensorDataset,
)
from autograd_lib.utils.data.folder import FolderDataset, read_numbers
from autograd_lib.utils.data.sampler import (
    BatchSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
    SubsetRandomSampler,
    WeightedRandomSampler,
)
from autograd_lib.utils.data.split import random_split
from autograd_lib.utils.data.transforms import Compose
from autograd_lib.utils.data.worker import get_worker_info

__all__ = [
    "BatchSampler", "ChainDataset", "Compose", "ConcatDataset", "DataLoader", "Dataset",
    "FolderDataset", "IterableDataset", "RandomSampler", "Sampler", "SequentialSampler", "Subset",
    "SubsetRandomSampler", "TensorDataset", "WeightedRandomSampler", "default_collate",
    "default_convert", "get_worker_info", "pad_collate", "random_split", "read_numbers",
]  # fmt: skip
