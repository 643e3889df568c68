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

# The training rows, the trees and their leaves.
SHAPES = [(5_000, 300, 31), (50_000, 300, 31), (200_000, 100, 127)]
TEST_ROWS, RATE, ROUNDS = 50_000, 0.1, 3
SETTINGS = {"learning_rate": RATE, "max_bin": 255, "bin_construct_sample_cnt": 20_000, "num_threads": 1, "verbose": -1}


def theirs(x: Array, y: Array, rows: int, trees: int, leaves: int, layout: str) -> list[float]:
    start = time.perf_counter()
    model = lightgbm.train(SETTINGS | {"num_leaves": leaves, layout: True}, lightgbm.Dataset(x[:rows], y[:rows]), trees)
    trained = time.perf_counter()
    error = np.abs(np.asarray(model.predict(x[rows:], num_threads=1)) - y[rows:]).mean()
    return [trained - start, time.perf_counter() - trained, error]


def ours(binary: Path, x: Array, y: Array, rows: int, trees: int, leaves: int) -> list[float]:
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([x.T, y]).tofile(file.name)
        arguments = (binary, file.name, x.shape[1] + 1, rows, trees, leaves, RATE)
        figures = json.loads(subprocess.check_output(list(map(str, arguments))))
    return [figures[name] for name in ("train", "predict", "error")]


def compare(binary: Path) -> None:
    """LightGBM gets the better of its two layouts."""
    print("| Rows | Trees | Leaves | Training, theirs / ours | Predicting | Error, ours / theirs |\n" + "|---" * 6 + "|")
    for rows, trees, leaves in SHAPES:
        problem = problems.large(1, rows + TEST_ROWS)
        x, y = np.ascontiguousarray(problem.test_x.select_dtypes("number")), problem.test_y
        own, other = [], []
        for _ in range(ROUNDS):
            own.append(ours(binary, x, y, rows, trees, leaves))
            other += [theirs(x, y, rows, trees, leaves, layout) for layout in ("force_col_wise", "force_row_wise")]
        train, predict, error = np.min(other, axis=0) / np.min(own, axis=0)
        print(f"| {rows:,} | {trees} | {leaves} | {train:.2f} | {predict:.1f} | {1 / error:.3f} |", flush=True)
