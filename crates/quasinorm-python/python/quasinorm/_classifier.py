"""The estimator of classes."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.multiclass import check_classification_targets

from ._columns import NamedColumns, Results, as_text
from ._estimator import Columns, Estimator
from ._frames import Table, as_numbers, beside, labels_of, like, only_column
from ._training import TrainingTable, label_names


class QuasinormClassifier(ClassifierMixin, Estimator):
    """Classification that finds the wrong labels, and fits the sound ones.

    `y` is one column of classes: text, whole numbers or truths. A gap is a row without a label.
    The parameters and the attributes are those of `QuasinormRegressor`, with these differences.

    Parameters
    ----------
    solver : {"auto", "adam", "trees"}
        What trains the model.

    Attributes
    ----------
    classes_ : array
        The classes, sorted, in the order of `predict_proba`'s columns.
    expected_accuracy_ : float
        The share of new sound rows that will get their class. `expected_error_` is the rest.
    review_ : DataFrame
        Each training row's held-out prediction, score, probability of being wrong, flag, cause,
        suggestion and decision, on the index of `X`.
    """

    def __init__(
        self,
        *,
        effort: str = "normal",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        progress: bool | Callable[[str], object] = False,
        drop: Columns = None,
        categorical: Columns = None,
        keep: Columns = None,
        missing: Sequence[str | float] | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        solver: str = "auto",
        hidden: int | Sequence[int] | None = None,
        activation: str | None = None,
        ridge: float | None = None,
    ) -> None:
        self.__dict__.update((name, own) for name, own in locals().items() if name != "self")

    @property
    def expected_accuracy_(self) -> float:
        return 1 - float(self.expected_error_)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`, as the row's true class. A misspelling has none."""
        _, *columns = self._predict(X, probabilities=True)
        probabilities = np.zeros((len(columns[0][1]), len(self.classes_)))
        positions = self._positions()
        for name, (_, cells) in zip(self._model.classes[0], columns, strict=True):
            probabilities[:, positions[name]] = cells
        return probabilities

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that get their label. Rows without a label are skipped."""
        inputs, weights = self._inputs(X), None
        texts = as_texts(cells_of(y, inputs))
        known = pd.notna(texts)
        if sample_weight is not None:
            given = only_column(beside(sample_weight, inputs, "sample_weight"), "sample_weight")
            weights = as_numbers(given, "sample_weight")[known]
        is_right = as_texts(pd.Series(self.predict(X))) == texts
        return float(np.average(is_right[known], weights=weights))

    def _add_labels(self, table: TrainingTable, y: Any) -> None:
        cells = cells_of(y, table.inputs)
        if labels_of(y) is None and len(getattr(y, "shape", ())) == 2:
            message = "A column-vector y was passed when a 1d array was expected; use y.ravel()"
            warnings.warn(message, DataConversionWarning, stacklevel=3)
        known = np.asarray(cells.dropna().infer_objects())
        if known.dtype == object and not all(isinstance(cell, str) for cell in known):
            known = as_texts(cells.dropna())
        if known.dtype.kind == "f":
            check_classification_targets(known)
        self.classes_ = np.unique(known)
        texts = pa.array(as_texts(cells), pa.string())
        table.add_target(label_names(y, table.inputs)[0], texts, is_classes=True)

    def _is_one_target(self, y: Any) -> bool:
        return True

    def _labels(self, y: Any, inputs: Table) -> NamedColumns:
        return [(self.target_names_[0], pa.array(as_texts(cells_of(y, inputs)), pa.string()))]

    def _positions(self) -> dict[str, int]:
        """Each class's position, by the name that the model has for it."""
        names = [as_text(own) for own in self.classes_]
        # The reader takes padding and quotes off a name.
        bare = {name.strip().strip('"'): position for position, name in enumerate(names)}
        return bare | {name: position for position, name in enumerate(names)}

    def _framed(self, X: Any, review: Results) -> Any:
        """Predictions and suggestions have the type that the classes came in."""
        if self.classes_.dtype.kind not in "biuf":
            return like(X, review)
        classes, positions = pa.array(self.classes_), self._positions()
        own = [self.target_names_[0] + ending for ending in ("_predicted", "_suggested")]

        def typed(names: list[str]) -> pa.Array:
            return classes.take(pa.array([positions.get(name) for name in names], pa.int64()))

        return like(X, [(name, typed(cells) if name in own else cells) for name, cells in review])


def cells_of(y: Any, inputs: Table) -> pd.Series:
    """The one column of `y`."""
    labels = beside(y, inputs, "y")
    if len(labels.names) != 1:
        raise ValueError(f"y has {len(labels.names)} columns, but a classifier takes one")
    column = labels.columns()[0]
    is_pandas = isinstance(column, np.ndarray | pd.api.extensions.ExtensionArray)
    listed = column.to_pylist if isinstance(column, pa.Array | pa.ChunkedArray) else None
    return pd.Series(column if is_pandas else (listed or column.to_list)()).astype(object)


def as_texts(cells: pd.Series) -> NDArray[np.object_]:
    """Each class's name, or None for a gap."""
    codes, values = pd.factorize(cells)
    return np.array([*map(as_text, values), None], object)[codes]
