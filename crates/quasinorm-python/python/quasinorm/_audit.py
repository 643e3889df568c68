"""The wrong cells of a whole table."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from . import _core, _parameters
from ._errors import as_frame
from ._estimator import Columns, warn
from ._frames import Table, is_polars, joined, labels_of, like
from ._report import Report
from ._training import TrainingTable


class Audit:
    """What `audit` has found. Printed, it gives its summary."""

    def __init__(self, found: _core.Audit, frame: Any, recipe: str) -> None:
        """Use `quasinorm.audit`."""
        self._found, self._frame, self._recipe = found, frame, recipe
        self.summary: dict[str, Any] = json.loads(found.json())

    @cached_property
    def cells(self) -> Any:
        """The suspect cells, worst first. `row` is a position, and pandas gets that row's index."""
        (_, lines), *others = self._found.cells()
        rows = np.asarray(lines, dtype=np.int64)
        source = self._frame if is_polars(self._frame) else self._frame.iloc[rows, :0]
        return like(source, [("row", rows), *others])

    @cached_property
    def review(self) -> Any:
        """The frame, with figures for each suspect cell and a column for the decisions on each."""
        return joined(self._frame, like(self._frame, self._found.review()))

    def report(self, path: str | PathLike[str] | None = None) -> Report:
        """The page, which a notebook shows. It is also written to `path`, if given."""
        report = Report(self._found.html(self._recipe))
        if path is not None:
            report.save(path)
        return report

    def __repr__(self) -> str:
        return self._found.text()


def audit(
    frame: Any,
    *,
    only: Columns = None,
    drop: Columns = None,
    categorical: Columns = None,
    keep: Columns = None,
    missing: Sequence[str | float] | None = None,
    valid: Sequence[float] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
    progress: bool | Callable[[str], object] = False,
) -> Audit:
    """Find the wrong cells in every column of a pandas, polars or pyarrow frame.

    `only` narrows the columns that are checked, and the others still help. If the frame is an
    audit's review, its decisions are honoured. The other arguments are those of
    `QuasinormRegressor`.
    """
    if labels_of(frame) is None:
        raise TypeError("frame must be a pandas, polars or pyarrow frame")
    frame = as_frame(frame)
    given: dict[str, Any] = {"only": only, "drop": drop, "categorical": categorical, "keep": keep}
    given |= {"missing": missing, "valid": valid, "decimal": decimal, "date_order": date_order}
    inputs = Table(frame)
    table = TrainingTable(inputs, given)
    settings = table.settings() | {
        "only": _parameters.column_names("only", only, inputs.names),
        "valid": _parameters.valid(valid),
        "seed": _parameters.seed(random_state),
    }
    reading, threads = _parameters.reading(given), _parameters.threads(n_jobs)
    found = _core.Audit(table.columns, reading, settings, threads, _parameters.progress(progress))
    warn(found.warnings(), depth=2)
    arguments = "".join(f", {name}={value!r}" for name, value in given.items() if value is not None)
    return Audit(found, frame, f"quasinorm.audit(frame{arguments})")
