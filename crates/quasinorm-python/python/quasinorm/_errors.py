"""From a table to its review, or to its suspect rows, in one call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ._estimator import Estimator
from ._frames import DECISION, is_polars, joined, labels_of
from ._parameters import as_list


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


def as_frame(frame: Any) -> Any:
    """pyarrow has no way to edit a table, so its tables become pandas."""
    is_arrow = isinstance(frame, pa.Table | pa.RecordBatch)
    return frame.to_pandas(types_mapper=pd.ArrowDtype) if is_arrow else frame


def review(
    frame: Any,
    target: str | Sequence[str],
    *,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
    **parameters: Any,
) -> Any:
    """The frame with its review: each row's prediction, flag, cause, suggestion and decision.

    A target of text, of a categorical type, or named in `categorical`, is taken as classes. If the
    frame is itself a review, its decisions are honoured, learnt from and kept. The other
    arguments are those of `QuasinormRegressor` and of its `fit`.
    """
    frame = as_frame(frame)
    model = Estimator(**parameters).fit(*split(frame, target), sample_weight, groups, time)
    return joined(frame, model.review_)


def find_label_errors(
    frame: Any,
    target: str | Sequence[str],
    *,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
    **parameters: Any,
) -> Any:
    """The rows of the frame's `review` whose `target` looks wrong, worst first."""
    roles = {"sample_weight": sample_weight, "groups": groups, "time": time}
    reviewed = review(frame, target, **roles, **parameters)
    worst = np.full(len(reviewed), -np.inf)
    # A review ends with one column of decisions for each target.
    count = 1 if target in (labels_of(frame) or []) else len(as_list(target))
    for last in list(reviewed.columns)[-count:]:
        name = last.removesuffix(DECISION)
        is_flagged, scores = (reviewed[f"{name}_{part}"] for part in ("flagged", "score"))
        # An unreadable label has no score.
        scores = np.nan_to_num(np.asarray(scores), nan=np.inf)
        worst = np.maximum(worst, np.where(is_flagged, scores, -np.inf))
    rows = np.argsort(-worst, kind="stable")[: np.count_nonzero(worst > -np.inf)]
    return reviewed[rows] if is_polars(reviewed) else reviewed.iloc[rows]
