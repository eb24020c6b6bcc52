"""CAIM against caimcaim. Its growth on many classes is in the suite ``growth``."""

from functools import partial

import numpy as np

import lrs
from benchmarks.peers import time_outside
from benchmarks.shapes import Shape, described
from benchmarks.timing import seconds


def measure():
    shapes = [Shape(rows, 20, dtype="float", planted=True) for rows in (500, 5000)]
    frames = [shape.frame() for shape in shapes]
    theirs = time_outside("caimcaim", frames)
    for shape, frame, (peer, schemes) in zip(shapes, frames, theirs, strict=True):
        cut = partial(lrs.DecisionTable(frame).discretize, "caim")
        coarse = cut()  # compiles
        ours, _ = seconds(cut)
        # caimcaim cuts at observed values and lists the two ends too, so compare the bins.
        agree = sum(
            np.array_equal(
                np.searchsorted(cuts, frame[name]), np.searchsorted(scheme[1:-1], frame[name])
            )
            for (name, cuts), scheme in zip(coarse.cuts.items(), schemes, strict=True)
        )
        yield described(shape) | {"built": ours, "peer": peer, "columns_agreeing": agree}
