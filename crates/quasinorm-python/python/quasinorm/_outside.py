"""The review of labels by the predictions of a user's own model."""

from typing import Any

import numpy as np
import pyarrow as pa

from . import _core, _parameters
from ._columns import NamedColumns
from ._frames import Rows, Table, as_numbers, beside, free_name, index_of, like, only_column


def review_predictions(
    y: Any, predictions: Any, X: Any = None, *, coverage: float = 0.9, n_jobs: int | None = None
) -> Any:
    """Review the labels `y` by `predictions` of them from any model, in the columns of `review_`.

    Each prediction must come from a model that had not seen its row, as those of scikit-learn's
    `cross_val_predict` do. With the inputs `X`, the noise may depend on them, and a label that has
    changed places with one is recognised.
    """
    rows = Rows(len(y), index_of(y))
    columns: NamedColumns = []
    if X is not None:
        inputs = beside(Table(X).source, rows, "X", first="y")
        columns = inputs.arrays(inputs.names)
    columns.append((free_name("y", dict(columns)), pa.array(np.zeros(len(y)))))
    labels, predicted = (
        as_numbers(only_column(beside(values, rows, name, first="y"), name), name)
        for name, values in [("y", y), ("predictions", predictions)]
    )
    name = getattr(y, "name", None)
    results = _core.review_predictions(
        columns,
        name if isinstance(name, str) and name else "y",
        labels,
        predicted,
        _parameters.number("coverage", coverage),
        _parameters.threads(n_jobs),
    )
    return like(y, results)
