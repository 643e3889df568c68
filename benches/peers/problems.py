"""The problems of the whole-fit comparisons: teacher networks, and tables with spoilt labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

LABELS = ("clean", "gross", "shuffled")
WRONG_SHARE = 0.25


@dataclass(frozen=True)
class Problem:
    x: Array
    y: Array
    test_x: Array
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
    return Problem(x, np.where(is_wrong, y + gross, y), test_x, test_y)


def split(table: Array, seed: int, labels: str) -> Problem:
    """Four fifths of the rows to train on, with labels of one of the kinds in LABELS."""
    random = np.random.default_rng(seed)
    train, test = np.split(table[random.permutation(len(table))], [int(0.8 * len(table))])
    y, rows = train[:, -1].copy(), len(train)
    wrong = random.permutation(rows)[: round(WRONG_SHARE * rows)]
    if labels == "gross":
        y[wrong] += y.std() * (1 + 0.4 * random.standard_cauchy(wrong.size) + 10 * random.weibull(1.5, wrong.size))
    elif labels == "shuffled":
        y[wrong] = y[(wrong + random.integers(1, rows, wrong.size)) % rows]
    return Problem(train[:, :-1], y, test[:, :-1], test[:, -1])
