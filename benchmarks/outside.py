"""Times scikit-rough or caimcaim on tables. It runs in their own environment."""

import contextlib
import io
import json
import sys
from functools import partial

import numpy as np

from benchmarks.timing import seconds


def scikit_rough(x, y):
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
    from skrough.disorder_measures import entropy

    return get_approx_reduct_greedy_heuristic(x, y, entropy, epsilon=0.0, seed=0)[0].attrs


def caimcaim(x, y):
    from caimcaim import CAIMD

    with contextlib.redirect_stdout(io.StringIO()):
        scheme = CAIMD().fit(x, y).split_scheme
    return [scheme[column] for column in range(x.shape[1])]


if __name__ == "__main__":
    peer = {"scikit-rough": scikit_rough, "caimcaim": caimcaim}[sys.argv[1]]
    for data in map(np.load, sys.argv[2:]):
        x, y = data["x"], data["y"]
        peer(np.asfortranarray(x[:100]), y[:100])  # imports and compiles
        found = seconds(partial(peer, x, y), budget=0.5)
        print(json.dumps(found, default=lambda value: value.tolist()))
