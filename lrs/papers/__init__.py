"""The two papers' algorithms as published, to be read and measured.

For work on a table of your own, `lrs.regions` and `lrs.reduct` are the ones to call.
"""

from lrs.papers.li.algorithms import mdrauce, mdraudd, q_mdra, qgara_fs
from lrs.papers.li.definitions import four_kinds, stand_in
from lrs.papers.xu_zhou.algorithms import (
    algorithm_1,
    algorithm_2,
    clrs,
    dllrs,
    fadllrs,
    global_method,
)
from lrs.papers.xu_zhou.example import example_1
