"""Fitting a table, and using the model."""

import warnings
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from typing_extensions import Self

from . import _core, _parameters
from ._columns import NamedColumns, Results, to_arrow
from ._frames import DECISION, Table, beside, labels_of, like, numbered
from ._report import Report
from ._training import TrainingTable

LEAST_ROWS = 5

Columns = str | int | Sequence[str | int] | None
Fitted = TypeVar("Fitted", bound="Estimator")


class QuasinormWarning(UserWarning):
    """Something about the data that its owner should know."""


def warn(notes: list[str], depth: int) -> None:
    for note in notes:
        warnings.warn(note, QuasinormWarning, stacklevel=depth + 1)


class Estimator(BaseEstimator):
    """What the regressor and the classifier share. By itself, it takes targets of either kind."""

    _takes_classes = True

    def __init__(
        self,
        *,
        effort: str = "normal",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        progress: bool | Callable[[str], object] = False,
        target_scale: str = "auto",
        drop: Columns = None,
        categorical: Columns = None,
        keep: Columns = None,
        missing: Sequence[str | float] | None = None,
        valid: Sequence[float] | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        solver: str = "auto",
        hidden: int | Sequence[int] | None = None,
        activation: str | None = None,
        p: float | None = None,
        loss_scale: float | None = None,
        ridge: float | None = None,
        radius: float | None = None,
        restarts: int | None = None,
    ) -> None:
        self.effort = effort
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress
        self.target_scale = target_scale
        self.drop = drop
        self.categorical = categorical
        self.keep = keep
        self.missing = missing
        self.valid = valid
        self.decimal = decimal
        self.date_order = date_order
        self.solver = solver
        self.hidden = hidden
        self.activation = activation
        self.p = p
        self.loss_scale = loss_scale
        self.ridge = ridge
        self.radius = radius
        self.restarts = restarts

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Fit `y`, of one column or several, to an array or a pandas, polars or pyarrow frame.

        Each target is trained on the rows that have its label, and `review_` predicts the rest.
        `sample_weight`, `groups` and `time` are each a value for every row, or the name of a
        column of `X`. With `groups`, `expected_error_` is for new groups; with `time`, for later
        rows. Only a named time is also an input, and only such a time goes with `groups`.
        """
        warn(self._fit(X, y, sample_weight, groups, time), depth=2)
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any, time: Any) -> list[str]:
        """Fits, and returns the warnings."""
        if y is None:
            raise ValueError("a fit requires y to be passed, but the target y is None")
        given = Estimator().get_params() | self.get_params(deep=False)
        settings, threads = _parameters.training(given), _parameters.threads(self.n_jobs)
        inputs = Table(X, LEAST_ROWS)
        table = TrainingTable(inputs, given)
        self._add_labels(table, y)
        table.add_role("weights", "sample_weight", sample_weight)
        table.add_role("group", "groups", groups)
        table.add_role("time", "time", time)
        settings |= table.settings() | {"is_time_an_input": isinstance(time, str)}
        settings["takes_classes"] = self._takes_classes
        reading, progress = _parameters.reading(given), _parameters.progress(self.progress)
        fit, review = _core.Fit.run(table.columns, reading, settings, threads, progress)

        is_flat = self._is_one_target(y)
        is_named = any(isinstance(label, str) for label in labels_of(X) or [])
        self._adopt(fit.model, inputs.names, is_named, is_flat)
        self._report = Report.of_fit(fit, inputs, repr(self), threads)
        self.review_ = self._framed(X, review)
        self.rows_to_check_ = fit.rows_to_check[0] if is_flat else fit.rows_to_check
        self.expected_error_ = fit.expected_errors[0] if is_flat else np.array(fit.expected_errors)
        self.all_rows_error_ = fit.all_rows_errors[0] if is_flat else np.array(fit.all_rows_errors)
        keys = ("for", "column", "expected_error")
        errors = [[dict(zip(keys, entry, strict=True)) for entry in own] for own in fit.errors]
        self.errors_ = errors[0] if is_flat else errors
        rises = np.array(fit.importances)[:, : len(inputs.names)].clip(min=0)
        self.feature_importances_ = shares(shares(rises).sum(axis=0))
        self.summary_ = fit.summary
        self.notes_ = fit.notes
        return fit.warnings

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row. A frame's columns are found by name, and an array's by position."""
        return self._shaped(self._predict(X))

    def review(self, X: Any, y: Any, coverage: float = 0.9) -> Any:
        """Review new rows, in the columns of `review_`."""
        return self._review(X, y, coverage, shares=[])

    def _review(self, X: Any, y: Any, coverage: float, shares: list[int]) -> Any:
        inputs = self._inputs(X)
        columns = self._columns(inputs) + self._labels(y, inputs)
        endings = (DECISION, "_suggested", "_p_wrong")
        earlier = {name + ending for name in self.target_names_ for ending in endings}
        columns += inputs.arrays(earlier - dict(columns).keys())
        coverage = _parameters.number("coverage", coverage)
        reading, threads = self._reading(), self._threads()
        results, notes = self._model.review(columns, reading, coverage, shares, threads)
        warn(notes, depth=3)
        return self._framed(X, results)

    def report(self, path: str | PathLike[str] | None = None) -> Report:
        """The page about the fit, which a notebook shows. It is also written to `path`, if given."""
        check_is_fitted(self)
        if not hasattr(self, "_report"):
            raise ValueError("a model file holds no report; fit again, or pickle the estimator")
        if path is not None:
            self._report.save(path)
        return self._report

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `quasinorm.load` and the command both read."""
        check_is_fitted(self)
        Path(path).write_bytes(self._model.to_text().encode())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _add_labels(self, table: TrainingTable, y: Any) -> None:
        table.add_labels(y, may_be_classes=self._takes_classes)

    def _is_one_target(self, y: Any) -> bool:
        """Whether results have no axis for the targets."""
        return len(y.shape if hasattr(y, "shape") else np.asarray(y).shape) == 1

    def _framed(self, X: Any, review: Results) -> Any:
        return like(X, review)

    def _adopt(self, model: _core.Model, names: list[str], is_named: bool, is_flat: bool) -> None:
        """Takes a model, whose table had these columns."""
        self._model, self._names, self._is_flat = model, names, is_flat
        self.target_names_ = model.targets
        self.n_features_in_ = len(names)
        if is_named:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _inputs(self, X: Any) -> Table:
        """The table, under the names that the model knows."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        inputs = Table(X)
        if inputs.has_names and (
            hasattr(self, "feature_names_in_")
            or set(self._names) <= set(inputs.names)
            or self._names != numbered("x", len(self._names))
        ):
            return inputs
        if len(inputs.names) != len(self._names):
            raise ValueError(
                f"X has {len(inputs.names)} features, but {type(self).__name__} is expecting "
                f"{len(self._names)} features as input"
            )
        # Columns that are numbered from 0 keep their numbers in any order.
        numbers = [f"x{name}" for name in inputs.names]
        inputs.names = numbers if set(numbers) == set(self._names) else self._names
        return inputs

    def _columns(self, inputs: Table) -> NamedColumns:
        """Just the model's inputs, if they are plain to see. The reader also finds loose matches."""
        names = set(self._model.inputs)
        if not names <= set(inputs.names):
            names = set(inputs.names) - set(self.target_names_)
        # A model without inputs still needs the number of rows.
        return inputs.arrays(names) or [("", pa.nulls(inputs.rows))]

    def _labels(self, y: Any, inputs: Table) -> NamedColumns:
        labels, targets = beside(y, inputs, "y"), self.target_names_
        if labels.has_names and set(targets) <= set(labels.names):
            return labels.arrays(targets)
        if len(labels.names) != len(targets):
            raise ValueError(f"y has {len(labels.names)} columns, but the model predicts {targets}")
        columns = zip(targets, labels.columns(), strict=True)
        return [(name, to_arrow(name, column)) for name, column in columns]

    def _predict(
        self,
        X: Any,
        coverage: float | None = None,
        mean: bool = False,
        quantiles: Sequence[float] = (),
        probabilities: bool = False,
    ) -> Results:
        columns = self._columns(self._inputs(X))
        wanted = (coverage, mean, list(quantiles), probabilities)
        results, notes = self._model.predict(columns, self._reading(), wanted, self._threads())
        warn(notes, depth=3)
        return results

    def _shaped(self, columns: Results) -> NDArray[Any]:
        arrays = [
            np.array(cells, object) if isinstance(cells, list) else cells for _, cells in columns
        ]
        return arrays[0] if self._is_flat else np.column_stack(arrays)

    def _reading(self) -> dict[str, Any]:
        return _parameters.reading(dict(vars(self)))

    def _threads(self) -> int:
        return _parameters.threads(self.n_jobs)


def shares(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row over its sum. A row of zeros stays so."""
    sums = values.sum(axis=-1, keepdims=True)
    return values / np.where(sums > 0, sums, 1)
