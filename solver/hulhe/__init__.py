"""An equilibrium solver for heads-up limit hold'em.

The names here are the public interface. The modules behind them may change between releases.
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so `hulhe --help` does not wait.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
