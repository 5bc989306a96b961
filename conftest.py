"""Keeps the tests, and the doctests in the source, away from the user's cache."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

# Compiled kernels are kept between runs. Everything else starts empty.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parent / ".kernel_cache"))
os.environ["HULHE_CACHE"] = cache = tempfile.mkdtemp(prefix="hulhe-tests-")
atexit.register(shutil.rmtree, cache, ignore_errors=True)
