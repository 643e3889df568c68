"""LightGBM as people use it on tables with categories, gaps and dates: plainly, on logarithms, and with care."""

import time
from collections.abc import Callable

import lightgbm
import numpy as np
import pandas as pd

from fits import Method, Score
from problems import Array, Problem

Predictor = Callable[[pd.DataFrame], Array]
Trainer = Callable[[pd.DataFrame, Array], Predictor]

SETTINGS = {"objective": "l1", "learning_rate": 0.06, "feature_fraction": 0.7, "num_threads": 1, "verbose": -1}
MOST_TREES, PATIENCE = 800, 50
FILTER_SETTINGS = SETTINGS | {"learning_rate": 0.1, "num_leaves": 15}
FILTER_FOLDS, FILTER_TREES, FILTER_DEVIATIONS = 3, 100, 3


def plain(x: pd.DataFrame, y: Array) -> Predictor:
    """A fifth of the rows picks the number of trees, and then all are refitted."""
    held = len(y) // 5
    train, check = lightgbm.Dataset(x[held:], y[held:]), lightgbm.Dataset(x[:held], y[:held])
    trees = lightgbm.train(SETTINGS | {"early_stopping": PATIENCE}, train, MOST_TREES, [check]).best_iteration
    model = lightgbm.train(SETTINGS, lightgbm.Dataset(x, y), trees)
    return lambda rows: np.asarray(model.predict(rows, num_threads=1))


def logarithm(y: Array) -> Array:
    """log(1 + y), mirrored below 0."""
    return np.sign(y) * np.log1p(np.abs(y))


def logged(x: pd.DataFrame, y: Array) -> Predictor:
    predict = plain(x, logarithm(y))

    def unlogged(rows: pd.DataFrame) -> Array:
        logs = predict(rows)
        return np.sign(logs) * np.expm1(np.abs(logs))

    return unlogged


def filtered(x: pd.DataFrame, y: Array) -> Predictor:
    """Drops the rows that a quick cross-validation misses by far, and fits the rest."""
    logs, folds = logarithm(y), np.arange(len(y)) % FILTER_FOLDS
    misses = np.zeros(len(y))
    for held in (folds == fold for fold in range(FILTER_FOLDS)):
        model = lightgbm.train(FILTER_SETTINGS, lightgbm.Dataset(x[~held], logs[~held]), FILTER_TREES)
        misses[held] = np.abs(logs[held] - np.asarray(model.predict(x[held], num_threads=1)))
    kept = misses <= FILTER_DEVIATIONS * 1.4826 * np.median(misses)
    return logged(x[kept], y[kept])


def for_lightgbm(x: pd.DataFrame) -> pd.DataFrame:
    """Timestamps as days, and names that it accepts."""
    days = {name: (x[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in x.select_dtypes("datetime")}
    return x.assign(**days).set_axis([f"x{index}" for index in range(x.shape[1])], axis=1)


def timed(train: Trainer, problem: Problem) -> tuple[Score, float]:
    """The score, and the CPU seconds of predicting the test rows. The data are already in memory."""
    x, test_x = for_lightgbm(problem.x), for_lightgbm(problem.test_x)
    start = time.process_time()
    predict = train(x, problem.y)
    fitted = time.process_time()
    error = np.abs(predict(test_x) - problem.test_y).mean()
    return Score(error, fitted - start), time.process_time() - fitted


def method(train: Trainer) -> Method:
    return lambda problem: timed(train, problem)[0]


CAREFUL = "LightGBM-filter"
METHODS = {"LightGBM": method(plain), "LightGBM-log": method(logged), CAREFUL: method(filtered)}
