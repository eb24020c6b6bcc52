"""Regions, reducts and cuts for Dask DataFrames, on any scheduler.

Dask only brings equal rows together, and the ordinary engine does the work. In each partition,
equal rows of one class are merged into a *cell* with a count. Cells are packed in codes that all
partitions share, and sent by their hash to *buckets*, so that each bucket holds whole granules.
"""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ModuleNotFoundError(
        'lrs.distributed needs Dask: pip install "dask[dataframe,distributed]"', name="dask"
    )

from lrs.distributed.approximation import regions
from lrs.distributed.cuts import discretize, sampled_cuts
from lrs.distributed.reduction import reduct
