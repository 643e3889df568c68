"""From a table to its suspect rows, in one call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ._frames import is_polars, joined, labels_of
from ._parameters import as_list
from ._regressor import QuasinormRegressor


def split(frame: Any, target: str | Sequence[str]) -> tuple[Any, Any]:
    """The inputs and the labels."""
    labels = labels_of(frame)
    if labels is None:
        raise TypeError("frame must be a pandas, polars or pyarrow frame")
    is_one = target in labels
    targets = [target] if is_one else as_list(target)
    for name in targets:
        if name not in labels:
            raise ValueError(f"no column is named `{name}`; give the target's exact name")
    inputs = [name for name in labels if name not in targets]
    return frame[inputs], frame[target if is_one else targets]


def find_label_errors(
    frame: Any,
    target: str | Sequence[str],
    *,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
    **parameters: Any,
) -> Any:
    """The rows of a frame whose `target` looks wrong, worst first.

    Each has its own columns, and then its review's: the prediction, the probability of being
    wrong, the cause and any exact mend among them. The other arguments are those of
    `QuasinormRegressor` and of its `fit`.
    """
    if isinstance(frame, pa.Table | pa.RecordBatch):
        frame = frame.to_pandas(types_mapper=pd.ArrowDtype)
    model = QuasinormRegressor(**parameters).fit(*split(frame, target), sample_weight, groups, time)
    worst = np.full(len(frame), -np.inf)
    for name in model.target_names_:
        is_flagged, scores = (model.review_[f"{name}_{part}"] for part in ("flagged", "score"))
        # An unreadable label has no score.
        scores = np.nan_to_num(np.asarray(scores), nan=np.inf)
        worst = np.maximum(worst, np.where(is_flagged, scores, -np.inf))
    rows = np.argsort(-worst, kind="stable")[: np.count_nonzero(worst > -np.inf)]
    reviewed = joined(frame, model.review_)
    return reviewed[rows] if is_polars(frame) else reviewed.iloc[rows]
