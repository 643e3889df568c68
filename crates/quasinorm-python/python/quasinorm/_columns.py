"""One column of numpy, pandas, polars or pyarrow, as an Arrow array."""

import sys
from collections.abc import Hashable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

# Beyond this, floats no longer tell whole numbers apart.
GREATEST_EXACT_INTEGER = 2**53

NamedColumns = list[tuple[str, pa.Array]]
Results = list[tuple[str, Any]]


def as_text(value: object) -> str:
    """A cell as a file would have it. 3.0 is 3, since a gap turns integers into floats."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def is_categorical(column: Any) -> bool:
    """Whether its type says that it holds categories."""
    if isinstance(column, (pa.Array, pa.ChunkedArray)):
        return bool(pa.types.is_dictionary(column.type))
    if isinstance(column, (np.ndarray, ExtensionArray)):
        return isinstance(column.dtype, pd.CategoricalDtype)
    polars = sys.modules["polars"]
    return column.dtype in (polars.Categorical, polars.Enum)


def to_arrow(name: str, column: Any) -> pa.Array:
    if isinstance(column, np.ndarray):
        return from_numpy(name, column)
    if isinstance(column, ExtensionArray):
        array = from_pandas(name, column)
    elif isinstance(column, (pa.Array, pa.ChunkedArray)):
        array = column
    else:
        array = from_polars(name, column)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def from_polars(name: str, column: Any) -> pa.Array:
    polars = sys.modules["polars"]
    if column.dtype == polars.Object:
        return from_objects(name, pd.Series(column.to_list(), dtype=object))
    # Arrow has no integers this wide.
    is_wide = str(column.dtype) in ("Int128", "UInt128")
    return (column.cast(polars.String) if is_wide else column).to_arrow()


def from_numpy(name: str, column: np.ndarray) -> pa.Array:
    dtype = column.dtype
    if dtype.kind in "fiub":
        is_usual = dtype.isnative and dtype.itemsize <= 8
        return pa.array(column if is_usual else column.astype(np.float64))
    if dtype.kind == "c":
        raise TypeError(f"column `{name}` holds complex numbers; split it into two columns")
    cells = pd.Series(np.asarray(column), dtype=None if dtype.kind in "mM" else object)
    if np.ma.is_masked(column):
        cells = cells.mask(np.ma.getmaskarray(column))
    return pa.array(cells) if dtype.kind in "mM" else from_objects(name, cells)


def from_pandas(name: str, column: ExtensionArray) -> pa.Array:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = to_arrow(name, dtype.categories.array)
        return levels.take(pa.array(column.codes, mask=column.codes < 0))
    if isinstance(dtype, pd.PeriodDtype):
        return from_pandas(name, column.to_timestamp())
    if hasattr(column, "__arrow_array__") and not isinstance(dtype, pd.IntervalDtype):
        return pa.array(column)
    return (
        pa.array(pd.Series(column)) if dtype.kind in "mM" else from_numpy(name, np.asarray(column))
    )


def from_objects(name: str, column: pd.Series) -> pa.Array:
    """Each cell keeps its own type: a number stays one, and anything else is read from its text."""
    if pd.api.types.infer_dtype(column) in ("string", "bytes", "floating", "boolean"):
        return pa.array(column, from_pandas=True)
    try:
        codes, values = pd.factorize(column.to_numpy())
    except TypeError:
        odd = next((cell for cell in column if not isinstance(cell, Hashable)), column.iloc[0])
        raise TypeError(
            f"column `{name}` holds a {type(odd).__name__}, but a cell of this argument must be "
            "a string, a number or a date; convert the column, or drop it"
        ) from None
    # pandas gives a gap the code -1, which picks the last entry.
    numbers = np.array([*map(as_number, values), np.nan])
    texts = [as_text(value) for value in values]
    is_text = np.append(np.isnan(numbers[:-1]), False)
    return pa.UnionArray.from_sparse(
        pa.array(is_text[codes].astype(np.int8)),
        [
            pa.array(numbers[codes]),
            pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0)),
        ],
    )


def as_number(value: object) -> float:
    """NaN, unless it is a number that a float can stand for."""
    is_too_long = isinstance(value, Integral) and abs(int(value)) > GREATEST_EXACT_INTEGER
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool | np.timedelta64)
    return float(value) if is_number and not is_too_long else np.nan  # type: ignore[arg-type]
