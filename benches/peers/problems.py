"""The problems of the whole-fit comparisons: teacher networks, and tables with spoilt labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]

LABELS = ("clean", "gross", "shuffled", "slips")
WRONG_SHARE = 0.25


@dataclass(frozen=True)
class Problem:
    x: pd.DataFrame
    y: Array
    test_x: pd.DataFrame
    test_y: Array


def teacher(seed: int) -> Problem:
    """The thesis's tanh problem."""
    random = np.random.default_rng(seed)
    weights, rest = random.uniform(-5, 5, (2, 10)), random.uniform(-5, 5, 21)
    biases, outputs, offset = np.split(rest, [10, 20])
    x, test_x = np.split(random.uniform(-10, 10, (1000, 2)), [800])
    y, test_y = (np.tanh(rows @ weights + biases) @ outputs + offset for rows in (x, test_x))
    y += random.normal(0, 0.01, len(y))
    is_wrong = random.random(len(y)) < WRONG_SHARE
    gross = 10 + 4 * random.standard_cauchy(len(y)) + 100 * random.weibull(1.5, len(y))
    inputs, test_inputs = (pd.DataFrame(rows).add_prefix("x") for rows in (x, test_x))
    return Problem(inputs, np.where(is_wrong, y + gross, y), test_inputs, test_y)


def read(path: Path) -> pd.DataFrame:
    """A CSV file, with its text as categories, or as timestamps if it all is in ISO order."""
    table = pd.read_csv(path)
    for name in table.select_dtypes(exclude="number"):
        is_date = table[name].dropna().astype(str).str.match(r"\d{4}-\d\d-\d\d").all()
        table[name] = pd.to_datetime(table[name]) if is_date else table[name].astype("category")
    return table.copy()  # in one block of memory for each type again


def gross_errors(random: np.random.Generator, labels: Array, count: int) -> Array:
    return labels.std() * (1 + 0.4 * random.standard_cauchy(count) + 10 * random.weibull(1.5, count))


def split(table: pd.DataFrame, seed: int, labels: str) -> Problem:
    """Four fifths of the rows to train on, with labels of one of the kinds in LABELS. The target is last."""
    random = np.random.default_rng(seed)
    shuffled, rows = table.iloc[random.permutation(len(table))], int(0.8 * len(table))
    x, truth = shuffled.iloc[:, :-1], shuffled.iloc[:, -1].to_numpy(float)
    y = truth[:rows].copy()
    wrong = random.permutation(rows)[: round(WRONG_SHARE * rows)]
    if labels == "gross":
        y[wrong] += gross_errors(random, y, wrong.size)
    elif labels == "shuffled":
        y[wrong] = y[(wrong + random.integers(1, rows, wrong.size)) % rows]
    elif labels == "slips":
        y[wrong] *= random.choice([10, 0.1, 100, 0], wrong.size)
    return Problem(x[:rows], y, x[rows:], truth[rows:])


def large(rows: int, test_rows: int) -> Problem:
    """Twenty columns with smooth effects, steps and categories. A fifth of the training labels are gross."""
    random, count = np.random.default_rng(0), rows + test_rows
    x = random.uniform(-1.5, 1.5, (16, count)).round(4)
    codes = {size: random.integers(0, size, count) for size in (3, 12, 40, 200)}
    effects = [random.normal(0, 1, size)[own] for size, own in codes.items()]
    y = 30 + 3 * np.sin(2 * x[0]) + 2 * x[1] * x[2] + 2 * x[3] + np.abs(x[4]) * x[5]
    y += 3 * (x[6] > 0.3) + 2 * (x[7] > -0.5) * (x[8] < 0.7)
    y += effects[0] * x[9] + effects[1] + effects[2] + 0.5 * effects[3] + random.normal(0, 0.3, count)
    y[:rows] += (random.random(rows) < 0.2) * gross_errors(random, y, rows)
    table = pd.DataFrame(x.T).add_prefix("x")
    for size, own in codes.items():
        table[f"kind{size}"] = pd.Categorical.from_codes(own, [f"k{code}" for code in range(size)])
    return Problem(table[:rows], y[:rows].round(4), table[rows:], y[rows:])
