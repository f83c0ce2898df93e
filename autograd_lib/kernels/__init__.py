"""CUDA kernels, in CUDA C, and the ways to run them."""
