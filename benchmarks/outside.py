"""Times scikit-rough or caimcaim on one table. It runs in their own environment."""

import contextlib
import io
import json
import sys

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
    peer, data = (
        {"scikit-rough": scikit_rough, "caimcaim": caimcaim}[sys.argv[1]],
        np.load(sys.argv[2]),
    )
    x, y = data["x"], data["y"]
    peer(x[:100], y[:100])  # imports and compiles
    time, answer = seconds(peer, lambda: (x, y))
    print(json.dumps([time, answer], default=lambda value: value.tolist()))
