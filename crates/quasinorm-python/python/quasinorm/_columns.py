"""Columns of pandas, as the three types that the libraries know."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Beyond this, floats no longer tell whole numbers apart.
GREATEST_EXACT_INTEGER = 2**53
GAP_CODE = np.iinfo(np.uint32).max
DAY = np.timedelta64(1, "D")


class Numbers(NamedTuple):
    """NaN is a gap."""

    numbers: NDArray[np.float64]


class Timestamps(NamedTuple):
    """Days since 1970 in UTC. NaN is a gap."""

    days: NDArray[np.float64]


class Categories(NamedTuple):
    """Text, which the reader may yet find to be numbers or dates."""

    names: list[str]
    codes: NDArray[np.uint32]


Column = Numbers | Timestamps | Categories
NamedColumns = list[tuple[str, Column]]
Results = list[tuple[str, Any]]


def as_text(value: object) -> str:
    """A cell as a file would have it. 3.0 is 3, since a gap turns integers into floats."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def to_column(name: str, series: pd.Series) -> Column:
    series = series.infer_objects()
    kind = series.dtype.kind
    if kind == "c":
        raise TypeError(f"column `{name}` holds complex numbers; split it into two columns")
    if kind == "f" or (kind in "iu" and not (series.abs() > GREATEST_EXACT_INTEGER).any()):
        return Numbers(series.to_numpy(np.float64, na_value=np.nan))
    if kind == "M":
        instants = pd.to_datetime(series, utc=True).dt.tz_localize(None)
        return Timestamps((instants.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / DAY)
    if kind == "m":
        return Numbers((series / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan))
    return to_categories(name, series)


def to_categories(name: str, series: pd.Series) -> Categories:
    try:
        codes, values = pd.factorize(series)
    except (TypeError, NotImplementedError):
        odd = next((cell for cell in series if not isinstance(cell, Hashable)), series.iloc[0])
        raise TypeError(
            f"column `{name}` holds a {type(odd).__name__}, but a cell of this argument must be "
            "a string, a number or a date; convert the column, or drop it"
        ) from None
    # Different values, such as 1 and "1", may have one text.
    merged, names = pd.factorize(np.array([as_text(value) for value in values], dtype=object))
    # pandas gives a gap the code -1, which picks the last entry.
    return Categories(list(names), np.append(merged, GAP_CODE).astype(np.uint32)[codes])


def to_labels(name: str, series: pd.Series) -> Column:
    """As `to_column`, but truths are the numbers 0 and 1."""
    return to_column(name, series.astype("Float64") if series.dtype.kind == "b" else series)
