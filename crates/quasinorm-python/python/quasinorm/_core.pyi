from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import NamedColumns, Results

class Model:
    MAX_MEMBERS: int
    sharing: tuple[list[str], int] | None
    inputs: list[str]
    targets: list[str]
    classes: list[list[str]]
    def __init__(self, text: str) -> None: ...
    @staticmethod
    def committee(members: list[Model], columns: list[str], shares: int) -> Model: ...
    def to_text(self) -> str: ...
    def predict(
        self,
        columns: NamedColumns,
        reading: dict[str, Any],
        wanted: tuple[float | None, bool, list[float], bool],
        threads: int,
    ) -> tuple[Results, list[str]]: ...
    def labels(self, columns: NamedColumns, reading: dict[str, Any]) -> Results: ...
    def review(
        self,
        columns: NamedColumns,
        reading: dict[str, Any],
        coverage: float,
        shares: list[int],
        threads: int,
    ) -> tuple[Results, list[str]]: ...

class Fit:
    model: Model
    summary: str
    warnings: list[str]
    notes: list[str]
    expected_errors: list[float]
    all_rows_errors: list[float]
    errors: list[list[tuple[str, str | None, float]]]
    rows_to_check: list[list[int]]
    importances: list[list[float]]
    suspects: list[int]
    id_columns: list[int]
    @staticmethod
    def run(
        columns: NamedColumns,
        reading: dict[str, Any],
        settings: dict[str, Any],
        threads: int,
        progress: Callable[[str], object] | None,
    ) -> tuple[Fit, Results]: ...
    def html(self, recipe: str, id_names: list[str], ids: list[list[str]], threads: int) -> str: ...

class Audit:
    def __init__(
        self,
        columns: NamedColumns,
        reading: dict[str, Any],
        settings: dict[str, Any],
        threads: int,
        progress: Callable[[str], object] | None,
    ) -> None: ...
    def cells(self) -> Results: ...
    def review(self) -> Results: ...
    def text(self) -> str: ...
    def json(self) -> str: ...
    def warnings(self) -> list[str]: ...
    def html(self, recipe: str) -> str: ...

def review_predictions(
    columns: NamedColumns,
    name: str,
    labels: NDArray[np.float64],
    predictions: NDArray[np.float64],
    coverage: float,
    threads: int,
) -> Results: ...
def read_edits(
    columns: NamedColumns, reading: dict[str, Any], accepts_all: bool
) -> tuple[list[int], list[tuple[int, int, float | str | None, str]]]: ...
