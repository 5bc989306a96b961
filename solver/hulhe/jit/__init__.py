"""Compiling kernels: decorators, SIMD values and the cache of machine code."""
