"""Compiles the native library and kernels on demand, into a per-user cache."""
