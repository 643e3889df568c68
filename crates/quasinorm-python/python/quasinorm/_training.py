"""The arguments of `fit`, as one table whose columns have roles."""

from typing import Any

import pandas as pd

from . import _parameters
from ._columns import NamedColumns, to_column, to_labels
from ._frames import beside, free_name, has_names, numbered


class TrainingTable:
    """The inputs' columns, then the labels, then whatever else came as an array."""

    def __init__(self, inputs: pd.DataFrame, given: dict[str, Any]) -> None:
        self.rows = len(inputs)
        names = list(inputs.columns)
        self.roles: dict[str, Any] = {
            role: _parameters.column_names(role, given[role], names)
            for role in ("drop", "categorical", "keep")
        }
        self.roles["targets"] = []
        self.declared = [
            name for name in names if isinstance(inputs[name].dtype, pd.CategoricalDtype)
        ]
        self.columns: NamedColumns = []
        for name in names:
            # A dropped column may hold anything. It stays for its name, and so that positions hold.
            cells = pd.Series(0, index=inputs.index) if name in self.roles["drop"] else inputs[name]
            self.columns.append((name, to_column(name, cells)))

    def add_labels(self, y: Any) -> None:
        labels = beside(y, self.rows, "y")
        if has_names(y):
            names = list(labels.columns)
        elif labels.shape[1] == 1:
            name = getattr(y, "name", None)
            names = [name if isinstance(name, str) and name else "y"]
        else:
            names = numbered("y", labels.shape[1])
        if not names:
            raise ValueError("y has no columns")
        for position, name in enumerate(names):
            name = free_name(name, dict(self.columns))
            self.columns.append((name, to_labels(name, labels.iloc[:, position])))
            self.roles["targets"].append(name)

    def add_role(self, role: str, parameter: str, values: Any) -> None:
        """`values` is None, the name of an input, or a value for each row."""
        if values is None or isinstance(values, str):
            self.roles[role] = values
            return
        frame = beside(values, self.rows, parameter)
        if frame.shape[1] != 1:
            raise ValueError(f"{parameter} has {frame.shape[1]} columns, but must have one")
        cells = frame.iloc[:, 0]
        if role == "weights" and (cells == 0).all():
            raise ValueError("every weight is zero; give some rows a positive sample_weight")
        name = self.roles[role] = free_name(role, dict(self.columns))
        self.columns.append((name, (to_labels if role == "weights" else to_column)(name, cells)))

    def settings(self) -> dict[str, Any]:
        """The roles. A column that pandas or polars declares categorical is read as that."""
        declared = [name for name in self.declared if name != self.roles["time"]]
        return self.roles | {"categorical": self.roles["categorical"] + declared}
