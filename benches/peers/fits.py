"""Whole fits: our command, and what a user would pick instead."""

import io
import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import catboost
import lightgbm
import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neural_network import MLPRegressor

from networks import Predictor, deep, shallow
from problems import Array, Problem


class Score(NamedTuple):
    error: float
    seconds: float


Method = Callable[[Problem], Score]
Trainer = Callable[[Array, Array], Predictor]


def ours(binary: Path, effort: str, problem: Problem) -> Score:
    """Our time includes starting the process, and reading and writing files."""
    names = [f"x{column}" for column in range(problem.x.shape[1])] + ["y"]
    with tempfile.TemporaryDirectory() as folder:
        for file, x, y in [("train.csv", problem.x, problem.y), ("test.csv", problem.test_x, problem.test_y)]:
            np.savetxt(Path(folder, file), np.c_[x, y], "%.17g", ",", header=",".join(names), comments="")
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True, text=True)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run([binary, "fit", "train.csv", "--effort", effort, "--threads", "1"])
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        table = io.StringIO(run([binary, "predict", "model.ron", "test.csv"]).stdout)
    return Score(np.abs(np.loadtxt(table, delimiter=",", skiprows=1)[:, -1] - problem.test_y).mean(), seconds)


def peer(train: Trainer) -> Method:
    """Standardises the inputs, and scales the labels by median and MAD. The first run of a shape is not timed."""
    compiled: set[tuple[int, ...]] = set()

    def score(problem: Problem) -> Score:
        mean, deviation, centre = problem.x.mean(0), problem.x.std(0) + 1e-300, np.median(problem.y)
        scale = 1.4826 * np.median(np.abs(problem.y - centre)) or problem.y.std()
        x, y = (problem.x - mean) / deviation, (problem.y - centre) / scale
        with warnings.catch_warnings(action="ignore"):
            if x.shape not in compiled:
                compiled.add(x.shape)
                train(x, y)
            start = time.process_time()
            predict = train(x, y)
            seconds = time.process_time() - start
            predictions = centre + scale * np.asarray(predict((problem.test_x - mean) / deviation))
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
    "LightGBM": light_gbm,
    "CatBoost": cat_boost,
}
FOR_TEACHERS = GENERAL | {"JAX Adam": partial(shallow, False), "JAX Adam, then scipy": partial(shallow, True)}
FOR_TABLES = GENERAL | {
    f"JAX {activation}, p = {p}": partial(deep, activation, p, rate, decay)
    for activation, rate, decay in [("relu", 0.005, 0.05), ("silu", 0.01, 0.2)]
    for p in (1, 0.75)
}
