"""Rough sets: approximation regions, reducts and rules of decision tables."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi load on first use, so that `lrs --help` does not wait for pandas.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in ("distributed", "estimators", "papers")]
