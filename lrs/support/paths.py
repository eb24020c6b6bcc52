"""Where the notebooks, data and figures are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries a copy of those folders inside the package; see pyproject.toml.
IN_CHECKOUT = not (_PACKAGE / "_files").is_dir()
ROOT = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "_files"
