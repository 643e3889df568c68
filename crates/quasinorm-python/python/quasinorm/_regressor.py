"""The estimator of numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from . import _parameters
from ._estimator import Estimator
from ._frames import as_numbers, beside, only_column
from ._score import robust_r2


class QuasinormRegressor(RegressorMixin, Estimator):
    """Regression that finds the wrong labels, and fits the sound ones.

    The parameters are the flags of the `quasinorm` command. None needs tuning.

    Parameters
    ----------
    effort : {"quick", "normal", "thorough"}
        How long to train.
    random_state : int, RandomState or None
        The seed. The same one gives the same model, here and in the command.
    n_jobs : int or None
        The number of threads, which changes no result. None is every core.
    progress : bool or callable
        Print each stage of a fit to standard error, or call this with its name.
    target_scale : {"auto", "linear", "log"}
        Judge labels by differences or by ratios.
    drop, categorical, keep : names or positions of columns
        Leave them out; read their numbers as categories; use them though they look like ids,
        or like a review's.
    missing, valid : list
        Values that stand for no reading; and numbers that are real, and never placeholders.
    decimal : {"point", "comma"} or None
        The decimal mark of numbers that come as text.
    date_order : {"dmy", "mdy"} or None
        The order of dates that come as text, such as 01/02/2024.
    solver : {"auto", "gn", "adam", "prox", "fw", "trees"}
        What trains the model.
    hidden : widths or None
        The hidden layers. 0 is a linear model.
    activation : {"tanh", "softplus", "logistic", "relu"} or None
        Their activation.
    p, loss_scale, ridge, radius, restarts : number or None
        Override what the method would choose.

    Attributes
    ----------
    review_ : DataFrame
        Each training row's held-out prediction, interval, score, probability of being wrong,
        flag, cause, suggestion and decision, on the index of `X`.
    rows_to_check_ : list of int, or such a list for each column of `y`
        The positions of the few rows on which decisions would settle the most.
    expected_error_ : float, or an array with one for each column of `y`
        The mean absolute error to expect on new sound rows.
    all_rows_error_ : likewise
        The held-out error over all rows. If the flagged rows are real, expect this one.
    errors_ : list of dict, or such a list for each column of `y`
        The `expected_error` `for` each kind of row that the table allows: "new rows", "new groups"
        or "later rows", with the `column` that tells which a row is.
    feature_importances_ : array
        For each column of `X`, its share of the rise in held-out error under shuffling.
    summary_ : str
        What was found, how far to trust it, and how it was fitted.
    notes_ : list of str
        Every note, the routine ones too.
    target_names_ : list of str
        The names with which the review's columns start.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    _takes_classes = False

    def predict_interval(
        self, X: Any, coverage: float = 0.9
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lower and the upper bounds that hold this share of sound labels."""
        columns = self._predict(X, coverage=_parameters.number("coverage", coverage))
        # Each target has its prediction, and then its bounds.
        return self._shaped(columns[1::3]), self._shaped(columns[2::3])

    def predict_mean(self, X: Any) -> NDArray[np.float64]:
        """The mean of each row's sound labels. Means add up to a total; `predict` gives medians."""
        return self._shaped(self._predict(X, mean=True)[1::2])

    def predict_quantile(self, X: Any, quantile: float) -> NDArray[np.float64]:
        """The value that this share of each row's sound labels stay below, such as 0.95."""
        share = _parameters.number("quantile", quantile)
        return self._shaped(self._predict(X, quantiles=[share])[1::2])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """A robust R²: 1 less the square of the median error over a constant's, averaged over the targets.

        Wrong labels cannot sway it while they are a minority. Rows without a label are skipped.
        """
        inputs = self._inputs(X)
        weights = np.ones(inputs.rows)
        if sample_weight is not None:
            given = only_column(beside(sample_weight, inputs, "sample_weight"), "sample_weight")
            weights = as_numbers(given, "sample_weight")
        labels = self._model.labels(self._labels(y, inputs), self._reading())
        pairs = zip(labels, self._predict(X), strict=True)
        return float(np.mean([robust_r2(own, cells, weights) for (_, own), (_, cells) in pairs]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
