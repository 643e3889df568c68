"""Whole fits: our command, and what a user would pick instead."""

import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import catboost
import lightgbm
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neural_network import MLPRegressor

from networks import Predictor, deep, shallow
from problems import Array, Problem


class Score(NamedTuple):
    error: float
    seconds: float


Method = Callable[[Problem], Score]
Trainer = Callable[[Array, Array], Predictor]


class Usage(NamedTuple):
    cpu_seconds: float
    seconds: float
    megabytes: float


def measured(command: list[str | Path], folder: Path) -> Usage:
    """Runs a command under GNU time, whose peak memory, unlike a child's own, owes nothing to ours."""
    timed: list[str | Path] = ["time", "--output=usage", "--format=%U %S %e %M", *command]
    subprocess.run(timed, cwd=folder, check=True, capture_output=True)
    user, system, seconds, kilobytes = map(float, (folder / "usage").read_text().split())
    return Usage(user + system, seconds, kilobytes * 1024 / 1e6)


@contextmanager
def files(problem: Problem) -> Iterator[Path]:
    """A folder that holds the problem as train.csv and test.csv."""
    with tempfile.TemporaryDirectory() as folder:
        problem.x.assign(label=problem.y).to_csv(Path(folder, "train.csv"), index=False)
        problem.test_x.to_csv(Path(folder, "test.csv"), index=False)
        yield Path(folder)


def fit(binary: Path, folder: Path, effort: str, threads: int) -> Usage:
    """Our time includes starting the process, and reading and writing files."""
    return measured([binary, "fit", "train.csv", "--effort", effort, "--threads", str(threads)], folder)


def predict(binary: Path, folder: Path, problem: Problem) -> tuple[float, Usage]:
    """The test error of the model that `fit` left in the folder."""
    usage = measured([binary, "predict", "model.ron", "test.csv", "-o", "out.csv", "--threads", "1"], folder)
    return np.abs(pd.read_csv(folder / "out.csv")["label_predicted"].to_numpy() - problem.test_y).mean(), usage


def ours(binary: Path, effort: str, problem: Problem) -> Score:
    with files(problem) as folder:
        seconds = fit(binary, folder, effort, 1).cpu_seconds
        return Score(predict(binary, folder, problem)[0], seconds)


def peer(train: Trainer) -> Method:
    """Standardises the inputs, and scales the labels by median and MAD. The first run of a shape is not timed."""
    compiled: set[tuple[int, ...]] = set()

    def score(problem: Problem) -> Score:
        inputs, test_inputs = problem.x.to_numpy(float), problem.test_x.to_numpy(float)
        mean, deviation, centre = inputs.mean(0), inputs.std(0) + 1e-300, np.median(problem.y)
        scale = 1.4826 * np.median(np.abs(problem.y - centre)) or problem.y.std()
        x, y = (inputs - mean) / deviation, (problem.y - centre) / scale
        with warnings.catch_warnings(action="ignore"):
            if x.shape not in compiled:
                compiled.add(x.shape)
                train(x, y)
            start = time.process_time()
            predict = train(x, y)
            seconds = time.process_time() - start
            predictions = centre + scale * np.asarray(predict((test_inputs - mean) / deviation))
        return Score(np.abs(predictions - problem.test_y).mean(), seconds)

    return score


def light_gbm(x: Array, y: Array) -> Predictor:
    held = len(y) // 10
    settings = {"objective": "l1", "learning_rate": 0.05, "num_threads": 1, "verbose": -1, "early_stopping": 100}
    train, check = lightgbm.Dataset(x[held:], y[held:]), lightgbm.Dataset(x[:held], y[:held])
    return lightgbm.train(settings, train, 1500, valid_sets=[check]).predict


def cat_boost(x: Array, y: Array) -> Predictor:
    held = len(y) // 10
    model = catboost.CatBoostRegressor(loss_function="MAE", thread_count=1, silent=True, allow_writing_files=False)
    return partial(model.fit(x[held:], y[held:], eval_set=(x[:held], y[:held])).predict, thread_count=1)


def histogram_boosting(x: Array, y: Array) -> Predictor:
    model = HistGradientBoostingRegressor(loss="absolute_error", max_iter=1000, early_stopping=True, random_state=0)
    return partial(model.fit(x, y).predict)


def perceptron(x: Array, y: Array) -> Predictor:
    model = MLPRegressor(hidden_layer_sizes=(64, 64), max_iter=500, early_stopping=True, random_state=0)
    model.fit(x, (y - y.mean()) / y.std())
    return lambda rows: y.mean() + y.std() * model.predict(rows)


GENERAL: dict[str, Trainer] = {
    "scikit-learn MLP": perceptron,
    "scikit-learn boosting": histogram_boosting,
    "CatBoost": cat_boost,
}
FOR_TEACHERS: dict[str, Trainer] = GENERAL | {
    "LightGBM": light_gbm,
    "JAX Adam": partial(shallow, False),
    "JAX Adam, then scipy": partial(shallow, True),
}
FOR_TABLES = GENERAL | {
    f"JAX {activation}, p = {p}": partial(deep, activation, p, rate, decay)
    for activation, rate, decay in [("relu", 0.005, 0.05), ("silu", 0.01, 0.2)]
    for p in (1, 0.75)
}
