"""Tables that outgrow one machine: fit, predict and review on the workers.

A hash of its cells deals each row into a share, and each member of the model is fitted to one share.
So any row can be judged by the members that cannot have seen it, and no list of rows is kept.
Install with `pip install "quasinorm[dask]"`.
"""

import copy
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core, _parameters
from ._errors import split
from ._estimator import QuasinormWarning, warn
from ._frames import joined
from ._regressor import QuasinormRegressor

__all__ = ["MAX_MEMBERS", "fit", "predict", "review"]

MAX_MEMBERS: int = _core.Model.MAX_MEMBERS
# A fit of twenty columns takes under a minute and 600 MB at this size.
SAMPLE_ROWS = 1_000_000
GAP_HASH = np.uint64(1)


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
    """Fit from 2 to `MAX_MEMBERS` members on the workers, each to at most `sample_rows` rows.

    Any further rows are not trained on. `sample_weight`, `groups` and `time` name columns, and
    `parameters` are the estimator's. What the model says of its fit is the first member's.
    """
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"frame is a {type(frame).__name__}, but must be a Dask DataFrame")
    most_rows = max(_parameters.count("sample_rows", sample_rows), 1)
    model = QuasinormRegressor(**parameters)
    inputs = list(map(str, split(frame._meta, target)[0].columns))
    dropped = _parameters.column_names("drop", model.drop, inputs)
    columns = [name for name in map(str, frame.columns) if name not in dropped]
    shares = max(math.ceil(len(frame) / most_rows), 2)
    count = min(shares, MAX_MEMBERS)

    deal = dask.delayed(_deal, nout=count)
    dealt = [deal(rows, columns, shares, count) for rows in frame.to_delayed()]
    seed, roles = _parameters.seed(model.random_state), (sample_weight, groups, time)
    tasks = []
    for index, pieces in enumerate(zip(*dealt, strict=True)):
        # Dask runs a task on each core.
        own = {"n_jobs": 1, **parameters, "random_state": (seed + index) % 2**64, "progress": False}
        tasks.append(dask.delayed(_fit_member)(pieces, most_rows, target, roles, own, index == 0))
    fitted = dask.compute(*tasks)

    first, notes = fitted[0]
    first._model = _core.Model.committee([own._model for own, _ in fitted], columns, shares)
    warn(notes, depth=2)
    return first.set_params(**model.get_params())


def _hashes(cells: pd.Series) -> NDArray[np.uint64]:
    """Each cell's hash, which follows its value and not the type that stores it."""
    if cells.dtype.kind in "biuf":
        # Single precision, so that a table that was stored in it has the same shares.
        numbers = cells.to_numpy(np.float64, na_value=np.nan).clip(-1e38, 1e38) + 0.0
        return np.where(np.isnan(numbers), GAP_HASH, pd.util.hash_array(numbers.astype(np.float32)))
    codes, distinct = pd.factorize(cells)
    kind = pd.api.types.infer_dtype(np.asarray(distinct[:1], object))
    if kind in ("date", "datetime"):
        own = (
            pd.to_datetime(np.asarray(distinct), utc=True).as_unit("ms").to_numpy("datetime64[ms]")
        )
        hashes = pd.util.hash_array(own)
    elif kind == "timedelta":
        hashes = pd.util.hash_array(pd.to_timedelta(np.asarray(distinct)).as_unit("ms").to_numpy())
    else:
        values = pd.Series(np.asarray(distinct, object), dtype=object)
        as_numbers = pd.to_numeric(values, errors="coerce").astype(np.float64)
        as_text = pd.util.hash_array(values.astype(str).to_numpy(object))
        hashes = np.where(as_numbers.isna(), as_text, _hashes(as_numbers))
    return np.append(hashes, GAP_HASH)[codes]


def _shares(rows: pd.DataFrame, columns: list[str], count: int) -> NDArray[np.int64]:
    """Each row's share. Equal rows go to the shares in turn, or one member would have them all."""
    named, hashes = rows.rename(columns=str), np.zeros(len(rows), np.uint64)
    for name in columns:
        hashes = pd.util.hash_array(hashes ^ _hashes(named[name]))
    turns = pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy()
    return ((hashes % count).astype(np.int64) + turns) % count


def _deal(rows: pd.DataFrame, columns: list[str], shares: int, count: int) -> list[pd.DataFrame]:
    """A partition's rows of the first `count` shares."""
    own = _shares(rows, columns, shares)
    return [rows[own == share] for share in range(count)]


def _fit_member(
    pieces: Sequence[pd.DataFrame],
    most_rows: int,
    target: str | Sequence[str],
    roles: tuple[str | None, ...],
    parameters: dict[str, Any],
    is_first: bool,
) -> tuple[QuasinormRegressor, list[str]]:
    """The member, and its warnings."""
    # Partitions may know different categories, and pandas would then give up the type.
    categorical = dict.fromkeys(pieces[0].select_dtypes("category").columns, "category")
    rows = pd.concat(pieces).astype(categorical)
    if len(rows) > most_rows:
        generator = np.random.default_rng(parameters["random_state"])
        rows = rows.take(np.sort(generator.choice(len(rows), most_rows, replace=False)))
    member = QuasinormRegressor(**parameters)
    notes = member._fit(*split(rows, target), *roles)
    return (member if is_first else _light(member)), notes


def _light(model: QuasinormRegressor) -> QuasinormRegressor:
    """The model for a task on one core. What its fit said of its rows would only be ballast."""
    light = copy.copy(model).set_params(n_jobs=1, progress=False)
    for name in ("review_", "_report"):
        vars(light).pop(name, None)
    return light


def predict(model: QuasinormRegressor, frame: dd.DataFrame) -> dd.DataFrame:
    """The frame with `NAME_predicted` for each target, lazily."""
    return _on_partitions(_predict_partition, model, frame)


def review(model: QuasinormRegressor, frame: dd.DataFrame, coverage: float = 0.9) -> dd.DataFrame:
    """The frame with the columns of its review, lazily. It must have the targets.

    With a model from `fit`, no row is judged by a member that may have seen it.
    """
    sharing = model._model.sharing
    lacking = (
        [name for name in sharing[0] if name not in map(str, frame.columns)] if sharing else []
    )
    reviewed = _on_partitions(
        _review_partition, model, frame, coverage, None if lacking else sharing
    )
    if lacking:
        note = f"without `{lacking[0]}`, rows that were fitted cannot be known, so all count as new"
        warnings.warn(note, QuasinormWarning, stacklevel=2)
    return reviewed


def _predict_partition(rows: pd.DataFrame, model: QuasinormRegressor) -> pd.DataFrame:
    names = [f"{name}_predicted" for name in model.target_names_]
    return joined(rows, pd.DataFrame(model.predict(rows), columns=names))


def _review_partition(
    rows: pd.DataFrame,
    model: QuasinormRegressor,
    coverage: float,
    sharing: tuple[list[str], int] | None,
) -> pd.DataFrame:
    shares = _shares(rows, *sharing).tolist() if sharing else []
    return joined(rows, model._review(*split(rows, model.target_names_), coverage, shares))


def _on_partitions(
    function: Callable[..., pd.DataFrame],
    model: QuasinormRegressor,
    frame: dd.DataFrame,
    *arguments: Any,
) -> dd.DataFrame:
    # On no rows, this finds a missing column at once, and gives the result's types.
    meta = function(frame._meta, model, *arguments)
    return frame.map_partitions(
        function, dask.delayed(_light(model), traverse=False), *arguments, meta=meta
    )
