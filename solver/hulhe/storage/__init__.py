"""Files, text, HDF5, the cache and locks."""
