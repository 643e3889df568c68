"""The arguments of `fit`, as one table whose columns have roles."""

from typing import Any

import pyarrow as pa

from . import _parameters
from ._columns import NamedColumns, is_categorical, to_arrow
from ._frames import Table, are_names, beside, free_name, labels_of, numbered, only_column


class TrainingTable:
    """The inputs' columns, then the labels, then whatever else came as an array."""

    def __init__(self, inputs: Table, given: dict[str, Any]) -> None:
        self.inputs = inputs
        self.roles: dict[str, Any] = {
            role: _parameters.column_names(role, given[role], inputs.names)
            for role in ("drop", "categorical", "keep")
        }
        self.roles["targets"] = []
        columns = list(zip(inputs.names, inputs.columns(), strict=True))
        self.declared = [name for name, column in columns if is_categorical(column)]
        # A dropped column may hold anything. It stays for its name, and so that positions hold.
        self.columns: NamedColumns = [
            (name, pa.nulls(inputs.rows) if name in self.roles["drop"] else to_arrow(name, column))
            for name, column in columns
        ]

    def add_labels(self, y: Any, may_be_classes: bool) -> None:
        columns = beside(y, self.inputs, "y").columns()
        for name, column in zip(label_names(y, self.inputs), columns, strict=True):
            labels = to_arrow(name, column)
            if pa.types.is_boolean(labels.type) and not may_be_classes:
                labels = labels.cast(pa.float64())
            self.add_target(name, labels, may_be_classes and is_categorical(column))

    def add_target(self, name: str, labels: pa.Array, is_classes: bool) -> None:
        name = free_name(name, dict(self.columns))
        self.columns.append((name, labels))
        self.roles["targets"].append(name)
        self.declared += [name] if is_classes else []

    def add_role(self, role: str, parameter: str, values: Any) -> None:
        """`values` is None, the name of an input, or a value for each row."""
        if values is None or isinstance(values, str):
            self.roles[role] = values
            return
        cells = only_column(beside(values, self.inputs, parameter), parameter)
        if role == "weights" and all(cell.as_py() == 0 for cell in cells):
            raise ValueError("every weight is zero; give some rows a positive sample_weight")
        name = self.roles[role] = free_name(role, dict(self.columns))
        self.columns.append((name, cells))

    def settings(self) -> dict[str, Any]:
        """The roles. A column whose type is categorical is read as that."""
        declared = [name for name in self.declared if name != self.roles.get("time")]
        return self.roles | {"categorical": self.roles["categorical"] + declared}


def label_names(y: Any, inputs: Table) -> list[str]:
    names = beside(y, inputs, "y").names
    if not names:
        raise ValueError("y has no columns")
    if are_names(labels_of(y)):
        return names
    if len(names) > 1:
        return numbered("y", len(names))
    name = getattr(y, "name", None)
    return [name if isinstance(name, str) and name else "y"]
