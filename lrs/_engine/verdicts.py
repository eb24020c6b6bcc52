"""The one rule that applies α and β, in exact integers."""

import numpy as np

from lrs._engine.compile import kernel

REJECT, DEFER, ACCEPT = 0, 1, 2
Ratio = tuple[int, int]  # numerator and denominator


@kernel
def judge(inside: np.ndarray, size: np.ndarray, alpha: Ratio, beta: Ratio, out: np.ndarray) -> None:
    """The verdict of each granule g of ``size[g]`` rows, ``inside[g]`` of them in the concept."""
    for g in range(len(out)):
        accept = inside[g] * alpha[1] >= size[g] * alpha[0]  # inside / size ≥ α
        reject = inside[g] * beta[1] <= size[g] * beta[0]  # inside / size ≤ β
        verdict = ACCEPT if accept else REJECT if reject else DEFER
        out[g] = verdict if inside[g] else REJECT


@kernel
def place(verdicts: np.ndarray, granule: np.ndarray, mask: np.ndarray, region: np.ndarray) -> None:
    """``region[:] = verdicts[granule]``, but rows outside the concept are never positive."""
    for row in range(len(region)):
        region[row] = min(verdicts[granule[row]], ACCEPT if mask[row] else DEFER)
