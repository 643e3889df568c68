"""Boosted trees at the same trees, leaves and bins: ours and LightGBM's. Both times include the binning."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import lightgbm
import numpy as np

import problems
from problems import Array

# The training rows, the trees, their leaves, and the share of the rows and of the columns that each sees.
Shape = tuple[int, int, int, float]
SHAPES = [(5_000, 300, 31, 0.7), (50_000, 300, 31, 0.7), (200_000, 100, 127, 0.7), (200_000, 100, 127, 1.0)]
TEST_ROWS, RATE, ROUNDS = 50_000, 0.1, 3
SETTINGS = {"learning_rate": RATE, "max_bin": 255, "bin_construct_sample_cnt": 20_000, "num_threads": 1, "verbose": -1}


def theirs(x: Array, y: Array, shape: Shape, layout: str) -> list[float]:
    rows, trees, leaves, share = shape
    own = {"num_leaves": leaves, "feature_fraction": share, "bagging_fraction": share, "bagging_freq": 1, layout: True}
    start = time.perf_counter()
    model = lightgbm.train(SETTINGS | own, lightgbm.Dataset(x[:rows], y[:rows]), trees)
    trained = time.perf_counter()
    error = np.abs(np.asarray(model.predict(x[rows:], num_threads=1)) - y[rows:]).mean()
    return [trained - start, time.perf_counter() - trained, error]


def ours(binary: Path, x: Array, y: Array, shape: Shape) -> list[float]:
    rows, trees, leaves, share = shape
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([x.T, y]).tofile(file.name)
        arguments = (binary, file.name, x.shape[1] + 1, rows, trees, leaves, RATE, share)
        figures = json.loads(subprocess.check_output(list(map(str, arguments))))
    return [figures[name] for name in ("train", "predict", "error")]


def compare(binary: Path) -> None:
    """LightGBM gets the better of its two layouts."""
    print(
        "| Rows | Trees | Leaves | Share | Training, theirs / ours | Predicting | Error, ours / theirs |\n"
        + "|---" * 7
        + "|"
    )
    for shape in SHAPES:
        rows, trees, leaves, share = shape
        problem = problems.large(1, rows + TEST_ROWS)
        x, y = np.ascontiguousarray(problem.test_x.select_dtypes("number")), problem.test_y
        own, other = [], []
        for _ in range(ROUNDS):
            own.append(ours(binary, x, y, shape))
            other += [theirs(x, y, shape, layout) for layout in ("force_col_wise", "force_row_wise")]
        train, predict, error = np.min(other, axis=0) / np.min(own, axis=0)
        print(
            f"| {rows:,} | {trees} | {leaves} | {share} | {train:.2f} | {predict:.1f} | {1 / error:.3f} |", flush=True
        )
