"""The 21 UCI tables of the two papers."""

from lrs.datasets.registry import REGISTRY, Dataset, names
from lrs.datasets.store import (
    Unavailable,
    data_dir,
    ensure,
    is_present,
    listing,
    load_dataset,
    read_frame,
)
