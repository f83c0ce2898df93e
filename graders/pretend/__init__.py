"""A pretend GPU: a strict imitation of CuPy that computes with NumPy."""
