"""GPT-2, and what it takes to run, shrink and fine-tune a published language model."""

from autograd_lib.models.cache import KVCache
from autograd_lib.models.generation import generate, sampling_probabilities
from autograd_lib.models.gpt2 import GPT2, GPT2Block, GPT2Config, convert_weights
from autograd_lib.models.lora import LoRALinear, add_lora, merge_lora
from autograd_lib.models.quantization import Int8Linear, quantize

__all__ = [
    "GPT2", "GPT2Block", "GPT2Config", "Int8Linear", "KVCache", "LoRALinear", "add_lora",
    "convert_weights", "generate", "merge_lora", "quantize", "sampling_probabilities",
]  # fmt: skip
