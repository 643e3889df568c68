"""Arrays and frames on the way in, and frames of the caller's kind on the way out."""

import sys
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.utils import check_array

from ._columns import NamedColumns, Results, as_text, to_arrow

# A review's column of decisions is named after its target, with this ending.
DECISION = "_decision"


def is_polars(table: object) -> bool:
    polars = sys.modules.get("polars")
    if polars and isinstance(table, polars.LazyFrame):
        raise TypeError("a LazyFrame has no rows yet; call its collect() first")
    return polars is not None and isinstance(table, polars.DataFrame | polars.Series)


def labels_of(table: Any) -> list[Any] | None:
    """What a frame calls its columns. Anything else has nothing."""
    if isinstance(table, pd.DataFrame):
        return table.columns.tolist()
    if isinstance(table, pa.Table | pa.RecordBatch):
        return table.column_names
    return table.columns if is_polars(table) and hasattr(table, "columns") else None


def are_names(labels: list[Any] | None) -> bool:
    """Whether they are a frame's, and not just its columns' numbers from 0."""
    return labels is not None and labels != list(range(len(labels)))


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{index}" for index in range(count)]


def free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def index_of(table: object) -> pd.Index | None:
    return table.index if isinstance(table, pd.DataFrame | pd.Series) else None


class Rows:
    """How many rows an argument has, and their index in pandas."""

    def __init__(self, rows: int, index: pd.Index | None) -> None:
        self.rows, self.index = rows, index


class Table(Rows):
    """A caller's columns, as they came, under distinct names. Those of an array are x0, x1 and so on."""

    def __init__(self, table: Any, least_rows: int = 1) -> None:
        labels = labels_of(table)
        if labels is None:
            table = as_array(table, least_rows)
        super().__init__(len(table), index_of(table))
        self.source = table
        self.has_names = are_names(labels)
        self.names = (
            list(map(str, labels or [])) if self.has_names else numbered("x", table.shape[1])
        )
        if len(set(self.names)) < len(self.names):
            repeated = next(name for name in self.names if self.names.count(name) > 1)
            raise ValueError(f"two columns are named `{repeated}`; rename one")

    def columns(self) -> list[Any]:
        if isinstance(self.source, pd.DataFrame):
            # The public way makes a Series of each, which takes longer than predicting a row does.
            return list(self.source._iter_column_arrays())
        if isinstance(self.source, np.ndarray):
            return list(self.source.T)
        return self.source.get_columns() if is_polars(self.source) else self.source.columns

    def arrays(self, wanted: Collection[str]) -> NamedColumns:
        """The columns with these names, in the table's order."""
        columns = zip(self.names, self.columns(), strict=True)
        return [(name, to_arrow(name, column)) for name, column in columns if name in wanted]

    def texts(self, position: int, rows: Sequence[int]) -> list[str]:
        """Some cells of one column, to be shown."""
        column = self.columns()[position]
        cells = [column[row] for row in rows]
        cells = [cell.as_py() if isinstance(cell, pa.Scalar) else cell for cell in cells]
        return ["" if pd.isna(cell) is True else as_text(cell) for cell in cells]


def as_array(table: Any, least_rows: int) -> np.ndarray:
    """A table of rows, with its mask if it has one."""
    is_plain = type(table) is np.ndarray and table.ndim == 2 and table.dtype.kind == "f"
    if is_plain and table.size and len(table) >= least_rows:
        return table
    checks = {"ensure_all_finite": False, "ensure_min_samples": least_rows}
    array = check_array(table, dtype=None, input_name="X", **checks)
    return np.ma.array(array, mask=table.mask) if np.ma.is_masked(table) else array


def beside(values: Any, table: Rows, parameter: str, first: str = "X") -> Table:
    """One or more columns that go with the rows of the `first` argument, by position."""
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = pd.Series(values).to_frame(0)
    elif isinstance(values, pa.Array | pa.ChunkedArray):
        values = pa.table([values], names=["x0"])
    elif labels_of(values) is None:
        values = values.to_frame() if is_polars(values) else as_columns(values, parameter)
    other = Table(values)
    if other.rows != table.rows:
        raise ValueError(f"{parameter} has {other.rows} rows, but {first} has {table.rows}")
    if is_reordered(table.index, other.index):
        raise ValueError(
            f"{first} and {parameter} have the same index in different orders, and rows are matched "
            f"by position; align them with {parameter}.loc[{first}.index], or, if their order is "
            f"right, give {parameter}.to_numpy()"
        )
    return other


def as_columns(values: Any, parameter: str) -> pd.DataFrame:
    array = values if np.ma.isMaskedArray(values) else np.asarray(values)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{parameter} must have a value for each row, but its shape is {array.shape}"
        )
    return pd.DataFrame(array if array.ndim == 2 else array[:, None])


def is_reordered(index: pd.Index | None, other: pd.Index | None) -> bool:
    if index is None or other is None or index.equals(other) or index.nlevels != other.nlevels:
        return False
    return bool(index.isin(other).all() and other.isin(index).all())


def only_column(table: Table, parameter: str) -> pa.Array:
    if len(table.names) != 1:
        raise ValueError(f"{parameter} has {len(table.names)} columns, but must have one")
    return to_arrow(parameter, table.columns()[0])


def as_numbers(array: pa.Array, parameter: str) -> NDArray[np.float64]:
    """NaN is a gap."""
    cells = array.to_pylist() if pa.types.is_union(array.type) else array.to_pandas()
    try:
        return pd.Series(cells).astype("Float64").to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise TypeError(f"{parameter} must hold numbers, but its type is {array.type}") from None


def like(table: Any, results: Results) -> Any:
    """The results as polars if the table is, and otherwise as pandas, on the table's index."""
    if is_polars(table):
        polars = sys.modules["polars"]
        # polars has no column for both words and numbers, so decisions are text.
        columns = {
            name: [cell if cell is None else as_text(cell) for cell in cells]
            if getattr(cells, "dtype", None) == np.object_
            else cells
            for name, cells in results
        }
        texts = {name: polars.String for name, cells in columns.items() if isinstance(cells, list)}
        return polars.DataFrame(columns, schema_overrides=texts)
    frame = pd.DataFrame({name: for_pandas(cells) for name, cells in results}, index_of(table))
    # pandas would take a column of words for strings, which refuse a number.
    for name, cells in results:
        if getattr(cells, "dtype", None) == np.object_:
            frame[name] = pd.Series(cells, frame.index, dtype=object)
    return frame


def for_pandas(cells: Any) -> Any:
    if isinstance(cells, pa.Array):
        return pd.arrays.ArrowExtensionArray(cells)
    return pd.array(cells, dtype="string") if isinstance(cells, list) else cells


def joined(table: Any, results: Any) -> Any:
    """The table with the columns of `results`, which has the same rows and is of its kind.

    A new review replaces the columns of an earlier one.
    """
    shared = [name for name in results.columns if name in table.columns]
    if any(name.endswith("_p_wrong") for name in shared):
        table = table.drop(shared) if is_polars(table) else table.drop(columns=shared)
    for name in results.columns:
        if name in table.columns:
            raise ValueError(f"the table already has a column `{name}`; rename or remove it")
    if is_polars(table):
        return table.hstack(results)
    return pd.concat([table, results.set_axis(table.index)], axis=1)
