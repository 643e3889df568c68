"""Tables that outgrow one machine: fit on a sample, then predict or review on the workers.

The fit itself is not distributed. Install with `pip install "quasinorm[dask]"`.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from . import _parameters
from ._errors import split
from ._frames import joined
from ._regressor import QuasinormRegressor

__all__ = ["fit", "predict", "review", "sample"]

# A fit of twenty columns takes about a minute and 600 MB at this size, and gains little beyond it.
SAMPLE_ROWS = 1_000_000


def sample(frame: dd.DataFrame, rows: int = SAMPLE_ROWS, random_state: Any = 0) -> pd.DataFrame:
    """This many rows, or all, drawn uniformly without replacement, and in their order.

    It reads the frame twice: to count each partition's rows, and to take them.
    """
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"frame is a {type(frame).__name__}, but must be a Dask DataFrame")
    rows = _parameters.count("the number of rows", rows)
    # These partitions are fixed. Dask may merge those of a frame, differently for each result.
    partitions = frame.to_delayed()
    ends = np.cumsum(dask.compute(*map(dask.delayed(len), partitions)))
    generator = np.random.default_rng(_parameters.seed(random_state))
    chosen = np.sort(generator.choice(ends[-1], min(rows, ends[-1]), replace=False))
    by_partition = np.split(chosen, np.searchsorted(chosen, ends[:-1]))
    taken = [
        partition.take(own - start)
        for partition, own, start in zip(partitions, by_partition, [0, *ends[:-1]], strict=True)
    ]
    # Partitions may know different categories, and pandas would then give up the type.
    categorical = dict.fromkeys(frame.select_dtypes("category").columns, "category")
    return pd.concat(dask.compute(*taken)).astype(categorical)


def fit(
    frame: dd.DataFrame,
    target: str | Sequence[str],
    *,
    sample_rows: int = SAMPLE_ROWS,
    sample_weight: str | None = None,
    groups: str | None = None,
    time: str | None = None,
    **parameters: Any,
) -> QuasinormRegressor:
    """Fit a uniform sample of the frame, in this process.

    `sample_weight`, `groups` and `time` name columns. `parameters` are the estimator's.
    """
    model = QuasinormRegressor(**parameters)
    rows = sample(frame, sample_rows, model.random_state)
    return model.fit(*split(rows, target), sample_weight, groups, time)


def predict(model: QuasinormRegressor, frame: dd.DataFrame) -> dd.DataFrame:
    """The frame with `NAME_predicted` for each target, lazily."""
    return _on_partitions(_predict_partition, model, frame)


def review(model: QuasinormRegressor, frame: dd.DataFrame, coverage: float = 0.9) -> dd.DataFrame:
    """The frame with the columns of its review, lazily. It must have the targets."""
    return _on_partitions(_review_partition, model, frame, coverage)


def _predict_partition(rows: pd.DataFrame, model: QuasinormRegressor) -> pd.DataFrame:
    names = [f"{name}_predicted" for name in model.target_names_]
    return joined(rows, pd.DataFrame(model.predict(rows), columns=names))


def _review_partition(
    rows: pd.DataFrame, model: QuasinormRegressor, coverage: float
) -> pd.DataFrame:
    return joined(rows, model.review(*split(rows, model.target_names_), coverage))


def _on_partitions(
    function: Callable[..., pd.DataFrame],
    model: QuasinormRegressor,
    frame: dd.DataFrame,
    *arguments: Any,
) -> dd.DataFrame:
    # On no rows, this finds a missing column at once, and gives the result's types.
    meta = function(frame._meta, model, *arguments)
    # Dask runs a task on each core. What the fit said of its sample would only be ballast.
    light = copy.copy(model).set_params(n_jobs=1, progress=False)
    for name in ("review_", "_report"):
        vars(light).pop(name, None)
    return frame.map_partitions(
        function, dask.delayed(light, traverse=False), *arguments, meta=meta
    )
