"""From a review with decisions to the clean table."""

import sys
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from . import _core, _parameters
from ._columns import to_arrow
from ._errors import as_frame
from ._frames import DECISION, Table, is_polars, labels_of

# A row's position, its new value or None, and that value as the column writes its text.
Change = tuple[int, float | str | None, str]


def apply(review: Any, *, accept_all: bool = False, decimal: str | None = None) -> Any:
    """A copy of the frame without its review's columns, with corrections in place and wrong cells blank.

    With `accept_all`, each suggestion that has no decision is taken too.
    """
    review = as_frame(review)
    added, by_column = read(review, accept_all, decimal)
    labels = list(review.columns)
    if is_polars(review):
        edited = [edited_polars(review[:, column], own) for column, own in by_column.items()]
        return review.with_columns(edited).drop([labels[column] for column in added])
    clean = review.copy()
    for column, own in by_column.items():
        clean.isetitem(column, edited_pandas(review.iloc[:, column], own))
    return clean.drop(columns=[labels[column] for column in added])


def changes(review: Any, *, accept_all: bool = False, decimal: str | None = None) -> pd.DataFrame:
    """Each cell that `apply` would change: its `row` by position, its `column`, `old` and `new`."""
    review = as_frame(review)
    _, by_column = read(review, accept_all, decimal)
    columns, labels = Table(review).columns(), list(review.columns)
    cells = [
        (row, labels[column], columns[column][row], new)
        for column, own in by_column.items()
        for row, new, _ in own
    ]
    log = pd.DataFrame(cells, columns=["row", "column", "old", "new"])
    return log.sort_values("row", kind="stable", ignore_index=True)


def read(
    review: Any, accept_all: bool, decimal: str | None
) -> tuple[list[int], dict[int, list[Change]]]:
    """The positions of the review's own columns, and the changes to each other column."""
    if labels_of(review) is None:
        raise TypeError("review must be a pandas, polars or pyarrow frame")
    table = Table(review)
    decided = [name.removesuffix(DECISION) for name in table.names if name.endswith(DECISION)]
    needed = {name + ending for name in decided for ending in ("", DECISION, "_suggested")}
    # The other columns may hold anything.
    columns = [
        (name, to_arrow(name, column) if name in needed else pa.nulls(table.rows))
        for name, column in zip(table.names, table.columns(), strict=True)
    ]
    reading = _parameters.reading({"missing": None, "decimal": decimal, "date_order": None})
    added, edits = _core.read_edits(columns, reading, bool(accept_all))
    by_column: dict[int, list[Change]] = defaultdict(list)
    for row, column, new, text in edits:
        by_column[column].append((row, new, text))
    return added, by_column


def new_cells(own: list[Change], old: list[Any]) -> list[Any]:
    """Each new value, of the kind of the cell that it replaces."""

    def like(new: float | str | None, text: str, old: Any) -> Any:
        if new is None or isinstance(old, str):
            return None if new is None else text
        if isinstance(old, bool | np.bool_):
            return text.lower() == "true"
        if isinstance(old, int | np.integer) and float(new).is_integer():
            return int(float(new))
        return float(new) if isinstance(old, float | int | np.number) else new

    return [like(new, text, cell) for (_, new, text), cell in zip(own, old, strict=True)]


def edited_pandas(column: pd.Series, own: list[Change]) -> pd.Series:
    """It keeps its type if that holds the new cells, and otherwise gets the nearest that does."""
    rows = [row for row, _, _ in own]
    cells = column.to_numpy(dtype=object, copy=True)
    cells[rows] = new = new_cells(own, list(cells[rows]))
    objects = pd.Series(cells, column.index, dtype=object)
    if column.dtype.kind in "iub":
        has_fraction = any(isinstance(cell, float) for cell in new)
        if has_fraction or None in new and isinstance(column.dtype, np.dtype):
            return objects.convert_dtypes()
    try:
        return objects.astype(column.dtype)
    except (TypeError, ValueError, OverflowError):
        return objects.convert_dtypes()


def edited_polars(column: Any, own: list[Change]) -> Any:
    polars = sys.modules["polars"]
    rows, cells = [row for row, _, _ in own], column.to_list()
    for row, new in zip(rows, new_cells(own, [cells[row] for row in rows]), strict=True):
        cells[row] = new
    is_widened = column.dtype.is_integer() and any(isinstance(cell, float) for cell in cells)
    edited = polars.Series(column.name, cells, strict=False)
    return edited.cast(polars.Float64 if is_widened else column.dtype)
