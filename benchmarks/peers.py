"""Installs the peers under .peers/, apart from the project's own environment."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

ROOT = Path(__file__).parents[1]
FRAMES, OUTSIDE = ROOT / ".peers" / "frames", ROOT / ".peers" / "outside"
PYTHON = OUTSIDE / "bin" / "python"


def install():
    """polars and DuckDB join this process; scikit-rough needs an older scikit-learn."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python"]
    subprocess.run([*uv, sys.executable, "-U", "--target", FRAMES, "polars", "duckdb"], check=True)
    sys.path.append(str(FRAMES))
    venv.create(OUTSIDE, symlinks=True)
    subprocess.run([*uv, PYTHON, "scikit-rough==0.1.3", "scikit-learn<1.7"], check=True)
    subprocess.run([*uv, PYTHON, "--no-deps", "caimcaim"], check=True)
    subprocess.run([*uv, PYTHON, "lazy-loader"], check=True)  # for the timer, which is in lrs


def versions():
    found = [*FRAMES.glob("*.dist-info"), *OUTSIDE.glob("lib/*/site-packages/*.dist-info")]
    names = dict(path.stem.split("-") for path in found)
    return ", ".join(f"{n} {names[n]}" for n in ("polars", "duckdb", "scikit_rough", "caimcaim"))


def time_outside(peer, frames):
    """The peer's time and answer for each frame, on arrays in the column-major order that suits it.

    One process takes them all, so that the peer is imported and compiled only once.
    """
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.npz") for number in range(len(frames))]
        for path, frame in zip(paths, frames, strict=True):
            np.savez(path, x=np.asfortranarray(frame.iloc[:, :-1]), y=frame.iloc[:, -1])
        command = [PYTHON, "-W", "ignore", "-m", "benchmarks.outside", peer, *paths]
        return list(map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines()))
